//! Mapped files.
//!
//! A real mapping could be neither cloned nor replayed, so a map is a copy in off-heap memory. It is brought in step
//! with its file wherever the program reads, writes, cuts or maps that part of the file, when it starts a process, and on
//! `force`, unmapping and exit.
//! A private map, or a large read-only one, keeps what the file held when it was made.

use std::ops::Range;
use std::sync::Arc;

use rustix::fs::{self, AtFlags, SeekFrom};

use super::{Args, Attempt, Call, NOTHING, Name, descriptors, long, stem, void};
use crate::vm::Vm;
use crate::vm::host::{File, Status};
use crate::vm::natives::PAGE_SIZE;
use crate::vm::value::Ref;

const PAGE: usize = PAGE_SIZE as usize;

/// From `FileChannelImpl`.
const READ_ONLY: i32 = 0;
const PRIVATE: i32 = 2;

/// A longer read-only map stays out of the heap, and is shared with the VM's clones.
const LONGEST_READ_ONLY_COPY: usize = 16 << 20;

#[derive(Default, Clone)]
pub struct Maps {
    /// Each map's address, and the block of memory that it lies in.
    blocks: Vec<(i64, i64)>,
    shared: Vec<Shared>,
    /// Where the JDK's image is mapped, once it is.
    image: Option<i64>,
}

/// A map that follows its file.
#[derive(Clone)]
struct Shared {
    address: u32,
    /// A descriptor of its own, as a map outlives its channel.
    file: File,
    region: Region,
    /// What the memory held when it was last in step. Where they differ, the program has written.
    in_step: Arc<Vec<u8>>,
}

#[derive(Clone)]
pub struct Region {
    /// The device and inode.
    identity: (u64, u64),
    range: Range<u64>,
}

pub fn find(name: Name) -> Option<Call> {
    const CHANNEL: &str = "sun/nio/ch/FileChannelImpl";
    const DISPATCHER: &str = "sun/nio/ch/UnixFileDispatcherImpl";
    const BUFFER: &str = "java/nio/MappedByteBuffer";
    const MEMORY: &str = "java/nio/MappedMemoryUtils";
    Some(match (name.class, stem(name)) {
        (CHANNEL, "initIDs") | (DISPATCHER, "allocationGranularity") => |_, _| Ok(long(PAGE as u64)),
        (CHANNEL, "map") => |vm, args| map(vm, args, vm.get(args.this, "fd"), 0),
        (DISPATCHER, "map") => |vm, args| map(vm, args, args.get(0), 1),
        (CHANNEL | DISPATCHER, "unmap") => |vm, args| void(unmap(vm, args.get(0))),
        (BUFFER | MEMORY, "force") => |vm, args| void(force(vm, args.get(1))),
        // A copy is in memory from the start.
        (BUFFER | MEMORY, "load" | "unload") => NOTHING,
        (BUFFER | MEMORY, "isLoaded") => |_, _| Ok(true.into()),
        ("jdk/internal/jimage/NativeImageBuffer", "getNativeMap") => map_image,
        _ => return None,
    })
}

/// The arguments from `first` on are the mode, the position and the length.
fn map(vm: &mut Vm, args: &Args, descriptor: Ref, first: usize) -> Attempt {
    let (file, mode) = (descriptors::file_of(vm, descriptor)?, args.get::<i32>(first));
    let (position, length) = (args.get::<i64>(first + 1) as u64, args.get::<i64>(first + 2) as usize);
    let region = Region::of(&vm.host.status(file)?, position, length);
    synchronize(vm, &region)?;
    let out_of_memory = |vm: &Vm| vm.error("java/lang/OutOfMemoryError", "Map failed");
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length).map_err(|_| out_of_memory(vm))?;
    bytes.resize(length, 0);
    vm.host.read_fully(file, &mut bytes, position)?;
    if mode == READ_ONLY && length > LONGEST_READ_ONLY_COPY {
        return Ok(vm.natives.mappings.add(bytes.into()).into());
    }
    let block = vm.allocate_memory((length + PAGE) as i64);
    if block == 0 {
        return Err(out_of_memory(vm).into());
    }
    let address = (block as usize).next_multiple_of(PAGE) as u32;
    vm.heap.bytes_mut(address, length).copy_from_slice(&bytes);
    vm.natives.files.maps.blocks.push((address.into(), block));
    if mode != PRIVATE {
        let file = vm.host.duplicate(file)?;
        vm.natives.files.maps.shared.push(Shared { address, file, region, in_step: bytes.into() });
    }
    Ok(i64::from(address).into())
}

fn unmap(vm: &mut Vm, address: i64) -> Attempt<()> {
    if let Some(index) = shared_at(vm, address) {
        synchronize(vm, &vm.natives.files.maps.shared[index].region.clone())?;
        vm.host.close(vm.natives.files.maps.shared.remove(index).file);
    }
    let block = vm.natives.files.maps.blocks.extract_if(.., |(start, _)| *start == address).next();
    match block {
        Some((_, block)) => drop(vm.free_memory(block)),
        None => vm.natives.mappings.remove(address),
    }
    Ok(())
}

