//! The class-file explorer: the screen of `classwalk inspect`, which the debugger opens too.

mod actions;
mod bytes;
mod classes;
mod draw;
mod input;
mod loaded;
mod page;
mod results;
mod rows;
mod search;
mod travel;

use std::cell::RefCell;
use std::io;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use ratatui::layout::Rect;

use self::actions::Action;
use self::classes::Classes;
use self::page::Page;
use self::results::Results;
use self::search::Search;
use super::list::Scroll;
use super::popup::Popup;
use super::{Terminal, Theme};
use crate::debugger::sources::Sources;
use crate::debugger::{Row, Tone};
use crate::explorer::catalog::{Catalog, Class};

/// How often the screen takes in what a search has found.
const GLANCE: Duration = Duration::from_millis(25);

pub struct Exploration<'a> {
    pub catalog: Catalog,
    /// The class to open. Without one, the user starts in the list of classes.
    pub first: Option<Class>,
    pub sources: &'a Sources,
    pub theme: &'a Theme,
    /// What could not be read.
    pub problems: Vec<String>,
    /// There is a screen to go back to, so the way back from the first place leads there.
    pub is_visit: bool,
}

struct Explorer<'a> {
    catalog: Arc<Catalog>,
    sources: &'a Sources,
    theme: &'a Theme,
    is_visit: bool,
    classes: Classes,
    place: Place,
    behind: Vec<Place>,
    ahead: Vec<Place>,
    details: Scroll,
    search: Option<Search>,
    /// The first side of a comparison: its name, and its classes.
    marked: Option<(String, Vec<Class>)>,
    popup: Option<Popup>,
    message: Option<Row>,
    is_zoomed: bool,
    /// Where the panes were last drawn.
    areas: Vec<(Pane, Rect)>,
}

/// All that going back brings back.
#[derive(Clone, Default)]
struct Place {
    page: Option<Page>,
    /// They are in front of the page.
    results: Option<Rc<RefCell<Results>>>,
    focus: Pane,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
enum Pane {
    #[default]
    Classes,
    /// The tree, a method's code, or results.
    Main,
    Details,
    Bytes,
}

/// Returns when the user leaves.
pub fn explore(terminal: &mut Terminal, exploration: Exploration) -> io::Result<()> {
    let mut explorer = Explorer::new(exploration);
    loop {
        let is_busy = explorer.place.results.as_ref().is_some_and(|results| results.borrow_mut().take_in());
        terminal.draw(|frame| explorer.draw(frame))?;
        let input = loop {
            match terminal.input(is_busy.then_some(GLANCE))? {
                None if !is_busy => {}
                input => break input,
            }
        };
        match input
            .and_then(|input| if terminal.forces_quit(&input) { Some(Action::Quit) } else { explorer.handle(&input) })
        {
            Some(Action::Quit) => return Ok(()),
            Some(Action::Copy) => terminal.copy(&explorer.copy())?,
            Some(Action::Suspend) => terminal.suspend()?,
            Some(Action::Repaint) => terminal.repaint()?,
            _ => {}
        }
    }
}

impl<'a> Explorer<'a> {
    fn new(Exploration { catalog, first, sources, theme, problems, is_visit }: Exploration<'a>) -> Explorer<'a> {
        let catalog = Arc::new(catalog);
        let mut explorer = Explorer {
            classes: Classes::new(Arc::clone(&catalog)),
            catalog,
            sources,
            theme,
            is_visit,
            place: Place::default(),
            behind: Vec::new(),
            ahead: Vec::new(),
            details: Scroll::default(),
            search: None,
            marked: None,
            popup: None,
            message: None,
            is_zoomed: false,
            areas: Vec::new(),
        };
        match first {
            Some(class) => explorer.open(&class, |_| None),
            None => explorer.preview(),
        }
        explorer.behind.clear();
        if !problems.is_empty() {
            let rows = problems.into_iter().map(|problem| Row::of(Tone::Failed, problem));
            explorer.popup = Some(Popup::new("Left out", rows.collect()));
        }
        explorer
    }
}
