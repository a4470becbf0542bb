//! Addresses, between Java's objects and the system's.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV6};

use rustix::io::Errno as OsError;
use rustix::net::SocketAddrAny;
use serde::{Deserialize, Serialize};

use super::SOCKET_EXCEPTION;
use crate::vm::Vm;
use crate::vm::ids::ClassId;
use crate::vm::natives::attempt::Attempt;
use crate::vm::value::Ref;

pub const ADDRESS_CLASSES: [&str; 5] = [
    "java/net/InetAddress",
    "java/net/InetAddress$InetAddressHolder",
    "java/net/Inet4Address",
    "java/net/Inet6Address",
    "java/net/Inet6Address$Inet6AddressHolder",
];

/// `InetAddress`'s numbers for the families.
pub const IPV4: i32 = 1;
pub const IPV6: i32 = 2;

/// A `SocketAddr` that keeps its scope in the journal.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Endpoint {
    pub ip: IpAddr,
    pub port: u16,
    pub scope: u32,
}

impl Endpoint {
    /// From an `InetAddress`.
    pub fn of(vm: &Vm, address: Ref, port: i32) -> Attempt<Endpoint> {
        let address = address.non_null().ok_or_else(|| vm.null_pointer())?;
        let (holder, holder6): (Ref, Ref) = (vm.get(address, "holder"), vm.get(address, "holder6"));
        let ip = match holder6.non_null() {
            Some(holder6) => ip_in(vm, vm.get(holder6, "ipaddress"))?,
            None => Ipv4Addr::from_bits(vm.get(holder, "address")).into(),
        };
        Ok(Endpoint { ip, port: port as u16, scope: vm.get(holder6, "scope_id") })
    }

    pub fn from_system(address: Option<SocketAddrAny>) -> Result<Endpoint, OsError> {
        Ok(SocketAddr::try_from(address.ok_or(OsError::NOTCONN)?)?.into())
    }

    /// As a socket of this family takes it.
    pub fn for_socket(self, vm: &Vm, is_ipv6: bool) -> Attempt<SocketAddr> {
        let ip = match self.ip {
            IpAddr::V4(ip) if !is_ipv6 => return Ok((ip, self.port).into()),
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv6Addr::UNSPECIFIED,
            IpAddr::V4(ip) => ip.to_ipv6_mapped(),
            IpAddr::V6(ip) if is_ipv6 => ip,
            IpAddr::V6(_) => return Err(vm.error(SOCKET_EXCEPTION, "Protocol family unavailable").into()),
        };
        Ok(SocketAddrV6::new(ip, self.port, 0, self.scope).into())
    }
}

impl From<SocketAddr> for Endpoint {
    fn from(address: SocketAddr) -> Endpoint {
        let scope = if let SocketAddr::V6(address) = address { address.scope_id() } else { 0 };
        Endpoint { ip: address.ip(), port: address.port(), scope }
    }
}

/// The address in a `byte[]`.
pub fn ip_in(vm: &Vm, array: Ref) -> Attempt<IpAddr> {
    let bytes = vm.heap.byte_array(array.non_null().ok_or_else(|| vm.null_pointer())?);
    let ip = <[u8; 4]>::try_from(bytes).map(IpAddr::from).or(<[u8; 16]>::try_from(bytes).map(IpAddr::from));
    Ok(ip.map_err(|_| OsError::INVAL)?)
}

/// Makes `InetAddress`es. Getting one may have to initialise classes, so it comes before any effect.
#[derive(Clone, Copy)]
pub struct Addresses {
    pub class: ClassId,
    holder: ClassId,
    version4: ClassId,
    version6: ClassId,
    holder6: ClassId,
}

impl Addresses {
    pub fn get(vm: &mut Vm) -> Attempt<Addresses> {
        let [class, holder, version4, version6, holder6] = ADDRESS_CLASSES.map(|name| vm.initialized_boot_class(name));
        Ok(Addresses { class: class?, holder: holder?, version4: version4?, version6: version6?, holder6: holder6? })
    }

    pub fn make(self, vm: &mut Vm, endpoint: Endpoint) -> Ref {
        let (ip, holder) = (endpoint.ip.to_canonical(), vm.new_object(self.holder));
        let address = vm.new_object(if ip.is_ipv4() { self.version4 } else { self.version6 });
        vm.set(address, "holder", holder);
        vm.set(holder, "family", if ip.is_ipv4() { IPV4 } else { IPV6 });
        match ip {
            IpAddr::V4(ip) => vm.set(holder, "address", ip.to_bits()),
            IpAddr::V6(ip) => {
                let (holder6, bytes) = (vm.new_object(self.holder6), vm.new_byte_array(&ip.octets()));
                vm.set(address, "holder6", holder6);
                vm.set(holder6, "ipaddress", bytes);
                vm.set(holder6, "scope_id", endpoint.scope);
                vm.set(holder6, "scope_id_set", endpoint.scope != 0);
            }
        }
        address
    }
}

/// As `Addresses`, for `InetSocketAddress`es.
#[derive(Clone, Copy)]
pub struct SocketAddresses {
    addresses: Addresses,
    class: ClassId,
    holder: ClassId,
}

impl SocketAddresses {
    pub fn get(vm: &mut Vm) -> Attempt<SocketAddresses> {
        Ok(SocketAddresses {
            addresses: Addresses::get(vm)?,
            class: vm.initialized_boot_class("java/net/InetSocketAddress")?,
            holder: vm.initialized_boot_class("java/net/InetSocketAddress$InetSocketAddressHolder")?,
        })
    }

    pub fn make(self, vm: &mut Vm, endpoint: Endpoint) -> Ref {
        let (object, holder) = (vm.new_object(self.class), vm.new_object(self.holder));
        let address = self.addresses.make(vm, endpoint);
        vm.set(object, "holder", holder);
        vm.set(holder, "addr", address);
        vm.set(holder, "port", endpoint.port);
        object
    }
}
