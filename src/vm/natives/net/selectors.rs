//! Selectors and pollers, and the pipes and counters that wake them.
//!
//! An epoll descriptor is a real one. A thread that finds it empty waits for it to be readable, like any other.

use rustix::buffer::spare_capacity;
use rustix::event::epoll::{self, EventData, EventFlags};
use rustix::event::{EventfdFlags, PollFlags, Timespec, eventfd};
use rustix::fs::FileType;

use crate::vm::Vm;
use crate::vm::host::{File, Interest};
use crate::vm::natives::Args;
use crate::vm::natives::attempt::{Attempt, Call, Failure, NOTHING, persist_for, void};
use crate::vm::natives::files::channels::UNAVAILABLE;
use crate::vm::natives::files::descriptors;
use crate::vm::value::Slot;

/// As Java is told of it: the events, and then the descriptor's number.
type Event = [u32; 2];

pub fn find(class: &str, method: &str) -> Option<Call> {
    const WRAPPER: &str = "EPollArrayWrapper";
    Some(match (class, method) {
        ("EPoll", "eventSize") | (WRAPPER, "sizeofEPollEvent") => |_, _| Ok((size_of::<Event>() as u32).into()),
        ("EPoll", "eventsOffset") => |_, _| Ok(0.into()),
        ("EPoll", "dataOffset") | (WRAPPER, "offsetofData") => |_, _| Ok((size_of::<u32>() as u32).into()),
        (WRAPPER, "init") => NOTHING,
        ("EPoll" | WRAPPER, "create" | "epollCreate") => |vm, _| {
            let [file] = vm.host.create(FileType::Unknown, || Ok([epoll::create(epoll::CreateFlags::CLOEXEC)?]))?;
            Ok(descriptors::add(vm, file).into())
        },
        ("EPoll", "ctl" | "epollCtl") => |vm, args| match control(vm, args) {
            Err(Failure::Os(errno)) => Ok(errno.0.into()),
            done => done,
        },
        (WRAPPER, "epollCtl") => |vm, args| match control(vm, args) {
            // The channel has been closed since its update was queued.
            Err(Failure::Os(errno)) if matches!(errno.0, libc::EBADF | libc::ENOENT | libc::EPERM) => Ok(Slot::VOID),
            done => done,
        },
        ("EPoll", "wait" | "epollWait") => |vm, args| {
            let millis = if args.count > 3 { args.get::<i32>(3) } else { -1 };
            let take = |vm: &mut Vm, args: &Args| take_events(vm, args.get(0), args.get(1), args.get(2));
            persist_for(vm, args, millis.into(), take, NOTHING)
        },
        (WRAPPER, "epollWait") => |vm, args| {
            let take = |vm: &mut Vm, args: &Args| take_events(vm, args.get(3), args.get(0), args.get(1));
            persist_for(vm, args, args.get(2), take, NOTHING)
        },
        ("PollSelectorImpl", "poll") => |vm, args| persist_for(vm, args, args.get::<i32>(2).into(), poll, NOTHING),
        ("PollArrayWrapper", "poll") => |vm, args| persist_for(vm, args, args.get(2), poll, NOTHING),

        ("IOUtil", "makePipe") => |vm, args| {
            let [reader, writer] = vm.host.pipe()?.map(|file| descriptors::add(vm, file));
            [reader, writer].into_iter().try_for_each(|number| descriptors::set_blocking(vm, number, args.get(0)))?;
            Ok((i64::from(reader) << 32 | i64::from(writer)).into())
        },
        ("EPollPort", "socketpair") => socket_pair,
        ("EventFD", "eventfd") => |vm, _| {
            let flags = EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK;
            let [file] = vm.host.create(FileType::Unknown, || Ok([eventfd(0, flags)?]))?;
            Ok(descriptors::add(vm, file).into())
        },
        ("EventFD", "set") => |vm, args| write(vm, args, &1_u64.to_ne_bytes()),
        ("IOUtil", "write1") => |vm, args| write(vm, args, &[args.get::<i32>(1) as u8]),
        (WRAPPER | "PollArrayWrapper" | "EPollPort", "interrupt") => |vm, args| write(vm, args, &[1]),
        ("IOUtil" | "EPollPort", "drain1") => |vm, args| Ok((read(vm, args, &mut [0])? as u32).into()),
        ("IOUtil", "drain") => |vm, args| {
            let (mut bytes, mut has_read) = ([0; 128], false);
            while read(vm, args, &mut bytes)? > 0 {
                has_read = true;
            }
            Ok(has_read.into())
        },
        ("EPollPort", "close") => |vm, args| void(descriptors::close(vm, args.get(0))),
        _ => return None,
    })
}

