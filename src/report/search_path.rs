//! Where a loader looks, read from its objects, and the copies of a class that those places hold.
//!
//! A loader stops at its first hit, so the events cannot tell of the copies behind it. This looks on its own.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use percent_encoding::percent_decode_str;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::classfile::Symbol;
use crate::classpath::{Container, Jar};
use crate::vm::Vm;
use crate::vm::ids::LoaderId;
use crate::vm::value::Ref;

/// Of one folder, when it is looked through for what is on no path.
const MOST_NEIGHBOURS: usize = 2000;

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

/// It serves one run, and keeps the jars open that it has looked into.
#[derive(Default)]
pub struct Scanner {
    opened: FxHashMap<String, Option<Arc<Place>>>,
    loaders: FxHashMap<LoaderId, SearchPath>,
    listings: FxHashMap<PathBuf, Arc<[String]>>,
}

#[derive(Default)]
struct SearchPath {
    places: Vec<Arc<Place>>,
    /// How many of the VM's modules, of the loader's URLs and of its classes have been gone through.
    seen: [usize; 3],
    sources: FxHashSet<Symbol>,
}

pub struct Place {
    /// `/app/out`, `/app/lib.jar` or `/app/fat.jar!/lib/inner.jar`.
    pub path: String,
    store: Store,
}

enum Store {
    Folder(Container),
    /// With the folders in it that a loader tries, in its order.
    Jar(Jar, Vec<String>),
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

/// As a [`Place`] has it.
pub fn path_of(location: &str) -> String {
    Location::parse(location).to_string()
}

/// The loader, then its parent, and so on.
pub fn lineage(vm: &Vm, loader: LoaderId) -> impl Iterator<Item = LoaderId> {
    std::iter::successors(Some(loader), |&loader| vm.loaders[loader].parent)
}

impl Scanner {
    /// In the loader's order, as far as it can be told: one that keeps its own list has those that it has defined a
    /// class from. What has been seen stays, also once the loader is collected.
    pub fn of(&mut self, vm: &Vm, id: LoaderId) -> &[Arc<Place>] {
        let (mut path, loader) = (self.loaders.remove(&id).unwrap_or_default(), &vm.loaders[id]);
        let count = vm.jdk_field(loader.object, &["ucp", "path"]).map(|list| vm.get::<u32>(list, "size") as usize);
        let [modules, urls, classes] = path.seen;
        path.seen = [vm.modules.len().max(modules), count.unwrap_or(0).max(urls), loader.defined.len().max(classes)];

        let modules = vm.modules.iter().skip(modules).filter(|module| module.loader == id);
        let mut locations = Vec::from_iter(modules.filter_map(|module| Some(Location::parse(&module.location?))));
        if path.seen[1] > urls || (id == LoaderId::BOOTSTRAP && classes == 0) {
            locations.extend(class_path(vm, id));
        }
        if count.is_none() || !loader.is_built_in() {
            let classes = loader.defined.iter().skip(classes).map(|&class| &vm.classes[class]);
            let sources = classes.filter(|class| class.is_application).map(|class| class.source);
            locations
                .extend(sources.filter(|&source| path.sources.insert(source)).map(|source| Location::parse(&source)));
        }
        locations.iter().for_each(|location| self.add(vm, location.to_string(), &mut path.places));
        &self.loaders.entry(id).insert_entry(path).into_mut().places
    }

    /// Those of the loader, and then of its parents, but for the bootstrap loader's.
    pub fn of_lineage(&mut self, vm: &Vm, loader: LoaderId) -> Vec<Arc<Place>> {
        lineage(vm, loader).filter(|&it| it != LoaderId::BOOTSTRAP).flat_map(|it| self.of(vm, it).to_vec()).collect()
    }

    /// Each of the loader's folders and jars that has a class of this name in internal form, with its bytes.
    pub fn holders(&mut self, vm: &Vm, loader: LoaderId, name: &str) -> Vec<(Arc<Place>, Bytes)> {
        self.of(vm, loader).iter().filter_map(|place| Some((place.clone(), place.class(name)?))).collect()
    }

    /// The same, after those in its modules of the JDK's image.
    pub fn copies(&mut self, vm: &Vm, loader: LoaderId, name: &str) -> Vec<Copy> {
        let modules = vm.modules.iter().filter(|module| module.loader == loader).filter_map(|module| module.location);
        let in_image = modules.filter_map(|location| {
            let Location::Module(module) = Location::parse(&location) else { return None };
            Some((location.to_string(), vm.image()?.resource(&module, &format!("{name}.class")).ok()??))
        });
        let in_places = self.holders(vm, loader, name).into_iter().map(|(place, bytes)| (place.path.clone(), bytes));
        let url =
            |path: String| if path.starts_with('/') { format!("file:{}", path.replace('%', "%25")) } else { path };
        in_image
            .chain(in_places)
            .map(|(path, bytes)| Copy { loader, location: Location::parse(&url(path)), bytes })
            .collect()
    }

