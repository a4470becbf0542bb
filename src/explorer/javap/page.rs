//! Lines with javap's indentation and its column of comments.

use std::io::{self, Write};

use crate::classfile::PoolIndex;
use crate::explorer::disassemble::{self, Constants};
use crate::explorer::text::{self, Spelling};

const COMMENT_COLUMN: usize = 40;
const FLUSH_SIZE: usize = 1 << 16;

pub struct Page<'a> {
    pub constants: Constants<'a>,
    sink: &'a mut dyn Write,
    text: String,
    line_start: usize,
    /// Each step is two spaces.
    pub indent: usize,
    outcome: io::Result<()>,
}

impl<'a> Page<'a> {
    pub fn new(constants: Constants<'a>, sink: &'a mut dyn Write) -> Page<'a> {
        Page { constants, sink, text: String::with_capacity(2 * FLUSH_SIZE), line_start: 0, indent: 0, outcome: Ok(()) }
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.flush();
        self.outcome
    }

    fn flush(&mut self) {
        if self.outcome.is_ok() {
            self.outcome = self.sink.write_all(self.text.as_bytes());
        }
        self.text.clear();
        self.line_start = 0;
    }

    /// Adds to the line whatever `write` does.
    pub fn with(&mut self, write: impl FnOnce(&mut String)) -> &mut Self {
        if self.text.len() == self.line_start {
            self.spaces(2 * self.indent);
        } else if self.text.len() > 16 * FLUSH_SIZE {
            // A small file can ask for a line of gigabytes.
            let last = self.text.pop();
            self.flush();
            self.text.extend(last);
        }
        write(&mut self.text);
        self
    }

    fn spaces(&mut self, mut count: usize) -> &mut Self {
        const SPACES: &str = "                                        ";
        while count > 0 {
            let some = count.min(SPACES.len());
            self.text.push_str(&SPACES[..some]);
            count -= some;
        }
        self
    }

    /// For text of our own.
    pub fn put(&mut self, text: &str) -> &mut Self {
        self.with(|out| out.push_str(text))
    }

    pub fn format(&mut self, text: std::fmt::Arguments) -> &mut Self {
        self.with(|out| _ = std::fmt::Write::write_fmt(out, text))
    }

    /// For text from the file.
    pub fn name(&mut self, text: &str) -> &mut Self {
        self.with(|out| Spelling::Javap.decoded(out, text))
    }

    pub fn dotted(&mut self, name: &str) -> &mut Self {
        self.name(&name.replace('/', "."))
    }

    pub fn words(&mut self, words: impl Iterator<Item = &'static str>) -> &mut Self {
        words.fold(self, |page, word| page.put(word).put(" "))
    }

    pub fn each<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        separator: &str,
        mut write: impl FnMut(&mut Self, T),
    ) -> &mut Self {
        for (number, item) in items.into_iter().enumerate() {
            write(self.put(if number == 0 { "" } else { separator }), item);
        }
        self
    }

    pub fn number(&mut self, value: impl Into<i64>) -> &mut Self {
        self.with(|out| text::number(out, value))
    }

    /// A number at the right of so many columns.
    pub fn right(&mut self, width: usize, value: impl Into<i64>) -> &mut Self {
        let value = value.into();
        let length = value.unsigned_abs().checked_ilog10().unwrap_or(0) as usize + 1 + usize::from(value < 0);
        self.put("").spaces(width.saturating_sub(length)).number(value)
    }

    /// What `write` adds, at the left of so many columns.
    pub fn left(&mut self, width: usize, write: impl FnOnce(&mut String)) -> &mut Self {
        let start = self.put("").text.len();
        write(&mut self.text);
        self.spaces(width.saturating_sub(self.text[start..].chars().count()))
    }

    pub fn index(&mut self, index: PoolIndex) -> &mut Self {
        self.with(|out| disassemble::write_index(out, index))
    }

    pub fn value(&mut self, index: PoolIndex) -> &mut Self {
        let constants = self.constants;
        self.with(|out| constants.value(out, index))
    }

    /// With its kind in front.
    pub fn operand(&mut self, index: PoolIndex) -> &mut Self {
        let constants = self.constants;
        self.with(|out| constants.operand(out, index))
    }

    pub fn comment(&mut self) -> &mut Self {
        let column = self.put("").text.len() - self.line_start;
        self.spaces((2 * self.indent + COMMENT_COLUMN).saturating_sub(column).max(1)).put("// ")
    }

    /// The index, and its value as a comment.
    pub fn reference(&mut self, index: PoolIndex) -> &mut Self {
        self.index(index);
        if index.0 == 0 { self } else { self.comment().value(index) }
    }

    pub fn end(&mut self) {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
        self.line_start = self.text.len();
        if self.line_start > FLUSH_SIZE {
            self.flush();
        }
    }

    pub fn indented(&mut self, write: impl FnOnce(&mut Self)) {
        self.indent += 1;
        write(self);
        self.indent -= 1;
    }

    /// Ends the line, and writes each row below it. Rows end their own lines.
    pub fn block<T>(&mut self, rows: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        self.end();
        self.indented(|page| rows.into_iter().for_each(|row| write(page, row)));
    }
}
