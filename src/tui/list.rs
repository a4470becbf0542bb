//! Drawing a listing: scrolled, with the current row marked and the selected one lit.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Scrollbar, ScrollbarOrientation, ScrollbarState, StatefulWidget, Widget};

use super::keys::Way;
use super::theme::{Part, Theme};
use crate::debugger::{Listing, Row, Tone};

const SIDEWAYS: u16 = 8;

#[derive(Debug, Default, Clone, Copy)]
pub struct Scroll {
    pub selected: Option<usize>,
    /// Where the rows were last drawn.
    pub area: Rect,
    top: usize,
    left: u16,
    /// The user has scrolled, so the view stays where it is.
    is_held: bool,
    length: usize,
    /// The row that is kept in view while nothing is selected.
    anchor: Option<usize>,
    is_cut: bool,
}

/// How a listing is drawn.
#[derive(Clone, Copy)]
pub struct Manner {
    pub has_focus: bool,
    /// With no current row, the end is in view.
    pub is_log: bool,
}

impl Scroll {
    pub fn follow(&mut self) {
        (self.selected, self.left, self.is_held) = (None, 0, false);
    }

    pub fn is_scrolled_sideways(&self) -> bool {
        self.left > 0
    }

    pub fn has_more(&self) -> bool {
        self.top + self.height() < self.length
    }

    fn height(&self) -> usize {
        self.area.height.into()
    }

    fn moved(&self, from: usize, way: Way, rows: usize) -> usize {
        match way {
            Way::Up => from.saturating_sub(rows),
            Way::Down => from + rows,
            Way::PageUp => from.saturating_sub(self.height()),
            Way::PageDown => from + self.height(),
            Way::Top => 0,
            Way::Bottom => self.length,
            Way::Left | Way::Right => from,
        }
    }

    pub fn select(&mut self, way: Way) {
        if matches!(way, Way::Left | Way::Right) {
            return self.pan(way, 0);
        }
        let from = self.selected.or(self.anchor.filter(|_| !self.is_held));
        let row = self.moved(from.unwrap_or(self.top), way, from.map_or(0, |_| 1));
        (self.selected, self.is_held) = (Some(row.min(self.length.saturating_sub(1))), false);
    }

    pub fn jump_to(&mut self, row: usize) {
        (self.selected, self.left, self.is_held) = (Some(row), 0, false);
    }

    /// Moves the view, and not the selection.
    pub fn pan(&mut self, way: Way, rows: usize) {
        match way {
            Way::Left => self.left = self.left.saturating_sub(SIDEWAYS),
            Way::Right => {
                self.left = self.left.saturating_add(if self.is_cut || self.left == 0 { SIDEWAYS } else { 0 })
            }
            _ => (self.top, self.is_held) = (self.moved(self.top, way, rows), true),
        }
    }

    /// True if the row was selected already.
    pub fn click(&mut self, place: Position) -> bool {
        let row = self.area.contains(place).then(|| self.top + usize::from(place.y - self.area.y));
        let Some(row) = row.filter(|&row| row < self.length) else { return false };
        self.is_held = true;
        self.selected.replace(row) == Some(row)
    }

    /// The first column is for the mark of the current row.
    pub fn draw(&mut self, listing: &Listing, area: Rect, manner: Manner, theme: &Theme, buffer: &mut Buffer) {
        let last = listing.length.checked_sub(1);
        (self.area, self.length, self.is_cut) = (area, listing.length, false);
        self.anchor = listing.current.or(last.filter(|_| manner.is_log));
        self.selected = self.selected.min(last);
        self.bring_into_view();
        for (index, place) in (self.top..).zip(area.rows()) {
            let Some(row) = listing.get(index) else { break };
            let (line, text) =
                (line(&row, theme), Rect { x: place.x + 1, width: place.width.saturating_sub(1), ..place });
            let is_cut = line.width() > usize::from(self.left) + usize::from(text.width);
            Paragraph::new(line).scroll((0, self.left)).render(text, buffer);
            if is_cut {
                self.is_cut = true;
                buffer.set_string(place.right().saturating_sub(1), place.y, "…", theme.tone(Tone::Faint));
            }
            if listing.current == Some(index) {
                buffer.set_string(place.x, place.y, "▶", theme.tone(Tone::Busy));
                buffer.set_style(place, theme.part(Part::Current));
            }
            if manner.has_focus && self.selected == Some(index) {
                buffer.set_style(place, theme.part(Part::Selected));
            }
        }
    }

    /// On the border to the right of the rows.
    pub fn draw_bar(&self, theme: &Theme, buffer: &mut Buffer) {
        let Some(hidden @ 1..) = self.length.checked_sub(self.height()) else { return };
        let bar = Scrollbar::new(ScrollbarOrientation::VerticalRight).begin_symbol(None).end_symbol(None);
        let bar = bar.track_symbol(None).thumb_symbol("┃").thumb_style(theme.part(Part::Focus));
        let mut state = ScrollbarState::new(hidden + 1).position(self.top).viewport_content_length(self.height());
        bar.render(Rect { width: self.area.width + 1, ..self.area }, buffer, &mut state);
    }

    /// A row that is near comes in with a margin, and one that is far comes to the middle.
    fn bring_into_view(&mut self) {
        let height = self.height();
        match self.selected.or(self.anchor) {
            _ if self.is_held || height == 0 => {}
            None => self.top = 0,
            Some(row) if self.top == 0 && row + usize::from(height > 4) < height => {}
            Some(row) if row + 1 < self.top || row > self.top + height => self.top = row.saturating_sub(height / 2),
            Some(row) => {
                let margin = ((height - 1) / 3).min(3);
                self.top = self.top.min(row.saturating_sub(margin)).max((row + margin + 1).saturating_sub(height));
            }
        }
        self.top = self.top.min(self.length.saturating_sub(height));
    }
}

pub fn line(row: &Row, theme: &Theme) -> Line<'static> {
    Line::from_iter(row.pieces().map(|(tone, text)| Span::styled(text.to_owned(), theme.tone(tone))))
}
