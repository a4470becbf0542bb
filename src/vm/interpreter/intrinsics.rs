//! Methods of the JDK that the fast path does itself. They load and initialise nothing, and each is one indivisible
//! call. One that gives `None` has had no effect, and the method's own code or native then runs, mostly to throw.

use super::dispatch::{Cpu, Handler, Leaf, handler};
use super::handlers::has_null_receiver;
use super::op::OpAt;
use crate::classfile::Access;
use crate::classfile::descriptor::{self, Kind};
use crate::vm::Vm;
use crate::vm::class::{Class, Shape, is_subtype};
use crate::vm::heap::{Stored, Text, identity_hash};
use crate::vm::ids::{ClassId, LoaderId, MethodId};
use crate::vm::loading::mirrored;
use crate::vm::natives::{UnsafeAccess, copy_elements, heap_address};
use crate::vm::value::{Ref, Slot, with_stored_type};

#[derive(Clone, Copy)]
pub struct Intrinsic {
    /// The first operation of the method. It puts the result in slot `a`, or jumps to the method's own code.
    pub in_frame: Handler,
    /// For a call of a static method, and of another.
    frameless: [Handler; 2],
    argument_slots: usize,
}

fn of<const N: usize, R: Into<Slot>>(body: impl Fn(&mut Leaf, [Slot; N]) -> Option<R> + Copy) -> Option<Intrinsic> {
    let call = std::convert::identity(
        #[inline(always)]
        move |cpu: Cpu| {
            let entry = OpAt(cpu.op().x);
            cpu.call_or(entry, |cpu| {
                let arguments = cpu.slots(cpu.op().a);
                body(cpu.leaf(), arguments).map(R::into)
            });
        },
    );
    let in_frame = handler(move |mut cpu| {
        let (arguments, distance) = (cpu.slots(0), cpu.op().y as i32);
        match body(cpu.leaf(), arguments) {
            Some(value) => cpu.result(value),
            None => cpu.jump(distance),
        }
    });
    let checked = handler(move |cpu| if has_null_receiver(&cpu) { cpu.slow() } else { call(cpu) });
    Some(Intrinsic { in_frame, frameless: [handler(call), checked], argument_slots: N })
}

fn nothing() -> Option<Intrinsic> {
    of(|_, []| Some(Slot::VOID))
}

fn pure<T: From<Slot>, R: Into<Slot>>(body: impl Fn(T) -> R + Copy) -> Option<Intrinsic> {
    of(move |_, [value]| Some(body(value.into())))
}

/// A call of an empty method needs no frame either.
pub fn find_frameless(vm: &Vm, id: MethodId) -> Option<Handler> {
    const RETURN: u8 = 177;
    let method = &vm.methods[id];
    let is_empty = vm.bytecode(id) == [RETURN] && !method.flags.contains(Access::SYNCHRONIZED);
    Some(if is_empty { nothing() } else { find(vm, id) }?.frameless[usize::from(!method.is_static())])
}

pub fn find(vm: &Vm, id: MethodId) -> Option<Intrinsic> {
    let (method, class) = (&vm.methods[id], vm.owner(id));
    if class.loader != LoaderId::BOOTSTRAP || class.is_application {
        return None;
    }
    let intrinsic = named(&class.name, &method.name, &method.descriptor, method.is_native());
    intrinsic.filter(|intrinsic| intrinsic.argument_slots <= method.argument_slots() as usize)
}

