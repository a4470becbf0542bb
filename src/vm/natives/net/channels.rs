//! The sockets of `sun.nio.ch`, on which `java.net` builds too from JDK 13 on.

use libc::{IPPROTO_IP, IPPROTO_IPV6};
use rustix::event::PollFlags;
use rustix::fs::{FileType, OFlags};
use rustix::io::Errno as OsError;
use rustix::net::RecvFlags;

use super::addresses::{Addresses, Endpoint, SocketAddresses, ip_in};
use super::{has_ipv6, options, sockets};
use crate::vm::Vm;
use crate::vm::host::File;
use crate::vm::natives::Args;
use crate::vm::natives::attempt::{Attempt, Call, NOTHING, persist, persist_for, void};
use crate::vm::natives::files::channels::{INTERRUPTED, UNAVAILABLE, file, number, once};
use crate::vm::natives::files::{descriptors, paths};
use crate::vm::value::{Ref, Slot};

/// What `connect` and `accept` give for success.
pub const DONE: i32 = 1;

pub fn find(class: &str, method: &str) -> Option<Call> {
    Some(match (class, method) {
        ("Net" | "ServerSocketChannelImpl" | "UnixAsynchronousServerSocketChannelImpl", "accept") => {
            |vm, args| once(vm, args, accept)
        }
        ("Net", "sendOOB") | ("SocketChannelImpl", "sendOutOfBandData") => {
            |vm, args| once(vm, args, |vm, args| Ok(sockets::send_urgent(vm, file(vm, args)?, args.get(1))?.into()))
        }
        ("SocketChannelImpl", "checkConnect") => {
            |vm, args| persist_for(vm, args, if args.get(1) { -1 } else { 0 }, is_connected, NOTHING)
        }
        ("UnixAsynchronousSocketChannelImpl", "checkConnect") => {
            |vm, args| void(sockets::take_error(vm, descriptors::file(vm, args.get(0))?))
        }
        ("InheritedChannel", "dup") => |vm, args| Ok(descriptors::duplicate(vm, args.get(0))?.into()),
        ("InheritedChannel", "open") => |vm, args| {
            let (path, flags) = (paths::encode(vm, args.get(0))?, OFlags::from_bits_retain(args.get(1)));
            let file = descriptors::open(vm, File::WorkingDirectory, &path, flags, 0)?;
            Ok(descriptors::add(vm, file).into())
        },
        ("InheritedChannel", "close") => |vm, args| void(descriptors::close(vm, args.get(0))),
        ("InheritedChannel", "soType") => |vm, _| {
            const UNKNOWN: i32 = -1;
            if vm.host.status(File::Input).is_ok_and(|status| status.kind() == FileType::Socket) {
                vm.notice("a socket on the standard input cannot be used as a channel".to_owned());
            }
            Ok(UNKNOWN.into())
        },
        ("Net", _) => return find_for_net(method).or_else(|| find_for_multicast(method)),
        _ => return None,
    })
}

