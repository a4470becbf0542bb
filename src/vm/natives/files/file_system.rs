//! `java.io.UnixFileSystem`, which is behind `java.io.File`. Most of its natives give no reason when they fail.

use rustix::fs::{self, Access, AtFlags, CWD, FileType, Mode, OFlags, Timespec, Timestamps};
use rustix::io::Errno as OsError;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Args, Attempt, Call, Name, find_classes, listings, long, paths, stem};
use crate::vm::Vm;
use crate::vm::host::{File, Status};
use crate::vm::value::Ref;

pub fn find(name: Name) -> Option<Call> {
    Some(match stem(name) {
        "initIDs" => |vm, _| find_classes(vm, &["java/io/File"]),
        "canonicalize" => |vm, args| {
            let (path, version) = (paths::encode(vm, args.get(0))?, vm.version());
            let canonical = vm.host.on_disk(|| paths::canonicalize(&path, version))?;
            Ok(paths::decode(vm, &canonical).into())
        },
        "getBooleanAttributes" => |vm, args| Ok(status(vm, args)?.map_or(0, attribute_bits).into()),
        "getLength" => |vm, args| Ok(long(status(vm, args)?.map_or(0, |status| status.size))),
        "getLastModifiedTime" => |vm, args| {
            let time = status(vm, args)?.map(|status| status.modified);
            Ok(time.map_or(0, |time| time.seconds.wrapping_mul(1000) + i64::from(time.nanos / 1_000_000)).into())
        },
        "checkAccess" => |vm, args| succeeds(vm, args, |path| fs::access(path, Access::from_bits_retain(args.get(1)))),
        "createDirectory" => |vm, args| succeeds(vm, args, |path| fs::mkdir(path, Mode::from_raw_mode(0o777))),
        "createFileExclusively" => create_file,
        "delete" => |vm, args| {
            succeeds(vm, args, |path| match fs::unlink(path) {
                Err(OsError::ISDIR) => fs::rmdir(path),
                unlinked => unlinked,
            })
        },
        "rename" => |vm, args| {
            let target = path(vm, args, 1)?;
            succeeds(vm, args, |source| fs::rename(source, target))
        },
        "list" => list,
        "setLastModifiedTime" => set_modified,
        "setPermission" => |vm, args| {
            let (access, is_granted, is_for_owner): (u32, bool, bool) = (args.get(1), args.get(2), args.get(3));
            let bits = access * if is_for_owner { 0o100 } else { 0o111 };
            change_mode(vm, args, |mode| if is_granted { mode | bits } else { mode & !bits })
        },
        "setReadOnly" => |vm, args| change_mode(vm, args, |mode| mode & !0o222),
        "getSpace" => space,
        "getNameMax" => name_max,
        _ => return None,
    })
}

/// The path of an argument that is a `File`.
fn path(vm: &mut Vm, args: &Args, index: usize) -> Attempt<Vec<u8>> {
    paths::encode(vm, vm.get(args.get(index), "path"))
}

/// Makes system calls on the path of the first argument.
fn on_path<T: Serialize + DeserializeOwned>(
    vm: &mut Vm,
    args: &Args,
    live: impl FnOnce(&[u8]) -> Result<T, OsError>,
) -> Attempt<Option<T>> {
    let path = path(vm, args, 0)?;
    Ok(vm.host.on_disk(|| live(&path)).ok())
}

fn succeeds(vm: &mut Vm, args: &Args, live: impl FnOnce(&[u8]) -> Result<(), OsError>) -> Attempt {
    Ok(on_path(vm, args, live)?.is_some().into())
}

fn status(vm: &mut Vm, args: &Args) -> Attempt<Option<Status>> {
    let path = path(vm, args, 0)?;
    Ok(vm.host.status_at(File::WorkingDirectory, &path, AtFlags::empty()).ok())
}

fn attribute_bits(status: Status) -> i32 {
    const EXISTS: i32 = 1;
    const REGULAR: i32 = 2;
    const DIRECTORY: i32 = 4;
    match status.kind() {
        FileType::RegularFile => EXISTS | REGULAR,
        FileType::Directory => EXISTS | DIRECTORY,
        _ => EXISTS,
    }
}

fn create_file(vm: &mut Vm, args: &Args) -> Attempt {
    let path = paths::encode(vm, args.get(0))?;
    let flags = OFlags::RDWR | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
    let is_new = vm.host.on_disk(|| match fs::open(path, flags, Mode::from_raw_mode(0o666)) {
        Err(OsError::EXIST) => Ok(false),
        created => created.map(|_| true),
    });
    Ok(is_new?.into())
}

fn list(vm: &mut Vm, args: &Args) -> Attempt {
    let names = on_path(vm, args, |path| listings::names_in(fs::open(path, listings::FOLDER_FLAGS, Mode::empty())?))?;
    let Some(names) = names else { return Ok(Ref::NULL.into()) };
    let strings: Vec<Ref> = names.iter().map(|name| paths::decode(vm, name)).collect();
    Ok(vm.array_of(vm.known.string, &strings).into())
}

fn set_modified(vm: &mut Vm, args: &Args) -> Attempt {
    let millis: i64 = args.get(1);
    let times = Timestamps {
        last_access: Timespec { tv_sec: 0, tv_nsec: fs::UTIME_OMIT },
        last_modification: Timespec { tv_sec: millis / 1000, tv_nsec: millis % 1000 * 1_000_000 },
    };
    succeeds(vm, args, |path| fs::utimensat(CWD, path, &times, AtFlags::empty()))
}

fn change_mode(vm: &mut Vm, args: &Args, change: impl FnOnce(u32) -> u32) -> Attempt {
    succeeds(vm, args, |path| fs::chmod(path, Mode::from_raw_mode(change(fs::stat(path)?.st_mode))))
}

fn space(vm: &mut Vm, args: &Args) -> Attempt {
    const TOTAL: i32 = 0;
    const FREE: i32 = 1;
    let bytes = on_path(vm, args, |path| {
        let store = fs::statvfs(path)?;
        Ok(store.f_frsize.wrapping_mul(match args.get(1) {
            TOTAL => store.f_blocks,
            FREE => store.f_bfree,
            _ => store.f_bavail,
        }))
    })?;
    Ok(long(bytes.unwrap_or(0)))
}

fn name_max(vm: &mut Vm, args: &Args) -> Attempt {
    const NAME_MAX: u64 = 255;
    let folder = paths::encode(vm, args.get(0)).ok();
    let limit = folder.and_then(|folder| vm.host.on_disk(|| Ok(fs::statvfs(folder)?.f_namemax)).ok());
    Ok(long(limit.unwrap_or(NAME_MAX)))
}
