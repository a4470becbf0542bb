//! Loading constraints (JVMS 5.3.4): groups of loaders that must agree on what a name means.

use rustc_hash::FxHashMap;

use crate::classfile::descriptor;
use crate::classfile::{Symbol, symbol};
use crate::vm::Vm;
use crate::vm::clue::{Fault, MemberId, Use};
use crate::vm::ids::{ClassId, LoaderId};
use crate::vm::procedure::Flow;

#[derive(Default, Clone)]
pub struct Constraints {
    /// A loader is in at most one group for a name.
    members: FxHashMap<(Symbol, LoaderId), usize>,
    groups: Vec<Group>,
}

#[derive(Clone, Copy)]
enum Group {
    /// With the class, once one of its loaders has it.
    Whole(Option<ClassId>),
    /// It has become a part of this older one.
    Merged(usize),
}

impl Constraints {
    fn group(&self, name: Symbol, loader: LoaderId) -> Option<(usize, Option<ClassId>)> {
        let mut index = *self.members.get(&(name, loader))?;
        loop {
            match self.groups[index] {
                Group::Whole(class) => return Some((index, class)),
                Group::Merged(older) => index = older,
            }
        }
    }

    fn join(&mut self, name: Symbol, loaders: [LoaderId; 2], class: Option<ClassId>) {
        let known = loaders.map(|loader| self.group(name, loader).map(|(index, _)| index));
        let oldest = known.into_iter().flatten().min().unwrap_or_else(|| {
            self.groups.push(Group::Whole(None));
            self.groups.len() - 1
        });
        known.into_iter().flatten().for_each(|index| self.groups[index] = Group::Merged(oldest));
        self.groups[oldest] = Group::Whole(class);
        self.members.extend(loaders.map(|loader| ((name, loader), oldest)));
    }

    pub(super) fn forget(&mut self, is_gone: impl Fn(LoaderId) -> bool) {
        self.members.retain(|&(_, loader), _| !is_gone(loader));
    }
}

impl Vm {
    /// What the loader, or any that must agree with it, has for the name.
    fn constrained_class(&self, name: Symbol, loader: LoaderId) -> Option<ClassId> {
        let agreed = || self.constraints.group(name, loader)?.1.filter(|&class| !self.classes[class].is_unloaded);
        self.loaders[loader].classes.get(&name).copied().or_else(agreed)
    }

    /// Makes two loaders agree on each class in a field or method descriptor. Gives the type on which they cannot.
    pub(in crate::vm) fn constrain(&mut self, member: &str, one: LoaderId, other: LoaderId) -> Option<Symbol> {
        if one == other {
            return None;
        }
        let last = if member.starts_with('(') { descriptor::result(member) } else { member };
        for part in descriptor::parameters(member).chain([last]) {
            let Some(name) = descriptor::class_name(part.trim_start_matches('[')).map(symbol) else { continue };
            match [one, other].map(|loader| self.constrained_class(name, loader)) {
                [Some(one), Some(other)] if one == other => {}
                [Some(_), Some(_)] => return Some(if part.starts_with('[') { symbol(part) } else { name }),
                [first, second] => self.constraints.join(name, [one, other], first.or(second)),
            }
        }
        None
    }

    /// For a type that `constrain` has given.
    pub(in crate::vm) fn dispute(&self, disputed: Symbol, user: ClassId, member: MemberId, owner: ClassId) -> Fault {
        let name = descriptor::class_name(disputed.trim_start_matches('['))
            .filter(|_| disputed.starts_with('['))
            .map_or(disputed, symbol);
        let loaders = [user, owner].map(|class| self.classes[class].loader);
        let classes = loaders.map(|loader| self.constrained_class(name, loader).unwrap_or(user));
        Fault::Constraint { loaders, classes, member: Some(Use { user, member }) }
    }

    /// Before the loader is recorded as an initiating loader of the class.
    pub(super) fn meet_constraints(&mut self, loader: LoaderId, id: ClassId) -> Flow<()> {
        let (class, loader_name) = (&self.classes[id], || self.describe_loader(loader));
        let Some(rival) = self.constrained_class(class.name, loader).filter(|&rival| rival != id) else {
            if let Some((index, _)) = self.constraints.group(class.name, loader) {
                self.constraints.groups[index] = Group::Whole(Some(id));
            }
            return Ok(());
        };
        let message = match self.version() {
            ..11 => format!(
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
