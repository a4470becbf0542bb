//! Procedures: the VM's own work, as state machines that sit on a Java thread's stack.
//!
//! No Rust function re-enters the interpreter. One that cannot go on returns a [`Stop`] that says what must happen
//! first, and is run again afterwards. So it must have had no effect by then, or must keep its state in a
//! [`Procedure`].

use dyn_clone::DynClone;

use crate::classfile::{PoolIndex, Symbol};
use crate::vm::Vm;
use crate::vm::clue::Fault;
use crate::vm::event::{Cause, Phase};
use crate::vm::ids::{ClassId, LoaderId, MethodId};
use crate::vm::init::Step;
use crate::vm::value::{Ref, Slot};

pub type Flow<T = Slot> = Result<T, Stop>;

/// How a call or a procedure ended.
pub type Outcome = Result<Slot, Thrown>;

#[derive(Debug, Clone, Copy)]
pub struct Thrown(pub Ref);

#[derive(Clone)]
pub enum Stop {
    /// Run me again, when the thread next runs. The run may pause in between.
    Yield,
    /// Run this, and then me again. If it throws, a procedure is told, and an instruction or a native throws too.
    Need(Box<dyn Procedure>),
    /// For a native: this finishes my work, and its outcome is mine.
    Become(Box<dyn Procedure>),
    /// As `Need`, for a method. It takes one slot for each argument, the receiver first.
    Call(MethodId, Vec<Slot>),
    Throw(Ref),
}

pub trait Procedure: DynClone + Send {
    /// Takes one step. `outcome` is that of the call or procedure that the last step asked for. It must not collect.
    fn resume(&mut self, vm: &mut Vm, outcome: Outcome) -> Flow;

    fn activity(&self) -> Activity;

    /// The objects that only this procedure may be holding.
    fn roots(&self) -> Vec<Ref> {
        Vec::new()
    }

    /// For one that raises an exception.
    fn blame(&mut self, _: Fault) {}
}

dyn_clone::clone_trait_object!(Procedure);

/// What a procedure is doing, for those who look at the stack.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    Boot,
    /// Finding the main class and calling `main`.
    Launch,
    /// Running a thread, and tidying up after it.
    Thread,
    Load {
        name: Symbol,
        loader: LoaderId,
        cause: Cause,
    },
    Define {
        name: Symbol,
        loader: LoaderId,
    },
    /// `phase` is `None` while the supertypes are linked.
    Link {
        class: ClassId,
        phase: Option<Phase>,
    },
    Resolve {
        class: ClassId,
        index: PoolIndex,
    },
    /// `step` is the last one taken: `None` while the class is linked.
    Init {
        class: ClassId,
        step: Option<Step>,
    },
    /// Making an exception for the VM to throw.
    Raise {
        exception: Symbol,
    },
    /// The rest of a native method or of an instruction.
    Continuation,
}

impl From<Thrown> for Stop {
    fn from(Thrown(exception): Thrown) -> Stop {
        Stop::Throw(exception)
    }
}

pub trait Rest: FnMut(&mut Vm, Outcome) -> Flow + Clone + Send + 'static {}
impl<F: FnMut(&mut Vm, Outcome) -> Flow + Clone + Send + 'static> Rest for F {}

impl Stop {
    pub fn need(procedure: impl Procedure + 'static) -> Stop {
        Stop::Need(Box::new(procedure))
    }

    /// For a native: does this, and then finishes with `rest`, which is resumed as a procedure is.
    pub fn then(self, rest: impl Rest) -> Stop {
        self.then_keeping(Ref::NULL, rest)
    }

    /// As `then`, where `rest` holds an object that is not among the native's arguments.
    pub fn then_keeping(self, kept: Ref, rest: impl Rest) -> Stop {
        Stop::Become(Box::new(Continuation { first: Some(self), kept, rest }))
    }

    /// For an exception that is being raised: says why.
    pub fn about(mut self, fault: Fault) -> Stop {
        if let Stop::Need(procedure) = &mut self {
            procedure.blame(fault);
        }
        self
    }

    /// For a native: does this, and has its outcome.
    pub fn finally(self) -> Stop {
        self.then(|_, outcome| Ok(outcome?))
    }

    /// Turns the rest of a native into something that an instruction or a procedure can wait for.
    pub fn nested(self) -> Stop {
        if let Stop::Become(procedure) = self { Stop::Need(procedure) } else { self }
    }
}

#[derive(Clone)]
struct Continuation<F> {
    first: Option<Stop>,
    kept: Ref,
    rest: F,
}

impl<F: Rest> Procedure for Continuation<F> {
    fn resume(&mut self, vm: &mut Vm, outcome: Outcome) -> Flow {
        match self.first.take() {
            Some(first) => Err(first.nested()),
            None => (self.rest)(vm, outcome),
        }
    }

    fn activity(&self) -> Activity {
        Activity::Continuation
    }

    fn roots(&self) -> Vec<Ref> {
        vec![self.kept]
    }
}
