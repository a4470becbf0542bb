//! A class file as a tree in which each byte belongs to exactly one leaf.
//!
//! This is the one place where attributes are taken apart for people to read: javap's text, JSON, the screen, search
//! and diff all walk it. Nodes have the names that the JVMS gives them. Any bytes make a tree: what cannot be read is
//! a leaf of its own, with a [`Fault`] that says why.

mod decode;
mod layout;
mod meaning;

use std::borrow::Cow;

use bytes::Bytes;

pub use meaning::{Coding, Expected};

use super::flags::Flagged;
use crate::classfile::instruction::Instruction;
use crate::classfile::{ClassFile, PoolIndex, Span};

pub struct Tree {
    /// As far as it could be parsed.
    pub file: ClassFile,
    /// By offset.
    pub faults: Vec<Fault>,
    /// Each node is followed by its descendants, so they are also in the order of their bytes.
    nodes: Vec<Slot>,
}

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Fault {
    pub offset: u32,
    pub reason: String,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u32);

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub tree: &'a Tree,
    pub id: NodeId,
}

struct Slot {
    name: &'static str,
    span: Span,
    value: Value,
    parent: NodeId,
    /// The first node after its descendants.
    end: NodeId,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Value {
    Group,
    /// A count, and then the rows.
    List,
    /// Its name's index and its length, and then its parts. The node has the name too, unless that is an unknown one.
    Attribute,
    /// A pool entry.
    Entry(PoolIndex),
    Number(u32),
    /// A number that stands for one of a set of things.
    Coded(u8, Coding),
    Flags(u16, Flagged),
    /// An offset into the method's code.
    Pc(u32),
    Index(PoolIndex, Expected),
    /// The instruction at this offset.
    Instruction(u32),
    /// The bytes of a number in the pool.
    Literal,
    /// Modified UTF-8.
    Text,
    Bytes,
    /// What follows a fault, as far as the next part whose place is known. It is empty where bytes are missing.
    Unread,
}

pub const UNKNOWN_ATTRIBUTE: &str = "attribute";

impl Tree {
    pub fn new(bytes: Bytes) -> Tree {
        decode::decode(bytes)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.file.bytes
    }

    pub fn root(&self) -> Node<'_> {
        self.node(NodeId::default())
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { tree: self, id }
    }

    /// The leaf that has this byte, or the last one.
    pub fn leaf_at(&self, offset: u32) -> Node<'_> {
        self.node(NodeId(self.nodes.partition_point(|slot| slot.span.start <= offset) as u32 - 1))
    }

    pub fn entry(&self, index: PoolIndex) -> Option<Node<'_>> {
        Some(self.leaf_at(self.file.pool.span(index)?.start).parent()?).filter(|it| it.value() == Value::Entry(index))
    }

    /// The fields, and then the methods.
    pub fn members(&self) -> impl Iterator<Item = Node<'_>> {
        self.root().rows("fields").chain(self.root().rows("methods"))
    }

    pub fn member(&self, name: &str, descriptor: &str) -> Option<Node<'_>> {
        self.members().find(|it| it.text_of("name_index") == name && it.text_of("descriptor_index") == descriptor)
    }

    /// The rows of `BootstrapMethods`.
    pub fn bootstrap_methods(&self) -> impl Iterator<Item = Node<'_>> {
        self.root().attribute("BootstrapMethods").into_iter().flat_map(|it| it.rows("bootstrap_methods"))
    }

    pub fn faults_in(&self, span: Span) -> &[Fault] {
        // A fault at the end of the file belongs to the parts that are cut short.
        let end = span.end + u32::from(span.end as usize == self.bytes().len());
        let [first, last] = [span.start, end].map(|at| self.faults.partition_point(|fault| fault.offset < at));
        &self.faults[first..last]
    }
}

