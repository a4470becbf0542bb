//! Why verification stops, in the words of each of HotSpot's two verifiers.

use std::fmt::{self, Display};

use super::Hierarchy;
use super::dumps::{CodeDump, FrameDump};
use super::method::Method;
use super::types::Type;
use crate::classfile::{self, PoolIndex, Symbol, descriptor};
use crate::vm::format::{CLASS_FORMAT_ERROR, Rejection, VERIFY_ERROR};

pub type Outcome<T = ()> = Result<T, Box<Stop>>;

pub enum Stop {
    Needs(Symbol),
    Refused(Rejection),
    /// A refusal from which a version 50 file gets no second chance.
    Unreadable(Rejection),
}

/// The "Reason" of a type checker's message.
#[derive(Clone, Copy)]
pub enum Reason {
    Bytecode,
    NotAssignable(Origin, Origin),
    InvalidType(Origin),
    Flags,
    PoolIndex(PoolIndex),
    LocalIndex(u16),
    StackSize,
    Overflow,
    Underflow,
    MissingStackMap,
    BadStackMap,
}

/// A type, and where it was found.
#[derive(Clone, Copy)]
pub enum Origin {
    Local(usize, Type),
    Stack(usize, Type),
    MapLocal(usize, Type),
    MapStack(usize, Type),
    Pool(PoolIndex, Type),
    Signature(Type),
    /// A result that the rules take as an int.
    NarrowResult(descriptor::Kind),
    Rule(Type),
    /// A whole family, such as "reference type".
    Any(&'static str),
}

impl Reason {
    fn is_about_frame(self) -> bool {
        match self {
            Reason::NotAssignable(found, _) | Reason::InvalidType(found) => {
                matches!(found, Origin::Local(..) | Origin::Stack(..))
            }
            reason => matches!(reason, Reason::Overflow | Reason::Underflow | Reason::BadStackMap),
        }
    }
}

impl Stop {
    #[cold]
    pub fn unreadable(message: String) -> Box<Stop> {
        Box::new(Stop::Unreadable(Rejection { error: CLASS_FORMAT_ERROR, message }))
    }
}

impl From<classfile::Error> for Box<Stop> {
    fn from(error: classfile::Error) -> Box<Stop> {
        Stop::unreadable(error.to_string())
    }
}

impl<H: Hierarchy> Method<'_, H> {
    /// A broken rule that both disciplines have, with the words of each.
    #[cold]
    pub fn fault(&self, checking: impl Display, reason: Reason, inferring: impl Display) -> Box<Stop> {
        if self.is_inferring() { self.inferring_fault(inferring) } else { self.checking_fault(checking, reason) }
    }

    #[cold]
    pub fn checking_fault(&self, message: impl Display, reason: Reason) -> Box<Stop> {
        self.checking_fault_at(self.offset, message, reason)
    }

    #[cold]
    pub fn checking_fault_at(&self, offset: u32, message: impl Display, reason: Reason) -> Box<Stop> {
        let current = reason.is_about_frame().then(|| self.current_frame(None, self.space.frame.this_uninitialized));
        self.checking_fault_between(offset, message, reason, [current, None])
    }

    /// `frames` are the current one and the stack map's.
    #[cold]
    pub fn checking_fault_between(
        &self,
        offset: u32,
        message: impl Display,
        reason: Reason,
        frames: [Option<FrameDump>; 2],
    ) -> Box<Stop> {
        let (name, descriptor) = self.name_and_descriptor();
        let mnemonic = self.mnemonic_at(offset);
        let location = format!("{}.{name}{descriptor} @{offset}: {mnemonic}", self.this);
        let mut text = format!("{message}\nException Details:\n  Location:\n    {location}\n  Reason:\n    {reason}\n");
        for (title, frame) in ["Current", "Stackmap"].into_iter().zip(frames) {
            text.extend(frame.map(|frame| format!("  {title} Frame:\n{frame}")));
        }
        if let Ok(Some(code)) = self.file.code(self.member) {
            text += &CodeDump { file: self.file, code, java_version: self.java_version }.to_string();
        }
        refused(VERIFY_ERROR, text)
    }

