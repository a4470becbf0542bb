//! The method area: what the VM holds for each class, field and method.

use std::ops::Range;
use std::sync::Arc;

use index_vec::IndexSlice;
use rustc_hash::FxHashMap;

use crate::classfile::descriptor::{self, Kind};
use crate::classfile::{Access, ClassFile, Code, Member, Span, Symbol};
use crate::vm::Vm;
use crate::vm::event::Site;
use crate::vm::ids::{ClassId, FieldId, LoaderId, MethodId, ModuleId, ThreadId};
use crate::vm::interpreter::Forms;
use crate::vm::linking::{Entry, Polymorphic, ResolutionId, RuntimePool};
use crate::vm::loading::Probe;
use crate::vm::value::Ref;

#[derive(Clone)]
pub struct Class {
    /// In internal form. A hidden class's ends in `+0x…`.
    pub name: Symbol,
    pub package: Symbol,
    /// The defining loader.
    pub loader: LoaderId,
    pub module: ModuleId,
    pub shape: Shape,
    /// Empty for an array or a primitive type.
    pub file: Arc<ClassFile>,
    /// Where the bytes came from, as HotSpot's log has it: `jrt:/java.base`, `file:/app/lib.jar`.
    pub source: Symbol,
    pub flags: Access,
    pub state: State,
    /// Not from the JDK.
    pub is_application: bool,
    /// For a hidden or anonymous class, the class that defined it.
    pub host: Option<ClassId>,
    /// A hidden class that its loader does not keep.
    pub(crate) is_weakly_held: bool,
    pub is_unloaded: bool,
    pub superclass: Option<ClassId>,
    pub interfaces: Arc<[ClassId]>,
    /// From `Object` down to the class itself.
    pub ancestors: Arc<[ClassId]>,
    /// Each comes after those that it extends.
    pub all_interfaces: Arc<[ClassId]>,
    pub vtable: Arc<[MethodId]>,
    /// For each interface, what each of its methods selects. `None` where a call must fail.
    pub itable: Arc<[ItableRow]>,
    pub mirror: Ref,
    pub instance_size: u32,
    pub(crate) field_ids: Range<u32>,
    pub(crate) method_ids: Range<u32>,
    pub(crate) mirror_size: u32,
    pub(crate) reference_offsets: Arc<[u32]>,
    pub(crate) strength: Strength,
    pub(crate) has_finalizer: bool,
    pub(crate) array_class: Option<ClassId>,
    pub(crate) nest_host: Option<ClassId>,
    /// Why it is its own nest's host, though it names another.
    pub(crate) nest_error: Option<Symbol>,
    pub(crate) pool: RuntimePool,
    pub(crate) last_resolution: ResolutionId,
    pub(crate) call_sites: FxHashMap<Site, Entry>,
    pub(crate) method_types: FxHashMap<Symbol, Ref>,
    /// What a later `NoClassDefFoundError` gives as its cause.
    pub(crate) init_error: Ref,
}

#[derive(Clone)]
pub struct ItableRow {
    pub interface: ClassId,
    pub methods: Box<[Option<MethodId>]>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Instance,
    Array { component: ClassId, element: Kind },
    Primitive(Kind),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    /// Parsed, and then stopped by a constraint or a duplicate.
    Refused,
    Loaded,
    Verified,
    Prepared,
    Linked,
    Initializing(ThreadId),
    Initialized,
    Erroneous,
}

/// How a `java.lang.ref.Reference` holds its referent. `Strong` for every other class.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strength {
    Strong,
    Soft,
    Weak,
    Final,
    Phantom,
}

#[derive(Debug, Clone, Copy)]
pub struct Field {
    pub class: ClassId,
    pub name: Symbol,
    pub descriptor: Symbol,
    pub kind: Kind,
    pub flags: Access,
    /// In an instance, or for a static field in its class's mirror.
    pub offset: u32,
    /// Its place among the class file's fields. `None` for one that the VM adds.
    pub index: Option<u16>,
    /// Whether a static field has been given its constant value, or written while its class was being initialised.
    pub is_assigned: bool,
}

#[derive(Clone)]
pub struct Method {
    pub class: ClassId,
    pub name: Symbol,
    pub descriptor: Symbol,
    pub flags: Access,
    /// Its place among the class file's methods. One that the VM made for a descriptor has that of its model.
    pub index: u16,
    pub vtable_slot: Option<u32>,
    pub(crate) forms: Forms,
    /// Whether an annotation keeps it out of stack traces. Known from its first call on.
    pub(crate) is_hidden: bool,
    pub(crate) probe: Option<Probe>,
    pub(crate) polymorphic: Option<Polymorphic>,
}

pub type Classes = IndexSlice<ClassId, [Class]>;

impl ClassId {
    /// The primitive types are the first classes, in the order of `Kind`.
    pub fn primitive(kind: Kind) -> ClassId {
        ClassId::new(kind as usize)
    }
}

impl Class {
    pub fn fields(&self) -> impl ExactSizeIterator<Item = FieldId> + Clone + use<> {
        self.field_ids.clone().map(FieldId::from_raw)
    }

    pub fn methods(&self) -> impl ExactSizeIterator<Item = MethodId> + DoubleEndedIterator + Clone + use<> {
        self.method_ids.clone().map(MethodId::from_raw)
    }

    /// As `Class.getName` gives it.
    pub fn binary_name(&self) -> String {
        let name = self.name.replace('/', ".");
        match name.rsplit_once('+').filter(|_| self.host.is_some()) {
            Some((base, suffix)) => format!("{base}/{suffix}"),
            None => name,
        }
    }

