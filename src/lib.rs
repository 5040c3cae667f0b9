//! An embedded search engine whose index is also a text classifier.

pub use trommel_classify as classify;
pub use trommel_engine::*;
pub use trommel_lab as lab;
