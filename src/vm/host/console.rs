//! The program's standard streams, and waiting for input.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::stdio;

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

#[derive(Default)]
pub(super) struct Input {
    typed: VecDeque<u8>,
    is_closed: bool,
}

impl Host {
    /// What the program has printed so far to a captured console, in runs of one stream.
    pub fn output(&self) -> &[(Stream, Vec<u8>)] {
        &self.output
    }

    pub fn type_input(&mut self, bytes: &[u8]) {
        lock(&self.world).os.input.typed.extend(bytes);
    }

    pub fn close_input(&mut self) {
        lock(&self.world).os.input.is_closed = true;
    }

    pub(crate) fn print(&mut self, stream: Stream, mut bytes: &[u8]) -> Result<(), Errno> {
        let target = match (self.console, stream) {
            (Console::Captured, _) => {
                match self.output.last_mut() {
                    Some((last, run)) if *last == stream => run.extend(bytes),
                    _ => self.output.push((stream, bytes.to_vec())),
                }
                return Ok(());
            }
            (Console::Inherited, Stream::Out) => stdio::stdout(),
            _ => stdio::stderr(),
        };
        self.ask(|_| {
            while !bytes.is_empty() {
                bytes = &bytes[rustix::io::retry_on_intr(|| rustix::io::write(target, bytes))?..];
            }
            Ok(())
        })
    }

    /// At most `limit` bytes, and none at the end of the input. `None` if the read would block.
    pub(crate) fn read_input(&mut self, limit: usize) -> Option<Result<Vec<u8>, Errno>> {
        let console = self.console;
        self.ask(|os| {
            os.input.is_ready(console, Duration::ZERO).then(|| {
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

    pub(crate) fn has_input(&mut self) -> bool {
        let console = self.console;
        self.ask(|os| os.input.is_ready(console, Duration::ZERO))
    }

    /// Waits until there is input, if that is wanted, or for `nanos`. Gives the nanoseconds that have passed, or
    /// `None` if `patience` ran out first: the next call then goes on with the same wait.
    pub(crate) fn wait(&mut self, for_input: bool, nanos: Option<u64>, patience: Duration) -> Option<u64> {
        let console = self.console;
        self.ask_patiently(|os| {
            let left = nanos.map_or(Duration::MAX, |nanos| Duration::from_nanos(nanos.saturating_sub(os.waited)));
            let (start, timeout) = (Instant::now(), left.min(patience));
            if !for_input {
                std::thread::sleep(timeout);
            }
            let has_input = for_input && os.input.is_ready(console, timeout);
            os.waited += start.elapsed().as_nanos() as u64;
            let limit = nanos.unwrap_or(u64::MAX);
            (has_input || os.waited >= limit).then(|| std::mem::take(&mut os.waited).min(limit))
        })
    }
}

impl Input {
    fn is_ready(&self, console: Console, timeout: Duration) -> bool {
        if console != Console::Captured {
            let mut stdin = [PollFd::from_borrowed_fd(stdio::stdin(), PollFlags::IN)];
            return rustix::event::poll(&mut stdin, Timespec::try_from(timeout).ok().as_ref()) == Ok(1);
        }
        let is_ready = self.is_closed || !self.typed.is_empty();
        if !is_ready {
            std::thread::sleep(timeout);
        }
        is_ready
    }
}
