//! Linking (JVMS 5.4): verification, preparation, method tables, and the lazy resolution of the constant pool.

mod access;
mod calls;
mod dynamic;
mod link;
mod lookup;
mod members;
mod resolve;
mod tables;

pub(super) use self::calls::{Call, Polymorphic, select};
pub(super) use self::dynamic::invoke_kind;
pub(super) use self::link::Link;
pub(super) use self::members::FieldUse;
pub(super) use self::resolve::literal;
use crate::classfile::PoolIndex;
use crate::vm::ids::{ClassId, FieldId, MethodId};
use crate::vm::value::{Ref, Slot};

const INCOMPATIBLE: &str = "java/lang/IncompatibleClassChangeError";
const ILLEGAL_ACCESS: &str = "java/lang/IllegalAccessError";
const LINKAGE_ERROR: &str = "java/lang/LinkageError";

/// What an entry of the run-time constant pool, or a call site, has come to.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Entry {
    #[default]
    Unresolved,
    /// With this error, which each later use repeats (JVMS 5.4.3).
    Failed(Ref),
    Class(ClassId),
    Field(FieldId),
    Method(MethodId),
    /// A string, a method type, a method handle or a dynamic constant.
    Object(Ref),
    /// A dynamic constant of a primitive type.
    Primitive(Slot),
    /// A call that the JDK has linked to a method which takes one more argument, unless `appendix` is null.
    Linked {
        method: MethodId,
        appendix: Ref,
    },
}

/// When an entry was resolved, or failed to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Resolution {
    pub index: PoolIndex,
    /// As an event has them.
    pub seq: u64,
    pub tick: u64,
}

/// How a call finds its method.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Dispatch {
    Direct,
    Vtable(u32),
    /// `slot` is the method's place among those that the interface declares.
    Itable {
        interface: ClassId,
        slot: u16,
    },
    CallSite,
}
