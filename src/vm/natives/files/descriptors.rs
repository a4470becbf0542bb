//! The program's descriptor numbers, and the reading and writing that every package shares.
//!
//! The numbers belong to the VM, so they do not depend on what else the process has open.

use bytes::{Buf, Bytes};
use rustix::event::PollFlags;
use rustix::fs::{FileType, Mode, OFlags, SeekFrom};
use rustix::io::Errno as OsError;
use rustix::net::{AddressFamily, SocketFlags, SocketType};

use super::{Attempt, Failure, maps, paths};
use crate::vm::Vm;
use crate::vm::host::{Errno, File, Stream};
use crate::vm::natives::heap_address;
use crate::vm::procedure::Stop;
use crate::vm::threads::Blocker;
use crate::vm::value::Ref;

const STANDARD: [File; 3] = [File::Input, File::Output(Stream::Out), File::Output(Stream::Err)];
const AT_FDCWD: i32 = -100;
/// What a closed `FileDescriptor` holds.
pub const CLOSED: i32 = -1;

#[derive(Clone, Copy)]
pub struct Descriptor {
    file: File,
    /// As the program sees it.
    is_blocking: bool,
    /// Its file is closed, but the number is not free yet.
    is_closing: bool,
}

/// Memory, on the heap or off it.
#[derive(Clone, Copy)]
pub struct Buffer {
    pub address: i64,
    pub length: usize,
}

impl Buffer {
    pub fn new(address: impl Into<i64>, length: i32) -> Buffer {
        Buffer { address: address.into(), length: length.max(0) as usize }
    }

    /// Part of a `byte[]`.
    pub fn in_array(vm: &Vm, bytes: Ref, start: i32, count: i32) -> Attempt<Buffer> {
        Ok(Buffer::new(vm.byte_range(bytes, start, count, "java/lang/IndexOutOfBoundsException")?, count))
    }
}

fn descriptor(vm: &Vm, number: i32) -> Option<&Descriptor> {
    vm.natives.files.descriptors.get((number as usize).checked_sub(STANDARD.len())?)
}

fn descriptor_mut(vm: &mut Vm, number: i32) -> Option<&mut Descriptor> {
    vm.natives.files.descriptors.get_mut((number as usize).checked_sub(STANDARD.len())?)
}

pub fn file(vm: &Vm, number: i32) -> Attempt<File> {
    let unopened = if number == AT_FDCWD { Some(&File::WorkingDirectory) } else { STANDARD.get(number as usize) };
    Ok(*unopened.or(descriptor(vm, number).map(|descriptor| &descriptor.file)).ok_or(OsError::BADF)?)
}

pub fn is_blocking(vm: &Vm, number: i32) -> bool {
    descriptor(vm, number).is_none_or(|descriptor| descriptor.is_blocking)
}

/// The standard streams always block.
pub fn set_blocking(vm: &mut Vm, number: i32, is_blocking: bool) -> Attempt<()> {
    descriptor_mut(vm, number).into_iter().for_each(|descriptor| descriptor.is_blocking = is_blocking);
    file(vm, number).map(drop)
}

pub fn is_closing(vm: &Vm, number: i32) -> bool {
    descriptor(vm, number).is_some_and(|descriptor| descriptor.is_closing)
}

/// The file of a `java.io.FileDescriptor`.
pub fn file_of(vm: &Vm, descriptor: Ref) -> Attempt<File> {
    file(vm, vm.get(descriptor.non_null().ok_or_else(|| vm.null_pointer())?, "fd"))
}

pub fn add(vm: &mut Vm, file: File) -> i32 {
    let descriptor = Descriptor { file, is_blocking: true, is_closing: false };
    (vm.natives.files.descriptors.insert(descriptor) + STANDARD.len()) as i32
}

pub fn close(vm: &mut Vm, number: i32) -> Attempt<()> {
    let file = file(vm, number)?;
    if let Some(key) = (number as usize).checked_sub(STANDARD.len()) {
        vm.natives.files.descriptors.try_remove(key);
    }
    release(vm, file);
    Ok(())
}

fn release(vm: &mut Vm, file: File) {
    vm.wake_those_waiting_on(file);
    vm.host.close(file);
}

/// `dup`.
pub fn duplicate(vm: &mut Vm, number: i32) -> Attempt<i32> {
    let copy = vm.host.duplicate(file(vm, number)?)?;
    Ok(add(vm, copy))
}

/// `dup2`.
pub fn redirect(vm: &mut Vm, from: i32, to: i32) -> Attempt<()> {
    let original = *descriptor(vm, from).ok_or(OsError::BADF)?;
    let file = vm.host.duplicate(original.file)?;
    replace(vm, to, Descriptor { file, ..original })
}

/// Closes the file, and keeps its number for the threads that still use it. They read the end, and cannot write.
pub fn begin_closing(vm: &mut Vm, number: i32) -> Attempt<()> {
    let [file, other_end] = socket_pair(vm)?;
    vm.host.close(other_end);
    replace(vm, number, Descriptor { file, is_blocking: true, is_closing: true })
}

fn replace(vm: &mut Vm, number: i32, new: Descriptor) -> Attempt<()> {
    let old = descriptor_mut(vm, number).map(|descriptor| std::mem::replace(descriptor, new));
    release(vm, old.unwrap_or(new).file);
    Ok(old.map(drop).ok_or(OsError::BADF)?)
}