pub fn named(class: &str, name: &str, descriptor: &str, is_native: bool) -> Option<Intrinsic> {
    match class {
        "java/lang/Object" => match name {
            "hashCode" => pure(identity_hash),
            "getClass" => of(|leaf, [this]| Some(leaf.classes.get(leaf.heap.class_of(this.to()))?.mirror)),
            _ => None,
        },
        "java/lang/System" => match name {
            "identityHashCode" => pure(identity_hash),
            "arraycopy" => of(|leaf, [from, start, to, target, count]| {
                let is_done =
                    copy_elements(leaf.heap, leaf.classes, (from.to(), start.to()), (to.to(), target.to()), count.to());
                is_done.then_some(Slot::VOID)
            }),
            _ => None,
        },
        "java/lang/Thread" => match name {
            "currentThread" => of(|leaf, []| Some(leaf.thread_object)),
            "onSpinWait" | "ensureMaterializedForStackWalk" => nothing(),
            _ => None,
        },
        "java/lang/Class" if is_native => of_class(name),
        "java/lang/String" => of_string(name, descriptor),
        "java/lang/Math" => of_math(name, descriptor),
        "java/lang/StrictMath" if name == "sqrt" => pure(f64::sqrt),
        "java/lang/Float" | "java/lang/Double" if is_native => pure(|bits: Slot| bits),
        "java/lang/Integer" => match name {
            "numberOfLeadingZeros" => pure(i32::leading_zeros),
            "numberOfTrailingZeros" => pure(i32::trailing_zeros),
            "bitCount" => pure(i32::count_ones),
            _ => None,
        },
        "java/lang/Long" => match name {
            "numberOfLeadingZeros" => pure(i64::leading_zeros),
            "numberOfTrailingZeros" => pure(i64::trailing_zeros),
            "bitCount" => pure(i64::count_ones),
            _ => None,
        },
        "java/util/Objects" if name == "requireNonNull" => of(|_, [object]| object.to::<Ref>().non_null()),
        "java/lang/ref/Reference" | "java/lang/ref/PhantomReference" if name == "refersTo0" => {
            of(|leaf, [this, object]| Some(leaf.heap.get::<Ref>(this.to(), leaf.known.referent) == object.to()))
        }
        "sun/misc/Unsafe" | "jdk/internal/misc/Unsafe" if is_native => of_unsafe(name, descriptor),
        _ => None,
    }
}

fn of_class(name: &str) -> Option<Intrinsic> {
    fn ask(question: impl Fn(&Class) -> bool + Copy) -> Option<Intrinsic> {
        of(move |leaf, [this]| leaf.classes.get(mirrored(leaf.heap, this.to())).map(question))
    }
    fn is_assignable(leaf: &Leaf, this: Slot, from: ClassId) -> bool {
        is_subtype(leaf.classes, from, mirrored(leaf.heap, this.to()))
    }
    match name {
        "isArray" => ask(|class| class.component().is_some()),
        "isPrimitive" => ask(|class| matches!(class.shape, Shape::Primitive(_))),
        "isInterface" => ask(Class::is_interface),
        "isInstance" => of(|leaf, [this, object]| {
            Some(
                object
                    .to::<Ref>()
                    .non_null()
                    .is_some_and(|object| is_assignable(leaf, this, leaf.heap.class_of(object))),
            )
        }),
        "isAssignableFrom" => of(|leaf, [this, other]| {
            Some(is_assignable(leaf, this, mirrored(leaf.heap, other.to::<Ref>().non_null()?)))
        }),
        _ => None,
    }
}

/// `None` for null, and for a string whose own code would use a class that may not be loaded yet.
#[inline(always)]
fn text<'a>(leaf: &'a Leaf, string: Slot) -> Option<Text<'a>> {
    let layout = leaf.known.string_layout;
    Some(layout.text(leaf.heap, string.to::<Ref>().non_null()?)).filter(|text| text.is_latin1 || layout.coder.is_none())
}

