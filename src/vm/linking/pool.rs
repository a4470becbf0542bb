//! A class's run-time constant pool (JVMS 5.1): what each entry has come to, and when.

use crate::classfile::PoolIndex;
use crate::vm::Vm;
use crate::vm::ids::{ClassId, FieldId, MethodId};
use crate::vm::pages::Item;
use crate::vm::value::{Ref, Slot};

/// What an entry of the run-time constant pool, or a call site, has come to.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Entry {
    #[default]
    Unresolved,
    /// With this error, which each later use repeats (JVMS 5.4.3).
    Failed(Ref),
    Class(ClassId),
    Field(FieldId),
    Method(MethodId),
    /// A string, a method type, a method handle or a dynamic constant.
    Object(Ref),
    /// A dynamic constant of a primitive type.
    Primitive(Slot),
    /// A call that the JDK has linked to a method which takes one more argument, unless `appendix` is null.
    Linked {
        method: MethodId,
        appendix: Ref,
    },
}

/// Six in seven entries are never resolved, so each has only a word.
#[derive(Default, Clone)]
pub struct RuntimePool {
    /// By pool index: a tag, the bit `CALLED`, and an id above them. Empty until an entry is resolved.
    words: Vec<u32>,
    /// The entries that are more than an id. The word of each counts them from 1.
    others: Vec<Entry>,
}

const TAG: u32 = 0b11;
const OTHER: u32 = 0;
const CLASS: u32 = 1;
const FIELD: u32 = 2;
const METHOD: u32 = 3;
/// A virtual call through the entry has succeeded.
const CALLED: u32 = 0b100;
const ID_SHIFT: u32 = 3;

/// When an entry was resolved, or failed to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Resolution {
    pub index: PoolIndex,
    /// As an event has them.
    pub seq: u64,
    pub tick: u64,
    /// The one before it in the same class.
    previous: ResolutionId,
}

index_vec::define_index_type! {
    /// Counts from 1, and is 0 for none.
    pub struct ResolutionId = u32; MAX_INDEX = u32::MAX as usize; DEFAULT = ResolutionId::from_raw(0);
}

impl Item for Resolution {}

impl RuntimePool {
    #[inline]
    fn word(&self, index: PoolIndex) -> u32 {
        self.words.get(usize::from(index.0)).copied().unwrap_or_default()
    }

    #[inline]
    fn unpack(&self, word: u32) -> Entry {
        let id = word >> ID_SHIFT;
        match word & TAG {
            CLASS => Entry::Class(ClassId::from_raw(id)),
            FIELD => Entry::Field(FieldId::from_raw(id)),
            METHOD => Entry::Method(MethodId::from_raw(id)),
            _ => id.checked_sub(1).map_or_default(|index| self.others[index as usize]),
        }
    }

    fn pack(&mut self, entry: Entry) -> u32 {
        let (tag, id) = match entry {
            Entry::Unresolved => (OTHER, 0),
            Entry::Class(id) => (CLASS, id.raw()),
            Entry::Field(id) => (FIELD, id.raw()),
            Entry::Method(id) => (METHOD, id.raw()),
            _ => {
                self.others.push(entry);
                (OTHER, self.others.len() as u32)
            }
        };
        id << ID_SHIFT | tag
    }

    /// All that are resolved, but for fields and methods.
    pub fn classes_and_objects(&self) -> impl Iterator<Item = Entry> {
        let classes = self.words.iter().filter(|&word| word & TAG == CLASS);
        classes.map(|&word| self.unpack(word)).chain(self.others.iter().copied())
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.words) + size_of_val(&*self.others)
    }
}

impl Vm {
    /// What an entry of a class's pool has come to so far. An `InvokeDynamic` is resolved at its call sites.
    #[inline]
    pub fn entry(&self, class: ClassId, index: PoolIndex) -> Entry {
        let pool = &self.classes[class].pool;
        pool.unpack(pool.word(index))
    }

    pub(in crate::vm) fn set_entry(&mut self, class: ClassId, index: PoolIndex, entry: Entry) {
        let class = &mut self.classes[class];
        if class.pool.words.is_empty() {
            class.pool.words = vec![0; class.file.pool.count()];
        }
        let packed = class.pool.pack(entry);
        class.pool.words.get_mut(usize::from(index.0)).into_iter().for_each(|word| *word = packed);
    }

    pub(super) fn was_called_through(&self, class: ClassId, index: PoolIndex) -> bool {
        self.classes[class].pool.word(index) & CALLED != 0
    }

    pub(super) fn note_call_through(&mut self, class: ClassId, index: PoolIndex) {
        // Writing to a class makes the next checkpoint copy it.
        if !self.was_called_through(class, index) {
            self.classes[class].pool.words.get_mut(usize::from(index.0)).into_iter().for_each(|word| *word |= CALLED);
        }
    }

    /// Those of a class's pool, latest first.
    pub fn resolutions(&self, class: ClassId) -> impl Iterator<Item = Resolution> {
        let at = |id: ResolutionId| Some(self.resolutions.raw[id.index().checked_sub(1)?]);
        std::iter::successors(at(self.classes[class].last_resolution), move |later| at(later.previous))
    }

    pub(super) fn note_resolution(&mut self, class: ClassId, index: PoolIndex) {
        let (seq, tick, previous) = (self.events.seq(), self.tick, self.classes[class].last_resolution);
        self.classes[class].last_resolution = self.resolutions.push(Resolution { index, seq, tick, previous }) + 1;
    }
}
