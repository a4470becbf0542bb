//! `ThreadMXBean`. It knows threads by their Java ids, and only the platform ones.

use crate::classfile::descriptor::Kind;
use crate::vm::Vm;
use crate::vm::ids::{ClassId, ThreadId};
use crate::vm::natives::Args;
use crate::vm::natives::attempt::{Attempt, Call, long};
use crate::vm::procedure::Stop;
use crate::vm::threads::{Blocker, Status};
use crate::vm::value::{Ref, Slot};

const THREAD_INFO: &str = "java/lang/management/ThreadInfo";
/// For a time that is not measured, or a frame that is not known.
const UNKNOWN: i64 = -1;

/// What a `ThreadInfo` is to tell.
#[derive(Clone, Copy)]
struct Detail {
    frames: usize,
    monitors: bool,
    synchronizers: bool,
}

pub fn find(method: &str) -> Option<Call> {
    Some(match method {
        "getThreads" => |vm, _| thread_array(vm, &Vec::from_iter(vm.platform_threads())),
        "getLiveThreadCount" => |vm, _| Ok((vm.platform_threads().count() as u32).into()),
        "getDaemonThreadCount" => |vm, _| {
            let is_daemon = |&id: &ThreadId| vm.get(vm.thread_fields(vm.threads[id].object), "daemon");
            Ok((vm.platform_threads().filter(is_daemon).count() as u32).into())
        },
        "getTotalThreadCount" => |vm, _| Ok(long(vm.threads.iter().filter(|it| it.fiber.is_none()).count() as u64)),
        "getPeakThreadCount" => {
            |vm, _| Ok((vm.scheduler.most_threads.max(vm.platform_threads().count()) as u32).into())
        }
        "resetPeakThreadCount" => |vm, _| {
            vm.scheduler.most_threads = 0;
            Ok(Slot::VOID)
        },
        "isThreadCpuTimeEnabled" => |vm, _| Ok((!vm.natives.management.hides_cpu_time).into()),
        "setThreadCpuTimeEnabled" => |vm, args| {
            vm.natives.management.hides_cpu_time = !args.get::<bool>(0);
            Ok(Slot::VOID)
        },
        "isThreadContentionMonitoringEnabled" | "isThreadAllocatedMemoryEnabled" => |_, _| Ok(false.into()),
        "getThreadTotalCpuTime" | "getThreadUserCpuTime" => |vm, args| Ok(cpu_time(vm, args.get(0)).into()),
        "getThreadTotalCpuTime1" | "getThreadUserCpuTime1" => |vm, args| {
            let (ids, times) = (vm.non_null(args, 0)?, vm.non_null(args, 1)?);
            for index in 0..vm.heap.length(ids).min(vm.heap.length(times)) {
                vm.heap.set_element(times, index, cpu_time(vm, vm.heap.element(ids, index)));
            }
            Ok(Slot::VOID)
        },
        "getThreadInfo1" => |vm, args| {
            let detail = Detail { frames: args.get::<i32>(1) as usize, monitors: false, synchronizers: false };
            describe_all(vm, &with_ids(vm, vm.non_null(args, 0)?), vm.non_null(args, 2)?, detail)
        },
        "dumpThreads" => dump,
        "findMonitorDeadlockedThreads" => |vm, _| deadlocked(vm, false),
        "findDeadlockedThreads" => |vm, _| deadlocked(vm, true),
        _ => return None,
    })
}

fn thread_array(vm: &mut Vm, threads: &[ThreadId]) -> Attempt {
    let class = vm.boot_class(crate::vm::jdk::THREAD)?;
    Ok(vm.array_of(class, &Vec::from_iter(threads.iter().map(|&id| vm.threads[id].object))).into())
}

fn with_id(vm: &Vm, id: i64) -> Option<ThreadId> {
    vm.platform_threads().find(|&thread| vm.get::<i64>(vm.threads[thread].object, "tid") == id)
}

fn with_ids(vm: &Vm, ids: Ref) -> Vec<Option<ThreadId>> {
    vm.heap.elements(ids).map(|id| with_id(vm, id)).collect()
}

/// Zero is the current thread.
fn cpu_time(vm: &Vm, id: i64) -> i64 {
    let thread = if id == 0 { Some(vm.current) } else { with_id(vm, id) };
    thread.map_or(UNKNOWN, |thread| vm.account(thread).running_nanos as i64)
}

/// The object that the thread waits for, and the `Thread` that owns it. Either may be null.
fn awaited(vm: &Vm, thread: ThreadId) -> (Ref, Ref) {
    match vm.threads[thread].status {
        Status::Blocked { blocker: Blocker::Monitor(lock) | Blocker::Notification(lock), .. } => {
            (lock, vm.monitor_owner(lock).map_or(Ref::NULL, |owner| vm.threads[owner].object))
        }
        Status::Blocked { blocker: Blocker::Park, .. } => {
            let lock = vm.get(vm.threads[thread].object, "parkBlocker");
            let can_be_owned = vm.is_a(lock, "java/util/concurrent/locks/AbstractOwnableSynchronizer");
            (lock, if can_be_owned { vm.get(lock, "exclusiveOwnerThread") } else { Ref::NULL })
        }
        _ => (Ref::NULL, Ref::NULL),
    }
}

