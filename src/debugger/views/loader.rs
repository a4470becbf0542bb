//! All that is known of one loader, and the classes that share a name.

use rustc_hash::FxHashMap;

use super::{class_row, fact, indented};
use crate::classfile::Symbol;
use crate::debugger::{Link, Listing, Row, Session, Tone, counted, names};
use crate::report::location::Location;
use crate::report::search_path;
use crate::report::words;
use crate::vm::class::Shape;
use crate::vm::event::{Detail, Event, RequestOutcome};
use crate::vm::ids::{ClassId, LoaderId, ThreadId};

/// How many of a loader's definitions are looked at for one made before the parent was asked.
const MOST_JUDGED: usize = 200;

impl Session {
    /// The one that this moment is about.
    pub fn subject_loader(&self) -> LoaderId {
        let of_class = || self.subject().map(|class| self.vm.classes[class].loader);
        let of_program = || self.vm.loaders.indices().rfind(|&id| self.vm.loaders[id].is_built_in());
        self.event().map(|event| event.loader).or_else(of_class).or_else(of_program).unwrap_or(LoaderId::BOOTSTRAP)
    }

    pub fn loader(&self, id: LoaderId) -> Listing<'_> {
        let (vm, loader) = (&self.vm, &self.vm.loaders[id]);
        let plain = |text: &str| Row::of(Tone::Plain, text);
        let is_parallel = id == LoaderId::BOOTSTRAP || vm.jdk_field(loader.object, &["parallelLockMap"]).is_some();
        let context = |&thread: &ThreadId| {
            let object = vm.jdk_field(vm.threads[thread].object, &["contextClassLoader"]);
            object.and_then(|object| vm.known_loader(object)) == Some(id)
        };
        let threads = Vec::from_iter(vm.live_threads().filter(context).map(|thread| words::thread(vm, thread)));
        let modules = Vec::from_iter(vm.modules.iter().filter(|it| it.loader == id).filter_map(|it| it.name));
        let defined =
            Vec::from_iter(loader.defined.iter().copied().filter(|&it| vm.classes[it].shape == Shape::Instance));
        let is_initiated =
            |&class: &ClassId| vm.classes[class].loader != id && vm.classes[class].shape == Shape::Instance;
        let mut initiated = Vec::from_iter(loader.classes.values().copied().filter(is_initiated));
        initiated.sort();

        let mut rows = vec![
            fact(
                "class",
                loader.class.map_or(plain("none: it is part of the VM"), |class| {
                    Row::of(Tone::Class, words::class(vm, class)).to(Link::Class(class))
                }),
            ),
            fact(
                "parent",
                loader.parent.map_or(plain("none"), |parent| {
                    Row::of(Tone::Loader, words::loader(vm, parent)).to(Link::Loader(parent))
                }),
            ),
            fact(
                "state",
                if loader.is_collected() { Row::of(Tone::Failed, "collected") } else { Row::of(Tone::Done, "alive") },
            ),
        ];
        let is_creation = |event: &&Event| event.loader == id && matches!(event.detail, Detail::Loader { .. });
        rows.extend(self.timeline.so_far().iter().find(is_creation).map(|event| {
            let place = event.cause.site.map_or_default(|site| format!(", by {}", words::site(vm, site)));
            fact("created", plain(&format!("at event {}{place}", event.seq)).to(Link::Event(Box::new(*event))))
        }));
        rows.extend(self.first_skipped_parent(id).map(|event| {
            let text = format!("⚠ it defined {} without asking its parent first", words::class_name(vm, event));
            fact("order", Row::of(Tone::Failed, text).to(Link::Event(Box::new(*event))))
        }));
        if !loader.is_collected() {
            rows.push(fact(
                "locking",
                plain(if is_parallel {
                    "parallel-capable: a lock for each name"
                } else {
                    "not parallel-capable: it locks itself"
                }),
            ));
            let locks = Vec::from_iter(vm.live_threads().take(200).flat_map(|thread| self.loader_locks(id, thread)));
            rows.extend(Listing::from(locks).or("none").rows().into_iter().map(|lock| fact("lock held", lock)));
            rows.push(fact(
                "context of",
                plain(&if threads.is_empty() { "no thread".to_owned() } else { threads.join(", ") }),
            ));
        }
        rows.push(fact("classes", plain(&format!("{} defined, {} more initiated", defined.len(), initiated.len()))));

