//! The management beans. They tell of this VM, not of a HotSpot that is not there.

mod machine;
mod memory;
mod threads;

use super::attempt::{Attempt, Call, NOTHING, long, stem};
use super::{Args, Name};
use crate::vm::Vm;
use crate::vm::class::{Class, Shape, State as ClassState};
use crate::vm::value::{Ref, Slot};

pub use machine::load_averages;

#[derive(Default, Clone)]
pub struct State {
    memory: memory::State,
    machine: machine::State,
    hides_cpu_time: bool,
}

pub fn find(name: Name) -> Option<Call> {
    let (package, class) = name.class.rsplit_once('/')?;
    let method = stem(name);
    match (package, class) {
        ("jdk/internal/platform", "CgroupMetrics") => machine::find(method),
        ("jdk/jfr/internal", "JVM") if method == "registerNatives" => Some(refuse_flight_recorder),
        ("sun/misc" | "sun/rmi/transport", "GC") => memory::find(class, method),
        ("sun/management" | "com/sun/management/internal", _) => match class {
            "VMManagementImpl" | "ClassLoadingImpl" => find_for_runtime(method).or_else(|| threads::find(method)),
            "ThreadImpl" => threads::find(method),
            "OperatingSystemImpl" => machine::find(method),
            "Flag" => find_for_flags(method),
            _ => memory::find(class, method),
        },
        _ => None,
    }
}

fn find_for_runtime(method: &str) -> Option<Call> {
    Some(match method {
        // That of HotSpot's interface, which the JDK only passes on.
        "getVersion" => |vm, _| {
            let version = match vm.version() {
                ..=9 => "1.2",
                10..=13 => "2.0",
                14..=20 => "3.0",
                _ => "4.0",
            };
            Ok(vm.new_string(version).into())
        },
        "initOptionalSupportFields" => |vm, args| {
            for feature in [
                "currentThreadCpuTime",
                "otherThreadCpuTime",
                "objectMonitorUsage",
                "synchronizerUsage",
                "bootClassPath",
            ] {
                vm.set_static(vm.methods[args.method].class, &format!("{feature}Support"), true);
            }
            Ok(Slot::VOID)
        },
        "getVmArguments" => |vm, _| Ok(vm.new_string_array(&vm.config.clone().vm_arguments).into()),
        "getProcessId" => |vm, _| Ok(vm.host.process_id().into()),
        "getAvailableProcessors" => |vm, _| Ok(vm.processors().into()),
        "getUptime" => |vm, _| Ok(long(vm.uptime().as_millis() as u64)),
        "getStartupTime" => |vm, _| Ok(long((vm.nanos_since_1970() - vm.uptime().as_nanos() as u64) / 1_000_000)),
        "getTotalClassCount" => |vm, _| Ok(long(classes(vm).count() as u64)),
        "getUnloadedClassCount" => |vm, _| Ok(long(classes(vm).filter(|class| class.is_unloaded).count() as u64)),
        "getInitializedClassCount" => {
            |vm, _| Ok(long(classes(vm).filter(|class| class.state == ClassState::Initialized).count() as u64))
        }
        "getVerboseClass" => |vm, _| Ok(vm.config.class_log.loads.into()),
        "setVerboseClass" => |vm, args| {
            std::sync::Arc::make_mut(&mut vm.config).class_log.loads = args.get(0);
            Ok(Slot::VOID)
        },
        "getVerboseGC" => |_, _| Ok(false.into()),
        _ => return None,
    })
}

/// This error is how the JDK learns that a VM has none.
fn refuse_flight_recorder(vm: &mut Vm, args: &Args) -> Attempt {
    // The platform's bean server asks too, whether or not the program cares.
    if !vm.sites().any(|site| vm.owner(site.method).name.starts_with("jdk/management/jfr/")) {
        vm.notice("the flight recorder is not supported".to_owned());
    }
    Err(vm.error("java/lang/UnsatisfiedLinkError", vm.describe(args.method)).into())
}

/// All that were ever defined from a class file.
fn classes(vm: &Vm) -> impl Iterator<Item = &Class> {
    vm.classes.iter().filter(|class| class.shape == Shape::Instance && class.state != ClassState::Refused)
}

/// Those of HotSpot's flags that have a meaning here. None can be set.
fn flags(vm: &Vm) -> [(&'static str, String); 4] {
    [
        ("MaxHeapSize", vm.heap.limit().to_string()),
        ("ObjectAlignmentInBytes", 8.to_string()),
        ("UseCompressedOops", true.to_string()),
        ("ClassUnloading", (!vm.config.keep_classes).to_string()),
    ]
}

fn find_for_flags(method: &str) -> Option<Call> {
    Some(match method {
        "initialize" => NOTHING,
        "getInternalFlagCount" => |vm, _| Ok((flags(vm).len() as u32).into()),
        "getAllFlagNames" => |vm, _| Ok(vm.new_string_array(flags(vm).map(|(name, _)| name)).into()),
        "getFlags" => get_flags,
        _ => return None,
    })
}

/// Fills the array with those that are named, or with all.
fn get_flags(vm: &mut Vm, args: &Args) -> Attempt {
    let origins = vm.initialized_boot_class("com/sun/management/VMOption$Origin")?;
    let (names, array) = (args.get::<Ref>(0).non_null(), vm.non_null(args, 1)?);
    let is_wanted = |name| {
        names.is_none_or(|names| vm.heap.elements(names).any(|it| vm.optional_string(it).as_deref() == Some(name)))
    };
    let wanted = Vec::from_iter(flags(vm).into_iter().filter(|(name, _)| is_wanted(name)));
    for (index, (name, value)) in (0..vm.heap.length(array)).zip(&wanted) {
        let (flag, name, value) =
            (vm.new_object(vm.methods[args.method].class), vm.new_string(name), vm.new_string(value));
        vm.set(flag, "name", name);
        vm.set(flag, "value", value);
        vm.set(flag, "origin", vm.get_static::<Ref>(origins, "OTHER").unwrap_or_default());
        vm.heap.set_element(array, index, flag);
    }
    Ok((wanted.len() as u32).into())
}
