//! A method's code as one list: its instructions, with the lines, handlers and stack map frames among them, and arrows
//! for the jumps.

use std::collections::BTreeMap;

use super::disassemble;
use super::text::visible;
use super::tree::{Coding, Node, NodeId, Tree};
use crate::classfile::instruction::Operation;
use crate::classfile::stack_map::{FrameHeader, Shape};
use crate::classfile::{Access, descriptor};

/// An arrow that finds no lane has only its ends drawn.
const LANES: u32 = 8;

pub struct Listing {
    /// The `Code` attribute.
    pub code: NodeId,
    pub rows: Vec<Row>,
    arrows: Vec<Arrow>,
    lanes: u32,
    /// Each local of each frame, with the one before it. Frames share what they have in common.
    locals: Vec<(Local, Option<usize>)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Row {
    pub node: NodeId,
    pub offset: u32,
    pub kind: Kind,
}

/// At one offset, rows come in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Each of these three has the handler's number.
    EndTry(usize),
    Catch(usize),
    Line,
    Try(usize),
    /// With its last local.
    Frame(Option<usize>),
    Instruction,
    /// With no key, the default.
    Case {
        key: Option<i32>,
        target: u32,
    },
    Unread,
}

enum Local {
    /// One that the method starts with, by its type's name.
    Parameter(String),
    Listed(NodeId),
}

/// All the jumps to one instruction, or all those of one switch. The numbers are rows, in order.
struct Arrow {
    tails: Vec<usize>,
    heads: Vec<usize>,
    lane: Option<u32>,
}

impl Listing {
    pub fn new(code: Node) -> Listing {
        let mut listing = Listing { code: code.id, rows: Vec::new(), arrows: Vec::new(), lanes: 0, locals: Vec::new() };
        let mut add = |node: Node, offset, kind| listing.rows.push(Row { node: node.id, offset, kind });
        for node in code.child("code").into_iter().flat_map(Node::children) {
            let Some(instruction) = node.instruction() else {
                add(node, u32::MAX, Kind::Unread);
                continue;
            };
            add(node, instruction.offset, Kind::Instruction);
            if let Operation::Switch(switch) = instruction.operation {
                let cases = switch.cases().map(|(key, target)| (Some(key), target)).chain([(None, switch.default)]);
                cases.for_each(|(key, target)| add(node, instruction.offset, Kind::Case { key, target }));
            }
        }
        code.table("LineNumberTable").for_each(|line| add(line, line.number_of("start_pc"), Kind::Line));
        for (number, handler) in code.rows("exception_table").enumerate() {
            add(handler, handler.number_of("start_pc"), Kind::Try(number));
            add(handler, handler.number_of("end_pc"), Kind::EndTry(number));
            add(handler, handler.number_of("handler_pc"), Kind::Catch(number));
        }
        listing.add_frames(code);
        listing.rows.sort_by_key(|row| (row.offset, row.kind.min(Kind::Case { key: None, target: 0 })));
        listing.add_arrows(code.tree);
        listing
    }

    /// The row of the instruction at this offset.
    pub fn row_at(&self, offset: u32) -> Option<usize> {
        let row = self.rows.partition_point(|row| (row.offset, row.kind) < (offset, Kind::Instruction));
        self.rows.get(row).filter(|row| (row.offset, row.kind) == (offset, Kind::Instruction)).map(|_| row)
    }

    /// The locals of a [`Kind::Frame`], from the first.
    pub fn locals(&self, tree: &Tree, last: Option<usize>) -> impl Iterator<Item = String> {
        let chain = Vec::from_iter(std::iter::successors(last, |&local| self.locals[local].1));
        chain.into_iter().rev().map(|local| match &self.locals[local].0 {
            Local::Parameter(name) => name.clone(),
            Local::Listed(node) => frame_type(tree.node(*node)),
        })
    }

