//! What keys and the mouse do. The prompt has the first say, then a popup, then the panes.

use std::time::Duration;

use ratatui::crossterm::event::{Event, KeyEvent, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::actions::{Action, Way, name_of};
use super::app::{App, Target, Wish};
use super::help;
use super::layout::{self, TABS};
use super::popup::Popup;
use super::prompt::{Outcome, Prompt, Purpose};
use crate::debugger::views::Sorting;
use crate::debugger::{Link, Motion};
use crate::report::Pattern;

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
        if let Some((motion, _)) = self.session.motion() {
            let is_opening = matches!(motion, Motion::Open { .. });
            let is_early = is_opening || (motion != Motion::Continue && self.run_started.elapsed() < TYPE_AHEAD);
            match action {
                Some(Action::Command(line)) if is_early => return self.queue.push_back(line.to_owned()),
                Some(
                    Action::Suspend
                    | Action::Repaint
                    | Action::Tab(_)
                    | Action::NextPane
                    | Action::PreviousPane
                    | Action::Zoom,
                ) => {}
                Some(Action::Quit | Action::Help | Action::Prompt | Action::Filter) if is_opening => {}
                _ if is_opening => return,
                _ => return self.interrupt(),
            }
        }
        self.message = None;
        match (action, &mut self.view.popup) {
            (Some(Action::Go(way)), Some(popup)) => popup.go(way),
            (Some(Action::Command("event")), Some(popup)) if popup.scroll.has_more() => popup.go(Way::PageDown),
            (
                Some(
                    action @ (Action::Suspend
                    | Action::Repaint
                    | Action::Follow
                    | Action::Travel
                    | Action::Details
                    | Action::Copy
                    | Action::Ask(_)),
                ),
                _,
            )
            | (Some(action), None) => self.act(action),
            (None | Some(Action::Back | Action::Quit | Action::Help | Action::Command("event")), _) => {
                self.view.popup = None
            }
            (Some(action), _) => {
                self.view.popup = None;
                self.act(action);
            }
        }
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::Command(line) if self.is_busy() => self.queue.push_back(line.to_owned()),
            Action::Command(line) => self.execute(line),
            Action::Ask(question) => self.ask(question),
            Action::Tab(index) => self.view.tab = TABS[index],
            Action::Find => {
                self.prompt = Some(Prompt::new(Purpose::Find, ""));
                self.find("");
            }
            Action::Travel => self.travel(),
            Action::Details => self.show_details(),
            Action::Sort => {
                self.sorting = if self.sorting == Sorting::ByStart { Sorting::ByCost } else { Sorting::ByStart };
                self.view.tab = layout::ORDER;
                self.scroll(layout::Pane::Order).select(Way::Top);
            }
            Action::Copy => self.copy(),
            Action::Break => self.toggle_breakpoint(),
            Action::Prompt => self.prompt = Some(Prompt::new(Purpose::Command, "")),
            Action::Filter => {
                let patterns = Vec::from_iter(self.session.filter().classes.iter().map(Pattern::to_string));
                let earlier = patterns.join(",");
                self.prompt = Some(Prompt::new(Purpose::Filter { earlier }, ""));
            }
            Action::Type => self.prompt = Some(Prompt::new(Purpose::Input, "")),
            Action::Go(way) if self.fold(way) => {}
            Action::Go(way) => self.scroll(self.focus()).select(way),
            Action::NextPane | Action::PreviousPane => {
                let panes = Vec::from_iter(self.slots().into_iter().flat_map(|(_, panes)| panes.iter().copied()));
                let by = if action == Action::NextPane { 1 } else { panes.len().saturating_sub(1) };
                if let Some(position) = panes.iter().position(|&pane| pane == self.focus()) {
                    self.visit(panes[(position + by) % panes.len()]);
                }
            }
            Action::Zoom => self.view.is_zoomed = !self.view.is_zoomed,
            Action::Explore => {
                let selected = if let Some(Link::Class(class)) = self.row(false).and_then(|row| row.link) {
                    Some(class)
                } else {
                    None
                };
                let running = self.session.java_frame().map(|(_, site)| self.session.vm.methods[site.method].class);
                self.wish = Some(Wish::Explore(selected.or(self.class()).or(running)));
            }
            Action::Follow => self.follow(),
            Action::Back => self.go_back(),
            Action::Help => self.view.popup = Some(Popup::new("Help", help::rows())),
            Action::Repaint => self.wish = Some(Wish::Repaint),
            Action::Suspend => self.wish = Some(Wish::Suspend),
            Action::Quit => self.wish = Some(Wish::Quit),
        }
    }

    fn type_in(&mut self, key: KeyEvent) {
        if let (Some(Prompt { purpose: Purpose::Find, .. }), Some(found)) = (&self.prompt, &mut self.view.popup) {
            match name_of(key).as_str() {
                "Up" | "Ctrl-p" | "Shift-Tab" => return found.go(Way::Up),
                "Down" | "Ctrl-n" | "Tab" => return found.go(Way::Down),
                _ => {}
            }
        }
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
            (Purpose::Find, Outcome::Editing) => self.find(&text),
            (Purpose::Find, Outcome::Entered) => self.follow_found(),
            (Purpose::Find, _) => self.view.popup = None,
            (Purpose::Filter { earlier }, Outcome::Cancelled) => self.execute(&format!("filter {earlier}")),
            (Purpose::Filter { .. }, _) => {
                self.execute(&format!("filter {}", text.replace(' ', ",")));
                self.come_back();
            }
            (Purpose::Input | Purpose::Answer, Outcome::Entered) => self.session.type_line(&text),
            (Purpose::Input | Purpose::Answer, Outcome::EndOfFile) => self.session.vm.host.close_input(),
            (Purpose::Answer, Outcome::Cancelled) => self.interrupt(),
            _ => {}
        }
        if outcome == Outcome::Editing {
            self.prompt = Some(prompt);
        }
    }

    fn find(&mut self, text: &str) {
        self.view.popup = Some(Popup::list("Find a class", self.session.search(text)));
    }

    /// Esc then comes back to the panes, and not to a list that has lost its prompt.
    fn follow_found(&mut self) {
        if let Some(row) = self.view.popup.take().and_then(|found| found.selected().cloned()) {
            self.follow_row(row);
        }
    }

    fn point(&mut self, mouse: MouseEvent) {
        let place = Position::new(mouse.column, mouse.row);
        let target = self.targets.iter().find(|(area, _)| area.contains(place)).map(|(_, target)| *target);
        if mouse.kind == MouseEventKind::Down(MouseButton::Left) {
            return self.click(place, target);
        }
        let Some(way) = Way::of_wheel(mouse.kind) else { return };
        match (&mut self.view.popup, target) {
            (Some(popup), _) => popup.scroll.pan(way, 3),
            (None, Some(Target::Pane(pane))) => self.scroll(pane).pan(way, 3),
            (None, _) => {}
        }
    }

    fn click(&mut self, place: Position, target: Option<Target>) {
        let is_again = match (&mut self.view.popup, target) {
            (Some(popup), _) if popup.scroll.area.contains(place) && popup.has_links() => {
                if !popup.scroll.click(place) {
                    return;
                }
                true
            }
            (Some(_), _) => {
                self.view.popup = None;
                false
            }
            (None, Some(Target::Pane(pane))) => {
                self.visit(pane);
                self.scroll(pane).click(place)
            }
            (None, Some(Target::Tab(tab))) => {
                self.view.tab = tab;
                false
            }
            (None, None) => false,
        };
        match self.prompt.take_if(|prompt| prompt.purpose == Purpose::Find) {
            Some(_) => self.follow_found(),
            None if is_again && !self.is_running() => self.follow(),
            None => {}
        }
    }
}
