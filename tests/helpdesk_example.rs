//! Runs the help-desk example.

#[expect(dead_code, reason = "its main function")]
#[path = "../examples/helpdesk.rs"]
mod helpdesk;

#[test]
fn the_help_desk_searches_pages_and_routes_one_tenants_tickets() {
    let mut out = Vec::new();
    helpdesk::run(&mut out).unwrap();
    let expected = r#"3 tickets for "pritner offl"
  T-3 3.05  Both the scanner &amp; the &lt;new&gt; <mark>printers</mark> are <mark>offline</mark>.
  T-1 0.32  The <mark>printer</mark> jams on both trays.
  T-2 0.05  My card was charged twice for the <mark>printer</mark> lease.
  hardware: 2
  billing: 1
Newest first, page 1
  T-5 2026-03-05T00:00:00Z  Refund
  T-4 2026-03-04T00:00:00Z  Locked out
  T-3 2026-03-03T00:00:00Z  Scanner offline
Newest first, page 2
  T-2 2026-03-02T00:00:00Z  Charged twice
"I was charged twice this month" goes to billing (0.39)
"zzqx" is like no earlier ticket
"#;
    assert_eq!(String::from_utf8(out).unwrap(), expected);
}
