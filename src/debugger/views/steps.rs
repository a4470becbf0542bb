//! A class's way through the eleven steps of initialisation.

use crate::debugger::{Listing, Row, Session, Tone};
use crate::report::words;
use crate::vm::class::State;
use crate::vm::event::{Detail, Event, Trigger};
use crate::vm::ids::ClassId;
use crate::vm::init::Step;

/// One thread's pass through the procedure.
struct Attempt<'a> {
    /// Latest first.
    events: Vec<(Step, &'a Event)>,
    current: Option<Step>,
}

impl Session {
    pub fn steps(&self, class: Option<ClassId>) -> Listing<'_> {
        let attempt = self.attempt(class);
        let mut rows = Vec::from_iter(Step::ALL.map(|step| {
            let (sign, tone) = attempt.sign(step);
            Row::of(tone, format!("{sign} {:>2} {}", step.number(), words::step_title(step)))
        }));
        if let Some((_, event)) = attempt.events.first() {
            let mut causes = self.init_causes(event).into_iter();
            rows.extend(causes.next().map(|cause| Row::of(Tone::Strong, cause)));
            rows.extend(causes.map(|cause| Row::of(Tone::Plain, format!("which is initialised {cause}"))));
        }
        Listing::from(rows).at(attempt.current.map(|step| usize::from(step.number()) - 1))
    }

    /// The same in one row, while the class is in the procedure.
    pub fn steps_in_brief(&self, class: ClassId) -> Option<Row> {
        let attempt = Some(self.attempt(Some(class))).filter(|attempt| attempt.current.is_some())?;
        Some(Step::ALL.into_iter().fold(Row::default(), |row, step| {
            let (sign, tone) = attempt.sign(step);
            let sign = if attempt.current == Some(step) { "▶" } else { sign.trim_matches([' ', '-']) };
            row.and(tone, format!(" {sign}{}", step.number()))
        }))
    }

    /// Why the event's class is initialised, and then why each subtype is that waits for it.
    pub(super) fn init_causes(&self, event: &Event) -> Vec<String> {
        let waiting = |event: &Event| match event.cause.trigger {
            Trigger::Superclass(name) | Trigger::DefaultMethods(name) => {
                let is_it = |earlier: &&Event| earlier.name == name && earlier.detail == Detail::Init(Step::Supertypes);
                self.timeline.before(event).find(is_it).copied()
            }
            _ => None,
        };
        std::iter::successors(Some(*event), waiting).map(|event| words::because(self.latest(), event.cause)).collect()
    }

    /// That of the current event, else the one that did the work.
    fn attempt(&self, class: Option<ClassId>) -> Attempt<'_> {
        let history = class.into_iter().flat_map(|class| self.timeline.history(class).rev());
        let steps =
            history.filter_map(|event| if let Detail::Init(step) = event.detail { Some((step, event)) } else { None });
        let now = steps.clone().next().filter(|(_, event)| Some(*event) == self.event());
        let Some((step, last)) = now.or_else(|| steps.clone().find(|(step, _)| *step >= Step::Claim)) else {
            return Attempt { events: Vec::new(), current: None };
        };
        let mut events = Vec::new();
        for own in
            steps.filter(|(_, each)| each.seq <= last.seq && (each.thread, each.depth) == (last.thread, last.depth))
        {
            if events.push_mut(own).0 == Step::Lock {
                break;
            }
        }
        let is_under_way = class.is_some_and(|class| matches!(self.vm.classes[class].state, State::Initializing(_)));
        Attempt { events, current: (now.is_some() || is_under_way).then_some(step) }
    }
}

impl Attempt<'_> {
    fn sign(&self, step: Step) -> (&'static str, Tone) {
        let is_failure = matches!(step, Step::AlreadyFailed | Step::Wrap | Step::Fail);
        let is_taken = self.events.iter().any(|(taken, _)| *taken == step);
        let is_passed = !self.events.is_empty() && self.current.is_none_or(|current| step < current);
        match (is_taken, is_failure) {
            (true, true) => ("✗", Tone::Failed),
            _ if self.current == Some(step) => (" ", Tone::Busy),
            (true, false) => ("✓", Tone::Done),
            _ if is_passed => ("-", Tone::Faint),
            _ => (" ", Tone::Faint),
        }
    }
}
