//! What keys and the mouse do. The prompt has the first say, then a popup, then the panes.

use std::time::Duration;

use ratatui::crossterm::event::{Event, KeyEvent, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::actions::{Action, Way};
use super::app::{App, Wish};
use super::help;
use super::layout::Pane;
use super::list::Scroll;
use super::prompt::{Outcome, Prompt, Purpose};
use crate::debugger::breakpoints::{Condition, Moment};
use crate::debugger::{Link, Motion, Row, Tone};
use crate::report::{Pattern, words};
use crate::vm::init::Step;

/// For so long a run is taken to be one that the user has not seen yet, and is typing ahead of.
const TYPE_AHEAD: Duration = Duration::from_millis(500);

impl App {
    pub fn handle(&mut self, input: &Event) {
        match *input {
            Event::Key(key) if key.is_press() => self.press(key),
            Event::Mouse(mouse) => self.point(mouse),
            _ => {}
        }
    }

    fn press(&mut self, key: KeyEvent) {
        let action = Action::of(key);
        if self.prompt.is_some() {
            return self.type_in(key);
        }
        if let Some(motion) = self.session.motion() {
            let is_opening = matches!(motion, Motion::Open { .. });
            let is_early = is_opening || (motion != Motion::Continue && self.run_started.elapsed() < TYPE_AHEAD);
            match action {
                Some(Action::Command(line)) if is_early => return self.queue.push_back(line.to_owned()),
                Some(Action::Suspend | Action::Repaint) => {}
                _ if is_opening => {}
                _ => return self.interrupt(),
            }
        }
        self.message = None;
        match (action, &mut self.popup) {
            (Some(Action::Go(way)), Some(popup)) => popup.scroll.pan(way, 1),
            (Some(Action::Command("event")), Some(popup)) if popup.scroll.has_more() => {
                popup.scroll.pan(Way::PageDown, 1)
            }
            (Some(action @ (Action::Suspend | Action::Repaint)), _) | (Some(action), None) => self.act(action),
            (
                None | Some(Action::Back | Action::Quit | Action::Follow | Action::Help | Action::Command("event")),
                _,
            ) => {
                self.popup = None;
            }
            (Some(action), _) => {
                self.popup = None;
                self.act(action);
            }
        }
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::Command(line) if self.is_busy() => self.queue.push_back(line.to_owned()),
            Action::Command(line) => self.execute(line),
            Action::Break => self.toggle_breakpoint(),
            Action::Prompt => self.prompt = Some(Prompt::new(Purpose::Command, "")),
            Action::Filter => {
                let patterns = Vec::from_iter(self.session.filter().classes.iter().map(Pattern::to_string));
                let earlier = patterns.join(",");
                self.prompt = Some(Prompt::new(Purpose::Filter { earlier }, ""));
            }
            Action::Type => self.prompt = Some(Prompt::new(Purpose::Input, "")),
            Action::Go(way) => self.scroll(self.focus()).select(way),
            Action::NextPane | Action::PreviousPane => {
                let panes = Vec::from_iter(self.slots.iter().flat_map(|(_, panes)| panes.iter().copied()));
                let by = if action == Action::NextPane { 1 } else { panes.len().saturating_sub(1) };
                if let Some(position) = panes.iter().position(|&pane| pane == self.focus()) {
                    self.visit(panes[(position + by) % panes.len()]);
                }
            }
            Action::Zoom => self.is_zoomed = !self.is_zoomed,
            Action::Explore => {
                let selected = if let Some(Link::Class(class)) = self.link() { Some(class) } else { None };
                let running = self.session.java_frame().map(|(_, site)| self.session.vm.methods[site.method].class);
                self.wish = Some(Wish::Explore(selected.or(self.chosen).or(self.session.subject()).or(running)));
            }
            Action::Follow => self.follow(),
            Action::Back if self.chosen.is_none() && self.is_zoomed => self.is_zoomed = false,
            Action::Back => {
                self.session.leave_frame();
                self.come_back();
            }
            Action::Help => self.pop_up("Help", help::rows()),
            Action::Repaint => self.wish = Some(Wish::Repaint),
            Action::Suspend => self.wish = Some(Wish::Suspend),
            Action::Quit => self.wish = Some(Wish::Quit),
        }
    }

    fn type_in(&mut self, key: KeyEvent) {
        let Some(mut prompt) = self.prompt.take() else { return };
        let outcome = prompt.press(key, &self.history, &self.session);
        let text = prompt.text().to_owned();
        self.message = None;
        match (&prompt.purpose, outcome) {
            (Purpose::Command, Outcome::Entered) if !text.trim().is_empty() => {
                self.history.retain(|earlier| *earlier != text);
                self.history.push(text.clone());
                self.queue.push_back(text);
            }
            (Purpose::Filter { earlier }, Outcome::Cancelled) => self.execute(&format!("filter {earlier}")),
            (Purpose::Filter { .. }, _) => {
                self.execute(&format!("filter {}", text.replace(' ', ",")));
                self.come_back();
            }
            (Purpose::Input | Purpose::Answer, Outcome::Entered) => {
                self.session.vm.host.type_input(format!("{text}\n").as_bytes());
                self.output.echo(&text);
            }
            (Purpose::Input | Purpose::Answer, Outcome::EndOfFile) => self.session.vm.host.close_input(),
            (Purpose::Answer, Outcome::Cancelled) => self.interrupt(),
            _ => {}
        }
        if outcome == Outcome::Editing {
            self.prompt = Some(prompt);
        }
    }

    fn point(&mut self, mouse: MouseEvent) {
        let place = Position::new(mouse.column, mouse.row);
        let pane = self.targets.iter().find(|(area, _)| area.contains(place)).map(|(_, pane)| *pane);
        let way = match mouse.kind {
            MouseEventKind::ScrollUp => Way::Up,
            MouseEventKind::ScrollDown => Way::Down,
            MouseEventKind::ScrollLeft => Way::Left,
            MouseEventKind::ScrollRight => Way::Right,
            MouseEventKind::Down(MouseButton::Left) => {
                if let (None, Some(pane)) = (self.popup.take(), pane) {
                    self.visit(pane);
                    if self.scroll(pane).click(place) {
                        self.follow();
                    }
                }
                return;
            }
            _ => return,
        };
        match (&mut self.popup, pane) {
            (Some(popup), _) => popup.scroll.pan(way, 3),
            (None, Some(pane)) => self.scroll(pane).pan(way, 3),
            (None, None) => {}
        }
    }

    pub fn scroll(&mut self, pane: Pane) -> &mut Scroll {
        self.scrolls.entry(pane).or_default()
    }

    /// That of the selected row, else of the current one.
    fn link(&mut self) -> Option<Link> {
        let pane = self.focus();
        let scroll = *self.scroll(pane);
        let listing = self.contents(pane, scroll.area.width).listing;
        listing.get(scroll.selected.or(listing.current)?)?.link
    }

    fn follow(&mut self) {
        match self.link() {
            Some(Link::Class(class)) => {
                let focus = self.focus();
                self.scrolls.iter_mut().filter(|(pane, _)| **pane != Pane::Loaders).for_each(|(_, it)| it.follow());
                self.chosen = Some(class);
                self.visit(Pane::Statics);
                self.visit(focus);
                let name = Row::of(Tone::Plain, "Looking at ").and(Tone::Class, words::class(&self.session.vm, class));
                self.message = Some(name.and(Tone::Plain, ". ").and(Tone::Key, "Esc").and(Tone::Plain, " comes back."));
            }
            Some(Link::Loader(loader)) => _ = self.folded.remove(&loader) || self.folded.insert(loader),
            Some(Link::Frame(number)) => {
                self.execute(&format!("frame {number}"));
                self.come_back();
            }
            Some(Link::Event(event)) => self.pop_up("Event", self.session.event_details(&event)),
            None if self.focus() == Pane::Output => self.act(Action::Type),
            Some(Link::Line { .. }) | None => {}
        }
    }

    fn toggle_breakpoint(&mut self) {
        let (name, moment) = match self.link() {
            Some(Link::Line { class, line }) => (class, Moment::Line(line)),
            Some(Link::Class(class)) => (self.session.vm.classes[class].binary_name(), Moment::Init(Step::Claim)),
            _ => return self.prompt = Some(Prompt::new(Purpose::Command, "break ")),
        };
        match self.session.breakpoints.find(&name, moment) {
            Some(number) => self.execute(&format!("delete {number}")),
            None => self.execute(&format!("break {}", Condition { pattern: Pattern::new(&name), moment })),
        }
    }
}
