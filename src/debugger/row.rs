//! What the debugger answers with: rows of text that `--batch` prints, and that the screen styles and scrolls.

use std::fmt;

use rustc_hash::FxHashSet;
use textwrap::WordSplitter;

use super::Moment;
use crate::classfile::Symbol;
pub use crate::explorer::text::counted;
use crate::report::words;
use crate::vm::event::Event;
use crate::vm::ids::{ClassId, FieldId, LoaderId, ThreadId};

/// Safe to show on a terminal, whatever it is given.
#[derive(Debug, Default, Clone)]
pub struct Row {
    pieces: Vec<(Tone, String)>,
    pub link: Option<Link>,
    /// When what it tells of happened, and the Java frame to look at then, counted from the outermost.
    pub when: Option<Box<(Moment, Option<usize>)>>,
    /// If it has rows under it, and whether those are in view.
    pub branch: Option<(Branch, bool)>,
}

/// A node of a tree that can be folded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Branch {
    Loader(LoaderId),
    /// By the `seq` at which it began.
    Init(u64),
    /// The same where they are sorted by cost.
    Cost(u64),
    /// By a hash of the way to it, so that it stays open from step to step.
    Value(u64),
}

/// Objects and costs start out folded.
#[derive(Debug, Default)]
pub struct Folds {
    /// Those that the user has turned the other way.
    turned: FxHashSet<Branch>,
    /// For an answer, which cannot be unfolded later.
    opens_costs: bool,
}

impl Folds {
    pub fn with_costs_open() -> Folds {
        Folds { opens_costs: true, ..Folds::default() }
    }

    pub fn is_open(&self, branch: Branch) -> bool {
        let starts_folded =
            matches!(branch, Branch::Value(_)) || (matches!(branch, Branch::Cost(_)) && !self.opens_costs);
        self.turned.contains(&branch) == starts_folded
    }

    pub fn toggle(&mut self, branch: Branch) {
        _ = self.turned.remove(&branch) || self.turned.insert(branch);
    }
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
    /// Of a class that is not loaded, or of several, in internal form.
    Name(Symbol),
    Loader(LoaderId),
    Thread(ThreadId),
    /// A static one.
    Field(FieldId),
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
        Row {
            link: self.link.or(rest.link),
            when: self.when.or(rest.when),
            branch: self.branch.or(rest.branch),
            ..self
        }
    }

    pub fn to(self, link: Link) -> Row {
        Row { link: Some(link), ..self }
    }

    /// Unless it has a link already.
    pub fn or_to(self, link: Link) -> Row {
        Row { link: self.link.or(Some(link)), ..self }
    }

    pub fn happening(self, moment: Moment, frame: Option<usize>) -> Row {
        Row { when: Some(Box::new((moment, frame))), ..self }
    }

    /// Adds the sign of a branch.
    pub fn folding(self, branch: Branch, is_open: bool) -> Row {
        Row { branch: Some((branch, is_open)), ..self.and(Tone::Faint, if is_open { "▾ " } else { "▸ " }) }
    }

    pub fn faint(mut self) -> Row {
        self.pieces.iter_mut().for_each(|(tone, _)| *tone = Tone::Faint);
        self
    }

    pub fn pieces(&self) -> impl Iterator<Item = (Tone, &str)> {
        self.pieces.iter().map(|(tone, text)| (*tone, text.as_str()))
    }

    /// If it is wider than this, with its packages cut down to their initials: `o.s.b.SpringApplication`.
    pub fn fitted(mut self, width: usize) -> Row {
        if self.pieces().map(|(_, text)| text.chars().count()).sum::<usize>() > width {
            let prose = self.pieces.iter_mut().filter(|(tone, text)| *tone != Tone::String && !text.starts_with('"'));
            prose.for_each(|(_, text)| *text = words::abbreviated(text));
        }
        self
    }

    /// Broken between words, where it can be, into rows of at most this many columns.
    pub fn wrapped(&self, width: usize) -> Vec<Row> {
        self.broken(width, "")
    }

    /// An answer in so many columns. Its first row keeps its names in full.
    pub fn set_out(rows: &[Row], width: usize) -> Vec<Row> {
        let fitted =
            rows.iter().enumerate().map(|(index, row)| row.clone().fitted(if index == 0 { usize::MAX } else { width }));
        fitted.flat_map(|row| row.hanging(width)).collect()
    }

    /// Wrapped, with the later rows indented further than the first.
    fn hanging(&self, width: usize) -> Vec<Row> {
        let indent = self.to_string().bytes().take_while(|&byte| byte == b' ').count() + 2;
        self.broken(width, &" ".repeat(indent.min(width / 2)))
    }

    fn broken(&self, width: usize, indent: &str) -> Vec<Row> {
        let (whole, mut end) = (self.to_string(), 0);
        let options =
            textwrap::Options::new(width).word_splitter(WordSplitter::NoHyphenation).subsequent_indent(indent);
        let lines = textwrap::wrap(&whole, options);
        let rows = lines.iter().enumerate().map(|(index, line)| {
            let (indent, line) = line.split_at(if index == 0 { 0 } else { indent.len().min(line.len()) });
            let start = end + whole[end..].find(line).unwrap_or_default();
            end = start + line.len();
            let mut at = 0;
            let pieces = self.pieces().map(|(tone, text)| {
                let [from, to] = [start, end].map(|place| place.saturating_sub(at).min(text.len()));
                at += text.len();
                (tone, text[from..to].to_owned())
            });
            let pieces = [(Tone::Plain, indent.to_owned())].into_iter().chain(pieces).collect();
            Row { pieces, link: self.link.clone(), when: self.when.clone(), branch: self.branch }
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

    pub fn then(self, rest: Listing<'a>) -> Listing<'a> {
        let (length, current) = (self.length, self.current.or(rest.current.map(|row| self.length + row)));
        let row = move |index| if index < length { (self.row)(index) } else { (rest.row)(index - length) };
        Listing::new(length + rest.length, row).at(current)
    }

    pub fn fitted(self, width: usize) -> Listing<'a> {
        Listing::new(self.length, move |index| (self.row)(index).fitted(width)).at(self.current)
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
