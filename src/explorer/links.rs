//! Where a node leads: to pool entries, to instructions, and to what is declared in this class or another.

use super::describe;
use super::disassemble::{self, member_parts};
use super::listing;
use super::tree::{Expected, Node, NodeId, Tree, Value};
use crate::classfile::{Constant, PoolIndex, descriptor};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Link {
    /// Safe to show.
    pub label: String,
    pub to: Destination,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Destination {
    Node(NodeId),
    Declaration(Declared),
}

/// A class, or a member that it declares or inherits. Names are in internal form.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Declared {
    pub class: String,
    /// Its name and descriptor.
    pub member: Option<(String, String)>,
}

/// A switch can have thousands of targets, and the listing has a row for each.
const MOST: usize = 40;

/// The nearest come first.
pub fn of(node: Node) -> Vec<Link> {
    let mut links = Vec::new();
    match (node.value(), node.name()) {
        (Value::Entry(index), _) => {
            links.extend(node.children().filter_map(entry));
            links.extend(beyond(node.tree, index));
        }
        (Value::Instruction(_), _) => {
            let targets = node.instruction().into_iter().flat_map(|it| it.operation.targets());
            links.extend(targets.take(MOST).filter_map(|target| instruction(node, target)));
            links.extend(leaf(node));
        }
        (Value::Group, "frame") => links.extend(listing::frame_offset(node).and_then(|at| instruction(node, at))),
        (Value::Group | Value::Attribute, "method" | "Code" | "code") => {
            let code = if node.name() == "method" { node.attribute("Code") } else { Some(node) };
            links.extend(
                code.and_then(|code| instruction(code, 0)).map(|link| Link { label: "the code".into(), ..link }),
            );
            links.extend(node.contents().filter_map(entry));
        }
        (Value::Group, "handler") => links.extend(Vec::from_iter(node.contents()).into_iter().rev().flat_map(leaf)),
        (Value::Group | Value::Attribute, name) if name != "ClassFile" => {
            links.extend(node.contents().take(MOST).flat_map(leaf))
        }
        _ => links.extend(leaf(node)),
    }
    links.dedup();
    links
}

/// What the node declares or refers to, if that can have uses in other classes.
pub fn subject(node: Node) -> Option<Declared> {
    let class = || node.tree.root().text_of("this_class").into_owned();
    match (node.value(), node.name()) {
        (Value::Group, "ClassFile") => Some(Declared { class: class(), member: None }),
        (Value::Group, "field" | "method") => {
            let member = (node.text_of("name_index").into_owned(), node.text_of("descriptor_index").into_owned());
            Some(Declared { class: class(), member: Some(member) })
        }
        (Value::Entry(index), _) => declared(node.tree, index),
        _ => declared(node.tree, node.reference()?),
    }
}

pub fn instruction(near: Node, offset: u32) -> Option<Link> {
    let node = near.instruction_at(offset)?;
    let mnemonic = crate::classfile::opcode::mnemonic(node.instruction()?.opcode);
    Some(Link { label: format!("{offset}: {mnemonic}"), to: Destination::Node(node.id) })
}

fn leaf(node: Node) -> Vec<Link> {
    let mut links = Vec::from_iter(entry(node));
    match node.value() {
        Value::Pc(offset) => links.extend(instruction(node, offset)),
        Value::Number(_) if node.name() == "bootstrap_method_attr_index" => {
            links.extend(bootstrap(node.tree, node.number()))
        }
        Value::Index(_, Expected::Type) => {
            let text = node.text();
            let class =
                descriptor::class_name(text.trim_start_matches('[')).map(|name| name.split('<').next().unwrap_or(name));
            links.extend(class.map(|class| Link {
                label: format!("declaration of {}", super::text::dotted(class)),
                to: Destination::Declaration(Declared { class: class.to_owned(), member: None }),
            }));
        }
        _ => links.extend(node.reference().into_iter().flat_map(|index| beyond(node.tree, index))),
    }
    links
}

fn entry(node: Node) -> Option<Link> {
    let entry = node.tree.entry(node.reference()?)?;
    let label = format!(
        "{} {} {}",
        describe::label(entry),
        describe::raw(entry),
        disassemble::brief(&node.tree.file, node.reference()?)
    );
    Some(Link { label, to: Destination::Node(entry.id) })
}

fn bootstrap(tree: &Tree, number: u32) -> Option<Link> {
    let row = tree.bootstrap_methods().nth(number as usize)?;
    let handle = disassemble::brief(&tree.file, row.child("bootstrap_method_ref")?.index());
    let name = handle.split('(').next().unwrap_or_default();
    Some(Link { label: format!("bootstrap method {number}: {name}"), to: Destination::Node(row.id) })
}

/// What an entry stands for, outside the pool. For a call site that is its bootstrap method, and the methods that are
/// handed to that: a lambda's body is one.
fn beyond(tree: &Tree, index: PoolIndex) -> Vec<Link> {
    let link = |role: &str, index| {
        let to = Destination::Declaration(declared(tree, index)?);
        Some(Link { label: format!("{role} {}", disassemble::brief(&tree.file, index)), to })
    };
    let Some(Constant::Dynamic { bootstrap: number, .. } | Constant::InvokeDynamic { bootstrap: number, .. }) =
        tree.file.pool.get(index)
    else {
        return Vec::from_iter(link("declaration of", index));
    };
    let mut links = Vec::from_iter(bootstrap(tree, number.into()));
    if let Some([handle, arguments]) = tree.bootstrap_methods().nth(number.into()).and_then(Node::parts) {
        let role = if makes_lambda(handle) { "the lambda's body:" } else { "argument" };
        links.extend(handles(arguments).take(MOST).filter_map(|index| link(role, index)));
        links.extend(link("declaration of", handle.index()));
    }
    links
}

/// The method handle of the lambda or the method reference that an instruction makes.
pub fn lambda_body(instruction: Node) -> Option<PoolIndex> {
    let tree = instruction.tree;
    let Constant::InvokeDynamic { bootstrap, .. } = tree.file.pool.get(instruction.reference()?)? else { return None };
    let [handle, arguments] = tree.bootstrap_methods().nth(bootstrap.into())?.parts()?;
    handles(arguments).next().filter(|_| makes_lambda(handle))
}

fn makes_lambda(handle: Node) -> bool {
    declared(handle.tree, handle.index()).is_some_and(|it| it.class == "java/lang/invoke/LambdaMetafactory")
}

fn handles(arguments: Node) -> impl Iterator<Item = PoolIndex> {
    let pool = &arguments.tree.file.pool;
    arguments
        .contents()
        .map(Node::index)
        .filter(|&index| matches!(pool.get(index), Some(Constant::MethodHandle { .. })))
}

fn declared(tree: &Tree, index: PoolIndex) -> Option<Declared> {
    let pool = &tree.file.pool;
    let index = if let Constant::MethodHandle { member, .. } = pool.get(index)? { member } else { index };
    let owner = member_parts(pool.get(index)?).map(|(class, _)| class);
    let name = pool.class_name(owner.unwrap_or(index)).ok()?;
    let class = match owner {
        _ if !name.starts_with('[') => &name,
        Some(_) => "java/lang/Object",
        None => descriptor::class_name(name.trim_start_matches('['))?,
    };
    let member = owner.and_then(|_| pool.name_and_type(index).ok());
    Some(Declared {
        class: class.to_owned(),
        member: member.map(|(name, text)| (name.into_owned(), text.into_owned())),
    })
}
