//! Methods of the JDK that the fast path does itself. They load and initialise nothing, and each is one indivisible
//! call. One that gives `None` has had no effect, and the method's own code or native then runs, mostly to throw.

mod arrays;
mod numbers;
mod strings;
mod unsafe_access;

use super::dispatch::{Cpu, Handler, Leaf, handler};
use super::handlers::has_null_receiver;
use super::op::OpAt;
use crate::classfile::Access;
use crate::classfile::opcode::RETURN;
use crate::vm::Vm;
use crate::vm::class::{Class, Shape, is_subtype};
use crate::vm::heap::identity_hash;
use crate::vm::ids::{ClassId, LoaderId, MethodId};
use crate::vm::loading::mirrored;
use crate::vm::natives::copy_elements;
use crate::vm::value::{Ref, Slot};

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

/// A call of an empty method needs no frame either, unless it is the one that makes an object finalizable.
pub fn find_frameless(vm: &Vm, id: MethodId) -> Option<Handler> {
    let method = &vm.methods[id];
    let is_empty = vm.bytecode(id) == [RETURN] && !method.flags.contains(Access::SYNCHRONIZED);
    let intrinsic = match (is_empty, vm.is_root_constructor(id)) {
        (true, true) => {
            of(|leaf, [this]| (!leaf.classes.get(leaf.heap.class_of(this.to()))?.has_finalizer).then_some(Slot::VOID))
        }
        (true, false) => nothing(),
        (false, _) => find(vm, id),
    };
    Some(intrinsic?.frameless[usize::from(!method.is_static())])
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
        "java/util/Objects" if name == "requireNonNull" => of(|_, [object]| object.to::<Ref>().non_null()),
        "java/lang/ref/Reference" | "java/lang/ref/PhantomReference" if name == "refersTo0" => {
            of(|leaf, [this, object]| Some(leaf.heap.get::<Ref>(this.to(), leaf.known.referent) == object.to()))
        }
        "sun/misc/Unsafe" | "jdk/internal/misc/Unsafe" => unsafe_access::find(name, descriptor, is_native),
        class => [strings::find, arrays::find, numbers::find].iter().find_map(|find| find(class, name, descriptor)),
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
