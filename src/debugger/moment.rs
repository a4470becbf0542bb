//! Moments: the places at which a run can stop, named so that any replay can find them again.
//!
//! A tick passes at each call, backward branch and throw, so within one no frame comes to an instruction twice.

use crate::classfile::PoolIndex;
use crate::vm::Vm;
use crate::vm::event::{Detail, Event, Kinds, Site};
use crate::vm::ids::{ClassId, ThreadId};
use crate::vm::linking::Resolution;
use crate::vm::threads::Origin;
use crate::vm::watch::{Scope, Stepping, Watch};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Moment {
    pub tick: u64,
    /// That of the last life-cycle event.
    pub seq: u64,
    pub(super) point: Point,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Point {
    Event(Event),
    /// Before it is executed.
    Instruction {
        thread: ThreadId,
        depth: u32,
        site: Site,
    },
    /// The thread has blocked, ended or given way, and no other has run yet.
    Turn(ThreadId),
    End,
    /// Stands for the `resolve` event of this entry.
    Resolved(ClassId, PoolIndex),
    /// Stands for the first instruction of this thread after it has started that one.
    Started {
        by: ThreadId,
        new: ThreadId,
    },
}

impl From<&Event> for Moment {
    fn from(event: &Event) -> Moment {
        Moment { tick: event.tick, seq: event.seq, point: Point::Event(*event) }
    }
}

impl Moment {
    pub(super) fn now(vm: &Vm, point: Point) -> Moment {
        Moment { tick: vm.tick, seq: vm.events.seq(), point }
    }

    pub(super) fn of_resolution(class: ClassId, Resolution { index, seq, tick, .. }: Resolution) -> Moment {
        Moment { tick, seq, point: Point::Resolved(class, index) }
    }

    pub(super) fn of_start(new: ThreadId, Origin { thread, seq, tick, .. }: Origin) -> Moment {
        Moment { tick, seq, point: Point::Started { by: thread, new } }
    }

    pub fn event(&self) -> Option<&Event> {
        if let Point::Event(event) = &self.point { Some(event) } else { None }
    }

    pub(super) fn thread(&self) -> Option<ThreadId> {
        match self.point {
            Point::Event(Event { thread, .. }) | Point::Instruction { thread, .. } | Point::Turn(thread) => {
                Some(thread)
            }
            Point::Started { by, .. } => Some(by),
            Point::End | Point::Resolved(..) => None,
        }
    }

    /// Adds what the VM must report, from the tick before on, for this moment to be met.
    pub(super) fn extend(&self, watch: &mut Watch) {
        match self.point {
            Point::Event(event) => {
                watch.events |= event.detail.kind();
                match event.detail {
                    Detail::Read { field, .. } | Detail::Write { field, .. } => watch.fields.push(field),
                    Detail::Invoke { .. } | Detail::Return { .. } | Detail::Resolve { .. } => watch.scope = Scope::All,
                    _ => {}
                }
            }
            Point::Instruction { site, .. } => watch.breakpoints.push(site),
            Point::Turn(_) => watch.turns = true,
            Point::End => {}
            Point::Resolved(..) => (watch.events, watch.scope) = (watch.events | Kinds::RESOLVE, Scope::All),
            Point::Started { by, .. } => {
                (watch.stepping, watch.turns) = (Some(Stepping { thread: by, scope: Scope::All, deepest: None }), true);
            }
        }
    }

    /// Whether this is the one at which the VM has just stopped.
    pub(super) fn is_met(&self, vm: &Vm, stop: &Moment) -> bool {
        match (self.point, stop.point) {
            _ if self.tick != stop.tick => false,
            (Point::Resolved(class, wanted), Point::Event(event)) => {
                event.class == Some(class) && matches!(event.detail, Detail::Resolve { index, .. } if index == wanted)
            }
            (Point::Started { by, new }, Point::Instruction { thread, .. } | Point::Turn(thread)) => {
                thread == by && new < vm.threads.next_idx()
            }
            _ => self == stop,
        }
    }
}
