//! Intrinsics for `Unsafe`. The receiver, an object and a two-slot offset come first.

use super::{Intrinsic, Leaf, nothing, of};
use crate::classfile::descriptor::{self, Kind};
use crate::vm::heap::Stored;
use crate::vm::natives::{UnsafeAccess, heap_address, holds_reference};
use crate::vm::value::{Ref, Slot, with_stored_type};

pub fn find(name: &str, descriptor: &str, is_native: bool) -> Option<Intrinsic> {
    #[inline(always)]
    fn address(object: Slot, offset: Slot) -> Option<Ref> {
        heap_address(i64::from(object.to::<Ref>().0).wrapping_add(offset.to()), 8).map(Ref)
    }
    /// A write that must be checked is left to the native.
    #[inline(always)]
    fn target(leaf: &Leaf, object: Slot, offset: Slot) -> Option<Ref> {
        address(object, offset).filter(|_| !leaf.guards_unsafe)
    }
    /// Gives what was there.
    #[inline(always)]
    fn exchange<T: Stored + PartialEq>(leaf: &mut Leaf, slots: &[Slot]) -> Option<T> {
        let (place, new) = (target(leaf, slots[1], slots[2])?, slots[4 + size_of::<T>() / 4].to::<T>());
        let old: T = leaf.heap.get(place, 0);
        leaf.heap.set(place, 0, if old == slots[4].to() { new } else { old });
        Some(old)
    }
    fn atomic<T: Stored + PartialEq, const N: usize>(access: UnsafeAccess) -> Option<Intrinsic> {
        match access {
            UnsafeAccess::Exchange => of(|leaf, slots: [Slot; N]| exchange::<T>(leaf, &slots)),
            _ => of(|leaf, slots: [Slot; N]| Some(exchange::<T>(leaf, &slots)? == slots[4].to())),
        }
    }
    /// Mapped files can be read too.
    #[inline(always)]
    fn read<T: Stored>(leaf: &Leaf, object: Slot, offset: Slot) -> Option<T> {
        match address(object, offset) {
            Some(place) => Some(leaf.heap.get(place, 0)),
            None => leaf.mappings.read(offset.to()).filter(|_| object.to::<Ref>().is_null()),
        }
    }
    // These only wrap a native, to give it an ordering or an alignment.
    let is_wrapper = ["Acquire", "Release", "Opaque", "Unaligned"].iter().any(|end| name.ends_with(end))
        && !name.starts_with("getAnd")
        && !name.starts_with("compare");
    if name.ends_with("Fence") {
        return nothing();
    } else if !is_native && !is_wrapper {
        return None;
    }
    let (access, kind) =
        UnsafeAccess::of(name, descriptor).filter(|_| descriptor::parameters(descriptor).next() != Some("J"))?;
    let has_byte_order = name.ends_with("Unaligned") && descriptor.contains("Z)");
    match access {
        UnsafeAccess::Get if has_byte_order => {
            with_stored_type!(kind, T => of(|leaf, [_, object, offset, _, is_big_endian]| {
                let value: Slot = read::<T>(leaf, object, offset)?.into();
                let swapped = Slot(value.0.swap_bytes() >> (u64::BITS - T::BITS));
                Some(if is_big_endian.to::<bool>() == cfg!(target_endian = "big") { value } else { swapped }.to::<T>())
            }))
        }
        _ if has_byte_order => None,
        UnsafeAccess::Get if kind == Kind::Reference => of(|leaf, [_, object, offset]| {
            let is_sound = !leaf.guards_unsafe || holds_reference(leaf.heap, leaf.classes, object.to(), offset.to());
            read::<Ref>(leaf, object, offset).filter(|_| is_sound)
        }),
        UnsafeAccess::Get => {
            with_stored_type!(kind, T => of(|leaf, [_, object, offset]| read::<T>(leaf, object, offset)))
        }
        UnsafeAccess::Put => with_stored_type!(kind, T => of(|leaf, [_, object, offset, _, value]| {
            leaf.heap.set::<T>(target(leaf, object, offset)?, 0, value.to());
            Some(Slot::VOID)
        })),
        _ if kind == Kind::Long => atomic::<i64, 7>(access),
        _ => atomic::<u32, 6>(access),
    }
}
