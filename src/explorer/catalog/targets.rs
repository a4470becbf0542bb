//! What the user names on the command line, turned into a catalog.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::archive::{Allowance, Archive};
use super::finder::{Library, image_classes};
use super::folder::Sorter;
use super::{Catalog, Class, Error, Finder, Store};
use crate::classfile::ClassFile;
use crate::classpath::{self, JImage};

pub struct Gatherer {
    catalog: Catalog,
    /// What had to be left out of a target that could otherwise be read.
    problems: Vec<Error>,
    allowance: Allowance,
}

impl Gatherer {
    pub fn new(finder: Arc<Finder>) -> Gatherer {
        Gatherer { catalog: Catalog { finder, ..Catalog::default() }, problems: Vec::new(), allowance: Allowance::FULL }
    }

    pub fn finish(self) -> (Catalog, Vec<Error>) {
        (self.catalog, self.problems)
    }

    /// A file, a folder, a path into an archive, a `jrt:` URL, or the name of a class or of a module of the JDK.
    pub fn add(&mut self, target: &Path) -> Result<(), Error> {
        let (text, before) = (target.to_string_lossy(), (self.catalog.classes.len(), self.problems.len()));
        // As `Class.getResource` and `-Xlog:class+load` give them.
        let url = text.trim_start_matches("jar:").strip_prefix("file:").map(percent_encoding::percent_decode_str);
        let plain = url.map_or_else(|| text.clone(), |url| url.decode_utf8_lossy());
        if target.exists() {
            self.add_path(target)?;
        } else if Path::new(&*plain).exists() {
            self.add_path(Path::new(&*plain))?;
        } else if let Some(under) = text.strip_prefix("jrt:") {
            self.add_jdk(&text, under.trim_start_matches('/'))?;
        } else if let Some((outer, inner)) = plain.split_once("!/") {
            self.add_within(Archive::open(Path::new(outer))?, inner)?;
        } else {
            self.add_named(&text)?;
        }
        if before == (self.catalog.classes.len(), self.problems.len()) {
            return Err(Error::refused(text, "has no classes"));
        }
        Ok(())
    }

    /// All that `java` could load from the class path.
    pub fn add_class_path(&mut self) {
        for (path, archive) in self.catalog.finder.entries() {
            match archive {
                Some(Ok(archive)) => self.add_roots(archive.classes("", self.catalog.finder.release)),
                Some(Err(error)) => self.problems.push(error.into()),
                None => _ = self.add_folder(&path, |class| Path::new(&class.root.label) == path),
            }
        }
    }

    /// The classes in a folder that were compiled from a file of this name.
    pub fn add_compiled(&mut self, folder: &Path, source: &str) {
        self.add_folder(folder, |class| {
            let (file, _) = ClassFile::parse_partly(class.read().unwrap_or_default());
            file.text_attribute(file.attributes, "SourceFile").is_some_and(|name| name == source)
        });
    }

    /// A class, unless it is there already, with the others of its jar or module.
    pub fn add_neighbours(&mut self, class: &Class) {
        match &class.root.store {
            _ if self.catalog.position(class).is_some() => {}
            Store::Module(image, module) => self.add_roots(image_classes(image, module)),
            Store::Jar(jar, folder) => {
                let label = class.root.label.strip_suffix(&format!("!/{}", folder.trim_end_matches('/')));
                let archive = Archive::of(jar.clone(), label.unwrap_or(&class.root.label).to_owned());
                self.add_roots(archive.classes("", self.catalog.finder.release));
            }
            Store::Folder(_) | Store::Memory => self.catalog.add(vec![class.clone()]),
        }
    }

    fn add_roots(&mut self, roots: Vec<Vec<Class>>) {
        roots.into_iter().for_each(|classes| self.catalog.add(classes));
    }

