//! `MethodHandleNatives`: tying a `MemberName` to the field or method that it names.

use super::{Args, NOTHING, Name, Native, UNSUPPORTED};
use crate::classfile::descriptor::Kind;
use crate::classfile::instruction::InvokeKind;
use crate::classfile::{Symbol, symbol};
use crate::vm::Vm;
use crate::vm::class::Field;
use crate::vm::ids::{ClassId, FieldId, MethodId};
use crate::vm::jdk::{self, VM_ID};
use crate::vm::linking::{self, Dispatch};
use crate::vm::procedure::Flow;
use crate::vm::value::{Ref, Slot};

/// The flags of a `MemberName`, above its modifiers.
const IS_METHOD: u32 = 1 << 16;
const IS_CONSTRUCTOR: u32 = 1 << 17;
const IS_FIELD: u32 = 1 << 18;
const CALLER_SENSITIVE: u32 = 1 << 20;
const TRUSTED_FINAL: u32 = 1 << 21;
pub const HIDDEN_MEMBER: u32 = 1 << 22;
/// A mode of `Lookup`.
const UNCONDITIONAL: u32 = 0x20;
const KIND_SHIFT: u32 = 24;

/// Reference kinds (JVMS 5.4.3.5).
const GET_FIELD: u32 = 1;
const PUT_FIELD: u32 = 3;
const INVOKE_VIRTUAL: u32 = 5;
const INVOKE_STATIC: u32 = 6;
const INVOKE_SPECIAL: u32 = 7;
const INVOKE_INTERFACE: u32 = 9;

pub fn find(name: Name) -> Option<Native> {
    if name.class == jdk::METHOD_HANDLE && matches!(name.method, "invoke" | "invokeExact") {
        return Some(|vm, args| {
            let message = format!("MethodHandle.{} cannot be invoked reflectively", vm.methods[args.method].name);
            Err(vm.error(UNSUPPORTED, message))
        });
    }
    if name.class == jdk::VAR_HANDLE {
        return Some(|vm, args| {
            Err(match vm.version() {
                ..24 => vm.error("java/lang/UnsatisfiedLinkError", vm.describe(args.method)),
                _ => vm.error(UNSUPPORTED, "VarHandle access mode methods cannot be invoked reflectively"),
            })
        });
    }
    (name.class == jdk::METHOD_HANDLE_NATIVES).then_some(())?;
    Some(match name.method {
        "resolve" => resolve,
        "init" => |vm, args| {
            let (member, reflected) = (vm.non_null(args, 0)?, vm.non_null(args, 1)?);
            if vm.is_a(reflected, "java/lang/reflect/Field") {
                vm.name_field(member, vm.reflected_field(reflected)?, false);
                return Ok(Slot::VOID);
            }
            let method = vm.reflected_method(reflected)?;
            // A signature-polymorphic method has no one descriptor, and the JDK goes another way.
            if vm.polymorphic_model(vm.methods[method].class, vm.methods[method].name).is_none() {
                vm.name_method(member, method, vm.methods[method].class, vm.dispatch_of(method));
            }
            Ok(Slot::VOID)
        },
        "expand" => expand,
        "getMembers" => members,
        "objectFieldOffset" | "staticFieldOffset" => |vm, args| Ok(field(vm, args)?.offset.into()),
        "staticFieldBase" => |vm, args| Ok(vm.mirror_of(field(vm, args)?.class)),
        "setCallSiteTargetNormal" | "setCallSiteTargetVolatile" => |vm, args| {
            vm.set(args.get(0), "target", args.get::<Ref>(1));
            Ok(Slot::VOID)
        },
        "getMemberVMInfo" => vm_info,
        // They serve HotSpot's compilers and its debug builds.
        "clearCallSiteContext" | "getConstant" | "getNamedCon" => NOTHING,
        _ => return None,
    })
}

