//! The run loop. Each turn takes one step of the current thread's top frame, and the run can pause after any of them.

use crate::vm::Vm;
use crate::vm::event::Event;
use crate::vm::interpreter::{Frame, FrameFlags};
use crate::vm::procedure::{Outcome, Procedure, Stop, Thrown};
use crate::vm::threads::Status;
use crate::vm::value::Slot;

/// Why [`Vm::run`] came back.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pause {
    /// There are events or clues to take.
    Event,
    /// The current thread is about to execute an instruction that is watched.
    Instruction,
    /// The ticks are used up, or a turn has ended and that is watched.
    Slice,
    /// Every thread is waiting, and some milliseconds have really passed.
    Idle,
    /// See [`Vm::end`].
    Ended,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum End {
    /// What `java` would exit with.
    Exited(i32),
    /// The VM cannot go on, for this reason.
    Failed(String),
}

/// Something that the program asked for and this VM cannot do.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Notice {
    /// That of the last life-cycle event before it.
    pub seq: u64,
    pub text: String,
}

impl Vm {
    /// Runs for at most this many ticks. Events must be taken before it goes any further.
    pub fn run(&mut self, ticks: u64) -> Pause {
        let (limit, mut has_run) = (self.tick.saturating_add(ticks), false);
        loop {
            if !self.events.pending.is_empty() || !self.events.clues.is_empty() {
                return Pause::Event;
            } else if self.end.is_some() {
                return Pause::Ended;
            } else if self.tick >= limit {
                return Pause::Slice;
            }
            let thread = self.thread();
            let top = thread.frames.last().filter(|_| thread.status == Status::Running);
            let ends_turn = std::mem::replace(&mut has_run, true) && top.is_none();
            match top.map(Frame::is_procedure) {
                None if ends_turn && self.watch.turns => return Pause::Slice,
                None => {
                    if !self.schedule() {
                        return Pause::Idle;
                    }
                }
                Some(true) => self.resume_procedure(),
                Some(false) => match thread.outcome {
                    Err(Thrown(exception)) => self.unwind(exception),
                    Ok(_) => {
                        if self.interpret(limit) {
                            return Pause::Instruction;
                        }
                    }
                },
            }
        }
    }

    /// Whether the current thread cannot go on, so that the scheduler acts next.
    pub fn is_between_turns(&self) -> bool {
        self.thread().status != Status::Running || self.thread().frames.is_empty()
    }

    pub fn take_events(&mut self) -> std::vec::Drain<'_, Event> {
        self.events.pending.drain(..)
    }

    pub fn end(&self) -> Option<&End> {
        self.end.as_ref()
    }

    pub(super) fn exit(&mut self, code: i32) -> Stop {
        self.write_back_maps();
        self.end.get_or_insert(End::Exited(code));
        Stop::Yield
    }

    pub(super) fn fail(&mut self, reason: String) -> Stop {
        self.write_back_maps();
        self.end.get_or_insert(End::Failed(reason));
        Stop::Yield
    }

    pub(super) fn notice(&mut self, text: String) {
        if self.notices.iter().all(|notice| notice.text != text) {
            self.notices.push(Notice { seq: self.events.seq(), text });
        }
    }

    fn resume_procedure(&mut self) {
        let thread = self.thread_mut();
        let outcome = std::mem::replace(&mut thread.outcome, Ok(Slot::VOID));
        let mut procedure = thread.procedures.pop().expect("a procedure's frame has a procedure");
        match procedure.resume(self, outcome) {
            Ok(value) => self.finish_procedure(Ok(value)),
            Err(Stop::Throw(exception)) => self.finish_procedure(Err(Thrown(exception))),
            Err(Stop::Become(successor)) => self.thread_mut().procedures.push(successor),
            Err(stop) => {
                self.thread_mut().procedures.push(procedure);
                self.obey(stop);
            }
        }
    }

    fn finish_procedure(&mut self, outcome: Outcome) {
        let thread = self.thread_mut();
        let flags = thread.frames.pop().map(|frame| frame.flags).unwrap_or_default();
        thread.outcome = outcome;
        if let (Ok(value), true) = (outcome, flags.contains(FrameFlags::GIVES_RESULT)) {
            self.complete(value);
        }
    }

    /// Does what the top frame has stopped for.
    pub(super) fn obey(&mut self, stop: Stop) {
        match stop {
            Stop::Yield => {}
            Stop::Need(procedure) => self.push_procedure(procedure, FrameFlags::empty()),
            Stop::Become(procedure) => self.push_procedure(procedure, FrameFlags::GIVES_RESULT),
            Stop::Call(method, arguments) => {
                if let Err(stop) = self.call_from_vm(method, &arguments) {
                    self.obey(stop);
                }
            }
            Stop::Throw(exception) => self.thread_mut().outcome = Err(Thrown(exception)),
        }
    }

    fn push_procedure(&mut self, procedure: Box<dyn Procedure>, flags: FrameFlags) {
        // Constants that depend on themselves nest procedures without any call.
        const ROOM_TO_RAISE: usize = 16;
        if self.thread().frames.len() > self.thread().limits.frames + ROOM_TO_RAISE {
            let overflow = self.stack_overflow();
            return self.obey(overflow);
        }
        let base = self.first_free_slot();
        self.thread_mut().push_procedure(procedure, base, flags);
    }
}
