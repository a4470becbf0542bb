//! `java.io`'s streams, `RandomAccessFile` and `FileDescriptor`.

use bytes::Bytes;
use rustix::fs::{self, OFlags, SeekFrom};

use super::descriptors::{self, Buffer, CLOSED};
use super::{Args, Attempt, Call, Failure, IO_EXCEPTION, Name, long, stem, void};
use crate::vm::Vm;
use crate::vm::host::File;
use crate::vm::natives::attempt::persist;
use crate::vm::value::{Ref, Slot};

const END_OF_FILE: i32 = -1;

pub fn find(name: Name) -> Option<Call> {
    const INPUT: &str = "java/io/FileInputStream";
    const OUTPUT: &str = "java/io/FileOutputStream";
    const RANDOM: &str = "java/io/RandomAccessFile";
    const DESCRIPTOR: &str = "java/io/FileDescriptor";
    Some(match (name.class, stem(name)) {
        (INPUT, "open") => |vm, args| open(vm, args, OFlags::RDONLY),
        (OUTPUT, "open") => |vm, args| {
            let old_contents = if args.get(1) { OFlags::APPEND } else { OFlags::TRUNC };
            open(vm, args, OFlags::WRONLY | OFlags::CREATE | old_contents)
        },
        (RANDOM, "open") => |vm, args| open(vm, args, random_access_flags(args.get(1))),
        (INPUT | OUTPUT | RANDOM, "close") => |vm, args| close(vm, vm.get(args.this, "fd")),
        (INPUT | RANDOM, "read") => read_byte,
        (INPUT | RANDOM, "readBytes") => read_bytes,
        (OUTPUT | RANDOM, "write") => |vm, args| write(vm, args, vec![args.get::<i32>(0) as u8].into()),
        (OUTPUT | RANDOM, "writeBytes") => write_bytes,
        (INPUT, "available") => |vm, args| Ok(descriptors::available(vm, file(vm, args)?)?.into()),
        (INPUT, "skip") => |vm, args| {
            let start = seek(vm, args, SeekFrom::Current(0))?;
            Ok(long(seek(vm, args, SeekFrom::Current(args.get(0)))?.wrapping_sub(start)))
        },
        (INPUT, "position") | (RANDOM, "getFilePointer") => |vm, args| seek(vm, args, SeekFrom::Current(0)).map(long),
        (RANDOM, "seek") => |vm, args| void(seek(vm, args, SeekFrom::Start(args.get::<i64>(0) as u64))),
        (INPUT | RANDOM, "length") => |vm, args| {
            let file = file(vm, args)?;
            Ok(long(vm.host.status(file)?.size))
        },
        (RANDOM, "setLength") => set_length,
        (INPUT, "isRegularFile") => |vm, args| {
            let status = descriptors::file_of(vm, args.get(0)).ok().and_then(|file| vm.host.status(file).ok());
            Ok(status.is_some_and(|status| status.kind().is_file()).into())
        },
        (DESCRIPTOR, "close") => |vm, args| close(vm, args.this),
        (DESCRIPTOR, "sync") => sync,
        // Only Windows has handles.
        (DESCRIPTOR, "getHandle") => |_, _| Ok((-1_i64).into()),
        (DESCRIPTOR, "getAppend") => |vm, args| {
            let file = descriptors::file(vm, args.get(0))?;
            let appends = vm.host.on_file(file, |file| Ok(fs::fcntl_getfl(file)?.contains(OFlags::APPEND)));
            Ok((appends == Ok(true)).into())
        },
        ("java/io/FileCleanable" | DESCRIPTOR, "cleanupClose") => |vm, args| match args.get(0) {
            CLOSED => Ok(Slot::VOID),
            number => void(descriptors::close(vm, number)),
        },
        _ => return None,
    })
}

/// The file of the stream that is `this`.
fn file(vm: &Vm, args: &Args) -> Attempt<File> {
    match vm.get::<Ref>(args.this, "fd").non_null().map(|descriptor| vm.get(descriptor, "fd")) {
        None | Some(CLOSED) => Err(vm.error(IO_EXCEPTION, "Stream Closed").into()),
        Some(number) => descriptors::file(vm, number),
    }
}

