//! Looking into frames, for the collector and the debugger, and moving them between the two forms.

use std::sync::Arc;

use super::graph::Graph;
use super::op::{Frame, FrameFlags};
use super::translate::Source;
use super::{Mode, Position, Role};
use crate::classfile::Access;
use crate::classfile::descriptor::Kind;
use crate::vm::Vm;
use crate::vm::event::Site;
use crate::vm::ids::ThreadId;
use crate::vm::inspect::{FrameValues, Value};
use crate::vm::value::{Ref, Slot};

/// What a frame's slots hold at one operation.
pub struct Layout {
    /// `None` where nothing usable is.
    locals: Vec<Option<Kind>>,
    operands: Vec<(Option<Kind>, Source)>,
    /// The slot of the first operand.
    stack: usize,
    holds_monitor: bool,
}

impl Vm {
    fn layout(&self, frame: &Frame) -> Arc<Layout> {
        if let Some(layout) = self.code.layouts.get(&frame.op) {
            return layout.clone();
        }
        let (method, form, Position { at, role }) =
            (&self.methods[frame.method], self.form_of(frame), self.code.position(frame.op));
        let mut locals = Vec::from_iter(
            method.argument_kinds().flat_map(|kind| [Some(kind), None].into_iter().take(kind.slots().into())),
        );
        let mut operands = Vec::new();
        let is_in_body = matches!(role, Role::Mark | Role::Instruction | Role::Unlock | Role::Return);
        let graph = self
            .code(frame.method)
            .filter(|_| is_in_body)
            .and_then(|code| Graph::new(&self.owner(frame.method).file, code).ok());
        if let Some(graph) = graph {
            locals =
                graph.trace(at, locals, |_, kind| Some(kind), |kind| kind, Some(Kind::Reference)).unwrap_or_default();
            let sources = self
                .translate(frame.method, form.mode, Some(at))
                .operands
                .into_iter()
                .chain(std::iter::repeat(Source::InPlace));
            operands = locals.drain(locals.len().min(graph.code.max_locals.into())..).zip(sources).collect();
        }
        let holds_monitor = method.flags.contains(Access::SYNCHRONIZED) && !matches!(role, Role::Entry | Role::Broken);
        Arc::new(Layout { locals, operands, stack: form.stack.into(), holds_monitor })
    }

