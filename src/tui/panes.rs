//! What each pane shows.

use super::app::App;
use super::layout::Pane;
use crate::debugger::breakpoints::Occasion;
use crate::debugger::views::Sorting;
use crate::debugger::{Link, Listing, Row, Tone, sources, views};
use crate::report::words;
use crate::vm::event::Site;
use crate::vm::ids::ClassId;

pub struct Contents<'a> {
    /// Whose they are, for the title.
    pub subject: String,
    pub listing: Listing<'a>,
}

impl App {
    /// For a pane whose rows are this wide.
    pub fn contents(&mut self, pane: Pane, width: u16) -> Contents<'_> {
        let width = usize::from(width.saturating_sub(1).max(1));
        let class = self.class();
        let site = self.session.java_frame().map(|(_, site)| site);
        let running = site.map(|site| self.session.vm.methods[site.method].class);
        if pane == Pane::Source {
            return self.source(self.view.class.or(running).or(class), site, width < 60);
        }
        let selected = (pane == Pane::Loader).then(|| self.row_of(Pane::Hierarchy, false)?.link).flatten();
        let finding = self.scroll(Pane::Findings).selected.or(self.session.finding_here()).unwrap_or(0);
        let (session, vm, folds) = (&self.session, &self.session.vm, &self.folds);
        let loader = if let Some(Link::Loader(id)) = selected { Some(id) } else { self.view.loader };
        let name = |class: Option<ClassId>| {
            let asked_for = || session.event().map_or_default(|event| words::class_name(vm, event));
            class.map_or_else(asked_for, |class| words::class(vm, class))
        };
        let absent = || {
            Listing::remark(if session.event().is_some() { "It is not loaded yet." } else { "Find a class with p." })
        };
        let (subject, listing) = match pane {
            Pane::Loaders => (String::new(), session.loaders(folds)),
            Pane::Statics => (name(class), class.map_or_else(absent, |class| session.statics(class, folds))),
            Pane::Pool => {
                let class = self.view.class.or(running).or(class);
                (name(class), class.map_or_else(absent, |class| session.pool(class)))
            }
            Pane::Source | Pane::Bytecode => match site {
                Some(site) => (words::method(vm, site.method), session.bytecode(site)),
                None => (String::new(), Listing::remark("None of the program's code is running.")),
            },
            Pane::Frames => (format!("thread {}", words::thread(vm, session.thread())), session.frames(Some(folds))),
            Pane::Steps => {
                let steps = session.steps(class);
                let rows = Vec::from_iter(steps.rows().iter().flat_map(|row| row.wrapped(width.max(30))));
                (name(class), Listing::from(rows).at(steps.current))
            }
            Pane::Events => {
                let patterns = Vec::from_iter(session.filter().classes.iter().map(ToString::to_string));
                (patterns.join(", "), session.events().or("No event is shown yet."))
            }
            Pane::Hierarchy => (session.request().0, session.hierarchy(self.view.loader)),
            Pane::Loader => {
                let id = loader.unwrap_or_else(|| session.subject_loader());
                (words::loader(vm, id), session.loader(id))
            }
            Pane::Request => session.request(),
            Pane::Namesakes => (String::new(), session.namesakes(width)),
            Pane::Order => {
                let sorting = if self.sorting == Sorting::ByCost { "by cost" } else { "by start" };
                (
                    sorting.to_owned(),
                    Listing::from(vec![views::order_heading()]).then(session.order(self.sorting, folds)),
                )
            }
            Pane::Class => (
                name(class),
                class.map_or_else(absent, |class| {
                    let facts = Row::set_out(&session.class_facts(class), width);
                    [facts, session.class_history(class)].concat().into()
                }),
            ),
            Pane::Fields => (
                String::new(),
                class.map_or_else(absent, |class| {
                    Listing::from(vec![Row::of(Tone::Strong, "Statics")])
                        .then(session.statics(class, folds))
                        .then(session.layout(class).into())
                }),
            ),
            Pane::Entries => (String::new(), class.map_or_else(absent, |class| session.pool(class))),
            Pane::Tables => (String::new(), class.map_or_else(absent, |class| session.tables(class).into())),
            Pane::Call => (String::new(), session.call()),
            Pane::Findings => {
                let current = (finding < session.findings().len()).then_some(finding);
                (
                    current.map_or_default(|_| "Enter goes to the cause".to_owned()),
                    Listing::from(session.finding_rows()).at(current),
                )
            }
            Pane::Evidence => (String::new(), Row::set_out(&session.evidence(finding), width).into()),
            Pane::Threads => (String::new(), session.threads()),
            Pane::Output => (String::new(), self.output.listing(session, width)),
        };
        Contents { subject, listing }
    }

    /// Where there is no source, the bytecode stands in.
    fn source(&mut self, class: Option<ClassId>, site: Option<Site>, is_narrow: bool) -> Contents<'_> {
        let (session, vm) = (&self.session, &self.session.vm);
        let Some(name) = class.map(|class| vm.classes[class].name).or(session.event().map(|event| event.name)) else {
            return Contents {
                subject: String::new(),
                listing: Listing::remark("None of the program's code is running."),
            };
        };
        let path = class.map_or_else(|| sources::usual_path(&name), |class| sources::path(&vm.classes[class]));
        let file_name = path.rsplit('/').next().unwrap_or_default().to_owned();
        let site = site.filter(|site| Some(vm.methods[site.method].class) == class);
        let Some(file) = self.sources.get(vm, name, class, &path) else {
            let advice = || {
                Listing::remark(if class.is_some() {
                    "Name its folder or jar with --source-path."
                } else {
                    "The class is not loaded yet."
                })
            };
            let listing = site.map_or_else(advice, |site| session.bytecode(site));
            return Contents { subject: format!("no {file_name}"), listing };
        };
        let (unit, digits) = (sources::unit_name_of(&path), file.length().to_string().len());
        let listing = Listing::new(file.length(), move |index| {
            let line = u16::try_from(index + 1).unwrap_or(u16::MAX);
            let has_breakpoint = session.breakpoints.find(&unit, Occasion::Line(line)).is_some();
            Row::of(Tone::Faint, format!("{:>digits$}", index + 1))
                .and(Tone::Failed, if has_breakpoint { "●" } else { " " })
                .then(file.row(index, is_narrow))
                .to(Link::Line { class: unit.clone(), line })
        });
        let current = site.and_then(|site| usize::from(vm.line(site)?).checked_sub(1));
        Contents { subject: file_name, listing: listing.at(current) }
    }
}
