//! Two classes or two sets of them, compared by members and code.
//!
//! Each part of a class is put into lines that have values in place of pool indices and labels in place of offsets, and
//! those are compared. What only debuggers and the verifier read is left out.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;
use similar::Algorithm;

use super::catalog::{Class, Error};
use super::disassemble::Constants;
use super::signature::Bounds;
use super::text::{self, dotted, visible, written};
use super::tree::{Node, NodeId, Tree, Value};
use super::{declaration, describe};
use crate::classfile::instruction::Operation;
use crate::classfile::{Constant, PoolIndex, opcode};

const CONTEXT: usize = 2;

/// Longer lines are cut. It is far more than any compiler's, and bounds what a crafted file can ask for.
const LONGEST_LINE: usize = 1 << 20;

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

fn trees(old: &Tree, new: &Tree) -> Vec<Part> {
    let mut sides: BTreeMap<_, [Option<Node>; 2]> = BTreeMap::new();
    for (side, tree) in [old, new].into_iter().enumerate() {
        for node in std::iter::once(tree.root()).chain(tree.members()) {
            sides.entry((node.name(), node.text_of("name_index"), node.text_of("descriptor_index"))).or_default()
                [side] = Some(node);
        }
    }
    let parts = sides.into_values().filter_map(|sides| {
        let (change, node, lines) = match sides {
            [Some(old), Some(new)] => {
                (Change::Changed, new, Some(changes(&lines(old), &lines(new))).filter(|it| !it.is_empty())?)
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

/// A line, and the form in which it is compared. One more jump renumbers the labels, which must not make every other
/// jump look changed.
struct Line {
    shown: String,
    without_labels: String,
}

fn changes(old: &[Line], new: &[Line]) -> Vec<(Change, String)> {
    let compare = |key: fn(&Line) -> &str| {
        let [old, new] = [old, new].map(|lines| Vec::from_iter(lines.iter().map(key)));
        similar::group_diff_ops(similar::capture_diff_slices(Algorithm::Myers, &old, &new), CONTEXT)
    };
    // If only a jump's target has changed, it is the labels that tell.
    let mut hunks = compare(|line| &line.without_labels);
    if hunks.is_empty() || has_moved_jump(old, new, &hunks) {
        hunks = compare(|line| &line.shown);
    }
    let mut lines = Vec::new();
    for (number, hunk) in hunks.iter().enumerate() {
        lines.extend((number > 0).then(|| (Change::Skipped, "…".to_owned())));
        for operation in hunk {
            let tagged = |change, lines: &[Line]| Vec::from_iter(lines.iter().map(|line| (change, line.shown.clone())));
            if operation.tag() == similar::DiffTag::Equal {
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
fn has_moved_jump(old: &[Line], new: &[Line], hunks: &[Vec<similar::DiffOp>]) -> bool {
    let (mut old_kept, mut new_kept) = (vec![true; old.len()], vec![true; new.len()]);
    for operation in hunks.iter().flatten().filter(|it| it.tag() != similar::DiffTag::Equal) {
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

/// Of a member, or of the class without its members.
fn lines(owner: Node) -> Vec<Line> {
    let summary = |node| describe::summary(node, LONGEST_LINE);
    let mut facts = Vec::new();
    for node in owner.children().filter(|it| !matches!(it.name(), "name_index" | "descriptor_index")) {
        match node.value() {
            Value::List if node.name() == "interfaces" => {
                facts.extend(node.contents().map(|it| format!("interface {}", summary(it))))
            }
            Value::List => {}
            _ => facts.push(format!("{} {}", node.name(), summary(node)).trim_end().to_owned()),
        }
    }
    let mut attributes = Vec::new();
    for attribute in owner.attributes() {
        let name = describe::label(attribute);
        match (attribute.name(), attribute.parts()) {
            ("Code" | "BootstrapMethods" | "SourceFile" | "SourceDebugExtension", _) => {}
            // A parameter's place in its list is part of what is said about it.
            (_, Some([list])) if list.value() == Value::List && !name.contains("Parameter") && name != "Record" => {
                attributes.extend(list.contents().map(|row| format!("{name} {}", summary(row))));
            }
            ("Module", _) => attributes.extend(attribute.contents().flat_map(|part| {
                let rows = if part.is_leaf() { vec![part] } else { part.contents().collect() };
                rows.into_iter().map(move |row| format!("Module {} {}", part.name(), summary(row)))
            })),
            _ => attributes.push(summary(attribute)),
        }
    }
    attributes.sort_unstable();
    let damage =
        owner.descendants().filter(|it| it.value() == Value::Unread && it.member().is_none_or(|it| it.id == owner.id));
    let facts = facts.into_iter().chain(attributes).chain(damage.map(|it| format!("unreadable {}", summary(it))));
    let mut lines = Vec::from_iter(facts.map(|shown| Line { without_labels: shown.clone(), shown }));
    lines.extend(owner.attribute("Code").map_or_default(code));
    lines
}

fn code(code: Node) -> Vec<Line> {
    let instructions = || code.rows("code").filter_map(Node::instruction);
    let handlers = || code.rows("exception_table").filter_map(Node::parts::<4>);
    let mut targets = Vec::from_iter(instructions().flat_map(|it| it.operation.targets()));
    targets.extend(handlers().flat_map(|[start, end, target, _]| [start, end, target].map(Node::number)));
    targets.sort_unstable();
    targets.dedup();

    let mut lines = Vec::new();
    type Labeller<'a> = &'a dyn Fn(u32) -> String;
    let mut add = |write: &dyn Fn(Labeller) -> String| {
        let shown = write(&|offset| format!("L{}", targets.partition_point(|&other| other < offset) + 1));
        lines.push(Line { shown, without_labels: write(&|_| "L".to_owned()) });
    };
    for instruction in instructions() {
        if targets.binary_search(&instruction.offset).is_ok() {
            add(&|label| format!("{}:", label(instruction.offset)));
        }
        // Whether an instruction needs its wide form depends on the pool's order and the code's length.
        let mnemonic = opcode::mnemonic(instruction.opcode).trim_end_matches("_w");
        match (instruction.operation, instruction.operation.targets().next()) {
            (Operation::Switch(switch), _) => {
                add(&|label| format!("  {mnemonic} default {}", label(switch.default)));
                switch.cases().for_each(|(key, target)| add(&|label| format!("    case {key} {}", label(target))));
            }
            (_, Some(target)) => add(&|label| format!("  {mnemonic} {}", label(target))),
            (operation, None) => {
                let operand = written(|out| match operation.pool_index() {
                    Some(index) => constant(out, code.tree, index, 0),
                    None => super::disassemble::write_operands(out, &instruction),
                });
                let dimensions = if let Operation::NewMultiArray(_, count) = operation {
                    format!(" {count}")
                } else {
                    String::new()
                };
                let line = if operand.is_empty() {
                    format!("  {mnemonic}")
                } else {
                    format!("  {mnemonic} {operand}{dimensions}")
                };
                add(&|_| line.clone());
            }
        }
    }
    for [start, end, target, class] in handlers() {
        let (class, [start, end, target]) = (
            class.reference().map_or("anything".to_owned(), |_| describe::meaning(class)),
            [start, end, target].map(Node::number),
        );
        add(&|label| format!("catch {class} from {} to {} at {}", label(start), label(end), label(target)));
    }
    lines
}

/// A dynamic constant or call site is written with its bootstrap method, and not with that one's number.
fn constant(out: &mut String, tree: &Tree, index: PoolIndex, depth: u32) {
    /// A dynamic constant may be its own argument.
    const DEEPEST: u32 = 8;
    let constants = Constants::exact(&tree.file);
    match tree.file.pool.get(index) {
        Some(Constant::Dynamic { bootstrap, name_and_type } | Constant::InvokeDynamic { bootstrap, name_and_type }) => {
            constants.value(out, name_and_type);
            let row = tree.bootstrap_methods().nth(bootstrap.into()).filter(|_| depth < DEEPEST);
            for (number, part) in row.into_iter().flat_map(Node::descendants).filter_map(Node::reference).enumerate() {
                if out.len() > LONGEST_LINE {
                    return;
                }
                out.push_str([" by ", " with ", ", "][number.min(2)]);
                constant(out, tree, part, depth + 1);
            }
        }
        Some(Constant::String(text)) => {
            out.extend(["\"", &text::escaped(tree.file.pool.text(text).unwrap_or_default()), "\""])
        }
        _ => constants.value(out, index),
    }
}
