//! Faults that the JDK's own code finds, and not the VM. What they are about is read from the frames that throw.

use rustc_hash::FxHashMap;

use super::code;
use super::exceptions::Trouble;
use super::loader_mismatch::Twins;
use crate::classfile::instruction::Operation;
use crate::classfile::{Access, Symbol, symbol};
use crate::vm::Vm;
use crate::vm::clue::Fault;
use crate::vm::event::Site;
use crate::vm::ids::ClassId;
use crate::vm::inspect::{StackEntry, Value};
use crate::vm::linking::Entry;
use crate::vm::value::Ref;

/// How far below the frame that throws the call's arguments may lie.
const FRAMES_READ: usize = 5;
const ELEMENTS_READ: usize = 32;

#[derive(Default)]
pub struct Reflection {
    /// Whether two loaders have defined one name, which is rare. Until then no frame need be searched for twins.
    has_twins: bool,
    names: FxHashMap<Symbol, ClassId>,
    classes_seen: usize,
}

/// Reflection has refused access.
#[derive(Clone, Copy)]
pub struct Refusal {
    pub from: ClassId,
    pub to: ClassId,
    pub name: Option<Symbol>,
    pub flags: Access,
    /// It is `setAccessible` that has failed.
    pub is_deep: bool,
}

impl Reflection {
    /// For an exception that an instruction has just thrown.
    pub fn recognize(&mut self, vm: &Vm, exception: Ref) -> Option<Trouble> {
        let thrower = vm.sites_of(vm.current).next().filter(|site| !vm.owner(site.method).is_application)?;
        match vm.classes[vm.class_of(exception)].name.as_str() {
            "java/lang/NoSuchMethodException" | "java/lang/NoSuchFieldException"
                if vm.owner(thrower.method).name == "java/lang/Class" =>
            {
                missing_member(vm, thrower)
            }
            "java/lang/IllegalAccessException" => refusal(vm, false),
            "java/lang/reflect/InaccessibleObjectException" => refusal(vm, true),
            "java/lang/ClassCastException"
            | "java/lang/IllegalArgumentException"
            | "java/util/ServiceConfigurationError"
                if self.has_twins(vm) =>
            {
                let frames = frames(vm).take_while(|(site, _)| !vm.owner(site.method).is_application);
                let objects = Vec::from_iter(frames.flat_map(|(_, locals)| locals).filter_map(Value::object));
                twins_among(vm, &objects, Vec::new()).map(Trouble::Twins)
            }
            _ => None,
        }
    }

    /// For when the application throws from a method that tests types: it may be what it has found.
    pub fn tested_twins(&mut self, vm: &Vm) -> Option<Twins> {
        let site =
            vm.sites_of(vm.current).next().filter(|site| vm.owner(site.method).is_application && self.has_twins(vm))?;
        let (class, pool) = (vm.methods[site.method].class, &vm.owner(site.method).file.pool);
        let (mut tests, mut named) = (false, Vec::new());
        for instruction in code::instructions(vm, site.method).take_while(|it| it.offset < site.offset.into()) {
            match instruction.operation {
                Operation::InstanceOf(index) | Operation::Ldc(index)
                    if let Entry::Class(tested) = vm.entry(class, index) =>
                {
                    tests |= matches!(instruction.operation, Operation::InstanceOf(_));
                    named.push(tested);
                }
                Operation::Invoke(_, index) => {
                    tests |= pool.member(index).is_ok_and(|it| matches!(&*it.name, "isInstance" | "isAssignableFrom"));
                }
                _ => {}
            }
        }
        let (_, locals) = tests.then(|| frames(vm).next())??;
        let twins = twins_among(vm, &Vec::from_iter(locals.into_iter().filter_map(Value::object)), named)?;
        Some(Twins { is_guess: true, ..twins })
    }

    fn has_twins(&mut self, vm: &Vm) -> bool {
        let new = vm.classes.iter_enumerated().skip(std::mem::replace(&mut self.classes_seen, vm.classes.len()));
        self.has_twins = self.has_twins || { new }.any(|(id, class)| self.names.insert(class.name, id).is_some());
        self.has_twins
    }
}

/// The innermost few, with their local variables.
fn frames(vm: &Vm) -> impl Iterator<Item = (Site, Vec<Value>)> {
    vm.stack(vm.current).into_iter().enumerate().rev().take(FRAMES_READ).filter_map(|(index, entry)| {
        let StackEntry::Java(site) = entry else { return None };
        Some((site, vm.frame_values(vm.current, index)?.locals.into_iter().flatten().collect()))
    })
}

