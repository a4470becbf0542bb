//! Events in the JSON array form of the Trace Event Format, which Perfetto and `chrome://tracing` show as a timeline.
//!
//! What has a beginning and an end is a complete event (`X`), written when it ends. The rest are instants (`i`).

use std::io::{self, Write};

use rustc_hash::FxHashMap;

use super::jsonl::Json;
use super::{story, words};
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
            let (id, name) = (thread.raw() + 1, quoted(&words::thread_name(vm, thread)));
            self.line(out, format!(r#""name":"thread_name","ph":"M","tid":{id},"args":{{"name":{name}}}"#))?;
        }
        self.line(out, r#""name":"process_name","ph":"M","tid":1,"args":{"name":"java"}"#.to_owned())?;
        writeln!(out, "\n]")
    }

    fn put(&mut self, out: &mut impl Write, vm: &Vm, event: &Event, time: u64, end: Option<&Event>) -> io::Result<()> {
        let (line, category) = (story::line(vm, event), words::kind_name(event.detail.kind()));
        let name = quoted(&match event.detail {
            Detail::Init(Step::Claim) => format!("init {}", line.class),
            Detail::Init(Step::Wait) => format!("wait for {}", line.class),
            Detail::Request { .. } => format!("ask {} for {}", words::loader(vm, event.loader), line.class),
            Detail::Invoke { method, .. } => words::method(vm, method),
            _ => format!("{} {}", line.kind, line.class),
        });
        let micros = |nanos: u64| format!("{}.{:03}", nanos / 1000, nanos % 1000);
        let phase = end.map_or(r#""i","s":"t""#.to_owned(), |_| format!(r#""X","dur":{}"#, micros(self.time - time)));
        let [loader, cause, text] =
            [words::loader(vm, event.loader), words::cause(vm, event.cause), line.text].map(|it| quoted(&it));
        let outcome = end.map_or_default(|end| {
            let outcome = if end == event { "unfinished".to_owned() } else { story::line(vm, end).text };
            format!(r#","outcome":{}"#, quoted(&outcome))
        });
        let (seq, thread, time) = (event.seq, event.thread.raw() + 1, micros(time));
        let arguments = format!(r#""seq":{seq},"loader":{loader},"cause":{cause},"text":{text}{outcome}"#);
        self.line(
            out,
            format!(
                r#""name":{name},"cat":"{category}","ph":{phase},"ts":{time},"tid":{thread},"args":{{{arguments}}}"#
            ),
        )
    }

    fn line(&mut self, out: &mut impl Write, fields: String) -> io::Result<()> {
        let lead = if std::mem::replace(&mut self.has_begun, true) { ",\n" } else { "[\n" };
        write!(out, r#"{lead}{{"pid":1,{fields}}}"#)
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

fn quoted(text: &str) -> String {
    let mut json = String::new();
    text.append_to(&mut json);
    json
}