    /// As Java source has it: `java.lang.String[]`.
    pub fn source_name(&self) -> String {
        if self.component().is_some() { descriptor::source_form(&self.name) } else { self.binary_name() }
    }

    pub fn descriptor(&self) -> String {
        match self.shape {
            Shape::Primitive(kind) => kind.letter().into(),
            _ => descriptor::of_class(&self.name),
        }
    }

    /// The kind of a variable of this type.
    pub fn kind(&self) -> Kind {
        if let Shape::Primitive(kind) = self.shape { kind } else { Kind::Reference }
    }

    pub fn component(&self) -> Option<ClassId> {
        if let Shape::Array { component, .. } = self.shape { Some(component) } else { None }
    }

    pub fn element_kind(&self) -> Option<Kind> {
        if let Shape::Array { element, .. } = self.shape { Some(element) } else { None }
    }

    pub fn is_interface(&self) -> bool {
        self.flags.contains(Access::INTERFACE)
    }

    pub fn is_hidden(&self) -> bool {
        self.host.is_some() && self.shape == Shape::Instance
    }

    pub fn is_linked(&self) -> bool {
        matches!(self.state, State::Linked | State::Initializing(_) | State::Initialized | State::Erroneous)
    }

    /// Whether the two are in one run-time package (JVMS 5.3).
    pub fn shares_package_with(&self, other: &Class) -> bool {
        self.loader == other.loader && self.package == other.package
    }
}

/// Whether a value of class `from` may be used as a `to` (JVMS 6.5, `checkcast`).
#[inline]
pub fn is_subtype(classes: &Classes, mut from: ClassId, mut to: ClassId) -> bool {
    while from != to {
        let (Some(source), Some(target)) = (classes.get(from), classes.get(to)) else { return false };
        match (source.component(), target.component()) {
            (Some(from_component), Some(to_component)) => (from, to) = (from_component, to_component),
            _ if target.is_interface() => return source.all_interfaces.contains(&to),
            _ => return source.ancestors.get(target.ancestors.len() - 1) == Some(&to),
        }
    }
    true
}

impl Field {
    pub fn is_static(&self) -> bool {
        self.flags.contains(Access::STATIC)
    }
}

impl Method {
    pub fn is_static(&self) -> bool {
        self.flags.contains(Access::STATIC)
    }

    pub fn is_native(&self) -> bool {
        self.flags.contains(Access::NATIVE)
    }

    pub fn is_abstract(&self) -> bool {
        self.flags.contains(Access::ABSTRACT)
    }

    /// Whether it can override or be overridden.
    pub fn is_virtual(&self) -> bool {
        !self.flags.intersects(Access::STATIC | Access::PRIVATE) && !self.name.starts_with('<')
    }

    /// The receiver's, if it has one, and each parameter's.
    pub fn argument_kinds(&self) -> impl Iterator<Item = Kind> + use<> {
        let receiver = (!self.is_static()).then_some(Kind::Reference);
        receiver.into_iter().chain(descriptor::parameters(self.descriptor.as_str()).map(Kind::of))
    }

    pub fn argument_slots(&self) -> u32 {
        descriptor::parameter_slots(&self.descriptor) + u32::from(!self.is_static())
    }

    pub fn result_kind(&self) -> Kind {
        Kind::of(descriptor::result(&self.descriptor))
    }
}

impl Vm {
    pub fn is_subtype(&self, from: ClassId, to: ClassId) -> bool {
        is_subtype(&self.classes, from, to)
    }

    /// The class that declares the method.
    pub fn owner(&self, method: MethodId) -> &Class {
        &self.classes[self.methods[method].class]
    }

    /// Whether it is `Object`'s.
    pub(crate) fn is_root_constructor(&self, method: MethodId) -> bool {
        self.methods[method].class == self.known.object && self.methods[method].name == "<init>"
    }

    pub fn member(&self, method: MethodId) -> &Member {
        &self.owner(method).file.methods[usize::from(self.methods[method].index)]
    }

    pub fn code(&self, method: MethodId) -> Option<Code<'_>> {
        self.owner(method).file.code(self.member(method)).ok().flatten()
    }

    pub fn line(&self, site: Site) -> Option<u16> {
        self.owner(site.method).file.line_at(&self.code(site.method)?, site.offset.into())
    }

    /// Whether the method has one of these annotations, and comes from where the VM heeds them.
    pub(crate) fn has_vm_annotation(&self, method: MethodId, descriptors: &[&str]) -> bool {
        let class = self.owner(method);
        let is_heeded = !class.is_application || (class.is_hidden() && self.version() < 15);
        is_heeded
            && descriptors
                .iter()
                .any(|descriptor| class.file.has_annotation(self.member(method).attributes, descriptor))
    }

    /// The bytes of one of a member's attributes, as a `byte[]`, or null.
    pub(crate) fn attribute_bytes(&mut self, file: &ClassFile, span: Option<Span>) -> Ref {
        span.map_or(Ref::NULL, |span| self.new_byte_array(file.slice(span)))
    }

    /// As HotSpot's messages have it: `void a.B.m(int)`, and on JDK 8 `a.B.m(I)V`.
    pub(crate) fn describe_method(&self, class: ClassId, name: &str, method_descriptor: &str) -> String {
        let class = self.classes[class].binary_name();
        if self.version() < 11 {
            return format!("{class}.{name}{method_descriptor}");
        }
        let result = descriptor::source_form(descriptor::result(method_descriptor));
        format!("'{result} {class}.{name}({})'", descriptor::source_parameters(method_descriptor))
    }

    pub(crate) fn describe(&self, method: MethodId) -> String {
        let method = &self.methods[method];
        self.describe_method(method.class, &method.name, &method.descriptor)
    }
}
