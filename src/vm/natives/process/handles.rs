//! `ProcessHandle`: what `/proc` tells of any process.

use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;

use nix::unistd::User;
use serde::{Deserialize, Serialize};

use super::destroy;
use crate::vm::Vm;
use crate::vm::host::os_error;
use crate::vm::natives::Args;
use crate::vm::natives::attempt::{Attempt, Call};
use crate::vm::natives::files::paths;
use crate::vm::value::{Ref, Slot};

/// For a process that is not there.
const UNKNOWN: i64 = -1;

/// From `/proc/ID/stat`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Stat {
    id: i64,
    parent: i64,
    /// In milliseconds since 1970. With the id, it tells one process from any other.
    start: i64,
    pub cpu_nanos: i64,
    pub virtual_bytes: i64,
}

pub fn find(method: &str) -> Option<Call> {
    Some(match method {
        "getCurrentPid" => |vm, _| Ok(vm.host.process_id().into()),
        "isAlive" => |vm, args| Ok(Stat::of(vm, args.get(0)).map_or(UNKNOWN, |stat| stat.start).into()),
        "parent" => |vm, args| Ok(identified(vm, args).map_or(UNKNOWN, |stat| stat.parent).into()),
        "destroy" => {
            |vm, args| Ok(identified(vm, args).is_some_and(|it| destroy(vm, it.id as i32, args.get(2))).into())
        }
        "getProcessPids" => list_children,
        "info" => describe,
        _ => return None,
    })
}

impl Stat {
    pub fn of(vm: &mut Vm, id: i64) -> Option<Stat> {
        vm.host.on_disk(|| Ok(Stat::read(id, boot_millis()))).ok()?
    }

    fn read(id: i64, boot_millis: i64) -> Option<Stat> {
        let line = std::fs::read(format!("/proc/{id}/stat")).ok()?;
        // The second field is the command's name, in brackets, and may hold anything.
        let rest = str::from_utf8(line.rsplit(|&byte| byte == b')').next()?).ok()?;
        let field = |number: usize| rest.split_whitespace().nth(number - 3)?.parse::<i64>().ok();
        let ticks_per_second = rustix::param::clock_ticks_per_second() as i64;
        Some(Stat {
            id,
            parent: field(4)?,
            start: boot_millis + field(22)? * 1000 / ticks_per_second,
            cpu_nanos: (field(14)? + field(15)?) * (1_000_000_000 / ticks_per_second),
            virtual_bytes: field(23)?,
        })
    }
}

/// It is read once, since it moves whenever the machine's clock is set.
fn boot_millis() -> i64 {
    static SECONDS: std::sync::LazyLock<Option<i64>> = std::sync::LazyLock::new(|| {
        std::fs::read_to_string("/proc/stat").ok()?.lines().find_map(|line| line.strip_prefix("btime ")?.parse().ok())
    });
    SECONDS.unwrap_or_default() * 1000
}

/// By an id and a start time, which is zero if it does not matter.
fn identified(vm: &mut Vm, args: &Args) -> Option<Stat> {
    Stat::of(vm, args.get(0)).filter(|stat| [0, stat.start].contains(&args.get(1)))
}

/// Fills the arrays as far as they go, and gives how many there are. Those of zero are all processes.
fn list_children(vm: &mut Vm, args: &Args) -> Attempt {
    let children: Vec<Stat> = vm.host.on_disk(|| {
        let ids =
            std::fs::read_dir("/proc").map_err(os_error)?.filter_map(|it| it.ok()?.file_name().to_str()?.parse().ok());
        Ok(ids
            .filter_map(|id| Stat::read(id, boot_millis()))
            .filter(|it| [0, it.parent].contains(&args.get(0)))
            .collect())
    })?;
    for (index, child) in (0..).zip(&children) {
        for (argument, value) in [(1, child.id), (2, child.parent), (3, child.start)] {
            if let Some(array) = args.get::<Ref>(argument).non_null().filter(|&array| index < vm.heap.length(array)) {
                vm.heap.set_element(array, index, value);
            }
        }
    }
    Ok((children.len() as u32).into())
}

fn describe(vm: &mut Vm, args: &Args) -> Attempt {
    let Some(stat) = Stat::of(vm, args.get(0)) else { return Ok(Slot::VOID) };
    vm.set(args.this, "startTime", stat.start);
    vm.set(args.this, "totalTime", stat.cpu_nanos);
    let folder = std::path::PathBuf::from(format!("/proc/{}", stat.id));
    let (user, executable, line) = vm.host.on_disk(|| {
        let user = folder.metadata().ok().and_then(|it| User::from_uid(it.uid().into()).ok()?).map(|user| user.name);
        let executable = folder.join("exe").read_link().ok().map(|path| path.into_os_string().into_vec());
        Ok((user, executable, std::fs::read(folder.join("cmdline")).unwrap_or_default()))
    })?;
    let user = vm.new_optional_string(user.as_deref());
    vm.set(args.this, "user", user);
    let mut words = line.strip_suffix(&[0]).unwrap_or(&line).split(|&byte| byte == 0);
    let first = words.next().filter(|word| !word.is_empty());
    if let Some(command) = executable.as_deref().or(first) {
        let arguments = Vec::from_iter(words.map(|word| paths::decode(vm, word)));
        let (command, arguments) = (paths::decode(vm, command), vm.array_of(vm.known.string, &arguments));
        vm.set(args.this, "command", command);
        vm.set(args.this, "arguments", arguments);
    }
    Ok(Slot::VOID)
}
