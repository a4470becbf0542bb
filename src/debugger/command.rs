//! The command language, which keys, the prompt and `-x` share. One table gives its names, its parsing and its help.

use std::path::PathBuf;

use super::Error;
use super::breakpoints::{Condition, Occasion};
use super::findings::Choice;
use super::motion::{Direction, Motion};
use super::seek::Destination;
use super::views::Sorting;
use crate::report::Pattern;

#[derive(Debug, Clone)]
pub enum Command {
    /// This many times.
    Move(Motion, Direction, u32),
    Goto(Destination),
    Break(Condition),
    Breakpoints,
    Delete(Option<u32>),
    Backtrace,
    Frame(usize),
    Threads,
    Thread(String),
    Locals,
    Print(String),
    Loaders,
    Classes(Option<String>),
    Class(String),
    Pool(String),
    Tables(String),
    Loader(String),
    Why(String),
    Which(String),
    Order(Sorting),
    Call,
    /// All in brief, or one in full.
    Findings(Option<usize>),
    Finding(Choice),
    Dump(String, PathBuf),
    Filter(Option<String>),
    Events(Option<String>),
    /// `None` turns it the other way.
    Jdk(Option<bool>),
    Help,
    Quit,
}

pub struct Syntax {
    pub name: &'static str,
    /// As in gdb. Any start of a name that fits no other will do too.
    pub short: &'static str,
    /// One for each form: its arguments, and what it does.
    pub forms: &'static [(&'static str, &'static str)],
    /// `None` if the arguments fit no form.
    parse: fn(&[&str]) -> Option<Command>,
}

const fn syntax(
    (name, short): (&'static str, &'static str),
    forms: &'static [(&'static str, &'static str)],
    parse: fn(&[&str]) -> Option<Command>,
) -> Syntax {
    Syntax { name, short, forms, parse }
}

pub const COMMANDS: &[Syntax] = &[
    syntax(("event", "e"), &[("[N]", "run to the next event that is shown")], |words| forward(Motion::Event, words)),
    syntax(("step", "s"), &[("[N]", "run to the next line, into calls")], |words| forward(Motion::Step, words)),
    syntax(("next", "n"), &[("[N]", "run to the next line, over calls")], |words| forward(Motion::Next, words)),
    syntax(("finish", "fin"), &[("[N]", "run until the frame returns")], |words| forward(Motion::Finish, words)),
    syntax(("stepi", "si"), &[("[N]", "run one instruction")], |words| forward(Motion::Instruction, words)),
    syntax(("continue", "c"), &[("[N]", "run to a breakpoint, or the end")], |words| forward(Motion::Continue, words)),
    syntax(("reverse-event", "re"), &[("[N]", "go back to the previous event that is shown")], |words| {
        back(Motion::Event, words)
    }),
    syntax(("reverse-step", "rs"), &[("[N]", "go back a line, into calls")], |words| back(Motion::Step, words)),
    syntax(("reverse-next", "rn"), &[("[N]", "go back a line, over calls")], |words| back(Motion::Next, words)),
    syntax(("reverse-finish", "rf"), &[("[N]", "go back to the call of this frame")], |words| {
        back(Motion::Finish, words)
    }),
    syntax(("reverse-stepi", "rsi"), &[("[N]", "go back one instruction")], |words| back(Motion::Instruction, words)),
    syntax(("reverse-continue", "rc"), &[("[N]", "go back to a breakpoint, or the start")], |words| {
        back(Motion::Continue, words)
    }),
    syntax(
        ("goto", "g"),
        &[("SEQ", "go to the event with this number"), ("start|end", "go to the opening, or the furthest moment")],
        |words| {
            Some(Command::Goto(match &*one(words)? {
                "start" => Destination::Start,
                "end" => Destination::End,
                seq => Destination::Seq(seq.parse().ok()?),
            }))
        },
    ),
    syntax(
        ("break", "b"),
        &[
            ("load|link PATTERN", "stop at these classes, as in com.acme.*"),
            ("init PATTERN [step N]", "stop at step 6, or at step N"),
            ("invoke PATTERN", "stop at calls of CLASS or CLASS.METHOD"),
            ("throw PATTERN", "stop where such an exception is thrown"),
            ("CLASS:LINE", "stop at a line, loaded yet or not"),
        ],
        |words| Condition::parse(words).map(Command::Break),
    ),
    syntax(("watch", ""), &[("CLASS.FIELD", "stop after a static field is written")], |words| {
        let pattern = Pattern::new(&one(words).filter(|path| path.contains('.'))?);
        Some(Command::Break(Condition { pattern, occasion: Occasion::Write }))
    }),
    syntax(("breakpoints", ""), &[("", "list the breakpoints")], |words| bare(Command::Breakpoints, words)),
    syntax(("delete", "d"), &[("[N]", "delete a breakpoint, or all")], |words| {
        optional(words)?.map(|number| number.parse()).transpose().ok().map(Command::Delete)
    }),
    syntax(("backtrace", "bt"), &[("", "the Java and procedure frames")], |words| bare(Command::Backtrace, words)),
    syntax(("frame", "f"), &[("N", "look at another frame")], |words| one(words)?.parse().ok().map(Command::Frame)),
    syntax(("threads", ""), &[("", "list the threads")], |words| bare(Command::Threads, words)),
    syntax(("thread", "t"), &[("NAME", "look at, and step, another thread")], |words| rest(words).map(Command::Thread)),
    syntax(("locals", ""), &[("", "the frame's locals and operand stack")], |words| bare(Command::Locals, words)),
    syntax(
        ("print", "p"),
        &[("CLASS.FIELD", "read a static; it never runs code"), ("LOCAL.FIELD[INDEX]", "read from a local variable")],
        |words| one(words).map(Command::Print),
    ),
    syntax(("loaders", ""), &[("", "the tree of loaders, by parent")], |words| bare(Command::Loaders, words)),
    syntax(("loader", ""), &[("NAME", "a loader's search path, locks and classes")], |words| {
        rest(words).map(Command::Loader)
    }),
    syntax(("classes", ""), &[("[PATTERN]", "loaded classes and their states")], |words| {
        optional(words).map(Command::Classes)
    }),
    syntax(("class", ""), &[("NAME[@LOADER]", "a class's state, history and statics")], |words| {
        rest(words).map(Command::Class)
    }),
    syntax(("pool", ""), &[("NAME[@LOADER]", "its constant pool, resolved or not")], |words| {
        rest(words).map(Command::Pool)
    }),
    syntax(("tables", ""), &[("NAME[@LOADER]", "its vtable and itable")], |words| rest(words).map(Command::Tables)),
    syntax(("call", ""), &[("", "how the current call finds its method")], |words| bare(Command::Call, words)),
    syntax(
        ("why", "w"),
        &[
            ("NAME[@LOADER]", "what initialised and loaded it, or why not"),
            ("CLASS.FIELD", "how a static came by its value"),
        ],
        |words| rest(words).map(Command::Why),
    ),
    syntax(("which", ""), &[("NAME", "who was asked, who won, and the hidden copies")], |words| {
        rest(words).map(Command::Which)
    }),
    syntax(("order", ""), &[("[cost]", "the tree of initialisations")], |words| match words {
        [] => Some(Command::Order(Sorting::ByStart)),
        ["cost"] => Some(Command::Order(Sorting::ByCost)),
        _ => None,
    }),
    syntax(("findings", ""), &[("[N]", "the faults so far, or one with its evidence")], |words| {
        optional(words)?.map(|number| number.parse()).transpose().ok().map(Command::Findings)
    }),
    syntax(
        ("finding", ""),
        &[("N", "go to the cause of a finding"), ("KIND[:PATTERN]", "the same, running until there is one")],
        |words| {
            let word = one(words)?;
            word.parse().map(Choice::Number).or_else(|_| word.parse().map(Choice::Such)).ok().map(Command::Finding)
        },
    ),
    syntax(("dump", ""), &[("NAME[@LOADER] FILE", "save a class's bytes in a new file")], |words| {
        let (name, path) = words.split_first()?;
        Some(Command::Dump((*name).to_owned(), rest(path)?.into()))
    }),
    syntax(("filter", ""), &[("[PATTERN]", "show only these classes, or all again")], |words| {
        optional(words).map(Command::Filter)
    }),
    syntax(("events", ""), &[("[KIND,...]", "choose the kinds of event that are shown")], |words| {
        Some(Command::Events((!words.is_empty()).then(|| words.join(","))))
    }),
    syntax(("jdk", ""), &[("[on|off]", "show the JDK's classes and frames")], |words| match words {
        [] => Some(Command::Jdk(None)),
        [word @ ("on" | "off")] => Some(Command::Jdk(Some(*word == "on"))),
        _ => None,
    }),
    syntax(("help", "h"), &[("", "this list")], |_| Some(Command::Help)),
    syntax(("quit", "q"), &[("", "end the program and leave")], |words| bare(Command::Quit, words)),
];

