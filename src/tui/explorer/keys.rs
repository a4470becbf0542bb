//! What the explorer's keys do. Its hints and its help are made from this table.

use crate::debugger::{Row, Tone};
use crate::tui::actions::{Binding, Way, hinted, plain};
use crate::tui::help;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Follow,
    /// The link with the digit that was pressed.
    Link,
    Declaration,
    Back,
    Forward,
    Fold,
    Code,
    Uses,
    UsesEverywhere,
    FindClass,
    Search,
    Duplicates,
    Compare,
    Damage,
    Javap,
    Copy,
    Go(Way),
    NextPane,
    PreviousPane,
    Zoom,
    Help,
    Repaint,
    Suspend,
    Quit,
}

pub const BINDINGS: &[Binding<Action>] = &[
    hinted("Enter", Action::Follow, ("follow", 1), "follow the first link, open a class or a method's code, or fold"),
    plain("1 2 3 4 5 6 7 8 9", Action::Link, "follow the link with this number"),
    hinted("Esc Backspace [", Action::Back, ("back", 1), "go back"),
    hinted("]", Action::Forward, ("forward", 7), "go forward again"),
    hinted(
        "d",
        Action::Declaration,
        ("declaration", 4),
        "go to what is named, in any class; from invokedynamic, to the lambda's body",
    ),
    hinted("u", Action::Uses, ("uses", 2), "who uses this pool entry; on a member or the class's first row, as U"),
    hinted("U", Action::UsesEverywhere, ("callers", 6), "who uses this class, field or method, in all the classes"),
    hinted("/", Action::FindClass, ("class", 1), "find a class by a few letters of its name"),
    hinted("s", Action::Search, ("search", 2), "search for a string, a member or a use; Tab chooses which"),
    hinted("D", Action::Duplicates, ("duplicates", 8), "list the classes that occur more than once"),
    hinted("=", Action::Compare, ("compare", 8), "mark a class, package or jar; on a second one, compare the two"),
    hinted("c", Action::Code, ("code", 5), "switch between a method's code and the tree"),
    hinted("v", Action::Javap, ("javap", 9), "show the class as javap -v -p prints it"),
    plain("!", Action::Damage, "go to the next bad byte"),
    plain("y", Action::Copy, "copy the selected row or its bytes, or the whole list of results"),
    plain("Space", Action::Fold, "fold or unfold"),
    hinted("Tab", Action::NextPane, ("pane", 1), "go to the next pane"),
    plain("Shift-Tab", Action::PreviousPane, "go to the previous pane"),
    hinted("z", Action::Zoom, ("zoom", 6), "give the pane the whole screen, or take it back"),
    plain("k Up", Action::Go(Way::Up), "select the row above"),
    plain("j Down", Action::Go(Way::Down), "select the row below"),
    plain("h Left", Action::Go(Way::Left), "fold, or go to the parent; the byte before; scroll left"),
    plain("l Right", Action::Go(Way::Right), "unfold; the byte after; scroll right"),
    plain("PageUp Ctrl-u", Action::Go(Way::PageUp), "a page up"),
    plain("PageDown Ctrl-d", Action::Go(Way::PageDown), "a page down"),
    plain("g Home", Action::Go(Way::Top), "the first row"),
    plain("G End", Action::Go(Way::Bottom), "the last row"),
    plain("Ctrl-l", Action::Repaint, "draw the screen afresh"),
    plain("Ctrl-z", Action::Suspend, "suspend"),
    hinted("?", Action::Help, ("help", 0), "this help"),
    hinted("q Ctrl-c", Action::Quit, ("quit", 0), "leave the explorer"),
];

pub fn help() -> Vec<Row> {
    let mut rows = help::keys(BINDINGS);
    rows.extend([Row::default(), Row::of(Tone::Strong, "Signs")]);
    rows.push(Row::of(
        Tone::Plain,
        "▸ folded  ▾ unfolded  ✗ has a bad byte  ! the bad byte  ╭─> a jump and its target",
    ));
    rows
}
