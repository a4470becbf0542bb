//! A class's parts as lines that have values in place of pool indices, and labels in place of offsets. What only
//! debuggers and the verifier read is left out.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::classfile::instruction::{InvokeKind, Operation};
use crate::classfile::{Constant, PoolIndex, opcode};
use crate::explorer::describe;
use crate::explorer::disassemble::{self, Constants};
use crate::explorer::text::{escaped, written};
use crate::explorer::tree::{Node, Tree, Value};

/// The rest of a longer text is stood for by its hash. A small file can name a long constant thousands of times.
const LONGEST: usize = 2000;

/// More than any compiler puts into one attribute.
const LONGEST_SUMMARY: usize = 1 << 20;

/// A line, and the form in which it is compared first. One more jump renumbers the labels, which must not make every
/// other jump look changed.
pub struct Line {
    pub shown: String,
    pub without_labels: String,
}

pub struct Writer<'a> {
    tree: &'a Tree,
    bootstrap_methods: Vec<Node<'a>>,
    constants: FxHashMap<PoolIndex, String>,
}

/// What a member or the class itself declares, apart from its name and its code.
pub fn facts(owner: Node) -> Vec<Line> {
    let fact = |heading: &str, node| format!("{heading} {}", describe::summary(node, LONGEST_SUMMARY));
    let mut facts = Vec::new();
    for node in owner.children().filter(|it| !matches!(it.name(), "name_index" | "descriptor_index")) {
        match node.value() {
            Value::List if node.name() == "interfaces" => facts.extend(node.contents().map(|it| fact("interface", it))),
            Value::List => {}
            _ => facts.push(fact(node.name(), node)),
        }
    }
    let mut attributes = Vec::new();
    for attribute in owner.attributes() {
        let name = describe::label(attribute);
        match &*name {
            "Code" | "BootstrapMethods" | "SourceFile" | "SourceDebugExtension" => {}
            // A parameter's place in its list is part of what is said about it.
            _ if name.contains("Parameter") || name == "Record" => {
                attributes.extend(attribute.contents().map(|list| shortened(fact(&name, list))));
            }
            _ if attribute.contents().next().is_none() => attributes.push(name),
            _ => {
                for part in attribute.contents() {
                    let heading = if name == "Module" { format!("{name} {}", part.name()) } else { name.clone() };
                    let rows = if part.value() == Value::List { part.contents().collect() } else { vec![part] };
                    attributes.extend(rows.into_iter().map(|row| shortened(fact(&heading, row))));
                }
            }
        }
    }
    attributes.sort_unstable();
    let is_own = |node: &Node| node.member().is_none_or(|member| member.id == owner.id);
    let damage = owner.descendants().filter(|node| node.value() == Value::Unread && is_own(node));
    let all = facts.into_iter().chain(attributes).chain(damage.map(|node| shortened(fact("unreadable", node))));
    all.map(|text| Line::plain(text.trim_end().to_owned())).collect()
}

impl Line {
    fn plain(text: String) -> Line {
        Line { without_labels: text.clone(), shown: text }
    }
}

