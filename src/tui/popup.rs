//! A box of text in front of the panes.

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::Length;
use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;
use ratatui::widgets::{Block, Clear, Widget};

use super::list::{Manner, Scroll, line};
use super::theme::{Part, Theme};
use crate::debugger::{Listing, Row};
use crate::report::words;

pub struct Popup {
    title: String,
    rows: Vec<Row>,
    /// The width to which `lines` has wrapped the rows.
    width: u16,
    lines: Vec<Row>,
    pub scroll: Scroll,
}

impl Popup {
    pub fn new(title: &str, rows: Vec<Row>) -> Popup {
        Popup { title: title.to_owned(), rows, width: 0, lines: Vec::new(), scroll: Scroll::default() }
    }

    pub fn draw(&mut self, room: Rect, theme: &Theme, buffer: &mut Buffer) {
        let width = room.width.min(124);
        if std::mem::replace(&mut self.width, width) != width {
            self.lines = self.rows.iter().flat_map(|row| row.wrapped(usize::from(width) - 4)).collect();
        }
        let longest = self.lines.iter().take(1000).map(|row| line(row, theme).width()).max().unwrap_or_default();
        let height = (self.lines.len() + 2).min(room.height.into()) as u16;
        let area = room.centered(Length((longest as u16 + 4).clamp(40, width)), Length(height));
        Clear.render(area, buffer);
        let title = Span::styled(words::printable(format!(" {} ", self.title)), theme.part(Part::Focus).reversed());
        Block::bordered().border_style(theme.part(Part::Focus)).title(title).render(area, buffer);
        let listing = Listing::new(self.lines.len(), |index| self.lines[index].clone());
        let manner = Manner { has_focus: true, is_log: false };
        self.scroll.draw(&listing, area.inner(Margin::new(1, 1)), manner, theme, buffer);
        self.scroll.draw_bar(theme, buffer);
    }
}
