//! `DatagramSocket` and `MulticastSocket` until JDK 14.

use std::net::{IpAddr, Ipv4Addr};

use libc::{IPPROTO_IP, IPPROTO_IPV6};
use rustix::net::RecvFlags;

use super::addresses::{Addresses, Endpoint, IPV4};
use super::options::{self, Key};
use super::plain_sockets::{self as plain, SO_BINDADDR, own_file};
use super::{SOCKET_EXCEPTION, TIMEOUT, has_ipv6, interfaces, sockets};
use crate::classfile::descriptor::Kind;
use crate::vm::Vm;
use crate::vm::host::File;
use crate::vm::natives::Args;
use crate::vm::natives::attempt::{Attempt, Call, NOTHING, persist_for, void};
use crate::vm::natives::files::descriptors::Buffer;
use crate::vm::value::{Ref, Slot};

/// From `SocketOptions`. The interface is given by an address, or by a `NetworkInterface`.
const IP_MULTICAST_IF: i32 = 0x10;
const IP_MULTICAST_IF2: i32 = 0x1F;
/// True turns it off.
const IP_MULTICAST_LOOP: i32 = 0x12;

/// For IPv4 and for IPv6.
const TIME_TO_LIVE: [Key; 2] = [(IPPROTO_IP, libc::IP_MULTICAST_TTL), (IPPROTO_IPV6, libc::IPV6_MULTICAST_HOPS)];
const LOOP: [Key; 2] = [(IPPROTO_IP, libc::IP_MULTICAST_LOOP), (IPPROTO_IPV6, libc::IPV6_MULTICAST_LOOP)];

pub fn find(method: &str) -> Option<Call> {
    Some(match method {
        "init" => NOTHING,
        "isReusePortAvailable" => |_, _| Ok(true.into()),
        "datagramSocketCreate" => |vm, args| {
            let file = plain::create(vm, args, false, false)?;
            void(options::set(vm, file, (libc::SOL_SOCKET, libc::SO_BROADCAST), 1))
        },
        "datagramSocketClose" => |vm, args| plain::close(vm, args, false),
        "bind" => |vm, args| {
            let port = plain::bind(vm, args, args.get(1), args.get(0))?;
            vm.set(args.this, "localPort", port);
            Ok(Slot::VOID)
        },
        "connect" => |vm, args| {
            let address = plain::socket_address(vm, args.get(0), args.get(1))?;
            void(sockets::connect(vm, own_file(vm, args)?, &address))
        },
        "disconnect" => disconnect,
        "dataAvailable" => |vm, args| Ok(sockets::available(vm, own_file(vm, args)?)?.into()),
        "send" => send,
        "receive" => |vm, args| in_time(vm, args, |vm, args| receive(vm, args, RecvFlags::empty())),
        "peekData" => |vm, args| in_time(vm, args, |vm, args| receive(vm, args, RecvFlags::PEEK)),
        "peek" => |vm, args| in_time(vm, args, peek_at_sender),
        "join" => |vm, args| set_membership(vm, args, true),
        "leave" => |vm, args| set_membership(vm, args, false),
        "setTimeToLive" | "setTTL" => |vm, args| set_both(vm, args, TIME_TO_LIVE, args.get::<i32>(0) & 0xFF),
        "getTimeToLive" => |vm, args| Ok(options::get(vm, own_file(vm, args)?, TIME_TO_LIVE[0])?.into()),
        "getTTL" => |vm, args| Ok((options::get(vm, own_file(vm, args)?, TIME_TO_LIVE[0])? as i8).into()),
        "socketSetOption" => |vm, args| match (args.get(0), vm.get::<i32>(args.get(1), "value")) {
            (IP_MULTICAST_IF | IP_MULTICAST_IF2, _) => set_interface(vm, args),
            (IP_MULTICAST_LOOP, is_off) => set_both(vm, args, LOOP, (is_off == 0).into()),
            (_, value) => plain::set_option(vm, args, value),
        },
        "socketGetOption" => get_option,
        _ => return None,
    })
}

fn in_time(vm: &mut Vm, args: &Args, call: Call) -> Attempt {
    let millis = plain::time_limit(vm.get(args.this, "timeout"));
    persist_for(vm, args, millis, call, |vm, _| Err(vm.error(TIMEOUT, "Receive timed out").into()))
}

/// Linux takes back a port that it chose, so it is bound again.
fn disconnect(vm: &mut Vm, args: &Args) -> Attempt {
    let (file, is_ipv6) = (own_file(vm, args)?, has_ipv6(vm));
    sockets::disconnect(vm, file)?;
    let local = sockets::local(vm, file)?;
    if local.port == 0 {
        sockets::bind(vm, file, &Endpoint { port: vm.get(args.this, "localPort"), ..local }.for_socket(vm, is_ipv6)?)?;
    }
    Ok(Slot::VOID)
}

