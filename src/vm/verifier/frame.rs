//! The types in the locals and on the operand stack, and the checked ways to move them.

use super::Hierarchy;
use super::fault::{Origin, Outcome, Reason, Stop};
use super::method::Method;
use super::types::Type;
use crate::classfile::descriptor::Kind;

pub const BAD_OPERAND: &str = "Bad type on operand stack";
pub const OVERFLOW: &str = "Operand stack overflow";
pub const EXPECTING_OBJECT: &str = "Expecting to find object/array on stack";
pub const ANY_REFERENCE: Origin = Origin::Any("reference type");

/// A rule asks for classes only before it pushes or stores. Popping just lowers `depth`, so to restore that is to
/// undo an interrupted rule.
#[derive(Default, Clone)]
pub struct Frame {
    /// Those past the end are `Top`.
    pub locals: Vec<Type>,
    slots: Vec<Type>,
    pub depth: usize,
    /// The depth before the instruction in hand, for messages.
    pub arrival_depth: usize,
    /// `flagThisUninit`: the constructor has yet to call another.
    pub this_uninitialized: bool,
    /// Changes whenever the locals or the flag may have. While it stays, a handler need not be looked at again.
    pub edition: u64,
}

impl Frame {
    pub fn reset(&mut self, locals: &[Type], stack: &[Type], this_uninitialized: bool) {
        locals.clone_into(&mut self.locals);
        stack.clone_into(&mut self.slots);
        (self.depth, self.arrival_depth) = (stack.len(), stack.len());
        self.this_uninitialized = this_uninitialized;
        self.edition += 1;
    }

    #[inline]
    pub fn stack(&self) -> &[Type] {
        &self.slots[..self.depth]
    }

    pub fn stack_to_arrival_depth(&self) -> Vec<Type> {
        self.slots.iter().take(self.arrival_depth).copied().collect()
    }

    /// What the present rule popped from this far above the top.
    #[inline]
    pub fn popped(&self, above: usize) -> Type {
        self.slots[self.depth + above]
    }

    pub fn last_popped(&self) -> Origin {
        Origin::Stack(self.depth, self.popped(0))
    }

    #[inline]
    pub fn local(&self, index: usize) -> Type {
        self.locals.get(index).copied().unwrap_or_default()
    }

    pub fn replace(&mut self, selects: impl Fn(Type) -> bool, new: Type) {
        self.slots[..self.depth].iter_mut().filter(|slot| selects(**slot)).for_each(|slot| *slot = new);
        for local in self.locals.iter_mut().filter(|local| selects(**local)) {
            *local = new;
            self.edition += 1;
        }
    }

    /// To overwrite half of a long or a double spoils the other half.
    fn set_local(&mut self, index: usize, value: Type) {
        let end = index + usize::from(value.second().is_some());
        if self.locals.len() <= end {
            self.locals.resize(end + 1, Type::Top);
        }
        if index > 0 && self.locals[index].is_second() {
            self.locals[index - 1] = Type::Top;
        }
        if self.local(end + 1).is_second() {
            self.locals[end + 1] = Type::Top;
        }
        self.locals[end] = value.second().unwrap_or(value);
        self.locals[index] = value;
        self.edition += 1;
    }
}

