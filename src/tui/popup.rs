//! An answer, or the help, in a box over the panes.

use std::rc::Rc;

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::Length;
use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;
use ratatui::widgets::{Block, Clear, Widget};

use super::keys::Way;
use super::list::{Manner, Scroll, line};
use super::theme::{Part, Theme};
use crate::debugger::{Link, Listing, Row};
use crate::report::words;

const WIDEST: u16 = 150;

/// A longer answer is a list, whose rows are cut short and not wrapped.
const MOST_WRAPPED: usize = 2000;

#[derive(Clone)]
pub struct Popup {
    title: String,
    pub rows: Rc<[Row]>,
    /// It has all the room, and a line for each row.
    is_list: bool,
    /// The width to which `lines` has wrapped the rows.
    width: u16,
    lines: Rc<[Row]>,
    pub scroll: Scroll,
}

impl Popup {
    pub fn new(title: &str, rows: Vec<Row>) -> Popup {
        let (is_list, rows) = (rows.len() > MOST_WRAPPED, Rc::<[Row]>::from(rows));
        Popup { title: title.to_owned(), lines: rows.clone(), rows, is_list, width: 0, scroll: Scroll::default() }
    }

    /// With the first row selected.
    pub fn list(title: &str, rows: Vec<Row>) -> Popup {
        let mut popup = Popup { is_list: true, ..Popup::new(title, rows) };
        popup.scroll.selected = Some(0);
        popup
    }

    pub fn selected(&self) -> Option<&Row> {
        self.lines.get(self.scroll.selected?)
    }

    /// Whether there is anything to select.
    pub fn has_links(&self) -> bool {
        self.rows.iter().any(|row| row.link.is_some() || row.when.is_some())
    }

    pub fn go(&mut self, way: Way) {
        if self.has_links() { self.scroll.select(way) } else { self.scroll.pan(way, 1) }
    }

    pub fn draw(&mut self, room: Rect, theme: &Theme, buffer: &mut Buffer) {
        let mut size = Rect { width: room.width.min(WIDEST), ..room };
        if !self.is_list {
            let earlier = std::mem::replace(&mut self.width, size.width);
            if earlier != size.width {
                self.lines = Row::set_out(&self.rows, usize::from(size.width) - 4).into();
            }
            if earlier == 0 {
                // The first link of a chain is the likeliest place to go to, if it is in view.
                let mut first = self.lines.iter().take(usize::from(size.height) / 2);
                self.scroll.selected = first.position(|row| matches!(row.link, Some(Link::Event(_))));
            }
            let longest = self.lines.iter().map(|row| line(row, theme).width()).chain([self.title.len()]).max();
            size.width = (longest.unwrap_or_default() + 4).clamp(40, size.width.into()) as u16;
            // A sliver of the panes on each side would only be clutter.
            size.width = if size.width + 16 > room.width { room.width } else { size.width };
            size.height = (self.lines.len() + 2).min(room.height.into()) as u16;
        }
        let area = room.centered(Length(size.width), Length(size.height));
        Clear.render(area, buffer);
        let title = Span::styled(words::printable(format!(" {} ", self.title)), theme.part(Part::Focus).reversed());
        Block::bordered().border_style(theme.part(Part::Focus)).title(title).render(area, buffer);
        let listing = Listing::new(self.lines.len(), |index| self.lines[index].clone());
        let is_fitted = self.is_list && !self.scroll.is_scrolled_sideways();
        let listing = if is_fitted { listing.fitted(usize::from(area.width) - 3) } else { listing };
        let manner = Manner { has_focus: true, is_log: false };
        self.scroll.draw(&listing, area.inner(Margin::new(1, 1)), manner, theme, buffer);
        self.scroll.draw_bar(theme, buffer);
    }
}
