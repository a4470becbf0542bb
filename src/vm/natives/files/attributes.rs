//! `sun.nio.fs`: a file's status, owner, permissions, times and extended attributes.

use nix::unistd::{Group, User};
use rustix::fs::{self, AtFlags, CWD, Gid, Mode, Timespec, Timestamps, Uid, XattrFlags};
use rustix::io::Errno as OsError;

use super::unix_calls::{errno_or_exception, on_file, on_file_and_name, on_path};
use super::{Args, Attempt, Call, NOTHING, Name, descriptors, long, paths, stem, void};
use crate::vm::Vm;
use crate::vm::host::{File, Status};
use crate::vm::value::{Ref, Slot};

const MICROS: i64 = 1_000_000;
const NANOS: i64 = 1_000_000_000;
const FOLLOW: AtFlags = AtFlags::empty();
const NO_FOLLOW: AtFlags = AtFlags::SYMLINK_NOFOLLOW;
/// The most that an extended attribute, or the list of them, can hold.
const XATTR_SIZE_MAX: usize = 1 << 16;

pub fn find(name: Name) -> Option<Call> {
    if !matches!(name.class, "sun/nio/fs/UnixNativeDispatcher" | "sun/nio/fs/LinuxNativeDispatcher") {
        return None;
    }
    Some(match stem(name) {
        "stat" => |vm, args| {
            let outcome = status(vm, args, FOLLOW).and_then(|status| describe(vm, args, status));
            errno_or_exception(vm, args, outcome)
        },
        "stat1" => |vm, args| Ok(status(vm, args, FOLLOW).map_or(0, |status| status.mode).into()),
        "lstat" => |vm, args| status(vm, args, NO_FOLLOW).and_then(|status| describe(vm, args, status)),
        "fstat" => |vm, args| {
            let file = descriptors::file(vm, args.get(0))?;
            let status = vm.host.status(file)?;
            describe(vm, args, status)
        },
        "fstatat" => |vm, args| {
            let (folder, path) = (descriptors::file(vm, args.get(0))?, paths::c_string(vm, args.get(1))?);
            let status = vm.host.status_at(folder, &path, AtFlags::from_bits_retain(args.get(2)))?;
            describe(vm, args, status)
        },
        "statvfs" => describe_store,

        "chmod" => |vm, args| void(on_path(vm, args, |path| fs::chmod(path, Mode::from_raw_mode(args.get(1))))),
        "fchmod" => |vm, args| void(on_file(vm, args, |file| fs::fchmod(file, Mode::from_raw_mode(args.get(1))))),
        "fchmodat" => |vm, args| {
            let (mode, flags) = (Mode::from_raw_mode(args.get(2)), AtFlags::from_bits_retain(args.get(3)));
            void(on_file_and_name(vm, args, |folder, path| fs::chmodat(folder, path, mode, flags)))
        },
        // A link has no mode of its own on Linux.
        "fchmodatNoFollowSupported" => NOTHING,

        "chown" => |vm, args| void(on_path(vm, args, |path| fs::chown(path, user(args), group(args)))),
        "lchown" => {
            |vm, args| void(on_path(vm, args, |path| fs::chownat(CWD, path, user(args), group(args), NO_FOLLOW)))
        }
        "fchown" => |vm, args| void(on_file(vm, args, |file| fs::fchown(file, user(args), group(args)))),
        "getpwuid" => {
            |vm, args| name_of_id(vm, || Ok(User::from_uid(args.get::<u32>(0).into())?.map(|user| user.name)))
        }
        "getgrgid" => {
            |vm, args| name_of_id(vm, || Ok(Group::from_gid(args.get::<u32>(0).into())?.map(|group| group.name)))
        }
        "getpwnam" => |vm, args| id_of_name(vm, args, |name| Some(User::from_name(name).ok()??.uid.as_raw())),
        "getgrnam" => |vm, args| id_of_name(vm, args, |name| Some(Group::from_name(name).ok()??.gid.as_raw())),

        "utimes" => {
            |vm, args| void(on_path(vm, args, |path| fs::utimensat(CWD, path, &times(args, 1, MICROS), FOLLOW)))
        }
        "lutimes" => {
            |vm, args| void(on_path(vm, args, |path| fs::utimensat(CWD, path, &times(args, 1, MICROS), NO_FOLLOW)))
        }
        "futimes" => |vm, args| void(on_file(vm, args, |file| fs::futimens(file, &times(args, 1, MICROS)))),
        "futimens" => |vm, args| void(on_file(vm, args, |file| fs::futimens(file, &times(args, 1, NANOS)))),
        "utimensat" => |vm, args| {
            let flags = AtFlags::from_bits_retain(args.get(4));
            void(on_file_and_name(vm, args, |folder, path| fs::utimensat(folder, path, &times(args, 2, NANOS), flags)))
        },

        "fgetxattr" => |vm, args| {
            let filled = on_file_and_name(vm, args, |file, name| fill(|value| fs::fgetxattr(file, name, value)))?;
            hand_over(vm, args, filled)
        },
        "flistxattr" => |vm, args| {
            let filled = on_file(vm, args, |file| fill(|names| fs::flistxattr(file, names)))?;
            hand_over(vm, args, filled)
        },
        "fsetxattr" => |vm, args| {
            let value = vm.memory(args.get(2), args.get::<u32>(3) as usize)?.to_vec();
            void(on_file_and_name(vm, args, |file, name| fs::fsetxattr(file, name, &value, XattrFlags::empty())))
        },
        "fremovexattr" => |vm, args| void(on_file_and_name(vm, args, |file, name| fs::fremovexattr(file, name))),
        _ => return None,
    })
}

