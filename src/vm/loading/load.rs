//! Asking a loader for a class, and recording it as an initiating loader.

use super::boot_path::Found;
use super::define::Definition;
use super::{Loader, Role};
use crate::classfile::descriptor::{self, Kind};
use crate::classfile::{Symbol, symbol};
use crate::vm::Vm;
use crate::vm::clue::Fault;
use crate::vm::event::Cause;
use crate::vm::ids::{ClassId, LoaderId};
use crate::vm::jdk::DEPENDENCIES;
use crate::vm::procedure::{Activity, Flow, Outcome, Procedure, Stop, Thrown};
use crate::vm::value::{Ref, Slot};

const NOT_FOUND: &str = "java/lang/ClassNotFoundException";
const MOST_DIMENSIONS: usize = 255;

/// What comes of a class that is not found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Missing {
    /// `NoClassDefFoundError`.
    Error,
    /// `ClassNotFoundException`.
    Exception,
    Null,
}

/// Its outcome is the class's mirror.
#[derive(Clone)]
pub struct Load {
    name: Symbol,
    /// What an error names: the class, or the array class that it is the element of.
    wanted: Symbol,
    loader: LoaderId,
    cause: Cause,
    missing: Missing,
    stage: Stage,
}

#[derive(Clone, Copy)]
enum Stage {
    Start,
    /// The bootstrap loader has been asked.
    Search,
    /// The loader is at work, and its monitor is held unless it is parallel capable.
    Answer {
        locked: Ref,
    },
    Failing,
}

impl Procedure for Load {
    fn resume(&mut self, vm: &mut Vm, outcome: Outcome) -> Flow {
        match self.stage {
            Stage::Start if vm.is_defining(self.loader, self.name) => {
                self.stage = Stage::Failing;
                Err(vm.circularity(self.loader, self.name))
            }
            Stage::Start if self.loader == LoaderId::BOOTSTRAP => {
                vm.open_request(self.loader, self.name, self.cause);
                self.stage = Stage::Search;
                Err(Stop::Yield)
            }
            Stage::Start => self.ask_java_loader(vm, outcome),
            Stage::Search => {
                self.stage = Stage::Answer { locked: Ref::NULL };
                let mirror = self.search_boot_path(vm)?;
                self.resume(vm, Ok(mirror.into()))
            }
            Stage::Answer { locked } => {
                self.stage = Stage::Failing;
                if self.loader == LoaderId::BOOTSTRAP {
                    vm.close_request(outcome);
                } else if !locked.is_null() {
                    vm.exit_monitor(locked)?;
                }
                self.take_answer(vm, outcome)
            }
            Stage::Failing => Ok(outcome?),
        }
    }

    fn activity(&self) -> Activity {
        Activity::Load { name: self.name, loader: self.loader, cause: self.cause }
    }
}

impl Load {
    pub fn new(loader: LoaderId, name: Symbol, missing: Missing, cause: Cause) -> Load {
        Load { name, wanted: name, loader, cause, missing, stage: Stage::Start }
    }

    fn search_boot_path(&self, vm: &mut Vm) -> Flow<Ref> {
        if let Some(&class) = vm.loaders[self.loader].classes.get(&self.name) {
            return Ok(vm.classes[class].mirror);
        }
        let mut places = Vec::new();
        let found = vm.find_boot_class(&self.name, &mut places).map_err(|error| vm.fail(error.to_string()))?;
        vm.note_places(places);
        let Some(Found { bytes, source }) = found else { return Ok(Ref::NULL) };
        Err(vm.define(Definition {
            name: Some(self.name),
            source: Some(source),
            ..Definition::new(self.loader, bytes)
        }))
    }

    fn ask_java_loader(&mut self, vm: &mut Vm, outcome: Outcome) -> Flow {
        outcome?;
        if vm.hold_between_loaders(self.loader, self.name) {
            return Err(Stop::Yield);
        }
        let object = vm.loaders[self.loader].object;
        let locked = if vm.get::<Ref>(object, "parallelLockMap").is_null() { object } else { Ref::NULL };
        let name = vm.new_string(&self.name.replace('/', "."));
        let method = ("loadClass", "(Ljava/lang/String;)Ljava/lang/Class;");
        let call = vm.virtual_call(vm.known.class_loader, method, object, &[name.into()])?;
        if !locked.is_null() {
            vm.enter_monitor(locked)?;
        }
        self.stage = Stage::Answer { locked };
        // Another thread may have loaded it while this one waited.
        match vm.loaders[self.loader].classes.get(&self.name) {
            Some(&class) => self.resume(vm, Ok(vm.classes[class].mirror.into())),
            None => Err(call),
        }
    }

