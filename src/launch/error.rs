use std::io;
use std::path::PathBuf;
use std::process::Output;

use super::samples;
use crate::classpath;
use crate::explorer::text::visible;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// `java` would not run this either. The text is its own, or javac's, and complete.
    #[error("{0}")]
    Refused(String),
    /// The same, where HotSpot says some of it on the standard output.
    #[error("{}", format!("{stdout}{stderr}").trim())]
    RefusedAloud { stdout: String, stderr: String },
    #[error(transparent)]
    Jdk(#[from] classpath::Error),
    #[error("cannot honour {option:?}: {reason}")]
    Unsupported { option: String, reason: &'static str },
    #[error("there is no sample {0:?}. The samples are: {names}", names = samples::names())]
    UnknownSample(String),
    #[error("cannot build the sample: {0}")]
    Maven(String),
    #[error("cannot run {path:?}: {cause}. Compiling needs a full JDK, not a JRE: name one with --java-home DIR")]
    NoJavac { path: PathBuf, cause: io::Error },
    #[error("there is no folder to compile into: set HOME or XDG_CACHE_HOME")]
    NoCache,
    #[error("cannot compile into {path:?}: {cause}. XDG_CACHE_HOME names another place")]
    Cache { path: PathBuf, cause: io::Error },
    #[error("{0:?} cannot be on a class path, because its name has a colon or is not UTF-8")]
    BadClassPathEntry(PathBuf),
}

impl Error {
    /// 1 where `java` itself fails with 1, and 2 for our own failures.
    pub fn exit_code(&self) -> u8 {
        if matches!(self, Error::Refused(_) | Error::RefusedAloud { .. }) { 1 } else { 2 }
    }

    pub(super) fn refused(message: impl AsRef<str>) -> Error {
        Error::Refused(printable(message.as_ref().trim()))
    }

    /// A fault that HotSpot finds only as it starts.
    pub(super) fn refused_at_start(stderr: &str, reason: &str) -> Error {
        Error::RefusedAloud {
            stdout: format!("Error occurred during initialization of VM\n{reason}\n"),
            stderr: printable(stderr),
        }
    }

    /// A refusal that `java` leaves to HotSpot.
    pub(super) fn refused_by_vm(message: impl AsRef<str>) -> Error {
        Error::refused(format!(
            "{}\nError: Could not create the Java Virtual Machine.\n\
             Error: A fatal exception has occurred. Program will exit.",
            message.as_ref()
        ))
    }
}

/// All that a tool printed.
pub(super) fn transcript(output: &Output) -> String {
    String::from_utf8_lossy(&[output.stdout.as_slice(), &output.stderr].concat()).into_owned()
}

/// Messages quote sources and arguments, which must not act on a terminal.
pub(super) fn printable(text: &str) -> String {
    let line = |line: &str| Vec::from_iter(line.split('\t').map(visible)).join("\t");
    Vec::from_iter(text.split('\n').map(line)).join("\n")
}
