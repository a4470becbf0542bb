//! Following exceptions. One that stems from a fault opens a case. Whatever wraps it, is thrown in its place or comes
//! of a class that it has left erroneous belongs to the same case.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::class_missing::{Search, Searches};
use super::code;
use super::init_failed::Failure;
use super::loader_mismatch::Twins;
use super::reflection::{Reflection, Refusal};
use crate::classfile::Symbol;
use crate::vm::Vm;
use crate::vm::clue::{Drift, Fault, Flaw};
use crate::vm::event::{Event, Site, Trigger};
use crate::vm::ids::{ClassId, LoaderId, ThreadId};
use crate::vm::inspect::StackEntry;
use crate::vm::procedure::Activity;
use crate::vm::value::Ref;

/// Past these, each new attempt takes the place of the last.
const MOST_ATTEMPTS: usize = 16;
const THROWS_REMEMBERED: usize = 8;
/// Between a handler and `Shutdown.exit`: the JDK's own, and two that print a message.
const FRAMES_TO_EXIT: u32 = 5;

#[derive(Default)]
pub struct Exceptions {
    pub cases: Vec<Case>,
    /// Those that ended a thread, and belong to no case.
    pub crashes: Vec<Crash>,
    /// The tick at which the program first set out to fail.
    pub failed_at: Option<u64>,
    by_key: FxHashMap<Key, usize>,
    erroneous: FxHashMap<ClassId, usize>,
    followed: FxHashMap<Identity, Lead>,
    threads: FxHashMap<ThreadId, Recent>,
    reflection: Reflection,
}

pub struct Case {
    pub trouble: Trouble,
    pub cause: Event,
    /// Each time that the program ran into it.
    pub attempts: Vec<Attempt>,
    pub count: usize,
    /// The classes whose initialisation it has ended.
    pub erroneous: Vec<ClassId>,
}

pub enum Trouble {
    Fault(Fault),
    Missing(Search),
    Initializer(Failure),
    Twins(Twins),
    Reflective(Refusal),
}

pub struct Attempt {
    pub event: Event,
    /// Its class and message.
    pub exception: String,
    /// If it is a later use of an erroneous class.
    pub refused: Option<ClassId>,
    pub fate: Fate,
    /// Whether the application has printed its stack trace, or asked for it.
    pub is_reported: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    /// It is under way, or the VM has dropped it.
    Open,
    Caught {
        handler: Site,
        tick: u64,
    },
    /// Its handler ended the program, with a code other than zero.
    Exit {
        handler: Site,
    },
    Uncaught(ThreadId),
}

pub struct Crash {
    pub failure: Failure,
    pub thread: ThreadId,
    pub tick: u64,
}

/// An address alone may have become another object's.
type Identity = (Ref, ClassId, Option<Ref>, Option<Ref>);

/// An attempt, by its case and its place there.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Lead(usize, usize);

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Missing(Symbol, LoaderId),
    Member(ClassId, Symbol, Symbol),
    Twins([ClassId; 2]),
    Changed(ClassId, Drift),
    Refused(Symbol, LoaderId, Flaw),
    Class(&'static str, ClassId),
    /// A jar that is too new for the JDK is one fault.
    Version(Option<Symbol>, u16),
}

#[derive(Default)]
struct Recent {
    throws: VecDeque<(Ref, Event)>,
    /// The handlers that may still be at work on a case's exception, with their frames' depths.
    handlers: Vec<(u32, Site, Lead)>,
}

impl Exceptions {
    /// For when the first loader to be asked ends its search.
    pub fn search_failed(&mut self, vm: &Vm, search: &Search) {
        let is_new = |&exception: &Ref| vm.is_a(exception, "java/lang/ClassNotFoundException");
        if let Some(exception) = vm.exception_under_way().filter(is_new)
            && !self.lead_of(vm, exception).is_some_and(|lead| {
                self.cases[lead.0].cause.name == search.request.name
                    || !matches!(self.cases[lead.0].trouble, Trouble::Missing(_))
            })
        {
            self.open(vm, Trouble::Missing(search.clone()), search.request, exception);
        }
    }

    pub fn thrown(&mut self, vm: &Vm, event: Event, exception: Ref, fault: Option<Fault>, searches: &Searches) {
        // If it ends an initialiser it is a finding's cause, which needs its stack.
        let is_initializing = vm.thread().activities().any(|activity| matches!(activity, Activity::Init { .. }));
        let throws = &mut self.threads.entry(event.thread).or_default().throws;
        throws.truncate(THROWS_REMEMBERED);
        throws.push_front((exception, if is_initializing { vm.with_stack(event) } else { event }));
        let earlier = match fault {
            Some(Fault::Erroneous(class)) => self.erroneous.get(&class).copied(),
            Some(Fault::Repeated(error)) => self.lead_of(vm, error).map(|lead| lead.0),
            _ => None,
        };
        if let Some(case) = earlier {
            let refused = if let Some(Fault::Erroneous(class)) = fault { Some(class) } else { None };
            self.attempt(vm, case, vm.with_stack(event), exception).refused = refused;
        } else if let Some(lead) = self.lead_of(vm, exception) {
            if let Some(Fault::NoClass { .. }) = fault {
                self.cases[lead.0].attempts[lead.1].exception = vm.summary(exception);
            }
            self.follow(vm, exception, lead);
        } else if let Some(lead) = self.thrown_in_place_of(vm, &event).filter(|_| fault.is_none()) {
            self.follow(vm, exception, lead);
        } else if let Some(trouble) = self.trouble(vm, event, exception, fault, searches) {
            let cause = if let Trouble::Missing(search) = &trouble { search.request } else { vm.with_stack(event) };
            self.open(vm, trouble, cause, exception);
        }
    }

