//! `member-missing`: a class lacks a field or method that its caller expects, or the body of one that it inherits.

use super::code;
use super::copies::{Dependent, declared};
use super::finding::{Diagnosis, Draft, Kind};
use crate::classfile::{Access, ClassFile, Symbol, descriptor};
use crate::report::search_path::Scanner;
use crate::vm::Vm;
use crate::vm::clue::MemberId;
use crate::vm::event::Event;
use crate::vm::ids::{ClassId, MethodId};

const MOST_NEAREST: usize = 4;
/// From 0 to 1, for a name to count as a respelling.
const LEAST_LIKENESS: f64 = 0.85;
const ASK_OTHERWISE: &str = "ask for a member that the class has (only getDeclared… finds one that is not public), \
                             or run with a version that has this one";

/// Reflection gives a field no type, and a method no result.
pub fn explain(
    draft: &Draft,
    (class, name, wanted): (ClassId, Symbol, Symbol),
    event: &Event,
    paths: &mut Scanner,
) -> Diagnosis {
    let (vm, owner) = (draft.vm, draft.class(class));
    let member = match wanted.as_str() {
        "" => format!("field {name}"),
        _ if wanted.ends_with(')') && name == "<init>" => {
            format!("constructor ({})", descriptor::source_parameters(&wanted))
        }
        _ if wanted.ends_with(')') => format!("method {name}({})", descriptor::source_parameters(&wanted)),
        _ => draft.declaration(class, &name, &wanted),
    };
    let site = code::own_site(vm, event).or(event.cause.site);
    let user = site.map_or(class, |site| vm.methods[site.method].class);
    let caller = site.map_or_else(|| "the program".to_owned(), |site| draft.site(site));
    draft.say(draft.origin(user));
    draft.say(draft.origin(class));
    tell_nearest(draft, class, name, &wanted);
    let (dependent, has_it) =
        (Dependent::of(draft, user, class), |file: &ClassFile| declared(file, &name, &wanted).is_some());
    let supertypes = supertypes(vm, class).skip(1).filter(|&id| vm.classes[id].is_application && name != "<init>");
    let inherited = { supertypes }.find_map(|supertype| dependent.fix_by_copy(draft, paths, supertype, has_it));
    let summary = format!("{caller} expects {member}, which the {owner} from {} does not have", draft.home(class));
    let fix = match inherited {
        Some(fix) => fix,
        None if !wanted.is_empty() && !wanted.ends_with(')') => dependent.fix(draft, paths, class, has_it),
        None if !vm.classes[class].is_application => {
            format!("use a version of {} that is made for JDK {}", dependent.name, vm.version())
        }
        None => dependent.fix_by_copy(draft, paths, class, has_it).unwrap_or_else(|| ASK_OTHERWISE.to_owned()),
    };
    Diagnosis { kind: Kind::MemberMissing, summary, fix }
}

pub fn explain_abstract(draft: &Draft, id: MethodId, receiver: ClassId, paths: &mut Scanner) -> Diagnosis {
    let (vm, method) = (draft.vm, &draft.vm.methods[id]);
    // A lambda's class is made at run time, from what its host was compiled against.
    let author = vm.classes[receiver].host.unwrap_or(receiver);
    let name = if author == receiver { draft.class(receiver) } else { format!("a lambda in {}", draft.class(author)) };
    draft.say(draft.origin(author));
    draft.say(draft.origin(method.class));
    tell_nearest(draft, receiver, method.name, &method.descriptor);
    let has_body = |file: &ClassFile| {
        declared(file, &method.name, &method.descriptor).is_some_and(|flags| !flags.contains(Access::ABSTRACT))
    };
    let dependent = Dependent::of(draft, author, method.class);
    let is_not_asked_for =
        |file: &ClassFile| declared(file, &method.name, &method.descriptor).is_none() || has_body(file);
    let by_receiver = Dependent::of(draft, method.class, author).fix_by_copy(draft, paths, author, has_body);
    let member = draft.member(MemberId::Method(id));
    Diagnosis {
        kind: Kind::MemberMissing,
        summary: match receiver == method.class {
            true => format!("{member} is abstract, but a subclass that calls it was compiled when it had a body"),
            false => format!(
                "{name} has no public implementation of {member}: \
                 it was compiled against a {} that did not ask for one",
                draft.class(method.class)
            ),
        },
        fix: by_receiver.unwrap_or_else(|| {
            format!("implement the method and {}", dependent.fix(draft, paths, method.class, is_not_asked_for))
        }),
    }
}

/// The class first.
fn supertypes(vm: &Vm, class: ClassId) -> impl Iterator<Item = ClassId> {
    vm.classes[class].ancestors.iter().rev().chain(vm.classes[class].all_interfaces.iter()).copied()
}

fn tell_nearest(draft: &Draft, class: ClassId, name: Symbol, wanted: &str) {
    let (vm, is_method) = (draft.vm, wanted.starts_with('('));
    let owners = supertypes(vm, class).take(if name == "<init>" { 1 } else { usize::MAX }).map(|id| &vm.classes[id]);
    let members = owners.flat_map(|it| it.fields().map(MemberId::Field).chain(it.methods().map(MemberId::Method)));
    let parameters = |member: &str| member.split_once(')').map(|(parameters, _)| parameters.to_owned());
    let mut nearest = Vec::from_iter(members.filter_map(|member| {
        let (_, other, types, flags) = vm.parts_of(member);
        let (rank, difference) = match () {
            _ if flags.contains(Access::ABSTRACT) && other == name && types == wanted => return None,
            _ if other == name && types.starts_with('(') != is_method => (3, "another sort of member"),
            _ if other == name && types.starts_with(wanted) => (0, "not public, or declared by a supertype"),
            _ if other == name && !is_method => (0, "another type"),
            _ if other == name && parameters(&types) == parameters(wanted) => {
                (0, "another result, which to the JVM is another method")
            }
            _ if other == name => (1, "other parameters"),
            _ if types.starts_with('(') == is_method
                && !other.starts_with('<')
                && strsim::jaro_winkler(&other, &name) >= LEAST_LIKENESS =>
            {
                (2, "another name")
            }
            _ => return None,
        };
        Some((rank, member, difference))
    }));
    nearest.sort_by_key(|&(rank, ..)| rank);
    let lines = nearest
        .iter()
        .take(MOST_NEAREST)
        .map(|&(_, member, difference)| format!("{} ({difference})", draft.member(member)));
    match nearest.is_empty() {
        true => draft.say("it has nothing of that name, or of one like it".to_owned()),
        false => draft.list("the nearest that it has".to_owned(), lines),
    }
}
