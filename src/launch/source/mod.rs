//! `Foo.java` as the program.
//!
//! The file, and the files beside it that it names, are copied into the cache and compiled there. So the build's key
//! covers exactly what `javac` sees, and nothing is written near the originals.

mod libraries;
mod outline;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::compile::{Build, Compiler, Key, cache_error};
use super::{CLASS_PATH, Error, paths, property, words};
use crate::classfile::{Access, ClassFile};
use crate::classpath::{Container, strip_tail};
use crate::vm::config::Config;
use outline::Outline;

const UNIT: &str = "classes";

/// The options of `java` that bear on compiling too.
const SHARED_OPTIONS: [&str; 5] =
    ["--module-path=", "--upgrade-module-path=", "--add-modules=", "--limit-modules=", "--add-exports="];

pub struct Compiled {
    pub classes: PathBuf,
    /// A binary name.
    pub main_class: String,
    pub source_roots: Vec<PathBuf>,
}

struct Source {
    /// Where the user has it.
    path: PathBuf,
    text: String,
    outline: Outline,
}

struct Sources {
    /// By the path of the copy, such as `com/acme/Main.java`.
    files: BTreeMap<String, Source>,
    main: String,
    /// A message for each file that had to be left out. They matter only if `javac` misses one.
    unreadable: BTreeSet<String>,
}

pub fn compile(file: &Path, release: Option<String>, config: &Config, compiler: &Compiler) -> Result<Compiled, Error> {
    let sources = Sources::gather(file)?;
    let options = javac_options(release, config);
    let class_path = property(config, CLASS_PATH);
    let file_name = file.file_name().unwrap_or_default().to_string_lossy();

    let mut key = Key::default();
    key.add([&*file_name, &sources.main]).add(&options);
    key.add(sources.files.iter().flat_map(|(path, source)| [path, &source.text]));
    let mentioned = sources.files.values().flat_map(|source| &source.outline.mentioned);
    libraries::add_class_path(&mut key, class_path, mentioned.cloned().collect());
    for path in ["jdk.module.path", "jdk.module.upgrade.path"] {
        libraries::add_module_path(&mut key, property(config, path));
    }

    let build = compiler.cached(key, |build| {
        build.write_sources(UNIT, sources.files.iter().map(|(path, source)| (&**path, &*source.text)))?;
        let javac = |files: &[&str]| compiler.javac(build, UNIT, &options, class_path, files);
        javac(&[&sources.main]).map_err(|error| sources.in_users_terms(error))?;
        for file in sources.named_only_in_strings(build) {
            // The string may have meant something else, so a file that does not compile is just left out.
            let _ = javac(&[&file]);
        }
        sources.restore_file_name(build, &file_name)
    })?;
    let classes = build.classes(UNIT);
    let main_class = sources.main_class(&Container::open(&classes)?, &stem(file))?.replace('/', ".");
    Ok(Compiled { classes, main_class, source_roots: vec![build.sources(UNIT)] })
}

fn javac_options(release: Option<String>, config: &Config) -> Vec<String> {
    let is_shared = |option: &&String| SHARED_OPTIONS.iter().any(|prefix| option.starts_with(prefix));
    let mut options: Vec<_> = config.vm_arguments.iter().filter(is_shared).cloned().collect();
    match release {
        Some(release) => options.extend(["--release".to_owned(), release]),
        None if config.enable_preview => options.extend(["-source".to_owned(), config.java_version.to_string()]),
        None => {}
    }
    options.extend(config.enable_preview.then(|| "--enable-preview".to_owned()));
    options
}

fn stem(file: &Path) -> String {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.strip_suffix(".java").unwrap_or(&name).to_owned()
}

impl Source {
    fn read(path: &Path) -> io::Result<Source> {
        let mut text = words::read_text(path)?;
        if text.starts_with("#!") {
            text.replace_range(..2, "//");
        }
        Ok(Source { path: path.to_owned(), outline: Outline::of(&text), text })
    }
}

impl Sources {
    /// The file and, again and again, the files that have the name of a class that one of them mentions.
    fn gather(file: &Path) -> Result<Sources, Error> {
        let cannot_read = |path: &Path, cause: &io::Error| format!("error: cannot read {}: {cause}", path.display());
        let source = Source::read(file).map_err(|cause| Error::refused(cannot_read(file, &cause)))?;
        let package = source.outline.package.clone();
        // javac wants a public class in a file of its name, and `java Foo.java` does not.
        let main = format!("{package}{}.java", source.outline.public_class.clone().unwrap_or_else(|| stem(file)));
        let folder = paths::folder_of(file);
        let root = strip_tail(folder, &package);
        let locate = |name: &str| match name.strip_prefix(&package).filter(|simple| !simple.contains('/')) {
            Some(simple) => Some(folder.join(simple)),
            None => root.as_ref().map(|root| root.join(name)),
        };

        let original = folder.join(file.file_name().unwrap_or_default());
        let mut unreadable = BTreeSet::new();
        let mut pending = vec![main.clone()];
        let mut files = BTreeMap::from([(main.clone(), source)]);
        while let Some(next) = pending.pop() {
            let outline = &files[&next].outline;
            let names: Vec<_> = outline.mentioned.union(&outline.quoted).map(|name| format!("{name}.java")).collect();
            for name in names {
                let is_new = |path: &PathBuf| !files.contains_key(&name) && *path != original && path.is_file();
                let Some(path) = locate(&name).filter(is_new) else { continue };
                match Source::read(&path) {
                    Ok(source) => {
                        pending.push(name.clone());
                        files.insert(name, source);
                    }
                    Err(cause) => drop(unreadable.insert(cannot_read(&path, &cause))),
                }
            }
        }
        Ok(Sources { files, main, unreadable })
    }

