//! Verification by type inference (JVMS 4.10.2): types flow along every path until nothing changes.

use std::collections::{BTreeMap, BTreeSet};

use super::Hierarchy;
use super::fault::Outcome;
use super::method::Method;
use super::symbols::Signature;
use super::types::{NAMES, Type};
use crate::classfile::attribute::Handler;
use crate::classfile::instruction::{Instruction, Operation};
use crate::classfile::{Access, Code};

/// An interrupted block starts again, so long runs of code are cut into blocks of about this many bytes.
const LONGEST_BLOCK: u32 = 256;

#[derive(Default, Clone)]
pub struct Progress {
    stage: Stage,
    /// The state on entry to each block, by offset, once some path has reached it.
    blocks: BTreeMap<u32, Option<State>>,
    /// The blocks whose state is news to their instructions. They are swept in order of offset, again and again.
    changed: BTreeSet<u32>,
    sweep: u32,
    saved_types: usize,
    /// The calls of each subroutine, by its entry.
    calls: BTreeMap<u32, Vec<Call>>,
}

#[derive(Default, Clone, Copy)]
enum Stage {
    #[default]
    Start,
    Operands(u32),
    Flow,
}

#[derive(Clone, Copy)]
struct Call {
    jsr: u32,
    next: u32,
    /// The one instruction that returns to it.
    ret: Option<u32>,
}

#[derive(Clone)]
struct State {
    locals: Vec<Type>,
    stack: Vec<Type>,
    this_uninitialized: bool,
    history: History,
}

/// What a frame does not tell of the paths that lead to an instruction.
#[derive(Default, Clone)]
struct History {
    /// The constructor's call of another may have failed.
    must_throw: bool,
    /// The subroutines that every path is within, outermost first, each with the locals used since its entry.
    subroutines: Vec<(u32, BTreeSet<u16>)>,
}

impl History {
    fn size(&self) -> usize {
        self.subroutines.iter().map(|(_, used)| used.len() + 1).sum()
    }

    /// Tells whether that was news.
    fn note_use(&mut self, local: u16) -> bool {
        self.subroutines.iter_mut().fold(false, |news, (_, used)| used.insert(local) | news)
    }

    /// Keeps the subroutines that both have, in the same order. Tells whether anything changed.
    fn absorb(&mut self, other: &History) -> bool {
        let mut changed = other.must_throw && !self.must_throw;
        self.must_throw |= other.must_throw;
        let mut rest = other.subroutines.as_slice();
        self.subroutines.retain_mut(|(entry, used)| {
            let position = rest.iter().position(|(other_entry, _)| other_entry == entry);
            let count = used.len();
            if let Some(position) = position {
                used.extend(&rest[position].1);
                rest = &rest[position + 1..];
            }
            changed |= position.is_none() || used.len() > count;
            position.is_some()
        });
        changed
    }
}

