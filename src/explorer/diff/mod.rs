//! Two classes or two sets of them, compared by members and code.

mod lines;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;
use similar::{Algorithm, DiffOp, DiffTag};

use self::lines::{Line, Writer};
use super::catalog::{Class, Error};
use super::declaration;
use super::signature::Bounds;
use super::text::{self, dotted, visible};
use super::tree::{Node, NodeId, Tree};

/// How many lines of code are shown around a change.
const CONTEXT: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Likeness {
    /// Byte for byte.
    Identical,
    /// But for order and debugging information.
    Equivalent,
    Different,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Added,
    Removed,
    Changed,
    /// A line that is there for context.
    Kept,
    /// Stands for lines that are left out.
    Skipped,
}

pub struct Comparison {
    pub likeness: Likeness,
    pub parts: Vec<Part>,
}

/// A member that differs, or what the class says of itself. Its texts are safe to show.
#[derive(Debug, Serialize)]
pub struct Part {
    pub change: Change,
    pub declaration: String,
    /// In the new class, or in the old one if it was removed.
    #[serde(skip)]
    pub node: NodeId,
    pub lines: Vec<(Change, String)>,
}

/// A class that at least one side has.
pub struct Pair<'a> {
    pub old: Option<&'a Class>,
    pub new: Option<&'a Class>,
}

impl Change {
    pub fn sign(self) -> char {
        ['+', '-', '~', ' ', ' '][self as usize]
    }
}

/// How many pairs came out in each way.
#[derive(Default)]
pub struct Tally([usize; 5]);

impl Tally {
    pub fn count(&mut self, change: Change, likeness: Likeness) {
        self.0[if likeness == Likeness::Identical { 4 } else { change as usize }] += 1;
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let outcomes = ["added", "removed", "changed", "with the same members and code", "identical"];
        let counts =
            self.0.iter().zip(outcomes).filter(|(count, _)| **count > 0).map(|(count, word)| format!("{count} {word}"));
        write!(formatter, "{}: {}", text::counted(self.0.iter().sum(), "class"), Vec::from_iter(counts).join(", "))
    }
}

impl Likeness {
    pub fn words(self) -> &'static str {
        ["identical", "same members and code", "different"][self as usize]
    }
}

/// By name, and by version in a multi-release jar. Two lone classes make a pair whatever their names are.
pub fn pairs<'a>(old: &'a [Class], new: &'a [Class]) -> Vec<Pair<'a>> {
    if let ([old], [new]) = (old, new) {
        return vec![Pair { old: Some(old), new: Some(new) }];
    }
    let mut pairs: BTreeMap<_, [Option<&Class>; 2]> = BTreeMap::new();
    for (side, classes) in [old, new].into_iter().enumerate() {
        let mut copies: FxHashMap<_, usize> = FxHashMap::default();
        for class in classes {
            let key = (&class.name, class.root.release);
            let copy = *copies.entry(key).and_modify(|count| *count += 1).or_default();
            pairs.entry((key, copy)).or_default()[side] = Some(class);
        }
    }
    pairs.into_values().map(|[old, new]| Pair { old, new }).collect()
}

impl<'a> Pair<'a> {
    /// The new one, if there is one.
    pub fn class(&self) -> &'a Class {
        self.new.or(self.old).expect("a pair has a class")
    }

    /// Safe to show.
    pub fn title(&self) -> String {
        let class = self.class();
        dotted(&class.name) + &class.root.release.map_or_default(|release| format!(" (for Java {release})"))
    }

    pub fn compare(&self) -> Result<(Change, Comparison), Error> {
        let alone = |change| Ok((change, Comparison { likeness: Likeness::Different, parts: Vec::new() }));
        match (self.old, self.new) {
            (Some(old), Some(new)) => {
                classes(old, new).map(|it| (if it.parts.is_empty() { Change::Kept } else { Change::Changed }, it))
            }
            (Some(_), None) => alone(Change::Removed),
            (None, _) => alone(Change::Added),
        }
    }
}

