//! Resolving fields and methods, with the checks on access and on loaders (JVMS 5.4.3.2 to 5.4.3.4).

use super::resolve::Reference;
use super::{Entry, ILLEGAL_ACCESS, INCOMPATIBLE, LINKAGE_ERROR};
use crate::classfile::descriptor;
use crate::classfile::{Access, PoolIndex, Symbol, symbol};
use crate::vm::Vm;
use crate::vm::class::Method;
use crate::vm::clue::{Drift, Fault, MemberId};
use crate::vm::ids::{ClassId, FieldId, MethodId};
use crate::vm::procedure::{Flow, Stop};

/// From this class file version on, only an initialiser may write a final field.
const FIRST_WITH_STRICT_FINALS: u16 = 53;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FieldUse {
    Get,
    Put,
    GetStatic,
    PutStatic,
}

impl Vm {
    pub(super) fn work_out_member(&mut self, reference: Reference) -> Flow<Entry> {
        let (from, file) = (reference.class, self.classes[reference.class].file.clone());
        let member = file.pool.member(reference.index).map_err(|_| self.wrong_constant(from, reference.index))?;
        let (class, name, descriptor) =
            (self.resolve_class(from, member.class)?, symbol(&member.name), symbol(&member.descriptor));
        if !descriptor.starts_with('(') {
            return self.resolve_field(Some(from), class, name, descriptor).map(Entry::Field);
        }
        match self.polymorphic_model(class, name) {
            Some(model) if self.specialize(model, descriptor).is_none() => {
                Err(self.link_invoker(reference, class, name, descriptor)?)
            }
            _ => {
                let method = self.resolve_method(Some(from), class, name, descriptor)?;
                self.constrain_call(from, class, method).map(|()| Entry::Method(method))
            }
        }
    }

    /// Nothing is checked if there is no class that it is used `from`.
    pub(in crate::vm) fn resolve_field(
        &mut self,
        from: Option<ClassId>,
        class: ClassId,
        name: Symbol,
        descriptor: Symbol,
    ) -> Flow<FieldId> {
        let Some(id) = self.find_field(class, name, descriptor) else {
            let fault = Fault::NoMember { class, name, descriptor };
            let (class, kind) = (self.classes[class].binary_name(), descriptor::source_form(&descriptor));
            return Err(self
                .error(
                    "java/lang/NoSuchFieldError",
                    match self.version() {
                        ..21 => name.to_string(),
                        _ => format!("Class {class} does not have member field '{kind} {name}'"),
                    },
                )
                .about(fault));
        };
        let (Some(from), field) = (from, self.fields[id]) else { return Ok(id) };
        if !self.can_access_member(from, class, field.class, field.flags)? {
            return Err(self
                .refuse_member(
                    from,
                    field.class,
                    field.flags,
                    format!("field {}.{name}", self.classes[field.class].binary_name()),
                )
                .about(Fault::NoAccess { from, to: field.class, member: Some(MemberId::Field(id)) }));
        }
        Ok(id)
    }

    /// The last part of a field's resolution. HotSpot initialises a static field's class before it.
    pub(in crate::vm) fn constrain_field(&mut self, from: ClassId, id: FieldId) -> Flow<()> {
        let field = self.fields[id];
        let (name, loaders) = (field.name, [from, field.class].map(|class| self.classes[class].loader));
        let Some(disputed) = self.constrain(&field.descriptor, loaders[0], loaders[1]) else { return Ok(()) };
        let [user, owner] = loaders.map(|loader| self.describe_loader(loader));
        let details = match self.version() {
            ..11 => format!(
                "the class loader (instance of {user}) of the referring class, {}, and the class loader (instance of {owner}) for the \
                 field's resolved type, {disputed}, have different Class objects for that type",
                self.classes[field.class].name,
            ),
            _ => format!(
                "of type {disputed}, the class loader {user} of the current class, {}, and the class loader {owner} for the field's \
                 defining {}, {}, have different Class objects for type {disputed} ({})",
                self.classes[from].binary_name(),
                if self.version() < 12 { "type" } else { self.kind_of_class(field.class) },
                self.classes[field.class].binary_name(),
                self.whereabouts_of_both(from, field.class, true),
                disputed = disputed.replace('/', "."),
            ),
        };
        Err(self
            .error(LINKAGE_ERROR, format!("loader constraint violation: when resolving field \"{name}\" {details}"))
            .about(self.dispute(disputed, from, MemberId::Field(id), field.class)))
    }

