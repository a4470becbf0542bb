//! Running a program to its end, or until we are asked to end it. The subcommands that have no screen share this.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, AtomicU32, Ordering};
use std::time::{Duration, Instant};

use anyhow::bail;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::low_level;

use super::options::EndOptions;
use super::{outlet, progress, tell};
use crate::report::deadlock::{self, Deadlock};
use crate::report::words;
use crate::vm::clue::Clue;
use crate::vm::event::Event;
use crate::vm::{End, Pause, Vm};

const DEADLOCKED: u8 = 3;
/// What `java` exits with after a `SIGTERM`.
const TERMINATED: u8 = 128 + SIGTERM as u8;
/// The ticks between two looks at the clock and the signals.
const SLICE: u64 = 4096;
/// How often the observer has its round, and deadlocks are looked for.
const ROUND: Duration = Duration::from_millis(50);
/// An idle run comes back to us this rarely. A signal cuts the wait short.
const LONGEST_WAIT: Duration = Duration::from_millis(500);
/// How long a program has for its shutdown hooks after `--until` or `--timeout`.
const GRACE: Duration = Duration::from_secs(10);
/// A signal this soon after the first is its echo: `timeout` sends one to us, and one to our process group.
const ECHO: Duration = Duration::from_millis(200);

pub trait Observer {
    /// The VM is paused just after it.
    fn event(&mut self, vm: &Vm, event: &Event) -> io::Result<()>;

    /// Likewise, if clues are watched.
    fn clue(&mut self, _: &Vm, _: &Clue) {}

    /// Every few milliseconds. True ends the run, for these deadlocks.
    fn round(&mut self, vm: &Vm, deadlocks: &[Deadlock]) -> io::Result<bool>;
}

/// There is one for the process, since it takes over `SIGINT` and `SIGTERM`. It can run one VM after another.
pub struct Runner {
    options: EndOptions,
    signals: Arc<Signals>,
}

/// Those that the run loop has not seen yet.
#[derive(Default)]
struct Signals {
    count: AtomicU32,
    last: AtomicI32,
}

pub struct Ending {
    pub how: How,
    /// Why the program was sent a signal, if it was.
    pub request: Option<Request>,
    /// The text of `--until`, if the program never printed it.
    missed_text: Option<String>,
}

