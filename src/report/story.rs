//! Events as the lines of a story, each indented under what it is a part of.

use rustc_hash::FxHashMap;

use super::words;
use crate::vm::Vm;
use crate::vm::event::{Answer, Detail, Event, Phase, Place, RequestOutcome, Trigger};
use crate::vm::ids::{ClassId, LoaderId, ThreadId};
use crate::vm::init::Step;
use crate::vm::linking::Entry;

/// Safe to show on a terminal.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line {
    /// `load`, `init 6`, and `answer` for the end of a request: at most seven columns.
    pub kind: String,
    pub class: String,
    pub text: String,
}

/// It may be asked for at any time after the event.
pub fn line(vm: &Vm, event: &Event) -> Line {
    let kind = match event.detail {
        Detail::Init(step) => format!("init {}", step.number()),
        Detail::Request { answer: Some(_), .. } => "answer".to_owned(),
        detail => words::kind_name(detail.kind()).to_owned(),
    };
    Line { kind, class: words::class_name(vm, event), text: text(vm, event) }
}

/// Whether the event tells of something that went wrong.
pub fn is_failure(event: &Event) -> bool {
    matches!(
        event.detail,
        Detail::Load { refused: true, .. }
            | Detail::Init(Step::AlreadyFailed | Step::Wrap | Step::Fail)
            | Detail::Resolve { target: Entry::Failed(_) | Entry::Unresolved, .. }
            | Detail::Return { abrupt: true, .. }
            | Detail::Throw { .. }
    )
}

fn text(vm: &Vm, event: &Event) -> String {
    let class = event.class.unwrap_or_default();
    let loader = || words::loader(vm, event.loader);
    let because = || words::because(vm, event.cause);
    let place = || event.cause.site.map_or_default(|site| format!(" at {}", words::site(vm, site)));
    match event.detail {
        Detail::Request { asked_by: None, answer: None } => format!("{} is asked, {}", loader(), because()),
        Detail::Request { asked_by: Some(asker), answer: None } => {
            let is_parent = vm.loaders[asker].parent == Some(event.loader);
            format!("{} asks {}{}", words::loader(vm, asker), if is_parent { "its parent, " } else { "" }, loader())
        }
        Detail::Request { answer: Some(given), .. } => format!("{} {}", loader(), answer(vm, event, given)),
        Detail::Load { initiator, refused } => load(vm, event, initiator, refused),
        Detail::Link(Phase::Verify) => format!("verify the bytecode, {}", because()),
        Detail::Link(Phase::Prepare) => "prepare: static fields get their default values".to_owned(),
        Detail::Link(Phase::Tables) => "build the method tables".to_owned(),
        Detail::Resolve { index, target } => {
            let outcome = match target {
                Entry::Failed(_) | Entry::Unresolved => " cannot be resolved".to_owned(),
                Entry::Class(found) => format!(", defined by {}", words::loader(vm, vm.classes[found].loader)),
                _ => String::new(),
            };
            format!("{index} {}{outcome}", words::target(vm, class, index, target))
        }
        Detail::Init(step) => init(vm, event, class, step),
        Detail::Invoke { method, kind: None, .. } => format!("{}, called by the VM", words::signature(vm, method)),
        Detail::Invoke { method, kind: Some(kind), dispatch } => {
            let (opcode, dispatch) = (kind.mnemonic(), words::dispatch(vm, dispatch));
            format!("{} by {opcode} ({dispatch}){}", words::signature(vm, method), place())
        }
        Detail::Return { method, abrupt } => {
            format!("from {}{}", words::signature(vm, method), if abrupt { ", with an exception" } else { "" })
        }
        Detail::Loader { parent } => {
            format!("{} is created{}; its parent is {}", loader(), place(), words::loader(vm, parent))
        }
        Detail::Unload if vm.loaders[event.loader].is_collected() => {
            format!("nothing reaches its loader, {}, any more", loader())
        }
        Detail::Unload => "nothing reaches it any more".to_owned(),
        Detail::Throw { exception } | Detail::Catch { exception } => words::class(vm, exception) + &place(),
        Detail::Read { field, value } | Detail::Write { field, value } => {
            let (field, is_read) = (&vm.fields[field], matches!(event.detail, Detail::Read { .. }));
            let (name, value) = (words::printable(field.name.as_str()), words::observed(vm, value, field.kind));
            format!("{name} {} {value}{}", if is_read { "is" } else { "=" }, place())
        }
    }
}