impl Vm {
    fn name_field(&mut self, member: Ref, id: FieldId, is_setter: bool) {
        let field = self.fields[id];
        let kind = if is_setter { PUT_FIELD } else { GET_FIELD } + u32::from(field.is_static());
        let trust = if self.version() >= 15 && self.is_trusted_final(id) { TRUSTED_FINAL } else { 0 };
        self.set(member, "flags", self.field_modifiers(id) | IS_FIELD | trust | kind << KIND_SHIFT);
        self.set(member, "clazz", self.mirror_of(field.class));
        self.set(member, VM_ID, id.raw() + 1);
    }

    /// `named` is the class through which it was found.
    pub(super) fn name_method(&mut self, member: Ref, id: MethodId, named: ClassId, dispatch: Dispatch) {
        let method = &self.methods[id];
        let (kind, class) = match dispatch {
            _ if method.is_static() => (INVOKE_STATIC, method.class),
            Dispatch::Itable { .. } if self.classes[named].is_interface() => (INVOKE_INTERFACE, method.class),
            Dispatch::Itable { .. } => (INVOKE_VIRTUAL, named),
            Dispatch::Vtable(_) => (INVOKE_VIRTUAL, method.class),
            Dispatch::Direct | Dispatch::CallSite => (INVOKE_SPECIAL, method.class),
        };
        self.set(member, "flags", self.method_flags(id) | kind << KIND_SHIFT);
        self.set(member, "clazz", self.mirror_of(class));
        self.set(member, VM_ID, id.raw() + 1);
    }

    pub(super) fn method_flags(&self, method: MethodId) -> u32 {
        let sort = if self.methods[method].name == "<init>" { IS_CONSTRUCTOR } else { IS_METHOD };
        let is_sensitive = self.has_vm_annotation(method, &jdk::CALLER_SENSITIVE_ANNOTATIONS);
        self.method_modifiers(method) | sort | if is_sensitive { CALLER_SENSITIVE } else { 0 }
    }

    /// Of a `MethodType`, a `Class` or a descriptor.
    fn descriptor_of(&self, object: Ref) -> Symbol {
        let of_mirror = |mirror: Ref| self.classes[self.mirrored(mirror)].descriptor();
        symbol(&self.as_string(object).or_else(|| self.as_class(object).map(|_| of_mirror(object))).unwrap_or_else(
            || {
                let parameters = String::from_iter(self.heap.elements(self.get(object, "ptypes")).map(of_mirror));
                format!("({parameters}){}", of_mirror(self.get(object, "rtype")))
            },
        ))
    }
}

fn field(vm: &Vm, args: &Args) -> Flow<Field> {
    let id = vm.get::<u32>(vm.non_null(args, 0)?, VM_ID).checked_sub(1);
    id.and_then(|id| vm.fields.get(FieldId::from_raw(id)).copied())
        .ok_or_else(|| vm.error("java/lang/InternalError", "mname not resolved"))
}

fn resolve(vm: &mut Vm, args: &Args) -> Flow {
    let member = vm.non_null(args, 0)?;
    if vm.get::<u32>(member, VM_ID) != 0 {
        return Ok(member.into());
    }
    let [mirror, name, member_type] = ["clazz", "name", "type"].map(|field| vm.get::<Ref>(member, field).non_null());
    let (Some(mirror), Some(name), Some(member_type)) = (mirror, name, member_type) else {
        return Err(vm.illegal_argument("nothing to resolve"));
    };
    let (name, descriptor, flags) =
        (symbol(&vm.string(name)), vm.descriptor_of(member_type), vm.get::<u32>(member, "flags"));
    let (caller, kind) = (args.get::<Ref>(1).non_null().map(|caller| vm.mirrored(caller)), flags >> KIND_SHIFT & 0xF);
    let is_speculative = args.count > 2 && args.counted_back(0);
    let class = vm.mirrored(mirror);
    // What `publicLookup` finds binds no loader.
    let bound = caller.filter(|_| args.count < 4 || args.get::<u32>(2) & UNCONDITIONAL == 0);
    let class = if vm.classes[class].component().is_some() { vm.known.object } else { class };
    if !vm.classes[class].is_linked() {
        vm.link(class, vm.call_cause())?;
    }
    if flags & IS_FIELD != 0 {
        vm.guard_unsafe_if_opened(class);
        if is_speculative && vm.find_field(class, name, descriptor).is_none() {
            return Ok(Slot(0));
        }
        let field = vm.resolve_field(None, class, name, descriptor)?;
        bound.map_or(Ok(()), |caller| vm.constrain_field(caller, field))?;
        vm.name_field(member, field, kind >= PUT_FIELD);
        return Ok(member.into());
    }
    if is_speculative && vm.find_method(class, name, descriptor).or(vm.polymorphic_model(class, name)).is_none() {
        return Ok(Slot(0));
    }
    let call = linking::invoke_kind(kind as u8);
    vm.check_kind_of_class(class, call)?;
    let is_array_method = class != vm.mirrored(mirror);
    let method = vm.resolve_method(caller.filter(|_| !is_array_method), class, name, descriptor)?;
    bound.map_or(Ok(()), |caller| vm.constrain_call(caller, class, method))?;
    vm.check_static(method, class, call)?;
    match call {
        InvokeKind::Special => {
            vm.name_method(member, vm.select_special(caller, class, method)?, class, Dispatch::Direct)
        }
        _ => vm.name_method(member, method, class, vm.dispatch_of(method)),
    }
    Ok(member.into())
}

