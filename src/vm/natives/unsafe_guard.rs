//! Checks on what `Unsafe` writes. The JDK is trusted, so they begin when the application first names `Unsafe`.
//!
//! A write must stay within one object's fields or elements, or one allocated block, and must not put a number where a
//! reference belongs or the other way round.

use crate::classfile::descriptor::Kind;
use crate::vm::Vm;
use crate::vm::heap::{ELEMENTS, HEADER};
use crate::vm::ids::ClassId;
use crate::vm::procedure::Flow;
use crate::vm::value::{Ref, size_of_kind};

pub(super) const UNSAFE_CLASSES: [&str; 2] = ["sun/misc/Unsafe", "jdk/internal/misc/Unsafe"];

impl Vm {
    /// `user` has resolved a reference to `target`.
    pub(in crate::vm) fn guard_unsafe_if_named(&mut self, user: ClassId, target: ClassId) {
        self.natives.guards_unsafe |=
            self.classes[user].is_application && UNSAFE_CLASSES.contains(&self.classes[target].name.as_str());
    }

    /// The address at which `length` bytes of values of this kind may be written. `object` may be null.
    pub(super) fn checked_target(&self, object: Ref, offset: i64, length: usize, kind: Kind) -> Flow<i64> {
        let is_sound = || match (u32::try_from(offset), u32::try_from(offset.saturating_add(length as i64))) {
            (Ok(start), Ok(end)) if object.is_null() => kind != Kind::Reference && self.is_in_block(start, end),
            (Ok(start), Ok(end)) => self.is_in_object(object, start, end, kind == Kind::Reference),
            _ => false,
        };
        if self.natives.guards_unsafe && length > 0 && !is_sound() {
            return Err(self.memory_fault());
        }
        Ok(i64::from(object.0).wrapping_add(offset))
    }

    fn is_in_block(&self, start: u32, end: u32) -> bool {
        self.collector.pinned.range(..Ref(start)).next_back().is_some_and(|&block| {
            self.classes[self.class_of(block)].element_kind() == Some(Kind::Byte)
                && self.is_in_object(block, start - block.0, end - block.0, false)
        })
    }

    fn is_in_object(&self, object: Ref, start: u32, end: u32, is_reference: bool) -> bool {
        let (id, reference_size) = (self.class_of(object), size_of_kind(Kind::Reference));
        let class = &self.classes[id];
        if u64::from(end) > self.size_of(object) {
            return false;
        } else if let Some(element) = class.element_kind() {
            let is_aligned = !is_reference || start.is_multiple_of(reference_size);
            return start >= ELEMENTS && is_aligned && is_reference == (element == Kind::Reference);
        }
        let statics = self.as_class(object).into_iter().flat_map(|class| self.classes[class].fields());
        let statics = statics.map(|id| &self.fields[id]).filter(|it| it.is_static() && it.kind == Kind::Reference);
        let mut references = class.reference_offsets.iter().copied().chain(statics.map(|field| field.offset));
        match is_reference {
            true => references.any(|offset| offset == start),
            false => start >= HEADER && references.all(|offset| end <= offset || offset + reference_size <= start),
        }
    }
}
