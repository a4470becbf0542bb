//! What the explorer's own keys do.

use self::Own::*;
use crate::debugger::{Row, Tone};
use crate::tui::keys::{self, Binding, hinted, plain};

pub type Action = keys::Action<Own>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Own {
    /// The link with the digit that was pressed.
    Link,
    Declaration,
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
}

pub const BINDINGS: &[Binding<Own>] = &[
    hinted("Enter", Action::Follow, ("follow", 1), "follow the first link, open a class or code, or fold"),
    plain("1 2 3 4 5 6 7 8 9", Action::Own(Link), "follow the link with this number"),
    hinted("Esc Backspace [", Action::Back, ("back", 1), "go back"),
    hinted("]", Action::Own(Forward), ("forward", 7), "go forward again"),
    hinted("d", Action::Own(Declaration), ("declaration", 4), "go to the declaration, or to a lambda's body"),
    hinted("u", Action::Own(Uses), ("uses", 2), "who uses this pool entry in its class; elsewhere, as U"),
    hinted(
        "U",
        Action::Own(UsesEverywhere),
        ("callers", 6),
        "who uses this class, field or method, in all the classes",
    ),
    hinted("/", Action::Own(FindClass), ("find", 1), "find a class by a few letters, or else a member"),
    hinted("s", Action::Own(Search), ("search", 2), "search for a string, a member or a use; Tab chooses which"),
    hinted("D", Action::Own(Duplicates), ("duplicates", 8), "list the classes that occur more than once"),
    hinted("=", Action::Own(Compare), ("compare", 8), "mark a class, package or jar; compare it with another"),
    hinted("c", Action::Own(Code), ("code", 5), "switch between a method's code and the tree"),
    hinted("v", Action::Own(Javap), ("javap", 9), "show the class as javap -v -p prints it"),
    plain("!", Action::Own(Damage), "go to the next bad byte"),
    plain("y", Action::Copy, "copy the row, its bytes, or the list of results"),
    plain("Space", Action::Own(Fold), "fold or unfold"),
];

pub fn help() -> Vec<Row> {
    let mut rows = keys::help(BINDINGS);
    rows.extend([Row::default(), Row::of(Tone::Strong, "Signs")]);
    rows.push(Row::of(
        Tone::Plain,
        "▸ folded  ▾ unfolded  ✗ has a bad byte  ! the bad byte  ╭─> a jump and its target",
    ));
    rows
}
