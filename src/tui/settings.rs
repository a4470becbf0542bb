//! What the user has chosen for the screen: on the command line, else in the configuration folder.

use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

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
    theme: Option<String>,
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
        let file = folder.join("settings.toml");
        let stored: Stored = if file.exists() { read(&file)? } else { Stored::default() };
        let wants_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let name = theme.or(stored.theme.as_deref()).unwrap_or(if wants_colour { "dark" } else { "plain" });
        let theme = Theme::load(name, &folder.join("themes"))?;
        Ok(Settings { theme, source_path: [source_path, &stored.source_path].concat() })
    }
}

pub(super) fn read<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    let text = read_text(path).map_err(|cause| Error::Unreadable { path: path.to_owned(), cause })?;
    toml::from_str(&text).map_err(|error| Error::Mistake {
        path: path.to_owned(),
        line: text.bytes().take(error.span().unwrap_or_default().start).filter(|&byte| byte == b'\n').count() + 1,
        message: error.message().to_owned(),
    })
}
