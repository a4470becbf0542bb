//! `classwalk inspect`: on the screen, as javap's text, as JSON, or as the answer to a question.

pub mod options;
mod reports;

use std::ffi::OsStr;
use std::fmt::Display;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{anyhow, bail};

use self::options::{Format, InspectOptions};
use super::{OUR_FAILURE, tell};
use crate::classpath::Jdk;
use crate::explorer::catalog::{Catalog, Finder, Gatherer};
use crate::launch;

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

pub fn run(options: InspectOptions) -> anyhow::Result<ExitCode> {
    let (targets, question) = (Targets::new(&options), &options.question);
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
        let (gatherer, mut problems) = self.gather(targets);
        let (catalog, others) = gatherer.finish();
        problems.extend(others.into_iter().map(|error| anyhow!("{error}")));
        let last = catalog
            .classes
            .is_empty()
            .then(|| problems.pop().unwrap_or_else(|| anyhow!("the class path has no classes")));
        problems.iter().for_each(|problem| printer.problem(problem));
        last.map_or(Ok(catalog), Err)
    }

    fn gather(&self, targets: &[PathBuf]) -> (Gatherer, Vec<anyhow::Error>) {
        let mut gatherer = Gatherer::new(Arc::clone(&self.finder));
        if targets.is_empty() {
            gatherer.add_class_path();
        }
        let problems = targets.iter().filter_map(|target| self.add(&mut gatherer, target).err()).collect();
        (gatherer, problems)
    }

    fn add(&self, gatherer: &mut Gatherer, target: &Path) -> anyhow::Result<()> {
        if target.extension() != Some(OsStr::new("java")) || !target.is_file() {
            return gatherer.add(target).map_err(|error| anyhow!("{error}"));
        }
        let jdk = Jdk::locate(self.options.java_home.as_deref()).map_err(|error| anyhow!("{error}"))?;
        // A source that does not compile is a file that we cannot read, whatever `java` would exit with.
        let compiled = launch::compile_source(target, &jdk, &self.class_path).map_err(|error| anyhow!("{error}"))?;
        gatherer.add_compiled(&compiled.classes, &target.file_name().unwrap_or_default().to_string_lossy());
        Ok(())
    }
}
