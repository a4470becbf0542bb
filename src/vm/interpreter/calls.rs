//! Calls, returns and exceptions, on the slow path.

use super::op::{Frame, FrameFlags};
use super::{Catch, Mode, Role};
use crate::classfile::Access;
use crate::classfile::instruction::InvokeKind;
use crate::vm::Vm;
use crate::vm::clue::{Clue, Fault};
use crate::vm::event::{Cause, Detail, Kinds, Site, Trigger};
use crate::vm::ids::MethodId;
use crate::vm::linking::Dispatch;
use crate::vm::procedure::{Flow, Outcome, Stop, Thrown};
use crate::vm::value::{Ref, Slot};

impl Vm {
    pub(super) fn top(&self) -> Frame {
        *self.thread().frames.last().expect("a running thread has a frame")
    }

    pub(super) fn top_mut(&mut self) -> &mut Frame {
        self.thread_mut().frames.last_mut().expect("a running thread has a frame")
    }

    /// A slot of the top frame.
    pub(super) fn slot<T: From<Slot>>(&self, slot: impl Into<u32>) -> T {
        self.thread().slots[(self.top().base + slot.into()) as usize].into()
    }

    pub(super) fn set_slot(&mut self, slot: impl Into<u32>, value: impl Into<Slot>) {
        let index = self.top().base + slot.into();
        self.thread_mut().slots[index as usize] = value.into();
    }

    pub(in crate::vm) fn first_free_slot(&self) -> u32 {
        let top = self.top();
        top.base + if top.is_procedure() { 0 } else { self.form_of(&top).frame_size }
    }

    fn ensure_slots(&mut self, end: usize) {
        let slots = &mut self.thread_mut().slots;
        if slots.len() < end {
            slots.resize(end.max(slots.len() * 2).max(256), Slot::VOID);
        }
    }

    pub(in crate::vm) fn call_from_vm(&mut self, method: MethodId, arguments: &[Slot]) -> Flow<()> {
        let base = self.first_free_slot();
        let mut slot = base as usize;
        self.ensure_slots(slot + 2 * self.methods[method].argument_slots() as usize);
        for (kind, &argument) in self.methods[method].argument_kinds().zip(arguments) {
            self.thread_mut().slots[slot] = argument;
            slot += usize::from(kind.slots());
        }
        self.enter(method, base, None, Dispatch::Direct)
    }

    /// Pushes a frame over the arguments, which start at `base`. `kind` is the instruction's, if one makes the call.
    pub(super) fn enter(
        &mut self,
        method: MethodId,
        base: u32,
        kind: Option<InvokeKind>,
        dispatch: Dispatch,
    ) -> Flow<()> {
        let method = self.behind_handles(method, base)?;
        if self.methods[method].is_abstract() {
            let fault = Fault::NoImplementation { method, receiver: self.methods[method].class };
            return Err(self.abstract_method_error(method, None).about(fault));
        }
        let mut form = self.form(method, Mode::Fast);
        let thread = self.thread();
        let (depth, end) = (thread.frames.len() + 1, (base + form.frame_size) as usize);
        if depth > thread.limits.frames || end > thread.limits.slots {
            return Err(self.stack_overflow());
        }
        if self.is_stepped(self.current, depth, method) || self.has_breakpoint(method) {
            form = self.form(method, Mode::Step);
        }
        self.ensure_slots(end);
        let (probe, is_reported) = (self.methods[method].probe, self.reports_calls(method));
        let cause = (is_reported || probe.is_some())
            .then(|| if kind.is_some() { self.instruction_cause() } else { self.here(Trigger::Vm) });
        let mut flags = FrameFlags::empty();
        flags.set(FrameFlags::CALLED_BY_VM, kind.is_none());
        flags.set(FrameFlags::WATCHED, cause.is_some() || self.may_write_watched_field(method));
        self.thread_mut().frames.push(Frame { method, flags, base, op: form.header });
        if let (Some(cause), true) = (cause, is_reported) {
            self.emit(self.methods[method].class, Detail::Invoke { method, kind, dispatch }, cause);
        }
        if let Some(probe) = probe {
            self.ensure_slots(base as usize + 3);
            let arguments = std::array::from_fn(|index| self.slot(index as u32));
            self.probe_entry(probe, arguments);
        }
        Ok(())
    }

    /// The method itself, unless it is one of those that only pass a call on.
    fn behind_handles(&self, mut method: MethodId, base: u32) -> Flow<MethodId> {
        while let Some(polymorphic) = self.methods[method].polymorphic {
            let arguments = &self.thread().slots[base as usize..][..self.methods[method].argument_slots() as usize];
            let [first, last] =
                [arguments.first(), arguments.last()].map(|slot| slot.map_or(Ref::NULL, |slot| slot.to()));
            method = self.handle_target(polymorphic, first, last)?;
        }
        Ok(method)
    }

