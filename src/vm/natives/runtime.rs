//! The VM as a whole: memory, references, exit, and what the JDK asks about how it was started.

use super::{Args, NOTHING, Name, Native};
use crate::classfile::descriptor::Kind;
use crate::vm::Vm;
use crate::vm::heap::SoftReferences;
use crate::vm::host::Stream;
use crate::vm::ids::ClassId;
use crate::vm::loading::Role;
use crate::vm::procedure::Flow;
use crate::vm::threads::Blocker;
use crate::vm::value::{Ref, Slot};

const NANOS_PER_SECOND: i64 = 1_000_000_000;

pub fn find(name: Name) -> Option<Native> {
    let class = ["sun/misc/", "jdk/internal/misc/", "jdk/internal/perf/"]
        .iter()
        .find_map(|package| name.class.strip_prefix(package));
    Some(match (class.unwrap_or(name.class), name.method) {
        ("java/lang/Runtime", "availableProcessors") => |vm, _| Ok(vm.processors().into()),
        ("java/lang/Runtime", "maxMemory") => |vm, _| Ok(Slot(vm.heap.limit())),
        ("java/lang/Runtime", "totalMemory") => |vm, _| Ok(Slot(vm.heap.committed())),
        ("java/lang/Runtime", "freeMemory") => |vm, _| Ok(Slot(vm.heap.committed() - vm.heap.used())),
        ("java/lang/Runtime", "gc") => |vm, _| {
            if vm.config.flag("DisableExplicitGC") == Some(true) {
                return Ok(Slot::VOID);
            }
            vm.collect(SoftReferences::Keep);
            // On HotSpot the Reference Handler is at work by the time that the caller goes on.
            Err(vm.give_way().finally())
        },
        ("java/lang/Runtime", "runFinalization0") => {
            |vm, _| Err(vm.static_call("java/lang/ref/Finalizer", "runFinalization", &[])?.finally())
        }
        ("java/lang/Runtime", "traceInstructions" | "traceMethodCalls") | ("java/lang/Shutdown", "beforeHalt") => {
            NOTHING
        }
        ("java/lang/Shutdown", "runAllFinalizers") => {
            |vm, _| Err(vm.static_call("java/lang/ref/Finalizer", "runAllFinalizers", &[])?.finally())
        }
        ("java/lang/Shutdown", "halt0") => |vm, args| Err(vm.exit(args.get(0))),

        ("java/lang/ref/Reference", "waitForReferencePendingList") => |vm, _| {
            if vm.collector.pending.is_null() { Err(vm.block(Blocker::References, None)) } else { Ok(Slot::VOID) }
        },
        ("java/lang/ref/Reference", "hasReferencePendingList") => |vm, _| Ok((!vm.collector.pending.is_null()).into()),
        ("java/lang/ref/Reference", "getAndClearReferencePendingList") => {
            |vm, _| Ok(std::mem::take(&mut vm.collector.pending).into())
        }
        ("java/lang/ref/Reference" | "java/lang/ref/PhantomReference", "clear0") => |vm, args| {
            vm.heap.set(args.this, vm.known.referent, Ref::NULL);
            Ok(Slot::VOID)
        },
        ("java/lang/ref/Finalizer", "isFinalizationEnabled")
        | ("java/util/concurrent/atomic/AtomicLong", "VMSupportsCS8") => |_, _| Ok(true.into()),
        ("java/lang/ref/Finalizer", "reportComplete") => NOTHING,

        // Class data sharing is off.
        ("CDS", _) | ("VM", "initialize" | "initializeFromArchive") => NOTHING,
        // Freed memory stays in the arena, so a late access from another thread does no harm.
        ("ScopedMemoryAccess", "closeScope0") => |_, _| Ok(true.into()),
        ("PreviewFeatures", "isPreviewEnabled") => |vm, _| Ok(vm.config.enable_preview.into()),
        ("VM", "getRuntimeArguments") => |vm, _| Ok(vm.new_string_array(&vm.config.clone().vm_arguments).into()),
        ("VM", "getuid") => |vm, _| Ok(vm.host.identity()[0].into()),
        ("VM", "geteuid") => |vm, _| Ok(vm.host.identity()[1].into()),
        ("VM", "getgid") => |vm, _| Ok(vm.host.identity()[2].into()),
        ("VM", "getegid") => |vm, _| Ok(vm.host.identity()[3].into()),
        ("VM", "getNanoTimeAdjustment") => |vm, args| {
            let seconds = args.get::<i64>(0);
            let is_near = (vm.nanos_since_1970() as i64 / NANOS_PER_SECOND).abs_diff(seconds) < 1 << 32;
            Ok(if is_near { vm.nanos_since_1970() as i64 - seconds * NANOS_PER_SECOND } else { -1 }.into())
        },
        ("VM", "latestUserDefinedLoader0") => |vm, _| {
            let mut loaders = vm.callers(0).map(|method| &vm.loaders[vm.owner(method).loader]);
            Ok(loaders
                .find(|loader| matches!(loader.role, Role::Application | Role::Custom))
                .map_or(Ref::NULL, |loader| loader.object)
                .into())
        },

        ("Perf", "createLong") => |vm, args| counter(vm, &args.get::<i64>(3).to_ne_bytes(), 8),
        ("Perf", "createByteArray") => {
            |vm, args| counter(vm, &Vec::from(vm.heap.byte_array(vm.non_null(args, 3)?)), args.get::<u32>(4) as usize)
        }
        ("Perf", "highResCounter") => |vm, _| Ok(Slot(vm.uptime().as_nanos() as u64)),
        ("Perf", "highResFrequency") => |_, _| Ok(NANOS_PER_SECOND.into()),

        ("java/lang/ProcessEnvironment", "environ") => environment,
        ("java/util/TimeZone", "getSystemTimeZoneID") => |vm, _| {
            let zone = vm.host.time_zone();
            Ok(vm.new_optional_string(zone.as_deref()).into())
        },
        // For a `TZ` that is no zone's name, such as `JST-9` or a path.
        ("java/util/TimeZone", "getSystemGMTOffsetID") => |vm, _| {
            let minutes = vm.host.seconds_east_of_greenwich() / 60;
            let (sign, length) = (if minutes < 0 { '-' } else { '+' }, minutes.abs());
            let offset = (minutes != 0).then(|| format!("{sign}{:02}:{:02}", length / 60, length % 60));
            Ok(vm.new_string(&format!("GMT{}", offset.unwrap_or_default())).into())
        },
        ("java/io/Console", "encoding") => NOTHING,
        ("java/io/Console", "istty") => |vm, _| Ok((vm.host.is_terminal(0) && vm.host.is_terminal(1)).into()),
        ("java/io/Console", "ttyStatus") => |vm, _| {
            Ok((0..3).fold(0u32, |bits, descriptor| bits << 1 | u32::from(vm.host.is_terminal(descriptor))).into())
        },
        ("Version", "getJvmVersionInfo" | "getJdkVersionInfo") => fill_in_versions,
        ("Version", "getJvmSpecialVersion" | "getJdkSpecialVersion") => |vm, _| Ok(vm.new_string("").into()),
        ("MessageUtils", "toStdout") => |vm, args| print(vm, args, Stream::Out),
        ("MessageUtils", "toStderr") | ("java/lang/StringCoding", "err") => |vm, args| print(vm, args, Stream::Err),
        // As on a HotSpot without its optimising compiler, the vector API falls back on plain Java.
        ("jdk/internal/vm/vector/VectorSupport", "getMaxLaneCount") => |_, _| Ok((-1).into()),
        ("jdk/internal/vm/vector/VectorSupport", "getCPUFeatures") => |vm, _| Ok(vm.new_string("").into()),
        ("jdk/internal/vm/vector/VectorSupport", "registerNatives") => NOTHING,
        ("VMSupport" | "jdk/internal/vm/VMSupport", "getVMTemporaryDirectory") => {
            |vm, _| Ok(vm.new_string("/tmp").into())
        }
        ("jdk/internal/vm/ForeignLinkerSupport", "isSupported0") => |vm, _| {
            vm.notice("the foreign function linker is not supported".to_owned());
            Ok(false.into())
        },
        _ => return None,
    })
}

