//! How natives and procedures find classes and call Java.

use crate::classfile::symbol;
use crate::vm::Vm;
use crate::vm::class::State;
use crate::vm::event::Trigger;
use crate::vm::ids::{ClassId, LoaderId, MethodId};
use crate::vm::init::Init;
use crate::vm::procedure::{Flow, Stop};
use crate::vm::value::{Ref, Slot};

impl Vm {
    pub(crate) fn loaded_boot_class(&self, name: &str) -> Option<ClassId> {
        self.loaders[LoaderId::BOOTSTRAP].classes.get(&crate::classfile::Symbol::existing(name)?).copied()
    }

    pub(crate) fn boot_class(&mut self, name: &str) -> Flow<ClassId> {
        self.require_class(LoaderId::BOOTSTRAP, symbol(name), |vm| vm.here(Trigger::Vm))
    }

    pub(crate) fn initialized_boot_class(&mut self, name: &str) -> Flow<ClassId> {
        let class = self.boot_class(name)?;
        match self.classes[class].state {
            State::Initialized => Ok(class),
            State::Initializing(thread) if thread == self.current => Ok(class),
            _ => Err(Stop::need(Init::new(class, self.here(Trigger::Vm)))),
        }
    }

    /// A method that the class declares or inherits, or a `NoSuchMethodError`.
    pub(crate) fn method_named(&self, class: ClassId, name: &str, descriptor: &str) -> Flow<MethodId> {
        self.find_method(class, symbol(name), symbol(descriptor))
            .ok_or_else(|| self.error("java/lang/NoSuchMethodError", self.describe_method(class, name, descriptor)))
    }

    /// The call of the JDK's one static method of this name. `arguments` has one slot for each.
    pub(crate) fn static_call(&mut self, class: &str, name: &str, arguments: &[Slot]) -> Flow<Stop> {
        let class = self.initialized_boot_class(class)?;
        let takes_them = |&method: &MethodId| {
            self.methods[method].name == name && self.methods[method].argument_kinds().count() == arguments.len()
        };
        let method = self.classes[class].methods().find(takes_them);
        Ok(Stop::Call(method.ok_or_else(|| self.error("java/lang/NoSuchMethodError", name))?, arguments.to_vec()))
    }

    /// The call of a method that `class` declares, as the receiver's class overrides it.
    pub(crate) fn virtual_call(
        &self,
        class: ClassId,
        (name, descriptor): (&str, &str),
        receiver: Ref,
        arguments: &[Slot],
    ) -> Flow<Stop> {
        let declared = self.method_named(class, name, descriptor)?;
        let method = self.select(declared, self.dispatch_of(declared), receiver)?;
        Ok(Stop::Call(method, [&[receiver.into()], arguments].concat()))
    }

    /// For a native: makes an instance of an initialised class, and finishes with it.
    pub(crate) fn construct(&mut self, class: ClassId, descriptor: &str, arguments: &[Slot]) -> Flow<Stop> {
        let (object, call) = self.constructor_call(class, descriptor, arguments)?;
        Ok(call.then_keeping(object, move |_, outcome| Ok(outcome.map(|_| object.into())?)))
    }

    /// A new instance, and the call of its constructor.
    pub(crate) fn constructor_call(
        &mut self,
        class: ClassId,
        descriptor: &str,
        arguments: &[Slot],
    ) -> Flow<(Ref, Stop)> {
        let constructor = self.method_named(class, "<init>", descriptor)?;
        let object = self.new_object(class);
        Ok((object, Stop::Call(constructor, [&[object.into()], arguments].concat())))
    }

    /// For a native: throws a new exception of the JDK, made by this constructor.
    pub(crate) fn throw_new(&mut self, class: &str, descriptor: &str, arguments: &[Slot]) -> Flow<Stop> {
        let class = self.initialized_boot_class(class)?;
        Ok(self.construct(class, descriptor, arguments)?.then(|vm, outcome| Err(vm.throw(outcome?.to()))))
    }
}