        let section = |title: &str, count: usize| {
            Listing::from(Vec::from_iter(
                (count > 0).then(|| Row::of(Tone::Strong, title).and(Tone::Faint, format!(" ({count})"))),
            ))
        };
        let path = search_path::class_path(vm, id);
        Listing::from(rows)
            .then(section("Search path", path.len()))
            .then(Listing::of(path, |location| indented(Row::of(Tone::String, location.to_string()))))
            .then(section("Modules", modules.len()))
            .then(Listing::of(modules, |name| indented(Row::of(Tone::Plain, name.as_str()))))
            .then(section("Defined", defined.len()))
            .then(Listing::of(defined, move |&class| indented(class_row(vm, class))))
            .then(section("Initiated, and defined by others", initiated.len()))
            .then(Listing::of(initiated, move |&class| {
                indented(class_row(vm, class))
                    .and(Tone::Loader, format!("  {}", words::loader(vm, vm.classes[class].loader)))
            }))
    }

    fn first_skipped_parent(&self, id: LoaderId) -> Option<&Event> {
        let is_definition = |event: &&Event| {
            event.loader == id
                && matches!(event.detail, Detail::Request { answer: Some(it), .. } if it.outcome == RequestOutcome::Defined)
        };
        let definitions = self.timeline.so_far().iter().filter(is_definition);
        definitions.take(if self.vm.loaders[id].is_built_in() { 0 } else { MOST_JUDGED }).find(|&answer| {
            let first =
                self.timeline.before(answer).find(|it| it.name == answer.name && super::requests::is_first_asking(it));
            first.map(|first| self.journey_from(first)).is_some_and(|journey| {
                journey
                    .events
                    .iter()
                    .position(|&event| event == answer)
                    .is_some_and(|index| journey.skips_parent(self, index))
            })
        })
    }

    /// The loader's own monitor, and those that its `loadClass` has entered.
    fn loader_locks(&self, id: LoaderId, thread: ThreadId) -> Vec<Row> {
        let (vm, loader) = (&self.vm, self.vm.loaders[id].object);
        let locks = self.monitors(thread).into_iter().filter_map(|held| {
            let locals = vm.frame_values(thread, held.frame)?.locals;
            let local = |slot: usize| (*locals.get(slot)?)?.object();
            let what = match local(1).and_then(|name| vm.as_string(name)) {
                _ if held.object == loader => "the loader itself".to_owned(),
                Some(name)
                    if local(0) == Some(loader) && vm.methods[held.site.method].name.starts_with("loadClass") =>
                {
                    format!("that of {name}")
                }
                _ => return None,
            };
            Some(
                Row::of(Tone::Busy, format!("{what}, by thread {}", words::thread(vm, thread)))
                    .to(Link::Thread(thread)),
            )
        });
        locks.collect()
    }

    /// Classes of one name side by side, in so many columns.
    pub fn namesakes(&self, width: usize) -> Listing<'_> {
        const FACTS: [&str; 5] = ["", "loader", "state", "source", "bytes"];
        const NARROWEST: usize = 24;
        let (vm, mut groups) = (&self.vm, FxHashMap::<Symbol, Vec<ClassId>>::default());
        names::loaded(vm)
            .filter(|&id| !vm.classes[id].is_hidden())
            .for_each(|id| groups.entry(vm.classes[id].name).or_default().push(id));
        let mut groups = Vec::from_iter(
            groups.into_values().filter(|ids| ids.len() > 1 && ids.iter().any(|&id| self.shows_class(id))),
        );
        groups.sort();
        let room = width.saturating_sub(8);
        let tables = Vec::from_iter(
            groups
                .iter()
                .flat_map(|ids| ids.chunks((room / NARROWEST).max(2)).map(|some| (ids[0], ids.len(), some.to_vec()))),
        );
        Listing::new(tables.len() * FACTS.len(), move |index| {
            let ((first, count, ids), label) = (&tables[index / FACTS.len()], FACTS[index % FACTS.len()]);
            if label.is_empty() {
                let row = Row::of(Tone::Class, words::class(vm, *first))
                    .and(Tone::Faint, format!("  {}", counted(*count, "definition")));
                return row.to(Link::Name(vm.classes[*first].name));
            }
            let column = (room / ids.len().max(2)).clamp(4, 60);
            ids.iter().fold(Row::of(Tone::Faint, format!(" {label:<7}")), |row, &id| {
                let (class, bytes) = (&vm.classes[id], &vm.classes[id].file.bytes);
                let (tone, text) = match label {
                    "loader" => (Tone::Loader, words::loader(vm, class.loader)),
                    "state" => (Tone::Plain, words::state(vm, id)),
                    "source" => (Tone::String, Location::parse(&class.source).to_string()),
                    _ if id == *first => (Tone::Plain, bytes.len().to_string()),
                    _ if *bytes == vm.classes[*first].file.bytes => {
                        (Tone::Plain, format!("{}, identical", bytes.len()))
                    }
                    _ => (Tone::Failed, format!("{}, different", bytes.len())),
                };
                row.and(Tone::Faint, "│").and(tone, format!("{:<1$}", words::ending(&text, column - 1), column - 1))
            })
        })
        .or("No two loaders have defined a class of the same name.")
    }
}
