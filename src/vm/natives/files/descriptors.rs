//! The program's descriptor numbers, and the reading and writing that every package shares.
//!
//! The numbers belong to the VM, so they do not depend on what else the process has open.

use rustix::fs::{FileType, Mode, OFlags, SeekFrom};
use rustix::io::Errno as OsError;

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

pub fn file(vm: &Vm, number: i32) -> Attempt<File> {
    let file = match usize::try_from(number) {
        Ok(index) => STANDARD.get(index).or_else(|| vm.natives.files.descriptors.get(index - STANDARD.len())),
        Err(_) => (number == AT_FDCWD).then_some(&File::WorkingDirectory),
    };
    Ok(*file.ok_or(OsError::BADF)?)
}

/// The file of a `java.io.FileDescriptor`.
pub fn file_of(vm: &Vm, descriptor: Ref) -> Attempt<File> {
    file(vm, vm.get(descriptor.non_null().ok_or_else(|| vm.null_pointer())?, "fd"))
}

pub fn add(vm: &mut Vm, file: File) -> i32 {
    (vm.natives.files.descriptors.insert(file) + STANDARD.len()) as i32
}

pub fn close(vm: &mut Vm, number: i32) -> Attempt<()> {
    let file = file(vm, number)?;
    if let Some(key) = (number as usize).checked_sub(STANDARD.len()) {
        vm.natives.files.descriptors.try_remove(key);
    }
    vm.host.close(file);
    Ok(())
}

pub fn open(vm: &mut Vm, folder: File, path: &[u8], flags: OFlags, mode: u32) -> Attempt<File> {
    vm.host.open(folder, path, flags, Mode::from_raw_mode(mode)).map_err(|errno| wait_if_blocked(vm, folder, errno))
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
    count.map_err(|errno| wait_if_blocked(vm, file, errno))
}

/// As `read`, into memory of the caller's.
pub fn read_bytes(vm: &mut Vm, file: File, bytes: &mut [u8], position: Option<u64>) -> Attempt<usize> {
    maps::before_access(vm, file, position, bytes.len())?;
    vm.host.read(file, bytes, position).map_err(|errno| wait_if_blocked(vm, file, errno))
}

pub fn write(vm: &mut Vm, file: File, buffer: Buffer, position: Option<u64>) -> Attempt<()> {
    let bytes = vm.memory(buffer.address, buffer.length)?.to_vec();
    write_bytes(vm, file, &bytes, position)
}

pub fn write_bytes(vm: &mut Vm, file: File, bytes: &[u8], position: Option<u64>) -> Attempt<()> {
    let mapped = maps::before_access(vm, file, position, bytes.len())?;
    vm.host.write(file, bytes, position)?;
    mapped.map_or(Ok(()), |region| maps::synchronize(vm, &region))
}

/// Copies until `limit` bytes are done or the source ends. Each side is a file, and a position if not the file's own.
pub fn copy(vm: &mut Vm, from: (File, Option<u64>), to: (File, Option<u64>), limit: u64) -> Attempt<u64> {
    const CHUNK: u64 = 64 << 10;
    let (mut chunk, mut done) = (vec![0; CHUNK as usize], 0);
    while done < limit {
        let ahead = |position: Option<u64>| position.map(|position| position + done);
        let count = match read_bytes(vm, from.0, &mut chunk[..CHUNK.min(limit - done) as usize], ahead(from.1))? {
            0 => break,
            count => count,
        };
        write_bytes(vm, to.0, &chunk[..count], ahead(to.1))?;
        done += count as u64;
    }
    Ok(done)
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

/// Blocks only the Java thread. Its native is then called again.
fn wait_if_blocked(vm: &mut Vm, file: File, errno: Errno) -> Failure {
    match (errno, file) {
        (Errno::WOULD_BLOCK, File::Input) => vm.wait_for_input().into(),
        (Errno::WOULD_BLOCK, _) => try_again_soon(vm).into(),
        _ => errno.into(),
    }
}

/// For what another process must do first: write to a FIFO, or give up a lock.
pub fn try_again_soon(vm: &mut Vm) -> Stop {
    const NANOS: u64 = 5_000_000;
    vm.block(Blocker::Sleep, Some(NANOS))
}