    /// The attempt whose handler throws. A helper that does nothing but throw speaks for the handler that has called
    /// it.
    fn thrown_in_place_of(&self, vm: &Vm, event: &Event) -> Option<Lead> {
        let site = event.cause.site.filter(|_| event.cause.trigger != Trigger::Vm)?;
        let (depth, _, lead) = self.handler_at_work(vm, 2)?;
        (depth == event.depth || code::always_throws(vm, site.method)).then_some(lead)
    }

    fn trouble(
        &mut self,
        vm: &Vm,
        event: Event,
        exception: Ref,
        fault: Option<Fault>,
        searches: &Searches,
    ) -> Option<Trouble> {
        match fault {
            None if event.cause.trigger == Trigger::Vm => None,
            None => self
                .reflection
                .recognize(vm, exception)
                .or_else(|| self.reflection.tested_twins(vm).map(Trouble::Twins)),
            Some(Fault::Repeated(_) | Fault::Erroneous(_)) => None,
            Some(Fault::NoClass { name, .. }) => {
                searches.last_answered(event.thread, name).cloned().map(Trouble::Missing)
            }
            Some(Fault::WrongType { actual, wanted }) => Twins::of(vm, actual, wanted).map(Trouble::Twins),
            Some(Fault::Changed(actual, Drift::Unrelated(wanted)))
                if let Some(twins) = Twins::of(vm, actual, wanted) =>
            {
                Some(Trouble::Twins(twins))
            }
            Some(fault) => Some(Trouble::Fault(fault)),
        }
    }

    pub fn caught(&mut self, vm: &Vm, handler: Site, exception: Ref) {
        let (depth, lead) = (vm.thread().depth(), self.followed.get(&identity(vm, exception)).copied());
        let handlers = &mut self.threads.entry(vm.current).or_default().handlers;
        handlers.retain(|&(outer, ..)| outer < depth);
        if let Some(lead) = lead {
            handlers.push((depth, handler, lead));
            self.settle(lead, Fate::Caught { handler, tick: vm.tick });
        }
    }

    pub fn uncaught(&mut self, vm: &Vm, exception: Ref) {
        if vm.current == ThreadId::MAIN {
            self.failed_at.get_or_insert(vm.tick);
        }
        match self.lead_of(vm, exception) {
            Some(lead) => self.settle(lead, Fate::Uncaught(vm.current)),
            None if self.crashes.len() < MOST_ATTEMPTS => {
                self.crashes.push(Crash { failure: Failure::of(vm, exception), thread: vm.current, tick: vm.tick });
            }
            None => {}
        }
    }

    pub fn reported(&mut self, vm: &Vm, exception: Ref) {
        // The VM and the JDK copy stack traces for their own ends.
        let mut callers = vm.stack(vm.current).into_iter().rev();
        let is_printed =
            matches!(callers.next(), Some(StackEntry::Java(site)) if vm.methods[site.method].name == "printStackTrace");
        let is_asked_for =
            matches!(callers.next(), Some(StackEntry::Java(site)) if vm.owner(site.method).is_application);
        if let Some(lead) = self.lead_of(vm, exception).filter(|_| is_printed || is_asked_for) {
            self.cases[lead.0].attempts[lead.1].is_reported = true;
        }
    }

    pub fn failing_exit(&mut self, vm: &Vm) {
        self.failed_at.get_or_insert(vm.tick);
        if let Some((_, handler, lead)) = self.handler_at_work(vm, FRAMES_TO_EXIT) {
            self.settle(lead, Fate::Exit { handler });
        }
    }

    /// At step 10.
    pub fn initializer_threw(&mut self, vm: &Vm, class: ClassId, step: &Event) {
        let throws = self.threads.get(&step.thread).map(|recent| &recent.throws);
        let Some((throws, &(exception, _))) = throws.and_then(|throws| Some((throws, throws.front()?))) else { return };
        if self.lead_of(vm, exception).is_none() {
            let chain = Vec::from_iter(vm.causes(exception));
            let first = throws.iter().rev().find(|(thrown, _)| chain.contains(thrown)).map(|(_, event)| *event);
            let failure = Failure { class: Some(class), ..Failure::of(vm, exception) };
            let case = self.open(vm, Trouble::Initializer(failure), *step, exception);
            self.cases[case].cause = first.unwrap_or(*step);
        }
    }