    /// What is drawn to the left of a row. Each character says whether it is of an arrow that ends at `selected`.
    pub fn gutter(&self, row: usize, selected: usize) -> Vec<(char, bool)> {
        let width = self.lanes as usize + usize::from(!self.arrows.is_empty());
        let mut cells = vec![(' ', false); width];
        let mut reach = None::<(usize, bool)>;
        for arrow in self.arrows.iter().filter(|arrow| arrow.span().contains(&row)) {
            let (is_lit, is_head) = (arrow.touches(selected), arrow.heads.binary_search(&row).is_ok());
            let column = arrow.lane.map(|lane| (self.lanes - 1 - lane) as usize);
            if let Some(column) = column {
                let mark = match arrow.span() {
                    span if span.start() == span.end() => '↻',
                    span if row == *span.start() => '╭',
                    span if row == *span.end() => '╰',
                    _ if arrow.touches(row) => '├',
                    _ => '│',
                };
                cells[column] = (mark, is_lit);
            }
            if arrow.touches(row) {
                let end = &mut cells[width - 1];
                *end = (if is_head || end.0 == '>' { '>' } else { '─' }, is_lit || end.1);
                let from = column.unwrap_or(width);
                reach = Some(reach.map_or((from, is_lit), |(other, was_lit)| (from.min(other), is_lit || was_lit)));
            }
        }
        if let Some((from, is_lit)) = reach {
            for cell in cells.iter_mut().skip(from + 1) {
                let joined =
                    [(' ', '─'), ('│', '┼'), ('╭', '┬'), ('╰', '┴'), ('├', '┼')].into_iter().find(|it| it.0 == cell.0);
                *cell = joined.map_or(*cell, |(_, mark)| (mark, is_lit || cell.1));
            }
        }
        cells
    }

    fn add_frames(&mut self, code: Node) {
        let Some([flags, name, text]) = code.member().and_then(Node::parts) else { return };
        let mut last = None;
        if flags.number() as u16 & Access::STATIC.bits() == 0 {
            let class = disassemble::brief(&code.tree.file, code.tree.file.this_class);
            let this = if name.text() == "<init>" { "uninitialized this".to_owned() } else { class };
            self.push_local(&mut last, Local::Parameter(this));
        }
        for parameter in descriptor::parameters(&text.text()) {
            let is_int = matches!(parameter, "Z" | "B" | "C" | "S");
            let name = visible(&disassemble::simple_type(if is_int { "I" } else { parameter }));
            self.push_local(&mut last, Local::Parameter(name));
        }
        for (frame, offset, shape) in frames(code) {
            match shape {
                Shape::Chop(count) => {
                    (0..count).for_each(|_| last = last.and_then(|local: usize| self.locals[local].1))
                }
                Shape::Full => last = None,
                _ => {}
            }
            frame.rows("locals").for_each(|local| self.push_local(&mut last, Local::Listed(local.id)));
            self.rows.push(Row { node: frame.id, offset, kind: Kind::Frame(last) });
        }
    }

    fn push_local(&mut self, last: &mut Option<usize>, local: Local) {
        self.locals.push((local, last.replace(self.locals.len())));
    }

