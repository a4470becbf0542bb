//! Where the bootstrap loader finds its classes.

use std::path::{Path, PathBuf};

use bytes::Bytes;

use crate::classfile::{Symbol, symbol};
use crate::classpath::{self, Container, Error, JImage};
use crate::vm::Vm;
use crate::vm::config::Config;
use crate::vm::event::Place;
use crate::vm::ids::{LoaderId, ModuleId};

#[derive(Clone)]
pub struct BootPath {
    image: Option<JImage>,
    /// `--patch-module`.
    patches: Vec<(String, Container)>,
    /// What is appended to the image, or all there is on JDK 8.
    containers: Vec<Container>,
    /// The same as a property lists them, whether or not they exist.
    pub listed: String,
    /// Until then only `java.base` can be loaded.
    pub has_module_system: bool,
}

pub(super) struct Found {
    pub bytes: Bytes,
    pub source: Symbol,
}

impl BootPath {
    pub fn open(config: &Config) -> Result<BootPath, Error> {
        let image =
            (config.java_version > 8).then(|| JImage::open(&config.java_home.join("lib/modules"))).transpose()?;
        // HotSpot passes over an entry that it cannot open, but the class library itself must be there.
        let (entries, mut containers) = (entries(config), Vec::new());
        for path in &entries {
            match Container::open(path) {
                Ok(container) => containers.push(container),
                Err(error) if *path == config.java_home.join("lib/rt.jar") => return Err(error),
                Err(_) => {}
            }
        }
        let patches = config
            .properties
            .iter()
            .filter(|(key, _)| key.starts_with("jdk.module.patch."))
            .filter_map(|(_, value)| value.split_once('='));
        let patches = patches.flat_map(|(module, paths)| {
            std::env::split_paths(paths).filter_map(|path| Some((module.to_owned(), Container::open(&path).ok()?)))
        });
        let listed = Vec::from_iter(entries.iter().map(|path| path.to_string_lossy())).join(":");
        Ok(BootPath { image, patches: patches.collect(), containers, listed, has_module_system: false })
    }

    /// For an agent.
    pub fn append(&mut self, path: &Path) -> Result<(), Error> {
        Container::open(path).map(|container| self.containers.push(container))
    }
}

impl Vm {
    /// The folders and jars of the bootstrap loader that are there.
    pub fn boot_entries(&self) -> Vec<&Path> {
        let patches = self.boot_path.patches.iter().map(|(_, container)| container);
        patches.chain(&self.boot_path.containers).map(Container::path).collect()
    }

    pub fn image(&self) -> Option<&JImage> {
        self.boot_path.image.as_ref()
    }

    /// Notes each place in which it looks.
    pub(super) fn find_boot_class(&self, name: &str, places: &mut Vec<Place>) -> Result<Option<Found>, Error> {
        let (boot, entry) = (&self.boot_path, format!("{name}.class"));
        let module = match self.loaders[LoaderId::BOOTSTRAP].packages.get(&symbol(package_of(name))) {
            None if boot.image.is_some() && !boot.has_module_system => Some(ModuleId::JAVA_BASE),
            module => module.copied(),
        };
        let module = module.and_then(|module| self.modules[module].name);
        let mut look = |source: Symbol, bytes: Option<Bytes>| {
            places.push(Place { location: source, found: bytes.is_some(), is_skipped: false });
            bytes.map(|bytes| Found { bytes, source })
        };
        let patches = boot.patches.iter().filter(|(patched, _)| module.is_some_and(|module| module == *patched));
        let appended = boot.containers.iter().filter(|_| module.is_none());
        for container in patches.map(|(_, container)| container).chain(appended) {
            if let Some(found) = look(symbol(&container.path().to_string_lossy()), container.read(&entry)?) {
                return Ok(Some(found));
            }
        }
        let Some((image, module)) = boot.image.as_ref().zip(module) else { return Ok(None) };
        Ok(look(symbol(&format!("jrt:/{module}")), image.resource(&module, &entry)?))
    }

    /// Whether a class's source, a URL or a path, is the JDK.
    pub(super) fn is_jdk_source(&self, source: &str) -> bool {
        let path = source
            .strip_prefix("file:")
            .map_or(source.into(), |url| percent_encoding::percent_decode_str(url).decode_utf8_lossy());
        source.starts_with("jrt:/")
            || (self.version() == 8 && Path::new(&*path).starts_with(self.config.java_home.join("lib")))
    }
}

/// For a class that it generates, the JDK gives a label such as `_dynamic_proxy` as the source.
pub fn is_place(source: &str) -> bool {
    !source.is_empty() && !source.starts_with('_')
}

/// In internal form, and empty for the unnamed package.
pub fn package_of(class: &str) -> &str {
    class.rsplit_once('/').map_or("", |(package, _)| package)
}

fn entries(config: &Config) -> Vec<PathBuf> {
    let options = &config.boot_path;
    if config.java_version > 8 {
        return options.append.clone();
    }
    let library = options.replace.clone().unwrap_or_else(|| classpath::standard_boot_path(&config.java_home));
    [options.prepend.clone(), endorsed_jars(config), library, options.append.clone()].concat()
}

fn endorsed_jars(config: &Config) -> Vec<PathBuf> {
    let folders = match config.property("java.endorsed.dirs") {
        Some(list) => std::env::split_paths(list).collect(),
        None => vec![config.java_home.join("lib/endorsed")],
    };
    let files = folders.iter().flat_map(std::fs::read_dir).flatten().flatten();
    let is_archive = |path: &PathBuf| {
        path.extension().is_some_and(|end| end.eq_ignore_ascii_case("jar") || end.eq_ignore_ascii_case("zip"))
    };
    files.map(|file| file.path()).filter(is_archive).collect()
}
