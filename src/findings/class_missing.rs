//! `class-missing`: who needed a class, where it was looked for, and where it is.

use rustc_hash::FxHashMap;

use super::finding::{Diagnosis, Draft, Kind, Severity, enumerate, short};
use super::loader_leak::Leaks;
use super::{code, copies};
use crate::classfile::Symbol;
use crate::report::location::path_of;
use crate::report::search_path::{Scanner, lineage};
use crate::report::words;
use crate::vm::Vm;
use crate::vm::event::{Detail, Event, Trigger};
use crate::vm::ids::{LoaderId, ThreadId};
use crate::vm::loading::{Role, package_of};

#[derive(Default)]
pub struct Searches(FxHashMap<ThreadId, Trail>);

#[derive(Default)]
struct Trail {
    /// Innermost last.
    open: Vec<Search>,
    last: Option<Search>,
}

/// A request, and what each loader that it came to has answered.
#[derive(Clone)]
pub struct Search {
    pub request: Event,
    answers: Vec<Event>,
    /// Whether the loader asked was the thread's context loader.
    is_of_context: bool,
}

impl Searches {
    /// Gives the search that the event ends, if that has found nothing.
    pub fn request(&mut self, vm: &Vm, event: &Event) -> Option<&Search> {
        let (trail, Detail::Request { asked_by, answer }) = (self.0.entry(event.thread).or_default(), event.detail)
        else {
            return None;
        };
        match (asked_by, answer) {
            (None, None) => trail.open.push(Search { request: *event, answers: Vec::new(), is_of_context: false }),
            (Some(_), None) => {}
            (Some(_), Some(_)) => trail.open.last_mut()?.answers.push(*event),
            (None, Some(_)) => {
                let search = trail.last.insert(trail.open.pop()?);
                search.answers.push(*event);
                if event.class.is_none() {
                    let context = vm.jdk_field(vm.threads[event.thread].object, &["contextClassLoader"]);
                    search.is_of_context = context == Some(vm.loaders[event.loader].object);
                    return Some(search);
                }
            }
        }
        None
    }

    /// Unless it is part of a search for the same name that still goes on.
    pub fn last_answered(&self, thread: ThreadId, name: Symbol) -> Option<&Search> {
        let trail =
            self.0.get(&thread).filter(|trail| trail.open.last().is_none_or(|open| open.request.name != name))?;
        trail.last.as_ref().filter(|search| search.request.name == name)
    }
}

pub fn explain(draft: &Draft, search: &Search, severity: Severity, paths: &mut Scanner, leaks: &Leaks) -> Diagnosis {
    let (vm, request) = (draft.vm, &search.request);
    let (name, loader) = (draft.name(&request.name), draft.loader(request.loader));
    let summary = format!("loader {loader} cannot find {name}, {}", need(draft, request));
    search.answers.iter().for_each(|answer| tell_answer(draft, answer));
    let closed =
        search.answers.iter().find_map(|answer| Some((answer.loader, leaks.closed_before(answer.loader, request)?)));
    let found = (severity > Severity::Note).then(|| whereabouts(draft, search, paths)).flatten();
    let mut fix = found.unwrap_or_else(|| match request.cause.trigger {
        Trigger::MainClass if name.ends_with(".jar") => "put -jar before the name of a jar".to_owned(),
        Trigger::MainClass => {
            "give the class's full name, and the jar or the folder above its packages as the class path".to_owned()
        }
        _ => format!("add the jar that has {name} to the path of loader {loader}"),
    });
    if let Some((closed, stack)) = closed {
        draft.with_stack(format!("loader {} had been closed by then", draft.loader(closed)), stack.iter().copied());
        fix = format!(
            "close loader {} only when its classes have done their work, or load {name} before",
            draft.loader(closed)
        );
    } else if let Trigger::Verifying(method) = request.cause.trigger {
        let method = words::method(vm, method);
        fix += &format!("; or, if {name} is optional, move what {method} does with it into a class of its own");
    }
    Diagnosis { kind: Kind::ClassMissing, summary, fix }
}

pub fn explain_name(draft: &Draft, name: Symbol) -> Diagnosis {
    let dotted = draft.name(name.trim_end_matches(".class"));
    Diagnosis {
        kind: Kind::ClassMissing,
        summary: format!("no loader was asked for \"{name}\", which is not a class's name"),
        fix: match name.contains('/') {
            true => format!("write it with dots: {dotted}"),
            false => {
                "give the name as Class.getName does, with $ before a nested class and [L…; for an array".to_owned()
            }
        },
    }
}

