//! Memory pools and the collector. One pool is the heap, the other holds the class files, and one collector frees both.

use std::time::Duration;

use crate::vm::Vm;
use crate::vm::natives::Args;
use crate::vm::natives::attempt::{Attempt, Call, NOTHING, long};
use crate::vm::procedure::Stop;
use crate::vm::value::{Ref, Slot};

const UNDEFINED: i64 = -1;

#[derive(Clone, Copy)]
enum Bean {
    Heap,
    Classes,
    Collector,
}

#[derive(Default, Clone)]
pub struct State {
    /// By `Bean`. Null until it is made.
    beans: [Ref; 3],
    /// For each pool, the fullest that it was when the program looked.
    peaks: [Usage; 2],
    /// How many collections there had been, and when that was first noticed.
    last_collection: (u64, Duration),
}

#[derive(Default, Clone, Copy)]
struct Usage {
    used: u64,
    committed: u64,
    limit: Option<u64>,
}

pub fn find(class: &str, method: &str) -> Option<Call> {
    Some(match (class, method) {
        ("MemoryImpl" | "MemoryManagerImpl", "getMemoryPools") => {
            |vm, _| beans(vm, "java/lang/management/MemoryPoolMXBean", &[Bean::Heap, Bean::Classes])
        }
        ("MemoryImpl" | "MemoryPoolImpl", "getMemoryManagers") => {
            |vm, _| beans(vm, "java/lang/management/MemoryManagerMXBean", &[Bean::Collector])
        }
        ("MemoryImpl", "getMemoryUsage") => |vm, args| usage(vm, args.get(0)).report(vm),
        ("MemoryPoolImpl", "getUsage") => |vm, args| usage(vm, is_heap(vm, args)).report(vm),
        ("MemoryPoolImpl", "getPeakUsage") => |vm, args| {
            usage(vm, is_heap(vm, args));
            peak(vm, is_heap(vm, args)).report(vm)
        },
        ("MemoryPoolImpl", "resetPeakUsage") => |vm, args| {
            *peak(vm, is_heap(vm, args)) = Usage::default();
            Ok(Slot::VOID)
        },
        ("GarbageCollectorImpl", "getCollectionCount") => |vm, _| Ok(long(vm.collector.collections)),
        // The virtual clock stands still during a collection.
        ("GarbageCollectorImpl", "getCollectionTime") => |_, _| Ok(long(0)),
        // We keep no details of a collection, which the JDK allows for by null.
        ("MemoryPoolImpl", "getCollectionUsage") | ("GcInfoBuilder", "getLastGcInfo" | "getNumGcExtAttributes") => {
            NOTHING
        }
        ("GcInfoBuilder", "fillGcAttributeInfo") => NOTHING,
        // Nor do we send or print any.
        ("GarbageCollectorImpl" | "GarbageCollectorExtImpl", "setNotificationEnabled")
        | ("MemoryImpl", "setVerboseGC") => NOTHING,
        ("GC", "maxObjectInspectionAge") => |vm, _| {
            let (now, last) =
                ((vm.collector.collections, vm.uptime()), &mut vm.natives.management.memory.last_collection);
            if last.0 != now.0 {
                *last = now;
            }
            Ok(long((now.1 - last.1).as_millis() as u64))
        },
        _ => return None,
    })
}

fn is_heap(vm: &Vm, args: &Args) -> bool {
    vm.get(args.this, "isHeap")
}

fn peak(vm: &mut Vm, is_heap: bool) -> &mut Usage {
    &mut vm.natives.management.memory.peaks[usize::from(is_heap)]
}

fn usage(vm: &mut Vm, is_heap: bool) -> Usage {
    let usage = if is_heap {
        let limit = vm.heap.limit().max(vm.heap.committed());
        Usage { used: vm.heap.used(), committed: vm.heap.committed(), limit: Some(limit) }
    } else {
        let used =
            super::classes(vm).filter(|class| !class.is_unloaded).map(|class| class.file.bytes.len() as u64).sum();
        Usage { used, committed: used, limit: None }
    };
    let peak = peak(vm, is_heap);
    *peak = Usage { used: peak.used.max(usage.used), committed: peak.committed.max(usage.committed), ..usage };
    usage
}

impl Usage {
    fn report(self, vm: &mut Vm) -> Attempt {
        let class = vm.initialized_boot_class("java/lang/management/MemoryUsage")?;
        let object = vm.new_object(class);
        vm.set(object, "init", long(0));
        vm.set(object, "used", long(self.used));
        vm.set(object, "committed", long(self.committed));
        vm.set(object, "max", self.limit.map_or(UNDEFINED.into(), long));
        Ok(object.into())
    }
}

fn beans(vm: &mut Vm, interface: &str, wanted: &[Bean]) -> Attempt {
    let beans = wanted.iter().map(|&wanted| bean(vm, wanted)).collect::<Attempt<Vec<Ref>>>()?;
    let class = vm.boot_class(interface)?;
    Ok(vm.array_of(class, &beans).into())
}

/// Stops to have it made, the first time.
fn bean(vm: &mut Vm, bean: Bean) -> Attempt<Ref> {
    if let Some(object) = vm.natives.management.memory.beans[bean as usize].non_null() {
        return Ok(object);
    }
    let call = match bean {
        Bean::Heap => new_pool(vm, "Java Heap", true)?,
        Bean::Classes => new_pool(vm, "Class Files", false)?,
        Bean::Collector => {
            // The JDK's richer bean is in a module that may not be there.
            let has_extension =
                vm.modules.iter().any(|module| module.name.is_some_and(|name| name == "jdk.management"));
            let class = match has_extension {
                true => "com/sun/management/internal/GarbageCollectorExtImpl",
                false => factory(vm),
            };
            let name = vm.new_string("MarkSweep");
            vm.static_call(class, "createGarbageCollector", &[name.into(), Ref::NULL.into()])?
        }
    };
    let keep = call.then(move |vm, outcome| {
        let (object, place) = (outcome?.to(), &mut vm.natives.management.memory.beans[bean as usize]);
        *place = place.non_null().unwrap_or(object);
        vm.collector.pinned.insert(*place);
        Ok(Slot::VOID)
    });
    Err(keep.nested().into())
}

/// It supports no thresholds.
fn new_pool(vm: &mut Vm, name: &str, is_heap: bool) -> Attempt<Stop> {
    let arguments = [vm.new_string(name).into(), is_heap.into(), UNDEFINED.into(), UNDEFINED.into()];
    Ok(vm.static_call(factory(vm), "createMemoryPool", &arguments)?)
}

fn factory(vm: &Vm) -> &'static str {
    if vm.version() == 8 { "sun/management/ManagementFactory" } else { "sun/management/ManagementFactoryHelper" }
}
