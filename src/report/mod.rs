//! Events and causes as text, JSON lines, a timeline and a picture. `trace`, the debugger and the screen all take
//! their words from here.

pub mod deadlock;
pub mod dot;
mod filter;
pub mod jsonl;
pub mod location;
pub mod order;
pub mod perfetto;
pub mod search_path;
pub mod story;
pub mod text;
pub mod words;

pub use filter::{Filter, Pattern};
