//! `sun.nio.ch`: reading, writing and closing any channel, and all else that a `FileChannel` needs.

use bytes::Bytes;
use nix::fcntl::{FcntlArg, fcntl};
use nix::libc;
use rustix::fs::{self, FileType, SeekFrom};
use rustix::io::Errno as OsError;
use rustix::process::{Resource, getrlimit};

use super::descriptors::{self, Buffer, CLOSED};
use super::{Args, Attempt, Call, Failure, NOTHING, Name, find_classes, long, stem, void};
use crate::classfile::descriptor::Kind;
use crate::vm::Vm;
use crate::vm::heap::ELEMENTS;
use crate::vm::host::File;
use crate::vm::natives::attempt::persist;
use crate::vm::natives::net::ADDRESS_CLASSES;
use crate::vm::threads::{Blocker, Status};
use crate::vm::value::{Ref, Slot};

/// From `IOStatus`.
const END_OF_FILE: i32 = -1;
pub const UNAVAILABLE: i32 = -2;
pub const INTERRUPTED: i32 = -3;
const UNSUPPORTED_CASE: i64 = -6;

/// Linux's limits.
const IOV_MAX: i32 = 1024;
const LARGEST_TRANSFER: i32 = 0x7FFF_F000;

pub fn find(name: Name) -> Option<Call> {
    match name.class.rsplit_once('/')?.1 {
        "FileDispatcherImpl"
        | "UnixFileDispatcherImpl"
        | "FileChannelImpl"
        | "UnixDispatcher"
        | "SocketDispatcher"
        | "DatagramDispatcher" => find_for_channel(stem(name)),
        class => find_for_helper(class, stem(name)),
    }
}

fn find_for_channel(method: &str) -> Option<Call> {
    Some(match method {
        // It makes a socket to put in place of one that is being closed, or looks for `copy_file_range`.
        "init" => NOTHING,
        "close" => |vm, args| close(vm, vm.get(args.get(0), "fd")),
        "closeIntFD" => |vm, args| close(vm, args.get(0)),
        "preClose" => |vm, args| void(descriptors::begin_closing(vm, number(vm, args))),
        "dup" => |vm, args| void(descriptors::redirect(vm, number(vm, args), vm.get(args.get(1), "fd"))),
        "read" => |vm, args| once(vm, args, |vm, args| read(vm, args, None)),
        "pread" => |vm, args| read(vm, args, Some(unsigned(args, 3))),
        "readv" => |vm, args| once(vm, args, read_scattered),
        "write" => |vm, args| write(vm, args, &[Buffer::new(args.get::<i64>(1), args.get(2))]),
        "pwrite" => |vm, args| {
            let bytes = descriptors::contents(vm, Buffer::new(args.get::<i64>(1), args.get(2)))?;
            Ok((descriptors::write(vm, file(vm, args)?, &bytes, Some(unsigned(args, 3)))? as i32).into())
        },
        "writev" => |vm, args| write(vm, args, &vectors(vm, args)?),
        "seek" | "position" => |vm, args| {
            let (file, position) = (file(vm, args)?, args.get::<i64>(1));
            Ok(long(vm.host.seek(file, position.try_into().map_or(SeekFrom::Current(0), SeekFrom::Start))?))
        },
        "size" => |vm, args| {
            let file = file(vm, args)?;
            Ok(long(vm.host.status(file)?.size))
        },
        "truncate" | "allocate" => |vm, args| void(descriptors::set_length(vm, file(vm, args)?, unsigned(args, 1))),
        "force" => |vm, args| {
            let (file, with_metadata) = (file(vm, args)?, args.get(1));
            void(vm.host.on_file(file, |file| if with_metadata { fs::fsync(file) } else { fs::fdatasync(file) }))
        },
        "available" => |vm, args| Ok(descriptors::available(vm, file(vm, args)?)?.into()),
        "isOther" => |vm, args| {
            let file = file(vm, args)?;
            let kind = vm.host.status(file)?.kind();
            Ok((!matches!(kind, FileType::RegularFile | FileType::Directory | FileType::Symlink)).into())
        },
        // Gives the block size. The host leaves the cache on.
        "setDirect" => |vm, args| {
            let file = file(vm, args)?;
            Ok(vm.host.on_file(file, |file| Ok(fs::fstatvfs(file)?.f_frsize as i32))?.into())
        },
        "lock" => lock,
        "release" => |vm, args| void(set_lock(vm, file(vm, args)?, libc::F_UNLCK, args.get(1), args.get(2))),
        "transferTo" => transfer_to,
        "transferFrom" => |vm, args| {
            let (source, target) = (file(vm, args)?, descriptors::file_of(vm, args.get(1))?);
            let appends: bool = args.get(4);
            if appends || !source.is_regular() {
                return Ok(UNSUPPORTED_CASE.into());
            }
            descriptors::copy(vm, (source, None), (target, Some(unsigned(args, 2))), unsigned(args, 3)).map(long)
        },
        "maxDirectTransferSize" => |_, _| Ok(LARGEST_TRANSFER.into()),
        "canTransferToFromOverlappedMap" => |_, _| Ok(true.into()),
        _ => return None,
    })
}

