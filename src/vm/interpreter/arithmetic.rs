//! Handlers for arithmetic, conversions and comparisons.

use std::cmp::Ordering;
// Only as an argument can a closure have an attribute, and one that ends an operation must be inlined.
use std::convert::identity;

use super::dispatch::{Cpu, Handler, handler};
use crate::classfile::descriptor::Kind;
use crate::classfile::instruction::{Arithmetic, Condition};
use crate::vm::value::Slot;

/// Where an operation finds its right operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Right {
    /// In slot `x`.
    Slot,
    /// In the operation itself.
    Constant,
}

pub fn binary(kind: Kind, arithmetic: Arithmetic, right: Right) -> Handler {
    /// `None` is a division by zero.
    fn of<T: From<Slot> + Into<Slot>>(right: Right, compute: impl Fn(T, T) -> Option<T> + Copy) -> Handler {
        let with = identity(
            #[inline(always)]
            move |cpu: Cpu, right: T| match compute(cpu.get(cpu.op().b), right) {
                Some(value) => cpu.result(value),
                None => cpu.slow(),
            },
        );
        match right {
            Right::Slot => handler(move |cpu| {
                let right = cpu.get(cpu.op().x);
                with(cpu, right)
            }),
            Right::Constant => handler(move |cpu| {
                let right = cpu.op().constant().into();
                with(cpu, right)
            }),
        }
    }
    macro_rules! integer {
        ($type:ty, $unsigned:ty) => {
            match arithmetic {
                Arithmetic::Add => of(right, |a: $type, b| Some(a.wrapping_add(b))),
                Arithmetic::Sub => of(right, |a: $type, b| Some(a.wrapping_sub(b))),
                Arithmetic::Mul => of(right, |a: $type, b| Some(a.wrapping_mul(b))),
                Arithmetic::Div => of(right, |a: $type, b| (b != 0).then(|| a.wrapping_div(b))),
                Arithmetic::Rem => of(right, |a: $type, b| (b != 0).then(|| a.wrapping_rem(b))),
                Arithmetic::Shl => of(right, |a: $type, b| Some(a.wrapping_shl(b as u32))),
                Arithmetic::Shr => of(right, |a: $type, b| Some(a.wrapping_shr(b as u32))),
                Arithmetic::Ushr => of(right, |a: $type, b| Some((a as $unsigned).wrapping_shr(b as u32) as $type)),
                Arithmetic::And => of(right, |a: $type, b| Some(a & b)),
                Arithmetic::Or => of(right, |a: $type, b| Some(a | b)),
                Arithmetic::Xor => of(right, |a: $type, b| Some(a ^ b)),
            }
        };
    }
    macro_rules! floating {
        ($type:ty) => {
            match arithmetic {
                Arithmetic::Add => of(right, |a: $type, b| Some(a + b)),
                Arithmetic::Sub => of(right, |a: $type, b| Some(a - b)),
                Arithmetic::Mul => of(right, |a: $type, b| Some(a * b)),
                Arithmetic::Div => of(right, |a: $type, b| Some(a / b)),
                _ => of(right, |a: $type, b| Some(a % b)),
            }
        };
    }
    match kind {
        Kind::Long => integer!(i64, u64),
        Kind::Float => floating!(f32),
        Kind::Double => floating!(f64),
        _ => integer!(i32, u32),
    }
}

fn unary<T: From<Slot>, R: Into<Slot>>(compute: impl Fn(T) -> R + Copy) -> Handler {
    handler(move |cpu| {
        let value = compute(cpu.get(cpu.op().b));
        cpu.result(value);
    })
}

pub fn negate(kind: Kind) -> Handler {
    match kind {
        Kind::Long => unary(i64::wrapping_neg),
        Kind::Float => unary(|value: f32| -value),
        Kind::Double => unary(|value: f64| -value),
        _ => unary(i32::wrapping_neg),
    }
}

pub fn convert(from: Kind, to: Kind) -> Handler {
    macro_rules! among {
        ($($from:ident: $($to:ident)*;)*) => {
            match (from, to) {
                $($((Kind::$from, Kind::$to) => unary(|value: Slot| value.convert(Kind::$from, Kind::$to)),)*)*
                _ => unary(|value: Slot| value),
            }
        };
    }
    among! {
        Int: Boolean Byte Char Short Long Float Double;
        Long: Int Float Double;
        Float: Int Long Double;
        Double: Int Long Float;
    }
}

/// `z` is the result if either is NaN.
pub fn compare(kind: Kind) -> Handler {
    fn of<T: From<Slot> + PartialOrd>() -> Handler {
        handler(|cpu| {
            let order = cpu.get::<T>(cpu.op().b).partial_cmp(&cpu.get(cpu.op().x));
            let value = order.map_or(cpu.op().z as i32, |order: Ordering| order as i32);
            cpu.result(value);
        })
    }
    match kind {
        Kind::Float => of::<f32>(),
        Kind::Double => of::<f64>(),
        _ => of::<i64>(),
    }
}

