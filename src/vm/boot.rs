//! The main thread's life: booting the class library, starting `main`, and shutting down.

use crate::classfile::descriptor::Kind;
use crate::vm::Vm;
use crate::vm::config::Main;
use crate::vm::event::{Cause, Trigger};
use crate::vm::host::Stream;
use crate::vm::ids::{ClassId, ThreadId};
use crate::vm::jdk::{LAUNCHER_HELPER, METHOD_HANDLE, METHOD_HANDLE_NATIVES, THREAD};
use crate::vm::procedure::{Activity, Flow, Outcome, Stop};
use crate::vm::script::{Line, Script};
use crate::vm::threads::{self, Blocker};
use crate::vm::value::Ref;

const SYSTEM: &str = "java/lang/System";
const THREAD_GROUP: &str = "java/lang/ThreadGroup";
const MAIN_CLASS: Cause = Cause { trigger: Trigger::MainClass, site: None };
const LAUNCHER_FAILED: &str = "Error: A JNI error has occurred, please check your installation and try again\n";
/// Where a script keeps the exception that ended `main`.
const UNCAUGHT: usize = 2;

const MAIN_THREAD: &[Line] = &[
    |vm, _| {
        vm.catch_up_with_date();
        Ok(Some(Stop::need(Script::new(Activity::Boot, BOOT, abandon_boot))))
    },
    |vm, script| {
        vm.start_agents()?;
        script.switch_to(LAUNCH);
        Ok(None)
    },
];

/// `kept[0]` is the thread group last made.
const BOOT: &[Line] = &[
    |vm, _| {
        for name in ["java/lang/Object", "java/lang/String", "java/lang/Class", "java/lang/Cloneable"] {
            vm.boot_class(name)?;
        }
        vm.known.boolean_array = vm.array_class(ClassId::primitive(Kind::Boolean));
        initialize(vm, &["java/lang/Object", "java/lang/String"])?;
        vm.set_static(vm.known.string, "COMPACT_STRINGS", true);
        initialize(vm, &[SYSTEM, "java/lang/Class", THREAD_GROUP])
    },
    |vm, script| {
        let class = vm.boot_class(THREAD_GROUP)?;
        let (group, call) = vm.constructor_call(class, "()V", &[])?;
        script.kept[0] = group;
        Ok(Some(call))
    },
    |vm, script| {
        let (class, parent, name) = (vm.boot_class(THREAD_GROUP)?, script.kept[0].into(), vm.new_string("main").into());
        let unchecked = "(Ljava/lang/Void;Ljava/lang/ThreadGroup;Ljava/lang/String;)V";
        let (group, call) = vm
            .constructor_call(class, unchecked, &[Ref::NULL.into(), parent, name])
            .or_else(|_| vm.constructor_call(class, "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", &[parent, name]))?;
        script.kept[0] = group;
        vm.scheduler.main_group = group;
        vm.collector.pinned.insert(group);
        Ok(Some(call))
    },
    |vm, _| vm.attach_current_thread("main").map(Some),
    |vm, _| {
        vm.publish_status(ThreadId::MAIN);
        if vm.version() > 8 {
            initialize(vm, &["java/lang/Module"])?;
        }
        if vm.version() >= 17 {
            let constants = vm.initialized_boot_class("jdk/internal/misc/UnsafeConstants")?;
            vm.set_static(constants, "ADDRESS_SIZE0", 8);
            vm.set_static(constants, "PAGE_SIZE", super::natives::PAGE_SIZE);
            vm.set_static(constants, "BIG_ENDIAN", cfg!(target_endian = "big"));
            vm.set_static(constants, "UNALIGNED_ACCESS", true);
        }
        initialize(vm, &["java/lang/reflect/Method", "java/lang/ref/Finalizer"])?;
        vm.static_call(SYSTEM, if vm.version() == 8 { "initializeSystemClass" } else { "initPhase1" }, &[]).map(Some)
    },
    |vm, _| {
        let exceptions = [
            "java/lang/OutOfMemoryError",
            "java/lang/NullPointerException",
            "java/lang/ClassCastException",
            "java/lang/ArrayStoreException",
            "java/lang/ArithmeticException",
            "java/lang/StackOverflowError",
            "java/lang/IllegalMonitorStateException",
            "java/lang/IllegalArgumentException",
        ];
        initialize(vm, &exceptions)
    },
    |vm, script| {
        if vm.version() == 8 {
            script.switch_to(&[|vm, _| vm.static_call("java/lang/ClassLoader", "getSystemClassLoader", &[]).map(Some)]);
            return Ok(None);
        }
        initialize(vm, &[METHOD_HANDLE])?;
        if vm.version() > 9 {
            initialize(vm, &["java/lang/invoke/ResolvedMethodName"])?;
        }
        initialize(vm, &["java/lang/invoke/MemberName", METHOD_HANDLE_NATIVES])?;
        vm.static_call(SYSTEM, "initPhase2", &[false.into(), false.into()]).map(Some)
    },
    |vm, script| match script.result.to::<i32>() {
        0 => {
            vm.boot_path.has_module_system = true;
            vm.static_call(SYSTEM, "initPhase3", &[]).map(Some)
        }
        _ => Err(vm.exit(1)),
    },
];