fn expand(vm: &mut Vm, args: &Args) -> Flow {
    let member = vm.non_null(args, 0)?;
    let (name, descriptor) = match vm.member_method(member).filter(|_| vm.get::<u32>(member, "flags") & IS_FIELD == 0) {
        Some(method) => (vm.methods[method].name, vm.methods[method].descriptor),
        None => field(vm, args).map(|field| (field.name, field.descriptor))?,
    };
    for (field, text) in [("name", name), ("type", descriptor)] {
        if vm.get::<Ref>(member, field).is_null() {
            let string = vm.intern_name(&text);
            vm.set(member, field, string);
        }
    }
    Ok(Slot::VOID)
}

/// The methods that a class declares, as far as the array has room. Gives how many there are.
fn members(vm: &mut Vm, args: &Args) -> Flow {
    let (class, wanted, skipped) = (vm.class_argument(args, 0)?, args.get::<u32>(3), args.get::<u32>(5) as usize);
    let [name, descriptor] = [1, 2].map(|index| vm.optional_string(args.get(index)));
    let is_wanted = |&id: &MethodId| {
        let matches = |wanted: &Option<String>, text: Symbol| wanted.as_ref().is_none_or(|wanted| text == *wanted);
        let method = &vm.methods[id];
        method.name != "<clinit>"
            && vm.method_flags(id) & wanted & (IS_METHOD | IS_CONSTRUCTOR) != 0
            && matches(&name, method.name)
            && matches(&descriptor, method.descriptor)
    };
    let found = Vec::from_iter(vm.classes[class].methods().filter(is_wanted).skip(skipped));
    for (member, &method) in Vec::from_iter(vm.heap.elements(args.get(6))).into_iter().zip(&found) {
        vm.name_method(member, method, class, vm.dispatch_of(method));
    }
    Ok((found.len() as u32).into())
}

/// For the JDK's assertions: a field's offset or a method's slot, and what that is relative to.
fn vm_info(vm: &mut Vm, args: &Args) -> Flow {
    let member = vm.non_null(args, 0)?;
    let flags: u32 = vm.get(member, "flags");
    let (index, target) = match vm
        .member_method(member)
        .map(|method| (flags >> KIND_SHIFT & 0xF, method))
        .filter(|_| flags & IS_FIELD == 0)
    {
        None => (field(vm, args)?.offset.into(), vm.get(member, "clazz")),
        Some((INVOKE_VIRTUAL | INVOKE_INTERFACE, method)) => {
            (vm.methods[method].vtable_slot.unwrap_or(vm.methods[method].index.into()).into(), member)
        }
        Some(_) => (-1i64, member),
    };
    let parts = [vm.boxed(Kind::Long, index.into())?, target];
    Ok(vm.array_of(vm.known.object, &parts).into())
}
