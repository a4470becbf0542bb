//! A debugging session, and the commands that drive it. It knows nothing of terminals.
//!
//! [`Session::execute`] answers a [`Command`] with [`Row`]s, or starts a run. A run gets on only inside
//! [`Session::advance`], which comes back on time, so the caller stays in charge. `views` has what can be looked at.

pub mod breakpoints;
pub mod command;
mod completion;
mod findings;
mod forward;
mod history;
mod moment;
mod motion;
pub mod names;
mod reverse;
mod row;
mod seek;
pub mod sources;
mod timeline;
pub mod transcript;
pub mod views;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::Write;
use std::path::Path;

use self::breakpoints::Breakpoints;
pub use self::command::Command;
use self::findings::Inquiry;
use self::history::History;
pub use self::moment::Moment;
use self::moment::Point;
use self::motion::Run;
pub use self::motion::{Direction, Motion, Progress, Reason};
pub use self::row::{Branch, Folds, Link, Listing, Row, Tone, counted};
use self::seek::Parked;
use self::timeline::Timeline;
use self::transcript::Transcript;
use crate::report::deadlock::Wait;
use crate::report::search_path::Scanner;
use crate::report::{Filter, Pattern, words};
use crate::vm::event::{Event, Kinds};
use crate::vm::ids::{ClassId, ThreadId};
use crate::vm::{End, Vm};

/// The others would drown the story.
const USUAL_KINDS: Kinds = Kinds::all().difference(Kinds::RESOLVE.union(Kinds::RETURN).union(Kinds::READ));

pub struct Session {
    /// At the moment that is looked at.
    pub vm: Vm,
    at: Standpoint,
    parked: Option<Parked>,
    history: History,
    timeline: Timeline,
    transcript: Transcript,
    inquiry: Inquiry,
    scanner: RefCell<Scanner>,
    pub breakpoints: Breakpoints,
    run: Option<Run>,
    /// The first pause.
    opening: Moment,
    /// How many events the last `event` command went through.
    events_passed: usize,
}

/// Where a VM has stopped, and what is looked at there.
struct Standpoint {
    moment: Moment,
    /// Whether the VM is still there.
    is_still: bool,
    reason: Reason,
    /// Events that the VM has given in one batch with the current one. They are still in the future.
    ahead: VecDeque<Event>,
    /// And after them the end of its thread's turn.
    is_turn_ahead: bool,
    /// Who waits for whom, if that is the reason.
    deadlock: Vec<Wait>,
    thread: ThreadId,
    /// Counted from the thread's outermost. `None` for the innermost Java frame that is shown.
    frame: Option<usize>,
}

impl Default for Standpoint {
    fn default() -> Standpoint {
        Standpoint {
            moment: Moment { tick: 0, seq: 0, point: Point::End },
            is_still: false,
            reason: Reason::Arrived,
            ahead: VecDeque::new(),
            is_turn_ahead: false,
            deadlock: Vec::new(),
            thread: ThreadId::MAIN,
            frame: None,
        }
    }
}

impl Standpoint {
    fn is_at(&self, moment: &Moment) -> bool {
        self.is_still && self.moment == *moment
    }
}

#[derive(Debug, Clone)]
pub struct Options {
    /// Show the JDK's classes and frames.
    pub all: bool,
    pub classes: Vec<Pattern>,
    pub from_boot: bool,
    /// In bytes.
    pub checkpoint_memory: usize,
}

impl Default for Options {
    fn default() -> Options {
        Options { all: false, classes: Vec::new(), from_boot: false, checkpoint_memory: 1 << 30 }
    }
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
    #[error("memory has run out: going back takes a second VM, and that {0}")]
    NoMemory(crate::vm::Error),
    /// The command is well formed, but what it names is not there.
    #[error("{0}")]
    Missing(String),
}

impl Session {
    /// It is running, on its way to the first pause.
    pub fn new(mut vm: Vm, options: Options) -> Session {
        let (filter, at) =
            (Filter::new(USUAL_KINDS, options.all || options.from_boot, options.classes), Standpoint::default());
        let mut session = Session {
            history: History::new(&mut vm, options.checkpoint_memory),
            vm,
            opening: at.moment,
            at,
            parked: None,
            timeline: Timeline::new(filter),
            transcript: Transcript::default(),
            inquiry: Inquiry::new(options.all),
            scanner: RefCell::default(),
            breakpoints: Breakpoints::default(),
            run: None,
            events_passed: 0,
        };
        session.start(Motion::Open { from_boot: options.from_boot }, Direction::Forward, 1);
        session
    }

