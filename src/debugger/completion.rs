//! Completing a command at the prompt.

use rustc_hash::FxHashSet;

use super::command::{COMMANDS, Syntax};
use super::{Session, names};
use crate::classfile::Symbol;
use crate::report::words;
use crate::vm::ids::ClassId;

impl Session {
    /// The words that the last one of an unfinished command could be.
    pub fn completions(&self, line: &str) -> Vec<String> {
        let (earlier, start) = line.rsplit_once(' ').unwrap_or(("", line));
        let (vm, mut earlier) = (&self.vm, earlier.split_whitespace());
        let command = earlier.next().and_then(|word| Syntax::find(word).ok()).map(|syntax| syntax.name);
        let mut words: Vec<String> = match (command, earlier.next()) {
            (None, _) => COMMANDS.iter().map(|syntax| syntax.name.to_owned()).collect(),
            (Some("thread"), _) => vm.live_threads().map(|id| words::thread(vm, id)).collect(),
            (Some("loader"), _) => vm.loaders.indices().map(|id| words::loader(vm, id)).collect(),
            (Some("goto"), _) => ["start", "end"].map(str::to_owned).into(),
            (Some("order"), _) => vec!["cost".to_owned()],
            (Some("break"), None) if start.chars().all(char::is_lowercase) => {
                ["load", "link", "init", "invoke", "throw"].map(str::to_owned).into()
            }
            (Some("watch" | "print" | "why"), _)
                if let Some((class, _)) = start.rsplit_once('.')
                    && let Ok(id) = names::class(vm, class) =>
            {
                let statics = vm.classes[id].fields().map(|field| &vm.fields[field]).filter(|field| field.is_static());
                statics.map(|field| words::printable(format!("{class}.{}", field.name))).collect()
            }
            _ => {
                let name = |(name, class): (Symbol, Option<ClassId>)| {
                    class.map_or_else(|| words::dotted(&name), |id| words::class(vm, id))
                };
                let mut seen = FxHashSet::default();
                return self.ranked(start).into_iter().map(name).filter(|name| seen.insert(name.clone())).collect();
            }
        };
        words.retain(|word| word.starts_with(start));
        words.sort();
        words.dedup();
        words
    }
}
