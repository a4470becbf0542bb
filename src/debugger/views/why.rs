//! `why`: the chain of causes that initialised and loaded a class, back to `main`.

use super::{class_row, indented};
use crate::classfile::Symbol;
use crate::debugger::{Error, Link, Moment, Row, Session, Tone, counted, names};
use crate::report::words;
use crate::vm::event::{Detail, Event, Kinds, Phase, Site, Trigger};
use crate::vm::ids::{ClassId, ThreadId};
use crate::vm::init::Step;

/// How far on the first event of a subclass is looked for, from that of its superclass.
const MOST_PASSED: usize = 10_000;

/// A link of the chain.
struct Cause {
    row: Row,
    moment: Moment,
    thread: ThreadId,
    /// Outermost first.
    frames: Vec<Site>,
}

impl Session {
    /// For a class, loaded or not, or else a static field.
    pub(in crate::debugger) fn why_named(&self, text: &str) -> Result<Vec<Row>, Error> {
        let vm = &self.vm;
        let Some(name) = names::known(self, text)? else {
            return self.why_field_named(text)?.map_or_else(|| Ok(self.why_not_loaded(names::name(self, text)?)), Ok);
        };
        match names::class(vm, text) {
            Ok(id) if vm.classes[id].name == name => Ok(self.why(id)),
            Err(error) if names::loaded(vm).any(|id| vm.classes[id].name == name) => Err(error),
            _ => Ok(self.why_not_loaded(name)),
        }
    }

    fn why(&self, id: ClassId) -> Vec<Row> {
        let (mut rows, mut told) =
            (vec![class_row(&self.vm, id), indented(self.provenance(id)), Row::default()], Vec::new());
        rows.extend(self.why_initialised(id, &mut told));
        if let Some(load) = self.timeline.history(id).find(|event| event.detail.kind() == Kinds::LOAD) {
            rows.extend([Row::default(), Row::of(Tone::Strong, "Why it was loaded")]);
            rows.extend(self.chain(load, &mut told));
        }
        rows
    }

    /// Or why it was not.
    pub(super) fn why_initialised(&self, id: ClassId, told: &mut Vec<(ThreadId, Vec<Site>)>) -> Vec<Row> {
        let step = |step| self.timeline.history(id).find(|event| event.detail == Detail::Init(step));
        let Some(claim) = step(Step::Claim) else { return self.why_not_initialised(id) };
        let mut rows = vec![Row::of(Tone::Strong, "Why it was initialised")];
        rows.extend(self.chain(claim, told));
        let failure =
            step(Step::Wrap).zip(Some("its <clinit> threw")).or(step(Step::Fail).zip(Some("a supertype failed")));
        rows.extend(failure.map(|(event, what)| {
            indented(Row::of(Tone::Failed, format!("It failed at event {}: {what}.", event.seq)))
                .to(Link::Event(Box::new(*event)))
        }));
        rows
    }

    /// `told` has the stacks that earlier chains have shown, which are not shown again.
    pub(super) fn chain(&self, first: &Event, told: &mut Vec<(ThreadId, Vec<Site>)>) -> Vec<Row> {
        let (causes, mut rows) = (self.causes(first), Vec::new());
        for (index, cause) in causes.iter().enumerate() {
            rows.push(indented(cause.row.clone()).happening(cause.moment, None));
            let outer = causes.get(index + 1).filter(|outer| outer.thread == cause.thread);
            let shared =
                outer.map_or(0, |outer| outer.frames.iter().zip(&cause.frames).take_while(|(a, b)| a == b).count());
            let is_told =
                |(thread, frames): &(ThreadId, Vec<Site>)| *thread == cause.thread && frames.starts_with(&cause.frames);
            if shared < cause.frames.len() && told.iter().any(is_told) {
                rows.push(Row::of(Tone::Faint, "      and on as above"));
                break;
            }
            rows.extend(self.callers(cause, shared));
        }
        told.extend(causes.into_iter().map(|cause| (cause.thread, cause.frames)));
        rows
    }

