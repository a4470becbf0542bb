//! Variables, and the objects that they hold as trees that open. It is all read from memory: no code runs.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::debugger::{Branch, Folds, Row, Session, Tone};
use crate::report::words;
use crate::vm::inspect::Value;

const MOST_ELEMENTS: usize = 100;

impl Session {
    pub(super) fn assignment(&self, name: &str, value: Value) -> Row {
        Row::of(Tone::Plain, format!("{name} = ")).and(Tone::Value, words::value(&self.vm, value))
    }

    /// The variable's own row, and under it those of its parts that are open. `key` tells it from other variables.
    pub(super) fn unfolded(&self, row: Row, value: Value, key: impl std::hash::Hash, folds: &Folds) -> Vec<Row> {
        let mut rows = Vec::new();
        self.unfold(row, value, (FxBuildHasher.hash_one(key), 0), folds, &mut rows);
        rows
    }

    fn unfold(&self, row: Row, value: Value, (key, depth): (u64, usize), folds: &Folds, rows: &mut Vec<Row>) {
        let (indent, parts) = (Row::of(Tone::Plain, "  ".repeat(depth)), self.parts(value));
        if parts.0.is_empty() {
            return rows.push(indent.and(Tone::Plain, "  ").then(row));
        }
        let is_open = folds.is_open(Branch::Value(key));
        rows.push(indent.clone().folding(Branch::Value(key), is_open).then(row));
        if is_open {
            for (index, (name, part)) in parts.0.into_iter().enumerate() {
                let key = FxBuildHasher.hash_one((key, index));
                self.unfold(self.assignment(&name, part), part, (key, depth + 1), folds, rows);
            }
            rows.extend(parts.1.map(|more| indent.and(Tone::Plain, "    ").then(more)));
        }
    }

    /// An object's fields, or an array's first elements and a remark on the rest.
    pub(super) fn parts(&self, value: Value) -> (Vec<(String, Value)>, Option<Row>) {
        let vm = &self.vm;
        let is_told =
            |object| vm.as_string(object).is_some() || vm.as_class(object).is_some() || vm.as_boxed(object).is_some();
        let Some(object) = value.object().filter(|&object| !is_told(object)) else { return (Vec::new(), None) };
        match vm.array_values(object) {
            Some(elements) => {
                let more = elements.len().saturating_sub(MOST_ELEMENTS);
                let first = elements.take(MOST_ELEMENTS).enumerate().map(|(index, it)| (format!("[{index}]"), it));
                (first.collect(), (more > 0).then(|| Row::of(Tone::Faint, format!("and {more} more"))))
            }
            None => (vm.instance_values(object).map(|(id, it)| (vm.fields[id].name.to_string(), it)).collect(), None),
        }
    }
}
