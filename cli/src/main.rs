//! The `trommel` command.

fn main() {}
