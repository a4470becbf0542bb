//! What the numbers in a class file stand for.

use crate::classfile::instruction::{InvokeKind, Operation};
use crate::explorer::disassemble;

/// What a pool index should lead to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Expected {
    Text,
    TextOrNone,
    /// Text that the program sees as a string.
    String,
    /// A descriptor or a generic signature.
    Type,
    Class,
    ClassOrNone,
    NameAndType,
    NameAndTypeOrNone,
    Field,
    Method,
    InterfaceMethod,
    Member,
    Handle,
    CallSite,
    Loadable,
    /// What a `ConstantValue` may be.
    Constant,
    Integer,
    Float,
    Long,
    Double,
    Module,
    Package,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Coding {
    ConstantTag,
    HandleKind,
    FrameType,
    VerificationType,
    ElementTag,
    TargetType,
    PathKind,
}

impl Expected {
    pub fn of(operation: Operation) -> Expected {
        use Operation::*;
        match operation {
            Ldc(_) | Ldc2(_) => Expected::Loadable,
            GetStatic(_) | PutStatic(_) | GetField(_) | PutField(_) => Expected::Field,
            Invoke(InvokeKind::Dynamic, _) => Expected::CallSite,
            Invoke(InvokeKind::Interface, _) => Expected::InterfaceMethod,
            Invoke(..) => Expected::Method,
            _ => Expected::Class,
        }
    }

    pub fn allows_zero(self) -> bool {
        matches!(self, Expected::TextOrNone | Expected::ClassOrNone | Expected::NameAndTypeOrNone)
    }

    /// The tags that will do (JVMS 4.4), and their name in an error.
    pub fn tags(self) -> (&'static [u8], &'static str) {
        use Expected::*;
        match self {
            Text | TextOrNone | String | Type => (&[1], "a Utf8"),
            Class | ClassOrNone => (&[7], "a Class"),
            NameAndType | NameAndTypeOrNone => (&[12], "a NameAndType"),
            Field => (&[9], "a Fieldref"),
            Method => (&[10, 11], "a method reference"),
            InterfaceMethod => (&[11], "an InterfaceMethodref"),
            Member => (&[9, 10, 11], "a field or method reference"),
            Handle => (&[15], "a MethodHandle"),
            CallSite => (&[18], "an InvokeDynamic"),
            Loadable => (&[3, 4, 5, 6, 7, 8, 15, 16, 17], "a loadable constant"),
            Constant => (&[3, 4, 5, 6, 8], "a number or a String"),
            Integer => (&[3], "an Integer"),
            Float => (&[4], "a Float"),
            Long => (&[5], "a Long"),
            Double => (&[6], "a Double"),
            Module => (&[19], "a Module"),
            Package => (&[20], "a Package"),
        }
    }
}

impl Coding {
    /// Empty for a code that stands for nothing.
    pub fn label(self, code: u8) -> &'static str {
        let nth = |words: &'static str, index: u8| words.split(' ').nth(index.into()).unwrap_or_default();
        match self {
            Coding::ConstantTag => nth(
                " Utf8  Integer Float Long Double Class String Fieldref Methodref InterfaceMethodref NameAndType   \
                     MethodHandle MethodType Dynamic InvokeDynamic Module Package",
                code,
            ),
            Coding::HandleKind if (1..=9).contains(&code) => disassemble::handle_kind(code),
            Coding::HandleKind => "",
            Coding::FrameType => match code {
                0..=63 => "same",
                64..=127 => "same_locals_1_stack_item",
                128..=246 => "",
                247 => "same_locals_1_stack_item_frame_extended",
                248..=250 => "chop",
                251 => "same_frame_extended",
                252..=254 => "append",
                255 => "full_frame",
            },
            Coding::VerificationType => nth("top int float double long null this class uninitialized", code),
            Coding::ElementTag => b"BCDFIJSZsec@[".iter().position(|&tag| tag == code).map_or("", |index| {
                nth("byte char double float int long short boolean String enum class annotation array", index as u8)
            }),
            Coding::TargetType => super::layout::target(code).map_or("", |(name, _)| name),
            Coding::PathKind => nth("ARRAY INNER_TYPE WILDCARD TYPE_ARGUMENT", code),
        }
    }
}
