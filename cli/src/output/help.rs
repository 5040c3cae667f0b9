//! The look of help.

use clap::builder::styling::AnsiColor;
use clap::builder::{StyledStr, Styles};

/// The colours of help and of usage errors.
pub const HELP_STYLES: Styles = Styles::styled()
    .header(AnsiColor::Green.on_default().bold())
    .usage(AnsiColor::Green.on_default().bold())
    .literal(AnsiColor::Cyan.on_default().bold())
    .placeholder(AnsiColor::Cyan.on_default());

/// The examples that end a command's help.
pub fn examples(commands: &[&str]) -> StyledStr {
    let heading = *HELP_STYLES.get_header();
    format!("{heading}Examples:{heading:#}\n  {}", commands.join("\n  ")).into()
}
