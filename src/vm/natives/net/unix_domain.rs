//! Unix domain sockets, whose addresses are paths.

use rustix::event::PollFlags;
use rustix::fs::FileType;
use rustix::net::{self, AddressFamily, SocketAddrAny, SocketAddrUnix, SocketType};

use super::channels::{DONE, hand_over_accepted};
use super::{SOCKET_EXCEPTION, sockets};
use crate::vm::Vm;
use crate::vm::host::Errno;
use crate::vm::natives::Args;
use crate::vm::natives::attempt::{Attempt, Call, Failure, void};
use crate::vm::natives::files::channels::{file, number, once};
use crate::vm::natives::files::descriptors;

pub fn find(method: &str) -> Option<Call> {
    Some(match method {
        "init" => |_, _| Ok(true.into()),
        "socket" => |vm, _| {
            let socket = || Ok([net::socket_with(AddressFamily::UNIX, SocketType::STREAM, sockets::FLAGS, None)?]);
            let [file] = vm.host.create(FileType::Socket, socket)?;
            Ok(descriptors::add(vm, file).into())
        },
        "bind" => |vm, args| void(sockets::bind(vm, file(vm, args)?, &address(vm, args)?)),
        "connect" => |vm, args| match sockets::connect(vm, file(vm, args)?, &address(vm, args)?) {
            // The listener's queue is full, and nothing tells when it has room.
            Err(Failure::Os(Errno::WOULD_BLOCK)) if descriptors::is_blocking(vm, number(vm, args)) => {
                Err(descriptors::try_again_soon(vm).into())
            }
            connected => connected.map(|_| DONE.into()),
        },
        "accept" => |vm, args| once(vm, args, accept),
        "localAddress" => |vm, args| {
            let file = file(vm, args)?;
            let path = vm.host.on_file(file, |socket| Ok(path_of(Some(net::getsockname(socket)?))))?;
            Ok(vm.new_byte_array(&path).into())
        },
        _ => return None,
    })
}

fn address(vm: &Vm, args: &Args) -> Attempt<SocketAddrUnix> {
    const LONGEST: usize = 106;
    let path = vm.heap.byte_array(vm.non_null(args, 1)?);
    if path.len() > LONGEST {
        return Err(vm.error(SOCKET_EXCEPTION, "Unix domain path too long").into());
    }
    Ok(SocketAddrUnix::new(path)?)
}

/// Empty for a socket that has no name.
fn path_of(address: Option<SocketAddrAny>) -> Vec<u8> {
    let address = address.and_then(|address| SocketAddrUnix::try_from(address).ok());
    address.and_then(|address| address.path_bytes().map(Vec::from)).unwrap_or_default()
}

fn accept(vm: &mut Vm, args: &Args) -> Attempt {
    let file = file(vm, args)?;
    let accepted = vm.host.derive(file, |listener| {
        net::acceptfrom_with(listener, sockets::FLAGS).map(|(socket, peer)| (socket, path_of(peer)))
    });
    let (socket, peer) = accepted.map_err(Failure::of(file, PollFlags::IN))?;
    let peer = vm.new_byte_array(&peer);
    hand_over_accepted(vm, args, socket, peer)
}
