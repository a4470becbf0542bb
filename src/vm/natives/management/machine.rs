//! `OperatingSystemMXBean`, and the limits of a container.

use std::collections::BTreeMap;

use rustix::process::{Resource, getrlimit};

use crate::vm::Vm;
use crate::vm::host::os_error;
use crate::vm::natives::Args;
use crate::vm::natives::attempt::{Attempt, Call, NOTHING, long};
use crate::vm::natives::process::Stat;
use crate::vm::procedure::Flow;
use crate::vm::value::Slot;

const UNAVAILABLE: f64 = -1.0;

/// Whose use of the processors is measured.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Load {
    Process,
    Machine,
    Processor(i32),
}

/// In nanoseconds since the machine started.
#[derive(Default, Clone, Copy)]
struct Times {
    busy: u64,
    total: u64,
}

#[derive(Default, Clone)]
pub struct State {
    /// A load is that since the last question.
    last: BTreeMap<Load, Times>,
}

pub fn find(method: &str) -> Option<Call> {
    Some(match method {
        "initialize" => NOTHING,
        "getTotalMemorySize" | "getTotalPhysicalMemorySize" => |vm, _| bytes(vm, 0),
        "getFreeMemorySize" | "getFreePhysicalMemorySize" => |vm, _| bytes(vm, 1),
        "getTotalSwapSpaceSize" | "getTotalSwapSize" => |vm, _| bytes(vm, 2),
        "getFreeSwapSpaceSize" => |vm, _| bytes(vm, 3),
        "getCommittedVirtualMemorySize" => |vm, _| Ok(own_stat(vm).map_or(-1, |stat| stat.virtual_bytes).into()),
        "getProcessCpuTime" => |vm, _| Ok(own_stat(vm).map_or(-1, |stat| stat.cpu_nanos).into()),
        "getOpenFileDescriptorCount" => |vm, _| {
            let count = vm.host.on_disk(|| Ok(std::fs::read_dir("/proc/self/fd").map_err(os_error)?.count() as u64))?;
            // One was for the listing itself.
            Ok(long(count - 1))
        },
        "getMaxFileDescriptorCount" => {
            |vm, _| Ok(long(vm.host.on_disk(|| Ok(getrlimit(Resource::Nofile).current))?.unwrap_or(u64::MAX)))
        }
        "getHostConfiguredCpuCount" | "getHostOnlineCpuCount" => |vm, _| {
            let lines = vm.host.read_text("/proc/stat").unwrap_or_default();
            Ok((lines.lines().skip(1).filter(|line| line.starts_with("cpu")).count() as u32).into())
        },
        "getHostTotalCpuTicks" => |vm, _| Ok(times(vm, Load::Machine).map_or(-1, |times| times.total as i64).into()),
        "getProcessCpuLoad" => |vm, _| Ok(load(vm, Load::Process)),
        "getCpuLoad" | "getSystemCpuLoad" => |vm, _| Ok(load(vm, Load::Machine)),
        "getSingleCpuLoad" => |vm, args| Ok(load(vm, Load::Processor(args.get(0)))),
        "isUseContainerSupport" => |vm, _| Ok(vm.config.flag("UseContainerSupport").unwrap_or(true).into()),
        "isContainerized" => |vm, _| Ok(is_containerized(vm).into()),
        _ => return None,
    })
}

/// Fills an array with as many as are asked for, and gives their count or -1.
pub fn load_averages(vm: &mut Vm, args: &Args) -> Flow {
    let (array, line) = (vm.non_null(args, 0)?, vm.host.read_text("/proc/loadavg").unwrap_or_default());
    let wanted = args.get::<u32>(1).min(vm.heap.length(array));
    let mut count = -1;
    for (index, load) in (0..wanted).zip(line.split(' ').map_while(|field| field.parse::<f64>().ok())) {
        vm.heap.set_element(array, index, load.to_bits().cast_signed());
        count = index.cast_signed() + 1;
    }
    Ok(count.into())
}

/// Of the total and free memory, and the total and free swap space.
fn bytes(vm: &mut Vm, which: usize) -> Attempt {
    let size = vm.host.on_disk(|| {
        let system = rustix::system::sysinfo();
        Ok([system.totalram, system.freeram, system.totalswap, system.freeswap][which] * u64::from(system.mem_unit))
    });
    Ok(long(size?))
}

fn own_stat(vm: &mut Vm) -> Option<Stat> {
    let id = vm.host.process_id();
    Stat::of(vm, id.into())
}

fn times(vm: &mut Vm, load: Load) -> Option<Times> {
    let label = if let Load::Processor(number) = load { format!("cpu{number} ") } else { "cpu ".to_owned() };
    let lines = vm.host.read_text("/proc/stat")?;
    let fields = lines.lines().find_map(|line| line.strip_prefix(&label))?.split_whitespace();
    let nanos_per_tick = 1_000_000_000 / rustix::param::clock_ticks_per_second();
    let nanos = Vec::from_iter(fields.filter_map(|field| Some(field.parse::<u64>().ok()? * nanos_per_tick)));
    let &[user, nice, system, idle, waiting, hard, soft, stolen] = nanos.first_chunk()?;
    let busy = user + nice + system + hard + soft;
    let total = busy + idle + waiting + stolen;
    Some(Times { busy: if load == Load::Process { own_stat(vm)?.cpu_nanos as u64 } else { busy }, total })
}

fn load(vm: &mut Vm, load: Load) -> Slot {
    let Some(now) = times(vm, load) else { return UNAVAILABLE.into() };
    let before = vm.natives.management.machine.last.insert(load, now).unwrap_or_default();
    let (busy, total) = (now.busy.saturating_sub(before.busy), now.total.saturating_sub(before.total));
    (busy as f64 / total.max(1) as f64).min(1.0).into()
}

/// A container cannot change its control groups, or has a limit in the one that it sees as the root.
fn is_containerized(vm: &mut Vm) -> bool {
    let mounts = vm.host.read_text("/proc/self/mounts").unwrap_or_default();
    let mut groups = mounts.lines().filter(|line| line.contains(" cgroup ") || line.contains(" cgroup2 ")).peekable();
    groups.peek().is_some() && groups.all(|line| line.contains(" ro,"))
        || ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/cpu.max"]
            .iter()
            .any(|path| vm.host.read_text(path).is_some_and(|limit| !limit.starts_with("max")))
}
