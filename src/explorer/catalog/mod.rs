//! The classes that are being explored, and the way to others that they name. A class is read only when it is wanted.

mod archive;
mod finder;
mod folder;
mod targets;

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;

pub use self::finder::Finder;
pub use self::targets::Gatherer;
use super::text::visible;
use super::tree::Tree;
use crate::classfile::ClassFile;
use crate::classpath::{self, JImage, Jar};

/// A tree takes some forty times the room of its file.
pub const MAX_CLASS_SIZE: u64 = 16 << 20;

#[derive(Default)]
pub struct Catalog {
    /// Each root's together, and there by package and name.
    pub classes: Vec<Class>,
    /// The part of `classes` that each root has.
    pub shelves: Vec<Range<usize>>,
    pub finder: Arc<Finder>,
}

/// Where some classes lie under the paths of their packages: a folder, a jar, a part of a jar, a module or a loader.
#[derive(Debug)]
pub struct Root {
    /// `app.jar!/BOOT-INF/lib/util.jar`. It is not yet safe to show.
    pub label: String,
    /// For one of a multi-release jar's versions.
    pub release: Option<u32>,
    store: Store,
}

#[derive(Debug)]
enum Store {
    Folder(PathBuf),
    /// With the folder in it.
    Jar(Jar, String),
    Module(JImage, String),
    Memory,
}

