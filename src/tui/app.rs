//! The state of the Debug screen, and the work that it gives the session.

use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;
use std::time::Instant;

use ratatui::layout::Rect;

use super::Setting;
use super::layout::{Pane, Slot};
use super::list::Scroll;
use super::output::Output;
use super::popup::Popup;
use super::prompt::{Prompt, Purpose};
use super::source::SourceFiles;
use super::theme::Theme;
use crate::debugger::{Progress, Reply, Row, Session, Tone};
use crate::vm::ids::{ClassId, LoaderId};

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
    /// The pane with the focus is the last. Of those that share a slot, the latest is in front.
    pub visited: Vec<Pane>,
    pub scrolls: HashMap<Pane, Scroll>,
    pub is_zoomed: bool,
    /// A class that is looked at in place of the one that the moment is about.
    pub chosen: Option<ClassId>,
    pub folded: HashSet<LoaderId>,
    /// In place of the commentary, until the next key.
    pub message: Option<Row>,
    pub popup: Option<Popup>,
    pub prompt: Option<Prompt>,
    pub history: Vec<String>,
    /// As they were last drawn, zoom aside.
    pub slots: Vec<Slot>,
    /// Where a click finds each pane, or its title. The first that holds the place counts.
    pub targets: Vec<(Rect, Pane)>,
    pub wish: Option<Wish>,
}

/// What only the holder of the terminal can do.
pub enum Wish {
    Quit,
    Suspend,
    Repaint,
    /// The class-file explorer, on this class if there is one.
    Explore(Option<ClassId>),
}

impl App {
    pub fn new(session: Session, setting: Setting) -> App {
        App {
            session,
            title: setting.title,
            theme: Rc::new(setting.theme),
            sources: SourceFiles::new(setting.sources),
            output: Output::new(setting.notes),
            queue: setting.commands.into(),
            run_started: Instant::now(),
            is_idle: false,
            visited: vec![Pane::Events],
            scrolls: HashMap::new(),
            is_zoomed: false,
            chosen: None,
            folded: HashSet::new(),
            message: None,
            popup: None,
            prompt: None,
            history: Vec::new(),
            slots: Vec::new(),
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

    pub fn focus(&self) -> Pane {
        self.visited.last().copied().unwrap_or(Pane::Events)
    }

    pub fn visit(&mut self, pane: Pane) {
        self.visited.retain(|&earlier| earlier != pane);
        self.visited.push(pane);
    }

    pub fn work(&mut self, deadline: Instant) {
        if !self.is_running() {
            let Some(line) = self.queue.pop_front() else { return };
            self.execute(&line);
        }
        if self.is_running() {
            self.is_idle = self.session.advance(deadline) == Progress::Idle;
            self.output.catch_up(&self.session.vm);
            let wants_input = self.is_running() && self.session.vm.is_waiting_for_input();
            if wants_input && self.is_idle {
                self.prompt.get_or_insert_with(|| Prompt::new(Purpose::Answer, ""));
            } else if !wants_input {
                self.prompt.take_if(|prompt| prompt.purpose == Purpose::Answer && prompt.text().is_empty());
            }
        }
    }

    pub fn execute(&mut self, line: &str) {
        match line.parse().and_then(|command| self.session.execute(command)) {
            Ok(Reply::Running) => {
                (self.run_started, self.message) = (Instant::now(), None);
                self.come_back();
            }
            Ok(Reply::Rows(mut rows)) if rows.len() == 1 => self.message = rows.pop(),
            Ok(Reply::Rows(rows)) => self.pop_up(line, rows),
            Ok(Reply::Quit) => self.wish = Some(Wish::Quit),
            Err(error) => self.message = Some(Row::of(Tone::Failed, "✗ ").and(Tone::Plain, error.to_string())),
        }
    }

    pub fn interrupt(&mut self) {
        self.queue.clear();
        self.session.interrupt();
    }

    /// Every pane follows the program again.
    pub fn come_back(&mut self) {
        self.chosen = None;
        self.scrolls.values_mut().for_each(Scroll::follow);
        // The procedures above the Java frame are what explains it.
        self.scrolls.remove(&Pane::Frames);
    }

    pub fn pop_up(&mut self, title: &str, rows: Vec<Row>) {
        self.popup = Some(Popup::new(title, rows));
    }
}
