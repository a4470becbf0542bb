//! `classwalk check`: run to the end and explain the class-loading faults.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::bail;
use serde::Serialize;

use super::options::{CheckFormat, CheckOptions, hold_text};
use super::output::Output;
use super::run::{Ending, How, Observer, Request, Runner};
use crate::debugger::sources::Sources;
use crate::explorer::text::counted;
use crate::findings::schedules::{Planner, Schedule};
use crate::findings::text::{self, TextWriter};
use crate::findings::{Detective, Finding, Kind, Severity};
use crate::report::deadlock::Deadlock;
use crate::report::words;
use crate::vm::clue::Clue;
use crate::vm::config::Config;
use crate::vm::event::{Event, Site};
use crate::vm::host::Console;
use crate::vm::watch::Watch;
use crate::vm::{End, Vm};

struct Check {
    detective: Detective,
    planner: Option<Planner>,
}

/// One run, once it has ended.
struct Outcome {
    vm: Vm,
    ending: Ending,
    findings: Vec<Finding>,
    planner: Option<Planner>,
}

#[derive(Serialize)]
struct Report<'a> {
    findings: Vec<Entry<'a>>,
    allowed: usize,
    schedules: usize,
}

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    command: String,
    /// That of the run which found it.
    #[serde(skip)]
    vm: &'a Vm,
}

pub fn run(options: CheckOptions) -> anyhow::Result<ExitCode> {
    let program = &options.program;
    if program.sample.is_none() && program.java_args.is_empty() {
        bail!("nothing to check: give what would follow `java`, or try --sample init-cycle");
    } else if !program.class.is_empty() {
        bail!("check has no --class: leave findings out with --allow KIND:PATTERN");
    }
    let mut output = Output::open(options.output.as_deref(), &options.program.java_args)?;
    let (launch, runner) = (super::prepare(program)?, Runner::new(options.end.clone())?);
    output.start().map_err(|error| output.explain(error))?;
    let is_allowed = |finding: &Finding| options.allow.iter().any(|selector| selector.matches(finding));

    let first = check(&runner, launch.config.clone(), Console::Inherited, &options)?;
    let schedules = first.planner.as_ref().filter(|_| first.lets_search_go_on()).and_then(|it| it.schedules(&first.vm));
    let (mut runs, mut unlucky) = (1, None);
    for Schedule { seed, holds } in schedules.into_iter().flatten().take(options.schedules.get() - 1) {
        let mut other = check(&runner, Config { seed, holds, ..launch.config.clone() }, Console::Captured, &options)?;
        other.findings.retain(|finding| finding.kind == Kind::InitDeadlock && !is_allowed(finding));
        runs += 1;
        if !other.findings.is_empty() || matches!(other.ending.request, Some(Request::Signal(_))) {
            unlucky = Some(other);
            break;
        }
    }

    let all = unlucky.iter().chain([&first]).flat_map(|run| run.findings.iter().map(move |finding| (finding, &run.vm)));
    let (allowed, kept): (Vec<_>, Vec<_>) = all.partition(|(finding, _)| is_allowed(finding));
    let entries =
        kept.into_iter().map(|(finding, vm)| Entry { finding, command: command(&options, &vm.config, finding), vm });
    let report = Report { findings: entries.collect(), allowed: allowed.len(), schedules: runs };
    let sources = Sources::new(options.source_path.iter().cloned().chain(launch.source_roots));
    // A reader that has had enough must not turn a failure into a success.
    let written = write(&mut output, &report, &options, &sources);
    written.or_else(|error| if super::is_closed_pipe(&error) { Ok(()) } else { Err(output.explain(error)) })?;

    // A deadlock has been told already.
    let is_stuck = matches!(first.ending.how, How::Deadlocks(_));
    let has_faults = report.findings.iter().any(|entry| entry.finding.severity > Severity::Note);
    let code = if is_stuck && has_faults { 1 } else { first.ending.conclude(&first.vm)? };
    Ok(if has_faults { 1 } else { code }.into())
}

