//! `Object`, `String`, `System`, `Throwable` and `Module`.

use super::{Args, NOTHING, Name, Native};
use crate::classfile::{Symbol, symbol};
use crate::vm::Vm;
use crate::vm::heap::HEADER;
use crate::vm::ids::LoaderId;
use crate::vm::loading::Module;
use crate::vm::procedure::Flow;
use crate::vm::value::{Ref, Slot};

pub fn find(name: Name) -> Option<Native> {
    Some(match (name.class.strip_prefix("java/lang/")?, name.method) {
        ("Object", "clone") => clone,
        ("Object", "notify") => |vm, args| vm.notify(args.this, false),
        ("Object", "notifyAll") => |vm, args| vm.notify(args.this, true),
        ("Object", "wait" | "wait0") => |vm, args| {
            let millis =
                u64::try_from(args.get::<i64>(0)).map_err(|_| vm.illegal_argument("timeout value is negative"))?;
            vm.wait(args.this, (millis > 0).then(|| millis.saturating_mul(1_000_000)))
        },
        ("String", "intern") => |vm, args| Ok(vm.intern(args.this).into()),
        ("StringUTF16", "isBigEndian") => |_, _| Ok(cfg!(target_endian = "big").into()),
        ("System", "nanoTime") => |vm, _| Ok(Slot(vm.now())),
        ("System", "currentTimeMillis") => |vm, _| Ok(Slot(vm.nanos_since_1970() / 1_000_000)),
        ("System", "setIn0") => |vm, args| set_stream(vm, args, "in"),
        ("System", "setOut0") => |vm, args| set_stream(vm, args, "out"),
        ("System", "setErr0") => |vm, args| set_stream(vm, args, "err"),
        // Their intrinsics do the rest.
        ("Class", "isAssignableFrom") => |vm, _| Err(vm.null_pointer()),
        ("Throwable", "fillInStackTrace") => |vm, args| {
            if vm.config.flag("StackTraceInThrowable") != Some(false) {
                vm.fill_in_backtrace(args.this);
            }
            vm.set(args.this, "stackTrace", Ref::NULL);
            Ok(args.this.into())
        },
        ("Throwable", "getStackTraceDepth") => {
            |vm, args| Ok((vm.backtrace_sites(vm.get(args.this, "backtrace")).len() as u32).into())
        }
        ("Throwable", "getStackTraceElement") => |vm, args| {
            let site = vm.backtrace_sites(vm.get(args.this, "backtrace")).get(args.get::<u32>(0) as usize).copied();
            let site = site.ok_or_else(|| vm.raise("java/lang/IndexOutOfBoundsException", None))?;
            let trace = vm.stack_trace(&[site])?;
            Ok(vm.heap.element::<Ref>(trace, 0).into())
        },
        ("StackTraceElement", "initStackTraceElements") => |vm, args| {
            let backtrace = if args.count == 2 { vm.get(vm.non_null(args, 1)?, "backtrace") } else { args.get(1) };
            let elements = Vec::from_iter(vm.heap.elements::<Ref>(vm.non_null(args, 0)?));
            elements
                .into_iter()
                .zip(vm.backtrace_sites(backtrace))
                .for_each(|(element, site)| vm.describe_site(element, site));
            Ok(Slot::VOID)
        },
        ("NullPointerException", "getExtendedNPEMessage") => |vm, args| {
            let is_on = vm.config.flag("ShowCodeDetailsInExceptionMessages").unwrap_or(vm.version() > 14);
            let message = vm.null_message(args.this).filter(|_| is_on);
            Ok(vm.new_optional_string(message.as_deref()).into())
        },
        ("Module", "defineModule0") => define_module,
        ("Module", "addReads0") => |vm, args| {
            let target = vm.module_of(args.get(1));
            change_module(vm, args, |module, _| _ = module.reads.insert(target))
        },
        ("Module", "addExportsToAll0") => {
            |vm, args| change_module(vm, args, |module, package| _ = module.exports.insert(package))
        }
        ("Module", "addExports0" | "addExportsToAllUnnamed0") => |vm, args| {
            let target = vm.module_of(args.get(2));
            change_module(vm, args, |module, package| module.qualified_exports.entry(package).or_default().push(target))
        },
        // There is no compiler.
        ("Compiler", _) => NOTHING,
        _ => return None,
    })
}

fn clone(vm: &mut Vm, args: &Args) -> Flow {
    let class = vm.class_of(args.this);
    if !vm.is_subtype(class, vm.known.cloneable) {
        return Err(vm.error("java/lang/CloneNotSupportedException", vm.classes[class].binary_name()));
    }
    let size = vm.size_of(args.this);
    vm.reserve(size)?;
    let copy = vm.heap.allocate(class, size).ok_or_else(|| vm.out_of_memory("Java heap space"))?;
    vm.heap.copy(args.this.at(HEADER), copy.at(HEADER), size as usize - HEADER as usize);
    vm.finish_new_object(copy)
}

fn set_stream(vm: &mut Vm, args: &Args, field: &str) -> Flow {
    vm.set_static(vm.methods[args.method].class, field, args.get::<Ref>(0));
    Ok(Slot::VOID)
}

fn package_name(vm: &Vm, string: Ref) -> Symbol {
    symbol(&vm.string(string).replace('.', "/"))
}

fn define_module(vm: &mut Vm, args: &Args) -> Flow {
    let object = vm.non_null(args, 0)?;
    let loader: LoaderId = vm.loader_of(vm.get(object, "loader"));
    let [name, version, location] =
        [vm.get(object, "name"), args.get(2), args.get(3)].map(|text| vm.optional_string(text).as_deref().map(symbol));
    let packages = Vec::from_iter(vm.heap.elements(args.get(4)).map(|package| package_name(vm, package)));
    let definer = &vm.loaders[loader];
    if let Some(package) =
        packages.iter().find(|package| !definer.is_built_in() && (**package == "java" || package.starts_with("java/")))
    {
        let class = definer.class.map(|class| vm.classes[class].binary_name()).unwrap_or_default();
        let message = format!(
            "Class loader (instance of): {class} tried to define prohibited package name: {}",
            package.replace('/', ".")
        );
        return Err(vm.illegal_argument(&message));
    }
    if let Some(conflict) = vm.module_conflict(loader, name.unwrap_or_default(), &packages) {
        return Err(vm.error("java/lang/IllegalStateException", conflict));
    }
    let mut module = Module::unnamed(loader);
    (module.name, module.version, module.location, module.object, module.is_open) =
        (name, version, location, object, args.get(1));
    vm.define_module(module, &packages);
    Ok(Slot::VOID)
}

/// The second argument is passed on as a package's name, if it is a string.
fn change_module(vm: &mut Vm, args: &Args, change: impl FnOnce(&mut Module, Symbol)) -> Flow {
    let package = args
        .get::<Ref>(1)
        .non_null()
        .filter(|&object| vm.class_of(object) == vm.known.string)
        .map(|name| package_name(vm, name));
    if let Some(module) = vm.module_of(vm.non_null(args, 0)?) {
        change(&mut vm.modules[module], package.unwrap_or_default());
    }
    Ok(Slot::VOID)
}
