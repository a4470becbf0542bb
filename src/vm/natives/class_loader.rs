//! Defining and finding classes: `ClassLoader`, and the other doors to the same room.

use std::collections::BTreeMap;

use bytes::Bytes;

use super::{Args, NOTHING, Name, Native};
use crate::classfile::descriptor::Kind;
use crate::classfile::{Symbol, symbol};
use crate::vm::Vm;
use crate::vm::ids::{ClassId, LoaderId};
use crate::vm::loading::{Definition, Hidden, Load, Missing, is_place};
use crate::vm::procedure::{Flow, Stop};
use crate::vm::value::{Ref, Slot};

/// `Lookup.defineClass`'s flags.
const NESTMATE: i32 = 1;
const HIDDEN: i32 = 2;
const STRONG_LINK: i32 = 4;

pub fn find(name: Name) -> Option<Native> {
    Some(match (name.class, name.method) {
        ("java/lang/ClassLoader", "defineClass0") if name.descriptor.contains("ZI") => define_for_lookup,
        ("java/lang/ClassLoader", "defineClass0" | "defineClass1" | "defineClass2") => |vm, args| {
            let (loader, first) = if args.this.is_null() { (args.get(0), 1) } else { (args.this, 0) };
            let source = vm.optional_string(args.get(first + 5)).as_deref().map(symbol);
            let definition = Definition { source, ..definition(vm, args, loader, first, args.get(first + 4))? };
            Err(vm.define(definition).finally())
        },
        ("sun/misc/Unsafe", "defineClass") | ("jdk/internal/misc/Unsafe", "defineClass0") => |vm, args| {
            let definition = definition(vm, args, args.get(4), 0, args.get(5))?;
            Err(vm.define(definition).finally())
        },
        ("java/lang/reflect/Proxy", "defineClass0") => |vm, args| {
            let definition = definition(vm, args, args.get(0), 1, Ref::NULL)?;
            Err(vm.define(definition).finally())
        },
        ("sun/misc/Unsafe", "defineAnonymousClass") | ("jdk/internal/misc/Unsafe", "defineAnonymousClass0") => {
            define_anonymous
        }
        ("java/lang/ClassLoader", "findBootstrapClass") => |vm, args| {
            let Some(name) = internal_name(vm, args.get(0)).filter(|name| !name.starts_with('[')) else {
                return Ok(Slot(0));
            };
            Err(Stop::Become(Box::new(Load::new(LoaderId::BOOTSTRAP, name, Missing::Null, vm.load_cause(name).1))))
        },
        ("java/lang/ClassLoader", "findLoadedClass0") => |vm, args| {
            let loader = vm.loader_of(args.this);
            Ok(vm.mirror_of(
                internal_name(vm, args.get(0)).and_then(|name| vm.loaders[loader].classes.get(&name).copied()),
            ))
        },
        // HotSpot does not link here either.
        ("java/lang/ClassLoader", "resolveClass0") => |vm, args| vm.non_null(args, 0).map(|_| Slot::VOID),
        ("java/lang/ClassLoader", "retrieveDirectives") => assertion_directives,
        ("jdk/internal/loader/BootLoader", "setBootLoaderUnnamedModule0") => |vm, args| {
            vm.bind_module(vm.loaders[LoaderId::BOOTSTRAP].unnamed_module, args.get(0));
            Ok(Slot::VOID)
        },
        ("jdk/internal/loader/BootLoader", "getSystemPackageLocation") | ("java/lang/Package", "getSystemPackage0") => {
            |vm, args| {
                let location = boot_packages(vm).get(&vm.string_argument(args, 0)?).copied();
                Ok(vm.new_optional_string(location.as_deref()).into())
            }
        }
        ("jdk/internal/loader/BootLoader", "getSystemPackageNames") | ("java/lang/Package", "getSystemPackages0") => {
            |vm, _| Ok(vm.new_string_array(boot_packages(vm).keys()).into())
        }
        // Class data sharing's, which is off.
        ("sun/misc/URLClassPath", _) => NOTHING,
        _ => return None,
    })
}

fn internal_name(vm: &Vm, name: Ref) -> Option<Symbol> {
    vm.optional_string(name).map(|name| symbol(&name.replace('.', "/")))
}

