//! `loader-constraint`: a member is used across two loaders that mean different classes by a name in its descriptor.

use super::finding::{Diagnosis, Draft, Kind};
use super::loader_mismatch::one_copy;
use crate::vm::Vm;
use crate::vm::clue::{MemberId, Use};
use crate::vm::ids::{ClassId, LoaderId};
use crate::vm::linking::Entry;

pub fn explain(draft: &Draft, loaders: [LoaderId; 2], classes: [ClassId; 2], member: Option<Use>) -> Diagnosis {
    let (vm, name) = (draft.vm, draft.class(classes[0]));
    let [one, other] = loaders.map(|loader| draft.loader(loader));
    let mut summary = format!("loaders {one} and {other} each have their own {name}");
    if let Some(Use { user, member: shared }) = member.or_else(|| earlier_use(vm, loaders, classes[0])) {
        let owner = vm.parts_of(shared).0;
        let verb = if overrides(vm, user, shared) { "overrides" } else { "uses" };
        summary += &format!(", but must agree on it because {} {verb} {}", draft.class(user), draft.member(shared));
        draft.say(draft.origin(user));
        draft.say(draft.origin(owner));
    }
    for (loader, class) in [(one, classes[0]), (other, classes[1])] {
        draft.say(format!("for {loader}, {}", draft.origin(class)));
    }
    if member.is_none() {
        draft.say("the JVM noted the constraint at that use, and it broke when the second class was loaded".to_owned());
    }
    Diagnosis { kind: Kind::LoaderConstraint, summary, fix: one_copy(draft, classes) }
}

fn overrides(vm: &Vm, user: ClassId, member: MemberId) -> bool {
    let (owner, name, descriptor, _) = vm.parts_of(member);
    vm.is_subtype(user, owner) && vm.declared_method(user, name, descriptor).is_some()
}

/// A reference or an override, with the class in its descriptor, that ties the first loader to another.
fn earlier_use(vm: &Vm, loaders: [LoaderId; 2], disputed: ClassId) -> Option<Use> {
    let descriptor = vm.classes[disputed].descriptor();
    let uses = vm.classes.iter_enumerated().filter(|(_, class)| class.is_application).flat_map(|(user, class)| {
        let in_order = Vec::from_iter(vm.resolutions(user)).into_iter().rev();
        let resolved = in_order.filter_map(move |resolution| match vm.entry(user, resolution.index) {
            Entry::Field(field) => Some(MemberId::Field(field)),
            Entry::Method(method) => Some(MemberId::Method(method)),
            _ => None,
        });
        let inherited =
            class.ancestors.iter().chain(class.all_interfaces.iter()).flat_map(|&id| vm.classes[id].methods());
        let inherited = inherited.filter(|&id| vm.methods[id].descriptor.contains(&descriptor)).map(MemberId::Method);
        resolved
            .chain(inherited.filter(move |&method| overrides(vm, user, method)))
            .map(move |member| Use { user, member })
    });
    let ranked = uses.filter_map(|it| {
        let (owner, _, types, _) = vm.parts_of(it.member);
        let ends = [it.user, owner].map(|class| vm.classes[class].loader);
        (ends[0] != ends[1] && ends.contains(&loaders[0]) && types.contains(&descriptor))
            .then_some((!ends.contains(&loaders[1]), it))
    });
    ranked.min_by_key(|(is_indirect, _)| *is_indirect).map(|(_, it)| it)
}
