//! The system calls that both of the JDK's implementations of sockets make.

use std::net::SocketAddr;

use bytes::Bytes;
use rustix::event::PollFlags;
use rustix::fs::FileType;
use rustix::io::Errno as OsError;
use rustix::net::addr::SocketAddrArg;
use rustix::net::{self, AddressFamily, RecvFlags, SendFlags, Shutdown, SocketFlags, SocketType, sockopt};

use super::addresses::Endpoint;
use super::options;
use crate::vm::Vm;
use crate::vm::host::{Errno, File, Interest};
use crate::vm::natives::attempt::{Attempt, Failure};
use crate::vm::natives::files::descriptors::Buffer;

pub const FLAGS: SocketFlags = SocketFlags::CLOEXEC.union(SocketFlags::NONBLOCK);

pub fn create(vm: &mut Vm, is_ipv6: bool, is_stream: bool, reuses_address: bool) -> Attempt<File> {
    let family = if is_ipv6 { AddressFamily::INET6 } else { AddressFamily::INET };
    let [file] = vm.host.create(FileType::Socket, || {
        let socket =
            net::socket_with(family, if is_stream { SocketType::STREAM } else { SocketType::DGRAM }, FLAGS, None)?;
        if is_ipv6 {
            sockopt::set_ipv6_v6only(&socket, false)?;
        }
        sockopt::set_socket_reuseaddr(&socket, reuses_address)?;
        Ok([socket])
    })?;
    if !is_stream {
        // It gets only the groups that it has joined itself. A kernel that lacks an option can do without it.
        let _ = options::set(vm, file, (libc::IPPROTO_IP, libc::IP_MULTICAST_ALL), 0);
        let _ = options::set(vm, file, (libc::IPPROTO_IPV6, libc::IPV6_MULTICAST_ALL), 0);
        let _ = options::set(vm, file, (libc::IPPROTO_IPV6, libc::IPV6_MULTICAST_HOPS), 1);
    }
    Ok(file)
}

pub fn bind(vm: &mut Vm, file: File, address: &impl SocketAddrArg) -> Attempt<()> {
    Ok(vm.host.on_file(file, |socket| net::bind(socket, address))?)
}

pub fn listen(vm: &mut Vm, file: File, backlog: i32) -> Attempt<()> {
    Ok(vm.host.on_file(file, |socket| net::listen(socket, backlog))?)
}

pub fn accept(vm: &mut Vm, file: File) -> Attempt<(File, Endpoint)> {
    let accepted = vm.host.derive(file, |listener| {
        loop {
            match net::acceptfrom_with(listener, FLAGS) {
                Err(OsError::CONNABORTED) => {}
                accepted => return accepted.and_then(|(socket, peer)| Ok((socket, Endpoint::from_system(peer)?))),
            }
        }
    });
    accepted.map_err(Failure::of(file, PollFlags::IN))
}

/// False if it is under way.
pub fn connect(vm: &mut Vm, file: File, address: &impl SocketAddrArg) -> Attempt<bool> {
    Ok(vm.host.on_file(file, |socket| match net::connect(socket, address) {
        Err(OsError::INPROGRESS | OsError::ALREADY) => Ok(false),
        connected => connected.map(|()| true),
    })?)
}

/// Is blocked while the connection is under way.
pub fn finish_connecting(vm: &mut Vm, file: File) -> Attempt<()> {
    let events = ready(vm, file, PollFlags::OUT)?;
    take_error(vm, file)?;
    if events.contains(PollFlags::HUP) { Err(OsError::NOTCONN.into()) } else { Ok(()) }
}

pub fn take_error(vm: &mut Vm, file: File) -> Attempt<()> {
    Ok(vm.host.on_file(file, |socket| sockopt::socket_error(socket)?)?)
}

pub fn disconnect(vm: &mut Vm, file: File) -> Attempt<()> {
    Ok(vm.host.on_file(file, |socket| net::connect_unspec(socket))?)
}

/// Is blocked until the file is ready.
pub fn ready(vm: &mut Vm, file: File, wanted: PollFlags) -> Attempt<PollFlags> {
    let events = vm.host.poll(&[Interest(file, wanted)])[0];
    if events.is_empty() { Err(Failure::blocked(file, wanted)) } else { Ok(events) }
}

pub fn shut_down(vm: &mut Vm, file: File, how: i32) -> Attempt<()> {
    let how = [Shutdown::Read, Shutdown::Write].get(how as usize).copied().unwrap_or(Shutdown::Both);
    Ok(vm.host.on_file(file, |socket| match net::shutdown(socket, how) {
        Err(OsError::NOTCONN) => Ok(()),
        done => done,
    })?)
}

pub fn local(vm: &mut Vm, file: File) -> Attempt<Endpoint> {
    Ok(vm.host.on_file(file, |socket| Endpoint::from_system(Some(net::getsockname(socket)?)))?)
}

pub fn remote(vm: &mut Vm, file: File) -> Attempt<Endpoint> {
    Ok(vm.host.on_file(file, |socket| Endpoint::from_system(net::getpeername(socket)?))?)
}

pub fn available(vm: &mut Vm, file: File) -> Attempt<i32> {
    Ok(vm.host.on_file(file, |socket| rustix::io::ioctl_fionread(socket))? as i32)
}

pub fn send_urgent(vm: &mut Vm, file: File, byte: i32) -> Attempt<i32> {
    let sent = vm.host.on_file(file, |socket| net::send(socket, &[byte as u8], SendFlags::OOB));
    Ok(sent.map_err(Failure::of(file, PollFlags::OUT))? as i32)
}

/// Sends a datagram, to the socket's peer if there is no target.
pub fn send(vm: &mut Vm, file: File, buffer: Buffer, target: Option<SocketAddr>) -> Attempt<i32> {
    let bytes = vm.memory(buffer.address, buffer.length)?.to_vec();
    let sent = vm.host.on_file(file, |socket| match target {
        Some(target) => net::sendto(socket, &bytes, SendFlags::empty(), &target),
        None => net::send(socket, &bytes, SendFlags::empty()),
    });
    Ok(sent.map_err(Failure::of(file, PollFlags::OUT))? as i32)
}

/// Gives the datagram's length, as far as the buffer goes, and its sender.
pub fn receive(vm: &mut Vm, file: File, buffer: Buffer, flags: RecvFlags) -> Attempt<(i32, Endpoint)> {
    const LARGEST_DATAGRAM: usize = 64 << 10;
    let received: Result<(Bytes, _), Errno> = vm.host.on_file(file, |socket| {
        let mut bytes = vec![0; buffer.length.min(LARGEST_DATAGRAM)];
        let (count, _, sender) = net::recvfrom(socket, &mut bytes[..], flags)?;
        bytes.truncate(count);
        Ok((bytes.into(), Endpoint::from_system(sender)?))
    });
    let (bytes, sender) = received.map_err(Failure::of(file, PollFlags::IN))?;
    vm.memory_mut(buffer.address, bytes.len())?.copy_from_slice(&bytes);
    Ok((bytes.len() as i32, sender))
}