pub fn socket_pair(vm: &mut Vm) -> Attempt<[File; 2]> {
    let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
    let pair = || Ok(rustix::net::socketpair(AddressFamily::UNIX, SocketType::STREAM, flags, None)?.into());
    Ok(vm.host.create(FileType::Socket, pair)?)
}

pub fn open(vm: &mut Vm, folder: File, path: &[u8], flags: OFlags, mode: u32) -> Attempt<File> {
    if flags.contains(OFlags::TRUNC) {
        maps::before_truncation(vm, folder, path)?;
    }
    vm.host.open(folder, path, flags, Mode::from_raw_mode(mode)).map_err(|errno| match errno {
        Errno::WOULD_BLOCK => try_again_soon(vm).into(),
        _ => errno.into(),
    })
}

/// Opens as `java.io` does, which refuses a folder and reports every failure as a `FileNotFoundException`.
pub fn open_named(vm: &mut Vm, name: Ref, flags: OFlags) -> Attempt<File> {
    let path = paths::encode(vm, name)?;
    let errno = match open(vm, File::WorkingDirectory, &path, flags, 0o666) {
        Ok(folder @ File::Opened { kind: FileType::Directory, .. }) => {
            vm.host.close(folder);
            OsError::ISDIR.into()
        }
        Err(Failure::Os(errno)) => errno,
        opened => return opened,
    };
    Err(vm.error("java/io/FileNotFoundException", format!("{} ({errno})", vm.string(name))).into())
}

/// Gives zero at the end of the file.
pub fn read(vm: &mut Vm, file: File, buffer: Buffer, position: Option<u64>) -> Attempt<usize> {
    let address = heap_address(buffer.address, buffer.length).ok_or(OsError::FAULT)?;
    maps::before_access(vm, file, position, buffer.length)?;
    let count = vm.host.read(file, vm.heap.bytes_mut(address, buffer.length), position);
    count.map_err(Failure::of(file, PollFlags::IN))
}

/// As `read`, into memory of the caller's.
pub fn read_bytes(vm: &mut Vm, file: File, bytes: &mut [u8], position: Option<u64>) -> Attempt<usize> {
    maps::before_access(vm, file, position, bytes.len())?;
    vm.host.read(file, bytes, position).map_err(Failure::of(file, PollFlags::IN))
}

/// What `write_rest` takes.
pub fn contents(vm: &Vm, buffer: Buffer) -> Attempt<Bytes> {
    Ok(Bytes::copy_from_slice(vm.memory(buffer.address, buffer.length)?))
}

/// Writes as much as the file takes now.
pub fn write(vm: &mut Vm, file: File, bytes: &[u8], position: Option<u64>) -> Attempt<usize> {
    let mapped = maps::before_access(vm, file, position, bytes.len())?;
    let count = vm.host.write(file, bytes, position).map_err(Failure::of(file, PollFlags::OUT))?;
    mapped.map_or(Ok(()), |region| maps::synchronize(vm, &region)).map(|()| count)
}

/// Is blocked until it has written all, and leaves in `bytes` what it has not.
pub fn write_rest(vm: &mut Vm, file: File, bytes: &mut Bytes) -> Attempt<()> {
    bytes.advance(write(vm, file, bytes, None)?);
    if bytes.is_empty() { Ok(()) } else { Err(Failure::blocked(file, PollFlags::OUT)) }
}

/// Copies until `limit` bytes are done or either side is exhausted. Each side is a file, and a position if not the file's own.
pub fn copy(vm: &mut Vm, from: (File, Option<u64>), to: (File, Option<u64>), limit: u64) -> Attempt<u64> {
    const CHUNK: u64 = 64 << 10;
    let (mut chunk, mut done) = (vec![0; CHUNK as usize], 0);
    while done < limit {
        let ahead = |position: Option<u64>| position.map(|position| position + done);
        let count = match read_bytes(vm, from.0, &mut chunk[..CHUNK.min(limit - done) as usize], ahead(from.1))? {
            0 => break,
            count => count,
        };
        let written = match write(vm, to.0, &chunk[..count], ahead(to.1)) {
            Err(Failure::Blocked(_)) if done > 0 => 0,
            written => written?,
        };
        done += written as u64;
        if written < count {
            break;
        }
    }
    Ok(done)
}

pub fn set_length(vm: &mut Vm, file: File, length: u64) -> Attempt<()> {
    let cut = maps::before_access(vm, file, Some(length), usize::MAX)?;
    vm.host.on_file(file, |file| rustix::fs::ftruncate(file, length))?;
    cut.map_or(Ok(()), |region| maps::synchronize(vm, &region))
}

/// How much can be read without blocking.
pub fn available(vm: &mut Vm, file: File) -> Attempt<i32> {
    let count = if file == File::Input {
        vm.host.available_input()
    } else if !file.is_regular()
        && let Ok(count) = vm.host.on_file(file, |file| rustix::io::ioctl_fionread(file))
    {
        count
    } else {
        vm.host.status(file)?.size.saturating_sub(vm.host.seek(file, SeekFrom::Current(0))?)
    };
    Ok(count.try_into().unwrap_or(i32::MAX))
}

/// For what another process must do first: open a FIFO, or give up a lock.
pub fn try_again_soon(vm: &mut Vm) -> Stop {
    const NANOS: u64 = 5_000_000;
    vm.block(Blocker::Sleep, Some(NANOS))
}
