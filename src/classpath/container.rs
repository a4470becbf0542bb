//! One entry of a class path: a folder or a jar.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use bytes::Bytes;

use super::{Error, Jar, read_sized};

/// Cheap to clone: a jar's file and directory are shared.
#[derive(Debug, Clone)]
pub struct Container {
    path: PathBuf,
    jar: Option<Jar>,
}

impl Container {
    pub fn open(path: &Path) -> Result<Container, Error> {
        let jar = (!path.is_dir()).then(|| Jar::open(path)).transpose()?;
        Ok(Container { path: path.to_owned(), jar })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file with a name such as `java/lang/Object.class`, of at most [`super::MAX_ENTRY_SIZE`] bytes. A folder has
    /// no entry whose name is absolute or goes through `..`.
    pub fn read(&self, entry: &str) -> Result<Option<Bytes>, Error> {
        match &self.jar {
            Some(jar) => jar.find(entry).map(|index| jar.read(index)).transpose(),
            None => read_from_folder(&self.path, entry),
        }
        .map_err(|cause| Error::BadEntry { path: self.path.clone(), entry: entry.to_owned(), cause })
    }
}

fn read_from_folder(folder: &Path, entry: &str) -> io::Result<Option<Bytes>> {
    if !Path::new(entry).components().all(|part| matches!(part, Component::Normal(_))) {
        return Ok(None);
    }
    let path = folder.join(entry);
    match path.metadata() {
        Ok(metadata) if metadata.is_file() => read_sized(File::open(path)?, metadata.len()).map(Some),
        Ok(_) => Ok(None),
        Err(error) => match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename | ErrorKind::InvalidInput => {
                Ok(None)
            }
            _ => Err(error),
        },
    }
}
