//! Classes by name: in the JDK, and then on the class path, as `javap` looks. Neither is opened before it is needed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::archive::Archive;
use super::{Class, Error, Place, Root, Store};
use crate::classpath::{self, JImage, Jdk};

#[derive(Default)]
pub struct Finder {
    java_home: Option<PathBuf>,
    class_path: Vec<PathBuf>,
    /// The release that multi-release jars are read for.
    pub(super) release: Option<u32>,
    jdk: OnceLock<Result<Library, classpath::Error>>,
    roots: OnceLock<Vec<Arc<Root>>>,
}

/// A JDK's classes.
pub(super) enum Library {
    Image(JImage),
    Jars(Vec<Archive>),
}

impl Finder {
    pub fn new(java_home: Option<PathBuf>, class_path: Vec<PathBuf>, release: Option<u32>) -> Finder {
        Finder { java_home, class_path, release, ..Finder::default() }
    }

    /// `name` is in internal form.
    pub fn find(&self, name: &str) -> Option<Class> {
        let in_jdk = self.library(name).ok().and_then(|library| library.find(name));
        in_jdk.or_else(|| self.roots.get_or_init(|| self.open_roots()).iter().find_map(|root| root.probe(name)))
    }

    /// For `java.util.Map.Entry` as well as for `java.util.Map$Entry`.
    pub(super) fn find_as_written(&self, name: &str) -> Option<Class> {
        let mut name = name.replace('.', "/");
        loop {
            if let Some(class) = self.find(&name) {
                return Some(class);
            }
            let last = name.rfind('/')?;
            name.replace_range(last..=last, "$");
        }
    }

    /// `target` is what it is wanted for.
    pub(super) fn library(&self, target: &str) -> Result<&Library, Error> {
        let library = self.jdk.get_or_init(|| Library::open(self.java_home.as_deref())).as_ref();
        library
            .map_err(|cause| Error::refused(target, format!("was not found, and there is no JDK to look in: {cause}")))
    }

    /// The entries of the class path that exist, each jar followed by what its manifest's `Class-Path` names.
    pub(super) fn entries(&self) -> Vec<(PathBuf, Option<Result<Archive, classpath::Error>>)> {
        let (mut entries, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = Vec::from_iter(self.class_path.iter().rev().cloned());
        while let Some(path) = pending.pop() {
            let Some(real) = path.canonicalize().ok().filter(|real| seen.insert(real.clone())) else { continue };
            let archive = (!path.is_dir()).then(|| Archive::open(&path));
            if let Some(Ok(archive)) = &archive {
                // `java` knows a jar by its real path.
                let own = if path.is_symlink() { &real } else { &path };
                pending.extend(archive.jar.class_path(own).into_iter().rev());
            }
            entries.push((path, archive));
        }
        entries
    }

    fn open_roots(&self) -> Vec<Arc<Root>> {
        let roots = self.entries().into_iter().flat_map(|(path, archive)| match archive {
            Some(archive) => archive.map_or_default(|archive| archive.search_order(self.release)),
            None => vec![Root::new(path.to_string_lossy().into_owned(), Store::Folder(path))],
        });
        roots.collect()
    }
}

impl Library {
    fn open(java_home: Option<&Path>) -> Result<Library, classpath::Error> {
        let jdk = Jdk::locate(java_home)?;
        let folder = jdk.java_home().join("lib");
        if jdk.version > 8 {
            return JImage::open(&folder.join("modules")).map(Library::Image);
        }
        let files = [folder.join("ext"), folder].into_iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
        let mut jars =
            Vec::from_iter(files.map(|file| file.path()).filter(|path| path.extension() == Some("jar".as_ref())));
        jars.sort();
        Ok(Library::Jars(jars.iter().flat_map(|path| Archive::open(path)).collect()))
    }

    fn find(&self, name: &str) -> Option<Class> {
        match self {
            Library::Image(image) => {
                module_root(image, image.module_of(&name.rsplit_once('/')?.0.replace('/', "."))?).probe(name)
            }
            Library::Jars(jars) => jars.iter().find_map(|jar| jar.class(&format!("{name}.class"))),
        }
    }
}

fn module_root(image: &JImage, module: &str) -> Arc<Root> {
    Root::new(format!("jrt:/{module}"), Store::Module(image.clone(), module.to_owned()))
}

/// The classes of an image, module by module: all, or those at or under a path such as `java.base/java/util`.
pub(super) fn image_classes(image: &JImage, under: &str) -> Vec<Vec<Class>> {
    let (wanted, folder) = under.split_once('/').unwrap_or((under, ""));
    let mut modules: BTreeMap<&str, (Arc<Root>, Vec<Class>)> = BTreeMap::new();
    for (module, path) in image.entries().filter(|(module, _)| wanted.is_empty() || *module == wanted) {
        if let Some(name) = path.strip_suffix(".class").filter(|_| Path::new(&path).starts_with(folder)) {
            let (root, classes) = modules.entry(module).or_insert_with(|| (module_root(image, module), Vec::new()));
            classes.push(Class::new(name.to_owned(), root, Place::Resource));
        }
    }
    modules.into_values().map(|(_, classes)| classes).collect()
}
