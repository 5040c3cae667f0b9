//! Reads an input into distinct features.

use std::cell::Cell;

use foldhash::HashMap;

use super::vocabulary::{EDGE, Feature, Lexicon, UNKNOWN, Vocabulary, Word, field_mark};
use crate::fields::{Input, TextFields};

const STEMS: usize = 0;
const PAIRS: usize = 1;
const FORMS: usize = 2;
const FIRST_FIELD: usize = 3;

/// Which features to read. Stems, and pairs of neighbouring stems, are always among them.
#[derive(Clone)]
pub(crate) struct Recipe {
    pub(crate) fields: TextFields,
    /// Whether unstemmed words are features too.
    pub(crate) forms: bool,
    /// The fields whose stems count again, as features of that field.
    pub(crate) marked_fields: Vec<usize>,
}

/// A distinct feature of an input.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub(crate) feature: Feature,
    pub(crate) count: u32,
    /// The highest boost of the fields that hold it.
    pub(crate) boost: f32,
}

/// The known features of one input, in blocks: stems, pairs, forms, then one per marked field.
///
/// Each block is in order of first occurrence, so no sum over it depends on how the features are numbered.
#[derive(Default)]
pub(crate) struct Bag {
    blocks: Vec<Vec<Entry>>,
    words: Vec<Word>,
    /// An open-addressed table of places in the block being tallied.
    places: Vec<u32>,
}

impl Bag {
    pub(crate) const PAIRS: usize = PAIRS;
    pub(crate) const FORMS: usize = FORMS;
    pub(crate) const FIRST_FIELD: usize = FIRST_FIELD;

    /// Reads `input` into this thread's bag. Gives `None`, without calling `then`, if it has no known word.
    pub(crate) fn with<T>(recipe: &Recipe, known: &Vocabulary, input: Input, then: impl FnOnce(&Self) -> T) -> Option<T> {
        thread_local!(static BAG: Cell<Option<Box<Bag>>> = const { Cell::new(None) });
        let mut bag = BAG.take().unwrap_or_default();
        bag.read(recipe, known, input);
        let result = (!bag.blocks[STEMS].is_empty()).then(|| then(&bag));
        BAG.set(Some(bag));
        result
    }

    pub(crate) fn read(&mut self, recipe: &Recipe, mut lexicon: impl Lexicon, input: Input) {
        let Self { blocks, words, places } = self;
        blocks.resize_with(FIRST_FIELD + recipe.marked_fields.len(), Vec::new);
        blocks.iter_mut().for_each(Vec::clear);
        recipe.fields.for_each_passage(input, |passage| {
            words.clear();
            words.extend(passage.tokens.iter().map(|token| lexicon.word(token.text)));
            let Some(last) = words.last() else { return };
            let entry = |feature| Entry { feature, count: 1, boost: passage.boost };
            blocks[STEMS].extend(words.iter().map(|word| entry(word.stem)));
            let mut before = EDGE;
            let mut pair_with = |stem| entry(lexicon.pair(std::mem::replace(&mut before, stem), stem));
            blocks[PAIRS].extend(words.iter().map(|word| pair_with(word.stem)));
            blocks[PAIRS].push(entry(lexicon.pair(last.stem, EDGE)));
            if recipe.forms {
                blocks[FORMS].extend(words.iter().map(|word| entry(word.form)));
            }
            if let Some(block) = recipe.marked_fields.iter().position(|&field| passage.is_value && field == passage.field) {
                let mark = field_mark(passage.field);
                blocks[FIRST_FIELD + block].extend(words.iter().map(|word| entry(lexicon.pair(mark, word.stem))));
            }
        });
        blocks.iter_mut().for_each(|block| tally(block, places));
    }

    pub(crate) fn blocks(&self) -> &[Vec<Entry>] {
        &self.blocks
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.blocks.iter().flatten()
    }
}

/// Joins the entries of each feature into its first, and drops the unknown.
fn tally(block: &mut Vec<Entry>, places: &mut Vec<u32>) {
    if block.is_empty() {
        return;
    }
    let size = (block.len() * 4).next_power_of_two();
    places.clear();
    places.resize(size, u32::MAX);
    let mut kept = 0;
    for at in 0..block.len() {
        let entry = block[at];
        if entry.feature == UNKNOWN {
            continue;
        }
        let mut slot = (u64::from(entry.feature).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - size.ilog2())) as usize;
        loop {
            match block.get_mut(places[slot] as usize) {
                None => {
                    (places[slot], block[kept]) = (kept as u32, entry);
                    kept += 1;
                    break;
                }
                Some(first) if first.feature == entry.feature => {
                    (first.count, first.boost) = (first.count + 1, first.boost.max(entry.boost));
                    break;
                }
                Some(_) => slot = (slot + 1) & (size - 1),
            }
        }
    }
    block.truncate(kept);
}

impl Recipe {
    /// The words of `input` that first gave each of its features.
    pub(crate) fn describe(&self, mut known: &Vocabulary, input: Input) -> HashMap<Feature, String> {
        let mut texts = HashMap::default();
        let mut name = |feature, text: &str| {
            texts.entry(feature).or_insert_with(|| text.to_owned());
        };
        self.fields.for_each_passage(input, |passage| {
            let mut before = (EDGE, "");
            for token in passage.tokens.iter() {
                let Word { stem, form } = known.word(token.text);
                for feature in [stem, form, known.pair(field_mark(passage.field), stem)] {
                    name(feature, token.text);
                }
                name(known.pair(before.0, stem), format!("{} {}", before.1, token.text).trim_start());
                before = (stem, token.text);
            }
            name(known.pair(before.0, EDGE), before.1);
        });
        texts
    }
}
