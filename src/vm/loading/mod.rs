//! Loading (JVMS 5.3). Only the bootstrap loader is ours: every other one is Java code, which the VM calls and watches.

mod agents;
mod boot_path;
mod constraints;
mod create;
mod define;
mod load;
mod log;
mod modules;
mod probes;
mod unload;

use rustc_hash::FxHashMap;

pub use self::agents::Change;
pub(super) use self::agents::{Agents, INSTRUMENTATION};
pub use self::boot_path::package_of;
pub(super) use self::boot_path::{BootPath, is_place};
pub(super) use self::constraints::Constraints;
pub(super) use self::create::mirrored;
pub(super) use self::define::{Definition, Hidden};
pub(super) use self::load::{Load, Missing};
pub use self::modules::Module;
pub(super) use self::probes::{OpenRequest, Probe};
use crate::classfile::opcode::NEW;
use crate::classfile::{Symbol, symbol};
use crate::vm::Vm;
use crate::vm::event::{Cause, Detail, Trigger};
use crate::vm::ids::{ClassId, LoaderId, ModuleId};
use crate::vm::jdk::VM_ID;
use crate::vm::value::Ref;

/// In one run. Events name them, so they are kept when they are collected.
const MOST_LOADERS: usize = 1 << 20;

#[derive(Clone)]
pub struct Loader {
    /// `bootstrap`, `platform`, `ext`, `app`, else its name or class and its id: `URLClassLoader#3`.
    pub label: Symbol,
    pub role: Role,
    /// Its `ClassLoader`. Null for the bootstrap loader, and once it has been collected.
    pub object: Ref,
    /// The class of that object.
    pub class: Option<ClassId>,
    /// `None` only for the bootstrap loader.
    pub parent: Option<LoaderId>,
    /// In order, hidden and unloaded ones included.
    pub defined: Vec<ClassId>,
    /// Those of which it is recorded as an initiating loader. Its order means nothing.
    pub classes: FxHashMap<Symbol, ClassId>,
    pub(super) packages: FxHashMap<Symbol, ModuleId>,
    pub(super) unnamed_module: ModuleId,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Bootstrap,
    /// Or JDK 8's extension loader.
    Platform,
    Application,
    /// Made by core reflection for one generated accessor.
    Reflection,
    Custom,
}

impl Loader {
    pub(super) fn bootstrap() -> Loader {
        Loader::new(symbol("bootstrap"), Role::Bootstrap, modules::BOOT_UNNAMED)
    }

    fn new(label: Symbol, role: Role, unnamed_module: ModuleId) -> Loader {
        let (defined, classes, packages) = Default::default();
        Loader { label, role, object: Ref::NULL, class: None, parent: None, defined, classes, packages, unnamed_module }
    }

    pub fn is_built_in(&self) -> bool {
        matches!(self.role, Role::Bootstrap | Role::Platform | Role::Application)
    }

    pub fn is_collected(&self) -> bool {
        self.role != Role::Bootstrap && self.object.is_null()
    }
}

impl Vm {
    /// The loader that a `ClassLoader`, or null, stands for, if the VM has met it.
    pub fn known_loader(&self, object: Ref) -> Option<LoaderId> {
        if object.is_null() {
            return Some(LoaderId::BOOTSTRAP);
        }
        let id = self
            .get::<u32>(object, VM_ID)
            .checked_sub(1)
            .filter(|_| self.is_instance(object, self.known.class_loader))?;
        Some(LoaderId::from_raw(id)).filter(|&id| id < self.loaders.next_idx())
    }

    pub(super) fn loader_of(&mut self, object: Ref) -> LoaderId {
        self.known_loader(object).unwrap_or_else(|| self.add_loader(object))
    }

    fn add_loader(&mut self, object: Ref) -> LoaderId {
        let parent = self.known_loader(self.get(object, "parent")).unwrap_or(LoaderId::BOOTSTRAP);
        let (class, id) = (self.class_of(object), self.loaders.next_idx());
        if id.index() > MOST_LOADERS {
            self.fail(format!("the program has made more than {MOST_LOADERS} class loaders"));
        }
        let class_name = self.classes[class].name.as_str();
        let (role, label) = match class_name {
            // It only passes requests on to the VM.
            "jdk/internal/loader/ClassLoaders$BootClassLoader" => {
                self.set(object, VM_ID, LoaderId::BOOTSTRAP.raw() + 1);
                return LoaderId::BOOTSTRAP;
            }
            "jdk/internal/loader/ClassLoaders$PlatformClassLoader" => (Role::Platform, Some("platform")),
            "sun/misc/Launcher$ExtClassLoader" => (Role::Platform, Some("ext")),
            "jdk/internal/loader/ClassLoaders$AppClassLoader" | "sun/misc/Launcher$AppClassLoader" => {
                (Role::Application, Some("app"))
            }
            "jdk/internal/reflect/DelegatingClassLoader" | "sun/reflect/DelegatingClassLoader" => {
                (Role::Reflection, None)
            }
            _ => (Role::Custom, None),
        };
        let label = label.map(symbol).unwrap_or_else(|| {
            let name = self.optional_string(self.own_name_of_loader(object));
            symbol(&format!(
                "{}#{}",
                name.as_deref().unwrap_or(class_name.rsplit('/').next().unwrap_or_default()),
                id.raw()
            ))
        });
        let unnamed_module = self.modules.push(Module::unnamed(id));
        self.loaders.push(Loader {
            object,
            class: Some(class),
            parent: Some(parent),
            ..Loader::new(label, role, unnamed_module)
        });
        self.set(object, VM_ID, id.raw() + 1);
        self.bind_module(unnamed_module, self.get(object, "unnamedModule"));
        let maker = self.sites().find(|site| {
            !self.is_subtype(class, self.methods[site.method].class) || self.methods[site.method].name != "<init>"
        });
        let cause = Cause { trigger: Trigger::Instruction(NEW), site: maker };
        self.emit_named(self.classes[class].name, Some(class), id, Detail::Loader { parent }, cause);
        id
    }

    /// On JDK 8 a field of that name would be a subclass's own.
    pub(super) fn own_name_of_loader(&self, object: Ref) -> Ref {
        if self.version() == 8 { Ref::NULL } else { self.get(object, "name") }
    }

    /// As HotSpot's messages name a loader.
    pub(super) fn describe_loader(&self, loader: LoaderId) -> String {
        let loader = &self.loaders[loader];
        match (loader.class, self.version()) {
            (None, ..11) => "<bootloader>".to_owned(),
            (None, _) => "'bootstrap'".to_owned(),
            (Some(class), ..11) => self.classes[class].name.to_string(),
            (Some(_), _) => self.string(self.get(loader.object, "nameAndId")),
        }
    }
}
