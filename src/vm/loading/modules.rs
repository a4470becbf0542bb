//! Run-time modules (JVMS 5.3.6), as the JDK's `Module` defines them to the VM.

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::classfile::{Access, Symbol, symbol};
use crate::vm::Vm;
use crate::vm::heap::identity_hash;
use crate::vm::ids::{ClassId, LoaderId, ModuleId};
use crate::vm::jdk::VM_ID;
use crate::vm::value::Ref;

pub(super) const BOOT_UNNAMED: ModuleId = ModuleId::from_raw_unchecked(1);

#[derive(Clone)]
pub struct Module {
    /// `None` for a loader's unnamed module.
    pub name: Option<Symbol>,
    pub version: Option<Symbol>,
    pub location: Option<Symbol>,
    pub loader: LoaderId,
    pub(in crate::vm) object: Ref,
    pub(in crate::vm) is_open: bool,
    /// `None` stands for all unnamed modules.
    pub(in crate::vm) reads: FxHashSet<Option<ModuleId>>,
    /// Each package with those that it is exported to, unless that is everyone. `None` as in `reads`.
    pub(in crate::vm) qualified_exports: FxHashMap<Symbol, Vec<Option<ModuleId>>>,
    pub(in crate::vm) exports: FxHashSet<Symbol>,
}

impl Module {
    /// `java.base`, and the bootstrap loader's unnamed module.
    pub(in crate::vm) fn first() -> IndexVec<ModuleId, Module> {
        let unnamed = Module::unnamed(LoaderId::BOOTSTRAP);
        index_vec![Module { name: Some(symbol("java.base")), ..unnamed.clone() }, unnamed]
    }

    pub(in crate::vm) fn unnamed(loader: LoaderId) -> Module {
        let (reads, qualified_exports, exports) = Default::default();
        Module {
            name: None,
            version: None,
            location: None,
            loader,
            object: Ref::NULL,
            is_open: false,
            reads,
            qualified_exports,
            exports,
        }
    }
}

impl Vm {
    /// `None` for null.
    pub(in crate::vm) fn module_of(&self, object: Ref) -> Option<ModuleId> {
        Some(ModuleId::from_raw(self.get::<u32>(object, VM_ID).checked_sub(1)?))
            .filter(|&id| id < self.modules.next_idx())
    }

    pub(in crate::vm) fn bind_module(&mut self, module: ModuleId, object: Ref) {
        self.modules[module].object = object;
        self.set(object, VM_ID, module.raw() + 1);
    }

    /// Why the loader cannot have such a module.
    pub(in crate::vm) fn module_conflict(&self, loader: LoaderId, name: Symbol, packages: &[Symbol]) -> Option<String> {
        // The JDK checks the boot layer itself.
        let definer = self.boot_path.has_module_system.then_some(&self.loaders[loader])?;
        if self.modules.iter().any(|module| module.loader == loader && module.name == Some(name)) {
            return Some(format!("Module {name} is already defined"));
        }
        packages.iter().find_map(|package| {
            let place = match definer.packages.get(package).and_then(|&module| self.modules[module].name) {
                Some(other) => format!("another module, {other},"),
                None => definer
                    .defined
                    .iter()
                    .any(|&class| self.classes[class].package == *package)
                    .then(|| "the unnamed module".to_owned())?,
            };
            Some(format!("Package {package} for module {name} is already in {place} defined to the class loader"))
        })
    }

    pub(in crate::vm) fn define_module(&mut self, module: Module, packages: &[Symbol]) {
        let (loader, object) = (module.loader, module.object);
        let is_java_base = loader == LoaderId::BOOTSTRAP && module.name == self.modules[ModuleId::JAVA_BASE].name;
        let id = if is_java_base { ModuleId::JAVA_BASE } else { self.modules.push(Module::unnamed(loader)) };
        self.modules[id] = module;
        self.bind_module(id, object);
        self.loaders[loader].packages.extend(packages.iter().map(|&package| (package, id)));
        if is_java_base {
            self.fill_all_mirrors();
        }
    }