impl<'a> Node<'a> {
    fn slot(self) -> &'a Slot {
        &self.tree.nodes[self.id.0 as usize]
    }

    pub fn name(self) -> &'static str {
        self.slot().name
    }

    pub fn span(self) -> Span {
        self.slot().span
    }

    pub fn value(self) -> Value {
        self.slot().value
    }

    pub fn bytes(self) -> &'a [u8] {
        self.tree.file.slice(self.span())
    }

    pub fn parent(self) -> Option<Node<'a>> {
        (self.id != NodeId::default()).then(|| self.tree.node(self.slot().parent))
    }

    /// From its parent to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Node<'a>> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// Itself or the nearest ancestor with one of these names.
    pub fn within(self, names: &[&str]) -> Option<Node<'a>> {
        std::iter::once(self).chain(self.ancestors()).find(|node| names.contains(&node.name()))
    }

    /// The field or method that it is part of.
    pub fn member(self) -> Option<Node<'a>> {
        self.within(&["field", "method"])
    }

    pub fn is_leaf(self) -> bool {
        self.slot().end.0 == self.id.0 + 1
    }

    pub fn children(self) -> impl Iterator<Item = Node<'a>> + Clone {
        let (mut next, end) = (NodeId(self.id.0 + 1), self.slot().end);
        std::iter::from_fn(move || {
            let child = (next < end).then(|| self.tree.node(next))?;
            next = child.slot().end;
            Some(child)
        })
    }

    pub fn descendants(self) -> impl Iterator<Item = Node<'a>> {
        (self.id.0 + 1..self.slot().end.0).map(move |id| self.tree.node(NodeId(id)))
    }

    /// The children that say something: a list's rows, or what follows an attribute's name and length.
    pub fn contents(self) -> impl Iterator<Item = Node<'a>> + Clone {
        let header = match self.value() {
            Value::List => 1,
            Value::Attribute => 2,
            _ => 0,
        };
        self.children().skip(header).filter(|child| child.value() != Value::Unread)
    }

    /// The first of its contents. `None` if damage has left too few.
    pub fn parts<const N: usize>(self) -> Option<[Node<'a>; N]> {
        let (mut parts, mut contents) = ([self; N], self.contents());
        for part in &mut parts {
            *part = contents.next()?;
        }
        Some(parts)
    }

    pub fn child(self, name: &str) -> Option<Node<'a>> {
        self.children().find(|child| child.name() == name)
    }

    /// The contents of a child.
    pub fn rows(self, list: &str) -> impl Iterator<Item = Node<'a>> + Clone + use<'a> {
        self.child(list).map(Node::contents).into_iter().flatten()
    }

    pub fn attributes(self) -> impl Iterator<Item = Node<'a>> {
        self.rows("attributes")
    }

    pub fn attribute(self, name: &str) -> Option<Node<'a>> {
        self.attributes().find(|attribute| attribute.name() == name)
    }

    /// The rows of the attributes with this name, where each is one list.
    pub fn table(self, name: &str) -> impl Iterator<Item = Node<'a>> {
        let attributes = self.attributes().filter(move |attribute| attribute.name() == name);
        attributes.flat_map(Node::contents).flat_map(Node::contents)
    }

    /// A leaf's number, of whatever kind. Zero for other nodes.
    pub fn number(self) -> u32 {
        match self.value() {
            Value::Number(number) | Value::Pc(number) | Value::Instruction(number) => number,
            Value::Coded(code, _) => code.into(),
            Value::Flags(flags, _) | Value::Index(PoolIndex(flags), _) => flags.into(),
            _ => 0,
        }
    }

    pub fn number_of(self, child: &str) -> u32 {
        self.child(child).map_or(0, Node::number)
    }

    pub fn index(self) -> PoolIndex {
        PoolIndex(self.number() as u16)
    }

    /// If it is a pool entry.
    pub fn own_index(self) -> Option<PoolIndex> {
        if let Value::Entry(index) = self.value() { Some(index) } else { None }
    }

    /// The pool entry that an index or an instruction names.
    pub fn reference(self) -> Option<PoolIndex> {
        match self.value() {
            Value::Index(index, _) => Some(index).filter(|index| index.0 != 0),
            Value::Instruction(_) => self.instruction()?.operation.pool_index(),
            _ => None,
        }
    }

    /// The text or the class's name that an index leads to, else the index. It is not yet safe to show.
    pub fn text(self) -> Cow<'a, str> {
        let (pool, index) = (&self.tree.file.pool, self.index());
        let text = match self.value() {
            Value::Index(_, Expected::Class | Expected::ClassOrNone) => pool.class_name(index),
            _ => pool.utf8(index),
        };
        text.unwrap_or_else(|_| index.to_string().into())
    }

    pub fn text_of(self, child: &str) -> Cow<'a, str> {
        self.child(child).map_or_default(Node::text)
    }

    pub fn instruction(self) -> Option<Instruction<'a>> {
        let Value::Instruction(offset) = self.value() else { return None };
        let Span { start, end } = self.span();
        Instruction::decode(self.tree.file.slice(Span { start: start - offset, end }), offset).ok()
    }

    /// For a node in a `Code` attribute, the instruction that starts at this offset.
    pub fn instruction_at(self, offset: u32) -> Option<Node<'a>> {
        let code = self.within(&["Code"])?.child("code")?.span();
        let at = code.start.checked_add(offset).filter(|&at| at < code.end)?;
        Some(self.tree.leaf_at(at)).filter(|leaf| leaf.value() == Value::Instruction(offset))
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "at byte {0} ({0:#x}), {1}", self.offset, self.reason)
    }
}