pub fn classes(old: &Class, new: &Class) -> Result<Comparison, Error> {
    let (old, new) = (old.read()?, new.read()?);
    if old == new {
        return Ok(Comparison { likeness: Likeness::Identical, parts: Vec::new() });
    }
    let parts = trees(&Tree::new(old), &Tree::new(new));
    Ok(Comparison { likeness: if parts.is_empty() { Likeness::Equivalent } else { Likeness::Different }, parts })
}

pub fn trees(old: &Tree, new: &Tree) -> Vec<Part> {
    let mut sides: BTreeMap<_, [Option<Node>; 2]> = BTreeMap::new();
    for (side, tree) in [old, new].into_iter().enumerate() {
        for node in std::iter::once(tree.root()).chain(tree.members()) {
            sides.entry((node.name(), node.text_of("name_index"), node.text_of("descriptor_index"))).or_default()
                [side] = Some(node);
        }
    }
    let [mut old_writer, mut new_writer] = [old, new].map(Writer::new);
    let parts = sides.into_values().filter_map(|sides| {
        let (change, node, lines) = match sides {
            [Some(old), Some(new)] => {
                let mut found = changes(&lines::facts(old), &lines::facts(new), 0);
                found.extend(changes(&old_writer.code(old), &new_writer.code(new), CONTEXT));
                (Change::Changed, new, (!found.is_empty()).then_some(found)?)
            }
            [Some(old), None] => (Change::Removed, old, Vec::new()),
            [None, new] => (Change::Added, new?, Vec::new()),
        };
        let declaration = match node.parent() {
            Some(_) => declaration::member(node, Bounds::Telling),
            None => declaration::class(node.tree, Bounds::Telling),
        };
        Some(Part { change, declaration: visible(&declaration), node: node.id, lines })
    });
    parts.collect()
}

fn changes(old: &[Line], new: &[Line], context: usize) -> Vec<(Change, String)> {
    let compare = |key: fn(&Line) -> &str| {
        let [old, new] = [old, new].map(|lines| Vec::from_iter(lines.iter().map(key)));
        similar::group_diff_ops(similar::capture_diff_slices(Algorithm::Myers, &old, &new), context)
    };
    // If only a jump's target has changed, it is the labels that tell.
    let mut hunks = compare(|line| &line.without_labels);
    if hunks.is_empty() || has_moved_jump(old, new, &hunks) {
        hunks = compare(|line| &line.shown);
    }
    let mut lines = Vec::new();
    for (number, hunk) in hunks.iter().enumerate() {
        lines.extend((number > 0 && context > 0).then(|| (Change::Skipped, "…".to_owned())));
        for operation in hunk {
            let tagged = |change, lines: &[Line]| Vec::from_iter(lines.iter().map(|line| (change, line.shown.clone())));
            if operation.tag() == DiffTag::Equal {
                lines.extend(tagged(Change::Kept, &new[operation.new_range()]));
            } else {
                lines.extend(tagged(Change::Removed, &old[operation.old_range()]));
                lines.extend(tagged(Change::Added, &new[operation.new_range()]));
            }
        }
    }
    lines
}

/// Whether the lines that were taken as equal use labels in ways that no renumbering explains.
fn has_moved_jump(old: &[Line], new: &[Line], hunks: &[Vec<DiffOp>]) -> bool {
    let (mut old_kept, mut new_kept) = (vec![true; old.len()], vec![true; new.len()]);
    for operation in hunks.iter().flatten().filter(|it| it.tag() != DiffTag::Equal) {
        old_kept[operation.old_range()].fill(false);
        new_kept[operation.new_range()].fill(false);
    }
    fn words<'a>(lines: &'a [Line], kept: &'a [bool]) -> impl Iterator<Item = &'a str> {
        let labelled = lines.iter().zip(kept).filter(|&(line, &kept)| kept && line.shown != line.without_labels);
        labelled.flat_map(|(line, _)| line.shown.split([' ', ':']))
    }
    let mut renumbered = FxHashMap::default();
    words(old, &old_kept).zip(words(new, &new_kept)).any(|(old, new)| *renumbered.entry(old).or_insert(new) != new)
}
