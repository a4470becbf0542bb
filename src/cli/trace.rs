//! `classwalk trace`: run to the end and write the events.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::bail;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::options::{Format, TraceOptions};
use super::output::Output;
use super::tell;
use crate::launch::samples;
use crate::report::deadlock::{self, Deadlock};
use crate::report::jsonl::JsonWriter;
use crate::report::text::TextWriter;
use crate::report::{Filter, words};
use crate::vm::event::{Event, Kinds};
use crate::vm::host::Console;
use crate::vm::{End, Pause, Vm};

const DEADLOCKED: u8 = 3;
/// The ticks between two looks at the clock and the signals.
const SLICE: u64 = 4096;
/// How often the file is brought up to date, and deadlocks are looked for.
const ROUND: Duration = Duration::from_millis(50);

pub fn run(options: TraceOptions) -> anyhow::Result<ExitCode> {
    let program = options.program;
    if program.sample.is_none() && program.java_args.is_empty() {
        let names = Vec::from_iter(samples::all().iter().map(|sample| sample.name)).join(", ");
        bail!("nothing to trace: give what would follow `java`, or --sample and one of: {names}");
    }
    let output = Output::open(options.output.as_deref())?;
    let mut vm = Vm::new(super::prepare(&program)?.config, Console::Inherited)?;
    let filter = Filter::new(options.events, program.all, program.class);
    let writer = match options.format {
        Format::Text => Writer::Text(TextWriter::new(output.has_colour())),
        Format::Jsonl => Writer::Json(JsonWriter::default()),
    };
    let mut watch = filter.watch();
    // The writers pair each call with its end.
    let calls = Kinds::INVOKE | Kinds::RETURN;
    watch.events.set(calls, filter.kinds.intersects(calls));
    vm.set_watch(watch);

    let signal = catch_signals()?;
    let mut trace = Trace { vm, filter, writer, output, has_written: false, notices_told: 0 };
    let ending = trace.run(&signal).map_err(|error| trace.output.explain(error))?;
    trace.conclude(ending).map(ExitCode::from)
}

struct Trace {
    vm: Vm,
    filter: Filter,
    writer: Writer,
    output: Output,
    has_written: bool,
    notices_told: usize,
}

enum Writer {
    Text(TextWriter),
    Json(JsonWriter),
}

enum Ending {
    Vm(End),
    Signal(u8),
    Deadlocks(Vec<Deadlock>),
}

impl Trace {
    fn run(&mut self, signal: &AtomicUsize) -> io::Result<Ending> {
        self.output.start()?;
        let mut events = Vec::new();
        let (mut last_round, mut last_activity) = (Instant::now(), Instant::now());
        let ending = loop {
            let (start, limit) = (self.vm.tick, self.vm.tick + SLICE);
            while self.vm.run(limit.saturating_sub(self.vm.tick)) == Pause::Event {
                events.extend(self.vm.take_events());
                events.drain(..).try_for_each(|event| self.write(&event))?;
                self.tell_notices();
            }
            self.tell_notices();
            if let Some(end) = self.vm.end() {
                break Ending::Vm(end.clone());
            } else if let number @ 1.. = signal.load(Ordering::Relaxed) {
                break Ending::Signal(number as u8);
            }
            let now = Instant::now();
            if self.vm.tick != start {
                last_activity = now;
            }
            if now - last_round >= ROUND {
                last_round = now;
                self.output.writer.flush()?;
                let deadlocks = deadlock::find(&self.vm, now - last_activity);
                if deadlock::stops_program(&self.vm, &deadlocks) {
                    break Ending::Deadlocks(deadlocks);
                }
            }
        };
        self.output.writer.flush().map(|()| ending)
    }

    fn write(&mut self, event: &Event) -> io::Result<()> {
        let (out, vm) = (&mut self.output.writer, &self.vm);
        let is_shown = self.filter.accepts(vm, event);
        match &mut self.writer {
            Writer::Text(text) if is_shown => text.write(out, vm, event)?,
            Writer::Json(json) if is_shown => json.write(out, vm, event)?,
            Writer::Text(text) => text.pass_over(vm, event),
            Writer::Json(json) => json.pass_over(event),
        }
        self.has_written |= is_shown;
        if self.output.is_shared() { self.output.writer.flush() } else { Ok(()) }
    }

    fn tell_notices(&mut self) {
        for notice in &self.vm.notices[self.notices_told..] {
            let text = words::printable(&notice.text);
            tell(format_args!("{text}: the run may differ from HotSpot from event {} on", notice.seq));
        }
        self.notices_told = self.vm.notices.len();
    }

    /// Gives the exit code.
    fn conclude(&self, ending: Ending) -> anyhow::Result<u8> {
        match ending {
            Ending::Vm(End::Failed(reason)) => bail!("the run cannot go on: {}", words::printable(reason)),
            // 1 is what an uncaught exception gives.
            Ending::Vm(End::Exited(1)) if let Some(notice) = self.vm.notices.last() => {
                bail!(
                    "the program failed after something that classwalk cannot run: {}",
                    words::printable(&notice.text)
                )
            }
            Ending::Vm(End::Exited(code)) => {
                if !self.has_written && !self.filter.classes.is_empty() {
                    tell(match self.filter.all {
                        true => "no event matched --class, which takes whole names such as 'com.acme.*'",
                        false => "no event matched --class, which takes whole names, and needs --all for the JDK's",
                    });
                }
                Ok(code as u8)
            }
            Ending::Signal(number) => Ok(128 + number),
            Ending::Deadlocks(deadlocks) => {
                for deadlock in deadlocks {
                    let waits =
                        String::from_iter(deadlock.all_waits().map(|it| format!("\n  {}", it.describe(&self.vm))));
                    tell(format_args!("deadlock after event {}:{waits}", self.vm.events.seq()));
                }
                Ok(DEADLOCKED)
            }
        }
    }
}

/// Gives the number of the signal that has come, or zero. A second one acts at once, in case a write is blocked.
fn catch_signals() -> io::Result<Arc<AtomicUsize>> {
    let (number, has_come) = (Arc::<AtomicUsize>::default(), Arc::default());
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_default(signal, Arc::clone(&has_come))?;
        flag::register(signal, Arc::clone(&has_come))?;
        flag::register_usize(signal, Arc::clone(&number), signal as usize)?;
    }
    Ok(number)
}
