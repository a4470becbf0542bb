//! Handlers for moves, the heap, monitors and calls.

use super::Guarded;
use super::dispatch::{Cpu, Handler, Leaf, Then, handler};
use super::op::{Op, OpAt};
use crate::classfile::descriptor::Kind;
use crate::vm::class::is_subtype;
use crate::vm::heap::{LENGTH, LOCK, Stored, array_size, element_offset};
use crate::vm::ids::{ClassId, MethodId};
use crate::vm::linking::{Dispatch, Polymorphic, select};
use crate::vm::threads::LockWord;
use crate::vm::value::{Ref, Slot, with_stored_type};

/// What an inline cache holds before its first use.
pub const NO_CLASS: u32 = u32::MAX;

/// The usual way for a handler to go on. `pairs` has the others.
#[inline(always)]
pub fn next(cpu: Cpu) {
    cpu.next();
}

pub fn slow() -> Handler {
    handler(|cpu| cpu.slow())
}

pub fn nothing() -> Handler {
    handler(|cpu| cpu.next())
}

pub fn constant(then: impl Then) -> Handler {
    handler(move |cpu| {
        cpu.set(cpu.op().a, cpu.op().constant());
        then(cpu);
    })
}

pub fn moves(count: u8, then: impl Then) -> Handler {
    fn of<const COUNT: u8>(then: impl Then) -> Handler {
        handler(move |cpu| {
            for index in 0..COUNT {
                let (target, source) = cpu.op().pair(index);
                cpu.set(target, cpu.get::<Slot>(source));
            }
            then(cpu);
        })
    }
    [of::<1>(then), of::<2>(then), of::<3>(then), of::<4>(then)][usize::from(count) - 1]
}

/// From slot `a` come `x` slots that stay below a copy of the `y` above them.
pub fn duplicate() -> Handler {
    handler(|cpu| {
        let (first, under, count) = (u32::from(cpu.op().a), cpu.op().x, cpu.op().y);
        for slot in (first..first + under + count).rev() {
            cpu.set(slot + count, cpu.get::<Slot>(slot));
        }
        for slot in first..first + count {
            cpu.set(slot, cpu.get::<Slot>(slot + under + count));
        }
        cpu.next();
    })
}

/// Runs `body` on the object in slot `b`, unless it is null.
fn with_object(body: impl Fn(Cpu, Ref) + Copy) -> Handler {
    handler(move |cpu| match cpu.get::<Ref>(cpu.op().b).non_null() {
        Some(object) => body(cpu, object),
        None => cpu.slow(),
    })
}

#[inline(always)]
pub fn get_field(kind: Kind, then: impl Then) -> Handler {
    with_stored_type!(kind, T => with_object(move |cpu, object| {
        cpu.set(cpu.op().a, cpu.memory.read::<T>(object.at(cpu.op().x)));
        then(cpu);
    }))
}

#[inline(always)]
pub fn put_field(kind: Kind, then: impl Then) -> Handler {
    with_stored_type!(kind, T => with_object(move |cpu, object| {
        cpu.memory.write::<T>(object.at(cpu.op().x), cpu.get(cpu.op().a));
        then(cpu);
    }))
}

pub fn get_static(kind: Kind, then: impl Then) -> Handler {
    with_stored_type!(kind, T => handler(move |cpu| {
        cpu.set(cpu.op().a, cpu.memory.read::<T>(cpu.op().x));
        then(cpu);
    }))
}

pub fn put_static(kind: Kind) -> Handler {
    with_stored_type!(kind, T => handler(|cpu| {
        cpu.memory.write::<T>(cpu.op().x, cpu.get(cpu.op().a));
        cpu.next();
    }))
}

/// Runs `body` on the array in slot `b` and the address of the element that slot `x` picks. Null has length zero.
fn with_element<T>(body: impl Fn(Cpu, Ref, u32) + Copy) -> Handler {
    handler(move |cpu| {
        let (array, index): (Ref, u32) = (cpu.get(cpu.op().b), cpu.get(cpu.op().x));
        if index < cpu.memory.read(array.at(LENGTH)) {
            body(cpu, array, array.at(element_offset::<T>(index)))
        } else {
            cpu.slow()
        }
    })
}

pub fn array_load(kind: Kind) -> Handler {
    with_stored_type!(kind, T => with_element::<T>(|cpu, _, address| {
        let value: T = cpu.memory.read(address);
        cpu.result(value);
    }))
}

