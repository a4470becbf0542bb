//! The story, written to a stream.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::story::{self, Line, Nesting};
use super::words;
use crate::vm::Vm;
use crate::vm::event::{Detail, Event};
use crate::vm::ids::ThreadId;

/// Deeper lines give their level as a number, or a recursion would fill the disk with indents.
const DEEPEST_DRAWN: usize = 24;

pub struct TextWriter {
    has_colour: bool,
    nesting: Nesting,
    /// That of the last line.
    thread: ThreadId,
}

impl TextWriter {
    pub fn new(has_colour: bool) -> TextWriter {
        TextWriter { has_colour, nesting: Nesting::default(), thread: ThreadId::MAIN }
    }

    pub fn write(&mut self, out: &mut impl Write, vm: &Vm, event: &Event) -> io::Result<()> {
        let [dim, bold, colour] = [Style::new().dimmed(), Style::new().bold(), colour(event).on_default()]
            .map(|style| if self.has_colour { style } else { Style::new() });
        if std::mem::replace(&mut self.thread, event.thread) != event.thread {
            writeln!(out, "{dim}──────{dim:#}  {bold}on thread {}{bold:#}", words::thread(vm, event.thread))?;
        }
        let level = self.nesting.indent(vm, event);
        let corners = usize::from(self.nesting.leads_in());
        let indent = "│ ".repeat(level.min(DEEPEST_DRAWN) - corners) + &"┌ ".repeat(corners);
        let beyond = if level > DEEPEST_DRAWN { format!("({level}) ") } else { String::new() };
        let (seq, Line { kind, class, text }) = (event.seq, story::line(vm, event));
        writeln!(out, "{dim}{seq:>6}  {indent}{beyond}{dim:#}{colour}{kind:<7}{colour:#} {bold}{class}{bold:#}  {text}")
    }

    /// For an event that is not shown. A `return` still ends the call that later lines would be indented under.
    pub fn pass_over(&mut self, vm: &Vm, event: &Event) {
        if let Detail::Return { .. } = event.detail {
            self.nesting.indent(vm, event);
        }
    }
}

fn colour(event: &Event) -> AnsiColor {
    match event.detail {
        _ if story::is_failure(event) => AnsiColor::Red,
        Detail::Load { .. } | Detail::Loader { .. } | Detail::Unload => AnsiColor::Green,
        Detail::Request { .. } => AnsiColor::Cyan,
        Detail::Link(_) | Detail::Resolve { .. } => AnsiColor::Blue,
        Detail::Init(_) => AnsiColor::Yellow,
        _ => AnsiColor::Magenta,
    }
}
