//! Events: all that the VM tells anyone. They are made of ids, and text is made only when somebody looks.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use crate::classfile::instruction::InvokeKind;
use crate::classfile::{PoolIndex, Symbol};
use crate::vm::Vm;
use crate::vm::clue::Clue;
use crate::vm::ids::{ClassId, FieldId, LoaderId, MethodId, StackId, ThreadId};
use crate::vm::init::Step;
use crate::vm::interpreter::OpAt;
use crate::vm::linking::{Dispatch, Entry};
use crate::vm::pages::{Ledger, Saved, Table, save_fields};
use crate::vm::value::Slot;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Event {
    /// Counts life-cycle events from 1, whether or not anyone listens. The others carry the last one.
    pub seq: u64,
    pub tick: u64,
    pub thread: ThreadId,
    /// The name of the class concerned, in internal form.
    pub name: Symbol,
    /// `None` for a request that has found no class, or none yet.
    pub class: Option<ClassId>,
    /// The class's defining loader; for a request the loader asked; for a new loader itself.
    pub loader: LoaderId,
    pub detail: Detail,
    pub cause: Cause,
    /// How many frames the thread had, procedures included.
    pub depth: u32,
    /// The thread's Java frames, for life-cycle events and `throw`.
    pub stack: Option<StackId>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Detail {
    /// `asked_by` is `None` if it was the VM or the program, and not another loader. `answer` is `None` on the way in.
    Request {
        asked_by: Option<LoaderId>,
        answer: Option<Answer>,
    },
    Load {
        initiator: LoaderId,
        refused: bool,
    },
    Link(Phase),
    /// `target` is `Entry::Failed` or `Entry::Unresolved` if it failed. Objects in it may be gone by now.
    Resolve {
        index: PoolIndex,
        target: Entry,
    },
    Init(Step),
    /// `kind` is `None` for a call that the VM itself makes.
    Invoke {
        method: MethodId,
        kind: Option<InvokeKind>,
        dispatch: Dispatch,
    },
    /// `abrupt` if an exception ended the call.
    Return {
        method: MethodId,
        abrupt: bool,
    },
    Loader {
        parent: LoaderId,
    },
    Unload,
    /// The event's class is that of the method which throws or catches.
    Throw {
        exception: ClassId,
    },
    Catch {
        exception: ClassId,
    },
    Read {
        field: FieldId,
        value: Observed,
    },
    Write {
        field: FieldId,
        value: Observed,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Answer {
    pub outcome: RequestOutcome,
    /// For `Events::places`.
    places: (u32, u32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RequestOutcome {
    Cached,
    Delegated,
    Defined,
    NotFound,
}

/// A folder, jar or module in which a loader looked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub location: Symbol,
    pub found: bool,
    /// JDK 8's `meta-index` says that the jar has no such package, so it was not opened.
    pub is_skipped: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Verify,
    Prepare,
    Tables,
}

/// A value as it was at the time: the object itself may change or be collected.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Observed {
    /// Of the field's kind.
    Primitive(Slot),
    Null,
    /// Cut short if it is long.
    String(Symbol),
    Object {
        class: ClassId,
        identity: i32,
    },
}

/// What made something happen, and where.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cause {
    pub trigger: Trigger,
    pub site: Option<Site>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trigger {
    /// The VM needs it for its own work: booting, or an exception that it throws.
    Vm,
    MainClass,
    /// The instruction with this opcode.
    Instruction(u8),
    /// Superclass of the class with this name.
    Superclass(Symbol),
    Superinterface(Symbol),
    /// A superinterface, of the class with this name, that declares default methods.
    DefaultMethods(Symbol),
    /// Needed to verify this method.
    Verifying(MethodId),
    /// Named by an exception handler.
    CatchType,
    /// The nest host of this class.
    NestHost(ClassId),
    /// A call to this method of the JDK: `Class.forName`, `Field.get`, `ClassLoader.loadClass` and their kin.
    Call(MethodId),
    /// A method handle or a var handle was invoked.
    MethodHandle,
    /// A collection found that nothing reaches it.
    Collection,
}

/// An instruction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Site {
    pub method: MethodId,
    pub offset: u16,
}

bitflags::bitflags! {
    /// Kinds of event.
    #[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
    pub struct Kinds: u16 {
        const REQUEST = 1;
        const LOAD = 1 << 1;
        const LINK = 1 << 2;
        const RESOLVE = 1 << 3;
        const INIT = 1 << 4;
        const INVOKE = 1 << 5;
        const RETURN = 1 << 6;
        const LOADER = 1 << 7;
        const UNLOAD = 1 << 8;
        const THROW = 1 << 9;
        const CATCH = 1 << 10;
        const READ = 1 << 11;
        const WRITE = 1 << 12;
    }
}

impl Kinds {
    pub const LIFE_CYCLE: Kinds = Kinds::REQUEST
        .union(Kinds::LOAD)
        .union(Kinds::LINK)
        .union(Kinds::INIT)
        .union(Kinds::LOADER)
        .union(Kinds::UNLOAD);
}

impl Detail {
    #[inline]
    pub fn kind(&self) -> Kinds {
        match self {
            Detail::Request { .. } => Kinds::REQUEST,
            Detail::Load { .. } => Kinds::LOAD,
            Detail::Link(_) => Kinds::LINK,
            Detail::Resolve { .. } => Kinds::RESOLVE,
            Detail::Init(_) => Kinds::INIT,
            Detail::Invoke { .. } => Kinds::INVOKE,
            Detail::Return { .. } => Kinds::RETURN,
            Detail::Loader { .. } => Kinds::LOADER,
            Detail::Unload => Kinds::UNLOAD,
            Detail::Throw { .. } => Kinds::THROW,
            Detail::Catch { .. } => Kinds::CATCH,
            Detail::Read { .. } => Kinds::READ,
            Detail::Write { .. } => Kinds::WRITE,
        }
    }
}

/// Events not yet taken, and the tables that all events refer to.
#[derive(Default, Clone)]
pub struct Events {
    pub(crate) wanted: Kinds,
    pub(crate) pending: Vec<Event>,
    pub(super) clues: Vec<Clue>,
    seq: u64,
    /// Shared with clones and checkpoints, as it depends on what was watched and an id must mean the same to all.
    stacks: Arc<Mutex<Stacks>>,
    /// For each frame of the stack interned last, where it was and the stack up to it. The next mostly starts the same way.
    last_stack: Vec<(OpAt, Option<StackId>)>,
    places: Table<PlaceId, Place>,
}

#[derive(Default)]
struct Stacks {
    /// Each is a frame on top of another stack.
    frames: IndexVec<StackId, (Site, Option<StackId>)>,
    ids: FxHashMap<(Site, Option<StackId>), StackId>,
}

index_vec::define_index_type! { struct PlaceId = u32; MAX_INDEX = u32::MAX as usize; }

impl Events {
    /// That of the last life-cycle event.
    pub fn seq(&self) -> u64 {
        self.seq
    }

    /// Innermost first.
    pub fn stack(&self, stack: Option<StackId>) -> std::vec::IntoIter<Site> {
        let stacks = self.stacks();
        let frames = std::iter::successors(stack, |&id| stacks.frames[id].1);
        Vec::from_iter(frames.map(|id| stacks.frames[id].0)).into_iter()
    }

    fn stacks(&self) -> MutexGuard<'_, Stacks> {
        self.stacks.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn save(&mut self, ledger: &Ledger) -> Saved<Events> {
        save_fields!(self, ledger, Events { cloned: wanted pending clues seq stacks last_stack; saved: places; })
    }

    pub fn places(&self, answer: Answer) -> &[Place] {
        &self.places.raw[Range { start: answer.places.0 as usize, end: answer.places.1 as usize }]
    }

    pub(crate) fn answer(&mut self, outcome: RequestOutcome, places: &[Place]) -> Answer {
        let start = self.places.len() as u32;
        self.places.extend(places.iter().copied());
        Answer { outcome, places: (start, self.places.len() as u32) }
    }
}

impl Stacks {
    fn on_top(&mut self, caller: Option<StackId>, site: Site) -> StackId {
        *self.ids.entry((site, caller)).or_insert_with(|| self.frames.push((site, caller)))
    }
}

impl Vm {
    #[inline]
    pub(crate) fn wants(&self, kinds: Kinds) -> bool {
        self.events.wanted.intersects(kinds)
    }

    pub(super) fn intern_stack(&self, thread: ThreadId) -> Option<StackId> {
        let mut stacks = self.events.stacks();
        let sites = self.threads[thread].frames.iter().filter_map(|frame| self.code.site(frame));
        sites.fold(None, |caller, site| Some(stacks.on_top(caller, site)))
    }

    /// As `intern_stack` for the current thread, but only looking at the frames that have changed.
    fn intern_current_stack(&mut self) -> Option<StackId> {
        let (frames, mut last) = (&self.threads[self.current].frames, std::mem::take(&mut self.events.last_stack));
        last.truncate(last.iter().zip(frames).take_while(|((op, _), frame)| *op == frame.place()).count());
        let (mut stacks, mut stack) = (self.events.stacks(), last.last().and_then(|&(_, stack)| stack));
        for frame in &frames[last.len()..] {
            stack = self.code.site(frame).map(|site| stacks.on_top(stack, site)).or(stack);
            last.push((frame.place(), stack));
        }
        drop(stacks);
        self.events.last_stack = last;
        stack
    }

    pub(crate) fn emit(&mut self, class: ClassId, detail: Detail, cause: Cause) {
        let subject = &self.classes[class];
        self.emit_named(subject.name, Some(class), subject.loader, detail, cause);
    }

    pub(crate) fn emit_named(
        &mut self,
        name: Symbol,
        class: Option<ClassId>,
        loader: LoaderId,
        detail: Detail,
        cause: Cause,
    ) {
        let kind = detail.kind();
        self.events.seq += u64::from(Kinds::LIFE_CYCLE.contains(kind));
        if !self.wants(kind) {
            return;
        }
        let stack = (Kinds::LIFE_CYCLE | Kinds::THROW).contains(kind).then(|| self.intern_current_stack()).flatten();
        let (seq, tick, thread, depth) = (self.events.seq, self.tick, self.current, self.thread().depth());
        self.events.pending.push(Event { seq, tick, thread, name, class, loader, detail, cause, depth, stack });
    }
}
