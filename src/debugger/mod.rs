//! A debugging session, and the commands that drive it. It knows nothing of terminals.
//!
//! [`Session::execute`] answers a [`Command`] with [`Row`]s, or starts a run. A run gets on only inside
//! [`Session::advance`], which comes back on time, so the caller stays in charge. `views` has what can be looked at.

pub mod breakpoints;
pub mod command;
mod motion;
mod names;
mod row;
pub mod sources;
mod timeline;
pub mod views;

use std::collections::VecDeque;

use self::breakpoints::Breakpoints;
pub use self::command::Command;
use self::command::{COMMANDS, Syntax};
use self::motion::Run;
pub use self::motion::{Motion, Progress, Reason};
pub use self::row::{Link, Listing, Row, Tone, counted};
use self::timeline::Timeline;
use crate::report::deadlock::Wait;
use crate::report::{Filter, Pattern, words};
use crate::vm::Vm;
use crate::vm::event::{Event, Kinds};
use crate::vm::ids::ThreadId;

/// The others would drown the story.
const USUAL_KINDS: Kinds = Kinds::all().difference(Kinds::RESOLVE.union(Kinds::RETURN).union(Kinds::READ));

pub struct Session {
    pub vm: Vm,
    /// Events that the VM has given in one batch with the current one. They are still in the future.
    ahead: VecDeque<Event>,
    timeline: Timeline,
    pub breakpoints: Breakpoints,
    run: Option<Run>,
    /// Why the last run stopped.
    reason: Reason,
    /// The event at which it did.
    event: Option<Event>,
    /// Who waits for whom, if that is why.
    deadlock: Vec<Wait>,
    /// How many events the last `event` command went through.
    events_passed: usize,
    thread: ThreadId,
    /// Counted from the thread's outermost. `None` for the innermost Java frame that is shown.
    frame: Option<usize>,
}

#[derive(Debug, Default, Clone)]
pub struct Options {
    /// Show the JDK's classes and frames.
    pub all: bool,
    pub classes: Vec<Pattern>,
    pub from_boot: bool,
}

pub enum Reply {
    Rows(Vec<Row>),
    /// Call [`Session::advance`] until it has stopped.
    Running,
    Quit,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("give a command; `help` lists them")]
    NoCommand,
    #[error("there is no command `{word}`; {advice}")]
    UnknownCommand { word: String, advice: String },
    #[error("usage: {0}")]
    Usage(String),
    #[error("`{name}` could be {}", choices.join(" or "))]
    Ambiguous { name: String, choices: Vec<String> },
    #[error("no class {name} has been loaded{advice}")]
    NoClass { name: String, advice: String },
    #[error("the program has ended")]
    Ended,
    /// The command is well formed, but what it names is not there.
    #[error("{0}")]
    Missing(String),
}

impl Session {
    /// It is running, on its way to the first pause.
    pub fn new(vm: Vm, options: Options) -> Session {
        let filter = Filter::new(USUAL_KINDS, options.all || options.from_boot, options.classes);
        let mut session = Session {
            vm,
            ahead: VecDeque::new(),
            timeline: Timeline::new(filter),
            breakpoints: Breakpoints::default(),
            run: None,
            reason: Reason::Arrived,
            event: None,
            deadlock: Vec::new(),
            events_passed: 0,
            thread: ThreadId::MAIN,
            frame: None,
        };
        session.start(Motion::Open { from_boot: options.from_boot }, 1);
        session
    }