    /// A handler's view of the frame has its own stack. Any other has the depth with which the instruction was reached,
    /// but whatever has been pushed since.
    pub fn current_frame(&self, handlers_stack: Option<Vec<Type>>, this_uninitialized: bool) -> FrameDump {
        let frame = &self.space.frame;
        let stack = handlers_stack.unwrap_or_else(|| frame.stack_to_arrival_depth());
        FrameDump { offset: self.offset, this_uninitialized, locals: frame.locals.clone(), stack }
    }

    #[cold]
    pub fn inferring_fault(&self, message: impl Display) -> Box<Stop> {
        refused(VERIFY_ERROR, self.inferring_message(message))
    }

    /// A table of the method does not agree with its code.
    #[cold]
    pub fn malformed(&self, message: impl Display) -> Box<Stop> {
        if self.is_inferring() {
            return refused(CLASS_FORMAT_ERROR, self.inferring_message(message));
        }
        let (class, (name, signature)) = (self.dotted_name(), self.name_and_descriptor());
        let method = if self.java_version < 11 {
            format!("{class}.{name}{signature}")
        } else {
            let result = descriptor::source_form(descriptor::result(&signature));
            format!("'{result} {class}.{name}({})'", descriptor::source_parameters(&signature))
        };
        refused(CLASS_FORMAT_ERROR, format!("{message} in method {method}"))
    }

    pub fn dotted_name(&self) -> String {
        self.this.replace('/', ".")
    }

    fn inferring_message(&self, message: impl Display) -> String {
        let (name, descriptor) = self.name_and_descriptor();
        format!("(class: {}, method: {name} signature: {descriptor}) {message}", self.this)
    }

    fn name_and_descriptor(&self) -> (String, String) {
        let text = |index| self.file.pool.utf8(index).unwrap_or_default().into_owned();
        (text(self.member.name), text(self.member.descriptor))
    }
}

fn refused(error: &'static str, message: String) -> Box<Stop> {
    Box::new(Stop::Refused(Rejection { error, message }))
}

impl Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Reason::Bytecode => f.write_str("Error exists in the bytecode"),
            Reason::NotAssignable(found, wanted) => write!(f, "Type {found} is not assignable to {wanted}"),
            Reason::InvalidType(found) => write!(f, "Invalid type: {found}"),
            Reason::Flags => f.write_str("Current frame's flags are not assignable to stack map frame's."),
            Reason::PoolIndex(index) => write!(f, "Constant pool index {} is invalid", index.0),
            Reason::LocalIndex(index) => write!(f, "Local index {index} is invalid"),
            Reason::StackSize => f.write_str("Current frame's stack size doesn't match stackmap."),
            Reason::Overflow => f.write_str("Exceeded max stack size."),
            Reason::Underflow => f.write_str("Attempt to pop empty stack."),
            Reason::MissingStackMap => f.write_str("Expected stackmap frame at this location."),
            Reason::BadStackMap => f.write_str("Invalid stackmap specification."),
        }
    }
}

impl Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Origin::Local(index, found) => write!(f, "{found} (current frame, locals[{index}])"),
            Origin::Stack(index, found) => write!(f, "{found} (current frame, stack[{index}])"),
            Origin::MapLocal(index, found) => write!(f, "{found} (stack map, locals[{index}])"),
            Origin::MapStack(index, found) => write!(f, "{found} (stack map, stack[{index}])"),
            Origin::Pool(index, found) => write!(f, "{found} (constant pool {})", index.0),
            Origin::Signature(found) => write!(f, "{found} (from method signature)"),
            Origin::NarrowResult(kind) => write!(f, "{} (from method signature)", kind.keyword()),
            Origin::Rule(found) => found.fmt(f),
            Origin::Any(family) => f.write_str(family),
        }
    }
}
