//! The boundary to all that can differ between two runs: the date, entropy, files, sockets, processes, signals.
//!
//! Every question goes through [`Host::ask`]. While a VM has clones, the answers are written down, and a clone that
//! comes to the same point later reads them back. So it sees the same world, and repeats no effect on it.

mod children;
mod console;
mod files;
mod signals;
mod spool;
mod system;
mod waiting;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use children::Child;
pub use console::{Console, Stream};
pub(crate) use files::{File, Status, os_error};
pub use spool::Spool;
pub(crate) use waiting::Interest;

/// An `errno`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, serde::Deserialize)]
pub struct Errno(pub i32);

#[derive(Clone)]
pub struct Host {
    world: Arc<Mutex<World>>,
    /// How much of the journal this VM has been through.
    position: u64,
    /// What the program has printed, if the console is captured.
    output: Vec<(Stream, Vec<u8>)>,
    /// How many bytes that has been, with those that have been taken.
    printed: u64,
    /// How many bytes the journal and the captured output may have together.
    pub recording_limit: u64,
    console: Console,
    awaited: Option<console::Awaited>,
    printer: console::Printer,
    relays: Vec<children::Relay>,
    /// The latest time at which a file is known to have changed, in nanoseconds since 1970.
    pub(super) newest_change: u64,
}

/// What a VM shares with its clones.
#[derive(Default)]
struct World {
    /// Each answer after its length.
    journal: Spool,
    os: Os,
}

/// The real descriptors, and whatever else only live answers use.
#[derive(Default)]
struct Os {
    input: console::Input,
    files: files::Table,
    signals: signals::Signals,
    /// Real nanoseconds of the wait that is under way.
    waited: u64,
}

impl Host {
    pub fn new(console: Console) -> Host {
        Host {
            world: Arc::default(),
            position: 0,
            output: Vec::new(),
            printed: 0,
            recording_limit: u64::MAX,
            console,
            awaited: None,
            printer: console::PLAIN_PRINTER,
            relays: Vec::new(),
            newest_change: 0,
        }
    }

    pub(crate) fn is_recording_full(&self) -> bool {
        self.position + self.printed > self.recording_limit
    }

    /// `live` runs only if no clone has been here before.
    fn ask<T: Serialize + DeserializeOwned>(&mut self, live: impl FnOnce(&mut Os) -> T) -> T {
        self.ask_patiently(|os| Some(live(os))).expect("the question has an answer")
    }

    /// As `ask`, but `None` leaves no trace, so the question can be put any number of times.
    fn ask_patiently<T: Serialize + DeserializeOwned>(&mut self, live: impl FnOnce(&mut Os) -> Option<T>) -> Option<T> {
        let has_clones = Arc::strong_count(&self.world) > 1;
        let mut world = lock(&self.world);
        if self.position < world.journal.length() {
            let start = self.position + size_of::<u64>() as u64;
            let length = (*world.journal.read(self.position..start)).try_into().map_or(0, u64::from_le_bytes);
            self.position = start + length;
            let answer = postcard::from_bytes(&world.journal.read(start..self.position));
            return Some(answer.expect("clones ask the same questions"));
        }
        let answer = live(&mut world.os)?;
        if has_clones {
            let bytes = postcard::to_vec(&answer).expect("an answer is plain data");
            world.journal.append(&(bytes.len() as u64).to_le_bytes());
            world.journal.append(&bytes);
            self.position = world.journal.length();
        }
        Some(answer)
    }
}

fn lock(world: &Mutex<World>) -> MutexGuard<'_, World> {
    world.lock().unwrap_or_else(PoisonError::into_inner)
}

impl From<rustix::io::Errno> for Errno {
    fn from(errno: rustix::io::Errno) -> Errno {
        Errno(errno.raw_os_error())
    }
}

impl std::fmt::Display for Errno {
    /// As `strerror` has it.
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let text = std::io::Error::from_raw_os_error(self.0).to_string();
        f.write_str(text.split(" (os error").next().unwrap_or(&text))
    }
}
