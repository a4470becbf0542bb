//! From a resolved method to the one that a call runs (JVMS 5.4.6, and the invoke instructions of 6.5).

use index_vec::IndexSlice;

use super::resolve::Reference;
use super::{Dispatch, Entry, ILLEGAL_ACCESS, INCOMPATIBLE};
use crate::classfile::instruction::InvokeKind;
use crate::classfile::opcode::INVOKEINTERFACE;
use crate::classfile::{Access, Constant, PoolIndex, Symbol, descriptor};
use crate::vm::Vm;
use crate::vm::class::{Classes, Method};
use crate::vm::clue::{Drift, Fault, MemberId};
use crate::vm::event::Site;
use crate::vm::heap::Heap;
use crate::vm::ids::{ClassId, MethodId};
use crate::vm::jdk::{self, Known};
use crate::vm::procedure::{Flow, Stop};
use crate::vm::value::Ref;

const ABSTRACT_METHOD: &str = "java/lang/AbstractMethodError";

/// An invoke instruction, linked.
pub struct Call {
    pub method: MethodId,
    pub dispatch: Dispatch,
    pub appendix: Option<Ref>,
    /// What the receiver must implement, unless the dispatch sees to that.
    pub interface: Option<ClassId>,
}

/// The methods of `MethodHandle` that the VM supplies. Each passes its call on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Polymorphic {
    /// To the compiled form of the handle that is its receiver.
    InvokeBasic,
    /// To the `MemberName` that is its last argument.
    LinkToStatic,
    LinkToSpecial,
    /// And `linkToInterface`.
    LinkToVirtual,
}

impl Polymorphic {
    /// The `MemberName`'s method, before any selection.
    #[inline(always)]
    fn named(self, heap: &Heap, known: &Known, first: Ref, last: Ref) -> MethodId {
        let member =
            if self == Polymorphic::InvokeBasic { heap.get(heap.get(first, known.form), known.vmentry) } else { last };
        MethodId::from_raw_unchecked(heap.get::<u32>(member, known.member_id).wrapping_sub(1))
    }

    /// `None` if the call must fail. `first` and `last` are its arguments.
    #[inline(always)]
    pub fn target(
        self,
        heap: &Heap,
        known: &Known,
        (classes, methods): (&Classes, &IndexSlice<MethodId, [Method]>),
        first: Ref,
        last: Ref,
    ) -> Option<MethodId> {
        let id = self.named(heap, known, first, last);
        let method = methods.get(id).filter(|_| self == Polymorphic::LinkToStatic || !first.is_null())?;
        match self {
            Polymorphic::LinkToVirtual
                if let dispatch @ (Dispatch::Vtable(_) | Dispatch::Itable { .. }) = dispatch_of(classes, method) =>
            {
                select(classes, dispatch, heap.class_of(first))
            }
            _ => Some(id),
        }
    }
}

#[inline]
fn dispatch_of(classes: &Classes, method: &Method) -> Dispatch {
    let owner = &classes[method.class];
    match method.vtable_slot {
        Some(slot) if !(method.flags | owner.flags).contains(Access::FINAL) => Dispatch::Vtable(slot),
        None if owner.is_interface() && method.is_virtual() => {
            Dispatch::Itable { interface: method.class, slot: method.index }
        }
        _ => Dispatch::Direct,
    }
}

/// What the receiver's tables hold.
#[inline(always)]
pub fn select(classes: &Classes, dispatch: Dispatch, receiver: ClassId) -> Option<MethodId> {
    let class = classes.get(receiver)?;
    match dispatch {
        Dispatch::Vtable(slot) => class.vtable.get(slot as usize).copied(),
        Dispatch::Itable { interface, slot } => {
            *class.itable.iter().find(|row| row.interface == interface)?.methods.get(usize::from(slot))?
        }
        Dispatch::Direct | Dispatch::CallSite => None,
    }
}

impl Vm {
    /// For a virtual call. The method's class must be linked, as a receiver's is.
    pub(in crate::vm) fn dispatch_of(&self, method: MethodId) -> Dispatch {
        dispatch_of(&self.classes, &self.methods[method])
    }

    pub(in crate::vm) fn select(&self, resolved: MethodId, dispatch: Dispatch, receiver: Ref) -> Flow<MethodId> {
        let class = self.class_of(receiver.non_null().ok_or_else(|| self.null_pointer())?);
        if matches!(dispatch, Dispatch::Direct | Dispatch::CallSite) {
            return Ok(resolved);
        }
        let selected = select(&self.classes, dispatch, class).filter(|&method| !self.methods[method].is_abstract());
        selected.ok_or_else(|| self.selection_error(resolved, class, self.opcode_at_top() == Some(INVOKEINTERFACE)))
    }

