//! `classwalk trace`: run to the end and write the events.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::bail;

use super::options::{Format, TraceOptions};
use super::output::Output;
use super::run::{How, Observer, Runner};
use super::{progress, tell};
use crate::launch::samples;
use crate::report::Filter;
use crate::report::deadlock::{self, Deadlock};
use crate::report::dot::DotWriter;
use crate::report::jsonl::JsonWriter;
use crate::report::perfetto::PerfettoWriter;
use crate::report::text::TextWriter;
use crate::vm::Vm;
use crate::vm::event::{Event, Kinds};
use crate::vm::host::Console;

pub fn run(options: TraceOptions) -> anyhow::Result<ExitCode> {
    let program = options.program;
    if program.sample.is_none() && program.java_args.is_empty() {
        let names = samples::names();
        bail!("nothing to trace: give what would follow `java`, or --sample and one of: {names}");
    }
    let output = Output::open(options.output.as_deref(), &program.java_args)?;
    // The process ends soon after it, which frees it faster than a drop would.
    let mut vm = std::mem::ManuallyDrop::new(Vm::new(super::prepare(&program)?.config, Console::Inherited)?);
    let filter = Filter::new(options.events, program.all, program.class);
    let writer = match options.format {
        Format::Text => Writer::Text(TextWriter::new(output.has_colour())),
        Format::Jsonl => Writer::Json(JsonWriter::default()),
        Format::Perfetto => Writer::Perfetto(PerfettoWriter::default()),
        Format::Dot => Writer::Dot(DotWriter::default()),
    };
    let mut watch = filter.watch();
    // The writers pair each call with its end.
    let calls = Kinds::INVOKE | Kinds::RETURN;
    watch.events.set(calls, filter.kinds.intersects(calls));
    vm.set_watch(watch);

    let runner = Runner::new(options.end)?;
    let mut trace = Trace { filter, writer, output, has_written: false };
    let mut write_all = || {
        trace.output.start()?;
        let ending = runner.run(&mut vm, &mut trace)?;
        match &mut trace.writer {
            Writer::Perfetto(timeline) => timeline.finish(&mut trace.output.writer, &vm)?,
            Writer::Dot(picture) => picture.finish(&mut trace.output.writer, &vm)?,
            Writer::Text(_) | Writer::Json(_) => {}
        }
        trace.output.writer.flush().map(|()| ending)
    };
    let ending = write_all().map_err(|error| trace.output.explain(error))?;
    let code = ending.conclude(&vm)?;
    if matches!(ending.how, How::Vm(_)) && !trace.has_written && !trace.filter.classes.is_empty() {
        tell(match trace.filter.all {
            true => "no event matched --class, which takes whole names such as 'com.acme.*'",
            false => "no event matched --class, which takes whole names, and needs --all for the JDK's",
        });
    }
    Ok(code.into())
}

struct Trace {
    filter: Filter,
    writer: Writer,
    output: Output,
    has_written: bool,
}

enum Writer {
    Text(TextWriter),
    Json(JsonWriter),
    Perfetto(PerfettoWriter),
    Dot(DotWriter),
}

impl Observer for Trace {
    fn event(&mut self, vm: &Vm, event: &Event) -> io::Result<()> {
        let is_shown = self.filter.accepts(vm, event);
        let must_flush = is_shown && self.output.is_shared();
        if must_flush {
            progress::erase();
        }
        let out = &mut self.output.writer;
        match &mut self.writer {
            Writer::Text(text) if is_shown => text.write(out, vm, event)?,
            Writer::Json(json) if is_shown => json.write(out, vm, event)?,
            Writer::Perfetto(timeline) => timeline.write(out, vm, event, is_shown)?,
            Writer::Dot(picture) if is_shown => picture.write(event),
            Writer::Dot(_) => {}
            Writer::Text(text) => text.pass_over(vm, event),
            Writer::Json(json) => json.pass_over(event),
        }
        self.has_written |= is_shown;
        if must_flush { out.flush() } else { Ok(()) }
    }

    fn round(&mut self, vm: &Vm, deadlocks: &[Deadlock]) -> io::Result<bool> {
        self.output.writer.flush().map(|()| deadlock::stops_program(vm, deadlocks))
    }
}
