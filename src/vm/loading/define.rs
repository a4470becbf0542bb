//! Deriving a class from its bytes (JVMS 5.3.5).

use std::sync::Arc;

use bytes::Bytes;

use super::boot_path::package_of;
use super::{Change, Role};
use crate::classfile::{Access, ClassFile, PoolIndex, Symbol, symbol};
use crate::vm::Vm;
use crate::vm::class::{Class, State};
use crate::vm::clue::{Drift, Fault, Flaw, MemberId};
use crate::vm::config::Verify;
use crate::vm::event::{Cause, Detail, Trigger};
use crate::vm::format::{self, Malformed, Rejection, Rules};

use crate::vm::ids::{ClassId, LoaderId};
use crate::vm::procedure::{Activity, Flow, Outcome, Procedure, Stop};
use crate::vm::value::Ref;

const INCOMPATIBLE: &str = "java/lang/IncompatibleClassChangeError";

#[derive(Clone)]
pub struct Definition {
    pub loader: LoaderId,
    pub bytes: Bytes,
    /// What the class must be called, in internal form. A hidden class takes this name, whatever its file says.
    pub name: Option<Symbol>,
    pub source: Option<Symbol>,
    pub protection_domain: Ref,
    pub hidden: Option<Hidden>,
    pub changes: Vec<Change>,
}

/// What is particular to a hidden class, or to an anonymous one before JDK 15.
#[derive(Clone, Copy)]
pub struct Hidden {
    pub host: ClassId,
    /// The host of the nest that it joins.
    pub nest_host: Option<ClassId>,
    pub is_weakly_held: bool,
    pub class_data: Ref,
    /// An `Object[]` of what stands in for entries of the pool.
    pub patches: Ref,
}

/// Its outcome is the class's mirror.
#[derive(Clone)]
struct Define {
    definition: Definition,
    file: Arc<ClassFile>,
    name: Symbol,
    /// What is thrown once the interfaces are loaded.
    flaw: Option<Rejection>,
    /// Once it has been made, and only its loader remains to be told.
    mirror: Ref,
}

impl Definition {
    pub fn new(loader: LoaderId, bytes: Bytes) -> Definition {
        Definition {
            loader,
            bytes,
            name: None,
            source: None,
            protection_domain: Ref::NULL,
            hidden: None,
            changes: Vec::new(),
        }
    }

    pub(super) fn roots(&self) -> Vec<Ref> {
        let hidden = self.hidden.iter().flat_map(|hidden| [hidden.class_data, hidden.patches]);
        hidden.chain([self.protection_domain]).collect()
    }

    fn refusal(&self, file: &ClassFile, flaw: Flaw) -> Fault {
        let name = self.name.unwrap_or_else(|| symbol(&file.name().unwrap_or_default()));
        Fault::Refused { name, loader: self.loader, source: self.source, flaw }
    }

    fn reject(&self, vm: &Vm, file: &ClassFile, rejection: &Rejection) -> Stop {
        let flaw = match rejection.error {
            format::UNSUPPORTED_VERSION => Flaw::Version { major: file.major_version, minor: file.minor_version },
            format::NO_CLASS_DEFINITION if let Ok(name) = file.name() => Flaw::Name(symbol(&name)),
            _ => Flaw::Format,
        };
        vm.error(rejection.error, &rejection.message).about(self.refusal(file, flaw))
    }
}

