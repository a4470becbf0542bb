//! Finding a class by a few of its letters.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::class_row;
use super::requests::is_first_asking;
use crate::classfile::{Symbol, symbol};
use crate::debugger::{Link, Row, Session, Tone, names};
use crate::explorer::fuzzy::Fuzzy;
use crate::report::words;
use crate::vm::ids::ClassId;

const MOST_FOUND: usize = 200;

impl Session {
    /// The best first. It also finds classes that are not loaded: those on a path, and those asked for.
    pub fn search(&self, text: &str) -> Vec<Row> {
        let vm = &self.vm;
        let rows = self.ranked(text).into_iter().map(|(name, class)| match class {
            Some(id) => class_row(vm, id)
                .and(Tone::Loader, format!("  {}", words::loader(vm, vm.classes[id].loader)))
                .and(Tone::Faint, format!("  {}", words::source(&vm.classes[id].source))),
            None => Row::of(Tone::Faint, "? ")
                .and(Tone::Class, words::dotted(&name))
                .and(Tone::Faint, "  not loaded")
                .to(Link::Name(name)),
        });
        rows.collect()
    }

    pub(in crate::debugger) fn ranked(&self, text: &str) -> Vec<(Symbol, Option<ClassId>)> {
        let (vm, mut fuzzy, mut known) = (&self.vm, Fuzzy::new(text), FxHashSet::default());
        let places = self.scanner.borrow_mut().of_application(vm);
        let loaded = names::loaded(vm).map(|id| (vm.classes[id].name.as_str(), Some(id), self.shows_class(id)));
        let askings =
            self.timeline.so_far().iter().chain(self.timeline.to_come()).filter(|event| is_first_asking(event));
        let asked_for = askings.map(|event| (event.name.as_str(), None, false));
        let on_paths = places.iter().flat_map(|place| place.names()).map(|name| (name.as_str(), None, true));
        let candidates = loaded.chain(on_paths.take_while(|_| !text.is_empty())).chain(asked_for);
        let mut scored = Vec::from_iter(candidates.filter_map(|(name, class, is_shown)| {
            let whole = fuzzy.score(name).filter(|_| known.insert(name) || class.is_some())?;
            let simple = name.rsplit(['/', '$']).next().unwrap_or_default();
            let score = fuzzy.score(simple).map_or(whole, |score| 2 * score);
            let length = if text.is_empty() { 0 } else { simple.len() };
            let is_lambda = class.is_some_and(|class| vm.classes[class].is_hidden());
            Some(((is_lambda, Reverse(score), !is_shown, class.is_none(), length), name, class))
        }));
        scored.sort_by_key(|(rank, ..)| *rank);
        scored.into_iter().take(MOST_FOUND).map(|(_, name, class)| (symbol(name), class)).collect()
    }
}
