//! The natives of files and archives: `java.io`, `sun.nio.fs`, `sun.nio.ch` and `java.util.zip`.

mod attributes;
pub mod channels;
mod compression;
pub mod descriptors;
mod file_system;
mod listings;
mod maps;
pub mod paths;
mod preferences;
mod streams;
mod unix_calls;
mod watches;

mod zip_file;
mod zlib;

use slab::Slab;

use super::attempt::{Attempt, Call, Failure, IO_EXCEPTION, NOTHING, find_classes, long, name_of, stem, void};
use super::{Args, Name};
use crate::vm::value::Slot;

#[derive(Default, Clone)]
pub struct State {
    /// The descriptors after the three standard ones.
    descriptors: Slab<descriptors::Descriptor>,
    /// Of file names. The host is asked once.
    encoding: Option<paths::Encoding>,
    listings: Handles<listings::Listing>,
    maps: maps::Maps,
    /// A checkpoint shares those that have not been used since the last.
    streams: Handles<std::sync::Arc<zlib::Stream>>,
    zip_files: Handles<zip_file::ZipFile>,
}

pub fn find(name: Name) -> Option<Call> {
    match name.class.rsplit_once('/')? {
        ("java/io", "UnixFileSystem") => file_system::find(name),
        ("java/io", _) => streams::find(name),
        ("java/util/zip", "ZipFile") | ("java/util/jar", "JarFile") => zip_file::find(name),
        ("java/util/zip", _) => compression::find(name),
        ("java/util/prefs", _) => preferences::find(name),
        ("sun/nio/fs", "LinuxWatchService") => watches::find(name),
        ("sun/nio/fs", _) => attributes::find(name).or_else(|| unix_calls::find(name)).or_else(|| listings::find(name)),
        ("sun/nio/ch", _) => channels::find(name).or_else(|| maps::find(name)),
        ("java/nio" | "jdk/internal/jimage", _) => maps::find(name),
        _ => None,
    }
}

/// What C code would keep behind pointers. Java holds a handle instead, which is never zero.
#[derive(Clone)]
struct Handles<T>(Slab<T>);

impl<T> Default for Handles<T> {
    fn default() -> Handles<T> {
        Handles(Slab::new())
    }
}

impl<T> Handles<T> {
    fn add(&mut self, value: T) -> Slot {
        long(self.0.insert(value) as u64 + 1)
    }

    fn get(&mut self, handle: i64) -> Attempt<&mut T> {
        Ok(self.0.get_mut((handle as usize).wrapping_sub(1)).ok_or(rustix::io::Errno::BADF)?)
    }

    fn remove(&mut self, handle: i64) -> Attempt<T> {
        Ok(self.0.try_remove((handle as usize).wrapping_sub(1)).ok_or(rustix::io::Errno::BADF)?)
    }
}
