//! What a consumer wants to be told, and where the run is to pause. None of it alters ticks, scheduling or events.

use crate::vm::Vm;
use crate::vm::event::{Kinds, Site};
use crate::vm::ids::{ClassId, FieldId, MethodId, ThreadId};

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Watch {
    pub events: Kinds,
    /// Whose `invoke`, `return`, `resolve`, `read` and `write` events are wanted. The other kinds come for all classes.
    pub scope: Scope,
    /// Pause before each of these instructions.
    pub stepping: Option<Stepping>,
    /// And before these, on any thread.
    pub breakpoints: Vec<Site>,
    /// Static fields whose reads and writes are events whatever the scope, even once their class is initialised.
    pub fields: Vec<FieldId>,
    /// End the slice whenever a thread's turn ends.
    pub turns: bool,
    /// Pause at each clue.
    pub clues: bool,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    #[default]
    Application,
    All,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stepping {
    pub thread: ThreadId,
    pub scope: Scope,
    /// Only in the frames that the thread has now, up to this many from its outermost. Calls then run at full speed.
    pub deepest: Option<u32>,
}

impl Watch {
    /// All that decides which calls leave the fast path.
    fn traps(&self) -> impl PartialEq {
        let calls = self.events.intersects(Kinds::INVOKE | Kinds::RETURN).then_some(self.scope);
        let steps = self.stepping.filter(|stepping| stepping.deepest.is_none()).map(|stepping| stepping.scope);
        (calls, steps, &self.breakpoints, self.fields.is_empty())
    }
}

impl Vm {
    pub fn watch(&self) -> &Watch {
        &self.watch
    }

    /// Takes time in proportion to the number of methods that have run, unless nothing changes.
    pub fn set_watch(&mut self, watch: Watch) {
        if watch != self.watch {
            self.events.wanted = watch.events;
            let earlier = std::mem::replace(&mut self.watch, watch);
            if earlier.traps() != self.watch.traps() {
                self.set_traps();
            }
            if earlier.fields != self.watch.fields {
                self.trap_watched_fields();
            }
            self.prepare_frames_for_watch();
        }
    }

    fn is_in(&self, scope: Scope, class: ClassId) -> bool {
        scope == Scope::All || self.classes[class].is_application
    }

    /// Whether events of these kinds are wanted for this class.
    pub(super) fn wants_for(&self, kinds: Kinds, class: ClassId) -> bool {
        self.wants(kinds) && self.is_in(self.watch.scope, class)
    }

    pub(super) fn reports_calls(&self, method: MethodId) -> bool {
        self.wants_for(Kinds::INVOKE | Kinds::RETURN, self.methods[method].class)
    }

    /// Whether the run pauses before each instruction of a frame, which is the thread's `depth`th.
    pub(super) fn is_stepped(&self, thread: ThreadId, depth: usize, method: MethodId) -> bool {
        self.watch.stepping.is_some_and(|stepping| {
            stepping.thread == thread
                && stepping.deepest.is_none_or(|deepest| depth <= deepest as usize)
                && self.is_in(stepping.scope, self.methods[method].class)
        })
    }

    pub(super) fn has_breakpoint(&self, method: MethodId) -> bool {
        self.watch.breakpoints.iter().any(|site| site.method == method)
    }

    /// Whether each call of the method must leave the fast path.
    pub(super) fn is_trapped(&self, method: MethodId) -> bool {
        let steps_in =
            |stepping: Stepping| stepping.deepest.is_none() && self.is_in(stepping.scope, self.methods[method].class);
        self.methods[method].probe.is_some()
            || self.reports_calls(method)
            || self.has_breakpoint(method)
            || self.may_write_watched_field(method)
            || self.watch.stepping.is_some_and(steps_in)
    }
}