    /// At step 11.
    pub fn class_failed(&mut self, vm: &Vm, class: ClassId, thread: ThreadId) {
        let last = self.threads.get(&thread).and_then(|recent| recent.throws.front());
        if let Some(lead) = last.and_then(|&(exception, _)| self.lead_of(vm, exception))
            && self.erroneous.insert(class, lead.0).is_none()
        {
            self.cases[lead.0].erroneous.push(class);
        }
    }

    fn open(&mut self, vm: &Vm, trouble: Trouble, event: Event, exception: Ref) -> usize {
        let case = *self.by_key.entry(key(vm, &trouble, &event)).or_insert(self.cases.len());
        if case == self.cases.len() {
            self.cases.push(Case { trouble, cause: event, attempts: Vec::new(), count: 0, erroneous: Vec::new() });
        }
        self.attempt(vm, case, event, exception);
        case
    }

    fn attempt(&mut self, vm: &Vm, index: usize, event: Event, exception: Ref) -> &mut Attempt {
        let attempts = &mut self.cases[index].attempts;
        let is_full = attempts.len() >= MOST_ATTEMPTS;
        let last = attempts.pop_if(|_| is_full).filter(|last| matches!(last.fate, Fate::Uncaught(_)));
        let lead = Lead(index, attempts.len());
        let new =
            || Attempt { event, exception: vm.summary(exception), refused: None, fate: Fate::Open, is_reported: false };
        attempts.push(last.unwrap_or_else(new));
        self.cases[index].count += 1;
        self.follow(vm, exception, lead);
        &mut self.cases[index].attempts[lead.1]
    }

    fn follow(&mut self, vm: &Vm, exception: Ref, lead: Lead) {
        self.followed.insert(identity(vm, exception), lead);
    }

    fn settle(&mut self, lead: Lead, fate: Fate) {
        let old = &mut self.cases[lead.0].attempts[lead.1].fate;
        if !matches!(old, Fate::Uncaught(_) | Fate::Exit { .. }) {
            *old = fate;
        }
    }

    fn lead_of(&self, vm: &Vm, exception: Ref) -> Option<Lead> {
        vm.causes(exception).find_map(|exception| self.followed.get(&identity(vm, exception)).copied())
    }

    /// The innermost one, if it is within so many frames of the top.
    fn handler_at_work(&self, vm: &Vm, reach: u32) -> Option<(u32, Site, Lead)> {
        let top = vm.thread().depth();
        let mut handlers = self.threads.get(&vm.current)?.handlers.iter().copied().rev();
        handlers.find(|&(depth, handler, _)| {
            let is_at_work = |entry| matches!(entry, StackEntry::Java(site) if code::is_in_block(vm, handler, site));
            (depth..=depth + reach).contains(&top) && is_at_work(vm.stack(vm.current)[depth as usize - 1])
        })
    }
}

fn identity(vm: &Vm, exception: Ref) -> Identity {
    (
        exception,
        vm.class_of(exception),
        vm.jdk_field(exception, &["backtrace"]),
        vm.jdk_field(exception, &["detailMessage"]),
    )
}

fn key(vm: &Vm, trouble: &Trouble, event: &Event) -> Key {
    match *trouble {
        Trouble::Missing(_) => Key::Missing(event.name, event.loader),
        Trouble::Initializer(_) => Key::Class("initializer", event.class.unwrap_or_default()),
        Trouble::Twins(Twins { copies, .. }) => Key::Twins(copies),
        Trouble::Reflective(Refusal { from, to, .. }) => Key::Member(from, vm.classes[to].package, Symbol::default()),
        Trouble::Fault(fault) => match fault {
            Fault::BadName(name) => Key::Missing(name, event.loader),
            Fault::NoMember { class, name, descriptor } => Key::Member(class, name, descriptor),
            Fault::NoImplementation { method, receiver } => {
                Key::Member(receiver, vm.methods[method].name, vm.methods[method].descriptor)
            }
            // A class that is refused has another id at each attempt.
            Fault::Constraint { classes: [class, _], loaders: [loader, _], .. } => {
                Key::Refused(vm.classes[class].name, loader, Flaw::Duplicate)
            }
            Fault::NoAccess { from, to, .. } => Key::Member(to, vm.classes[from].name, Symbol::default()),
            Fault::Changed(class, change) | Fault::Refused { flaw: Flaw::Changed(class, change), .. } => {
                Key::Changed(class, change)
            }
            Fault::Refused { source, flaw: Flaw::Version { major, .. }, .. } => Key::Version(source, major),
            Fault::Refused { name, loader, flaw, .. } => Key::Refused(name, loader, flaw),
            Fault::Unverifiable { site, .. } => Key::Class("verifier", vm.methods[site.method].class),
            Fault::Repeated(_) | Fault::Erroneous(_) | Fault::NoClass { .. } | Fault::WrongType { .. } => {
                Key::Class("other", event.class.unwrap_or_default())
            }
        },
    }
}
