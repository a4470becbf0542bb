//! Drawing the screen.

use std::rc::Rc;

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::symbols::merge::MergeStrategy;
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{Block, Clear, Widget};

use super::actions::BINDINGS;
use super::app::{App, Target};
use super::keys::{self, hint_row};
use super::layout::{self, Pane, TABS};
use super::list::{Manner, line};
use super::panes::Contents;
use super::theme::Part;
use crate::debugger::views::tone_of_severity;
use crate::debugger::{Direction, Motion, Reason, Row, Tone};
use crate::findings::Severity;
use crate::report::words;

impl App {
    pub fn draw(&mut self, frame: &mut Frame) {
        let width = usize::from(frame.area().width) - 2;
        let lines = self.commentary().fitted(3 * width - 20).wrapped(width);
        // There is room for nearly any, so that the panes seldom move.
        let commentary_height = lines.len().clamp(if frame.area().width < 150 { 3 } else { 2 }, 5) as u16;
        let [header, body, commentary, footer] =
            Layout::vertical([Length(1), Fill(1), Length(commentary_height), Length(1)]).areas(frame.area());
        let buffer = frame.buffer_mut();
        self.body = body;
        self.targets.clear();
        self.draw_header(header, buffer);
        self.draw_panes(body, buffer);
        let text = Text::from_iter(lines.iter().map(|row| line(row, &self.theme)));
        text.render(commentary.inner(Margin::new(1, 0)), buffer);
        if let Some(popup) = &mut self.view.popup {
            let room = if self.message.is_some() { body } else { body.union(commentary) };
            popup.draw(room, &self.theme, buffer);
        }
        match &self.prompt {
            Some(prompt) => prompt.draw(footer, &self.theme, frame),
            None => line(&self.hints(footer.width), &self.theme).render(footer, buffer),
        }
    }

    fn draw_header(&mut self, mut area: Rect, buffer: &mut Buffer) {
        let (session, theme) = (&self.session, &self.theme);
        let has_room = TABS.iter().map(|tab| tab.name.len() + 4).sum::<usize>() + 10 < usize::from(area.width);
        let gap = if area.width < 100 { "" } else { " " };
        for &tab in TABS {
            let label = if tab.key == self.view.tab.key {
                Line::styled(format!("[{} {}]", tab.key, tab.name), theme.part(Part::Focus).reversed())
            } else {
                let alarm = self.alarm().filter(|_| tab.key == layout::FINDINGS.key);
                let name = match alarm {
                    Some(severity) => {
                        Row::of(tone_of_severity(severity), format!("{}!", if has_room { tab.name } else { "" }))
                    }
                    None => Row::of(Tone::Faint, if has_room { format!("{}{gap}", tab.name) } else { String::new() }),
                };
                line(&Row::of(Tone::Key, format!(" {} ", tab.key)).then(name), theme)
            };
            let [place, rest] = Layout::horizontal([Length(label.width() as u16), Fill(1)]).areas(area);
            label.render(place, buffer);
            self.targets.push((place, Target::Tab(tab)));
            area = rest;
        }
        let (tone, state) = match (session.motion(), session.reason()) {
            (Some((_, Direction::Back)), _) => (Tone::Busy, "going back"),
            (Some(_), _) => (Tone::Busy, if self.is_idle { "waiting" } else { "running" }),
            (None, Reason::Ended) => (Tone::Faint, "ended"),
            (None, _) if session.is_in_past() => (Tone::Busy, "past"),
            (None, _) => (Tone::Done, "paused"),
        };
        let whole = if session.is_in_past() { format!("/{}", session.last_seq()) } else { String::new() };
        let facts = [
            self.title.clone(),
            format!("JDK {}{}", session.vm.version(), if session.filter().all { " shown" } else { "" }),
            format!("thread {}", words::thread(&session.vm, session.thread())),
            format!("{}{}{whole}", if gap.is_empty() { "#" } else { "event " }, session.seq()),
        ];
        // The later ones matter more.
        let rows = (0..=facts.len()).map(|first| {
            let facts = String::from_iter(facts[first..].iter().map(|fact| format!("{fact} · ")));
            line(&Row::of(Tone::Faint, facts).and(tone, state).and(Tone::Plain, " "), theme)
        });
        rows.filter(|row| row.width() < usize::from(area.width))
            .take(1)
            .for_each(|row| row.right_aligned().render(area, buffer));
    }

