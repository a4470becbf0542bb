//! As much of a VM as verification needs: a class alone in its loader, over a parent that has all the others.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use bytes::Bytes;
use classwalk::classfile::{Access, ClassFile, PoolIndex};
use classwalk::classpath::Jdk;
use classwalk::vm::format::{Rejection, Rules};
use classwalk::vm::verifier::{Hierarchy, Interruption, Verifier};
use ustr::{Ustr, UstrMap, ustr};

use crate::library::Library;

pub struct World {
    pub library: Library,
    pub rules: Rules,
    parent: RefCell<UstrMap<Option<Rc<ClassFile>>>>,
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

    fn class(&self, name: Ustr) -> Option<Rc<ClassFile>> {
        let read = || Some(ClassFile::parse(self.library.read(&name)?).unwrap().into());
        self.parent.borrow_mut().entry(name).or_insert_with(read).clone()
    }

    /// Gives the classes that the class's loader was asked for. With `shares_package`, the parent's classes can be in
    /// the class's run-time package.
    pub fn verify(&self, file: &ClassFile, shares_package: bool) -> Result<BTreeSet<Ustr>, Rejection> {
        let supertypes = file.interfaces.iter().chain([&file.super_class]).filter(|index| index.0 != 0);
        let asked = supertypes.map(|&index| name_at(file, index)).collect();
        let mut loader = Loader { world: self, file, this: name_at(file, file.this_class), asked, shares_package };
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

fn name_at(file: &ClassFile, index: PoolIndex) -> Ustr {
    ustr(&file.pool.class_name(index).unwrap())
}

struct Loader<'a> {
    world: &'a World,
    file: &'a ClassFile,
    this: Ustr,
    asked: BTreeSet<Ustr>,
    shares_package: bool,
}

impl Loader<'_> {
    fn with<T>(&self, class: Ustr, read: impl FnOnce(&ClassFile) -> T) -> Option<T> {
        if class == self.this { Some(read(self.file)) } else { self.world.class(class).map(|file| read(&file)) }
    }
}

impl Hierarchy for Loader<'_> {
    type Class = Ustr;

    fn current(&self) -> Ustr {
        self.this
    }

    fn find(&self, name: Ustr) -> Option<Ustr> {
        self.asked.get(&name).copied()
    }

    fn name(&self, class: Ustr) -> Ustr {
        class
    }

    fn superclass(&self, class: Ustr) -> Option<Ustr> {
        self.with(class, |file| (file.super_class.0 != 0).then(|| name_at(file, file.super_class)))?
    }

    fn is_interface(&self, class: Ustr) -> bool {
        self.with(class, |file| file.flags.contains(Access::INTERFACE)) == Some(true)
    }

    fn member(&self, class: Ustr, name: Ustr, descriptor: Ustr) -> Option<(Ustr, Access)> {
        let declared = self.with(class, |file| {
            let is = |index, text: Ustr| file.pool.utf8_bytes(index) == Ok(text.as_bytes());
            let mut members = file.fields.iter().chain(&file.methods);
            members.find(|member| is(member.name, name) && is(member.descriptor, descriptor)).map(|member| member.flags)
        })?;
        declared.map(|flags| (class, flags)).or_else(|| self.member(self.superclass(class)?, name, descriptor))
    }

    fn in_current_package(&self, class: Ustr) -> bool {
        let package = |name: Ustr| name.as_str().rsplit_once('/').map(|(package, _)| package);
        class == self.this || self.shares_package && package(class) == package(self.this)
    }
}
