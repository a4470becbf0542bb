//! Class paths, and where sources lie in relation to them.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::Error;
use crate::classfile::ClassFile;
use crate::classpath::{Container, strip_tail};

/// Replaces each `folder/*` by the folder's jars, in the file system's order as `java` does. One that matches nothing
/// stays as it is.
pub fn expand_wildcards(class_path: &str) -> String {
    let expand = |entry: &str| {
        let is_folder = |folder: &&str| folder.is_empty() || folder.ends_with('/');
        let folder = entry.strip_suffix('*').filter(is_folder).filter(|_| !Path::new(entry).exists())?;
        let jars: Vec<_> = (Path::new(".").join(folder).read_dir().ok()?.flatten())
            .filter_map(|file| file.file_name().into_string().ok())
            .filter(|name| (name.ends_with(".jar") || name.ends_with(".JAR")) && !name.contains(':'))
            .map(|name| format!("{folder}{name}"))
            .collect();
        (!jars.is_empty()).then(|| jars.join(":"))
    };
    class_path.split(':').map(|entry| expand(entry).unwrap_or_else(|| entry.to_owned())).collect::<Vec<_>>().join(":")
}

pub fn class_path_entry(path: &Path) -> Result<&str, Error> {
    path.to_str().filter(|text| !text.contains(':')).ok_or_else(|| Error::BadClassPathEntry(path.to_owned()))
}

/// The class-path entry under which a class file is found, and its class's binary name.
pub fn class_file_root(file: &Path) -> Result<(PathBuf, String), Error> {
    let refuse = |cause: String| Error::refused(format!("Error: cannot run {}: {cause}", file.display()));
    let file_name = file.file_name().and_then(OsStr::to_str).unwrap_or_default();
    let bytes = Container::open(folder_of(file)).and_then(|folder| folder.read(file_name));
    // A defect after the name is left to the VM, which reports it as HotSpot does.
    let (class, defect) =
        ClassFile::parse_partly(bytes.map_err(|error| refuse(error.to_string()))?.unwrap_or_default());
    let name = class.name().map_err(|error| refuse(defect.unwrap_or(error).to_string()))?;
    let root = strip_tail(file, &format!("{name}.class"))
        .ok_or_else(|| refuse(format!("a class loader finds its class only at a path that ends in {name}.class")))?;
    Ok((root, name.replace('/', ".")))
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Where plain `javac`, Maven, Gradle and the IDEs keep the sources of what is on these search paths.
pub fn source_roots(search_paths: &[&str]) -> Vec<PathBuf> {
    // Gradle's `build/classes/java/main` lies deepest in its project.
    const MAX_DEPTH: usize = 4;
    let entries = search_paths.iter().flat_map(|path| path.split(':')).chain(["."]);
    let mut roots = Vec::new();
    for entry in entries.filter_map(|entry| Path::new(entry).canonicalize().ok()) {
        let sources = entry.ancestors().take(MAX_DEPTH + 1).map(|folder| folder.join("src")).find(|src| src.is_dir());
        let in_project = sources.into_iter().flat_map(|src| [src.join("main/java"), src.join("test/java"), src]);
        for root in std::iter::once(entry).chain(in_project) {
            if root.is_dir() && !roots.contains(&root) {
                roots.push(root);
            }
        }
    }
    roots
}
