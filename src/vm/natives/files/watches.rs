//! `WatchService`, on inotify.

use std::mem::offset_of;

use libc::inotify_event as Event;
use rustix::event::PollFlags;
use rustix::fs::FileType;
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

use super::unix_calls::{on_file, on_file_and_name};
use super::{Call, Failure, Name, descriptors, void};
use crate::classfile::descriptor::Kind;
use crate::vm::host::Interest;
use crate::vm::ids::ClassId;
use crate::vm::natives::net::socket_pair;

pub fn find(name: Name) -> Option<Call> {
    Some(match name.method {
        "eventSize" => |_, _| Ok((size_of::<Event>() as u32).into()),
        "eventOffsets" => |vm, _| {
            let offsets = [
                offset_of!(Event, wd),
                offset_of!(Event, mask),
                offset_of!(Event, cookie),
                offset_of!(Event, len),
                size_of::<Event>(),
            ];
            Ok(vm.array_of(ClassId::primitive(Kind::Int), &offsets.map(|offset| offset as u32)).into())
        },
        "inotifyInit" => |vm, _| {
            let flags = CreateFlags::CLOEXEC | CreateFlags::NONBLOCK;
            let [file] = vm.host.create(FileType::Unknown, || Ok([inotify::init(flags)?]))?;
            Ok(descriptors::add(vm, file).into())
        },
        "inotifyAddWatch" => |vm, args| {
            let flags = WatchFlags::from_bits_retain(args.get(2));
            Ok(on_file_and_name(vm, args, |file, path| inotify::add_watch(file, path, flags))?.into())
        },
        "inotifyRmWatch" => |vm, args| void(on_file(vm, args, |file| inotify::remove_watch(file, args.get(1)))),
        "configureBlocking" => |vm, args| void(descriptors::set_blocking(vm, args.get(0), args.get(1))),
        "socketpair" => socket_pair,
        "poll" => |vm, args| {
            let files = [descriptors::file(vm, args.get(0))?, descriptors::file(vm, args.get(1))?];
            let interests = files.map(|file| Interest(file, PollFlags::IN));
            match vm.host.poll(&interests).iter().filter(|events| !events.is_empty()).count() {
                0 => Err(Failure::Blocked(interests.into())),
                count => Ok((count as u32).into()),
            }
        },
        _ => return None,
    })
}
