//! Finds the stems that a half-typed word may end up as.
//!
//! A stemmed field holds `configur` for "configuration". The prefix `configura` has outgrown that term, so a plain
//! prefix search would lose the document, and find it again only with the last letter.

use crate::analysis::{Analyzer, Stemmer, Tokens};

/// What the English stemmer removes or rewrites. One ending will do for a chain of them, as the stem stays the same.
const ENGLISH_ENDINGS: [&str; 38] = [
    "able", "ably", "ability", "al", "ally", "alism", "ality", "alize", "ance", "ancy", "ant", "ate", "ation", "ative",
    "ator", "ed", "ement", "ence", "ency", "ent", "er", "ful", "ible", "ibility", "ic", "ies", "ing", "ion", "ism",
    "ity", "ive", "ivity", "ize", "ization", "ly", "ment", "ness", "ous",
];
/// In other languages, this many letters at the end may be the start of an ending...
const LONGEST_ENDING: usize = 5;
/// ...if this many come before them.
const SHORTEST_STEM: usize = 3;

/// Terms that do not start with `prefix`, though a word that does is indexed as them. `prefix` is `typed`, normalised.
pub(super) fn outgrown_stems(analyzer: &Analyzer, typed: &str, prefix: &str, tokens: &mut Tokens) -> Vec<String> {
    let mut stems = Vec::new();
    let mut consider = |word: &str| {
        analyzer.tokenize(word, tokens);
        let only = tokens.iter().next().filter(|token| tokens.len() == 1 && !token.text.starts_with(prefix));
        stems.extend(only.map(|token| token.text.to_owned()));
    };
    consider(typed);
    // An analyser that stems is named after its language.
    match Stemmer::named(analyzer.name()).ok() {
        None => {}
        Some(stemmer) if stemmer.name() == "english" => {
            for ending in ENGLISH_ENDINGS {
                // "runn" has begun no ending yet, and has already outgrown "run".
                let least = usize::from(!matches!(ending, "ed" | "ing"));
                for begun in (least..ending.len()).filter(|&begun| prefix.ends_with(&ending[..begun])) {
                    consider(&[prefix, &ending[begun..]].concat());
                }
            }
        }
        Some(_) => {
            let ends: Vec<usize> = typed.char_indices().map(|(end, _)| end).skip(SHORTEST_STEM).collect();
            ends.iter().rev().take(LONGEST_ENDING).for_each(|&end| consider(&typed[..end]));
        }
    }
    stems.sort_unstable();
    stems.dedup();
    stems
}
