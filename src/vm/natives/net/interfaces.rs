//! `NetworkInterface`.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use nix::ifaddrs::{InterfaceAddress, getifaddrs};
use nix::net::if_::if_nametoindex;
use nix::sys::socket::SockaddrStorage;
use rustix::io::Errno as OsError;
use serde::{Deserialize, Serialize};

use super::addresses::{Addresses, Endpoint};
use super::has_ipv6;
use crate::vm::Vm;
use crate::vm::ids::ClassId;
use crate::vm::natives::Args;
use crate::vm::natives::attempt::{Attempt, Call, NOTHING};
use crate::vm::value::Ref;

/// One that has an address. An alias, such as `eth0:1`, is one of its own, and lends its addresses to its parent.
#[derive(Serialize, Deserialize)]
struct Interface {
    name: String,
    index: i32,
    flags: i32,
    hardware: Option<[u8; 6]>,
    bindings: Vec<Binding>,
}

#[derive(Serialize, Deserialize)]
struct Binding {
    ip: IpAddr,
    prefix: i16,
    broadcast: Option<IpAddr>,
}

pub fn find(method: &str) -> Option<Call> {
    Some(match method {
        "init" => NOTHING,
        "getAll" => |vm, _| {
            let (maker, all) = (Maker::get(vm)?, list(vm)?);
            let objects =
                Vec::from_iter(all.iter().filter(|it| it.parent().is_none()).map(|it| maker.make(vm, it, &all)));
            Ok(if objects.is_empty() { Ref::NULL } else { vm.array_of(maker.interface, &objects) }.into())
        },
        "getByName" => |vm, args| {
            let name = vm.string_argument(args, 0)?;
            Ok(first(vm, |interface| interface.name == name)?.into())
        },
        "getByIndex" => |vm, args| Ok(by_index(vm, args.get(0))?.into()),
        "getByInetAddress" => |vm, args| {
            let ip = Endpoint::of(vm, args.get(0), 0)?.ip;
            Ok(first(vm, |interface| interface.parent().is_none() && interface.has(ip))?.into())
        },
        "boundInetAddress" => |vm, args| Ok(index_with(vm, Endpoint::of(vm, args.get(0), 0)?.ip)?.is_some().into()),
        "isUp" => has_flags::<{ libc::IFF_UP | libc::IFF_RUNNING }>,
        "isLoopback" => has_flags::<{ libc::IFF_LOOPBACK }>,
        "isP2P" => has_flags::<{ libc::IFF_POINTOPOINT }>,
        "supportsMulticast" => has_flags::<{ libc::IFF_MULTICAST }>,
        "getMacAddr" => |vm, args| {
            let hardware = named(vm, args, 1)?.hardware.filter(|&bytes| bytes != [0; 6]);
            Ok(hardware.map_or(Ref::NULL, |bytes| vm.new_byte_array(&bytes)).into())
        },
        "getMTU" => |vm, args| {
            let interface = named(vm, args, 0)?;
            let text =
                vm.host.read_text(&format!("/sys/class/net/{}/mtu", interface.parent().unwrap_or(&interface.name)));
            Ok(text.and_then(|text| text.trim().parse::<i32>().ok()).ok_or(OsError::NODEV)?.into())
        },
        _ => return None,
    })
}

/// The index of the interface that has this address.
pub fn index_with(vm: &mut Vm, ip: IpAddr) -> Attempt<Option<i32>> {
    Ok(list(vm)?.iter().find(|interface| interface.has(ip)).map(|interface| interface.index))
}

/// With no interface of this index, it is one that stands for any.
pub fn for_multicast(vm: &mut Vm, index: i32) -> Attempt<Ref> {
    if let Some(interface) = by_index(vm, index)?.non_null() {
        return Ok(interface);
    }
    let ip = if has_ipv6(vm) { Ipv6Addr::UNSPECIFIED.into() } else { Ipv4Addr::UNSPECIFIED.into() };
    let bindings = vec![Binding { ip, prefix: 0, broadcast: None }];
    let any = Interface { name: String::new(), index: 0, flags: 0, hardware: None, bindings };
    Ok(Maker::get(vm)?.make(vm, &any, &[]))
}

fn by_index(vm: &mut Vm, index: i32) -> Attempt<Ref> {
    first(vm, |interface| interface.parent().is_none() && interface.index == index)
}

/// Null if there is none.
fn first(vm: &mut Vm, is_wanted: impl Fn(&Interface) -> bool) -> Attempt<Ref> {
    let (maker, all) = (Maker::get(vm)?, list(vm)?);
    Ok(all.iter().find(|it| is_wanted(it)).map_or(Ref::NULL, |interface| maker.make(vm, interface, &all)))
}

fn named(vm: &mut Vm, args: &Args, index: usize) -> Attempt<Interface> {
    let name = vm.string_argument(args, index)?;
    Ok(list(vm)?.into_iter().find(|interface| interface.name == name).ok_or(OsError::NODEV)?)
}

