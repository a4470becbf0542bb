//! Writing to a stream that nobody may be reading.
//!
//! A write waits for its reader, and the VM with it, so a slow reader never changes a run. Once the run is due to end
//! it waits no longer: what a stalled stream does not take is dropped.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};

/// A stream that takes nothing for this long has stalled.
const STALLED_AFTER: Timespec = Timespec { tv_sec: 1, tv_nsec: 0 };

static TIMEOUT: Mutex<Option<Instant>> = Mutex::new(None);
static IS_SIGNALLED: AtomicBool = AtomicBool::new(false);
static HAS_DROPPED: AtomicBool = AtomicBool::new(false);

/// A file that is written with [`write_all`].
pub struct Outlet(pub File);

pub fn set_timeout(timeout: Option<Duration>) {
    *TIMEOUT.lock().unwrap_or_else(PoisonError::into_inner) = timeout.and_then(|it| Instant::now().checked_add(it));
}

/// A signal handler may call this.
pub fn note_signal() {
    IS_SIGNALLED.store(true, Ordering::Relaxed);
}

pub fn has_dropped() -> bool {
    HAS_DROPPED.load(Ordering::Relaxed)
}

pub fn write_all(stream: BorrowedFd, mut bytes: &[u8]) -> Result<(), Errno> {
    while !bytes.is_empty() {
        let patience = if has_dropped() && is_due() { Timespec::default() } else { STALLED_AFTER };
        if retry_on_intr(|| poll(&mut [PollFd::new(&stream, PollFlags::OUT)], Some(&patience)))? > 0 {
            // A pipe that is ready has room for this much.
            let part = &bytes[..bytes.len().min(rustix::pipe::PIPE_BUF)];
            match rustix::io::write(stream, part) {
                Err(Errno::INTR | Errno::AGAIN) => {}
                count => bytes = &bytes[count?..],
            }
        } else if is_due() {
            HAS_DROPPED.store(true, Ordering::Relaxed);
            break;
        }
    }
    Ok(())
}

fn is_due() -> bool {
    let timeout = *TIMEOUT.lock().unwrap_or_else(PoisonError::into_inner);
    IS_SIGNALLED.load(Ordering::Relaxed) || timeout.is_some_and(|timeout| Instant::now() >= timeout)
}

impl Write for Outlet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        write_all(self.0.as_fd(), bytes)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
