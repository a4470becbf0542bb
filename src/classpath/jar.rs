//! A zip archive in memory, opened as `java` opens it: by its central directory alone.

use std::io;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use flate2::bufread::DeflateDecoder;

use super::zip_directory::{Directory, Source};
use super::{Error, map, read_sized};

/// Cheap to clone.
#[derive(Clone)]
pub struct Jar {
    bytes: Bytes,
    directory: Arc<Directory>,
}

impl Jar {
    pub fn open(path: &Path) -> Result<Jar, Error> {
        let bytes = map(path).map_err(|cause| Error::Unreadable { path: path.to_owned(), cause })?;
        Jar::new(bytes, path)
    }

    /// `path` is for the error.
    pub fn new(bytes: Bytes, path: &Path) -> Result<Jar, Error> {
        let directory = Directory::read(bytes.len() as u64, &mut source(&bytes));
        let directory = directory.map_err(|cause| Error::BadJar { path: path.to_owned(), cause })?;
        Ok(Jar { bytes, directory: Arc::new(directory) })
    }

    pub fn is_jmod(&self) -> bool {
        self.bytes.starts_with(b"JM")
    }

    /// Each entry's name, in the order of their indices. Java takes them as UTF-8 whatever an entry's flags say.
    pub fn names(&self) -> impl Iterator<Item = &[u8]> {
        (0..).map_while(|index| self.directory.entry(index)).map(|entry| entry.name())
    }

    pub fn name(&self, index: usize) -> &[u8] {
        self.directory.entry(index).map_or_default(|entry| entry.name())
    }

    /// The index of the file with this name: the last, if there are several. Java takes `name/` for it too, which
    /// obfuscators make use of.
    pub fn find(&self, name: &str) -> Option<usize> {
        let disguised = || self.directory.find(format!("{name}/").as_bytes()).filter(|&index| self.has_content(index));
        self.directory.find(name.as_bytes()).or_else(disguised).filter(|_| !name.ends_with('/'))
    }

    pub fn has_content(&self, index: usize) -> bool {
        self.directory.entry(index).is_some_and(|entry| entry.size() > 0)
    }

    /// How many bytes reading the entry is said to take. One that is not compressed takes none.
    pub fn inflated_size(&self, index: usize) -> u64 {
        self.directory.entry(index).filter(|entry| entry.method() != 0).map_or(0, |entry| entry.size())
    }

    /// An entry that is not compressed is not copied. One that is may have [`super::MAX_ENTRY_SIZE`] bytes.
    pub fn read(&self, index: usize) -> io::Result<Bytes> {
        let entry = self.directory.entry(index).ok_or(io::ErrorKind::NotFound)?;
        let start = self.directory.data_position(entry, &mut source(&self.bytes)).map_err(io::Error::other)?;
        let stored = within(&self.bytes, start, entry.stored_size() as usize);
        let stored = stored.ok_or_else(|| io::Error::other("it goes past the end of the archive"))?;
        match entry.method() {
            0 => Ok(self.bytes.slice_ref(stored)),
            _ => read_sized(DeflateDecoder::new(stored), entry.size()),
        }
    }

    /// An attribute of the manifest's main section.
    pub fn manifest_value(&self, key: &str) -> Option<String> {
        let manifest = self.read(self.find("META-INF/MANIFEST.MF")?).ok()?;
        let joined = String::from_utf8_lossy(&manifest).replace("\r\n", "\n").replace("\n ", "");
        let mut pairs = joined.lines().take_while(|line| !line.is_empty()).filter_map(|line| line.split_once(": "));
        pairs.find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value.to_owned())
    }
}

impl std::fmt::Debug for Jar {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Jar of {} entries", self.directory.count())
    }
}

fn within(bytes: &[u8], position: u64, length: usize) -> Option<&[u8]> {
    bytes.get(usize::try_from(position).ok()?..)?.get(..length)
}

fn source(bytes: &[u8]) -> impl Source {
    |position, length| within(bytes, position, length).map(<[u8]>::to_vec)
}
