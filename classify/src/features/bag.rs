//! Reads an input into distinct features.

use std::cell::Cell;

use foldhash::HashMap;

use super::table::{Feature, UNKNOWN};
use super::vocabulary::{EDGE, Lexicon, Pair, Vocabulary, field_mark};
use super::word_map::Word;
use crate::fields::{Input, TextFields};

/// Which features to read. Stems, and pairs of neighbouring stems, are always among them.
pub(crate) struct Recipe {
    /// In falling order of boost, so that a feature is first met where it weighs most.
    pub(crate) fields: TextFields,
    /// The fields whose stems count again, as features of that field, in ascending order.
    pub(crate) marked_fields: Vec<usize>,
}

/// A distinct feature of an input.
#[derive(Clone, Copy, Default)]
pub(crate) struct Entry {
    pub(crate) feature: Feature,
    /// The highest boost of the fields that hold it.
    pub(crate) boost: f32,
    /// How often it occurs, up to 255.
    pub(crate) count: u8,
}

/// The known features of one input, in blocks: stems, pairs, then one per marked field.
///
/// Each block is in order of first occurrence, so no sum over it depends on how the features are numbered.
#[derive(Default)]
pub(crate) struct Bag {
    blocks: Vec<Vec<Entry>>,
    unknown_words: usize,
    /// The stems of a passage, between two edges.
    stems: Vec<Feature>,
    pairs: Vec<Feature>,
    /// By [`place`]. All are 0 between inputs, but for that of [`UNKNOWN`].
    counts: Vec<u8>,
}

#[inline(always)]
fn place(feature: Feature) -> usize {
    feature.wrapping_add(1) as usize
}

impl Bag {
    pub(crate) const STEMS: usize = 0;
    pub(crate) const PAIRS: usize = 1;
    pub(crate) const FIRST_FIELD: usize = 2;

    /// Reads `input` into this thread's bag. Gives `None`, without calling `then`, if it has no known word.
    pub(crate) fn with<T>(
        recipe: &Recipe,
        known: &Vocabulary,
        input: Input,
        then: impl FnOnce(&Self) -> T,
    ) -> Option<T> {
        thread_local!(static BAG: Cell<Option<Box<Bag>>> = const { Cell::new(None) });
        let mut bag = BAG.take().unwrap_or_default();
        if bag.counts.len() <= known.len() {
            // Fresh zeros cost nothing until they are touched.
            bag.counts = vec![0; known.len() + 1];
        }
        bag.read(recipe, known, input);
        let result = (!bag.blocks[Self::STEMS].is_empty()).then(|| then(&bag));
        BAG.set(Some(bag));
        result
    }

    pub(crate) fn read(&mut self, recipe: &Recipe, mut lexicon: impl Lexicon, input: Input) {
        let Self { blocks, unknown_words, stems, pairs, counts } = self;
        blocks.resize_with(Self::FIRST_FIELD + recipe.marked_fields.len(), Vec::new);
        blocks.iter_mut().for_each(Vec::clear);
        *unknown_words = 0;
        recipe.fields.for_each_passage(input, |passage| {
            Word::all_of(passage.tokens).for_each(|word| lexicon.prefetch_word(word));
            stems.clear();
            stems.resize(passage.tokens.len() + 2, EDGE);
            for (stem, word) in stems[1..].iter_mut().zip(Word::all_of(passage.tokens)) {
                *stem = lexicon.stem_of(word);
            }
            let inner = &stems[1..stems.len() - 1];
            *unknown_words += inner.iter().filter(|&&stem| stem == UNKNOWN).count();

            look_up(&mut lexicon, stems.windows(2).map(|pair| [pair[0], pair[1]]), pairs);
            tally(inner, passage.boost, lexicon.len(), counts, &mut blocks[Self::STEMS]);
            tally(pairs, passage.boost, lexicon.len(), counts, &mut blocks[Self::PAIRS]);
            if let (true, Ok(at)) = (passage.is_value, recipe.marked_fields.binary_search(&passage.field)) {
                look_up(&mut lexicon, inner.iter().map(|&stem| [field_mark(passage.field), stem]), pairs);
                tally(pairs, passage.boost, lexicon.len(), counts, &mut blocks[Self::FIRST_FIELD + at]);
            }
        });
        for block in blocks {
            block.iter_mut().for_each(|entry| entry.count = std::mem::take(&mut counts[place(entry.feature)]));
        }
    }

    pub(crate) fn blocks(&self) -> &[Vec<Entry>] {
        &self.blocks
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.blocks.iter().flatten()
    }

    /// How many of the input's words have no known stem.
    pub(crate) fn unknown_words(&self) -> usize {
        self.unknown_words
    }

    /// Each feature with the `value` of its entry.
    #[inline]
    pub(crate) fn to_vector(&self, value: impl Fn(&Entry) -> f32) -> Vec<(Feature, f32)> {
        let mut vector = Vec::with_capacity(self.blocks.iter().map(Vec::len).sum());
        self.blocks.iter().for_each(|block| vector.extend(block.iter().map(|entry| (entry.feature, value(entry)))));
        vector
    }
}

#[inline(always)]
fn look_up(
    lexicon: &mut impl Lexicon,
    pairs: impl ExactSizeIterator<Item = Pair> + Clone,
    features: &mut Vec<Feature>,
) {
    pairs.clone().for_each(|pair| lexicon.prefetch_pair(pair));
    features.resize(pairs.len(), UNKNOWN);
    for (feature, pair) in features.iter_mut().zip(pairs) {
        *feature = lexicon.pair(pair);
    }
}

/// Counts `features`, which are [`UNKNOWN`] or below `limit`, and adds to `block` the known ones that are new.
fn tally(features: &[Feature], boost: f32, limit: usize, counts: &mut Vec<u8>, block: &mut Vec<Entry>) {
    counts.resize(counts.len().max(limit + 1), 0);
    counts[place(UNKNOWN)] = 1;
    let mut kept = block.len();
    block.resize(kept + features.len(), Entry { boost, ..Entry::default() });
    let (counts, entries) = (&mut counts[..], &mut block[..]);
    for &feature in features {
        let count = &mut counts[place(feature)];
        entries[kept].feature = feature;
        kept += usize::from(*count == 0);
        *count = count.saturating_add(1);
    }
    block.truncate(kept);
}

impl Recipe {
    /// With no marked field.
    pub(crate) fn new(fields: &TextFields) -> Self {
        let mut fields = fields.to_vec();
        fields.sort_by(|a, b| b.boost.total_cmp(&a.boost));
        Self { fields: TextFields::new(fields), marked_fields: Vec::new() }
    }

    /// The words of `input` that first gave each of its features.
    pub(crate) fn describe(&self, mut known: &Vocabulary, input: Input) -> HashMap<Feature, String> {
        let mut texts = HashMap::default();
        let mut name = |feature, text: &str| {
            texts.entry(feature).or_insert_with(|| text.to_owned());
        };
        self.fields.for_each_passage(input, |passage| {
            let mut before = (EDGE, "");
            for word in Word::all_of(passage.tokens) {
                let stem = known.stem_of(word);
                name(stem, word.text());
                name(known.pair([field_mark(passage.field), stem]), word.text());
                name(known.pair([before.0, stem]), format!("{} {}", before.1, word.text()).trim_start());
                before = (stem, word.text());
            }
            name(known.pair([before.0, EDGE]), before.1);
        });
        texts
    }
}
