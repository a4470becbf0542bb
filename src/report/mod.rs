//! Events and causes as text and as JSON lines. `trace`, the debugger and the screen all take their words from here.

pub mod deadlock;
mod filter;
pub mod jsonl;
pub mod story;
pub mod text;
pub mod words;

pub use filter::{Filter, Pattern};