pub fn array_store(kind: Kind) -> Handler {
    fn store<T: Stored>(cpu: Cpu, _: Ref, address: u32) {
        cpu.memory.write::<T>(address, cpu.get(cpu.op().a));
        cpu.next();
    }
    match kind {
        // `y` and `z` are the last classes of array and value that went together.
        Kind::Reference => with_element::<Ref>(|mut cpu, array, address| {
            let value: Ref = cpu.get(cpu.op().a);
            let classes = (cpu.memory.read::<u32>(array.0), cpu.memory.read::<u32>(value.0));
            if classes != (cpu.op().y, cpu.op().z) && !value.is_null() {
                if !can_store(cpu.leaf(), classes.0, classes.1) {
                    return cpu.slow();
                }
                (cpu.op_mut().y, cpu.op_mut().z) = classes;
            }
            cpu.memory.write(address, value);
            cpu.next();
        }),
        // `y` is the class `boolean[]`, whose elements keep only the lowest bit.
        Kind::Byte => with_element::<i8>(|cpu, array, address| {
            if cpu.memory.read::<u32>(array.0) == cpu.op().y {
                store::<u8>(cpu, array, address)
            } else {
                store::<i8>(cpu, array, address)
            }
        }),
        _ => with_stored_type!(kind, T => with_element::<T>(store::<T>)),
    }
}

#[inline(never)]
fn can_store(leaf: &Leaf, array: u32, value: u32) -> bool {
    let component = leaf.classes.get(ClassId::from_raw_unchecked(array)).and_then(|array| array.component());
    component.is_some_and(|component| component == leaf.known.object || is_a(leaf, value, component.raw()))
}

#[inline(never)]
fn is_a(leaf: &Leaf, class: u32, target: u32) -> bool {
    is_subtype(leaf.classes, ClassId::from_raw_unchecked(class), ClassId::from_raw_unchecked(target))
}

#[inline(always)]
pub fn array_length() -> Handler {
    with_object(|cpu, array| {
        let length: u32 = cpu.memory.read(array.at(LENGTH));
        cpu.result(length);
    })
}

/// Tests the object in slot `b` against class `x`. `y` and `z` are the last classes that passed and failed.
fn type_test(body: impl Fn(Cpu, Option<bool>) + Copy) -> Handler {
    handler(move |mut cpu| {
        let verdict = cpu.get::<Ref>(cpu.op().b).non_null().map(|object| match cpu.memory.read::<u32>(object.0) {
            class if class == cpu.op().y => true,
            class if class == cpu.op().z => false,
            class => {
                let target = cpu.op().x;
                let passes = is_a(cpu.leaf(), class, target);
                *if passes { &mut cpu.op_mut().y } else { &mut cpu.op_mut().z } = class;
                passes
            }
        });
        body(cpu, verdict);
    })
}

pub fn check_cast() -> Handler {
    type_test(|cpu, verdict| if verdict == Some(false) { cpu.slow() } else { cpu.next() })
}

pub fn instance_of() -> Handler {
    type_test(|cpu, verdict| cpu.result(verdict == Some(true)))
}

/// Of class `x` and size `y`.
pub fn new_object() -> Handler {
    handler(|mut cpu| {
        let size = cpu.op().y.into();
        let Some(object) = cpu.leaf().heap.bump(size) else { return cpu.slow() };
        cpu.memory.write(object.0, cpu.op().x);
        cpu.result(object);
    })
}

/// Of class `x`, with elements of size `y`. A negative length is too large for any chunk.
pub fn new_array() -> Handler {
    handler(|mut cpu| {
        let length: u32 = cpu.get(cpu.op().b);
        let size = array_size(cpu.op().y, length);
        let Some(array) = cpu.leaf().heap.bump(size) else { return cpu.slow() };
        cpu.memory.write(array.0, cpu.op().x);
        cpu.memory.write(array.at(LENGTH), length);
        cpu.result(array);
    })
}

fn monitor(change: impl Fn(LockWord, crate::vm::ids::ThreadId) -> Option<LockWord> + Copy) -> Handler {
    with_object(move |mut cpu, object| {
        let thread = cpu.leaf().thread;
        let Some(LockWord(word)) = change(LockWord(cpu.memory.read(object.at(LOCK))), thread) else {
            return cpu.slow();
        };
        cpu.memory.write(object.at(LOCK), word);
        cpu.next();
    })
}

pub fn monitor_enter() -> Handler {
    monitor(LockWord::entered)
}

pub fn monitor_exit() -> Handler {
    monitor(LockWord::exited)
}