    fn take_answer(&self, vm: &mut Vm, outcome: Outcome) -> Flow {
        let cause = match outcome {
            Ok(mirror) => match mirror.to::<Ref>().non_null().map(|mirror| vm.mirrored(mirror)) {
                Some(class) if vm.classes[class].name == self.name => {
                    return vm.record_initiation(self.loader, class).map(|()| mirror);
                }
                _ => Ref::NULL,
            },
            Err(Thrown(exception)) if self.missing == Missing::Error && vm.is_a(exception, NOT_FOUND) => exception,
            Err(thrown) => return Err(thrown.into()),
        };
        let fault = Fault::NoClass { name: self.name, loader: self.loader, cause: self.cause };
        vm.missing(self.wanted, self.missing, cause).map_err(|error| error.about(fault))
    }
}

impl Vm {
    /// The class that the loader gives for this name, an array's included.
    pub(in crate::vm) fn require_class(
        &mut self,
        loader: LoaderId,
        name: Symbol,
        cause: impl FnOnce(&Vm) -> Cause,
    ) -> Flow<ClassId> {
        self.require_class_or(Missing::Error, loader, name, cause)
    }

    /// As `require_class`. `missing` must be one that throws.
    pub(in crate::vm) fn require_class_or(
        &mut self,
        missing: Missing,
        loader: LoaderId,
        wanted: Symbol,
        cause: impl FnOnce(&Vm) -> Cause,
    ) -> Flow<ClassId> {
        let element = wanted.trim_start_matches('[');
        let dimensions = wanted.len() - element.len();
        let name = if dimensions == 0 && !wanted.ends_with(';') {
            Some(wanted)
        } else {
            descriptor::class_name(element).map(symbol)
        };
        let class = match name {
            _ if dimensions > MOST_DIMENSIONS => None,
            Some(name) => match self.loaders[loader].classes.get(&name) {
                // HotSpot passes over the loaders that core reflection makes.
                None if let Loader { role: Role::Reflection, parent: Some(parent), .. } = self.loaders[loader] => {
                    return self.require_class_or(missing, parent, wanted, cause);
                }
                None => return Err(Stop::need(Load { wanted, ..Load::new(loader, name, missing, cause(self)) })),
                class => class.copied(),
            },
            None => Some(Kind::of(element))
                .filter(|kind| element.len() == 1 && !matches!(kind, Kind::Void | Kind::Reference))
                .map(ClassId::primitive),
        };
        let class = class
            .ok_or_else(|| self.missing(wanted, missing, Ref::NULL).err().unwrap_or_else(|| self.null_pointer()))?;
        Ok((0..dimensions).fold(class, |component, _| self.array_class(component)))
    }

    /// The class that a field descriptor, or `V`, names.
    pub(in crate::vm) fn require_type(
        &mut self,
        loader: LoaderId,
        descriptor: &str,
        cause: impl FnOnce(&Vm) -> Cause,
    ) -> Flow<ClassId> {
        match Kind::of(descriptor) {
            Kind::Reference => {
                self.require_class(loader, symbol(descriptor::class_name(descriptor).unwrap_or(descriptor)), cause)
            }
            kind => Ok(ClassId::primitive(kind)),
        }
    }

    fn missing(&self, name: Symbol, missing: Missing, cause: Ref) -> Flow {
        match missing {
            Missing::Error => Err(self.raise_caused("java/lang/NoClassDefFoundError", Some(name.to_string()), cause)),
            Missing::Exception => Err(self.error(NOT_FOUND, name.as_str())),
            Missing::Null => Ok(Slot::from(Ref::NULL)),
        }
    }

    /// Unless a constraint forbids it. If the loader has given another class of that name meanwhile, that one stays.
    pub(super) fn record_initiation(&mut self, loader: LoaderId, class: ClassId) -> Flow<()> {
        let name = self.classes[class].name;
        if self.loaders[loader].classes.contains_key(&name) {
            return Ok(());
        }
        self.meet_constraints(loader, class)?;
        self.loaders[loader].classes.insert(name, class);
        if self.classes[class].loader != loader && !self.is_permanent(class) {
            let object = self.loaders[loader].object;
            let pair = self.array_of(self.known.object, &[self.classes[class].mirror, self.get(object, DEPENDENCIES)]);
            self.set(object, DEPENDENCIES, pair);
        }
        Ok(())
    }
}
