//! Where a loader looks, read from its objects, and the copies of a class that those places hold.
//!
//! A loader stops at its first hit, so the events cannot tell of the copies behind it. This looks on its own.

use std::path::{Path, PathBuf};

use bytes::Bytes;
use percent_encoding::percent_decode_str;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::classpath::{Container, Jar};
use crate::vm::Vm;
use crate::vm::ids::LoaderId;
use crate::vm::value::Ref;

/// A folder, a jar, something inside a jar, or a module of the JDK's image.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Location {
    /// The file or folder, and then each entry within the one before.
    Path(PathBuf, Vec<String>),
    Module(String),
    /// A URL that only its loader can read.
    Other(String),
}

pub struct Copy {
    pub loader: LoaderId,
    pub location: Location,
    pub bytes: Bytes,
}

/// It keeps the jars open that it has looked into.
#[derive(Default)]
pub struct Scanner {
    opened: FxHashMap<Location, Option<Opened>>,
}

enum Opened {
    Folder(Container),
    /// With the folder in it.
    Jar(Jar, String),
}

impl Location {
    /// A path or a URL, as a class's source or a loader has it. Spring Boot's for nested jars are understood.
    pub fn parse(text: &str) -> Location {
        if let Some(module) = text.strip_prefix("jrt:/") {
            return Location::Module(module.trim_end_matches('/').to_owned());
        }
        let url = text.strip_prefix("jar:").unwrap_or(text);
        let path = match url.split_once(':') {
            Some(("file", path)) => percent_decode_str(path).decode_utf8_lossy().into_owned(),
            Some(("nested", path)) => percent_decode_str(path).decode_utf8_lossy().replacen("/!", "!/", 1),
            _ if text.starts_with('/') => return Location::Path(Path::new(text).components().collect(), Vec::new()),
            _ => return Location::Other(text.to_owned()),
        };
        let mut parts = path.split("!/").map(|part| part.trim_end_matches(['/', '!']));
        let file = Path::new(parts.next().unwrap_or_default()).components().collect();
        Location::Path(file, parts.filter(|part| !part.is_empty()).map(str::to_owned).collect())
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Location::Path(file, inner) => {
                write!(formatter, "{}", file.display())?;
                inner.iter().try_for_each(|entry| write!(formatter, "!/{entry}"))
            }
            Location::Module(name) => write!(formatter, "jrt:/{name}"),
            Location::Other(url) => formatter.write_str(url),
        }
    }
}

/// In order, without its modules. Empty for a loader that finds its classes in some way of its own.
pub fn class_path(vm: &Vm, loader: LoaderId) -> Vec<Location> {
    if loader == LoaderId::BOOTSTRAP {
        return vm.boot_entries().iter().map(|path| Location::parse(&path.to_string_lossy())).collect();
    }
    let list = vm.jdk_field(vm.loaders[loader].object, &["ucp", "path", "elementData"]);
    let urls = list.and_then(|array| vm.array_values(array)).into_iter().flatten().filter_map(|url| url.object());
    urls.filter_map(|object| Some(Location::parse(&url(vm, object)?))).collect()
}

/// Enough of a `java.net.URL` to say what it names.
pub fn url(vm: &Vm, object: Ref) -> Option<String> {
    let text = |name| vm.as_string(vm.jdk_field(object, &[name])?);
    let host = text("authority").filter(|host| !host.is_empty()).map_or_default(|host| format!("//{host}"));
    Some(format!("{}:{host}{}", text("protocol")?, text("file")?))
}