/// Of the value in slot `b`.
#[inline(always)]
pub fn leave(kind: Kind) -> Handler {
    fn narrowed<T: From<Slot> + Into<Slot>>() -> Handler {
        handler(|cpu| {
            let value = cpu.get::<T>(cpu.op().b).into();
            cpu.leave(Some(value));
        })
    }
    match kind {
        Kind::Void => handler(|cpu| cpu.leave(None)),
        // JVMS 6.5, `ireturn`.
        Kind::Boolean | Kind::Byte | Kind::Char | Kind::Short => with_stored_type!(kind, T => narrowed::<T>()),
        _ => narrowed::<Slot>(),
    }
}

/// Of the method whose header is at `x`.
#[inline(always)]
pub fn call(has_receiver: bool) -> Handler {
    #[inline(always)]
    fn direct(cpu: Cpu) {
        let entry = OpAt(cpu.op().x);
        cpu.call(entry);
    }
    if has_receiver {
        handler(|cpu| if has_null_receiver(&cpu) { cpu.slow() } else { direct(cpu) })
    } else {
        handler(direct)
    }
}

#[inline(always)]
pub fn has_null_receiver(cpu: &Cpu) -> bool {
    cpu.get::<Ref>(cpu.op().a).is_null()
}

/// As `call`, with the object `y` as one more argument, `b` slots after the first. `z` is 1 if there is a receiver.
pub fn call_with_appendix() -> Handler {
    handler(|cpu| {
        let op = *cpu.op();
        if op.z == 1 && has_null_receiver(&cpu) {
            return cpu.slow();
        }
        cpu.set(op.a + op.b, Ref(op.y));
        cpu.call(OpAt(op.x));
    })
}

/// `x` is the header for receivers of class `y`. Others look in slot `b` of their vtable, or of their itable's row for
/// the interface `z`.
#[inline(always)]
pub fn call_virtual(through_interface: bool) -> Handler {
    if through_interface {
        cached_call(|leaf, op, class| {
            select(leaf.classes, Dispatch::Itable { interface: ClassId::from_raw_unchecked(op.z), slot: op.b }, class)
        })
    } else {
        cached_call(|leaf, op, class| select(leaf.classes, Dispatch::Vtable(op.b.into()), class))
    }
}

/// As `call_virtual`, for the guarded call with index `z`.
pub fn call_guarded() -> Handler {
    cached_call(|leaf, op, class| {
        let Guarded { interface, method, dispatch } = leaf.guarded[op.z as usize];
        leaf.classes.get(class)?.all_interfaces.contains(&interface).then_some(())?;
        if dispatch == Dispatch::Direct { Some(method) } else { select(leaf.classes, dispatch, class) }
    })
}

fn cached_call(choose: impl Fn(&Leaf, Op, ClassId) -> Option<MethodId> + Copy) -> Handler {
    handler(move |mut cpu| {
        let class: u32 = cpu.memory.read(cpu.get::<Ref>(cpu.op().a).0);
        if class != cpu.op().y {
            let (op, leaf) = (*cpu.op(), cpu.leaf());
            let chosen = choose(leaf, op, ClassId::from_raw_unchecked(class));
            let Some(entry) = chosen.and_then(|method| entry_of(leaf, method)) else { return cpu.slow() };
            (cpu.op_mut().x, cpu.op_mut().y) = (entry.0, class);
        }
        let entry = OpAt(cpu.op().x);
        cpu.call(entry);
    })
}

#[inline(always)]
fn entry_of(leaf: &Leaf, method: MethodId) -> Option<OpAt> {
    Some(leaf.methods.get(method)?.forms.entry)
}

/// For `invokeBasic` and the `linkTo` methods, whose last argument is `b` slots after the first.
pub fn call_through_handle(polymorphic: Polymorphic) -> Handler {
    macro_rules! among {
        ($($variant:ident)*) => {
            match polymorphic {
                $(Polymorphic::$variant => handler(|mut cpu| {
                    let (first, last) = (cpu.get(cpu.op().a), cpu.get(cpu.op().a + cpu.op().b));
                    let leaf = cpu.leaf();
                    let target = Polymorphic::$variant.target(leaf.heap, leaf.known, (leaf.classes, leaf.methods), first, last);
                    match target.and_then(|method| entry_of(leaf, method)) {
                        Some(entry) => cpu.call(entry),
                        None => cpu.slow(),
                    }
                }),)*
            }
        };
    }
    among!(InvokeBasic LinkToStatic LinkToSpecial LinkToVirtual)
}
