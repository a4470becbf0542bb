//! A line on the terminal that shows that a long run is at work. The program shares the terminal, so the line is drawn
//! only while all is quiet, and is erased before anything else is written.

use std::io::{self, IsTerminal, Write};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rustix::fs::{FileType, fstat};
use rustix::termios::{tcgetpgrp, tcgetwinsize};

use crate::report::words;
use crate::vm::Vm;
use crate::vm::host::Stream;

const QUIET: Duration = Duration::from_secs(1);
const BETWEEN_DRAWS: Duration = Duration::from_millis(200);
/// With fewer ticks between two draws the program is waiting for something, such as a line that is being typed.
const BUSY_TICKS: u64 = 100_000;
const ERASE: &str = "\r\x1b[K";

struct Line {
    /// A pipe may lead to the terminal too.
    shares_stdout: bool,
    is_drawn: bool,
    is_cursor_at_start: bool,
    last_write: Instant,
    /// With the VM's tick.
    last_update: (Instant, u64),
}

/// `None` unless stderr is a terminal.
fn line() -> Option<MutexGuard<'static, Line>> {
    static LINE: LazyLock<Option<Mutex<Line>>> = LazyLock::new(|| {
        let is_capable = io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
        let is_pipe = fstat(io::stdout()).is_ok_and(|status| FileType::from_raw_mode(status.st_mode).is_fifo());
        is_capable.then(|| {
            Mutex::new(Line {
                shares_stdout: is_pipe || io::stdout().is_terminal(),
                is_drawn: false,
                is_cursor_at_start: true,
                last_write: Instant::now(),
                last_update: (Instant::now(), 0),
            })
        })
    });
    LINE.as_ref().map(|line| line.lock().unwrap_or_else(PoisonError::into_inner))
}

/// `age` is that of the run.
pub fn update(vm: &Vm, age: Duration) {
    let Some(mut line) = line().filter(|line| line.last_update.0.elapsed() >= BETWEEN_DRAWS) else { return };
    let (_, last_tick) = std::mem::replace(&mut line.last_update, (Instant::now(), vm.tick));
    let is_in_foreground = tcgetpgrp(io::stderr()).is_ok_and(|group| group == rustix::process::getpgrp());
    let has_room = line.is_cursor_at_start && line.last_write.elapsed() >= QUIET && is_in_foreground;
    if !has_room || vm.tick.abs_diff(last_tick) < BUSY_TICKS {
        return line.erase();
    }
    let count: usize = vm.loaders.iter().map(|loader| loader.defined.len()).sum();
    let last = vm.loaders.iter().filter_map(|loader| loader.defined.last()).max();
    let last = last.map_or_default(|&class| words::class(vm, class));
    let text = format!("classwalk: running for {} s, {count} classes loaded, the last {last}", age.as_secs());
    // A line that wraps could not be erased. ASCII takes one column a character.
    let columns = tcgetwinsize(io::stderr()).map_or(0, |size| usize::from(size.ws_col));
    let text = text.chars().map(|c| if c.is_ascii() { c } else { '?' }).take(columns.checked_sub(1).unwrap_or(79));
    write(&format!("{ERASE}{}\r", String::from_iter(text)));
    line.is_drawn = true;
}

/// For what the program is about to print.
pub fn make_way_for(stream: Stream, bytes: &[u8]) {
    if let Some(mut line) = line().filter(|line| stream == Stream::Err || line.shares_stdout) {
        line.erase();
        (line.last_write, line.is_cursor_at_start) = (Instant::now(), bytes.ends_with(b"\n"));
    }
}

/// For a whole line of our own.
pub fn erase() {
    make_way_for(Stream::Err, b"\n");
}

impl Line {
    fn erase(&mut self) {
        if std::mem::take(&mut self.is_drawn) {
            write(ERASE);
        }
    }
}

/// If the terminal has gone, there is nobody to tell.
fn write(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