    fn add_path(&mut self, path: &Path) -> Result<(), Error> {
        if path.is_dir() {
            for file in self.add_folder(path, |_| true) {
                match Archive::open(&file) {
                    Ok(archive) => self.add_archive(&archive, ""),
                    Err(error) => self.problems.push(error.into()),
                }
            }
            return Ok(());
        }
        let unreadable = |cause| classpath::Error::Unreadable { path: path.to_owned(), cause };
        if !path.is_file() {
            return Err(unreadable(std::io::Error::other("not a regular file")).into());
        }
        let mut magic = Vec::new();
        File::open(path).and_then(|file| file.take(4).read_to_end(&mut magic)).map_err(unreadable)?;
        if magic == 0xCAFE_BABE_u32.to_be_bytes() || path.extension() == Some("class".as_ref()) {
            let mut sorter = Sorter::default();
            sorter.add(path.to_owned());
            self.add_roots(sorter.finish().collect());
        } else if magic == 0xCAFE_DADA_u32.to_ne_bytes() {
            self.add_roots(image_classes(&JImage::open(path)?, ""));
        } else {
            self.add_archive(&Archive::open(path)?, "");
        }
        Ok(())
    }

    /// Gives the archives that it passes.
    fn add_folder(&mut self, folder: &Path, is_wanted: impl Fn(&Class) -> bool) -> Vec<PathBuf> {
        let (mut sorter, mut archives) = (Sorter::default(), Vec::new());
        for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
            match entry {
                Ok(entry) if !entry.file_type().is_file() => {}
                Ok(entry) if entry.path().extension() == Some("class".as_ref()) => sorter.add(entry.into_path()),
                Ok(entry) if Archive::is_named_like_one(entry.file_name().as_encoded_bytes()) => {
                    archives.push(entry.into_path())
                }
                // A link that leads nowhere, or round in a circle, hides nothing.
                Err(error) if error.io_error().is_some_and(|it| it.kind() != std::io::ErrorKind::NotFound) => {
                    let place = error.path().unwrap_or(folder).to_string_lossy().into_owned();
                    self.problems.extend(error.into_io_error().map(|cause| Error::Unreadable { place, cause }));
                }
                _ => {}
            }
        }
        sorter.finish().for_each(|classes| self.catalog.add(classes.into_iter().filter(&is_wanted).collect()));
        archives
    }

    fn add_archive(&mut self, archive: &Archive, start: &str) {
        self.add_roots(archive.classes(start, self.catalog.finder.release));
        for (index, path) in archive.jar.names().enumerate() {
            if path.starts_with(start.as_bytes()) && Archive::is_named_like_one(path) {
                match archive.inner(index, &mut self.allowance) {
                    Ok(inner) => self.add_archive(&inner, ""),
                    Err(error) => self.problems.push(error),
                }
            }
        }
    }

    /// `path` may go through inner archives, and ends at one, at a folder or at a class.
    fn add_within(&mut self, mut archive: Archive, path: &str) -> Result<(), Error> {
        let mut folder = String::new();
        for part in path.split("!/").filter(|part| !part.is_empty()) {
            folder += part;
            if let Some(class) = archive.class(&folder) {
                self.catalog.add(vec![class]);
                return Ok(());
            } else if let Some(index) = archive.jar.find(&folder) {
                (archive, folder) = (archive.inner(index, &mut self.allowance)?, String::new());
            } else if !folder.ends_with('/') {
                folder.push('/');
            }
        }
        if !archive.jar.names().any(|name| name.starts_with(folder.as_bytes())) {
            return Err(Error::refused(archive.label, format!("has no entry {:?}", folder.trim_end_matches('/'))));
        }
        self.add_archive(&archive, &folder);
        Ok(())
    }

    fn add_jdk(&mut self, target: &str, under: &str) -> Result<(), Error> {
        let finder = Arc::clone(&self.catalog.finder);
        match finder.library(target)? {
            Library::Image(image) => self.add_roots(image_classes(image, under)),
            Library::Jars(jars) if under.is_empty() => jars.iter().for_each(|jar| self.add_archive(jar, "")),
            Library::Jars(_) => {}
        }
        Ok(())
    }

    fn add_named(&mut self, name: &str) -> Result<(), Error> {
        if let Some(class) = self.catalog.finder.find_as_written(name) {
            self.catalog.add(vec![class]);
            return Ok(());
        }
        if name.ends_with(".class") || name.ends_with(".java") || Archive::is_named_like_one(name.as_bytes()) {
            return Err(Error::refused(name, "does not exist"));
        }
        let before = self.catalog.classes.len();
        self.add_jdk(name, if name.is_empty() || name.contains('/') { "-" } else { name })?;
        if self.catalog.classes.len() == before {
            return Err(Error::refused(
                name,
                "is not a file, a module of the JDK, or a class in the JDK or on the class path",
            ));
        }
        Ok(())
    }
}