fn force(vm: &mut Vm, address: i64) -> Attempt<()> {
    let Some(index) = shared_at(vm, address) else { return Ok(()) };
    let Shared { file, ref region, .. } = vm.natives.files.maps.shared[index];
    synchronize(vm, &region.clone())?;
    Ok(vm.host.on_file(file, |file| fs::fdatasync(file))?)
}

fn shared_at(vm: &Vm, address: i64) -> Option<usize> {
    let holds = |map: &Shared| ((address - i64::from(map.address)) as usize) < map.in_step.len();
    vm.natives.files.maps.shared.iter().position(holds)
}

/// Puts into the file what the program has written to maps of the bytes that are about to be read or written. Gives
/// their region if any file is mapped.
pub fn before_access(vm: &mut Vm, file: File, position: Option<u64>, length: usize) -> Attempt<Option<Region>> {
    if vm.natives.files.maps.shared.is_empty() || !file.is_regular() {
        return Ok(None);
    }
    let position = position.map_or_else(|| vm.host.seek(file, SeekFrom::Current(0)), Ok)?;
    let region = Region::of(&vm.host.status(file)?, position, length);
    synchronize(vm, &region)?;
    Ok(Some(region))
}

/// As `before_access`, for a file that is about to be emptied by its name.
pub fn before_truncation(vm: &mut Vm, folder: File, path: &[u8]) -> Attempt<()> {
    if !vm.natives.files.maps.shared.is_empty()
        && let Ok(status) = vm.host.status_at(folder, path, AtFlags::empty())
    {
        synchronize(vm, &Region::of(&status, 0, usize::MAX))?;
    }
    Ok(())
}

/// Makes the file and all its maps agree on this region.
pub fn synchronize(vm: &mut Vm, region: &Region) -> Attempt<()> {
    let Vm { natives, heap, host, .. } = vm;
    let maps = &mut natives.files.maps.shared;
    for map in maps.iter() {
        let part = map.part_in(region);
        let memory = heap.bytes(map.address, map.in_step.len());
        for run in differences(memory, &map.in_step, part) {
            // The bytes in between may be another writer's, and the file may have been cut short.
            let (position, mut bytes) = (map.region.range.start + run.start as u64, vec![0; run.len()]);
            let length = host.read_fully(map.file, &mut bytes, position)?;
            for (byte, index) in bytes.iter_mut().zip(run).filter(|&(_, index)| memory[index] != map.in_step[index]) {
                *byte = memory[index];
            }
            host.write(map.file, &bytes[..length], Some(position))?;
        }
    }
    for map in maps {
        let part = map.part_in(region);
        let memory = &mut heap.bytes_mut(map.address, map.in_step.len())[part.clone()];
        let length = host.read_fully(map.file, memory, map.region.range.start + part.start as u64)?;
        memory[length..].fill(0);
        if *memory != map.in_step[part.clone()] {
            Arc::make_mut(&mut map.in_step)[part].copy_from_slice(memory);
        }
    }
    Ok(())
}

/// For each page of `part` where the two differ, the range from the first difference to the last.
fn differences(new: &[u8], old: &[u8], part: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let pages = part.clone().step_by(PAGE).map(move |start| start..part.end.min(start + PAGE));
    pages.filter(|page| new[page.clone()] != old[page.clone()]).filter_map(|page| {
        let differs = |&index: &usize| new[index] != old[index];
        Some(page.clone().find(differs)?..page.clone().rfind(differs)? + 1)
    })
}

impl Vm {
    /// Puts into their files what the program has written to maps, before another process may look.
    pub(crate) fn write_back_maps(&mut self) {
        for map in self.natives.files.maps.shared.clone() {
            // A process is not told of a failure to write its pages either.
            _ = synchronize(self, &map.region);
        }
    }
}

impl Region {
    fn of(status: &Status, position: u64, length: usize) -> Region {
        Region { identity: (status.device, status.inode), range: position..position.saturating_add(length as u64) }
    }
}

impl Shared {
    /// The offsets in this map that lie in the region.
    fn part_in(&self, region: &Region) -> Range<usize> {
        let Range { start, end } = self.region.range;
        let offset = |position: u64| (position.clamp(start, end) - start) as usize;
        if self.region.identity == region.identity {
            offset(region.range.start)..offset(region.range.end)
        } else {
            0..0
        }
    }
}

/// A buffer over the running JDK's `lib/modules`, or null for any other image.
fn map_image(vm: &mut Vm, args: &Args) -> Attempt {
    let is_ours = vm.config.java_home.join("lib/modules") == *vm.string_argument(args, 0)?;
    let Some(bytes) = vm.image().filter(|_| is_ours).map(|image| image.bytes()) else { return Ok(Ref::NULL.into()) };
    let length = bytes.len();
    let address = *vm.natives.files.maps.image.get_or_insert_with(|| vm.natives.mappings.add(bytes));
    Ok(vm.direct_buffer(address, length)?)
}
