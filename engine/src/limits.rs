//! The most that the engine takes. Input past a limit is refused with an error that names it.

/// Bytes of one word of text. Longer words are shortened, in documents and in queries alike.
pub const WORD_BYTES: usize = 255;
/// Bytes of one keyword value or id.
pub const KEYWORD_BYTES: usize = 32_766;
/// Bytes of all the values of one document.
pub const DOCUMENT_BYTES: usize = 64 << 20;
/// Values in one document, which keeps the positions of its words under 2<sup>31</sup>.
pub const VALUES: usize = 1 << 20;
/// Fields in one index.
pub const FIELDS: usize = 4_096;
/// Documents in one index, and so in one segment, counting deleted ones until they are merged away.
pub const DOCUMENTS: usize = i32::MAX as usize;
/// Levels of nesting in a query.
pub const QUERY_DEPTH: usize = 128;
/// Terms and other clauses in a query, after analysis.
pub const QUERY_CLAUSES: usize = 65_536;
/// Bytes of the automaton that a regular expression or wildcard pattern compiles to.
pub const PATTERN_AUTOMATON_BYTES: usize = 8 << 20;
