//! A codec as it is named on the command line.

use anyhow::{Result, ensure};
use trommel::format::Codec;

/// Refuses a name that is not that of a codec in this program.
pub fn check_codec_name(name: &str) -> Result<()> {
    let codecs = trommel::lab::codecs();
    let known: Vec<_> = [Codec::DEFAULT_NAME].into_iter().chain(codecs.iter().map(|codec| codec.name())).collect();
    ensure!(known.contains(&name), "unknown codec {name:?}; the codecs are: {}", known.join(", "));
    Ok(())
}
