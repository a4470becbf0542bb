//! What `docs/limits.md` and `docs/safety.md` promise. Each run is under a cap on memory and time.

mod support;

mod limits {
    mod debugger;
    mod endless;
    mod escapes;
    mod files;
    mod misuse;
    mod terminal;
}

#[allow(dead_code)]
#[path = "tui/pty.rs"]
mod pty;

use std::path::Path;
use std::process::{Command, Stdio};

use pty::ADDRESS_SPACE;
use support::Outcome;

/// `classwalk WORDS`, after some commands of the shell.
fn capped_after(shell: &str, words: &str) -> Command {
    let mut command = Command::new("sh");
    let script = format!("ulimit -v {ADDRESS_SPACE}; {shell} exec timeout -s KILL 120 \"$@\"");
    command.args(["-c", &script, "sh", env!("CARGO_BIN_EXE_classwalk")]).args(words.split_whitespace());
    command.env("JAVA_HOME", &support::newest_jdk().home).stdin(Stdio::null());
    command.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    command
}

fn capped(words: &str) -> Command {
    capped_after("", words)
}

/// The same, with the class `Main` of this source on the class path.
fn capped_on(source: &str, words: &str) -> Command {
    let mut command = capped(words);
    command.env("CLASSPATH", classes(source));
    command
}

fn classes(source: &str) -> String {
    support::compile(support::newest_jdk(), &[("Main.java", source)]).display().to_string()
}

#[track_caller]
fn assert_ends(command: &mut Command, code: i32, message: &str) {
    let Outcome { code: found, stdout, stderr } = support::run(command);
    assert!(
        found == Some(code) && (stdout + &stderr).contains(message),
        "{found:?}, not {code} {message:?}:\n{stderr}"
    );
}