impl Procedure for Define {
    fn resume(&mut self, vm: &mut Vm, outcome: Outcome) -> Flow {
        outcome?;
        if !self.mirror.is_null() {
            return Ok(self.mirror.into());
        }
        let (loader, name) = (self.definition.loader, self.name);
        if vm.is_defining(loader, name) && self.definition.hidden.is_none() {
            return Err(vm.circularity(loader, name));
        }
        let (superclass, interfaces) = self.load_supertypes(vm)?;
        // While an agent's code ran, another thread may have had the bootstrap loader find the same class.
        if loader == LoaderId::BOOTSTRAP
            && let Some(&class) = vm.loaders[loader].classes.get(&name)
            && vm.load_under_way(&name).is_some()
        {
            return Ok(vm.classes[class].mirror.into());
        }
        let class = vm.create_class(&self.definition, self.file.clone(), name, superclass, interfaces);
        vm.keep_changes(class, &self.definition.changes);
        self.mirror = vm.classes[class].mirror;
        let checked = vm.check_supertypes(class);
        let is_sound = checked.is_ok();
        let recorded =
            checked.and_then(|()| if self.definition.hidden.is_some() { Ok(()) } else { vm.record_definition(class) });
        if recorded.is_ok() {
            vm.loaders[loader].defined.push(class);
        } else {
            vm.classes[class].state = State::Refused;
        }
        if is_sound {
            vm.report_load(class, name);
        }
        recorded?;
        if loader == LoaderId::BOOTSTRAP || vm.classes[class].is_weakly_held {
            return Err(Stop::Yield);
        }
        let add_class = ("addClass", "(Ljava/lang/Class;)V");
        Err(vm.virtual_call(vm.known.class_loader, add_class, vm.loaders[loader].object, &[self.mirror.into()])?)
    }

    fn activity(&self) -> Activity {
        Activity::Define { name: self.name, loader: self.definition.loader }
    }

    fn roots(&self) -> Vec<Ref> {
        [self.definition.roots(), vec![self.mirror]].concat()
    }
}

impl Define {
    /// HotSpot asks for the interfaces first.
    fn load_supertypes(&self, vm: &mut Vm) -> Flow<(Option<ClassId>, Vec<ClassId>)> {
        let binary_name = || self.name.replace('/', ".");
        let load = |vm: &mut Vm, index: PoolIndex, trigger: Trigger| {
            let name = symbol(&self.file.pool.class_name(index).unwrap_or_default());
            vm.require_class(self.definition.loader, name, |vm| Cause { trigger, ..vm.load_cause(self.name).1 })
        };
        let wrong_kind = |class| self.definition.refusal(&self.file, Flaw::Changed(class, Drift::Kind));
        let mut interfaces = Vec::new();
        for &index in &self.file.interfaces {
            let interface = load(vm, index, Trigger::Superinterface(self.name))?;
            if !vm.classes[interface].is_interface() {
                let (class, other) = (binary_name(), vm.classes[interface].binary_name());
                return Err(vm
                    .error(
                        INCOMPATIBLE,
                        match vm.version() {
                            ..11 => "Implementing class".to_owned(),
                            _ => format!(
                                "class {class} can not implement {other}, because it is not an interface ({})",
                                vm.whereabouts(interface, false)
                            ),
                        },
                    )
                    .about(wrong_kind(interface)));
            }
            interfaces.push(interface);
        }
        if let Some(rejection) = &self.flaw {
            return Err(self.definition.reject(vm, &self.file, rejection));
        }
        let superclass = (self.file.super_class.0 != 0)
            .then(|| load(vm, self.file.super_class, Trigger::Superclass(self.name)))
            .transpose()?;
        if let Some(id) = superclass.filter(|&id| vm.classes[id].is_interface()) {
            let message =
                format!("class {} has interface {} as super class", binary_name(), vm.classes[id].binary_name());
            return Err(vm.error(INCOMPATIBLE, message).about(wrong_kind(id)));
        }
        Ok((superclass, interfaces))
    }
}

impl Vm {
    /// As `define`, once agents have had their say.
    pub(super) fn derive(&mut self, definition: Definition) -> Stop {
        let role = self.loaders[definition.loader].role;
        let rules = Rules {
            java_version: self.version(),
            enable_preview: self.config.enable_preview,
            strict: self.distrusts(definition.loader),
        };
        let parse = if role == Role::Platform { format::parse_trusted } else { format::parse };
        let expected_name = definition.name.filter(|_| definition.hidden.is_none());
        let (file, flaw) =
            match parse(definition.bytes.clone(), expected_name.as_deref(), rules).map_err(|boxed| *boxed) {
                Ok(file) => (Arc::new(file), None),
                Err(Malformed { rejection, file }) if file.interfaces.is_empty() => {
                    return definition.reject(self, &file, &rejection);
                }
                Err(Malformed { rejection, file }) => (Arc::new(file), Some(rejection)),
            };
        let name = definition.name.unwrap_or_else(|| symbol(&file.name().unwrap_or_default()));
        let may_be_core = role == Role::Bootstrap || (role == Role::Platform && self.version() > 8);
        if name.starts_with("java/") && !may_be_core && definition.hidden.is_none() {
            let package = package_of(&name).replace('/', ".");
            let message = match self.version() {
                8 => format!("Prohibited package name: {package}"),
                _ => format!(
                    "Class loader (instance of): {} tried to load prohibited package name: {package}",
                    self.describe_loader(definition.loader)
                ),
            };
            return self.error("java/lang/SecurityException", message);
        }
        Stop::need(Define { definition, file, name, flaw, mirror: Ref::NULL })
    }

