//! The heap: one arena, 32-bit references and real field offsets. Objects never move.
//!
//! An object starts with its class id and its lock word. An array's length follows, and its elements start at 16.
//! Allocating never collects, so Rust code may hold references until it next returns to the run loop.

mod arena;
mod collect;
mod marks;
mod objects;
pub mod paths;
mod strings;

use std::io;
use std::ops::Range;

use arena::Arena;
pub use arena::{Memory, Stored};
pub use collect::{Collector, SoftReferences};
pub use strings::{Interned, StringLayout, Text};

use crate::classfile::descriptor::Kind;
use crate::vm::ids::ClassId;
use crate::vm::pages::{Item, Ledger, Pages, Saved};
use crate::vm::value::{Ref, Slot, size_of_kind, with_stored_type};

pub const LOCK: u32 = 4;
pub const HEADER: u32 = 8;
pub const LENGTH: u32 = 8;
pub const ELEMENTS: u32 = 16;

/// Leaves room below 4 GiB for what the VM allocates without asking.
pub const LARGEST_HEAP: u64 = 3 << 30;
/// Null plus any field offset lies below the first object.
const FIRST_OBJECT: u32 = 1 << 12;
/// Memory is zeroed this much at a time, so that it is still in the cache when it is used.
const CHUNK: u32 = 32 << 10;
/// Larger objects do not skip small gaps, but go straight to a wide one.
const LARGEST_SMALL_OBJECT: u32 = 1 << 10;
/// The least that is allocated between two collections: little in a short run, and more with each collection.
const ALLOWANCE: Range<u64> = 10 << 20..24 << 20;
const ALLOWANCE_STEP: u64 = 1 << 20;

pub struct Heap {
    arena: Arena,
    space: Space,
    /// As of the last checkpoint that was taken or restored.
    pages: Pages<u8>,
}

#[derive(Clone)]
struct Space {
    /// Zeroed, and next to be used.
    chunk: Range<u32>,
    narrow_gaps: Vec<Range<u32>>,
    wide_gaps: Vec<Range<u32>>,
    /// Nothing at or above this has ever been written.
    top: u32,
    /// What survived the last collection, and every chunk handed out since.
    used: u64,
    collect_at: u64,
    allowance: u64,
    limit: u64,
}

impl Heap {
    pub fn new(limit: u64) -> io::Result<Heap> {
        let limit = limit.min(LARGEST_HEAP);
        let space = Space {
            chunk: 0..0,
            narrow_gaps: Vec::new(),
            wide_gaps: Vec::new(),
            top: FIRST_OBJECT,
            used: 0,
            collect_at: ALLOWANCE.start.min(limit),
            allowance: ALLOWANCE.start,
            limit,
        };
        Ok(Heap { arena: Arena::new()?, space, pages: Pages::default() })
    }

    #[inline(always)]
    pub fn get<T: Stored>(&self, object: Ref, offset: u32) -> T {
        self.arena.read(object.at(offset))
    }

    #[inline(always)]
    pub fn set<T: Stored>(&mut self, object: Ref, offset: u32, value: T) {
        self.arena.write(object.at(offset), value);
    }

    pub fn load(&self, address: u32, kind: Kind) -> Slot {
        with_stored_type!(kind, T => self.arena.read::<T>(address).into())
    }

    pub fn store(&mut self, address: u32, kind: Kind, value: Slot) {
        with_stored_type!(kind, T => self.arena.write::<T>(address, value.into()));
    }

    #[inline(always)]
    pub fn class_of(&self, object: Ref) -> ClassId {
        ClassId::from_raw_unchecked(self.get(object, 0))
    }

    #[inline(always)]
    pub fn length(&self, array: Ref) -> u32 {
        self.get(array, LENGTH)
    }

    #[inline(always)]
    pub fn element<T: Stored>(&self, array: Ref, index: u32) -> T {
        self.get(array, element_offset::<T>(index))
    }

