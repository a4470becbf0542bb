//! `Socket` and `ServerSocket` until JDK 12, whose natives work on the fields of a `SocketImpl`.

use libc::{IPPROTO_TCP, SOL_SOCKET};
use rustix::io::Errno as OsError;

use super::addresses::{Addresses, Endpoint};
use super::options::{self, Key};
use super::{
    BIND_EXCEPTION, CONNECT_EXCEPTION, CONNECTION_RESET, NO_ROUTE, PORT_UNREACHABLE, SOCKET_EXCEPTION, TIMEOUT,
    has_ipv6, sockets,
};
use crate::vm::Vm;
use crate::vm::host::{Errno, File};
use crate::vm::natives::attempt::{Attempt, Call, IO_EXCEPTION, NOTHING, persist, persist_for, stem, void};
use crate::vm::natives::files::descriptors::{self, Buffer, CLOSED};
use crate::vm::natives::{Args, Name};
use crate::vm::procedure::Stop;
use crate::vm::value::{Ref, Slot};

/// From `SocketOptions`.
pub const SO_BINDADDR: i32 = 0xF;
const SO_TIMEOUT: i32 = 0x1006;

pub fn find(class: &str, method: &str) -> Option<Call> {
    Some(match (class, method) {
        (_, "init" | "initProto") => NOTHING,
        (_, "isReusePortAvailable") => |_, _| Ok(true.into()),
        ("SocketCleanable", "cleanupClose") => |vm, args| void(descriptors::close(vm, args.get(0))),
        (_, "socketCreate") => |vm, args| {
            let is_server =
                if args.count > 1 { args.get(1) } else { !vm.get::<Ref>(args.this, "serverSocket").is_null() };
            void(create(vm, args, args.get(0), is_server))
        },
        (_, "socketBind") => |vm, args| {
            let port = bind(vm, args, args.get(0), args.get(1))?;
            vm.set(args.this, "address", args.get::<Ref>(0));
            vm.set(args.this, "localport", port);
            Ok(Slot::VOID)
        },
        (_, "socketListen") => |vm, args| void(sockets::listen(vm, own_file(vm, args)?, args.get(0))),
        (_, "socketConnect") => connect,
        (_, "socketAccept") => |vm, args| {
            let late: Call = |vm, _| Err(vm.error(TIMEOUT, "Accept timed out").into());
            persist_for(vm, args, time_limit(vm.get(args.this, "timeout")), accept, late)
        },
        (_, "socketAvailable") => |vm, args| Ok(sockets::available(vm, own_file(vm, args)?)?.into()),
        (_, "socketShutdown") => |vm, args| void(sockets::shut_down(vm, own_file(vm, args)?, args.get(0))),
        (_, "socketSendUrgentData") => |vm, args| void(sockets::send_urgent(vm, own_file(vm, args)?, args.get(0))),
        (_, "socketClose") => |vm, args| close(vm, args, args.get(0)),
        (_, "socketSetOption") => |vm, args| {
            let value = match (option_key(vm, args.get(0)), args.get::<bool>(1)) {
                (Ok(options::LINGER), false) => -1,
                (Ok(key), _) if is_number(key) => vm.get(args.get(2), "value"),
                (_, is_on) => is_on.into(),
            };
            set_option(vm, args, value)
        },
        (_, "socketGetOption") => get_option,
        (_, "socketRead") => |vm, args| {
            let late: Call = |vm, _| Err(vm.error(TIMEOUT, "Read timed out").into());
            persist_for(vm, args, time_limit(args.get(4)), read, late)
        },
        (_, "socketWrite") => |vm, args| {
            let mut rest = descriptors::contents(vm, Buffer::in_array(vm, args.get(1), args.get(2), args.get(3))?)?;
            persist(vm, args, move |vm, args| void(descriptors::write_rest(vm, file(vm, args.get(0))?, &mut rest)))
        },
        _ => return None,
    })
}

