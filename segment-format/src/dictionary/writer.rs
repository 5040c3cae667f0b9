//! Writes a field's terms and their postings.

use super::block::{BLOCK_TERMS, common_prefix};
use super::layout::DictionaryLayout;
use crate::Result;
use crate::container::ContainerWriter;
use crate::encoding::{pack, write_varint};
use crate::ints::IntsLayout;

/// Blocks are written in batches of this size: little to hold in memory, and few pages for a scan of all terms.
const BATCH_BYTES: usize = 1 << 18;

#[derive(Default)]
pub(crate) struct DictionaryWriter {
    layout: DictionaryLayout,
    previous: Vec<u8>,
    fst: Option<fst::MapBuilder<Vec<u8>>>,
    // The open block.
    postings_start: usize,
    shared: Vec<u8>,
    suffixes: Vec<u8>,
    suffix_ends: Vec<u64>,
    postings_ends: Vec<u64>,
    // The closed blocks. Those in `batch` have no start yet.
    batch: Vec<u8>,
    least_shared: Vec<u8>,
    block_starts: Vec<u64>,
    block_sizes: Vec<u64>,
}

impl DictionaryWriter {
    pub fn term_count(&self) -> usize {
        self.layout.term_count
    }

    /// Terms must ascend strictly, and nothing else may write to `out` until [`finish`](Self::finish).
    pub fn add(&mut self, out: &mut ContainerWriter, term: &[u8], postings: &[u8]) -> Result<()> {
        let common = common_prefix(&self.previous, term);
        let shared = common.min(u8::MAX.into());
        if self.shared.is_empty() {
            self.postings_start = out.position();
            self.suffixes.extend_from_slice(term);
            if self.layout.term_count > 0 {
                let fst = self.fst.get_or_insert_with(fst::MapBuilder::memory);
                fst.insert(&term[..=common], self.least_shared.len() as u64).expect("terms ascend");
            }
        } else {
            self.suffixes.extend_from_slice(&term[shared..]);
        }
        self.shared.push(shared as u8);
        self.suffix_ends.push(self.suffixes.len() as u64);
        self.postings_ends.push((out.write(postings)?.end - self.postings_start) as u64);
        self.previous.truncate(common);
        self.previous.extend_from_slice(&term[common..]);
        self.layout.term_count += 1;
        if self.shared.len() == BLOCK_TERMS {
            self.close_block();
            if self.batch.len() >= BATCH_BYTES {
                self.write_batch(out)?;
            }
        }
        Ok(())
    }

    fn close_block(&mut self) {
        let Some(&least_shared) = self.shared.iter().min() else { return };
        let start = self.batch.len();
        let width = |ends: &[u64]| 64 - ends[ends.len() - 1].leading_zeros() as usize;
        let (suffix_width, postings_width) = (width(&self.suffix_ends), width(&self.postings_ends));
        write_varint(&mut self.batch, self.postings_start as u64);
        self.batch.extend([suffix_width as u8, postings_width as u8]);
        self.batch.append(&mut self.shared);
        pack(&self.suffix_ends, suffix_width, &mut self.batch);
        pack(&self.postings_ends, postings_width, &mut self.batch);
        self.batch.append(&mut self.suffixes);
        self.suffix_ends.clear();
        self.postings_ends.clear();
        self.least_shared.push(least_shared);
        self.block_sizes.push((self.batch.len() - start) as u64);
    }

    fn write_batch(&mut self, out: &mut ContainerWriter) -> Result<()> {
        let mut start = out.write(&self.batch)?.start as u64;
        for size in &self.block_sizes[self.block_starts.len()..] {
            self.block_starts.push(start);
            start += size;
        }
        self.layout.block_bytes += self.batch.len();
        self.batch.clear();
        Ok(())
    }

    pub fn finish(mut self, out: &mut ContainerWriter) -> Result<DictionaryLayout> {
        self.close_block();
        self.write_batch(out)?;
        let fst = self.fst.map(|fst| fst.into_inner().expect("writing to memory cannot fail")).unwrap_or_default();
        Ok(DictionaryLayout {
            fst: out.write(&fst)?,
            least_shared: out.write(&self.least_shared)?,
            block_starts: IntsLayout::write_all(out, &self.block_starts)?,
            block_sizes: IntsLayout::write_all(out, &self.block_sizes)?,
            ..self.layout
        })
    }
}
