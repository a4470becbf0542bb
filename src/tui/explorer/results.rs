//! Lists of places: uses, search results, duplicates and differences. They are made on a thread of their own, and shown
//! as they come.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, TryRecvError};
use std::time::{Duration, Instant};

use crate::debugger::{Listing, Row, Tone};
use crate::explorer::catalog::{Catalog, Class};
use crate::explorer::diff::{self, Change, Likeness};
use crate::explorer::duplicates;
use crate::explorer::search::{self, Hit, Query};
use crate::explorer::text::{counted, dotted, visible};
use crate::explorer::tree::NodeId;
use crate::tui::list::Scroll;

/// Nobody reads more, and `--uses` and its kin print them all.
const MOST: usize = 20_000;
/// Only the first batch, which has all the classes that match, is waited for longer.
const TYPE_AHEAD: Duration = Duration::from_millis(300);

pub struct Results {
    title: String,
    entries: Vec<Entry>,
    pub scroll: Scroll,
    /// Dropping it ends the thread.
    coming: Option<Receiver<Vec<Entry>>>,
    /// How many batches have come, and how many there will be.
    progress: (usize, usize),
    /// What to say in place of results, before there is anything to look for.
    advice: Option<String>,
}

pub struct Entry {
    row: Row,
    to: Option<(Class, NodeId)>,
}

struct Outlet(Sender<Vec<Entry>>);

impl Results {
    pub fn of(title: String, entries: Vec<Entry>) -> Results {
        let mut scroll = Scroll::default();
        scroll.jump_to(0);
        Results { title, entries, scroll, coming: None, progress: (0, 0), advice: None }
    }

    pub fn advice(title: String, advice: String) -> Results {
        Results { advice: Some(advice), ..Results::of(title, Vec::new()) }
    }

