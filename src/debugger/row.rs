//! What the debugger answers with: rows of text that `--batch` prints, and that the screen styles and scrolls.

use std::fmt;

use textwrap::WordSplitter;

pub use crate::explorer::text::counted;
use crate::report::words;
use crate::vm::event::Event;
use crate::vm::ids::{ClassId, LoaderId};

/// Safe to show on a terminal, whatever it is given.
#[derive(Debug, Default, Clone)]
pub struct Row {
    pieces: Vec<(Tone, String)>,
    pub link: Option<Link>,
}

/// What a piece of text is. A theme says how that looks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Plain,
    Faint,
    Strong,
    Class,
    Loader,
    Method,
    Value,
    Done,
    Busy,
    Failed,
    Key,
    Keyword,
    String,
    Comment,
}

/// What a row stands for.
#[derive(Debug, Clone)]
pub enum Link {
    Class(ClassId),
    Loader(LoaderId),
    /// As `backtrace` numbers it.
    Frame(usize),
    Event(Box<Event>),
    Line {
        class: String,
        line: u16,
    },
}

impl Row {
    pub fn of(tone: Tone, text: impl Into<String>) -> Row {
        Row::default().and(tone, text)
    }

    pub fn and(mut self, tone: Tone, text: impl Into<String>) -> Row {
        self.pieces.push((tone, words::printable(text)));
        self
    }

    pub fn then(mut self, rest: Row) -> Row {
        self.pieces.extend(rest.pieces);
        Row { link: self.link.or(rest.link), ..self }
    }

    pub fn to(self, link: Link) -> Row {
        Row { link: Some(link), ..self }
    }

    pub fn pieces(&self) -> impl Iterator<Item = (Tone, &str)> {
        self.pieces.iter().map(|(tone, text)| (*tone, text.as_str()))
    }

    /// Broken between words, where it can be, into rows of at most this many columns.
    pub fn wrapped(&self, width: usize) -> Vec<Row> {
        let (whole, mut end) = (self.to_string(), 0);
        let lines = textwrap::wrap(&whole, textwrap::Options::new(width).word_splitter(WordSplitter::NoHyphenation));
        let rows = lines.iter().map(|line| {
            let start = end + whole[end..].find(&**line).unwrap_or_default();
            end = start + line.len();
            let mut at = 0;
            let pieces = self.pieces().map(|(tone, text)| {
                let [from, to] = [start, end].map(|place| place.saturating_sub(at).min(text.len()));
                at += text.len();
                (tone, text[from..to].to_owned())
            });
            Row { pieces: pieces.collect(), link: self.link.clone() }
        });
        rows.collect()
    }
}

impl fmt::Display for Row {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(String::from_iter(self.pieces().map(|(_, text)| text)).trim_end())
    }
}

/// Rows that are put into words only when they are looked at, as there may be a million.
pub struct Listing<'a> {
    pub length: usize,
    /// The row at which the program is.
    pub current: Option<usize>,
    row: Box<dyn Fn(usize) -> Row + 'a>,
}

impl<'a> Listing<'a> {
    pub fn new(length: usize, row: impl Fn(usize) -> Row + 'a) -> Listing<'a> {
        Listing { length, current: None, row: Box::new(row) }
    }

    pub fn of<T: 'a>(items: Vec<T>, row: impl Fn(&T) -> Row + 'a) -> Listing<'a> {
        Listing::new(items.len(), move |index| row(&items[index]))
    }

    pub fn at(self, current: Option<usize>) -> Listing<'a> {
        Listing { current, ..self }
    }

    /// This remark in place of no rows.
    pub fn or(self, remark: impl Into<String>) -> Listing<'a> {
        if self.length == 0 { Listing::remark(remark) } else { self }
    }

    pub fn remark(text: impl Into<String>) -> Listing<'a> {
        vec![Row::of(Tone::Faint, text)].into()
    }

    pub fn get(&self, index: usize) -> Option<Row> {
        (index < self.length).then(|| (self.row)(index))
    }

    pub fn rows(&self) -> Vec<Row> {
        (0..self.length).map(&self.row).collect()
    }
}

impl From<Vec<Row>> for Listing<'_> {
    fn from(rows: Vec<Row>) -> Self {
        Listing::of(rows, Row::clone)
    }
}
