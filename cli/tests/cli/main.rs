//! The command, from outside.

mod check;
mod classify;
mod evaluate;
mod files;
mod game;
mod index;
mod kills;
mod lab;
mod search;
mod support;
mod terminal;
