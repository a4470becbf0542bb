//! The JDK's native methods, one file for each package or subject.
//!
//! Each file has a `find` that matches on class and method name, and on the descriptor where JDKs differ. A native
//! that returns a `Stop` is called again from its start: see `procedure`.

mod arrays;
mod attempt;
mod class;
mod class_loader;
mod constant_pool;
mod files;
mod instrument;
mod invoke;
mod lang;
mod libraries;
mod management;
mod math;
mod members;
mod memory;
mod metaspace;
mod net;
mod process;
mod properties;
mod reflect;
mod runtime;
mod security;
mod signals;
mod stack_walk;
mod strict_math;
mod thread;
mod unsafe_access;
mod unsafe_guard;

use crate::classfile::descriptor::{self, Kind};
use crate::vm::Vm;
use crate::vm::ids::{ClassId, MethodId};
use crate::vm::interpreter::intrinsics;
use crate::vm::jdk::{METHOD_HANDLE, VAR_HANDLE};
use crate::vm::procedure::{Flow, Stop};
use crate::vm::value::{Ref, Slot};

pub use arrays::copy_elements;
pub use math::power;
pub use memory::{Mappings, PAGE_SIZE, heap_address};
pub use unsafe_access::UnsafeAccess;
pub use unsafe_guard::holds_reference;

pub type Native = fn(&mut Vm, &Args) -> Flow;

/// A native method's name.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub class: &'a str,
    pub method: &'a str,
    pub descriptor: &'a str,
}

const UNSUPPORTED: &str = "java/lang/UnsupportedOperationException";

/// More than any native of the JDK takes.
const MOST_PARAMETERS: usize = 16;

/// A native's arguments. A long or a double counts once, and the receiver not at all.
#[derive(Clone, Copy)]
pub struct Args {
    pub method: MethodId,
    /// Null for a static method.
    pub this: Ref,
    pub count: usize,
    values: [Slot; MOST_PARAMETERS],
}

/// What natives keep between calls.
#[derive(Default, Clone)]
pub struct State {
    pub mappings: Mappings,
    /// Whether what `Unsafe` does is checked.
    pub guards_unsafe: bool,
    files: files::State,
    metaspace: metaspace::State,
    net: net::State,
    signals: signals::State,
    management: management::State,
    threads: thread::State,
    stack_walks: stack_walk::State,
}

/// Whether this VM has code for a native method of the JDK. The class's name is in internal form.
pub fn has_native(class: &str, method: &str, descriptor: &str) -> bool {
    // Those that are signature-polymorphic are linked, not called.
    let is_polymorphic = matches!(class, METHOD_HANDLE | VAR_HANDLE) && method != "linkToNative";
    is_polymorphic
        || intrinsics::named(class, method, descriptor, true).is_some()
        || find(Name { class, method, descriptor }).is_some()
}

fn find(name: Name) -> Option<Native> {
    let subjects = [
        lang::find,
        arrays::find,
        math::find,
        class::find,
        constant_pool::find,
        class_loader::find,
        members::find,
        reflect::find,
        invoke::find,
        thread::find,
        unsafe_access::find,
        runtime::find,
        properties::find,
        libraries::find,
        security::find,
        stack_walk::find,
        signals::find,
        instrument::find,
        attempt::find,
    ];
    // These cache JNI ids or bind C functions, and we have neither.
    let only_binds = matches!(name.method, "registerNatives" | "initIDs" | "initNative") && name.descriptor == "()V";
    subjects.iter().find_map(|find| find(name)).or(only_binds.then_some(NOTHING))
}

/// For a native that has nothing to do in this VM. Its result, if it has one, is zero, false or null.
const NOTHING: Native = |_, _| Ok(Slot::VOID);

/// A native method, with how to fetch its arguments.
#[derive(Clone, Copy)]
pub struct Binding {
    pub native: Native,
    has_receiver: bool,
    count: u8,
    /// A bit for each parameter that takes two slots.
    wide: u16,
}

impl Binding {
    pub fn arguments(&self, method: MethodId, slots: &[Slot]) -> Args {
        let this = if self.has_receiver { slots[0].to() } else { Ref::NULL };
        let (mut values, mut slot) = ([Slot(0); MOST_PARAMETERS], usize::from(self.has_receiver));
        for (index, value) in values.iter_mut().enumerate().take(self.count.into()) {
            *value = slots[slot];
            slot += 1 + usize::from(self.wide >> index & 1);
        }
        Args { method, this, count: self.count.into(), values }
    }
}

impl Args {
    pub fn get<T: From<Slot>>(&self, index: usize) -> T {
        self.values[index].into()
    }

    /// Counting from the last parameter, which is 0: for natives whose first parameters differ between JDKs.
    pub fn counted_back<T: From<Slot>>(&self, index: usize) -> T {
        self.get(self.count - 1 - index)
    }
}

impl Vm {
    pub(super) fn bind_native(&mut self, id: MethodId) -> Flow<Binding> {
        let (method, class) = (&self.methods[id], self.owner(id));
        let kinds = Vec::from_iter(descriptor::parameters(&method.descriptor).map(Kind::of));
        let name = Name { class: &class.name, method: &method.name, descriptor: &method.descriptor };
        let Some(native) = find(name).filter(|_| !class.is_application && kinds.len() <= MOST_PARAMETERS) else {
            // An application's own native has no library here, and the attempt to load one has had its notice.
            if !class.is_application {
                self.notice(format!("the JDK's native method {} is not supported", self.describe(id)));
            }
            return Err(self.error("java/lang/UnsatisfiedLinkError", self.describe(id)));
        };
        let wide = kinds.iter().rfold(0, |bits, kind| bits << 1 | u16::from(kind.slots() == 2));
        Ok(Binding { native, has_receiver: !method.is_static(), count: kinds.len() as u8, wide })
    }

    /// Null for `None`.
    fn mirror_of(&self, class: impl Into<Option<ClassId>>) -> Slot {
        class.into().map_or(Ref::NULL, |class| self.classes[class].mirror).into()
    }

    fn class_array(&mut self, classes: &[ClassId]) -> Slot {
        let mirrors = Vec::from_iter(classes.iter().map(|&class| self.classes[class].mirror));
        self.array_of(self.known.class, &mirrors).into()
    }

    fn illegal_argument(&self, message: &str) -> Stop {
        self.error("java/lang/IllegalArgumentException", message)
    }

    /// The argument, or a `NullPointerException`.
    fn non_null(&self, args: &Args, index: usize) -> Flow<Ref> {
        args.get::<Ref>(index).non_null().ok_or_else(|| self.null_pointer())
    }

    /// The class that a `Class` argument stands for.
    fn class_argument(&self, args: &Args, index: usize) -> Flow<ClassId> {
        Ok(self.mirrored(self.non_null(args, index)?))
    }

    fn string_argument(&self, args: &Args, index: usize) -> Flow<String> {
        Ok(self.string(self.non_null(args, index)?))
    }

    /// The address of `bytes[start]`, or the exception that a bad range calls for.
    fn byte_range(&self, bytes: Ref, start: i32, count: i32, out_of_bounds: &'static str) -> Flow<u32> {
        let bytes = bytes.non_null().ok_or_else(|| self.null_pointer())?;
        self.heap.range(bytes, Kind::Byte, start, count).ok_or_else(|| self.raise(out_of_bounds, None))
    }
}