    #[inline(always)]
    pub fn set_element<T: Stored>(&mut self, array: Ref, index: u32, value: T) {
        self.set(array, element_offset::<T>(index), value);
    }

    /// As `set_element`, counting from an element whose address is known.
    #[inline(always)]
    pub fn set_element_at<T: Stored>(&mut self, first: u32, index: u32, value: T) {
        self.set(Ref(first), index.wrapping_mul(size_of::<T>() as u32), value);
    }

    /// Nothing for null.
    pub fn elements<T: Stored>(&self, array: Ref) -> impl ExactSizeIterator<Item = T> + Clone {
        (0..self.length(array)).map(move |index| self.element(array, index))
    }

    #[inline]
    pub fn bytes(&self, address: u32, length: usize) -> &[u8] {
        self.arena.bytes(address, length)
    }

    #[inline]
    pub fn bytes_mut(&mut self, address: u32, length: usize) -> &mut [u8] {
        self.arena.bytes_mut(address, length)
    }

    #[inline]
    pub fn copy(&mut self, from: u32, to: u32, length: usize) {
        self.arena.copy(from, to, length);
    }

    /// The contents of a `byte[]`.
    #[inline]
    pub fn byte_array(&self, array: Ref) -> &[u8] {
        self.bytes(array.at(ELEMENTS), self.length(array) as usize)
    }

    /// The address of `array[start]`, if the array is there and has `count` elements from that one on.
    #[inline]
    pub fn range(&self, array: Ref, kind: Kind, start: i32, count: i32) -> Option<u32> {
        let inside = start >= 0 && count >= 0 && start as u32 + count as u32 <= self.length(array.non_null()?);
        inside.then(|| array.at(ELEMENTS.wrapping_add((start as u32).wrapping_mul(size_of_kind(kind)))))
    }

    /// # Safety
    /// The result must not outlive the heap, nor be used while a slice of the heap is alive.
    pub unsafe fn memory<'a>(&mut self) -> Memory<'a> {
        // SAFETY: the caller's promise.
        unsafe { self.arena.memory() }
    }

    /// Zeroed memory, if the current chunk has it. `size` is a multiple of eight.
    #[inline(always)]
    pub fn bump(&mut self, size: u64) -> Option<Ref> {
        let Range { start, end } = self.space.chunk;
        (u64::from(start) + size <= end.into()).then(|| {
            self.space.chunk.start = start + size as u32;
            Ref(start)
        })
    }

    /// Whether allocating this much would have to wait for a collection.
    pub fn is_due(&self, size: u64) -> bool {
        size > self.space.chunk.len() as u64 && self.space.used + size > self.space.collect_at
    }

    /// Whether the VM's own allocations, which never collect, have gone past the point where one was due.
    pub fn is_overdue(&self) -> bool {
        self.space.used > self.space.collect_at + u64::from(CHUNK)
    }

    /// Whether this much more stays within `-Xmx`.
    pub fn has_room(&self, size: u64) -> bool {
        self.space.used + size <= self.space.limit
    }

    /// Fails only when the arena itself is full.
    pub fn allocate(&mut self, class: ClassId, size: u64) -> Option<Ref> {
        let object = match self.bump(size) {
            Some(object) => object,
            None => self.allocate_outside_chunk(size.try_into().ok()?)?,
        };
        self.set(object, 0, class.raw());
        Some(object)
    }

    fn allocate_outside_chunk(&mut self, size: u32) -> Option<Ref> {
        if size > LARGEST_SMALL_OBJECT {
            return self.take_wide(size).map(|range| Ref(range.start));
        }
        let gap = std::iter::from_fn(|| self.space.narrow_gaps.pop()).find(|gap| gap.len() >= size as usize);
        self.space.chunk = match gap {
            Some(gap) => self.reuse(gap),
            None => self.take_wide(CHUNK)?,
        };
        self.bump(size.into())
    }

