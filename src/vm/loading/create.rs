//! Making the VM's record of a class: its members, its layout and its mirror.

use std::sync::Arc;

use super::boot_path::{is_place, package_of};
use super::define::{Definition, Hidden};
use super::{Probe, Role};
use crate::classfile::descriptor::Kind;
use crate::classfile::{Access, ClassFile, Constant, PoolIndex, Symbol, symbol};
use crate::vm::Vm;
use crate::vm::class::{Class, Field, Method, Shape, State, Strength};
use crate::vm::format::method_flags;
use crate::vm::heap::{HEADER, Heap};
use crate::vm::ids::{ClassId, LoaderId, ModuleId};
use crate::vm::jdk;
use crate::vm::linking::Entry;
use crate::vm::value::{Ref, size_of_kind};

/// Where a mirror holds its class's id. The fields of `Class` come before, and the class's static fields after.
const MIRRORED: u32 = 156;
const FIRST_STATIC: u32 = 160;

#[inline(always)]
pub fn mirrored(heap: &Heap, mirror: Ref) -> ClassId {
    ClassId::from_raw_unchecked(heap.get(mirror, MIRRORED))
}

/// What stands where HotSpot shows a class's address.
pub(super) fn address(class: ClassId) -> u64 {
    0x8_0000_0000 + (u64::from(class.raw()) << 10)
}

impl Vm {
    /// The class that a `Class` stands for.
    pub(in crate::vm) fn mirrored(&self, mirror: Ref) -> ClassId {
        Some(mirrored(&self.heap, mirror)).filter(|&class| class < self.classes.next_idx()).unwrap_or(self.known.object)
    }

    fn blank_class(&self, name: Symbol, shape: Shape) -> Class {
        let (fields, methods) = (self.fields.len() as u32, self.methods.len() as u32);
        Class {
            name,
            package: Symbol::default(),
            loader: LoaderId::BOOTSTRAP,
            module: ModuleId::JAVA_BASE,
            shape,
            file: Arc::default(),
            source: Symbol::default(),
            flags: Access::PUBLIC | Access::FINAL | Access::ABSTRACT,
            state: State::Initialized,
            is_application: false,
            host: None,
            is_weakly_held: false,
            is_unloaded: false,
            superclass: None,
            interfaces: Arc::default(),
            ancestors: Arc::new([self.classes.next_idx()]),
            all_interfaces: Arc::default(),
            vtable: Arc::default(),
            itable: Arc::default(),
            mirror: Ref::NULL,
            instance_size: HEADER,
            field_ids: fields..fields,
            method_ids: methods..methods,
            mirror_size: FIRST_STATIC,
            reference_offsets: Arc::default(),
            strength: Strength::Strong,
            has_finalizer: false,
            array_class: None,
            nest_host: None,
            nest_error: None,
            pool: Default::default(),
            last_resolution: Default::default(),
            call_sites: Default::default(),
            method_types: Default::default(),
            init_error: Ref::NULL,
        }
    }

    pub(in crate::vm) fn define_primitive_type(&mut self, kind: Kind) -> ClassId {
        self.add_class(self.blank_class(symbol(kind.keyword()), Shape::Primitive(kind)))
    }

    #[inline]
    pub(in crate::vm) fn array_class(&mut self, component: ClassId) -> ClassId {
        self.classes[component].array_class.unwrap_or_else(|| self.create_array_class(component))
    }

    fn create_array_class(&mut self, component: ClassId) -> ClassId {
        let (of, object) = (&self.classes[component], self.known.object);
        let blank =
            self.blank_class(symbol(&format!("[{}", of.descriptor())), Shape::Array { component, element: of.kind() });
        let interfaces: Arc<[ClassId]> = Arc::new([self.known.cloneable, self.known.serializable]);
        let class = Class {
            package: of.package,
            loader: of.loader,
            module: of.module,
            flags: (of.flags & Access::PUBLIC) | Access::FINAL | Access::ABSTRACT,
            is_application: of.is_application,
            host: of.host,
            is_weakly_held: of.is_weakly_held,
            superclass: Some(object),
            ancestors: Arc::new([object, self.classes.next_idx()]),
            all_interfaces: interfaces.clone(),
            interfaces,
            vtable: self.classes[object].vtable.clone(),
            ..blank
        };
        let id = self.add_class(class);
        self.classes[component].array_class = Some(id);
        id
    }

