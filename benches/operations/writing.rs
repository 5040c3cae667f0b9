//! Operations that change, copy or check an index. Their items are documents.

use std::fs;
use std::path::{Path, PathBuf};

use trommel::{Index, IndexOptions, Query, Writer, WriterOptions};

use crate::Result;
use crate::catalogue::{Catalogue, id_of, schema};
use crate::timer::Timer;

/// Documents that are replaced or deleted one by one, if there are so many.
const CHANGES: usize = 100_000;

/// Makes the index that the other rows read, unless it is there: as the writer leaves it, with 1% deleted.
pub fn build(timer: &Timer, catalogue: &Catalogue) -> Result {
    if !catalogue.index_path().exists() {
        let path = emptied(catalogue, "unfinished")?;
        let (count, writer) = (add_all(catalogue, &path)?, Index::open(&path)?.writer()?);
        (0..count as usize).step_by(100).try_for_each(|number| writer.delete(&id_of(number)).map(drop))?;
        writer.commit()?;
        drop(writer);
        fs::rename(path, catalogue.index_path())?;
    }
    timer.prepared_row("add all and commit", || emptied(catalogue, "scratch"), |path| add_all(catalogue, path))
}

fn add_all(catalogue: &Catalogue, path: &Path) -> Result<u64> {
    let index = IndexOptions::new().schema(schema()).open_or_create(path)?;
    let writer = index.writer()?;
    for product in catalogue.products()? {
        writer.add_document(&product?.document()?)?;
    }
    writer.commit()?;
    writer.wait_for_merges()?;
    Ok(index.snapshot().doc_count())
}

pub fn time(timer: &Timer, catalogue: &Catalogue) -> Result {
    let (path, snapshot) = (catalogue.index_path(), catalogue.open()?.snapshot());
    let count = snapshot.doc_count();
    let ids: Vec<String> = (0..count as usize).step_by(1 + count as usize / CHANGES).map(id_of).collect();
    let documents: Vec<_> = catalogue.samples.iter().map(|product| product.document()).collect::<Result<_>>()?;
    let on_copy =
        |name: &str, change: &dyn Fn(&Writer) -> trommel::Result<u64>| {
            let prepare = || Ok(copy(catalogue)?.writer_with(WriterOptions::new().auto_merge(false))?);
            timer.prepared_row(name, prepare, |writer| {
                Ok(change(writer).and_then(|items| writer.commit().map(|()| items))?)
            })
        };

    timer.prepared_row("Index::writer", || copy(catalogue), |index| Ok(index.writer().map(|_| 1)?))?;
    on_copy("replace one and commit", &|writer| writer.add_document(&documents[0]).map(|()| 1))?;
    on_copy("replace many and commit", &|writer| {
        ids.iter().zip(documents.iter().cycle()).try_for_each(|(id, document)| writer.add(id, document))?;
        Ok(ids.len() as u64)
    })?;
    on_copy("delete many and commit", &|writer| ids.iter().map(|id| writer.delete(id).map(|_| 1)).sum())?;
    on_copy("delete_matching half and commit", &|writer| writer.delete_matching(&Query::equals("in_stock", true)))?;
    on_copy("add one and roll back", &|writer| {
        writer.add_document(&documents[0]).and_then(|()| writer.rollback()).map(|()| 1)
    })?;
    on_copy("merge", &|writer| writer.merge().map(|()| count))?;
    let shelves = snapshot.within(&Query::prefix("shelf", "shelf-7"))?;
    on_copy("absorb a tenth, replacing", &|writer| writer.absorb(&shelves).map(|()| shelves.doc_count()))?;

    timer.row("check", || Ok(IndexOptions::new().check(&path)?.documents))?;
    let salvage = |to: &mut PathBuf| Ok(IndexOptions::new().salvage(&path, to)?.documents);
    timer.prepared_row("salvage", || emptied(catalogue, "scratch"), salvage)?;
    emptied(catalogue, "scratch").map(drop)
}

fn emptied(catalogue: &Catalogue, name: &str) -> Result<PathBuf> {
    let path = catalogue.folder.join(name);
    if path.exists() {
        fs::remove_dir_all(&path)?;
    }
    fs::create_dir_all(&path)?;
    Ok(path)
}

/// Links are enough, since no file of an index is written twice.
fn copy(catalogue: &Catalogue) -> Result<Index> {
    let path = emptied(catalogue, "scratch")?;
    for file in fs::read_dir(catalogue.index_path())? {
        let file = file?;
        fs::hard_link(file.path(), path.join(file.file_name()))?;
    }
    Ok(Index::open(path)?)
}
