//! Finding a member by its name and descriptor (JVMS 5.4.3.2 to 5.4.3.4).

use crate::classfile::{Access, Symbol};
use crate::vm::Vm;
use crate::vm::ids::{ClassId, FieldId, MethodId};

impl Vm {
    pub fn declared_method(&self, class: ClassId, name: Symbol, descriptor: Symbol) -> Option<MethodId> {
        self.classes[class]
            .methods()
            .find(|&id| self.methods[id].name == name && self.methods[id].descriptor == descriptor)
    }

    /// Those of the class and of its superclasses, nearest first.
    fn class_methods(&self, class: ClassId, name: Symbol, descriptor: Symbol) -> impl Iterator<Item = MethodId> {
        let ancestors = self.classes[class].ancestors.iter().rev();
        ancestors.filter_map(move |&ancestor| self.declared_method(ancestor, name, descriptor))
    }

    /// In the class or its superclasses.
    pub(super) fn inherited_method(&self, class: ClassId, name: Symbol, descriptor: Symbol) -> Option<MethodId> {
        self.class_methods(class, name, descriptor).next()
    }

    /// As `find_method`, passing over static ones.
    pub(super) fn instance_method(&self, class: ClassId, name: Symbol, descriptor: Symbol) -> Option<MethodId> {
        let in_class = self.class_methods(class, name, descriptor).find(|&id| !self.methods[id].is_static());
        in_class.or_else(|| self.superinterface_method(class, name, descriptor))
    }

    fn superinterface_method(&self, class: ClassId, name: Symbol, descriptor: Symbol) -> Option<MethodId> {
        let candidates = self.interface_methods(class, name, descriptor);
        self.default_among(&candidates).or(candidates.last().copied())
    }

    pub fn find_method(&self, class: ClassId, name: Symbol, descriptor: Symbol) -> Option<MethodId> {
        // An interface has only the public instance methods of `Object`.
        let is_visible = |&id: &MethodId| {
            let method = &self.methods[id];
            method.class == class
                || !self.classes[class].is_interface()
                || (method.flags.contains(Access::PUBLIC) && !method.is_static())
        };
        self.inherited_method(class, name, descriptor)
            .filter(is_visible)
            .or_else(|| self.superinterface_method(class, name, descriptor))
    }

    /// What the class or a superclass has for an interface's method. JDK 8 stops at a private one too.
    pub(super) fn class_method_for(&self, class: ClassId, name: Symbol, descriptor: Symbol) -> Option<MethodId> {
        let mut declared = self.class_methods(class, name, descriptor);
        declared.find(|&id| self.methods[id].is_virtual() || (self.version() < 11 && !self.methods[id].is_static()))
    }

    /// Those of the class's superinterfaces that it could inherit.
    pub(super) fn interface_methods(&self, class: ClassId, name: Symbol, descriptor: Symbol) -> Vec<MethodId> {
        let declared = self.classes[class]
            .all_interfaces
            .iter()
            .filter_map(|&interface| self.declared_method(interface, name, descriptor));
        declared.filter(|&method| self.methods[method].is_virtual()).collect()
    }

    /// The maximally specific ones that have a body.
    pub(super) fn defaults_among(&self, candidates: &[MethodId]) -> impl Iterator<Item = MethodId> {
        let is_overridden = |id: MethodId| {
            candidates.iter().any(|&other| self.owner(other).all_interfaces.contains(&self.methods[id].class))
        };
        candidates.iter().copied().filter(move |&id| !self.methods[id].is_abstract() && !is_overridden(id))
    }

    /// The default methods that the class would have to choose from for this one.
    pub fn conflicting_defaults(&self, class: ClassId, method: MethodId) -> Vec<MethodId> {
        let candidates = self.interface_methods(class, self.methods[method].name, self.methods[method].descriptor);
        self.defaults_among(&candidates).collect()
    }

    pub(super) fn default_among(&self, candidates: &[MethodId]) -> Option<MethodId> {
        let mut defaults = self.defaults_among(candidates);
        defaults.next().filter(|_| defaults.next().is_none())
    }

    /// In the class, then its superinterfaces, then its superclass.
    pub fn find_field(&self, class: ClassId, name: Symbol, descriptor: Symbol) -> Option<FieldId> {
        let is_it = |&id: &FieldId| {
            self.fields[id].name == name && self.fields[id].descriptor == descriptor && self.fields[id].index.is_some()
        };
        let (mut first, mut to_search, mut searched) = (Some(class), Vec::new(), Vec::new());
        while let Some(id) = first.take().or_else(|| to_search.pop()) {
            let class = &self.classes[id];
            if let Some(field) = class.fields().find(is_it) {
                return Some(field);
            }
            if !searched.contains(&id) {
                searched.push(id);
                to_search.extend(class.superclass.iter().chain(class.interfaces.iter().rev()));
            }
        }
        None
    }
}
