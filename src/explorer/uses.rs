//! Who uses a pool entry, within its class: directly, or through other entries and bootstrap methods.

use super::tree::{Node, Tree, Value};
use crate::classfile::PoolIndex;

/// The nodes that name one of these entries, or an entry that leads to one, in the order of the file.
pub fn of(tree: &Tree, entries: impl IntoIterator<Item = PoolIndex>) -> Vec<Node<'_>> {
    // The graph's nodes are the pool's entries, and after them the bootstrap methods.
    const BOOTSTRAP: u32 = 1 << 16;
    let mut edges = Vec::new();
    for entry in tree.root().rows("constant_pool") {
        let Value::Entry(from) = entry.value() else { continue };
        for part in entry.children() {
            let bootstrap = (part.name() == "bootstrap_method_attr_index").then(|| BOOTSTRAP + part.number());
            edges.extend(bootstrap.or(part.reference().map(|to| to.0.into())).map(|to| (to, u32::from(from.0))));
        }
    }
    for (from, row) in (BOOTSTRAP..).zip(tree.bootstrap_methods()) {
        edges.extend(row.descendants().filter_map(Node::reference).map(|to| (to.0.into(), from)));
    }
    edges.sort_unstable();

    let mut pending = Vec::from_iter(entries.into_iter().map(|index| u32::from(index.0)));
    let mut reached = rustc_hash::FxHashSet::from_iter(pending.iter().copied());
    while let Some(next) = pending.pop() {
        let incoming = edges[edges.partition_point(|&(to, _)| to < next)..].iter().take_while(|&&(to, _)| to == next);
        pending.extend(incoming.map(|&(_, from)| from).filter(|&from| reached.insert(from)));
    }
    tree.root().descendants().filter(|node| node.reference().is_some_and(|it| reached.contains(&it.0.into()))).collect()
}