impl<H: Hierarchy> Method<'_, H> {
    pub fn infer(&mut self, code: &Code, progress: &mut Progress) -> Outcome {
        if let Stage::Start = progress.stage {
            // Only a constructor under JDK 8 gets this far with two kinds of visibility.
            if self.member.flags.contains(Access::PUBLIC)
                && self.member.flags.intersects(Access::PRIVATE | Access::PROTECTED)
                && self.is_constructor
            {
                return Err(self.inferring_fault("Inconsistent access bits."));
            }
            self.scan()?;
            *progress = Progress { stage: Stage::Operands(0), ..Progress::default() };
        }
        while let Stage::Operands(offset) = progress.stage {
            if (offset as usize) < code.bytes.len() {
                self.offset = offset;
                let instruction = self.decode()?;
                self.survey(&instruction, progress)?;
                progress.stage = Stage::Operands(instruction.next);
            } else {
                self.survey_handlers(&code.handlers, progress)?;
                self.mention_signature(self.signature)?;
                self.enter();
                self.flow(0, None, &History::default(), progress)?;
                progress.stage = Stage::Flow;
            }
        }
        while let Some(&start) = progress.changed.range(progress.sweep..).next().or(progress.changed.first()) {
            progress.changed.remove(&start);
            progress.sweep = start;
            self.run_block(start, &code.handlers, progress).inspect_err(|_| _ = progress.changed.insert(start))?;
            progress.sweep = start + 1;
        }
        progress.stage = Stage::Start;
        Ok(())
    }

    /// Checks an instruction, reachable or not, on its own, and notes the blocks that it starts.
    fn survey(&mut self, instruction: &Instruction, progress: &mut Progress) -> Outcome {
        use Operation::*;
        let &Instruction { offset, next, operation, .. } = instruction;
        self.check_operands(instruction)?;
        for (position, target) in operation.targets().enumerate() {
            if !self.starts_instruction(target) {
                return Err(self.inferring_fault(match (operation, position) {
                    (Switch(_), 0) => "Illegal default target in switch",
                    (Switch(_), _) => "Illegal branch in tableswitch",
                    _ => "Illegal target of jump or branch",
                }));
            }
            progress.blocks.insert(target, None);
        }
        if let Some(last) = locals_used(operation).last().filter(|&last| last as usize >= self.max_locals) {
            return Err(self.local_overflow(last as u16));
        }
        if matches!(operation, Jsr(_) | Ret(_)) || offset / LONGEST_BLOCK < next / LONGEST_BLOCK {
            progress.blocks.insert(offset, None);
        }
        match operation {
            Jsr(entry) => progress.calls.entry(entry).or_default().push(Call { jsr: offset, next, ret: None }),
            GetField(index) | PutField(index) | Invoke(_, index) => {
                self.reference(index).and_then(|member| self.mention(member.owner))?
            }
            New(index) | NewReferenceArray(index) | NewMultiArray(index, _) | CheckCast(index) | InstanceOf(index) => {
                self.class(index).and_then(|class| self.mention(class))?
            }
            _ => {}
        }
        Ok(())
    }

    fn survey_handlers(&mut self, handlers: &[Handler], progress: &mut Progress) -> Outcome {
        if !handlers.is_empty() && self.max_stack == 0 {
            return Err(self.stack_overflow());
        }
        for handler in handlers.iter().rev() {
            if !self.starts_instruction(handler.start) || !self.ends_instruction(handler.end) {
                return Err(self.malformed("Illegal exception table range"));
            }
            if handler.target == 0 || !self.starts_instruction(handler.target) {
                return Err(self.malformed("Illegal exception table handler"));
            }
            let caught = self.caught_type(handler)?;
            self.mention(caught)?;
            if let Type::Object(1.., element) = caught {
                // HotSpot takes the array's name for a class's, and loads it.
                self.load_class(element)?;
            }
            self.confirm(caught, Type::class(NAMES.throwable), "catch_type not a subclass of Throwable")?;
            progress.blocks.insert(handler.target.into(), None);
        }
        Ok(())
    }

    fn mention_signature(&mut self, signature: Signature) -> Outcome {
        for position in 0..signature.parameter_count {
            self.mention(self.space.symbols.parameter(signature, position))?;
        }
        self.mention(signature.result)
    }

    fn run_block(&mut self, start: u32, handlers: &[Handler], progress: &mut Progress) -> Outcome {
        use Operation::*;
        let Some(Some(state)) = progress.blocks.get(&start) else { return Ok(()) };
        self.space.frame.reset(&state.locals, &state.stack, state.this_uninitialized);
        let mut history = state.history.clone();
        let end = progress.blocks.range(start + 1..).next().map_or(self.bytecode.len() as u32, |(&offset, _)| offset);
        let mut told = vec![0; handlers.len()];
        self.offset = start;
        loop {
            let instruction = self.decode()?;
            self.run_instruction(&instruction, handlers, &mut told, &mut history, progress)?;
            match instruction.operation {
                Jsr(entry) => return self.call_subroutine(entry, history, progress),
                Ret(local) => return self.leave_subroutine(local, history, progress),
                operation => {
                    let goes_on = operation.falls_through();
                    if goes_on && instruction.next == end {
                        self.flow(end, None, &history, progress)?;
                    }
                    operation.targets().try_for_each(|target| self.flow(target, None, &history, progress))?;
                    if !goes_on || instruction.next == end {
                        return Ok(());
                    }
                }
            }
            self.offset = instruction.next;
        }
    }

    /// Applies the instruction's rule, and passes the frame on to its handlers. `told` has, for each of them, the
    /// edition of the frame that it last saw.
    fn run_instruction(
        &mut self,
        instruction: &Instruction,
        handlers: &[Handler],
        told: &mut [u64],
        history: &mut History,
        progress: &mut Progress,
    ) -> Outcome {
        use Operation::*;
        let operation = instruction.operation;
        self.spend(1 + handlers.len() + self.space.frame.locals.len() + history.subroutines.len())?;
        if let GetStatic(index) | PutStatic(index) | GetField(index) | PutField(index) | Invoke(_, index) = operation {
            self.reference(index).and_then(|member| self.mention_signature(member.signature))?;
        }
        if history.must_throw && matches!(operation, Return(_)) && !self.space.frame.this_uninitialized {
            return Err(self.inferring_fault("Cannot return normally"));
        }
        let constructs = self.calls_constructor(instruction)?;
        let replaces_locals = constructs || matches!(operation, New(_));
        let sets_locals = replaces_locals || matches!(operation, Store(..));
        if sets_locals {
            self.flow_to_handlers(handlers, told, history, progress)?;
        }
        let was_uninitialized = self.space.frame.this_uninitialized;
        let before = (replaces_locals && !history.subroutines.is_empty()).then(|| self.space.frame.locals.clone());
        self.apply(instruction)?;
        if !sets_locals {
            self.flow_to_handlers(handlers, told, history, progress)?;
        }
        let frame = &mut self.space.frame;
        let replaced = (0..).zip(before.iter().flatten().zip(&frame.locals)).filter(|(_, (old, new))| old != new);
        for local in locals_used(operation).chain(replaced.map(|(local, _)| local)) {
            frame.edition += u64::from(history.note_use(local as u16));
        }
        if constructs && !handlers.is_empty() {
            let must_throw = history.must_throw || was_uninitialized != frame.this_uninitialized;
            self.flow_to_handlers(handlers, told, &History { must_throw, ..history.clone() }, progress)?;
        }
        Ok(())
    }

    fn flow_to_handlers(
        &mut self,
        handlers: &[Handler],
        told: &mut [u64],
        history: &History,
        progress: &mut Progress,
    ) -> Outcome {
        let edition = self.space.frame.edition;
        for (handler, told) in handlers.iter().zip(told).rev() {
            if handler.covers(self.offset) && std::mem::replace(told, edition) != edition {
                let caught = self.caught_type(handler)?;
                self.flow(handler.target.into(), Some(caught), history, progress)?;
            }
        }
        Ok(())
    }

    fn call_subroutine(&mut self, entry: u32, mut history: History, progress: &mut Progress) -> Outcome {
        if history.subroutines.iter().any(|&(active, _)| active == entry) {
            return Err(self.inferring_fault("Recursive call to jsr entry"));
        }
        history.subroutines.push((entry, BTreeSet::new()));
        // What comes back depends on this call's locals, even if the subroutine's own state stays as it is.
        let calls = progress.calls.get(&entry).map_or_default(Vec::as_slice);
        self.spend(calls.len())?;
        progress.changed.extend(calls.iter().find(|call| call.jsr == self.offset).and_then(|call| call.ret));
        self.forget_new_objects();
        self.flow(entry, None, &history, progress)
    }

    /// Goes back to every call. Locals that the subroutine has not used are as that call left them (JVMS 4.10.2.5).
    fn leave_subroutine(&mut self, local: u16, mut history: History, progress: &mut Progress) -> Outcome {
        let Type::ReturnAddress(entry) = self.space.frame.local(local.into()) else { return Ok(()) };
        let entry = u32::from(entry);
        self.forget_new_objects();
        let depth = history.subroutines.iter().rposition(|&(active, _)| active == entry);
        let used = depth.and_then(|depth| history.subroutines.drain(depth..).next());
        let inside = self.space.frame.locals.clone();
        let calls = progress.calls.entry(entry).or_default();
        if calls.iter_mut().any(|call| *call.ret.get_or_insert(self.offset) != self.offset) {
            return Err(self.inferring_fault("Multiple returns to single jsr"));
        }
        for call in calls.clone().iter().rev() {
            self.spend(1)?;
            let Some(Some(caller)) = progress.blocks.get(&call.jsr) else { continue };
            let Some((_, used)) = &used else { return Err(self.inferring_fault("Illegal return from subroutine")) };
            let locals = &mut self.space.frame.locals;
            locals.clone_from(&caller.locals);
            locals.resize(locals.len().max(inside.len()), Type::Top);
            for (local, slot) in locals.iter_mut().enumerate().filter(|&(local, _)| used.contains(&(local as u16))) {
                *slot = inside.get(local).copied().unwrap_or_default();
            }
            self.flow(call.next, None, &history, progress)?;
        }
        Ok(())
    }

    /// An uninitialised object passes neither into a subroutine nor out of one.
    fn forget_new_objects(&mut self) {
        self.space.frame.replace(|slot| matches!(slot, Type::Uninitialized(_)), Type::Top);
    }

    /// Merges the frame into a block's state. For a handler, the stack holds only what is `caught`.
    fn flow(&mut self, target: u32, caught: Option<Type>, history: &History, progress: &mut Progress) -> Outcome {
        if target as usize >= self.bytecode.len() {
            return Err(self.inferring_fault("Falling off the end of the code"));
        }
        let size = self.space.frame.locals.len() + self.space.frame.depth + history.size();
        self.spend(size)?;
        let frame = &self.space.frame;
        let stack = if caught.is_some() { caught.as_slice() } else { frame.stack() };
        let block = progress.blocks.entry(target).or_default();
        let Some(state) = block else {
            let (locals, this_uninitialized) = (frame.locals.clone(), frame.this_uninitialized);
            *block = Some(State { locals, stack: stack.to_vec(), this_uninitialized, history: history.clone() });
            progress.changed.insert(target);
            progress.saved_types += size;
            return self.check_saved_types(progress.saved_types);
        };
        if stack.len() != state.stack.len() {
            let (new, old) = (stack.len(), state.stack.len());
            return Err(self.inferring_fault(format_args!("Inconsistent stack height {new} != {old}")));
        }
        // An interruption may come between two changes, so each is recorded at once.
        let mut note_change = || _ = progress.changed.insert(target);
        self.merge_stack(&mut state.stack, caught, &mut note_change)?;
        self.merge_locals(&mut state.locals, &mut note_change)?;
        let loses_this = self.space.frame.this_uninitialized && !state.this_uninitialized;
        state.this_uninitialized |= loses_this;
        if state.history.absorb(history) || loses_this {
            note_change();
        }
        Ok(())
    }

    fn merge_stack(&mut self, stack: &mut Vec<Type>, caught: Option<Type>, mut note_change: impl FnMut()) -> Outcome {
        let arriving = |method: &Self, at: usize| caught.unwrap_or_else(|| method.space.frame.stack()[at]);
        let mut all_fit = true;
        for (at, &old) in stack.iter().enumerate().rev() {
            all_fit = all_fit && self.is_assignable(arriving(self, at), old)?;
        }
        if all_fit {
            return Ok(());
        }
        let mut merged = stack.clone();
        for (at, slot) in merged.iter_mut().enumerate().rev() {
            *slot = self.merge(*slot, arriving(self, at))?;
            if *slot == Type::Top {
                return Err(self.inferring_fault("Mismatched stack types"));
            }
        }
        *stack = merged;
        note_change();
        Ok(())
    }

    fn merge_locals(&mut self, locals: &mut Vec<Type>, mut note_change: impl FnMut()) -> Outcome {
        if locals.len() > self.space.frame.locals.len() {
            locals.truncate(self.space.frame.locals.len());
            note_change();
        }
        let mut fitting = 0;
        while fitting < locals.len() && self.is_assignable(self.space.frame.local(fitting), locals[fitting])? {
            fitting += 1;
        }
        if fitting == locals.len() {
            return Ok(());
        }
        let mut merged = locals.clone();
        for (at, slot) in merged.iter_mut().enumerate().skip(fitting) {
            *slot = self.merge(self.space.frame.local(at), *slot)?;
        }
        while merged.pop_if(|last| *last == Type::Top).is_some() {}
        *locals = merged;
        note_change();
        Ok(())
    }
}

fn locals_used(operation: Operation) -> std::ops::Range<u32> {
    let (first, count) = match operation {
        Operation::Load(kind, index) | Operation::Store(kind, index) => (index, kind.slots()),
        Operation::Increment(index, _) | Operation::Ret(index) => (index, 1),
        _ => (0, 0),
    };
    first.into()..u32::from(first) + u32::from(count)
}
