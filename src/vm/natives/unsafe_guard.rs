//! Checks on what `Unsafe` does. The JDK is trusted, so they begin when the application first gets hold of raw memory.
//!
//! A write must stay within one object's fields or elements, or one allocated block. A reference is read and written
//! only where one belongs, and must be of that place's type. So the program cannot forge or confuse references.

use crate::classfile::Symbol;
use crate::classfile::descriptor::{self, Kind};
use crate::vm::Vm;
use crate::vm::class::{Classes, Field};
use crate::vm::heap::{ELEMENTS, HEADER, Heap};
use crate::vm::ids::ClassId;
use crate::vm::procedure::Flow;
use crate::vm::value::{Ref, size_of_kind};

pub(super) const UNSAFE_CLASSES: [&str; 2] = ["sun/misc/Unsafe", "jdk/internal/misc/Unsafe"];
/// Its `reinterpret` gives access to any address.
const SEGMENT: &str = "java/lang/foreign/MemorySegment";
const REFERENCE_SIZE: u32 = size_of::<Ref>() as u32;

/// Whether an element or a plain instance field that holds a reference starts at this offset.
#[inline]
pub fn holds_reference(heap: &Heap, classes: &Classes, object: Ref, offset: i64) -> bool {
    let (Some(class), Ok(offset)) = (classes.get(heap.class_of(object)), u32::try_from(offset)) else { return false };
    match (class.element_kind(), offset.checked_sub(ELEMENTS)) {
        (Some(Kind::Reference), Some(distance)) => {
            distance.is_multiple_of(REFERENCE_SIZE) && distance / REFERENCE_SIZE < heap.length(object)
        }
        _ => class.reference_offsets.contains(&offset),
    }
}

impl Vm {
    /// `user` has resolved a reference to `target`.
    pub(in crate::vm) fn guard_unsafe_if_named(&mut self, user: ClassId, target: ClassId) {
        self.natives.guards_unsafe |=
            self.classes[user].is_application && (self.is_unsafe(target) || self.classes[target].name == SEGMENT);
    }

    /// Reflection lists the class's members, or a handle to one of its fields is made. The JDK does neither.
    pub(super) fn guard_unsafe_if_opened(&mut self, class: ClassId) {
        self.natives.guards_unsafe |= self.is_unsafe(class);
    }

    fn is_unsafe(&self, class: ClassId) -> bool {
        UNSAFE_CLASSES.contains(&self.classes[class].name.as_str())
    }

    /// For `length` bytes of numbers. `object` may be null.
    pub(super) fn check_write(&self, object: Ref, offset: i64, length: usize) -> Flow<()> {
        self.guard(|| match (u32::try_from(offset), u32::try_from(offset.saturating_add(length as i64))) {
            _ if length == 0 => true,
            (Ok(start), Ok(end)) if object.is_null() => self.is_in_block(start, end),
            (Ok(start), Ok(end)) => self.has_numbers(object, start, end),
            _ => false,
        })
    }

    /// For a write of `value`, or with null for a read.
    pub(super) fn check_reference(&self, object: Ref, offset: i64, value: Ref) -> Flow<()> {
        // The verifier lets any object pass for an interface, so nothing relies on those.
        let fits = |class| value.is_null() || self.classes[class].is_interface() || self.is_instance(value, class);
        self.guard(|| match self.classes[self.class_of(object)].component() {
            Some(component) => holds_reference(&self.heap, &self.classes, object, offset) && fits(component),
            None => self
                .fields_in(object)
                .find(|field| i64::from(field.offset) == offset)
                .is_some_and(|field| field.kind == Kind::Reference && self.loaded_type_of(field).is_none_or(fits)),
        })
    }

    /// For an address that is to be freed.
    pub(super) fn check_block(&self, address: i64) -> Flow<()> {
        let block = u32::try_from(address.wrapping_sub(ELEMENTS.into())).map(Ref);
        self.guard(|| {
            address == 0 || block.is_ok_and(|block| self.collector.pinned.contains(&block) && self.is_block(block))
        })
    }

    fn guard(&self, is_sound: impl FnOnce() -> bool) -> Flow<()> {
        if !self.natives.guards_unsafe || is_sound() { Ok(()) } else { Err(self.memory_fault()) }
    }

    /// For an object that is pinned.
    fn is_block(&self, object: Ref) -> bool {
        self.classes[self.class_of(object)].element_kind() == Some(Kind::Byte)
    }

    fn is_in_block(&self, start: u32, end: u32) -> bool {
        let block = self.collector.pinned.range(..Ref(start)).next_back();
        block.is_some_and(|&block| self.is_block(block) && self.has_numbers(block, start - block.0, end - block.0))
    }

    /// Padding may be written along with a field, since the JDK exchanges a byte by exchanging its whole word.
    fn has_numbers(&self, object: Ref, start: u32, end: u32) -> bool {
        let is_touched = |field: &&Field| field.offset < end && start < field.offset + size_of_kind(field.kind);
        let mut touched = self.fields_in(object).filter(is_touched);
        let is_number = |field: &Field| field.kind != Kind::Reference && field.index.is_some();
        u64::from(end) <= self.size_of(object)
            && match self.classes[self.class_of(object)].element_kind() {
                Some(element) => start >= ELEMENTS && element != Kind::Reference,
                None => {
                    touched.next().is_some_and(|first| start >= HEADER && is_number(first)) && touched.all(is_number)
                }
            }
    }

    /// A mirror has its class's static fields too.
    fn fields_in(&self, object: Ref) -> impl Iterator<Item = &Field> {
        let declared = |class: ClassId| self.classes[class].fields().map(|id| &self.fields[id]);
        let own = self.classes[self.class_of(object)].ancestors.iter().copied().flat_map(declared);
        let statics = self.as_class(object).into_iter().flat_map(declared).filter(|field| field.is_static());
        own.filter(|field| !field.is_static()).chain(statics)
    }

    /// `None` if the loader of the field's class has not been asked for it yet.
    fn loaded_type_of(&self, field: &Field) -> Option<ClassId> {
        let element = field.descriptor.trim_start_matches('[');
        let class = match Kind::of(element) {
            Kind::Reference => {
                let name = Symbol::existing(descriptor::class_name(element)?)?;
                *self.loaders[self.classes[field.class].loader].classes.get(&name)?
            }
            kind => ClassId::primitive(kind),
        };
        (element.len()..field.descriptor.len()).try_fold(class, |component, _| self.classes[component].array_class)
    }
}
