//! The static constraints on an instruction (JVMS 4.9.1): those that do not depend on a frame.

use super::Hierarchy;
use super::fault::{Origin, Outcome, Reason};
use super::method::Method;
use super::symbols::Name;
use super::types::{NAMES, Type};
use crate::classfile::instruction::{Instruction, InvokeKind, Operation, Switch};
use crate::classfile::{Constant, PoolIndex};

const FIRST_WITH_CLASS_LITERALS: u16 = 49;
const FIRST_WITH_ANY_SWITCH_PADDING: u16 = 51;
const FIRST_WITH_CODE_IN_INTERFACES: u16 = 52;

impl<H: Hierarchy> Method<'_, H> {
    #[inline]
    pub fn check_operands(&mut self, instruction: &Instruction) -> Outcome {
        use Operation::*;
        match instruction.operation {
            Ldc(index) => self.constant_type(index, false).map(drop),
            Ldc2(index) => self.constant_type(index, true).map(drop),
            GetStatic(index) | PutStatic(index) => self.check_field(index, self.java_version >= 11),
            GetField(index) | PutField(index) => self.check_field(index, false),
            Invoke(kind, index) => self.check_invocation(kind, index),
            CheckCast(index) | InstanceOf(index) => self.class_operand(index).map(drop),
            New(index) => match self.class_operand(index)? {
                Type::Object(0, _) => Ok(()),
                array => Err(self.fault(
                    "Illegal new instruction",
                    Reason::InvalidType(Origin::Pool(index, array)),
                    "Illegal creation of multi-dimensional array",
                )),
            },
            NewReferenceArray(index) => self.array_operand(index).map(drop),
            NewMultiArray(index, dimensions) => self.check_multi_array(index, dimensions),
            Switch(switch) => self.check_switch(switch),
            _ => Ok(()),
        }
    }

    /// What `pick` makes of a pool entry, which must be something.
    #[inline]
    fn pool_operand<T>(&self, index: PoolIndex, pick: impl Fn(Constant) -> Option<T>) -> Outcome<T> {
        self.file.pool.get(index).and_then(pick).map_or_else(|| self.wrong_constant(index), Ok)
    }

    #[cold]
    fn wrong_constant<T>(&self, index: PoolIndex) -> Outcome<T> {
        let (checking, inferring) = if (1..self.file.pool.count()).contains(&usize::from(index.0)) {
            ("Illegal type at constant pool entry", "Illegal type in constant pool")
        } else {
            ("Illegal constant pool index", "Illegal constant pool index")
        };
        let checking = format!("{checking} {} in class {}", index.0, self.dotted_name());
        Err(self.fault(checking, Reason::PoolIndex(index), inferring))
    }

    pub fn class_operand(&mut self, index: PoolIndex) -> Outcome<Type> {
        self.class(index).or_else(|_| self.wrong_constant(index))
    }

    /// The type that `anewarray` makes.
    pub fn array_operand(&mut self, index: PoolIndex) -> Outcome<Type> {
        self.class_operand(index)?.array().ok_or_else(|| {
            let checking = "Illegal anewarray instruction, array has more than 255 dimensions";
            self.fault(checking, Reason::Bytecode, "Array with too many dimensions")
        })
    }

    /// The type that `ldc` or `ldc2_w` pushes.
    pub fn constant_type(&mut self, index: PoolIndex, two_slots: bool) -> Outcome<Type> {
        let value = match self.file.pool.get(index) {
            Some(Constant::Integer(_)) => Type::Int,
            Some(Constant::Float(_)) => Type::Float,
            Some(Constant::Long(_)) => Type::Long,
            Some(Constant::Double(_)) => Type::Double,
            Some(Constant::String(_)) => Type::class(NAMES.string),
            Some(Constant::Class(_)) if self.file.major_version >= FIRST_WITH_CLASS_LITERALS => {
                Type::class(NAMES.class)
            }
            Some(Constant::MethodHandle { .. }) => Type::class(NAMES.method_handle),
            Some(Constant::MethodType(_)) => Type::class(NAMES.method_type),
            Some(Constant::Dynamic { .. }) => self.reference(index)?.signature.result,
            _ => return self.wrong_constant(index),
        };
        if value.second().is_some() == two_slots { Ok(value) } else { self.wrong_constant(index) }
    }

    fn check_field(&mut self, index: PoolIndex, may_be_array: bool) -> Outcome {
        self.pool_operand(index, |constant| matches!(constant, Constant::Field { .. }).then_some(()))?;
        self.check_descriptor(index, "signature for field")?;
        let owner = self.reference(index)?.owner;
        if owner.dimensions() == 0 || may_be_array || self.is_inferring() {
            return Ok(());
        }
        let class = self.dotted_name();
        let message = format!("Expecting reference to class in class {class} at constant pool index {}", index.0);
        Err(self.checking_fault(message, Reason::InvalidType(Origin::Pool(index, owner))))
    }

    fn check_descriptor(&mut self, index: PoolIndex, noun: &str) -> Outcome {
        if self.java_version > 8 || self.is_inferring() || !self.reference(index)?.signature.has_stray_bracket {
            return Ok(());
        }
        let (class, index) = (self.dotted_name(), index.0);
        Err(self.malformed(format_args!("Invalid {noun} in class {class} referenced from constant pool index {index}")))
    }

    fn check_invocation(&mut self, kind: InvokeKind, index: PoolIndex) -> Outcome {
        use InvokeKind::*;
        if kind == Dynamic && self.is_inferring() {
            return Err(self.inferring_fault("invokedynamic bytecode is not supported in this class file version"));
        }
        let interfaces_have_code = self.file.major_version >= FIRST_WITH_CODE_IN_INTERFACES;
        let names_interface = self.pool_operand(index, |constant| match (constant, kind) {
            (Constant::Method { .. }, Virtual | Special | Static) | (Constant::InvokeDynamic { .. }, Dynamic) => {
                Some(false)
            }
            (Constant::InterfaceMethod { .. }, Interface) => Some(true),
            (Constant::InterfaceMethod { .. }, Special | Static) if interfaces_have_code => Some(true),
            _ => None,
        })?;
        self.check_descriptor(index, "method signature")?;
        let method = self.reference(index)?;
        let fault = |checking, inferring| Err(self.fault(checking, Reason::Bytecode, inferring));
        const FOURTH_BYTE: &str = "Fourth operand byte of invokeinterface must be zero";
        const ONLY_SPECIAL: &str = "Must call initializers using invokespecial";
        const INTERNAL: &str = "Illegal call to internal method";
        match (kind, &self.bytecode[self.offset as usize + 3..], method.name) {
            (Interface, _, Name::Constructor) if self.is_inferring() => fault(INTERNAL, ONLY_SPECIAL),
            (Interface, _, Name::OtherInternal) if self.is_inferring() => fault(INTERNAL, INTERNAL),
            (Interface, &[count, ..], _)
                if u16::from(count).checked_sub(1) != Some(method.signature.parameter_slots) =>
            {
                fault(
                    "Inconsistent args count operand in invokeinterface",
                    "Inconsistent args_size for invokeinterface",
                )
            }
            (Interface, [_, 1..=255, ..], _) => fault(FOURTH_BYTE, FOURTH_BYTE),
            (Dynamic, [1..=255, ..] | [_, 1..=255, ..], _) => {
                Err(self
                    .checking_fault("Third and fourth operand bytes of invokedynamic must be zero", Reason::Bytecode))
            }
            (Special, _, Name::Constructor) => Ok(()),
            (_, _, Name::Constructor) => fault(INTERNAL, ONLY_SPECIAL),
            (_, _, Name::OtherInternal) => fault(INTERNAL, INTERNAL),
            (Special, ..) => self.check_special_owner(method.owner, names_interface),
            _ => Ok(()),
        }
    }

    /// `invokespecial` reaches only the current class, its superclasses and its direct superinterfaces (JVMS 4.9.2).
    fn check_special_owner(&mut self, owner: Type, names_interface: bool) -> Outcome {
        if owner == self.this_type() || self.superclasses().next() == Some(owner) {
            return Ok(());
        }
        if self.is_inferring() {
            let inherits = self.superclasses().any(|class| class == owner);
            return if inherits {
                Ok(())
            } else {
                Err(self.inferring_fault("Illegal use of nonvirtual function call"))
            };
        }
        self.spend(self.file.interfaces.len())?;
        for &interface in &self.file.interfaces {
            if self.class(interface)? == owner {
                return Ok(());
            }
        }
        let caller = self.special_caller();
        let complaint = match owner {
            _ if !self.is_assignable(caller, owner)? => "current class isn't assignable to reference class.",
            _ if caller != self.this_type() => return Ok(()),
            _ if self.java_version < 25 && names_interface => {
                "interface method reference is in an indirect superinterface."
            }
            Type::Object(0, name)
                if self.java_version >= 25
                    && name != NAMES.object
                    && self.classes.is_interface(self.load_class(name)?) =>
            {
                "interface method to invoke is not in a direct superinterface."
            }
            _ => return Ok(()),
        };
        Err(self.checking_fault(format_args!("Bad invokespecial instruction: {complaint}"), Reason::Bytecode))
    }

    /// The class on whose behalf `invokespecial` calls.
    pub fn special_caller(&self) -> Type {
        Type::class(self.classes.anonymous_host().map_or(self.this, |host| self.classes.name(host)))
    }

    fn check_multi_array(&mut self, index: PoolIndex, dimensions: u8) -> Outcome {
        const INFERRING: &str = "Illegal dimension argument";
        let array = self.class_operand(index)?;
        if array.dimensions() == 0 {
            let checking = "Illegal constant pool index in multianewarray instruction";
            Err(self.fault(checking, Reason::InvalidType(Origin::Pool(index, array)), INFERRING))
        } else if !(1..=array.dimensions()).contains(&dimensions) {
            let checking = format!("Illegal dimension in multianewarray instruction: {dimensions}");
            Err(self.fault(checking, Reason::Bytecode, INFERRING))
        } else {
            Ok(())
        }
    }

    fn check_switch(&self, switch: Switch) -> Outcome {
        let after_opcode = self.offset as usize + 1;
        let padding = &self.bytecode[after_opcode..after_opcode.next_multiple_of(4)];
        if self.file.major_version < FIRST_WITH_ANY_SWITCH_PADDING && padding.iter().any(|&byte| byte != 0) {
            let name = if self.java_version < 11 { "lookswitch" } else { "lookupswitch" };
            let checking = format!("Nonzero padding byte in {name} or tableswitch");
            return Err(self.fault(checking, Reason::Bytecode, "Non zero padding bytes in switch"));
        }
        if !switch.cases().is_sorted_by(|one, next| one.0 < next.0) {
            return Err(self.fault("Bad lookupswitch instruction", Reason::Bytecode, "Unsorted lookup switch"));
        }
        Ok(())
    }
}
