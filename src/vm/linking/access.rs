//! Access control (JVMS 5.4.4).

use super::resolve::Reference;
use super::{Entry, ILLEGAL_ACCESS, INCOMPATIBLE};
use crate::classfile::{Access, Symbol, symbol};
use crate::vm::Vm;
use crate::vm::class::Shape;
use crate::vm::clue::{Drift, Fault};
use crate::vm::event::Trigger;
use crate::vm::ids::{ClassId, LoaderId};
use crate::vm::jdk;
use crate::vm::loading::Role;
use crate::vm::procedure::{Flow, Outcome, Thrown};
use crate::vm::value::{Ref, Slot};

const FIRST_WITH_NESTS: u16 = 55;
/// Compilers before this version broke the rules, and HotSpot forgives them on the class path.
const FIRST_STRICT_VERSION: u16 = 49;

/// Why a class cannot be accessed.
enum Barrier {
    NotPublic,
    Module(String),
}

impl Vm {
    pub(super) fn is_magic_accessor(&self, class: ClassId) -> bool {
        let mut ancestors = self.classes[class].ancestors.iter().map(|&ancestor| &self.classes[ancestor]);
        let may_be = self.version() == 8
            || !matches!(self.loaders[self.classes[class].loader].role, Role::Application | Role::Custom);
        may_be
            && ancestors
                .nth(1)
                .is_some_and(|ancestor| !ancestor.is_application && jdk::is_magic_accessor(&ancestor.name))
    }

    /// The class whose rights an anonymous class has.
    pub(super) fn anonymous_host(&self, class: ClassId) -> Option<ClassId> {
        std::iter::successors(self.classes[class].host, |&host| self.classes[host].host)
            .last()
            .filter(|_| self.version() < 15)
    }

    fn is_forgiven(&self, from: ClassId, to: ClassId) -> bool {
        let (user, used) = (&self.classes[from], &self.classes[to]);
        let domain = |mirror| self.get::<Ref>(mirror, "protectionDomain");
        let are_old = user.file.major_version.max(used.file.major_version) < FIRST_STRICT_VERSION;
        self.is_magic_accessor(from)
            || (are_old
                && user.loader == used.loader
                && self.loaders[user.loader].is_built_in()
                && domain(user.mirror) == domain(used.mirror))
    }

    fn barrier(&self, from: ClassId, to: ClassId) -> Option<Barrier> {
        let used = &self.classes[to];
        let barrier = match used.shares_package_with(&self.classes[from]) {
            true => None,
            false if used.flags.contains(Access::PUBLIC) => self.module_barrier(from, to).map(Barrier::Module),
            false => Some(Barrier::NotPublic),
        };
        barrier.filter(|_| !self.is_forgiven(from, to))
    }

    pub(in crate::vm) fn check_class_access(&self, from: ClassId, to: ClassId) -> Flow<()> {
        let element = self.element_class(to);
        let names = || [element, from].map(|class| self.classes[class].binary_name());
        let message = match self.barrier(from, element).filter(|_| self.classes[element].shape == Shape::Instance) {
            None => return Ok(()),
            Some(Barrier::Module(message)) => message,
            Some(Barrier::NotPublic) if self.version() < 11 => {
                format!("tried to access class {} from class {}", names()[0], names()[1])
            }
            Some(Barrier::NotPublic) => {
                format!(
                    "failed to access class {} from class {} ({})",
                    names()[0],
                    names()[1],
                    self.whereabouts_of_both(element, from, false)
                )
            }
        };
        Err(self.error(ILLEGAL_ACCESS, message).about(Fault::NoAccess { from, to: element, member: None }))
    }

