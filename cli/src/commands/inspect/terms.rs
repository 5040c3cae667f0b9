//! Prints an index's terms, and what it holds of one.

use std::io::Write;

use anyhow::Result;
use console::style;
use serde_json::json;
use trommel::lab::{self, Posting, TermBlock};
use trommel::{Field, Kind, Snapshot, TermEntry};

use crate::output::Align::{Left, Right};
use crate::output::{Table, json_line, note, printable, units};
use crate::spelling::respelt_value;

/// The most positions in a row of a table.
const SHOWN_POSITIONS: usize = 12;

/// Where to look, and how much to print.
pub struct Listing<'s> {
    pub snapshot: &'s Snapshot,
    pub fields: Vec<&'s Field>,
    pub limit: usize,
    pub json: bool,
}

impl Listing<'_> {
    /// Lists each field's terms, or only those that linger.
    pub fn terms(&self, out: &mut impl Write, lingering: bool) -> Result<()> {
        let mut table = Table::new([("field", Left), ("term", Left), ("documents", Right), ("live", Right)]);
        let (mut total, mut shown) = (0, 0);
        for field in self.fields.iter().map(|field| field.name()) {
            let entries: Box<dyn Iterator<Item = lab::Result<TermEntry>>> = match lingering {
                true => Box::new(lab::lingering_terms(self.snapshot, field)?),
                false => Box::new(self.snapshot.terms(field)?.map(|entry| Ok(entry?))),
            };
            for (index, entry) in entries.enumerate() {
                let TermEntry { term, doc_freq, live_doc_freq } = entry?;
                total += 1;
                shown += u64::from(index < self.limit);
                if index < self.limit && self.json {
                    json_line(
                        out,
                        &json!({"field": field, "term": term, "doc_freq": doc_freq, "live_doc_freq": live_doc_freq}),
                    )?;
                } else if index < self.limit {
                    let [all, live] = [doc_freq, live_doc_freq].map(units::count);
                    table.row([printable(field), printable(&term), all.into(), live.into()]);
                }
            }
        }
        if !self.json {
            writeln!(out, "{}", units::counted(total, if lingering { "lingering term" } else { "term" }))?;
            show(out, &table, shown, total)?;
        }
        Ok(())
    }

    /// Shows `word` in each field that has it.
    pub fn term(&self, out: &mut impl Write, word: &str) -> Result<()> {
        let mut found = 0;
        for field in &self.fields {
            let Some(term) = self.indexed_form(field, word)? else { continue };
            if found > 0 && !self.json {
                writeln!(out)?;
            }
            self.term_in(out, field.name(), &term)?;
            found += 1;
        }
        if found == 0 {
            note(&format!("no document has the term {word:?}"));
        }
        Ok(())
    }

    fn indexed_form(&self, field: &Field, word: &str) -> Result<Option<String>> {
        let analysed =
            Some(field.analyzer().terms(word)).filter(|terms| field.kind() == Kind::Text && terms.len() == 1);
        for term in [respelt_value(self.snapshot, field.name(), word)].into_iter().chain(analysed.into_iter().flatten())
        {
            if self.snapshot.doc_freq(field.name(), &term)? > 0 {
                return Ok(Some(term));
            }
        }
        Ok(None)
    }

    fn term_in(&self, out: &mut impl Write, field: &str, term: &str) -> Result<()> {
        let snapshot = self.snapshot;
        let (all, live) = (snapshot.doc_freq(field, term)?, snapshot.live_doc_freq(field, term)?);
        let blocks = lab::blocks(snapshot, field, term)?;
        let shown_blocks = &blocks[..blocks.len().min(self.limit)];
        let postings: Vec<_> = lab::postings(snapshot, field, term)?.take(self.limit).collect::<Result<_, _>>()?;
        let mut ids =
            snapshot.ids(postings.iter().filter(|posting| posting.live).map(|posting| posting.doc))?.into_iter();
        let postings = postings.iter().map(|posting| (posting, posting.live.then(|| ids.next().flatten()).flatten()));
        if self.json {
            let with_id = |(posting, id)| {
                let mut posting = json!(posting);
                posting["id"] = json!(id);
                posting
            };
            let postings: Vec<_> = postings.map(with_id).collect();
            let report = json!({
                "field": field, "term": term, "doc_freq": all, "live_doc_freq": live, "blocks": shown_blocks, "postings": postings
            });
            return Ok(json_line(out, &report)?);
        }
        let name = style(format!("{}:{}", printable(field), printable(term))).cyan().bold();
        let (docs, parts) = (units::counted(all, "document"), units::counted(blocks.len() as u64, "block"));
        writeln!(out, "{name} is in {docs} ({} live), in {parts}", units::count(live))?;
        show(out, &block_table(shown_blocks), shown_blocks.len() as u64, blocks.len() as u64)?;
        show(out, &posting_table(postings), all.min(self.limit as u64), all)
    }
}

fn show(out: &mut impl Write, table: &Table, shown: u64, total: u64) -> Result<()> {
    if shown > 0 {
        write!(out, "\n{table}")?;
    }
    if total > shown {
        writeln!(out, "{}", style(format!("and {} more; --limit 0 shows all", units::count(total - shown))).dim())?;
    }
    Ok(())
}

fn block_table(blocks: &[TermBlock]) -> Table {
    let numbers =
        ["first", "last", "postings", "doc bytes", "freq bytes", "position bytes"].map(|heading| (heading, Right));
    let mut table = Table::new([("segment", Left)].into_iter().chain(numbers));
    for block in blocks {
        table.row([
            printable(&block.segment).into_owned(),
            block.span.start.to_string(),
            (block.span.end - 1).to_string(),
            block.postings.to_string(),
            if block.in_bitmap { "bitmap".to_owned() } else { block.doc_bytes.to_string() },
            block.freq_bytes.to_string(),
            block.position_bytes.to_string(),
        ]);
    }
    table
}

fn posting_table<'p>(postings: impl Iterator<Item = (&'p Posting, Option<String>)>) -> Table {
    let mut table = Table::new([("doc", Right), ("id", Left), ("freq", Right), ("positions", Left)]);
    for (Posting { doc, live, freq, positions, .. }, id) in postings {
        let id =
            if *live { printable(&id.unwrap_or_default()).into_owned() } else { style("(deleted)").red().to_string() };
        let more = (positions.len() > SHOWN_POSITIONS).then(|| "…".to_owned());
        let positions: Vec<_> = positions.iter().take(SHOWN_POSITIONS).map(u32::to_string).chain(more).collect();
        table.row([doc.to_string(), id, freq.to_string(), positions.join(" ")]);
    }
    table
}
