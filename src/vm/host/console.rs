//! The program's standard streams.

use std::collections::VecDeque;
use std::os::fd::BorrowedFd;

use rustix::stdio;

use super::files::is_readable;
use super::{Errno, Host, lock};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Console {
    /// The program has our stdin, stdout and stderr.
    Inherited,
    /// As `Inherited`, but its stdout goes to our stderr.
    Stderr,
    /// Its output is kept for `Host::output`, and its input comes from `Host::type_input`.
    Captured,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Out,
    Err,
}

/// Writes all that the program prints to a stream, whose real descriptor it is given.
pub type Printer = fn(Stream, BorrowedFd, &[u8]) -> rustix::io::Result<()>;

pub(super) const PLAIN_PRINTER: Printer = |_, target, mut bytes| {
    while !bytes.is_empty() {
        bytes = &bytes[rustix::io::retry_on_intr(|| rustix::io::write(target, bytes))?..];
    }
    Ok(())
};

#[derive(Default)]
pub(super) struct Input {
    typed: VecDeque<u8>,
    is_closed: bool,
}

/// A text that the program is expected to print.
#[derive(Clone)]
pub(super) struct Awaited {
    text: Vec<u8>,
    /// For each stream, the end of what it has had, where the text may have begun.
    tails: [Vec<u8>; 2],
    has_come: bool,
}

impl Host {
    /// What the program has printed so far to a captured console, in runs of one stream.
    pub fn output(&self) -> &[(Stream, Vec<u8>)] {
        &self.output
    }

    /// The same, which the host then forgets.
    pub fn take_output(&mut self) -> Vec<(Stream, Vec<u8>)> {
        std::mem::take(&mut self.output)
    }

    /// How many bytes have been printed to a captured console.
    pub fn printed(&self) -> u64 {
        self.printed
    }

    pub fn type_input(&mut self, bytes: &[u8]) {
        lock(&self.world).os.input.typed.extend(bytes);
    }

    pub fn close_input(&mut self) {
        lock(&self.world).os.input.is_closed = true;
    }

    /// Has this do the writing when the program prints to a stream that is really ours.
    pub fn print_with(&mut self, printer: Printer) {
        self.printer = printer;
    }

    /// Sends the program a `SIGTERM` once it has printed this text on either stream.
    pub fn terminate_at_text(&mut self, text: &str) {
        self.awaited = Some(Awaited { text: text.into(), tails: Default::default(), has_come: false });
    }

    pub fn has_awaited_text_come(&self) -> bool {
        self.awaited.as_ref().is_some_and(|awaited| awaited.has_come)
    }

    pub(super) fn capture(&mut self, stream: Stream, bytes: &[u8]) {
        self.printed += bytes.len() as u64;
        match self.output.last_mut() {
            Some((last, run)) if *last == stream => run.extend(bytes),
            _ => self.output.push((stream, bytes.to_vec())),
        }
    }

    pub(crate) fn print(&mut self, stream: Stream, bytes: &[u8]) -> Result<(), Errno> {
        if let Some(Awaited { text, tails, has_come: has_come @ false }) = &mut self.awaited {
            let tail = &mut tails[stream as usize];
            tail.extend(bytes);
            *has_come = memchr::memmem::find(tail, text).is_some();
            tail.drain(..tail.len().saturating_sub(text.len()));
            if *has_come {
                self.ask(|os| *os.signals.sent.push_mut(libc::SIGTERM));
            }
        }
        let target = match (self.console, stream) {
            (Console::Captured, _) => {
                self.capture(stream, bytes);
                return Ok(());
            }
            (Console::Inherited, Stream::Out) => stdio::stdout(),
            _ => stdio::stderr(),
        };
        let printer = self.printer;
        self.ask(|_| Ok(printer(stream, target, bytes)?))
    }

    /// At most `limit` bytes, and none at the end of the input. `None` if the read would block.
    pub(crate) fn read_input(&mut self, limit: usize) -> Option<Result<Vec<u8>, Errno>> {
        let console = self.console;
        self.ask(|os| {
            let is_ready = if console == Console::Captured { os.input.is_typed() } else { is_readable(stdio::stdin()) };
            is_ready.then(|| {
                if console == Console::Captured {
                    return Ok(os.input.typed.drain(..limit.min(os.input.typed.len())).collect());
                }
                let mut bytes = Vec::with_capacity(limit);
                rustix::io::retry_on_intr(|| {
                    rustix::io::read(stdio::stdin(), rustix::buffer::spare_capacity(&mut bytes))
                })?;
                Ok(bytes)
            })
        })
    }

    pub(crate) fn available_input(&mut self) -> u64 {
        let console = self.console;
        self.ask(|os| match console {
            Console::Captured => os.input.typed.len() as u64,
            _ => rustix::io::ioctl_fionread(stdio::stdin()).unwrap_or(0),
        })
    }
}

impl Input {
    /// Whether a read would give something, or the end.
    pub(super) fn is_typed(&self) -> bool {
        self.is_closed || !self.typed.is_empty()
    }
}
