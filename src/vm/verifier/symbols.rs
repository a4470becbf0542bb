//! Pool entries as verification types. Each is worked out once for the class, when it is first used.

use super::types::Type;
use crate::classfile::{Constant, Error, Pool, PoolIndex, descriptor};

#[derive(Default, Clone)]
pub struct Symbols {
    /// For each pool index, where its meaning is kept.
    places: Vec<Place>,
    classes: Vec<Type>,
    signatures: Vec<Signature>,
    references: Vec<Reference>,
    parameters: Vec<Type>,
}

#[derive(Clone, Copy)]
enum Place {
    Unread,
    Class(u16),
    Signature(u16),
    Reference(u16),
}

/// A method descriptor, or a field descriptor taken as a result without parameters.
#[derive(Clone, Copy)]
pub struct Signature {
    first_parameter: u32,
    pub parameter_count: u16,
    pub parameter_slots: u16,
    /// `Top` for void.
    pub result: Type,
    /// A class's name in it has a `[`, which JDK 8's format check lets through and its type checker does not.
    pub has_stray_bracket: bool,
}

/// A field, a method, a call site or a dynamic constant.
#[derive(Clone, Copy)]
pub struct Reference {
    /// `Top` for the dynamic kinds.
    pub owner: Type,
    pub name: Name,
    pub signature: Signature,
    /// Whether it is a protected member of a superclass in another package, once that has been asked.
    pub is_protected: Option<bool>,
}

/// The member names that have rules of their own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Name {
    Constructor,
    OtherInternal,
    Clone,
    Ordinary,
}

impl Symbols {
    #[inline]
    fn place(&self, index: PoolIndex) -> Place {
        self.places.get(usize::from(index.0)).copied().unwrap_or(Place::Unread)
    }

    fn keep(&mut self, pool: &Pool, index: PoolIndex, place: Place) {
        if self.places.is_empty() {
            self.places.resize(pool.count(), Place::Unread);
            // Enough for most classes, which saves growing each list several times.
            let share = pool.count() / 5;
            self.classes.reserve(share);
            self.signatures.reserve(share);
            self.references.reserve(share);
            self.parameters.reserve(share);
        }
        self.places[usize::from(index.0)] = place;
    }

    #[inline]
    pub fn class(&mut self, pool: &Pool, index: PoolIndex) -> Result<Type, Error> {
        if let Place::Class(at) = self.place(index) {
            return Ok(self.classes[usize::from(at)]);
        }
        let class = Type::from_class_name(&pool.class_name(index)?);
        self.keep(pool, index, Place::Class(self.classes.len() as u16));
        self.classes.push(class);
        Ok(class)
    }

    pub fn signature(&mut self, pool: &Pool, index: PoolIndex) -> Result<Signature, Error> {
        if let Place::Signature(at) = self.place(index) {
            return Ok(self.signatures[usize::from(at)]);
        }
        let text = pool.utf8(index)?;
        let first = self.parameters.len();
        self.parameters.extend(descriptor::parameters(&text).map(Type::from_descriptor));
        let parameters = &self.parameters[first..];
        let result = Type::from_descriptor(if text.starts_with('(') { descriptor::result(&text) } else { &text });
        let is_stray = |named: &Type| matches!(named, Type::Object(_, name) if name.contains('['));
        let signature = Signature {
            first_parameter: first as u32,
            parameter_count: parameters.len() as u16,
            parameter_slots: (parameters.len() + parameters.iter().filter_map(|wide| wide.second()).count()) as u16,
            result,
            has_stray_bracket: text.contains('[') && parameters.iter().chain([&result]).any(is_stray),
        };
        self.keep(pool, index, Place::Signature(self.signatures.len() as u16));
        self.signatures.push(signature);
        Ok(signature)
    }

    #[inline]
    pub fn parameter(&self, signature: Signature, position: u16) -> Type {
        self.parameters[signature.first_parameter as usize + usize::from(position)]
    }

    #[inline]
    pub fn reference(&mut self, pool: &Pool, index: PoolIndex) -> Result<&mut Reference, Error> {
        let at = match self.place(index) {
            Place::Reference(at) => at,
            _ => self.read_reference(pool, index)?,
        };
        Ok(&mut self.references[usize::from(at)])
    }

    fn read_reference(&mut self, pool: &Pool, index: PoolIndex) -> Result<u16, Error> {
        let (owner, name_and_type) = match pool.get(index) {
            Some(
                Constant::Field { class, name_and_type }
                | Constant::Method { class, name_and_type }
                | Constant::InterfaceMethod { class, name_and_type },
            ) => (self.class(pool, class)?, name_and_type),
            Some(Constant::Dynamic { name_and_type, .. } | Constant::InvokeDynamic { name_and_type, .. }) => {
                (Type::Top, name_and_type)
            }
            _ => return Err(pool.wrong(index, "a field or method reference")),
        };
        let Some(Constant::NameAndType { name, descriptor }) = pool.get(name_and_type) else {
            return Err(pool.wrong(name_and_type, "a NameAndType"));
        };
        let name = match pool.utf8_bytes(name)? {
            b"<init>" => Name::Constructor,
            [b'<', ..] => Name::OtherInternal,
            b"clone" => Name::Clone,
            _ => Name::Ordinary,
        };
        let signature = self.signature(pool, descriptor)?;
        let at = self.references.len() as u16;
        self.keep(pool, index, Place::Reference(at));
        self.references.push(Reference { owner, name, signature, is_protected: None });
        Ok(at)
    }
}
