//! `loader-leak`: a loader that the program is done with is still reachable.
//!
//! The heap is searched when the program asks for a collection, and once at its end, before its shutdown hooks run.

use std::collections::BTreeMap;

use super::finding::{Diagnosis, Draft, Finding, Kind, Severity};
use crate::classfile::Symbol;
use crate::report::words;
use crate::vm::Vm;
use crate::vm::event::{Event, Site};
use crate::vm::ids::{ClassId, FieldId, LoaderId, ThreadId};
use crate::vm::inspect::{HeapPath, Hop, Reach, Root};
use crate::vm::loading::Role;
use crate::vm::value::Ref;

/// With so many loaders of one jar alive, one after the other, the older ones are taken to be abandoned.
const GENERATIONS: usize = 3;

#[derive(Default)]
pub struct Leaks {
    loaders: BTreeMap<LoaderId, Life>,
    has_ended: bool,
}

struct Life {
    birth: Event,
    /// The tick, and the stack.
    closing: Option<(u64, Vec<Site>)>,
    /// The program has kept a weak reference to it across a collection, to see it go.
    is_awaited: bool,
    leak: Option<(Finding, Root)>,
}

impl Leaks {
    pub fn loader_made(&mut self, vm: &Vm, event: &Event) {
        if vm.loaders[event.loader].role == Role::Custom {
            self.loaders.insert(event.loader, Life { birth: *event, closing: None, is_awaited: false, leak: None });
        }
    }

    pub fn closed(&mut self, vm: &Vm, loader: Ref) {
        if let Some(life) = vm.known_loader(loader).and_then(|id| self.loaders.get_mut(&id)) {
            life.closing.get_or_insert_with(|| (vm.tick, vm.sites_of(vm.current).collect()));
        }
    }

    /// The stack that closed it.
    pub fn closed_before(&self, loader: LoaderId, event: &Event) -> Option<&[Site]> {
        self.loaders.get(&loader)?.closing.as_ref().filter(|(tick, _)| *tick <= event.tick).map(|(_, stack)| &**stack)
    }

    pub fn collection_asked_for(&mut self, vm: &Vm) {
        if !self.has_ended && vm.sites_of(vm.current).take(3).any(|site| vm.owner(site.method).is_application) {
            self.search(vm, true);
        }
    }

    /// The JDK is about to drop the thread's thread-local values.
    pub fn thread_ends(&mut self, vm: &Vm) {
        if !vm.thread().is_daemon
            && vm.live_threads().all(|thread| thread == vm.current || vm.threads[thread].is_daemon)
        {
            self.program_ends(vm);
        }
    }

    pub fn program_ends(&mut self, vm: &Vm) {
        if !std::mem::replace(&mut self.has_ended, true) {
            self.search(vm, false);
        }
    }

    pub fn findings(&self) -> Vec<Finding> {
        // Each redeployment leaks in the same way.
        let mut findings = Vec::<(Finding, usize)>::new();
        for (finding, _) in self.loaders.values().filter_map(|life| life.leak.as_ref()) {
            match findings.iter_mut().find(|(other, _)| {
                (other.severity, &other.classes, &other.jars) == (finding.severity, &finding.classes, &finding.jars)
            }) {
                Some((first, count)) => {
                    first.loaders.extend(finding.loaders.first().cloned());
                    *count += 1;
                }
                None => findings.push((finding.clone(), 0)),
            }
        }
        let with_count = |(mut finding, more): (Finding, usize)| {
            finding.summary.extend(
                (more > 0)
                    .then(|| format!("; {more} more {} held in the same way", if more == 1 { "is" } else { "are" })),
            );
            finding
        };
        findings.into_iter().map(with_count).collect()
    }

