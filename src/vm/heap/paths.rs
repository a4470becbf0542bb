//! Why an object is alive: the shortest paths from the roots, along the references that the collector follows.

use std::collections::VecDeque;

use crate::classfile::descriptor::Kind;
use crate::vm::Vm;
use crate::vm::class::Strength;
use crate::vm::event::Site;
use crate::vm::ids::{ClassId, FieldId, ThreadId};
use crate::vm::inspect::StackEntry;
use crate::vm::value::Ref;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Root {
    /// The mirror of a class that is never unloaded.
    Class(ClassId),
    /// The `Thread` of one that is alive.
    Thread(ThreadId),
    /// A local variable, an operand or the class of a frame.
    Frame(ThreadId, Site),
    Vm,
}

/// How one object holds the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hop {
    Field(FieldId),
    Element(u32),
    /// The next is its class.
    Class,
    /// It is a class, which has resolved or extends the next.
    Linked,
}

/// A breadth-first search that can be given more roots, which then lead only to what it has not reached.
pub struct Reach<'a> {
    vm: &'a Vm,
    /// For each eight bytes of the heap, the object that holds the one there, or null. One that a root has holds itself.
    holders: Vec<u32>,
    roots: Vec<(Root, Ref)>,
    /// The `Reference`s that have been reached, and not followed.
    pub references: Vec<(Ref, Strength)>,
}

pub struct HeapPath {
    pub root: Root,
    /// The object that the root has.
    pub start: Ref,
    /// Each with the object that it leads to.
    pub hops: Vec<(Hop, Ref)>,
}

impl Vm {
    /// Those that do not lie in frames.
    pub fn lasting_roots(&self) -> Vec<(Root, Ref)> {
        let classes = self.classes.indices().filter(|&id| self.is_permanent(id));
        let threads = self.live_threads().map(|id| (Root::Thread(id), self.threads[id].object));
        let loaders = self.loaders.iter().filter(|loader| loader.is_built_in()).map(|loader| loader.object);
        let others = loaders.chain(self.collector.pinned.iter().copied()).map(|object| (Root::Vm, object));
        threads.chain(classes.map(|id| (Root::Class(id), self.classes[id].mirror))).chain(others).collect()
    }

    pub fn roots_in_frames(&self, thread: ThreadId) -> Vec<(Root, Ref)> {
        let mut roots = Vec::new();
        for (index, entry) in self.stack(thread).into_iter().enumerate() {
            let (StackEntry::Java(site), Some(values)) = (entry, self.frame_values(thread, index)) else { continue };
            let objects = values.locals.into_iter().flatten().chain(values.operands).filter_map(|value| value.object());
            roots.extend(objects.chain([self.owner(site.method).mirror]).map(|it| (Root::Frame(thread, site), it)));
        }
        roots
    }

    /// What a `Reference` refers to.
    pub fn referent(&self, reference: Ref) -> Ref {
        self.heap.get(reference, self.known.referent)
    }

    fn hop(&self, from: Ref, to: Ref) -> Hop {
        let statics = self.as_class(from).into_iter().flat_map(|class| self.classes[class].fields());
        let statics = statics.filter(|&id| self.fields[id].is_static()).map(|id| (id, self.static_value(id)));
        let field = statics.chain(self.instance_values(from)).find(|(_, value)| value.object() == Some(to));
        let index = self.array_values(from).and_then(|mut values| values.position(|it| it.object() == Some(to)));
        match (field, index) {
            (Some((field, _)), _) => Hop::Field(field),
            (_, Some(index)) => Hop::Element(index as u32),
            _ if self.classes[self.class_of(from)].mirror == to => Hop::Class,
            _ => Hop::Linked,
        }
    }
}

impl<'a> Reach<'a> {
    pub fn new(vm: &'a Vm) -> Reach<'a> {
        Reach { vm, holders: vec![0; place(Ref(vm.heap.space.top))], roots: Vec::new(), references: Vec::new() }
    }

    pub fn spread_from(&mut self, roots: impl IntoIterator<Item = (Root, Ref)>) {
        let roots = Vec::from_iter(roots.into_iter().filter(|&(_, object)| !self.reaches(object)));
        self.spread(roots.iter().map(|&(_, object)| (object, object)).collect());
        self.roots.extend(roots);
    }

    /// Goes on through the soft references that have been reached.
    pub fn spread_softly(&mut self) {
        loop {
            let soft = self.references.extract_if(.., |(_, strength)| *strength == Strength::Soft);
            let starts = VecDeque::from_iter(soft.map(|(it, _)| (it, self.vm.referent(it))));
            if starts.is_empty() {
                return;
            }
            self.spread(starts);
        }
    }

    fn spread(&mut self, mut queue: VecDeque<(Ref, Ref)>) {
        let (vm, mut held) = (self.vm, Vec::new());
        while let Some((holder, object)) = queue.pop_front() {
            match self.holders.get_mut(place(object)) {
                Some(place @ 0) if !object.is_null() => *place = holder.0,
                _ => continue,
            }
            let (id, class) = (vm.class_of(object), &vm.classes[vm.class_of(object)]);
            if class.element_kind() == Some(Kind::Reference) {
                held.extend(vm.heap.elements::<Ref>(object));
            }
            held.extend(class.reference_offsets.iter().map(|&offset| vm.heap.get::<Ref>(object, offset)));
            held.extend((!vm.is_permanent(id)).then_some(class.mirror));
            if let Some(mirrored) = vm.as_class(object) {
                vm.class_roots(mirrored, &mut held);
            } else if class.strength != Strength::Strong {
                self.references.push((object, class.strength));
            }
            queue.extend(held.drain(..).filter(|it| !it.is_null()).map(|it| (object, it)));
        }
    }

    fn holder(&self, object: Ref) -> Option<Ref> {
        Ref(*self.holders.get(place(object))?).non_null()
    }

    pub fn reaches(&self, object: Ref) -> bool {
        self.holder(object).is_some()
    }

    pub fn path_to(&self, mut object: Ref) -> Option<HeapPath> {
        let mut hops = Vec::new();
        while let holder = self.holder(object)?
            && place(holder) != place(object)
        {
            hops.push((self.vm.hop(holder, object), std::mem::replace(&mut object, holder)));
        }
        hops.reverse();
        let &(root, _) = self.roots.iter().find(|&&(_, start)| start == object)?;
        Some(HeapPath { root, start: object, hops })
    }
}

fn place(object: Ref) -> usize {
    object.0 as usize / 8
}
