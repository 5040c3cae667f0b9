//! A help desk: replace and delete tickets, search one tenant's as a person types, sort, page, count, and route a new one.

use std::io::Write;

use serde::{Deserialize, Serialize};
use trommel::classify::{Classifier, Knn, TrainingSource};
use trommel::{Analyzer, Date, Document, Field, IndexOptions, Query, Schema, Search, Sort, Typed};

#[derive(Serialize, Deserialize)]
struct Ticket {
    id: String,
    tenant: String,
    team: String,
    opened: Date,
    subject: String,
    body: String,
}

/// Made-up tickets, model-labelled: id, tenant, team, date, subject and body.
const TICKETS: [[&str; 6]; 8] = [
    ["T-1", "acme", "hardware", "2026-03-01", "Printer jams", "The printer jams whenever tray 2 is used."],
    ["T-2", "acme", "billing", "2026-03-02", "Charged twice", "My card was charged twice for the printer lease."],
    ["T-3", "acme", "hardware", "2026-03-03", "Scanner offline", "Both the scanner & the <new> printers are offline."],
    ["T-4", "acme", "accounts", "2026-03-04", "Locked out", "I cannot sign in after resetting my password."],
    ["T-5", "acme", "billing", "2026-03-05", "Refund", "Please refund the duplicate charge on our invoice."],
    ["T-6", "acme", "hardware", "2026-03-06", "Test", "Ignore this printer ticket."],
    ["T-7", "acme-eu", "hardware", "2026-03-06", "Printer toner", "The printer in the lobby needs toner."],
    ["T-8", "acme-eu", "legal", "2026-03-07", "Disputed charge", "We were charged for a contract that ended."],
];

fn ticket([id, tenant, team, opened, subject, body]: [&str; 6]) -> trommel::Result<Document> {
    let [id, tenant, team, subject, body] = [id, tenant, team, subject, body].map(String::from);
    Document::from_serde(&Ticket { id, tenant, team, opened: opened.parse()?, subject, body })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    run(&mut std::io::stdout())
}

/// Does the whole job, and tells `out` about it.
pub fn run(out: &mut impl Write) -> Result<(), Box<dyn std::error::Error>> {
    let schema = Schema::new()
        .with_default_analyzer(Analyzer::english())
        .with(Field::keyword("tenant"))
        .with(Field::keyword("team"))
        .with(Field::date("opened"))
        .with(Field::text("subject"))
        .with(Field::text("body"))
        .strict();
    // `open_or_create(path)` keeps it on disk.
    let index = IndexOptions::new().schema(schema).in_memory()?;

    let writer = index.writer()?;
    for fields in TICKETS {
        writer.add_document(&ticket(fields)?)?;
    }
    // Adding an id again replaces the ticket.
    writer.add_document(&ticket([
        "T-1",
        "acme",
        "hardware",
        "2026-03-01",
        "Printer jams",
        "The printer jams on both trays.",
    ])?)?;
    writer.delete("T-6")?;
    writer.commit()?;

    // Within this view, other tenants' tickets can neither be found nor move a score.
    let acme = index.snapshot().within(&Query::equals("tenant", "acme"))?;

    // Whatever is typed is valid. Here it has a typo and an unfinished word.
    let typed = Query::from(Typed::new("pritner offl").typos().prefix()).in_fields([("subject", 2.0), ("body", 1.0)]);
    let results = acme.find(&Search::new(&typed).snippet("body").facet("team"))?;
    writeln!(out, "{} tickets for \"pritner offl\"", results.total.unwrap_or_default())?;
    for hit in &results.hits {
        writeln!(out, "  {} {:.2}  {}", hit.id, hit.score.unwrap_or_default(), hit.snippets[0].to_html())?;
    }
    for team in &results.facets["team"] {
        writeln!(out, "  {}: {}", team.value, team.count)?;
    }

    // A cursor prints as a string, so it can go into the link to the next page.
    let recent =
        Search::new(Query::range("opened", "2026-03-02"..="2026-03-05")).sort(Sort::descending("opened")).limit(3);
    let mut cursor = None;
    for page in 1.. {
        let results = acme.find(&recent.clone().after(cursor))?;
        writeln!(out, "Newest first, page {page}")?;
        for hit in &results.hits {
            let ticket: Ticket = hit.to_serde()?;
            writeln!(out, "  {} {}  {}", ticket.id, ticket.opened, ticket.subject)?;
        }
        cursor = results.next;
        if cursor.is_none() {
            break;
        }
    }

    // The index is the classifier: it learns from the tickets of this tenant, as they are now.
    let router = Knn::new(&acme.training_set("team", ["subject", "body"])?)?;
    for text in ["I was charged twice this month", "zzqx"] {
        match router.classify(text)?.best() {
            Some(best) => writeln!(out, "{text:?} goes to {} ({:.2})", best.label, best.score)?,
            None => writeln!(out, "{text:?} is like no earlier ticket")?,
        }
    }
    Ok(())
}