/// From `first` on, the arguments are a name, an array or a direct buffer, an offset and a length.
fn definition(vm: &mut Vm, args: &Args, loader: Ref, first: usize, protection_domain: Ref) -> Flow<Definition> {
    let (holder, start, length) =
        (vm.non_null(args, first + 1)?, args.get::<i32>(first + 2), args.get::<i32>(first + 3));
    let address = match vm.classes[vm.class_of(holder)].element_kind() {
        Some(kind) => vm.heap.range(holder, kind, start, length).map(i64::from).ok_or_else(|| {
            let (end, size) = (i64::from(start) + i64::from(length), vm.heap.length(holder));
            let message = format!("Array region {start}..{end} out of bounds for length {size}");
            vm.raise("java/lang/ArrayIndexOutOfBoundsException", (vm.version() > 8 && length >= 0).then_some(message))
        })?,
        None => vm.get::<i64>(holder, "address") + i64::from(start),
    };
    let bytes = Bytes::copy_from_slice(vm.memory(address, length as u32 as usize)?);
    vm.reserve_metaspace(bytes.len() as u64)?;
    Ok(Definition {
        name: internal_name(vm, args.get(first)),
        protection_domain,
        ..Definition::new(vm.loader_of(loader), bytes)
    })
}

fn define_for_lookup(vm: &mut Vm, args: &Args) -> Flow {
    let (host, initializes, flags) = (vm.class_argument(args, 1)?, args.get::<bool>(7), args.get::<i32>(8));
    let nest_host = (flags & NESTMATE != 0).then(|| vm.nest_host(host)).transpose()?;
    let hidden = Hidden {
        host,
        nest_host,
        is_weakly_held: flags & STRONG_LINK == 0,
        class_data: args.get(9),
        patches: Ref::NULL,
    };
    let definition = Definition {
        hidden: (flags & HIDDEN != 0).then_some(hidden),
        ..definition(vm, args, args.get(0), 2, args.get(6))?
    };
    define_and_link(vm, definition, initializes)
}

fn define_anonymous(vm: &mut Vm, args: &Args) -> Flow {
    let (host, bytes) =
        (vm.class_argument(args, 0)?, Bytes::copy_from_slice(vm.heap.byte_array(vm.non_null(args, 1)?)));
    vm.reserve_metaspace(bytes.len() as u64)?;
    let hidden =
        Some(Hidden { host, nest_host: None, is_weakly_held: true, class_data: Ref::NULL, patches: args.get(2) });
    let protection_domain = vm.get(args.get(0), "protectionDomain");
    define_and_link(
        vm,
        Definition { hidden, protection_domain, ..Definition::new(vm.classes[host].loader, bytes) },
        false,
    )
}

fn define_and_link(vm: &mut Vm, definition: Definition, initializes: bool) -> Flow {
    Err(vm.define(definition).then(move |vm, outcome| {
        let mirror = outcome?;
        let (class, cause): (ClassId, _) = (vm.mirrored(mirror.to()), vm.call_cause());
        if initializes {
            return vm.initialize_on_request(class, cause);
        }
        vm.link(class, cause).map_err(|link| link.then(move |_, outcome| Ok(outcome.map(|_| mirror)?)))?;
        Ok(mirror)
    }))
}

/// The packages in which the bootstrap loader has defined a class, with where the first came from.
fn boot_packages(vm: &Vm) -> BTreeMap<String, Symbol> {
    let classes = vm.loaders[LoaderId::BOOTSTRAP].defined.iter().rev().map(|&class| &vm.classes[class]);
    let suffix = if vm.version() == 8 { "/" } else { "" };
    let located = classes.filter(|class| !class.package.is_empty() && is_place(&class.source) && !class.is_hidden());
    located.map(|class| (format!("{}{suffix}", class.package), class.source)).collect()
}

fn assertion_directives(vm: &mut Vm, _: &Args) -> Flow {
    let class = vm.initialized_boot_class("java/lang/AssertionStatusDirectives")?;
    let (directives, config) = (vm.new_object(class), vm.config.clone());
    let options = &config.assertions;
    for (rules, names, switches) in
        [(&options.classes, "classes", "classEnabled"), (&options.packages, "packages", "packageEnabled")]
    {
        let array = vm.new_string_array(rules.iter().map(|(name, _)| name));
        vm.set(directives, names, array);
        let array = vm.array_of(
            ClassId::primitive(Kind::Boolean),
            &Vec::from_iter(rules.iter().map(|&(_, is_on)| u8::from(is_on))),
        );
        vm.set(directives, switches, array);
    }
    vm.set(directives, "deflt", options.default);
    Ok(directives.into())
}
