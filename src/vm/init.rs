//! Initialisation (JVMS 5.5), in the eleven steps that HotSpot numbers.

use crate::classfile::Access;
use crate::vm::Vm;
use crate::vm::class::State;
use crate::vm::clue::Fault;
use crate::vm::config::HoldPoint;
use crate::vm::event::{Cause, Detail, Trigger};
use crate::vm::ids::ClassId;
use crate::vm::linking::Link;
use crate::vm::procedure::{Activity, Flow, Outcome, Procedure, Stop, Thrown};
use crate::vm::threads::Blocker;
use crate::vm::value::{Ref, Slot};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    /// Take the class's initialisation lock.
    Lock = 1,
    /// Another thread is initialising it: wait.
    Wait,
    /// This thread is initialising it: return at once, with the class unfinished.
    Reenter,
    /// It is initialised: return.
    AlreadyDone,
    /// It is erroneous: throw `NoClassDefFoundError`.
    AlreadyFailed,
    /// Mark it as being initialised by this thread, and release the lock.
    Claim,
    /// Initialise the superclass, then the superinterfaces that declare default methods. If one fails, go to 11.
    Supertypes,
    /// Run `<clinit>`.
    Run,
    /// Mark it initialised, and wake the waiters.
    Finish,
    /// `<clinit>` threw: wrap what is not an `Error` in `ExceptionInInitializerError`.
    Wrap,
    /// Mark it erroneous, wake the waiters, and throw.
    Fail,
}

impl Step {
    pub const ALL: [Step; 11] = {
        use Step::*;
        [Lock, Wait, Reenter, AlreadyDone, AlreadyFailed, Claim, Supertypes, Run, Finish, Wrap, Fail]
    };

    pub fn number(self) -> u8 {
        self as u8
    }
}

const INITIALIZER_ERROR: &str = "java/lang/ExceptionInInitializerError";

#[derive(Clone)]
pub struct Init {
    class: ClassId,
    cause: Cause,
    step: Option<Step>,
    /// Whether the step's call or request has been made, so that the next outcome is its own.
    has_acted: bool,
    supertypes_done: usize,
    /// Whether an erroneous supertype keeps the class from being linked.
    is_doomed: bool,
    /// What a supertype's initialisation or `<clinit>` threw.
    original: Ref,
    /// What the requester will get.
    error: Ref,
}

impl Procedure for Init {
    fn resume(&mut self, vm: &mut Vm, outcome: Outcome) -> Flow {
        let (class, is_first_turn) = (self.class, !std::mem::replace(&mut self.has_acted, true));
        let next = match self.step {
            None => {
                outcome?;
                self.is_doomed = vm.erroneous_supertype(class).is_some();
                if !self.is_doomed {
                    vm.link(class, self.cause)?;
                }
                Step::Lock
            }
            // JDK 8 cannot even link such a class, so each attempt fails anew, and in the same words.
            Some(Step::Lock) if self.is_doomed => Step::Claim,
            Some(Step::Claim) if self.is_doomed => Step::Supertypes,
            Some(Step::Supertypes) if self.is_doomed => match outcome {
                Ok(_) => return Err(Stop::need(Link::new(class, self.cause))),
                Err(Thrown(exception)) => {
                    self.error = exception;
                    Step::Fail
                }
            },
            Some(Step::Lock | Step::Wait) => match vm.classes[class].state {
                State::Initializing(thread) if thread == vm.current => Step::Reenter,
                State::Initializing(_) if self.step == Some(Step::Wait) => {
                    return Err(vm.block(Blocker::Init(class), None));
                }
                State::Initializing(_) => Step::Wait,
                State::Initialized => Step::AlreadyDone,
                State::Erroneous => Step::AlreadyFailed,
                _ => {
                    vm.classes[class].state = State::Initializing(vm.current);
                    Step::Claim
                }
            },
            Some(Step::Reenter | Step::AlreadyDone | Step::Finish) => return Ok(Slot::VOID),
            Some(Step::AlreadyFailed) => {
                outcome?;
                return Err(vm.refuse_erroneous(class));
            }
            Some(Step::Claim) if vm.unfinished_supertype(class, 0).is_some() => Step::Supertypes,
            Some(Step::Claim) => Step::Run,
            Some(Step::Supertypes) => match (outcome, vm.unfinished_supertype(class, self.supertypes_done)) {
                (Err(Thrown(exception)), _) => {
                    (self.original, self.error) = (exception, exception);
                    self.mark_erroneous(vm)
                }
                (Ok(_), Some((position, supertype, trigger))) => {
                    self.supertypes_done = position + 1;
                    return Err(Stop::need(Init::new(supertype, Cause { trigger, ..self.cause })));
                }
                (Ok(_), None) => Step::Run,
            },
            Some(Step::Run) => match (vm.class_initializer(class).filter(|_| is_first_turn), outcome) {
                (Some(initializer), _) => return Err(Stop::Call(initializer, Vec::new())),
                (None, Ok(_)) => {
                    vm.settle_initialization(class, State::Initialized);
                    Step::Finish
                }
                (None, Err(Thrown(exception))) => {
                    (self.original, self.error) = (exception, exception);
                    Step::Wrap
                }
            },
            Some(Step::Wrap) if is_first_turn && !vm.is_a(self.error, "java/lang/Error") => {
                return Err(vm.raise_wrapping(INITIALIZER_ERROR, self.error));
            }
            Some(Step::Wrap) => {
                self.error = outcome.err().map_or(self.error, |wrapper| wrapper.0);
                self.mark_erroneous(vm)
            }
            Some(Step::Fail) if is_first_turn && vm.version() >= 17 => {
                return Err(vm.record_init_error(class, self.original));
            }
            Some(Step::Fail) => return Err(Stop::Throw(self.error)),
        };
        (self.step, self.has_acted) = (Some(next), false);
        vm.emit(class, Detail::Init(next), self.cause);
        match next {
            Step::Lock => vm.hold_at(HoldPoint::Use, vm.classes[class].name.as_str()),
            Step::Claim => vm.hold_at(HoldPoint::Init, vm.classes[class].name.as_str()),
            _ => false,
        };
        Err(Stop::Yield)
    }

