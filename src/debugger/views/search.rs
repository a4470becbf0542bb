//! Finding a class by a few of its letters.

use std::cmp::Reverse;

use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use rustc_hash::FxHashSet;

use super::class_row;
use super::requests::is_first_asking;
use crate::debugger::{Link, Row, Session, Tone, names};
use crate::report::words;
use crate::vm::ids::ClassId;

const MOST_FOUND: usize = 200;

impl Session {
    /// The best first. Names that were asked for in vain, or only later, are found too.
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

    pub(in crate::debugger) fn ranked(&self, text: &str) -> Vec<(crate::classfile::Symbol, Option<ClassId>)> {
        let vm = &self.vm;
        let mut candidates = Vec::from_iter(names::loaded(vm).map(|id| (vm.classes[id].name, Some(id))));
        let mut known = FxHashSet::from_iter(candidates.iter().map(|(name, _)| *name));
        let askings =
            self.timeline.so_far().iter().chain(self.timeline.to_come()).filter(|event| is_first_asking(event));
        candidates.extend(askings.filter(|event| known.insert(event.name)).map(|event| (event.name, None)));

        // Names are matched in internal form, as paths. `$` means nothing special, as it is part of many.
        let kind = nucleo_matcher::pattern::AtomKind::Fuzzy;
        let pattern = Pattern::new(&text.replace('.', "/"), CaseMatching::Smart, Normalization::Smart, kind);
        let (mut matcher, mut buffer) = (Matcher::new(Config::DEFAULT.match_paths()), Vec::new());
        let mut score = |name: &str| pattern.score(Utf32Str::new(name, &mut buffer), &mut matcher);
        let scored = candidates.into_iter().filter_map(|(name, class)| {
            let (whole, simple) = (score(&name)?, name.rsplit(['/', '$']).next().unwrap_or_default());
            let is_shown = class.is_some_and(|class| self.shows_class(class));
            let length = if text.is_empty() { 0 } else { simple.len() };
            let is_lambda = class.is_some_and(|class| vm.classes[class].is_hidden());
            Some((
                (is_lambda, Reverse(score(simple).map_or(whole, |score| 2 * score)), !is_shown, length),
                (name, class),
            ))
        });
        let mut scored = Vec::from_iter(scored);
        scored.sort_by_key(|(rank, _)| *rank);
        scored.into_iter().take(MOST_FOUND).map(|(_, found)| found).collect()
    }
}
