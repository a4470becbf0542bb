//! `sun.nio.fs`: opening, copying, linking and removing. Java passes the platform's own flags, and paths as C strings.

use std::os::fd::BorrowedFd;

use rustix::fs::{self, Access, AtFlags, FileType, Mode, OFlags};
use rustix::io::Errno as OsError;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::descriptors::{self, Buffer};
use super::{Args, Attempt, Call, Failure, NOTHING, Name, find_classes, name_of, paths, stem, void};
use crate::vm::Vm;
use crate::vm::host::{Errno, File};
use crate::vm::value::Slot;

pub fn find(name: Name) -> Option<Call> {
    const UNIX: &str = "sun/nio/fs/UnixNativeDispatcher";
    const LINUX: &str = "sun/nio/fs/LinuxNativeDispatcher";
    Some(match (name.class, stem(name)) {
        (UNIX, "init") => capabilities,
        (LINUX, "init") => |vm, _| find_classes(vm, &["sun/nio/fs/UnixMountEntry"]),
        (UNIX, "strerror") => |vm, args| Ok(vm.new_byte_array(Errno(args.get(0)).to_string().as_bytes()).into()),
        (UNIX, "getcwd") => |vm, _| {
            let path = vm.host.on_disk(|| Ok(rustix::process::getcwd([])?.into_bytes()))?;
            Ok(vm.new_byte_array(&path).into())
        },

        (UNIX, "open") => |vm, args| open(vm, args, File::WorkingDirectory),
        (UNIX, "openat") => |vm, args| open(vm, args, descriptors::file(vm, args.get(0))?),
        (UNIX, "close") => |vm, args| void(descriptors::close(vm, args.get(0))),
        (UNIX, "dup") => |vm, args| Ok(descriptors::duplicate(vm, args.get(0))?.into()),
        (UNIX, "read") => |vm, args| {
            let file = descriptors::file(vm, args.get(0))?;
            match descriptors::read(vm, file, Buffer::new(args.get::<i64>(1), args.get(2)), None) {
                Err(Failure::Blocked(_)) if !descriptors::is_blocking(vm, args.get(0)) => Err(OsError::AGAIN.into()),
                count => Ok((count? as i32).into()),
            }
        },
        (UNIX, "write") => |vm, args| {
            let file = descriptors::file(vm, args.get(0))?;
            let bytes = descriptors::contents(vm, Buffer::new(args.get::<i64>(1), args.get(2)))?;
            Ok((descriptors::write(vm, file, &bytes, None)? as i32).into())
        },
        ("sun/nio/fs/UnixCopyFile", "transfer") | ("sun/nio/fs/UnixFileSystem", "bufferedCopy") => copy,
        (LINUX, "directCopy") => copy,
        // Only a hint to the kernel's cache.
        (LINUX, "posix_fadvise") => NOTHING,

        (UNIX, "access") => |vm, args| {
            let checked = on_path(vm, args, |path| fs::access(path, Access::from_bits_retain(args.get(1))));
            errno_or_exception(vm, args, void(checked))
        },
        (UNIX, "exists") => |vm, args| Ok(on_path(vm, args, |path| fs::access(path, Access::EXISTS)).is_ok().into()),
        (UNIX, "mkdir") => |vm, args| void(on_path(vm, args, |path| fs::mkdir(path, Mode::from_raw_mode(args.get(1))))),
        (UNIX, "mknod") => |vm, args| {
            let (kind, mode) = (FileType::from_raw_mode(args.get(1)), Mode::from_raw_mode(args.get(1)));
            void(on_path(vm, args, |path| fs::mknodat(fs::CWD, path, kind, mode, args.get::<i64>(2) as u64)))
        },
        (UNIX, "rmdir") => |vm, args| void(on_path(vm, args, |path| fs::rmdir(path))),
        (UNIX, "unlink") => |vm, args| void(on_path(vm, args, |path| fs::unlink(path))),
        (UNIX, "unlinkat") => |vm, args| {
            let flags = AtFlags::from_bits_retain(args.get(2));
            void(on_file_and_name(vm, args, |folder, path| fs::unlinkat(folder, path, flags)))
        },
        (UNIX, "link") => |vm, args| on_two_paths(vm, args, |old, new| fs::link(old, new)),
        (UNIX, "symlink") => |vm, args| on_two_paths(vm, args, |target, link| fs::symlink(target, link)),
        (UNIX, "rename") => |vm, args| on_two_paths(vm, args, |old, new| fs::rename(old, new)),
        (UNIX, "renameat") => |vm, args| {
            let folders = [descriptors::file(vm, args.get(0))?, descriptors::file(vm, args.get(2))?];
            let (old, new) = (paths::c_string(vm, args.get(1))?, paths::c_string(vm, args.get(3))?);
            void(vm.host.on_files(folders, |[from, to]| fs::renameat(from, old, to, new)))
        },
        (UNIX, "readlink") => |vm, args| {
            let target = on_path(vm, args, |path| Ok(fs::readlink(path, [])?.into_bytes()))?;
            Ok(vm.new_byte_array(&target).into())
        },
        (UNIX, "realpath") => |vm, args| {
            let path = on_path(vm, args, paths::resolve)?;
            Ok(vm.new_byte_array(&path).into())
        },

        // JDK 8 asks whether it could load libgio, libgnomevfs or libmagic, and goes on without them.
        ("sun/nio/fs/GnomeFileTypeDetector", "initializeGio" | "initializeGnomeVfs") => NOTHING,
        ("sun/nio/fs/MagicFileTypeDetector", "initialize") => NOTHING,
        _ => return None,
    })
}

