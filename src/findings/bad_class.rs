//! `bad-class`: a class that cannot be defined or verified, or that is not what its user was compiled against.

use super::code;
use super::copies::{Dependent, declared};
use super::exceptions::Case;
use super::finding::{Diagnosis, Draft, Kind, enumerate};
use crate::classfile::{Access, ClassFile, Symbol};
use crate::report::search_path::Scanner;
use crate::report::words;
use crate::vm::clue::{Drift, Flaw, MemberId};
use crate::vm::event::{Event, Site};
use crate::vm::ids::{ClassId, LoaderId, MethodId};

/// What a class file's major version is above its Java release.
const VERSION_OF_JAVA_0: u32 = 44;
const PREVIEW: u16 = u16::MAX;

fn diagnosis(summary: String, fix: String) -> Diagnosis {
    Diagnosis { kind: Kind::BadClass, summary, fix }
}

pub fn changed(draft: &Draft, class: ClassId, change: Drift, event: &Event, paths: &mut Scanner) -> Diagnosis {
    let vm = draft.vm;
    draft.class(class);
    let user = code::own_site(vm, event).map_or(class, |site| vm.methods[site.method].class);
    draft.say(draft.origin(user));
    explain_change(draft, class, change, (draft.class(user), Dependent::of(draft, user, class)), paths)
}

fn explain_change(
    draft: &Draft,
    id: ClassId,
    change: Drift,
    (user, dependent): (String, Dependent),
    paths: &mut Scanner,
) -> Diagnosis {
    let (vm, class, name) = (draft.vm, &draft.vm.classes[id], draft.class(id));
    draft.say(draft.origin(id));
    let (now, then) = match change {
        Drift::Kind if class.is_interface() => (format!("{name} is an interface"), "it was a class"),
        Drift::Kind => (format!("{name} is a class"), "it was an interface"),
        Drift::Abstract if class.is_interface() => (format!("{name} is an interface"), "it could be instantiated"),
        Drift::Abstract => (format!("{name} is abstract"), "it could be instantiated"),
        Drift::Final => (format!("{name} is final"), "it could be extended"),
        Drift::Sealed => (
            format!("{name} is sealed, and admits only the classes that it lists from its own module"),
            "it could be extended",
        ),
        Drift::Static(member) if vm.parts_of(member).3.contains(Access::STATIC) => {
            (format!("{} is static", draft.member(member)), "it was not")
        }
        Drift::Static(member) => (format!("{} is not static", draft.member(member)), "it was"),
        Drift::FinalMember(member @ MemberId::Method(_)) => {
            (format!("{} is final", draft.member(member)), "it could be overridden")
        }
        Drift::FinalMember(member) => (format!("{} is final", draft.member(member)), "it could be assigned"),
        Drift::Unrelated(interface) => (format!("{name} does not implement {}", draft.class(interface)), "it did"),
    };
    let member_differs = |file: &ClassFile, member, flag| {
        let (_, name, descriptor, flags) = vm.parts_of(member);
        declared(file, &name, &descriptor).is_some_and(|other| (other ^ flags).contains(flag))
    };
    let is_as_it_was = |file: &ClassFile| match change {
        Drift::Kind => (file.flags ^ class.flags).contains(Access::INTERFACE),
        Drift::Abstract => !file.flags.contains(Access::ABSTRACT),
        Drift::Final => !file.flags.contains(Access::FINAL),
        Drift::Sealed => file.attribute(file.attributes, "PermittedSubclasses").is_none(),
        Drift::Static(member) => member_differs(file, member, Access::STATIC),
        Drift::FinalMember(member) => member_differs(file, member, Access::FINAL),
        Drift::Unrelated(interface) => has_supertype(file, vm.classes[interface].name),
    };
    diagnosis(format!("{now}, but {user} was compiled when {then}"), dependent.fix(draft, paths, id, is_as_it_was))
}

fn has_supertype(file: &ClassFile, name: Symbol) -> bool {
    file.interfaces
        .iter()
        .chain([&file.super_class])
        .any(|&index| file.pool.class_name(index).is_ok_and(|it| it == *name))
}