    fn add_arrows(&mut self, tree: &Tree) {
        // By the row of the target, or of the switch.
        let mut arrows: BTreeMap<(usize, bool), Arrow> = BTreeMap::new();
        for (tail, row) in self.rows.iter().enumerate() {
            let (target, switch) = match row.kind {
                Kind::Case { target, .. } => (Some(target), self.row_at(row.offset)),
                Kind::Instruction => match tree.node(row.node).instruction().map(|it| it.operation) {
                    Some(Operation::Switch(_)) | None => continue,
                    Some(operation) => (operation.targets().next(), None),
                },
                _ => continue,
            };
            let Some(head) = target.and_then(|target| self.row_at(target)) else { continue };
            let empty = || Arrow { tails: Vec::new(), heads: Vec::new(), lane: None };
            let arrow = arrows.entry((switch.unwrap_or(head), switch.is_some())).or_insert_with(empty);
            arrow.tails.push(switch.unwrap_or(tail));
            arrow.heads.push(head);
        }
        self.arrows = arrows.into_values().collect();
        self.arrows.iter_mut().for_each(|arrow| arrow.heads.sort_unstable());
        // Short arrows take the inner lanes, so that loops nest as they do in the source.
        self.arrows.sort_by_key(|arrow| arrow.span().end() - arrow.span().start());
        let mut taken = vec![0u8; self.rows.len()];
        for arrow in &mut self.arrows {
            let rows = &mut taken[arrow.span()];
            arrow.lane =
                Some(rows.iter().fold(0, |all, lanes| all | lanes).trailing_ones()).filter(|&lane| lane < LANES);
            if let Some(lane) = arrow.lane {
                rows.iter_mut().for_each(|lanes| *lanes |= 1 << lane);
                self.lanes = self.lanes.max(lane + 1);
            }
        }
    }
}

impl Arrow {
    fn span(&self) -> std::ops::RangeInclusive<usize> {
        self.tails[0].min(self.heads[0])..=self.tails[self.tails.len() - 1].max(self.heads[self.heads.len() - 1])
    }

    fn touches(&self, row: usize) -> bool {
        self.tails.binary_search(&row).is_ok() || self.heads.binary_search(&row).is_ok()
    }
}

/// Each frame of a `Code` attribute, with the offset that it is for.
fn frames(code: Node<'_>) -> impl Iterator<Item = (Node<'_>, u32, Shape)> {
    let mut next = 0u32;
    code.table("StackMapTable").map_while(move |frame| {
        let header = FrameHeader::read(&mut code.tree.file.reader(frame.span())).ok()?;
        next = next.checked_add(u32::from(header.offset_delta) + 1)?;
        Some((frame, next - 1, header.shape))
    })
}

pub fn frame_offset(frame: Node) -> Option<u32> {
    frames(frame.within(&["Code"])?).find(|(other, ..)| other.id == frame.id).map(|(_, offset, _)| offset)
}

/// One of a frame's locals, or of the items on its stack.
pub fn frame_type(node: Node) -> String {
    match (node.number_of("tag") as u8, node.parts()) {
        (6, _) => "uninitialized this".to_owned(),
        (7, Some([_, class])) => disassemble::brief(&node.tree.file, class.index()),
        (_, Some([_, offset])) => format!("uninitialized from {}", offset.number()),
        (tag, None) => Coding::VerificationType.label(tag).to_owned(),
    }
}

/// The name of the local variable that an instruction uses.
pub fn local_name(node: Node) -> Option<String> {
    let instruction = node.instruction()?;
    let (slot, offsets) = match instruction.operation {
        Operation::Load(_, slot) | Operation::Increment(slot, _) | Operation::Ret(slot) => {
            (slot, [instruction.offset; 2])
        }
        // A variable's range starts after the store that gives it its first value.
        Operation::Store(_, slot) => (slot, [instruction.next, instruction.offset]),
        _ => return None,
    };
    let code = node.within(&["Code"])?;
    offsets.into_iter().find_map(|offset| {
        let mut variables = code.table("LocalVariableTable").filter_map(Node::parts);
        variables.find_map(|[start, length, name, _, index]| {
            let covers = offset.checked_sub(start.number()).is_some_and(|since| since < length.number());
            (covers && index.number() == u32::from(slot)).then(|| visible(&name.text()))
        })
    })
}

/// The source line of an instruction.
pub fn line_of(node: Node) -> Option<u32> {
    let lines = node.within(&["Code"])?.table("LineNumberTable").filter_map(Node::parts);
    let before = lines.filter(|[start, _]| start.number() <= node.number());
    before.max_by_key(|[start, _]| start.number()).map(|[_, line]| line.number())
}
