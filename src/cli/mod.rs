//! Subcommands and exit codes.

mod check;
mod debug;
mod inspect;
pub mod options;
mod outlet;
mod output;
mod progress;
mod reference;
mod run;
mod trace;

use std::fmt::Display;
use std::io::{self, Write};
use std::panic;
use std::process::ExitCode;

use self::options::{Command, ProgramOptions};
use crate::classpath;
use crate::launch::{self, Launch, Program, Request};
use crate::report::words;

/// The exit code of our own failures, as against the program's.
const OUR_FAILURE: u8 = 2;

pub fn main() -> ExitCode {
    classpath::raise_limit_of_open_files();
    guarded(run_command)
}

/// A panic becomes a message, and our exit code.
pub fn guarded(run: fn() -> ExitCode) -> ExitCode {
    panic::set_hook(Box::new(|panic| {
        let (what, place) =
            (panic.payload_as_str().unwrap_or_default(), panic.location().map_or_default(|it| it.to_string()));
        tell(format_args!("internal error at {place}: {}", words::printable(what)));
        tell("this is a fault in classwalk, unless the program has damaged its heap with Unsafe or unverified code");
    }));
    panic::catch_unwind(run).unwrap_or(OUR_FAILURE.into())
}

fn run_command() -> ExitCode {
    let outcome = match options::parse(std::env::args_os().skip(1)).unwrap_or_else(|usage| usage.exit()) {
        Command::Debug(options) => debug::run(options),
        Command::Trace(options) => trace::run(options),
        Command::Check(options) => check::run(options),
        Command::Inspect(options) => inspect::run(options),
        Command::Completions { shell } => reference::completions(shell),
        Command::Man => reference::man(),
    };
    outcome.unwrap_or_else(|error| ExitCode::from(report_error(&error)))
}

fn report_error(error: &anyhow::Error) -> u8 {
    if error.downcast_ref().is_some_and(is_closed_pipe) {
        return 0;
    }
    let launch_error = error.downcast_ref::<launch::Error>();
    match launch_error {
        Some(launch::Error::Refused(message)) => {
            let _ = writeln!(io::stderr(), "{message}");
            if message.contains("Unrecognized option: --") {
                tell("our own options come before any of java's, and `classwalk --help` lists them");
            }
        }
        Some(launch::Error::RefusedAloud { stdout, stderr }) => {
            let _ = io::stdout().write_all(stdout.as_bytes()).and(io::stderr().write_all(stderr.as_bytes()));
        }
        _ => tell(format_args!("{error:#}")),
    }
    launch_error.map_or(OUR_FAILURE, launch::Error::exit_code)
}

fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

/// A line of ours on stderr. If that is closed there is nobody to tell.
fn tell(message: impl Display) {
    progress::erase();
    let _ = outlet::write_all(rustix::stdio::stderr(), format!("classwalk: {message}\n").as_bytes());
}

/// Finds the JDK, compiles what needs it, and prints the launch's notes on stderr.
fn prepare(options: &ProgramOptions) -> Result<Launch, launch::Error> {
    let program = options.sample.clone().map_or_else(|| Program::JavaArgs(options.java_args.clone()), Program::Sample);
    let mut launch = launch::prepare(Request { java_home: options.java_home.clone(), program, seed: options.seed })?;
    launch.config.holds = options.hold.clone();
    launch.notes.iter().for_each(tell);
    Ok(launch)
}