fn check(runner: &Runner, config: Config, console: Console, options: &CheckOptions) -> anyhow::Result<Outcome> {
    let (mut vm, mut watch) = (Vm::new(config, console)?, Watch::default());
    Detective::extend(&mut watch);
    vm.set_watch(watch);
    if console == Console::Captured {
        vm.host.close_input();
    }
    let planner = (options.schedules.get() > 1 && console == Console::Inherited).then(Planner::default);
    let mut check = Check { detective: Detective::new(options.program.all), planner };
    let ending = runner.run(&mut vm, &mut check)?;
    let has_failed = ending.request.is_none() && matches!(ending.how, How::Vm(End::Exited(code)) if code != 0);
    check.detective.conclude(&vm, has_failed);
    Ok(Outcome { findings: check.detective.findings(&vm), vm, ending, planner: check.planner })
}

impl Outcome {
    fn lets_search_go_on(&self) -> bool {
        !matches!(self.ending.how, How::Deadlocks(_) | How::Vm(End::Failed(_)))
            && !matches!(self.ending.request, Some(Request::Signal(_)))
    }
}

impl Observer for Check {
    fn event(&mut self, vm: &Vm, event: &Event) -> io::Result<()> {
        self.detective.event(vm, event);
        self.planner.iter_mut().for_each(|planner| planner.event(vm, event));
        Ok(())
    }

    fn clue(&mut self, vm: &Vm, clue: &Clue) {
        self.detective.clue(vm, clue);
    }

    fn round(&mut self, vm: &Vm, deadlocks: &[Deadlock]) -> io::Result<bool> {
        self.detective.deadlocks(vm, deadlocks);
        Ok(!deadlocks.is_empty())
    }
}

/// What opens the debugger at the finding's cause.
fn command(CheckOptions { program, source_path, .. }: &CheckOptions, config: &Config, finding: &Finding) -> String {
    let mut line = vec!["classwalk".to_owned(), "debug".to_owned()];
    let mut option = |name: &str, value: String| line.extend([name.to_owned(), value]);
    program.java_home.iter().for_each(|home| option("--java-home", home.to_string_lossy().into_owned()));
    source_path.iter().for_each(|root| option("--source-path", root.to_string_lossy().into_owned()));
    (config.seed != 0).then(|| option("--seed", config.seed.to_string()));
    config.holds.iter().for_each(|hold| option("--hold", hold_text(hold)));
    option("-x", format!("finding {}", finding.selector()));
    program.sample.iter().for_each(|sample| option("--sample", sample.clone()));
    line.extend(program.all.then(|| "--all".to_owned()));
    line.extend(
        program.java_args.first().filter(|word| word.starts_with("--") || *word == "-x").map(|_| "--".to_owned()),
    );
    words::printable(shell_words::join(line.iter().chain(&program.java_args)))
}

fn write(output: &mut Output, report: &Report, options: &CheckOptions, sources: &Sources) -> io::Result<()> {
    let (has_colour, width, out) = (output.has_colour(), output.width(), &mut output.writer);
    if options.format == CheckFormat::Json {
        serde_json::to_writer_pretty(&mut *out, report)?;
        return writeln!(out).and_then(|()| out.flush());
    }
    let is_shown = |entry: &&Entry| options.notes || entry.finding.severity > Severity::Note;
    for Entry { finding, command, vm } in report.findings.iter().filter(is_shown) {
        let source_line = |site: Site| {
            let (number, text) = (vm.line(site)?, sources.of_class(vm, vm.owner(site.method))?);
            Some((number, words::printable(text.lines().nth(usize::from(number).checked_sub(1)?)?.trim())))
        };
        TextWriter { has_colour, width, source_line: &source_line }.write(out, finding, command)?;
    }
    let mut end = text::tally(report.findings.iter().map(|entry| entry.finding));
    end.extend((!report.findings.iter().all(|entry| is_shown(&entry))).then_some(" (--notes shows notes)"));
    end.extend((report.allowed > 0).then(|| format!(", {} allowed", report.allowed)));
    end.extend((options.schedules.get() > 1).then(|| format!(", in {}", counted(report.schedules, "schedule"))));
    let gap = if report.findings.iter().any(|entry| is_shown(&entry)) { "\n" } else { "" };
    writeln!(out, "{gap}classwalk: {end}").and_then(|()| out.flush())
}
