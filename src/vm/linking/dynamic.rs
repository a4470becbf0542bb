//! Method types, method handles, dynamic constants and call sites (JVMS 5.4.3.5 and 5.4.3.6). The VM gathers the
//! arguments, and the JDK's `MethodHandleNatives` does the rest.

use super::resolve::Reference;
use super::{Entry, literal};
use crate::classfile::descriptor::{self, Kind};
use crate::classfile::instruction::InvokeKind;
use crate::classfile::{Access, Constant, PoolIndex, Symbol, symbol};
use crate::vm::Vm;
use crate::vm::ids::{ClassId, LoaderId, MethodId};
use crate::vm::jdk::METHOD_HANDLE_NATIVES;
use crate::vm::loading::package_of;
use crate::vm::procedure::{Flow, Outcome, Stop, Thrown};
use crate::vm::value::{Ref, Slot};

const INVOKE_VIRTUAL: i32 = 5;
const BOOTSTRAP_ERROR: &str = "java/lang/BootstrapMethodError";

/// The instruction that a method handle of this reference kind stands for (JVMS 5.4.3.5).
pub fn invoke_kind(reference_kind: u8) -> InvokeKind {
    match reference_kind {
        5 => InvokeKind::Virtual,
        6 => InvokeKind::Static,
        9 => InvokeKind::Interface,
        _ => InvokeKind::Special,
    }
}

impl Vm {
    fn accessible_type(&mut self, from: ClassId, descriptor: &str) -> Flow<Ref> {
        let class = self.require_type(self.classes[from].loader, descriptor, Vm::instruction_cause)?;
        self.check_class_access(from, class)?;
        Ok(self.classes[class].mirror)
    }

    /// A primitive type, a public class of `java.lang` or `java.lang.invoke`, or an array of one.
    fn universal_type(&mut self, descriptor: &str) -> Flow<Option<Ref>> {
        let element = descriptor::class_name(descriptor.trim_start_matches('['));
        if element.is_some_and(|name| !matches!(package_of(name), "java/lang" | "java/lang/invoke")) {
            return Ok(None);
        }
        let class = self.require_type(LoaderId::BOOTSTRAP, descriptor, Vm::instruction_cause)?;
        Ok(self.classes[class].flags.contains(Access::PUBLIC).then_some(self.classes[class].mirror))
    }

    /// The `MethodType` that a descriptor stands for in this class.
    pub(in crate::vm) fn method_type(&mut self, class: ClassId, method: &str) -> Flow<Ref> {
        let key = symbol(method);
        if let Some(&method_type) = self.classes[class].method_types.get(&key) {
            return Ok(method_type);
        }
        // HotSpot spares the class's loader the leading types that no loader can hide.
        let (mut types, mut is_leading) = (Vec::new(), true);
        for part in descriptor::parameters(method).chain([descriptor::result(method)]) {
            let universal = is_leading.then(|| self.universal_type(part)).transpose()?.flatten();
            is_leading = universal.is_some();
            types.push(universal.map_or_else(|| self.accessible_type(class, part), Ok)?);
        }
        let arguments = [types.pop().unwrap_or_default().into(), self.array_of(self.known.class, &types).into()];
        let keep = move |vm: &mut Vm, outcome: Outcome| {
            vm.classes[class].method_types.insert(key, outcome?.to());
            Ok(Slot::VOID)
        };
        Err(self.static_call(METHOD_HANDLE_NATIVES, "findMethodHandleType", &arguments)?.then(keep).nested())
    }

    /// A `MethodType` for a method descriptor, and a `Class` for a field's.
    fn type_object(&mut self, class: ClassId, descriptor: &str) -> Flow<Ref> {
        if descriptor.starts_with('(') {
            self.method_type(class, descriptor)
        } else {
            self.accessible_type(class, descriptor)
        }
    }

    /// The call that records the handle.
    pub(super) fn make_method_handle(&mut self, reference: Reference, kind: u8, member: PoolIndex) -> Flow<Stop> {
        let (class, file) = (reference.class, self.classes[reference.class].file.clone());
        let says_interface = matches!(file.pool.get(member), Some(Constant::InterfaceMethod { .. }));
        let member = file.pool.member(member).map_err(|_| self.wrong_constant(class, member))?;
        let owner = self.resolve_class(class, member.class)?;
        let is_checked_here = member.descriptor.starts_with('(') && self.version() > 8;
        if is_checked_here && says_interface != self.classes[owner].is_interface() {
            let tag = |is_interface| if is_interface { "CONSTANT_InterfaceMethodRef" } else { "CONSTANT_MethodRef" };
            return Err(self.error(super::INCOMPATIBLE, format!(
                "Inconsistent constant pool data in classfile for class {}. Method '{} {}({})' at index {} is {} and should be {}",
                self.classes[owner].name,
                descriptor::source_form(descriptor::result(&member.descriptor)),
                member.name,
                descriptor::source_parameters(&member.descriptor),
                reference.index.0,
                tag(says_interface),
                tag(!says_interface),
            )));
        }
        let member_type = self.type_object(class, &member.descriptor)?;
        if is_checked_here
            && let Some(method) = self.find_method(owner, symbol(&member.name), symbol(&member.descriptor))
        {
            self.link(owner, self.instruction_cause())?;
            self.check_static(method, owner, invoke_kind(kind))?;
        }
        let [caller, owner] = [class, owner].map(|class| Slot::from(self.classes[class].mirror));
        let arguments =
            [caller, i32::from(kind).into(), owner, self.intern_name(&member.name).into(), member_type.into()];
        Ok(self.static_call(METHOD_HANDLE_NATIVES, "linkMethodHandleConstant", &arguments)?.then(move |vm, outcome| {
            vm.record(reference, Entry::Object(outcome?.to()));
            Ok(Slot::VOID)
        }))
    }

