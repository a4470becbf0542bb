//! An event as a line of JSON. `docs/trace.md` has the keys.

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::words;
use crate::explorer::json;
use crate::vm::Vm;
use crate::vm::event::{Detail, Event};
use crate::vm::ids::{LoaderId, ThreadId};
use crate::vm::linking::Entry;

#[derive(Default)]
pub struct JsonWriter {
    /// The latest `invoke` at each depth of each thread. A `return` repeats how its call was made.
    calls: FxHashMap<(ThreadId, u32), Event>,
}

impl JsonWriter {
    pub fn write(&mut self, out: &mut impl Write, vm: &Vm, event: &Event) -> io::Result<()> {
        self.pass_over(event);
        json::write(out, &Line { vm, event, call: self.calls.get(&(event.thread, event.depth)) })?;
        writeln!(out)
    }

    /// For an event that is not shown.
    pub fn pass_over(&mut self, event: &Event) {
        if let Detail::Invoke { .. } = event.detail {
            self.calls.insert((event.thread, event.depth), *event);
        }
    }
}

struct Line<'a> {
    vm: &'a Vm,
    event: &'a Event,
    call: Option<&'a Event>,
}

#[derive(serde::Serialize)]
struct Searched {
    location: &'static str,
    found: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    skipped: bool,
}

#[derive(serde::Serialize)]
struct Changer<'a> {
    transformer: String,
    agent: &'a str,
}

impl Serialize for Line<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (&Line { vm, event, call }, mut map) = (self, serializer.serialize_map(None)?);
        macro_rules! put {
            ($($key:ident: $value:expr),+) => {{ $(map.serialize_entry(stringify!($key), &$value)?;)+ }};
        }
        let label = |loader: LoaderId| vm.loaders[loader].label.as_str();
        let class = event.class.unwrap_or_default();
        let cause = || words::cause(vm, event.cause);
        let site = || event.cause.site.map(|site| words::site(vm, site));
        put!(seq: event.seq, tick: event.tick, thread: words::thread_name(vm, event.thread));
        put!(event: words::kind_name(event.detail.kind()), class: words::binary_name(vm, event));
        put!(loader: label(event.loader));
        match event.detail {
            Detail::Request { asked_by, answer } => {
                put!(asked_by: asked_by.map(label), cause: cause());
                if let Some(answer) = answer {
                    let places = vm.events.places(answer).iter().map(|place| Searched {
                        location: place.location.as_str(),
                        found: place.found,
                        skipped: place.is_skipped,
                    });
                    put!(outcome: words::outcome(answer.outcome), places: Vec::from_iter(places));
                }
            }
            Detail::Load { initiator, refused } => {
                put!(source: vm.classes[class].source.as_str(), initiator: label(initiator), cause: cause());
                if let changes @ [_, ..] = vm.changes(class) {
                    let changers = changes.iter().map(|change| Changer {
                        transformer: vm.classes[change.transformer].binary_name(),
                        agent: &vm.agent(change.agent).jar,
                    });
                    put!(changed_by: Vec::from_iter(changers));
                }
                if refused {
                    put!(refused: true);
                }
            }
            Detail::Link(phase) => put!(phase: words::phase(phase), cause: cause()),
            Detail::Resolve { index, target } => {
                put!(index: index.0, target: words::target(vm, class, index, target), cause: cause());
                if matches!(target, Entry::Failed(_) | Entry::Unresolved) {
                    put!(failed: true);
                }
            }
            Detail::Init(step) => put!(step: step.number(), cause: cause()),
            Detail::Invoke { method, .. } | Detail::Return { method, .. } => {
                put!(method: vm.methods[method].name.as_str(), descriptor: vm.methods[method].descriptor.as_str());
                if let Some(Detail::Invoke { kind, dispatch, .. }) = call.map(|call| call.detail) {
                    put!(opcode: kind.map(|kind| kind.mnemonic()), dispatch: words::dispatch(vm, dispatch));
                }
                match event.detail {
                    Detail::Return { abrupt, .. } => put!(abrupt: abrupt),
                    _ => put!(site: site()),
                }
            }
            Detail::Loader { parent } => put!(parent: label(parent), cause: cause()),
            Detail::Unload => put!(parent: vm.loaders[event.loader].parent.map(label)),
            Detail::Throw { exception } | Detail::Catch { exception } => {
                put!(exception: vm.classes[exception].binary_name(), site: site());
            }
            Detail::Read { field, value } | Detail::Write { field, value } => {
                let field = &vm.fields[field];
                put!(field: field.name.as_str(), value: words::observed(vm, value, field.kind), site: site());
            }
        }
        map.end()
    }
}
