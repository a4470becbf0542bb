//! Where a loader looks, read from its objects, and the copies of a class that those places hold.
//!
//! A loader stops at its first hit, so the events cannot tell of the copies behind it. This looks on its own.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use rustc_hash::{FxHashMap, FxHashSet};
use walkdir::WalkDir;

use super::location::Location;
use crate::classfile::Symbol;
use crate::classpath::{Container, Jar, VERSIONS};
use crate::vm::Vm;
use crate::vm::ids::LoaderId;
use crate::vm::loading::Role;
use crate::vm::value::Ref;

/// Of one folder, when it is looked through for what is on no path.
const MOST_NEIGHBOURS: usize = 2000;

/// Of the files under one folder, when its classes are listed. A class path of `.` may be a home folder.
const MOST_LISTED: usize = 20_000;

pub struct ClassCopy {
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
    names: OnceLock<Vec<String>>,
}

enum Store {
    Folder(Container),
    /// With the folders in it that a loader tries, in its order.
    Jar(Jar, Vec<String>),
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

    /// Those of each loader that is alive and is none of the JDK's own, in the order of the loaders.
    pub fn of_application(&mut self, vm: &Vm) -> Vec<Arc<Place>> {
        let is_of_jdk = |role| matches!(role, Role::Bootstrap | Role::Platform | Role::Reflection);
        let loaders = vm.loaders.iter_enumerated().filter(|(_, it)| !is_of_jdk(it.role) && !it.is_collected());
        loaders.flat_map(|(id, _)| self.of(vm, id).to_vec()).collect()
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
    pub fn copies(&mut self, vm: &Vm, loader: LoaderId, name: &str) -> Vec<ClassCopy> {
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
            .map(|(path, bytes)| ClassCopy { loader, location: Location::parse(&url(path)), bytes })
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
            if let Store::Jar(jar, _) = &place.store {
                pending
                    .extend(jar.class_path(path.as_ref()).iter().rev().map(|path| path.to_string_lossy().into_owned()));
            }
            places.push(place);
        }
    }

    /// `None` if it cannot be read: the loader passes over such a place too.
    pub fn open(&mut self, vm: &Vm, path: &str) -> Option<Arc<Place>> {
        if !self.opened.contains_key(path) {
            let place = self
                .store(vm, path)
                .map(|store| Arc::new(Place { path: path.to_owned(), store, names: OnceLock::new() }));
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
        let versions = jar.releases(vm.version()).into_iter().map(|release| format!("{VERSIONS}{release}/"));
        let folders = versions.chain([String::new()]).collect();
        Some(Store::Jar(jar, folders))
    }
}

impl Place {
    /// `name` is in internal form.
    pub fn class(&self, name: &str) -> Option<Bytes> {
        self.file(&[name, ".class"].concat())
    }

    pub fn file(&self, path: &str) -> Option<Bytes> {
        match &self.store {
            Store::Folder(folder) => folder.read(path).ok()?,
            Store::Jar(jar, folders) => {
                let find = |folder: &String| {
                    if folder.is_empty() { jar.find(path) } else { jar.find(&[folder, path].concat()) }
                };
                jar.read(folders.iter().find_map(find)?).ok()
            }
        }
    }

    /// Of its classes, in internal form.
    pub fn names(&self) -> &[String] {
        self.names.get_or_init(|| match &self.store {
            Store::Folder(folder) => {
                let is_package =
                    |entry: &walkdir::DirEntry| entry.file_name().as_encoded_bytes().first() != Some(&b'.');
                let files =
                    WalkDir::new(folder.path()).min_depth(1).into_iter().filter_entry(is_package).take(MOST_LISTED);
                let name = |file: &Path| {
                    Some(file.strip_prefix(folder.path()).ok()?.to_str()?.strip_suffix(".class")?.to_owned())
                };
                files.flatten().filter_map(|file| name(file.path())).collect()
            }
            Store::Jar(jar, folders) => {
                let files = jar.names().filter_map(|entry| str::from_utf8(entry).ok()?.strip_suffix(".class"));
                let names = files.filter_map(|file| folders.iter().find_map(|folder| file.strip_prefix(folder)));
                names.filter(|name| !name.starts_with("META-INF/")).map(str::to_owned).collect()
            }
        })
    }

    /// A class that has the same name in another package.
    pub fn namesake(&self, name: &str) -> Option<&str> {
        let simple = name.rsplit('/').next();
        self.names().iter().map(String::as_str).find(|&other| other != name && other.rsplit('/').next() == simple)
    }
}

fn list(folder: &Path) -> Arc<[String]> {
    let entries = folder.read_dir().into_iter().flatten().flatten().take(MOST_NEIGHBOURS).map(|entry| entry.path());
    let places = entries.filter(|path| path.extension() == Some("jar".as_ref()) || path.is_dir());
    let mut paths = Vec::from_iter(places.filter_map(|path| path.into_os_string().into_string().ok()));
    paths.sort();
    paths.into()
}