fn buffer_of(vm: &Vm, packet: Ref, length: &str) -> Attempt<Buffer> {
    Buffer::in_array(vm, vm.get(packet, "buf"), vm.get(packet, "offset"), vm.get(packet, length))
}

fn send(vm: &mut Vm, args: &Args) -> Attempt {
    let (file, packet) = (own_file(vm, args)?, vm.non_null(args, 0)?);
    let target = match vm.get(args.this, "connected") {
        true => None,
        false => Some(plain::socket_address(vm, vm.get(packet, "address"), vm.get(packet, "port"))?),
    };
    void(sockets::send(vm, file, buffer_of(vm, packet, "length")?, target))
}

/// Gives the sender's port.
fn receive(vm: &mut Vm, args: &Args, flags: RecvFlags) -> Attempt {
    let (addresses, packet) = (Addresses::get(vm)?, vm.non_null(args, 0)?);
    let (count, sender) = sockets::receive(vm, own_file(vm, args)?, buffer_of(vm, packet, "bufLength")?, flags)?;
    let address = addresses.make(vm, sender);
    vm.set(packet, "address", address);
    vm.set(packet, "port", sender.port);
    vm.set(packet, "length", count);
    Ok(sender.port.into())
}

/// It can tell only of IPv4.
fn peek_at_sender(vm: &mut Vm, args: &Args) -> Attempt {
    let (_, sender) = sockets::receive(vm, own_file(vm, args)?, Buffer::new(0, 0), RecvFlags::PEEK)?;
    if let IpAddr::V4(ip) = sender.ip.to_canonical() {
        vm.set(vm.get(args.get(0), "holder"), "address", ip.to_bits());
    }
    Ok(sender.port.into())
}

fn set_both(vm: &mut Vm, args: &Args, keys: [Key; 2], value: i32) -> Attempt {
    let (file, count) = (own_file(vm, args)?, 1 + usize::from(has_ipv6(vm)));
    void(keys[..count].iter().try_for_each(|&key| options::set(vm, file, key, value)))
}

/// That of the interface for multicast, or zero if the system is to choose.
fn interface_index(vm: &mut Vm, file: File) -> Attempt<i32> {
    if has_ipv6(vm) {
        return options::get(vm, file, options::INTERFACE6);
    }
    let ip = Ipv4Addr::from(options::get(vm, file, options::INTERFACE4)?.to_ne_bytes());
    Ok(interfaces::index_with(vm, ip.into())?.unwrap_or(0))
}

fn set_membership(vm: &mut Vm, args: &Args, joins: bool) -> Attempt {
    let (file, group) = (own_file(vm, args)?, Endpoint::of(vm, args.get(0), 0)?.ip);
    let index = match args.get::<Ref>(1).non_null() {
        Some(interface) => vm.get(interface, "index"),
        None => interface_index(vm, file)?,
    };
    void(options::set_membership(vm, file, joins, group, index))
}

fn set_interface(vm: &mut Vm, args: &Args) -> Attempt {
    let (file, value) = (own_file(vm, args)?, vm.non_null(args, 1)?);
    let (index, addresses) = if args.get::<i32>(0) == IP_MULTICAST_IF {
        let ip = Endpoint::of(vm, value, 0)?.ip;
        let unknown = "bad argument for IP_MULTICAST_IF: address not bound to any interface";
        (interfaces::index_with(vm, ip)?.ok_or_else(|| vm.error(SOCKET_EXCEPTION, unknown))?, vec![value])
    } else {
        (vm.get(value, "index"), vm.heap.elements(vm.get(value, "addrs")).collect())
    };
    let family = |address: Ref| vm.get::<i32>(vm.get(address, "holder"), "family");
    if let Some(&address) = addresses.iter().find(|&&address| family(address) == IPV4) {
        options::set_words(vm, file, options::INTERFACE4, &options::words_of(Endpoint::of(vm, address, 0)?.ip))?;
    }
    if has_ipv6(vm) {
        options::set(vm, file, options::INTERFACE6, index)?;
    }
    Ok(Slot::VOID)
}

fn get_option(vm: &mut Vm, args: &Args) -> Attempt {
    let file = own_file(vm, args)?;
    let (kind, value) = match args.get(0) {
        SO_BINDADDR => return Ok(plain::local_address(vm, file)?.into()),
        id @ (IP_MULTICAST_IF | IP_MULTICAST_IF2) => {
            let index = interface_index(vm, file)?;
            let interface = interfaces::for_multicast(vm, index)?;
            let first_address: Ref = vm.heap.element(vm.get(interface, "addrs"), 0);
            return Ok(if id == IP_MULTICAST_IF { first_address } else { interface }.into());
        }
        IP_MULTICAST_LOOP => (Kind::Boolean, (options::get(vm, file, LOOP[0])? == 0).into()),
        id => {
            let key = plain::option_key(vm, id)?;
            (if plain::is_number(key) { Kind::Int } else { Kind::Boolean }, options::get_converted(vm, file, key)?)
        }
    };
    Ok(vm.boxed(kind, value.into())?.into())
}