    /// For an invoke instruction.
    pub(in crate::vm) fn select_for(
        &mut self,
        site: Site,
        kind: InvokeKind,
        call: &Call,
        receiver: Ref,
    ) -> Flow<MethodId> {
        if let Some(interface) =
            call.interface.filter(|&interface| !receiver.is_null() && !self.is_instance(receiver, interface))
        {
            let [class, name] = [self.class_of(receiver), interface].map(|class| self.classes[class].binary_name());
            return Err(match kind {
                InvokeKind::Special => self.error(
                    ILLEGAL_ACCESS,
                    format!("Receiver class {class} must be the current class or a subtype of interface {name}"),
                ),
                _ => self.does_not_implement(self.class_of(receiver), interface),
            });
        }
        let method = self.select(call.method, call.dispatch, receiver)?;
        if call.interface.is_some() || call.dispatch != Dispatch::Direct {
            self.note_call_through(self.methods[site.method].class, self.entry_used_at(site));
        }
        Ok(method)
    }

    fn entry_used_at(&self, site: Site) -> PoolIndex {
        let index = self.bytecode(site.method).get(usize::from(site.offset) + 1..).and_then(<[u8]>::first_chunk);
        PoolIndex(u16::from_be_bytes(index.copied().unwrap_or_default()))
    }

    /// Whether a call through the current instruction's entry of the pool has succeeded before. HotSpot then finds a
    /// fault in another way, and has less to say about it.
    fn has_called_before(&self) -> bool {
        self.sites()
            .next()
            .is_some_and(|site| self.was_called_through(self.methods[site.method].class, self.entry_used_at(site)))
    }

    fn selection_failure(&self, error: &'static str, message: String) -> Stop {
        self.raise(error, (self.version() >= 11 || !self.has_called_before()).then_some(message))
    }

    fn opcode_at_top(&self) -> Option<u8> {
        self.opcode_at(self.sites().next()?)
    }

    fn selection_error(&self, resolved: MethodId, receiver: ClassId, by_invokeinterface: bool) -> Stop {
        let owner = self.methods[resolved].class;
        if !self.is_subtype(receiver, owner) {
            return self.does_not_implement(receiver, owner);
        }
        self.lack_of_method(resolved, receiver, by_invokeinterface)
            .about(Fault::NoImplementation { method: resolved, receiver })
    }

    fn lack_of_method(&self, resolved: MethodId, receiver: ClassId, by_invokeinterface: bool) -> Stop {
        let Method { class: owner, name, descriptor, .. } = self.methods[resolved];
        let in_class = self.class_method_for(receiver, name, descriptor);
        if in_class.is_some_and(|method| !self.methods[method].flags.contains(Access::PUBLIC))
            && self.classes[owner].is_interface()
        {
            return self.selection_failure(ILLEGAL_ACCESS, self.describe_method(receiver, &name, &descriptor));
        }
        let candidates = self.interface_methods(receiver, name, descriptor);
        let defaults = Vec::from_iter(
            self.defaults_among(&candidates).map(|method| format!("{}.{name}", self.owner(method).name)),
        );
        // Where a class has default methods, HotSpot gives it a method that throws for each one that it lacks. These
        // releases pass over that method on their way through an itable.
        let is_passed_over = by_invokeinterface && (9..25).contains(&self.version());
        let has_defaults =
            self.classes[receiver].all_interfaces.iter().any(|&interface| self.declares_default_methods(interface));
        if in_class.is_none() && has_defaults && !is_passed_over {
            return match defaults.len() {
                0 => self.error(
                    ABSTRACT_METHOD,
                    format!("Method {}.{name}{descriptor} is abstract", self.classes[receiver].name),
                ),
                _ => self.error(INCOMPATIBLE, format!("Conflicting default methods: {}", defaults.join(" "))),
            };
        }
        self.abstract_method_error(resolved, Some((receiver, in_class)))
    }

    fn does_not_implement(&self, receiver: ClassId, interface: ClassId) -> Stop {
        let fault = Fault::Changed(receiver, Drift::Unrelated(interface));
        let [class, interface] = [receiver, interface].map(|class| self.classes[class].binary_name());
        self.selection_failure(
            INCOMPATIBLE,
            format!("Class {class} does not implement the requested interface {interface}"),
        )
        .about(fault)
    }

