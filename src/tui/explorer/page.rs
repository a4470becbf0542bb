//! One open class: what is selected in it, what is unfolded, and whose code is in front.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::bytes::Cursor;
use crate::explorer::catalog::Class;
use crate::explorer::links::{self, Link};
use crate::explorer::listing::{Kind, Listing};
use crate::explorer::tree::{Node, NodeId, Tree};
use crate::tui::list::Scroll;

/// Cheap enough to clone for each step of the history.
#[derive(Clone)]
pub struct Page {
    pub class: Class,
    pub tree: Rc<Tree>,
    /// It was opened only by passing over it in the list of classes, and is no place to come back to.
    pub is_preview: bool,
    /// The nodes that are not folded away, in order.
    pub rows: Rc<[NodeId]>,
    pub unfolded: FxHashSet<NodeId>,
    /// Those that were unfolded only to show the selection, and fold again when it jumps on.
    pub revealed: Vec<NodeId>,
    pub scroll: Scroll,
    pub code: Option<(Rc<Listing>, Scroll)>,
    pub cursor: Cursor,
    /// The lines of its source file, if that can be found.
    pub source: Rc<[String]>,
}

impl Page {
    pub fn new(class: Class, tree: Tree, source: Option<String>) -> Page {
        let root = tree.root();
        let open = ["fields", "methods", "attributes"].into_iter().filter_map(|name| root.child(name));
        let unfolded = open.filter(|list| list.contents().next().is_some()).chain([root]).map(|node| node.id).collect();
        let first = tree.faults.first().map(|fault| fault.offset);
        let mut page = Page {
            class,
            tree: Rc::new(tree),
            is_preview: false,
            rows: Rc::default(),
            unfolded,
            revealed: Vec::new(),
            scroll: Scroll::default(),
            code: None,
            cursor: Cursor::default(),
            source: source.iter().flat_map(|text| text.lines()).map(|line| line.trim().to_owned()).collect(),
        };
        page.select(NodeId::default());
        first.into_iter().for_each(|offset| page.select_byte(offset));
        page
    }

    pub fn selected(&self) -> Node<'_> {
        self.tree.node(match &self.code {
            Some((listing, scroll)) => listing.rows[scroll.selected.unwrap_or_default()].node,
            None => self.rows[self.scroll.selected.unwrap_or_default()],
        })
    }

    pub fn front(&mut self) -> &mut Scroll {
        self.code.as_mut().map_or(&mut self.scroll, |(_, scroll)| scroll)
    }

    pub fn links(&self) -> Vec<Link> {
        match self.code.as_ref().map(|(listing, scroll)| listing.rows[scroll.selected.unwrap_or_default()].kind) {
            Some(Kind::Case { target, .. }) => Vec::from_iter(links::instruction(self.selected(), target)),
            _ => links::of(self.selected()),
        }
    }

    /// An instruction is shown in its method's code, and anything else in the tree.
    pub fn select(&mut self, id: NodeId) {
        let tree = Rc::clone(&self.tree);
        let node = tree.node(id);
        let Some((instruction, code)) = node.instruction().zip(node.within(&["Code"])) else {
            return self.select_in_tree(node);
        };
        let shown = self.code.take().filter(|(listing, _)| listing.code == code.id);
        let (listing, mut scroll) = shown.unwrap_or_else(|| (Rc::new(Listing::new(code)), Scroll::default()));
        scroll.jump_to(listing.row_at(instruction.offset).unwrap_or_default());
        self.select_in_tree(node.member().unwrap_or(code));
        self.code = Some((listing, scroll));
    }

    fn select_in_tree(&mut self, node: Node) {
        self.revealed.drain(..).for_each(|id| _ = self.unfolded.remove(&id));
        self.revealed.extend(node.ancestors().map(|it| it.id).filter(|&id| self.unfolded.insert(id)));
        self.arrange();
        self.scroll.jump_to(self.rows.binary_search(&node.id).unwrap_or_default());
        self.code = None;
        self.cursor.release();
    }

    pub fn select_byte(&mut self, offset: u32) {
        self.select(self.tree.leaf_at(offset).id);
        self.cursor.offset = Some(offset.min((self.tree.bytes().len() as u32).saturating_sub(1)));
    }

    /// `None` turns it over. What is folded already gives the selection to its parent.
    pub fn fold(&mut self, folded: Option<bool>) {
        let tree = Rc::clone(&self.tree);
        let node = tree.node(self.selected().id);
        self.revealed.clear();
        if !folded.unwrap_or(self.unfolded.contains(&node.id)) {
            self.unfolded.extend((!node.is_leaf()).then_some(node.id));
        } else if !self.unfolded.remove(&node.id) {
            self.select_in_tree(node.parent().unwrap_or(node));
        }
        self.arrange();
    }

    fn arrange(&mut self) {
        fn add(node: Node, unfolded: &FxHashSet<NodeId>, rows: &mut Vec<NodeId>) {
            rows.push(node.id);
            if unfolded.contains(&node.id) {
                node.children().for_each(|child| add(child, unfolded, rows));
            }
        }
        let mut rows = Vec::new();
        add(self.tree.root(), &self.unfolded, &mut rows);
        self.rows = rows.into();
    }
}