fn status(vm: &mut Vm, args: &Args, flags: AtFlags) -> Attempt<Status> {
    let path = paths::c_string(vm, args.get(0))?;
    Ok(vm.host.status_at(File::WorkingDirectory, &path, flags)?)
}

/// Fills in the last argument, a `UnixFileAttributes`.
fn describe(vm: &mut Vm, args: &Args, status: Status) -> Attempt {
    let attributes: Ref = args.counted_back(0);
    let fields = [
        ("st_mode", status.mode.into()),
        ("st_ino", long(status.inode)),
        ("st_dev", long(status.device)),
        ("st_rdev", long(status.special_device)),
        ("st_nlink", status.links.into()),
        ("st_uid", status.user.into()),
        ("st_gid", status.group.into()),
        ("st_size", long(status.size)),
        ("birthtime_available", status.born.is_some().into()),
    ];
    let times = [
        ("st_atime_sec", "st_atime_nsec", status.accessed),
        ("st_mtime_sec", "st_mtime_nsec", status.modified),
        ("st_ctime_sec", "st_ctime_nsec", status.changed),
        ("st_birthtime_sec", "st_birthtime_nsec", status.born.unwrap_or(status.modified)),
    ];
    for (name, value) in fields {
        vm.set(attributes, name, value);
    }
    for (seconds, nanos, time) in times {
        vm.set(attributes, seconds, time.seconds);
        vm.set(attributes, nanos, i64::from(time.nanos));
    }
    Ok(Slot::VOID)
}

fn describe_store(vm: &mut Vm, args: &Args) -> Attempt {
    let values = on_path(vm, args, |path| fs::statvfs(path).map(|s| [s.f_frsize, s.f_blocks, s.f_bfree, s.f_bavail]))?;
    for (name, value) in ["f_frsize", "f_blocks", "f_bfree", "f_bavail"].into_iter().zip(values) {
        vm.set(args.get(1), name, long(value));
    }
    Ok(Slot::VOID)
}

/// In `chown`, -1 keeps the owner or the group.
const NO_ID: u32 = u32::MAX;

fn user(args: &Args) -> Option<Uid> {
    Some(args.get(1)).filter(|&id| id != NO_ID).map(Uid::from_raw)
}

fn group(args: &Args) -> Option<Gid> {
    Some(args.get(2)).filter(|&id| id != NO_ID).map(Gid::from_raw)
}

fn name_of_id(vm: &mut Vm, live: impl FnOnce() -> nix::Result<Option<String>>) -> Attempt {
    let name = vm.host.on_disk(|| live().ok().flatten().ok_or(OsError::NOENT))?;
    Ok(vm.new_byte_array(name.as_bytes()).into())
}

fn id_of_name(vm: &mut Vm, args: &Args, live: fn(&str) -> Option<u32>) -> Attempt {
    Ok(on_path(vm, args, |name| Ok(str::from_utf8(name).ok().and_then(live)))?.unwrap_or(NO_ID).into())
}

/// From two arguments with so many units to the second. The kernel refuses a negative fraction, as Java expects.
fn times(args: &Args, first: usize, units: i64) -> Timestamps {
    let time = |count: i64| Timespec { tv_sec: count / units, tv_nsec: count % units * (NANOS / units) };
    Timestamps { last_access: time(args.get(first)), last_modification: time(args.get(first + 1)) }
}

/// Runs a call on a buffer that has room for any answer.
fn fill(call: impl FnOnce(&mut [u8]) -> Result<usize, OsError>) -> Result<Vec<u8>, OsError> {
    let mut buffer = vec![0; XATTR_SIZE_MAX];
    call(&mut buffer).map(|size| buffer[..size].to_vec())
}

/// The last two arguments are an address and the room there. With no room at all, the caller only wants the size.
fn hand_over(vm: &mut Vm, args: &Args, bytes: Vec<u8>) -> Attempt {
    match args.counted_back::<u32>(0) as usize {
        0 => {}
        room if room < bytes.len() => return Err(OsError::RANGE.into()),
        _ => vm.memory_mut(args.counted_back(1), bytes.len())?.copy_from_slice(&bytes),
    }
    Ok((bytes.len() as i32).into())
}
