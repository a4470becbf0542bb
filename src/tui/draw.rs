//! Drawing the Debug screen.

use std::rc::Rc;

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::symbols::merge::MergeStrategy;
use ratatui::text::{Span, Text};
use ratatui::widgets::{Block, Clear, Widget};

use super::actions;
use super::app::App;
use super::layout::{self, Pane};
use super::list::{Manner, line};
use super::theme::Part;
use crate::debugger::{Motion, Reason, Row, Tone};
use crate::report::words;

impl App {
    pub fn draw(&mut self, frame: &mut Frame) {
        let lines = self.commentary().wrapped(usize::from(frame.area().width) - 2);
        // There is room for nearly any, so that the panes seldom move.
        let commentary_height = lines.len().clamp(if frame.area().width < 150 { 3 } else { 2 }, 5) as u16;
        let [header, body, commentary, footer] =
            Layout::vertical([Length(1), Fill(1), Length(commentary_height), Length(1)]).areas(frame.area());
        let buffer = frame.buffer_mut();
        self.draw_header(header, buffer);
        self.draw_panes(body, buffer);
        let text = Text::from_iter(lines.iter().map(|row| line(row, &self.theme)));
        text.render(commentary.inner(Margin::new(1, 0)), buffer);
        if let Some(popup) = &mut self.popup {
            popup.draw(body.union(commentary), &self.theme, buffer);
        }
        match &self.prompt {
            Some(prompt) => prompt.draw(footer, &self.theme, frame),
            None => line(&self.hints(footer.width), &self.theme).render(footer, buffer),
        }
    }

    fn draw_header(&self, area: Rect, buffer: &mut Buffer) {
        let (session, theme) = (&self.session, &self.theme);
        let (tone, state) = match session.reason() {
            _ if self.is_running() => (Tone::Busy, if self.is_idle { "waiting" } else { "running" }),
            Reason::Ended => (Tone::Faint, "ended"),
            _ => (Tone::Done, "paused"),
        };
        let shown = if session.filter().all { " shown" } else { "" };
        let thread = words::thread(&session.vm, session.thread());
        let facts = format!(" · JDK {}{shown} · thread {thread} · event {} · ", session.vm.version(), session.seq());
        let facts = Row::of(Tone::Strong, &self.title).and(Tone::Faint, facts).and(tone, state).and(Tone::Plain, " ");
        let tab = Span::styled(" Debug ", theme.part(Part::Focus).reversed());
        let [tabs, rest] = Layout::horizontal([Length(tab.width() as u16), Fill(1)]).spacing(1).areas(area);
        tab.render(tabs, buffer);
        line(&facts, theme).right_aligned().render(rest, buffer);
    }

    fn draw_panes(&mut self, area: Rect, buffer: &mut Buffer) {
        let (focus, theme) = (self.focus(), Rc::clone(&self.theme));
        self.slots = layout::slots(area);
        let mut slots = self.slots.clone();
        if self.is_zoomed {
            slots =
                slots.into_iter().filter(|(_, panes)| panes.contains(&focus)).map(|(_, panes)| (area, panes)).collect();
        }
        // The borders come first, and that of the focus last, as neighbours share them.
        slots.sort_by_key(|(_, panes)| panes.contains(&focus));
        for (area, panes) in &slots {
            let part = if panes.contains(&focus) { Part::Focus } else { Part::Border };
            Block::bordered().merge_borders(MergeStrategy::Exact).border_style(theme.part(part)).render(*area, buffer);
        }
        self.targets.clear();
        let mut are_steps_in_view = false;
        for &(area, panes) in &slots {
            let pane = self.visited.iter().rev().find(|pane| panes.contains(pane)).copied().unwrap_or(panes[0]);
            let (inner, mut scroll) = (area.inner(Margin::new(1, 1)), *self.scroll(pane));
            let contents = self.contents(pane, inner.width);
            let manner = Manner { has_focus: pane == focus, is_log: matches!(pane, Pane::Events | Pane::Output) };
            scroll.draw(&contents.listing, inner, manner, &theme, buffer);
            let subject = { contents }.subject;
            if manner.has_focus {
                scroll.draw_bar(&theme, buffer);
            }
            self.scrolls.insert(pane, scroll);
            self.draw_title(Rect { y: area.y, height: 1, ..inner }, panes, pane, &subject, buffer);
            self.targets.push((Rect { y: area.y, height: inner.height + 1, ..inner }, pane));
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
        let subject = ending(subject, usize::from(area.width).saturating_sub(names + 2));
        for &pane in panes {
            let name = if pane == front && !subject.is_empty() {
                format!("{}: {subject}", pane.name())
            } else {
                pane.name().to_owned()
            };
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
            self.targets.push((place, pane));
            area = Rect { x: place.right(), width: area.width - place.width, ..area };
        }
    }

    fn commentary(&self) -> Row {
        if let Some(advice) = self.prompt.as_ref().and_then(|prompt| prompt.advice()) {
            return advice;
        }
        self.message.clone().unwrap_or_else(|| match self.session.motion() {
            Some(Motion::Open { .. }) => Row::of(Tone::Plain, "Starting the JDK…"),
            Some(_) if self.is_idle => Row::of(Tone::Plain, "Every thread is waiting…"),
            Some(_) => Row::of(Tone::Plain, "Running…"),
            None => self.session.commentary(),
        })
    }

    fn hints(&self, width: u16) -> Row {
        hint_row(&match (self.session.motion(), &self.popup) {
            (Some(Motion::Open { .. }), _) => vec![("q", "quit")],
            (Some(_), _) => vec![("Any key", "pause")],
            (None, Some(_)) => vec![("j k", "scroll"), ("Esc", "close")],
            (None, None) => actions::hints(actions::BINDINGS, width.into(), HINT_PADDING),
        })
    }
}

pub const HINT_PADDING: usize = 3;

pub fn hint_row(hints: &[(&str, &str)]) -> Row {
    let add = |row: Row, (key, name): &(&str, &str)| {
        row.and(Tone::Key, format!(" {key}")).and(Tone::Faint, format!(" {name} "))
    };
    hints.iter().fold(Row::default(), add)
}

/// The end of a name tells more than its start.
pub fn ending(text: &str, room: usize) -> String {
    match text.chars().count().checked_sub(room) {
        None | Some(0) => text.to_owned(),
        Some(_) if room < 4 => String::new(),
        Some(excess) => String::from_iter(['…'].into_iter().chain(text.chars().skip(excess + 1))),
    }
}