/// What a branch does around its test.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Branch {
    Forward,
    /// Takes a tick if it is taken.
    Backward,
    /// Stands before a backward `goto` to a test, and does the work of both if the loop goes on and a tick is left.
    Loop,
    /// As `Loop`, after adding `z` to the left operand.
    CountingLoop,
}

/// Compares slot `b` with slot or constant `x`, as ints, references or longs.
#[inline(always)]
pub fn branch(kind: Kind, condition: Condition, right: Right, branch: Branch) -> Handler {
    fn with_test(branch: Branch, test: impl Fn(&Cpu) -> bool + Copy) -> Handler {
        let repeat = identity(
            #[inline(always)]
            move |mut cpu: Cpu| if test(&cpu) && cpu.tick() { jump(cpu) } else { cpu.next() },
        );
        match branch {
            Branch::Forward => handler(move |cpu| if test(&cpu) { jump(cpu) } else { cpu.next() }),
            Branch::Backward => handler(move |cpu| if test(&cpu) { jump_back(cpu) } else { cpu.next() }),
            Branch::Loop => handler(repeat),
            Branch::CountingLoop => handler(move |cpu| {
                count(&cpu);
                repeat(cpu);
            }),
        }
    }
    fn with_operands<T: From<Slot> + From<i32>>(
        right: Right,
        branch: Branch,
        holds: impl Fn(&T, &T) -> bool + Copy,
    ) -> Handler {
        match right {
            Right::Slot => with_test(branch, move |cpu| holds(&cpu.get(cpu.op().b), &cpu.get(cpu.op().x))),
            Right::Constant => with_test(branch, move |cpu| holds(&cpu.get(cpu.op().b), &(cpu.op().x as i32).into())),
        }
    }
    #[inline(always)]
    fn of<T: From<Slot> + From<i32> + Ord>(condition: Condition, right: Right, branch: Branch) -> Handler {
        match condition {
            Condition::Eq => with_operands(right, branch, T::eq),
            Condition::Ne => with_operands(right, branch, T::ne),
            Condition::Lt => with_operands(right, branch, T::lt),
            Condition::Ge => with_operands(right, branch, T::ge),
            Condition::Gt => with_operands(right, branch, T::gt),
            Condition::Le => with_operands(right, branch, T::le),
        }
    }
    if kind == Kind::Long { of::<i64>(condition, right, branch) } else { of::<i32>(condition, right, branch) }
}

pub fn goto(branch: Branch) -> Handler {
    match branch {
        Branch::Forward => handler(jump),
        Branch::Backward | Branch::Loop => handler(jump_back),
        Branch::CountingLoop => handler(|mut cpu| {
            count(&cpu);
            if cpu.tick() { jump(cpu) } else { cpu.next() }
        }),
    }
}

pub fn increment() -> Handler {
    handler(|cpu| {
        count(&cpu);
        cpu.next();
    })
}

#[inline(always)]
fn count(cpu: &Cpu) {
    cpu.set(cpu.op().b, cpu.get::<u32>(cpu.op().b).wrapping_add(cpu.op().z));
}

#[inline(always)]
fn jump(cpu: Cpu) {
    let distance = cpu.op().y as i32;
    cpu.jump(distance);
}

#[inline(always)]
fn jump_back(mut cpu: Cpu) {
    if cpu.tick() { jump(cpu) } else { cpu.slow() }
}

/// The keys are `z` of `Leaf::cases`, from `x` on. One that can jump backwards always takes a tick.
pub fn switch(is_table: bool, takes_tick: bool) -> Handler {
    fn of(takes_tick: bool, find: impl Fn(&[(i32, i32)], i32) -> Option<usize> + Copy) -> Handler {
        let choose = identity(
            #[inline(always)]
            move |mut cpu: Cpu| {
                let (op, key) = (*cpu.op(), cpu.get(cpu.op().b));
                let cases = cpu.leaf().cases.get(op.x as usize..(op.x + op.z) as usize).unwrap_or_default();
                let case = find(cases, key).and_then(|index| cases.get(index));
                cpu.jump(case.map_or(op.y as i32, |&(_, distance)| distance));
            },
        );
        if takes_tick {
            handler(move |mut cpu| if cpu.tick() { choose(cpu) } else { cpu.slow() })
        } else {
            handler(choose)
        }
    }
    if is_table {
        of(takes_tick, |cases, key| Some(key.wrapping_sub(cases.first()?.0) as u32 as usize))
    } else {
        of(takes_tick, |cases, key| cases.binary_search_by_key(&key, |case| case.0).ok())
    }
}