    /// No run may be under way.
    pub fn execute(&mut self, command: Command) -> Result<Reply, Error> {
        let say = |text: String| vec![Row::of(Tone::Plain, text)];
        let rows = match command {
            Command::Quit => return Ok(Reply::Quit),
            Command::Move(_, Direction::Forward, _) if self.at.reason == Reason::Ended => return Err(Error::Ended),
            Command::Move(motion, direction, times) => {
                if direction == Direction::Back {
                    self.prepare_second_vm()?;
                }
                self.start(motion, direction, times);
                return Ok(Reply::Running);
            }
            Command::Goto(destination) => return self.go_to_destination(destination).map(|()| Reply::Running),
            Command::Break(condition) => {
                let (latest, shows_jdk) = (Parked::furthest(&self.parked, &self.vm), self.timeline.filter.all);
                vec![Row::of(Tone::Plain, "Breakpoint ").then(self.breakpoints.add(latest, condition, shows_jdk))]
            }
            Command::Breakpoints => Listing::from(self.breakpoints.rows()).or("There are no breakpoints.").rows(),
            Command::Delete(number) => {
                say(format!("Deleted {}.", counted(self.breakpoints.delete(number)?, "breakpoint")))
            }
            Command::Backtrace => self.frames(None).rows(),
            Command::Frame(number) => vec![self.select_frame(number)?],
            Command::Threads => self.threads().rows(),
            Command::Thread(name) => {
                self.look_at_thread(names::thread(&self.vm, &name)?);
                say(format!("Looking at thread {}.", words::thread(&self.vm, self.at.thread)))
            }
            Command::Locals => self.locals()?,
            Command::Print(path) => self.print(&path)?,
            Command::Loaders => self.loaders(&Folds::default()).rows(),
            Command::Loader(name) => self.loader(names::loader(&self.vm, &name)?).rows(),
            Command::Classes(pattern) => self.classes(pattern.as_deref()).rows(),
            Command::Class(name) => self.class(names::class(&self.vm, &name)?),
            Command::Pool(name) => self.pool(names::class(&self.vm, &name)?).rows(),
            Command::Tables(name) => self.tables(names::class(&self.vm, &name)?),
            Command::Call => self.call().rows(),
            Command::Findings(None) => self.finding_rows(),
            Command::Findings(Some(number)) => Some(self.evidence(number.wrapping_sub(1)))
                .filter(|rows| !rows.is_empty())
                .ok_or_else(|| Error::Missing(format!("there is no finding {number}")))?,
            Command::Finding(choice) => return self.go_to_finding(choice).map(|()| Reply::Running),
            Command::Why(name) => self.why_named(&name)?,
            Command::Which(name) => self.which(names::name(self, &name)?),
            Command::Order(sorting) => {
                [vec![views::order_heading()], self.order(sorting, &Folds::with_costs_open()).rows()].concat()
            }
            Command::Dump(name, path) => say(self.dump(names::class(&self.vm, &name)?, &path)?),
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

    /// It never writes over a file.
    fn dump(&self, class: ClassId, path: &Path) -> Result<String, Error> {
        let bytes = &self.vm.classes[class].file.bytes;
        // Part of a class file is of no use.
        let written = std::fs::File::create_new(path)
            .and_then(|mut file| file.write_all(bytes).inspect_err(|_| drop(std::fs::remove_file(path))));
        written.map_err(|cause| Error::Missing(format!("cannot write {}: {cause}", path.display())))?;
        Ok(format!("Saved the {} bytes of {} in {}.", bytes.len(), words::class(&self.vm, class), path.display()))
    }

    pub fn look_at_thread(&mut self, thread: ThreadId) {
        (self.at.thread, self.at.frame) = (thread, None);
    }

    pub fn filter(&self) -> &Filter {
        &self.timeline.filter
    }

    /// The thread that is looked at and stepped.
    pub fn thread(&self) -> ThreadId {
        self.at.thread
    }

    pub fn event(&self) -> Option<&Event> {
        self.at.moment.event().filter(|_| self.at.is_still)
    }

    pub fn reason(&self) -> Reason {
        self.at.reason
    }

    /// Where the last run has stopped.
    pub fn moment(&self) -> Moment {
        self.at.moment
    }

    /// Whether the run has failed before the launcher had a main class to run.
    pub fn has_failed_to_launch(&self) -> bool {
        let vm = self.latest();
        vm.end().is_some_and(|end| *end != End::Exited(0)) && !vm.has_main_class
    }

    /// The `seq` of the furthest event that the run has come to.
    pub fn last_seq(&self) -> u64 {
        self.timeline.last_seq()
    }

    /// How many checkpoints there are, and about how many bytes they hold.
    pub fn checkpoints(&self) -> (usize, usize) {
        (self.history.count(), self.history.bytes())
    }

    pub fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    /// Puts a remark among the program's output.
    pub fn note(&mut self, text: &str) {
        self.transcript.note(&self.vm, text);
    }

    /// For the program's standard input. A replay reads what was typed the first time, so this is for the live run.
    pub fn type_line(&mut self, text: &str) {
        self.vm.host.type_input(format!("{text}\n").as_bytes());
        self.transcript.echo(Parked::furthest(&self.parked, &self.vm), text);
    }

    /// That of the last life-cycle event that has been reached.
    pub fn seq(&self) -> u64 {
        self.timeline.seq()
    }

    /// Back to the innermost frame that is shown.
    pub fn leave_frame(&mut self) {
        self.at.frame = None;
    }

    fn show(&mut self, change: impl FnOnce(&mut Filter)) -> Vec<Row> {
        let (latest, showed_jdk) = (Parked::furthest(&self.parked, &self.vm), self.timeline.filter.all);
        self.timeline.refilter(latest, change);
        if self.timeline.filter.all != showed_jdk {
            self.breakpoints.bind_all(latest, !showed_jdk);
        }
        self.at.frame = None;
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
