//! `classwalk inspect`: on the screen, as javap's text, as JSON, or as the answer to a question.

pub mod options;
mod reports;

use std::ffi::OsStr;
use std::fmt::Display;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::bail;

use self::options::{Format, InspectOptions};
use super::{OUR_FAILURE, tell};
use crate::classpath::Jdk;
use crate::debugger::sources::Sources;
use crate::explorer::catalog::{Catalog, Finder, Gatherer};
use crate::explorer::javap;
use crate::launch;
use crate::tui::{self, Exploration, Settings, Terminal};

/// Standard output, and whether anything could not be read on the way.
struct Printer {
    out: BufWriter<StdoutLock<'static>>,
    format: Format,
    has_failed: bool,
}

struct Targets<'a> {
    options: &'a InspectOptions,
    class_path: String,
    finder: Arc<Finder>,
}

struct Gathered {
    catalog: Catalog,
    /// What had to be left out, and why.
    problems: Vec<String>,
    sources: Vec<PathBuf>,
}

pub fn run(options: InspectOptions) -> anyhow::Result<ExitCode> {
    let (targets, question) = (Targets::new(&options), &options.question);
    let wants_text = options.format.is_some() || options.selection.is_given() || question.is_given();
    if !wants_text && Terminal::is_present() {
        return targets.explore().map(|()| ExitCode::SUCCESS);
    }
    if let javap::Options { lines: true, code: false, verbose: false, .. } = options.selection.options() {
        tell("-l prints lines and local variables only together with -c, as it does in javap");
    }
    let out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let mut printer = Printer { out, format: options.format.unwrap_or(Format::Text), has_failed: false };
    let is_positive = if question.diff {
        let [old, new] = &*options.targets else { bail!("--diff compares two targets: the old one and the new one") };
        let old = targets.catalog(std::slice::from_ref(old), &mut printer)?;
        let new = targets.catalog(std::slice::from_ref(new), &mut printer)?;
        printer.diff(&old, &new)?
    } else {
        let catalog = targets.catalog(&options.targets, &mut printer)?;
        match question.query() {
            Some(query) => printer.search(&catalog, &query)?,
            None if question.duplicates => printer.duplicates(&catalog)?,
            None => printer.classes(&catalog, options.selection.options()).map(|()| true)?,
        }
    };
    printer.out.flush()?;
    if let Some(name) = question.member.as_ref().filter(|name| !is_positive && !name.contains('*')) {
        tell(format_args!("no member is named {name:?}; {:?} is any that starts so", format!("{name}*")));
    }
    Ok(if printer.has_failed { OUR_FAILURE } else { u8::from(!is_positive) }.into())
}

impl Printer {
    /// The rest is still worth printing.
    fn problem(&mut self, problem: impl Display) {
        // A failure to write shows again at the next write.
        let _ = self.out.flush();
        tell(problem);
        self.has_failed = true;
    }
}

impl<'a> Targets<'a> {
    fn new(options: &'a InspectOptions) -> Targets<'a> {
        let class_path = options.class_path.clone().or_else(|| std::env::var("CLASSPATH").ok()).unwrap_or_default();
        let class_path = launch::expand_wildcards(&class_path);
        let entries = class_path.split(':').map(|entry| PathBuf::from(if entry.is_empty() { "." } else { entry }));
        let finder = Arc::new(Finder::new(options.java_home.clone(), entries.collect(), options.multi_release));
        Targets { options, class_path, finder }
    }

    /// With no targets, of the class path. It fails if it has nothing to show.
    fn catalog(&self, targets: &[PathBuf], printer: &mut Printer) -> anyhow::Result<Catalog> {
        let Gathered { catalog, problems, .. } = self.gather(targets)?;
        problems.iter().for_each(|problem| printer.problem(problem));
        Ok(catalog)
    }

    /// One class is opened straight away, among the classes that it came with.
    fn explore(&self) -> anyhow::Result<()> {
        let InspectOptions { targets, class_path, theme, source_path, .. } = self.options;
        let Settings { theme, source_path } = &Settings::load(theme.as_deref(), source_path)?;
        let Gathered { mut catalog, mut problems, mut sources } = self.gather(targets)?;
        let first = <&[_; 1]>::try_from(&*catalog.classes).ok().map(|[class]| class.clone());
        if let Some(class) = first.as_ref().filter(|_| !targets.is_empty()) {
            let mut gatherer = Gatherer::new(Arc::clone(&self.finder));
            class_path.iter().for_each(|_| gatherer.add_class_path());
            gatherer.add_neighbours(class);
            let (wider, others) = gatherer.finish();
            problems.extend(others.iter().map(ToString::to_string));
            catalog = wider;
        }
        let jdk = Jdk::locate(self.options.java_home.as_deref());
        sources.extend(jdk.iter().flat_map(|jdk| ["lib/src.zip", "src.zip"].map(|name| jdk.home.join(name))));
        let sources = &Sources::new(source_path.iter().cloned().chain(sources));
        Ok(tui::explore(
            &mut Terminal::take(theme)?,
            Exploration { catalog, first, sources, theme, problems, is_visit: false },
        )?)
    }

    fn gather(&self, targets: &[PathBuf]) -> anyhow::Result<Gathered> {
        let (mut gatherer, mut problems, mut sources) =
            (Gatherer::new(Arc::clone(&self.finder)), Vec::new(), Vec::new());
        if targets.is_empty() {
            gatherer.add_class_path();
            let absent = self.class_path.split(':').filter(|entry| !entry.is_empty() && !Path::new(entry).exists());
            absent.for_each(|entry| tell(format_args!("{entry:?} on the class path does not exist")));
        }
        // As on a class path, `lib/*` is the jars of a folder.
        let expanded = targets.iter().flat_map(|target| match target.to_str().filter(|text| !text.contains(':')) {
            Some(text) => std::env::split_paths(&launch::expand_wildcards(text)).collect(),
            None => vec![target.clone()],
        });
        for target in expanded {
            // A source that does not compile is a file that we cannot read, whatever `java` would exit with.
            problems.extend(
                self.add(&mut gatherer, &target).map(|roots| sources.extend(roots)).err().map(|it| it.to_string()),
            );
        }
        let (catalog, others) = gatherer.finish();
        problems.extend(others.iter().map(ToString::to_string));
        if catalog.classes.is_empty() {
            let last = problems.pop().unwrap_or_else(|| "the class path has no classes".to_owned());
            problems.iter().for_each(tell);
            bail!(last);
        }
        Ok(Gathered { catalog, problems, sources })
    }

    /// Gives the folders that have the target's sources.
    fn add(&self, gatherer: &mut Gatherer, target: &Path) -> anyhow::Result<Vec<PathBuf>> {
        if target.extension() != Some(OsStr::new("java")) || !target.is_file() {
            return Ok(gatherer.add(target).map(|()| Vec::new())?);
        }
        let compiled =
            launch::compile_source(target, &Jdk::locate(self.options.java_home.as_deref())?, &self.class_path)?;
        gatherer.add_compiled(&compiled.classes, &target.file_name().unwrap_or_default().to_string_lossy());
        Ok(compiled.source_roots)
    }
}