fn has_flags<const FLAGS: i32>(vm: &mut Vm, args: &Args) -> Attempt {
    Ok((named(vm, args, 0)?.flags & FLAGS == FLAGS).into())
}

/// Interfaces and their addresses come in the reverse of the system's order, as in the JDK.
fn list(vm: &mut Vm) -> Attempt<Vec<Interface>> {
    let has_ipv6 = has_ipv6(vm);
    Ok(vm.host.on_disk(|| {
        let entries = Vec::from_iter(getifaddrs().map_err(|error| OsError::from_raw_os_error(error as i32))?);
        let mut all = Vec::<Interface>::new();
        for entry in &entries {
            let device = entry.interface_name.split(':').next().unwrap_or_default();
            let mut names = vec![device, &entry.interface_name];
            names.dedup();
            for name in names {
                let Some(binding) = Binding::of(entry).filter(|binding| has_ipv6 || binding.ip.is_ipv4()) else {
                    break;
                };
                let place = all.iter().position(|interface| interface.name == name).unwrap_or_else(|| {
                    let mut of_device = entries.iter().filter(|entry| entry.interface_name == device);
                    let hardware = of_device.find_map(|entry| entry.address?.as_link_addr()?.addr());
                    let (index, flags) = (if_nametoindex(device).map_or(-1, u32::cast_signed), entry.flags.bits());
                    all.insert(
                        0,
                        Interface { name: name.to_owned(), index, flags: flags as _, hardware, bindings: Vec::new() },
                    );
                    0
                });
                all[place].bindings.insert(0, binding);
            }
        }
        Ok(all)
    })?)
}

impl Interface {
    fn parent(&self) -> Option<&str> {
        self.name.split_once(':').map(|(parent, _)| parent)
    }

    fn has(&self, ip: IpAddr) -> bool {
        self.bindings.iter().any(|binding| binding.ip == ip)
    }
}

impl Binding {
    fn of(entry: &InterfaceAddress) -> Option<Binding> {
        let ip_of = |address: Option<SockaddrStorage>| {
            let address = address?;
            address
                .as_sockaddr_in()
                .map(|it| IpAddr::V4(it.ip()))
                .or(address.as_sockaddr_in6().map(|it| it.ip().into()))
        };
        let prefix = match ip_of(entry.netmask)? {
            IpAddr::V4(mask) => mask.to_bits().count_ones(),
            IpAddr::V6(mask) => mask.to_bits().count_ones(),
        };
        Some(Binding { ip: ip_of(entry.address)?, prefix: prefix as i16, broadcast: ip_of(entry.broadcast) })
    }
}

#[derive(Clone, Copy)]
struct Maker {
    addresses: Addresses,
    interface: ClassId,
    binding: ClassId,
}

impl Maker {
    fn get(vm: &mut Vm) -> Attempt<Maker> {
        Ok(Maker {
            addresses: Addresses::get(vm)?,
            interface: vm.initialized_boot_class("java/net/NetworkInterface")?,
            binding: vm.initialized_boot_class("java/net/InterfaceAddress")?,
        })
    }

    fn make(self, vm: &mut Vm, interface: &Interface, all: &[Interface]) -> Ref {
        let (object, name) = (vm.new_object(self.interface), vm.new_string(&interface.name));
        let bindings =
            Vec::from_iter(interface.bindings.iter().map(|it| self.make_binding(vm, it, object, interface.index)));
        let addresses = Vec::from_iter(bindings.iter().map(|&binding| vm.get::<Ref>(binding, "address")));
        let aliases = all.iter().filter(|alias| alias.parent() == Some(&interface.name));
        let aliases = Vec::from_iter(aliases.map(|alias| self.make(vm, alias, &[])));
        aliases.iter().for_each(|&alias| vm.set(alias, "parent", object));
        let arrays = [
            ("addrs", self.addresses.class, addresses),
            ("bindings", self.binding, bindings),
            ("childs", self.interface, aliases),
        ];
        for (field, class, elements) in arrays {
            let array = vm.array_of(class, &elements);
            vm.set(object, field, array);
        }
        vm.set(object, "name", name);
        vm.set(object, "displayName", name);
        vm.set(object, "index", interface.index);
        vm.set(object, "virtual", interface.parent().is_some());
        object
    }

    fn make_binding(self, vm: &mut Vm, binding: &Binding, interface: Ref, index: i32) -> Ref {
        let mut make = |ip| self.addresses.make(vm, Endpoint { ip, port: 0, scope: index.cast_unsigned() });
        let (address, broadcast) = (make(binding.ip), binding.broadcast.filter(IpAddr::is_ipv4).map(make));
        if index != 0 {
            vm.set(vm.get(address, "holder6"), "scope_ifname", interface);
        }
        let object = vm.new_object(self.binding);
        vm.set(object, "address", address);
        vm.set(object, "broadcast", broadcast.unwrap_or_default());
        vm.set(object, "maskLength", binding.prefix);
        object
    }
}