    /// Whether this thread is still loading the supertypes of such a class.
    pub(super) fn is_defining(&self, loader: LoaderId, name: Symbol) -> bool {
        !self.loaders[loader].classes.contains_key(&name)
            && self.thread().activities().any(|activity| activity == Activity::Define { name, loader })
    }

    pub(super) fn circularity(&self, loader: LoaderId, name: Symbol) -> Stop {
        self.error("java/lang/ClassCircularityError", name.as_str()).about(Fault::Refused {
            name,
            loader,
            source: None,
            flaw: Flaw::Circular,
        })
    }

    fn refusal(&self, id: ClassId, flaw: Flaw) -> Fault {
        let Class { name, loader, source, .. } = self.classes[id];
        Fault::Refused { name, loader, source: Some(source), flaw }
    }

    /// Whether the loader's classes are checked in full, and verified.
    pub(in crate::vm) fn distrusts(&self, loader: LoaderId) -> bool {
        match self.config.verify {
            Verify::None => false,
            Verify::Remote => loader != LoaderId::BOOTSTRAP,
            Verify::All => true,
        }
    }

    fn check_supertypes(&self, id: ClassId) -> Flow<()> {
        let class = &self.classes[id];
        if let Some(parent) = class.superclass.filter(|&id| self.classes[id].flags.contains(Access::FINAL)) {
            let superclass = &self.classes[parent];
            return Err(match self.version() {
                ..16 => self.error("java/lang/VerifyError", "Cannot inherit from final class"),
                _ => self.error(
                    INCOMPATIBLE,
                    format!(
                        "class {} cannot inherit from final class {}",
                        class.binary_name(),
                        superclass.binary_name()
                    ),
                ),
            }
            .about(self.refusal(id, Flaw::Changed(parent, Drift::Final))));
        }
        for &supertype in class.superclass.iter().chain(class.interfaces.iter()) {
            let sealed = |error: Stop| error.about(self.refusal(id, Flaw::Changed(supertype, Drift::Sealed)));
            self.check_permitted(id, supertype).map_err(sealed)?;
            self.check_supertype_access(id, supertype)?;
        }
        self.check_final_methods(id)
    }

    fn check_permitted(&self, id: ClassId, supertype: ClassId) -> Flow<()> {
        let (class, sealed) = (&self.classes[id], &self.classes[supertype]);
        let Some(permitted) = self.permitted_subclasses(supertype) else { return Ok(()) };
        let (name, other) = (class.binary_name(), sealed.binary_name());
        let place = |class: &Class, sort: &str, name: &str| {
            let word = if sort == "module" { "loader" } else { "classloader" };
            format!("is in {sort} '{name}' with {word} {}", self.describe_loader(class.loader))
        };
        let reason = if class.module != sealed.module {
            let [one, two] = [class, sealed].map(|class| {
                place(class, "module", self.modules[class.module].name.as_deref().unwrap_or("unnamed module"))
            });
            format!("same module check: subclass {name} {one}, and sealed class {other} {two}")
        } else if !class.flags.contains(Access::PUBLIC) && !class.shares_package_with(sealed) {
            let [one, two] = [class, sealed].map(|class| {
                place(class, "package", if class.package.is_empty() { "unnamed" } else { &class.package })
            });
            format!("same package check: non-public subclass {name} {one}, and sealed class {other} {two}")
        } else if !permitted
            .iter()
            .any(|&index| sealed.file.pool.class_name(index).is_ok_and(|permitted| permitted == *class.name))
        {
            format!("listed permitted subclass check: class {name} is not a permitted subclass of {other}")
        } else {
            return Ok(());
        };
        let relation = match (sealed.is_interface(), class.is_interface()) {
            (false, _) => "inherit from sealed class",
            (true, true) => "extend sealed interface",
            (true, false) => "implement sealed interface",
        };
        Err(self.error(
            INCOMPATIBLE,
            match self.version() {
                ..25 => format!("class {name} cannot {relation} {other}"),
                _ => format!("Failed {reason}"),
            },
        ))
    }