fn find_for_net(method: &str) -> Option<Call> {
    Some(match method {
        "isIPv6Available" => |vm, _| Ok(has_ipv6(vm).into()),
        "isReusePortAvailable"
        | "shouldSetBothIPv4AndIPv6Options"
        | "canIPv6SocketJoinIPv4Group"
        | "canUseIPv6OptionsWithIPv4LocalAddress" => |_, _| Ok(true.into()),
        "canJoin6WithIPv4Group" | "shouldShutdownWriteBeforeClose" => |_, _| Ok(false.into()),
        // Only Windows binds exclusively.
        "isExclusiveBindAvailable" => |_, _| Ok((-1).into()),
        "pollinValue" => |_, _| Ok(libc::POLLIN.into()),
        "polloutValue" | "pollconnValue" => |_, _| Ok(libc::POLLOUT.into()),
        "pollerrValue" => |_, _| Ok(libc::POLLERR.into()),
        "pollhupValue" => |_, _| Ok(libc::POLLHUP.into()),
        "pollnvalValue" => |_, _| Ok(libc::POLLNVAL.into()),

        "socket" => |vm, args| {
            let is_ipv6 = args.get(0) && has_ipv6(vm);
            let file = sockets::create(vm, is_ipv6, args.get(1), args.get(2))?;
            Ok(descriptors::add(vm, file).into())
        },
        "bind" => |vm, args| {
            let is_ipv6 = args.get(1) && has_ipv6(vm);
            let address = Endpoint::of(vm, args.get(3), args.get(4))?.for_socket(vm, is_ipv6)?;
            void(sockets::bind(vm, file(vm, args)?, &address))
        },
        "listen" => |vm, args| void(sockets::listen(vm, file(vm, args)?, args.get(1))),
        "connect" => connect,
        "pollConnect" => |vm, args| persist_for(vm, args, args.get(1), is_connected, NOTHING),
        "shutdown" => |vm, args| void(sockets::shut_down(vm, file(vm, args)?, args.get(1))),
        "poll" => |vm, args| {
            let ready = |vm: &mut Vm, args: &Args| {
                Ok(sockets::ready(vm, file(vm, args)?, PollFlags::from_bits_retain(args.get(1)))?.bits().into())
            };
            persist_for(vm, args, args.get(2), ready, NOTHING)
        },
        "available" => |vm, args| Ok(sockets::available(vm, file(vm, args)?)?.into()),
        "discardOOB" => |vm, args| {
            let file = file(vm, args)?;
            let discarded = vm.host.on_file(file, |socket| rustix::net::recv(socket, &mut [0_u8; 8], RecvFlags::OOB));
            Ok(matches!(discarded, Ok((1.., _))).into())
        },
        "localPort" => |vm, args| Ok(sockets::local(vm, file(vm, args)?)?.port.into()),
        "remotePort" => |vm, args| Ok(sockets::remote(vm, file(vm, args)?)?.port.into()),
        "localInetAddress" => |vm, args| address(vm, args, sockets::local),
        "remoteInetAddress" => |vm, args| address(vm, args, sockets::remote),
        "getIntOption" => |vm, args| {
            let get = if args.get(1) { options::get_converted } else { options::get };
            Ok(get(vm, file(vm, args)?, (args.get(2), args.get(3)))?.into())
        },
        "setIntOption" => |vm, args| {
            let (file, key) = (file(vm, args)?, (args.get(2), args.get(3)));
            if key == options::TRAFFIC_CLASS {
                // The socket may carry IPv4 too.
                options::set(vm, file, options::TYPE_OF_SERVICE, args.get(4))?;
            }
            void(if args.get(1) { options::set_converted } else { options::set }(vm, file, key, args.get(4)))
        },
        _ => return None,
    })
}

/// IPv4 addresses come as numbers, and a source of zero or null is any.
fn find_for_multicast(method: &str) -> Option<Call> {
    Some(match method {
        "joinOrDrop4" => |vm, args| match args.get::<i32>(4) {
            0 => change_group4(vm, args, [libc::IP_DROP_MEMBERSHIP, libc::IP_ADD_MEMBERSHIP]),
            _ => change_group4(vm, args, [libc::IP_DROP_SOURCE_MEMBERSHIP, libc::IP_ADD_SOURCE_MEMBERSHIP]),
        },
        "blockOrUnblock4" => |vm, args| change_group4(vm, args, [libc::IP_UNBLOCK_SOURCE, libc::IP_BLOCK_SOURCE]),
        "joinOrDrop6" => |vm, args| {
            if !args.get::<Ref>(4).is_null() {
                return change_source6(vm, args, [libc::MCAST_LEAVE_SOURCE_GROUP, libc::MCAST_JOIN_SOURCE_GROUP]);
            }
            let (file, group) = (descriptors::file_of(vm, args.get(1))?, ip_in(vm, args.get(2))?);
            void(options::set_membership(vm, file, args.get(0), group, args.get(3)))
        },
        "blockOrUnblock6" => {
            |vm, args| change_source6(vm, args, [libc::MCAST_UNBLOCK_SOURCE, libc::MCAST_BLOCK_SOURCE])
        }
        "setInterface4" => {
            |vm, args| void(options::set(vm, file(vm, args)?, options::INTERFACE4, args.get::<i32>(1).to_be()))
        }
        "getInterface4" => |vm, args| Ok(i32::from_be(options::get(vm, file(vm, args)?, options::INTERFACE4)?).into()),
        "setInterface6" => |vm, args| void(options::set(vm, file(vm, args)?, options::INTERFACE6, args.get(1))),
        "getInterface6" => |vm, args| Ok(options::get(vm, file(vm, args)?, options::INTERFACE6)?.into()),
        _ => return None,
    })
}

