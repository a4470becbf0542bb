//! An event as a line of JSON. `docs/trace.md` has the keys.

use std::fmt::Write as _;
use std::io::{self, Write};

use rustc_hash::FxHashMap;

use super::words;
use crate::vm::Vm;
use crate::vm::event::{Detail, Event, Place};
use crate::vm::ids::{LoaderId, ThreadId};
use crate::vm::linking::Entry;
use crate::vm::loading::Change;

#[derive(Default)]
pub struct JsonWriter {
    /// The latest `invoke` at each depth of each thread. A `return` repeats how its call was made.
    calls: FxHashMap<(ThreadId, u32), Event>,
    line: String,
}

impl JsonWriter {
    pub fn write(&mut self, out: &mut impl Write, vm: &Vm, event: &Event) -> io::Result<()> {
        self.pass_over(event);
        self.line.clear();
        write_object(&mut self.line, vm, event, self.calls.get(&(event.thread, event.depth)));
        writeln!(out, "{}", self.line)
    }

    /// For an event that is not shown.
    pub fn pass_over(&mut self, event: &Event) {
        if let Detail::Invoke { .. } = event.detail {
            self.calls.insert((event.thread, event.depth), *event);
        }
    }
}

fn write_object(line: &mut String, vm: &Vm, event: &Event, call: Option<&Event>) {
    macro_rules! put {
        ($($key:ident: $value:expr),+ $(,)?) => {{$(
            line.push(if line.is_empty() { '{' } else { ',' });
            line.push_str(concat!('"', stringify!($key), "\":"));
            $value.append_to(line);
        )+}};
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
                put!(outcome: words::outcome(answer.outcome), places: vm.events.places(answer));
            }
        }
        Detail::Load { initiator, refused } => {
            put!(source: vm.classes[class].source.as_str(), initiator: label(initiator), cause: cause());
            if let changes @ [_, ..] = vm.changes(class) {
                put!(changed_by: (vm, changes));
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
    line.push('}');
}

pub(super) trait Json {
    fn append_to(&self, line: &mut String);
}

impl Json for str {
    /// Java's escapes are JSON's too. They also cover the C1 controls, which JSON allows and a terminal may obey.
    fn append_to(&self, line: &mut String) {
        line.push('"');
        if self.bytes().all(|byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\')) {
            line.push_str(self);
        } else {
            line.push_str(&words::printable(self.replace('\\', r"\\").replace('"', "\\\"")));
        }
        line.push('"');
    }
}

macro_rules! as_displayed {
    ($($type:ty),+) => {$(
        impl Json for $type {
            fn append_to(&self, line: &mut String) {
                let _ = write!(line, "{self}");
            }
        }
    )+};
}

as_displayed!(bool, u8, u16, u64);

impl<Text: AsRef<str>> Json for Option<Text> {
    fn append_to(&self, line: &mut String) {
        match self {
            Some(text) => text.as_ref().append_to(line),
            None => line.push_str("null"),
        }
    }
}

impl Json for [Place] {
    fn append_to(&self, line: &mut String) {
        append_objects(line, self, |place, line| {
            line.push_str(r#""location":"#);
            place.location.append_to(line);
            let _ = write!(line, r#","found":{}"#, place.found);
        });
    }
}

impl Json for (&Vm, &[Change]) {
    fn append_to(&self, line: &mut String) {
        let (vm, changes) = self;
        append_objects(line, changes, |change, line| {
            line.push_str(r#""transformer":"#);
            vm.classes[change.transformer].binary_name().append_to(line);
            line.push_str(r#","agent":"#);
            vm.agent(change.agent).jar.append_to(line);
        });
    }
}

fn append_objects<T>(line: &mut String, items: &[T], append_members: impl Fn(&T, &mut String)) {
    line.push('[');
    for (index, item) in items.iter().enumerate() {
        line.push_str(if index == 0 { "{" } else { ",{" });
        append_members(item, line);
        line.push('}');
    }
    line.push(']');
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_escaped() {
        let mut line = String::new();
        "a\"\\'\n\0\u{7F}\u{9B}é😀".append_to(&mut line);
        assert_eq!(line, r#""a\"\\'\n\u0000\u007f\u009bé😀""#);
    }
}