/// Puts the numbers into the array that is the first argument.
pub fn socket_pair(vm: &mut Vm, args: &Args) -> Attempt {
    let array = vm.non_null(args, 0)?;
    for (index, file) in (0..).zip(descriptors::socket_pair(vm)?) {
        let number = descriptors::add(vm, file);
        vm.heap.set_element(array, index, number.cast_unsigned());
    }
    Ok(Slot::VOID)
}

fn write(vm: &mut Vm, args: &Args, bytes: &[u8]) -> Attempt {
    match descriptors::write(vm, descriptors::file(vm, args.get(0))?, bytes, None) {
        Err(Failure::Blocked(_)) if !descriptors::is_blocking(vm, args.get(0)) => Ok(UNAVAILABLE.into()),
        count => Ok((count? as u32).into()),
    }
}

fn read(vm: &mut Vm, args: &Args, bytes: &mut [u8]) -> Attempt<usize> {
    match descriptors::read_bytes(vm, descriptors::file(vm, args.get(0))?, bytes, None) {
        Err(Failure::Blocked(_)) if !descriptors::is_blocking(vm, args.get(0)) => Ok(0),
        count => count,
    }
}

fn control(vm: &mut Vm, args: &Args) -> Attempt {
    let files = [descriptors::file(vm, args.get(0))?, descriptors::file(vm, args.get(2))?];
    let (data, events) = (EventData::new_u64(args.get::<u32>(2).into()), EventFlags::from_bits_retain(args.get(3)));
    void(vm.host.on_files(files, |[set, member]| match args.get(1) {
        libc::EPOLL_CTL_ADD => epoll::add(set, member, data, events),
        libc::EPOLL_CTL_MOD => epoll::modify(set, member, data, events),
        _ => epoll::delete(set, member),
    }))
}

fn take_events(vm: &mut Vm, number: i32, address: i64, most: u32) -> Attempt {
    let file = descriptors::file(vm, number)?;
    let events: Vec<Event> = vm.host.on_file(file, |set| {
        let mut events = Vec::with_capacity(most as usize);
        epoll::wait(set, spare_capacity(&mut events), Some(&Timespec::default()))?;
        Ok(events.into_iter().map(|epoll::Event { flags, data, .. }| [flags.bits(), data.u64() as u32]).collect())
    })?;
    if events.is_empty() {
        return Err(Failure::blocked(file, PollFlags::IN));
    }
    let bytes = Vec::from_iter(events.as_flattened().iter().flat_map(|word| word.to_ne_bytes()));
    vm.memory_mut(address, bytes.len())?.copy_from_slice(&bytes);
    Ok((events.len() as u32).into())
}

/// On an array of `struct pollfd`.
fn poll(vm: &mut Vm, args: &Args) -> Attempt {
    const SIZE: usize = size_of::<libc::pollfd>();
    const ANSWER: usize = std::mem::offset_of!(libc::pollfd, revents);
    const NOT_OPEN: File = File::Opened { key: usize::MAX, kind: FileType::Unknown };
    let (address, size) = (args.get(0), args.get::<u32>(1) as usize * SIZE);
    let interest = |&[a, b, c, d, e, f, ..]: &[u8; SIZE]| {
        let file = descriptors::file(vm, i32::from_ne_bytes([a, b, c, d])).unwrap_or(NOT_OPEN);
        Interest(file, PollFlags::from_bits_retain(u16::from_ne_bytes([e, f])))
    };
    let interests = Vec::from_iter(vm.memory(address, size)?.as_chunks().0.iter().map(interest));
    let answers = vm.host.poll(&interests);
    for (entry, events) in vm.memory_mut(address, size)?.chunks_mut(SIZE).zip(&answers) {
        entry[ANSWER..].copy_from_slice(&events.bits().to_ne_bytes());
    }
    match answers.iter().filter(|events| !events.is_empty()).count() {
        0 => Err(Failure::Blocked(interests)),
        count => Ok((count as u32).into()),
    }
}