    /// Where there is one, it may keep the code of a protection domain from a package that the loader does give.
    pub(super) fn ask_security_manager(&mut self, from: ClassId, to: ClassId) -> Flow<()> {
        let element = self.element_class(to);
        if !self.has_security_manager() || self.classes[element].shape != Shape::Instance {
            return Ok(());
        }
        if self.permitted_uses.is_empty() {
            self.permit_earlier_uses();
        }
        let key @ (loader, domain, _) = self.use_of(from, element);
        let loader = self.loaders[loader].object;
        let is_own_domain = self.version() < 21 && domain == self.get(self.classes[element].mirror, "protectionDomain");
        if loader.is_null() || domain.is_null() || is_own_domain || self.permitted_uses.contains(&key) {
            return Ok(());
        }
        let check = ("checkPackageAccess", "(Ljava/lang/Class;Ljava/security/ProtectionDomain;)V");
        let call = self.virtual_call(
            self.known.class_loader,
            check,
            loader,
            &[self.classes[element].mirror.into(), domain.into()],
        )?;
        Err(call
            .then(move |vm, outcome| {
                vm.permitted_uses.extend(outcome.map(|_| Some(key))?);
                Ok(Slot::VOID)
            })
            .nested())
    }

    fn use_of(&self, from: ClassId, to: ClassId) -> (LoaderId, Ref, ClassId) {
        (self.classes[from].loader, self.get(self.classes[from].mirror, "protectionDomain"), self.element_class(to))
    }

    /// What was resolved before there was a manager is not asked about again.
    fn permit_earlier_uses(&mut self) {
        let resolved = self
            .classes
            .indices()
            .flat_map(|from| self.classes[from].pool.classes_and_objects().map(move |entry| (from, entry)));
        self.permitted_uses = resolved
            .filter_map(|(from, entry)| if let Entry::Class(to) = entry { Some(self.use_of(from, to)) } else { None })
            .collect();
    }

    fn has_security_manager(&self) -> bool {
        self.known.security_manager.is_some_and(|field| self.static_value(field).object().is_some())
    }

    fn element_class(&self, class: ClassId) -> ClassId {
        std::iter::successors(Some(class), |&class| self.classes[class].component()).last().unwrap_or(class)
    }

    pub(in crate::vm) fn check_supertype_access(&self, class: ClassId, supertype: ClassId) -> Flow<()> {
        let Some(barrier) = self.barrier(class, supertype) else { return Ok(()) };
        let (flags, is_old) = (self.classes[supertype].flags, self.version() < 11);
        let relation = if flags.contains(Access::INTERFACE) { "superinterface" } else { "superclass" };
        let [name, other] = [class, supertype].map(|class| self.classes[class].binary_name());
        Err(self
            .error(
                ILLEGAL_ACCESS,
                match barrier {
                    Barrier::Module(message) => format!(
                        "{relation} {}check failed: {message}",
                        if relation == "superclass" { "access " } else { "" }
                    ),
                    Barrier::NotPublic if is_old => format!("class {name} cannot access its {relation} {other}"),
                    Barrier::NotPublic => {
                        let kind = if self.kind_of_class(supertype) == "abstract class" { "abstract " } else { "" };
                        format!(
                            "class {name} cannot access its {kind}{relation} {other} ({})",
                            self.whereabouts_of_both(class, supertype, false)
                        )
                    }
                },
            )
            .about(Fault::NoAccess { from: class, to: supertype, member: None }))
    }

    /// Whether a member of `owner` with these flags, named through class `through`, can be used from `from`.
    pub(super) fn can_access_member(
        &mut self,
        from: ClassId,
        through: ClassId,
        owner: ClassId,
        flags: Access,
    ) -> Flow<bool> {
        let user = self.anonymous_host(from).unwrap_or(from);
        if flags.contains(Access::PUBLIC) || from == owner || user == owner {
            return Ok(true);
        }
        let is_related = flags.contains(Access::STATIC)
            || through == owner
            || self.is_subtype(through, user)
            || self.is_subtype(user, through);
        let is_inherited = flags.contains(Access::PROTECTED)
            && !self.classes[user].is_interface()
            && self.is_subtype(user, owner)
            && is_related;
        let is_allowed = match flags.contains(Access::PRIVATE) {
            true => self.are_nestmates(user, owner)?,
            false => is_inherited || self.classes[from].shares_package_with(&self.classes[owner]),
        };
        Ok(is_allowed || self.is_forgiven(from, owner))
    }

    pub(in crate::vm) fn are_nestmates(&mut self, one: ClassId, other: ClassId) -> Flow<bool> {
        Ok(self.nest_host(one)? == self.nest_host(other)?)
    }