#[derive(Debug, Clone)]
pub struct Class {
    /// In internal form. It goes by the file's path, as it does for a class loader.
    pub name: String,
    pub root: Arc<Root>,
    /// Where the name's last part starts.
    simple_start: usize,
    place: Place,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Place {
    File(PathBuf),
    Entry(usize),
    Resource,
    Memory(Bytes),
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Classpath(#[from] classpath::Error),
    #[error("cannot read {}: {cause}", visible(place))]
    Unreadable { place: String, cause: io::Error },
    #[error("{} {reason}", visible(target))]
    Refused { target: String, reason: String },
}

impl Catalog {
    /// For classes that are in memory already, under the name of what has them.
    pub fn add_loaded(&mut self, label: String, classes: impl IntoIterator<Item = (String, Bytes)>) {
        let root = Root::new(label, Store::Memory);
        self.add(classes.into_iter().map(|(name, bytes)| Class::new(name, &root, Place::Memory(bytes))).collect());
    }

    /// The classes are all of one root.
    fn add(&mut self, mut classes: Vec<Class>) {
        if !classes.is_empty() {
            classes.sort_by(|a, b| a.key().cmp(&b.key()));
            self.shelves.push(self.classes.len()..self.classes.len() + classes.len());
            self.classes.append(&mut classes);
        }
    }

    /// A multi-release jar's versions apart.
    pub fn has_many_roots(&self) -> bool {
        self.shelves.iter().filter(|shelf| self.classes[shelf.start].root.release.is_none()).count() > 1
    }

    /// Where in `classes` a class of this name is, for each root that has one.
    pub fn positions(&self, name: &str) -> impl Iterator<Item = usize> {
        let key = name.split_at(simple_start(name));
        self.shelves.iter().filter_map(move |shelf| {
            let position = shelf.start + self.classes[shelf.clone()].partition_point(|class| class.key() < key);
            (position < shelf.end && self.classes[position].name == name).then_some(position)
        })
    }

    pub fn position(&self, class: &Class) -> Option<usize> {
        self.positions(&class.name).find(|&position| self.classes[position].root.label == class.root.label)
    }

    /// The class that a name in another class most likely means.
    pub fn find(&self, name: &str, near: &Class) -> Option<Class> {
        let listed = || self.positions(name).map(|position| &self.classes[position]);
        let beside = listed().find(|class| Arc::ptr_eq(&class.root, &near.root)).cloned();
        (beside.or_else(|| near.root.probe(name)).or_else(|| listed().next().cloned()))
            .or_else(|| self.finder.find(name))
    }

    /// The class that declares a member: this one, or the nearest of its supertypes that does (JVMS 5.4.3).
    pub fn declarer(&self, class: Class, name: &str, descriptor: &str) -> Option<Class> {
        let (mut seen, mut pending) = (vec![class.name.clone()], vec![class]);
        while let Some(class) = pending.pop() {
            let Ok(bytes) = class.read() else { continue };
            let (file, _) = ClassFile::parse_partly(bytes);
            let is = |index, text: &str| file.pool.utf8(index).is_ok_and(|found| found == text);
            if file.fields.iter().chain(&file.methods).any(|it| is(it.name, name) && is(it.descriptor, descriptor)) {
                return Some(class);
            }
            for supertype in file.interfaces.iter().rev().chain([&file.super_class]) {
                if let Some(name) =
                    file.pool.class_name(*supertype).ok().filter(|name| !seen.iter().any(|it| it == name))
                {
                    pending.extend(self.find(&name, &class));
                    seen.push(name.into_owned());
                }
            }
        }
        None
    }
}

impl Root {
    fn new(label: String, store: Store) -> Arc<Root> {
        Arc::new(Root { label, release: None, store })
    }

    /// Looks for one class, as a loader would.
    fn probe(self: &Arc<Root>, name: &str) -> Option<Class> {
        // A name from a class file must not lead out of the folder.
        if name.split('/').any(|part| matches!(part, "" | "." | "..")) {
            return None;
        }
        let path = format!("{name}.class");
        let place = match &self.store {
            Store::Folder(folder) => Place::File(Some(folder.join(path)).filter(|file| file.is_file())?),
            Store::Jar(jar, folder) => Place::Entry(jar.find(&format!("{folder}{path}"))?),
            Store::Module(image, module) => image.resource(module, &path).ok()?.map(|_| Place::Resource)?,
            Store::Memory => return None,
        };
        Some(Class::new(name.to_owned(), self, place))
    }
}

impl Class {
    fn new(name: String, root: &Arc<Root>, place: Place) -> Class {
        Class { simple_start: simple_start(&name), name, root: Arc::clone(root), place }
    }

    fn key(&self) -> (&str, &str) {
        self.name.split_at(self.simple_start)
    }

    pub fn package(&self) -> &str {
        &self.name[..self.simple_start.saturating_sub(1)]
    }

    pub fn simple_name(&self) -> &str {
        self.key().1
    }

    /// As a target would name it.
    pub fn place(&self) -> String {
        let Class { name, root, .. } = self;
        match (&self.place, &root.store) {
            (Place::File(path), _) => path.to_string_lossy().into_owned(),
            (_, Store::Jar(_, folder)) if folder.is_empty() => format!("{}!/{name}.class", root.label),
            _ => format!("{}/{name}.class", root.label),
        }
    }

    pub fn read(&self) -> Result<Bytes, Error> {
        self.bytes().map_err(|cause| Error::Unreadable { place: self.place(), cause })
    }

    pub fn tree(&self) -> Result<Tree, Error> {
        self.read().map(Tree::new)
    }

    fn bytes(&self) -> io::Result<Bytes> {
        let too_big = || io::Error::other(format!("it is over the limit of {} MiB for a class", MAX_CLASS_SIZE >> 20));
        let bytes = match (&self.place, &self.root.store) {
            (Place::Memory(bytes), _) => bytes.clone(),
            (Place::File(path), _) => read_file(path)?,
            (&Place::Entry(index), Store::Jar(jar, _)) if jar.inflated_size(index) > MAX_CLASS_SIZE => Err(too_big())?,
            (&Place::Entry(index), Store::Jar(jar, _)) => jar.read(index)?,
            (_, Store::Module(image, module)) => {
                let resource = image.resource(module, &format!("{}.class", self.name));
                resource.map_err(io::Error::other)?.ok_or(io::ErrorKind::NotFound)?
            }
            _ => Err(io::ErrorKind::NotFound)?,
        };
        if bytes.len() as u64 > MAX_CLASS_SIZE { Err(too_big()) } else { Ok(bytes) }
    }
}

impl PartialEq for Class {
    fn eq(&self, other: &Class) -> bool {
        self.name == other.name && self.root.label == other.root.label && self.place == other.place
    }
}

impl Error {
    fn refused(target: impl Into<String>, reason: impl Into<String>) -> Error {
        Error::Refused { target: target.into(), reason: reason.into() }
    }
}

/// No more than a byte past the limit.
fn read_file(path: &Path) -> io::Result<Bytes> {
    let mut bytes = Vec::with_capacity(path.metadata()?.len().min(MAX_CLASS_SIZE) as usize);
    File::open(path)?.take(MAX_CLASS_SIZE + 1).read_to_end(&mut bytes)?;
    Ok(bytes.into())
}

fn simple_start(name: &str) -> usize {
    name.rfind('/').map_or(0, |slash| slash + 1)
}
