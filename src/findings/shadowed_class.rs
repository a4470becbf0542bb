//! `shadowed-class`: a class that the program has used hides a different copy.

use std::collections::BTreeMap;

use bytes::Bytes;
use rustc_hash::FxHashSet;

use super::finding::{Diagnosis, Draft, Finding, Kind, Severity};
use crate::explorer::diff::{self, Change, Part};
use crate::explorer::tree::Tree;
use crate::report::location::path_of;
use crate::report::search_path::{Scanner, lineage};
use crate::report::words;
use crate::vm::Vm;
use crate::vm::event::Event;
use crate::vm::ids::{ClassId, LoaderId};

const MOST_CLASSES_TOLD: usize = 5;

#[derive(Default)]
pub struct Shadows {
    scanned: FxHashSet<(ClassId, LoaderId)>,
    /// By the paths of the winner and of the hidden copy.
    pairs: BTreeMap<[String; 2], Vec<Shadow>>,
}

struct Shadow {
    winner: ClassId,
    /// Whose place has the hidden copy.
    loader: LoaderId,
    event: Event,
    /// The winner's and the hidden copy's.
    files: [Bytes; 2],
    /// What the hidden copy would change. It is worked out when it is first wanted.
    changes: Option<Vec<Part>>,
}

impl Shadows {
    /// The loader that was asked first has answered. A child that prefers its own copy to its parent's hides nothing: that
    /// is what it is for.
    pub fn class_given(&mut self, vm: &Vm, paths: &mut Scanner, id: ClassId, event: &Event) {
        let class = &vm.classes[id];
        if event.loader == LoaderId::BOOTSTRAP || class.name.starts_with("java/") || class.name.ends_with("-info") {
            return;
        }
        let mut loaders = Vec::from_iter(lineage(vm, event.loader).take_while(|&loader| loader != class.loader));
        if loaders.last() == Some(&LoaderId::BOOTSTRAP) {
            loaders.clear();
        }
        for loader in loaders.into_iter().chain([class.loader]).filter(|&loader| self.scanned.insert((id, loader))) {
            let (home, file) = (path_of(&class.source), [&class.name, ".class"].concat());
            let others = paths.of(vm, loader).iter().filter(|place| place.path != home);
            let others =
                Vec::from_iter(others.filter_map(|place| place.file(&file).map(|bytes| (place.path.clone(), bytes))));
            for (path, hidden) in
                others.into_iter().filter(|(_, hidden)| *hidden != class.file.bytes && class.source.contains('/'))
            {
                // An agent or the loader may have rewritten what it read.
                let used = paths
                    .open(vm, &home)
                    .and_then(|place| place.class(&class.name))
                    .unwrap_or(class.file.bytes.clone());
                let shadow = Shadow { winner: id, loader, event: *event, files: [used, hidden], changes: None };
                self.pairs.entry([home.clone(), path]).or_default().push(shadow);
            }
        }
    }

    /// A pair of jars that another finding has blamed is evidence there, and is left out here.
    pub fn findings(&mut self, vm: &Vm, others: &[Finding]) -> Vec<Finding> {
        let is_told = |pair: &[String; 2]| {
            others.iter().any(|it| {
                it.severity > Severity::Note && pair.iter().all(|path| it.jars.contains(&words::printable(path)))
            })
        };
        let untold = self.pairs.iter_mut().filter(|(pair, _)| !is_told(pair));
        untold.filter_map(|([_, hidden], shadows)| explain(vm, hidden, shadows)).collect()
    }
}

/// The release that a file was compiled for is no difference in itself.
fn changes([used, hidden]: &[Bytes; 2]) -> Vec<Part> {
    let is_news = |(change, line): &(Change, String)| {
        matches!(change, Change::Added | Change::Removed) && !line.contains("or_version ")
    };
    let mut parts = diff::trees(&Tree::new(used.clone()), &Tree::new(hidden.clone()));
    parts.retain(|part| part.change != Change::Changed || part.lines.iter().any(is_news));
    parts
}

fn explain(vm: &Vm, hidden: &str, shadows: &mut [Shadow]) -> Option<Finding> {
    shadows.iter_mut().for_each(|shadow| _ = shadow.changes.get_or_insert_with(|| changes(&shadow.files)));
    let mut seen = FxHashSet::default();
    let shadows = shadows.iter().filter_map(|it| Some((it, it.changes.as_ref().filter(|parts| !parts.is_empty())?)));
    let shadows = Vec::from_iter(shadows.filter(|(shadow, _)| seen.insert(shadow.event.name)));
    let (draft, (first, _)) = (Draft::new(vm), shadows.first()?);
    let (name, used, hidden) = (draft.class(first.winner), draft.home(first.winner), draft.place(hidden));
    let winner = &vm.classes[first.winner];
    let [definer, loser] = [winner.loader, first.loader].map(|loader| draft.loader(loader));
    let (reason, fix) = match winner.loader == first.loader {
        true => (
            format!("loader {definer} has both on its path, and comes to {used} first"),
            format!("keep one of {used} and {hidden} on the path"),
        ),
        false => (
            format!("loader {loser} has {hidden}, but asks its parents first, and {definer} answers"),
            format!("bring {used} and {hidden} to one version, or make loader {loser} prefer its own copy"),
        ),
    };
    draft.say(reason);
    for (index, (shadow, parts)) in shadows.iter().enumerate() {
        let (name, sign) = (draft.class(shadow.winner), |part: &Part| match part.change {
            Change::Added => "only the hidden copy has",
            Change::Removed => "the hidden copy lacks",
            _ => "differs:",
        });
        if index < MOST_CLASSES_TOLD {
            draft.list(format!("in {name}"), parts.iter().map(|part| format!("{} {}", sign(part), part.declaration)));
        }
    }
    let summary = match shadows.len() {
        1 => format!("{name} from {used} hides a different copy in {hidden}"),
        count => {
            format!("{count} classes that were used from {used}, such as {name}, hide different copies in {hidden}")
        }
    };
    // Libraries carry the JDK's interfaces for the sake of older ones.
    let severity = if winner.is_application { Severity::Warning } else { Severity::Note };
    Some(draft.finish(Diagnosis { kind: Kind::ShadowedClass, summary, fix }, severity, first.event))
}
