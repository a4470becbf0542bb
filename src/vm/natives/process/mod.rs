//! Processes: starting children, waiting for them, and what the program may ask about its own user and terminal.

mod handles;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use rustix::event::PollFlags;
use rustix::fs::FileType;
use rustix::io::Errno as OsError;
use rustix::process::{self, Pid, PidfdFlags, Signal, WaitId, WaitIdOptions};
use rustix::termios::{self, LocalModes, OptionalActions};

use super::attempt::{Attempt, Call, Failure, IO_EXCEPTION, NOTHING, long, persist, stem};
use super::files::descriptors::{self, CLOSED};
use super::{Args, Name};
use crate::classfile::descriptor::Kind;
use crate::vm::Vm;
use crate::vm::host::{Child, Errno, File};
use crate::vm::ids::ClassId;
use crate::vm::value::{Ref, Slot};

pub use handles::Stat;

pub fn find(name: Name) -> Option<Call> {
    const UNIX: &str = "java/lang/UNIXProcess";
    const HANDLE: &str = "java/lang/ProcessHandleImpl";
    Some(match (name.class, stem(name)) {
        ("java/lang/ProcessImpl" | UNIX, "init") => NOTHING,
        ("java/lang/ProcessImpl" | UNIX, "forkAndExec") => start,
        (UNIX, "waitForProcessExit") => |vm, args| wait_for_exit(vm, args, args.get(0), true),
        (HANDLE, "waitForProcessExit") => |vm, args| wait_for_exit(vm, args, args.get::<i64>(0) as i32, args.get(1)),
        (UNIX, "destroyProcess") => |vm, args| Ok(destroy(vm, args.get(0), args.get(1)).into()),
        (HANDLE | "java/lang/ProcessHandleImpl$Info", method) => return handles::find(method),
        ("java/io/Console" | "jdk/internal/io/JdkConsoleImpl", "echo") => echo,
        ("com/sun/security/auth/module/UnixSystem", "getUnixInfo") => describe_user,
        ("java/util/logging/FileHandler", "isSetUID") => |vm, _| {
            let [user, effective_user, group, effective_group] = vm.host.identity();
            Ok((user != effective_user || group != effective_group).into())
        },
        _ => return None,
    })
}

/// The first `count` C strings in a `byte[]`. `None` for null.
fn strings(vm: &Vm, block: Ref, count: u32) -> Option<Vec<OsString>> {
    let strings = vm.heap.byte_array(block.non_null()?).split(|&byte| byte == 0);
    Some(strings.take(count as usize).map(|bytes| OsStr::from_bytes(bytes).to_owned()).collect())
}

fn variable(entry: OsString) -> (OsString, OsString) {
    let mut parts = entry.as_bytes().splitn(2, |&byte| byte == b'=').map(|part| OsStr::from_bytes(part).to_owned());
    (parts.next().unwrap_or_default(), parts.next().unwrap_or_default())
}

/// The array gives a descriptor for each of the child's streams, or -1 for a new pipe. It gets our ends of the pipes.
fn start(vm: &mut Vm, args: &Args) -> Attempt {
    let (array, mut pipes) = (vm.non_null(args, 8)?, [None; 3]);
    let started = spawn(vm, args, array, &mut pipes);
    for (index, pipe) in (0..).zip(pipes) {
        let mut number = CLOSED;
        if let Some([ours, theirs]) = pipe {
            vm.host.close(theirs);
            if started.is_ok() { number = descriptors::add(vm, ours) } else { vm.host.close(ours) }
        }
        vm.heap.set_element(array, index, number.cast_unsigned());
    }
    started.map_err(|failure| match failure {
        Failure::Os(errno @ Errno(number)) if vm.version() >= 21 => {
            vm.error(IO_EXCEPTION, format!("Exec failed, error: {number} ({errno}) ")).into()
        }
        Failure::Os(errno @ Errno(number)) => vm.error(IO_EXCEPTION, format!("error={number}, {errno}")).into(),
        failure => failure,
    })
}

