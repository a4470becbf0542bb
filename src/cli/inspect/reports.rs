//! What `inspect` prints. Each question gives whether its exit code is 0.

use std::io::{self, Write};
use std::ops::ControlFlow;

use serde::Serialize;
use serde_json::json;

use super::Printer;
use super::options::Format;
use crate::explorer::catalog::Catalog;
use crate::explorer::diff::{self, Change, Likeness};
use crate::explorer::search::{self, Query};
use crate::explorer::text::{dotted, visible};
use crate::explorer::{duplicates, javap, json};

/// A JSON object whose one key has a list, written an item a line as they come. In text it is nothing.
struct Items {
    count: usize,
}

impl Printer {
    pub(super) fn classes(&mut self, catalog: &Catalog, options: javap::Options) -> io::Result<()> {
        let mut items = self.begin("classes")?;
        for class in &catalog.classes {
            let Ok(tree) = class.tree().inspect_err(|error| self.problem(error)) else { continue };
            match self.format {
                Format::Json => json::write_class(self.next(&mut items)?, class, &tree)?,
                // What is no class at all would make a listing of noise.
                Format::Text if tree.faults.first().is_some_and(|it| it.offset == 0) && tree.file.name().is_err() => {}
                Format::Text => javap::write(&mut self.out, &tree, &class.place(), options)?,
            }
            if let Some(fault) = tree.faults.first() {
                self.problem(format_args!("{} is damaged: {fault}", visible(&class.place())));
            }
        }
        self.end()
    }

    pub(super) fn search(&mut self, catalog: &Catalog, query: &Query) -> io::Result<bool> {
        let (mut items, mut outcome) = (self.begin("matches")?, Ok(()));
        let has_many_roots = catalog.has_many_roots();
        search::run(catalog, query, |found| {
            outcome = found.inspect_err(|error| self.problem(error)).into_iter().flatten().try_for_each(|hit| {
                #[derive(Serialize)]
                struct Match<'a> {
                    class: String,
                    source: String,
                    #[serde(flatten)]
                    hit: Option<&'a search::Hit>,
                }
                let (class, is_class) = (&catalog.classes[hit.class], matches!(query, Query::Class(_)));
                if self.format == Format::Json {
                    let found = Match {
                        class: class.name.replace('/', "."),
                        source: class.place(),
                        hit: (!is_class).then_some(&hit),
                    };
                    return json::write(self.next(&mut items)?, &found);
                }
                let root = if has_many_roots || class.root.release.is_some() {
                    format!("  [{}]", visible(&class.root.label))
                } else {
                    String::new()
                };
                let gap = if is_class { "" } else { "  " };
                writeln!(self.next(&mut items)?, "{}{}{gap}{}{root}", dotted(&class.name), hit.place(), hit.text)
            });
            if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        outcome.and(self.end()).map(|()| items.count > 0)
    }

    pub(super) fn duplicates(&mut self, catalog: &Catalog) -> io::Result<bool> {
        let (mut items, overlaps) = (self.begin("duplicates")?, duplicates::overlaps(catalog));
        for overlap in &overlaps {
            let labels = overlap.labels(catalog);
            if self.format == Format::Text {
                writeln!(self.out, "{}", overlap.heading(catalog))?;
            }
            for copies in &overlap.classes {
                let (name, likeness) = (&catalog.classes[copies[0]].name, duplicates::likeness(catalog, copies));
                let item = || json!({"class": name.replace('/', "."), "sources": labels, "likeness": likeness});
                match self.format {
                    Format::Json => json::write(self.next(&mut items)?, &item())?,
                    Format::Text => writeln!(self.out, "  {}  {}", dotted(name), likeness.words())?,
                }
            }
        }
        self.end().map(|()| !overlaps.is_empty())
    }

    pub(super) fn diff(&mut self, old: &Catalog, new: &Catalog) -> io::Result<bool> {
        let (mut items, mut tally) = (self.begin("changes")?, diff::Tally::default());
        for pair in diff::pairs(&old.classes, &new.classes) {
            let Ok((change, comparison)) = pair.compare().inspect_err(|error| self.problem(error)) else { continue };
            tally.count(change, comparison.likeness);
            if comparison.likeness != Likeness::Different {
                continue;
            }
            if self.format == Format::Json {
                let (class, release, parts) =
                    (pair.class().name.replace('/', "."), pair.class().root.release, comparison.parts);
                let item = json!({"class": class, "release": release, "change": change, "parts": parts});
                json::write(self.next(&mut items)?, &item)?;
                continue;
            }
            writeln!(self.next(&mut items)?, "{} {}", change.sign(), pair.title())?;
            for part in comparison.parts {
                writeln!(self.out, "  {} {}", part.change.sign(), part.declaration)?;
                part.lines
                    .iter()
                    .try_for_each(|(change, line): &(Change, _)| writeln!(self.out, "    {} {line}", change.sign()))?;
            }
        }
        if self.format == Format::Text {
            writeln!(self.out, "{tally}")?;
        }
        self.end().map(|()| items.count == 0)
    }

    fn begin(&mut self, key: &str) -> io::Result<Items> {
        if self.format == Format::Json {
            write!(self.out, "{{\"{key}\":[")?;
        }
        Ok(Items { count: 0 })
    }

    fn next(&mut self, items: &mut Items) -> io::Result<&mut impl Write> {
        if self.format == Format::Json {
            self.out.write_all(if items.count == 0 { b"\n" } else { b",\n" })?;
        }
        items.count += 1;
        Ok(&mut self.out)
    }

    fn end(&mut self) -> io::Result<()> {
        if self.format == Format::Json { writeln!(self.out, "\n]}}") } else { Ok(()) }
    }
}
