//! A hash map keyed by words.

use foldhash::HashMap;

/// Keeps a short word inside its entry, so that finding it follows no pointer.
#[derive(Clone, Debug)]
pub(crate) struct WordMap<V> {
    short: HashMap<(u64, u64), V>,
    long: HashMap<Box<str>, V>,
}

impl<V> Default for WordMap<V> {
    fn default() -> Self {
        Self { short: HashMap::default(), long: HashMap::default() }
    }
}

impl<V> WordMap<V> {
    #[inline]
    pub(crate) fn get(&self, word: &str) -> Option<&V> {
        match pack(word.as_bytes()) {
            Some(key) => self.short.get(&key),
            None => self.long.get(word),
        }
    }

    pub(crate) fn insert(&mut self, word: &str, value: V) {
        match pack(word.as_bytes()) {
            Some(key) => self.short.insert(key, value),
            None => self.long.insert(word.into(), value),
        };
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.short.values_mut().chain(self.long.values_mut())
    }

    /// The entries, in an order that differs from run to run.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (String, &V)> {
        let short = self.short.iter().map(|(&key, value)| (unpack(key), value));
        short.chain(self.long.iter().map(|(word, value)| (word.to_string(), value)))
    }
}

impl<V> FromIterator<(String, V)> for WordMap<V> {
    fn from_iter<I: IntoIterator<Item = (String, V)>>(entries: I) -> Self {
        let mut map = Self::default();
        entries.into_iter().for_each(|(word, value)| map.insert(&word, value));
        map
    }
}

/// Up to 15 bytes, padded with zeros and followed by their number. Overlapping loads avoid a call to `memcpy`.
#[inline]
fn pack(word: &[u8]) -> Option<(u64, u64)> {
    let len = word.len();
    let (low, high) = match len {
        0 => (0, 0),
        1..4 => {
            let byte = |at: usize| u64::from(word[at]) << (8 * at);
            (byte(0) | byte(len / 2) | byte(len - 1), 0)
        }
        4..=8 => {
            let (first, last) = (u32::from_le_bytes(*word.first_chunk()?), u32::from_le_bytes(*word.last_chunk()?));
            (u64::from(first) | u64::from(last) << (8 * (len - 4)), 0)
        }
        9..16 => (u64::from_le_bytes(*word.first_chunk()?), u64::from_le_bytes(*word.last_chunk()?) >> (8 * (16 - len))),
        _ => return None,
    };
    Some((low, high | (len as u64) << 56))
}

fn unpack((low, high): (u64, u64)) -> String {
    let bytes = (u128::from(high) << 64 | u128::from(low)).to_le_bytes();
    String::from_utf8_lossy(&bytes[..usize::from(bytes[15])]).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_of_every_length_stay_apart_and_read_back() {
        let text = "abc\0\0fghijklmnopqrstu";
        let mut words: Vec<_> = (0..=text.len()).map(|len| (text[..len].to_owned(), len)).collect();
        let map: WordMap<usize> = words.iter().cloned().collect();
        assert!(words.iter().all(|(word, len)| map.get(word) == Some(len)));
        let mut listed: Vec<_> = map.iter().map(|(word, &len)| (word, len)).collect();
        listed.sort();
        words.sort();
        assert_eq!(listed, words);
    }
}
