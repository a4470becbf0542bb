//! Acting on the selected row: following it, coming back, folding it, and asking about its class.

use std::collections::HashMap;

use super::actions::Question;
use super::app::{App, Wish};
use super::keys::Way;
use super::layout::{self, Pane, Tab};
use super::list::Scroll;
use super::popup::Popup;
use super::prompt::{Prompt, Purpose};
use crate::debugger::breakpoints::{Condition, Occasion};
use crate::debugger::{Command, Link, Moment, Row, Tone, names};
use crate::report::{Pattern, words};
use crate::vm::ids::{ClassId, LoaderId, ThreadId};
use crate::vm::init::Step;

/// What is looked at, and how.
#[derive(Clone)]
pub struct View {
    pub tab: &'static Tab,
    /// Of a tab's panes the latest has the focus, and of those that share a slot it is in front.
    pub visited: Vec<Pane>,
    pub scrolls: HashMap<Pane, Scroll>,
    pub is_zoomed: bool,
    /// In place of the ones that the moment is about.
    pub class: Option<ClassId>,
    pub loader: Option<LoaderId>,
    pub popup: Option<Popup>,
}

/// Where Esc comes back to.
pub struct Bookmark {
    view: View,
    moment: Moment,
    thread: ThreadId,
}

impl Default for View {
    fn default() -> View {
        let (visited, scrolls, is_zoomed, class, loader, popup) = Default::default();
        View { tab: layout::DEBUG, visited, scrolls, is_zoomed, class, loader, popup }
    }
}

impl App {
    /// That of the popup, else of the pane with the focus. With none selected, it is the current one if that will do.
    pub fn row(&mut self, or_current: bool) -> Option<Row> {
        if let Some(popup) = &self.view.popup {
            return popup.selected().cloned();
        }
        self.row_of(self.focus(), or_current)
    }

    pub fn row_of(&mut self, pane: Pane, or_current: bool) -> Option<Row> {
        let scroll = *self.scroll(pane);
        let listing = self.contents(pane, scroll.area.width).listing;
        listing.get(scroll.selected.or(listing.current.filter(|_| or_current))?)
    }

    fn leave_bookmark(&mut self) {
        let (moment, thread) = (self.session.moment(), self.session.thread());
        self.trail.push(Bookmark { view: self.view.clone(), moment, thread });
        self.view.popup = None;
    }

    pub fn follow(&mut self) {
        match self.row(true) {
            Some(row) if self.view.popup.is_some() || self.focus() != Pane::Output => self.follow_row(row),
            _ if self.view.popup.take().is_none() && self.focus() == Pane::Output => {
                self.prompt = Some(Prompt::new(Purpose::Input, ""))
            }
            _ => {}
        }
    }

    pub fn follow_row(&mut self, row: Row) {
        match row.link {
            Some(Link::Class(class)) => {
                self.leave_bookmark();
                self.come_back();
                (self.view.tab, self.view.class) = (layout::CLASS, Some(class));
            }
            Some(Link::Loader(loader)) => {
                let is_in_tree = self.view.popup.is_none() && self.focus() == Pane::Hierarchy;
                self.leave_bookmark();
                self.come_back();
                (self.view.tab, self.view.loader) = (layout::LOADERS, Some(loader));
                self.visit(if is_in_tree { Pane::Loader } else { Pane::Hierarchy });
            }
            Some(Link::Name(name)) => {
                self.leave_bookmark();
                self.ask_about(Question::Which, name.replace('/', "."));
            }
            Some(Link::Thread(thread)) => {
                self.leave_bookmark();
                self.session.look_at_thread(thread);
                self.come_back();
                self.view.tab = layout::THREADS;
            }
            Some(Link::Frame(number)) => {
                self.view.popup = None;
                self.execute(&format!("frame {number}"));
                self.come_back();
            }
            None | Some(Link::Field(_)) if let Some((branch, _)) = row.branch => self.folds.toggle(branch),
            Some(Link::Field(_)) => self.ask(Question::Why),
            _ => self.travel(),
        }
    }

    /// To the moment that the row tells of.
    pub fn travel(&mut self) {
        let destination = self.row(true).and_then(|row| match row.link {
            Some(Link::Event(event)) => Some((Moment::from(&*event), None)),
            _ => row.when.map(|when| *when),
        });
        let Some((moment, frame)) = destination else { return self.view.popup = None };
        let stays = self.view.popup.is_none() && self.focus() == Pane::Request;
        self.leave_bookmark();
        self.view.tab = if stays { self.view.tab } else { layout::DEBUG };
        self.go_to(moment, frame);
    }

    fn go_to(&mut self, moment: Moment, frame: Option<usize>) {
        match self.session.go_to(moment, frame) {
            Ok(()) => self.begin_run(),
            Err(error) => self.complain(&error),
        }
    }