/// Those in a cycle, or null.
fn deadlocked(vm: &mut Vm, with_synchronizers: bool) -> Attempt {
    let next = |&thread: &ThreadId| match vm.threads[thread].status {
        Status::Blocked { blocker: Blocker::Monitor(_), .. } => vm.thread_of(awaited(vm, thread).1),
        Status::Blocked { blocker: Blocker::Park, .. } if with_synchronizers => vm.thread_of(awaited(vm, thread).1),
        _ => None,
    };
    let longest = vm.live_threads().count();
    let is_in_cycle =
        |thread: &ThreadId| std::iter::successors(next(thread), next).take(longest).any(|it| it == *thread);
    let threads = Vec::from_iter(vm.platform_threads().filter(is_in_cycle));
    if threads.is_empty() { Ok(Ref::NULL.into()) } else { thread_array(vm, &threads) }
}

fn dump(vm: &mut Vm, args: &Args) -> Attempt {
    let class = vm.initialized_boot_class(THREAD_INFO)?;
    let threads = args
        .get::<Ref>(0)
        .non_null()
        .map_or_else(|| vm.platform_threads().map(Some).collect(), |ids| with_ids(vm, ids));
    let array = vm.array_of(class, &vec![Ref::NULL; threads.len()]);
    let frames = if args.count > 3 { args.get::<i32>(3) as usize } else { usize::MAX };
    let detail = Detail { frames, monitors: args.get(1), synchronizers: args.get(2) };
    describe_all(vm, &threads, array, detail)
}

/// Fills the array, and finishes with it. All is gathered before the first constructor runs, so it is of one moment.
fn describe_all(vm: &mut Vm, threads: &[Option<ThreadId>], array: Ref, detail: Detail) -> Attempt {
    const CONSTRUCTOR: &str = "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ\
        [Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V";
    let class = vm.initialized_boot_class(THREAD_INFO)?;
    vm.initialized_boot_class("java/lang/StackTraceElement")?;
    let (mut calls, mut kept) = (Vec::<Stop>::new(), vec![array]);
    for (index, thread) in (0..vm.heap.length(array)).zip(threads) {
        let Some(thread) = *thread else { continue };
        let (object, (lock, owner), account) = (vm.threads[thread].object, awaited(vm, thread), vm.account(thread));
        let sites = Vec::from_iter(vm.sites_of(thread).take(detail.frames));
        let trace = vm.stack_trace(&sites)?;
        let monitors = if detail.monitors { monitors_of(vm, thread) } else { Vec::new() };
        let synchronizers = if detail.synchronizers { contended_synchronizers_of(vm, object) } else { Vec::new() };
        let depths = vm.array_of(ClassId::primitive(Kind::Int), &vec![UNKNOWN as u32; monitors.len()]);
        let [monitors, synchronizers] = [monitors, synchronizers].map(|locks| vm.array_of(vm.known.object, &locks));
        let state: Slot = vm.get(vm.thread_fields(object), "threadStatus");
        let counts = [long(account.blocks), UNKNOWN.into(), long(account.waits), UNKNOWN.into()];
        let details = [trace, monitors, depths, synchronizers];
        let arguments = [[object.into(), state, lock.into(), owner.into()], counts, details.map(Slot::from)];
        let (info, call) = vm.constructor_call(class, CONSTRUCTOR, arguments.as_flattened())?;
        vm.heap.set_element(array, index, info);
        kept.extend([object, lock, owner].into_iter().chain(details));
        calls.push(call);
    }
    let (kept, mut calls) = (vm.array_of(vm.known.object, &kept), calls.into_iter());
    let construct = Stop::Yield.then_keeping(kept, move |_, outcome| {
        outcome?;
        calls.next().map_or(Ok(array.into()), Err)
    });
    Err(construct.into())
}

/// The object of each monitor that a frame holds is in one of its slots.
fn monitors_of(vm: &mut Vm, thread: ThreadId) -> Vec<Ref> {
    let mut objects = Vec::new();
    vm.frame_roots(thread, &mut objects);
    objects.retain(|&object| !object.is_null() && vm.monitor_owner(object) == Some(thread));
    objects.sort();
    objects.dedup();
    objects
}

fn contended_synchronizers_of(vm: &Vm, owner: Ref) -> Vec<Ref> {
    let is_parked = |&id: &ThreadId| matches!(vm.threads[id].status, Status::Blocked { blocker: Blocker::Park, .. });
    let awaited = vm.live_threads().filter(is_parked).map(|thread| awaited(vm, thread));
    Vec::from_iter(std::collections::BTreeSet::from_iter(awaited.filter(|it| it.1 == owner).map(|it| it.0)))
}
