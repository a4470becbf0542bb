//! Going from place to place, and back.

use std::cell::RefCell;
use std::rc::Rc;

use super::classes::Depth;
use super::page::Page;
use super::results::{Entry, Results, hit_row};
use super::{Explorer, Pane, Place, rows};
use crate::debugger::{Row, Tone};
use crate::explorer::catalog::Class;
use crate::explorer::links::{self, Declared, Destination};
use crate::explorer::search::{Hit, Pattern, Query};
use crate::explorer::text::{dotted, visible};
use crate::explorer::tree::{NodeId, Tree};
use crate::explorer::{describe, uses};

/// Each place may hold the tree of another class.
const LONGEST_HISTORY: usize = 200;

impl Explorer<'_> {
    pub fn say(&mut self, text: impl Into<String>) {
        self.message = Some(Row::of(Tone::Busy, text));
    }

    /// Leaves the place, so that the user can come back to it.
    pub fn go(&mut self, place: Place) {
        if self.behind.len() == LONGEST_HISTORY {
            self.behind.remove(0);
        }
        self.behind.push(std::mem::replace(&mut self.place, place));
        self.ahead.clear();
        self.arrive();
    }

    /// False if there is nowhere to go.
    pub fn retrace(&mut self, is_back: bool) -> bool {
        let (from, to) =
            if is_back { (&mut self.behind, &mut self.ahead) } else { (&mut self.ahead, &mut self.behind) };
        let Some(place) = from.pop() else { return false };
        to.push(std::mem::replace(&mut self.place, place));
        self.arrive();
        true
    }

    fn arrive(&mut self) {
        self.details.follow();
        if let Some(position) = self.open_position() {
            self.classes.reveal(position);
        }
    }

    pub fn open_position(&self) -> Option<usize> {
        self.catalog.position(&self.place.page.as_ref()?.class)
    }

    fn page_of(&mut self, class: &Class) -> Option<Page> {
        if let Some(page) = self.place.page.as_ref().filter(|page| page.class == *class) {
            return Some(Page { is_preview: false, ..page.clone() });
        }
        let tree = class.tree().inspect_err(|error| self.message = Some(Row::of(Tone::Failed, error.to_string())));
        let tree = tree.ok()?;
        let source = self.source(class, &tree);
        Some(Page::new(class.clone(), tree, source))
    }

    /// The JDK's `src.zip` has a folder for each module.
    fn source(&self, class: &Class, tree: &Tree) -> Option<String> {
        let file = tree.file.text_attribute(tree.file.attributes, "SourceFile")?;
        let (place, path) = (&class.root.label, format!("{}{file}", class.name.strip_suffix(class.simple_name())?));
        let in_module = || self.sources.in_place(place, &format!("{}/{path}", place.strip_prefix("jrt:/")?));
        self.sources.in_place(place, &path).or_else(in_module)
    }

    /// `find` chooses the node to select.
    pub fn open(&mut self, class: &Class, find: impl FnOnce(&Tree) -> Option<NodeId>) {
        if let Some(mut page) = self.page_of(class) {
            find(&page.tree).into_iter().for_each(|node| page.select(node));
            self.go(Place { page: Some(page), results: None, focus: Pane::Main });
        }
    }

    /// Shows the class that is selected in the list.
    pub fn preview(&mut self) {
        let Some(item) = self.classes.selected().filter(|item| item.depth == Depth::Class) else { return };
        let class = self.catalog.classes[item.classes.start].clone();
        if self.place.page.as_ref().is_some_and(|page| page.class == class) {
            return;
        }
        let page = self.page_of(&class).map(|page| Page { is_preview: true, ..page });
        let place = Place { page, results: None, focus: Pane::Classes };
        if self.place.results.is_none() && self.place.page.as_ref().is_none_or(|page| page.is_preview) {
            self.place = place;
        } else {
            self.go(place);
        }
    }

    pub fn follow_link(&mut self, to: Destination) {
        let Some(near) = self.place.page.as_ref().map(|page| page.class.clone()) else { return };
        let Declared { class: name, member } = match to {
            Destination::Node(node) => return self.open(&near, |_| Some(node)),
            Destination::Declaration(declared) => declared,
        };
        // A hidden class, or a file that has been renamed, goes by another name than the one that it gives itself.
        let is_own = self.place.page.as_ref().is_some_and(|page| page.tree.file.name().is_ok_and(|own| own == name));
        let Some(class) = (if is_own { Some(near) } else { self.catalog.find(&name, &near) }) else {
            return self
                .say(format!("{} is not among these classes, in the JDK or on the class path (-cp).", dotted(&name)));
        };
        let Some((member, descriptor)) = member else { return self.open(&class, |tree| Some(tree.root().id)) };
        let declarer = self.catalog.declarer(class.clone(), &member, &descriptor);
        if declarer.is_none() {
            self.say(format!(
                "{} neither declares nor inherits {}.",
                dotted(&name),
                visible(&format!("{member}:{descriptor}"))
            ));
        }
        self.open(&declarer.unwrap_or(class), |tree| {
            // `MethodHandle.invoke` and its kin are declared once for every descriptor.
            let named = || tree.members().find(|it| it.text_of("name_index") == member);
            let found = tree.member(&member, &descriptor).or_else(named)?;
            Some(found.attribute("Code").and_then(|code| code.instruction_at(0)).unwrap_or(found).id)
        });
    }

    pub fn show(&mut self, results: Results) {
        let results = Some(Rc::new(RefCell::new(results)));
        self.go(Place { page: self.place.page.clone(), results, focus: Pane::Main });
    }

    /// Of the selected pool entry within its class, or else of the selected member everywhere.
    pub fn show_uses(&mut self) {
        let Some(page) = &self.place.page else { return };
        let node = page.selected();
        let index = node.reference().or(node.own_index()).or_else(|| node.parent()?.own_index());
        let Some(entry) = index.and_then(|index| page.tree.entry(index)) else { return self.show_uses_everywhere() };
        let mut users = uses::of(&page.tree, index);
        users.sort_by_key(|user| user.reference() != index);
        let entries = users.into_iter().map(|user| {
            let row = match user.parent().filter(|parent| parent.own_index().is_some()) {
                Some(parent) => rows::described(parent),
                None => hit_row(&Hit::at(0, user)),
            };
            let through = user.reference().filter(|&other| Some(other) != index);
            Entry::new(
                row.and(Tone::Faint, through.map_or_default(|other| format!("  through {other}"))),
                &page.class,
                user.id,
            )
        });
        self.show(Results::of(
            format!("Uses of {} {}", describe::label(entry), describe::raw(entry)),
            entries.collect(),
        ));
    }

    pub fn show_uses_everywhere(&mut self) {
        let Some(page) = &self.place.page else { return };
        let node = page.selected();
        let Some(subject) = links::subject(node).or_else(|| links::subject(node.member().unwrap_or(page.tree.root())))
        else {
            return;
        };
        let name = subject.class.rsplit('/').next().unwrap_or_default();
        let title =
            format!("Uses of {name}{}", subject.member.as_ref().map_or_default(|(member, _)| format!(".{member}")));
        self.show(Results::search(visible(&title), &self.catalog, vec![Query::Uses(Pattern::exactly(&subject))]));
    }

    pub fn compare(&mut self) {
        let chosen = self.place.results.as_ref().and_then(|results| results.borrow().chosen()).map(|(class, _)| class);
        let one = |class: &Class| (visible(&class.place()), vec![class.clone()]);
        let side = match (self.place.focus, self.classes.selected()) {
            (Pane::Classes, Some(item)) if item.depth != Depth::Class => {
                Some((self.classes.name(item), self.catalog.classes[item.classes.clone()].to_vec()))
            }
            (Pane::Classes, Some(item)) => Some(one(&self.catalog.classes[item.classes.start])),
            _ => chosen.as_ref().or(self.place.page.as_ref().map(|page| &page.class)).map(one),
        };
        let Some(side) = side else { return };
        // In a list of results, a class that occurs again is compared with its next copy straight away.
        let copies =
            chosen.iter().flat_map(|class| self.catalog.positions(&class.name).map(|it| &self.catalog.classes[it]));
        let twin = copies.filter(|&copy| Some(copy) != chosen.as_ref()).map(one).next();
        let ((old_name, old), (new_name, new)) = match (self.marked.take(), twin) {
            (Some(marked), _) => (marked, side),
            (None, Some(twin)) if self.place.focus == Pane::Main => (side, twin),
            (None, _) => {
                self.say(format!("Marked. Press = on another to compare it with {}.", side.0));
                return self.marked = Some(side);
            }
        };
        self.show(Results::diff(format!("From {old_name} to {new_name}"), old, new));
    }
}
