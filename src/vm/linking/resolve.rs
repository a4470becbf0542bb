//! Resolving an entry of the constant pool on its first use (JVMS 5.4.3).

use super::{Entry, LINKAGE_ERROR};
use crate::classfile::descriptor::Kind;
use crate::classfile::{Constant, PoolIndex, symbol};
use crate::vm::Vm;
use crate::vm::clue::Fault;
use crate::vm::event::{Cause, Detail, Kinds, Site, Trigger};
use crate::vm::ids::{ClassId, LoaderId};
use crate::vm::procedure::{Activity, Flow, Outcome, Procedure, Stop, Thrown};
use crate::vm::value::{Ref, Slot};

/// What is resolved: an entry, which `invokedynamic` resolves anew for each instruction.
#[derive(Clone, Copy)]
pub(super) struct Reference {
    pub class: ClassId,
    pub index: PoolIndex,
    pub call_site: Option<Site>,
    /// Why it is needed, if not for the instruction or the native that is running.
    pub trigger: Option<Trigger>,
}

/// For a resolution that has to wait for something.
#[derive(Clone)]
struct Resolve {
    reference: Reference,
    first: Option<Stop>,
}

impl Procedure for Resolve {
    fn resume(&mut self, vm: &mut Vm, outcome: Outcome) -> Flow {
        if let Some(first) = self.first.take() {
            return Err(first);
        }
        // Another thread may have got there first, and then its result holds.
        if vm.recorded(self.reference) == Entry::Unresolved {
            match outcome {
                Ok(_) => {
                    let entry = vm.work_out(self.reference).map_err(Stop::nested)?;
                    vm.record(self.reference, entry);
                }
                // JDK 8 also wraps what fails before the bootstrap method is called.
                Err(thrown)
                    if self.reference.call_site.is_some()
                        && vm.version() == 8
                        && let wrapping @ Stop::Need(_) = vm.bootstrap_failure(thrown) =>
                {
                    return Err(wrapping);
                }
                Err(Thrown(error)) => {
                    let sticks = vm.is_a(error, LINKAGE_ERROR) && vm.keeps_failure(self.reference);
                    vm.record(self.reference, if sticks { Entry::Failed(error) } else { Entry::Unresolved });
                    return Err(Stop::Throw(error));
                }
            }
        }
        Ok(Slot::VOID)
    }

    fn activity(&self) -> Activity {
        Activity::Resolve { class: self.reference.class, index: self.reference.index }
    }
}

/// A number in the pool.
pub fn literal(constant: Constant) -> Option<(Kind, Slot)> {
    match constant {
        Constant::Integer(value) => Some((Kind::Int, value.into())),
        Constant::Float(value) => Some((Kind::Float, value.into())),
        Constant::Long(value) => Some((Kind::Long, value.into())),
        Constant::Double(value) => Some((Kind::Double, value.into())),
        _ => None,
    }
}

impl Vm {
    #[inline]
    fn recorded(&self, reference: Reference) -> Entry {
        match reference.call_site {
            Some(site) => self.classes[reference.class].call_sites.get(&site).copied().unwrap_or_default(),
            None => self.entry(reference.class, reference.index),
        }
    }

    /// The first to be recorded stays.
    pub(super) fn record(&mut self, reference: Reference, entry: Entry) {
        let Reference { class, index, call_site, .. } = reference;
        if self.recorded(reference) != Entry::Unresolved {
            return;
        }
        // The pool shows the latest of an `InvokeDynamic`'s call sites.
        self.classes[class].call_sites.extend(call_site.map(|site| (site, entry)));
        self.set_entry(class, index, entry);
        // A look-up that fails may be done again without end.
        if entry != Entry::Unresolved || self.resolutions(class).all(|earlier| earlier.index != index) {
            self.note_resolution(class, index);
        }
        if self.wants_for(Kinds::RESOLVE, class) {
            self.emit(class, Detail::Resolve { index, target: entry }, self.resolution_cause(reference));
        }
    }

    /// A member's look-up is simply done again, and fails again.
    fn keeps_failure(&self, reference: Reference) -> bool {
        match self.classes[reference.class].file.pool.get(reference.index) {
            Some(Constant::Field { .. } | Constant::Method { .. } | Constant::InterfaceMethod { .. }) => false,
            Some(Constant::InvokeDynamic { .. }) => self.version() > 8,
            _ => true,
        }
    }

