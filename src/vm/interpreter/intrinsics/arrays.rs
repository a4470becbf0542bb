//! Intrinsics for arrays, and for the checks of their bounds.

use super::{Intrinsic, Leaf, of};
use crate::classfile::descriptor::Kind;
use crate::vm::heap::{ELEMENTS, LENGTH, array_size};
use crate::vm::natives::heap_address;
use crate::vm::value::{Ref, Slot};

pub fn find(class: &str, name: &str, descriptor: &str) -> Option<Intrinsic> {
    match (class, name) {
        ("java/util/Arrays", "copyOfRange") if descriptor == "([BII)[B" => of(|leaf, [array, start, end]| {
            let count = end.to::<i32>().checked_sub(start.to())?;
            let from = leaf.heap.range(array.to(), Kind::Byte, start.to(), count)?;
            let (copy, _) = new_array_like(leaf, array.to(), count as u32, 0)?;
            leaf.heap.copy(from, copy.at(ELEMENTS), count as usize);
            Some(copy)
        }),
        ("java/util/Arrays", "fill") if descriptor == "([BIIB)V" => of(|leaf, [array, start, end, value]| {
            let count = end.to::<i32>().checked_sub(start.to())?;
            let to = leaf.heap.range(array.to(), Kind::Byte, start.to(), count)?;
            leaf.heap.bytes_mut(to, count as usize).fill(value.to::<i8>() as u8);
            Some(Slot::VOID)
        }),
        ("jdk/internal/util/ArraysSupport", "unsignedHashCode") if descriptor == "(I[BII)I" => {
            of(|leaf, [seed, array, start, count]| {
                let add = |hash: i32, &byte: &u8| hash.wrapping_mul(31).wrapping_add(byte.into());
                Some(bytes(leaf, array, start.to(), count.to())?.iter().fold(seed.to(), add))
            })
        }
        // Gives the index of the first difference, or the complement of how many elements are left to compare.
        ("jdk/internal/util/ArraysSupport", "vectorizedMismatch") => {
            of(|leaf, [one, offset, _, other, other_offset, _, count, shift]| {
                let shift = shift.to::<u32>() & 3;
                let length = (count.to::<u32>() as usize) << shift;
                let side = |object: Slot, offset: Slot| {
                    let address = i64::from(object.to::<Ref>().0).wrapping_add(offset.to());
                    Some(leaf.heap.bytes(heap_address(address, length)?, length))
                };
                let first = side(one, offset)?.iter().zip(side(other, other_offset)?).position(|(a, b)| a != b);
                Some(first.map_or(!0, |index| (index >> shift) as i32))
            })
        }
        ("java/util/concurrent/ConcurrentHashMap", "tabAt") => of(|leaf, [table, index]| {
            Some(leaf.heap.get::<Ref>(Ref(leaf.heap.range(table.to(), Kind::Reference, index.to(), 1)?), 0))
        }),
        ("jdk/internal/util/Preconditions", _) if descriptor.starts_with("(II") => match name {
            "checkIndex" => of(|_, [index, length]| (0..length.to()).contains(&index.to::<i32>()).then_some(index)),
            "checkFromToIndex" => {
                of(|_, [from, to, length]| [0, from.to::<i32>(), to.to(), length.to()].is_sorted().then_some(from))
            }
            "checkFromIndexSize" => of(|_, [from, size, length]| {
                [0, from.to::<i32>(), from.to::<i32>().checked_add(size.to())?, length.to()].is_sorted().then_some(from)
            }),
            _ => None,
        },
        _ => None,
    }
}

/// Some elements of a `byte[]`, if it has them.
#[inline(always)]
pub fn bytes<'a>(leaf: &'a Leaf, array: Slot, start: i32, count: i32) -> Option<&'a [u8]> {
    Some(leaf.heap.bytes(leaf.heap.range(array.to(), Kind::Byte, start, count)?, count as usize))
}

/// A new `byte[]` like the model, and `more` bytes for an object that goes with it. It makes both or neither.
#[inline(always)]
pub fn new_array_like(leaf: &mut Leaf, model: Ref, length: u32, more: u32) -> Option<(Ref, Ref)> {
    let size = array_size(1, length);
    let array = leaf.heap.bump(size + u64::from(more))?;
    leaf.heap.set(array, 0, leaf.heap.class_of(model).raw());
    leaf.heap.set(array, LENGTH, length);
    Some((array, Ref(array.at(size as u32))))
}