/// `kept` holds the main class's mirror, and its instance if `main` needs one.
const LAUNCH: &[Line] = &[
    |vm, _| {
        let (mode, target) = match vm.config.main.clone() {
            Main::Class(name) => (1, name),
            Main::Jar(path) => (2, path),
            Main::Module(name) => (3, name),
        };
        let arguments = [true.into(), mode.into(), vm.new_string(&target).into()];
        let announce = |vm: &mut Vm, outcome: Outcome| Ok(outcome.inspect_err(|_| vm.complain(LAUNCHER_FAILED))?);
        Ok(Some(vm.static_call(LAUNCHER_HELPER, "checkAndLoadMain", &arguments)?.then(announce)))
    },
    |vm, script| {
        (script.kept[0], vm.has_main_class) = (script.result.to(), true);
        Ok(None)
    },
    |vm, script| {
        let class = vm.mirrored(script.kept[0]);
        vm.initialize(class, |_| MAIN_CLASS)?;
        if main_shape(vm)?.is_static {
            return Ok(None);
        }
        let (instance, call) = vm.constructor_call(class, "()V", &[])?;
        script.kept[1] = instance;
        Ok(Some(call))
    },
    |vm, script| {
        let (class, shape) = (vm.mirrored(script.kept[0]), main_shape(vm)?);
        let config = vm.config.clone();
        let arguments = shape.has_arguments.then(|| vm.new_string_array(&config.arguments).into());
        let descriptor = if shape.has_arguments { "([Ljava/lang/String;)V" } else { "()V" };
        let call = match script.kept[1].non_null() {
            Some(instance) => vm.virtual_call(class, ("main", descriptor), instance, arguments.as_slice())?,
            None => Stop::Call(vm.method_named(class, "main", descriptor)?, Vec::from_iter(arguments)),
        };
        script.switch_to(SHUT_DOWN);
        Ok(Some(call))
    },
];

/// As HotSpot's launcher does, the main thread ends, and another waits for the rest.
const SHUT_DOWN: &[Line] = &[threads::EXIT, |vm, script| {
    let mut destroyer = Script::new(Activity::Thread, DESTROY, |_, _, _| Ok(Stop::Yield));
    destroyer.kept[UNCAUGHT] = script.kept[UNCAUGHT];
    vm.announce_end_of_thread()?;
    let destroyer = vm.spawn(destroyer, None)?;
    vm.threads[destroyer].is_daemon = true;
    Ok(None)
}];

const DESTROY: &[Line] = &[
    |vm, _| vm.attach_current_thread("DestroyJavaVM").map(Some),
    |vm, _| {
        vm.publish_status(vm.current);
        if vm.has_user_threads() { Err(vm.block(Blocker::OtherThreads, None)) } else { Ok(None) }
    },
    |vm, _| vm.static_call("java/lang/Shutdown", "shutdown", &[]).map(Some),
    |vm, script| Err(vm.exit(script.kept[UNCAUGHT].non_null().map_or(0, |_| 1))),
];

struct MainShape {
    is_static: bool,
    has_arguments: bool,
}

/// What the JDK's launcher has found. Before JDK 21 there is only one form.
fn main_shape(vm: &mut Vm) -> Flow<MainShape> {
    let helper = vm.boot_class(LAUNCHER_HELPER)?;
    let flags: i32 = vm.get_static(helper, "mainType").unwrap_or(0);
    Ok(MainShape {
        is_static: vm.get_static(helper, "isStaticMain").unwrap_or(flags & 2 == 0),
        has_arguments: !vm.get_static(helper, "noArgMain").unwrap_or(flags & 1 != 0),
    })
}

fn initialize(vm: &mut Vm, names: &[&str]) -> Flow<Option<Stop>> {
    names.iter().try_for_each(|name| vm.initialized_boot_class(name).map(drop)).map(|()| None)
}

fn abandon_boot(vm: &mut Vm, _: &mut Script, exception: Ref) -> Flow<Stop> {
    let report = format!("Error occurred during initialization of VM\n{}\n", vm.exception_report(exception));
    // As HotSpot does, it goes to the standard output; if that is closed there is nobody left to tell.
    let _ = vm.host.print(Stream::Out, report.as_bytes());
    Err(vm.exit(1))
}

impl Vm {
    pub(super) fn start_boot(&mut self) {
        let on_exception = |vm: &mut Vm, script: &mut Script, exception| {
            if script.exceptions > 1 {
                return Ok(vm.drop_uncaught(exception));
            }
            script.kept[UNCAUGHT] = exception;
            script.switch_to(SHUT_DOWN);
            vm.dispatch_uncaught(exception)
        };
        // The first thread cannot be one too many.
        let _ = self.spawn(Script::new(Activity::Launch, MAIN_THREAD, on_exception), None);
    }

    /// Gives the current thread a `Thread`, whose constructor takes the current thread as its parent.
    pub(super) fn attach_current_thread(&mut self, name: &str) -> Flow<Stop> {
        let class = self.initialized_boot_class(THREAD)?;
        let arguments = [self.scheduler.main_group.into(), self.new_string(name).into()];
        let (object, call) =
            self.constructor_call(class, "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", &arguments)?;
        self.set(object, "priority", 5);
        self.bind_thread(self.current, object);
        Ok(call)
    }

    /// They are the first classes, so that `ClassId::primitive` can name them.
    pub(super) fn define_primitive_types(&mut self) {
        for kind in Kind::PRIMITIVES {
            let class = self.define_primitive_type(kind);
            debug_assert_eq!(class, ClassId::primitive(kind));
        }
    }
}
