//! `access-denied`: which rule of JVMS 5.4.4, or of reflection, has refused.

use super::copies::{Dependent, declared};
use super::finding::{Diagnosis, Draft, Kind};
use super::reflection::Refusal;
use crate::classfile::{Access, ClassFile};
use crate::report::search_path::Scanner;
use crate::report::words;
use crate::vm::clue::MemberId;
use crate::vm::ids::ClassId;

pub fn explain(draft: &Draft, from: ClassId, to: ClassId, member: Option<MemberId>, paths: &mut Scanner) -> Diagnosis {
    let vm = draft.vm;
    draft.class(to);
    let target = member.map_or_else(|| draft.class(to), |member| draft.member(member));
    let parts = member.map(|member| vm.parts_of(member));
    let flags = parts.map_or(vm.classes[to].flags, |(.., flags)| flags);
    tell_origins(draft, from, to);
    let (rule, fix) = match flags.contains(Access::PUBLIC) {
        true => module_rule(draft, from, to),
        false => match language_rule(draft, from, to, flags) {
            (rule, Some(fix)) => (rule, fix),
            (rule, None) => {
                let is_wider = |file: &ClassFile| {
                    let own =
                        parts.map_or(Some(file.flags), |(_, name, descriptor, _)| declared(file, &name, &descriptor));
                    own.is_some_and(|own| visibility(own) > visibility(flags))
                };
                draft.say(
                    "javac would have refused this, so the caller was compiled against another version".to_owned(),
                );
                (rule, Dependent::of(draft, from, to).fix(draft, paths, to, is_wider))
            }
        },
    };
    Diagnosis { kind: Kind::AccessDenied, summary: format!("{} may not use {target}: {rule}", draft.class(from)), fix }
}

pub fn explain_reflective(draft: &Draft, &Refusal { from, to, name, flags, is_deep }: &Refusal) -> Diagnosis {
    let (vm, class) = (draft.vm, draft.class(to));
    let target = match name.as_deref() {
        Some("<init>") | None => format!("a constructor of {class}"),
        Some(name) => format!("{class}.{name}"),
    };
    tell_origins(draft, from, to);
    let is_public_class = vm.classes[to].flags.contains(Access::PUBLIC);
    let (rule, fix) = match (is_deep, flags.contains(Access::PUBLIC)) {
        (true, _) => withheld(draft, from, to, "open"),
        (false, true) if is_public_class => withheld(draft, from, to, "export"),
        (false, true) => (
            "its class is not public".to_owned(),
            "look the member up in a public supertype, or call setAccessible(true) first".to_owned(),
        ),
        (false, false) => {
            (language_rule(draft, from, to, flags).0, "make it public, or call setAccessible(true) first".to_owned())
        }
    };
    Diagnosis {
        kind: Kind::AccessDenied,
        summary: format!("{} may not use {target} by reflection: {rule}", draft.class(from)),
        fix,
    }
}

fn tell_origins(draft: &Draft, from: ClassId, to: ClassId) {
    [from, to].into_iter().for_each(|class| draft.say(draft.origin(class)));
}

fn visibility(flags: Access) -> i8 {
    2 * i8::from(flags.contains(Access::PUBLIC)) + i8::from(flags.contains(Access::PROTECTED))
        - i8::from(flags.contains(Access::PRIVATE))
}

/// There is no fix if the compiler applies the same rule.
fn language_rule(draft: &Draft, from: ClassId, to: ClassId, flags: Access) -> (String, Option<String>) {
    let (user, used) = (&draft.vm.classes[from], &draft.vm.classes[to]);
    let outermost = |name: &'static str| name.split('$').next();
    let is_private = flags.contains(Access::PRIVATE);
    let level = if is_private {
        "private"
    } else if flags.contains(Access::PROTECTED) {
        "protected"
    } else {
        "package-private"
    };
    let loaders = || format!("loaders {} and {}", draft.loader(user.loader), draft.loader(used.loader));
    let together =
        || format!("let one loader define both: put {} and {} on the same path", draft.home(from), draft.home(to));
    match is_private {
        true if outermost(user.name.as_str()) != outermost(used.name.as_str()) => ("it is private".to_owned(), None),
        true if user.loader != used.loader => {
            (format!("it is private, and one nest cannot be spread over {}", loaders()), Some(together()))
        }
        true => (
            "it is private, and the two classes do not name each other as members of one nest".to_owned(),
            Some("compile the outer class and its nested classes together, and keep them in one jar".to_owned()),
        ),
        false if user.package == used.package => (
            format!("it is {level}, and {} make two run-time packages of one name", loaders()),
            Some(together() + ", or make it public"),
        ),
        false => (format!("it is {level}, and the caller is in another package"), None),
    }
}

fn module_rule(draft: &Draft, from: ClassId, to: ClassId) -> (String, String) {
    if draft.vm.can_read(draft.vm.classes[from].module, draft.vm.classes[to].module) {
        return withheld(draft, from, to, "export");
    }
    let [(reader, reader_flag), (other, other_flag)] = [from, to].map(|class| module(draft, class));
    (
        format!("{reader} does not read {other}"),
        format!("start java with --add-reads {reader_flag}={other_flag}, or let {reader} require it"),
    )
}

/// `verb` is `export` or `open`.
fn withheld(draft: &Draft, from: ClassId, to: ClassId, verb: &str) -> (String, String) {
    let [(user, user_flag), (owner, owner_flag)] = [from, to].map(|class| module(draft, class));
    let package = words::dotted(&draft.vm.classes[to].package);
    let other_way = if draft.vm.classes[to].is_application {
        format!("let {owner} {verb} it")
    } else {
        "use a public API of the JDK".to_owned()
    };
    (
        format!("{owner} does not {verb} {package} to {user}"),
        format!("start java with --add-{verb}s {owner_flag}/{package}={user_flag}, or {other_way}"),
    )
}

/// In a sentence, and in an option.
fn module(draft: &Draft, class: ClassId) -> (String, &'static str) {
    match draft.vm.modules[draft.vm.classes[class].module].name {
        Some(name) => (format!("module {name}"), name.as_str()),
        None => ("the unnamed module".to_owned(), "ALL-UNNAMED"),
    }
}
