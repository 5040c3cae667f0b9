//! The command, from outside.

mod files;
mod game;
mod index;
mod search;
mod support;
mod terminal;
