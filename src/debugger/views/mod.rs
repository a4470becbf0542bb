//! What can be looked at in a session, as rows. A command and a pane that show the same thing share its view.

mod call;
mod class;
mod code;
mod events;
mod findings;
mod frames;
mod loader;
mod loaders;
mod order;
mod print;
mod requests;
mod search;
mod steps;
mod threads;
mod values;
mod which;
mod why;
mod why_field;
mod why_not;

pub use self::findings::tone as tone_of_severity;
pub use self::order::Sorting;
use super::command::COMMANDS;
use super::{Link, Row, Session, Tone};
use crate::report::words;
use crate::vm::Vm;
use crate::vm::class::State;
use crate::vm::event::Kinds;
use crate::vm::ids::ClassId;

impl Session {
    /// The class that this moment is about: the event's, else the frame's.
    pub fn subject(&self) -> Option<ClassId> {
        match self.event() {
            Some(event) if event.detail.kind() != Kinds::LOADER => event.class,
            _ => self.java_frame().map(|(_, site)| self.vm.methods[site.method].class),
        }
    }
}

pub fn commands() -> Vec<Row> {
    let rows = COMMANDS.iter().flat_map(|syntax| {
        syntax.forms.iter().enumerate().map(|(index, (arguments, meaning))| {
            Row::of(Tone::Faint, format!("{:<5}", if index == 0 { syntax.short } else { "" }))
                .and(Tone::Key, syntax.name)
                .and(Tone::Plain, format!(" {arguments:<width$} {meaning}", width = 27 - syntax.name.len()))
        })
    });
    rows.collect()
}

/// The signs for a class's states, and their meanings.
pub const SIGNS: [(&str, Tone, &str); 6] = [
    ("○", Tone::Plain, "loaded"),
    ("◔", Tone::Plain, "linked"),
    ("◐", Tone::Busy, "being initialised"),
    ("●", Tone::Done, "initialised"),
    ("✗", Tone::Failed, "erroneous"),
    ("†", Tone::Faint, "unloaded"),
];

/// `◐ Main$Base  step 6`.
fn class_row(vm: &Vm, id: ClassId) -> Row {
    let [loaded, linked, busy, initialised, erroneous, unloaded] = SIGNS;
    let (sign, tone, _) = match vm.classes[id].state {
        _ if vm.classes[id].is_unloaded => unloaded,
        State::Loaded | State::Verified | State::Prepared => loaded,
        State::Linked => linked,
        State::Initializing(_) => busy,
        State::Initialized => initialised,
        State::Erroneous | State::Refused => erroneous,
    };
    Row::of(tone, format!("{sign} "))
        .and(Tone::Class, words::class(vm, id))
        .and(if tone == Tone::Plain { Tone::Faint } else { tone }, format!("  {}", words::state(vm, id)))
        .to(Link::Class(id))
}

fn indented(row: Row) -> Row {
    Row::of(Tone::Plain, "  ").then(row)
}

fn fact(name: &str, value: Row) -> Row {
    Row::of(Tone::Faint, format!("  {name:<11}")).then(value)
}

/// Above the rows of [`Session::order`].
pub fn order_heading() -> Row {
    Row::of(Tone::Faint, "   total      own   class, and what asked for it")
}
