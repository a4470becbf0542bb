//! The one table of what keys do. The hints and the help are made from it.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// A line of the command language.
    Command(&'static str),
    Break,
    Prompt,
    Filter,
    Type,
    Go(Way),
    NextPane,
    PreviousPane,
    Zoom,
    Explore,
    Follow,
    Back,
    Help,
    Repaint,
    Suspend,
    Quit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    Top,
    Bottom,
}

pub struct Binding<A = Action> {
    /// As `name_of` writes them, with spaces between.
    pub keys: &'static str,
    pub action: A,
    /// Its name in the hint bar, and its rank: where room is short, the lower ones stay.
    pub hint: Option<(&'static str, u8)>,
    pub help: &'static str,
}

pub const fn hinted<A>(keys: &'static str, action: A, hint: (&'static str, u8), help: &'static str) -> Binding<A> {
    Binding { keys, action, hint: Some(hint), help }
}

pub const fn plain<A>(keys: &'static str, action: A, help: &'static str) -> Binding<A> {
    Binding { keys, action, hint: None, help }
}

pub const BINDINGS: &[Binding] = &[
    hinted("Space", Action::Command("event"), ("next event", 0), "run to the next event that is shown"),
    hinted("s", Action::Command("step"), ("step", 2), "run to the next line, into calls"),
    hinted("n", Action::Command("next"), ("next", 4), "run to the next line, over calls"),
    hinted("f", Action::Command("finish"), ("finish", 7), "run until the frame returns"),
    hinted("i", Action::Command("stepi"), ("instruction", 8), "run one instruction"),
    hinted("c", Action::Command("continue"), ("continue", 1), "run to a breakpoint; any key pauses"),
    hinted("b", Action::Break, ("break", 3), "set or clear a breakpoint on the selected line or class"),
    hinted("/", Action::Filter, ("filter", 5), "show only some classes"),
    hinted("a", Action::Command("jdk"), ("JDK", 7), "show or hide the JDK's classes and frames"),
    hinted(":", Action::Prompt, ("command", 5), "type a command; Tab completes it, Up recalls one"),
    hinted("o", Action::Explore, ("class file", 8), "open the class file of the selected class in the explorer"),
    plain("t", Action::Type, "type a line for the program's standard input"),
    hinted("Tab", Action::NextPane, ("pane", 1), "go to the next pane, or click on its title"),
    plain("Shift-Tab", Action::PreviousPane, "go to the previous pane"),
    hinted("z", Action::Zoom, ("zoom", 6), "give the pane the whole screen, or take it back"),
    plain("Enter", Action::Follow, "look at the selected class or frame; fold a loader"),
    plain("Esc", Action::Back, "come back to where the program is"),
    plain("k Up", Action::Go(Way::Up), "select the row above"),
    plain("j Down", Action::Go(Way::Down), "select the row below"),
    plain("h Left", Action::Go(Way::Left), "scroll left"),
    plain("l Right", Action::Go(Way::Right), "scroll right"),
    plain("PageUp Ctrl-u", Action::Go(Way::PageUp), "a page up"),
    plain("PageDown Ctrl-d", Action::Go(Way::PageDown), "a page down"),
    plain("g Home", Action::Go(Way::Top), "the first row"),
    plain("G End", Action::Go(Way::Bottom), "the last row"),
    plain("Ctrl-l", Action::Repaint, "draw the screen afresh"),
    plain("Ctrl-z", Action::Suspend, "suspend"),
    hinted("?", Action::Help, ("help", 0), "this help"),
    hinted("q Ctrl-c", Action::Quit, ("quit", 0), "end the program and leave"),
];

impl Action {
    pub fn of(key: KeyEvent) -> Option<Action> {
        bound(BINDINGS, key)
    }
}

pub fn bound<A: Copy>(bindings: &[Binding<A>], key: KeyEvent) -> Option<A> {
    let name = name_of(key);
    bindings.iter().find(|binding| binding.keys.split(' ').any(|key| key == name)).map(|binding| binding.action)
}

pub fn name_of(key: KeyEvent) -> String {
    let held = [(KeyModifiers::CONTROL, "Ctrl-"), (KeyModifiers::ALT, "Alt-")];
    let prefix = String::from_iter(held.iter().filter(|(held, _)| key.modifiers.contains(*held)).map(|held| held.1));
    match key.code {
        KeyCode::Char(' ') => prefix + "Space",
        KeyCode::Char(letter) => format!("{prefix}{letter}"),
        KeyCode::BackTab => prefix + "Shift-Tab",
        code => format!("{prefix}{code:?}"),
    }
}

/// Each hint's key and name, for as many as fit when each takes this much room besides.
pub fn hints<A>(bindings: &[Binding<A>], width: usize, padding: usize) -> Vec<(&'static str, &'static str)> {
    let up_to = |limit: u8| {
        Vec::from_iter(bindings.iter().filter_map(|binding| {
            let (name, _) = binding.hint.filter(|&(_, rank)| rank <= limit)?;
            Some((binding.keys.split(' ').next()?, name))
        }))
    };
    let fits = |hints: &Vec<(&str, &str)>| {
        hints.iter().map(|(key, name)| key.len() + name.len() + padding).sum::<usize>() <= width
    };
    (0..10).rev().map(up_to).find(fits).unwrap_or_default()
}
