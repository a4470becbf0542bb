//! What the user has chosen for the screen: on the command line, else in the configuration folder.

use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use super::theme::Theme;
use crate::launch::read_text;
use crate::report::words::printable;

pub struct Settings {
    pub theme: Theme,
    pub source_path: Vec<PathBuf>,
}

/// `settings.toml`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Stored {
    theme: Option<Spanned<String>>,
    source_path: Vec<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {cause}", printable(path.display().to_string()))]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{}, line {line}: {}", printable(path.display().to_string()), printable(message.clone()))]
    Mistake { path: PathBuf, line: usize, message: String },
    #[error("there is no theme {name:?}: it is no file, not in {folder:?}, and none of {built_in}")]
    NoTheme { name: String, folder: PathBuf, built_in: String },
}

impl Settings {
    pub fn load(theme: Option<&str>, source_path: &[PathBuf]) -> Result<Settings, Error> {
        let folder = dirs::config_dir().unwrap_or_default().join("classwalk");
        let (path, themes) = (folder.join("settings.toml"), folder.join("themes"));
        let file = if path.exists() { TomlFile::read(&path)? } else { TomlFile { path, text: String::new() } };
        let stored: Stored = file.parse()?;
        let wants_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let theme = match (theme, stored.theme) {
            (None, Some(name)) => Theme::load(name.get_ref(), &themes).map_err(|error| match error {
                Error::NoTheme { .. } => file.mistake(name.span().start, error.to_string()),
                other => other,
            }),
            _ => Theme::load(theme.unwrap_or(if wants_colour { "dark" } else { "plain" }), &themes),
        };
        Ok(Settings { theme: theme?, source_path: [source_path, &stored.source_path].concat() })
    }
}

pub(super) struct TomlFile {
    path: PathBuf,
    text: String,
}

impl TomlFile {
    pub fn read(path: &Path) -> Result<TomlFile, Error> {
        let text = read_text(path).map_err(|cause| Error::Unreadable { path: path.to_owned(), cause })?;
        Ok(TomlFile { path: path.to_owned(), text })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        toml::from_str(&self.text)
            .map_err(|error| self.mistake(error.span().unwrap_or_default().start, error.message().to_owned()))
    }

    fn mistake(&self, offset: usize, message: String) -> Error {
        let line = self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        Error::Mistake { path: self.path.clone(), line, message }
    }
}
