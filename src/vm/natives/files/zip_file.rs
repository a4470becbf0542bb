//! JDK 8's `ZipFile` and `JarFile`. Later JDKs read archives in Java.

use std::sync::Arc;

use rustix::fs::OFlags;
use rustix::io::Errno as OsError;

use super::{Args, Attempt, Call, Failure, NOTHING, Name, descriptors, long, paths};
use crate::classfile::mutf8;
use crate::classpath::zip_directory::{Directory, Entry, Source};
use crate::vm::Vm;
use crate::vm::host::{File, Host};
use crate::vm::value::{Ref, Slot};

const OPEN_DELETE: i32 = 4;
/// The JDK gives no more at a time, and programs can see that.
const LONGEST_READ: i32 = 8192;

#[derive(Clone)]
pub struct ZipFile {
    file: File,
    size: u64,
    directory: Arc<Directory>,
    /// The entry that was read last, and where its data starts.
    last_read: Option<(usize, u64)>,
}

pub fn find(name: Name) -> Option<Call> {
    Some(match name.method {
        "open" => open,
        "close" => |vm, args| {
            vm.host.close(vm.natives.files.zip_files.remove(args.get(0))?.file);
            Ok(Slot::VOID)
        },
        "getTotal" => |vm, args| Ok((directory(vm, args.get(0))?.count() as u32).into()),
        "startsWithLOC" => |vm, args| Ok(directory(vm, args.get(0))?.starts_with_entry.into()),
        "getManifestNum" => |vm, args| {
            let directory = directory(vm, args.get(0))?;
            let manifests = directory.meta_names().filter(|name| name.eq_ignore_ascii_case(b"META-INF/MANIFEST.MF"));
            Ok((manifests.count() as u32).into())
        },
        "getCommentBytes" => |vm, args| directory(vm, args.get(0)).map(|zip| array_or_null(vm, &zip.comment)),
        "getCentralDirectoryBytes" => |vm, args| directory(vm, args.get(0)).map(|zip| array_or_null(vm, &zip.bytes)),
        "getMetaInfEntryNames" => meta_names,
        "getEntry" => find_entry,
        "getNextEntry" => |_, args| Ok(entry_handle(args.get(0), args.get::<u32>(1) as usize)),
        // An entry's handle owns nothing, and getting one cannot fail.
        "freeEntry" | "getZipMessage" => NOTHING,
        "getEntryFlag" => |vm, args| describe(vm, args, |entry| entry.flags()),
        "getEntryMethod" => |vm, args| describe(vm, args, |entry| entry.method()),
        "getEntryTime" => |vm, args| describe(vm, args, |entry| entry.time()),
        "getEntryCrc" => |vm, args| describe(vm, args, |entry| entry.crc()),
        "getEntrySize" => |vm, args| describe(vm, args, |entry| entry.size()),
        "getEntryCSize" => |vm, args| describe(vm, args, |entry| entry.stored_size()),
        "getEntryBytes" => |vm, args| {
            let (zip, index) = split_handle(args.get(0));
            let text = directory(vm, zip)?
                .entry(index)
                .and_then(|entry| entry.texts().get(args.get::<u32>(1) as usize).map(|text| array_or_null(vm, text)));
            Ok(text.ok_or(OsError::BADF)?)
        },
        "read" => read,
        _ => return None,
    })
}

fn open(vm: &mut Vm, args: &Args) -> Attempt {
    let path = paths::encode(vm, args.get(0))?;
    if path.len() >= paths::PATH_MAX {
        return Err(zip_exception(vm, "zip file name too long"));
    }
    let file = descriptors::open_named(vm, args.get(0), OFlags::RDONLY)?;
    if args.get::<i32>(1) & OPEN_DELETE != 0 {
        // The JDK does not look at the outcome either.
        _ = vm.host.on_disk(|| rustix::fs::unlink(path));
    }
    let size = vm.host.status(file)?.size;
    let directory = Directory::read(size, &mut source(&mut vm.host, file, size));
    match directory {
        Ok(directory) => {
            Ok(vm.natives.files.zip_files.add(ZipFile { file, size, directory: directory.into(), last_read: None }))
        }
        Err(message) => {
            vm.host.close(file);
            Err(zip_exception(vm, message))
        }
    }
}

