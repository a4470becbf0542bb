//! Initialisations as a tree: each under the one whose supertypes or `<clinit>` asked for it.

use std::time::Duration;

use indextree::Arena;
pub use indextree::NodeId;
use rustc_hash::FxHashMap;

use crate::vm::Vm;
use crate::vm::event::{Detail, Event};
use crate::vm::ids::{ClassId, ThreadId};
use crate::vm::init::Step;

/// It is fed every `init` event, in order, as it happens.
#[derive(Default)]
pub struct Order {
    nodes: Arena<Init>,
    /// Oldest first.
    all: Vec<NodeId>,
    /// Each thread's that have not ended, outermost first.
    open: FxHashMap<ThreadId, Vec<NodeId>>,
}

/// A request to initialise a class, unless it was simply found initialised.
pub struct Init {
    pub class: ClassId,
    /// `Claim` if this request did the work. Else `Wait`, `Reenter` or `AlreadyFailed`.
    pub step: Step,
    pub event: Event,
    /// As `Vm::time_of` its thread has it.
    pub start: Duration,
    pub end: Option<Ending>,
}

#[derive(Debug, Clone, Copy)]
pub struct Ending {
    pub seq: u64,
    pub time: Duration,
    pub has_failed: bool,
}

impl Order {
    pub fn record(&mut self, vm: &Vm, event: &Event) {
        let (Detail::Init(step), Some(class)) = (event.detail, event.class) else { return };
        let (open, time) = (self.open.entry(event.thread).or_default(), vm.time_of(event.thread));
        let ending = Ending { seq: event.seq, time, has_failed: matches!(step, Step::Fail | Step::AlreadyFailed) };
        let is_ended = |id: &mut NodeId| {
            let init = self.nodes[*id].get();
            init.class == class && (init.step == Step::Wait || matches!(step, Step::Finish | Step::Fail))
        };
        if let Some(id) = open.pop_if(is_ended) {
            self.nodes[id].get_mut().end = Some(ending);
        } else if matches!(step, Step::Claim | Step::Wait | Step::Reenter | Step::AlreadyFailed) {
            let end = matches!(step, Step::Reenter | Step::AlreadyFailed).then_some(ending);
            let init = Init { class, step, event: *event, start: time, end };
            let id = match open.last() {
                Some(outer) => outer.append_value(init, &mut self.nodes),
                None => self.nodes.new_node(init),
            };
            self.all.push(id);
            open.extend(end.is_none().then_some(id));
        }
    }

    pub fn get(&self, id: NodeId) -> &Init {
        self.nodes[id].get()
    }

    /// Those that had begun by this event, oldest first.
    pub fn up_to(&self, seq: u64) -> &[NodeId] {
        &self.all[..self.all.partition_point(|&id| self.get(id).event.seq <= seq)]
    }

    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        id.children(&self.nodes)
    }

    /// Innermost first, without itself.
    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        id.ancestors(&self.nodes).skip(1)
    }

    /// The innermost that the thread was carrying out just after this event.
    pub fn enclosing(&self, thread: ThreadId, seq: u64) -> Option<NodeId> {
        let latest = *self.up_to(seq).iter().rfind(|&&id| self.get(id).event.thread == thread)?;
        latest
            .ancestors(&self.nodes)
            .find(|&id| self.get(id).step == Step::Claim && self.get(id).ending_by(seq).is_none())
    }
}

impl Init {
    /// `None` if it was still under way at this event.
    pub fn ending_by(&self, seq: u64) -> Option<Ending> {
        self.end.filter(|end| end.seq <= seq)
    }
}