    fn draw_panes(&mut self, area: Rect, buffer: &mut Buffer) {
        let (focus, theme) = (self.focus(), Rc::clone(&self.theme));
        let mut slots = self.slots();
        if self.view.is_zoomed {
            slots =
                slots.into_iter().filter(|(_, panes)| panes.contains(&focus)).map(|(_, panes)| (area, panes)).collect();
        }
        // The borders come first, and that of the focus last, as neighbours share them.
        slots.sort_by_key(|(_, panes)| panes.contains(&focus));
        for (area, panes) in &slots {
            let part = if panes.contains(&focus) { Part::Focus } else { Part::Border };
            Block::bordered().merge_borders(MergeStrategy::Exact).border_style(theme.part(part)).render(*area, buffer);
        }
        let mut are_steps_in_view = self.view.tab.key != layout::DEBUG.key;
        for &(area, panes) in &slots {
            let pane = self.view.visited.iter().rev().find(|pane| panes.contains(pane)).copied().unwrap_or(panes[0]);
            let (inner, mut scroll) = (area.inner(Margin::new(1, 1)), *self.scroll(pane));
            let Contents { subject, listing } = self.contents(pane, inner.width);
            let manner = Manner { has_focus: pane == focus, is_log: matches!(pane, Pane::Events | Pane::Output) };
            // Scrolling sideways shows the names in full.
            let is_verbatim = matches!(pane, Pane::Source | Pane::Output) || scroll.is_scrolled_sideways();
            let listing =
                if is_verbatim { listing } else { listing.fitted(usize::from(inner.width).saturating_sub(1)) };
            scroll.draw(&{ listing }, inner, manner, &theme, buffer);
            if manner.has_focus {
                scroll.draw_bar(&theme, buffer);
            }
            self.view.scrolls.insert(pane, scroll);
            self.draw_title(Rect { y: area.y, height: 1, ..inner }, panes, pane, &subject, buffer);
            self.targets.push((Rect { y: area.y, height: inner.height + 1, ..inner }, Target::Pane(pane)));
            are_steps_in_view |= pane == Pane::Steps;
        }
        if let Some(class) = self.session.subject().filter(|_| !are_steps_in_view)
            && let Some(steps) = self.session.steps_in_brief(class)
        {
            let name = Row::of(Tone::Plain, " Steps of ").and(Tone::Class, words::class(&self.session.vm, class));
            let strip = line(&name.and(Tone::Plain, ":").then(steps).and(Tone::Plain, " "), &theme);
            let width = (strip.width() as u16).min(area.width - 2);
            let place = Rect::new(area.x + 1, area.bottom() - 1, width, 1);
            Clear.render(place, buffer);
            strip.right_aligned().render(place, buffer);
        }
    }

    /// The names of all the slot's panes. That in front is in brackets if there are several.
    fn draw_title(&mut self, mut area: Rect, panes: &[Pane], front: Pane, subject: &str, buffer: &mut Buffer) {
        let names: usize = panes.iter().map(|pane| pane.name().len() + 2).sum();
        let subject = words::ending(subject, usize::from(area.width).saturating_sub(names + 2));
        for &pane in panes {
            let name =
                if pane == front && !subject.is_empty() { format!("{}: {subject}", pane.name()) } else { pane.name() };
            let text = if pane == front && panes.len() > 1 { format!("[{name}]") } else { format!(" {name} ") };
            let style = match pane {
                _ if pane == self.focus() => self.theme.part(Part::Focus).reversed(),
                _ if pane == front => self.theme.part(Part::Title).bold(),
                _ => self.theme.tone(Tone::Faint),
            };
            let title = Span::styled(words::printable(text), style);
            let place = Rect { width: (title.width() as u16).min(area.width), ..area };
            Clear.render(place, buffer);
            title.render(place, buffer);
            self.targets.push((place, Target::Pane(pane)));
            area = Rect { x: place.right(), width: area.width - place.width, ..area };
        }
    }

    /// The severity of the gravest finding, unless that is a note.
    fn alarm(&self) -> Option<Severity> {
        self.session.findings().first().map(|finding| finding.severity).filter(|&severity| severity > Severity::Note)
    }

    fn commentary(&self) -> Row {
        if let Some(advice) = self.prompt.as_ref().and_then(|prompt| prompt.advice()) {
            return advice;
        }
        self.message.clone().unwrap_or_else(|| match self.session.motion() {
            Some((Motion::Open { .. }, _)) => Row::of(Tone::Plain, "Starting the JDK…"),
            Some((_, Direction::Back)) => Row::of(Tone::Plain, "Looking through the past…"),
            Some(_) if self.is_idle => Row::of(Tone::Plain, "Every thread is waiting…"),
            Some(_) => Row::of(Tone::Plain, "Running…"),
            None if self.session.reason() == Reason::Ended => {
                let advice = match self.alarm() {
                    Some(_) => format!("Press {} for the findings, or Backspace to go back.", layout::FINDINGS.key),
                    None => "Backspace or Enter on an event goes back, and p finds a class.".to_owned(),
                };
                self.session.commentary().and(Tone::Faint, advice)
            }
            None => self.session.commentary(),
        })
    }

    fn hints(&self, width: u16) -> Row {
        hint_row(&match (self.session.motion(), &self.view.popup) {
            (Some((Motion::Open { .. }, _)), _) => vec![("q", "quit")],
            (Some(_), _) => vec![("Any key", "pause")],
            (None, Some(popup)) if popup.has_links() => vec![
                ("j k", "select"),
                ("Enter", "go there"),
                ("w", "why"),
                ("W", "which"),
                ("y", "copy"),
                ("Esc", "close"),
            ],
            (None, Some(_)) => vec![("j k", "scroll"), ("y", "copy"), ("Esc", "close")],
            (None, None) if !self.trail.is_empty() => {
                [vec![("Esc", "return")], keys::hints(BINDINGS, width - 12, self.view.tab.keys)].concat()
            }
            (None, None) => keys::hints(BINDINGS, width, self.view.tab.keys),
        })
    }
}