impl Vm {
    pub(super) fn processors(&mut self) -> u32 {
        self.config.number("ActiveProcessorCount").filter(|&count| count > 0).unwrap_or_else(|| self.host.processors())
    }
}

/// A performance counter that no other process can see.
fn counter(vm: &mut Vm, value: &[u8], capacity: usize) -> Flow {
    vm.initialized_boot_class("java/nio/DirectByteBuffer")?;
    let (address, length) = (vm.allocate_memory(capacity as i64), value.len().min(capacity));
    vm.memory_mut(address, length)?.copy_from_slice(&value[..length]);
    vm.direct_buffer(address, capacity)
}

fn environment(vm: &mut Vm, _: &Args) -> Flow {
    let texts = vm.host.environment().into_iter().flat_map(|(name, value)| [name, value]);
    let (arrays, class) =
        (Vec::from_iter(texts.map(|bytes| vm.new_byte_array(&bytes))), vm.array_class(ClassId::primitive(Kind::Byte)));
    Ok(vm.array_of(class, &arrays).into())
}

/// JDK 8's, from a text such as `1.8.0_472-b08`. Its HotSpot is 25.472.
fn fill_in_versions(vm: &mut Vm, args: &Args) -> Flow {
    let class = vm.methods[args.method].class;
    let text = vm.string(vm.get_static(class, "java_runtime_version").unwrap_or_default());
    let number_after = |mark| text.rsplit_once(mark)?.1.split('-').next()?.parse::<i32>().ok();
    let [update, build] = ["_", "-b"].map(|mark| number_after(mark).unwrap_or(0));
    let values = [("jdk_major", 1), ("jdk_minor", 8), ("jdk_update", update), ("jvm_major", 25), ("jvm_minor", update)];
    values.into_iter().for_each(|(name, value)| vm.set_static(class, &format!("{name}_version"), value));
    ["jdk_build_number", "jvm_build_number"].into_iter().for_each(|name| vm.set_static(class, name, build));
    Ok(true.into())
}

/// For a warning from before there is a `System.err`. If the stream is closed there is nobody to tell.
fn print(vm: &mut Vm, args: &Args, stream: Stream) -> Flow {
    let _ = vm.host.print(stream, vm.string(args.get(0)).as_bytes());
    Ok(Slot::VOID)
}