/// The end of the summary. The evidence gets where the one who needs it came from.
fn need(draft: &Draft, request: &Event) -> String {
    let (vm, cause) = (draft.vm, request.cause);
    let user = cause.site.map(|site| vm.methods[site.method].class);
    let lists_members =
        vm.events.stack(request.stack).any(|site| vm.methods[site.method].name == "getDeclaredMethods0");
    let (need, user) = match cause.trigger {
        Trigger::MainClass => ("the main class".to_owned(), None),
        Trigger::Superclass(name) => (format!("the superclass of {}", draft.name(&name)), None),
        Trigger::Superinterface(name) => (format!("an interface of {}", draft.name(&name)), None),
        Trigger::NestHost(member) => (format!("the nest host of {}", draft.class(member)), Some(member)),
        Trigger::Verifying(method) => {
            let (class, method) = (vm.methods[method].class, words::method(vm, method));
            draft.say(format!(
                "verifying {} checks all of its methods, so this one need never be called",
                draft.class(class)
            ));
            (format!("which the verifier needs to check {method}"), Some(class))
        }
        Trigger::CatchType if let Some(site) = cause.site => {
            (format!("which a catch clause of {} names", draft.site(site)), user)
        }
        Trigger::Instruction(_) if let Some(site) = cause.site => (format!("which {} uses", draft.site(site)), user),
        Trigger::Call(called) if vm.methods[called].name.starts_with("get") || lists_members => {
            (format!("which reflection needs for the members of a class: {}", words::cause(vm, cause)), user)
        }
        _ => (format!("which is asked for by {}", words::cause(vm, cause)), user),
    };
    user.into_iter().filter(|&user| vm.classes[user].is_application).for_each(|user| draft.say(draft.origin(user)));
    need
}

fn tell_answer(draft: &Draft, event: &Event) {
    let Detail::Request { answer: Some(answer), .. } = event.detail else { return };
    let (vm, loader) = (draft.vm, draft.loader(event.loader));
    let places = vm.events.places(answer);
    let note = |found| if found { ": it is there, but was not defined" } else { "" };
    match (event.class, vm.loaders[event.loader].role) {
        (Some(other), _) => draft.say(format!("loader {loader} answered with {}", draft.class(other))),
        (None, Role::Bootstrap | Role::Platform) => draft.say(format!("loader {loader} does not have it")),
        (None, _) if places.is_empty() => {
            draft.say(format!("loader {loader} does not have it, and searched no jar or folder that can be seen"))
        }
        (None, _) => draft.list(
            format!("loader {loader} searched"),
            places.iter().map(|it| short(&path_of(&it.location)) + note(it.found)),
        ),
    }
}

/// Tells who has the class, and gives the fix that follows from that.
fn whereabouts(draft: &Draft, search: &Search, paths: &mut Scanner) -> Option<String> {
    let (vm, request) = (draft.vm, &search.request);
    let (name, asked) = (words::dotted(&request.name), draft.loader(request.loader));
    let mut home_in = |id: LoaderId| {
        let defined = vm.loaders[id].classes.get(&request.name).filter(|&&class| vm.classes[class].loader == id);
        let listed = || paths.holders(vm, id, &request.name).first().map(|(place, _)| draft.place(&place.path));
        defined.map(|&class| draft.home(class)).or_else(listed)
    };
    if let Some((owner, home)) = vm.loaders.indices().rev().find_map(|id| Some((id, home_in(id)?))) {
        let label = draft.loader(owner);
        draft.say(format!("loader {label} has it, in {home}"));
        let caller = code::own_site(vm, request).map(|site| vm.owner(site.method).loader);
        return Some(match () {
            _ if owner == request.loader => {
                format!("let loader {asked} look in {home} for {name}, and before the class is needed")
            }
            _ if lineage(vm, request.loader).any(|it| it == owner) => {
                format!("let loader {asked} pass the request for {name} on to {label}")
            }
            _ if search.is_of_context && caller != Some(request.loader) => {
                format!(
                    "{asked} is the context loader of {}: set that to {label}, or ask {label} directly",
                    draft.thread(request.thread)
                )
            }
            _ => format!(
                "{asked} never asks {label}: ask that loader for the class, or move {home} to where {asked} looks"
            ),
        });
    }
    let near = copies::nearby(vm, paths, request.loader, &request.name);
    if let Some((first, _)) = near.first() {
        let places = enumerate(near.iter().map(|(place, _)| draft.place(&place.path)));
        draft.say(format!("it is in {places}, on no loader's path"));
        return Some(format!("add {} to the path of loader {asked}", draft.place(&first.path)));
    }
    let package = package_of(&request.name).replace('/', ".");
    if let Some((image, module)) = vm.image().and_then(|image| Some((image, image.module_of(&package)?))) {
        let is_there = image.resource(module, &format!("{}.class", request.name)).is_ok_and(|it| it.is_some());
        draft.say(format!("its package belongs to the JDK's module {module}"));
        return Some(match is_there {
            true => format!("start java with --add-modules {module}, and let loader {asked} reach the JDK's loaders"),
            false => format!("JDK {} has no such class: run on the JDK that the code was compiled for", vm.version()),
        });
    }
    let places = paths.of_lineage(vm, request.loader);
    if let Some((place, other)) = places.iter().find_map(|place| Some((place, place.namesake(&request.name)?))) {
        draft.say(format!("{} has a {}", draft.place(&place.path), words::dotted(other)));
    }
    None
}