    fn search(&mut self, vm: &Vm, is_collection: bool) {
        let successors = successors(vm, self.loaders.keys().copied());
        let is_suspect =
            |id: LoaderId, life: &Life| life.closing.is_some() || life.is_awaited || successors.contains_key(&id);
        let alive = Vec::from_iter(self.loaders.iter().filter(|&(&id, _)| !vm.loaders[id].is_collected()));
        let must_search = alive.iter().any(|&(&id, life)| is_collection || is_suspect(id, life));
        let (mut reach, own_frames) = (Reach::new(vm), vm.roots_in_frames(vm.current));
        // What the thread itself has in hand is in use, and not lost.
        let (in_hand, others): (Vec<_>, Vec<_>) = own_frames
            .into_iter()
            .partition(|&(_, object)| owner(vm, object).is_some_and(|id| self.loaders.contains_key(&id)));
        let in_use = Vec::from_iter(in_hand.iter().filter_map(|&(_, object)| owner(vm, object)));
        if must_search {
            reach.spread_from(vm.lasting_roots());
            reach.spread_from(vm.live_threads().filter(|&id| id != vm.current).flat_map(|id| vm.roots_in_frames(id)));
            reach.spread_from(others.into_iter().filter(|_| is_collection));
        }
        let awaited = if is_collection { awaited(vm, &reach) } else { Vec::new() };
        let held = Vec::from_iter(self.loaders.keys().map(|&id| reach.reaches(vm.loaders[id].object)));
        reach.spread_softly();
        for ((&id, life), is_held) in self.loaders.iter_mut().zip(held) {
            let is_idle = !in_use.contains(&id);
            life.is_awaited |= awaited.contains(&id) && is_idle;
            let path =
                reach.path_to(vm.loaders[id].object).filter(|_| is_suspect(id, life) && (is_held || life.is_awaited));
            match path.filter(|_| is_idle || life.closing.is_some()) {
                Some(path) => {
                    let has_outlived =
                        is_collection || life.leak.as_ref().is_some_and(|(leak, _)| leak.severity > Severity::Note);
                    let finding =
                        explain(vm, id, life, &path, (has_outlived, successors.get(&id).copied().unwrap_or(0)));
                    life.leak = Some((finding, path.root));
                }
                // The end of `main` does not make up for what its variables held all along.
                None => {
                    _ = life.leak.take_if(|(_, root)| {
                        is_collection || vm.loaders[id].is_collected() || !matches!(root, Root::Frame(..))
                    })
                }
            }
        }
    }
}

/// For each loader that has any, how many later ones began with the same class from the same place.
fn successors(vm: &Vm, loaders: impl DoubleEndedIterator<Item = LoaderId>) -> BTreeMap<LoaderId, usize> {
    let mut counts = BTreeMap::<(Symbol, Symbol), usize>::new();
    let counted = loaders.rev().filter_map(|id| {
        let class = &vm.classes[*vm.loaders[id].defined.first()?];
        let count = counts.entry((class.name, class.source)).and_modify(|count| *count += 1).or_default();
        (*count > 0).then_some((id, *count))
    });
    counted.collect()
}

/// The loader that the object is, or else that of the class which it stands for or has.
fn owner(vm: &Vm, object: Ref) -> Option<LoaderId> {
    let object = object.non_null()?;
    vm.known_loader(object).or(Some(vm.classes[vm.as_class(object).unwrap_or(vm.class_of(object))].loader))
}

/// Those that the code which asks for a collection has a plain weak or phantom reference to.
fn awaited(vm: &Vm, reach: &Reach) -> Vec<LoaderId> {
    const THROUGH_A_LIST: usize = 3;
    let is_at_work = |class: ClassId| {
        vm.classes[class].is_application && vm.sites_of(vm.current).any(|site| vm.methods[site.method].class == class)
    };
    let is_own = |path: HeapPath| {
        path.hops.len() <= THROUGH_A_LIST
            && match path.root {
                Root::Frame(thread, _) => thread == vm.current,
                Root::Class(class) => is_at_work(class),
                Root::Thread(_) | Root::Vm => false,
            }
    };
    let plain = reach.references.iter().filter(|(it, _)| {
        matches!(
            vm.classes[vm.class_of(*it)].name.as_str(),
            "java/lang/ref/WeakReference" | "java/lang/ref/PhantomReference"
        )
    });
    let custom = plain
        .filter_map(|&(it, _)| Some((it, owner(vm, vm.referent(it)).filter(|&id| !vm.loaders[id].is_built_in())?)));
    custom.filter(|&(reference, _)| reach.path_to(reference).is_some_and(is_own)).map(|(_, loader)| loader).collect()
}

