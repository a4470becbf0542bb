//! `java.lang.Thread`, and parking.

use super::{Args, NOTHING, Name, Native};
use crate::vm::Vm;
use crate::vm::event::Site;
use crate::vm::ids::ThreadId;
use crate::vm::jdk::THREAD;
use crate::vm::procedure::Flow;
use crate::vm::threads::{Blocker, Status, Thread};
use crate::vm::value::{Ref, Slot};

const CONTINUATION: &str = "jdk/internal/vm/Continuation";
const NANOS_PER_MILLI: i64 = 1_000_000;

#[derive(Default, Clone)]
pub struct State {
    /// Where the JDK counts its threads' ids.
    id_counter: Option<i64>,
}

pub fn find(name: Name) -> Option<Native> {
    Some(match (name.class, name.method) {
        (THREAD, "start0") => |vm, args| vm.start_thread(args.this).map(|()| Slot::VOID),
        (THREAD, "yield" | "yield0") => |vm, _| Err(vm.give_way().finally()),
        (THREAD, "sleep" | "sleep0" | "sleepNanos0") => sleep,
        (THREAD, "isAlive" | "isAlive0") => |vm, args| Ok(vm.thread_of(args.this).is_some().into()),
        (THREAD, "interrupt0") => |vm, args| {
            vm.thread_of(args.this).into_iter().for_each(|thread| vm.interrupt(thread));
            Ok(Slot::VOID)
        },
        (THREAD, "isInterrupted") => {
            |vm, args| Ok(vm.thread_of(args.this).is_some_and(|thread| vm.is_interrupted(thread, args.get(0))).into())
        }
        (THREAD, "stop0") => stop,
        (THREAD, "suspend0") => |vm, args| {
            let Some(thread) = vm.thread_of(args.this) else { return Ok(Slot::VOID) };
            vm.threads[thread].is_suspended = true;
            if thread == vm.current { Err(vm.block(Blocker::Suspended, None).finally()) } else { Ok(Slot::VOID) }
        },
        (THREAD, "resume0") => |vm, args| {
            vm.thread_of(args.this).into_iter().for_each(|thread| vm.threads[thread].is_suspended = false);
            // The others suspend themselves again.
            vm.wake_all(Blocker::Suspended);
            Ok(Slot::VOID)
        },
        (THREAD, "countStackFrames") => |vm, args| match vm.thread_of(args.this) {
            Some(thread) if !vm.threads[thread].is_suspended => {
                Err(vm.error("java/lang/IllegalThreadStateException", "this thread is not suspended"))
            }
            thread => Ok((thread.map_or(0, |thread| vm.sites_of(thread).count()) as u32).into()),
        },
        (THREAD, "holdsLock") => |vm, args| Ok((vm.monitor_owner(vm.non_null(args, 0)?) == Some(vm.current)).into()),
        (THREAD, "setPriority0") => |vm, args| {
            vm.set(vm.thread_fields(args.this), "priority", args.get::<i32>(0));
            Ok(Slot::VOID)
        },
        (THREAD, "getThreads") => |vm, args| {
            let objects = Vec::from_iter(
                vm.live_threads()
                    .map(|id| &vm.threads[id])
                    .filter(|thread| thread.fiber.is_none())
                    .filter_map(|thread| thread.object.non_null()),
            );
            Ok(vm.array_of(vm.methods[args.method].class, &objects).into())
        },
        (THREAD, "getStackTrace0") => {
            |vm, args| Ok(trace_of(vm, args.this, |vm, thread| vm.traced(vm.sites_of(thread)))?.into())
        }
        (THREAD, "dumpThreads") => |vm, args| {
            let element = vm.initialized_boot_class("java/lang/StackTraceElement")?;
            let threads = Vec::from_iter(vm.heap.elements(vm.non_null(args, 0)?));
            // A dump has the hidden frames too.
            let all = |vm: &Vm, thread| vm.sites_of(thread).collect();
            let (traces, class) = (
                threads.into_iter().map(|thread| trace_of(vm, thread, all)).collect::<Flow<Vec<Ref>>>()?,
                vm.array_class(element),
            );
            Ok(vm.array_of(class, &traces).into())
        },
        (THREAD, "getNextThreadIdOffset") => id_counter,
        (THREAD, "scopedValueCache") => |vm, _| Ok(vm.thread().scoped_value_cache.into()),
        (THREAD, "setScopedValueCache") => |vm, args| {
            vm.thread_mut().scoped_value_cache = args.get(0);
            Ok(Slot::VOID)
        },
        // The bindings are searched for only after HotSpot has dropped them, which we never do.
        (THREAD, "setNativeName" | "clearInterruptEvent" | "findScopedValueBindings") => NOTHING,
        ("sun/misc/Unsafe" | "jdk/internal/misc/Unsafe", "park") => park,
        ("sun/misc/Unsafe" | "jdk/internal/misc/Unsafe", "unpark") => |vm, args| {
            if let Some(thread) = vm.thread_of(args.get(0)) {
                vm.threads[thread].has_permit = true;
                if matches!(vm.threads[thread].status, Status::Blocked { blocker: Blocker::Park, .. }) {
                    vm.wake(thread);
                }
            }
            Ok(Slot::VOID)
        },
        (THREAD, "currentCarrierThread") => |vm, _| Ok(vm.carrier_object(vm.current).into()),
        (THREAD, "setCurrentThread") => |vm, args| {
            vm.thread_mut().acting_as = args.get(0);
            Ok(Slot::VOID)
        },
        ("jdk/internal/vm/ContinuationSupport", "isSupported0") => |_, _| Ok(true.into()),
        (CONTINUATION, "enterSpecial") => |vm, args| vm.mount(args.get(0)),
        (CONTINUATION, "doYield") => |vm, _| vm.yield_continuation(),
        (CONTINUATION, "isPinned0") => |vm, _| Ok(vm.pin_number().into()),
        (CONTINUATION, "pin") => |vm, _| count_pin(vm, 1),
        (CONTINUATION, "unpin") => |vm, _| count_pin(vm, -1),
        ("java/lang/VirtualThread", "takeVirtualThreadListToUnblock") => |vm, _| vm.take_threads_to_unblock(),
        // The rest tell JVMTI and the flight recorder.
        ("java/lang/VirtualThread", _) => NOTHING,
        _ => return None,
    })
}

