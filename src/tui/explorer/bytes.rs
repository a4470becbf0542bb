//! The hex pane.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use crate::classfile::Span;
use crate::debugger::Tone;
use crate::explorer::tree::Tree;
use crate::tui::Theme;
use crate::tui::keys::Way;
use crate::tui::theme::Part;

/// The columns of a row's offset.
const MARGIN: u16 = 7;

#[derive(Debug, Default, Clone, Copy)]
pub struct Cursor {
    /// The byte that was chosen here. Without one, it is the first of the selected node.
    pub offset: Option<u32>,
    top: u32,
    /// The user has scrolled, so the view stays where it is.
    is_held: bool,
    area: Rect,
}

/// The width that a row of so many bytes takes.
pub const fn width_for(bytes: u16) -> u16 {
    MARGIN + 4 * bytes + 2
}

impl Cursor {
    /// The view follows the selected node again.
    pub fn release(&mut self) {
        (self.offset, self.is_held) = (None, false);
    }

    fn per_row(&self) -> u32 {
        [32, 16].into_iter().find(|&bytes| width_for(bytes) <= self.area.width).unwrap_or(8).into()
    }

    pub fn moved(&self, from: u32, way: Way) -> u32 {
        let page = self.per_row() * u32::from(self.area.height);
        match way {
            Way::Left => from.saturating_sub(1),
            Way::Right => from + 1,
            Way::Up => from.checked_sub(self.per_row()).unwrap_or(from),
            Way::Down => from + self.per_row(),
            Way::PageUp => from.saturating_sub(page),
            Way::PageDown => from + page,
            Way::Top => 0,
            Way::Bottom => u32::MAX,
        }
    }

    pub fn pan(&mut self, way: Way) {
        self.top = self.top.saturating_add_signed(if way == Way::Up { -2 } else { i32::from(way == Way::Down) * 2 });
        self.is_held = true;
    }

    /// The byte at a place on the screen, be it in hex or as a character.
    pub fn byte_at(&self, place: Position) -> Option<u32> {
        let column = u32::from(place.x.checked_sub(self.area.x + MARGIN).filter(|_| self.area.contains(place))?);
        let column = column.checked_sub(3 * self.per_row() + 2).unwrap_or(column / 3);
        (column < self.per_row()).then(|| (self.top + u32::from(place.y - self.area.y)) * self.per_row() + column)
    }

    pub fn draw(&mut self, tree: &Tree, lit: Span, area: Rect, has_focus: bool, theme: &Theme, buffer: &mut Buffer) {
        self.area = area;
        let (per_row, height, bytes) = (self.per_row(), u32::from(area.height), tree.bytes());
        let chosen = self.offset.unwrap_or(lit.start);
        let [first, last] =
            [chosen, self.offset.unwrap_or(lit.end.saturating_sub(1)).max(chosen)].map(|at| at / per_row);
        if !self.is_held && (first < self.top || last >= self.top + height) {
            let spare = height.saturating_sub(last - first + 1);
            self.top = first.saturating_sub(if (self.top + height..self.top + height + 2).contains(&last) {
                spare
            } else {
                spare / 3
            });
        }
        self.top = self.top.min((bytes.len() as u32).div_ceil(per_row).saturating_sub(height));
        for (row, place) in
            (self.top..).zip(area.rows()).take_while(|(row, _)| ((row * per_row) as usize) < bytes.len())
        {
            let mut put = |column: u32, text: &str, style| {
                let room = usize::from(place.width).saturating_sub(column as usize);
                (room > 0).then(|| buffer.set_stringn(place.x + column as u16, place.y, text, room, style));
            };
            put(1, &format!("{:06x}", row * per_row), theme.tone(Tone::Faint));
            for (column, offset) in (0..per_row).map(|column| (column, row * per_row + column)) {
                let Some(&byte) = bytes.get(offset as usize) else { break };
                let is_bad = !tree.faults_in(Span { start: offset, end: offset + 1 }).is_empty();
                let is_lit = (lit.start..lit.end).contains(&offset);
                let mut style = theme.tone(if is_bad {
                    Tone::Failed
                } else if is_lit {
                    Tone::Strong
                } else {
                    Tone::Faint
                });
                style = if is_lit { style.patch(theme.part(Part::Selected)) } else { style };
                let gap = if is_lit && offset > lit.start && column > 0 { style } else { theme.tone(Tone::Failed) };
                style = if has_focus && offset == chosen {
                    style.patch(theme.part(Part::Focus)).reversed().underlined()
                } else {
                    style
                };
                let hex = u32::from(MARGIN) + 3 * column;
                put(hex, if is_bad { "!" } else { " " }, gap);
                put(hex + 1, &format!("{byte:02X}"), style);
                let letter = if matches!(byte, b' '..=b'~') { char::from(byte) } else { '·' };
                put(u32::from(MARGIN) + 3 * per_row + 2 + column, letter.encode_utf8(&mut [0; 4]), style);
            }
        }
    }
}
