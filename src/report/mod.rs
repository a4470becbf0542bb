//! Events and causes as text and as JSON lines. `trace`, the debugger and the screen all take their words from here.

mod filter;
pub mod story;
pub mod words;

pub use filter::{Filter, Pattern};