    fn callers(&self, cause: &Cause, shared: usize) -> Vec<Row> {
        let own = Vec::from_iter(cause.frames.iter().enumerate().skip(shared).rev());
        let runs = own.chunk_by(|(_, one), (_, other)| !self.shows(one.method) && !self.shows(other.method));
        let rows = runs.map(|run| match run[0] {
            (index, site) if self.shows(site.method) => Row::of(Tone::Faint, "      at ")
                .and(Tone::Method, words::site(&self.vm, *site))
                .happening(cause.moment, Some(index)),
            _ => Row::of(Tone::Faint, format!("      {}", counted(run.len(), "JDK frame"))),
        });
        rows.collect()
    }

    fn causes(&self, first: &Event) -> Vec<Cause> {
        let (vm, order, mut causes) = (&self.vm, &self.timeline.order, Vec::new());
        let mut next = Some(first);
        while let Some(event) = next {
            causes.push(self.cause_of(event));
            let (mut thread, mut seq) = (event.thread, event.seq - 1);
            let is_new = |other: &&Event| causes.iter().all(|cause| cause.moment.event() != Some(other));
            next = self.direct_cause(event).filter(is_new);
            while next.is_none() {
                next = order.enclosing(thread, seq).map(|outer| &order.get(outer).event);
                let Some(origin) = vm.threads[thread].origin.filter(|_| next.is_none()) else { break };
                let row = Row::of(Tone::Plain, "on thread ")
                    .and(Tone::Strong, words::thread(vm, thread))
                    .and(Tone::Plain, format!(", which thread {} started", words::thread(vm, origin.thread)));
                let frames = vm.events.stack(origin.stack).rev().collect();
                causes.push(Cause { row, moment: Moment::of_start(thread, origin), thread: origin.thread, frames });
                (thread, seq) = (origin.thread, origin.seq);
            }
        }
        causes
    }

    fn cause_of(&self, event: &Event) -> Cause {
        let vm = &self.vm;
        let verb = match event.detail {
            Detail::Init(_) => "initialised",
            Detail::Link(_) => "linked",
            Detail::Load { .. } => "loaded",
            _ => "asked for",
        };
        let row = Row::of(Tone::Class, words::class_name(vm, event))
            .and(Tone::Plain, format!(" is {verb} {}", words::because(vm, event.cause)))
            .and(Tone::Faint, format!("  event {}", event.seq))
            .to(Link::Event(Box::new(*event)));
        let mut frames = Vec::from_iter(vm.events.stack(event.stack).rev());
        // What lies above the cause is the loader at work, or reflection.
        let end = frames.iter().rposition(|&site| Some(site) == event.cause.site).map(|index| index + 1);
        frames.truncate(if event.cause.trigger == Trigger::MainClass { 0 } else { end.unwrap_or(frames.len()) });
        Cause { row, moment: event.into(), thread: event.thread, frames }
    }

    /// The event of the class that the cause names, unless that is the enclosing initialisation.
    fn direct_cause(&self, event: &Event) -> Option<&Event> {
        let asking = |name: Symbol| {
            self.timeline.before(event).find(|it| it.name == name && super::requests::is_first_asking(it))
        };
        match (event.cause.trigger, event.detail) {
            (_, Detail::Init(_)) => None,
            (Trigger::Superclass(name) | Trigger::Superinterface(name), Detail::Link(_)) => {
                let mut later = self.timeline.so_far().iter().skip(event.seq as usize).take(MOST_PASSED);
                later.find(|it| (it.name, it.thread, it.detail.kind()) == (name, event.thread, Kinds::LINK))
            }
            (Trigger::Superclass(name) | Trigger::Superinterface(name), _) => asking(name),
            (Trigger::Verifying(method), _) => {
                let history = self.timeline.history(self.vm.methods[method].class);
                history.filter(|it| it.seq < event.seq).rfind(|it| it.detail == Detail::Link(Phase::Verify))
            }
            _ => None,
        }
    }
}