    pub fn can_read(&self, reader: ModuleId, other: ModuleId) -> bool {
        let reader = &self.modules[reader];
        reader.name.is_none()
            || other == ModuleId::JAVA_BASE
            || reader.reads.contains(&Some(other))
            || (self.modules[other].name.is_none() && reader.reads.contains(&None))
    }

    /// Why the module system keeps a public class from another, in HotSpot's words.
    pub(in crate::vm) fn module_barrier(&self, from: ClassId, to: ClassId) -> Option<String> {
        let (user, used) = (&self.classes[from], &self.classes[to]);
        let (reader, exporter) = (&self.modules[user.module], &self.modules[used.module]);
        if user.module == used.module || self.version() == 8 || !self.boot_path.has_module_system {
            return None;
        }
        let reads = self.can_read(user.module, used.module);
        let is_exported_to = |targets: &Vec<Option<ModuleId>>| {
            targets.contains(&Some(user.module)) || (reader.name.is_none() && targets.contains(&None))
        };
        let exports = exporter.name.is_none()
            || exporter.is_open
            || exporter.exports.contains(&used.package)
            || exporter.qualified_exports.get(&used.package).is_some_and(is_exported_to);
        if reads && exports {
            return None;
        }
        let [reader, exporter] = [reader, exporter].map(|module| match module.name {
            Some(name) => format!("module {name}"),
            None => format!("unnamed module @{:#x}", identity_hash(module.object)),
        });
        let reason = match reads {
            false => format!("{reader} does not read {exporter}"),
            true => format!("{exporter} does not export {} to {reader}", used.package.replace('/', ".")),
        };
        Some(format!(
            "class {} (in {reader}) cannot access class {} (in {exporter}) because {reason}",
            user.binary_name(),
            used.binary_name()
        ))
    }

    /// As HotSpot's messages have it: `A is in unnamed module of loader 'app'`.
    pub(in crate::vm) fn whereabouts(&self, class: ClassId, with_parent: bool) -> String {
        format!("{} is in {}", self.classes[class].binary_name(), self.module_and_loader(class, with_parent))
    }

    pub(in crate::vm) fn whereabouts_of_both(&self, first: ClassId, second: ClassId, with_parent: bool) -> String {
        let (one, other) = (&self.classes[first], &self.classes[second]);
        if one.module == other.module && !with_parent {
            return format!(
                "{} and {} are in {}",
                one.binary_name(),
                other.binary_name(),
                self.module_and_loader(second, false)
            );
        }
        format!("{}; {}", self.whereabouts(first, with_parent), self.whereabouts(second, with_parent))
    }

    fn module_and_loader(&self, class: ClassId, with_parent: bool) -> String {
        let class = &self.classes[class];
        let (module, loader) = (&self.modules[class.module], &self.loaders[class.loader]);
        let is_of_jdk = module.location.is_some_and(|location| location.starts_with("jrt:/"));
        let module = match (module.name, module.version.filter(|_| !is_of_jdk)) {
            (None, _) => "unnamed module".to_owned(),
            (Some(name), None) => format!("module {name}"),
            (Some(name), Some(version)) => format!("module {name}@{version}"),
        };
        let parent = loader.parent.filter(|_| with_parent && !loader.is_built_in());
        let parent =
            parent.map(|parent| format!(", parent loader {}", self.describe_loader(parent))).unwrap_or_default();
        format!("{module} of loader {}{parent}", self.describe_loader(class.loader))
    }

    /// As HotSpot's messages have it.
    pub(in crate::vm) fn kind_of_class(&self, class: ClassId) -> &'static str {
        match self.classes[class].flags {
            flags if flags.contains(Access::INTERFACE) => "interface",
            flags if flags.contains(Access::ABSTRACT) => "abstract class",
            _ => "class",
        }
    }
}
