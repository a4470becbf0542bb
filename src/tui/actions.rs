//! What the debugger's own keys do.

use ratatui::crossterm::event::KeyEvent;

use super::keys::{self, Binding, ON_REQUEST, hinted, name_of, plain};
use super::layout::TABS;

pub type Action = keys::Action<Own>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Own {
    /// A line of the command language.
    Command(&'static str),
    /// A command that takes the selected class or field.
    Ask(Question),
    /// By its place in `TABS`.
    Tab(usize),
    Find,
    Travel,
    Details,
    Sort,
    Break,
    Prompt,
    Filter,
    Type,
    Explore,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Question {
    Why,
    Which,
}

impl Question {
    pub fn word(self) -> &'static str {
        match self {
            Question::Why => "why",
            Question::Which => "which",
        }
    }
}

/// What Space does, which also turns a popup's page.
pub const EVENT: Action = command("event");

pub const BINDINGS: &[Binding<Own>] = &[
    hinted("Space", EVENT, ("event", 0), "run to the next event that is shown"),
    hinted("Backspace", command("reverse-event"), ("back", 1), "go back to the previous one"),
    hinted("s", command("step"), ("step", 2), "run to the next line, into calls"),
    hinted("n", command("next"), ("next", 4), "run to the next line, over calls"),
    hinted("f", command("finish"), ("finish", 7), "run until the frame returns"),
    hinted("i", command("stepi"), ("instruction", 8), "run one instruction"),
    hinted("c", command("continue"), ("run", 2), "continue to a breakpoint; any key pauses"),
    hinted("S", command("reverse-step"), ("(capitals) go back", 4), "go back a line, into calls"),
    plain("N", command("reverse-next"), "go back a line, over calls"),
    plain("F", command("reverse-finish"), "go back to the call of this frame"),
    plain("I", command("reverse-stepi"), "go back one instruction"),
    plain("C", command("reverse-continue"), "go back to a breakpoint, or to the start"),
    hinted("p Ctrl-p", Action::Own(Own::Find), ("find", 1), "find a class by a few of its letters"),
    hinted("w", ask(Question::Why), ("why", 1), "why a class was initialised, or a static has its value"),
    hinted("W", ask(Question::Which), ("which", 5), "which loader and jar it came from, and what that hides"),
    hinted("b", Action::Own(Own::Break), ("break", 3), "set or clear a breakpoint on the line, class or static field"),
    hinted("/", Action::Own(Own::Filter), ("filter", 5), "show only some classes"),
    hinted("a", command("jdk"), ("JDK", 7), "show or hide the JDK's classes and frames"),
    hinted("O", Action::Own(Own::Sort), ("sort", ON_REQUEST), "sort the initialisations by cost, or by start"),
    hinted(":", Action::Own(Own::Prompt), ("command", 5), "type a command; Tab completes it, Up recalls one"),
    hinted(
        "o",
        Action::Own(Own::Explore),
        ("class file", 8),
        "open the class file of the selected class in the explorer",
    ),
    plain("t", Action::Own(Own::Type), "type a line for the program's standard input"),
    plain("Enter", Action::Follow, "follow the row: to a class, loader, thread, frame or moment"),
    plain("@", Action::Own(Own::Travel), "go to the moment at which the pool entry was resolved"),
    plain("Esc", Action::Back, "come back"),
    plain("d", Action::Own(Own::Details), "the event's stack, and the places searched"),
    plain("y", Action::Copy, "copy the row, or the whole answer"),
];

const fn command(line: &'static str) -> Action {
    Action::Own(Own::Command(line))
}

const fn ask(question: Question) -> Action {
    Action::Own(Own::Ask(question))
}

pub fn of(key: KeyEvent) -> Option<Action> {
    let tab = || TABS.iter().position(|tab| tab.key == name_of(key));
    keys::bound(BINDINGS, key).or_else(|| Some(Action::Own(Own::Tab(tab()?))))
}
