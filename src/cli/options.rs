//! The command line. Help is made from these comments.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Parser, Subcommand, ValueEnum};

use super::inspect::options::{InspectOptions, respell};
use crate::findings::Selector;
use crate::report::{Pattern, words};
use crate::vm::config::{Hold, HoldPoint};
use crate::vm::event::Kinds;

const EXAMPLES: &str = "\
Examples:
  classwalk                            Pick a built-in sample and step through it
  classwalk Main.java                  Debug a source file
  classwalk -cp out com.acme.Main      Debug whatever would follow `java`
  classwalk trace -jar app.jar         Run to the end and write the events
  classwalk trace --sample init-order
  classwalk check -jar app.jar         Run to the end and explain class-loading faults
  classwalk inspect app.jar            Explore class files, or print them as javap does";

/// Watch a Java program load, link and initialise its classes
#[derive(Debug, Parser)]
#[command(name = "classwalk", version, after_help = EXAMPLES, disable_help_subcommand = true)]
#[command(
    override_usage = "classwalk [debug|trace|check] [OPTIONS] [--] [JAVA-ARGS]...\n       classwalk inspect [OPTIONS] TARGET...",
    flatten_help = true
)]
pub struct CommandLine {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Step through the program (the default)
    Debug(DebugOptions),
    /// Run the program to its end and write the events
    Trace(TraceOptions),
    /// Run the program to its end and explain its class-loading faults
    Check(CheckOptions),
    /// Explore class files, jars and the JDK, without running them
    Inspect(InspectOptions),
    /// Print a script that completes classwalk's words in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, for `man -l -`
    Man,
}

/// What to run, and which of its classes to show.
#[derive(Debug, Default, Clone, Args)]
pub struct ProgramOptions {
    /// The JDK to run on [default: JAVA_HOME, `java` on PATH, then the usual places]
    #[arg(long, value_name = "DIR")]
    pub java_home: Option<PathBuf>,
    /// Run a built-in sample in place of JAVA-ARGS
    #[arg(long, value_name = "NAME", conflicts_with = "java_args")]
    pub sample: Option<String>,
    /// Show the JDK's own classes too
    #[arg(long)]
    pub all: bool,
    /// Show only these classes, as in 'com.acme.*'. May be repeated
    #[arg(long, value_name = "PATTERN", value_delimiter = ',')]
    pub class: Vec<Pattern>,
    /// Choose the thread schedule
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Hold the first thread at use:CLASS, init:CLASS or load:CLASS until the others have stopped. May be repeated
    #[arg(long, value_name = "POINT:CLASS", value_parser = parse_hold)]
    pub hold: Vec<Hold>,
    /// Whatever would follow `java`, or a source file, or a class file
    #[arg(value_name = "JAVA-ARGS")]
    pub java_args: Vec<String>,
}

#[derive(Debug, Default, Clone, Args)]
pub struct DebugOptions {
    #[command(flatten)]
    pub program: ProgramOptions,
    /// Pause at the VM's first event, to watch the JDK build its own loaders
    #[arg(long)]
    pub from_boot: bool,
    /// Run this debugger command first. May be repeated
    #[arg(short = 'x', value_name = "COMMAND")]
    pub commands: Vec<String>,
    /// Print the commands' answers and exit, with 1 if one failed. The program's output goes to stderr
    #[arg(long)]
    pub batch: bool,
    /// The memory for going back in time. With less, going far back is slower
    #[arg(long, value_name = "MIB", default_value_t = 1024)]
    pub checkpoint_memory: usize,
    /// How much the program may read and print, all of which is kept for going back in time
    #[arg(long, value_name = "MIB", default_value_t = 4096)]
    pub recording_limit: u64,
    /// The colours: dark, light, high-contrast, 16-colours, paper, plain, a theme of your own, or a file
    #[arg(long, value_name = "NAME")]
    pub theme: Option<String>,
    /// Where to look for sources, with colons between the places
    #[arg(long, value_name = "PATH", value_delimiter = ':')]
    pub source_path: Vec<PathBuf>,
}

#[derive(Debug, Clone, Args)]
pub struct TraceOptions {
    #[command(flatten)]
    pub program: ProgramOptions,
    /// Write the events to this file, or with `-` to stdout [default: stderr]
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// How to write them
    #[arg(long, value_name = "F", default_value = "text")]
    pub format: Format,
    /// Any of request, load, link, resolve, init, invoke, return, loader, unload, throw, catch, read, write; or all
    #[arg(long, value_name = "LIST", default_value = "load,link,init,unload", value_parser = words::parse_kinds)]
    pub events: Kinds,
    #[command(flatten)]
    pub end: EndOptions,
}

