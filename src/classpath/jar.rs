//! A zip archive, opened as `java` opens it: by its central directory alone.

use std::fs::{File, Metadata};
use std::io;
use std::ops::Range;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use flate2::bufread::DeflateDecoder;

use super::manifest::{self, Headers, MANIFEST};
use super::zip_directory::{Directory, Entry, Source};
use super::{Error, check_size, open_regular, read_sized};

/// Cheap to clone.
#[derive(Clone)]
pub struct Jar {
    content: Content,
    directory: Arc<Directory>,
    /// Whether a file is named as a folder would be. Few jars have one, and most look-ups miss.
    has_disguised: bool,
}

/// A range of bytes in a store.
#[derive(Clone)]
struct Content(Store, Range<u64>);

#[derive(Clone)]
enum Store {
    Memory(Bytes),
    /// With its state when it was opened. Were it mapped, a build that wrote over it would kill us with `SIGBUS`.
    File(Arc<(File, Metadata)>),
}

impl Jar {
    pub fn open(path: &Path) -> Result<Jar, Error> {
        let opened = open_regular(path).and_then(|file| file.metadata().map(|metadata| (file, metadata)));
        let opened = opened.map_err(|cause| Error::Unreadable { path: path.to_owned(), cause })?;
        let whole = 0..opened.1.len();
        Jar::of(Content(Store::File(opened.into()), whole), path)
    }

    /// `path` is for the error.
    pub fn new(bytes: Bytes, path: &Path) -> Result<Jar, Error> {
        let whole = 0..bytes.len() as u64;
        Jar::of(Content(Store::Memory(bytes), whole), path)
    }

    /// The archive that an entry holds. One that is not compressed is read where it lies.
    pub fn inner(&self, index: usize, path: &Path) -> Result<Jar, Error> {
        let unreadable = |cause| Error::Unreadable { path: path.to_owned(), cause };
        match self.locate(index).map_err(unreadable)? {
            (entry, stored) if entry.method() == 0 => Jar::of(stored, path),
            _ => Jar::new(self.read(index).map_err(unreadable)?, path),
        }
    }

    fn of(content: Content, path: &Path) -> Result<Jar, Error> {
        let directory = Directory::read(content.length(), &mut content.source());
        let directory = directory.map_err(|cause| Error::BadJar { path: path.to_owned(), cause })?;
        let jar = Jar { content, directory: Arc::new(directory), has_disguised: false };
        let has_disguised = jar.names().enumerate().any(|(index, name)| name.ends_with(b"/") && jar.has_content(index));
        Ok(Jar { has_disguised, ..jar })
    }

    pub fn is_jmod(&self) -> bool {
        self.content.source()(0, 2).is_some_and(|start| start == b"JM")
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
        self.directory
            .find(name.as_bytes())
            .or_else(|| self.has_disguised.then(disguised)?)
            .filter(|_| !name.ends_with('/'))
    }

    pub fn has_content(&self, index: usize) -> bool {
        self.directory.entry(index).is_some_and(|entry| entry.size() > 0)
    }

    /// How many bytes reading the entry is said to take. One that is not compressed takes none.
    pub fn inflated_size(&self, index: usize) -> u64 {
        self.directory.entry(index).filter(|entry| entry.method() != 0).map_or(0, |entry| entry.size())
    }

    /// An entry may have [`super::MAX_ENTRY_SIZE`] bytes.
    pub fn read(&self, index: usize) -> io::Result<Bytes> {
        let (entry, stored) = self.locate(index)?;
        check_size(stored.length())?;
        let stored = stored.read()?;
        match entry.method() {
            0 => Ok(stored.into()),
            _ => read_sized(DeflateDecoder::new(&*stored), entry.size()),
        }
    }

    fn locate(&self, index: usize) -> io::Result<(Entry<'_>, Content)> {
        if let Store::File(opened) = &self.content.0 {
            let state = |file: &Metadata| (file.len(), file.mtime(), file.mtime_nsec());
            if state(&opened.0.metadata()?) != state(&opened.1) {
                return Err(io::Error::other("the archive has changed since it was opened"));
            }
        }
        let entry = self.directory.entry(index).ok_or(io::ErrorKind::NotFound)?;
        let start = self.directory.data_position(entry, &mut self.content.source()).map_err(io::Error::other)?;
        let stored = self.content.part(start, entry.stored_size());
        Ok((entry, stored.ok_or_else(|| io::Error::other("it goes past the end of the archive"))?))
    }

    /// An attribute of the manifest's main section, as Java code reads it, to which the manifest's name may be in any case.
    pub fn manifest_value(&self, key: &str) -> Option<String> {
        let in_any_case = || self.names().position(|name| name.eq_ignore_ascii_case(MANIFEST.as_bytes()));
        manifest::value(&self.read(self.find(MANIFEST).or_else(in_any_case)?).ok()?, key)
    }

    /// As the launcher and the VM read the manifest.
    pub fn headers(&self) -> Option<Headers> {
        Some(Headers::of(&self.read(self.find(MANIFEST)?).ok()?))
    }
}

impl std::fmt::Debug for Jar {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Jar of {} entries", self.directory.count())
    }
}

impl Content {
    fn length(&self) -> u64 {
        self.1.end - self.1.start
    }

    fn part(&self, position: u64, length: u64) -> Option<Content> {
        let Content(store, range) = self;
        let end = position.checked_add(length).filter(|&end| end <= self.length())?;
        Some(Content(store.clone(), range.start + position..range.start + end))
    }

    fn read(&self) -> io::Result<Vec<u8>> {
        match self {
            Content(Store::Memory(bytes), range) => Ok(bytes[range.start as usize..range.end as usize].to_vec()),
            Content(Store::File(opened), range) => {
                let mut bytes = vec![0; self.length() as usize];
                opened.0.read_exact_at(&mut bytes, range.start).map(|()| bytes)
            }
        }
    }

    fn source(&self) -> impl Source {
        |position, length| self.part(position, length as u64)?.read().ok()
    }
}
