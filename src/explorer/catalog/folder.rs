//! Loose class files, sorted by the folder from which a loader would find them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Class, Place, Root, Store, simple_start};
use crate::classfile::ClassFile;
use crate::classpath::{VERSIONS, strip_tail};

#[derive(Default)]
pub struct Sorter {
    roots: BTreeMap<PathBuf, (Arc<Root>, Vec<Class>)>,
    /// For each folder that is a package, its root and the package. One class tells, so the others need not be read.
    packages: FxHashMap<PathBuf, (PathBuf, String)>,
}

impl Sorter {
    pub fn add(&mut self, file: PathBuf) {
        let (folder, stem) = (file.with_file_name(""), file.file_stem().unwrap_or_default().to_string_lossy());
        let (root, name) = match self.packages.get(&folder) {
            Some((root, package)) => (root.clone(), format!("{package}{stem}")),
            None => {
                let name = own_name(&file);
                let root = name.as_ref().and_then(|name| strip_tail(&file, &format!("{name}.class")));
                if let Some((root, name)) = root.as_ref().zip(name.as_ref()) {
                    self.packages.insert(folder.clone(), (root.clone(), name[..simple_start(name)].to_owned()));
                }
                (root.unwrap_or(folder), name.unwrap_or_else(|| stem.into_owned()))
            }
        };
        let (root, classes) = self.roots.entry(root).or_insert_with_key(|folder| (root_at(folder), Vec::new()));
        classes.push(Class::new(name, root, Place::File(file)));
    }

    /// Root by root.
    pub fn finish(self) -> impl Iterator<Item = Vec<Class>> {
        self.roots.into_values().map(|(_, classes)| classes)
    }
}

fn root_at(folder: &Path) -> Arc<Root> {
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder.components().as_path() };
    let is_version = folder.parent().is_some_and(|parent| parent.ends_with(VERSIONS));
    let release = folder.file_name().filter(|_| is_version).and_then(|name| name.to_str()?.parse().ok());
    Arc::new(Root { label: folder.to_string_lossy().into_owned(), release, store: Store::Folder(folder.to_owned()) })
}

fn own_name(file: &Path) -> Option<String> {
    let bytes = super::read_file(file).ok()?;
    Some(ClassFile::parse_partly(bytes).0.name().ok()?.into_owned())
}
