//! Socket options, and multicast groups.

use std::net::IpAddr;
use std::os::fd::AsRawFd;

use libc::{IPPROTO_IP, IPPROTO_IPV6, IPPROTO_TCP, SOL_SOCKET};
use rustix::io::Errno as OsError;

use crate::vm::Vm;
use crate::vm::host::{File, os_error};
use crate::vm::natives::Args;
use crate::vm::natives::attempt::{Attempt, Call, NOTHING, name_of, void};
use crate::vm::natives::files::descriptors;

/// A level and a name.
pub type Key = (i32, i32);

pub const LINGER: Key = (SOL_SOCKET, libc::SO_LINGER);
pub const SEND_BUFFER: Key = (SOL_SOCKET, libc::SO_SNDBUF);
pub const RECEIVE_BUFFER: Key = (SOL_SOCKET, libc::SO_RCVBUF);
pub const TYPE_OF_SERVICE: Key = (IPPROTO_IP, libc::IP_TOS);
pub const TRAFFIC_CLASS: Key = (IPPROTO_IPV6, libc::IPV6_TCLASS);
pub const INTERFACE4: Key = (IPPROTO_IP, libc::IP_MULTICAST_IF);
pub const INTERFACE6: Key = (IPPROTO_IPV6, libc::IPV6_MULTICAST_IF);

/// A negative time stands for no lingering.
pub fn set(vm: &mut Vm, file: File, key: Key, value: i32) -> Attempt<()> {
    match key {
        LINGER => set_words(vm, file, key, &[(value >= 0).into(), value.max(0)]),
        _ => set_words(vm, file, key, &[value]),
    }
}

pub fn get(vm: &mut Vm, file: File, key: Key) -> Attempt<i32> {
    Ok(match (key, get_words(vm, file, key)?) {
        (LINGER, [0, ..]) => -1,
        (LINGER, [_, seconds, _]) => seconds,
        (_, [value, ..]) => value,
    })
}

/// As `set`, within what Java allows.
pub fn set_converted(vm: &mut Vm, file: File, key: Key, value: i32) -> Attempt<()> {
    const SMALLEST_RECEIVE_BUFFER: i32 = 1024;
    const SERVICE_AND_PRECEDENCE: i32 = 0xFE;
    match key {
        RECEIVE_BUFFER => set(vm, file, key, value.max(SMALLEST_RECEIVE_BUFFER)),
        TYPE_OF_SERVICE => set(vm, file, key, value & SERVICE_AND_PRECEDENCE),
        _ => set(vm, file, key, value),
    }
}

/// As `get`, without the half of a buffer that Linux adds for itself.
pub fn get_converted(vm: &mut Vm, file: File, key: Key) -> Attempt<i32> {
    Ok(get(vm, file, key)? / if matches!(key, SEND_BUFFER | RECEIVE_BUFFER) { 2 } else { 1 })
}

/// Java names options by number, which no safe interface takes.
pub fn set_words(vm: &mut Vm, file: File, (level, name): Key, words: &[i32]) -> Attempt<()> {
    Ok(vm.host.on_file(file, |socket| {
        // SAFETY: the kernel reads no more than the slice.
        check(unsafe {
            libc::setsockopt(socket.as_raw_fd(), level, name, words.as_ptr().cast(), size_of_val(words) as u32)
        })
    })?)
}

fn get_words(vm: &mut Vm, file: File, (level, name): Key) -> Attempt<[i32; 3]> {
    Ok(vm.host.on_file(file, |socket| {
        let mut words = [0; 3];
        let mut size = size_of_val(&words) as u32;
        // SAFETY: the kernel writes no more than `size` bytes, and any bytes make an `i32`.
        check(unsafe { libc::getsockopt(socket.as_raw_fd(), level, name, words.as_mut_ptr().cast(), &mut size) })?;
        Ok(words)
    })?)
}

fn check(result: i32) -> Result<(), OsError> {
    if result == 0 { Ok(()) } else { Err(os_error(std::io::Error::last_os_error())) }
}

/// An address as it lies in a C structure.
pub fn words_of(ip: IpAddr) -> Vec<i32> {
    match ip {
        IpAddr::V4(ip) => vec![i32::from_ne_bytes(ip.octets())],
        IpAddr::V6(ip) => ip.octets().as_chunks().0.iter().copied().map(i32::from_ne_bytes).collect(),
    }
}

