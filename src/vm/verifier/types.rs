//! Verification types (JVMS 4.10.1.2).

use std::fmt;
use std::sync::LazyLock;

use crate::classfile::descriptor::{self, Kind};
use crate::classfile::{Symbol, symbol};

/// What one local variable or one operand-stack slot holds.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Type {
    #[default]
    Top,
    Int,
    Float,
    Long,
    LongSecond,
    Double,
    DoubleSecond,
    Null,
    UninitializedThis,
    /// Made by the `new` at this offset.
    Uninitialized(u16),
    /// Leads out of the subroutine that starts at this offset.
    ReturnAddress(u16),
    /// A class, within this many array dimensions.
    Object(u8, Symbol),
    /// A primitive kind, within one or more array dimensions.
    Primitives(u8, Kind),
}

/// The classes that the rules themselves name.
pub struct WellKnown {
    pub object: Symbol,
    pub throwable: Symbol,
    pub string: Symbol,
    pub class: Symbol,
    pub cloneable: Symbol,
    pub serializable: Symbol,
    pub method_handle: Symbol,
    pub method_type: Symbol,
}

pub static NAMES: LazyLock<WellKnown> = LazyLock::new(|| WellKnown {
    object: symbol("java/lang/Object"),
    throwable: symbol("java/lang/Throwable"),
    string: symbol("java/lang/String"),
    class: symbol("java/lang/Class"),
    cloneable: symbol("java/lang/Cloneable"),
    serializable: symbol("java/io/Serializable"),
    method_handle: symbol("java/lang/invoke/MethodHandle"),
    method_type: symbol("java/lang/invoke/MethodType"),
});

impl WellKnown {
    pub fn is_array_interface(&self, name: Symbol) -> bool {
        name == self.cloneable || name == self.serializable
    }
}

impl Type {
    pub fn class(name: Symbol) -> Type {
        Type::Object(0, name)
    }

    /// The type that stands for a primitive kind, and `Top` for the others.
    #[inline]
    pub fn primitive(kind: Kind) -> Type {
        match kind {
            Kind::Boolean | Kind::Byte | Kind::Char | Kind::Short | Kind::Int => Type::Int,
            Kind::Long => Type::Long,
            Kind::Float => Type::Float,
            Kind::Double => Type::Double,
            Kind::Void | Kind::Reference => Type::Top,
        }
    }

    /// `Top` for void.
    pub fn from_descriptor(text: &str) -> Type {
        let element = text.trim_start_matches('[');
        let dimensions = u8::try_from(text.len() - element.len()).unwrap_or(u8::MAX);
        match Kind::of(element) {
            Kind::Reference => {
                descriptor::class_name(element).map_or(Type::Top, |c| Type::Object(dimensions, symbol(c)))
            }
            kind if dimensions > 0 => Type::Primitives(dimensions, kind),
            kind => Type::primitive(kind),
        }
    }

    pub fn from_class_name(name: &str) -> Type {
        if name.starts_with('[') { Type::from_descriptor(name) } else { Type::class(symbol(name)) }
    }

    /// What fills the second slot, if it takes two.
    #[inline]
    pub fn second(self) -> Option<Type> {
        match self {
            Type::Long => Some(Type::LongSecond),
            Type::Double => Some(Type::DoubleSecond),
            _ => None,
        }
    }

    pub fn slots(self) -> impl Iterator<Item = Type> {
        std::iter::once(self).chain(self.second())
    }

    pub fn is_second(self) -> bool {
        matches!(self, Type::LongSecond | Type::DoubleSecond)
    }

    /// Null, or an initialised object or array.
    pub fn is_object(self) -> bool {
        matches!(self, Type::Null | Type::Object(..) | Type::Primitives(..))
    }

    pub fn is_uninitialized(self) -> bool {
        matches!(self, Type::UninitializedThis | Type::Uninitialized(_))
    }

    pub fn is_reference(self) -> bool {
        self.is_object() || self.is_uninitialized()
    }

    pub fn dimensions(self) -> u8 {
        match self {
            Type::Object(dimensions, _) | Type::Primitives(dimensions, _) => dimensions,
            _ => 0,
        }
    }

    /// The component type of an array of references.
    pub fn component(self) -> Option<Type> {
        match self {
            Type::Object(dimensions @ 1.., name) => Some(Type::Object(dimensions - 1, name)),
            Type::Primitives(dimensions @ 2.., kind) => Some(Type::Primitives(dimensions - 1, kind)),
            _ => None,
        }
    }

    /// An array of this class or array, unless that has too many dimensions.
    pub fn array(self) -> Option<Type> {
        match self {
            Type::Object(dimensions, name) => Some(Type::Object(dimensions.checked_add(1)?, name)),
            Type::Primitives(dimensions, kind) => Some(Type::Primitives(dimensions.checked_add(1)?, kind)),
            _ => None,
        }
    }
}

/// As HotSpot's messages name it.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let brackets = "[".repeat(self.dimensions().into());
        match *self {
            Type::Top => f.write_str("top"),
            Type::Int => f.write_str("integer"),
            Type::Float => f.write_str("float"),
            Type::Long => f.write_str("long"),
            Type::LongSecond => f.write_str("long_2nd"),
            Type::Double => f.write_str("double"),
            Type::DoubleSecond => f.write_str("double_2nd"),
            Type::Null => f.write_str("null"),
            Type::UninitializedThis => f.write_str("uninitializedThis"),
            Type::Uninitialized(offset) => write!(f, "uninitialized {offset}"),
            Type::ReturnAddress(_) => f.write_str("return address"),
            Type::Object(0, name) => write!(f, "'{name}'"),
            Type::Object(_, name) => write!(f, "'{brackets}L{name};'"),
            Type::Primitives(_, kind) => write!(f, "'{brackets}{}'", kind.letter()),
        }
    }
}