/// Its message names the error, and then what failed.
pub fn exception(vm: &Vm, name: Name, errno: Errno) -> Stop {
    let (class, failed) = match (stem(name), OsError::from_raw_os_error(errno.0)) {
        (_, OsError::BADF) => return vm.error(SOCKET_EXCEPTION, "Socket closed"),
        ("socketRead", OsError::CONNRESET | OsError::PIPE) => return vm.error(CONNECTION_RESET, "Connection reset"),
        ("socketWrite", OsError::CONNRESET) if vm.version() == 8 => {
            return vm.error(CONNECTION_RESET, "Connection reset");
        }
        ("send" | "receive" | "peek" | "peekData", OsError::CONNREFUSED) => {
            return vm.error(PORT_UNREACHABLE, "ICMP Port Unreachable");
        }
        ("socketBind" | "bind", OsError::ADDRINUSE | OsError::ADDRNOTAVAIL | OsError::PERM | OsError::ACCESS) => {
            (BIND_EXCEPTION, "Bind failed")
        }
        ("socketBind" | "bind", _) => (SOCKET_EXCEPTION, "Bind failed"),
        ("socketConnect", OsError::CONNREFUSED) => (CONNECT_EXCEPTION, "Connection refused"),
        ("socketConnect", OsError::TIMEDOUT) => (CONNECT_EXCEPTION, "Connection timed out"),
        ("socketConnect", OsError::HOSTUNREACH) => (NO_ROUTE, "Host unreachable"),
        ("socketConnect", OsError::ADDRNOTAVAIL) => (NO_ROUTE, "Address not available"),
        ("socketConnect", _) => (SOCKET_EXCEPTION, "connect failed"),
        ("connect", _) => (CONNECT_EXCEPTION, "connect failed"),
        ("socketListen", _) => (SOCKET_EXCEPTION, "Listen failed"),
        ("socketAccept", _) => (SOCKET_EXCEPTION, "Accept failed"),
        ("socketRead", _) => (SOCKET_EXCEPTION, "Read failed"),
        ("socketWrite" | "socketSendUrgentData", _) => (SOCKET_EXCEPTION, "Write failed"),
        ("send", _) if vm.version() > 8 => return vm.error(IO_EXCEPTION, errno.to_string()),
        ("send", _) => (IO_EXCEPTION, "sendto failed"),
        ("socketSetOption", _) => (SOCKET_EXCEPTION, "Error setting socket option"),
        ("socketGetOption", _) => (SOCKET_EXCEPTION, "Error getting socket option"),
        _ => return vm.error(SOCKET_EXCEPTION, errno.to_string()),
    };
    vm.error(class, format!("{errno} ({failed})"))
}

/// Zero stands for none.
pub fn time_limit(millis: i32) -> i64 {
    if millis > 0 { millis.into() } else { -1 }
}

fn file(vm: &Vm, descriptor: Ref) -> Attempt<File> {
    let number = descriptor.non_null().map_or(CLOSED, |descriptor| vm.get(descriptor, "fd"));
    descriptors::file(vm, if descriptors::is_closing(vm, number) { CLOSED } else { number })
}

pub fn own_file(vm: &Vm, args: &Args) -> Attempt<File> {
    file(vm, vm.get(args.this, "fd"))
}

pub fn create(vm: &mut Vm, args: &Args, is_stream: bool, reuses_address: bool) -> Attempt<File> {
    let is_ipv6 = has_ipv6(vm);
    let file = sockets::create(vm, is_ipv6, is_stream, reuses_address)?;
    let number = descriptors::add(vm, file);
    vm.set(vm.get(args.this, "fd"), "fd", number);
    Ok(file)
}

pub fn socket_address(vm: &mut Vm, address: Ref, port: i32) -> Attempt<std::net::SocketAddr> {
    let is_ipv6 = has_ipv6(vm);
    Endpoint::of(vm, address, port)?.for_socket(vm, is_ipv6)
}

/// Gives the port that it got.
pub fn bind(vm: &mut Vm, args: &Args, address: Ref, port: i32) -> Attempt<u16> {
    let (file, address) = (own_file(vm, args)?, socket_address(vm, address, port)?);
    sockets::bind(vm, file, &address)?;
    Ok(sockets::local(vm, file)?.port)
}

pub fn close(vm: &mut Vm, args: &Args, keeps_number: bool) -> Attempt {
    let descriptor: Ref = vm.get(args.this, "fd");
    match vm.get(descriptor, "fd") {
        _ if descriptor.is_null() => Ok(Slot::VOID),
        CLOSED => Ok(Slot::VOID),
        number if keeps_number => void(descriptors::begin_closing(vm, number)),
        number => {
            vm.set(descriptor, "fd", CLOSED);
            void(descriptors::close(vm, number))
        }
    }
}

