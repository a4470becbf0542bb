//! Finding a class's source file.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::classfile::Constant;
use crate::classpath::Container;
use crate::launch;
use crate::report::location::Location;
use crate::vm::Vm;
use crate::vm::class::Class;

pub struct Sources {
    /// Folders and jars that hold sources under their packages' paths, the likeliest first.
    roots: Vec<PathBuf>,
    opened: RefCell<FxHashMap<PathBuf, Option<Container>>>,
}

impl Sources {
    pub fn new(roots: impl IntoIterator<Item = PathBuf>) -> Sources {
        Sources { roots: roots.into_iter().collect(), opened: RefCell::default() }
    }

    /// Several loaders may each have a class of this name, so the text that holds most of its strings is taken.
    pub fn of_class(&self, vm: &Vm, class: &Class) -> Option<String> {
        let (pool, path) = (&class.file.pool, path(class));
        if !class.is_application {
            return self.of_jdk(vm, vm.modules[class.module].name.as_deref(), &path);
        }
        let strings = Vec::from_iter(pool.entries().filter_map(|(_, constant)| match constant {
            Constant::String(text) => pool.utf8(text).ok(),
            _ => None,
        }));
        let missing = |text: &String| strings.iter().filter(|string| !text.contains(&***string)).count();
        let roots = [self.roots.clone(), self.near(&Location::parse(&class.source))].concat();
        roots.iter().filter_map(|root| self.read(root, &path)).min_by_key(missing)
    }

    /// For a class that has not been loaded, by its name in internal form.
    pub fn of_name(&self, name: &str) -> Option<String> {
        self.roots.iter().find_map(|root| self.read(root, &usual_path(name)))
    }

    /// For a class that lies in a folder or a jar, such as `out` or `app.jar!/lib/util.jar`.
    pub fn in_place(&self, place: &str, path: &str) -> Option<String> {
        let mut parts = place.split("!/");
        let location = Location::Path(parts.next()?.into(), parts.map(str::to_owned).collect());
        [self.roots.clone(), self.near(&location)].concat().iter().find_map(|root| self.read(root, path))
    }

    /// `src.zip` is in `lib`, with a folder for each module. JDK 8 has it beside `jre`, and flat.
    pub fn of_jdk(&self, vm: &Vm, module: Option<&str>, path: &str) -> Option<String> {
        let home = &vm.config.java_home;
        let roots = [self.roots.clone(), vec![home.join("lib/src.zip"), home.with_file_name("src.zip")]].concat();
        let in_module = format!("{}/{path}", module.unwrap_or_default());
        roots.iter().find_map(|root| self.read(root, &in_module).or_else(|| self.read(root, path)))
    }

    /// Where the sources of a folder or jar of classes are usually kept.
    fn near(&self, location: &Location) -> Vec<PathBuf> {
        let Location::Path(file, inner) = location else { return Vec::new() };
        let mut roots = Vec::new();
        let jar = inner.last().map(Path::new).filter(|entry| entry.extension().is_some()).unwrap_or(file);
        if let (Some(stem), Some(folder)) = (jar.file_stem().filter(|_| !file.is_dir()), file.parent()) {
            // Gradle's cache has a folder for each file of a version.
            let is_in_gradle_cache = file.components().any(|part| part.as_os_str() == "files-2.1");
            let siblings = folder.parent().filter(|_| is_in_gradle_cache).and_then(|version| version.read_dir().ok());
            let siblings = siblings.into_iter().flatten().flatten().map(|entry| entry.path());
            let folders = [folder.to_owned()].into_iter().chain(siblings).chain(self.roots.iter().cloned());
            roots.extend(folders.map(|folder| folder.join(format!("{}-sources.jar", stem.display()))));
        }
        roots.extend(launch::source_roots(&[&file.to_string_lossy()]));
        roots
    }

    fn read(&self, root: &Path, path: &str) -> Option<String> {
        let mut opened = self.opened.borrow_mut();
        let container = opened.entry(root.to_owned()).or_insert_with(|| Container::open(root).ok()).as_ref()?;
        Some(String::from_utf8_lossy(&container.read(path).ok()??).trim_start_matches('\u{FEFF}').to_owned())
    }
}

/// `com/acme/Main.java`.
pub fn path(class: &Class) -> String {
    match class.file.text_attribute(class.file.attributes, "SourceFile") {
        Some(file) if class.package.is_empty() => file.into_owned(),
        Some(file) => format!("{}/{file}", class.package),
        None => usual_path(&class.name),
    }
}

pub fn usual_path(name: &str) -> String {
    format!("{}.java", name.split('$').next().unwrap_or_default())
}

/// `com.acme.Main` and `com.acme.Main.kt` for every class in `com/acme/Main.kt`.
pub fn names(class: &Class) -> [String; 2] {
    let path = path(class);
    [unit_name_of(&path), path.replace('/', ".")]
}

pub fn unit_name_of(path: &str) -> String {
    path.rsplit_once('.').map_or(path, |(stem, _)| stem).replace('/', ".")
}