    pub(in crate::vm) fn nest_host(&mut self, id: ClassId) -> Flow<ClassId> {
        self.claimed_nest_host(id)?.map_err(|flaw| self.error(INCOMPATIBLE, flaw))
    }

    /// The host, or what is wrong with the claim. From JDK 15 on, a class whose claim fails is its own host.
    pub(in crate::vm) fn claimed_nest_host(&mut self, id: ClassId) -> Flow<Result<ClassId, String>> {
        if let Some(host) = self.classes[id].nest_host {
            return Ok(Ok(host));
        }
        let file = self.classes[id].file.clone();
        let Some(index) =
            file.index_attribute(file.attributes, "NestHost").filter(|_| file.major_version >= FIRST_WITH_NESTS)
        else {
            return Ok(Ok(id));
        };
        let is_lenient = self.version() >= 15;
        let name = symbol(&file.pool.class_name(index).unwrap_or_default());
        let loaded =
            self.resolve(Reference { class: id, index, call_site: None, trigger: Some(Trigger::NestHost(id)) });
        let loaded =
            loaded.map_err(|load| load.then(move |vm, outcome| vm.finish_loading_host(id, name, outcome)).nested())?;
        let Entry::Class(host) = loaded else { return Err(self.wrong_constant(id, index)) };
        let (claimed, member) = (&self.classes[host], &self.classes[id]);
        let listed = claimed.file.index_list(claimed.file.attributes, "NestMembers").ok();
        let listed = listed.filter(|_| claimed.file.major_version >= FIRST_WITH_NESTS).unwrap_or_default();
        let flaw = if !claimed.shares_package_with(member) {
            Some("types are in different packages")
        } else {
            let is_listed =
                listed.iter().any(|&index| claimed.file.pool.class_name(index).is_ok_and(|name| name == *member.name));
            (!is_listed).then_some("current type is not listed as a nest member")
        };
        let Some(flaw) = flaw else { return Ok(Ok(*self.classes[id].nest_host.insert(host))) };
        if !is_lenient {
            return Ok(Err(format!(
                "Type {} is not a nest member of {}: {flaw}",
                member.binary_name(),
                claimed.binary_name()
            )));
        }
        let [member, claimed] = [member, claimed]
            .map(|class| format!("{} (loader: {})", class.binary_name(), self.describe_loader(class.loader)));
        Ok(Ok(self.make_own_host(id, format!("Type {member} is not a nest member of type {claimed}: {flaw}"))))
    }

    fn finish_loading_host(&mut self, class: ClassId, host: Symbol, outcome: Outcome) -> Flow {
        const NOT_FOUND: &str = "java/lang/NoClassDefFoundError";
        let (member, host) = (self.classes[class].binary_name(), host.replace('/', "."));
        match outcome {
            Err(Thrown(error)) if self.version() >= 15 && !self.is_a(error, "java/lang/VirtualMachineError") => {
                self.make_own_host(
                    class,
                    format!("Nest host resolution of {member} with host {host} failed: {}", self.summary(error)),
                );
                Ok(Slot::VOID)
            }
            Err(Thrown(error)) if self.is_a(error, NOT_FOUND) => {
                let message = format!("Unable to load nest-host class ({host}) of {member}");
                Err(self.raise_caused(NOT_FOUND, Some(message), error).finally())
            }
            outcome => Ok(outcome?),
        }
    }

    fn make_own_host(&mut self, class: ClassId, reason: String) -> ClassId {
        self.classes[class].nest_error = Some(symbol(&reason));
        *self.classes[class].nest_host.insert(class)
    }

    pub(in crate::vm) fn check_instantiable(&self, id: ClassId, error: &'static str) -> Flow<()> {
        let class = &self.classes[id];
        if class.flags.contains(Access::ABSTRACT) {
            let (stop, is_reflective) = (self.error(error, class.binary_name()), !error.ends_with("Error"));
            return Err(if is_reflective { stop } else { stop.about(Fault::Changed(id, Drift::Abstract)) });
        }
        if id == self.known.class {
            let error = if error.ends_with("Error") { ILLEGAL_ACCESS } else { "java/lang/IllegalAccessException" };
            return Err(self.error(error, class.binary_name()));
        }
        Ok(())
    }
}