/// `Class.getMethod` and its kin have the class, then a name unless it is a constructor's, then any parameter types.
fn missing_member(vm: &Vm, thrower: Site) -> Option<Trouble> {
    let (_, locals) = frames(vm).next()?;
    let mut objects = locals.into_iter().filter_map(Value::object).take(3).peekable();
    let class = vm.as_class(objects.next()?)?;
    let name = objects.next_if(|&object| vm.as_string(object).is_some()).and_then(|name| vm.as_string(name));
    let types = objects.next().and_then(|array| vm.array_values(array)).into_iter().flatten();
    let types = Vec::from_iter(types.filter_map(|value| vm.as_class(value.object()?)));
    let name = symbol(name.as_deref().unwrap_or("<init>"));
    if vm.methods[thrower.method].name.contains("Field") {
        return Some(Trouble::Fault(Fault::NoMember { class, name, descriptor: Symbol::default() }));
    }
    let parameters = format!("({})", String::from_iter(types.iter().map(|&class| vm.classes[class].descriptor())));
    let mut methods = vm.classes[class].ancestors.iter().flat_map(|&ancestor| vm.classes[ancestor].methods());
    let look_alike =
        methods.find(|&id| vm.methods[id].name == name && vm.methods[id].descriptor.starts_with(&parameters));
    let own_types = look_alike.map(|method| &vm.loaders[vm.owner(method).loader].classes);
    let twins = types.iter().find_map(|&given| Twins::of(vm, given, *own_types?.get(&vm.classes[given].name)?));
    Some(twins.map_or(Trouble::Fault(Fault::NoMember { class, name, descriptor: symbol(&parameters) }), Trouble::Twins))
}

/// Each method that checks has the caller and the member's class as its first two classes.
fn refusal(vm: &Vm, is_deep: bool) -> Option<Trouble> {
    const CHECKS: [&str; 3] = ["checkCanSetAccessible", "checkAccess", "ensureMemberAccess"];
    let checks = frames(vm).filter(|(site, _)| CHECKS.contains(&vm.methods[site.method].name.as_str()));
    let refusals = checks.filter_map(|(_, locals)| {
        let mut classes = locals.iter().filter_map(|value| vm.as_class(value.object()?));
        let (from, to) = (classes.next()?, classes.next()?);
        let member = locals.first()?.object().filter(|&this| vm.is_a(this, "java/lang/reflect/AccessibleObject"));
        let name = member.map(|it| vm.jdk_field(it, &["name"]).and_then(|name| vm.as_string(name)));
        let flags = match member {
            Some(member) => vm.get::<u32>(member, "modifiers"),
            None => {
                locals.iter().find(|value| value.object().is_none() && value.slot.0 != 0).map_or(0, |it| it.slot.to())
            }
        };
        let name = name.map(|name| symbol(name.as_deref().unwrap_or("<init>")));
        Some(Refusal { from, to, name, flags: Access::from_bits_retain(flags as u16), is_deep })
    });
    refusals.max_by_key(|refusal| refusal.name.is_some()).map(Trouble::Reflective)
}

/// Among the objects, their elements and the types that they stand for: something that would have fitted a type, were
/// it not for the loader.
fn twins_among(vm: &Vm, objects: &[Ref], mut wanted: Vec<ClassId>) -> Option<Twins> {
    const TYPES_OF_A_MEMBER: [&str; 5] = ["clazz", "type", "parameterTypes", "declaringClass", "field"];
    let parts = |object: Ref| TYPES_OF_A_MEMBER.into_iter().filter_map(move |name| vm.jdk_field(object, &[name]));
    let elements =
        |array: Ref| vm.array_values(array).into_iter().flatten().take(ELEMENTS_READ).filter_map(Value::object);
    let with_parts = objects.iter().flat_map(|&object| {
        [object].into_iter().chain(parts(object).flat_map(|part| [part].into_iter().chain(parts(part))))
    });
    let all = Vec::from_iter(with_parts.flat_map(|object| [object].into_iter().chain(elements(object))));
    let classes = Vec::from_iter(all.iter().filter_map(|&object| vm.as_class(object)));
    wanted.extend(&classes);
    let mut actual = all.iter().map(|&object| vm.class_of(object)).chain(classes);
    actual.find_map(|actual| wanted.iter().find_map(|&wanted| Twins::of(vm, actual, wanted)))
}
