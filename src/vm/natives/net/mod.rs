//! The natives of the network: `java.net`, and the sockets and selectors of `sun.nio.ch`.

mod addresses;
mod channels;
mod datagram_channels;
mod interfaces;
mod names;
mod options;
mod plain_datagrams;
mod plain_sockets;
mod selectors;
mod sockets;
mod unix_domain;

use rustix::io::Errno as OsError;

use super::Name;
use super::attempt::{Call, IO_EXCEPTION, stem};
use crate::vm::Vm;
use crate::vm::host::Errno;
use crate::vm::procedure::Stop;

pub use addresses::ADDRESS_CLASSES;
pub use selectors::socket_pair;

const SOCKET_EXCEPTION: &str = "java/net/SocketException";
const BIND_EXCEPTION: &str = "java/net/BindException";
const CONNECT_EXCEPTION: &str = "java/net/ConnectException";
const NO_ROUTE: &str = "java/net/NoRouteToHostException";
const PORT_UNREACHABLE: &str = "java/net/PortUnreachableException";
const CONNECTION_RESET: &str = "sun/net/ConnectionResetException";
const TIMEOUT: &str = "java/net/SocketTimeoutException";

#[derive(Default, Clone)]
pub struct State {
    /// The host is asked once.
    has_ipv6: Option<bool>,
}

pub fn find(name: Name) -> Option<Call> {
    let (package, class) = name.class.rsplit_once('/')?;
    let method = stem(name);
    match (package, class) {
        ("java/net", "NetworkInterface") => interfaces::find(method),
        ("java/net", _) if class.contains("Datagram") => plain_datagrams::find(method),
        ("java/net", _) if class.contains("Socket") => plain_sockets::find(class, method),
        ("java/net" | "sun/net" | "sun/net/dns" | "sun/net/spi", _) if class != "ExtendedOptionsImpl" => {
            names::find(class, method)
        }
        ("jdk/net", "LinuxSocketOptions") | ("sun/net", _) => options::find_extended(method),
        ("sun/nio/ch", "UnixDomainSockets") => unix_domain::find(method),
        ("sun/nio/ch", "DatagramChannelImpl" | "NativeSocketAddress") => datagram_channels::find(name),
        ("sun/nio/ch", _) => channels::find(class, method).or_else(|| selectors::find(class, method)),
        _ => None,
    }
}

/// What a native of the network throws for an `errno`. `None` for a plain `IOException`.
pub fn exception(vm: &Vm, name: Name, errno: Errno) -> Option<Stop> {
    let (package, class) = name.class.rsplit_once('/')?;
    let error = OsError::from_raw_os_error(errno.0);
    let exception = match (class, stem(name), error) {
        ("NetworkInterface", ..) => SOCKET_EXCEPTION,
        _ if package == "java/net" => return Some(plain_sockets::exception(vm, name, errno)),
        ("SocketDispatcher", "read" | "readv", OsError::CONNRESET) => {
            return Some(vm.error(CONNECTION_RESET, "Connection reset"));
        }
        ("DatagramDispatcher" | "DatagramChannelImpl", _, OsError::CONNREFUSED) => {
            return Some(vm.raise(PORT_UNREACHABLE, None));
        }
        (_, "accept" | "available" | "sendOOB" | "discardOOB" | "sendOutOfBandData", _) => IO_EXCEPTION,
        ("Net" | "UnixDomainSockets" | "DatagramChannelImpl", ..) | (_, "checkConnect", _) => match error {
            OsError::PROTO => "java/net/ProtocolException",
            OsError::CONNREFUSED | OsError::TIMEDOUT | OsError::NOTCONN => CONNECT_EXCEPTION,
            OsError::HOSTUNREACH => NO_ROUTE,
            OsError::ADDRINUSE | OsError::ADDRNOTAVAIL => BIND_EXCEPTION,
            OsError::ACCESS if vm.version() > 11 => BIND_EXCEPTION,
            _ => SOCKET_EXCEPTION,
        },
        ("LinuxSocketOptions" | "ExtendedOptionsImpl", ..) => SOCKET_EXCEPTION,
        _ => return None,
    };
    Some(vm.error(exception, errno.to_string()))
}

/// Whether sockets are of IPv6, which serves IPv4 too.
fn has_ipv6(vm: &mut Vm) -> bool {
    *vm.natives.net.has_ipv6.get_or_insert_with(|| {
        !vm.config.property("java.net.preferIPv4Stack").is_some_and(|value| value.eq_ignore_ascii_case("true"))
            && vm.host.read_text("/proc/net/if_inet6").is_some_and(|interfaces| !interfaces.is_empty())
    })
}
