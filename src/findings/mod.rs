//! Explaining class-loading faults. A [`Detective`] is shown a run's events and clues, and can tell at any time what it
//! has found. `docs/findings.md` has the rules.
//!
//! Seven kinds begin with an exception: `exceptions` follows each to its end, `verdict` judges it by that, and the
//! kind's own file explains it. The other kinds have watchers of their own.

mod access_denied;
mod bad_class;
mod class_missing;
pub mod code;
mod copies;
mod exceptions;
mod finding;
mod init_cycle;
mod init_deadlock;
mod init_failed;
mod loader_constraint;
mod loader_leak;
mod loader_mismatch;
mod member_missing;
mod reflection;
pub mod schedules;
mod shadowed_class;
mod stale_constant;
pub mod text;
mod verdict;

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use self::class_missing::Searches;
use self::exceptions::{Case, Exceptions, Trouble};
use self::finding::{Diagnosis, Draft};
pub use self::finding::{Evidence, Finding, Kind, Selector, Severity};
use self::init_cycle::Cycles;
use self::loader_leak::Leaks;
use self::shadowed_class::Shadows;
use self::stale_constant::Constants;
use crate::report::deadlock::Deadlock;
use crate::report::search_path::Scanner;
use crate::vm::Vm;
use crate::vm::clue::{Clue, Fault, Landmark};
use crate::vm::event::{Detail, Event, Kinds};
use crate::vm::ids::{ClassId, ThreadId};
use crate::vm::init::Step;
use crate::vm::watch::Watch;

/// It must be shown each event and clue of one run once, while the VM is paused at it.
#[derive(Default)]
pub struct Detective {
    /// Whether what the JDK has brought on itself, and dealt with, is a finding.
    includes_jdk: bool,
    paths: Scanner,
    searches: Searches,
    exceptions: Exceptions,
    cycles: Cycles,
    shadows: Shadows,
    constants: Constants,
    leaks: Leaks,
    deadlocks: Vec<Finding>,
    /// Step 6 of each class that is being initialised.
    claims: FxHashMap<ClassId, Event>,
    last_events: FxHashMap<ThreadId, Event>,
    has_failed: bool,
}

impl Detective {
    const EVENTS: Kinds = Kinds::REQUEST.union(Kinds::LOAD).union(Kinds::INIT).union(Kinds::LOADER);

    pub fn new(includes_jdk: bool) -> Detective {
        Detective { includes_jdk, ..Detective::default() }
    }

    /// Adds what it must be told.
    pub fn extend(watch: &mut Watch) {
        watch.events |= Detective::EVENTS;
        watch.clues = true;
    }

    pub fn event(&mut self, vm: &Vm, event: &Event) {
        match (event.detail, event.class) {
            (Detail::Request { asked_by, .. }, found) => {
                if let Some(search) = self.searches.request(vm, event) {
                    self.exceptions.search_failed(vm, search);
                } else if let (None, Some(class)) = (asked_by, found) {
                    self.shadows.class_given(vm, &mut self.paths, class, event);
                }
            }
            (Detail::Load { refused: false, .. }, Some(class)) => self.constants.class_loaded(vm, class, event),
            (Detail::Init(Step::Claim), Some(class)) => drop(self.claims.insert(class, *event)),
            (Detail::Init(Step::Wrap), Some(class)) => self.exceptions.initializer_threw(vm, class, event),
            (Detail::Init(step @ (Step::Finish | Step::Fail)), Some(class)) => {
                self.claims.remove(&class);
                if step == Step::Fail {
                    self.exceptions.class_failed(vm, class, event.thread);
                }
            }
            (Detail::Loader { .. }, _) => self.leaks.loader_made(vm, event),
            _ => {}
        }
        if Detective::EVENTS.contains(event.detail.kind()) {
            self.last_events.insert(event.thread, *event);
        }
    }

