//! Runs the JDK's `javac`, into a cache.
//!
//! A build's folder is named by a hash of all that went into it. It is made under another name and then renamed, so no
//! run ever sees half of one.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use sha2::{Digest, Sha256};

use super::error::transcript;
use super::{Environment, Error, paths, tool_command};
use crate::classpath::Jdk;

const JAVAC_OPTIONS: [&str; 8] = [
    "-J-XX:TieredStopAtLevel=1",
    "-J-XX:+UseSerialGC",
    "-J-Xshare:auto",
    "-g",
    "-proc:none",
    "-Xprefer:source",
    "-encoding",
    "UTF-8",
];

/// Its absence tells of a folder that a cache cleaner has been through.
const MARKER: &str = "complete";
const UNFINISHED: &str = "unfinished-";
const ABANDONED_AFTER: Duration = Duration::from_hours(24);
const UNUSED_AFTER: Duration = Duration::from_hours(30 * 24);
const PRIVATE: u32 = 0o700;
const KEY_BYTES: usize = 10;

pub struct Compiler<'a> {
    pub(super) jdk: &'a Jdk,
    cache: Option<&'a Path>,
}

/// Sources that are compiled together into one folder.
#[derive(Debug, Clone, Default)]
pub struct Unit {
    pub name: String,
    /// The relative path and the text of each file.
    pub sources: Vec<(String, String)>,
    pub options: Vec<String>,
    /// The earlier units that it is compiled against.
    pub uses: Vec<String>,
}

/// A folder with each unit's classes, and a copy of its sources.
#[derive(Debug, Clone)]
pub struct Build(PathBuf);

/// A hash of a build's inputs.
#[derive(Default)]
pub(super) struct Key(Sha256);

impl<'a> Compiler<'a> {
    pub fn new(jdk: &'a Jdk, environment: &'a Environment) -> Compiler<'a> {
        Compiler { jdk, cache: environment.cache.as_deref() }
    }

    pub fn compile(&self, units: &[Unit]) -> Result<Build, Error> {
        let mut key = Key::default();
        for unit in units {
            key.add([&unit.name]).add(&unit.options).add(&unit.uses);
            key.add(unit.sources.iter().flat_map(|(path, text)| [path, text]));
        }
        self.cached(key, |build| {
            units.iter().try_for_each(|unit| {
                build.write_sources(&unit.name, unit.sources.iter().map(|(path, text)| (&**path, &**text)))?;
                let class_path = build.class_path(unit.uses.iter().chain([&unit.name]).map(String::as_str))?;
                let files: Vec<_> = unit.sources.iter().map(|(path, _)| &**path).collect();
                self.javac(build, &unit.name, &unit.options, &class_path, &files)
            })
        })
    }

    /// The build with this key, which `make` fills if there is none yet.
    pub(super) fn cached(&self, mut key: Key, make: impl FnOnce(&Build) -> Result<(), Error>) -> Result<Build, Error> {
        let cache = self.cache.ok_or(Error::NoCache)?;
        paths::class_path_entry(cache)?;
        key.add([self.jdk.home.as_os_str().as_encoded_bytes(), &self.jdk.version.to_be_bytes()]).add(JAVAC_OPTIONS);
        let folder = cache.join(key.name());
        let is_complete = || folder.join(MARKER).exists();
        if is_complete() {
            // This keeps it from being cleared away. A cache that is read-only is never cleared.
            let _ = File::open(&folder).and_then(|folder| folder.set_modified(SystemTime::now()));
        } else {
            DirBuilder::new().recursive(true).mode(PRIVATE).create(cache).map_err(cache_error(cache))?;
            remove_stale(cache);
            let unfinished = tempfile::Builder::new()
                .prefix(UNFINISHED)
                .permissions(Permissions::from_mode(PRIVATE))
                .tempdir_in(cache);
            let unfinished = unfinished.map_err(cache_error(cache))?;
            make(&Build(unfinished.path().to_owned()))?;
            fs::write(unfinished.path().join(MARKER), "").map_err(cache_error(cache))?;
            let publish = || fs::rename(unfinished.path(), &folder);
            // Another run may have finished first, with the same result.
            if publish().is_err() && !is_complete() {
                fs::remove_dir_all(&folder).and_then(|()| publish()).map_err(cache_error(&folder))?;
            }
        }
        Ok(Build(folder))
    }

    /// Compiles some of a unit's sources, and those of the others that they need.
    pub(super) fn javac(
        &self,
        build: &Build,
        unit: &str,
        options: &[String],
        class_path: &str,
        files: &[&str],
    ) -> Result<(), Error> {
        let (sources, classes) = (build.sources(unit), build.classes(unit));
        fs::create_dir_all(&classes).map_err(cache_error(&classes))?;
        let mut javac = tool_command(self.jdk, "javac");
        // In an ASCII locale javac cannot write a class whose name is not ASCII.
        javac.env("LC_ALL", "C.UTF-8").args(JAVAC_OPTIONS).args(options).args(["-cp", class_path]);
        javac.arg("-sourcepath").arg(&sources).arg("-d").arg(classes).args(files.iter().map(|file| sources.join(file)));
        let output = javac.output().map_err(|cause| Error::NoJavac { path: self.jdk.tool("javac"), cause })?;
        if output.status.success() {
            return Ok(());
        }
        let messages = transcript(&output).replace(&format!("{}/", sources.display()), "");
        Err(Error::refused(format!("{messages}error: compilation failed")))
    }
}