    /// Never `Unresolved` or `Failed`.
    #[inline]
    pub(super) fn resolve(&mut self, reference: Reference) -> Flow<Entry> {
        match self.recorded(reference) {
            // It may be its own argument, so it takes a frame of the Java stack and none of ours.
            Entry::Unresolved
                if matches!(
                    self.classes[reference.class].file.pool.get(reference.index),
                    Some(Constant::Dynamic { .. })
                ) =>
            {
                Err(Stop::need(Resolve { reference, first: None }))
            }
            Entry::Unresolved => {
                let entry = self
                    .work_out(reference)
                    .map_err(|first| Stop::need(Resolve { reference, first: Some(first.nested()) }))?;
                self.record(reference, entry);
                Ok(entry)
            }
            Entry::Failed(error) => Err(self.repeat(error, self.version() >= 17 && reference.call_site.is_none())),
            entry => Ok(entry),
        }
    }

    pub(super) fn resolve_entry(&mut self, class: ClassId, index: PoolIndex) -> Flow<Entry> {
        self.resolve(Reference { class, index, call_site: None, trigger: None })
    }

    /// HotSpot keeps only the class and message of the error, and perhaps of its cause.
    fn repeat(&self, error: Ref, with_cause: bool) -> Stop {
        let summary = |exception: Ref| {
            let class =
                Some(&self.classes[self.class_of(exception)]).filter(|class| class.loader == LoaderId::BOOTSTRAP)?;
            Some((class.name.as_str(), self.optional_string(self.get(exception, "detailMessage"))))
        };
        let Some((class, message)) = summary(error) else { return Stop::Throw(error) };
        let cause = self.get::<Ref>(error, "cause").non_null().filter(|&cause| cause != error && with_cause);
        let Some((cause_class, cause_message)) = cause.and_then(summary) else {
            return self.raise(class, message).about(Fault::Repeated(error));
        };
        let throw = move |vm: &mut Vm, cause: Outcome| {
            Err(vm.raise_caused(class, message.clone(), cause?.to()).about(Fault::Repeated(error)))
        };
        self.make_exception(cause_class, cause_message).then(throw).nested()
    }

    fn work_out(&mut self, reference: Reference) -> Flow<Entry> {
        let Reference { class, index, .. } = reference;
        let file = self.classes[class].file.clone();
        match file.pool.get(index) {
            Some(Constant::Class(name)) => {
                let name = symbol(&file.pool.utf8(name).unwrap_or_default());
                let target =
                    self.require_class(self.classes[class].loader, name, |vm| vm.resolution_cause(reference))?;
                self.ask_security_manager(class, target)?;
                self.check_class_access(class, target)?;
                self.guard_unsafe_if_named(class, target);
                Ok(Entry::Class(target))
            }
            Some(Constant::String(text)) => {
                Ok(Entry::Object(self.intern_utf8(file.pool.utf8_bytes(text).unwrap_or_default())))
            }
            Some(Constant::Field { .. } | Constant::Method { .. } | Constant::InterfaceMethod { .. }) => {
                self.work_out_member(reference)
            }
            Some(Constant::MethodType(descriptor)) => {
                self.method_type(class, &file.pool.utf8(descriptor).unwrap_or_default()).map(Entry::Object)
            }
            Some(Constant::MethodHandle { kind, member }) => Err(self.make_method_handle(reference, kind, member)?),
            Some(Constant::Dynamic { bootstrap, .. } | Constant::InvokeDynamic { bootstrap, .. }) => {
                Err(self.run_bootstrap(reference, bootstrap)?)
            }
            _ => Err(self.wrong_constant(class, index)),
        }
    }

    fn resolution_cause(&self, reference: Reference) -> Cause {
        match reference.trigger {
            Some(trigger) => self.here(trigger),
            None if self.sites().next().is_some_and(|site| self.methods[site.method].is_native()) => self.call_cause(),
            None => self.instruction_cause(),
        }
    }

    /// Only unverified code can get here.
    pub(super) fn wrong_constant(&self, class: ClassId, index: PoolIndex) -> Stop {
        self.error(
            "java/lang/VerifyError",
            format!("Illegal type at constant pool entry {} in class {}", index.0, self.classes[class].binary_name()),
        )
    }

    pub(in crate::vm) fn resolve_class(&mut self, class: ClassId, index: PoolIndex) -> Flow<ClassId> {
        match self.resolve_entry(class, index)? {
            Entry::Class(target) => Ok(target),
            _ => Err(self.wrong_constant(class, index)),
        }
    }

    /// What `ldc` pushes.
    pub(in crate::vm) fn resolve_constant(&mut self, class: ClassId, index: PoolIndex) -> Flow {
        if let Some((_, value)) = self.classes[class].file.pool.get(index).and_then(literal) {
            return Ok(value);
        }
        match self.resolve_entry(class, index)? {
            Entry::Class(target) => Ok(self.classes[target].mirror.into()),
            Entry::Object(object) => Ok(object.into()),
            Entry::Primitive(value) => Ok(value),
            _ => Err(self.wrong_constant(class, index)),
        }
    }
}
