//! The collector: precise, marking from the roots and then reusing the gaps. It clears references, and unloads the
//! classes that nothing reaches.

use std::collections::BTreeSet;

use index_vec::{IndexVec, index_vec};

use super::FIRST_OBJECT;
use super::marks::Marks;
use crate::classfile::descriptor::Kind;
use crate::vm::Vm;
use crate::vm::class::{Shape, Strength};
use crate::vm::ids::ClassId;
use crate::vm::threads::Blocker;
use crate::vm::value::Ref;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SoftReferences {
    Keep,
    Clear,
}

/// What lasts from one collection to the next.
#[derive(Default, Clone)]
pub struct Collector {
    /// Objects that the VM or a native holds for good.
    pub pinned: BTreeSet<Ref>,
    /// Cleared references that the JDK has yet to fetch, linked by their `discovered` field.
    pub pending: Ref,
    pub collections: u64,
}

struct Tracer<'a> {
    vm: &'a Vm,
    soft: SoftReferences,
    marks: Marks,
    classes: IndexVec<ClassId, bool>,
    to_visit: Vec<Ref>,
    references: Vec<(Ref, Strength)>,
}

impl Vm {
    pub(crate) fn collect(&mut self, soft: SoftReferences) {
        let mut roots = self.thread_roots();
        roots.extend(&self.collector.pinned);
        roots.push(self.collector.pending);
        roots.extend(self.classes.indices().filter(|&id| self.is_permanent(id)).map(|id| self.classes[id].mirror));
        roots.extend(self.loaders.iter().filter(|loader| loader.is_built_in()).map(|loader| loader.object));

        let (marks, classes) = (Marks::new(self.heap.space.top), index_vec![false; self.classes.len()]);
        let mut tracer = Tracer { vm: self, soft, marks, classes, to_visit: roots, references: Vec::new() };
        tracer.trace();
        let mut cleared = tracer.take_unreachable(|strength| matches!(strength, Strength::Soft | Strength::Weak));
        let finalizable = tracer.take_unreachable(|strength| strength == Strength::Final);
        tracer
            .to_visit
            .extend(finalizable.iter().map(|&reference| self.heap.get::<Ref>(reference, self.known.referent)));
        tracer.trace();
        cleared.append(&mut tracer.take_unreachable(|strength| strength != Strength::Final));
        let Tracer { marks, classes: live_classes, .. } = tracer;

        for &reference in &cleared {
            self.heap.set(reference, self.known.referent, Ref::NULL);
        }
        self.hand_over(cleared.into_iter().chain(finalizable));
        self.interned.0.retain(|&mut string| marks.is_live(string));
        self.unload(|class| live_classes[class], |object| marks.is_live(object));
        self.heap.reclaim(marks.gaps(FIRST_OBJECT), marks.live_bytes());
        self.collector.collections += 1;
    }

    /// Gives references to the JDK's Reference Handler thread.
    fn hand_over(&mut self, references: impl Iterator<Item = Ref>) {
        let Some(class) = self.loaded_boot_class("java/lang/ref/Reference") else { return };
        let in_static_field = self.get_static::<Ref>(class, "pending");
        let mut pending = in_static_field.unwrap_or(self.collector.pending);
        for reference in references {
            self.set(reference, "discovered", pending);
            // A reference whose `next` is set is no longer active.
            if in_static_field.is_some() || self.classes[self.class_of(reference)].strength == Strength::Final {
                self.set(reference, "next", reference);
            }
            pending = reference;
        }
        if pending.is_null() {
        } else if in_static_field.is_some() {
            self.set_static(class, "pending", pending);
            self.wake_all(Blocker::Notification(self.get_static(class, "lock").unwrap_or_default()));
        } else {
            self.collector.pending = pending;
            self.wake_all(Blocker::References);
        }
    }
}

impl Tracer<'_> {
    fn trace(&mut self) {
        let (vm, heap) = (self.vm, &self.vm.heap);
        while let Some(object) = self.to_visit.pop() {
            if self.marks.is_live(object) {
                continue;
            }
            self.marks.mark(object, vm.size_of(object).max(8));
            let id = vm.class_of(object);
            self.reach_class(id);
            let class = &vm.classes[id];
            let unseen = |child: &Ref| !self.marks.is_live(*child);
            if let Shape::Array { element: Kind::Reference, .. } = class.shape {
                self.to_visit.extend(heap.elements(object).filter(unseen));
                continue;
            }
            self.to_visit.extend(class.reference_offsets.iter().map(|&offset| heap.get(object, offset)).filter(unseen));
            if id == vm.known.class {
                self.reach_class(vm.mirrored(object));
            } else if class.strength != Strength::Strong {
                self.reach_reference(object, class.strength);
            }
        }
    }

    fn reach_reference(&mut self, reference: Ref, strength: Strength) {
        let referent: Ref = self.vm.heap.get(reference, self.vm.known.referent);
        let is_strong = match strength {
            Strength::Soft => self.soft == SoftReferences::Keep,
            Strength::Final => !self.vm.get::<Ref>(reference, "next").is_null(),
            _ => false,
        };
        if is_strong {
            self.to_visit.push(referent);
        } else if !self.marks.is_live(referent) {
            self.references.push((reference, strength));
        }
    }

    #[inline]
    fn reach_class(&mut self, class: ClassId) {
        if !std::mem::replace(&mut self.classes[class], true) {
            self.vm.class_roots(class, &mut self.to_visit);
        }
    }

    fn take_unreachable(&mut self, wanted: impl Fn(Strength) -> bool) -> Vec<Ref> {
        let (vm, marks) = (self.vm, &self.marks);
        let is_unreachable = |reference: Ref| !marks.is_live(vm.heap.get(reference, vm.known.referent));
        let taken =
            self.references.extract_if(.., |&mut (reference, strength)| wanted(strength) && is_unreachable(reference));
        taken.map(|(reference, _)| reference).collect()
    }
}