    pub fn go_back(&mut self) {
        match self.trail.pop() {
            Some(bookmark) => {
                if bookmark.moment != self.session.moment() {
                    self.go_to(bookmark.moment, None);
                }
                self.returning = Some(bookmark);
                self.finish_return();
            }
            None if self.view.is_zoomed => self.view.is_zoomed = false,
            None => {
                self.session.leave_frame();
                self.come_back();
            }
        }
    }

    /// A bookmark's view may name what exists only at its moment, so it has to wait for the run.
    pub fn finish_return(&mut self) {
        let is_running = self.is_running();
        if let Some(Bookmark { view, moment, thread }) = self.returning.take_if(|_| !is_running)
            && moment == self.session.moment()
        {
            self.view = view;
            self.session.look_at_thread(thread);
        }
    }

    /// Left folds the selected branch and Right opens it. False if there is no such thing to do.
    pub fn fold(&mut self, way: Way) -> bool {
        let is_scrolled = self.scroll(self.focus()).is_scrolled_sideways();
        let branch = matches!(way, Way::Left | Way::Right).then(|| self.row(false)?.branch).flatten();
        let branch = branch.filter(|&(_, is_open)| is_open == (way == Way::Left) && !is_scrolled);
        branch.map(|(branch, _)| self.folds.toggle(branch)).is_some()
    }

    /// The selected row's class, else the one that is looked at, as a command would name it.
    pub fn named_class(&mut self) -> Option<String> {
        let (link, vm) = (self.row(false).and_then(|row| row.link), &self.session.vm);
        let of_event = |event: &crate::vm::event::Event| match event.class.filter(|&id| id < vm.classes.next_idx()) {
            Some(class) => names::qualified(vm, class),
            None => words::dotted(&event.name),
        };
        match link {
            Some(Link::Class(class)) => Some(names::qualified(vm, class)),
            Some(Link::Name(name)) => Some(words::dotted(&name)),
            Some(Link::Event(event)) => Some(of_event(&event)),
            _ => self.class().map(|class| names::qualified(vm, class)).or_else(|| self.session.event().map(of_event)),
        }
    }

    pub fn ask(&mut self, question: Question) {
        let subject = match self.row(false).and_then(|row| row.link) {
            Some(Link::Field(id)) => {
                let (vm, class) = (&self.session.vm, self.session.vm.fields[id].class);
                let name = if question == Question::Why { words::field(vm, id) } else { words::class(vm, class) };
                Some(format!("{name}@{}", words::loader(vm, vm.classes[class].loader)))
            }
            _ => self.named_class(),
        };
        match subject {
            Some(subject) => self.ask_about(question, subject),
            None => self.prompt = Some(Prompt::new(Purpose::Command, &format!("{} ", question.word()))),
        }
    }

    fn ask_about(&mut self, question: Question, subject: String) {
        let title = format!("{} {subject}", question.word());
        self.carry_out(&title, if question == Question::Why { Command::Why(subject) } else { Command::Which(subject) });
    }

    pub fn show_details(&mut self) {
        if let Some(Link::Event(event)) = self.row(true).and_then(|row| row.link) {
            self.view.popup = Some(Popup::new("Event", self.session.event_details(&event)));
        }
    }

    /// The whole popup, or the row.
    pub fn copy(&mut self) {
        let rows = self.view.popup.as_ref().map(|popup| popup.rows.to_vec()).or_else(|| Some(vec![self.row(true)?]));
        let lines = Vec::from_iter(rows.into_iter().flatten().map(|row| row.to_string()));
        self.message = Some(Row::of(
            Tone::Plain,
            match lines.len() {
                0 => "Select a row to copy.".to_owned(),
                count => format!("Sent {} to the terminal's clipboard.", crate::debugger::counted(count, "line")),
            },
        ));
        self.wish = (!lines.is_empty()).then(|| Wish::Copy(lines.join("\n")));
    }

    pub fn toggle_breakpoint(&mut self) {
        let (link, vm) = (self.row(true).and_then(|row| row.link), &self.session.vm);
        let (name, occasion) = match link {
            Some(Link::Line { class, line }) => (class, Occasion::Line(line)),
            Some(Link::Class(class)) => (vm.classes[class].binary_name(), Occasion::Init(Step::Claim)),
            Some(Link::Field(field)) => (words::field(vm, field), Occasion::Write),
            _ => return self.prompt = Some(Prompt::new(Purpose::Command, "break ")),
        };
        let set = || Command::Break(Condition { pattern: Pattern::new(&name), occasion });
        let command = self.session.breakpoints.find(&name, occasion).map_or_else(set, |it| Command::Delete(Some(it)));
        self.carry_out("", command);
    }
}
