//! Operations and frames, as the fast path sees them.

use super::dispatch::Handler;
use super::handlers;
use crate::vm::ids::MethodId;
use crate::vm::value::Slot;

/// By convention `a` is the slot that gets the result, or that holds a value to store; `b` is the first operand's
/// slot; `x` is the second's, or what the pool resolved to; and `y` is a distance to jump.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Op {
    pub handler: Handler,
    pub a: u16,
    pub b: u16,
    pub x: u32,
    pub y: u32,
    pub z: u32,
}

/// An operation's distance in bytes from the first, which spares the fast path a multiplication.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct OpAt(pub u32);

#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub struct Frame {
    pub method: MethodId,
    pub flags: FrameFlags,
    /// Its first slot. A callee's arguments are the top of its caller's operand stack.
    pub base: u32,
    /// In the running frame it is kept only while the fast path is not running.
    pub(super) op: OpAt,
}

bitflags::bitflags! {
    /// Any of them makes a return take the slow path.
    #[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
    #[repr(transparent)]
    pub struct FrameFlags: u32 {
        /// Someone must hear of the return.
        const WATCHED = 1;
        /// The return has been reported, and only remains to be done.
        const REPORTED = 1 << 1;
        /// No instruction made the call, so none gets its result.
        const CALLED_BY_VM = 1 << 2;
        /// An exception is passing through, and the operand stack is dead.
        const UNWINDING = 1 << 3;
        /// Of a procedure: its result is that of the operation below.
        const GIVES_RESULT = 1 << 4;
        /// A catch type could not be resolved, and its error counts as thrown at that handler, whose offset is in the
        /// upper half.
        const AT_HANDLER = 1 << 5;
    }
}

impl FrameFlags {
    pub(super) fn failed_handler(self) -> Option<u16> {
        self.contains(FrameFlags::AT_HANDLER).then_some((self.bits() >> 16) as u16)
    }

    pub(super) fn set_failed_handler(&mut self, offset: Option<u16>) {
        *self = FrameFlags::from_bits_retain(self.bits() & 0xFFFF | u32::from(offset.unwrap_or_default()) << 16);
        self.set(FrameFlags::AT_HANDLER, offset.is_some());
    }
}

const NO_METHOD: MethodId = MethodId::from_raw_unchecked(u32::MAX);

/// How many moves one operation can make.
pub const MOST_MOVES: u8 = 4;

impl Op {
    pub fn new(handler: Handler) -> Op {
        Op { handler, a: 0, b: 0, x: 0, y: 0, z: 0 }
    }

    /// What a call reads of its callee. Without a frame size no stack has room for it, so each call traps.
    pub fn header(method: MethodId, frame_size: Option<u32>) -> Op {
        Op { x: method.raw(), z: frame_size.unwrap_or(u32::MAX), ..Op::new(handlers::nothing()) }
    }

    pub fn trap() -> Op {
        Op::header(NO_METHOD, None)
    }

    /// A constant of up to 64 bits, in `y` and `z`.
    #[inline(always)]
    pub fn constant(&self) -> Slot {
        Slot(u64::from(self.y) | u64::from(self.z) << 32)
    }

    pub fn with_constant(self, Slot(bits): Slot) -> Op {
        Op { y: bits as u32, z: (bits >> 32) as u32, ..self }
    }

    /// The target and the source of a move.
    #[inline(always)]
    pub fn pair(&self, index: u8) -> (u16, u16) {
        let halves = |word: u32| (word as u16, (word >> 16) as u16);
        match index {
            0 => (self.a, self.b),
            1 => halves(self.x),
            2 => halves(self.y),
            _ => halves(self.z),
        }
    }

    pub fn set_pair(&mut self, index: u8, target: u16, source: u16) {
        let word = u32::from(target) | u32::from(source) << 16;
        match index {
            0 => (self.a, self.b) = (target, source),
            1 => self.x = word,
            2 => self.y = word,
            _ => self.z = word,
        }
    }
}

impl PartialEq for Op {
    #[inline]
    fn eq(&self, other: &Op) -> bool {
        let fields = |op: &Op| (op.handler as usize, op.a, op.b, op.x, op.y, op.z);
        fields(self) == fields(other)
    }
}

impl OpAt {
    pub fn new(index: usize) -> OpAt {
        OpAt(u32::try_from(index * size_of::<Op>()).expect("the heap runs out long before 4 GiB of code"))
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize / size_of::<Op>()
    }

    pub fn plus(self, count: usize) -> OpAt {
        OpAt::new(self.index() + count)
    }
}

/// What `y` holds for a jump from one operation to another.
pub fn distance(from: usize, to: usize) -> i32 {
    (to as i32 - from as i32) * size_of::<Op>() as i32
}

impl Frame {
    pub fn of_procedure(base: u32, flags: FrameFlags) -> Frame {
        Frame { method: NO_METHOD, flags, base, op: OpAt(0) }
    }

    /// Tells its method and instruction at once. All procedures have the same.
    #[inline]
    pub fn place(&self) -> OpAt {
        self.op
    }

    #[inline]
    pub fn is_procedure(&self) -> bool {
        self.method == NO_METHOD
    }
}
