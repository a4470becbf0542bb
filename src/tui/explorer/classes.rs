//! The list of classes, folded by root and by package.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::rows::fold_sign;
use crate::debugger::{Listing, Row, Tone};
use crate::explorer::catalog::Catalog;
use crate::explorer::text::{dotted, visible};
use crate::report::words::ending;
use crate::tui::list::Scroll;

/// With no more classes than this, all start unfolded.
const FEW: usize = 100;

pub struct Classes {
    catalog: Arc<Catalog>,
    /// By depth and first class.
    unfolded: FxHashSet<(Depth, usize)>,
    items: Vec<Item>,
    pub scroll: Scroll,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Depth {
    Root,
    Package,
    Class,
}

#[derive(Debug, Clone)]
pub struct Item {
    pub depth: Depth,
    /// Positions in the catalog.
    pub classes: Range<usize>,
}

impl Classes {
    pub fn new(catalog: Arc<Catalog>) -> Classes {
        let mut unfolded = FxHashSet::default();
        let is_small = catalog.classes.len() <= FEW;
        for shelf in catalog.shelves.iter().take(if is_small { FEW } else { usize::from(!catalog.has_many_roots()) }) {
            let packages = Vec::from_iter(packages(&catalog, shelf.clone()));
            unfolded.insert((Depth::Root, shelf.start));
            unfolded.extend(
                packages.iter().filter(|_| is_small || packages.len() == 1).map(|it| (Depth::Package, it.start)),
            );
        }
        let mut classes = Classes { catalog, unfolded, items: Vec::new(), scroll: Scroll::default() };
        classes.arrange();
        classes.scroll.selected = Some(classes.items.iter().position(|item| item.depth == Depth::Class).unwrap_or(0));
        classes
    }

    fn arrange(&mut self) {
        self.items.clear();
        let mut add = |depth, classes: &Range<usize>| {
            self.items.push(Item { depth, classes: classes.clone() });
            self.unfolded.contains(&(depth, classes.start))
        };
        for shelf in &self.catalog.shelves {
            if add(Depth::Root, shelf) {
                for package in packages(&self.catalog, shelf.clone()) {
                    if add(Depth::Package, &package) {
                        package.for_each(|class| _ = add(Depth::Class, &(class..class + 1)));
                    }
                }
            }
        }
    }

    pub fn selected(&self) -> Option<&Item> {
        self.items.get(self.scroll.selected?)
    }

    /// Safe to show.
    pub fn name(&self, item: &Item) -> String {
        let class = &self.catalog.classes[item.classes.start];
        match item.depth {
            Depth::Root => visible(&class.root.label),
            Depth::Package if class.package().is_empty() => "(no package)".to_owned(),
            Depth::Package => dotted(class.package()),
            Depth::Class => visible(class.simple_name()),
        }
    }

    /// `None` turns it over. What is folded already gives the selection to its parent.
    pub fn fold(&mut self, folded: Option<bool>) {
        let (Some(item), Some(row)) = (self.selected().cloned(), self.scroll.selected) else { return };
        let key = (item.depth, item.classes.start);
        if !folded.unwrap_or(self.unfolded.contains(&key)) {
            self.unfolded.extend((item.depth != Depth::Class).then_some(key));
        } else if !self.unfolded.remove(&key) {
            self.scroll.jump_to(self.items[..row].iter().rposition(|other| other.depth < item.depth).unwrap_or(row));
        }
        self.arrange();
    }

    pub fn reveal(&mut self, position: usize) {
        let Some(shelf) = self.catalog.shelves.iter().find(|shelf| shelf.contains(&position)) else { return };
        let package = packages(&self.catalog, shelf.clone()).find(|package| package.contains(&position));
        self.unfolded.insert((Depth::Root, shelf.start));
        self.unfolded.extend(package.map(|package| (Depth::Package, package.start)));
        self.arrange();
        self.scroll.jump_to(self.row_of(position).unwrap_or_default());
    }

    fn row_of(&self, position: usize) -> Option<usize> {
        let key = |item: &Item| (item.classes.start, item.depth);
        self.items.binary_search_by_key(&(position, Depth::Class), key).ok()
    }

    /// `open` is the position of the class that is being shown.
    pub fn listing(&self, open: Option<usize>, width: usize) -> Listing<'_> {
        let row = move |index: usize| {
            let item = &self.items[index];
            let sign = fold_sign(self.unfolded.contains(&(item.depth, item.classes.start)));
            let count = format!(" {}", item.classes.len());
            let name = ending(&self.name(item), width.saturating_sub(count.len() + 3 + item.depth as usize));
            match item.depth {
                Depth::Root => Row::of(Tone::Faint, sign).and(Tone::Loader, name).and(Tone::Faint, count),
                Depth::Package => {
                    Row::of(Tone::Faint, format!(" {sign}")).and(Tone::Plain, name).and(Tone::Faint, count)
                }
                Depth::Class => Row::of(Tone::Class, format!("    {}", self.name(item))),
            }
        };
        Listing::new(self.items.len(), row).at(open.and_then(|position| self.row_of(position)))
    }
}

fn packages(catalog: &Catalog, mut shelf: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let classes = &catalog.classes[shelf.clone()];
        let package = classes.first()?.package();
        let start = shelf.start;
        shelf.start += classes.partition_point(|class| class.package() == package);
        Some(start..shelf.start)
    })
}
