//! Themes: TOML files that give a style to each tone of text and each part of the screen.

use std::collections::HashMap;

use ratatui::style::{Color, Modifier, Style};
use serde::Deserialize;

use crate::debugger::Tone;

const BUILT_IN: [(&str, &str); 2] =
    [("dark", include_str!("../../themes/dark.toml")), ("light", include_str!("../../themes/light.toml"))];

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Theme {
    text: HashMap<Tone, Look>,
    screen: HashMap<Part, Look>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Border,
    Title,
    Focus,
    /// The row at which the program is.
    Current,
    Selected,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the theme {name} is neither `dark`, `light` nor a file that can be read: {cause}")]
    Unreadable { name: String, cause: std::io::Error },
    #[error("{name} is not a theme: {cause}")]
    Malformed { name: String, cause: toml::de::Error },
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
    /// A built-in theme's name, or a file's. With none, it is the dark one, unless `NO_COLOR` is set.
    pub fn load(name: Option<&str>) -> Result<Theme, Error> {
        if name.is_none() && std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) {
            return Ok(Theme::without_colour());
        }
        let name = name.unwrap_or(BUILT_IN[0].0).to_owned();
        let text = match BUILT_IN.iter().find(|(built_in, _)| *built_in == name) {
            Some((_, text)) => (*text).to_owned(),
            None => std::fs::read_to_string(&name).map_err(|cause| Error::Unreadable { name: name.clone(), cause })?,
        };
        toml::from_str(&text).map_err(|cause| Error::Malformed { name, cause })
    }

    fn without_colour() -> Theme {
        let (bold, dim) = (Look { bold: true, ..Look::default() }, Look { dim: true, ..Look::default() });
        Theme {
            text: HashMap::from([
                (Tone::Faint, dim),
                (Tone::Comment, dim),
                (Tone::Key, bold),
                (Tone::Strong, bold),
                (Tone::Failed, bold),
            ]),
            screen: HashMap::from([(Part::Focus, bold), (Part::Current, bold)]),
        }
    }

    pub fn tone(&self, tone: Tone) -> Style {
        self.text.get(&tone).map_or_default(Look::style)
    }

    /// A selection shows even in a theme that says nothing of it.
    pub fn part(&self, part: Part) -> Style {
        let fallback = if part == Part::Selected { Style::new().reversed() } else { Style::new() };
        self.screen.get(&part).map_or(fallback, Look::style)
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