fn open(vm: &mut Vm, args: &Args, flags: OFlags) -> Attempt {
    let file = descriptors::open_named(vm, args.get(0), flags)?;
    let (descriptor, number) = (vm.get(args.this, "fd"), descriptors::add(vm, file));
    vm.set(descriptor, "fd", number);
    vm.set(descriptor, "append", flags.contains(OFlags::APPEND));
    Ok(Slot::VOID)
}

fn random_access_flags(mode: i32) -> OFlags {
    const BITS: [(i32, OFlags); 3] = [(2, OFlags::RDWR.union(OFlags::CREATE)), (4, OFlags::SYNC), (8, OFlags::DSYNC)];
    BITS.into_iter().filter(|(bit, _)| mode & bit != 0).map(|(_, flags)| flags).collect()
}

fn close(vm: &mut Vm, descriptor: Ref) -> Attempt {
    let number = vm.get(descriptor, "fd");
    if descriptor.is_null() || number == CLOSED {
        return Ok(Slot::VOID);
    }
    vm.set(descriptor, "fd", CLOSED);
    void(descriptors::close(vm, number))
}

/// As a system call does, it keeps the file open while it waits, even if another thread closes the stream.
fn on_stream(
    vm: &mut Vm,
    args: &Args,
    mut call: impl FnMut(&mut Vm, File) -> Attempt + Clone + Send + 'static,
) -> Attempt {
    let (file, is_blocked) = (file(vm, args)?, |attempt: &Attempt| matches!(attempt, Err(Failure::Blocked(_))));
    let attempt = call(vm, file);
    if !is_blocked(&attempt) {
        return attempt;
    }
    let kept = vm.host.duplicate(file)?;
    persist(vm, args, move |vm, _| {
        let attempt = call(vm, kept);
        if !is_blocked(&attempt) {
            vm.host.close(kept);
        }
        attempt
    })
}

fn read_byte(vm: &mut Vm, args: &Args) -> Attempt {
    on_stream(vm, args, |vm, file| {
        let mut byte = [0];
        let count = descriptors::read_bytes(vm, file, &mut byte, None)?;
        Ok(if count == 0 { END_OF_FILE } else { byte[0].into() }.into())
    })
}

fn read_bytes(vm: &mut Vm, args: &Args) -> Attempt {
    let buffer = Buffer::in_array(vm, args.get(0), args.get(1), args.get(2))?;
    if buffer.length == 0 {
        return Ok(0.into());
    }
    on_stream(vm, args, move |vm, file| {
        let count = descriptors::read(vm, file, buffer, None)?;
        Ok(if count == 0 { END_OF_FILE } else { count as i32 }.into())
    })
}

fn write_bytes(vm: &mut Vm, args: &Args) -> Attempt {
    let bytes = descriptors::contents(vm, Buffer::in_array(vm, args.get(0), args.get(1), args.get(2))?)?;
    if bytes.is_empty() { Ok(Slot::VOID) } else { write(vm, args, bytes) }
}

fn write(vm: &mut Vm, args: &Args, mut bytes: Bytes) -> Attempt {
    on_stream(vm, args, move |vm, file| void(descriptors::write_rest(vm, file, &mut bytes)))
}

fn seek(vm: &mut Vm, args: &Args, to: SeekFrom) -> Attempt<u64> {
    let file = file(vm, args)?;
    Ok(vm.host.seek(file, to)?)
}

fn set_length(vm: &mut Vm, args: &Args) -> Attempt {
    let (file, length) = (file(vm, args)?, args.get::<i64>(0) as u64);
    descriptors::set_length(vm, file, length)?;
    void(vm.host.on_file(file, |file| fs::seek(file, SeekFrom::Start(fs::tell(file)?.min(length)))))
}

fn sync(vm: &mut Vm, args: &Args) -> Attempt {
    match descriptors::file_of(vm, args.this).map(|file| vm.host.on_file(file, |file| fs::fsync(file))) {
        Ok(Ok(())) => Ok(Slot::VOID),
        _ => Err(vm.error("java/io/SyncFailedException", "sync failed").into()),
    }
}
