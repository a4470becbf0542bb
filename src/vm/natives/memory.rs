//! Off-heap memory.
//!
//! An address below 4 GiB is a heap address: `allocateMemory` hands out the inside of a pinned `byte[]`, so it is
//! cloned with the heap. A higher one lies in a read-only mapping.

use bytes::Bytes;

use crate::classfile::descriptor::Kind;
use crate::vm::Vm;
use crate::vm::heap::{ELEMENTS, Stored};
use crate::vm::ids::ClassId;
use crate::vm::procedure::{Flow, Stop};
use crate::vm::value::{Ref, Slot};

pub const PAGE_SIZE: i32 = 4096;

/// Each mapping has this many bits of address to itself.
const MAPPING_BITS: u32 = 40;

#[derive(Default, Clone)]
pub struct Mappings(Vec<Bytes>);

impl Mappings {
    /// Gives the bytes an address.
    pub fn add(&mut self, bytes: Bytes) -> i64 {
        self.0.push(bytes);
        (self.0.len() as i64) << MAPPING_BITS
    }

    pub fn remove(&mut self, address: i64) {
        if let Some(bytes) = self.0.get_mut(Mappings::index(address)) {
            *bytes = Bytes::new();
        }
    }

    /// `None` within the last eight bytes of a mapping.
    #[inline]
    pub fn read<T: Stored>(&self, address: i64) -> Option<T> {
        let word = u64::from_le_bytes(*self.get(address, 8)?.first_chunk()?);
        cfg!(target_endian = "little").then(|| Slot(word).to())
    }

    fn index(address: i64) -> usize {
        ((address >> MAPPING_BITS) as usize).wrapping_sub(1)
    }

    fn get(&self, address: i64, length: usize) -> Option<&[u8]> {
        self.0.get(Mappings::index(address))?.get((address & ((1 << MAPPING_BITS) - 1)) as usize..)?.get(..length)
    }
}

/// The address as one of the heap, if that many bytes from it lie there.
#[inline(always)]
pub fn heap_address(address: i64, length: usize) -> Option<u32> {
    (address >= PAGE_SIZE.into() && address as u64 + length as u64 <= u32::MAX.into()).then_some(address as u32)
}

impl Vm {
    /// Zero if there is no room. It may collect.
    pub(super) fn allocate_memory(&mut self, size: i64) -> i64 {
        let class = self.array_class(ClassId::primitive(Kind::Byte));
        let Some(block) = size.try_into().ok().and_then(|size| self.new_array_checked(class, size).ok()) else {
            return 0;
        };
        self.collector.pinned.insert(block);
        block.at(ELEMENTS).into()
    }

    /// Gives the block's array, which lasts until the next collection.
    pub(super) fn free_memory(&mut self, address: i64) -> Option<Ref> {
        self.collector.pinned.take(&Ref(heap_address(address, 0)? - ELEMENTS))
    }

    pub(super) fn memory(&self, address: i64, length: usize) -> Flow<&[u8]> {
        match heap_address(address, length) {
            Some(address) => Ok(self.heap.bytes(address, length)),
            None if length == 0 => Ok(&[]),
            None => self.natives.mappings.get(address, length).ok_or_else(|| self.memory_fault()),
        }
    }

    pub(super) fn memory_mut(&mut self, address: i64, length: usize) -> Flow<&mut [u8]> {
        match heap_address(address, length) {
            Some(address) => Ok(self.heap.bytes_mut(address, length)),
            None if length == 0 => Ok(&mut []),
            None => Err(self.memory_fault()),
        }
    }

    pub(super) fn memory_fault(&self) -> Stop {
        self.error("java/lang/InternalError", "a fault occurred in an unsafe memory access operation")
    }

    /// For a native: finishes with a direct `ByteBuffer` over this memory.
    pub(super) fn direct_buffer(&mut self, address: i64, capacity: usize) -> Flow {
        let class = self.initialized_boot_class("java/nio/DirectByteBuffer")?;
        let descriptor = if self.method_named(class, "<init>", "(JJ)V").is_ok() { "(JJ)V" } else { "(JI)V" };
        Err(self.construct(class, descriptor, &[address.into(), (capacity as i64).into()])?)
    }
}
