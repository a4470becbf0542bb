//! A search that is being typed. It starts anew with each key.

use std::cell::RefCell;
use std::rc::Rc;

use ratatui::crossterm::event::{Event, KeyEvent};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::results::Results;
use super::{Explorer, Pane, Place};
use crate::explorer::search::{Pattern, Query};
use crate::tui::keys::{Way, name_of};
use crate::tui::layout::neighbour;

pub struct Search {
    pub sought: Sought,
    pub input: Input,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sought {
    Class,
    String,
    Member,
    Use,
}

impl Sought {
    const ALL: [Sought; 4] = [Sought::Class, Sought::String, Sought::Member, Sought::Use];

    pub fn name(self) -> &'static str {
        ["class", "string", "member", "use"][self as usize]
    }

    fn advice(self) -> &'static str {
        match self {
            Sought::Class => "Type some letters of a class's name. If no class has them, members are looked for.",
            Sought::String => "Type part of a string constant.",
            Sought::Member => "Type the start of a field's or a method's name: close, Reader.re, lambda, or *Stream.",
            Sought::Use => "Type the name of a class, field or method: Unsafe, System.exit, or sun.misc.*.",
        }
    }

    /// Each is tried if those before it have found nothing.
    fn queries(self, text: &str) -> Vec<Query> {
        let member = Query::Member(Pattern::begun(text));
        match self {
            Sought::Class => vec![Query::Class(text.to_owned()), member],
            Sought::String => vec![Query::String(text.to_owned())],
            Sought::Member => vec![member],
            Sought::Use => vec![Query::Uses(Pattern::new(text))],
        }
    }
}

impl Explorer<'_> {
    pub fn begin_search(&mut self, sought: Sought) {
        self.go(Place { focus: Pane::Main, ..self.place.clone() });
        self.search = Some(Search { sought, input: Input::default() });
        self.search_anew();
    }

    pub fn type_in(&mut self, key: KeyEvent) {
        let Some(search) = &mut self.search else { return };
        match name_of(key).as_str() {
            name @ ("Enter" | "Esc" | "Ctrl-c") => {
                let Some(Search { sought, input }) = self.search.take() else { return };
                if name != "Enter" || input.value().is_empty() {
                    self.retrace(true);
                    self.ahead.clear();
                } else if sought == Sought::Class {
                    self.follow();
                }
            }
            "Up" | "Ctrl-p" => self.move_in(Pane::Main, Way::Up),
            "Down" | "Ctrl-n" => self.move_in(Pane::Main, Way::Down),
            name @ ("Tab" | "Shift-Tab") => {
                search.sought = neighbour(&Sought::ALL, search.sought, name == "Tab");
                self.search_anew();
            }
            _ if search.input.handle_event(&Event::Key(key)).is_some_and(|change| change.value) => self.search_anew(),
            _ => {}
        }
    }

    fn search_anew(&mut self) {
        let Some(Search { sought, input }) = &self.search else { return };
        let title = format!("Search for a {}", sought.name());
        let results = match input.value() {
            "" => Results::advice(title, format!("{} Tab searches for something else.", sought.advice())),
            text => Results::search(format!("{title}: {text}"), &self.catalog, sought.queries(text)),
        };
        self.place.results = Some(Rc::new(RefCell::new(results)));
    }
}