    /// Reports the end of the top frame if that is wanted, and otherwise pops it. So the run can pause in between.
    pub(super) fn leave(&mut self, outcome: Outcome) {
        let Frame { method, flags, base, op } = self.top();
        if flags & (FrameFlags::WATCHED | FrameFlags::REPORTED) == FrameFlags::WATCHED {
            self.top_mut().flags |= FrameFlags::REPORTED;
            if let Some(probe) = self.methods[method].probe {
                self.probe_exit(probe, self.slot(0u16), outcome);
            } else if self.may_write_watched_field(method) {
                self.report_unsafe_write(method, outcome);
            }
            if self.reports_calls(method) {
                self.emit(
                    self.methods[method].class,
                    Detail::Return { method, abrupt: outcome.is_err() },
                    self.here(Trigger::Vm),
                );
            }
            return;
        }
        let holds_monitor = matches!(self.code.position(op).role, Role::Instruction | Role::Native | Role::Mark);
        if holds_monitor && self.methods[method].flags.contains(Access::SYNCHRONIZED) {
            // The exception that is under way matters more than one for a monitor that the code has already left.
            let _ = self.exit_monitor(self.slot(self.form_of(&self.top()).stack - 1));
        }
        let thread = self.thread_mut();
        thread.frames.pop();
        thread.outcome = outcome;
        if let (Ok(value), false) = (outcome, flags.contains(FrameFlags::CALLED_BY_VM)) {
            thread.slots[base as usize] = value;
            self.advance();
        }
    }

    /// Gives the top frame's operation its result, and goes on to the next.
    pub(in crate::vm) fn complete(&mut self, value: Slot) {
        self.set_slot(self.code.ops[self.top().op.index()].a, value);
        self.advance();
    }

    pub(super) fn advance(&mut self) {
        let top = self.top_mut();
        top.op = top.op.plus(1);
        self.settle();
    }

    /// A frame never rests among the moves before an instruction, where its operand stack could not be told.
    pub(super) fn settle(&mut self) {
        loop {
            let at = self.top().op;
            let op = self.code.ops[at.index()];
            match self.code.position(at).role {
                Role::Constant => self.set_slot(op.a, op.constant()),
                Role::Moves(count) => {
                    for (target, source) in (0..count).map(|index| op.pair(index)) {
                        self.set_slot(target, self.slot::<Slot>(source));
                    }
                }
                _ => return,
            }
            self.top_mut().op = at.plus(1);
        }
    }

    /// Lets the top frame catch the exception, or ends it (JVMS 2.10).
    pub(in crate::vm) fn unwind(&mut self, exception: Ref) {
        self.top_mut().flags |= FrameFlags::UNWINDING;
        match self.find_catch(exception) {
            Ok(None) => self.leave(Err(Thrown(exception))),
            Ok(Some(catch)) => {
                let form = *self.form_of(&self.top());
                self.set_slot(form.stack, exception);
                self.thread_mut().outcome = Ok(Slot::VOID);
                let top = self.top_mut();
                top.flags -= FrameFlags::UNWINDING;
                top.flags.set_failed_handler(None);
                top.op = form.header.plus(catch.target as usize);
                let handler = Site { method: top.method, offset: catch.handler };
                self.give_clue(|_| Clue::Caught { handler, exception });
                if self.wants(Kinds::CATCH) {
                    let (exception, cause) =
                        (self.class_of(exception), Cause { trigger: Trigger::CatchType, site: Some(handler) });
                    self.emit(self.methods[handler.method].class, Detail::Catch { exception }, cause);
                }
                self.settle();
            }
            Err((handler, resolution)) => {
                let index = self.thread().frames.len() - 1;
                let throw_again = move |vm: &mut Vm, outcome: Outcome| {
                    outcome.inspect_err(|_| vm.thread_mut().frames[index].flags.set_failed_handler(Some(handler)))?;
                    Err(Stop::Throw(exception))
                };
                self.obey(resolution.then_keeping(exception, throw_again).nested());
            }
        }
    }

    /// The error is a handler's offset, and what its catch type waits for.
    fn find_catch(&mut self, exception: Ref) -> Result<Option<Catch>, (u16, Stop)> {
        let top = self.top();
        let (position, (first, end)) = (self.code.position(top.op), self.form_of(&top).catches);
        if first == end || position.role != Role::Instruction {
            return Ok(None);
        }
        let (class, failed) = (self.methods[top.method].class, top.flags.failed_handler());
        for index in first..end {
            let catch = self.code.catches.raw[index as usize];
            let covers = (catch.start..catch.end).contains(&failed.unwrap_or(position.at.offset));
            if catch.copy != position.at.copy || !covers || Some(catch.handler) == failed {
                continue;
            }
            let catch_type = (catch.catch_type.0 != 0).then(|| self.resolve_class(class, catch.catch_type)).transpose();
            let catch_type = catch_type.map_err(|stop| (catch.handler, stop))?;
            if catch_type.is_none_or(|catch_type| self.is_instance(exception, catch_type)) {
                return Ok(Some(catch));
            }
        }
        Ok(None)
    }
}
