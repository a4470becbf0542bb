//! How types relate. Every class that verification loads is asked for here, so the order of the questions matters.

use super::Hierarchy;
use super::fault::{Outcome, Stop};
use super::method::Method;
use super::types::{NAMES, Type};
use crate::classfile::Symbol;

/// Why inference looks for a common supertype.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// The answer is the second type if the first may be used as one. Any class may be used as an interface.
    Assignment,
    Merge,
}

impl<H: Hierarchy> Method<'_, H> {
    pub fn load_class(&self, name: Symbol) -> Outcome<H::Class> {
        if name == self.this {
            return Ok(self.classes.current());
        }
        self.classes.find(name).ok_or_else(|| Box::new(Stop::Needs(name)))
    }

    /// The class, and then each of its superclasses.
    fn lineage(&self, class: H::Class) -> impl Iterator<Item = H::Class> {
        std::iter::successors(Some(class), |&class| self.classes.superclass(class))
    }

    pub fn is_subclass(&self, class: H::Class, ancestor: H::Class) -> bool {
        self.lineage(class).any(|class| class == ancestor)
    }

    pub fn superclasses(&self) -> impl Iterator<Item = Type> {
        self.lineage(self.classes.current()).skip(1).map(|class| Type::class(self.classes.name(class)))
    }

    #[inline]
    pub fn is_assignable(&mut self, from: Type, to: Type) -> Outcome<bool> {
        if from == to || to == Type::Top {
            return Ok(true);
        }
        let is_assignable = if self.is_inferring() {
            self.common_type(from, to, Purpose::Assignment)? == to
        } else {
            self.is_java_assignable(from, to)?
        };
        if let (false, Type::Object(_, from), Type::Object(_, to)) = (is_assignable, from, to) {
            self.space.objection.mismatch = Some([from, to]);
        }
        Ok(is_assignable)
    }

    /// `isJavaAssignable` of JVMS 4.10.1.2.
    fn is_java_assignable(&self, from: Type, to: Type) -> Outcome<bool> {
        if !from.is_object() || !to.is_object() {
            return Ok(false);
        }
        if from == to || from == Type::Null || to == Type::class(NAMES.object) {
            return Ok(true);
        }
        let Type::Object(0, name) = to else {
            let components = from.component().zip(to.component());
            return components.map_or(Ok(false), |(from, to)| self.is_java_assignable(from, to));
        };
        // JDK 8 lets the descriptor `L;` through, and it names no class.
        if name.is_empty() || matches!(from, Type::Object(0, from) if from.is_empty()) {
            return Ok(false);
        }
        let target = self.load_class(name)?;
        Ok(match from {
            Type::Object(0, from) => {
                self.classes.is_interface(target) || self.is_subclass(self.load_class(from)?, target)
            }
            _ if self.java_version < 11 => self.classes.is_interface(target),
            _ => NAMES.is_array_interface(name),
        })
    }

    /// The type that a slot has where two paths meet, or `Top`.
    pub fn merge(&mut self, one: Type, other: Type) -> Outcome<Type> {
        self.common_type(one, other, Purpose::Merge)
    }

    /// JVMS 4.10.2.2.
    fn common_type(&mut self, from: Type, to: Type, purpose: Purpose) -> Outcome<Type> {
        // An array of primitives has only `Object` above it, one dimension down.
        let erase = |array| match array {
            Type::Object(dimensions, name) => Some((dimensions, name)),
            Type::Primitives(dimensions, _) => Some((dimensions - 1, NAMES.object)),
            _ => None,
        };
        let holds_arrays = |class| matches!(class, Type::Object(0, name) if NAMES.is_array_interface(name));
        if from == to || (from == Type::Null && to.is_object()) || (from.dimensions() > 0 && holds_arrays(to)) {
            return Ok(to);
        }
        if (to == Type::Null && from.is_object()) || (to.dimensions() > 0 && holds_arrays(from)) {
            return Ok(from);
        }
        let (Some(from), Some(to)) = (erase(from), erase(to)) else { return Ok(Type::Top) };
        if from.0 == to.0 {
            return Ok(Type::Object(to.0, self.common_class(from.1, to.1, purpose)?));
        }
        let (dimensions, name) = if from.0 < to.0 { from } else { to };
        Ok(Type::Object(dimensions, if NAMES.is_array_interface(name) { name } else { NAMES.object }))
    }

    fn common_class(&mut self, from: Symbol, to: Symbol, purpose: Purpose) -> Outcome<Symbol> {
        if from == to || to == NAMES.object {
            return Ok(to);
        }
        if from == NAMES.object && purpose == Purpose::Merge {
            return Ok(from);
        }
        let target = self.inferred_class(to)?;
        if self.classes.is_interface(target) {
            return Ok(if purpose == Purpose::Assignment { to } else { NAMES.object });
        }
        if from == NAMES.object {
            return Ok(from);
        }
        let source = self.inferred_class(from)?;
        if self.is_subclass(source, target) {
            return Ok(to);
        }
        if purpose == Purpose::Assignment || self.classes.is_interface(source) {
            return Ok(NAMES.object);
        }
        let shared = self.lineage(source).find(|&class| self.is_subclass(target, class));
        match shared {
            Some(class) if class == source => Ok(from),
            Some(class) => self.meet(self.classes.name(class), from).map(|()| self.classes.name(class)),
            None => Ok(NAMES.object),
        }
    }

    /// The class behind an inferred type. No loader is asked for one that is known as another's superclass.
    pub fn inferred_class(&self, name: Symbol) -> Outcome<H::Class> {
        let Some(&subclass) = self.space.inherited.get(&name) else { return self.load_class(name) };
        let found = self.lineage(self.load_class(subclass)?).find(|&class| self.classes.name(class) == name);
        found.map_or_else(|| self.load_class(name), Ok)
    }

    /// Inference starts out knowing the current class's superclasses, and a few classes by name.
    pub fn meet_superclasses(&mut self) -> Outcome {
        self.space.mentioned.extend([NAMES.object, NAMES.string, NAMES.throwable, NAMES.cloneable, NAMES.serializable]);
        let mut superclass = self.classes.superclass(self.classes.current());
        while let Some(class) = superclass {
            self.meet(self.classes.name(class), self.this)?;
            superclass = self.classes.superclass(class);
        }
        Ok(())
    }

    /// Notes a class that was reached as a superclass. When a class is both that and [mentioned](Method::mention),
    /// HotSpot asks the loader for the name, to see whether the two are one.
    fn meet(&mut self, name: Symbol, subclass: Symbol) -> Outcome {
        if self.space.mentioned.contains(&name) {
            return self.load_class(name).map(drop);
        }
        let findable = self.space.inherited.get(&subclass).copied().unwrap_or(subclass);
        self.space.inherited.entry(name).or_insert(findable);
        Ok(())
    }

    /// Notes a class that the file names.
    pub fn mention(&mut self, named: Type) -> Outcome {
        let Type::Object(_, name) = named else { return Ok(()) };
        if self.space.inherited.contains_key(&name) {
            self.load_class(name)?;
            self.space.inherited.remove(&name);
        }
        self.space.mentioned.insert(name);
        Ok(())
    }
}