    pub fn clue(&mut self, vm: &Vm, clue: &Clue) {
        match *clue {
            Clue::Thrown { event, exception, fault } => {
                self.exceptions.thrown(vm, event, exception, fault, &self.searches)
            }
            Clue::Caught { handler, exception } => self.exceptions.caught(vm, handler, exception),
            Clue::Access(event) => self.cycles.access(vm, event, &self.claims),
            Clue::Landmark(Landmark::Uncaught, [_, exception]) => self.exceptions.uncaught(vm, exception.to()),
            Clue::Landmark(Landmark::Reported, [exception, _]) => self.exceptions.reported(vm, exception.to()),
            Clue::Landmark(Landmark::Close, [loader, _]) => self.leaks.closed(vm, loader.to()),
            Clue::Landmark(Landmark::Collect, _) => self.leaks.collection_asked_for(vm),
            Clue::Landmark(Landmark::EndOfThread, _) => self.leaks.thread_ends(vm),
            Clue::Landmark(Landmark::Shutdown, _) => self.leaks.program_ends(vm),
            Clue::Landmark(Landmark::Exit, [code, _]) => {
                if code.to::<i32>() != 0 {
                    self.exceptions.failing_exit(vm);
                }
                self.leaks.program_ends(vm);
            }
        }
    }

    /// For those that there are now.
    pub fn deadlocks(&mut self, vm: &Vm, deadlocks: &[Deadlock]) {
        let explain = |deadlock| init_deadlock::explain(vm, deadlock, &self.claims, &self.last_events);
        self.deadlocks = deadlocks.iter().filter_map(explain).collect();
    }

    /// `has_failed` if the program itself chose an exit code other than zero.
    pub fn conclude(&mut self, vm: &Vm, has_failed: bool) {
        self.has_failed = has_failed;
        self.leaks.program_ends(vm);
    }

    /// The gravest first, and then in the order of their causes. The VM is the one that has got furthest.
    pub fn findings(&mut self, vm: &Vm) -> Vec<Finding> {
        let (mut findings, explained) = self.cycles.findings(vm, &self.exceptions, self.has_failed);
        findings.extend(self.deadlocks.iter().cloned().chain(self.leaks.findings()));
        let is_explained = findings.iter().any(|finding| finding.severity == Severity::Error);
        let severities = verdict::judge(vm, &self.exceptions, self.has_failed, is_explained, self.includes_jdk);
        for (index, (case, severity)) in self.exceptions.cases.iter().zip(severities).enumerate() {
            if let Some(severity) = severity.filter(|_| !explained.contains(&index)) {
                let draft = Draft::new(vm);
                let diagnosis = diagnose(&draft, case, severity, &mut self.paths, &self.leaks);
                verdict::tell_consequences(&draft, case, severity);
                findings.extend(diagnosis.map(|diagnosis| draft.finish(diagnosis, severity, case.cause)));
            }
        }
        findings.extend(self.constants.findings(vm, &mut self.paths));
        let shadows = self.shadows.findings(vm, &findings);
        findings.extend(shadows);
        findings.sort_by_key(|finding| (Reverse(finding.severity), finding.cause.seq, finding.cause.tick));
        findings
    }
}

fn diagnose(draft: &Draft, case: &Case, severity: Severity, paths: &mut Scanner, leaks: &Leaks) -> Option<Diagnosis> {
    let event = &case.cause;
    Some(match &case.trouble {
        Trouble::Missing(search) => class_missing::explain(draft, search, severity, paths, leaks),
        Trouble::Initializer(failure) => init_failed::explain(draft, failure, case),
        Trouble::Twins(twins) => loader_mismatch::explain(draft, twins, event),
        Trouble::Reflective(refusal) => access_denied::explain_reflective(draft, refusal),
        Trouble::Fault(fault) => match *fault {
            Fault::BadName(name) => class_missing::explain_name(draft, name),
            Fault::NoMember { class, name, descriptor } => {
                member_missing::explain(draft, (class, name, descriptor), event, paths)
            }
            Fault::NoImplementation { method, receiver } => match draft.vm.conflicting_defaults(receiver, method) {
                defaults if defaults.len() > 1 => bad_class::conflict(draft, receiver, &defaults),
                _ => member_missing::explain_abstract(draft, method, receiver, paths),
            },
            Fault::Constraint { loaders, classes, member } => {
                loader_constraint::explain(draft, loaders, classes, member)
            }
            Fault::NoAccess { from, to, member } => access_denied::explain(draft, from, to, member, paths),
            Fault::Changed(class, change) => bad_class::changed(draft, class, change, event, paths),
            Fault::Refused { name, loader, source, flaw } => {
                bad_class::refused(draft, (name, loader, source), flaw, case, paths)
            }
            Fault::Unverifiable { site, mismatch } => bad_class::unverifiable(draft, site, mismatch, case, paths),
            Fault::Repeated(_) | Fault::Erroneous(_) | Fault::NoClass { .. } | Fault::WrongType { .. } => return None,
        },
    })
}
