//! One entry of a class path: a folder or a jar.

use std::fs::File;
use std::io::{self, Cursor, ErrorKind};
use std::path::{Component, Path, PathBuf};

use bytes::Bytes;
use zip::ZipArchive;

use super::{Error, map, read_sized};

/// Cheap to clone: a jar's mapping and directory are shared.
#[derive(Debug, Clone)]
pub struct Container {
    path: PathBuf,
    jar: Option<Jar>,
}

type Jar = ZipArchive<Cursor<Bytes>>;

impl Container {
    pub fn open(path: &Path) -> Result<Container, Error> {
        let path = path.to_owned();
        if path.is_dir() {
            return Ok(Container { path, jar: None });
        }
        let bytes = map(&path).map_err(|cause| Error::Unreadable { path: path.clone(), cause })?;
        match ZipArchive::new(Cursor::new(bytes)) {
            Ok(jar) => Ok(Container { path, jar: Some(jar) }),
            Err(cause) => Err(Error::BadJar { path, cause }),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file with a name such as `java/lang/Object.class`, of at most [`super::MAX_ENTRY_SIZE`] bytes. A folder has
    /// no entry whose name is absolute or goes through `..`.
    pub fn read(&self, entry: &str) -> Result<Option<Bytes>, Error> {
        match &self.jar {
            Some(jar) => read_from_jar(jar, entry),
            None => read_from_folder(&self.path, entry),
        }
        .map_err(|cause| Error::BadEntry { path: self.path.clone(), entry: entry.to_owned(), cause })
    }
}

fn read_from_jar(jar: &Jar, entry: &str) -> io::Result<Option<Bytes>> {
    // Java takes names as UTF-8 whatever an entry's flags say.
    let Some(index) = jar.index_for_name_raw(entry.as_bytes()) else { return Ok(None) };
    let mut own_cursor = jar.clone();
    let file = own_cursor.by_index(index)?;
    let size = file.size();
    (!file.is_dir()).then(|| read_sized(file, size)).transpose()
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
