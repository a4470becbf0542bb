//! `sun.nio.fs`: the names in a folder, and the lines of the mount table. Each is read whole, and then handed out.

use std::ffi::OsStr;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use rustix::fs::{Dir, FileType, OFlags};
use rustix::io::Errno as OsError;

use super::unix_calls::on_path;
use super::{Args, Attempt, Call, Name, descriptors, paths, stem};
use crate::vm::Vm;
use crate::vm::host::{File, os_error};
use crate::vm::value::{Ref, Slot};

pub const FOLDER_FLAGS: OFlags = OFlags::DIRECTORY.union(OFlags::CLOEXEC);
const NO_MORE: i32 = -1;

/// A `DIR` or a `FILE`.
#[derive(Clone)]
pub struct Listing {
    /// The descriptor of a folder.
    folder: Option<i32>,
    /// A folder is read when its first name is asked for, as `readdir` does.
    items: Option<Arc<[Vec<u8>]>>,
    next: usize,
}

pub fn find(name: Name) -> Option<Call> {
    if !matches!(name.class, "sun/nio/fs/UnixNativeDispatcher" | "sun/nio/fs/LinuxNativeDispatcher") {
        return None;
    }
    Some(match stem(name) {
        "opendir" => |vm, args| {
            let path = paths::c_string(vm, args.get(0))?;
            let folder = descriptors::open(vm, File::WorkingDirectory, &path, FOLDER_FLAGS, 0)?;
            let number = descriptors::add(vm, folder);
            open_folder(vm, number)
        },
        "fdopendir" => |vm, args| open_folder(vm, args.get(0)),
        "readdir" => |vm, args| Ok(next(vm, args)?.map_or(Ref::NULL, |name| vm.new_byte_array(&name)).into()),
        "setmntent" => |vm, args| {
            let table = on_path(vm, args, |path| std::fs::read(OsStr::from_bytes(path)).map_err(os_error))?;
            let lines = table.split_inclusive(|&byte| byte == b'\n').map(<[u8]>::to_vec).collect();
            Ok(vm.natives.files.listings.add(Listing { folder: None, items: Some(lines), next: 0 }))
        },
        "getlinelen" => |vm, args| Ok(next(vm, args)?.map_or(NO_MORE, |line| line.len() as i32).into()),
        "getmntent" => next_mount,
        "rewind" => |vm, args| {
            vm.natives.files.listings.get(args.get(0))?.next = 0;
            Ok(Slot::VOID)
        },
        "closedir" | "endmntent" => |vm, args| {
            if let Some(number) = vm.natives.files.listings.remove(args.get(0))?.folder {
                descriptors::close(vm, number)?;
            }
            Ok(Slot::VOID)
        },
        _ => return None,
    })
}

/// In the file system's order, without `.` and `..`.
pub fn names_in(folder: OwnedFd) -> Result<Vec<Vec<u8>>, OsError> {
    let names = Dir::new(folder)?.map(|entry| Ok(entry?.file_name().to_bytes().to_vec()));
    names.filter(|name| !matches!(name.as_deref(), Ok(b"." | b".."))).collect()
}

fn open_folder(vm: &mut Vm, number: i32) -> Attempt {
    let File::Opened { kind: FileType::Directory, .. } = descriptors::file(vm, number)? else {
        return Err(OsError::NOTDIR.into());
    };
    Ok(vm.natives.files.listings.add(Listing { folder: Some(number), items: None, next: 0 }))
}

fn next(vm: &mut Vm, args: &Args) -> Attempt<Option<Vec<u8>>> {
    if let Listing { folder: Some(number), items: None, .. } = *vm.natives.files.listings.get(args.get(0))? {
        let folder = descriptors::file(vm, number)?;
        let names = vm.host.on_file(folder, |folder| names_in(folder.try_clone_to_owned().map_err(os_error)?))?;
        vm.natives.files.listings.get(args.get(0))?.items = Some(names.into());
    }
    let listing = vm.natives.files.listings.get(args.get(0))?;
    listing.next += 1;
    Ok(listing.items.as_ref().and_then(|items| items.get(listing.next - 1)).cloned())
}

/// Fills in a `UnixMountEntry` from a line in the format of fstab(5).
fn next_mount(vm: &mut Vm, args: &Args) -> Attempt {
    while let Some(line) = next(vm, args)? {
        if matches!(line.trim_ascii_start(), [] | [b'#', ..]) {
            continue;
        }
        let mut words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        for field in ["name", "dir", "fstype", "opts"] {
            let bytes = vm.new_byte_array(&unescape(words.next().unwrap_or_default()));
            vm.set(args.get(1), field, bytes);
        }
        return Ok(0.into());
    }
    Ok(NO_MORE.into())
}

/// The table writes a space as `\040`.
fn unescape(mut word: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    loop {
        let (byte, rest) = match *word {
            [] => return bytes,
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ref rest @ ..] => {
                ((high & 7) << 6 | (middle & 7) << 3 | low & 7, rest)
            }
            [byte, ref rest @ ..] => (byte, rest),
        };
        bytes.push(byte);
        word = rest;
    }
}
