//! One method under verification, and the steps with which both disciplines begin.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Hierarchy;
use super::fault::{Outcome, Reason};
use super::frame::Frame;
use super::symbols::{Reference, Signature, Symbols};
use super::types::{NAMES, Type};
use crate::classfile::attribute::Handler;
use crate::classfile::{Access, ClassFile, Code, Member, PoolIndex, Symbol};
use crate::vm::format::method_flags;

/// How many type comparisons a class may cost. A crafted method can ask for 2^48; real classes stay below 2^24.
const MOST_WORK: u64 = 1 << 30;
/// How many types a method's saved frames may hold.
const MOST_SAVED_TYPES: usize = 1 << 24;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Discipline {
    Checking,
    Inferring,
}

/// What outlasts a method, or an interruption.
#[derive(Default, Clone)]
pub struct Workspace {
    pub symbols: Symbols,
    pub frame: Frame,
    /// For each offset in the method, whether an instruction starts there.
    pub starts: Vec<bool>,
    /// The classes that inference has come across by name.
    pub mentioned: FxHashSet<Symbol>,
    /// The classes that inference has reached only as superclasses, each with a subclass that can be found by name.
    pub inherited: FxHashMap<Symbol, Symbol>,
    pub objection: super::Objection,
    work: u64,
}

pub struct Method<'a, H> {
    pub file: &'a ClassFile,
    pub classes: &'a H,
    pub java_version: u32,
    discipline: Discipline,
    pub member: &'a Member,
    pub this: Symbol,
    pub signature: Signature,
    pub is_constructor: bool,
    pub bytecode: &'a [u8],
    pub max_stack: usize,
    pub max_locals: usize,
    /// Of the instruction in hand.
    pub offset: u32,
    pub space: &'a mut Workspace,
}

impl<'a, H: Hierarchy> Method<'a, H> {
    pub fn new(
        file: &'a ClassFile,
        classes: &'a H,
        java_version: u32,
        discipline: Discipline,
        member: &'a Member,
        space: &'a mut Workspace,
    ) -> Outcome<Self> {
        let Type::Object(0, this) = space.symbols.class(&file.pool, file.this_class)? else {
            return Err(file.pool.wrong(file.this_class, "a class that is not an array").into());
        };
        Ok(Method {
            file,
            classes,
            java_version,
            discipline,
            member,
            this,
            signature: space.symbols.signature(&file.pool, member.descriptor)?,
            is_constructor: file.pool.utf8_bytes(member.name)? == b"<init>",
            bytecode: &[],
            max_stack: 0,
            max_locals: 0,
            offset: 0,
            space,
        })
    }

    pub fn set_code(&mut self, code: &Code<'a>) {
        self.bytecode = code.bytes;
        self.max_stack = code.max_stack.into();
        self.max_locals = code.max_locals.into();
    }

    #[inline]
    pub fn is_inferring(&self) -> bool {
        self.discipline == Discipline::Inferring
    }

    pub fn this_type(&self) -> Type {
        Type::class(self.this)
    }

    #[inline]
    pub fn class(&mut self, index: PoolIndex) -> Outcome<Type> {
        Ok(self.space.symbols.class(&self.file.pool, index)?)
    }

    #[inline]
    pub fn reference(&mut self, index: PoolIndex) -> Outcome<Reference> {
        Ok(*self.space.symbols.reference(&self.file.pool, index)?)
    }

    pub fn caught_type(&mut self, handler: &Handler) -> Outcome<Type> {
        if handler.catch_type.0 == 0 { Ok(Type::class(NAMES.throwable)) } else { self.class(handler.catch_type) }
    }

    /// Makes the frame the one with which the method is entered.
    pub fn enter(&mut self) {
        let is_static = method_flags(self.file, self.member).contains(Access::STATIC);
        let this_uninitialized = self.is_constructor && !is_static && self.this != NAMES.object;
        let receiver = if this_uninitialized { Type::UninitializedThis } else { self.this_type() };
        let Workspace { symbols, frame, .. } = &mut *self.space;
        let parameters = (0..self.signature.parameter_count).map(|at| symbols.parameter(self.signature, at));
        frame.reset(&[], &[], this_uninitialized);
        frame.locals.extend((!is_static).then_some(receiver).into_iter().chain(parameters).flat_map(Type::slots));
    }

    pub fn starts_instruction(&self, offset: impl Into<u32>) -> bool {
        self.space.starts.get(offset.into() as usize) == Some(&true)
    }

    pub fn ends_instruction(&self, offset: impl Into<u32>) -> bool {
        let offset = offset.into();
        offset as usize == self.bytecode.len() || self.starts_instruction(offset)
    }

    /// Counts work that can grow faster than the file does.
    #[inline]
    pub fn spend(&mut self, work: usize) -> Outcome {
        self.space.work += work as u64;
        self.limit(self.space.work <= MOST_WORK)
    }

    pub fn check_saved_types(&self, count: usize) -> Outcome {
        self.limit(count <= MOST_SAVED_TYPES)
    }

    #[inline]
    fn limit(&self, within: bool) -> Outcome {
        const MESSAGE: &str = "Method is too complex for classwalk to verify";
        if within { Ok(()) } else { Err(self.fault(MESSAGE, Reason::Bytecode, MESSAGE)) }
    }
}