pub enum How {
    Vm(End),
    /// The program did not end at the request, so we stopped running it.
    Abandoned,
    Deadlocks(Vec<Deadlock>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Request {
    /// One that we got, and passed on.
    Signal(i32),
    Until,
    Timeout,
}

/// What a run remembers between two slices.
struct Run {
    start: Instant,
    last_round: Instant,
    /// When a thread last ran.
    last_activity: Instant,
    request: Option<(Request, Instant)>,
    notices_told: usize,
}

impl Runner {
    pub fn new(options: EndOptions) -> io::Result<Runner> {
        // So many go unseen only while we are stuck, as on a file system that does not answer.
        const FATAL: u32 = 3;
        let signals = Arc::<Signals>::default();
        for number in [SIGINT, SIGTERM] {
            let signals = signals.clone();
            let handler = move || {
                signals.last.store(number, Ordering::SeqCst);
                outlet::note_signal();
                if signals.count.fetch_add(1, Ordering::SeqCst) + 1 >= FATAL {
                    let _ = low_level::emulate_default_handler(number);
                }
            };
            // SAFETY: atomics and `emulate_default_handler` may be used in a signal handler.
            unsafe { low_level::register(number, handler) }?;
        }
        Ok(Runner { options, signals })
    }

    /// Tells the user of the VM's notices as they come. The errors are the observer's.
    pub fn run(&self, vm: &mut Vm, observer: &mut impl Observer) -> io::Result<Ending> {
        if let Some(text) = &self.options.until {
            vm.host.terminate_at_text(text);
        }
        outlet::set_timeout(self.options.timeout);
        vm.host.print_with(|stream, target, bytes| {
            progress::make_way_for(stream, bytes);
            outlet::write_all(target, bytes)
        });
        let start = Instant::now();
        let mut run = Run { start, last_round: start, last_activity: start, request: None, notices_told: 0 };
        let how = self.run_slices(vm, observer, &mut run);
        if !outlet::has_dropped() {
            // A report that follows may be read at leisure.
            outlet::set_timeout(None);
        }
        progress::erase();
        let missed_text = self.options.until.clone().filter(|_| !vm.host.has_awaited_text_come());
        Ok(Ending { how: how?, request: run.request.map(|(request, _)| request), missed_text })
    }

    fn run_slices(&self, vm: &mut Vm, observer: &mut impl Observer, run: &mut Run) -> io::Result<How> {
        let (mut events, mut clues) = (Vec::new(), Vec::new());
        loop {
            let first_tick = vm.tick;
            while vm.run((first_tick + SLICE).saturating_sub(vm.tick)) == Pause::Event {
                events.extend(vm.take_events());
                events.drain(..).try_for_each(|event| observer.event(vm, &event))?;
                clues.extend(vm.take_clues());
                clues.drain(..).for_each(|clue| observer.clue(vm, &clue));
                run.tell_notices(vm);
            }
            run.tell_notices(vm);
            let now = Instant::now();
            let gives_up = self.heed_requests(vm, run, now);
            if let Some(end) = vm.end() {
                return Ok(How::Vm(end.clone()));
            } else if gives_up {
                return Ok(How::Abandoned);
            }
            if vm.tick != first_tick {
                run.last_activity = now;
            }
            let (age, idle) = (now - run.start, now - run.last_activity);
            if now - run.last_round >= ROUND {
                run.last_round = now;
                let deadlocks = deadlock::find(vm, idle);
                if observer.round(vm, &deadlocks)? {
                    return Ok(How::Deadlocks(deadlocks));
                }
                progress::update(vm, age);
            }
            let until_timeout = self.options.timeout.and_then(|timeout| timeout.checked_sub(age));
            vm.set_patience(idle.clamp(ROUND, LONGEST_WAIT).min(until_timeout.unwrap_or(Duration::MAX)));
        }
    }

    /// Asks the program to end, if that is due. True once it has had its chance.
    fn heed_requests(&self, vm: &mut Vm, run: &mut Run, now: Instant) -> bool {
        let has_signal = self.signals.count.swap(0, Ordering::SeqCst) > 0;
        let signal = has_signal.then(|| self.signals.last.load(Ordering::SeqCst));
        let is_late = self.options.timeout.is_some_and(|timeout| now - run.start >= timeout);
        let request = match (run.request, signal) {
            (Some((_, since)), Some(number)) if now - since >= ECHO => {
                run.request = Some((Request::Signal(number), since));
                return true;
            }
            // The program may have a use of its own for the signal.
            (Some((Request::Signal(_), since)), _) => return is_late && now - since >= GRACE,
            (Some((_, since)), _) => return now - since >= GRACE,
            // The host has sent the signal already, so that it comes at the same tick in each run.
            (None, _) if vm.host.has_awaited_text_come() => Request::Until,
            (None, Some(number)) => {
                vm.signal(number);
                Request::Signal(number)
            }
            (None, None) if is_late && vm.end().is_none() => {
                vm.signal(SIGTERM);
                Request::Timeout
            }
            (None, None) => return false,
        };
        run.request = Some((request, now));
        false
    }
}

impl Run {
    fn tell_notices(&mut self, vm: &Vm) {
        vm.notices[self.notices_told..].iter().for_each(|notice| tell(words::notice(notice)));
        self.notices_told = vm.notices.len();
    }
}

impl Ending {
    /// Gives the exit code of `trace`, and says on stderr what the program's own output does not explain.
    pub fn conclude(&self, vm: &Vm) -> anyhow::Result<u8> {
        let code = match &self.how {
            How::Vm(End::Failed(reason)) => bail!("the run cannot go on: {}", words::printable(reason)),
            // 1 is what an uncaught exception gives.
            How::Vm(End::Exited(1)) if let Some(notice) = vm.notices.last() => {
                let text = words::printable(&notice.text);
                bail!("the program failed after something that classwalk cannot run: {text}")
            }
            How::Vm(End::Exited(code)) => *code as u8,
            How::Abandoned => {
                tell("the program did not end when it was asked to, and has been stopped");
                if let Some(Request::Signal(number)) = self.request { 128 + number as u8 } else { TERMINATED }
            }
            How::Deadlocks(deadlocks) => {
                for deadlock in deadlocks {
                    let waits = String::from_iter(deadlock.all_waits().map(|it| format!("\n  {}", it.describe(vm))));
                    tell(format_args!("deadlock after event {}:{waits}", vm.events.seq()));
                }
                DEADLOCKED
            }
        };
        if outlet::has_dropped() {
            tell("some output was dropped, as nobody was reading it when the run had to end");
        }
        if let Some(text) = &self.missed_text {
            tell(format_args!("the program never printed {text:?}"));
        }
        Ok(match (self.request, code) {
            (Some(Request::Timeout), 0 | TERMINATED) if self.missed_text.is_some() => TERMINATED,
            (Some(Request::Until | Request::Timeout), TERMINATED) => 0,
            _ => code,
        })
    }
}