pub fn refused(
    draft: &Draft,
    (name, loader, source): (Symbol, LoaderId, Option<Symbol>),
    flaw: Flaw,
    case: &Case,
    paths: &mut Scanner,
) -> Diagnosis {
    if let Flaw::Changed(class, _) = flaw {
        draft.class(class);
    }
    let (vm, class, label) = (draft.vm, draft.name(&name), draft.loader(loader));
    let place = source.filter(|source| source.contains('/')).map(|source| draft.place(&source));
    let subject = place.as_ref().map_or_else(|| class.clone(), |place| format!("{class} from {place}"));
    draft.say(format!("loader {label} tried to define {subject}"));
    let (home, jdk) = (place.unwrap_or_else(|| class.clone()), vm.version());
    match flaw {
        Flaw::Changed(supertype, change) => {
            explain_change(draft, supertype, change, (class, Dependent { name: home, loader }), paths)
        }
        Flaw::Version { major, minor } => match u32::from(major).saturating_sub(VERSION_OF_JAVA_0) {
            release if release > jdk => diagnosis(
                format!("{subject} was compiled for Java {release}, and this is JDK {jdk}"),
                format!("run on JDK {release} or later, or compile {home} with --release {jdk}"),
            ),
            release if minor == PREVIEW => diagnosis(
                format!("{subject} uses preview features of Java {release}"),
                format!("run on JDK {release} with --enable-preview, or compile {home} without them"),
            ),
            _ => diagnosis(
                format!("{subject} has the version {major}.{minor}, which no JDK accepts"),
                format!("build {home} again"),
            ),
        },
        Flaw::Name(other) => diagnosis(
            format!("the file for {subject} holds the class {}", draft.name(&other)),
            format!("ask for {}, with the folder above its packages on the path", words::dotted(&other)),
        ),
        Flaw::Format => diagnosis(
            format!("{subject} is not a well-formed class file: {}", reason(case)),
            format!(
                "build or fetch {home} again, and look for a tool that rewrites it or copies it as text; \
                 `classwalk inspect` shows the damage"
            ),
        ),
        Flaw::Duplicate => diagnosis(
            format!("loader {label} defines {class} a second time"),
            "call findLoadedClass before defineClass, and hold getClassLoadingLock(name) around both".to_owned(),
        ),
        Flaw::Circular => diagnosis(
            format!("{class} is among its own supertypes, or its loader needs it in order to define it"),
            "compile it together with its supertypes: they come from versions that extend each other in opposite ways"
                .to_owned(),
        ),
    }
}

/// The JVM's own words for a rule that has been broken.
fn reason(case: &Case) -> &str {
    let line = case.attempts[0].exception.lines().next().unwrap_or_default();
    line.split_once(": ").map_or(line, |(_, message)| message)
}

pub fn unverifiable(
    draft: &Draft,
    site: Site,
    mismatch: Option<[Symbol; 2]>,
    case: &Case,
    paths: &mut Scanner,
) -> Diagnosis {
    let (vm, user) = (draft.vm, draft.vm.methods[site.method].class);
    let known = |name| vm.loaders[vm.classes[user].loader].classes.get(&name).copied();
    let pair = mismatch.and_then(|[given, wanted]| known(given).zip(known(wanted)));
    let Some((given, wanted)) =
        pair.filter(|&(given, wanted)| vm.classes[given].is_application && !vm.is_subtype(wanted, given))
    else {
        let summary = format!("{} fails verification: {}", draft.site(site), reason(case));
        draft.say_at(draft.origin(user), site);
        if let Some([given, wanted]) = mismatch {
            draft.say(format!("it has a {} where a {} is wanted", draft.name(&given), draft.name(&wanted)));
        }
        let fix =
            format!("javac writes no such code: update or remove the tool that made or rewrote {}", draft.class(user));
        return diagnosis(summary, fix);
    };
    let (name, supertype) = (draft.class(given), draft.class(wanted));
    let summary = format!(
        "{name} does not extend {supertype}, but {} was compiled when it did, and so fails verification",
        draft.class(user)
    );
    draft.say_at(
        format!(
            "{} uses the one as the other; it is verified even if it is never called",
            words::method(vm, site.method)
        ),
        site,
    );
    draft.say(draft.origin(user));
    let ancestors = vm.classes[given].ancestors.iter().rev().skip(1).map(|&class| words::class(vm, class));
    draft.say(format!("{}, and extends only {}", draft.origin(given), enumerate(ancestors)));
    diagnosis(
        summary,
        Dependent::of(draft, user, given).fix(draft, paths, given, |file| has_supertype(file, vm.classes[wanted].name)),
    )
}

pub fn conflict(draft: &Draft, receiver: ClassId, defaults: &[MethodId]) -> Diagnosis {
    let name = draft.class(receiver);
    let owners = defaults.iter().map(|&method| draft.vm.methods[method].class);
    [receiver].into_iter().chain(owners).for_each(|class| draft.say(draft.origin(class)));
    let methods = enumerate(defaults.iter().map(|&method| draft.member(MemberId::Method(method))));
    diagnosis(
        format!("{name} inherits the default methods {methods}, and was compiled before there was more than one"),
        format!("override the method in {name}, and recompile it"),
    )
}
