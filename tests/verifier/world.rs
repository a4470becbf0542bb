//! As much of a VM as verification needs: a class alone in its loader, over a parent that has all the others.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use bytes::Bytes;
use classwalk::classfile::{Access, ClassFile, PoolIndex, Symbol, symbol};
use classwalk::classpath::Jdk;
use classwalk::vm::format::{Rejection, Rules};
use classwalk::vm::verifier::{Hierarchy, Interruption, Verifier};
use rustc_hash::FxHashMap;

use crate::library::Library;

pub struct World {
    pub library: Library,
    pub rules: Rules,
    parent: RefCell<FxHashMap<Symbol, Option<Rc<ClassFile>>>>,
}

impl World {
    pub fn new(jdk: &Jdk) -> World {
        let rules = Rules { java_version: jdk.version, enable_preview: false, strict: true };
        World { library: Library::of(jdk), rules, parent: RefCell::default() }
    }

    pub fn add(&self, bytes: Bytes) {
        let file = ClassFile::parse(bytes).unwrap();
        self.parent.borrow_mut().insert(name_at(&file, file.this_class), Some(file.into()));
    }

    fn class(&self, name: Symbol) -> Option<Rc<ClassFile>> {
        let read = || Some(ClassFile::parse(self.library.read(&name)?).unwrap().into());
        self.parent.borrow_mut().entry(name).or_insert_with(read).clone()
    }

    /// Gives the classes that the class's loader was asked for. With `is_parent`, that loader is the parent itself.
    pub fn verify(&self, file: &ClassFile, is_parent: bool) -> Result<BTreeSet<Symbol>, Rejection> {
        let supertypes = file.interfaces.iter().chain([&file.super_class]).filter(|index| index.0 != 0);
        let asked = supertypes.map(|&index| name_at(file, index)).collect();
        let mut loader = Loader { world: self, file, this: name_at(file, file.this_class), asked, is_parent };
        let mut verifier = Verifier::new(self.rules.java_version);
        loop {
            match verifier.run(file, &loader) {
                Ok(()) => return Ok(loader.asked),
                Err(Interruption::Rejected(rejection)) => return Err(rejection),
                Err(Interruption::Needs { class, .. }) if self.class(class).is_none() => {
                    return Err(Rejection { error: "java/lang/NoClassDefFoundError", message: class.to_string() });
                }
                Err(Interruption::Needs { class, .. }) => assert!(loader.asked.insert(class), "{class} again"),
            }
        }
    }
}

fn name_at(file: &ClassFile, index: PoolIndex) -> Symbol {
    symbol(&file.pool.class_name(index).unwrap())
}

struct Loader<'a> {
    world: &'a World,
    file: &'a ClassFile,
    this: Symbol,
    asked: BTreeSet<Symbol>,
    is_parent: bool,
}

/// The parent may have another class of the current one's name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Current,
    Parents(Symbol),
}

impl Loader<'_> {
    fn with<T>(&self, class: Class, read: impl FnOnce(&ClassFile) -> T) -> Option<T> {
        match class {
            Class::Current => Some(read(self.file)),
            Class::Parents(name) => self.world.class(name).map(|file| read(&file)),
        }
    }
}

impl Hierarchy for Loader<'_> {
    type Class = Class;

    fn current(&self) -> Class {
        Class::Current
    }

    fn find(&self, name: Symbol) -> Option<Class> {
        self.asked.contains(&name).then_some(Class::Parents(name))
    }

    fn name(&self, class: Class) -> Symbol {
        if let Class::Parents(name) = class { name } else { self.this }
    }

    fn superclass(&self, class: Class) -> Option<Class> {
        let name = self.with(class, |file| (file.super_class.0 != 0).then(|| name_at(file, file.super_class)))??;
        Some(if self.is_parent && name == self.this { Class::Current } else { Class::Parents(name) })
    }

    fn is_interface(&self, class: Class) -> bool {
        self.with(class, |file| file.flags.contains(Access::INTERFACE)) == Some(true)
    }

    fn member(&self, class: Class, name: Symbol, descriptor: Symbol) -> Option<(Class, Access)> {
        let declared = self.with(class, |file| {
            let is = |index, text: Symbol| file.pool.utf8_bytes(index) == Ok(text.as_bytes());
            let mut members = file.fields.iter().chain(&file.methods);
            members.find(|member| is(member.name, name) && is(member.descriptor, descriptor)).map(|member| member.flags)
        })?;
        declared.map(|flags| (class, flags)).or_else(|| self.member(self.superclass(class)?, name, descriptor))
    }

    fn in_current_package(&self, class: Class) -> bool {
        let package = |name: Symbol| name.as_str().rsplit_once('/').map(|(package, _)| package);
        class == Class::Current || self.is_parent && package(self.name(class)) == package(self.this)
    }
}
