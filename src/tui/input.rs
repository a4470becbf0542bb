//! What keys and the mouse do. The prompt has the first say, then a popup, then the panes.

use std::time::Duration;

use ratatui::crossterm::event::{Event, KeyEvent, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::actions::{self, Action, EVENT, Own};
use super::app::{App, Target, Wish};
use super::help;
use super::keys::{Way, name_of};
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
        let action = actions::of(key);
        if self.prompt.is_some() {
            return self.type_in(key);
        }
        if let Some((motion, _)) = self.session.motion() {
            let is_opening = matches!(motion, Motion::Open { .. });
            let is_early = is_opening || (motion != Motion::Continue && self.run_started.elapsed() < TYPE_AHEAD);
            match action {
                Some(Action::Own(Own::Command(line))) if is_early => return self.queue.push_back(line.to_owned()),
                Some(Action::Suspend | Action::Repaint) => {}
                Some(Action::Own(Own::Tab(_)) | Action::NextPane | Action::PreviousPane | Action::Zoom) => {}
                Some(Action::Quit | Action::Help | Action::Own(Own::Prompt | Own::Filter)) if is_opening => {}
                _ if is_opening => return,
                _ => return self.interrupt(),
            }
        }
        self.message = None;
        let Some(action) = action else { return self.view.popup = None };
        match (action, &mut self.view.popup) {
            (Action::Go(way), Some(popup)) => popup.go(way),
            (EVENT, Some(popup)) if popup.scroll.has_more() => popup.go(Way::PageDown),
            (Action::Back | Action::Quit | Action::Help | EVENT, Some(_)) => self.view.popup = None,
            (Action::Suspend | Action::Repaint | Action::Follow | Action::Copy, _)
            | (Action::Own(Own::Travel | Own::Details | Own::Ask(_)), _) => self.act(action),
            _ => {
                self.view.popup = None;
                self.act(action);
            }
        }
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::Own(own) => self.act_on_session(own),
            Action::Go(way) if self.fold(way) => {}
            Action::Go(way) => self.scroll(self.focus()).select(way),
            Action::Follow => self.follow(),
            Action::Back => self.go_back(),
            Action::Copy => self.copy(),
            Action::NextPane | Action::PreviousPane => {
                let panes = Vec::from_iter(self.slots().into_iter().flat_map(|(_, panes)| panes.iter().copied()));
                self.visit(layout::neighbour(&panes, self.focus(), action == Action::NextPane));
            }
            Action::Zoom => self.view.is_zoomed = !self.view.is_zoomed,
            Action::Help => self.view.popup = Some(Popup::new("Help", help::rows())),
            Action::Repaint => self.wish = Some(Wish::Repaint),
            Action::Suspend => self.wish = Some(Wish::Suspend),
            Action::Quit => self.wish = Some(Wish::Quit),
        }
    }

    fn act_on_session(&mut self, action: Own) {
        match action {
            Own::Command(line) if self.is_busy() => self.queue.push_back(line.to_owned()),
            Own::Command(line) => self.execute(line),
            Own::Ask(question) => self.ask(question),
            Own::Tab(index) => self.view.tab = TABS[index],
            Own::Find => {
                self.prompt = Some(Prompt::new(Purpose::Find, ""));
                self.find("");
            }
            Own::Travel => self.travel(),
            Own::Details => self.show_details(),
            Own::Sort => {
                self.sorting = if self.sorting == Sorting::ByStart { Sorting::ByCost } else { Sorting::ByStart };
                self.view.tab = layout::ORDER;
                self.scroll(layout::Pane::Order).select(Way::Top);
            }
            Own::Break => self.toggle_breakpoint(),
            Own::Prompt => self.prompt = Some(Prompt::new(Purpose::Command, "")),
            Own::Filter => {
                let earlier = Vec::from_iter(self.session.filter().classes.iter().map(Pattern::to_string)).join(",");
                self.prompt = Some(Prompt::new(Purpose::Filter { earlier }, ""));
            }
            Own::Type => self.prompt = Some(Prompt::new(Purpose::Input, "")),
            Own::Explore => {
                let running = self.session.java_frame().map(|(_, site)| self.session.vm.methods[site.method].class);
                self.wish = Some(Wish::Explore(match self.row(false).and_then(|row| row.link) {
                    Some(Link::Class(selected)) => Some(selected),
                    _ => self.class().or(running),
                }));
            }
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
