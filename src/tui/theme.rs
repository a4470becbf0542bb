//! Themes: TOML files that give a style to each tone of text and each part of the screen.

use std::collections::HashMap;
use std::path::Path;

use ratatui::style::{Color, Modifier, Style};
use serde::Deserialize;

use super::settings::{Error, TomlFile};
use crate::debugger::Tone;

macro_rules! embedded {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../themes/", $name, ".toml")))),*] };
}
const BUILT_IN: [(&str, &str); 6] = embedded!["dark", "light", "high-contrast", "16-colours", "paper", "plain"];

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Theme {
    /// The built-in theme that has what this one leaves out.
    #[serde(deserialize_with = "base")]
    inherits: Option<Box<Theme>>,
    text: HashMap<Tone, Look>,
    screen: HashMap<Part, Look>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    /// Whatever has no colour of its own.
    Background,
    Border,
    Title,
    Focus,
    /// The row at which the program is.
    Current,
    Selected,
}

#[derive(Debug, Default, Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Look {
    #[serde(deserialize_with = "colour")]
    fg: Option<Color>,
    #[serde(deserialize_with = "colour")]
    bg: Option<Color>,
    bold: bool,
    dim: bool,
    italic: bool,
    underlined: bool,
    reversed: bool,
}

impl Theme {
    /// One of the user's, a built-in one, or a file.
    pub(super) fn load(name: &str, folder: &Path) -> Result<Theme, Error> {
        let own = folder.join(format!("{name}.toml"));
        match Theme::built_in(name) {
            _ if own.exists() => TomlFile::read(&own)?.parse(),
            Some(theme) => Ok(theme),
            None if Path::new(name).exists() => TomlFile::read(Path::new(name))?.parse(),
            None => {
                Err(Error::NoTheme { name: name.to_owned(), folder: folder.to_owned(), built_in: built_in_names() })
            }
        }
    }

    fn built_in(name: &str) -> Option<Theme> {
        let (_, text) = BUILT_IN.iter().find(|(built_in, _)| *built_in == name)?;
        Some(toml::from_str(text).expect("a built-in theme is well formed"))
    }

    fn look(&self, of: impl Fn(&Theme) -> Option<&Look>) -> Option<Style> {
        of(self).or_else(|| of(self.inherits.as_ref()?)).map(Look::style)
    }

    pub fn tone(&self, tone: Tone) -> Style {
        self.look(|theme| theme.text.get(&tone)).unwrap_or_default()
    }

    /// A selection shows even in a theme that says nothing of it.
    pub fn part(&self, part: Part) -> Style {
        let fallback = if part == Part::Selected { Style::new().reversed() } else { Style::new() };
        self.look(|theme| theme.screen.get(&part)).unwrap_or(fallback)
    }
}

impl Look {
    fn style(&self) -> Style {
        let modifiers = [
            (self.bold, Modifier::BOLD),
            (self.dim, Modifier::DIM),
            (self.italic, Modifier::ITALIC),
            (self.underlined, Modifier::UNDERLINED),
            (self.reversed, Modifier::REVERSED),
        ];
        let add_modifier = modifiers.into_iter().filter(|(is_on, _)| *is_on).map(|(_, modifier)| modifier).collect();
        Style { fg: self.fg, bg: self.bg, add_modifier, ..Style::new() }
    }
}

fn colour<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Color>, D::Error> {
    let text = String::deserialize(deserializer)?;
    text.parse().map(Some).map_err(|_| serde::de::Error::custom(format!("`{text}` is not a colour")))
}

fn base<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Box<Theme>>, D::Error> {
    let name = String::deserialize(deserializer)?;
    let unknown = || serde::de::Error::custom(format!("`{name}` is none of {}", built_in_names()));
    Ok(Some(Box::new(Theme::built_in(&name).ok_or_else(unknown)?)))
}

fn built_in_names() -> String {
    BUILT_IN.map(|(name, _)| name).join(", ")
}