    /// `None` unless the class is sealed.
    pub(in crate::vm) fn permitted_subclasses(&self, class: ClassId) -> Option<Vec<PoolIndex>> {
        let file = &self.classes[class].file;
        file.attribute(file.attributes, "PermittedSubclasses").filter(|_| file.major_version >= 61)?;
        file.index_list(file.attributes, "PermittedSubclasses").ok()
    }

    fn check_final_methods(&self, id: ClassId) -> Flow<()> {
        let class = &self.classes[id];
        if !self.distrusts(class.loader) {
            return Ok(());
        }
        let inherited = class.ancestors.iter().rev().skip(1).flat_map(|&ancestor| self.classes[ancestor].methods());
        for (overridden, method) in inherited
            .map(|method| (method, &self.methods[method]))
            .filter(|(_, method)| method.flags.contains(Access::FINAL) && method.is_virtual())
        {
            let own =
                self.declared_method(id, method.name, method.descriptor).filter(|&own| self.methods[own].is_virtual());
            if own.is_some() && self.can_override(id, method) {
                let (name, ancestor, signature) = (
                    class.binary_name(),
                    self.classes[method.class].binary_name(),
                    format!("{}{}", method.name, method.descriptor),
                );
                return Err(match self.version() {
                    8 => self.error(
                        "java/lang/VerifyError",
                        format!("class {name} overrides final method {}.{}", method.name, method.descriptor),
                    ),
                    9..16 => self.error(
                        "java/lang/VerifyError",
                        format!("class {name} overrides final method {ancestor}.{signature}"),
                    ),
                    _ => {
                        self.error(INCOMPATIBLE, format!("class {name} overrides final method {ancestor}.{signature}"))
                    }
                }
                .about(
                    self.refusal(id, Flaw::Changed(method.class, Drift::FinalMember(MemberId::Method(overridden)))),
                ));
            }
        }
        Ok(())
    }

    fn record_definition(&mut self, id: ClassId) -> Flow<()> {
        let class = &self.classes[id];
        if !self.loaders[class.loader].classes.contains_key(&class.name) {
            return self.record_initiation(class.loader, id);
        }
        let loader = self.describe_loader(class.loader);
        Err(self
            .error(
                "java/lang/LinkageError",
                match self.version() {
                    ..11 => format!(
                        "loader (instance of  {loader}): attempted  duplicate class definition for name: \"{}\"",
                        class.name
                    ),
                    _ => {
                        let (kind, whereabouts) = (self.kind_of_class(id), self.whereabouts(id, true));
                        format!(
                            "loader {loader} attempted duplicate {kind} definition for {}. ({whereabouts})",
                            class.binary_name()
                        )
                    }
                },
            )
            .about(self.refusal(id, Flaw::Duplicate)))
    }

    fn report_load(&mut self, id: ClassId, name: Symbol) {
        let (initiator, cause) = self.load_cause(name);
        let class = &self.classes[id];
        let detail =
            Detail::Load { initiator: initiator.unwrap_or(class.loader), refused: class.state == State::Refused };
        self.note_definition(class.loader, name);
        self.emit(id, detail, cause);
        if self.config.class_log.loads {
            let (name, source) = (self.classes[id].binary_name(), self.classes[id].source);
            self.log("load", &format!("Loaded {name} from {source}"), &format!("{name} source: {source}"));
        }
    }
}