fn answer(vm: &Vm, event: &Event, answer: Answer) -> String {
    const MOST_NAMED: usize = 3;
    let places = vm.events.places(answer);
    let (skipped, searched): (Vec<&Place>, Vec<_>) = places.iter().partition(|place| place.is_skipped);
    let misses = Vec::from_iter(searched.iter().filter(|place| !place.found));
    let not_in = match misses.len() {
        0 => None,
        1..=MOST_NAMED => {
            let names = Vec::from_iter(misses.iter().map(|place| words::source(&place.location)));
            Some(format!("not in {}", names.join(", ")))
        }
        count => Some(format!("not in {count} places")),
    };
    let skipped = (!skipped.is_empty()).then(|| format!("{} skipped by the meta-index", skipped.len()));
    let remarks = Vec::from_iter(not_in.into_iter().chain(skipped));
    let missed = if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join("; ")) };
    let definer = || event.class.map_or_default(|class| words::loader(vm, vm.classes[class].loader));
    match answer.outcome {
        RequestOutcome::Cached => "has it already".to_owned(),
        RequestOutcome::Delegated => format!("passes on the class that {} defined{missed}", definer()),
        RequestOutcome::Defined => format!("has defined it{missed}"),
        RequestOutcome::NotFound if misses.len() < searched.len() => "finds it, but cannot define it".to_owned(),
        RequestOutcome::NotFound => format!("does not find it{missed}"),
    }
}

fn load(vm: &Vm, event: &Event, initiator: LoaderId, is_refused: bool) -> String {
    let mut text = format!("by {}", words::loader(vm, event.loader));
    // Where the bytes are in no file, the source only names what made them.
    if let Some(source) = event.class.map(|class| vm.classes[class].source).filter(|source| source.contains('/')) {
        text += &format!(" from {}", words::source(&source));
    }
    if initiator != event.loader {
        text += &format!(" on behalf of {}", words::loader(vm, initiator));
    }
    for (index, &change) in event.class.iter().flat_map(|&class| vm.changes(class)).enumerate() {
        let (transformer, jar) = (words::class(vm, change.transformer), words::source(&vm.agent(change.agent).jar));
        text += &format!(", {} by {transformer} of the agent {jar}", if index == 0 { "changed" } else { "then" });
    }
    let refusal = if is_refused { "; refused, as it is a duplicate or breaks a loader constraint" } else { "" };
    format!("{text}, {}{refusal}", words::because(vm, event.cause))
}

fn init(vm: &Vm, event: &Event, class: ClassId, step: Step) -> String {
    let rest = match step {
        Step::Lock => &format!(", {}", words::because(vm, event.cause)),
        Step::Wait => ", which is initialising it",
        Step::Reenter => ": this thread is initialising it, so it is used unfinished",
        Step::AlreadyDone => ": nothing to do",
        Step::AlreadyFailed => ": throw NoClassDefFoundError",
        Step::Claim => &format!(" on thread {}, and release the lock", words::thread(vm, event.thread)),
        Step::Supertypes => ": they are initialised before its own <clinit> runs",
        Step::Run if vm.class_initializer(class).is_none() => ": it has none",
        Step::Run | Step::Finish => "",
        Step::Wrap => ": unless it is an Error, wrap it in ExceptionInInitializerError",
        Step::Fail => ", and throw",
    };
    format!("{}{rest}", words::step_title(step))
}

/// Gives each event that is shown its indent. It is fed them in order.
#[derive(Debug, Default, Clone)]
pub struct Nesting {
    /// Outermost first.
    open: FxHashMap<ThreadId, Vec<(Event, usize)>>,
    leads_in: bool,
}

impl Nesting {
    /// In levels. A `return` that is not shown may be fed too, and then ends its call for certain.
    pub fn indent(&mut self, vm: &Vm, event: &Event) -> usize {
        let open = self.open.entry(event.thread).or_default();
        while open.pop_if(|(outer, _)| !encloses(vm, outer, event)).is_some() {}
        self.leads_in = false;
        if let Trigger::Superclass(subtype) | Trigger::Superinterface(subtype) = event.cause.trigger {
            let is_under_request = open.last().is_some_and(|(outer, _)| {
                matches!(outer.detail, Detail::Request { .. }) && [subtype, event.name].contains(&outer.name)
            });
            self.leads_in = matches!(event.detail, Detail::Load { .. } | Detail::Link(_)) && !is_under_request;
        }
        let indent = open.last().map_or(0, |(_, indent)| indent + 1) + usize::from(self.leads_in);
        if matches!(
            event.detail,
            Detail::Request { answer: None, .. }
                | Detail::Link(Phase::Verify)
                | Detail::Init(Step::Supertypes | Step::Run | Step::Wrap)
                | Detail::Invoke { .. }
        ) {
            open.push((*event, indent));
        }
        indent
    }

    /// Whether the last event is a part of one that is still to come: a supertype is loaded and linked before the
    /// first line of the class that needs it.
    pub fn leads_in(&self) -> bool {
        self.leads_in
    }
}

fn encloses(vm: &Vm, outer: &Event, event: &Event) -> bool {
    match (outer.detail, event.detail) {
        // What a method does itself has the depth of its frame.
        (Detail::Invoke { .. }, Detail::Invoke { .. } | Detail::Return { .. } | Detail::Init(_) | Detail::Link(_)) => {
            event.depth > outer.depth
        }
        (Detail::Invoke { .. }, _) => event.depth >= outer.depth,
        // No event ends a verification that fails, but the frames that asked for it move on.
        (Detail::Link(_), _) if event.stack.is_some() => {
            let [asking, now] = [outer, event].map(|event| Vec::from_iter(vm.events.stack(event.stack)));
            event.depth > outer.depth && now.ends_with(&asking)
        }
        _ => event.depth > outer.depth,
    }
}
