//! An event as a line of JSON. `docs/trace.md` has the keys.

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::ser::{SerializeMap, Serializer as _};
use serde_json::ser::{Formatter, Serializer};

use super::words;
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
        let mut serializer = Serializer::with_formatter(&mut *out, NoControls);
        let mut object = serializer.serialize_map(None)?;
        write_keys(&mut object, vm, event, self.calls.get(&(event.thread, event.depth)))?;
        object.end()?;
        out.write_all(b"\n")
    }

    /// For an event that is not shown.
    pub fn pass_over(&mut self, event: &Event) {
        if let Detail::Invoke { .. } = event.detail {
            self.calls.insert((event.thread, event.depth), *event);
        }
    }
}

#[derive(Serialize)]
struct Place<'a> {
    location: &'a str,
    found: bool,
}

fn write_keys<Map: SerializeMap>(
    object: &mut Map,
    vm: &Vm,
    event: &Event,
    call: Option<&Event>,
) -> Result<(), Map::Error> {
    macro_rules! put {
        ($($key:ident: $value:expr),+ $(,)?) => {{ $(object.serialize_entry(stringify!($key), &$value)?;)+ }};
    }
    let label = |loader: LoaderId| vm.loaders[loader].label.as_str();
    let class = event.class.unwrap_or_default();
    let cause = || words::cause(vm, event.cause);
    let site = || event.cause.site.map(|site| words::site(vm, site));
    put!(
        seq: event.seq,
        tick: event.tick,
        thread: words::thread_name(vm, event.thread),
        event: words::kind_name(event.detail.kind()),
        class: words::binary_name(vm, event),
        loader: label(event.loader),
    );
    match event.detail {
        Detail::Request { asked_by, answer } => {
            put!(asked_by: asked_by.map(label), cause: cause());
            if let Some(answer) = answer {
                let places = vm.events.places(answer).iter();
                let places = places.map(|place| Place { location: place.location.as_str(), found: place.found });
                put!(outcome: words::outcome(answer.outcome), places: Vec::from_iter(places));
            }
        }
        Detail::Load { initiator, refused } => {
            put!(source: vm.classes[class].source.as_str(), initiator: label(initiator), cause: cause());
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
                put!(opcode: kind.map(words::invoke_opcode), dispatch: words::dispatch(vm, dispatch));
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
    Ok(())
}

/// JSON lets the C1 controls stand as they are, and a terminal may obey them.
struct NoControls;

impl Formatter for NoControls {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, writer: &mut W, fragment: &str) -> io::Result<()> {
        if fragment.bytes().all(|byte| byte < 0x7F) {
            return writer.write_all(fragment.as_bytes());
        }
        writer.write_all(words::printable(fragment).as_bytes())
    }
}
