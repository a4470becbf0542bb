//! The story so far, and what is happening now.

use super::indented;
use crate::debugger::{Link, Listing, Reason, Row, Session, Tone};
use crate::report::{story, words};
use crate::vm::End;
use crate::vm::event::{Detail, Event, Kinds, Phase, RequestOutcome};
use crate::vm::ids::ThreadId;

/// Deeper levels are told by a number.
const DEEPEST_INDENT: usize = 8;

impl Session {
    /// Those that are still to come are faint. A line stands for now if that is between events.
    pub fn events(&self) -> Listing<'_> {
        let (past, count) = self.timeline.shown_counts();
        let current = past.checked_sub(1).filter(|&last| Some(self.timeline.shown(last)) == self.event());
        let line = (current.is_none() && past < count).then_some(past);
        Listing::new(count + usize::from(line.is_some()), move |index| match index {
            _ if Some(index) == line => Row::of(Tone::Busy, "───── now ─────"),
            _ if index < past => self.shown_row(index),
            _ => self.shown_row(index - usize::from(line.is_some())).faint(),
        })
        .at(current.or(line))
    }

    fn shown_row(&self, index: usize) -> Row {
        self.event_row(self.timeline.shown(index), self.timeline.indent(self.latest(), index))
    }

    pub(super) fn event_row(&self, event: &Event, indent: usize) -> Row {
        let story::Line { kind, class, text } = story::line(self.latest(), event);
        let seq = if Kinds::LIFE_CYCLE.contains(event.detail.kind()) { event.seq.to_string() } else { String::new() };
        let guides = match indent {
            0..=DEEPEST_INDENT => "· ".repeat(indent),
            _ => format!("{}{indent:>3} ", "· ".repeat(DEEPEST_INDENT - 2)),
        };
        let tone = match event.detail {
            _ if story::is_failure(event) => Tone::Failed,
            Detail::Request { .. } | Detail::Loader { .. } => Tone::Loader,
            Detail::Load { .. } | Detail::Link(_) => Tone::Done,
            Detail::Init(_) => Tone::Busy,
            Detail::Read { .. } | Detail::Write { .. } => Tone::Value,
            _ => Tone::Plain,
        };
        let thread =
            (event.thread != ThreadId::MAIN).then(|| format!("[{}] ", words::thread(self.latest(), event.thread)));
        Row::of(Tone::Faint, format!("{seq:>5} {guides}{}", thread.unwrap_or_default()))
            .and(tone, format!("{kind:<7} "))
            .and(Tone::Class, class)
            .and(Tone::Plain, format!("  {text}"))
            .to(Link::Event(Box::new(*event)))
    }

    /// All that is known of an event.
    pub fn event_details(&self, event: &Event) -> Vec<Row> {
        let vm = self.latest();
        let mut rows = vec![self.sentence(event), Row::default()];
        if let Detail::Request { answer: Some(answer), .. } = event.detail {
            rows.extend(vm.events.places(answer).iter().map(super::requests::place_row));
        }
        if let (Detail::Load { .. }, Some(class)) = (event.detail, event.class) {
            rows.push(Row::of(Tone::Plain, format!("from {}", vm.classes[class].source)));
        }
        rows.push(Row::of(Tone::Strong, format!("on thread {}", words::thread(vm, event.thread))));
        let sites = vm.events.stack(event.stack).chain(event.cause.site.filter(|_| event.stack.is_none()));
        rows.extend(sites.map(|site| {
            let tone = if self.filter().shows_frames_of(vm, site.method) { Tone::Method } else { Tone::Faint };
            indented(Row::of(tone, format!("at {}", words::site(vm, site))))
        }));
        rows
    }

    /// Where the last run has stopped, and the events that it was asked to go through.
    pub fn outcome(&self) -> Vec<Row> {
        let (past, _) = self.timeline.shown_counts();
        let current = past.checked_sub(1).filter(|&last| Some(self.timeline.shown(last)) == self.event());
        let passed = current.unwrap_or(past);
        let earlier = self.events_passed.saturating_sub(usize::from(self.event().is_some()));
        let mut rows = Vec::from_iter((passed.saturating_sub(earlier)..passed).map(|index| self.shown_row(index)));
        rows.extend(self.why_stopped());
        rows.extend(match (current, self.event()) {
            (Some(current), _) => Some(self.shown_row(current)),
            (None, Some(event)) => Some(self.event_row(event, 0)),
            (None, None) => self.position(),
        });
        rows
    }

    /// A few sentences on this moment.
    pub fn commentary(&self) -> Row {
        let lead = self.why_stopped().map_or_default(|lead| lead.and(Tone::Plain, " "));
        let rest = match (self.event(), self.vm.end()) {
            (Some(event), _) => Some(self.sentence(event)),
            (None, Some(End::Exited(0))) => None,
            (None, Some(_)) => self
                .transcript
                .complaint(&self.vm)
                .map(|line| Row::of(Tone::Plain, format!("{}. ", line.trim_end_matches('.')))),
            (None, None) => self.position().filter(|_| self.at.reason != Reason::Deadlock),
        };
        lead.then(rest.unwrap_or_default())
    }

    fn why_stopped(&self) -> Option<Row> {
        Some(match (self.at.reason, self.vm.end()) {
            (Reason::Breakpoint(number), _) => Row::of(Tone::Strong, format!("Breakpoint {number}.")),
            (Reason::Arrived, _) if let Some(index) = self.finding_here() => {
                super::findings::heading(&self.findings()[index]).and(Tone::Plain, ".")
            }
            (Reason::Beginning, _) => Row::of(Tone::Strong, "There is nothing earlier to stop at."),
            (Reason::Interrupted, _) => Row::of(Tone::Strong, "Paused."),
            (Reason::Deadlock, _) => {
                let waits = Vec::from_iter(self.at.deadlock.iter().map(|wait| wait.describe(&self.vm)));
                Row::of(Tone::Failed, "Deadlock: ").and(Tone::Plain, waits.join("; ") + ".")
            }
            (Reason::Ended, Some(End::Exited(code))) => {
                let tone = if *code == 0 { Tone::Strong } else { Tone::Failed };
                Row::of(tone, format!("The program has ended with exit code {code}."))
            }
            (Reason::Ended, Some(End::Failed(why))) => Row::of(Tone::Failed, format!("The VM cannot go on: {why}")),
            _ => return None,
        })
    }

    fn sentence(&self, event: &Event) -> Row {
        let story::Line { kind, class, text } = story::line(self.latest(), event);
        let lead = Row::of(Tone::Strong, format!("{kind} ")).and(Tone::Class, class);
        match event.detail {
            Detail::Init(step) => {
                let causes = self.init_causes(event).join(", initialised ");
                let answer = match causes.strip_prefix("because it ") {
                    Some(rest) => format!("It {rest}."),
                    None => causes.replacen("because", "Because", 1) + ".",
                };
                let lead = lead.and(Tone::Plain, format!(": {} ", words::step_explanation(step)));
                lead.and(Tone::Strong, "Why? ").and(Tone::Plain, answer)
            }
            _ => lead.and(Tone::Plain, format!(": {text}. ")).and(Tone::Faint, lesson(event)),
        }
    }
}

/// The rule that the event is a case of.
fn lesson(event: &Event) -> &'static str {
    match event.detail {
        Detail::Request { asked_by: None, answer: None } => {
            "A loader looks among the classes that it has loaded, and then usually asks its parent."
        }
        Detail::Request { answer: None, .. } => "This is delegation: the one who is asked gets the first chance.",
        Detail::Request { asked_by: Some(_), answer: Some(answer) } if answer.outcome == RequestOutcome::NotFound => {
            "The request goes back to the loader that asked, which may now search for itself."
        }
        Detail::Load { .. } => "A class is its name and its defining loader. None of its code has run yet.",
        Detail::Link(Phase::Verify) => "The verifier may load other classes to compare types, but initialises none.",
        Detail::Link(Phase::Prepare) => "They are 0, false or null until <clinit> assigns them.",
        Detail::Link(Phase::Tables) => "An overriding method takes the slot of the one that it overrides.",
        Detail::Resolve { .. } => "A pool entry is resolved on its first use, and keeps the outcome.",
        _ => "",
    }
}
