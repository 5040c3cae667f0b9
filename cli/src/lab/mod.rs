//! The commands for research: experiments with storage formats, and retrieval benchmarks.

mod codec_name;
pub mod compare;
pub mod export;
mod files;
pub mod import;
pub mod inspect;
mod inspect_sizes;
mod inspect_terms;
pub mod recode;
pub mod run;
