//! `DatagramChannel`. From JDK 15 on, it passes addresses in memory that is laid out as we say.

use std::net::{IpAddr, SocketAddr};

use rustix::io::Errno as OsError;
use rustix::net::RecvFlags;

use super::addresses::{Endpoint, SocketAddresses};
use super::{has_ipv6, sockets};
use crate::vm::Vm;
use crate::vm::natives::attempt::{Attempt, Call, Failure, stem, void};
use crate::vm::natives::files::channels::{file, once, once_on};
use crate::vm::natives::files::descriptors::{self, Buffer};
use crate::vm::natives::{Args, Name};

/// The offsets in an address, which starts with its family.
const PORT: usize = 2;
const FLOW: usize = 4;
const SCOPE: usize = 8;
const IP: usize = 12;
const SIZE4: usize = IP + 4;
const SIZE6: usize = IP + 16;

pub fn find(name: Name) -> Option<Call> {
    let has_objects = name.descriptor.contains("InetAddress") || name.descriptor.ends_with("JIZ)I");
    Some(match stem(name) {
        "disconnect" => |vm, args| void(sockets::disconnect(vm, file(vm, args)?)),
        "receive" if has_objects => |vm, args| once(vm, args, receive_with_object),
        "receive" => |vm, args| once(vm, args, receive_with_memory),
        "send" if has_objects => |vm, args| once_on(vm, args, vm.get(args.get(1), "fd"), send_to_object),
        "send" => |vm, args| once(vm, args, send_to_memory),

        "AFINET" => |_, _| Ok(libc::AF_INET.into()),
        "AFINET6" => |_, _| Ok(libc::AF_INET6.into()),
        "offsetFamily" => offset::<0>,
        "sizeofFamily" | "offsetSin4Port" | "offsetSin6Port" => offset::<PORT>,
        "offsetSin6FlowInfo" => offset::<FLOW>,
        "offsetSin6ScopeId" => offset::<SCOPE>,
        "offsetSin4Addr" | "offsetSin6Addr" => offset::<IP>,
        "sizeofSockAddr4" => offset::<SIZE4>,
        "sizeofSockAddr6" => offset::<SIZE6>,
        _ => return None,
    })
}

fn offset<const BYTES: usize>(_: &mut Vm, _: &Args) -> Attempt {
    Ok((BYTES as u32).into())
}

fn receive(vm: &mut Vm, args: &Args) -> Attempt<(i32, Endpoint)> {
    let (buffer, is_connected) = (Buffer::new(args.get::<i64>(1), args.get(2)), args.counted_back::<bool>(0));
    loop {
        match sockets::receive(vm, file(vm, args)?, buffer, RecvFlags::empty()) {
            // It is about a peer that the channel no longer has.
            Err(Failure::Os(errno)) if errno == OsError::CONNREFUSED.into() && !is_connected => {}
            received => return received,
        }
    }
}

fn receive_with_object(vm: &mut Vm, args: &Args) -> Attempt {
    let addresses = SocketAddresses::get(vm)?;
    let (count, sender) = receive(vm, args)?;
    let sender = addresses.make(vm, sender);
    vm.set(args.this, "sender", sender);
    Ok(count.into())
}

fn receive_with_memory(vm: &mut Vm, args: &Args) -> Attempt {
    let (count, sender) = receive(vm, args)?;
    let (family, ip) = match sender.ip {
        IpAddr::V4(ip) => (libc::AF_INET, ip.octets().to_vec()),
        IpAddr::V6(ip) => (libc::AF_INET6, ip.octets().to_vec()),
    };
    let family = (family as u16).to_ne_bytes();
    let bytes =
        [&family[..], &sender.port.to_be_bytes(), &[0; SCOPE - FLOW], &sender.scope.to_ne_bytes(), &ip].concat();
    vm.memory_mut(args.get(3), bytes.len())?.copy_from_slice(&bytes);
    Ok(count.into())
}

fn send_to_object(vm: &mut Vm, args: &Args) -> Attempt {
    let is_ipv6 = args.get(0) && has_ipv6(vm);
    let target = Endpoint::of(vm, args.get(4), args.get(5))?.for_socket(vm, is_ipv6)?;
    let buffer = Buffer::new(args.get::<i64>(2), args.get(3));
    Ok(sockets::send(vm, descriptors::file_of(vm, args.get(1))?, buffer, Some(target))?.into())
}

fn send_to_memory(vm: &mut Vm, args: &Args) -> Attempt {
    let (target, buffer) = (read_address(vm, args.get(3))?, Buffer::new(args.get::<i64>(1), args.get(2)));
    Ok(sockets::send(vm, file(vm, args)?, buffer, Some(target))?.into())
}

fn read_address(vm: &Vm, address: i64) -> Attempt<SocketAddr> {
    fn at<const N: usize>(bytes: &[u8], offset: usize) -> [u8; N] {
        std::array::from_fn(|index| bytes[offset + index])
    }
    let bytes = vm.memory(address, SIZE6)?;
    let is_ipv6 = i32::from(u16::from_ne_bytes(at(bytes, 0))) == libc::AF_INET6;
    let ip = if is_ipv6 { at::<16>(bytes, IP).into() } else { at::<4>(bytes, IP).into() };
    let (port, scope) = (u16::from_be_bytes(at(bytes, PORT)), u32::from_ne_bytes(at(bytes, SCOPE)));
    Endpoint { ip, port, scope }.for_socket(vm, is_ipv6)
}