    /// The call that links `invokeExact`, `invoke` or an access to a `VarHandle`, and records the result.
    pub(super) fn link_invoker(
        &mut self,
        reference: Reference,
        owner: ClassId,
        name: Symbol,
        descriptor: Symbol,
    ) -> Flow<Stop> {
        let method_type = self.method_type(reference.class, &descriptor)?;
        let [caller, owner] = [reference.class, owner].map(|class| Slot::from(self.classes[class].mirror));
        let arguments = [caller, INVOKE_VIRTUAL.into(), owner, self.intern_name(&name).into(), method_type.into()];
        self.link_with_appendix(reference, "linkMethod", arguments.to_vec())
    }

    fn link_with_appendix(&mut self, reference: Reference, linker: &str, mut arguments: Vec<Slot>) -> Flow<Stop> {
        let appendix = self.array_of(self.known.object, &[Ref::NULL]);
        arguments.push(appendix.into());
        Ok(self.static_call(METHOD_HANDLE_NATIVES, linker, &arguments)?.then_keeping(appendix, move |vm, outcome| {
            let invoker = outcome.map_err(|thrown| {
                if reference.call_site.is_some() { vm.bootstrap_failure(thrown) } else { thrown.into() }
            })?;
            let method = vm.member_method(invoker.to()).ok_or_else(|| vm.null_pointer())?;
            vm.record(reference, Entry::Linked { method, appendix: vm.heap.element(appendix, 0) });
            Ok(Slot::VOID)
        }))
    }

    /// What a resolved `MemberName` for a method or a constructor stands for.
    pub(in crate::vm) fn member_method(&self, member: Ref) -> Option<MethodId> {
        let id = self.heap.get::<u32>(member.non_null()?, self.known.member_id).checked_sub(1)?;
        Some(MethodId::from_raw(id)).filter(|&id| id < self.methods.next_idx())
    }

    pub(super) fn bootstrap_failure(&self, Thrown(exception): Thrown) -> Stop {
        let passes = if self.version() == 8 {
            !self.is_a(exception, super::LINKAGE_ERROR) || self.is_a(exception, BOOTSTRAP_ERROR)
        } else {
            self.is_a(exception, "java/lang/Error")
        };
        if passes { Stop::Throw(exception) } else { self.raise_wrapping(BOOTSTRAP_ERROR, exception) }
    }

    /// The call that runs the bootstrap method of a call site or a dynamic constant, and records the result.
    pub(super) fn run_bootstrap(&mut self, reference: Reference, bootstrap: u16) -> Flow<Stop> {
        let Reference { class, index, call_site, .. } = reference;
        let file = self.classes[class].file.clone();
        let row = file.bootstrap_methods().ok().and_then(|rows| rows.into_iter().nth(bootstrap.into()));
        let is_for_site = matches!(file.pool.get(index), Some(Constant::InvokeDynamic { .. }));
        let (Some(row), Ok((name, descriptor)), true) =
            (row, file.pool.name_and_type(index), is_for_site == call_site.is_some())
        else {
            return Err(self.wrong_constant(class, index));
        };
        let handle = self.resolve_constant(class, row.handle)?;
        if self.version() == 11 && descriptor.starts_with('L') {
            // There a missing class is named by its descriptor.
            self.require_class(self.classes[class].loader, symbol(&descriptor), Vm::instruction_cause)?;
        }
        let wanted_type = self.type_object(class, &descriptor)?;
        let values: Vec<Ref> =
            row.arguments.iter().map(|&argument| self.boxed_constant(class, argument)).collect::<Flow<_>>()?;
        let static_arguments = match *values {
            [] => Ref::NULL,
            [only] if !only.is_null() && self.classes[self.class_of(only)].component().is_none() => only,
            _ => self.array_of(self.known.object, &values),
        };
        let mut arguments = vec![
            self.classes[class].mirror.into(),
            handle,
            self.intern_name(&name).into(),
            wanted_type.into(),
            static_arguments.into(),
        ];
        let natives = self.boot_class(METHOD_HANDLE_NATIVES)?;
        let linker = if is_for_site { "linkCallSite" } else { "linkDynamicConstant" };
        let mut linkers =
            self.classes[natives].methods().map(|method| &self.methods[method]).filter(|method| method.name == linker);
        if linkers.any(|method| descriptor::parameters(&method.descriptor).nth(1) == Some("I")) {
            arguments.insert(1, i32::from(index.0).into());
        }
        if is_for_site {
            return self.link_with_appendix(reference, linker, arguments);
        }
        let is_primitive = Kind::of(&descriptor) != Kind::Reference;
        Ok(self.static_call(METHOD_HANDLE_NATIVES, linker, &arguments)?.then(move |vm, outcome| {
            let value: Ref = outcome.map_err(|thrown| vm.bootstrap_failure(thrown))?.to();
            let primitive = vm.unboxed(value).filter(|_| is_primitive);
            vm.record(reference, primitive.map_or(Entry::Object(value), |(_, value)| Entry::Primitive(value)));
            Ok(Slot::VOID)
        }))
    }

    fn boxed_constant(&mut self, class: ClassId, index: PoolIndex) -> Flow<Ref> {
        let pool = &self.classes[class].file.pool;
        let kind = pool
            .get(index)
            .and_then(literal)
            .map_or_else(|| pool.descriptor(index).map_or(Kind::Reference, |text| Kind::of(&text)), |(kind, _)| kind);
        let value = self.resolve_constant(class, index)?;
        self.boxed(kind, value)
    }
}
