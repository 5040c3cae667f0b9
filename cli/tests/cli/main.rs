//! The command, from outside.

mod classify;
mod evaluate;
mod files;
mod game;
mod index;
mod lab;
mod search;
mod support;
mod terminal;
