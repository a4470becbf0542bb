use std::io;
use std::path::PathBuf;

use super::Jdk;

const HOW_TO_GET_ONE: &str = "Install one with your package manager (`apt install default-jdk`, \
    `brew install openjdk@25`) or from https://adoptium.net, or name one with --java-home DIR.";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {path:?}: {cause}")]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{path:?} is not a jar: {cause}")]
    BadJar { path: PathBuf, cause: &'static str },
    #[error("{path:?} is not a Java run-time image: {cause}")]
    BadImage { path: PathBuf, cause: &'static str },
    #[error("cannot read {entry:?} in {path:?}: {cause}")]
    BadEntry { path: PathBuf, entry: String, cause: io::Error },
    #[error("{home:?} is not a JDK: {cause}")]
    NotAJdk { home: PathBuf, cause: &'static str },
    #[error(
        "{home:?} is JDK {version}, and classwalk runs on JDK {} to {}. Name another with --java-home DIR.",
        Jdk::VERSIONS.start(),
        Jdk::VERSIONS.end()
    )]
    UnsupportedVersion { home: PathBuf, version: u32 },
    /// The JDK that an option or an environment variable names cannot be used.
    #[error("{setting}: {cause}")]
    WrongSetting { setting: &'static str, cause: Box<Error> },
    #[error(
        "no JDK from {} to {} was found. Looked at:\n  {}\n{HOW_TO_GET_ONE}",
        Jdk::VERSIONS.start(),
        Jdk::VERSIONS.end(),
        looked.join("\n  ")
    )]
    NoJdk { looked: Vec<String> },
}