fn connect(vm: &mut Vm, args: &Args) -> Attempt {
    let (file, address) = (own_file(vm, args)?, socket_address(vm, args.get(0), args.get(1))?);
    sockets::connect(vm, file, &address)?;
    let finish = |vm: &mut Vm, args: &Args| {
        let file = own_file(vm, args)?;
        sockets::finish_connecting(vm, file)?;
        let local = sockets::local(vm, file)?;
        vm.set(args.this, "address", args.get::<Ref>(0));
        vm.set(args.this, "port", args.get::<i32>(1));
        vm.set(args.this, "localport", local.port);
        Ok(Slot::VOID)
    };
    persist_for(vm, args, time_limit(args.get(2)), finish, |vm, _| Err(vm.error(TIMEOUT, "connect timed out").into()))
}

fn accept(vm: &mut Vm, args: &Args) -> Attempt {
    let (addresses, socket) = (Addresses::get(vm)?, vm.non_null(args, 0)?);
    let (file, peer) = sockets::accept(vm, own_file(vm, args)?)?;
    let (number, address) = (descriptors::add(vm, file), addresses.make(vm, peer));
    vm.set(vm.get(socket, "fd"), "fd", number);
    vm.set(socket, "address", address);
    vm.set(socket, "port", peer.port);
    vm.set(socket, "localport", vm.get::<i32>(args.this, "localport"));
    Ok(Slot::VOID)
}

fn read(vm: &mut Vm, args: &Args) -> Attempt {
    let buffer = Buffer::in_array(vm, args.get(1), args.get(2), args.get(3))?;
    Ok((descriptors::read(vm, file(vm, args.get(0))?, buffer, None)? as i32).into())
}

/// For an id from `SocketOptions`.
pub fn option_key(vm: &mut Vm, id: i32) -> Attempt<Key> {
    Ok(match id {
        0x1 => (IPPROTO_TCP, libc::TCP_NODELAY),
        0x3 if has_ipv6(vm) => options::TRAFFIC_CLASS,
        0x3 => options::TYPE_OF_SERVICE,
        0x4 => (SOL_SOCKET, libc::SO_REUSEADDR),
        0x8 => (SOL_SOCKET, libc::SO_KEEPALIVE),
        0xE => (SOL_SOCKET, libc::SO_REUSEPORT),
        0x20 => (SOL_SOCKET, libc::SO_BROADCAST),
        0x80 => options::LINGER,
        0x1001 => options::SEND_BUFFER,
        0x1002 => options::RECEIVE_BUFFER,
        0x1003 => (SOL_SOCKET, libc::SO_OOBINLINE),
        _ => return Err(vm.error(SOCKET_EXCEPTION, "Invalid option").into()),
    })
}

/// The others are on or off.
pub fn is_number(key: Key) -> bool {
    use options::{LINGER, RECEIVE_BUFFER, SEND_BUFFER, TRAFFIC_CLASS, TYPE_OF_SERVICE};
    matches!(key, LINGER | SEND_BUFFER | RECEIVE_BUFFER | TYPE_OF_SERVICE | TRAFFIC_CLASS)
}

/// Sets the option whose id is the first argument.
pub fn set_option(vm: &mut Vm, args: &Args, value: i32) -> Attempt {
    let file = own_file(vm, args)?;
    // Java passes the time limit with each call.
    if args.get::<i32>(0) == SO_TIMEOUT {
        return Ok(Slot::VOID);
    }
    let key = option_key(vm, args.get(0))?;
    if key == options::TRAFFIC_CLASS {
        options::set_converted(vm, file, options::TYPE_OF_SERVICE, value)?;
    }
    void(options::set_converted(vm, file, key, value))
}

pub fn local_address(vm: &mut Vm, file: File) -> Attempt<Ref> {
    let (addresses, local) = (Addresses::get(vm)?, sockets::local(vm, file)?);
    Ok(addresses.make(vm, local))
}

/// Gives -1 for one that is off.
fn get_option(vm: &mut Vm, args: &Args) -> Attempt {
    let file = own_file(vm, args)?;
    if args.get::<i32>(0) == SO_BINDADDR {
        let address = local_address(vm, file)?;
        vm.set(args.get(1), "addr", address);
        return Ok(0.into());
    }
    let key = option_key(vm, args.get(0))?;
    let value = options::get_converted(vm, file, key)?;
    Ok(if value == 0 && !is_number(key) { -1 } else { value }.into())
}
