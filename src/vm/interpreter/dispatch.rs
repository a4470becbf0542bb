//! The fast path's machinery: each handler ends by calling the next, with its state in registers.
//!
//! Invariants, which the translator and the slow path keep and which make [`Cpu`] sound:
//! - an operation's fields hold what its handler takes them for; a slot lies below the frame size in its method's
//!   header, and a jump lands on an operation of the same form;
//! - a handler that names the next operation's names the right one, which `pairs` sees to;
//! - no form ends in an operation that goes on to the next;
//! - a frame has all its slots, which `admit` and `Vm::enter` see to; and a frame without flags was pushed by the
//!   call that the frame below it is at.
//!
//! An optimised build makes the last call of a handler a jump. Rust does not promise that, so the chain ends every
//! `SLICE` ticks; and with debug assertions it does not form at all.

use index_vec::IndexSlice;

use super::Guarded;
use super::op::{Frame, FrameFlags, Op, OpAt};
use crate::vm::Vm;
use crate::vm::class::{Classes, Method};
use crate::vm::heap::{Heap, Memory};
use crate::vm::ids::{MethodId, ThreadId};
use crate::vm::jdk::Known;
use crate::vm::natives::Mappings;
use crate::vm::value::{Ref, Slot};

const SLICE: u64 = 2048;

pub type Handler = for<'a> unsafe fn(*mut Op, *mut Slot, Memory<'a>, &mut Core<'a>);

/// What a handler may use of the VM.
pub struct Leaf<'a> {
    pub heap: &'a mut Heap,
    pub classes: &'a Classes,
    pub methods: &'a IndexSlice<MethodId, [Method]>,
    pub known: &'a Known,
    pub mappings: &'a Mappings,
    pub guards_unsafe: bool,
    pub cases: &'a [(i32, i32)],
    pub guarded: &'a [Guarded],
    pub thread: ThreadId,
    pub thread_object: Ref,
}

pub struct Core<'a> {
    /// The ticks left.
    budget: u64,
    ops: *mut Op,
    slots: *mut Slot,
    slots_end: usize,
    top: *mut Frame,
    /// The last frame that there is room for.
    last: *mut Frame,
    #[cfg(debug_assertions)]
    next: Option<(Handler, *mut Op, *mut Slot)>,
    leaf: Leaf<'a>,
}

/// An operation under way. Each way to end it takes `self`.
pub struct Cpu<'a, 'b> {
    ip: *mut Op,
    fp: *mut Slot,
    pub memory: Memory<'a>,
    core: &'b mut Core<'a>,
}

/// How a handler goes on to the next operation.
pub trait Then: Fn(Cpu) + Copy {}

impl<F: Fn(Cpu) + Copy> Then for F {}

/// A handler for a closure that captures no data.
pub fn handler<F: Fn(Cpu) + Copy>(_: F) -> Handler {
    unsafe fn run<'a, F: Fn(Cpu) + Copy>(ip: *mut Op, fp: *mut Slot, memory: Memory<'a>, core: &mut Core<'a>) {
        const { assert!(size_of::<F>() == 0) };
        // SAFETY: `F` has no bytes and is `Copy`, and `handler` was given one.
        let body: F = unsafe { std::mem::zeroed() };
        body(Cpu { ip, fp, memory, core });
    }
    run::<F>
}

