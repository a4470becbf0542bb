//! Keys, and those that every screen has. A screen's table of its own keys also makes its hints and its help.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseEventKind};

use crate::debugger::{Row, Tone};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action<Own> {
    /// What only one screen does.
    Own(Own),
    Go(Way),
    Follow,
    Back,
    Copy,
    NextPane,
    PreviousPane,
    Zoom,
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

#[derive(Clone, Copy)]
pub struct Binding<Own> {
    /// As `name_of` writes them, with spaces between.
    pub keys: &'static str,
    pub action: Action<Own>,
    /// Its name in the hint bar, and its rank: where room is short, the lower ones stay.
    pub hint: Option<(&'static str, u8)>,
    pub help: &'static str,
}

/// The rank of a hint that is shown only where it is favoured.
pub const ON_REQUEST: u8 = u8::MAX;

pub const fn hinted<Own>(
    keys: &'static str,
    action: Action<Own>,
    hint: (&'static str, u8),
    help: &'static str,
) -> Binding<Own> {
    Binding { keys, action, hint: Some(hint), help }
}

pub const fn plain<Own>(keys: &'static str, action: Action<Own>, help: &'static str) -> Binding<Own> {
    Binding { keys, action, hint: None, help }
}

/// A screen's own, and then the common ones.
pub fn all<Own: Copy>(own: &[Binding<Own>]) -> impl Iterator<Item = Binding<Own>> {
    own.iter().copied().chain([
        hinted("Tab", Action::NextPane, ("pane", 1), "go to the next pane, or click on it"),
        plain("Shift-Tab", Action::PreviousPane, "go to the previous pane"),
        hinted("z", Action::Zoom, ("zoom", 6), "give the pane the whole screen, or take it back"),
        plain("k Up", Action::Go(Way::Up), "select the row above"),
        plain("j Down", Action::Go(Way::Down), "select the row below"),
        plain("h Left", Action::Go(Way::Left), "fold the branch, or go left"),
        plain("l Right", Action::Go(Way::Right), "open the branch, or go right"),
        plain("PageUp Ctrl-u", Action::Go(Way::PageUp), "a page up"),
        plain("PageDown Ctrl-d", Action::Go(Way::PageDown), "a page down"),
        plain("g Home", Action::Go(Way::Top), "the first row"),
        plain("G End", Action::Go(Way::Bottom), "the last row"),
        plain("Ctrl-l", Action::Repaint, "draw the screen afresh"),
        plain("Ctrl-z", Action::Suspend, "suspend"),
        hinted("?", Action::Help, ("help", 0), "this help"),
        hinted("q Ctrl-c", Action::Quit, ("quit", 0), "leave"),
    ])
}

pub fn bound<Own: Copy>(own: &[Binding<Own>], key: KeyEvent) -> Option<Action<Own>> {
    let name = name_of(key);
    all(own).find(|binding| binding.keys.split(' ').any(|key| key == name)).map(|binding| binding.action)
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

/// Each hint's key and name, for as many as fit into a bar of this width.
pub fn hints<Own: Copy>(own: &[Binding<Own>], width: u16, favoured: &[&str]) -> Vec<(&'static str, &'static str)> {
    const SPACES: usize = 3;
    let mut hints = Vec::from_iter(all(own).enumerate().filter_map(|(place, binding)| {
        let (name, rank) = binding.hint?;
        let is_favoured = favoured.contains(&binding.keys);
        let rank = (if is_favoured { rank.min(1) } else { rank }, !is_favoured);
        (rank.0 < ON_REQUEST).then_some((rank, place, binding.keys.split(' ').next()?, name))
    }));
    hints.sort();
    // The last one needs no space after it.
    let (mut used, room) = (0, usize::from(width) + 1);
    hints.retain(|(.., key, name)| {
        used += key.len() + name.len() + SPACES;
        used <= room
    });
    hints.sort_by_key(|&(_, place, ..)| place);
    hints.into_iter().map(|(.., key, name)| (key, name)).collect()
}

pub fn hint_row(hints: &[(&str, &str)]) -> Row {
    let add = |row: Row, (key, name): &(&str, &str)| {
        row.and(Tone::Key, format!(" {key}")).and(Tone::Faint, format!(" {name} "))
    };
    hints.iter().fold(Row::default(), add)
}

pub fn help<Own: Copy>(own: &[Binding<Own>]) -> Vec<Row> {
    let width = all(own).map(|it| it.keys.len() + 1).max().unwrap_or_default();
    let mouse = ("Mouse", "a click selects, another follows; the wheel scrolls");
    let rows = all(own).map(|it| (it.keys, it.help)).chain([mouse]);
    let rows = rows.map(|(keys, help)| Row::of(Tone::Key, format!("{keys:width$}")).and(Tone::Plain, help));
    [Row::of(Tone::Strong, "Keys")].into_iter().chain(rows).collect()
}

impl Way {
    pub fn of_wheel(kind: MouseEventKind) -> Option<Way> {
        match kind {
            MouseEventKind::ScrollUp => Some(Way::Up),
            MouseEventKind::ScrollDown => Some(Way::Down),
            MouseEventKind::ScrollLeft => Some(Way::Left),
            MouseEventKind::ScrollRight => Some(Way::Right),
            _ => None,
        }
    }
}
