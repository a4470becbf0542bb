//! The look that `java` takes into a jar before any Java code runs. It refuses one without saying why, so we add that.

use std::path::Path;

use super::Error;
use crate::classpath::{Headers, Jar, MANIFEST};

/// The error is a line of our own on the cause, or empty where the cause is plain.
pub fn headers(path: &str) -> Result<Headers, String> {
    let jar = Jar::open(Path::new(path)).map_err(|_| String::new())?;
    let headers = jar.headers().ok_or_else(|| format!("classwalk: {path} has no {MANIFEST} that can be read\n"))?;
    match headers.malformed() {
        Some(line) => {
            Err(format!("classwalk: in the manifest of {path}, \"{line:.80}\" lacks the form \"Name: value\"\n"))
        }
        None => Ok(headers),
    }
}

/// For `-jar`.
pub fn main_headers(path: &str, notes: &mut Vec<String>) -> Result<Headers, Error> {
    let headers = headers(path).map_err(|cause| {
        let is_readable = Path::new(path).metadata().is_ok_and(|it| !it.is_file() || std::fs::File::open(path).is_ok());
        let problem = if is_readable { "Invalid or corrupt" } else { "Unable to access" };
        Error::refused(format!("Error: {problem} jarfile {path}\n{cause}"))
    })?;
    notes.extend(headers.pitfall.map(|pitfall| format!("The manifest of {path} {pitfall}.")));
    Ok(headers)
}