/// For a call whose first argument is a path.
pub fn on_path<T: Serialize + DeserializeOwned>(
    vm: &mut Vm,
    args: &Args,
    live: impl FnOnce(&[u8]) -> Result<T, OsError>,
) -> Attempt<T> {
    let path = paths::c_string(vm, args.get(0))?;
    Ok(vm.host.on_disk(|| live(&path))?)
}

/// For a call whose first argument is a descriptor.
pub fn on_file<T: Serialize + DeserializeOwned>(
    vm: &mut Vm,
    args: &Args,
    live: impl FnOnce(BorrowedFd) -> Result<T, OsError>,
) -> Attempt<T> {
    let file = descriptors::file(vm, args.get(0))?;
    Ok(vm.host.on_file(file, live)?)
}

/// For a call whose first arguments are a descriptor and a C string.
pub fn on_file_and_name<T: Serialize + DeserializeOwned>(
    vm: &mut Vm,
    args: &Args,
    live: impl FnOnce(BorrowedFd, &[u8]) -> Result<T, OsError>,
) -> Attempt<T> {
    let name = paths::c_string(vm, args.get(1))?;
    on_file(vm, args, |file| live(file, &name))
}

fn on_two_paths(vm: &mut Vm, args: &Args, live: fn(&[u8], &[u8]) -> Result<(), OsError>) -> Attempt {
    let second = paths::c_string(vm, args.get(1))?;
    void(on_path(vm, args, |first| live(first, &second)))
}

/// For a native that throws in older JDKs, and returns the `errno` in newer ones.
pub fn errno_or_exception(vm: &Vm, args: &Args, outcome: Attempt) -> Attempt {
    match outcome {
        Err(Failure::Os(Errno(number))) if name_of(vm, args).descriptor.ends_with('I') => Ok(number.into()),
        outcome => outcome,
    }
}

/// Linux has all that a JDK asks about. Their bits differ between JDKs, so they come from the class.
fn capabilities(vm: &mut Vm, args: &Args) -> Attempt {
    const FIRST_WITH_STATX: u32 = 17;
    find_classes(
        vm,
        &["sun/nio/fs/UnixFileAttributes", "sun/nio/fs/UnixFileStoreAttributes", "sun/nio/fs/UnixMountEntry"],
    )?;
    let birth_time = (vm.version() >= FIRST_WITH_STATX).then_some("BIRTHTIME");
    let features = ["OPENAT", "FUTIMES", "FUTIMENS", "LUTIMES", "XATTR"].into_iter().chain(birth_time);
    let bit = |feature| vm.get_static::<i32>(vm.methods[args.method].class, &format!("SUPPORTS_{feature}"));
    Ok(features.filter_map(bit).sum::<i32>().into())
}

fn open(vm: &mut Vm, args: &Args, folder: File) -> Attempt {
    let path = paths::c_string(vm, args.counted_back(2))?;
    let file =
        descriptors::open(vm, folder, &path, OFlags::from_bits_retain(args.counted_back(1)), args.counted_back(0))?;
    Ok(descriptors::add(vm, file).into())
}

/// No other Java thread runs meanwhile, so none can cancel it.
fn copy(vm: &mut Vm, args: &Args) -> Attempt {
    let (target, source) = (descriptors::file(vm, args.get(0))?, descriptors::file(vm, args.get(1))?);
    descriptors::copy(vm, (source, None), (target, None), u64::MAX)?;
    Ok(Slot::VOID)
}
