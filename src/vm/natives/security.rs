//! `AccessController` and `SecurityManager`, until JDK 24, and what TLS asks of C code until JDK 15.

use super::{Args, NOTHING, Name, Native};
use crate::vm::Vm;
use crate::vm::procedure::{Flow, Outcome, Stop, Thrown};
use crate::vm::value::{Ref, Slot};

const CONTROLLER: &str = "java/security/AccessController";

/// The encoded object identifiers of P-256, P-384 and P-521, for which the JDK has Java code.
const CURVES: [&[u8]; 3] =
    [b"\x06\x08\x2A\x86\x48\xCE\x3D\x03\x01\x07", b"\x06\x05\x2B\x81\x04\x00\x22", b"\x06\x05\x2B\x81\x04\x00\x23"];

pub fn find(name: Name) -> Option<Native> {
    Some(match (name.class, name.method) {
        (CONTROLLER, "doPrivileged") => do_privileged,
        (CONTROLLER, "getStackAccessControlContext") => stack_context,
        (CONTROLLER, "getInheritedAccessControlContext") => {
            |vm, _| Ok(vm.get(vm.thread().object, "inheritedAccessControlContext"))
        }
        (CONTROLLER, "getProtectionDomain") => |vm, args| Ok(vm.get(args.get(0), "protectionDomain")),
        (CONTROLLER, "ensureMaterializedForStackWalk") => NOTHING,
        ("sun/security/ec/ECKeyPairGenerator", "isCurveSupported") => {
            |vm, args| Ok(CURVES.contains(&vm.heap.byte_array(vm.non_null(args, 0)?)).into())
        }
        ("java/lang/SecurityManager", "getClassContext") => |vm, _| {
            let methods = vm.callers(0).map(|method| &vm.methods[method]).filter(|method| !method.is_native());
            Ok(vm.class_array(&Vec::from_iter(methods.map(|method| method.class))))
        },
        _ => return None,
    })
}

fn do_privileged(vm: &mut Vm, args: &Args) -> Flow {
    let action =
        args.get::<Ref>(0).non_null().ok_or_else(|| vm.error("java/lang/NullPointerException", "Null action"))?;
    let call = vm.virtual_call(vm.class_of(action), ("run", "()Ljava/lang/Object;"), action, &[])?;
    Err(call.then(|vm, outcome| match outcome {
        Err(Thrown(exception))
            if vm.is_a(exception, "java/lang/Exception") && !vm.is_a(exception, "java/lang/RuntimeException") =>
        {
            let wrap = move |vm: &mut Vm, outcome: Outcome| {
                outcome?;
                Err(vm.throw_new(
                    "java/security/PrivilegedActionException",
                    "(Ljava/lang/Exception;)V",
                    &[exception.into()],
                )?)
            };
            Err(Stop::Yield.then_keeping(exception, wrap))
        }
        outcome => Ok(outcome?),
    }))
}

/// The protection domains on the stack, down to the caller of the innermost `doPrivileged`.
fn stack_context(vm: &mut Vm, _: &Args) -> Flow {
    let (mut domains, mut privileged) = (Vec::<Ref>::new(), None);
    for (index, frame) in vm.thread().frames.iter().enumerate().rev().filter(|(_, frame)| !frame.is_procedure()) {
        let (method, class) = (&vm.methods[frame.method], vm.owner(frame.method));
        let (mut mirror, mut is_last) = (class.mirror, privileged.is_some());
        if class.name == CONTROLLER && method.name == "executePrivileged" {
            (privileged, mirror, is_last) = (Some(vm.frame_slot(index, 1).to()), vm.frame_slot(index, 2).to(), true);
        } else if class.name == CONTROLLER && method.name == "doPrivileged" && method.is_native() {
            privileged = Some(if method.argument_slots() == 2 { vm.frame_slot(index, 1).to() } else { Ref::NULL });
        }
        domains.extend(
            vm.get::<Ref>(mirror, "protectionDomain").non_null().filter(|domain| domains.last() != Some(domain)),
        );
        if is_last {
            break;
        }
    }
    if domains.is_empty() && privileged == Some(Ref::NULL) {
        return Ok(Slot(0));
    }
    let (class, domain_class) = (
        vm.initialized_boot_class("java/security/AccessControlContext")?,
        vm.boot_class("java/security/ProtectionDomain")?,
    );
    let (context, array) =
        (vm.new_object(class), if domains.is_empty() { Ref::NULL } else { vm.array_of(domain_class, &domains) });
    vm.set(context, "context", array);
    vm.set(context, "privilegedContext", privileged.unwrap_or_default());
    vm.set(context, "isPrivileged", privileged.is_some());
    vm.set(context, "isAuthorized", true);
    Ok(context.into())
}