    fn spawn(title: String, batches: usize, work: impl FnOnce(Outlet) + Send + 'static) -> Results {
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || work(Outlet(sender)));
        Results { coming: Some(receiver), progress: (0, batches), ..Results::of(title, Vec::new()) }
    }

    /// Of the first query that finds anything.
    pub fn search(title: String, catalog: &Arc<Catalog>, queries: Vec<Query>) -> Results {
        let catalog = Arc::clone(catalog);
        Results::spawn(title, catalog.classes.len(), move |outlet| {
            let has_many_roots = catalog.has_many_roots();
            let entry = |query: &Query, hit: Hit| {
                let class = &catalog.classes[hit.class];
                let row = match query {
                    Query::Class(_) => Row::of(Tone::Class, visible(class.simple_name()))
                        .and(Tone::Faint, format!("  {}", dotted(class.package()))),
                    _ => Row::of(Tone::Class, visible(class.simple_name())).then(hit_row(&hit)),
                };
                let root = if has_many_roots || class.root.release.is_some() {
                    format!("  {}", visible(&class.root.label))
                } else {
                    String::new()
                };
                Entry::new(row.and(Tone::Loader, root), class, hit.node)
            };
            let mut has_found = false;
            for query in &queries {
                search::run(&catalog, query, |found| match found {
                    Ok(hits) => {
                        has_found |= !hits.is_empty();
                        outlet.send(hits.into_iter().take(MOST).map(|hit| entry(query, hit)))
                    }
                    Err(error) => outlet.send([Entry::text(Row::of(Tone::Failed, error.to_string()))]),
                });
                if has_found {
                    break;
                }
            }
        })
    }

    pub fn duplicates(catalog: &Arc<Catalog>) -> Results {
        let catalog = Arc::clone(catalog);
        Results::spawn("Classes that occur more than once".to_owned(), 0, move |outlet| {
            _ = duplicates::overlaps(&catalog).iter().try_for_each(|overlap| {
                outlet.send([Entry::text(Row::of(Tone::Strong, overlap.heading(&catalog)))])?;
                overlap.classes.iter().try_for_each(|copies| {
                    let (class, likeness) = (&catalog.classes[copies[0]], duplicates::likeness(&catalog, copies));
                    let tone = if likeness == Likeness::Different { Tone::Failed } else { Tone::Faint };
                    let row = Row::of(Tone::Class, format!("  {}  ", dotted(&class.name))).and(tone, likeness.words());
                    outlet.send([Entry::new(row, class, NodeId::default())])
                })
            });
        })
    }

    pub fn diff(title: String, old: Vec<Class>, new: Vec<Class>) -> Results {
        Results::spawn(title, old.len().max(new.len()), move |outlet| {
            let mut tally = diff::Tally::default();
            _ = diff::pairs(&old, &new).iter().try_for_each(|pair| match pair.compare() {
                Ok((change, comparison)) => {
                    tally.count(change, comparison.likeness);
                    outlet.send(differences(pair, change, comparison))
                }
                Err(error) => outlet.send([Entry::text(Row::of(Tone::Failed, error.to_string()))]),
            });
            _ = outlet.send([Entry::text(Row::of(Tone::Strong, tally.to_string()))]);
        })
    }

    /// Adds what has come. True if there is more to come.
    pub fn take_in(&mut self) -> bool {
        while let Some(coming) = &self.coming {
            match coming.try_recv() {
                Err(TryRecvError::Empty) => return true,
                batch => self.add(batch.ok()),
            }
        }
        false
    }

    /// Waits a moment for the first entry, for one who has typed ahead.
    pub fn wait(&mut self) {
        let deadline = Instant::now() + TYPE_AHEAD;
        while let Some(coming) = self.coming.as_ref().filter(|_| self.entries.is_empty()) {
            match coming.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Err(RecvTimeoutError::Timeout) if self.progress.0 > 0 => return,
                Err(RecvTimeoutError::Timeout) => self.add(coming.recv().ok()),
                batch => self.add(batch.ok()),
            }
        }
    }

    fn add(&mut self, batch: Option<Vec<Entry>>) {
        let is_last = batch.is_none();
        self.entries.extend(batch.into_iter().flatten());
        self.progress.0 += 1;
        if is_last || self.entries.len() >= MOST {
            self.coming = None;
        }
    }

    pub fn title(&self) -> String {
        let (count, (done, all)) = (counted(self.entries.len(), "row"), self.progress);
        match (100 * done).checked_div(all) {
            _ if self.advice.is_some() => self.title.clone(),
            _ if self.entries.len() >= MOST => format!("{} · the first {count}", self.title),
            _ if self.coming.is_none() => format!("{} · {count}", self.title),
            Some(share) => format!("{} · {count} after {}%…", self.title, share.min(99)),
            None => format!("{} · {count}…", self.title),
        }
    }

    pub fn chosen(&self) -> Option<(Class, NodeId)> {
        self.entries.get(self.scroll.selected.unwrap_or_default())?.to.clone()
    }

    pub fn listing(&self, width: usize) -> Listing<'_> {
        if let Some(advice) = &self.advice {
            return Row::of(Tone::Faint, advice).wrapped(width.saturating_sub(1)).into();
        }
        let remark = if self.coming.is_some() { "Looking…" } else { "Nothing was found." };
        Listing::new(self.entries.len(), |index| self.entries[index].row.clone()).or(remark)
    }
}

impl Outlet {
    fn send(&self, entries: impl IntoIterator<Item = Entry>) -> ControlFlow<()> {
        self.0.send(entries.into_iter().collect()).map_or(ControlFlow::Break(()), ControlFlow::Continue)
    }
}

impl Entry {
    pub fn new(row: Row, class: &Class, node: NodeId) -> Entry {
        Entry { row, to: Some((class.clone(), node)) }
    }

    fn text(row: Row) -> Entry {
        Entry { row, to: None }
    }
}

pub fn hit_row(hit: &Hit) -> Row {
    Row::of(Tone::Method, hit.place()).and(Tone::Plain, format!("  {}", hit.brief))
}

fn differences(pair: &diff::Pair, change: Change, comparison: diff::Comparison) -> Vec<Entry> {
    let row = |indent: usize, change: Change, text: &str| {
        let tone = [Tone::Done, Tone::Failed, Tone::Busy, Tone::Faint, Tone::Faint][change as usize];
        Row::of(tone, format!("{:indent$}{} {text}", "", change.sign()))
    };
    let heading = || Entry::new(row(0, change, &pair.title()), pair.class(), NodeId::default());
    let mut entries = Vec::from_iter((comparison.likeness == Likeness::Different).then(heading));
    for part in comparison.parts {
        let class = pair.old.filter(|_| part.change == Change::Removed).unwrap_or(pair.class());
        entries.push(Entry::new(row(2, part.change, &part.declaration), class, part.node));
        entries.extend(part.lines.iter().map(|(change, line)| Entry::new(row(4, *change, line), class, part.node)));
    }
    entries
}