    /// The files that `javac` had no need of, but that `Class.forName` may ask for. `java` compiles those on demand.
    fn named_only_in_strings(&self, build: &Build) -> impl Iterator<Item = String> {
        (self.files.values().flat_map(|source| &source.outline.quoted))
            .filter(|name| !build.classes(UNIT).join(format!("{name}.class")).exists())
            .map(|name| format!("{name}.java"))
            .filter(|file| self.files.contains_key(file) && *file != self.main)
    }

    fn in_users_terms(&self, error: Error) -> Error {
        let Error::Refused(messages) = error else { return error };
        let restore = |line: &str| {
            let (copy, rest) = line.split_once(':')?;
            Some(format!("{}:{rest}", self.files.get(copy)?.path.display()))
        };
        let lines = messages.lines().map(|line| restore(line).unwrap_or_else(|| line.to_owned()));
        Error::refused(self.unreadable.iter().cloned().chain(lines).collect::<Vec<_>>().join("\n"))
    }

    /// Where the copy had to have another name, stack traces must still give the user's.
    fn restore_file_name(&self, build: &Build, file_name: &str) -> Result<(), Error> {
        let Source { outline: Outline { package, .. }, text, .. } = &self.files[&self.main];
        let copy_name = &self.main[package.len()..];
        if copy_name == file_name {
            return Ok(());
        }
        build.write_sources(UNIT, [(&*format!("{package}{file_name}"), &**text)])?;
        let folder = build.classes(UNIT).join(package);
        for path in folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
            if let Ok(bytes) = fs::read(&path)
                && let Ok(class) = ClassFile::parse(bytes.into())
                && class.text_attribute(class.attributes, "SourceFile").is_some_and(|name| name == copy_name)
                && let Some(renamed) = with_source_file(&class, file_name)
            {
                fs::write(&path, renamed).map_err(cache_error(&path))?;
            }
        }
        Ok(())
    }

    /// The first class if it has a `main`, else the one that is named like the file.
    fn main_class(&self, classes: &Container, stem: &str) -> Result<String, Error> {
        let Source { outline, path, .. } = &self.files[&self.main];
        let in_package = |name: &str| format!("{}{name}", outline.package);
        let mut candidates: Vec<_> = outline.classes.first().map(|first| in_package(first)).into_iter().collect();
        if outline.classes.is_empty() || outline.classes.iter().any(|name| name == stem) {
            candidates.extend(Some(in_package(stem)).filter(|name| read_class(classes, name).is_some()));
        }
        // Without a `main` anywhere, the JDK's launcher says what is wrong with the first.
        let main = candidates.iter().find(|name| has_main(classes, name)).or(candidates.first());
        main.cloned().ok_or_else(|| Error::refused(format!("error: no class declared in {}", path.display())))
    }
}

fn read_class(classes: &Container, name: &str) -> Option<ClassFile> {
    ClassFile::parse(classes.read(&format!("{name}.class")).ok()??).ok()
}

fn has_main(classes: &Container, name: &str) -> bool {
    let Some(class) = read_class(classes, name) else { return false };
    let declares = class.methods.iter().any(|method| {
        !method.flags.contains(Access::PRIVATE)
            && class.pool.utf8_bytes(method.name) == Ok(b"main")
            && matches!(class.pool.utf8_bytes(method.descriptor), Ok(b"([Ljava/lang/String;)V" | b"()V"))
    });
    let supertypes = class.interfaces.iter().chain([&class.super_class]);
    declares || supertypes.flat_map(|&index| class.pool.class_name(index)).any(|name| has_main(classes, &name))
}

/// The class with another `SourceFile`. The name is a new constant, because a string literal may share the old one.
fn with_source_file(class: &ClassFile, name: &str) -> Option<Vec<u8>> {
    const POOL_COUNT: std::ops::Range<usize> = 8..10;
    const UTF8_TAG: u8 = 1;
    let index = u16::try_from(class.pool.count()).ok()?;
    let pool_end = class.pool.span(class.pool.entries().last()?.0)?.range().end;
    let name = cesu8::to_java_cesu8(name);
    let mut bytes = class.bytes.to_vec();
    bytes[POOL_COUNT].copy_from_slice(&index.checked_add(1)?.to_be_bytes());
    bytes[class.attribute(class.attributes, "SourceFile")?.range()].copy_from_slice(&index.to_be_bytes());
    bytes.splice(pool_end..pool_end, [&[UTF8_TAG][..], &u16::try_from(name.len()).ok()?.to_be_bytes(), &name].concat());
    Some(bytes)
}