    fn activity(&self) -> Activity {
        Activity::Init { class: self.class, step: self.step }
    }

    fn roots(&self) -> Vec<Ref> {
        vec![self.original, self.error]
    }
}

impl Init {
    pub(super) fn new(class: ClassId, cause: Cause) -> Init {
        Init {
            class,
            cause,
            step: None,
            has_acted: false,
            supertypes_done: 0,
            is_doomed: false,
            original: Ref::NULL,
            error: Ref::NULL,
        }
    }

    fn mark_erroneous(&self, vm: &mut Vm) -> Step {
        // Whoever finds it erroneous is told the cause, and making its summary takes a few calls.
        const TICKS_FOR_THE_SUMMARY: u64 = 1000;
        vm.scheduler.switch_at = vm.scheduler.switch_at.max(vm.tick + TICKS_FOR_THE_SUMMARY);
        vm.settle_initialization(self.class, State::Erroneous);
        Step::Fail
    }
}

impl Vm {
    /// For a use of the class. Step 3 is taken in the open once for each place in another class's code.
    pub(super) fn initialize(&mut self, class: ClassId, cause: impl FnOnce(&Vm) -> Cause) -> Flow<()> {
        let state = self.classes[class].state;
        if state == State::Initialized {
            return Ok(());
        }
        let cause = cause(self);
        let is_news = |vm: &mut Vm| {
            cause.site.is_some_and(|site| vm.methods[site.method].class != class && vm.reentries.insert((site, class)))
        };
        if state == State::Initializing(self.current) && !is_news(self) {
            return Ok(());
        }
        Err(Stop::need(Init::new(class, cause)))
    }

    pub(super) fn link(&self, class: ClassId, cause: Cause) -> Flow<()> {
        if self.classes[class].is_linked() { Ok(()) } else { Err(Stop::need(Link::new(class, cause))) }
    }

    /// The first, from this position on, of those that step 7 is for.
    fn unfinished_supertype(&self, class: ClassId, from: usize) -> Option<(usize, ClassId, Trigger)> {
        let class = Some(&self.classes[class]).filter(|class| !class.is_interface())?;
        let superclass = class.superclass.map(|superclass| (superclass, Trigger::Superclass(class.name)));
        let own_interfaces =
            class.interfaces.iter().flat_map(|&id| self.classes[id].all_interfaces.iter().copied().chain([id]));
        let interfaces = own_interfaces.map(|interface| (interface, Trigger::DefaultMethods(class.name)));
        let is_due = |id: ClassId| {
            let supertype = &self.classes[id];
            supertype.state != State::Initialized && (!supertype.is_interface() || self.declares_default_methods(id))
        };
        let mut supertypes = superclass.into_iter().chain(interfaces).enumerate().skip(from);
        supertypes.find(|(_, (id, _))| is_due(*id)).map(|(position, (id, trigger))| (position, id, trigger))
    }

    pub(super) fn declares_default_methods(&self, interface: ClassId) -> bool {
        self.classes[interface]
            .methods()
            .any(|id| !self.methods[id].flags.intersects(Access::ABSTRACT | Access::STATIC))
    }

    pub fn class_initializer(&self, class: ClassId) -> Option<crate::vm::ids::MethodId> {
        self.declared_method(class, "<clinit>".into(), "()V".into()).filter(|&method| self.methods[method].is_static())
    }

    fn settle_initialization(&mut self, class: ClassId, state: State) {
        self.classes[class].state = state;
        self.wake_all(Blocker::Init(class));
    }

    fn refuse_erroneous(&self, id: ClassId) -> Stop {
        let class = &self.classes[id];
        let message = format!("Could not initialize class {}", class.binary_name());
        self.raise_caused("java/lang/NoClassDefFoundError", Some(message), class.init_error).about(Fault::Erroneous(id))
    }

    /// Keeps a summary of the exception, which holds on to no class loader as the exception itself might.
    fn record_init_error(&mut self, class: ClassId, exception: Ref) -> Stop {
        let message =
            format!("Exception {} [in thread \"{}\"]", self.summary(exception), self.thread_name(self.current));
        let summarize = move |vm: &mut Vm, outcome: Outcome| {
            let summary: Ref = outcome?.to();
            vm.classes[class].init_error = summary;
            let get_trace = ("getStackTrace", "()[Ljava/lang/StackTraceElement;");
            let call = vm.virtual_call(vm.class_of(exception), get_trace, exception, &[])?;
            Err(call.then(move |vm, trace| {
                vm.set(summary, "stackTrace", trace?);
                vm.set(summary, "backtrace", Ref::NULL);
                Ok(Slot::VOID)
            }))
        };
        self.make_exception(INITIALIZER_ERROR, Some(message)).then(summarize).nested()
    }
}