fn find_for_helper(class: &str, method: &str) -> Option<Call> {
    Some(match (class, method) {
        // JDK 8 initialises these with its first channel, even one of a file.
        ("IOUtil", "initIDs") => |vm, _| find_classes(vm, if vm.version() == 8 { &ADDRESS_CLASSES } else { &[] }),
        ("IOUtil", "configureBlocking") => {
            |vm, args| void(descriptors::set_blocking(vm, number(vm, args), args.get(1)))
        }
        ("IOUtil", "fdVal") => |vm, args| Ok(vm.get(args.get(0), "fd")),
        ("IOUtil", "setfdVal") => |vm, args| {
            vm.set(args.get(0), "fd", args.get::<i32>(1));
            Ok(Slot::VOID)
        },
        ("IOUtil", "iovMax") => |_, _| Ok(IOV_MAX.into()),
        ("IOUtil", "writevMax") => |_, _| Ok(i64::from(i32::MAX).into()),
        ("IOUtil", "fdLimit") => |vm, _| {
            let limit = vm.host.on_disk(|| Ok(getrlimit(Resource::Nofile).maximum))?;
            Ok(limit.and_then(|limit| limit.try_into().ok()).unwrap_or(i32::MAX).into())
        },
        ("FileKey", "init") => identify,
        // It installs the handler of the signal that interrupts a system call.
        ("NativeThread", "init") => NOTHING,
        ("NativeThread", "current") => |vm, _| Ok(long(vm.current.index() as u64 + 1)),
        ("NativeThread", "signal") => signal,
        ("NativeThread", "supportPendingSignals") => |_, _| Ok(true.into()),
        _ => return None,
    })
}

/// The descriptor that the first argument holds.
pub fn number(vm: &Vm, args: &Args) -> i32 {
    vm.get(args.get(0), "fd")
}

/// The file of the first argument.
pub fn file(vm: &Vm, args: &Args) -> Attempt<File> {
    descriptors::file_of(vm, args.get(0))
}

/// A position or a size, which Java has checked.
fn unsigned(args: &Args, index: usize) -> u64 {
    args.get::<i64>(index) as u64
}

/// A count or an `IOStatus`, as an `int` or a `long`: whichever the native gives.
fn status(vm: &Vm, args: &Args, value: i64) -> Slot {
    Slot::from(value).convert(Kind::Long, vm.methods[args.method].result_kind())
}

/// For a call on the first argument that may be blocked.
pub fn once(vm: &mut Vm, args: &Args, call: Call) -> Attempt {
    once_on(vm, args, number(vm, args), call)
}

/// Waits if the descriptor blocks. A thread that is woken for nothing ends as an interrupted system call does: Java
/// then calls again, unless the channel has been closed.
pub fn once_on(vm: &mut Vm, args: &Args, number: i32, call: Call) -> Attempt {
    let mut has_waited = false;
    persist(vm, args, move |vm, args| {
        let interrupted = Ok(status(vm, args, INTERRUPTED.into()));
        if has_waited && descriptors::is_closing(vm, number) {
            return interrupted;
        }
        match call(vm, args) {
            Err(Failure::Blocked(_)) if !descriptors::is_blocking(vm, number) => {
                Ok(status(vm, args, UNAVAILABLE.into()))
            }
            Err(Failure::Blocked(_)) if std::mem::replace(&mut has_waited, true) => interrupted,
            attempt => attempt,
        }
    })
}

/// Wakes a thread that waits on a channel.
fn signal(vm: &mut Vm, args: &Args) -> Attempt {
    let thread =
        vm.live_threads().find(|thread| thread.index() as u64 + 1 == unsigned(args, 0)).ok_or(OsError::SRCH)?;
    if let Status::Blocked { blocker: Blocker::Input | Blocker::Descriptor | Blocker::Sleep, .. } =
        vm.threads[thread].status
    {
        vm.wake(thread);
    }
    Ok(Slot::VOID)
}

fn close(vm: &mut Vm, number: i32) -> Attempt {
    if number == CLOSED { Ok(Slot::VOID) } else { void(descriptors::close(vm, number)) }
}

fn read(vm: &mut Vm, args: &Args, position: Option<u64>) -> Attempt {
    let count = descriptors::read(vm, file(vm, args)?, Buffer::new(args.get::<i64>(1), args.get(2)), position)?;
    Ok(if count == 0 { END_OF_FILE } else { count as i32 }.into())
}