impl Build {
    pub fn classes(&self, unit: &str) -> PathBuf {
        self.0.join(unit)
    }

    pub fn sources(&self, unit: &str) -> PathBuf {
        self.0.join("src").join(unit)
    }

    pub fn class_path<'a>(&self, units: impl IntoIterator<Item = &'a str>) -> Result<String, Error> {
        let entry = |unit| paths::class_path_entry(&self.classes(unit)).map(str::to_owned);
        Ok(units.into_iter().map(entry).collect::<Result<Vec<_>, _>>()?.join(":"))
    }

    pub(super) fn write_sources<'a>(
        &self,
        unit: &str,
        sources: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<(), Error> {
        sources.into_iter().try_for_each(|(path, text)| {
            let path = self.sources(unit).join(path);
            fs::create_dir_all(paths::folder_of(&path))
                .and_then(|()| fs::write(&path, text))
                .map_err(cache_error(&path))
        })
    }
}

impl Key {
    /// Adds a list. Lengths and an end mark keep different lists from running together into the same bytes.
    pub fn add(&mut self, items: impl IntoIterator<Item = impl AsRef<[u8]>>) -> &mut Key {
        for item in items {
            self.0.update((item.as_ref().len() as u64).to_be_bytes());
            self.0.update(item);
        }
        self.0.update(u64::MAX.to_be_bytes());
        self
    }

    fn name(self) -> String {
        self.0.finalize()[..KEY_BYTES].iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

pub(super) fn cache_error(path: &Path) -> impl FnOnce(io::Error) -> Error {
    |cause| Error::Cache { path: path.to_owned(), cause }
}

/// Clears away what interrupted runs have left, and builds that no run has used for long.
fn remove_stale(cache: &Path) {
    for entry in cache.read_dir().into_iter().flatten().flatten() {
        let (name, age) = (entry.file_name(), || entry.metadata().ok()?.modified().ok()?.elapsed().ok());
        let name = name.to_string_lossy();
        let is_build = name.len() == 2 * KEY_BYTES && name.bytes().all(|digit| digit.is_ascii_hexdigit());
        if name.starts_with(UNFINISHED) && age() > Some(ABANDONED_AFTER) || is_build && age() > Some(UNUSED_AFTER) {
            // Another run may be doing the same, and a leftover harms nothing.
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
