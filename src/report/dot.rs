//! The run as a picture for Graphviz: classes in the boxes of their loaders, and an arrow from the class that made
//! each one initialise, or load if that is all that happened to it.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use rustc_hash::FxHashMap;

use super::words;
use crate::classfile::Symbol;
use crate::vm::Vm;
use crate::vm::class::State;
use crate::vm::event::{Cause, Detail, Event, Trigger};
use crate::vm::ids::{ClassId, LoaderId};
use crate::vm::init::Step;

#[derive(Default)]
pub struct DotWriter {
    classes: BTreeMap<ClassId, Node>,
    initialised: usize,
    /// Requests that found a class unfinished, or erroneous.
    troubles: Vec<Event>,
}

#[derive(Default)]
struct Node {
    load: Option<Event>,
    /// Step 6, and how many had got there before.
    init: Option<(Event, usize)>,
}

impl DotWriter {
    pub fn write(&mut self, event: &Event) {
        let Some(class) = event.class else { return };
        match event.detail {
            Detail::Load { .. } => self.classes.entry(class).or_default().load = Some(*event),
            Detail::Init(Step::Claim) => {
                self.initialised += 1;
                self.classes.entry(class).or_default().init = Some((*event, self.initialised));
            }
            Detail::Init(Step::Wait | Step::Reenter | Step::AlreadyFailed) => self.troubles.push(*event),
            _ => {}
        }
    }

    pub fn finish(&self, out: &mut impl Write, vm: &Vm) -> io::Result<()> {
        writeln!(out, "digraph classwalk {{\n  rankdir=LR; fontname=Helvetica; labeljust=l")?;
        writeln!(out, "  node [shape=box, style=filled, fontname=Helvetica, fontsize=11]")?;
        writeln!(out, "  edge [fontname=Helvetica, fontsize=9]")?;
        let mut loaders = BTreeMap::<LoaderId, Vec<ClassId>>::new();
        self.classes.keys().for_each(|&class| loaders.entry(vm.classes[class].loader).or_default().push(class));
        for (&loader, classes) in &loaders {
            let parent = vm.loaders[loader].parent.map(|parent| format!(" (parent: {})", words::loader(vm, parent)));
            let label = quoted(&(words::loader(vm, loader) + &parent.unwrap_or_default()));
            writeln!(out, "  subgraph cluster_{} {{\n    label={label}; style=rounded; color=gray50", loader.raw())?;
            for &class in classes {
                let number = self.classes[&class].init.map_or_default(|(_, number)| format!("{number}. "));
                let label = quoted(&format!("{number}{}\n{}", words::class(vm, class), words::state(vm, class)));
                let colour = match vm.classes[class].state {
                    State::Initialized => "#d5efd5",
                    State::Initializing(_) => "#fdeeb8",
                    State::Erroneous | State::Refused => "#f8cccc",
                    _ => "white",
                };
                writeln!(out, r#"    c{} [label={label}, fillcolor="{colour}"]"#, class.raw())?;
            }
            writeln!(out, "  }}")?;
        }
        let mut named = FxHashMap::<Symbol, Vec<ClassId>>::default();
        self.classes.keys().for_each(|&class| named.entry(vm.classes[class].name).or_default().push(class));
        let causes = self.classes.values().filter_map(|node| node.init.map(|(event, _)| event).or(node.load));
        let arrows = causes.chain(self.troubles.iter().copied()).filter_map(|event| {
            let (from, to) =
                (self.culprit(vm, &event, &named)?, event.class.filter(|to| self.classes.contains_key(to))?);
            let (remark, look) = match event.detail {
                Detail::Init(Step::Claim) => ("", ""),
                Detail::Init(Step::Reenter) => {
                    ("cycle: ", ", color=darkorange, fontcolor=darkorange3, penwidth=2, constraint=false")
                }
                Detail::Init(Step::Wait) => ("waits: ", ", color=blue, fontcolor=blue, constraint=false"),
                Detail::Init(_) => ("erroneous: ", ", color=red, fontcolor=red, constraint=false"),
                _ => ("loads: ", ", style=dashed, color=gray40"),
            };
            let label = quoted(&format!("{remark}{}", trigger(vm, event.cause)));
            Some(format!("  c{} -> c{} [label={label}{look}]", from.raw(), to.raw()))
        });
        BTreeSet::from_iter(arrows).iter().try_for_each(|arrow| writeln!(out, "{arrow}"))?;
        writeln!(out, "}}")
    }

    /// The class in the picture that is nearest to the cause.
    fn culprit(&self, vm: &Vm, event: &Event, named: &FxHashMap<Symbol, Vec<ClassId>>) -> Option<ClassId> {
        let is_subtype = |&id: &ClassId| event.class.is_some_and(|class| vm.is_subtype(id, class));
        let direct = match event.cause.trigger {
            Trigger::MainClass => return None,
            Trigger::Superclass(name) | Trigger::Superinterface(name) | Trigger::DefaultMethods(name) => {
                named.get(&name).and_then(|namesakes| namesakes.iter().copied().find(is_subtype))
            }
            Trigger::Verifying(method) => Some(vm.methods[method].class),
            _ => None,
        };
        let callers = event.cause.site.into_iter().chain(vm.events.stack(event.stack));
        direct
            .into_iter()
            .chain(callers.map(|site| vm.methods[site.method].class))
            .find(|id| self.classes.contains_key(id))
    }
}

/// The arrow's tail names the class, so the label does not.
fn trigger(vm: &Vm, cause: Cause) -> String {
    let place = cause.site.map_or_default(|site| {
        let line = vm.line(site).map_or_default(|line| format!(":{line}"));
        format!("\n{}{line}", words::printable(vm.methods[site.method].name.as_str()))
    });
    match cause.trigger {
        Trigger::Superclass(_) => "superclass".to_owned(),
        Trigger::Superinterface(_) => "superinterface".to_owned(),
        Trigger::DefaultMethods(_) => "default methods".to_owned(),
        Trigger::Verifying(method) => format!("to verify {}", words::printable(vm.methods[method].name.as_str())),
        _ => words::cause(vm, Cause { site: None, ..cause }) + &place,
    }
}

/// Graphviz reads backslashes and HTML entities in a label.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', r"\n"))
}
