//! Looking at a paused VM. Nothing here runs code, loads or initialises a class, or changes the run in any way.

use crate::classfile::descriptor::Kind;
use crate::classfile::symbol;
use crate::vm::Vm;
use crate::vm::event::{Observed, Site};
pub use crate::vm::heap::paths::{HeapPath, Hop, Reach, Root};
use crate::vm::heap::{ELEMENTS, identity_hash};
use crate::vm::ids::{ClassId, FieldId, ThreadId};
pub use crate::vm::interpreter::CallSite;
use crate::vm::procedure::Activity;
use crate::vm::value::{Ref, Slot, size_of_kind};

/// How much of a string an `Observed` keeps.
const LONGEST_OBSERVED: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StackEntry {
    /// At the instruction that it is executing, or is about to.
    Java(Site),
    Procedure(Activity),
}

/// A reference in it is good until the VM runs again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Value {
    /// In a frame, the small integer kinds may all be `Int`.
    pub kind: Kind,
    pub slot: Slot,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FrameValues {
    /// By slot. `None` for one that holds nothing usable, and for the second half of a long or a double.
    pub locals: Vec<Option<Value>>,
    /// Bottom first. A long or a double is one entry.
    pub operands: Vec<Value>,
}

impl Value {
    /// `None` for null and for a primitive.
    pub fn object(self) -> Option<Ref> {
        self.slot.to::<Ref>().non_null().filter(|_| self.kind == Kind::Reference)
    }
}

impl Vm {
    /// Outermost first, so that an entry's index is what `frame_values` takes.
    pub fn stack(&self, thread: ThreadId) -> Vec<StackEntry> {
        let thread = &self.threads[thread];
        let mut activities = thread.procedures.iter().map(|procedure| StackEntry::Procedure(procedure.activity()));
        thread
            .frames
            .iter()
            .filter_map(|frame| self.code.site(frame).map(StackEntry::Java).or_else(|| activities.next()))
            .collect()
    }

    /// The thread's Java frames, innermost first.
    pub fn sites_of(&self, thread: ThreadId) -> impl Iterator<Item = Site> {
        self.threads[thread].frames.iter().rev().filter_map(|frame| self.code.site(frame))
    }

    /// Zero for a class that has been unloaded.
    pub fn static_value(&self, field: FieldId) -> Value {
        let field = &self.fields[field];
        let is_there = !self.classes[field.class].mirror.is_null();
        Value {
            kind: field.kind,
            slot: if is_there { self.heap.load(self.static_address(field), field.kind) } else { Slot(0) },
        }
    }

    /// Those of `Object`'s side first.
    pub fn instance_values(&self, object: Ref) -> impl Iterator<Item = (FieldId, Value)> {
        let fields =
            self.classes[self.class_of(object)].ancestors.iter().flat_map(|&class| self.classes[class].fields());
        fields.map(|id| (id, self.fields[id])).filter(|(_, field)| !field.is_static() && field.index.is_some()).map(
            move |(id, field)| {
                (id, Value { kind: field.kind, slot: self.heap.load(object.at(field.offset), field.kind) })
            },
        )
    }

    /// The object at the end of a path of fields that the JDK declares.
    pub fn jdk_field(&self, object: Ref, path: &[&str]) -> Option<Ref> {
        path.iter().try_fold(object, |object, name| {
            let field = self.field_named(self.class_of(object.non_null()?), name)?;
            let is_it = field.kind == Kind::Reference && !self.classes[field.class].is_application;
            is_it.then(|| self.heap.get::<Ref>(object, field.offset).non_null())?
        })
    }

    /// `None` if the object is no array.
    pub fn array_values(&self, array: Ref) -> Option<impl ExactSizeIterator<Item = Value>> {
        let kind = self.classes[self.class_of(array)].element_kind()?;
        let address = move |index: u32| array.at(ELEMENTS + index * size_of_kind(kind));
        Some((0..self.heap.length(array)).map(move |index| Value { kind, slot: self.heap.load(address(index), kind) }))
    }

    /// The text of a `String`.
    pub fn as_string(&self, object: Ref) -> Option<String> {
        (self.class_of(object) == self.known.string).then(|| self.string(object))
    }

    /// The class that a `Class` stands for.
    pub fn as_class(&self, object: Ref) -> Option<ClassId> {
        (self.class_of(object) == self.known.class).then(|| self.mirrored(object))
    }

    /// The value in an `Integer` or its kin.
    pub fn as_boxed(&self, object: Ref) -> Option<Value> {
        self.unboxed(object).map(|(kind, slot)| Value { kind, slot })
    }

    pub fn observe(&self, value: Value) -> Observed {
        match value.object() {
            None if value.kind == Kind::Reference => Observed::Null,
            None => Observed::Primitive(value.slot),
            Some(string) if self.class_of(string) == self.known.string => Observed::String(symbol(
                &crate::classfile::mutf8::name_from_units(self.text(string).units().take(LONGEST_OBSERVED)),
            )),
            Some(object) => Observed::Object { class: self.class_of(object), identity: identity_hash(object) },
        }
    }
}
