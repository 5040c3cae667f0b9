//! Answers requests from standard input with any engine.

use std::io::{BufRead, Write};
use std::path::Path;

use crate::{Action, Ask, Passage, Result, Setup, for_each_passage};

/// A search library.
pub trait Engine {
    type Writer: Writer;
    type Reader: Reader;

    /// Opens the index in `folder` for writing, or creates it.
    fn write(folder: &Path, setup: &Setup) -> Result<Self::Writer>;
    fn open(folder: &Path) -> Result<Self::Reader>;
    /// Counts tokens, with English stems or without, and with no stop words. Nothing is remembered between calls.
    fn analyze(passages: &[Passage], stems: bool) -> u64;
}

/// Changes an index.
pub trait Writer {
    fn add(&mut self, passage: Passage) -> Result<()>;
    fn replace(&mut self, passage: Passage) -> Result<()>;
    fn delete_share(&mut self, share: &str) -> Result<()>;
    /// Makes the changes durable.
    fn commit(&mut self) -> Result<()>;
    fn merge(&mut self) -> Result<()>;
    /// Returns once no work is left in the background.
    fn close(self) -> Result<()>;
}

/// Searches an index, on one thread.
pub trait Reader {
    fn doc_count(&self) -> u64;
    fn search(&self, action: Action, ask: Ask) -> Result<u64>;
    /// Reads a stored document, and says whether it has a text.
    fn fetch(&self, doc: u32) -> Result<bool>;
}

/// Answers requests until the input ends.
pub fn serve<E: Engine>() -> Result<()> {
    let mut server = Server::<E> { writer: None, reader: None, loaded: Vec::new() };
    let mut out = std::io::stdout().lock();
    for line in std::io::stdin().lock().lines() {
        let line = line?;
        let answer = server.answer(&line).map_err(|error| format!("{line}: {error}"))?;
        writeln!(out, "{answer}")?;
    }
    Ok(())
}

struct Server<E: Engine> {
    writer: Option<E::Writer>,
    reader: Option<E::Reader>,
    loaded: Vec<Passage>,
}

impl<E: Engine> Server<E> {
    fn answer(&mut self, line: &str) -> Result<u64> {
        let writer = self.writer.as_mut().ok_or("no writer is open");
        let reader = self.reader.as_ref().ok_or("no reader is open");
        Ok(match line.split('\t').collect::<Vec<_>>()[..] {
            ["CLOCK"] => cpu_time::ProcessTime::try_now()?.as_duration().as_nanos() as u64,
            ["WRITE", folder, layout, threads, merging] => {
                self.writer = Some(E::write(folder.as_ref(), &Setup::parse(layout, threads, merging)?)?);
                0
            }
            ["ADD", corpus, per_commit] => add(writer?, corpus.as_ref(), per_commit.parse()?)?,
            ["LOAD", corpus, limit, step] => {
                self.loaded.clear();
                for_each_passage(corpus.as_ref(), step.parse()?, limit.parse()?, |passage| {
                    self.loaded.push(passage);
                    Ok(())
                })?
            }
            ["REPLACE", per_commit] => replace(writer?, &self.loaded, per_commit.parse()?)?,
            ["DELETE", share] => {
                let writer = writer?;
                writer.delete_share(share)?;
                writer.commit().map(|()| 0)?
            }
            ["MERGE"] => writer?.merge().map(|()| 0)?,
            ["CLOSE"] => {
                self.reader = None;
                self.writer.take().map_or(Ok(()), Writer::close).map(|()| 0)?
            }
            ["ANALYZE", analyzer] => E::analyze(&self.loaded, analyzer == "stems"),
            ["OPEN", folder] => self.reader.insert(E::open(folder.as_ref())?).doc_count(),
            ["FETCH", docs] => {
                let reader = reader?;
                docs.split(',').map(|doc| reader.fetch(doc.parse()?).map(u64::from)).sum::<Result<_>>()?
            }
            [action, kind, text] => reader?.search(action.parse()?, Ask::parse(kind, text)?)?,
            _ => return Err("unknown request".into()),
        })
    }
}

fn add(writer: &mut impl Writer, corpus: &Path, per_commit: u64) -> Result<u64> {
    let mut added = 0;
    for_each_passage(corpus, 1, usize::MAX, |passage| {
        writer.add(passage)?;
        added += 1;
        if added % per_commit == 0 { writer.commit() } else { Ok(()) }
    })?;
    if added % per_commit != 0 {
        writer.commit()?;
    }
    Ok(added)
}

fn replace(writer: &mut impl Writer, passages: &[Passage], per_commit: usize) -> Result<u64> {
    for batch in passages.chunks(per_commit) {
        batch.iter().try_for_each(|passage| writer.replace(passage.clone()))?;
        writer.commit()?;
    }
    Ok(passages.len() as u64)
}
