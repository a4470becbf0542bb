//! The rules of the instructions that use a field or call a method, with the protected check (JVMS 4.10.1.8).

use super::Hierarchy;
use super::fault::{Origin, Outcome, Reason};
use super::frame::{ANY_REFERENCE, BAD_OPERAND, EXPECTING_OBJECT};
use super::method::Method;
use super::symbols::{Name, Reference};
use super::types::{NAMES, Type};
use crate::classfile::instruction::InvokeKind;
use crate::classfile::{Access, PoolIndex, symbol};

const BAD_HOLDER: &str = "Incompatible type for getting or setting field";
const BAD_VALUE: &str = "Bad type in putfield/putstatic";
const BAD_PROTECTED: &str = "Bad access to protected data";
const WRONG_CONSTRUCTOR: &str = "Call to wrong initialization method";

impl<H: Hierarchy> Method<'_, H> {
    pub fn put_static(&mut self, index: PoolIndex) -> Outcome {
        let wanted = self.reference(index)?.signature.result;
        let value = self.pop(wanted)?;
        self.confirm(value, wanted, BAD_VALUE)
    }

    pub fn get_field(&mut self, index: PoolIndex) -> Outcome {
        let field = self.reference(index)?;
        let object = self.pop(field.owner)?;
        self.confirm(object, field.owner, BAD_HOLDER)?;
        self.check_protected(index, object, "getfield")?;
        self.push(field.signature.result)
    }

    pub fn put_field(&mut self, index: PoolIndex) -> Outcome {
        let field = self.reference(index)?;
        // Inference extends to the value what is meant for the object.
        let value = if self.is_inferring() && field.signature.result.is_object() && self.pop_own_this(index)? {
            self.this_type()
        } else {
            self.pop(field.signature.result)?
        };
        let object = if self.pop_own_this(index)? { self.this_type() } else { self.pop_slot()? };
        if !self.is_assignable(object, field.owner)? {
            let reason = Reason::NotAssignable(self.space.frame.last_popped(), Origin::Pool(index, field.owner));
            let inferring = if object.is_object() { BAD_HOLDER } else { EXPECTING_OBJECT };
            return Err(self.fault(format_args!("{BAD_OPERAND} in putfield"), reason, inferring));
        }
        self.check_protected(index, object, if self.java_version < 11 { "getfield" } else { "putfield" })?;
        self.confirm(value, field.signature.result, BAD_VALUE)
    }

    /// A constructor may set its own class's fields before it calls another. Pops `this` if that is the case.
    fn pop_own_this(&mut self, field: PoolIndex) -> Outcome<bool> {
        let this = self.classes.current();
        let is_own = self.space.frame.stack().last() == Some(&Type::UninitializedThis)
            && self.reference(field)?.owner == self.this_type()
            && self.look_up(this, field)?.is_some_and(|(holder, _)| holder == this);
        self.space.frame.depth -= usize::from(is_own);
        Ok(is_own)
    }

    fn look_up(&self, class: H::Class, index: PoolIndex) -> Outcome<Option<(H::Class, Access)>> {
        let (name, descriptor) = self.file.pool.name_and_type(index)?;
        Ok(self.classes.member(class, symbol(&name), symbol(&descriptor)))
    }

    pub fn invoke(&mut self, kind: InvokeKind, index: PoolIndex) -> Outcome {
        let method = self.reference(index)?;
        let signature = method.signature;
        for position in (0..signature.parameter_count).rev() {
            self.pop(self.space.symbols.parameter(signature, position))?;
        }
        let mut constructed = None;
        if method.name == Name::Constructor {
            constructed = Some(self.pop_uninitialized(index, method.owner)?);
        } else if kind.has_receiver() {
            self.pop_receiver(kind, index, method)?;
        }
        if self.is_inferring() {
            let mut above = usize::from(kind.has_receiver());
            for position in 0..signature.parameter_count {
                let parameter = self.space.symbols.parameter(signature, position);
                self.confirm(self.space.frame.popped(above), parameter, "Incompatible argument to function")?;
                above += parameter.slots().count();
            }
        }
        if let Some((object, class)) = constructed {
            if signature.result != Type::Top && !self.is_inferring() {
                return Err(self.checking_fault("Return type must be void in <init> method", Reason::Bytecode));
            }
            self.spend(self.space.frame.locals.len() + self.space.frame.depth)?;
            let frame = &mut self.space.frame;
            frame.replace(|slot| slot == object, class);
            if object == Type::UninitializedThis {
                frame.this_uninitialized = false;
                frame.edition += 1;
            }
        }
        if signature.result == Type::Top { Ok(()) } else { self.push(signature.result) }
    }

    fn pop_receiver(&mut self, kind: InvokeKind, index: PoolIndex, method: Reference) -> Outcome {
        let wanted = if kind == InvokeKind::Special { self.special_caller() } else { method.owner };
        let object = self.pop(wanted)?;
        self.confirm(object, method.owner, "Incompatible object argument for function call")?;
        match kind {
            InvokeKind::Special => self.confirm(object, wanted, "Incompatible object argument for invokespecial"),
            InvokeKind::Virtual => self.check_protected(index, object, "invokevirtual"),
            _ => Ok(()),
        }
    }

    /// Pops the receiver of a constructor of `owner`, and gives it with the type that it will have.
    fn pop_uninitialized(&mut self, index: PoolIndex, owner: Type) -> Outcome<(Type, Type)> {
        let object = self.pop_slot()?;
        let this = self.this_type();
        match object {
            Type::UninitializedThis if owner == this || self.superclasses().next() == Some(owner) => Ok((object, this)),
            Type::UninitializedThis => {
                let reason = Reason::NotAssignable(Origin::Rule(owner), Origin::Rule(this));
                Err(self.fault("Bad <init> method call", reason, WRONG_CONSTRUCTOR))
            }
            Type::Uninitialized(offset) => {
                let operand = &self.bytecode[usize::from(offset) + 1..];
                let class_index = PoolIndex(u16::from_be_bytes([operand[0], operand[1]]));
                let class = self.class_operand(class_index)?;
                let made = Origin::Pool(class_index, class);
                if class != owner {
                    let reason = Reason::NotAssignable(made, Origin::Pool(index, owner));
                    return Err(self.fault("Call to wrong <init> method", reason, WRONG_CONSTRUCTOR));
                }
                if self.is_protected(index)? {
                    let reason = Reason::NotAssignable(made, Origin::Rule(this));
                    return Err(self.fault("Bad access to protected <init> method", reason, BAD_PROTECTED));
                }
                Ok((object, class))
            }
            _ => {
                let spelling = if self.java_version < 21 { "unitialized" } else { "uninitialized" };
                let inferring = format!("Expecting to find {spelling} object on stack");
                if !object.is_reference() {
                    return Err(self.bad_operand(ANY_REFERENCE, &inferring));
                }
                let reason = Reason::InvalidType(self.space.frame.last_popped());
                Err(self.fault("Bad operand type when invoking <init>", reason, inferring))
            }
        }
    }

    /// A protected member from another package may be used only on an object of the current class.
    fn check_protected(&mut self, index: PoolIndex, object: Type, mnemonic: &str) -> Outcome {
        let this = self.this_type();
        if object == this || !self.is_protected(index)? {
            return Ok(());
        }
        let member = self.reference(index)?;
        let root = Type::class(NAMES.object);
        let clones_array = member.name == Name::Clone && member.owner == root && object.dimensions() > 0;
        // Type checking does not let a plain `Object` pass for the current interface here.
        if clones_array || ((object != root || self.is_inferring()) && self.is_assignable(object, this)?) {
            return Ok(());
        }
        if object == root {
            self.load_class(NAMES.object)?;
        }
        let reason = Reason::NotAssignable(self.space.frame.last_popped(), Origin::Rule(this));
        Err(self.fault(format_args!("{BAD_PROTECTED} in {mnemonic}"), reason, BAD_PROTECTED))
    }

    /// Whether the reference names a superclass, and finds there a protected member from another package.
    fn is_protected(&mut self, index: PoolIndex) -> Outcome<bool> {
        let Reference { owner, is_protected, .. } = self.reference(index)?;
        if let Some(known) = is_protected {
            return Ok(known);
        }
        let answer = match owner {
            Type::Object(0, name) if self.superclasses().any(|class| class == owner) => {
                let class = self.inferred_class(name)?;
                let is_foreign = |(holder, flags): (H::Class, Access)| {
                    flags.contains(Access::PROTECTED) && !self.classes.in_current_package(holder)
                };
                self.is_subclass(self.classes.current(), class) && self.look_up(class, index)?.is_some_and(is_foreign)
            }
            _ => false,
        };
        self.space.symbols.reference(&self.file.pool, index)?.is_protected = Some(answer);
        Ok(answer)
    }
}
