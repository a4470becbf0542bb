//! Method tables: for each class, what a virtual or an interface call selects (JVMS 5.4.5 and 5.4.6).

use rustc_hash::FxHashMap;

use super::LINKAGE_ERROR;
use crate::classfile::{Access, Symbol};
use crate::vm::Vm;
use crate::vm::class::{ItableRow, Method};
use crate::vm::clue::MemberId;
use crate::vm::ids::{ClassId, MethodId};
use crate::vm::procedure::Flow;

type Signature = (Symbol, Symbol);

impl Vm {
    pub(in crate::vm) fn can_override(&self, class: ClassId, method: &Method) -> bool {
        method.flags.intersects(Access::PUBLIC | Access::PROTECTED)
            || self.classes[method.class].shares_package_with(&self.classes[class])
    }

    fn signature(&self, method: MethodId) -> Signature {
        (self.methods[method].name, self.methods[method].descriptor)
    }

    fn virtual_methods(&self, class: ClassId) -> impl Iterator<Item = MethodId> {
        self.classes[class].methods().filter(|&method| self.methods[method].is_virtual())
    }

    pub(super) fn build_tables(&mut self, id: ClassId) -> Flow<()> {
        if !self.classes[id].is_interface() {
            self.build_vtable(id)?;
            self.build_itable(id)?;
        }
        Ok(())
    }

    fn build_vtable(&mut self, id: ClassId) -> Flow<()> {
        let own = FxHashMap::from_iter(self.virtual_methods(id).map(|method| (self.signature(method), method)));
        let inherited =
            self.classes[id].superclass.map(|superclass| self.classes[superclass].vtable.clone()).unwrap_or_default();
        let mut table = inherited.to_vec();
        for (slot, &overridden) in inherited.iter().enumerate() {
            // It is enough to override any of the methods that have held the slot.
            let holders = || {
                self.classes[id].ancestors.iter().rev().filter_map(|&ancestor| self.classes[ancestor].vtable.get(slot))
            };
            if let Some(&method) = own
                .get(&self.signature(overridden))
                .filter(|_| holders().any(|&holder| self.can_override(id, &self.methods[holder])))
            {
                self.constrain_override(id, method, overridden)?;
                table[slot] = method;
                self.methods[method].vtable_slot.get_or_insert(slot as u32);
            }
        }
        for method in Vec::from_iter(self.virtual_methods(id)) {
            // What cannot be overridden is called directly.
            let is_final = (self.methods[method].flags | self.classes[id].flags).contains(Access::FINAL);
            if !is_final && self.methods[method].vtable_slot.is_none_or(|slot| slot as usize >= inherited.len()) {
                self.methods[method].vtable_slot = Some(table.len() as u32);
                table.push(method);
            }
        }
        self.classes[id].vtable = if own.is_empty() { inherited } else { table.into() };
        Ok(())
    }

    fn build_itable(&mut self, id: ClassId) -> Flow<()> {
        let class = &self.classes[id];
        let mut candidates: FxHashMap<Signature, (Option<MethodId>, Vec<MethodId>)> = FxHashMap::default();
        for method in class.all_interfaces.iter().flat_map(|&interface| self.virtual_methods(interface)) {
            candidates.entry(self.signature(method)).or_default().1.push(method);
        }
        // Of two with one signature, the later is the subclass's.
        for method in class
            .ancestors
            .iter()
            .filter(|_| !class.all_interfaces.is_empty())
            .flat_map(|&ancestor| self.virtual_methods(ancestor))
        {
            candidates.entry(self.signature(method)).and_modify(|(in_class, _)| *in_class = Some(method));
        }
        let select = |method: MethodId| {
            let (in_class, in_interfaces) =
                candidates.get(&self.signature(method)).filter(|_| self.methods[method].is_virtual())?;
            let is_callable =
                |&id: &MethodId| self.methods[id].flags & (Access::PUBLIC | Access::ABSTRACT) == Access::PUBLIC;
            let (name, descriptor) = self.signature(method);
            let in_class = in_class.or_else(|| {
                (self.version() < 11 && class.is_application).then(|| self.class_method_for(id, name, descriptor))?
            });
            in_class.or_else(|| self.default_among(in_interfaces)).filter(is_callable)
        };
        let row = |&interface: &ClassId| ItableRow {
            interface,
            methods: self.classes[interface].methods().map(select).collect(),
        };
        // Calls mostly go through a class's own interfaces, which come last.
        let rows = Vec::from_iter(class.all_interfaces.iter().rev().map(row).filter(|row| !row.methods.is_empty()));
        for row in &rows {
            for (declared, selected) in self.classes[row.interface].methods().zip(&row.methods) {
                selected.map_or(Ok(()), |selected| self.constrain_override(id, selected, declared))?;
            }
        }
        self.classes[id].itable = rows.into();
        Ok(())
    }

    fn constrain_override(&mut self, class: ClassId, method: MethodId, overridden: MethodId) -> Flow<()> {
        let (below, above) = (self.methods[method].class, self.methods[overridden].class);
        let loaders = [below, above].map(|class| self.classes[class].loader);
        let Some(disputed) = self.constrain(self.methods[method].descriptor.as_str(), loaders[0], loaders[1]) else {
            return Ok(());
        };
        let [lower, upper] = loaders.map(|loader| self.describe_loader(loader));
        let [class_name, below_name, above_name] = [class, below, above].map(|class| self.classes[class].binary_name());
        let (current, interface, disputed_name) =
            (self.classes[class].name, self.classes[above].name, disputed.replace('/', "."));
        let start = match (self.version(), self.classes[above].is_interface()) {
            (..11, false) => format!(
                ": when resolving overridden method \"{}\" the class loader (instance of {lower}) of the current class, {current}, and its \
                 superclass loader (instance of {upper}), have different Class objects for the type {disputed} used in the signature",
                self.describe(method),
            ),
            (..11, true) => format!(
                " in interface itable initialization: when resolving method \"{}\" the class loader (instance of {lower}) of the current \
                 class, {current}, and the class loader (instance of {upper}) for interface {interface} have different Class objects for \
                 the type {disputed} used in the signature",
                self.describe(method),
            ),
            (_, false) => format!(
                " for class {class_name}: when selecting overriding method {} the class loader {lower} of the selected method's type \
                 {below_name}, and the class loader {upper} for its super type {above_name} have different Class objects for the type \
                 {disputed_name} used in the signature ({})",
                self.describe(method),
                self.whereabouts_of_both(below, above, true),
            ),
            (_, true) => format!(
                " in interface itable initialization for class {class_name}: when selecting method {} the class loader {upper} for super \
                 interface {above_name}, and the class loader {lower} of the selected method's {}, {below_name} have different Class \
                 objects for the type {disputed_name} used in the signature ({})",
                self.describe(overridden),
                self.kind_of_class(below),
                self.whereabouts_of_both(above, below, true),
            ),
        };
        Err(self.error(LINKAGE_ERROR, format!("loader constraint violation{start}")).about(self.dispute(
            disputed,
            below,
            MemberId::Method(overridden),
            above,
        )))
    }
}