impl<'a> Writer<'a> {
    pub fn new(tree: &'a Tree) -> Writer<'a> {
        Writer { tree, bootstrap_methods: tree.bootstrap_methods().collect(), constants: FxHashMap::default() }
    }

    pub fn code(&mut self, member: Node) -> Vec<Line> {
        let Some(code) = member.attribute("Code") else { return Vec::new() };
        let instructions = || code.rows("code").filter_map(Node::instruction);
        let handlers = || code.rows("exception_table").filter_map(Node::parts::<4>);
        let mut targets = Vec::from_iter(instructions().flat_map(|it| it.operation.targets()));
        targets.extend(handlers().flat_map(|[start, end, target, _]| [start, end, target].map(Node::number)));
        targets.sort_unstable();
        targets.dedup();
        // Each piece of text is followed by the label of its offset.
        let labelled = |pieces: &[(&str, u32)], end: &str| {
            let label = |offset| targets.partition_point(|&other| other < offset) + 1;
            Line {
                shown: String::from_iter(pieces.iter().map(|&(text, offset)| format!("{text}L{}", label(offset))))
                    + end,
                without_labels: String::from_iter(pieces.iter().flat_map(|&(text, _)| [text, "L"])) + end,
            }
        };

        let mut lines = Vec::new();
        for instruction in instructions() {
            if targets.binary_search(&instruction.offset).is_ok() {
                lines.push(labelled(&[("", instruction.offset)], ":"));
            }
            // Whether an instruction needs its wide form depends on the pool's order and the code's length.
            let start = format!("  {} ", opcode::mnemonic(instruction.opcode).trim_end_matches("_w"));
            match (instruction.operation, instruction.operation.targets().next()) {
                (Operation::Switch(switch), _) => {
                    lines.push(labelled(&[(&format!("{start}default "), switch.default)], ""));
                    lines.extend(switch.cases().map(|(key, to)| labelled(&[(&format!("    case {key} "), to)], "")));
                }
                (_, Some(target)) => lines.push(labelled(&[(&start, target)], "")),
                (operation, None) => {
                    let operands = match operation.pool_index() {
                        Some(index) => self.constant(index, 0) + &self.remark(operation),
                        None => written(|out| disassemble::write_operands(out, &instruction)),
                    };
                    lines.push(Line::plain((start + &operands).trim_end().to_owned()));
                }
            }
        }
        for [start, end, target, class] in handlers() {
            let class = class.reference().map_or_else(|| "anything".to_owned(), |class| self.constant(class, 0));
            let opening = format!("catch {class} from ");
            lines.push(labelled(&[(&opening, start.number()), (" to ", end.number()), (" at ", target.number())], ""));
        }
        lines
    }

    /// What the constant's text does not tell.
    fn remark(&self, operation: Operation) -> String {
        match operation {
            Operation::NewMultiArray(_, dimensions) => format!(" {dimensions}"),
            Operation::Invoke(InvokeKind::Static | InvokeKind::Special, index)
                if matches!(self.tree.file.pool.get(index), Some(Constant::InterfaceMethod { .. })) =>
            {
                " of an interface".to_owned()
            }
            _ => String::new(),
        }
    }

    /// A dynamic constant or a call site is written with its bootstrap method, and not with that one's number.
    fn constant(&mut self, index: PoolIndex, depth: u32) -> String {
        /// A dynamic constant may be its own argument.
        const DEEPEST: u32 = 50;
        if let Some(known) = self.constants.get(&index) {
            return known.clone();
        }
        let file = &self.tree.file;
        let value = |index| written(|out| Constants::exact(file).value(out, index));
        let text = match file.pool.get(index) {
            Some(
                Constant::Dynamic { bootstrap, name_and_type } | Constant::InvokeDynamic { bootstrap, name_and_type },
            ) => {
                let row = self.bootstrap_methods.get(usize::from(bootstrap)).copied().filter(|_| depth < DEEPEST);
                let parts = row.into_iter().flat_map(Node::descendants).filter_map(Node::reference).enumerate();
                parts.fold(value(name_and_type), |text, (number, part)| {
                    text + [" by ", " with ", ", "][number.min(2)] + &self.constant(part, depth + 1)
                })
            }
            Some(Constant::String(text)) => format!("\"{}\"", escaped(file.pool.text(text).unwrap_or_default())),
            _ => value(index),
        };
        self.constants.entry(index).or_insert(shortened(text)).clone()
    }
}

fn shortened(mut text: String) -> String {
    if text.len() > LONGEST {
        let rest = text.split_off(text.floor_char_boundary(LONGEST));
        text = format!("{text}… (the hash of the rest is {:x})", FxBuildHasher.hash_one(rest));
    }
    text
}
