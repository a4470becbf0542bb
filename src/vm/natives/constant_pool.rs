//! The JDK's view of a constant pool, through which it reads annotations.

use super::{Args, Name, Native};
use crate::classfile::{Constant, PoolIndex};
use crate::vm::Vm;
use crate::vm::ids::ClassId;
use crate::vm::procedure::{Flow, Stop};
use crate::vm::value::Ref;

pub fn find(name: Name) -> Option<Native> {
    if (name.class, name.method) == ("java/lang/Class", "getConstantPool") {
        return Some(|vm, args| {
            let class = vm.initialized_boot_class(if vm.version() == 8 {
                "sun/reflect/ConstantPool"
            } else {
                "jdk/internal/reflect/ConstantPool"
            })?;
            let pool = vm.new_object(class);
            vm.set(pool, "constantPoolOop", args.this);
            Ok(pool.into())
        });
    }
    name.class.ends_with("/reflect/ConstantPool").then_some(())?;
    Some(match name.method {
        "getSize0" => |vm, args| Ok((vm.classes[vm.class_argument(args, 0)?].file.pool.count() as u32).into()),
        "getTagAt0" => |vm, args| {
            let (class, index) = entry(vm, args)?;
            let file = &vm.classes[class].file;
            Ok(file.pool.span(index).map_or(0, |span| u32::from(file.slice(span)[0])).into())
        },
        "getIntAt0" => |vm, args| constant(vm, args, |constant| matches!(constant, Constant::Integer(_))),
        "getLongAt0" => |vm, args| constant(vm, args, |constant| matches!(constant, Constant::Long(_))),
        "getFloatAt0" => |vm, args| constant(vm, args, |constant| matches!(constant, Constant::Float(_))),
        "getDoubleAt0" => |vm, args| constant(vm, args, |constant| matches!(constant, Constant::Double(_))),
        "getStringAt0" => |vm, args| constant(vm, args, |constant| matches!(constant, Constant::String(_))),
        "getClassAt0" => |vm, args| constant(vm, args, |constant| matches!(constant, Constant::Class(_))),
        "getUTF8At0" => |vm, args| {
            let (class, index) = entry(vm, args)?;
            let file = vm.classes[class].file.clone();
            let text: Ref = vm.intern_utf8(file.pool.utf8_bytes(index).map_err(|_| wrong_type(vm))?);
            Ok(text.into())
        },
        "getMemberRefInfoAt0" => |vm, args| {
            let (class, index) = entry(vm, args)?;
            let file = vm.classes[class].file.clone();
            let member = file.pool.member(index).map_err(|_| wrong_type(vm))?;
            Ok(vm
                .new_string_array([
                    file.pool.class_name(member.class).unwrap_or_default(),
                    member.name,
                    member.descriptor,
                ])
                .into())
        },
        _ => return None,
    })
}

fn entry(vm: &Vm, args: &Args) -> Flow<(ClassId, PoolIndex)> {
    let (class, index) = (vm.class_argument(args, 0)?, args.get::<u32>(1));
    let is_inside = (1..vm.classes[class].file.pool.count()).contains(&(index as usize));
    is_inside
        .then_some((class, PoolIndex(index as u16)))
        .ok_or_else(|| vm.illegal_argument("Constant pool index out of bounds"))
}

fn wrong_type(vm: &Vm) -> Stop {
    vm.illegal_argument("Wrong type at constant pool index")
}

fn constant(vm: &mut Vm, args: &Args, is_wanted: fn(Constant) -> bool) -> Flow {
    let (class, index) = entry(vm, args)?;
    if vm.classes[class].file.pool.get(index).is_some_and(is_wanted) {
        vm.resolve_constant(class, index)
    } else {
        Err(wrong_type(vm))
    }
}
