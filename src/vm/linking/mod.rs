//! Linking (JVMS 5.4): verification, preparation, method tables, and the lazy resolution of the constant pool.

mod access;
mod calls;
mod dynamic;
mod link;
mod lookup;
mod members;
mod pool;
mod resolve;
mod tables;

pub(super) use self::calls::{Call, Polymorphic, select};
pub(super) use self::dynamic::invoke_kind;
pub(super) use self::link::Link;
pub(super) use self::members::FieldUse;
pub use self::pool::{Entry, Resolution};
pub(super) use self::pool::{ResolutionId, RuntimePool};
pub(super) use self::resolve::literal;
use crate::vm::ids::ClassId;

const INCOMPATIBLE: &str = "java/lang/IncompatibleClassChangeError";
const ILLEGAL_ACCESS: &str = "java/lang/IllegalAccessError";
const LINKAGE_ERROR: &str = "java/lang/LinkageError";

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
