//! `java.lang.instrument`. Each native's first argument is its agent's index.

use std::path::Path;

use super::{Args, NOTHING, Name, Native, UNSUPPORTED};
use crate::vm::Vm;
use crate::vm::class::{Shape, State};
use crate::vm::ids::ClassId;
use crate::vm::jdk::LAUNCHER_HELPER;
use crate::vm::loading::INSTRUMENTATION;
use crate::vm::procedure::{Flow, Stop};
use crate::vm::value::Slot;

pub fn find(name: Name) -> Option<Native> {
    if name.class != INSTRUMENTATION {
        return None;
    }
    Some(match name.method {
        "loadAgent0" => |vm, _| match vm.launcher_agent_start() {
            Some(start) => Err(start.finally()),
            // The manifest's attribute is there, and names no class.
            None if vm.sites().any(|site| vm.owner(site.method).name == LAUNCHER_HELPER) => {
                Err(vm.error("java/lang/InternalError", "agent load/agentmain failed"))
            }
            None => Err(unsupported(vm, "starting an agent in a running VM")),
        },
        "jarFile" => |vm, args| Ok(vm.new_string(&vm.agent(args.get::<u32>(0) as usize).jar.clone()).into()),
        // The VM looks at the lists themselves.
        "setHasTransformers" | "setHasRetransformableTransformers" => NOTHING,
        // Agents that ask for this do most of their work as classes load, so it is refused only when it is used.
        "isRetransformClassesSupported0" => |vm, args| Ok(vm.agent(args.get::<u32>(0) as usize).can_retransform.into()),
        "retransformClasses0" => |vm, _| Err(unsupported(vm, "retransforming a loaded class")),
        "redefineClasses0" => |vm, _| Err(unsupported(vm, "redefining a loaded class")),
        "setNativeMethodPrefixes" => |vm, _| Err(unsupported(vm, "a prefix for native methods")),
        "isModifiableClass0" => |vm, args| {
            let class = &vm.classes[vm.class_argument(args, 1)?];
            Ok((class.shape == Shape::Instance && !class.is_hidden()).into())
        },
        "getAllLoadedClasses0" => |vm, _| {
            let there = vm.classes.iter_enumerated().filter(|(_, class)| {
                !class.is_unloaded && class.state != State::Refused && !matches!(class.shape, Shape::Primitive(_))
            });
            Ok(vm.class_array(&Vec::from_iter(there.map(|(id, _)| id))))
        },
        "getInitiatedClasses0" => initiated_classes,
        "getObjectSize0" => |vm, args| Ok(Slot(vm.size_of(vm.non_null(args, 1)?))),
        "appendToClassLoaderSearch0" => |vm, args| {
            let jar = vm.string_argument(args, 1)?;
            if !args.get::<bool>(2) {
                return Err(vm.append_to_class_path(&jar)?.finally());
            }
            let appended = vm.boot_path.append(Path::new(&jar));
            appended.map(|()| Slot::VOID).map_err(|error| vm.illegal_argument(&error.to_string()))
        },
        _ => return None,
    })
}

fn unsupported(vm: &mut Vm, what: &str) -> Stop {
    vm.notice(format!("{what} is not supported"));
    vm.error(UNSUPPORTED, format!("{what} is not supported by classwalk"))
}

/// With the arrays of each that exist.
fn initiated_classes(vm: &mut Vm, args: &Args) -> Flow {
    let loader = vm.loader_of(args.get(1));
    let with_arrays = |&class: &ClassId| std::iter::successors(Some(class), |&class| vm.classes[class].array_class);
    let mut classes = Vec::from_iter(vm.loaders[loader].classes.values().flat_map(with_arrays));
    classes.sort();
    Ok(vm.class_array(&classes))
}