    /// For an instruction of `user`.
    pub(in crate::vm) fn resolve_field_for(
        &mut self,
        user: MethodId,
        index: PoolIndex,
        usage: FieldUse,
    ) -> Flow<FieldId> {
        let from = self.methods[user].class;
        let Entry::Field(id) = self.resolve_entry(from, index)? else { return Err(self.wrong_constant(from, index)) };
        let (field, wants_static) = (&self.fields[id], matches!(usage, FieldUse::GetStatic | FieldUse::PutStatic));
        let (kind, initializer) = if wants_static { ("static", "<clinit>") } else { ("non-static", "<init>") };
        let name = || {
            let named = self.classes[from].file.pool.member(index).map(|member| self.entry(from, member.class));
            let named = if let Ok(Entry::Class(named)) = named { named } else { field.class };
            format!("{}.{}", self.classes[named].binary_name(), field.name)
        };
        if field.is_static() != wants_static {
            return Err(self
                .error(INCOMPATIBLE, format!("Expected {kind} field {}", name()))
                .about(Fault::Changed(field.class, Drift::Static(MemberId::Field(id)))));
        }
        if !field.flags.contains(Access::FINAL) || matches!(usage, FieldUse::Get | FieldUse::GetStatic) {
            return Ok(id);
        }
        let (class, method) = (&self.classes[from], self.methods[user].name);
        let place = if field.class != from {
            format!("class ({}) than the field's declaring class", class.binary_name())
        } else if class.file.major_version >= FIRST_WITH_STRICT_FINALS && method != initializer {
            format!("method ({method}) than the initializer method {initializer} ")
        } else {
            return Ok(id);
        };
        let message = format!("Update to {kind} final field {} attempted from a different {place}", name());
        Err(self
            .raise(ILLEGAL_ACCESS, (self.version() > 8).then_some(message))
            .about(Fault::Changed(field.class, Drift::FinalMember(MemberId::Field(id)))))
    }

    /// Nothing is checked if there is no class that it is used `from`.
    pub(in crate::vm) fn resolve_method(
        &mut self,
        from: Option<ClassId>,
        class: ClassId,
        name: Symbol,
        descriptor: Symbol,
    ) -> Flow<MethodId> {
        let specialized = self.polymorphic_model(class, name).and_then(|model| self.specialize(model, descriptor));
        let found = specialized.or_else(|| self.find_method(class, name, descriptor));
        let Some(id) = found.filter(|&id| name != "<init>" || self.methods[id].class == class) else {
            let message = match (found, self.version()) {
                (None, _) => self.describe_method(class, &name, &descriptor),
                (Some(_), 8) => {
                    format!("{}: method {name}{descriptor} not found", self.classes[class].binary_name())
                }
                (Some(_), _) => {
                    let parameters = descriptor::source_parameters(&descriptor);
                    format!("{}: method 'void {name}({parameters})' not found", self.classes[class].binary_name())
                }
            };
            return Err(self.error("java/lang/NoSuchMethodError", message).about(Fault::NoMember {
                class,
                name,
                descriptor,
            }));
        };
        let (Some(from), owner, flags) = (from, self.methods[id].class, self.methods[id].flags) else { return Ok(id) };
        // An array's `clone` is public.
        let is_array_clone = name == "clone" && self.classes[class].component().is_some();
        if !is_array_clone && !self.can_access_member(from, class, owner, flags)? {
            return Err(self
                .refuse_member(from, owner, flags, format!("method {}", self.describe(id)))
                .about(Fault::NoAccess { from, to: owner, member: Some(MemberId::Method(id)) }));
        }
        Ok(id)
    }

    /// The last part of the resolution of a method, which was named through `class`.
    pub(in crate::vm) fn constrain_call(&mut self, from: ClassId, class: ClassId, id: MethodId) -> Flow<()> {
        let Method { class: owner, name, descriptor, .. } = self.methods[id];
        let loaders = [from, owner].map(|class| self.classes[class].loader);
        let Some(disputed) = self.constrain(&descriptor, loaders[0], loaders[1]) else { return Ok(()) };
        let is_old = self.version() < 11;
        let [user, definer] = loaders
            .map(|loader| self.describe_loader(loader))
            .map(|name| if is_old { format!("(instance of {name})") } else { name });
        let method = self.describe_method(class, &name, &descriptor);
        let message = format!(
            "loader constraint violation: when resolving {}method {} the class loader {user} of the current class, {}, and the class \
             loader {definer} for the method's defining class, {}, have different Class objects for the type {disputed} used in the \
             signature{}",
            if self.classes[class].is_interface() { "interface " } else { "" },
            if is_old { format!("\"{method}\"") } else { method },
            self.classes[from].name,
            self.classes[owner].name,
            if is_old { String::new() } else { format!(" ({})", self.whereabouts_of_both(from, owner, true)) },
        );
        Err(self.error(LINKAGE_ERROR, message).about(self.dispute(disputed, from, MemberId::Method(id), owner)))
    }

    fn refuse_member(&self, from: ClassId, owner: ClassId, flags: Access, member: String) -> Stop {
        let user = self.classes[from].binary_name();
        let adjectives =
            [(Access::ABSTRACT, "abstract "), (Access::PROTECTED, "protected "), (Access::PRIVATE, "private ")];
        let adjectives =
            String::from_iter(adjectives.iter().filter(|(flag, _)| flags.contains(*flag)).map(|(_, word)| *word));
        let nest_errors =
            [from, owner].map(|class| self.classes[class].nest_error.filter(|_| flags.contains(Access::PRIVATE)));
        let nest_errors = Vec::from_iter(nest_errors.iter().flatten().map(Symbol::as_str)).join(", ");
        let nest_errors = if nest_errors.is_empty() { nest_errors } else { format!(", ({nest_errors})") };
        self.error(
            ILLEGAL_ACCESS,
            match self.version() {
                ..11 => format!("tried to access {member} from class {user}"),
                _ => format!(
                    "class {user} tried to access {adjectives}{member} ({}){nest_errors}",
                    self.whereabouts_of_both(from, owner, false)
                ),
            },
        )
    }
}
