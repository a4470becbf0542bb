//! Delegation happens in Java code. Probes on the entry and exit of a few methods turn it into `request` events.

use super::Role;
use crate::classfile::{Symbol, symbol};
use crate::vm::Vm;
use crate::vm::clue::{Clue, Landmark};
use crate::vm::config::HoldPoint;
use crate::vm::event::{Cause, Detail, Place, RequestOutcome};
use crate::vm::ids::LoaderId;
use crate::vm::procedure::{Activity, Outcome};
use crate::vm::value::{Ref, Slot};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Probe {
    /// The receiver is asked for the class whose name is in this slot.
    Request {
        name: u8,
    },
    /// The constructor that every loader goes through.
    NewLoader,
    /// The receiver is an entry of a class path, and is asked for a file.
    Search,
    /// The receiver is an agent's transformer, and is shown a class.
    Transform,
    Landmark(Landmark),
}

/// A request that has not been answered yet.
#[derive(Clone)]
pub struct OpenRequest {
    loader: LoaderId,
    name: Symbol,
    asked_by: Option<LoaderId>,
    cause: Cause,
    /// That of the frame which will answer it.
    depth: u32,
    places: Vec<Place>,
    /// What it will be called if it finds a class.
    outcome: RequestOutcome,
    /// Whether the last place is being looked in.
    is_searching: bool,
}

impl Vm {
    /// The frame has been pushed.
    pub(in crate::vm) fn probe_entry(&mut self, probe: Probe, arguments: [Slot; 3]) {
        let this: Ref = arguments[0].to();
        match probe {
            Probe::Request { name } => {
                let (loader, string) = (self.loader_of(this), arguments[usize::from(name)].to::<Ref>());
                // The VM reports for the bootstrap loader when the request reaches it.
                if string.is_null() || loader == LoaderId::BOOTSTRAP {
                    return;
                }
                let class = symbol(&self.string(string).replace('.', "/"));
                if self.thread().requests.last().is_none_or(|open| (open.loader, open.name) != (loader, class)) {
                    self.hold_between_loaders(loader, class);
                    self.open_request(loader, class, self.load_cause(class).1);
                }
                if name == 2 {
                    let descriptor = self.get(self.get(arguments[1].to(), "mref"), "descriptor");
                    let location = symbol(&format!("module {}", self.string(self.get(descriptor, "name"))));
                    self.note_places(vec![Place { location, found: false, is_skipped: false }]);
                }
            }
            Probe::Search => {
                let file = self.string(arguments[1].to());
                if self
                    .thread()
                    .requests
                    .last()
                    .is_some_and(|open| !open.is_searching && file.strip_suffix(".class") == Some(&open.name))
                {
                    let url = self.get::<Ref>(this, "csu").non_null().unwrap_or(self.get(this, "base"));
                    let location = symbol(&format!(
                        "{}:{}",
                        self.string(self.get(url, "protocol")),
                        self.string(self.get(url, "file"))
                    ));
                    let prefixes = self.get::<Ref>(self.get(this, "metaIndex"), "contents").non_null();
                    let is_skipped = prefixes.is_some_and(|prefixes| {
                        !self.heap.elements(prefixes).any(|prefix| file.starts_with(&self.string(prefix)))
                    });
                    self.note_places(vec![Place { location, found: false, is_skipped }]);
                    self.thread_mut().requests.last_mut().into_iter().for_each(|open| open.is_searching = true);
                }
            }
            Probe::NewLoader | Probe::Transform => {}
            Probe::Landmark(landmark) => self.give_clue(|_| Clue::Landmark(landmark, [arguments[0], arguments[1]])),
        }
    }

    /// The frame has not been popped yet.
    pub(in crate::vm) fn probe_exit(&mut self, probe: Probe, this: Ref, outcome: Outcome) {
        let found = outcome.is_ok_and(|result| !result.to::<Ref>().is_null());
        let open = self.threads[self.current].requests.last_mut();
        match probe {
            Probe::Request { name } => {
                if let Some(place) = open.and_then(|open| open.places.last_mut()).filter(|_| name == 2) {
                    place.found = found;
                }
                self.close_request(outcome);
            }
            Probe::Search => {
                if let Some(place) =
                    open.and_then(|open| std::mem::take(&mut open.is_searching).then(|| open.places.last_mut())?)
                {
                    place.found = found;
                }
            }
            Probe::Transform => self.note_transformed(this, outcome.map_or(Ref::NULL, Slot::to)),
            Probe::NewLoader if outcome.is_ok() => drop(self.loader_of(this)),
            Probe::NewLoader | Probe::Landmark(_) => {}
        }
    }

    /// True if the thread has been blocked.
    pub(super) fn hold_between_loaders(&mut self, loader: LoaderId, name: Symbol) -> bool {
        let is_between = self.thread().requests.last().is_some_and(|open| open.loader != loader);
        is_between && self.loaders[loader].role == Role::Custom && self.hold_at(HoldPoint::Load, &name)
    }

    pub(super) fn open_request(&mut self, loader: LoaderId, name: Symbol, cause: Cause) {
        let thread = self.thread_mut();
        let asked_by = thread.requests.last().filter(|outer| outer.name == name).map(|outer| outer.loader);
        let (depth, places, outcome) = (thread.depth(), Vec::new(), RequestOutcome::Cached);
        thread.requests.push(OpenRequest {
            loader,
            name,
            asked_by,
            cause,
            depth,
            places,
            outcome,
            is_searching: false,
        });
        self.emit_named(name, None, loader, Detail::Request { asked_by, answer: None }, cause);
    }

    /// Answers the innermost request, if it is the top frame's.
    pub(super) fn close_request(&mut self, outcome: Outcome) {
        let thread = self.thread_mut();
        let depth = thread.depth();
        let Some(open) = thread.requests.pop_if(|open| open.depth == depth) else { return };
        let mirror = outcome.ok().and_then(|result| result.to::<Ref>().non_null());
        if let Some(outer) = thread.requests.last_mut().filter(|_| mirror.is_some() && open.asked_by.is_some()) {
            outer.outcome = RequestOutcome::Delegated;
        }
        let answer = self.events.answer(mirror.map_or(RequestOutcome::NotFound, |_| open.outcome), &open.places);
        let detail = Detail::Request { asked_by: open.asked_by, answer: Some(answer) };
        self.emit_named(open.name, mirror.map(|mirror| self.mirrored(mirror)), open.loader, detail, open.cause);
    }

    pub(super) fn note_places(&mut self, places: Vec<Place>) {
        if let Some(open) = self.thread_mut().requests.last_mut() {
            open.places.extend(places);
        }
    }

    pub(super) fn note_definition(&mut self, loader: LoaderId, name: Symbol) {
        if let Some(open) = self.thread_mut().requests.last_mut().filter(|open| open.name == name) {
            open.outcome = if open.loader == loader { RequestOutcome::Defined } else { RequestOutcome::Delegated };
        }
    }

    /// Why a class of this name is being loaded, and the loader that was asked first, if any was.
    pub(in crate::vm) fn load_cause(&self, name: Symbol) -> (Option<LoaderId>, Cause) {
        let first = self.thread().requests.iter().rev().take_while(|open| open.name == name).last();
        match (first, self.load_under_way(&name)) {
            (Some(open), _) => (Some(open.loader), open.cause),
            (None, Some(Activity::Load { loader, cause, .. })) => (Some(loader), cause),
            _ => (None, self.call_cause()),
        }
    }
}
