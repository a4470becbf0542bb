//! Where class files come from: a [`Jdk`], its run-time image ([`JImage`]), and folders and jars ([`Container`]).

mod compression;
mod container;
mod error;
mod jar;
mod jdk;
mod jimage;
mod manifest;
mod search_order;
pub mod zip_directory;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

pub use container::Container;
pub use error::Error;
pub use jar::Jar;
pub use jdk::{Jdk, standard_boot_path};
pub use jimage::JImage;
pub use manifest::{Headers, MANIFEST};
pub use search_order::VERSIONS;

/// The most that one entry of a folder or jar, or one compressed resource of an image, may hold: 256 MiB.
pub const MAX_ENTRY_SIZE: u64 = 256 << 20;

/// The folder that holds `path` under the relative name `tail`.
pub fn strip_tail(path: &Path, tail: &str) -> Option<PathBuf> {
    let depth = Path::new(tail).components().count();
    let strip = |path: &Path| {
        let root = path.ends_with(tail).then(|| path.ancestors().nth(depth))??;
        Some(if root.as_os_str().is_empty() { PathBuf::from(".") } else { root.to_owned() })
    };
    strip(path).or_else(|| strip(&path.canonicalize().ok()?))
}

/// Each open jar takes a descriptor, and many shells allow only 1024. HotSpot does the same when it starts.
pub fn raise_limit_of_open_files() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    // If it stays low, the jar that does not fit says so.
    let _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
}

fn open_regular(path: &Path) -> io::Result<File> {
    // Opening a pipe would wait for its writer.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    File::open(path)
}

/// Only for the JDK's own files.
fn map(path: &Path) -> io::Result<Bytes> {
    // SAFETY: the mapping is only read, and each read is checked against its length. Like HotSpot, we rely on nobody
    // rewriting a JDK in place while it is in use.
    Ok(Bytes::from_owner(unsafe { memmap2::Mmap::map(&open_regular(path)?) }?))
}

fn check_size(size: u64) -> io::Result<()> {
    if size > MAX_ENTRY_SIZE {
        return Err(io::Error::other(format!("its {size} bytes are over the limit of {} MiB", MAX_ENTRY_SIZE >> 20)));
    }
    Ok(())
}

/// Reads content that is said to have `size` bytes, and never much more than that, whatever it really inflates to.
fn read_sized(content: impl Read, size: u64) -> io::Result<Bytes> {
    check_size(size)?;
    let mut bytes = Vec::with_capacity(size as usize);
    content.take(size + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 != size {
        return Err(io::Error::other(format!("it does not have its stated size of {size} bytes")));
    }
    Ok(bytes.into())
}