    pub(super) fn create_class(
        &mut self,
        definition: &Definition,
        file: Arc<ClassFile>,
        name: Symbol,
        superclass: Option<ClassId>,
        interfaces: Vec<ClassId>,
    ) -> ClassId {
        let (id, loader) = (self.classes.next_idx(), &self.loaders[definition.loader]);
        let host = definition.hidden.map(|hidden| &self.classes[hidden.host]);
        let package =
            host.filter(|_| self.version() < 15).map_or_else(|| symbol(package_of(&name)), |host| host.package);
        let is_application = match (host, definition.source) {
            (Some(host), _) => host.is_application,
            (None, Some(source)) if is_place(&source) => !self.is_jdk_source(&source),
            _ => matches!(loader.role, Role::Application | Role::Custom),
        };
        let is_in_java_base = loader.role == Role::Bootstrap && !self.boot_path.has_module_system && self.version() > 8;
        let module = loader.packages.get(&package).copied().or(is_in_java_base.then_some(ModuleId::JAVA_BASE));
        let inherited = superclass.map(|superclass| &self.classes[superclass]);
        let mut all_interfaces = inherited.map(|inherited| inherited.all_interfaces.to_vec()).unwrap_or_default();
        for interface in interfaces.iter().flat_map(|&id| self.classes[id].all_interfaces.iter().copied().chain([id])) {
            if !all_interfaces.contains(&interface) {
                all_interfaces.push(interface);
            }
        }
        let own_strength = jdk::strength(&name).filter(|_| loader.role == Role::Bootstrap);
        let shown_name = match (host, self.version()) {
            (None, _) => name,
            (Some(_), 8) => symbol(&format!("{name}+{}", 100_000_000 + id.raw())),
            (Some(_), _) => symbol(&format!("{name}+{:#018x}", address(id))),
        };
        let maker = host.map(|host| host.name).or(loader.class.map(|class| self.classes[class].name));
        let mut class = Class {
            package,
            loader: definition.loader,
            module: module.unwrap_or(loader.unnamed_module),
            source: definition.source.or(maker.map(|name| symbol(&name.replace('/', ".")))).unwrap_or_default(),
            // Old compilers left ACC_ABSTRACT off interfaces.
            flags: if file.flags.contains(Access::INTERFACE) { file.flags | Access::ABSTRACT } else { file.flags },
            state: State::Loaded,
            is_application,
            host: definition.hidden.map(|hidden| hidden.host),
            is_weakly_held: definition.hidden.is_some_and(|hidden| hidden.is_weakly_held),
            nest_host: definition.hidden.map(|hidden| hidden.nest_host.unwrap_or(id)),
            superclass,
            ancestors: inherited.iter().flat_map(|inherited| inherited.ancestors.iter().copied()).chain([id]).collect(),
            interfaces: interfaces.into(),
            all_interfaces: all_interfaces.into(),
            strength: own_strength.or(inherited.map(|inherited| inherited.strength)).unwrap_or(Strength::Strong),
            has_finalizer: inherited.is_some_and(|inherited| inherited.has_finalizer),
            file,
            ..self.blank_class(shown_name, Shape::Instance)
        };
        self.add_fields(&mut class);
        self.add_methods(&mut class);
        self.add_class(class);
        if definition.loader == LoaderId::BOOTSTRAP {
            self.note_boot_class(id);
            if id == self.known.class {
                self.fill_all_mirrors();
            }
        }
        self.set(self.classes[id].mirror, "protectionDomain", definition.protection_domain);
        if let Some(hidden) = definition.hidden {
            self.finish_hidden_class(id, hidden);
        }
        id
    }

    fn add_fields(&mut self, class: &mut Class) {
        let (id, file) = (self.classes.next_idx(), class.file.clone());
        let field = |name, descriptor: Symbol, flags, index| Field {
            class: id,
            name,
            descriptor,
            kind: Kind::of(&descriptor),
            flags,
            offset: 0,
            index,
            is_assigned: false,
        };
        let declared = file.fields.iter().zip(0..);
        let mut fields = Vec::from_iter(declared.map(|(member, index)| {
            field(text(&file, member.name), text(&file, member.descriptor), member.flags, Some(index))
        }));
        for &(name, kind) in jdk::added_fields(&class.name).iter().filter(|_| class.loader == LoaderId::BOOTSTRAP) {
            if fields.iter().all(|field| field.name != name) {
                fields.push(field(symbol(name), symbol(&kind.letter().to_string()), Access::PRIVATE, None));
            }
        }
        let inherited = class.superclass.map(|superclass| &self.classes[superclass]);
        let mut ends = [inherited.map_or(HEADER, |inherited| inherited.instance_size), FIRST_STATIC];
        // Largest first, so that each is aligned.
        for size in [8, 4, 2, 1] {
            for field in fields.iter_mut().filter(|field| size_of_kind(field.kind) == size) {
                let end = &mut ends[usize::from(field.is_static())];
                (field.offset, *end) = (*end, *end + size);
            }
        }
        [class.instance_size, class.mirror_size] = ends.map(|end| end.next_multiple_of(8));
        // The collector follows a referent only if the reference's strength says so.
        let is_referent = |field: &Field| field.name == "referent" && class.name == "java/lang/ref/Reference";
        let own =
            fields.iter().filter(|field| field.kind == Kind::Reference && !field.is_static() && !is_referent(field));
        let inherited = inherited.iter().flat_map(|inherited| inherited.reference_offsets.iter().copied());
        class.reference_offsets = inherited.chain(own.map(|field| field.offset)).collect();
        self.fields.extend(fields);
        class.field_ids.end = self.fields.len() as u32;
    }

