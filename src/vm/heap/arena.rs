//! The heap's memory.
//!
//! Invariant: the mapping covers every 32-bit address, and eight bytes more. So no address that a program can
//! compute, verified or not, reaches outside it.

use std::io;
use std::marker::PhantomData;

use memmap2::{Advice, MmapMut, MmapOptions};

use crate::vm::value::{Ref, Slot};

const SIZE: usize = (1 << 32) + 8;

pub struct Arena(MmapMut);

/// A type that the heap holds.
///
/// # Safety
/// It is at most eight bytes long, and every bit pattern is a value of it.
pub unsafe trait Stored: Copy + From<Slot> + Into<Slot> {}

macro_rules! stored {
    ($($type:ty),*) => {$(
        // SAFETY: a plain number of at most eight bytes.
        unsafe impl Stored for $type {}
    )*};
}
stored!(u8, i8, u16, i16, i32, u32, i64, f32, f64, Ref, Slot);

/// The arena's address, small enough for the interpreter to keep in a register.
#[derive(Clone, Copy)]
pub struct Memory<'a>(*mut u8, PhantomData<&'a ()>);

impl Arena {
    pub fn new() -> io::Result<Arena> {
        let memory = MmapOptions::new().len(SIZE).no_reserve_swap().map_anon()?;
        // Page faults would take a tenth of a short run. It is only advice, which a kernel may refuse.
        let _ = memory.advise(Advice::HugePage);
        Ok(Arena(memory))
    }

    #[inline(always)]
    pub fn read<T: Stored>(&self, address: u32) -> T {
        Memory(self.0.as_ptr().cast_mut(), PhantomData).read(address)
    }

    #[inline(always)]
    pub fn write<T: Stored>(&mut self, address: u32, value: T) {
        Memory(self.0.as_mut_ptr(), PhantomData).write(address, value);
    }

    /// Cut short where the arena ends.
    #[inline]
    pub fn bytes(&self, address: u32, length: usize) -> &[u8] {
        &self.0[address as usize..SIZE.min(address as usize + length)]
    }

    #[inline]
    pub fn bytes_mut(&mut self, address: u32, length: usize) -> &mut [u8] {
        &mut self.0[address as usize..SIZE.min(address as usize + length)]
    }

    /// The ranges may overlap.
    #[inline]
    pub fn copy(&mut self, from: u32, to: u32, length: usize) {
        let length = length.min(SIZE - from.max(to) as usize);
        self.0.copy_within(from as usize..from as usize + length, to as usize);
    }

    /// # Safety
    /// The result must not outlive the arena, nor be used while a slice of the arena is alive.
    pub unsafe fn memory<'a>(&mut self) -> Memory<'a> {
        Memory(self.0.as_mut_ptr(), PhantomData)
    }
}

impl Memory<'_> {
    #[inline(always)]
    pub fn read<T: Stored>(self, address: u32) -> T {
        // SAFETY: the module's invariant, and `Stored`'s.
        unsafe { self.0.add(address as usize).cast::<T>().read_unaligned() }
    }

    #[inline(always)]
    pub fn write<T: Stored>(self, address: u32, value: T) {
        // SAFETY: as for `read`.
        unsafe { self.0.add(address as usize).cast::<T>().write_unaligned(value) }
    }
}
