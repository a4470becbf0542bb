//! `init-deadlock`: each thread, what it holds and what it waits for.

use rustc_hash::FxHashMap;

use super::finding::{Diagnosis, Draft, Finding, Kind, Severity, enumerate};
use crate::report::deadlock::{Deadlock, Reason, Wait};
use crate::report::words;
use crate::vm::Vm;
use crate::vm::event::Event;
use crate::vm::ids::{ClassId, LoaderId, ThreadId};
use crate::vm::inspect::StackEntry;

pub fn explain(
    vm: &Vm,
    deadlock: &Deadlock,
    claims: &FxHashMap<ClassId, Event>,
    last_events: &FxHashMap<ThreadId, Event>,
) -> Option<Finding> {
    let (draft, waits) = (Draft::new(vm), &deadlock.waits);
    let classes = Vec::from_iter(
        waits.iter().filter_map(|wait| if let Reason::Init(class) = wait.reason { Some(class) } else { None }),
    );
    let names = enumerate(classes.iter().map(|&class| draft.class(class)));
    let loaders = Vec::from_iter(waits.iter().filter_map(|wait| locked_loader(vm, wait)));
    let locks = enumerate(loaders.iter().map(|&loader| draft.loader(loader)));
    for wait in waits {
        let mut begun = Vec::from_iter(claims.values().filter(|claim| claim.thread == wait.thread));
        begun.sort_by_key(|claim| claim.seq);
        let begun = begun
            .iter()
            .filter_map(|claim| claim.class)
            .map(|class| format!("the initialisation of {}", draft.class(class)));
        let wanted =
            waits.iter().filter(|other| other.waker == Some(wait.thread)).filter_map(|other| lock(&draft, other));
        let held = Some(enumerate(begun.chain(wanted)))
            .filter(|held| !held.is_empty())
            .map_or_default(|it| format!(" holds {it}, and"));
        draft.with_stack(
            format!("{}{held} {}", draft.thread(wait.thread), waiting(&draft, wait)),
            vm.sites_of(wait.thread),
        );
    }
    if !deadlock.behind.is_empty() {
        draft.list(
            "stuck behind them".to_owned(),
            deadlock.behind.iter().map(|it| format!("{} {}", draft.thread(it.thread), waiting(&draft, it))),
        );
    }
    let is_subtype = |&one: &ClassId| {
        classes.iter().find(|&&other| other != one && vm.is_subtype(one, other)).map(|&other| (one, other))
    };
    let inits = format!("the initialisation of {names}");
    let (over, fix) = match classes.iter().find_map(is_subtype) {
        Some((subtype, supertype)) => {
            let [supertype, subtype] = [supertype, subtype].map(|class| draft.class(class));
            let fix = format!(
                "{supertype} must not need its subtype {subtype} in its static initialiser: \
                 move that into a class of its own"
            );
            (inits, fix)
        }
        None if classes.len() == waits.len() => {
            let fix = "break the cycle between the static initialisers, \
                       or initialise one of the classes before the threads start";
            (inits, fix.to_owned())
        }
        None if !loaders.is_empty() => {
            let fix = "call ClassLoader.registerAsParallelCapable() in each loader's class, \
                       lock only getClassLoadingLock(name), and wait for nothing else under it";
            (format!("the lock of loader {locks}"), fix.to_owned())
        }
        None if classes.is_empty() => ("monitors".to_owned(), "take the locks in one order everywhere".to_owned()),
        None if waits.iter().any(|wait| matches!(wait.reason, Reason::Monitor(_))) => (
            inits + ", and a monitor",
            format!("take no lock in the static initialiser of {names}, or initialise it before that lock is taken"),
        ),
        None => {
            let fix = format!(
                "do not wait for another thread in the static initialiser of {names}: \
                 that thread cannot use the class, nor one of its lambdas, until the initialiser has ended"
            );
            (inits, fix)
        }
    };
    let threads = enumerate(waits.iter().map(|wait| format!("\"{}\"", words::thread(vm, wait.thread))));
    let summary = format!("threads {threads} are deadlocked over {over}");
    let latest = |events: Vec<&Event>| events.into_iter().max_by_key(|event| event.seq).copied();
    let cause = latest(classes.iter().filter_map(|class| claims.get(class)).collect())
        .or_else(|| latest(waits.iter().filter_map(|wait| last_events.get(&wait.thread)).collect()))
        .or_else(|| latest(last_events.values().collect()))?;
    Some(draft.finish(Diagnosis { kind: Kind::InitDeadlock, summary, fix }, Severity::Error, cause))
}

/// The monitor is a loader's own, or one that its `loadClass` takes.
fn locked_loader(vm: &Vm, wait: &Wait) -> Option<LoaderId> {
    let Reason::Monitor(object) = wait.reason else { return None };
    vm.known_loader(object).or_else(|| {
        let (index, StackEntry::Java(site)) = vm.stack(wait.thread).into_iter().enumerate().next_back()? else {
            return None;
        };
        let this = vm.frame_values(wait.thread, index)?.locals.first().copied()??.object()?;
        vm.known_loader(this).filter(|_| vm.methods[site.method].name.starts_with("loadClass"))
    })
}

fn lock(draft: &Draft, wait: &Wait) -> Option<String> {
    let Reason::Monitor(object) = wait.reason else { return None };
    Some(match (locked_loader(draft.vm, wait), draft.vm.as_class(object)) {
        (Some(loader), _) => format!("the lock of loader {}", draft.loader(loader)),
        (_, Some(class)) => format!("the monitor of {}.class", draft.class(class)),
        _ => format!("the monitor of a {}", draft.class(draft.vm.class_of(object))),
    })
}

fn waiting(draft: &Draft, wait: &Wait) -> String {
    let waker = wait.waker.map(|waker| draft.thread(waker));
    match (wait.reason, lock(draft, wait), waker) {
        (Reason::Init(class), ..) => format!("waits at step 2 for {}", draft.class(class)),
        (_, Some(lock), _) => format!("waits for {lock}"),
        (Reason::Join, _, Some(waker)) => format!("waits for {waker} to end"),
        (Reason::Park(Some(class)), _, Some(waker)) => {
            format!("waits on a {}, which depends on {waker}", words::class(draft.vm, class))
        }
        (Reason::Park(Some(class)), ..) => {
            format!("waits on a {}, and no thread is left to wake it", words::class(draft.vm, class))
        }
        _ => "waits, and no thread is left to wake it".to_owned(),
    }
}