    /// `selection` is the receiver's class, and the method that it has in place of the resolved one.
    pub(in crate::vm) fn abstract_method_error(
        &self,
        resolved: MethodId,
        selection: Option<(ClassId, Option<MethodId>)>,
    ) -> Stop {
        let Method { class: owner, name, descriptor, .. } = self.methods[resolved];
        let Some((receiver, selected)) = selection.filter(|_| self.version() >= 11) else {
            let class =
                selection.filter(|_| self.classes[owner].is_interface()).map_or(owner, |(receiver, _)| receiver);
            return self.selection_failure(ABSTRACT_METHOD, self.describe_method(class, &name, &descriptor));
        };
        let adjective = |method: MethodId| if self.methods[method].is_abstract() { "abstract " } else { "" };
        let (result, parameters) =
            (descriptor::source_form(descriptor::result(&descriptor)), descriptor::source_parameters(&descriptor));
        if let Some(selected) =
            selected.filter(|_| self.opcode_at_top() != Some(INVOKEINTERFACE) && self.has_called_before())
        {
            let class = self.methods[selected].class;
            return self.error(
                ABSTRACT_METHOD,
                format!(
                    "Missing implementation of resolved method 'abstract {result} {name}({parameters})' of {} {}.",
                    self.kind_of_class(class),
                    self.classes[class].binary_name()
                ),
            );
        }
        let selected = selected.filter(|&selected| selected != resolved);
        let selected = selected
            .map(|method| format!(" Selected method is '{}{}.", adjective(method), &self.describe(method)[1..]));
        self.error(ABSTRACT_METHOD, format!(
            "Receiver class {} does not define or inherit an implementation of the resolved method '{}{result} {name}({parameters})' of {} {}.{}",
            self.classes[receiver].binary_name(),
            adjective(resolved),
            self.kind_of_class(owner),
            self.classes[owner].binary_name(),
            selected.unwrap_or_default(),
        ))
    }

    /// As `Polymorphic::target`, with the exception.
    pub(in crate::vm) fn handle_target(&self, polymorphic: Polymorphic, first: Ref, last: Ref) -> Flow<MethodId> {
        let named = Some(polymorphic.named(&self.heap, &self.known, first, last))
            .filter(|&method| method < self.methods.next_idx());
        match polymorphic.target(&self.heap, &self.known, (&self.classes, &self.methods), first, last) {
            Some(target) => Ok(target),
            None => named.map_or_else(
                || Err(self.null_pointer()),
                |method| self.select(method, self.dispatch_of(method), first),
            ),
        }
    }

    /// The signature-polymorphic method of this name, if the class has one (JVMS 2.9.3).
    pub(in crate::vm) fn polymorphic_model(&self, class: ClassId, name: Symbol) -> Option<MethodId> {
        let class = Some(&self.classes[class])
            .filter(|class| class.name == jdk::METHOD_HANDLE || class.name == jdk::VAR_HANDLE)?;
        class.methods().find(|&id| {
            self.methods[id].name == name && self.methods[id].flags.contains(Access::NATIVE | Access::VARARGS)
        })
    }

    /// The model with this descriptor. `None` for those that the JDK links instead.
    pub(super) fn specialize(&mut self, model: MethodId, descriptor: Symbol) -> Option<MethodId> {
        let polymorphic = Some(match self.methods[model].name.as_str() {
            "invokeBasic" => Polymorphic::InvokeBasic,
            "linkToStatic" => Polymorphic::LinkToStatic,
            "linkToSpecial" => Polymorphic::LinkToSpecial,
            "linkToVirtual" | "linkToInterface" => Polymorphic::LinkToVirtual,
            _ => return None,
        });
        let methods = &mut self.methods;
        Some(*self.specializations.entry((model, descriptor)).or_insert_with(|| {
            let flags = methods[model].flags - Access::VARARGS;
            methods.push(Method { descriptor, flags, polymorphic, forms: Default::default(), ..methods[model] })
        }))
    }