    fn take_wide(&mut self, size: u32) -> Option<Range<u32>> {
        let space = &mut self.space;
        let Some(index) = space.wide_gaps.iter().rposition(|gap| gap.len() >= size as usize) else {
            let fresh = space.top..space.top.checked_add(size)?;
            space.top = fresh.end;
            space.used += u64::from(size);
            return Some(fresh);
        };
        let gap = &mut space.wide_gaps[index];
        let taken = gap.start..gap.start + size;
        gap.start = taken.end;
        if gap.len() < CHUNK as usize {
            space.narrow_gaps.push(space.wide_gaps.remove(index));
        }
        Some(self.reuse(taken))
    }

    fn reuse(&mut self, range: Range<u32>) -> Range<u32> {
        self.space.used += range.len() as u64;
        self.arena.bytes_mut(range.start, range.len()).fill(0);
        range
    }

    /// Starts again after a collection, from the gaps between the survivors.
    fn reclaim(&mut self, gaps: impl Iterator<Item = Range<u32>>, live: u64) {
        const NARROWEST_GAP: usize = 64;
        let space = &mut self.space;
        (space.wide_gaps, space.narrow_gaps) =
            gaps.filter(|gap| gap.len() >= NARROWEST_GAP).partition(|gap| gap.len() >= CHUNK as usize);
        // Gaps are taken from the end, and low addresses should fill first.
        space.wide_gaps.reverse();
        space.narrow_gaps.reverse();
        space.chunk = 0..0;
        space.used = live;
        space.allowance = ALLOWANCE.end.min(space.allowance + ALLOWANCE_STEP);
        space.collect_at = (live + live.max(space.allowance)).min(space.limit).max(live);
    }

    /// The wide gaps are left out, as they are zeroed before they are used.
    pub(super) fn save(&mut self, ledger: &Ledger) -> Saved<Heap> {
        let (space, page) = (self.space.clone(), u8::PER_PAGE);
        let mut is_unused = vec![false; (space.top as usize).div_ceil(page)];
        for gap in &space.wide_gaps {
            is_unused[(gap.start as usize).div_ceil(page)..gap.end as usize / page].fill(true);
        }
        self.pages.catch_up(self.arena.bytes(0, space.top as usize), |index| is_unused[index], ledger);
        let kept = (self.pages.share(ledger), ledger.charge(size_of_val(&*space.narrow_gaps)));
        Box::new(move |heap| {
            let ((pages, _), _) = &kept;
            for (start, bytes) in pages.iter() {
                heap.arena.bytes_mut(start as u32, bytes.len()).copy_from_slice(bytes);
            }
            heap.arena.bytes_mut(space.top, heap.space.top.saturating_sub(space.top) as usize).fill(0);
            heap.pages.clone_from(pages);
            heap.space.clone_from(&space);
        })
    }

    pub fn used(&self) -> u64 {
        self.space.used - self.space.chunk.len() as u64
    }

    /// What `Runtime.totalMemory` reports.
    pub fn committed(&self) -> u64 {
        self.space.collect_at.max(self.space.used)
    }

    pub fn limit(&self) -> u64 {
        self.space.limit
    }
}

impl Clone for Heap {
    fn clone(&self) -> Heap {
        let mut arena = Arena::new().expect("the address space has room for a copy of the heap");
        let written = self.space.top as usize;
        arena.bytes_mut(0, written).copy_from_slice(self.arena.bytes(0, written));
        Heap { arena, space: self.space.clone(), pages: self.pages.clone() }
    }
}

#[inline(always)]
pub fn element_offset<T>(index: u32) -> u32 {
    ELEMENTS.wrapping_add(index.wrapping_mul(size_of::<T>() as u32))
}

#[inline(always)]
pub fn array_size(element_size: u32, length: u32) -> u64 {
    (u64::from(ELEMENTS) + u64::from(length) * u64::from(element_size) + 7) & !7
}

/// 31 bits and never zero, as HotSpot's. Objects do not move, so the address will do.
#[inline(always)]
pub fn identity_hash(object: Ref) -> i32 {
    ((u64::from(object.0).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 33) as i32).max(object.0.min(1) as i32)
}
