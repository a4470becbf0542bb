//! Finding a class's source file.

use std::path::PathBuf;

use crate::classfile::Constant;
use crate::classpath::Container;
use crate::vm::class::Class;

pub struct Sources {
    /// Folders and jars that hold sources under their packages' paths, the likeliest first.
    roots: Vec<Container>,
}

impl Sources {
    pub fn new(roots: impl IntoIterator<Item = PathBuf>) -> Sources {
        Sources { roots: roots.into_iter().filter_map(|root| Container::open(&root).ok()).collect() }
    }

    /// Several loaders may each have a class of this name, so the text that holds most of its strings is taken.
    pub fn of_class(&self, class: &Class) -> Option<String> {
        let pool = &class.file.pool;
        let strings = Vec::from_iter(pool.entries().filter_map(|(_, constant)| match constant {
            Constant::String(text) => pool.utf8(text).ok(),
            _ => None,
        }));
        let missing = |text: &String| strings.iter().filter(|string| !text.contains(&***string)).count();
        self.texts(&path(class)).min_by_key(missing)
    }

    /// For a class that has not been loaded, by its name in internal form.
    pub fn of_name(&self, name: &str) -> Option<String> {
        self.texts(&usual_path(name)).next()
    }

    fn texts(&self, path: &str) -> impl Iterator<Item = String> {
        let files = self.roots.iter().filter_map(move |root| root.read(path).ok().flatten());
        files.map(|bytes| String::from_utf8_lossy(&bytes).trim_start_matches('\u{FEFF}').to_owned())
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

/// `com.acme.Main` for every class in `com/acme/Main.java`.
pub fn unit_name(class: &Class) -> String {
    unit_name_of(&path(class))
}

pub fn unit_name_of(path: &str) -> String {
    path.rsplit_once('.').map_or(path, |(stem, _)| stem).replace('/', ".")
}
