//! What keys and the mouse do. A search that is being typed has the first say, then a popup, then the panes.

use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::actions::{self, Action, BINDINGS, Own};
use super::classes::Depth;
use super::results::Results;
use super::search::Sought;
use super::{Explorer, Pane, Place, rows};
use crate::debugger::{Row, Tone};
use crate::explorer::javap::{self, Visibility};
use crate::explorer::links::{self, Destination};
use crate::explorer::text::{counted, dotted, hex};
use crate::explorer::tree::Value;
use crate::tui::keys::{self, Way};
use crate::tui::layout::neighbour;
use crate::tui::list::Scroll;
use crate::tui::popup::Popup;

impl Explorer<'_> {
    /// Gives back an action that only the holder of the terminal can take.
    pub fn handle(&mut self, input: &Event) -> Option<Action> {
        match *input {
            Event::Key(key) if key.is_press() => return self.press(key),
            Event::Mouse(mouse) => self.point(mouse),
            _ => {}
        }
        None
    }

    fn press(&mut self, key: KeyEvent) -> Option<Action> {
        self.message = None;
        let action = keys::bound(BINDINGS, key);
        match (action, &mut self.popup) {
            (Some(Action::Suspend | Action::Repaint), _) => return action,
            _ if self.search.is_some() => self.type_in(key),
            (Some(Action::Copy), _) => return action,
            (Some(Action::Go(way)), Some(popup)) => popup.scroll.pan(way, 1),
            (Some(Action::Own(Own::Fold)), Some(popup)) if popup.scroll.has_more() => {
                popup.scroll.pan(Way::PageDown, 1)
            }
            (_, Some(_)) => self.popup = None,
            (Some(Action::Own(Own::Link)), _) => {
                let KeyCode::Char(digit) = key.code else { return None };
                self.follow_numbered(digit.to_digit(10)? as usize - 1);
            }
            (Some(Action::Back), _) if self.behind.is_empty() && self.is_visit => return Some(Action::Quit),
            (Some(Action::Quit), _) => return action,
            (action, _) => self.act(action?),
        }
        None
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::Go(way) => self.move_in(self.place.focus, way),
            Action::Follow => self.follow(),
            Action::Own(Own::Fold) => self.fold(None),
            Action::Back | Action::Own(Own::Forward) => {
                if !self.retrace(action == Action::Back) {
                    self.say(if action == Action::Back {
                        "This is where you began. q quits."
                    } else {
                        "There is nothing ahead."
                    });
                }
            }
            Action::Own(Own::FindClass) => self.begin_search(Sought::Class),
            Action::Own(Own::Search) => self.begin_search(Sought::String),
            Action::Own(Own::Duplicates) => self.show(Results::duplicates(&self.catalog)),
            Action::Own(Own::Compare) => self.compare(),
            Action::NextPane | Action::PreviousPane => {
                self.focus_on(neighbour(self.panes(), self.place.focus, action == Action::NextPane));
            }
            Action::Zoom => self.is_zoomed = !self.is_zoomed,
            Action::Help => self.popup = Some(Popup::new("Help", actions::help())),
            _ if self.place.results.is_some() || self.place.page.is_none() => self.say("Open a class first."),
            Action::Own(own) => self.act_on_page(own),
            Action::Copy | Action::Repaint | Action::Suspend | Action::Quit => {}
        }
    }

    fn act_on_page(&mut self, action: Own) {
        let Some(page) = &mut self.place.page else { return };
        let node = page.selected();
        match action {
            Own::Uses => self.show_uses(),
            Own::UsesEverywhere => self.show_uses_everywhere(),
            Own::Declaration => {
                match page.links().into_iter().find(|it| matches!(it.to, Destination::Declaration(_))) {
                    Some(link) => self.follow_link(link.to),
                    None => self.say("This names no class, field or method."),
                }
            }
            Own::Code => match node.member().and_then(|member| links::instruction(member.attribute("Code")?, 0)) {
                _ if page.code.is_some() => page.code = None,
                Some(link) => self.follow_link(link.to),
                None => self.say("Select a method that has code."),
            },
            Own::Damage => {
                let (faults, at) = (&page.tree.faults, page.cursor.offset.unwrap_or(node.span().start));
                match faults.iter().find(|fault| fault.offset > at).or(faults.first()) {
                    Some(fault) => page.select_byte(fault.offset),
                    None => self.say("This class has no bad byte."),
                }
            }
            Own::Javap => {
                let options = javap::Options { verbose: true, members: Visibility::Private, ..Default::default() };
                // What does not fit is cut off: a crafted file can make gigabytes.
                let mut text = std::io::Cursor::new(vec![0; 8 << 20].into_boxed_slice());
                _ = javap::write(&mut text, &page.tree, &page.class.place(), options);
                let text = String::from_utf8_lossy(&text.get_ref()[..text.position() as usize]);
                self.popup =
                    Some(Popup::new("javap -v -p", text.lines().map(|line| Row::of(Tone::Plain, line)).collect()));
            }
            _ => {}
        }
    }

    /// What the selection says: a popup's or a list's whole text, a class's name, a node, or its bytes.
    pub fn copy(&mut self) -> String {
        let lines = |rows: &[Row]| Vec::from_iter(rows.iter().map(Row::to_string)).join("\n");
        let text = match (&self.popup, self.place.focus, &self.place.results, &self.place.page) {
            (Some(popup), ..) => lines(&popup.rows),
            (_, Pane::Classes, ..) => self.classes.selected().map_or_default(|item| match item.depth {
                Depth::Class => dotted(&self.catalog.classes[item.classes.start].name),
                _ => self.classes.name(item),
            }),
            (_, _, Some(results), _) => lines(&results.borrow().listing(usize::MAX).rows()),
            (_, Pane::Bytes, _, Some(page)) => hex(page.selected().bytes()),
            (_, Pane::Details, _, Some(page)) => {
                lines(&Vec::from_iter(rows::details(page, usize::MAX).into_iter().map(|(row, _)| row)))
            }
            (.., page) => page.as_ref().map_or_default(|page| rows::described(page.selected()).to_string()),
        };
        self.say(format!("Sent {} to the terminal's clipboard.", counted(text.lines().count(), "line")));
        text
    }

    pub fn panes(&self) -> &'static [Pane] {
        match &self.place {
            Place { results: Some(_), .. } => &[Pane::Classes, Pane::Main],
            Place { page: Some(_), .. } => &[Pane::Classes, Pane::Main, Pane::Details, Pane::Bytes],
            _ => &[Pane::Classes],
        }
    }

    fn focus_on(&mut self, pane: Pane) {
        self.place.focus = pane;
        if let Some(page) = self.place.page.as_mut().filter(|_| pane != Pane::Classes) {
            page.is_preview = false;
        }
    }

    /// The hex pane has none.
    fn with_scroll<T>(&mut self, pane: Pane, act: impl FnOnce(&mut Scroll) -> T) -> Option<T> {
        Some(match (pane, &self.place.results) {
            (Pane::Classes, _) => act(&mut self.classes.scroll),
            (Pane::Main, Some(results)) => act(&mut results.borrow_mut().scroll),
            (Pane::Main, None) => act(self.place.page.as_mut()?.front()),
            (Pane::Details, _) => act(&mut self.details),
            (Pane::Bytes, _) => return None,
        })
    }

    fn is_foldable(&self, pane: Pane) -> bool {
        let has_tree = self.place.results.is_none() && self.place.page.as_ref().is_some_and(|page| page.code.is_none());
        pane == Pane::Classes || (pane == Pane::Main && has_tree)
    }

    pub fn move_in(&mut self, pane: Pane, way: Way) {
        if let (Pane::Bytes, Some(page)) = (pane, &mut self.place.page) {
            page.select_byte(page.cursor.moved(page.cursor.offset.unwrap_or(page.selected().span().start), way));
        } else if matches!(way, Way::Left | Way::Right) && self.is_foldable(pane) {
            self.fold(Some(way == Way::Left));
        } else {
            self.with_scroll(pane, |scroll| scroll.select(way));
        }
        self.after_moving(pane);
    }

    fn after_moving(&mut self, pane: Pane) {
        match (pane, &mut self.place.page) {
            (Pane::Details, _) => return,
            (Pane::Classes, _) => self.preview(),
            (Pane::Main, Some(page)) => page.cursor.release(),
            _ => {}
        }
        self.details.follow();
    }

    fn fold(&mut self, folded: Option<bool>) {
        match (self.is_foldable(self.place.focus), self.place.focus, &mut self.place.page) {
            (true, Pane::Classes, _) => self.classes.fold(folded),
            (true, _, Some(page)) => page.fold(folded),
            _ => {}
        }
    }

    pub fn follow(&mut self) {
        self.place.results.iter().for_each(|results| results.borrow_mut().wait());
        let chosen = self.place.results.as_ref().map(|results| results.borrow().chosen());
        match (self.place.focus, chosen, &self.place.page) {
            (Pane::Classes, ..) => match self.classes.selected().filter(|item| item.depth == Depth::Class) {
                Some(item) => self.open(&self.catalog.classes[item.classes.start].clone(), |_| None),
                None => self.fold(None),
            },
            (_, Some(Some((class, node))), _) => self.open(&class, |_| (node != Default::default()).then_some(node)),
            (Pane::Details, _, Some(page)) => {
                let rows = rows::details(page, self.details.area.width.saturating_sub(1).into());
                self.follow_numbered(self.details.selected.and_then(|row| rows.get(row)?.1).unwrap_or(0));
            }
            (focus, None, Some(page)) => {
                let node = page.selected();
                let is_container = matches!(node.value(), Value::List | Value::Attribute) && node.name() != "Code";
                let has_code = node.attribute("Code").is_some();
                let is_member = matches!(node.name(), "field" | "component" | "method") && !has_code;
                if self.is_foldable(focus) && (is_container || is_member || page.links().is_empty()) {
                    self.fold(None);
                } else {
                    self.follow_numbered(0);
                }
            }
            _ => {}
        }
    }

    fn follow_numbered(&mut self, number: usize) {
        let page = self.place.page.as_ref().filter(|_| self.place.results.is_none());
        if let Some(link) = page.and_then(|page| page.links().into_iter().nth(number)) {
            self.follow_link(link.to);
        }
    }

    fn point(&mut self, mouse: MouseEvent) {
        let place = Position::new(mouse.column, mouse.row);
        let pane = self.areas.iter().find(|(_, area)| area.contains(place)).map(|(pane, _)| *pane);
        if mouse.kind == MouseEventKind::Down(MouseButton::Left)
            && let (None, Some(pane)) = (self.popup.take(), pane.filter(|pane| self.panes().contains(pane)))
        {
            self.click(pane, place);
        }
        let Some(way) = Way::of_wheel(mouse.kind) else { return };
        match (&mut self.popup, pane, &mut self.place.page) {
            (Some(popup), ..) => popup.scroll.pan(way, 3),
            (None, Some(Pane::Bytes), Some(page)) => page.cursor.pan(way),
            (None, Some(pane), _) => _ = self.with_scroll(pane, |scroll| scroll.pan(way, 3)),
            _ => {}
        }
    }

    fn click(&mut self, pane: Pane, place: Position) {
        (self.search, self.message) = (None, None);
        self.focus_on(pane);
        if let (Pane::Bytes, Some(page)) = (pane, &mut self.place.page) {
            page.cursor.byte_at(place).into_iter().for_each(|offset| page.select_byte(offset));
        }
        match self.with_scroll(pane, |scroll| scroll.click(place)) {
            Some(true) => self.follow(),
            _ => self.after_moving(pane),
        }
    }
}
