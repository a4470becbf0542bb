//! Untagged values.

use crate::classfile::descriptor::Kind;

/// A local variable or an operand. A long or a double lies whole in the first of its two slots.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Slot(pub u64);

/// An object's address in the heap, which never changes.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Ref(pub u32);

impl Slot {
    pub const VOID: Slot = Slot(0);

    #[inline(always)]
    pub fn to<T: From<Slot>>(self) -> T {
        self.into()
    }

    /// The primitive conversions of JVMS 2.11.4, between any two numeric kinds.
    #[inline(always)]
    pub fn convert(self, from: Kind, to: Kind) -> Slot {
        macro_rules! from {
            ($value:expr) => {
                match to {
                    Kind::Boolean => ($value as i32 & 1).into(),
                    Kind::Byte => ($value as i32 as i8).into(),
                    Kind::Char => ($value as i32 as u16).into(),
                    Kind::Short => ($value as i32 as i16).into(),
                    Kind::Int => ($value as i32).into(),
                    Kind::Long => ($value as i64).into(),
                    Kind::Float => ($value as f32).into(),
                    Kind::Double => ($value as f64).into(),
                    Kind::Void | Kind::Reference => self,
                }
            };
        }
        match from {
            Kind::Long => from!(self.to::<i64>()),
            Kind::Float => from!(self.to::<f32>()),
            Kind::Double => from!(self.to::<f64>()),
            _ => from!(self.to::<i32>()),
        }
    }
}

impl Ref {
    pub const NULL: Ref = Ref(0);

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn non_null(self) -> Option<Ref> {
        (!self.is_null()).then_some(self)
    }

    /// The address of the byte at this offset.
    #[inline(always)]
    pub fn at(self, offset: u32) -> u32 {
        self.0.wrapping_add(offset)
    }
}

macro_rules! convertible {
    ($($type:ty: |$value:ident| $bits:expr, |$slot:ident| $back:expr;)*) => {$(
        impl From<$type> for Slot {
            #[inline(always)]
            fn from($value: $type) -> Slot {
                Slot($bits)
            }
        }

        impl From<Slot> for $type {
            #[inline(always)]
            fn from(Slot($slot): Slot) -> $type {
                $back
            }
        }
    )*};
}

convertible! {
    bool: |v| v.into(), |s| s as u32 != 0;
    u8: |v| v.into(), |s| s as u8 & 1;
    i8: |v| (i32::from(v) as u32).into(), |s| s as i8;
    u16: |v| v.into(), |s| s as u16;
    i16: |v| (i32::from(v) as u32).into(), |s| s as i16;
    i32: |v| (v as u32).into(), |s| s as i32;
    u32: |v| v.into(), |s| s as u32;
    i64: |v| v as u64, |s| s as i64;
    f32: |v| v.to_bits().into(), |s| f32::from_bits(s as u32);
    f64: |v| v.to_bits(), |s| f64::from_bits(s);
    Ref: |v| v.0.into(), |s| Ref(s as u32);
}

/// Runs `$body` with `$type` standing for the Rust type in which the heap holds this kind. `u8` is `boolean`.
macro_rules! with_stored_type {
    ($kind:expr, $type:ident => $body:expr) => {{
        use $crate::classfile::descriptor::Kind;
        match $kind {
            Kind::Boolean | Kind::Void => {
                type $type = u8;
                $body
            }
            Kind::Byte => {
                type $type = i8;
                $body
            }
            Kind::Char => {
                type $type = u16;
                $body
            }
            Kind::Short => {
                type $type = i16;
                $body
            }
            Kind::Int | Kind::Float | Kind::Reference => {
                type $type = u32;
                $body
            }
            Kind::Long | Kind::Double => {
                type $type = i64;
                $body
            }
        }
    }};
}
pub(crate) use with_stored_type;

/// The bytes that a field or an array element of this kind takes.
pub fn size_of_kind(kind: Kind) -> u32 {
    with_stored_type!(kind, T => size_of::<T>() as u32)
}
