//! The folders and jars that each loader has, read without the program's knowledge. A loader stops at its first hit, so
//! only a scan such as this can find the copies that it hides.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;

use crate::classpath::{Container, Jar};
use crate::vm::Vm;
use crate::vm::ids::LoaderId;
use crate::vm::value::Ref;

/// Of one folder, when it is looked through for what is on no path.
const MOST_NEIGHBOURS: usize = 2000;

/// It serves one run.
#[derive(Default)]
pub struct SearchPaths {
    opened: FxHashMap<String, Option<Arc<Place>>>,
    loaders: FxHashMap<LoaderId, SearchPath>,
    listings: FxHashMap<PathBuf, Arc<[String]>>,
}

#[derive(Default)]
struct SearchPath {
    places: Vec<Arc<Place>>,
    /// How many of the VM's modules, of the loader's URLs and of its classes have been gone through.
    seen: [usize; 3],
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

/// As a [`Place`] has it, for a class's source or a URL that a loader has searched.
pub fn path_of(location: &str) -> String {
    let url = location.trim_start_matches("jar:");
    let Some(path) = url.strip_prefix("file:").or(url.strip_prefix("nested:")) else { return location.to_owned() };
    let path = percent_decode_str(path.strip_prefix("//").unwrap_or(path)).decode_utf8_lossy();
    path.trim_end_matches("!/").trim_end_matches('/').replace("/!", "!/").replace("/./", "/")
}

/// The loader, then its parent, and so on.
pub fn lineage(vm: &Vm, loader: LoaderId) -> impl Iterator<Item = LoaderId> {
    std::iter::successors(Some(loader), |&loader| vm.loaders[loader].parent)
}

impl SearchPaths {
    /// In the loader's order, as far as it can be told: one that keeps its own list has those that it has defined a
    /// class from. What has been seen stays, also once the loader is collected.
    pub fn of(&mut self, vm: &Vm, id: LoaderId) -> &[Arc<Place>] {
        let (mut path, loader) = (self.loaders.remove(&id).unwrap_or_default(), &vm.loaders[id]);
        let list = vm.jdk_field(loader.object, &["ucp"]).and_then(|class_path| vm.jdk_field(class_path, &["path"]));
        let count = list.map_or(0, |list| vm.get::<u32>(list, "size") as usize);
        let [modules, urls, classes] = path.seen;
        path.seen = [vm.modules.len().max(modules), count.max(urls), loader.defined.len().max(classes)];

        let modules = vm.modules.iter().skip(modules).filter(|module| module.loader == id);
        let mut locations = Vec::from_iter(modules.filter_map(|module| Some(module.location?.to_string())));
        let elements =
            list.filter(|_| count > urls).and_then(|list| vm.array_values(vm.jdk_field(list, &["elementData"])?));
        locations
            .extend(elements.into_iter().flatten().take(count).skip(urls).filter_map(|url| text(vm, url.object()?)));
        if list.is_none() {
            let classes = loader.defined.iter().skip(classes).map(|&class| &vm.classes[class]);
            locations.extend(classes.filter(|class| class.is_application).map(|class| class.source.to_string()));
            locations.dedup();
        }
        locations.iter().for_each(|location| self.add(vm, path_of(location), &mut path.places));
        &self.loaders.entry(id).insert_entry(path).into_mut().places
    }

    /// Each of the loader's places that has a class of this name, with its bytes.
    pub fn copies(&mut self, vm: &Vm, loader: LoaderId, name: &str) -> Vec<(Arc<Place>, Bytes)> {
        self.of(vm, loader).iter().filter_map(|place| Some((place.clone(), place.class(name)?))).collect()
    }

    /// The jars and folders that lie beside this one, and pass the test of their file names.
    pub fn beside(&mut self, vm: &Vm, path: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<Arc<Place>> {
        let Some(folder) = Path::new(path).parent() else { return Vec::new() };
        let listing = self.listings.entry(folder.to_owned()).or_insert_with(|| list(folder)).clone();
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
                let folder = Path::new(&path).with_file_name("");
                let joined = |url| folder.join(path_of(&format!("file:{url}")).trim_start_matches("file:"));
                // `..` would let a jar name itself in ever new ways.
                let paths = urls.split_whitespace().rev().filter_map(|url| joined(url).canonicalize().ok());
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

fn list(folder: &Path) -> Arc<[String]> {
    let entries = folder.read_dir().into_iter().flatten().flatten().take(MOST_NEIGHBOURS).map(|entry| entry.path());
    let places = entries.filter(|path| path.extension() == Some("jar".as_ref()) || path.is_dir());
    let mut paths = Vec::from_iter(places.filter_map(|path| path.into_os_string().into_string().ok()));
    paths.sort();
    paths.into()
}

fn text(vm: &Vm, url: Ref) -> Option<String> {
    let part = |name| vm.as_string(vm.jdk_field(url, &[name])?);
    Some(format!("{}:{}", part("protocol")?, part("file")?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_write_a_place_gives_one_path() {
        for (location, path) in [
            ("file:/my%20app/out/", "/my app/out"),
            ("file:///app/./a.jar", "/app/a.jar"),
            ("jar:file:/app/a.jar!/", "/app/a.jar"),
            ("jar:file:/fat.jar!/lib/a.jar!/", "/fat.jar!/lib/a.jar"),
            ("jar:nested:/fat.jar/!BOOT-INF/classes/!/", "/fat.jar!/BOOT-INF/classes"),
            ("jrt:/java.base", "jrt:/java.base"),
        ] {
            assert_eq!(path_of(location), path);
        }
    }
}
