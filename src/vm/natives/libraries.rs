//! Native libraries. The JDK's own are built into this VM, and no other can be loaded.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};

use super::{Args, NOTHING, Name, Native};
use crate::vm::Vm;
use crate::vm::procedure::Flow;
use crate::vm::value::Ref;

const JNI_VERSION_1_8: i32 = 0x1_0008;

pub fn find(name: Name) -> Option<Native> {
    let is_about_libraries = name.class == "java/lang/ClassLoader" || name.class.contains("NativeLibrar");
    Some(match name.method {
        "mapLibraryName" if name.class == "java/lang/System" => {
            |vm, args| Ok(vm.new_string(&format!("{DLL_PREFIX}{}{DLL_SUFFIX}", vm.string_argument(args, 0)?)).into())
        }
        "load" | "load0" if is_about_libraries => load,
        // None is linked into the launcher, and none has a symbol that the JDK could call.
        "findBuiltinLib" | "find" | "findEntry" | "findEntry0" | "unload" | "unload0" if is_about_libraries => NOTHING,
        _ => return None,
    })
}

fn load(vm: &mut Vm, args: &Args) -> Flow {
    let (library, path): (Ref, _) = if args.this.is_null() {
        (args.get(0), vm.string_argument(args, 1)?)
    } else {
        (args.this, vm.string_argument(args, 0)?)
    };
    let user = vm.get::<Ref>(library, "fromClass").non_null().map(|mirror| vm.mirrored(mirror));
    if user.is_none_or(|class| vm.classes[class].is_application)
        && !std::path::Path::new(&path).starts_with(&vm.config.java_home)
    {
        vm.notice(format!("the native library {path} cannot be loaded"));
        return Err(
            vm.error("java/lang/UnsatisfiedLinkError", format!("{path}: classwalk cannot load native libraries"))
        );
    }
    vm.set(library, "handle", 1i64);
    vm.set(library, "jniVersion", JNI_VERSION_1_8);
    vm.set(library, "loaded", true);
    Ok(true.into())
}
