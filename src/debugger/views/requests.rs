//! A request for a class, on its way up the parents and back down.

use crate::debugger::{Link, Listing, Row, Session, Tone};
use crate::report::location::Location;
use crate::report::{story, words};
use crate::vm::event::{Detail, Event, Place, RequestOutcome};
use crate::vm::ids::LoaderId;

/// How far back the latest request that is shown is looked for.
const MOST_PASSED: usize = 20_000;

/// The events of one request, from its first asking on, as far as they have happened.
pub(super) struct Journey<'a> {
    pub events: Vec<&'a Event>,
}

impl Session {
    /// `first` is an asking that no other loader has passed on.
    pub(super) fn journey_from<'a>(&'a self, first: &'a Event) -> Journey<'a> {
        let (mut events, mut open) = (Vec::new(), 0);
        let later = self.timeline.so_far().iter().skip(first.seq as usize - 1);
        for event in later.filter(|event| (event.name, event.thread) == (first.name, first.thread)) {
            let Detail::Request { answer, .. } = event.detail else { continue };
            events.push(event);
            open += if answer.is_none() { 1 } else { -1 };
            if open == 0 {
                break;
            }
        }
        Journey { events }
    }

    /// The one that the current event is a part of, or else the thread's latest.
    pub(super) fn latest_journey(&self) -> Option<Journey<'_>> {
        let mut earlier = self.timeline.so_far().iter().rev().filter(|event| event.thread == self.at.thread);
        let is_shown = |event: &&Event| {
            matches!(event.detail, Detail::Request { .. }) && self.filter().accepts_subject(&self.vm, event)
        };
        let latest = earlier.clone().take(MOST_PASSED).find(is_shown)?;
        let is_first = |event: &&Event| event.seq <= latest.seq && event.name == latest.name && is_first_asking(event);
        earlier.find(is_first).map(|first| self.journey_from(first))
    }

    /// With the name that is asked for.
    pub fn request(&self) -> (String, Listing<'_>) {
        let Some(journey) = self.latest_journey() else {
            return (String::new(), Listing::remark("No loader has been asked yet."));
        };
        let rows = self.journey_rows(&journey);
        let is_now = |row: &Row| matches!(&row.link, Some(Link::Event(event)) if Some(&**event) == self.event());
        let current = rows.iter().rposition(is_now);
        (words::dotted(&journey.events[0].name), Listing::from(rows).at(current))
    }

    pub(super) fn journey_rows(&self, journey: &Journey) -> Vec<Row> {
        let (vm, mut rows, mut depth) = (&self.vm, Vec::new(), 0);
        for (index, &event) in journey.events.iter().enumerate() {
            let Detail::Request { answer, .. } = event.detail else { continue };
            depth -= usize::from(answer.is_some());
            let (indent, link) = ("  ".repeat(depth), Link::Event(Box::new(*event)));
            let Some(answer) = answer else {
                rows.push(
                    Row::of(Tone::Loader, format!("{indent}↑ ")).and(Tone::Plain, story::line(vm, event).text).to(link),
                );
                depth += 1;
                continue;
            };
            rows.extend(
                vm.events
                    .places(answer)
                    .iter()
                    .map(|place| Row::of(Tone::Plain, format!("{indent}  ")).then(place_row(place))),
            );
            // A loader that reads its jars in a way of its own is not seen searching.
            let is_unseen =
                answer.outcome == RequestOutcome::Defined && vm.events.places(answer).iter().all(|it| !it.found);
            let source =
                event.class.map(|class| vm.classes[class].source).filter(|source| is_unseen && source.contains('/'));
            rows.extend(source.map(|source| {
                Row::of(Tone::Done, format!("{indent}  read by its own code from {}", Location::parse(&source)))
            }));
            let (tone, outcome) = self.outcome_of(event, answer.outcome);
            let row = Row::of(Tone::Loader, format!("{indent}↓ {}", words::loader(vm, event.loader)))
                .and(tone, format!(" {outcome}"));
            let remark = if journey.skips_parent(self, index) { "  ⚠ without asking its parent first" } else { "" };
            rows.push(row.and(Tone::Failed, remark).to(link));
        }
        rows
    }

    fn outcome_of(&self, event: &Event, outcome: RequestOutcome) -> (Tone, String) {
        let definer = || event.class.map_or_default(|class| words::loader(&self.vm, self.vm.classes[class].loader));
        match outcome {
            RequestOutcome::Cached => (Tone::Done, "has it already".to_owned()),
            RequestOutcome::Delegated => (Tone::Plain, format!("passes on the class of {}", definer())),
            RequestOutcome::Defined => (Tone::Done, "defines it".to_owned()),
            RequestOutcome::NotFound => (Tone::Faint, "has no class to give".to_owned()),
        }
    }

    /// What to put beside a loader in the tree.
    pub(super) fn journey_mark(&self, journey: &Journey, loader: LoaderId) -> Row {
        let Some(index) = journey.events.iter().rposition(|event| event.loader == loader) else {
            return Row::default();
        };
        let (event, is_here) = (journey.events[index], index + 1 == journey.events.len());
        match event.detail {
            Detail::Request { answer: Some(answer), .. } => {
                let (tone, outcome) = self.outcome_of(event, answer.outcome);
                Row::of(tone, format!("  ↓ {outcome}"))
                    .and(Tone::Failed, if journey.skips_parent(self, index) { " ⚠" } else { "" })
            }
            _ if is_here => Row::of(Tone::Busy, "  ● is asked"),
            _ if journey.events.last().is_some_and(|last| is_answer_to(last, loader)) => {
                Row::of(Tone::Busy, "  ● has the request back")
            }
            _ => Row::of(Tone::Busy, "  ↑ has passed it on"),
        }
    }
}

impl Journey<'_> {
    /// Whether the event with this index tells of a loader that defined the class with its parent not asked. The JDK's
    /// own do so for the packages of their modules, which is no choice of theirs.
    pub fn skips_parent(&self, session: &Session, index: usize) -> bool {
        let (event, loader) = (self.events[index], &session.vm.loaders[self.events[index].loader]);
        matches!(event.detail, Detail::Request { answer: Some(answer), .. } if answer.outcome == RequestOutcome::Defined)
            && !loader.is_built_in()
            && self.events[..index].iter().all(|earlier| Some(earlier.loader) != loader.parent)
    }

    /// `None` while it is under way.
    pub fn answer(&self) -> Option<&Event> {
        self.events
            .last()
            .copied()
            .filter(|last| matches!(last.detail, Detail::Request { asked_by: None, answer: Some(_) }))
    }
}

fn is_answer_to(event: &Event, loader: LoaderId) -> bool {
    matches!(event.detail, Detail::Request { asked_by, answer: Some(_) } if asked_by == Some(loader))
}

pub(super) fn is_first_asking(event: &Event) -> bool {
    event.detail == Detail::Request { asked_by: None, answer: None }
}

pub(super) fn place_row(place: &Place) -> Row {
    let (tone, outcome) = match place.found {
        true => (Tone::Done, "found in "),
        false if place.is_skipped => (Tone::Faint, "the meta-index skips "),
        false => (Tone::Faint, "not in "),
    };
    Row::of(tone, format!("{outcome}{}", Location::parse(&place.location)))
}
