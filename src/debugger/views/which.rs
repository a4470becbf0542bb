//! `which`: who was asked for a name, where they looked, who won, and the copies that this hides.

use bytes::Bytes;

use super::requests::{Journey, is_first_asking};
use super::{class_row, indented};
use crate::classfile::Symbol;
use crate::debugger::{Link, Row, Session, Tone, counted, names};
use crate::report::location::Location;
use crate::report::search_path::{ClassCopy, lineage};
use crate::report::words;
use crate::vm::ids::ClassId;
use crate::vm::loading::Role;

impl Session {
    pub fn which(&self, name: Symbol) -> Vec<Row> {
        let vm = &self.vm;
        let winners = Vec::from_iter(names::loaded(vm).filter(|&id| vm.classes[id].name == name));
        let askings = self.timeline.so_far().iter().filter(|event| event.name == name && is_first_asking(event));
        let journeys = Vec::from_iter(askings.map(|first| self.journey_from(first)));

        let mut rows =
            Vec::from_iter(winners.iter().flat_map(|&id| [class_row(vm, id), indented(self.provenance(id))]));
        if winners.is_empty() {
            let verdict = match journeys.last().map(Journey::answer) {
                None => " has not been asked for",
                Some(None) => " is being looked for",
                Some(Some(_)) => " was not found",
            };
            rows.push(Row::of(Tone::Class, words::dotted(&name)).and(Tone::Failed, verdict));
        }
        rows.extend([
            Row::default(),
            Row::of(Tone::Strong, "Copies").and(Tone::Faint, ", from a scan of the loaders' search paths"),
        ]);
        let copies = self.copies(&name);
        rows.extend(copies.iter().map(|copy| indented(self.copy_row(copy, &copies, &winners, &journeys))));
        rows.extend(copies.is_empty().then(|| indented(Row::of(Tone::Faint, "There is none on any of them."))));

        // The same loader with the same answer tells nothing new.
        let mut told = Vec::new();
        for journey in &journeys {
            let (first, answer) = (journey.events[0], journey.answer().map(|answer| answer.class));
            if !told.contains(&(first.loader, answer)) {
                told.push((first.loader, answer));
                let thread = words::thread(vm, first.thread);
                let heading = Row::of(Tone::Strong, "Request")
                    .and(Tone::Faint, format!(" at event {}, on thread {thread}", first.seq));
                rows.extend([Row::default(), heading.to(Link::Event(Box::new(*first)))]);
                rows.extend(self.journey_rows(journey).into_iter().map(indented));
            }
        }
        if let repeats @ 1.. = journeys.len() - told.len() {
            rows.push(Row::of(Tone::Faint, format!("And {} with the same answer.", counted(repeats, "more request"))));
        }
        rows
    }

    /// `defined by app from /app/lib.jar`.
    pub(super) fn provenance(&self, id: ClassId) -> Row {
        let class = &self.vm.classes[id];
        let row = Row::of(Tone::Plain, "defined by ").and(Tone::Loader, words::loader(&self.vm, class.loader));
        match Location::parse(&class.source) {
            Location::Other(label) if !label.contains('/') => row.and(Tone::Plain, " from bytes that it was handed"),
            location => row.and(Tone::Plain, " from ").and(Tone::String, location.to_string()),
        }
        .to(Link::Loader(class.loader))
    }

    /// Parents come before their children.
    pub(super) fn copies(&self, name: &str) -> Vec<ClassCopy> {
        let (vm, mut scanner) = (&self.vm, self.scanner.borrow_mut());
        let searchers =
            vm.loaders.iter_enumerated().filter(|(_, it)| it.role != Role::Reflection && !it.is_collected());
        searchers.flat_map(|(loader, _)| scanner.copies(vm, loader, name)).collect()
    }

    fn copy_row(&self, copy: &ClassCopy, all: &[ClassCopy], winners: &[ClassId], journeys: &[Journey]) -> Row {
        let vm = &self.vm;
        let bytes = |id: ClassId| -> &Bytes { &vm.classes[id].file.bytes };
        let is_source = |&&id: &&ClassId| {
            vm.classes[id].loader == copy.loader && Location::parse(&vm.classes[id].source) == copy.location
        };
        // It is hidden by the class that was given when its loader was asked.
        let mut answers = journeys.iter().filter(|journey| {
            let line = lineage(vm, journey.events[0].loader);
            line.chain(journey.events.iter().map(|event| event.loader)).any(|loader| loader == copy.loader)
        });
        let (is_in_reach, hider) =
            (answers.clone().next().is_some(), answers.find_map(|journey| journey.answer()?.class));
        let likeness = |id: ClassId| {
            if *bytes(id) == copy.bytes { ("=", Tone::Plain, "identical") } else { ("≠", Tone::Failed, "different") }
        };
        let (sign, tone, verdict) = match (winners.iter().find(is_source), hider, winners.first()) {
            (Some(&id), ..) if *bytes(id) == copy.bytes => ("✓", Tone::Done, "used".to_owned()),
            (Some(_), ..) => ("✓", Tone::Busy, "used, but the class has other bytes than the file has now".to_owned()),
            (None, Some(id), _) => (likeness(id).0, likeness(id).1, format!("hidden, {}", likeness(id).2)),
            (None, None, Some(&id)) => (likeness(id).0, likeness(id).1, format!("not asked for, {}", likeness(id).2)),
            (None, None, None) if is_in_reach => ("?", Tone::Busy, "not defined".to_owned()),
            (None, None, None) => {
                let is_reached = |other: &&ClassCopy| lineage(vm, copy.loader).any(|loader| loader == other.loader);
                let place = match all.iter().find(is_reached).filter(|&first| !std::ptr::eq(first, copy)) {
                    None => "first in line",
                    Some(first) if first.bytes == copy.bytes => "behind an identical copy",
                    Some(_) => "behind a different copy",
                };
                ("?", Tone::Busy, format!("not asked for, {place}"))
            }
        };
        Row::of(tone, format!("{sign} {verdict}: "))
            .and(Tone::String, copy.location.to_string())
            .and(Tone::Faint, " of ")
            .and(Tone::Loader, words::loader(vm, copy.loader))
            .to(Link::Loader(copy.loader))
    }
}
