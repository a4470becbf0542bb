//! Clues: what an explanation of a fault needs to be told, besides events. The run pauses at each, if they are watched.

use crate::classfile::{Access, Symbol};
use crate::vm::Vm;
use crate::vm::class::{Field, Method};
use crate::vm::event::{Cause, Detail, Event, Site};
use crate::vm::ids::{ClassId, FieldId, LoaderId, MethodId};
use crate::vm::value::{Ref, Slot};

/// Objects in it are good until the VM runs again. Its events are those that a watch could ask for, without a stack.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Clue {
    /// `fault` is there if the VM has made the exception.
    Thrown {
        event: Event,
        exception: Ref,
        fault: Option<Fault>,
    },
    Caught {
        handler: Site,
        exception: Ref,
    },
    /// While its class is initialised, a static field has been read before it was assigned, or has been written.
    Access(Event),
    /// The method has been entered with these first slots.
    Landmark(Landmark, [Slot; 2]),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Landmark {
    /// Of a thread and an exception.
    Uncaught,
    /// An exception is asked for its stack trace, or to print it.
    Reported,
    /// A loader's `close()`.
    Close,
    /// `System.gc()`.
    Collect,
    EndOfThread,
    /// `System.exit`, or a signal.
    Exit,
    /// The last thread that is no daemon has ended.
    Shutdown,
}

/// Why the VM throws an exception.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// An entry of a pool has failed before, with this error.
    Repeated(Ref),
    /// Step 5.
    Erroneous(ClassId),
    NoClass {
        name: Symbol,
        loader: LoaderId,
        cause: Cause,
    },
    /// `Class.forName` has asked no loader, as this is no binary name.
    BadName(Symbol),
    NoMember {
        class: ClassId,
        name: Symbol,
        descriptor: Symbol,
    },
    /// The receiver has no one public method with a body for it.
    NoImplementation {
        method: MethodId,
        receiver: ClassId,
    },
    /// A cast, a store into an array, or a reflective call's argument.
    WrongType {
        actual: ClassId,
        wanted: ClassId,
    },
    /// Each loader has, or is about to have, its own of these classes. `member` is `None` if one is about to.
    Constraint {
        loaders: [LoaderId; 2],
        classes: [ClassId; 2],
        member: Option<Use>,
    },
    /// To a class, unless there is a member.
    NoAccess {
        from: ClassId,
        to: ClassId,
        member: Option<MemberId>,
    },
    /// A class is not what its user was compiled against.
    Changed(ClassId, Drift),
    /// A class cannot be defined.
    Refused {
        name: Symbol,
        loader: LoaderId,
        source: Option<Symbol>,
        flaw: Flaw,
    },
    /// `mismatch` has the names of a class, and of one that it may not be used as.
    Unverifiable {
        site: Site,
        mismatch: Option<[Symbol; 2]>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum MemberId {
    Field(FieldId),
    Method(MethodId),
}

/// A class refers to a member, or overrides it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Use {
    pub user: ClassId,
    pub member: MemberId,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Drift {
    /// It is an interface in place of a class, or the other way round.
    Kind,
    Abstract,
    Final,
    Sealed,
    /// The member is static in place of not, or the other way round.
    Static(MemberId),
    FinalMember(MemberId),
    /// It does not implement this interface.
    Unrelated(ClassId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Flaw {
    /// The file fails the format checks.
    Format,
    Version {
        major: u16,
        minor: u16,
    },
    /// The file holds a class of this other name.
    Name(Symbol),
    Duplicate,
    Circular,
    /// Of a supertype.
    Changed(ClassId, Drift),
}

impl Vm {
    pub fn take_clues(&mut self) -> std::vec::Drain<'_, Clue> {
        self.events.clues.drain(..)
    }

    /// Its class, name, descriptor and flags.
    pub fn parts_of(&self, member: MemberId) -> (ClassId, Symbol, Symbol, Access) {
        match member {
            MemberId::Field(id) => {
                let Field { class, name, descriptor, flags, .. } = self.fields[id];
                (class, name, descriptor, flags)
            }
            MemberId::Method(id) => {
                let Method { class, name, descriptor, flags, .. } = self.methods[id];
                (class, name, descriptor, flags)
            }
        }
    }

    /// The one with which the current thread's top frame is ending.
    pub fn exception_under_way(&self) -> Option<Ref> {
        self.thread().outcome.err().map(|thrown| thrown.0)
    }

    /// For the event of a clue, while the VM is paused at it.
    pub fn with_stack(&self, event: Event) -> Event {
        Event { stack: self.intern_stack(event.thread), ..event }
    }

    pub(super) fn give_clue(&mut self, clue: impl FnOnce(&Vm) -> Clue) {
        if self.watch.clues {
            self.events.clues.push(clue(self));
        }
    }

    pub(super) fn passing_event(&self, id: ClassId, detail: Detail, cause: Cause) -> Event {
        let (class, depth) = (&self.classes[id], self.thread().depth());
        let (seq, tick, thread, name, loader) = (self.events.seq(), self.tick, self.current, class.name, class.loader);
        Event { seq, tick, thread, name, class: Some(id), loader, detail, cause, depth, stack: None }
    }
}
