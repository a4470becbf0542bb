//! Hashes what `javac` may read besides sources, so that a changed library is compiled against again.

use std::collections::BTreeSet;
use std::path::Path;

use crate::classfile::ClassFile;
use crate::classpath::Container;
use crate::launch::compile::Key;
use crate::launch::paths;

/// Adds the named classes and all that their declarations lead to. The class path is never walked: it is often `.`,
/// which may be a whole home folder.
pub fn add_class_path(key: &mut Key, class_path: &str, mut names: BTreeSet<String>) {
    let class_path = paths::expand_wildcards(class_path);
    let containers: Vec<_> =
        class_path.split(':').flat_map(|entry| Container::open(&Path::new(".").join(entry))).collect();
    let mut pending: Vec<_> = names.iter().cloned().collect();
    while let Some(name) = pending.pop() {
        let entry = format!("{name}.class");
        let Some(bytes) = containers.iter().find_map(|container| container.read(&entry).ok()?) else { continue };
        key.add([&bytes]);
        let (class, _) = ClassFile::parse_partly(bytes);
        pending.extend(declared_types(&class).into_iter().filter(|name| names.insert(name.clone())));
    }
}

/// The supertypes, the nested classes and the types in the members' descriptors.
fn declared_types(class: &ClassFile) -> Vec<String> {
    let nested = class.inner_classes().unwrap_or_default().into_iter().map(|nested| nested.inner);
    let classes = class.interfaces.iter().copied().chain([class.super_class]).chain(nested);
    let mut names: Vec<_> = classes.flat_map(|index| class.pool.class_name(index)).map(String::from).collect();
    for descriptor in class.fields.iter().chain(&class.methods).flat_map(|member| class.pool.utf8(member.descriptor)) {
        names.extend(descriptor.split(';').filter_map(|part| Some(part.split_once('L')?.1.to_owned())));
    }
    names
}

/// Adds the size and age of each jar and class file on a module path.
pub fn add_module_path(key: &mut Key, module_path: &str) {
    let entries = module_path.split(':').filter(|entry| !entry.is_empty());
    let files = entries.flat_map(|entry| walkdir::WalkDir::new(entry).follow_links(true).sort_by_file_name());
    for file in files.flatten() {
        if file.path().extension().is_some_and(|extension| extension == "jar" || extension == "class")
            && let Ok(metadata) = file.metadata()
        {
            key.add([format!("{:?}", (file.path(), metadata.len(), metadata.modified().ok()))]);
        }
    }
}
