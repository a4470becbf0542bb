//! Loading constraints (JVMS 5.3.4): groups of loaders that must agree on what a name means.

use rustc_hash::FxHashMap;
use ustr::{Ustr, ustr};

use crate::classfile::descriptor;
use crate::vm::Vm;
use crate::vm::clue::{Fault, MemberId, Use};
use crate::vm::ids::{ClassId, LoaderId};
use crate::vm::procedure::Flow;

/// For each name, groups that share no loader.
#[derive(Default, Clone)]
pub struct Constraints(FxHashMap<Ustr, Vec<Vec<LoaderId>>>);

impl Constraints {
    fn group(&self, name: Ustr, loader: LoaderId) -> Option<&Vec<LoaderId>> {
        self.0.get(&name)?.iter().find(|group| group.contains(&loader))
    }

    pub(super) fn forget(&mut self, is_gone: impl Fn(LoaderId) -> bool) {
        self.0.values_mut().flatten().for_each(|group| group.retain(|&loader| !is_gone(loader)));
    }
}

impl Vm {
    /// What the loader, or any that must agree with it, has for the name.
    fn constrained_class(&self, name: Ustr, loader: LoaderId) -> Option<ClassId> {
        let group = self.constraints.group(name, loader).into_iter().flatten();
        [&loader].into_iter().chain(group).find_map(|&loader| self.loaders[loader].classes.get(&name).copied())
    }

    /// Makes two loaders agree on each class in a field or method descriptor. Gives the type on which they cannot.
    pub(in crate::vm) fn constrain(&mut self, member: &str, one: LoaderId, other: LoaderId) -> Option<Ustr> {
        if one == other {
            return None;
        }
        let last = if member.starts_with('(') { descriptor::result(member) } else { member };
        for part in descriptor::parameters(member).chain([last]) {
            let Some(name) = descriptor::class_name(part.trim_start_matches('[')).map(ustr) else { continue };
            if self.constraints.group(name, one).is_some_and(|group| group.contains(&other)) {
                continue;
            }
            if self
                .constrained_class(name, one)
                .zip(self.constrained_class(name, other))
                .is_some_and(|(one, other)| one != other)
            {
                return Some(if part.starts_with('[') { ustr(part) } else { name });
            }
            let groups = self.constraints.0.entry(name).or_default();
            let mut merged = Vec::from_iter(
                groups
                    .extract_if(.., |group| group.contains(&one) || group.contains(&other))
                    .flatten()
                    .chain([one, other]),
            );
            merged.sort_unstable();
            merged.dedup();
            groups.push(merged);
        }
        None
    }

    /// For a type that `constrain` has given.
    pub(in crate::vm) fn dispute(&self, disputed: Ustr, user: ClassId, member: MemberId, owner: ClassId) -> Fault {
        let name = descriptor::class_name(disputed.trim_start_matches('['))
            .filter(|_| disputed.starts_with('['))
            .map_or(disputed, ustr);
        let loaders = [user, owner].map(|class| self.classes[class].loader);
        let classes = loaders.map(|loader| self.constrained_class(name, loader).unwrap_or(user));
        Fault::Constraint { loaders, classes, member: Some(Use { user, member }) }
    }

    /// Before the loader is recorded as an initiating loader of the class.
    pub(super) fn meet_constraints(&self, loader: LoaderId, id: ClassId) -> Flow<()> {
        let (class, loader_name) = (&self.classes[id], || self.describe_loader(loader));
        let Some(rival) = self.constrained_class(class.name, loader).filter(|&rival| rival != id) else {
            return Ok(());
        };
        let message = match self.version() {
            8 => format!(
                "loader (instance of {}) previously initiated loading for a different type with name \"{}\"",
                loader_name(),
                class.name
            ),
            _ => format!(
                "loader {} wants to load {} {}. A different {} with the same name was previously loaded by {}. ({})",
                loader_name(),
                self.kind_of_class(id),
                class.binary_name(),
                self.kind_of_class(rival),
                self.describe_loader(self.classes[rival].loader),
                self.whereabouts(rival, true),
            ),
        };
        let fault =
            Fault::Constraint { loaders: [loader, self.classes[rival].loader], classes: [id, rival], member: None };
        Err(self.error("java/lang/LinkageError", format!("loader constraint violation: {message}")).about(fault))
    }
}
