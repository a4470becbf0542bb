//! Choosing one of the built-in samples.

use std::io;

use ratatui::Frame;
use ratatui::crossterm::event::{Event, MouseButton, MouseEventKind};
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Position, Rect, Spacing};
use ratatui::symbols::merge::MergeStrategy;
use ratatui::text::Span;
use ratatui::widgets::Block;

use super::actions::{self, Action};
use super::keys::{Way, hint_row};
use super::list::{Manner, Scroll, line};
use super::source::SourceFile;
use super::terminal::Terminal;
use super::theme::{Part, Theme};
use crate::debugger::{Listing, Row, Tone};
use crate::launch::samples::{self, Sample};

#[derive(Default)]
struct Picker {
    list: Scroll,
    preview: Scroll,
}

/// `None` if the user leaves instead.
pub fn pick_sample(terminal: &mut Terminal, theme: &Theme) -> io::Result<Option<&'static Sample>> {
    let mut picker = Picker::default();
    let hints = hint_row(&[("↑ ↓", "choose"), ("Enter", "step through it"), ("PageDown", "read on"), ("q", "quit")]);
    loop {
        terminal.draw(|frame| picker.draw(&hints, theme, frame))?;
        let input = loop {
            if let Some(input) = terminal.input(None)? {
                break input;
            }
        };
        let earlier = picker.position();
        let action = match input {
            Event::Key(key) => actions::of(key).filter(|_| key.is_press()),
            Event::Mouse(mouse) => picker.point(mouse.kind, Position::new(mouse.column, mouse.row)),
            _ => None,
        };
        match action {
            Some(Action::Follow | actions::EVENT) => break,
            Some(Action::Quit | Action::Back) => return Ok(None),
            Some(Action::Go(way @ (Way::PageUp | Way::PageDown | Way::Left | Way::Right))) => {
                picker.preview.pan(way, 1)
            }
            Some(Action::Go(way)) => picker.list.select(way),
            Some(Action::Suspend) => terminal.suspend()?,
            Some(Action::Repaint) => terminal.repaint()?,
            _ => {}
        }
        if picker.position() != earlier {
            picker.preview.follow();
        }
    }
    let sample = offered()[picker.position()];
    terminal.draw(|frame| picker.draw(&Row::of(Tone::Busy, format!(" Compiling {}…", sample.name)), theme, frame))?;
    Ok(Some(sample))
}

impl Picker {
    fn position(&self) -> usize {
        self.list.selected.unwrap_or_default()
    }

    fn point(&mut self, kind: MouseEventKind, place: Position) -> Option<Action> {
        if kind == MouseEventKind::Down(MouseButton::Left) {
            return self.list.click(place).then_some(Action::Follow);
        }
        let way = Way::of_wheel(kind)?;
        if self.preview.area.contains(place) {
            self.preview.pan(way, 3);
            return None;
        }
        Some(Action::Go(way))
    }

    fn draw(&mut self, footer: &Row, theme: &Theme, frame: &mut Frame) {
        let (all, position) = (offered(), self.position());
        let height = all.len().min((usize::from(frame.area().height) / 2).saturating_sub(1));
        let [header, body, foot] = Layout::vertical([Length(1), Fill(1), Length(1)]).areas(frame.area());
        let [list, preview] =
            Layout::vertical([Length(height as u16 + 2), Fill(1)]).spacing(Spacing::Overlap(1)).areas(body);
        let name = Row::of(Tone::Key, " classwalk")
            .and(Tone::Faint, "  For your own program: classwalk Main.java, or -cp out Main");
        frame.render_widget(line(&name, theme), header);
        frame.render_widget(line(footer, theme), foot);

        let mut boxed = |area: Rect, title: &'static str| {
            let block = Block::bordered().merge_borders(MergeStrategy::Exact).border_style(theme.part(Part::Border));
            let block = block.title(Span::styled(title, theme.part(Part::Focus)));
            frame.render_widget(&block, area);
            block.inner(area)
        };
        let (list, preview) = (boxed(list, " Pick a sample "), boxed(preview, " What to watch for "));
        let manner = Manner { has_focus: true, is_log: false };
        let row =
            |index: usize| Row::of(Tone::Class, format!(" {:<18}", all[index].name)).and(Tone::Plain, all[index].title);
        self.list.selected = Some(position);
        self.list.draw(&Listing::new(all.len(), row).at(Some(position)), list, manner, theme, frame.buffer_mut());
        self.preview.draw(
            &description(all[position], preview.width).into(),
            preview,
            manner,
            theme,
            frame.buffer_mut(),
        );
        self.list.draw_bar(theme, frame.buffer_mut());
        self.preview.draw_bar(theme, frame.buffer_mut());
    }
}

fn offered() -> Vec<&'static Sample> {
    samples::all().iter().chain(samples::faults()).collect()
}

fn description(sample: &Sample, width: u16) -> Vec<Row> {
    let mut rows = Row::of(Tone::Strong, sample.summary).wrapped(usize::from(width) - 2);
    for unit in sample.units {
        for (path, text) in unit.sources {
            let file = SourceFile::new(path, text);
            rows.extend([Row::default(), Row::of(Tone::Loader, format!("{}/{path}", unit.name))]);
            rows.extend((0..file.length()).map(|index| file.row(index, false)));
        }
    }
    rows
}