/// Each pipe that it makes has our end first.
fn spawn(vm: &mut Vm, args: &Args, array: Ref, pipes: &mut [Option<[File; 2]>; 3]) -> Attempt {
    let mut streams = [File::Input; 3];
    for (index, (stream, pipe)) in (0..).zip(streams.iter_mut().zip(pipes)) {
        *stream = match vm.heap.element::<u32>(array, index).cast_signed() {
            CLOSED => {
                let [reader, writer] = vm.host.pipe()?;
                pipe.insert(if index == 0 { [writer, reader] } else { [reader, writer] })[1]
            }
            number => descriptors::file(vm, number)?,
        };
    }
    if args.get(9) {
        streams[2] = streams[1];
    }
    let string = |index| strings(vm, args.get(index), 1)?.pop();
    let child = Child {
        program: string(2).unwrap_or_default(),
        arguments: strings(vm, args.get(3), args.get(4)).unwrap_or_default(),
        environment: strings(vm, args.get(5), args.get(6)).map(|entries| entries.into_iter().map(variable).collect()),
        folder: string(7).map(Into::into),
        streams,
    };
    vm.write_back_maps();
    Ok(vm.host.spawn(&child)?.into())
}

/// Zero and negative ids stand for groups, which Java never means.
fn pid(id: i32) -> Result<Pid, OsError> {
    Pid::from_raw(id.max(0)).ok_or(OsError::SRCH)
}

/// `None` while it runs.
fn exit_code(vm: &mut Vm, id: i32, reaps: bool) -> Option<i32> {
    const NOT_A_CHILD: i32 = -2;
    let mut options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG;
    options.set(WaitIdOptions::NOWAIT, !reaps);
    let code = vm.host.on_disk(|| {
        let status = process::waitid(WaitId::Pid(pid(id)?), options)?;
        Ok(status.and_then(|status| status.exit_status().or(status.terminating_signal().map(|signal| 128 + signal))))
    });
    // What it printed comes before what the program prints next.
    vm.host.relay_output();
    code.unwrap_or(Some(NOT_A_CHILD))
}

fn wait_for_exit(vm: &mut Vm, args: &Args, id: i32, reaps: bool) -> Attempt {
    if let Some(code) = exit_code(vm, id, reaps) {
        return Ok(code.into());
    }
    let Ok([file]) = vm.host.create(FileType::Unknown, || Ok([process::pidfd_open(pid(id)?, PidfdFlags::empty())?]))
    else {
        // Linux has had descriptors for processes only since 5.3.
        return Err(descriptors::try_again_soon(vm).into());
    };
    persist(vm, args, move |vm, _| {
        let code = exit_code(vm, id, reaps).ok_or(Failure::blocked(file, PollFlags::IN))?;
        vm.host.close(file);
        Ok(code.into())
    })
}

fn destroy(vm: &mut Vm, id: i32, by_force: bool) -> bool {
    vm.host.on_disk(|| process::kill_process(pid(id)?, if by_force { Signal::KILL } else { Signal::TERM })).is_ok()
}

/// Gives whether it was on.
fn echo(vm: &mut Vm, args: &Args) -> Attempt {
    let was_on = vm.host.on_file(File::Input, |terminal| {
        let mut settings = termios::tcgetattr(terminal)?;
        let was_on = settings.local_modes.contains(LocalModes::ECHO);
        settings.local_modes.set(LocalModes::ECHO, args.get(0));
        termios::tcsetattr(terminal, OptionalActions::Now, &settings).map(|()| was_on)
    });
    Ok(was_on?.into())
}

fn describe_user(vm: &mut Vm, args: &Args) -> Attempt {
    let groups: Vec<i64> =
        vm.host.on_disk(|| Ok(process::getgroups()?.iter().map(|id| id.as_raw().into()).collect()))?;
    let ([user, _, group, _], name) = (vm.host.identity(), vm.host.user().map(|(name, _)| name));
    let (groups, name) =
        (vm.array_of(ClassId::primitive(Kind::Long), &groups), vm.new_optional_string(name.as_deref()));
    vm.set(args.this, "groups", groups);
    vm.set(args.this, "username", name);
    vm.set(args.this, "uid", long(user.into()));
    vm.set(args.this, "gid", long(group.into()));
    Ok(Slot::VOID)
}
