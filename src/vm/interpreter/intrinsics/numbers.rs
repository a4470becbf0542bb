//! Intrinsics for arithmetic.

use super::{Intrinsic, of, pure};
use crate::classfile::descriptor::Kind;
use crate::vm::value::{Ref, Slot};

pub fn find(class: &str, name: &str, descriptor: &str) -> Option<Intrinsic> {
    match (class.strip_prefix("java/")?, name) {
        ("lang/Math", _) => of_math(name, descriptor),
        ("lang/StrictMath", "sqrt") => pure(f64::sqrt),
        ("lang/Float", "floatToRawIntBits" | "intBitsToFloat")
        | ("lang/Double", "doubleToRawLongBits" | "longBitsToDouble") => pure(|bits: Slot| bits),
        ("lang/Byte", "toUnsignedInt") => pure(|byte: i32| byte & 0xFF),
        ("lang/Short", "toUnsignedInt") => pure(|short: i32| short & 0xFFFF),
        ("lang/Integer", "toUnsignedLong") => pure(|int: u32| i64::from(int)),
        ("lang/Integer", "numberOfLeadingZeros") => pure(i32::leading_zeros),
        ("lang/Integer", "numberOfTrailingZeros") => pure(i32::trailing_zeros),
        ("lang/Integer", "bitCount") => pure(i32::count_ones),
        ("lang/Long", "numberOfLeadingZeros") => pure(i64::leading_zeros),
        ("lang/Long", "numberOfTrailingZeros") => pure(i64::trailing_zeros),
        ("lang/Long", "bitCount") => pure(i64::count_ones),
        // Adds a multiple of one magnitude to another, `skipped` words above its lowest, and gives the carry.
        ("math/BigInteger", "implMulAdd") => of(|leaf, [sum, term, skipped, count, factor]| {
            let heap = &mut *leaf.heap;
            let first = (heap.length(sum.to()) as i32).checked_sub(skipped.to())?.checked_sub(count.to())?;
            let (sum, term) =
                (heap.range(sum.to(), Kind::Int, first, count.to())?, heap.range(term.to(), Kind::Int, 0, count.to())?);
            let add = |carry: u64, index: u32| {
                let [old, word] = [sum, term].map(|words| u64::from(heap.get::<u32>(Ref(words), 4 * index)));
                let total = old + word * u64::from(factor.to::<u32>()) + carry;
                heap.set_element_at(sum, index, total as u32);
                total >> 32
            };
            Some((0..count.to()).rev().fold(0, add) as u32)
        }),
        _ => None,
    }
}

/// HotSpot, too, does these without `StrictMath`.
fn of_math(name: &str, descriptor: &str) -> Option<Intrinsic> {
    match (name, descriptor) {
        ("sqrt", _) => pure(f64::sqrt),
        ("sin", _) => pure(f64::sin),
        ("cos", _) => pure(f64::cos),
        ("tan", _) => pure(f64::tan),
        ("exp", _) => pure(f64::exp),
        ("log", _) => pure(f64::ln),
        ("log10", _) => pure(f64::log10),
        ("pow", _) => of(|_, [base, _, exponent]| Some(crate::vm::natives::power(f64::powf, base.to(), exponent.to()))),
        ("abs", "(D)D") => pure(f64::abs),
        ("abs", "(I)I") => pure(i32::wrapping_abs),
        ("min", "(II)I") => of(|_, [a, b]| Some(a.to::<i32>().min(b.to()))),
        ("max", "(II)I") => of(|_, [a, b]| Some(a.to::<i32>().max(b.to()))),
        _ => None,
    }
}