    pub(in crate::vm) fn link_call(&mut self, site: Site, kind: InvokeKind, index: PoolIndex) -> Flow<Call> {
        let from = self.methods[site.method].class;
        let named = (kind != InvokeKind::Dynamic).then(|| self.named_class(from, kind, index)).transpose()?;
        let call_site = named.is_none().then_some(site);
        match (self.resolve(Reference { class: from, index, call_site, trigger: None })?, named) {
            (Entry::Linked { method, appendix }, _) => {
                Ok(Call { method, dispatch: Dispatch::CallSite, appendix: appendix.non_null(), interface: None })
            }
            (Entry::Method(method), Some(named)) => {
                self.check_static(method, named, kind)?;
                if matches!(kind, InvokeKind::Static | InvokeKind::Special) {
                    let method = if kind == InvokeKind::Special {
                        self.select_special(Some(from), named, method)?
                    } else {
                        method
                    };
                    // The verifier lets any object pass for an interface.
                    let is_unchecked = kind == InvokeKind::Special
                        && self.methods[method].name != "<init>"
                        && self.classes[from].is_interface();
                    return Ok(Call {
                        method,
                        dispatch: Dispatch::Direct,
                        appendix: None,
                        interface: is_unchecked.then_some(from),
                    });
                }
                let dispatch = match self.dispatch_of(method) {
                    // With no instance of the class there is no table yet, and the receiver can only be null.
                    _ if !self.owner(method).is_linked() => Dispatch::Vtable(u32::MAX),
                    Dispatch::Vtable(_) if self.classes[named].flags.contains(Access::FINAL) => Dispatch::Direct,
                    dispatch => dispatch,
                };
                let is_checked = matches!(dispatch, Dispatch::Itable { interface, .. } if interface == named);
                Ok(Call {
                    method,
                    dispatch,
                    appendix: None,
                    interface: (kind == InvokeKind::Interface && !is_checked).then_some(named),
                })
            }
            _ => Err(self.wrong_constant(from, index)),
        }
    }

    /// The class that a method reference names, which must be of the kind that the reference says.
    fn named_class(&mut self, from: ClassId, kind: InvokeKind, index: PoolIndex) -> Flow<ClassId> {
        let (class, says_interface) = match self.classes[from].file.pool.get(index) {
            Some(Constant::Method { class, .. }) => (class, false),
            Some(Constant::InterfaceMethod { class, .. }) => (class, true),
            _ => return Err(self.wrong_constant(from, index)),
        };
        let named = self.resolve_class(from, class)?;
        self.check_kind_of_class(named, kind)?;
        if self.classes[named].is_interface() == says_interface || self.version() == 8 {
            return Ok(named);
        }
        let (name, descriptor) = self.classes[from].file.pool.name_and_type(index).unwrap_or_default();
        let tag = if says_interface { "Methodref" } else { "InterfaceMethodref" };
        Err(self
            .error(
                INCOMPATIBLE,
                format!("Method {} must be {tag} constant", self.describe_method(named, &name, &descriptor)),
            )
            .about(Fault::Changed(named, Drift::Kind)))
    }

    pub(in crate::vm) fn check_kind_of_class(&self, named: ClassId, kind: InvokeKind) -> Flow<()> {
        let class = &self.classes[named];
        let (found, expected) = match (kind, class.is_interface()) {
            (InvokeKind::Virtual, true) => ("interface", "class"),
            (InvokeKind::Interface, false) => ("class", "interface"),
            _ => return Ok(()),
        };
        Err(self
            .error(INCOMPATIBLE, format!("Found {found} {}, but {expected} was expected", class.binary_name()))
            .about(Fault::Changed(named, Drift::Kind)))
    }

    pub(in crate::vm) fn check_static(&self, id: MethodId, named: ClassId, kind: InvokeKind) -> Flow<()> {
        let method = &self.methods[id];
        let expectation = match (kind, method.is_static()) {
            (InvokeKind::Static, false) => "Expected static",
            (InvokeKind::Virtual | InvokeKind::Special, true) => "Expecting non-static",
            (InvokeKind::Interface, true) => "Expected instance not static",
            _ => return Ok(()),
        };
        let named = if self.version() == 8 || kind == InvokeKind::Interface { named } else { method.class };
        Err(self
            .error(
                INCOMPATIBLE,
                format!("{expectation} method {}", self.describe_method(named, &method.name, &method.descriptor)),
            )
            .about(Fault::Changed(method.class, Drift::Static(MemberId::Method(id)))))
    }

    /// A call to a superclass's method looks from the caller's direct superclass, whichever it names.
    pub(in crate::vm) fn select_special(
        &self,
        from: Option<ClassId>,
        named: ClassId,
        resolved: MethodId,
    ) -> Flow<MethodId> {
        let Method { name, descriptor, .. } = self.methods[resolved];
        let is_super_call = |&from: &ClassId| {
            from != named && name != "<init>" && !self.classes[named].is_interface() && self.is_subtype(from, named)
        };
        let start = from
            .filter(is_super_call)
            .and_then(|from| self.classes[from].superclass)
            .filter(|_| self.methods[resolved].is_virtual());
        let method = start
            .filter(|&start| start != named)
            .and_then(|start| self.instance_method(start, name, descriptor))
            .unwrap_or(resolved);
        if self.owner(method).is_interface() && self.methods[method].class != named {
            let candidates = self.interface_methods(start.unwrap_or(named), name, descriptor);
            if self.defaults_among(&candidates).count() > 1 {
                return Err(self.selection_error(resolved, start.unwrap_or(named), false));
            }
        }
        Ok(method)
    }
}
