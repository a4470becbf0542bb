//! What the program has printed, as lines, with what was typed for it and what classwalk has to say of it.

use std::collections::VecDeque;

use crate::debugger::{Listing, Row, Tone};
use crate::report::words;
use crate::vm::host::Stream;
use crate::vm::{Notice, Vm};

/// Older ones are dropped.
const MOST_LINES: usize = 2_000;

/// In bytes. The rest of a longer one is dropped.
const LONGEST_LINE: usize = 4_000;

#[derive(Default)]
pub struct Output {
    lines: VecDeque<Row>,
    /// `lines`, wrapped to `width`.
    wrapped: Vec<Row>,
    width: usize,
    /// It may end inside a character.
    unfinished: Option<(Stream, Vec<u8>)>,
    /// The run of the VM's output, and the byte in it, that come next.
    position: (usize, usize),
    notices: usize,
}

impl Output {
    pub fn new(notes: Vec<String>) -> Output {
        Output { lines: notes.iter().map(|text| note(text)).collect(), ..Output::default() }
    }

    pub fn catch_up(&mut self, vm: &Vm) {
        for (index, (stream, bytes)) in vm.host.output().iter().enumerate().skip(self.position.0) {
            let new = &bytes[if index == self.position.0 { self.position.1 } else { 0 }..];
            self.position = (index, bytes.len());
            for piece in new.split_inclusive(|&byte| byte == b'\n') {
                if let Some(line) = self.unfinished.take_if(|(earlier, _)| earlier != stream) {
                    self.push(row(&line));
                }
                let (_, line) = self.unfinished.get_or_insert((*stream, Vec::new()));
                line.extend(piece.iter().take(LONGEST_LINE - line.len()));
                if let Some(line) = self.unfinished.take_if(|_| piece.ends_with(b"\n")) {
                    self.push(row(&line));
                }
            }
        }
        for notice in &vm.notices[std::mem::replace(&mut self.notices, vm.notices.len())..] {
            self.push(note(&notice_text(notice)));
        }
    }

    pub fn echo(&mut self, typed: &str) {
        let question = self.unfinished.take().as_ref().map_or_default(row);
        self.push(question.and(Tone::Value, typed));
    }

    fn push(&mut self, line: Row) {
        if self.lines.len() == MOST_LINES {
            self.lines.pop_front();
        }
        self.lines.push_back(line);
        self.width = 0;
    }

    pub fn listing(&mut self, width: usize) -> Listing<'_> {
        if std::mem::replace(&mut self.width, width) != width {
            self.wrapped = self.lines.iter().flat_map(|line| line.wrapped(width)).collect();
        }
        let (wrapped, last) = (&self.wrapped, self.unfinished.as_ref().map_or_default(|line| row(line).wrapped(width)));
        let length = wrapped.len() + last.len();
        Listing::new(length, move |index| wrapped.get(index).unwrap_or_else(|| &last[index - wrapped.len()]).clone())
    }
}

fn row((stream, bytes): &(Stream, Vec<u8>)) -> Row {
    let text = String::from_utf8_lossy(bytes).trim_end_matches(['\r', '\n']).replace('\t', "    ");
    match stream {
        Stream::Out => Row::of(Tone::Plain, text),
        Stream::Err => Row::of(Tone::Failed, "! ").and(Tone::Plain, text),
    }
}

fn note(text: &str) -> Row {
    Row::of(Tone::Busy, "classwalk: ").and(Tone::Plain, text)
}

pub fn notice_text(notice: &Notice) -> String {
    words::printable(format!("{}; from event {} on, the run may differ from HotSpot's", notice.text, notice.seq))
}
