//! What the program has printed, kept once for the whole run, with what was typed for it and what classwalk has to
//! say of it. A moment is shown the part that comes before it.

use super::{Row, Tone};
use crate::explorer::describe::cut;
use crate::report::words;
use crate::vm::Vm;
use crate::vm::host::{Spool, Stream};

/// No more of the end is shown, in lines and in bytes.
const MOST_LINES: usize = 2_000;
const MOST_BYTES: u64 = 512 << 10;

/// In bytes. The rest of a longer one is not shown.
const LONGEST_LINE: usize = 4_000;

#[derive(Default)]
pub struct Transcript {
    bytes: Spool,
    /// Where each run of one stream starts.
    runs: Vec<(u64, Stream)>,
    remarks: Vec<Remark>,
    notices: usize,
}

struct Remark {
    /// How much had been printed by then.
    offset: u64,
    tick: u64,
    row: Row,
    /// It follows the question on its line.
    is_typed: bool,
}

impl Transcript {
    /// Takes over what the VM has printed. A replay has nothing new.
    pub fn catch_up(&mut self, vm: &mut Vm) {
        let output = vm.host.take_output();
        let mut offset = vm.host.printed() - output.iter().map(|(_, bytes)| bytes.len() as u64).sum::<u64>();
        for (stream, bytes) in output {
            if let Some(new @ [_, ..]) = bytes.get(self.bytes.length().saturating_sub(offset) as usize..) {
                if self.runs.last().is_none_or(|(_, last)| *last != stream) {
                    self.runs.push((self.bytes.length(), stream));
                }
                self.bytes.append(new);
            }
            offset += bytes.len() as u64;
        }
        for notice in vm.notices.iter().skip(self.notices) {
            self.note(vm, &words::notice(notice));
        }
        self.notices = self.notices.max(vm.notices.len());
    }

    pub fn note(&mut self, vm: &Vm, text: &str) {
        let row = Row::of(Tone::Busy, "classwalk: ").and(Tone::Plain, text);
        self.remarks.push(Remark { offset: vm.host.printed(), tick: vm.tick, row, is_typed: false });
    }

    pub fn echo(&mut self, vm: &Vm, text: &str) {
        let row = Row::of(Tone::Value, text);
        self.remarks.push(Remark { offset: vm.host.printed(), tick: vm.tick, row, is_typed: true });
    }

    /// It changes when `lines` does.
    pub fn extent(&self, vm: &Vm) -> (u64, usize) {
        (vm.host.printed(), self.remarks.partition_point(|remark| remark.tick <= vm.tick))
    }

    /// The last line in which the launcher or a thread's uncaught exception has said what went wrong.
    pub fn complaint(&self, vm: &Vm) -> Option<String> {
        let errors = self.lines(vm).into_iter().filter_map(|row| Some(row.to_string().strip_prefix("! ")?.to_owned()));
        errors.rev().find(|line| line.starts_with("Error: ") || line.starts_with("Exception in thread "))
    }

    pub fn lines(&self, vm: &Vm) -> Vec<Row> {
        let (end, remarks) = self.extent(vm);
        let (mut at, mut rows, mut line) = (end.saturating_sub(MOST_BYTES), Vec::new(), None::<Row>);
        let mut remarks = self.remarks[..remarks].iter().skip_while(move |remark| remark.offset < at).peekable();
        loop {
            while let Some(remark) = remarks.next_if(|remark| remark.offset <= at) {
                let question = line.take_if(|_| remark.is_typed).unwrap_or_default();
                rows.extend(line.take().into_iter().chain([question.then(remark.row.clone())]));
            }
            let next_run = self.runs.partition_point(|&(start, _)| start <= at);
            let ends = [self.runs.get(next_run).map(|run| run.0), remarks.peek().map(|remark| remark.offset)];
            let until = ends.into_iter().flatten().fold(end, u64::min);
            if until <= at {
                break;
            }
            for piece in self.bytes.read(at..until).split_inclusive(|&byte| byte == b'\n') {
                rows.extend(line.replace(row(self.runs[next_run - 1].1, piece)));
                rows.extend(line.take_if(|_| piece.ends_with(b"\n")));
            }
            at = until;
        }
        rows.extend(line);
        rows.split_off(rows.len().saturating_sub(MOST_LINES))
    }
}

fn row(stream: Stream, bytes: &[u8]) -> Row {
    let text = cut(String::from_utf8_lossy(bytes).trim_end_matches(['\r', '\n']).to_owned(), LONGEST_LINE);
    let text = without_colours(&text).replace('\t', "    ");
    match stream {
        Stream::Out => Row::of(Tone::Plain, text),
        Stream::Err => Row::of(Tone::Failed, "! ").and(Tone::Plain, text),
    }
}

/// Logs are full of them. Any other escape is shown as text.
fn without_colours(text: &str) -> String {
    let mut pieces = text.split("\x1B[");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        match piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').strip_prefix('m') {
            Some(rest) => text + rest,
            None => text + "\x1B[" + piece,
        }
    })
}