/// `names` are the options for a first argument of false and of true.
fn change_group4(vm: &mut Vm, args: &Args, names: [i32; 2]) -> Attempt {
    let (file, name) = (descriptors::file_of(vm, args.get(1))?, names[usize::from(args.get::<bool>(0))]);
    void(options::set_words(vm, file, (IPPROTO_IP, name), &[2, 3, 4].map(|index| args.get::<i32>(index).to_be())))
}

fn change_source6(vm: &mut Vm, args: &Args, names: [i32; 2]) -> Attempt {
    let (file, name) = (descriptors::file_of(vm, args.get(1))?, names[usize::from(args.get::<bool>(0))]);
    let request = options::group_and_source(args.get(3), ip_in(vm, args.get(2))?, ip_in(vm, args.get(4))?);
    void(options::set_words(vm, file, (IPPROTO_IPV6, name), &request))
}

fn address(vm: &mut Vm, args: &Args, end: fn(&mut Vm, File) -> Attempt<Endpoint>) -> Attempt {
    let (addresses, endpoint) = (Addresses::get(vm)?, end(vm, file(vm, args)?)?);
    Ok(addresses.make(vm, endpoint).into())
}

fn accept(vm: &mut Vm, args: &Args) -> Attempt {
    let addresses = SocketAddresses::get(vm)?;
    let (socket, peer) = sockets::accept(vm, file(vm, args)?)?;
    let peer = addresses.make(vm, peer);
    hand_over_accepted(vm, args, socket, peer)
}

/// Fills in the `FileDescriptor` and the array that `accept` takes.
pub fn hand_over_accepted(vm: &mut Vm, args: &Args, socket: File, peer: Ref) -> Attempt {
    let (number, array) = (descriptors::add(vm, socket), vm.non_null(args, 2)?);
    vm.set(args.get(1), "fd", number);
    vm.heap.set_element(array, 0, peer);
    Ok(DONE.into())
}

fn connect(vm: &mut Vm, args: &Args) -> Attempt {
    let (is_ipv6, number) = (args.get(0) && has_ipv6(vm), vm.get(args.get(1), "fd"));
    let address = Endpoint::of(vm, args.get(2), args.get(3))?.for_socket(vm, is_ipv6)?;
    if sockets::connect(vm, descriptors::file(vm, number)?, &address)? {
        return Ok(DONE.into());
    } else if !descriptors::is_blocking(vm, number) {
        return Ok(UNAVAILABLE.into());
    }
    persist(vm, args, move |vm, _| {
        if descriptors::is_closing(vm, number) {
            return Ok(INTERRUPTED.into());
        }
        sockets::finish_connecting(vm, descriptors::file(vm, number)?).map(|()| DONE.into())
    })
}

/// False if another thread has closed the socket.
fn is_connected(vm: &mut Vm, args: &Args) -> Attempt {
    if descriptors::is_closing(vm, number(vm, args)) {
        return Ok(Slot::from(false));
    }
    sockets::finish_connecting(vm, file(vm, args).map_err(|_| OsError::NOTCONN)?).map(|()| true.into())
}