fn write(vm: &mut Vm, args: &Args, buffers: &[Buffer]) -> Attempt {
    // More than a socket takes at once. The rest would be copied for nothing.
    const MOST_WITHOUT_BLOCKING: usize = 1 << 20;
    let is_blocking = descriptors::is_blocking(vm, number(vm, args));
    let (limit, mut bytes) = (if is_blocking { LARGEST_TRANSFER as usize } else { MOST_WITHOUT_BLOCKING }, Vec::new());
    for buffer in buffers {
        bytes.extend(vm.memory(buffer.address, buffer.length.min(limit - bytes.len()))?);
    }
    let (length, mut rest) = (bytes.len(), Bytes::from(bytes));
    persist(vm, args, move |vm, args| {
        if descriptors::is_closing(vm, number(vm, args)) && rest.len() == length {
            return Ok(status(vm, args, INTERRUPTED.into()));
        }
        let written = descriptors::write_rest(vm, file(vm, args)?, &mut rest);
        match (written, length - rest.len()) {
            (Err(Failure::Blocked(_)), 0) if !is_blocking => Ok(status(vm, args, UNAVAILABLE.into())),
            (Err(blocked @ Failure::Blocked(_)), _) if is_blocking => Err(blocked),
            (Err(failure), 0) => Err(failure),
            (_, count) => Ok(status(vm, args, count as i64)),
        }
    })
}

fn transfer_to(vm: &mut Vm, args: &Args) -> Attempt {
    let number = vm.get(args.get(3), "fd");
    let target = descriptors::file(vm, number)?;
    if matches!(target, File::Opened { .. }) && !target.is_regular() && descriptors::is_blocking(vm, number) {
        // Java falls back on plain writes, which know how to wait.
        return Ok(UNSUPPORTED_CASE.into());
    }
    once_on(vm, args, number, |vm, args| {
        let (source, target) = (file(vm, args)?, descriptors::file_of(vm, args.get(3))?);
        descriptors::copy(vm, (source, Some(unsigned(args, 1))), (target, None), unsigned(args, 2)).map(long)
    })
}

/// The array of `struct iovec` that the arguments point to.
fn vectors(vm: &Vm, args: &Args) -> Attempt<Vec<Buffer>> {
    let array = vm.memory(args.get(1), args.get::<u32>(2) as usize * size_of::<[i64; 2]>())?;
    let vectors = array.as_chunks().0.as_chunks().0.iter().map(|vector: &[_; 2]| vector.map(i64::from_ne_bytes));
    Ok(vectors.map(|[address, length]| Buffer::new(address, length as i32)).collect())
}

fn read_scattered(vm: &mut Vm, args: &Args) -> Attempt {
    let buffers = vectors(vm, args)?;
    let mut bytes = vec![0; buffers.iter().map(|buffer| buffer.length).sum::<usize>().min(LARGEST_TRANSFER as usize)];
    let count = descriptors::read_bytes(vm, file(vm, args)?, &mut bytes, None)?;
    let mut rest = &bytes[..count];
    for buffer in buffers {
        let part;
        (part, rest) = rest.split_at(buffer.length.min(rest.len()));
        vm.memory_mut(buffer.address, part.len())?.copy_from_slice(part);
    }
    Ok(if count == 0 { END_OF_FILE.into() } else { count as i64 }.into())
}

fn lock(vm: &mut Vm, args: &Args) -> Attempt {
    const NO_LOCK: i32 = -1;
    const LOCKED: i32 = 0;
    const LOCK_INTERRUPTED: i32 = 2;
    let (is_blocking, is_shared) = (args.get(1), args.get(4));
    let kind = if is_shared { libc::F_RDLCK } else { libc::F_WRLCK };
    match set_lock(vm, file(vm, args)?, kind, args.get(2), args.get(3))? {
        true => Ok(LOCKED.into()),
        false if is_blocking => Err(descriptors::try_again_soon(vm).then(|_, _| Ok(LOCK_INTERRUPTED.into())).into()),
        false => Ok(NO_LOCK.into()),
    }
}

/// False if another process holds the range. The lock belongs to the open file: one that belonged to the process would
/// be lost whenever we closed a descriptor of our own, such as a map's.
pub(super) fn set_lock(vm: &mut Vm, file: File, kind: i32, start: i64, size: i64) -> Attempt<bool> {
    let l_len = if size == i64::MAX { 0 } else { size };
    let range = libc::flock { l_type: kind as i16, l_whence: libc::SEEK_SET as i16, l_start: start, l_len, l_pid: 0 };
    Ok(vm.host.on_file(file, |file| match fcntl(file, FcntlArg::F_OFD_SETLK(&range)) {
        Ok(_) => Ok(true),
        Err(nix::Error::EAGAIN | nix::Error::EACCES) => Ok(false),
        Err(error) => Err(OsError::from_raw_os_error(error as i32)),
    })?)
}

/// The device and inode go into the `FileKey`'s fields, or into an array if there is one.
fn identify(vm: &mut Vm, args: &Args) -> Attempt {
    let file = file(vm, args)?;
    let status = vm.host.status(file)?;
    if args.this.is_null() {
        let key = [status.device, status.inode].map(u64::to_ne_bytes);
        let array: Ref = vm.non_null(args, 1)?;
        vm.heap.bytes_mut(array.at(ELEMENTS), size_of_val(&key)).copy_from_slice(key.as_flattened());
    }
    vm.set(args.this, "st_dev", long(status.device));
    vm.set(args.this, "st_ino", long(status.inode));
    Ok(Slot::VOID)
}