/// Joins or leaves a group, on the interface of this index.
pub fn set_membership(vm: &mut Vm, file: File, joins: bool, group: IpAddr, index: i32) -> Attempt<()> {
    let (key, interface) = match (group, joins) {
        (IpAddr::V4(_), true) => ((IPPROTO_IP, libc::IP_ADD_MEMBERSHIP), &[0, index][..]),
        (IpAddr::V4(_), false) => ((IPPROTO_IP, libc::IP_DROP_MEMBERSHIP), &[0, index][..]),
        (IpAddr::V6(_), true) => ((IPPROTO_IPV6, libc::IPV6_ADD_MEMBERSHIP), &[index][..]),
        (IpAddr::V6(_), false) => ((IPPROTO_IPV6, libc::IPV6_DROP_MEMBERSHIP), &[index][..]),
    };
    set_words(vm, file, key, &[&words_of(group), interface].concat())
}

/// `struct group_source_req`, for IPv6.
pub fn group_and_source(index: i32, group: IpAddr, source: IpAddr) -> Vec<i32> {
    let mut words = vec![0; size_of::<libc::group_source_req>() / 4];
    let [low, high] = (libc::AF_INET6 as u16).to_ne_bytes();
    words[0] = index;
    let places = [
        std::mem::offset_of!(libc::group_source_req, gsr_group),
        std::mem::offset_of!(libc::group_source_req, gsr_source),
    ];
    for (offset, ip) in places.into_iter().zip([group, source]) {
        let address = [vec![i32::from_ne_bytes([low, high, 0, 0]), 0], words_of(ip)].concat();
        words[offset / 4..][..address.len()].copy_from_slice(&address);
    }
    words
}

/// `jdk.net.ExtendedSocketOptions`.
pub fn find_extended(method: &str) -> Option<Call> {
    Some(match method {
        // Flows are Solaris's.
        "init" | "flowSupported" => NOTHING,
        "keepAliveOptionsSupported" | "quickAckSupported" | "incomingNapiIdSupported" => |_, _| Ok(true.into()),
        "getSoPeerCred" => |vm, args| {
            let [_, user, group] = get_words(vm, descriptors::file(vm, args.get(0))?, (SOL_SOCKET, libc::SO_PEERCRED))?;
            Ok((i64::from(user) << 32 | i64::from(group.cast_unsigned())).into())
        },
        "getIpDontFragment" => |vm, args| {
            let value = get(vm, descriptors::file(vm, args.get(0))?, path_discovery(args.get(1)))?;
            Ok((value == libc::IP_PMTUDISC_DO).into())
        },
        "setIpDontFragment" => |vm, args| {
            let value = if args.get(1) { libc::IP_PMTUDISC_DO } else { libc::IP_PMTUDISC_DONT };
            void(set(vm, descriptors::file(vm, args.get(0))?, path_discovery(args.get(2)), value))
        },
        _ if extended_key(method).is_none() => return None,
        _ => access_extended,
    })
}

fn path_discovery(is_ipv6: bool) -> Key {
    if is_ipv6 { (IPPROTO_IPV6, libc::IPV6_MTU_DISCOVER) } else { (IPPROTO_IP, libc::IP_MTU_DISCOVER) }
}

/// For the name of a getter or a setter.
fn extended_key(method: &str) -> Option<Key> {
    Some(match method.get(3..)?.trim_end_matches('0') {
        "TcpKeepAliveTime" => (IPPROTO_TCP, libc::TCP_KEEPIDLE),
        "TcpKeepAliveIntvl" => (IPPROTO_TCP, libc::TCP_KEEPINTVL),
        "TcpKeepAliveProbes" | "TcpkeepAliveProbes" => (IPPROTO_TCP, libc::TCP_KEEPCNT),
        "QuickAck" => (IPPROTO_TCP, libc::TCP_QUICKACK),
        "IncomingNapiId" => (SOL_SOCKET, libc::SO_INCOMING_NAPI_ID),
        _ => return None,
    })
}

fn access_extended(vm: &mut Vm, args: &Args) -> Attempt {
    let name = name_of(vm, args);
    let key = extended_key(name.method).ok_or(OsError::NOPROTOOPT)?;
    let file =
        descriptors::file(vm, if name.descriptor.starts_with("(I") { args.get(0) } else { vm.get(args.get(0), "fd") })?;
    if args.count == 1 { Ok(get(vm, file, key)?.into()) } else { void(set(vm, file, key, args.get(1))) }
}