fn of_string(name: &str, descriptor: &str) -> Option<Intrinsic> {
    fn index_of(text: Text, unit: Slot, from: usize) -> Option<i32> {
        let unit = u16::try_from(unit.to::<i32>()).ok()?;
        Some((from..text.length()).find(|&index| text.unit(index) == Some(unit)).map_or(-1, |index| index as i32))
    }
    match (name, descriptor) {
        ("length", _) => of(|leaf, [this]| Some(text(leaf, this)?.length() as u32)),
        ("isEmpty", _) => of(|leaf, [this]| Some(text(leaf, this)?.bytes.is_empty())),
        ("charAt", _) => of(|leaf, [this, index]| text(leaf, this)?.unit(index.to::<u32>() as usize)),
        ("equals", "(Ljava/lang/Object;)Z") => of(|leaf, [this, other]| {
            Some(leaf.heap.class_of(other.to()) == leaf.known.string && text(leaf, this)? == text(leaf, other)?)
        }),
        ("hashCode", "()I") => of(|leaf, [this]| {
            let offset = leaf.known.string_layout.hash;
            let mut hash: i32 = leaf.heap.get(this.to(), offset);
            if hash == 0 {
                hash = text(leaf, this)?
                    .units()
                    .fold(0, |hash: i32, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
                leaf.heap.set(this.to(), offset, hash);
            }
            Some(hash)
        }),
        ("indexOf", "(I)I") => of(|leaf, [this, unit]| index_of(text(leaf, this)?, unit, 0)),
        ("indexOf", "(II)I") => {
            of(|leaf, [this, unit, from]| index_of(text(leaf, this)?, unit, from.to::<i32>().max(0) as usize))
        }
        ("lastIndexOf", "(I)I") => of(|leaf, [this, unit]| {
            let (text, unit) = (text(leaf, this)?, u16::try_from(unit.to::<i32>()).ok()?);
            Some((0..text.length()).rfind(|&index| text.unit(index) == Some(unit)).map_or(-1, |index| index as i32))
        }),
        ("startsWith", "(Ljava/lang/String;)Z") => {
            of(|leaf, [this, start]| Some(text(leaf, this)?.bytes.starts_with(text(leaf, start)?.bytes)))
        }
        ("endsWith", _) => of(|leaf, [this, end]| Some(text(leaf, this)?.bytes.ends_with(text(leaf, end)?.bytes))),
        ("compareTo", "(Ljava/lang/String;)I") => of(|leaf, [this, other]| {
            let (this, other) = (text(leaf, this)?, text(leaf, other)?);
            let difference = this
                .units()
                .zip(other.units())
                .map(|(a, b)| i32::from(a) - i32::from(b))
                .find(|&difference| difference != 0);
            Some(difference.unwrap_or(this.length() as i32 - other.length() as i32))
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

/// The receiver, an object and a two-slot offset come first. What lies outside the heap is left to the native.
fn of_unsafe(name: &str, descriptor: &str) -> Option<Intrinsic> {
    #[inline(always)]
    fn address(object: Slot, offset: Slot) -> Option<Ref> {
        heap_address(i64::from(object.to::<Ref>().0).wrapping_add(offset.to()), 8).map(Ref)
    }
    /// Gives what was there.
    #[inline(always)]
    fn exchange<T: Stored + PartialEq>(leaf: &mut Leaf, slots: &[Slot]) -> Option<T> {
        let (place, new) = (address(slots[1], slots[2])?, slots[4 + size_of::<T>() / 4].to::<T>());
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
    if name.ends_with("Fence") {
        return nothing();
    }
    let (access, kind) =
        UnsafeAccess::of(name, descriptor).filter(|_| descriptor::parameters(descriptor).next() != Some("J"))?;
    match access {
        UnsafeAccess::Get => {
            with_stored_type!(kind, T => of(|leaf, [_, object, offset]| Some(leaf.heap.get::<T>(address(object, offset)?, 0))))
        }
        UnsafeAccess::Put => with_stored_type!(kind, T => of(|leaf, [_, object, offset, _, value]| {
            leaf.heap.set::<T>(address(object, offset)?, 0, value.to());
            Some(Slot::VOID)
        })),
        _ if kind == Kind::Long => atomic::<i64, 7>(access),
        _ => atomic::<u32, 6>(access),
    }
}