impl<H: Hierarchy> Method<'_, H> {
    #[inline(always)]
    pub fn push_slot(&mut self, value: Type) -> Outcome {
        if self.space.frame.depth >= self.max_stack {
            return Err(self.stack_overflow());
        }
        let frame = &mut self.space.frame;
        match frame.slots.get_mut(frame.depth) {
            Some(slot) => *slot = value,
            None => frame.slots.push(value),
        }
        frame.depth += 1;
        Ok(())
    }

    #[cold]
    pub fn stack_overflow(&self) -> Box<Stop> {
        self.fault(OVERFLOW, Reason::Overflow, "Stack size too large")
    }

    #[inline(always)]
    pub fn push(&mut self, value: Type) -> Outcome {
        self.push_slot(value)?;
        value.second().map_or(Ok(()), |second| self.push_slot(second))
    }

    #[inline(always)]
    pub fn pop_slot(&mut self) -> Outcome<Type> {
        let Some(depth) = self.space.frame.depth.checked_sub(1) else {
            let inferring = "Unable to pop operand off an empty stack";
            return Err(self.fault("Operand stack underflow", Reason::Underflow, inferring));
        };
        self.space.frame.depth = depth;
        Ok(self.space.frame.popped(0))
    }

    /// Pops a value that fits `wanted`. Inference looks here only at whether an object is an object: it compares
    /// classes when all operands are off the stack, in [`Method::confirm`].
    #[inline]
    pub fn pop(&mut self, wanted: Type) -> Outcome<Type> {
        if let Some(second) = wanted.second() {
            self.pop_slot_as(second)?;
        }
        self.pop_slot_as(wanted)
    }

    /// As [`Method::pop`], for arithmetic and stores. There type checking pops both halves of a long or a double, and
    /// complains of the lower if both are wrong.
    #[inline]
    pub fn pop_primitive(&mut self, kind: Kind) -> Outcome<Type> {
        let wanted = Type::primitive(kind);
        let Some(second) = wanted.second().filter(|_| !self.is_inferring()) else { return self.pop(wanted) };
        let upper = self.pop_slot_as(second);
        self.pop_slot_as(wanted).and_then(|lower| upper.map(|_| lower))
    }

    #[inline(always)]
    fn pop_slot_as(&mut self, wanted: Type) -> Outcome<Type> {
        let found = self.pop_slot()?;
        if found == wanted { Ok(found) } else { self.accept_popped(found, wanted) }
    }

    #[inline(never)]
    fn accept_popped(&mut self, found: Type, wanted: Type) -> Outcome<Type> {
        if found.is_object() && wanted.is_object() && (self.is_inferring() || self.is_assignable(found, wanted)?) {
            return Ok(found);
        }
        let inferring = match wanted {
            Type::Int => "Expecting to find integer on stack",
            Type::Float => "Expecting to find float on stack",
            Type::Long | Type::LongSecond => "Expecting to find long on stack",
            Type::Double | Type::DoubleSecond => "Expecting to find double on stack",
            _ => EXPECTING_OBJECT,
        };
        Err(self.bad_operand(Origin::Rule(wanted), inferring))
    }

    /// The comparison that [`Method::pop`] leaves undone under inference.
    #[inline]
    pub fn confirm(&mut self, found: Type, wanted: Type, complaint: &str) -> Outcome {
        if self.is_inferring() && !self.is_assignable(found, wanted)? {
            return Err(self.inferring_fault(complaint));
        }
        Ok(())
    }

    /// Pops any reference. Under inference few instructions take an uninitialised one, and `allows` must say so.
    #[inline]
    pub fn pop_reference(&mut self, allows: impl Fn(Type) -> bool) -> Outcome<Type> {
        let found = self.pop_slot()?;
        let fits = found.is_object() || if self.is_inferring() { allows(found) } else { found.is_uninitialized() };
        if fits { Ok(found) } else { Err(self.bad_operand(ANY_REFERENCE, EXPECTING_OBJECT)) }
    }

    #[cold]
    pub fn bad_operand(&self, wanted: Origin, inferring: &str) -> Box<Stop> {
        self.fault(BAD_OPERAND, Reason::NotAssignable(self.space.frame.last_popped(), wanted), inferring)
    }

    /// The type in a local, which must hold `wanted`: a primitive, or else any reference.
    #[inline]
    pub fn load(&mut self, index: u16, wanted: Option<Type>) -> Outcome<Type> {
        let (frame, at) = (&self.space.frame, usize::from(index));
        let found = frame.local(at);
        let fits = match wanted {
            Some(wanted) => found == wanted && wanted.second().is_none_or(|second| frame.local(at + 1) == second),
            None => found.is_reference(),
        };
        if fits { Ok(found) } else { Err(self.bad_local(index, wanted)) }
    }

    #[cold]
    pub fn bad_local(&self, index: u16, wanted: Option<Type>) -> Box<Stop> {
        let (frame, at) = (&self.space.frame, usize::from(index));
        let found = frame.local(at);
        let mut checking = "Bad local variable type";
        let mut reason = Reason::NotAssignable(Origin::Local(at, found), wanted.map_or(ANY_REFERENCE, Origin::Rule));
        let inferring = if wanted.and_then(Type::second).is_some() {
            if at + 1 >= frame.locals.len() {
                (checking, reason) = ("get long/double overflows locals", Reason::LocalIndex(index));
                format!("Accessing value from uninitialized register pair {at}/{}", at + 1)
            } else {
                format!("Register pair {at}/{} contains wrong type", at + 1)
            }
        } else if at >= self.max_locals {
            return self.local_overflow(index);
        } else if at >= frame.locals.len() {
            format!("Accessing value from uninitialized register {at}")
        } else if matches!(found, Type::ReturnAddress(_)) {
            format!("Cannot load return address from register {at}")
        } else {
            format!("Register {at} contains wrong type")
        };
        self.fault(checking, reason, inferring)
    }

    #[inline]
    pub fn store(&mut self, index: u16, value: Type) -> Outcome {
        if usize::from(index) + usize::from(value.second().is_some()) >= self.max_locals {
            return Err(self.local_overflow(index));
        }
        self.space.frame.set_local(index.into(), value);
        Ok(())
    }

    pub fn local_overflow(&self, index: u16) -> Box<Stop> {
        self.fault("Local variable table overflow", Reason::LocalIndex(index), "Illegal local variable number")
    }
}