fn explain(vm: &Vm, id: LoaderId, life: &Life, path: &HeapPath, (has_outlived, successors): (bool, usize)) -> Finding {
    let (draft, objects) =
        (Draft::new(vm), Vec::from_iter([path.start].into_iter().chain(path.hops.iter().map(|&(_, object)| object))));
    let first_own = objects.iter().position(|&object| owner(vm, object) == Some(id)).unwrap_or(objects.len() - 1);
    let culprit = vm.as_class(objects[first_own]).unwrap_or(vm.class_of(objects[first_own]));
    let subject =
        Some(culprit).filter(|&class| vm.classes[class].loader == id).or(vm.loaders[id].defined.first().copied());
    let (label, home) = (draft.loader(id), subject.map_or_default(|class| format!(", of {},", draft.home(class))));
    subject.into_iter().for_each(|class| drop(draft.class(class)));
    let thing = |object: Ref| match (vm.known_loader(object), vm.as_class(object)) {
        (Some(loader), _) => format!("loader {}", words::loader(vm, loader)),
        (_, Some(class)) => format!("class {}", words::class(vm, class)),
        _ => format!("a {}", words::class(vm, vm.class_of(object))),
    };
    let start = match path.root {
        Root::Class(_) => thing(path.start),
        Root::Thread(thread) => draft.thread(thread),
        Root::Frame(thread, site) => {
            format!("{}, in {} on {}", thing(path.start), words::site(vm, site), draft.thread(thread))
        }
        Root::Vm => format!("{}, which the VM keeps", thing(path.start)),
    };
    let steps = path.hops.iter().map(|&(hop, object)| match hop {
        Hop::Field(field) if vm.fields[field].is_static() => {
            format!("static {} → {}", vm.fields[field].name, thing(object))
        }
        Hop::Field(field) => format!(".{} → {}", vm.fields[field].name, thing(object)),
        Hop::Element(index) => format!("[{index}] → {}", thing(object)),
        Hop::Class => format!("its {}", thing(object)),
        Hop::Linked => format!("uses {}", thing(object)),
    });
    draft.list("the shortest path from a root".to_owned(), [start].into_iter().chain(steps));
    let state = match &life.closing {
        Some((_, stack)) => {
            draft.with_stack("it was closed".to_owned(), stack.iter().copied());
            "was closed"
        }
        None if life.is_awaited => "was expected to be collected",
        None => "has been replaced",
    };
    draft.with_stack_of("it was made".to_owned(), &life.birth);
    let (holder, fix) = holder(&draft, path, first_own, &thing(objects[first_own]));
    let is_held_by_jdk = objects[..first_own]
        .iter()
        .all(|&object| !vm.classes[vm.as_class(object).unwrap_or(vm.class_of(object))].is_application);
    let is_hazard = life.is_awaited
        || match life.closing {
            Some(_) => has_outlived || successors > 0 || is_held_by_jdk || first_own < path.hops.len(),
            None => successors + 1 >= GENERATIONS && is_held_by_jdk && !matches!(path.root, Root::Frame(..)),
        };
    let summary = format!("loader {label}{home} {state}, but {holder} keeps it and all its classes alive");
    draft.finish(
        Diagnosis { kind: Kind::LoaderLeak, summary, fix },
        if is_hazard { Severity::Warning } else { Severity::Note },
        life.birth,
    )
}

/// What holds the first of the loader's objects, which comes after so many hops, and how to make it let go.
fn holder(draft: &Draft, path: &HeapPath, hops: usize, thing: &str) -> (String, String) {
    let vm = draft.vm;
    let fields = Vec::from_iter(
        path.hops[..hops].iter().filter_map(|&(hop, _)| if let Hop::Field(field) = hop { Some(field) } else { None }),
    );
    let last_static = fields.iter().rposition(|&field| vm.fields[field].is_static());
    let is = |field: &FieldId, name: &str| {
        vm.fields[*field].name.ends_with(name) && !vm.classes[vm.fields[*field].class].is_application
    };
    let passes = |name: &str| fields[last_static.unwrap_or(0)..].iter().any(|field| is(field, name));
    let thread: Option<ThreadId> =
        if let Root::Thread(thread) | Root::Frame(thread, _) = path.root { Some(thread) } else { None };
    let thread = thread.map_or_else(|| "a thread".to_owned(), |thread| draft.thread(thread));

    match (last_static.map(|index| &fields[index]), path.root) {
        _ if passes("hreadLocals") => (
            format!("a java.lang.ThreadLocal of {thread}"),
            format!("call remove() on the ThreadLocal that holds {thing}, on each thread that has used it"),
        ),
        _ if passes("hooks") => {
            ("a shutdown hook".to_owned(), "call Runtime.removeShutdownHook when the loader's work is done".to_owned())
        }
        _ if fields.last().is_some_and(|field| is(field, "contextClassLoader")) => (
            format!("the context loader of {thread}"),
            "set the context loader back, or stop the thread: a new one inherits it from the thread that makes it"
                .to_owned(),
        ),
        (Some(&field), _) => {
            draft.class(vm.fields[field].class);
            let field = words::field(vm, field);
            (
                format!("the static field {field}"),
                format!("take {thing} out of {field} when the loader's work is done, or hold it weakly"),
            )
        }
        (None, Root::Frame(id, site)) if id == vm.current => {
            (format!("a variable of {}", draft.site(site)), format!("let go of {thing} when the loader's work is done"))
        }
        (None, Root::Thread(_) | Root::Frame(..)) => (
            thread.clone(),
            format!("stop {thread} when the loader's work is done, or start it from outside the loader's code"),
        ),
        (None, _) => (thing.to_owned(), "cut the path at the last object that is not the loader's".to_owned()),
    }
}
