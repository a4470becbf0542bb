//! The loaders as a tree by parent, and the classes that they have defined.

use index_vec::{IndexVec, index_vec};

use super::class_row;
use crate::debugger::{Branch, Folds, Link, Listing, Row, Session, Tone, names, patterns};
use crate::report::{Pattern, words};
use crate::vm::class::Shape;
use crate::vm::event::Detail;
use crate::vm::ids::{ClassId, LoaderId};
use crate::vm::loading::Role;

#[derive(Clone, Copy, PartialEq)]
enum Node {
    Loader(LoaderId),
    Class(ClassId),
}

impl Session {
    /// A folded loader shows its children, but not its classes.
    pub fn loaders(&self, folds: &Folds) -> Listing<'_> {
        let wanted = match self.event() {
            Some(event) if matches!(event.detail, Detail::Request { .. } | Detail::Loader { .. }) => {
                Some(Node::Loader(event.loader))
            }
            _ => self.subject().map(Node::Class),
        };
        self.tree(wanted, |id| !folds.is_open(Branch::Loader(id)), |id, is_folded| self.loader_row(id, is_folded))
    }

    /// Without classes, and with how far the latest request has got.
    pub fn hierarchy(&self, current: Option<LoaderId>) -> Listing<'_> {
        let (vm, journey) = (&self.vm, self.latest_journey());
        self.tree(
            Some(Node::Loader(current.unwrap_or_else(|| self.subject_loader()))),
            |_| true,
            move |id, _| {
                let count =
                    vm.loaders[id].defined.iter().filter(|&&class| vm.classes[class].shape == Shape::Instance).count();
                self.loader_name(id)
                    .and(Tone::Faint, format!(" {count}"))
                    .then(journey.as_ref().map_or_default(|journey| self.journey_mark(journey, id)))
            },
        )
    }

    fn tree<'a>(
        &'a self,
        wanted: Option<Node>,
        is_folded: impl Fn(LoaderId) -> bool,
        loader_row: impl Fn(LoaderId, bool) -> Row + 'a,
    ) -> Listing<'a> {
        let vm = &self.vm;
        let mut children: IndexVec<LoaderId, Vec<LoaderId>> = index_vec![Vec::new(); vm.loaders.len()];
        for (id, loader) in vm.loaders.iter_enumerated() {
            if let Some(parent) = loader.parent.filter(|_| loader.role != Role::Reflection || self.filter().all) {
                children[parent].push(id);
            }
        }
        // Each node names its tree lines by their place in `guides`.
        let (mut nodes, mut guides) = (Vec::new(), Vec::new());
        let mut waiting = vec![(LoaderId::BOOTSTRAP, String::new(), String::new())];
        while let Some((id, own, inherited)) = waiting.pop() {
            let stem = if children[id].is_empty() { "  " } else { "│ " };
            let folded = is_folded(id);
            nodes.push((Node::Loader(id), guides.len(), folded));
            let classes = vm.loaders[id].defined.iter().filter(|&&class| !folded && self.shows_class(class));
            nodes.extend(classes.map(|&class| (Node::Class(class), guides.len() + 1, false)));
            guides.extend([own, format!("{inherited}{stem}")]);
            for (position, &child) in children[id].iter().rev().enumerate() {
                let (branch, below) = if position == 0 { ("└ ", "  ") } else { ("├ ", "│ ") };
                waiting.push((child, format!("{inherited}{branch}"), format!("{inherited}{below}")));
            }
        }
        let current = nodes.iter().position(|(node, ..)| Some(*node) == wanted);
        Listing::of(nodes, move |&(node, guide, is_folded)| {
            Row::of(Tone::Faint, &guides[guide]).then(match node {
                Node::Loader(id) => loader_row(id, is_folded),
                Node::Class(id) => class_row(vm, id),
            })
        })
        .at(current)
    }

    fn loader_row(&self, id: LoaderId, is_folded: bool) -> Row {
        let (vm, loader) = (&self.vm, &self.vm.loaders[id]);
        let parent =
            loader.parent.map_or("no parent".to_owned(), |parent| format!("parent: {}", words::loader(vm, parent)));
        let is_unlisted =
            |&&class: &&ClassId| vm.classes[class].shape == Shape::Instance && (is_folded || !self.shows_class(class));
        let unlisted = match loader.defined.iter().filter(is_unlisted).count() {
            0 => String::new(),
            count => format!(" · {count} unlisted"),
        };
        let mut row = self.loader_name(id).and(Tone::Faint, format!("  {parent}{unlisted}"));
        row.branch = Some((Branch::Loader(id), !is_folded));
        row
    }

    fn loader_name(&self, id: LoaderId) -> Row {
        Row::of(Tone::Loader, words::loader(&self.vm, id))
            .and(Tone::Failed, if self.vm.loaders[id].is_collected() { " (collected)" } else { "" })
            .to(Link::Loader(id))
    }

    /// A pattern looks among the JDK's classes too.
    pub(in crate::debugger) fn classes(&self, pattern: Option<&str>) -> Listing<'_> {
        let (vm, patterns) = (&self.vm, pattern.map(patterns));
        let is_wanted = |&id: &ClassId| {
            patterns.as_ref().map_or_else(|| self.shows_class(id), |patterns| self.matches(patterns, id))
        };
        Listing::of(names::loaded(vm).filter(is_wanted).collect(), |&id| {
            let class = &vm.classes[id];
            class_row(vm, id)
                .and(Tone::Loader, format!("  {}", words::loader(vm, class.loader)))
                .and(Tone::Faint, format!("  {}", words::source(&class.source)))
        })
        .or("No such class has been loaded.")
    }

    pub(in crate::debugger) fn shows_class(&self, id: ClassId) -> bool {
        let (class, filter) = (&self.vm.classes[id], self.filter());
        class.shape == Shape::Instance
            && (filter.all || class.is_application)
            && (filter.classes.is_empty() || self.matches(&filter.classes, id))
    }

    fn matches(&self, patterns: &[Pattern], class: ClassId) -> bool {
        let name = self.vm.classes[class].binary_name();
        patterns.iter().any(|pattern| pattern.matches(&name))
    }
}