impl std::str::FromStr for Command {
    type Err = Error;

    fn from_str(line: &str) -> Result<Command, Error> {
        let mut words = line.split_whitespace();
        let syntax = Syntax::find(words.next().ok_or(Error::NoCommand)?)?;
        (syntax.parse)(&Vec::from_iter(words)).ok_or_else(|| Error::Usage(syntax.usage()))
    }
}

impl Syntax {
    pub fn find(word: &str) -> Result<&'static Syntax, Error> {
        if let Some(syntax) = COMMANDS.iter().find(|syntax| syntax.name == word || syntax.short == word) {
            return Ok(syntax);
        }
        match &Vec::from_iter(COMMANDS.iter().filter(|syntax| syntax.name.starts_with(word)))[..] {
            [only] => Ok(only),
            [] => {
                let advice = match super::names::nearest(word, COMMANDS.iter().map(|syntax| syntax.name)) {
                    Some(name) => format!("did you mean `{name}`?"),
                    None => "`help` lists them".to_owned(),
                };
                Err(Error::UnknownCommand { word: word.to_owned(), advice })
            }
            several => Err(Error::Ambiguous {
                name: word.to_owned(),
                choices: several.iter().map(|syntax| syntax.name.to_owned()).collect(),
            }),
        }
    }

    pub fn usage(&self) -> String {
        let form = |(arguments, _): &(&str, &str)| format!("{} {arguments}", self.name).trim_end().to_owned();
        Vec::from_iter(self.forms.iter().map(form)).join(", or ")
    }
}

fn bare(command: Command, words: &[&str]) -> Option<Command> {
    words.is_empty().then_some(command)
}

fn optional(words: &[&str]) -> Option<Option<String>> {
    (words.len() <= 1).then(|| words.first().map(|&word| word.to_owned()))
}

/// For a name that may have spaces.
fn rest(words: &[&str]) -> Option<String> {
    (!words.is_empty()).then(|| words.join(" "))
}

fn one(words: &[&str]) -> Option<String> {
    optional(words)?
}

fn forward(motion: Motion, words: &[&str]) -> Option<Command> {
    Some(Command::Move(motion, Direction::Forward, times(words)?))
}

fn back(motion: Motion, words: &[&str]) -> Option<Command> {
    Some(Command::Move(motion, Direction::Back, times(words)?))
}

fn times(words: &[&str]) -> Option<u32> {
    optional(words)?.map_or(Some(1), |count| count.parse().ok().filter(|&count| count > 0))
}
