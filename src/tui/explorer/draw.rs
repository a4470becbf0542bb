//! Drawing the explorer.

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length, Percentage};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::symbols::merge::MergeStrategy;
use ratatui::text::Span;
use ratatui::widgets::{Block, Clear, Widget};

use super::actions::BINDINGS;
use super::{Explorer, Pane, bytes, rows};
use crate::debugger::{Listing, Row, Tone};
use crate::explorer::describe;
use crate::explorer::text::{counted, dotted, visible};
use crate::report::words::ending;
use crate::tui::keys::{self, hint_row};
use crate::tui::layout::{columns, rows as stacked};
use crate::tui::list::{Manner, Scroll, line};
use crate::tui::prompt::draw_input;
use crate::tui::theme::Part;

/// From this width on, the list of classes is always in view.
const ROOM_FOR_CLASSES: u16 = 110;
/// From this width on, the bytes are beside the tree and not below it.
const ROOM_FOR_BYTES: u16 = 150;

impl Explorer<'_> {
    pub fn draw(&mut self, frame: &mut Frame) {
        let [header, body, footer] = Layout::vertical([Length(1), Fill(1), Length(1)]).areas(frame.area());
        let (buffer, theme, focus) = (frame.buffer_mut(), self.theme, self.place.focus);
        self.draw_header(header, buffer);
        self.areas = self.arrange(body);
        // The border of the focus comes last, as neighbours share them.
        self.areas.sort_by_key(|&(pane, _)| pane == focus);
        for &(pane, area) in &self.areas {
            let part = if pane == focus { Part::Focus } else { Part::Border };
            Block::bordered().merge_borders(MergeStrategy::Exact).border_style(theme.part(part)).render(area, buffer);
        }
        for (pane, area) in self.areas.clone() {
            let inner = area.inner(Margin::new(1, 1));
            let title = self.draw_pane(pane, inner, buffer);
            let style = if pane == focus { theme.part(Part::Focus).reversed() } else { theme.part(Part::Title).bold() };
            let title = Span::styled(
                format!(" {} ", ending(&visible(&title), usize::from(inner.width).saturating_sub(2))),
                style,
            );
            let place = Rect { y: area.y, height: 1, width: (title.width() as u16).min(inner.width), ..inner };
            Clear.render(place, buffer);
            title.render(place, buffer);
        }
        if let Some(popup) = &mut self.popup {
            popup.draw(body, theme, buffer);
        }
        let foot = match (&self.search, &self.message) {
            (Some(search), _) => {
                return draw_input(&format!("{}> ", search.sought.name()), &search.input, footer, theme, frame);
            }
            _ if self.popup.is_some() => hint_row(&[("j k", "scroll"), ("Esc", "close")]),
            (None, Some(message)) => Row::of(Tone::Plain, " ").then(message.clone()),
            (None, None) => {
                let is_in_code = self.place.page.as_ref().is_some_and(|page| page.code.is_some());
                hint_row(&keys::hints(BINDINGS, footer.width, if is_in_code { &["d"] } else { &[] }))
            }
        };
        line(&foot, theme).render(footer, buffer);
    }

    fn draw_header(&self, area: Rect, buffer: &mut Buffer) {
        let tab = Span::styled(" Inspect ", self.theme.part(Part::Focus).reversed());
        let [start, rest] = Layout::horizontal([Length(tab.width() as u16), Fill(1)]).spacing(1).areas(area);
        tab.render(start, buffer);
        let Some(page) = &self.place.page else { return };
        let size = format!(" · {} ", counted(page.tree.bytes().len(), "byte"));
        let damage = page.tree.faults.first().map_or_default(|fault| format!("· damaged at byte {} ", fault.offset));
        let place =
            ending(&visible(&page.class.place()), usize::from(rest.width).saturating_sub(size.len() + damage.len()));
        let facts = Row::of(Tone::Strong, place).and(Tone::Faint, size).and(Tone::Failed, damage);
        line(&facts, self.theme).right_aligned().render(rest, buffer);
    }

    fn arrange(&self, body: Rect) -> Vec<(Pane, Rect)> {
        let (focus, count) = (self.place.focus, self.panes().len());
        if self.is_zoomed {
            return vec![(focus, body)];
        }
        let (mut areas, mut rest) = (Vec::new(), body);
        if focus == Pane::Classes || (body.width >= ROOM_FOR_CLASSES && self.catalog.classes.len() > 1) {
            let width = if focus == Pane::Classes && body.width < ROOM_FOR_CLASSES {
                Percentage(55)
            } else {
                Length((body.width / 4).min(56))
            };
            let [classes, others] = columns(body, [width, Fill(1)]);
            (areas, rest) = (vec![(Pane::Classes, classes)], others);
        }
        if count > 2 && (rest.width > 60 || focus != Pane::Classes) {
            let tall = |pane, usual: u16| Length(if focus == pane { usual.max(body.height / 3 + 2) } else { usual });
            let [others, hex] = match body.width {
                ..ROOM_FOR_BYTES => stacked(rest, [Fill(1), tall(Pane::Bytes, (body.height / 6 + 1).max(4))]),
                ROOM_FOR_BYTES..220 => columns(rest, [Fill(1), Length(bytes::width_for(8) + 2)]),
                _ => columns(rest, [Fill(1), Length(bytes::width_for(16) + 2)]),
            };
            let [main, details] = stacked(others, [Fill(1), tall(Pane::Details, body.height / 5 + 2)]);
            areas.extend([(Pane::Details, details), (Pane::Bytes, hex)]);
            rest = main;
        }
        areas.push((Pane::Main, rest));
        areas
    }

    /// Gives the pane's title.
    fn draw_pane(&mut self, pane: Pane, area: Rect, buffer: &mut Buffer) -> String {
        let (theme, focus, open) = (self.theme, self.place.focus, self.open_position());
        let mut drawn = |mut scroll: Scroll, listing: Listing| {
            // The bytes and the details are about the selected node, so that stays lit.
            let has_focus = pane == focus || (pane == Pane::Main && focus != Pane::Classes);
            scroll.draw(&listing, area, Manner { has_focus, is_log: false }, theme, buffer);
            if pane == focus {
                scroll.draw_bar(theme, buffer);
            }
            scroll
        };
        match (pane, &self.place.results, &mut self.place.page) {
            (Pane::Classes, ..) => {
                self.classes.scroll = drawn(self.classes.scroll, self.classes.listing(open, area.width.into()));
                format!("Classes: {}", self.catalog.classes.len())
            }
            (_, Some(results), _) => {
                let mut results = results.borrow_mut();
                results.scroll = drawn(results.scroll, results.listing(area.width.into()));
                results.title()
            }
            (_, _, None) => {
                drawn(Scroll::default(), Listing::remark("Choose a class, or press /."));
                "Tree".to_owned()
            }
            (Pane::Main, _, Some(page)) => match page.code.clone() {
                Some((code, scroll)) => {
                    *page.front() = drawn(scroll, rows::code(page, &code, scroll.selected.unwrap_or_default()));
                    let method = page.tree.node(code.code).member().map_or_default(describe::label);
                    format!("Code: {}.{method}", page.class.simple_name())
                }
                None => {
                    page.scroll = drawn(page.scroll, rows::tree(page));
                    format!("Tree: {}", dotted(&page.class.name))
                }
            },
            (Pane::Details, _, Some(page)) => {
                let details = rows::details(page, usize::from(area.width).saturating_sub(1));
                self.details = drawn(self.details, Listing::of(details, |(row, _)| row.clone()));
                let node = page.selected();
                let path = Vec::from_iter(
                    std::iter::once(node).chain(node.ancestors()).take_while(|it| it.parent().is_some()),
                );
                let path = Vec::from_iter(path.into_iter().rev().map(describe::label)).join(" › ");
                if path.is_empty() { "Details".to_owned() } else { path }
            }
            (Pane::Bytes, _, Some(page)) => {
                let span = page.selected().span();
                // To light the whole file would say nothing.
                let lit = if page.selected().parent().is_some() { span } else { Default::default() };
                page.cursor.draw(&page.tree, lit, area, focus == pane, theme, buffer);
                format!("Bytes: {} at {1} ({1:#x})", span.end - span.start, span.start)
            }
        }
    }
}
