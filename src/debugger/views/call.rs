//! A call: how the method to run is found, and what the inline cache holds.

use super::fact;
use crate::debugger::{Link, Listing, Row, Session, Tone};
use crate::explorer::disassemble;
use crate::report::words;
use crate::vm::event::Detail;
use crate::vm::ids::MethodId;
use crate::vm::inspect::StackEntry;
use crate::vm::linking::Dispatch;

impl Session {
    /// The one that has just been made, at an `invoke` event, or else the one that the frame is at.
    pub fn call(&self) -> Listing<'_> {
        self.call_rows()
            .map_or_else(|| Listing::remark("The frame is not at a call. Step to one with i."), Listing::from)
    }

    fn call_rows(&self) -> Option<Vec<Row>> {
        let (vm, thread, stack) = (&self.vm, self.at.thread, self.vm.stack(self.at.thread));
        let has_called = self.event().is_some_and(|event| matches!(event.detail, Detail::Invoke { kind: Some(_), .. }));
        let index =
            if has_called && self.at.frame.is_none() { stack.len().checked_sub(2)? } else { self.java_frame()?.0 };
        let (StackEntry::Java(site), call) = (stack[index], vm.call_site(thread, index)?) else { return None };
        let callee = stack
            .get(index + 1)
            .and_then(|entry| if let StackEntry::Java(site) = entry { Some(site.method) } else { None });
        let this = || (*vm.frame_values(thread, index + 1)?.locals.first()?).filter(|_| call.kind.has_receiver());
        let receiver = call.receiver.or_else(this);
        let class = receiver.and_then(|receiver| receiver.object()).map(|object| vm.class_of(object));
        let method = |id: MethodId| {
            let class = vm.methods[id].class;
            Row::of(Tone::Class, words::class(vm, class))
                .and(Tone::Method, format!(".{}", words::signature(vm, id)))
                .to(Link::Class(class))
        };
        let plain = |text: &str| Row::of(Tone::Plain, text);

        let named =
            disassemble::constant(&vm.owner(site.method).file, call.index).map_or_default(|constant| constant.brief);
        let mut rows = vec![
            Row::of(Tone::Keyword, call.kind.mnemonic()).and(Tone::Plain, format!(" {} {named}", call.index)),
            fact("at", Row::of(Tone::Method, words::site(vm, site))),
            fact(
                "resolved",
                call.resolved.map_or(Row::of(Tone::Faint, "not yet: that happens on first use"), |(id, _)| method(id)),
            ),
        ];
        rows.extend(call.resolved.map(|(_, dispatch)| fact("found by", plain(&words::dispatch(vm, dispatch)))));
        rows.extend(receiver.map(|value| {
            let row = Row::of(Tone::Value, words::value(vm, value));
            fact("receiver", class.map(Link::Class).into_iter().fold(row, Row::to))
        }));
        rows.extend(
            callee.or(call.selected).map(|id| fact(if callee.is_some() { "runs" } else { "will run" }, method(id))),
        );
        if let Some((_, Dispatch::Vtable(_) | Dispatch::Itable { .. })) = call.resolved {
            let cache = call.cached.map_or(plain("empty"), |(cached, id)| {
                let verdict = if callee.is_some() || class.is_none() {
                    ""
                } else if class == Some(cached) {
                    "  a hit"
                } else {
                    "  a miss"
                };
                Row::of(Tone::Class, words::class(vm, cached))
                    .and(Tone::Plain, " → ")
                    .then(method(id))
                    .and(Tone::Busy, verdict)
            });
            rows.push(fact("cache", cache));
        }
        Some(rows)
    }
}
