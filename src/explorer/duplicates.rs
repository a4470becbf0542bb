//! Classes that occur more than once. A loader takes the first copy, and the others lie hidden.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::catalog::{Catalog, Class};
use super::diff::{self, Likeness};
use super::text::{counted, visible};

/// The classes that the same roots have in common.
pub struct Overlap {
    /// For each class, its position in the catalog under each of the roots.
    pub classes: Vec<Vec<usize>>,
}

/// A multi-release jar's versions and modules' descriptors are meant to occur again, and so do not count.
pub fn overlaps(catalog: &Catalog) -> Vec<Overlap> {
    let mut copies: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (position, class) in catalog.classes.iter().enumerate() {
        if class.root.release.is_none() && class.name != "module-info" {
            copies.entry(&class.name).or_default().push(position);
        }
    }
    let mut by_roots: BTreeMap<Vec<usize>, Vec<Vec<usize>>> = BTreeMap::new();
    for positions in copies.into_values().filter(|positions| positions.len() > 1) {
        let shelves = positions.iter().map(|&position| catalog.shelves.partition_point(|shelf| shelf.end <= position));
        by_roots.entry(shelves.collect()).or_default().push(positions);
    }
    by_roots.values_mut().for_each(|classes| classes.sort_unstable());
    by_roots.into_values().map(|classes| Overlap { classes }).collect()
}

impl Overlap {
    /// Safe to show.
    pub fn heading(&self, catalog: &Catalog) -> String {
        let labels = Vec::from_iter(self.labels(catalog).into_iter().map(visible));
        format!("{} in {}, and again in {}", counted(self.classes.len(), "class"), labels[0], labels[1..].join(" and "))
    }

    pub fn labels<'a>(&self, catalog: &'a Catalog) -> Vec<&'a str> {
        self.classes[0].iter().map(|&position| &*catalog.classes[position].root.label).collect()
    }
}

/// Of the copy that is least like the first. One that cannot be read is like no other.
pub fn likeness(catalog: &Catalog, copies: &[usize]) -> Likeness {
    let with_first =
        |other: &Class| diff::classes(&catalog.classes[copies[0]], other).map_or(Likeness::Different, |it| it.likeness);
    copies[1..].iter().map(|&position| with_first(&catalog.classes[position])).max().unwrap_or(Likeness::Identical)
}