    /// The jars and folders of the folder that has this one.
    pub fn listing(&mut self, path: &str) -> Arc<[String]> {
        let folder = Path::new(path).parent().unwrap_or(Path::new(path));
        self.listings.entry(folder.to_owned()).or_insert_with(|| list(folder)).clone()
    }

    /// The jars and folders that lie beside this one, and pass the test of their file names.
    pub fn beside(&mut self, vm: &Vm, path: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<Arc<Place>> {
        let listing = self.listing(path);
        let others = listing.iter().filter(|other| is_wanted(other.rsplit('/').next().unwrap_or_default()));
        let real = |path: &str| Path::new(path).canonicalize().ok();
        others
            .filter(|other| *other != path && real(other) != real(path))
            .filter_map(|other| self.open(vm, other))
            .collect()
    }

    fn add(&mut self, vm: &Vm, path: String, places: &mut Vec<Arc<Place>>) {
        let mut pending = vec![path];
        while let Some(path) = pending.pop() {
            let Some(place) = self.open(vm, &path).filter(|_| places.iter().all(|place| place.path != path)) else {
                continue;
            };
            if let Store::Jar(jar, _) = &place.store
                && let Some(urls) = jar.manifest_value("Class-Path")
            {
                let beside = |entry: &str| match Location::parse(entry) {
                    Location::Other(_) => {
                        Path::new(&path).with_file_name(&*percent_decode_str(entry).decode_utf8_lossy())
                    }
                    absolute => absolute.to_string().into(),
                };
                let paths = urls.split_whitespace().rev().map(|entry| without_dots(&beside(entry)));
                pending.extend(paths.map(|path| path.to_string_lossy().into_owned()));
            }
            places.push(place);
        }
    }

    /// `None` if it cannot be read: the loader passes over such a place too.
    pub fn open(&mut self, vm: &Vm, path: &str) -> Option<Arc<Place>> {
        if !self.opened.contains_key(path) {
            let place = self.store(vm, path).map(|store| Arc::new(Place { path: path.to_owned(), store }));
            self.opened.insert(path.to_owned(), place);
        }
        self.opened[path].clone()
    }

    fn store(&mut self, vm: &Vm, path: &str) -> Option<Store> {
        let jar = match path.rsplit_once("!/") {
            _ if !path.starts_with('/') => return None,
            _ if Path::new(path).is_dir() => return Container::open(path.as_ref()).ok().map(Store::Folder),
            None => Jar::open(path.as_ref()).ok()?,
            Some((outer, entry)) => {
                let outer = self.open(vm, outer)?;
                let Store::Jar(outer, _) = &outer.store else { return None };
                let Some(index) = outer.find(entry) else {
                    return Some(Store::Jar(outer.clone(), vec![format!("{entry}/")]));
                };
                Jar::new(outer.read(index).ok()?, path.as_ref()).ok()?
            }
        };
        let has_versions = jar.manifest_value("Multi-Release").is_some_and(|it| it.eq_ignore_ascii_case("true"));
        let versions = (9..=vm.version()).rev().filter(|_| has_versions).map(|it| format!("META-INF/versions/{it}/"));
        let is_there = |folder: &String| jar.names().any(|name| name.starts_with(folder.as_bytes()));
        let folders = versions.filter(is_there).chain([String::new()]).collect();
        Some(Store::Jar(jar, folders))
    }
}

impl Place {
    /// `name` is in internal form.
    pub fn class(&self, name: &str) -> Option<Bytes> {
        match &self.store {
            Store::Folder(folder) => folder.read(&[name, ".class"].concat()).ok()?,
            Store::Jar(jar, folders) => {
                jar.read(folders.iter().find_map(|folder| jar.find(&[folder, name, ".class"].concat()))?).ok()
            }
        }
    }

    /// A class of a jar that has the same name in another package.
    pub fn namesake(&self, name: &str) -> Option<String> {
        let Store::Jar(jar, _) = &self.store else { return None };
        let end = format!("/{}.class", name.rsplit('/').next()?);
        let entry = str::from_utf8(jar.names().find(|entry| entry.ends_with(end.as_bytes()))?).ok()?;
        entry.strip_suffix(".class").filter(|&other| other != name).map(str::to_owned)
    }
}

/// As a URL is resolved: no link is followed.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}

fn list(folder: &Path) -> Arc<[String]> {
    let entries = folder.read_dir().into_iter().flatten().flatten().take(MOST_NEIGHBOURS).map(|entry| entry.path());
    let places = entries.filter(|path| path.extension() == Some("jar".as_ref()) || path.is_dir());
    let mut paths = Vec::from_iter(places.filter_map(|path| path.into_os_string().into_string().ok()));
    paths.sort();
    paths.into()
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
