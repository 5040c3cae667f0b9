//! The indexes that workloads start from. Each is built once for each engine, and kept.

use std::path::{Path, PathBuf};

use contender::Result;

use crate::corpus::Corpus;
use crate::process::Process;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Prepared {
    /// One segment in the game's layout.
    Game,
    /// One segment with every field.
    Full,
    TenSegments,
    TenSegmentsWithDeletions,
}

impl Prepared {
    /// Gives the index's folder, within the engine's `folder`.
    pub fn build(self, engine: &mut Process, corpus: &Corpus, folder: &Path) -> Result<PathBuf> {
        let index = folder.join(format!("{self:?}"));
        if index.exists() {
            return Ok(index);
        }
        let unfinished = index.with_extension("part");
        remove(&unfinished)?;
        let add = |commits: usize| format!("ADD\t{}\t{}", corpus.path.display(), corpus.passages.div_ceil(commits));
        let (layout, work) = match self {
            Self::Game => ("game", vec![add(1), "MERGE".into()]),
            Self::Full => ("full", vec![add(1), "MERGE".into()]),
            Self::TenSegments => ("shares", vec![add(10)]),
            Self::TenSegmentsWithDeletions => {
                copy(&Self::TenSegments.build(engine, corpus, folder)?, &unfinished)?;
                ("shares", vec!["DELETE\tp10".into()])
            }
        };
        eprintln!("building {}", index.display());
        let open = format!("WRITE\t{}\t{layout}\t1\tmanual", unfinished.display());
        engine.ask(&[vec![open], work, vec!["CLOSE".into()]].concat())?;
        std::fs::rename(unfinished, &index)?;
        Ok(index)
    }
}

pub fn remove(folder: &Path) -> Result<()> {
    if folder.exists() { Ok(std::fs::remove_dir_all(folder)?) } else { Ok(()) }
}

/// The copy is synced, so that a commit on it does not pay for that.
pub fn copy(index: &Path, to: &Path) -> Result<()> {
    std::fs::create_dir_all(to)?;
    for file in index.read_dir()? {
        let name = file?.file_name();
        std::fs::copy(index.join(&name), to.join(&name))?;
        std::fs::File::options().write(true).open(to.join(name))?.sync_all()?;
    }
    Ok(())
}

pub fn bytes(index: &Path) -> Result<u64> {
    index.read_dir()?.map(|file| Ok(file?.metadata()?.len())).sum()
}
