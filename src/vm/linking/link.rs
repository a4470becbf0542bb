//! Linking one class, in HotSpot's order: its supertypes, then verification, preparation and its method tables.

use super::literal;
use crate::classfile::{Access, Constant, Symbol, symbol};
use crate::vm::Vm;
use crate::vm::class::State;
use crate::vm::clue::Fault;
use crate::vm::event::{Cause, Detail, Phase, Site, Trigger};
use crate::vm::format::Rejection;
use crate::vm::ids::ClassId;
use crate::vm::procedure::{Activity, Flow, Outcome, Procedure, Stop};
use crate::vm::value::Slot;
use crate::vm::verifier::{Hierarchy, Interruption, Objection, Verifier};

#[derive(Clone)]
pub struct Link {
    class: ClassId,
    cause: Cause,
    /// The one that has been announced, and is to be done.
    phase: Option<Phase>,
    verifier: Option<Box<Verifier>>,
}

impl Link {
    pub fn new(class: ClassId, cause: Cause) -> Link {
        Link { class, cause, phase: None, verifier: None }
    }

    fn link_supertypes(&self, vm: &Vm) -> Flow<()> {
        let class = &vm.classes[self.class];
        if let Some(failed) = vm.erroneous_supertype(self.class) {
            return Err(vm
                .error("java/lang/NoClassDefFoundError", vm.classes[failed].binary_name())
                .about(Fault::Erroneous(failed)));
        }
        let because = |trigger| Cause { trigger, ..self.cause };
        class.superclass.map_or(Ok(()), |superclass| vm.link(superclass, because(Trigger::Superclass(class.name))))?;
        class
            .interfaces
            .iter()
            .try_for_each(|&interface| vm.link(interface, because(Trigger::Superinterface(class.name))))
    }

    fn verify(&mut self, vm: &mut Vm) -> Flow<()> {
        let verifier = self.verifier.get_or_insert_with(|| Box::new(Verifier::new(vm.version())));
        loop {
            let class = &vm.classes[self.class];
            let own_name = symbol(&class.file.name().unwrap_or_default());
            match verifier.run(&class.file, &View { vm, class: self.class, own_name }) {
                Ok(()) => return Ok(()),
                Err(Interruption::Rejected(Rejection { error, message })) => {
                    let Objection { method, offset, mismatch } = verifier.objection();
                    let error = vm.error(error, message);
                    let Some(method) = class.methods().nth(method) else { return Err(error) };
                    return Err(error.about(Fault::Unverifiable { site: Site { method, offset }, mismatch }));
                }
                Err(Interruption::Needs { class: name, method }) => {
                    let trigger = class.methods().nth(method.into()).map_or(Trigger::Vm, Trigger::Verifying);
                    vm.require_class(class.loader, name, |_| Cause { trigger, ..self.cause })?;
                }
            }
        }
    }
}

impl Procedure for Link {
    fn resume(&mut self, vm: &mut Vm, outcome: Outcome) -> Flow {
        outcome?;
        // Loaders run during verification, so another thread, or this one further in, may have got ahead.
        match (self.phase, vm.classes[self.class].state) {
            (None, _) => self.link_supertypes(vm)?,
            (Some(Phase::Verify), State::Loaded) => {
                self.verify(vm)?;
                vm.classes[self.class].state = State::Verified;
            }
            (Some(Phase::Prepare), State::Loaded | State::Verified) => vm.prepare(self.class),
            (Some(Phase::Tables), State::Prepared) => {
                vm.build_tables(self.class)?;
                vm.classes[self.class].state = State::Linked;
            }
            _ => {}
        }
        let phase = match vm.classes[self.class].state {
            State::Loaded if vm.needs_verification(self.class) => Phase::Verify,
            State::Loaded | State::Verified => Phase::Prepare,
            State::Prepared => Phase::Tables,
            _ => return Ok(Slot::VOID),
        };
        self.phase = Some(phase);
        vm.emit(self.class, Detail::Link(phase), self.cause);
        Err(Stop::Yield)
    }

    fn activity(&self) -> Activity {
        Activity::Link { class: self.class, phase: self.phase }
    }
}

impl Vm {
    /// On JDK 8, the one that linking the class would come upon.
    pub(in crate::vm) fn erroneous_supertype(&self, id: ClassId) -> Option<ClassId> {
        let class = Some(&self.classes[id]).filter(|class| self.version() == 8 && !class.is_linked())?;
        class
            .superclass
            .iter()
            .chain(class.interfaces.iter())
            .copied()
            .find(|&supertype| self.classes[supertype].state == State::Erroneous)
    }

    fn needs_verification(&self, id: ClassId) -> bool {
        let class = &self.classes[id];
        let is_needed_to_verify = matches!(
            class.name.as_str(),
            "java/lang/Object" | "java/lang/Class" | "java/lang/String" | "java/lang/Throwable"
        );
        self.distrusts(class.loader) && !is_needed_to_verify && !self.is_magic_accessor(id)
    }

    /// Static fields are zero already. HotSpot gives constants their values before step 6, and programs can tell.
    fn prepare(&mut self, class: ClassId) {
        let file = self.classes[class].file.clone();
        for (id, member) in
            self.classes[class].fields().zip(&file.fields).filter(|(_, member)| member.flags.contains(Access::STATIC))
        {
            let value = match file
                .index_attribute(member.attributes, "ConstantValue")
                .and_then(|index| file.pool.get(index))
            {
                Some(Constant::String(text)) => self.intern_utf8(file.pool.utf8_bytes(text).unwrap_or_default()).into(),
                Some(constant) if let Some((_, value)) = literal(constant) => value,
                _ => continue,
            };
            let field = self.fields[id];
            self.heap.store(self.static_address(&field), field.kind, value);
            self.fields[id].is_assigned = true;
        }
        self.classes[class].state = State::Prepared;
    }
}

struct View<'a> {
    vm: &'a Vm,
    class: ClassId,
    /// A hidden class goes by the name in its file.
    own_name: Symbol,
}

impl Hierarchy for View<'_> {
    type Class = ClassId;

    fn current(&self) -> ClassId {
        self.class
    }

    fn find(&self, name: Symbol) -> Option<ClassId> {
        let loader = &self.vm.loaders[self.vm.classes[self.class].loader];
        if name == self.own_name { Some(self.class) } else { loader.classes.get(&name).copied() }
    }

    fn name(&self, class: ClassId) -> Symbol {
        if class == self.class { self.own_name } else { self.vm.classes[class].name }
    }

    fn superclass(&self, class: ClassId) -> Option<ClassId> {
        self.vm.classes[class].superclass
    }

    fn is_interface(&self, class: ClassId) -> bool {
        self.vm.classes[class].is_interface()
    }

    fn member(&self, class: ClassId, name: Symbol, descriptor: Symbol) -> Option<(ClassId, Access)> {
        let vm = self.vm;
        if descriptor.starts_with('(') {
            vm.inherited_method(class, name, descriptor).map(|id| (vm.methods[id].class, vm.methods[id].flags))
        } else {
            vm.find_field(class, name, descriptor).map(|id| (vm.fields[id].class, vm.fields[id].flags))
        }
    }

    fn in_current_package(&self, class: ClassId) -> bool {
        self.vm.classes[class].shares_package_with(&self.vm.classes[self.class])
    }

    fn anonymous_host(&self) -> Option<ClassId> {
        self.vm.anonymous_host(self.class)
    }
}
