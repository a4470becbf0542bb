//! `loader-mismatch`: one name, two loaders, and an object of the one class where the other is wanted.

use super::finding::{Diagnosis, Draft, Kind};
use crate::report::search_path::lineage;
use crate::vm::Vm;
use crate::vm::event::Event;
use crate::vm::ids::ClassId;

#[derive(Clone, Copy)]
pub struct Twins {
    /// What did not fit.
    pub actual: ClassId,
    /// The one that it is or extends, and the one that was wanted.
    pub copies: [ClassId; 2],
    /// The program has made the test itself, so it may have thrown for another reason.
    pub is_guess: bool,
}

impl Twins {
    pub fn of(vm: &Vm, actual: ClassId, wanted: ClassId) -> Option<Twins> {
        if let Some((actual, wanted)) = vm.classes[actual].component().zip(vm.classes[wanted].component()) {
            return Twins::of(vm, actual, wanted);
        }
        let mut supertypes = vm.classes[actual].ancestors.iter().chain(vm.classes[actual].all_interfaces.iter());
        let own = *supertypes.find(|&&supertype| vm.classes[supertype].name == vm.classes[wanted].name)?;
        (!vm.is_subtype(actual, wanted)).then_some(Twins { actual, copies: [own, wanted], is_guess: false })
    }
}

pub fn explain(draft: &Draft, &Twins { actual, copies, .. }: &Twins, event: &Event) -> Diagnosis {
    let (vm, name) = (draft.vm, draft.class(copies[0]));
    let [own, wanted] = copies.map(|class| draft.loader(vm.classes[class].loader));
    let of_jdk = || vm.events.stack(event.stack).take_while(|site| !vm.owner(site.method).is_application);
    let is_in = |part: &str| of_jdk().any(|site| vm.owner(site.method).name.contains(part));
    let usage = match () {
        _ if is_in("java/util/ServiceLoader") => "a service look-up",
        _ if is_in("/reflect/") => "a reflective call",
        _ if event.cause.site.is_some_and(|site| {
            vm.methods[site.method].name.starts_with("get") && !vm.owner(site.method).is_application
        }) =>
        {
            "a reflective look-up"
        }
        _ => "a cast",
    };
    draft.say(format!("what was given: {}", draft.origin(copies[0])));
    if actual != copies[0] {
        draft.say(format!("that is the supertype of the class at hand: {}", draft.origin(actual)));
    }
    draft.say(format!("what was wanted: {}", draft.origin(copies[1])));
    Diagnosis {
        kind: Kind::LoaderMismatch,
        summary: format!(
            "{usage} failed because there are two classes named {name}: loader {own} defined one, and {wanted} the other"
        ),
        fix: one_copy(draft, copies),
    }
}

/// How two loaders can come to agree on a class.
pub fn one_copy(draft: &Draft, copies: [ClassId; 2]) -> String {
    let (vm, name) = (draft.vm, draft.class(copies[0]));
    let (one, other) = (&vm.classes[copies[0]], &vm.classes[copies[1]]);
    let is_below =
        |&[lower, upper]: &[ClassId; 2]| lineage(vm, vm.classes[lower].loader).any(|it| it == vm.classes[upper].loader);
    match [copies, [copies[1], copies[0]]].into_iter().find(is_below) {
        Some([lower, upper]) => {
            let [child, parent] = [lower, upper].map(|class| draft.loader(vm.classes[class].loader));
            let removal = if one.source == other.source {
                String::new()
            } else {
                format!(", or take it out of {}", draft.home(lower))
            };
            format!("make loader {child} ask {parent} for {name} before it looks itself{removal}")
        }
        None if one.source == other.source => format!(
            "if one loader has replaced the other, drop the objects and classes that were kept from the old one; \
             else let a parent of both define {name}"
        ),
        None => format!(
            "let a parent of both loaders define {name}, and take it out of {} and {}",
            draft.home(copies[0]),
            draft.home(copies[1])
        ),
    }
}