    pub fn execute(&mut self, command: Command) -> Result<Reply, Error> {
        let say = |text: String| vec![Row::of(Tone::Plain, text)];
        let rows = match command {
            Command::Quit => return Ok(Reply::Quit),
            Command::Move(..) if self.reason == Reason::Ended => return Err(Error::Ended),
            Command::Move(motion, times) => {
                self.start(motion, times);
                return Ok(Reply::Running);
            }
            Command::Break(condition) => {
                let shows_jdk = self.filter().all;
                vec![Row::of(Tone::Plain, "Breakpoint ").then(self.breakpoints.add(&self.vm, condition, shows_jdk))]
            }
            Command::Breakpoints => Listing::from(self.breakpoints.rows()).or("There are no breakpoints.").rows(),
            Command::Delete(number) => {
                say(format!("Deleted {}.", counted(self.breakpoints.delete(number)?, "breakpoint")))
            }
            Command::Backtrace => self.frames(false).rows(),
            Command::Frame(number) => vec![self.select_frame(number)?],
            Command::Threads => self.threads(),
            Command::Thread(name) => {
                (self.thread, self.frame) = (names::thread(&self.vm, &name)?, None);
                say(format!("Looking at thread {}.", words::thread(&self.vm, self.thread)))
            }
            Command::Locals => self.locals()?,
            Command::Print(path) => self.print(&path)?,
            Command::Loaders => self.loaders(|_| false).rows(),
            Command::Classes(pattern) => self.classes(pattern.as_deref()).rows(),
            Command::Class(name) => self.class(names::class(&self.vm, &name)?),
            Command::Pool(name) => self.pool(names::class(&self.vm, &name)?).rows(),
            Command::Tables(name) => self.tables(names::class(&self.vm, &name)?),
            Command::Filter(text) => self.show(|filter| filter.classes = text.as_deref().map_or_default(patterns)),
            Command::Events(list) => {
                let kinds = list.map_or(Ok(USUAL_KINDS), |list| words::parse_kinds(&list)).map_err(Error::Missing)?;
                self.show(|filter| filter.kinds = kinds)
            }
            Command::Jdk(is_on) => self.show(|filter| filter.all = is_on.unwrap_or(!filter.all)),
            Command::Help => views::commands(),
        };
        Ok(Reply::Rows(rows))
    }

    pub fn filter(&self) -> &Filter {
        &self.timeline.filter
    }

    /// The thread that is looked at and stepped.
    pub fn thread(&self) -> ThreadId {
        self.thread
    }

    pub fn event(&self) -> Option<&Event> {
        self.event.as_ref()
    }

    pub fn reason(&self) -> Reason {
        self.reason
    }

    /// That of the last life-cycle event that has been reached.
    pub fn seq(&self) -> u64 {
        self.timeline.seq()
    }

    /// Back to the innermost frame that is shown.
    pub fn leave_frame(&mut self) {
        self.frame = None;
    }

    /// The words that the last one of an unfinished command could be.
    pub fn completions(&self, line: &str) -> Vec<String> {
        let (earlier, start) = line.rsplit_once(' ').unwrap_or(("", line));
        let (vm, mut earlier) = (&self.vm, earlier.split_whitespace());
        let command = earlier.next().and_then(|word| Syntax::find(word).ok()).map(|syntax| syntax.name);
        let mut words: Vec<String> = match (command, earlier.next()) {
            (None, _) => COMMANDS.iter().map(|syntax| syntax.name.to_owned()).collect(),
            (Some("thread"), _) => vm.live_threads().map(|id| words::thread(vm, id)).collect(),
            (Some("break"), None) if start.chars().all(char::is_lowercase) => {
                ["load", "link", "init", "invoke", "throw"].map(str::to_owned).into()
            }
            _ => {
                let is_offered = |&id: &_| !start.is_empty() || self.shows_class(id);
                names::loaded(vm).filter(is_offered).map(|id| words::class(vm, id)).collect()
            }
        };
        words.retain(|word| word.starts_with(start));
        words.sort();
        words.dedup();
        words
    }

    fn show(&mut self, change: impl FnOnce(&mut Filter)) -> Vec<Row> {
        self.timeline.refilter(&self.vm, change);
        self.breakpoints.bind_all(&self.vm, self.timeline.filter.all);
        self.frame = None;
        let Filter { kinds, all, classes, .. } = self.filter();
        let whose = if *all { "all classes, the JDK's too" } else { "the application's classes" };
        let patterns = Vec::from_iter(classes.iter().map(Pattern::to_string)).join(" or ");
        let matching = if classes.is_empty() { String::new() } else { format!(", if they match {patterns}") };
        let kinds = Vec::from_iter(kinds.iter().map(words::kind_name)).join(", ");
        vec![Row::of(Tone::Plain, format!("Showing {whose}{matching}. ")).and(Tone::Faint, format!("Events: {kinds}."))]
    }
}

/// Patterns with commas between them. One without a wildcard may be any part of a name.
fn patterns(list: &str) -> Vec<Pattern> {
    let pattern = |text: &str| Pattern::new(&if text.contains('*') { text.to_owned() } else { format!("*{text}*") });
    list.split(',').filter(|text| !text.is_empty()).map(pattern).collect()
}