fn count_pin(vm: &mut Vm, change: i32) -> Flow {
    vm.thread_mut().fiber.iter_mut().for_each(|fiber| fiber.pins = fiber.pins.saturating_add_signed(change));
    Ok(Slot::VOID)
}

fn sleep(vm: &mut Vm, args: &Args) -> Flow {
    const INTERRUPTED: Option<&str> = Some("sleep interrupted");
    let nanos = args.get::<i64>(0).saturating_mul(if vm.version() < 21 { NANOS_PER_MILLI } else { 1 });
    let nanos = u64::try_from(nanos).map_err(|_| vm.illegal_argument("timeout value is negative"))?;
    vm.throw_if_interrupted(INTERRUPTED)?;
    Err(vm.block(Blocker::Sleep, Some(nanos)).then(|vm, outcome| {
        outcome?;
        vm.throw_if_interrupted(INTERRUPTED).map(|()| Slot::VOID)
    }))
}

fn park(vm: &mut Vm, args: &Args) -> Flow {
    let (is_absolute, time) = (args.get::<bool>(0), args.get::<i64>(1));
    let nanos = if is_absolute {
        time.saturating_mul(NANOS_PER_MILLI).saturating_sub(vm.nanos_since_1970() as i64)
    } else {
        time
    };
    let is_untimed = !is_absolute && time == 0;
    if std::mem::take(&mut vm.thread_mut().has_permit)
        || vm.is_interrupted(vm.current, false)
        || (nanos <= 0 && !is_untimed)
    {
        return Ok(Slot::VOID);
    }
    Err(vm.block(Blocker::Park, (!is_untimed).then_some(nanos as u64)).then(|vm, _| {
        vm.thread_mut().has_permit = false;
        Ok(Slot::VOID)
    }))
}

fn id_counter(vm: &mut Vm, args: &Args) -> Flow {
    if vm.natives.threads.id_counter.is_none() {
        // The main thread's id is a constant, and the others follow it.
        let main: i64 = vm.get_static(vm.methods[args.method].class, "PRIMORDIAL_TID").unwrap_or(1);
        let address = vm.allocate_memory(8);
        vm.memory_mut(address, 8)?.copy_from_slice(&(main + 1).to_ne_bytes());
        vm.natives.threads.id_counter = Some(address);
    }
    Ok(vm.natives.threads.id_counter.unwrap_or_default().into())
}

/// Null for a thread that is not alive.
fn trace_of(vm: &mut Vm, object: Ref, sites: fn(&Vm, ThreadId) -> Vec<Site>) -> Flow<Ref> {
    // A virtual thread's `cont` hides that of `Thread`, so the fiber is found by its object.
    let is_mounted =
        |thread: &Thread| thread.object == object && thread.fiber.is_some_and(|fiber| fiber.carrier.is_some());
    let Some(thread) = vm.thread_of(object).or_else(|| vm.live_threads().find(|&id| is_mounted(&vm.threads[id])))
    else {
        return Ok(Ref::NULL);
    };
    vm.stack_trace(&sites(vm, thread))
}

impl Vm {
    pub(super) fn stack_trace(&mut self, sites: &[Site]) -> Flow<Ref> {
        let class = self.initialized_boot_class("java/lang/StackTraceElement")?;
        let elements = Vec::from_iter(sites.iter().map(|&site| {
            let element = self.new_object(class);
            self.describe_site(element, site);
            element
        }));
        Ok(self.array_of(class, &elements))
    }
}

fn stop(vm: &mut Vm, args: &Args) -> Flow {
    let exception = vm.non_null(args, 0)?;
    match vm.thread_of(args.this) {
        Some(thread) if thread == vm.current => return Err(vm.throw(exception)),
        Some(thread) => {
            vm.threads[thread].stopped_with = exception;
            vm.set(args.this, "interrupted", true);
            vm.interrupt(thread);
        }
        None => {}
    }
    Ok(Slot::VOID)
}