    /// The operands that are still the frame's own: not a callee's arguments, and not dead under an exception.
    fn own_operands<'a>(&self, thread: ThreadId, index: usize, layout: &'a Layout) -> &'a [(Option<Kind>, Source)] {
        let frames = &self.threads[thread].frames;
        let end = frames.get(index + 1).map_or(usize::MAX, |callee| (callee.base - frames[index].base) as usize);
        let count =
            if frames[index].flags.contains(FrameFlags::UNWINDING) { 0 } else { end.saturating_sub(layout.stack) };
        &layout.operands[..count.min(layout.operands.len())]
    }

    pub(in crate::vm) fn frame_roots(&mut self, thread: ThreadId, roots: &mut Vec<Ref>) {
        for index in 0..self.threads[thread].frames.len() {
            let frame = self.threads[thread].frames[index];
            if frame.is_procedure() {
                continue;
            }
            let layout = self.layout(&frame);
            let slots = &self.threads[thread].slots[frame.base as usize..];
            let locals = layout
                .locals
                .iter()
                .enumerate()
                .filter(|(_, kind)| **kind == Some(Kind::Reference))
                .map(|(slot, _)| slot);
            // An operand that is not in its place is a constant, or is also in a slot that counts.
            let operands = self.own_operands(thread, index, &layout).iter().zip(layout.stack..);
            let operands = operands
                .filter(|(operand, _)| **operand == (Some(Kind::Reference), Source::InPlace))
                .map(|(_, slot)| slot);
            let monitor = layout.holds_monitor.then(|| layout.stack - 1);
            roots.extend(locals.chain(operands).chain(monitor).map(|slot| slots[slot].to::<Ref>()));
            roots.push(self.owner(frame.method).mirror);
            self.code.layouts.entry(frame.op).or_insert(layout);
        }
    }

    /// Of the thread's frame with this index from the outermost. `None` for a procedure's.
    pub fn frame_values(&self, thread: ThreadId, index: usize) -> Option<FrameValues> {
        let frame = self.threads[thread].frames.get(index).filter(|frame| !frame.is_procedure())?;
        let (layout, slots) = (self.layout(frame), &self.threads[thread].slots[frame.base as usize..]);
        let locals =
            layout.locals.iter().zip(slots).map(|(kind, &slot)| kind.map(|kind| Value { kind, slot })).collect();
        let operands = self.own_operands(thread, index, &layout).iter().zip(layout.stack..).filter_map(
            |(&(kind, source), place)| {
                let slot = match source {
                    Source::Constant(value) => value,
                    Source::Slot(slot) => slots[usize::from(slot)],
                    Source::InPlace | Source::Half => slots[place],
                };
                kind.map(|kind| Value { kind, slot })
            },
        );
        Some(FrameValues { locals, operands: operands.collect() })
    }

    /// What is in a slot of the current thread's frame with this index from the outermost.
    pub(in crate::vm) fn frame_slot(&self, index: usize, slot: u32) -> Slot {
        self.thread().slots[(self.thread().frames[index].base + slot) as usize]
    }

    /// Makes the frames that exist already obey a new watch.
    pub(in crate::vm) fn prepare_frames_for_watch(&mut self) {
        for thread in Vec::from_iter(self.live_threads()) {
            for index in 0..self.threads[thread].frames.len() {
                let frame = self.threads[thread].frames[index];
                if frame.is_procedure() {
                    continue;
                }
                if self.reports_calls(frame.method) {
                    self.threads[thread].frames[index].flags |= FrameFlags::WATCHED;
                }
                let needs_marks = self.is_stepped(thread, index + 1, frame.method) || self.has_breakpoint(frame.method);
                if needs_marks && self.form_of(&frame).mode == Mode::Fast {
                    self.move_to_step_form(thread, index);
                }
            }
        }
    }

    /// So that the top frame stops right after its instruction, and not after the loads that are folded into the next.
    /// True if it has been moved. That takes time in proportion to the method's length, so a huge one stays.
    pub(super) fn leave_fast_form(&mut self) -> bool {
        const LONGEST: u32 = 2000;
        let (before, form) = (self.top().op, self.form_of(&self.top()));
        if form.mode == Mode::Fast && form.length <= LONGEST {
            self.move_to_step_form(self.current, self.thread().frames.len() - 1);
        }
        self.top().op != before
    }

    fn move_to_step_form(&mut self, thread: ThreadId, index: usize) {
        let frame = self.threads[thread].frames[index];
        let (position, layout) = (self.code.position(frame.op), self.layout(&frame));
        self.code.layouts.insert(frame.op, layout.clone());
        let form = self.form(frame.method, Mode::Step);
        // An intrinsic has done its work, and only has to return.
        let twin =
            form.ops().find(|&op| self.code.position(op) == position).filter(|_| position.role != Role::Intrinsic);
        let Some(twin) = twin else { return };
        let operands = self.own_operands(thread, index, &layout);
        let slots = &mut self.threads[thread].slots[frame.base as usize..];
        for (&(_, source), place) in operands.iter().zip(layout.stack..) {
            match source {
                Source::Constant(value) => slots[place] = value,
                Source::Slot(slot) => slots[place] = slots[usize::from(slot)],
                Source::InPlace | Source::Half => {}
            }
        }
        self.threads[thread].frames[index].op = twin;
    }

    /// True if the run is to pause here. Otherwise the frame goes back to the fast form where it can.
    pub(super) fn pass_mark(&mut self, site: Site) -> bool {
        let mark = self.top().op;
        self.top_mut().op = mark.plus(1);
        if self.is_stepped(self.current, self.thread().frames.len(), site.method) {
            return true;
        }
        if self.has_breakpoint(site.method) {
            return self.watch.breakpoints.contains(&site);
        }
        // The fast form reads from locals what this one has on the stack, and the two are equal.
        let is_start = |position: Position| {
            position.at == self.code.position(mark).at
                && !matches!(position.role, Role::Entry | Role::Intrinsic | Role::Lock)
        };
        if let Some(op) = self.fast_form(site.method).ops().find(|&op| is_start(self.code.position(op))) {
            self.top_mut().op = op;
            self.settle();
        }
        false
    }
}