fn source(host: &mut Host, file: File, size: u64) -> impl Source {
    move |position: u64, length: usize| {
        let mut bytes = (position.checked_add(length as u64)? <= size).then(|| vec![0; length])?;
        (host.read_fully(file, &mut bytes, position) == Ok(length)).then_some(bytes)
    }
}

fn zip_exception(vm: &Vm, message: &str) -> Failure {
    vm.error("java/util/zip/ZipException", message).into()
}

fn directory(vm: &mut Vm, zip: i64) -> Attempt<Arc<Directory>> {
    Ok(vm.natives.files.zip_files.get(zip)?.directory.clone())
}

/// It holds the archive's handle and the entry's index.
fn entry_handle(zip: i64, index: usize) -> Slot {
    (zip << 32 | index as i64).into()
}

fn split_handle(entry: i64) -> (i64, usize) {
    (entry >> 32, entry as u32 as usize)
}

fn describe(vm: &mut Vm, args: &Args, field: fn(Entry) -> u64) -> Attempt {
    let (zip, index) = split_handle(args.get(0));
    Ok(long(field(vm.natives.files.zip_files.get(zip)?.directory.entry(index).ok_or(OsError::BADF)?)))
}

fn array_or_null(vm: &mut Vm, bytes: &[u8]) -> Slot {
    if bytes.is_empty() { Ref::NULL } else { vm.new_byte_array(bytes) }.into()
}

fn find_entry(vm: &mut Vm, args: &Args) -> Attempt {
    let (name, may_be_folder): (Ref, bool) = (vm.non_null(args, 1)?, args.get(2));
    let (name, directory) = (vm.heap.byte_array(name), &vm.natives.files.zip_files.get(args.get(0))?.directory);
    let as_folder = || (may_be_folder && !name.ends_with(b"/")).then(|| directory.find(&[name, b"/"].concat()))?;
    Ok(directory.find(name).or_else(as_folder).map_or(long(0), |index| entry_handle(args.get(0), index)))
}

fn meta_names(vm: &mut Vm, args: &Args) -> Attempt {
    let Ok(directory) = directory(vm, vm.get(args.this, "jzfile")) else {
        return Err(vm.error("java/lang/IllegalStateException", "zip file closed").into());
    };
    let names: Vec<_> = directory.meta_names().map(mutf8::to_name).collect();
    Ok(if names.is_empty() { Ref::NULL } else { vm.new_string_array(names) }.into())
}

/// Reads an entry's bytes as they are stored. Java keeps the position and the length within the entry.
fn read(vm: &mut Vm, args: &Args) -> Attempt {
    let ((_, index), offset) = (split_handle(args.get(1)), args.get::<i64>(2) as u64);
    let length = args.get::<i32>(5).min(LONGEST_READ);
    let address = vm.byte_range(args.get(3), args.get(4), length, "java/lang/ArrayIndexOutOfBoundsException")?;
    let zip = vm.natives.files.zip_files.get(args.get(0))?;
    let start = match zip.last_read {
        Some((last, start)) if last == index => Ok(start),
        _ => {
            let entry = zip.directory.entry(index).ok_or(OsError::BADF)?;
            zip.directory.data_position(entry, &mut source(&mut vm.host, zip.file, zip.size))
        }
    };
    zip.last_read = start.ok().map(|start| (index, start));
    let (file, size) = (zip.file, zip.size);
    let position = start.map_err(|message| zip_exception(vm, message))?.saturating_add(offset);
    if position.saturating_add(length as u64) > size {
        return Err(zip_exception(vm, "ZIP_Read: corrupt zip file: invalid entry size"));
    }
    if vm.host.read_fully(file, vm.heap.bytes_mut(address, length as usize), position) != Ok(length as usize) {
        return Err(zip_exception(vm, "ZIP_Read: error reading zip file"));
    }
    Ok(length.into())
}