#[derive(Debug, Clone, Args)]
#[command(mut_arg("class", |class| class.hide(true)))]
pub struct CheckOptions {
    #[command(flatten)]
    pub program: ProgramOptions,
    /// Write the findings to this file, or with `-` to stdout [default: stderr]
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// How to write them
    #[arg(long, value_name = "F", default_value = "text")]
    pub format: CheckFormat,
    /// Accept findings of this kind, or those that name such a class or jar. May be repeated
    #[arg(long, value_name = "KIND[:PATTERN]")]
    pub allow: Vec<Selector>,
    /// Write the notes too, and not only their number
    #[arg(long)]
    pub notes: bool,
    /// Run up to N times under different schedules, to find deadlocks that depend on luck
    #[arg(long, value_name = "N", default_value = "1")]
    pub schedules: NonZeroUsize,
    /// Where to look for sources, with colons between the places
    #[arg(long, value_name = "PATH", value_delimiter = ':')]
    pub source_path: Vec<PathBuf>,
    #[command(flatten)]
    pub end: EndOptions,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum CheckFormat {
    Text,
    Json,
}

const HOLD_POINTS: [(&str, HoldPoint); 3] =
    [("use", HoldPoint::Use), ("init", HoldPoint::Init), ("load", HoldPoint::Load)];

fn parse_hold(text: &str) -> Result<Hold, &'static str> {
    let hold = |(name, point): (&str, HoldPoint)| {
        let class = text.strip_prefix(name)?.strip_prefix(':').filter(|class| !class.is_empty())?;
        Some(Hold { point, class: class.replace('.', "/") })
    };
    HOLD_POINTS
        .into_iter()
        .find_map(hold)
        .ok_or("give use, init or load, a colon and a class, as in init:com.acme.Config")
}

pub(super) fn hold_text(hold: &Hold) -> String {
    format!("{}:{}", HOLD_POINTS[hold.point as usize].0, hold.class.replace('/', "."))
}

/// When to end a program that would run for ever.
#[derive(Debug, Default, Clone, Args)]
pub struct EndOptions {
    /// End the program, as SIGTERM would, once it prints this text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = NonEmptyStringValueParser::new())]
    pub until: Option<String>,
    /// End the program, as SIGTERM would, after this time
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub timeout: Option<Duration>,
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("give a number of seconds above zero, such as 30 or 0.5")
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Jsonl,
    Perfetto,
    Dot,
}

/// `words` are those after the program's name.
pub fn parse(words: impl IntoIterator<Item = OsString>) -> Result<Command, clap::Error> {
    let mut words = Vec::from_iter(words);
    let mut ours = <CommandLine as clap::CommandFactory>::command();
    ours.build();
    if words.first().is_some_and(|first| first == "help") {
        // `help trace` is `trace --help`.
        let subcommand = words.get(1).filter(|word| ours.find_subcommand(word).is_some()).cloned();
        words = subcommand.into_iter().chain(["--help".into()]).collect();
    }
    if words.first().is_none_or(|first| ours.find_subcommand(first).is_none() && option(&ours, first).is_none()) {
        words.insert(0, "debug".into());
    }
    if words[0] == "inspect" {
        respell(&mut words);
    } else if let Some(subcommand) = ours.find_subcommand(&words[0]).filter(|_| words[0] != "completions") {
        // Java's options look like ours, so clap is told where they start.
        let mut end = 1;
        while let Some(length) = words.get(end).and_then(|word| option(subcommand, word)) {
            end += length;
        }
        if words.get(end).is_some_and(|word| word != "--") {
            words.insert(end, "--".into());
        }
    }
    Ok(CommandLine::try_parse_from(["classwalk".into()].into_iter().chain(words))?.command)
}

/// How many words the option takes up, if the word is one of the command's.
fn option(command: &clap::Command, word: &OsString) -> Option<usize> {
    let word = word.to_string_lossy();
    let (name, has_value) = word.split_once('=').map_or((&*word, false), |(name, _)| (name, true));
    let argument = command.get_arguments().find(|argument| {
        argument.get_long().is_some_and(|long| name.strip_prefix("--") == Some(long))
            || argument.get_short().is_some_and(|short| name == format!("-{short}"))
    })?;
    Some(if argument.get_action().takes_values() && !has_value { 2 } else { 1 })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(line: &str) -> (&'static str, ProgramOptions) {
        match parse(line.split_whitespace().map(OsString::from)).unwrap() {
            Command::Debug(options) => ("debug", options.program),
            Command::Trace(options) => ("trace", options.program),
            Command::Check(options) => ("check", options.program),
            _ => unreachable!("it runs no program"),
        }
    }

    #[test]
    fn our_options_end_at_the_first_word_that_is_not_one() {
        for (line, subcommand, all, java_args) in [
            ("", "debug", false, ""),
            ("Main trace --all", "debug", false, "Main trace --all"),
            ("--all trace", "debug", true, "trace"),
            ("-- trace", "debug", false, "trace"),
            ("-x step -Xmx1g -cp out Main -x", "debug", false, "-Xmx1g -cp out Main -x"),
            ("trace --seed=3 --class a.* --all --class-path out Main", "trace", true, "--class-path out Main"),
            ("trace -cp out --all Main -- --help", "trace", false, "-cp out --all Main -- --help"),
            ("trace -- --all -- x", "trace", false, "--all -- x"),
            ("trace java -jar a.jar", "trace", false, "java -jar a.jar"),
        ] {
            let (found, options) = parsed(line);
            assert_eq!((found, options.all, &*options.java_args.join(" ")), (subcommand, all, java_args), "{line}");
        }
    }
}
