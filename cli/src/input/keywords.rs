//! Keywords and labels as people write them.

use anyhow::{Result, bail};
use foldhash::{HashMap, HashSet};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::cells::trimmed;
use super::options::SimilarLabels;

/// `text` with its accents composed and no spaces around it. There is none if it is so already.
pub fn respell_keyword(text: &str) -> Option<String> {
    let trimmed = trimmed(text);
    (trimmed.len() < text.len() || !(text.is_ascii() || is_nfc(text))).then(|| trimmed.nfc().collect())
}

/// The labels so far, to notice one that is only another spelling of an earlier one.
pub struct Labels {
    policy: Option<SimilarLabels>,
    accepted: HashSet<String>,
    by_likeness: HashMap<String, String>,
    /// A new label that is also what programs write for a missing value.
    pub doubtful: Option<String>,
}

impl Labels {
    /// `known` are accepted as they are, however alike.
    pub fn new(known: impl IntoIterator<Item = String>, policy: Option<SimilarLabels>) -> Self {
        let mut labels = Self { policy, accepted: HashSet::default(), by_likeness: HashMap::default(), doubtful: None };
        known.into_iter().for_each(|label| labels.accept(label));
        labels
    }

    /// The spelling that `text` should have. There is none if it has it already.
    pub fn respell(&mut self, text: &str) -> Result<Option<String>> {
        if self.accepted.contains(text) {
            return Ok(None);
        }
        let respelt = respell_keyword(text);
        let label = respelt.as_deref().unwrap_or(text);
        if label.is_empty() || self.accepted.contains(label) || self.policy == Some(SimilarLabels::Keep) {
            return Ok(respelt);
        }
        match self.by_likeness.get(&likeness(label)) {
            None => {
                if ["NA", "#N/A", "NaN", "nan", "NULL", "null"].contains(&label) {
                    self.doubtful = Some(label.to_owned());
                }
                self.accept(label.to_owned());
            }
            Some(earlier) if self.policy.is_some() || earlier.nfc().eq(label.chars()) => {
                return Ok(Some(earlier.clone()));
            }
            Some(earlier) => bail!(
                "the label {label:?} is all but the same as the earlier {earlier:?}; \
                 pass --similar-labels merge or --similar-labels keep"
            ),
        }
        Ok(respelt)
    }

    fn accept(&mut self, label: String) {
        self.by_likeness.entry(likeness(&label)).or_insert_with(|| label.clone());
        self.accepted.insert(label);
    }
}

/// The same for labels that differ only by case, width, spacing, a full stop, or a spreadsheet's `.0`.
fn likeness(label: &str) -> String {
    let folded = label.nfkc().collect::<String>().to_lowercase();
    let whole_number = folded.strip_suffix(".0").filter(|digits| digits.parse::<i64>().is_ok());
    let bare = whole_number.or_else(|| folded.strip_suffix('.')).unwrap_or(&folded);
    bare.split_whitespace().collect::<Vec<_>>().join(" ")
}
