//! The state of the screen, and the work that it gives the session.

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Instant;

use ratatui::layout::Rect;

use super::Setting;
use super::follow::{Bookmark, View};
use super::layout::{Pane, Slot, Tab};
use super::list::Scroll;
use super::output::Output;
use super::popup::Popup;
use super::prompt::{Prompt, Purpose};
use super::source::SourceFiles;
use super::theme::Theme;
use crate::debugger::views::Sorting;
use crate::debugger::{Command, Error, Folds, Progress, Reply, Row, Session, Tone};
use crate::vm::ids::ClassId;

pub struct App {
    pub session: Session,
    pub title: String,
    pub theme: Rc<Theme>,
    pub sources: SourceFiles,
    pub output: Output,
    /// Commands that wait for the run to stop.
    pub queue: VecDeque<String>,
    pub run_started: Instant,
    pub is_idle: bool,
    pub view: View,
    /// One for each link that has been followed since the last command that moved.
    pub trail: Vec<Bookmark>,
    pub returning: Option<Bookmark>,
    pub folds: Folds,
    pub sorting: Sorting,
    /// In place of the commentary, until the next key.
    pub message: Option<Row>,
    pub prompt: Option<Prompt>,
    pub history: Vec<String>,
    /// Where the panes were last drawn.
    pub body: Rect,
    /// What a click finds. The first that holds the place counts.
    pub targets: Vec<(Rect, Target)>,
    pub wish: Option<Wish>,
}

#[derive(Clone, Copy)]
pub enum Target {
    /// Or its title.
    Pane(Pane),
    Tab(&'static Tab),
}

/// What only the holder of the terminal can do.
pub enum Wish {
    Quit,
    Suspend,
    Repaint,
    /// The class-file explorer, on this class if there is one.
    Explore(Option<ClassId>),
    Copy(String),
}

impl App {
    pub fn new(mut session: Session, setting: Setting) -> App {
        setting.notes.iter().for_each(|note| session.note(note));
        App {
            session,
            title: setting.title,
            theme: Rc::new(setting.theme),
            sources: SourceFiles::new(setting.sources),
            output: Output::default(),
            queue: setting.commands.into(),
            run_started: Instant::now(),
            is_idle: false,
            view: View::default(),
            trail: Vec::new(),
            returning: None,
            folds: Folds::default(),
            sorting: Sorting::default(),
            message: None,

            prompt: None,
            history: Vec::new(),
            body: Rect::new(0, 0, 80, 20),
            targets: Vec::new(),
            wish: None,
        }
    }

    pub fn is_running(&self) -> bool {
        self.session.motion().is_some()
    }

    pub fn is_busy(&self) -> bool {
        self.is_running() || !self.queue.is_empty()
    }

    pub fn slots(&self) -> Vec<Slot> {
        (self.view.tab.slots)(self.body)
    }

    pub fn focus(&self) -> Pane {
        let slots = self.slots();
        let is_here = |pane: &&Pane| slots.iter().any(|(_, panes)| panes.contains(pane));
        *self.view.visited.iter().rfind(is_here).unwrap_or(&self.view.tab.home)
    }

    pub fn visit(&mut self, pane: Pane) {
        self.view.visited.retain(|&earlier| earlier != pane);
        self.view.visited.push(pane);
    }

    pub fn scroll(&mut self, pane: Pane) -> &mut Scroll {
        self.view.scrolls.entry(pane).or_default()
    }

    /// The one that is looked at.
    pub fn class(&self) -> Option<ClassId> {
        self.view.class.or_else(|| self.session.subject())
    }

    pub fn work(&mut self, deadline: Instant) {
        if !self.is_running() {
            let Some(line) = self.queue.pop_front() else { return };
            self.execute(&line);
        }
        if self.is_running() {
            self.is_idle = self.session.advance(deadline) == Progress::Idle;

            self.finish_return();
            let wants_input = self.is_running() && self.session.vm.is_waiting_for_input();
            if wants_input && self.is_idle {
                self.prompt.get_or_insert_with(|| Prompt::new(Purpose::Answer, ""));
            } else if !wants_input {
                self.prompt.take_if(|prompt| prompt.purpose == Purpose::Answer && prompt.text().is_empty());
            }
        }
    }

    pub fn execute(&mut self, line: &str) {
        match line.parse() {
            Ok(command) => self.carry_out(line, command),
            Err(error) => self.complain(&error),
        }
    }

    /// `title` is for an answer of several rows.
    pub fn carry_out(&mut self, title: &str, command: Command) {
        match self.session.execute(command) {
            Ok(Reply::Running) => {
                self.trail.clear();
                self.begin_run();
            }
            Ok(Reply::Rows(mut rows)) if rows.len() == 1 => self.message = rows.pop(),
            Ok(Reply::Rows(rows)) => self.view.popup = Some(Popup::new(title, rows)),
            Ok(Reply::Quit) => self.wish = Some(Wish::Quit),
            Err(error) => self.complain(&error),
        }
    }

    pub fn complain(&mut self, error: &Error) {
        self.message = Some(Row::of(Tone::Failed, "✗ ").and(Tone::Plain, error.to_string()));
    }

    /// The run may go back to before anything that is looked at existed.
    pub fn begin_run(&mut self) {
        (self.run_started, self.message, self.view.popup) = (Instant::now(), None, None);
        self.come_back();
    }

    pub fn interrupt(&mut self) {
        self.queue.clear();
        self.session.interrupt();
    }

    /// Every pane follows the program again.
    pub fn come_back(&mut self) {
        (self.view.class, self.view.loader) = (None, None);
        self.view.scrolls.values_mut().for_each(Scroll::follow);
        // The procedures above the Java frame are what explains it.
        self.view.scrolls.remove(&Pane::Frames);
    }
}