impl Scanner {
    /// Of the class with this name in internal form, in the loader's order.
    pub fn copies(&mut self, vm: &Vm, loader: LoaderId, name: &str) -> Vec<Copy> {
        let modules = vm.modules.iter().filter(|module| module.loader == loader).filter_map(|module| module.location);
        // Where its classes have come from is all that is known of a loader that searches in its own way.
        let sources = FxHashSet::from_iter(vm.loaders[loader].defined.iter().map(|&class| vm.classes[class].source));
        let mut sources = Vec::from_iter(sources.into_iter().chain(modules));
        sources.sort_by_key(|source| source.as_str());
        let mut waiting = class_path(vm, loader);
        waiting.extend(sources.iter().map(|source| Location::parse(source)));
        waiting.reverse();

        let (file, mut seen, mut copies) = (format!("{name}.class"), FxHashSet::default(), Vec::new());
        while let Some(location) = waiting.pop() {
            if seen.insert(location.clone()) {
                waiting.extend(self.named_by_manifest(&location).into_iter().rev());
                copies.extend(self.read(vm, &location, &file).map(|bytes| Copy { loader, location, bytes }));
            }
        }
        copies
    }

    fn named_by_manifest(&mut self, location: &Location) -> Vec<Location> {
        let (Location::Path(file, inner), Some(Opened::Jar(jar, _))) = (location, self.open(location)) else {
            return Vec::new();
        };
        let entries = jar.manifest_value("Class-Path").filter(|_| inner.is_empty()).unwrap_or_default();
        let beside = |entry: &str| match Location::parse(entry) {
            Location::Other(_) => {
                let path = file.with_file_name(&*percent_decode_str(entry).decode_utf8_lossy());
                Location::Path(path.components().collect(), Vec::new())
            }
            absolute => absolute,
        };
        entries.split_whitespace().map(beside).collect()
    }

    fn read(&mut self, vm: &Vm, location: &Location, file: &str) -> Option<Bytes> {
        if let Location::Module(module) = location {
            return vm.image()?.resource(module, file).ok()?;
        }
        match self.open(location)? {
            Opened::Folder(folder) => folder.read(file).ok()?,
            Opened::Jar(jar, folder) => {
                let versions = (9..=vm.version()).rev();
                let versioned = versions.filter_map(|version| jar.find(&format!("META-INF/versions/{version}/{file}")));
                let is_multi_release = |_: &usize| jar.manifest_value("Multi-Release").as_deref() == Some("true");
                jar.read(versioned.take(1).find(is_multi_release).or_else(|| jar.find(&format!("{folder}{file}")))?)
                    .ok()
            }
        }
    }

    fn open(&mut self, location: &Location) -> Option<&Opened> {
        let Location::Path(file, inner) = location else { return None };
        if !self.opened.contains_key(location) {
            let opened = match inner.split_last() {
                None if file.is_dir() => Container::open(file).ok().map(Opened::Folder),
                None => Jar::open(file).ok().map(|jar| Opened::Jar(jar, String::new())),
                Some((entry, outer)) => match self.open(&Location::Path(file.clone(), outer.to_vec())) {
                    Some(Opened::Jar(jar, _)) => match jar.find(entry) {
                        Some(index) => jar
                            .read(index)
                            .ok()
                            .and_then(|bytes| Jar::new(bytes, file).ok())
                            .map(|jar| Opened::Jar(jar, String::new())),
                        None => Some(Opened::Jar(jar.clone(), format!("{entry}/"))),
                    },
                    _ => None,
                },
            };
            self.opened.insert(location.clone(), opened);
        }
        self.opened[location].as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_of_a_place_comes_to_the_same() {
        for (spellings, place) in [
            (&["file:/my%20app/out/", "file:///my%20app/out", "/my app/./out"][..], "/my app/out"),
            (&["file:/a.jar", "jar:file:/a.jar!/"], "/a.jar"),
            (
                &["jar:file:/a.jar!/lib/b.jar!/", "jar:nested:/a.jar/!lib/b.jar!/", "nested:/a.jar/!lib/b.jar"],
                "/a.jar!/lib/b.jar",
            ),
            (
                &["jar:nested:/a.jar/!BOOT-INF/classes/!/", "file:/a.jar!/BOOT-INF/classes!/"],
                "/a.jar!/BOOT-INF/classes",
            ),
            (&["jrt:/java.sql", "jrt:/java.sql/"], "jrt:/java.sql"),
        ] {
            spellings
                .iter()
                .for_each(|spelling| assert_eq!(Location::parse(spelling).to_string(), place, "{spelling}"));
        }
    }
}