impl<'a> Cpu<'a, '_> {
    #[inline(always)]
    pub fn op(&self) -> &Op {
        // SAFETY: the module's invariants, as for all that follows.
        unsafe { &*self.ip }
    }

    /// For inline caches.
    #[inline(always)]
    pub fn op_mut(&mut self) -> &mut Op {
        unsafe { &mut *self.ip }
    }

    #[inline(always)]
    pub fn leaf(&mut self) -> &mut Leaf<'a> {
        &mut self.core.leaf
    }

    #[inline(always)]
    pub fn get<T: From<Slot>>(&self, slot: impl Into<u32>) -> T {
        unsafe { self.fp.add(slot.into() as usize).read() }.into()
    }

    #[inline(always)]
    pub fn set(&self, slot: impl Into<u32>, value: impl Into<Slot>) {
        unsafe { self.fp.add(slot.into() as usize).write(value.into()) }
    }

    /// The first `N` slots from this one.
    #[inline(always)]
    pub fn slots<const N: usize>(&self, first: u16) -> [Slot; N] {
        std::array::from_fn(|index| self.get(u32::from(first) + index as u32))
    }

    #[inline(always)]
    fn go(self, ip: *mut Op, fp: *mut Slot) {
        self.go_with(unsafe { (*ip).handler }, ip, fp);
    }

    #[inline(always)]
    fn go_with(self, handler: Handler, ip: *mut Op, fp: *mut Slot) {
        #[cfg(debug_assertions)]
        let () = self.core.next = Some((handler, ip, fp));
        #[cfg(not(debug_assertions))]
        let () = unsafe { handler(ip, fp, self.memory, self.core) };
    }

    #[inline(always)]
    pub fn next(self) {
        let (ip, fp) = (unsafe { self.ip.add(1) }, self.fp);
        self.go(ip, fp);
    }

    /// As `next`, where that operation's handler is known.
    #[inline(always)]
    pub fn next_with(self, handler: Handler) {
        let (ip, fp) = (unsafe { self.ip.add(1) }, self.fp);
        self.go_with(handler, ip, fp);
    }

    /// Puts the result in slot `a`, and goes on.
    #[inline(always)]
    pub fn result(self, value: impl Into<Slot>) {
        self.set(self.op().a, value);
        self.next();
    }

    #[inline(always)]
    pub fn jump(self, distance: i32) {
        // Keeps the compiler from making a conditional move of a branch, which the processor could not predict.
        unsafe { std::arch::asm!("", options(nomem, nostack, preserves_flags)) };
        let (ip, fp) = (unsafe { self.ip.byte_offset(distance as isize) }, self.fp);
        self.go(ip, fp);
    }

    /// Takes a tick, if one is left.
    #[inline(always)]
    pub fn tick(&mut self) -> bool {
        self.core.budget.checked_sub(1).map(|left| self.core.budget = left).is_some()
    }

    /// Leaves this operation, which has had no effect, to the slow path.
    #[inline(always)]
    pub fn slow(self) {
        std::hint::cold_path();
        self.save_position();
    }

    #[inline(always)]
    fn save_position(&self) {
        unsafe { (*self.core.top).op = OpAt(self.ip.byte_offset_from_unsigned(self.core.ops) as u32) }
    }

    /// The callee's header and first slot, if this call needs nothing of the slow path.
    #[inline(always)]
    fn admit(&self, entry: OpAt) -> Option<(*mut Op, *mut Slot)> {
        let core = &*self.core;
        let (header, fp) = unsafe { (core.ops.byte_add(entry.0 as usize), self.fp.add(self.op().a.into())) };
        let end = fp.addr() + unsafe { (*header).z } as usize * size_of::<Slot>();
        (end <= core.slots_end && core.top < core.last && core.budget != 0).then_some((header, fp))
    }

    /// Calls a method, whose arguments start at slot `a`.
    #[inline(always)]
    pub fn call(self, entry: OpAt) {
        let Some((header, fp)) = self.admit(entry) else { return self.slow() };
        self.save_position();
        let core = &mut *self.core;
        core.budget -= 1;
        unsafe {
            core.top = core.top.add(1);
            let frame = core.top;
            (&raw mut (*frame).method).write(MethodId::from_raw_unchecked((*header).x));
            (&raw mut (*frame).flags).write(FrameFlags::empty());
            (&raw mut (*frame).base).write(fp.offset_from_unsigned(core.slots) as u32);
            self.go(header.add(1), fp);
        }
    }

    /// As `call`, but first lets `intrinsic` do the callee's work without a frame.
    #[inline(always)]
    pub fn call_or(mut self, entry: OpAt, intrinsic: impl FnOnce(&mut Self) -> Option<Slot>) {
        match self.admit(entry).and_then(|_| intrinsic(&mut self)) {
            Some(value) => {
                self.core.budget -= 1;
                self.result(value);
            }
            None => self.call(entry),
        }
    }

    #[inline(always)]
    pub fn leave(self, value: Option<Slot>) {
        if unsafe { !(*self.core.top).flags.is_empty() } {
            return self.slow();
        }
        if let Some(value) = value {
            self.set(0u16, value);
        }
        let core = &mut *self.core;
        let (ip, fp) = unsafe {
            core.top = core.top.sub(1);
            (core.ops.byte_add((*core.top).op.0 as usize).add(1), core.slots.add((*core.top).base as usize))
        };
        self.go(ip, fp);
    }
}

impl Vm {
    /// Runs the current thread's top frame, a Java one, until an operation needs the slow path or the tick is `until`.
    pub(super) fn run_fast(&mut self, until: u64) {
        let thread = &mut self.threads[self.current];
        let Some(&Frame { op, base, .. }) = thread.frames.last() else { return };
        let budget = until.saturating_sub(self.tick).min(SLICE);
        let (depth, room) = (thread.frames.len(), thread.frames.capacity().min(thread.limits.frames));
        let (frames, slots, ops) = (thread.frames.as_mut_ptr(), thread.slots.as_mut_ptr(), self.code.ops.as_mut_ptr());
        // SAFETY: the module's invariants. The vectors are borrowed until the chain ends, and so is the heap, which no
        // handler reaches through `memory` and through a slice at once.
        unsafe {
            let memory = self.heap.memory();
            let mut core = Core {
                budget,
                ops,
                slots,
                slots_end: slots.add(thread.slots.len().min(thread.limits.slots)).addr(),
                top: frames.add(depth - 1),
                last: frames.add(room - 1),
                #[cfg(debug_assertions)]
                next: None,
                leaf: Leaf {
                    heap: &mut self.heap,
                    classes: &self.classes,
                    methods: &self.methods,
                    known: &self.known,
                    mappings: &self.natives.mappings,
                    guards_unsafe: self.natives.guards_unsafe,
                    cases: &self.code.cases,
                    guarded: &self.code.guarded,
                    thread: self.current,
                    thread_object: thread.acting_as,
                },
            };
            let ip = ops.add(op.index());
            ((*ip).handler)(ip, slots.add(base as usize), memory, &mut core);
            #[cfg(debug_assertions)]
            while let Some((handler, ip, fp)) = core.next.take() {
                handler(ip, fp, memory, &mut core);
            }
            self.tick += budget - core.budget;
            thread.frames.set_len(core.top.offset_from_unsigned(frames) + 1);
        }
    }
}
