//! Events in the JSON array form of the Trace Event Format, which Perfetto and `chrome://tracing` show as a timeline.
//!
//! What has a beginning and an end is a complete event (`X`), written when it ends. The rest are instants (`i`).

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{story, words};
use crate::explorer::json;
use crate::vm::Vm;
use crate::vm::event::{Detail, Event};
use crate::vm::ids::ThreadId;
use crate::vm::init::Step;

#[derive(Default)]
pub struct PerfettoWriter {
    /// What each thread has begun and when, outermost first.
    open: FxHashMap<ThreadId, Vec<(Event, u64)>>,
    /// In nanoseconds. Each event gets one of its own, so that spans nest though no tick passes.
    time: u64,
    has_begun: bool,
}

/// With the format's names. Times are in microseconds.
#[derive(Serialize)]
struct Record<'a, Arguments> {
    pid: u32,
    tid: u32,
    name: &'a str,
    #[serde(flatten)]
    phase: Phase,
    args: Arguments,
}

#[derive(Serialize)]
#[serde(tag = "ph")]
enum Phase {
    #[serde(rename = "X")]
    Span { cat: &'static str, ts: f64, dur: f64 },
    #[serde(rename = "i")]
    Instant { cat: &'static str, ts: f64, s: char },
    #[serde(rename = "M")]
    Metadata,
}

#[derive(Serialize)]
struct Facts {
    seq: u64,
    loader: String,
    cause: String,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<String>,
}

impl PerfettoWriter {
    /// An event that is not shown may still end a span.
    pub fn write(&mut self, out: &mut impl Write, vm: &Vm, event: &Event, is_shown: bool) -> io::Result<()> {
        if !is_shown && !matches!(event.detail, Detail::Return { .. }) {
            return Ok(());
        }
        self.time = (self.time + 1).max(vm.uptime().as_nanos() as u64);
        let open = self.open.entry(event.thread).or_default();
        if let Some(index) = open.iter().rposition(|(start, _)| ends(start, event)) {
            let ended = open.split_off(index);
            return ended.iter().rev().try_for_each(|(start, time)| self.put(out, vm, start, *time, Some(event)));
        }
        match event.detail {
            Detail::Init(Step::Claim | Step::Wait) | Detail::Request { answer: None, .. } | Detail::Invoke { .. } => {
                open.push((*event, self.time));
                Ok(())
            }
            // The span says as much.
            Detail::Init(Step::Lock | Step::Supertypes | Step::Run) => Ok(()),
            _ if is_shown => self.put(out, vm, event, self.time, None),
            _ => Ok(()),
        }
    }

    /// What is still open ends with the run.
    pub fn finish(&mut self, out: &mut impl Write, vm: &Vm) -> io::Result<()> {
        self.time = (self.time + 1).max(vm.uptime().as_nanos() as u64);
        let mut threads = Vec::from_iter(std::mem::take(&mut self.open));
        threads.sort_by_key(|(thread, _)| *thread);
        for (thread, open) in threads {
            open.iter().rev().try_for_each(|(start, time)| self.put(out, vm, start, *time, Some(start)))?;
            self.record(
                out,
                thread,
                "thread_name",
                Phase::Metadata,
                serde_json::json!({"name": words::thread_name(vm, thread)}),
            )?;
        }
        self.record(out, ThreadId::MAIN, "process_name", Phase::Metadata, serde_json::json!({"name": "java"}))?;
        writeln!(out, "\n]")
    }

    fn put(&mut self, out: &mut impl Write, vm: &Vm, event: &Event, time: u64, end: Option<&Event>) -> io::Result<()> {
        let (line, cat) = (story::line(vm, event), words::kind_name(event.detail.kind()));
        let name = match event.detail {
            Detail::Init(Step::Claim) => format!("init {}", line.class),
            Detail::Init(Step::Wait) => format!("wait for {}", line.class),
            Detail::Request { .. } => format!("ask {} for {}", words::loader(vm, event.loader), line.class),
            Detail::Invoke { method, .. } => words::method(vm, method),
            _ => format!("{} {}", line.kind, line.class),
        };
        let [ts, dur] = [time, self.time - time].map(|nanos| nanos as f64 / 1000.0);
        let phase = if end.is_some() { Phase::Span { cat, ts, dur } } else { Phase::Instant { cat, ts, s: 't' } };
        let outcome = end.map(|end| if end == event { "unfinished".to_owned() } else { story::line(vm, end).text });
        let (loader, cause) = (words::loader(vm, event.loader), words::cause(vm, event.cause));
        self.record(out, event.thread, &name, phase, Facts { seq: event.seq, loader, cause, text: line.text, outcome })
    }

    fn record(
        &mut self,
        out: &mut impl Write,
        thread: ThreadId,
        name: &str,
        phase: Phase,
        args: impl Serialize,
    ) -> io::Result<()> {
        out.write_all(if std::mem::replace(&mut self.has_begun, true) { b",\n" } else { b"[\n" })?;
        json::write(out, &Record { pid: 1, tid: thread.raw() + 1, name, phase, args })
    }
}

fn ends(start: &Event, event: &Event) -> bool {
    match (start.detail, event.detail) {
        (Detail::Init(Step::Claim), Detail::Init(Step::Finish | Step::Fail))
        | (Detail::Init(Step::Wait), Detail::Init(_)) => start.class == event.class,
        (Detail::Request { .. }, Detail::Request { answer: Some(_), .. }) => {
            (start.name, start.loader) == (event.name, event.loader)
        }
        (Detail::Invoke { .. }, Detail::Return { .. }) => start.depth == event.depth,
        _ => false,
    }
}
