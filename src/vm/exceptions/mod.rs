//! Exceptions that the VM itself throws.

mod backtrace;
mod null_message;

use crate::classfile::symbol;
use crate::vm::Vm;
use crate::vm::clue::{Clue, Fault};
use crate::vm::event::{Detail, Kinds, Trigger};
use crate::vm::ids::ClassId;
use crate::vm::procedure::{Activity, Flow, Outcome, Procedure, Stop};
use crate::vm::value::Ref;

/// More at once than this, and the JDK cannot even make an exception.
const MOST_NESTED_RAISES: usize = 12;

#[derive(Clone)]
struct Raise {
    class: &'static str,
    message: Option<String>,
    cause: Ref,
    constructor: Constructor,
    throws: bool,
    fault: Option<Fault>,
    exception: Ref,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Constructor {
    /// Or the one without parameters, if there is no message.
    Message,
    Cause,
}

impl Procedure for Raise {
    fn resume(&mut self, vm: &mut Vm, outcome: Outcome) -> Flow {
        outcome?;
        if self.exception.is_null() {
            return Err(self.construct(vm)?);
        }
        if !self.cause.is_null() {
            vm.set(self.exception, "cause", self.cause);
        }
        if self.throws { Err(vm.throw_for(self.fault, self.exception)) } else { Ok(self.exception.into()) }
    }

    fn activity(&self) -> Activity {
        Activity::Raise { exception: symbol(self.class) }
    }

    fn roots(&self) -> Vec<Ref> {
        vec![self.cause, self.exception]
    }

    fn blame(&mut self, fault: Fault) {
        self.fault = Some(fault);
    }
}

impl Raise {
    fn new(class: &'static str, message: Option<String>, cause: Ref) -> Raise {
        Raise {
            class,
            message,
            cause,
            constructor: Constructor::Message,
            throws: true,
            fault: None,
            exception: Ref::NULL,
        }
    }

    fn construct(&mut self, vm: &mut Vm) -> Flow<Stop> {
        let under_way = vm
            .thread()
            .activities()
            .take_while(|activity| matches!(activity, Activity::Raise { .. } | Activity::Load { .. }))
            .count();
        if vm.thread().object.is_null() || under_way > MOST_NESTED_RAISES {
            let message = self.message.as_deref().unwrap_or_default();
            return Err(
                vm.fail(format!("the JDK's core classes cannot be used: {} {message}", self.class.replace('/', ".")))
            );
        }
        let class = vm.initialized_boot_class(self.class)?;
        let (exception, call) = match (self.constructor, &self.message) {
            (Constructor::Cause, _) => {
                vm.constructor_call(class, "(Ljava/lang/Throwable;)V", &[std::mem::take(&mut self.cause).into()])?
            }
            (_, None) => vm.constructor_call(class, "()V", &[])?,
            (_, Some(message)) => {
                let message = vm.new_string(message);
                vm.constructor_call(class, "(Ljava/lang/String;)V", &[message.into()])?
            }
        };
        self.exception = exception;
        Ok(call)
    }
}

impl Vm {
    /// Throws a new exception of the JDK.
    pub(super) fn raise(&self, class: &'static str, message: Option<String>) -> Stop {
        self.raise_caused(class, message, Ref::NULL)
    }

    pub(super) fn raise_caused(&self, class: &'static str, message: Option<String>, cause: Ref) -> Stop {
        Stop::need(Raise::new(class, message, cause))
    }

    /// By the constructor that takes only a cause.
    pub(super) fn raise_wrapping(&self, class: &'static str, cause: Ref) -> Stop {
        Stop::need(Raise { constructor: Constructor::Cause, ..Raise::new(class, None, cause) })
    }

    /// Its outcome is the exception, which is not thrown.
    pub(super) fn make_exception(&self, class: &'static str, message: Option<String>) -> Stop {
        Stop::need(Raise { throws: false, ..Raise::new(class, message, Ref::NULL) })
    }

    pub(super) fn error(&self, class: &'static str, message: impl Into<String>) -> Stop {
        self.raise(class, Some(message.into()))
    }

    pub(super) fn null_pointer(&self) -> Stop {
        self.raise("java/lang/NullPointerException", None)
    }

    pub(super) fn class_cast_exception(&self, actual: ClassId, target: ClassId) -> Stop {
        let (from, to) = (self.classes[actual].binary_name(), self.classes[target].binary_name());
        let module = |class: ClassId| {
            let name = self.modules[self.classes[class].module].name.filter(|_| self.version() > 8);
            name.map_or_default(|name| format!("{name}/"))
        };
        let message = match self.version() {
            ..11 => format!("{}{from} cannot be cast to {}{to}", module(actual), module(target)),
            _ => format!(
                "class {from} cannot be cast to class {to} ({})",
                self.whereabouts_of_both(actual, target, false)
            ),
        };
        self.error("java/lang/ClassCastException", message).about(Fault::WrongType { actual, wanted: target })
    }

    pub(super) fn throw(&mut self, exception: Ref) -> Stop {
        self.throw_for(None, exception)
    }

    fn throw_for(&mut self, fault: Option<Fault>, exception: Ref) -> Stop {
        let site = self.sites().next();
        if let Some(site) = site.filter(|_| self.wants(Kinds::THROW) || self.watch.clues) {
            let cause = if self.thread().frames.last().is_some_and(|frame| frame.is_procedure()) {
                self.here(Trigger::Vm)
            } else {
                self.instruction_cause()
            };
            let (class, detail) =
                (self.methods[site.method].class, Detail::Throw { exception: self.class_of(exception) });
            self.emit(class, detail, cause);
            self.give_clue(|vm| Clue::Thrown { event: vm.passing_event(class, detail, cause), exception, fault });
        }
        Stop::Throw(exception)
    }

    pub(super) fn out_of_memory(&mut self, message: &str) -> Stop {
        self.throw_unconstructed("java/lang/OutOfMemoryError", Some(message))
    }

    pub(super) fn stack_overflow(&mut self) -> Stop {
        self.throw_unconstructed("java/lang/StackOverflowError", None)
    }

    /// For when there is no room to run a constructor.
    fn throw_unconstructed(&mut self, name: &str, message: Option<&str>) -> Stop {
        let Some(class) = self.loaded_boot_class(name) else {
            return self.fail(format!("{} while the JDK was starting", name.replace('/', ".")));
        };
        let (exception, message) = (self.new_object(class), self.new_optional_string(message));
        self.set(exception, "detailMessage", message);
        self.fill_in_backtrace(exception);
        self.throw(exception)
    }
}
