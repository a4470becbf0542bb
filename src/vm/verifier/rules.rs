//! What each instruction asks of a frame and does to it (JVMS 4.10.1.9). Where control goes next is the discipline's
//! business.

use super::Hierarchy;
use super::fault::{Origin, Outcome, Reason, Stop};
use super::frame::{ANY_REFERENCE, BAD_OPERAND};
use super::method::Method;
use super::types::{NAMES, Type};
use crate::classfile::descriptor::{self, Kind};
use crate::classfile::instruction::{Instruction, Operation};

const WRONG_RETURN: &str = "Wrong return type in function";

impl<H: Hierarchy> Method<'_, H> {
    /// The instruction's operands have been checked.
    #[inline]
    pub fn apply(&mut self, instruction: &Instruction) -> Outcome {
        use Operation::*;
        let primitive = Type::primitive;
        match instruction.operation {
            Nop | Goto(_) => Ok(()),
            Null => self.push(Type::Null),
            Int(_) => self.push(Type::Int),
            Long(_) => self.push(Type::Long),
            Float(_) => self.push(Type::Float),
            Double(_) => self.push(Type::Double),
            Ldc(index) => self.constant_type(index, false).and_then(|value| self.push(value)),
            Ldc2(index) => self.constant_type(index, true).and_then(|value| self.push(value)),
            Load(kind, index) => {
                let value = self.load(index, (kind != Kind::Reference).then(|| primitive(kind)))?;
                self.push(value)
            }
            Store(Kind::Reference, index) => {
                let value = self.pop_reference(|v| v.is_uninitialized() || matches!(v, Type::ReturnAddress(_)))?;
                self.store(index, value)
            }
            Store(kind, index) => self.pop_primitive(kind).and_then(|value| self.store(index, value)),
            Increment(index, _) => self.load(index, Some(Type::Int)).map(drop),
            ArrayLoad(kind) => self.pop_element(kind).and_then(|element| self.push(element)),
            ArrayStore(kind) => {
                if kind == Kind::Reference { self.pop(Type::class(NAMES.object)) } else { self.pop_primitive(kind) }?;
                self.pop_element(kind).map(drop)
            }
            ArrayLength => {
                let array = self.pop_array()?;
                if array != Type::Null && array.dimensions() == 0 {
                    return Err(self.bad_operand_in(None, "Expecting to find array on stack"));
                }
                self.push(Type::Int)
            }
            Pop(slots) => self.pop_whole(slots),
            Dup { slots, under } => self.rearrange(slots, under, slots),
            Swap => self.rearrange(1, 1, 0),
            Binary(kind, operator) => self.compute(&[kind, operator.right_kind(kind)], primitive(kind)),
            Negate(kind) => self.compute(&[kind], primitive(kind)),
            Convert { from, to } => self.compute(&[from], primitive(to)),
            Compare { kind, .. } => self.compute(&[kind, kind], Type::Int),
            If(Kind::Reference, ..) => self.pop_reference(Type::is_uninitialized).map(drop),
            IfCompare(Kind::Reference, ..) => (0..2).try_for_each(|_| self.pop_reference(|_| false).map(drop)),
            If(..) | Switch(_) => self.pop_ints(1),
            IfCompare(..) => self.pop_ints(2),
            Jsr(entry) if self.is_inferring() => self.push(Type::ReturnAddress(entry as u16)),
            Ret(index) if self.is_inferring() => match self.space.frame.local(index.into()) {
                Type::ReturnAddress(_) => Ok(()),
                _ => Err(self.bad_local(index, None)),
            },
            Jsr(_) | Ret(_) => Err(self.bad_instruction(instruction.opcode)),
            Return(Kind::Void) => self.return_nothing(),
            Return(kind) => self.return_value(kind),
            GetStatic(index) => self.reference(index).and_then(|field| self.push(field.signature.result)),
            PutStatic(index) => self.put_static(index),
            GetField(index) => self.get_field(index),
            PutField(index) => self.put_field(index),
            Invoke(kind, index) => self.invoke(kind, index),
            New(_) => self.allocate(),
            NewArray(kind) => self.compute(&[Kind::Int], Type::Primitives(1, kind)),
            NewReferenceArray(index) => self.array_operand(index).and_then(|array| self.compute(&[Kind::Int], array)),
            NewMultiArray(index, dimensions) => {
                self.pop_ints(dimensions)?;
                self.class(index).and_then(|array| self.push(array))
            }
            Throw => self.throw(),
            CheckCast(index) => {
                self.pop(Type::class(NAMES.object))?;
                self.class(index).and_then(|class| self.push(class))
            }
            InstanceOf(_) => self.pop(Type::class(NAMES.object)).and_then(|_| self.push(Type::Int)),
            MonitorEnter | MonitorExit => self.pop_reference(|_| false).map(drop),
        }
    }

    fn compute(&mut self, operands: &[Kind], result: Type) -> Outcome {
        for &operand in operands.iter().rev() {
            self.pop_primitive(operand)?;
        }
        self.push(result)
    }

    fn pop_ints(&mut self, count: u8) -> Outcome {
        (0..count).try_for_each(|_| self.pop(Type::Int).map(drop))
    }

    /// Pops what should be an array. Inference has no complaint of its own for one that is not even a reference.
    fn pop_array(&mut self) -> Outcome<Type> {
        self.pop_reference(|_| true)
    }

    /// Pops an index and an array of this kind, and gives the type of an element.
    fn pop_element(&mut self, kind: Kind) -> Outcome<Type> {
        self.pop(Type::Int)?;
        let array = self.pop_array()?;
        let element = match (array, kind) {
            (Type::Null, Kind::Reference) => Some(Type::Null),
            (_, Kind::Reference) => array.component(),
            (Type::Null, _) | (Type::Primitives(1, Kind::Boolean), Kind::Byte) => Some(Type::primitive(kind)),
            _ => (array == Type::Primitives(1, kind)).then(|| Type::primitive(kind)),
        };
        element.ok_or_else(|| {
            let (wanted, elements) = match kind {
                Kind::Reference => (Some(ANY_REFERENCE), "objects or arrays".to_owned()),
                Kind::Byte if self.java_version < 11 => (None, "bytes".to_owned()),
                Kind::Byte => (None, "bytes or Booleans".to_owned()),
                _ => (Some(Origin::Rule(Type::Primitives(1, kind))), format!("{}s", kind.keyword())),
            };
            self.bad_operand_in(wanted, &format!("Expecting to find array of {elements} on stack"))
        })
    }

    /// As [`Method::bad_operand`], for the rules whose message names the instruction.
    #[cold]
    fn bad_operand_in(&self, wanted: Option<Origin>, inferring: &str) -> Box<Stop> {
        let found = self.space.frame.last_popped();
        let reason = wanted.map_or(Reason::InvalidType(found), |wanted| Reason::NotAssignable(found, wanted));
        let mnemonic = self.mnemonic_at(self.offset);
        self.fault(format_args!("{BAD_OPERAND} in {mnemonic}"), reason, inferring)
    }

    /// Pops up to two slots of any types, without splitting a long or a double.
    fn pop_whole(&mut self, slots: u8) -> Outcome {
        const SPLIT: &str = "Attempt to split long or double on the stack";
        for left in (0..slots).rev() {
            let found = self.pop_slot()?;
            if found.is_second() && left > 0 {
                return self.pop_slot().map(drop);
            }
            let is_unusable = found == Type::Top && !self.is_inferring() && self.java_version >= 11;
            if found.is_second() || found.second().is_some() || is_unusable {
                return Err(match left {
                    0 => self.bad_operand(Origin::Any("category1 type"), SPLIT),
                    _ => self.bad_operand_in(None, SPLIT),
                });
            }
        }
        Ok(())
    }

    /// Moves the `top` slots below `under` more, and then pushes the first `copied` of them again.
    fn rearrange(&mut self, top: u8, under: u8, copied: u8) -> Outcome {
        self.pop_whole(top)?;
        self.pop_whole(under)?;
        let [top, under, copied] = [top, under, copied].map(usize::from);
        let mut slots = [Type::Top; 4];
        for (above, slot) in slots[..under + top].iter_mut().enumerate() {
            *slot = self.space.frame.popped(above);
        }
        slots[under..under + top].iter().chain(&slots[..under + copied]).try_for_each(|&slot| self.push_slot(slot))
    }

    fn allocate(&mut self) -> Outcome {
        let object = Type::Uninitialized(self.offset as u16);
        if self.is_inferring() {
            if self.space.frame.stack().contains(&object) {
                return Err(self.inferring_fault("Uninitialized object on stack at creating point"));
            }
            self.space.frame.replace(|slot| slot == object, Type::Top);
        }
        self.push(object)
    }

    fn throw(&mut self) -> Outcome {
        let throwable = Type::class(NAMES.throwable);
        let top = self.space.frame.stack().last();
        if self.is_inferring() && top.is_some_and(|top| !matches!(top, Type::Null | Type::Object(0, _))) {
            return Err(self.inferring_fault("Expecting to find object on stack"));
        }
        let thrown = self.pop(throwable)?;
        self.confirm(thrown, throwable, "Can only throw Throwable objects")
    }

    fn return_nothing(&self) -> Outcome {
        if self.signature.result != Type::Top {
            return Err(self.fault("Method expects a return value", Reason::Bytecode, WRONG_RETURN));
        }
        if self.is_constructor && self.space.frame.this_uninitialized {
            const MESSAGE: &str = "Constructor must call super() or this()";
            return Err(self.fault(format_args!("{MESSAGE} before return"), Reason::Bytecode, MESSAGE));
        }
        Ok(())
    }

    fn return_value(&mut self, kind: Kind) -> Outcome {
        let result = self.signature.result;
        let value =
            if kind == Kind::Reference { self.pop_reference(|_| false)? } else { self.pop(Type::primitive(kind))? };
        let checking = match result {
            Type::Top if self.java_version < 17 => "Method expects a return value",
            Type::Top => "Method does not expect a return value",
            _ if self.is_assignable(value, result)? => return Ok(()),
            _ => "Bad return type",
        };
        let wanted = match Kind::of(descriptor::result(&self.file.pool.utf8(self.member.descriptor)?)) {
            narrow @ (Kind::Boolean | Kind::Byte | Kind::Char | Kind::Short) => Origin::NarrowResult(narrow),
            _ => Origin::Signature(result),
        };
        let reason = Reason::NotAssignable(self.space.frame.last_popped(), wanted);
        Err(self.fault(checking, reason, WRONG_RETURN))
    }
}
