//! Looking up names, and what else `java.net` asks about this machine.

use std::io::ErrorKind;
use std::net::{IpAddr, SocketAddr, TcpStream, ToSocketAddrs};
use std::time::Duration;

use rustix::event::PollFlags;
use rustix::io::Errno as OsError;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::addresses::{Addresses, Endpoint, ip_in};
use super::{has_ipv6, sockets};
use crate::vm::Vm;
use crate::vm::natives::Args;
use crate::vm::natives::attempt::{Attempt, Call, NOTHING, name_of, persist};
use crate::vm::value::Ref;

const UNKNOWN_HOST: &str = "java/net/UnknownHostException";

bitflags::bitflags! {
    /// `InetAddressResolver.LookupPolicy`'s characteristics.
    #[derive(Clone, Copy)]
    struct Policy: u32 {
        const IPV4 = 1;
        const IPV6 = 2;
        const IPV4_FIRST = 4;
        const IPV6_FIRST = 8;
    }
}

pub fn find(class: &str, method: &str) -> Option<Call> {
    Some(match (class, method) {
        ("InetAddress" | "Inet4Address" | "Inet6Address", "init") => NOTHING,
        (_, "isIPv6Supported") => |vm, _| Ok(has_ipv6(vm).into()),
        (_, "isIPv4Available") => |vm, _| {
            let socket = sockets::create(vm, false, true, false);
            Ok(socket.map(|socket| vm.host.close(socket)).is_ok().into())
        },
        (_, "getLocalHostName") => |vm, _| {
            let name = vm.host.machine_name();
            Ok(vm.new_string(&name).into())
        },
        (_, "lookupAllHostAddr") => look_up,
        (_, "getHostByAddr") => |vm, args| {
            let ip = ip_in(vm, args.get(0))?;
            in_background(
                vm,
                args,
                move || dns_lookup::lookup_addr(&ip).ok(),
                |vm, _, name| match name {
                    Some(name) => Ok(vm.new_string(&name).into()),
                    None => Err(vm.raise(UNKNOWN_HOST, None).into()),
                },
            )
        },
        (_, "isReachable") => is_reachable,
        ("PortConfig", "getLower") => |vm, _| Ok(ephemeral_port(vm, 0).into()),
        ("PortConfig", "getUpper") => |vm, _| Ok(ephemeral_port(vm, 1).into()),
        // Only Solaris has a local domain besides that in `resolv.conf`.
        ("ResolverConfigurationImpl", "localDomain") => NOTHING,
        ("ResolverConfigurationImpl", "fallbackDomain") => |vm, _| {
            let name = vm.host.machine_name();
            Ok(vm.new_optional_string(name.split_once('.').map(|(_, domain)| domain)).into())
        },
        // False says that the desktop's libraries, which know its proxies, cannot be loaded.
        ("DefaultProxySelector", "init") => NOTHING,
        _ => return None,
    })
}

/// Does slow work while other threads run, and finishes with its answer.
fn in_background<T: Serialize + DeserializeOwned + 'static>(
    vm: &mut Vm,
    args: &Args,
    work: impl FnOnce() -> T + Send + 'static,
    finish: fn(&mut Vm, &Args, T) -> Attempt,
) -> Attempt {
    const PIPE_CAPACITY: usize = 64 << 10;
    let pipe = vm.host.in_background(work)?;
    persist(vm, args, move |vm, args| {
        sockets::ready(vm, pipe, PollFlags::empty())?;
        let mut bytes = vec![0; PIPE_CAPACITY];
        let count = vm.host.read(pipe, &mut bytes, None);
        vm.host.close(pipe);
        finish(vm, args, postcard::from_bytes(&bytes[..count?]).map_err(|_| OsError::IO)?)
    })
}

fn policy(vm: &mut Vm, args: &Args) -> Attempt<Policy> {
    let class = Addresses::get(vm)?.class;
    Ok(match vm.get_static(class, "preferIPv6Address") {
        _ if name_of(vm, args).class.ends_with("Inet4AddressImpl") => Policy::IPV4,
        _ if args.count > 1 => Policy::from_bits_retain(args.get(1)),
        Some(0) => Policy::IPV4 | Policy::IPV6 | Policy::IPV4_FIRST,
        Some(1) => Policy::IPV4 | Policy::IPV6 | Policy::IPV6_FIRST,
        _ => Policy::IPV4 | Policy::IPV6,
    })
}

fn look_up(vm: &mut Vm, args: &Args) -> Attempt {
    let (name, policy) = (vm.string_argument(args, 0)?, policy(vm, args)?);
    in_background(
        vm,
        args,
        move || resolve(&name, policy),
        |vm, args, endpoints| {
            let (addresses, name) = (Addresses::get(vm)?, args.get::<Ref>(0));
            let endpoints =
                endpoints.map_err(|reason| vm.error(UNKNOWN_HOST, format!("{}: {reason}", vm.string(name))))?;
            let objects = Vec::from_iter(endpoints.into_iter().map(|endpoint| addresses.make(vm, endpoint)));
            for &address in &objects {
                vm.set(vm.get(address, "holder"), "hostName", name);
                vm.set(vm.get(address, "holder"), "originalHostName", name);
            }
            Ok(vm.array_of(addresses.class, &objects).into())
        },
    )
}

/// Fails with `getaddrinfo`'s own words.
fn resolve(name: &str, policy: Policy) -> Result<Vec<Endpoint>, String> {
    let reason = |error: std::io::Error| error.to_string().rsplit(": ").next().unwrap_or_default().to_owned();
    let mut endpoints = Vec::new();
    for endpoint in (name, 0).to_socket_addrs().map_err(reason)?.map(Endpoint::from) {
        let family = if endpoint.ip.is_ipv4() { Policy::IPV4 } else { Policy::IPV6 };
        if policy.contains(family) && !endpoints.contains(&endpoint) {
            endpoints.push(endpoint);
        }
    }
    endpoints.sort_by_key(|endpoint| {
        !policy.contains(if endpoint.ip.is_ipv4() { Policy::IPV4_FIRST } else { Policy::IPV6_FIRST })
    });
    if endpoints.is_empty() { Err("No address associated with hostname".to_owned()) } else { Ok(endpoints) }
}

/// As the JDK does without the right to ping: a machine that answers at the echo port, even with a refusal, is there.
fn is_reachable(vm: &mut Vm, args: &Args) -> Attempt {
    const ECHO: u16 = 7;
    let (ip, has_scope): (IpAddr, _) = (ip_in(vm, args.get(0))?, args.count > 4);
    let (scope, millis) = if has_scope { (args.get(1), args.get::<u32>(2)) } else { (0, args.get(1)) };
    let address: SocketAddr = Endpoint { ip, port: ECHO, scope }.for_socket(vm, ip.is_ipv6())?;
    let knock = move || {
        let answer = TcpStream::connect_timeout(&address, Duration::from_millis(millis.max(1).into()));
        answer.err().is_none_or(|error| error.kind() == ErrorKind::ConnectionRefused)
    };
    in_background(vm, args, knock, |_, _, is_there| Ok(is_there.into()))
}

/// An end of the range, or -1 if it is not known.
fn ephemeral_port(vm: &mut Vm, end: usize) -> i32 {
    let range = vm.host.read_text("/proc/sys/net/ipv4/ip_local_port_range");
    range.and_then(|range| range.split_whitespace().nth(end)?.parse().ok()).unwrap_or(-1)
}
