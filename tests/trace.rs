//! `classwalk trace`, through the real binary.

mod support;

mod trace {
    mod agents;
    mod endings;
    mod events;
    mod exports;
    mod servers;
    mod spring_boot;
    mod story;
}

use std::path::Path;
use std::process::{Command, Stdio};

use classwalk::classpath::Jdk;
use support::Outcome;

fn trace_on(jdk: &Jdk) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_classwalk"));
    command.arg("trace").env("JAVA_HOME", &jdk.home).stdin(Stdio::null());
    command.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    for variable in ["CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "NO_COLOR"] {
        command.env_remove(variable);
    }
    command
}

fn trace() -> Command {
    trace_on(support::newest_jdk())
}

/// Traces the class `Main` of this source.
fn trace_source(options: &[&str], source: &str) -> Command {
    let mut command = trace();
    command.args(options).arg("-cp").arg(support::compile(support::newest_jdk(), &[("Main.java", source)])).arg("Main");
    command
}

#[track_caller]
fn assert_ends(outcome: &Outcome, code: i32, messages: &[&str]) {
    assert_eq!(outcome.code, Some(code), "{}", outcome.stderr);
    for message in messages {
        assert!(outcome.stderr.contains(message), "no {message:?} in:\n{}", outcome.stderr);
    }
}
