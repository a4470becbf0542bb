//! The line at the foot of the screen on which one types.

use ratatui::Frame;
use ratatui::crossterm::event::{Event, KeyEvent};
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Span;
use ratatui::widgets::Paragraph;
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::keys::name_of;
use super::theme::Theme;
use crate::debugger::command::{COMMANDS, Syntax};
use crate::debugger::{Row, Session, Tone};

pub struct Prompt {
    pub purpose: Purpose,
    input: Input,
    /// How far back in the history the text is from.
    recalled: usize,
    /// What Tab goes round, once it has been pressed.
    completions: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Purpose {
    Command,
    /// It takes effect as it is typed, so Esc has to bring the earlier one back.
    Filter {
        earlier: String,
    },
    /// The classes that it matches are listed as it is typed.
    Find,
    /// For the program to read later.
    Input,
    /// For the program, which is waiting for it.
    Answer,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Editing,
    Entered,
    Cancelled,
    EndOfFile,
}

impl Prompt {
    pub fn new(purpose: Purpose, text: &str) -> Prompt {
        Prompt { purpose, input: text.into(), recalled: 0, completions: Vec::new() }
    }

    pub fn text(&self) -> &str {
        self.input.value()
    }

    pub fn press(&mut self, key: KeyEvent, history: &[String], session: &Session) -> Outcome {
        let (name, is_command) = (name_of(key), self.purpose == Purpose::Command);
        let completions = std::mem::take(&mut self.completions);
        match name.as_str() {
            "Enter" | "Ctrl-j" => return Outcome::Entered,
            "Esc" | "Ctrl-c" => return Outcome::Cancelled,
            "Ctrl-d" if self.text().is_empty() => return Outcome::EndOfFile,
            "Up" | "Down" if is_command => {
                self.recalled =
                    self.recalled.saturating_add_signed(if name == "Up" { 1 } else { -1 }).min(history.len());
                self.input = history.get(history.len() - self.recalled).cloned().unwrap_or_default().into();
            }
            "Tab" if is_command => self.complete(completions, session),
            _ => _ = self.input.handle_event(&Event::Key(key)),
        }
        Outcome::Editing
    }

    fn complete(&mut self, mut completions: Vec<String>, session: &Session) {
        if completions.is_empty() {
            completions = session.completions(self.text());
        } else {
            completions.rotate_left(1);
        }
        if let Some(first) = completions.first() {
            let kept = self.text().trim_end_matches(|c| c != ' ');
            self.input = format!("{kept}{first}").into();
        }
        self.completions = completions;
    }

    /// What to say above the prompt.
    pub fn advice(&self) -> Option<Row> {
        let listed = |words: Vec<&str>| Row::of(Tone::Faint, words.join("  "));
        let first_word = self.text().split_whitespace().next().unwrap_or_default();
        Some(match self.purpose {
            Purpose::Command if self.completions.len() > 1 => {
                listed(self.completions.iter().take(60).map(String::as_str).collect())
            }
            Purpose::Command if let (Ok(syntax), true) = (Syntax::find(first_word), self.text().contains(' ')) => {
                Row::of(Tone::Faint, syntax.usage())
            }
            Purpose::Command => {
                listed(COMMANDS.iter().map(|it| it.name).filter(|name| name.starts_with(first_word)).collect())
            }
            Purpose::Filter { .. } if !self.text().is_empty() => return None,
            Purpose::Filter { .. } => Row::of(
                Tone::Faint,
                "Type part of a class's name, or a pattern such as com.acme.*. Enter alone shows all again.",
            ),
            Purpose::Find => return None,
            Purpose::Input => Row::of(Tone::Faint, "Enter gives the program the line, and Ctrl-D ends its input."),
            Purpose::Answer => Row::of(Tone::Strong, "The program is waiting for input. ")
                .and(Tone::Faint, "Enter gives it the line, Ctrl-D ends its input, and Esc pauses."),
        })
    }

    pub fn draw(&self, area: Rect, theme: &Theme, frame: &mut Frame) {
        let label = match self.purpose {
            Purpose::Command => ":",
            Purpose::Filter { .. } => "/",
            Purpose::Find => "find> ",
            Purpose::Input | Purpose::Answer => "input> ",
        };
        draw_input(label, &self.input, area, theme, frame);
    }
}

pub fn draw_input(label: &str, input: &Input, area: Rect, theme: &Theme, frame: &mut Frame) {
    let [start, rest] = Layout::horizontal([Length(label.len() as u16), Fill(1)]).areas(area);
    let hidden = input.visual_scroll(usize::from(rest.width) - 1);
    frame.render_widget(Span::styled(label, theme.tone(Tone::Key)), start);
    frame.render_widget(Paragraph::new(input.value()).scroll((0, hidden as u16)), rest);
    frame.set_cursor_position((rest.x + input.visual_cursor().saturating_sub(hidden) as u16, rest.y));
}
