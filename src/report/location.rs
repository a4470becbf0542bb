//! Where a class lies, however a loader spells that.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

/// A folder, a jar, something inside a jar, or a module of the JDK's image.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Location {
    /// The file or folder, and then each entry within the one before.
    Path(PathBuf, Vec<String>),
    Module(String),
    /// A URL that only its loader can read.
    Other(String),
}

impl Location {
    /// A path or a URL, as a class's source or a loader has it. Spring Boot's for nested jars are understood.
    pub fn parse(text: &str) -> Location {
        if let Some(module) = text.strip_prefix("jrt:/") {
            return Location::Module(module.trim_end_matches('/').to_owned());
        }
        let url = text.strip_prefix("jar:").unwrap_or(text);
        let path = match url.split_once(':') {
            Some(("file", path)) => percent_decode_str(path).decode_utf8_lossy().into_owned(),
            Some(("nested", path)) => percent_decode_str(path).decode_utf8_lossy().replacen("/!", "!/", 1),
            _ if text.starts_with('/') => return Location::Path(Path::new(text).components().collect(), Vec::new()),
            _ => return Location::Other(text.to_owned()),
        };
        let mut parts = path.split("!/").map(|part| part.trim_end_matches(['/', '!']));
        let file = Path::new(parts.next().unwrap_or_default()).components().collect();
        Location::Path(file, parts.filter(|part| !part.is_empty()).map(str::to_owned).collect())
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Location::Path(file, inner) => {
                write!(formatter, "{}", file.display())?;
                inner.iter().try_for_each(|entry| write!(formatter, "!/{entry}"))
            }
            Location::Module(name) => write!(formatter, "jrt:/{name}"),
            Location::Other(url) => formatter.write_str(url),
        }
    }
}

/// The one spelling that all those of a place come to.
pub fn path_of(location: &str) -> String {
    Location::parse(location).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_of_a_place_comes_to_the_same() {
        for (spellings, place) in [
            (&["file:/my%20app/out/", "file:///my%20app/out", "/my app/./out"][..], "/my app/out"),
            (&["file:/a.jar", "jar:file:/a.jar!/"], "/a.jar"),
            (
                &["jar:file:/a.jar!/lib/b.jar!/", "jar:nested:/a.jar/!lib/b.jar!/", "nested:/a.jar/!lib/b.jar"],
                "/a.jar!/lib/b.jar",
            ),
            (
                &["jar:nested:/a.jar/!BOOT-INF/classes/!/", "file:/a.jar!/BOOT-INF/classes!/"],
                "/a.jar!/BOOT-INF/classes",
            ),
            (&["jrt:/java.sql", "jrt:/java.sql/"], "jrt:/java.sql"),
        ] {
            spellings
                .iter()
                .for_each(|spelling| assert_eq!(Location::parse(spelling).to_string(), place, "{spelling}"));
        }
    }
}