    fn add_methods(&mut self, class: &mut Class) {
        let (id, file) = (self.classes.next_idx(), class.file.clone());
        let is_boot_class = class.loader == LoaderId::BOOTSTRAP;
        let is_loader = class.ancestors.get(1).is_some_and(|&second| second == self.known.class_loader)
            || (is_boot_class && class.name == jdk::CLASS_LOADER);
        for (member, index) in file.methods.iter().zip(0..) {
            let (name, descriptor, flags) =
                (text(&file, member.name), text(&file, member.descriptor), method_flags(&file, member));
            let probe = match (is_loader, is_boot_class) {
                (false, true) if let Some(landmark) = jdk::landmark(&class.name, &name) => {
                    Some(super::Probe::Landmark(landmark))
                }
                _ if flags.contains(Access::STATIC) => None,
                _ if jdk::is_transformer(&name, &descriptor) => Some(Probe::Transform),
                (true, _) => jdk::loader_probe(&class.name, &name, &descriptor),
                (false, true) => jdk::search_probe(&class.name, &name, &descriptor),
                _ => None,
            };
            if name == "finalize" && descriptor == "()V" {
                class.has_finalizer = file.code(member).ok().flatten().is_some_and(|code| code.bytes.len() > 1);
            }
            let forms = Default::default();
            self.methods.push(Method {
                class: id,
                name,
                descriptor,
                flags,
                index,
                vtable_slot: None,
                forms,
                is_hidden: false,
                probe,
                polymorphic: None,
            });
        }
        class.method_ids.end = self.methods.len() as u32;
    }

    fn add_class(&mut self, mut class: Class) -> ClassId {
        class.mirror = self.allocate(self.known.class, class.mirror_size.into());
        self.heap.set(class.mirror, MIRRORED, self.classes.len() as u32);
        let id = self.classes.push(class);
        self.fill_mirror(id);
        id
    }

    /// The first mirrors are made before there is a `Class` to be an instance of, or a `java.base` to belong to.
    pub(super) fn fill_all_mirrors(&mut self) {
        self.classes.indices().for_each(|class| self.fill_mirror(class));
    }

    fn fill_mirror(&mut self, id: ClassId) {
        let class = &self.classes[id];
        let (mirror, is_primitive) = (class.mirror, matches!(class.shape, Shape::Primitive(_)));
        let component = class.component().map_or(Ref::NULL, |component| self.classes[component].mirror);
        let (loader, module) = (self.loaders[class.loader].object, self.modules[class.module].object);
        self.heap.set(mirror, 0, self.known.class.raw());
        self.set(mirror, "classLoader", loader);
        self.set(mirror, "module", module);
        self.set(mirror, "componentType", component);
        if self.version() > 21 {
            self.set(mirror, "primitive", is_primitive);
            self.set(mirror, "modifiers", self.modifiers(id).bits());
        }
    }

    /// As `Class.getModifiers` gives them: a nested class's are in its `InnerClasses` attribute.
    pub(in crate::vm) fn modifiers(&self, class: ClassId) -> Access {
        let declared = &self.classes[class];
        match declared.component() {
            Some(component) => {
                (self.modifiers(component) & (Access::PUBLIC | Access::PRIVATE | Access::PROTECTED))
                    | Access::FINAL
                    | Access::ABSTRACT
            }
            None => {
                self.own_inner_class_row(class).map_or(declared.flags, |row| row.flags) - Access::SUPER - Access::MODULE
            }
        }
    }

    pub(in crate::vm) fn own_inner_class_row(&self, class: ClassId) -> Option<crate::classfile::attribute::InnerClass> {
        let file = &self.classes[class].file;
        let rows = file.inner_classes().ok().filter(|_| self.version() >= 15 || !self.classes[class].is_hidden())?;
        rows.into_iter().find(|row| {
            row.inner == file.this_class || (row.inner.0 != 0 && file.pool.class_name(row.inner) == file.name())
        })
    }

    fn finish_hidden_class(&mut self, id: ClassId, hidden: Hidden) {
        let (file, mirror) = (self.classes[id].file.clone(), self.classes[id].mirror);
        self.set(mirror, "classData", hidden.class_data);
        // No loader knows it by name.
        self.set_entry(id, file.this_class, Entry::Class(id));
        for (patch, index) in
            Vec::from_iter(self.heap.elements::<Ref>(hidden.patches)).into_iter().zip((0..=u16::MAX).map(PoolIndex))
        {
            match (patch.non_null(), file.pool.get(index)) {
                (Some(patch), Some(Constant::String(_))) => self.set_entry(id, index, Entry::Object(patch)),
                (Some(patch), Some(Constant::Class(_))) => {
                    self.as_class(patch).into_iter().for_each(|class| self.set_entry(id, index, Entry::Class(class)))
                }
                _ => {}
            }
        }
    }
}

/// The format check has seen to it that the entry is there.
fn text(file: &ClassFile, index: PoolIndex) -> Symbol {
    symbol(&file.pool.utf8(index).unwrap_or_default())
}
