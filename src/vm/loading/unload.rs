//! What keeps a class loaded, and unloading (JLS 12.7). A class lives as long as its mirror, which its instances, its
//! running methods and its loader all reach.

use super::create::address;
use crate::classfile::descriptor::Kind;
use crate::vm::Vm;
use crate::vm::class::{Shape, State};
use crate::vm::event::{Cause, Detail, Trigger};
use crate::vm::ids::ClassId;
use crate::vm::linking::Entry;
use crate::vm::value::Ref;

impl Vm {
    pub(in crate::vm) fn is_permanent(&self, class: ClassId) -> bool {
        let class = &self.classes[class];
        self.config.keep_classes || (self.loaders[class.loader].is_built_in() && !class.is_weakly_held)
    }

    /// The objects that live as long as the class does.
    pub(in crate::vm) fn class_roots(&self, id: ClassId, roots: &mut Vec<Ref>) {
        let class = &self.classes[id];
        let mirror = |id: ClassId| self.classes[id].mirror;
        if class.is_unloaded {
            return;
        }
        roots.extend([class.mirror, class.init_error]);
        let related = [class.superclass, class.array_class, class.component(), class.host, class.nest_host];
        roots.extend(related.iter().flatten().chain(class.interfaces.iter()).copied().map(mirror));
        let statics = class
            .fields()
            .map(|field| &self.fields[field])
            .filter(|field| field.is_static() && field.kind == Kind::Reference);
        roots.extend(statics.map(|field| self.heap.get::<Ref>(class.mirror, field.offset)));
        // A map's order is harmless here: it only decides which of the live objects are marked first.
        roots.extend(class.method_types.values());
        for entry in class.pool.classes_and_objects().chain(class.call_sites.values().copied()) {
            match entry {
                Entry::Object(object) | Entry::Failed(object) => roots.push(object),
                Entry::Class(class) => roots.push(mirror(class)),
                Entry::Linked { method, appendix } => roots.extend([self.owner(method).mirror, appendix]),
                Entry::Unresolved | Entry::Field(_) | Entry::Method(_) | Entry::Primitive(_) => {}
            }
        }
    }

    pub(in crate::vm) fn unload(&mut self, class_is_live: impl Fn(ClassId) -> bool, is_live: impl Fn(Ref) -> bool) {
        for id in self.classes.indices().filter(|&id| !class_is_live(id)) {
            if !self.classes[id].is_unloaded {
                let class = &mut self.classes[id];
                class.is_unloaded = true;
                (class.mirror, class.init_error, class.pool, class.call_sites, class.method_types) = Default::default();
                if class.shape == Shape::Instance && class.state != State::Refused {
                    self.emit(id, Detail::Unload, Cause { trigger: Trigger::Collection, site: None });
                    if self.config.class_log.unloads {
                        let class = format!("class {} {:#018x}", self.classes[id].binary_name(), address(id));
                        self.log("unload", &format!("Unloading {class}"), &format!("unloading {class}"));
                    }
                }
            }
        }
        for id in self.modules.indices() {
            if !is_live(self.modules[id].object) {
                self.modules[id].object = Ref::NULL;
            }
        }
        let gone = Vec::from_iter(self.loaders.indices().filter(|&id| !is_live(self.loaders[id].object)));
        gone.iter().for_each(|&id| self.loaders[id].object = Ref::NULL);
        if !gone.is_empty() {
            self.constraints.forget(|loader| self.loaders[loader].is_collected());
        }
    }
}
