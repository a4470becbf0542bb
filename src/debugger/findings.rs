//! The findings of a session. Its detective is shown the run once, however often that is gone through.

use std::time::{Duration, Instant};

use super::seek::Seek;
use super::{Direction, Error, Moment, Motion, Reason, Session};
use crate::findings::{Detective, Finding, Selector};
use crate::report::deadlock::Deadlock;
use crate::vm::clue::Clue;
use crate::vm::event::{Event, Kinds};
use crate::vm::{End, Vm};

/// While a run goes on.
const BETWEEN_LOOKS: Duration = Duration::from_millis(250);

pub(super) struct Inquiry {
    detective: Detective,
    findings: Vec<Finding>,
    /// That of the last event that it has been shown.
    seq: u64,
    /// The tick and the `seq` of the last clues, and those clues.
    clues: ((u64, u64), Vec<Clue>),
    has_news: bool,
    last_look: Instant,
    /// The run goes on until there is such a finding, and then to its cause.
    pub wanted: Option<Selector>,
}

/// What `finding` takes.
#[derive(Debug, Clone)]
pub enum Choice {
    /// As `findings` numbers them.
    Number(usize),
    Such(Selector),
}

impl Inquiry {
    pub fn new(includes_jdk: bool) -> Inquiry {
        let (findings, seq, clues, has_news, wanted) = Default::default();
        Inquiry {
            detective: Detective::new(includes_jdk),
            findings,
            seq,
            clues,
            has_news,
            last_look: Instant::now(),
            wanted,
        }
    }

    /// For each pause of a run that goes forward.
    pub fn show(&mut self, vm: &Vm, events: impl Iterator<Item = Event>, clues: &[Clue]) {
        for event in events {
            if Kinds::LIFE_CYCLE.contains(event.detail.kind()) && event.seq > self.seq {
                self.detective.event(vm, &event);
                (self.seq, self.has_news) = (event.seq, true);
            }
        }
        let (now, (then, seen)) = ((vm.tick, vm.events.seq()), &mut self.clues);
        if now > *then && !clues.is_empty() {
            *then = now;
            seen.clear();
        }
        for clue in clues.iter().filter(|_| now == *then) {
            if !seen.contains(clue) {
                self.detective.clue(vm, seen.push_mut(*clue));
                self.has_news = true;
            }
        }
    }

    /// The VM must be the one that has got furthest.
    pub fn show_deadlocks(&mut self, vm: &Vm, deadlocks: &[Deadlock]) {
        self.detective.deadlocks(vm, deadlocks);
        self.has_news |= !deadlocks.is_empty();
    }

    pub fn show_end(&mut self, vm: &Vm) {
        self.detective.conclude(vm, matches!(vm.end(), Some(End::Exited(code)) if *code != 0));
        self.has_news = true;
    }
}

/// Only some kinds of event have a stack when the VM gives them.
pub(super) fn cause_of(finding: &Finding) -> Event {
    let has_stack = (Kinds::LIFE_CYCLE | Kinds::THROW).contains(finding.cause.detail.kind());
    Event { stack: finding.cause.stack.filter(|_| has_stack), ..finding.cause }
}

impl Session {
    /// As far as the run has ever got, the gravest first.
    pub fn findings(&self) -> &[Finding] {
        &self.inquiry.findings
    }

    /// The one whose cause is this moment.
    pub fn finding_here(&self) -> Option<usize> {
        self.findings().iter().position(|finding| self.event() == Some(&cause_of(finding)))
    }

    pub(super) fn go_to_finding(&mut self, choice: Choice) -> Result<(), Error> {
        let found = match &choice {
            Choice::Number(number) => number.checked_sub(1).and_then(|index| self.findings().get(index)),
            Choice::Such(selector) => selector.pick(self.findings()),
        };
        match (found.map(cause_of), choice) {
            (Some(cause), _) => self.go_to(Moment::from(&cause), None)?,
            (None, Choice::Such(selector)) if self.latest().end().is_none() => {
                self.prepare_second_vm()?;
                self.return_to_furthest();
                self.start(Motion::Goto(u64::MAX), Direction::Forward, 1);
                self.inquiry.wanted = Some(selector);
            }
            (None, _) => return Err(Error::Missing("there is no such finding; `findings` lists them".to_owned())),
        }
        Ok(())
    }

    /// For the end of each advance. It may start another run.
    pub(super) fn look_for_findings(&mut self) {
        let (inquiry, is_running) = (&mut self.inquiry, self.run.is_some());
        if inquiry.has_news && (!is_running || inquiry.last_look.elapsed() >= BETWEEN_LOOKS) {
            inquiry.findings = inquiry.detective.findings(super::Parked::furthest(&self.parked, &self.vm));
            (inquiry.has_news, inquiry.last_look) = (false, Instant::now());
        }
        let cause = inquiry.wanted.as_ref().and_then(|selector| selector.pick(&inquiry.findings)).map(cause_of);
        match (self.motion(), cause) {
            (Some((Motion::Pause, _)), _) | (Some(_), None) => {}
            (Some(_), Some(_)) => self.pause(),
            (None, _) => {
                self.inquiry.wanted = None;
                cause.into_iter().for_each(|cause| self.seek(Seek::new(Moment::from(&cause), Reason::Arrived)));
            }
        }
    }
}
