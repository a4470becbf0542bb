//! The interpreter.
//!
//! A method is translated on its first call into operations on frame slots (`translate`). Each operation's handler
//! calls the next (`dispatch`, `handlers`). Whatever is unusual, an unresolved constant or an exception, ends the
//! chain, and safe code takes over (`slow`, `calls`).
//!
//! There are two forms of a method over one frame layout. The fast form folds loads, constants and stores into their
//! neighbours. The step form has a mark before each instruction. A frame can be moved from either to the other.

mod arithmetic;
mod call_site;
mod calls;
mod dispatch;
mod frames;
pub(super) mod graph;
mod handlers;
pub(super) mod intrinsics;
mod op;
mod pairs;
mod slow;
mod translate;
mod watchpoints;

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use self::call_site::CallSite;
pub(super) use self::frames::Layout;
use self::graph::At;
use self::op::Op;
pub(super) use self::op::{Frame, FrameFlags, OpAt};
use self::translate::Translation;
use crate::classfile::{PoolIndex, Span};
use crate::vm::Vm;
use crate::vm::event::Site;
use crate::vm::ids::{ClassId, MethodId};
use crate::vm::jdk::HIDDEN_ANNOTATIONS;
use crate::vm::linking::Dispatch;
use crate::vm::natives::Binding;
use crate::vm::pages::{Item, Ledger, Pages, Saved, Table, make_room, save_fields};

/// The operations of all methods.
#[derive(Clone)]
pub struct CodeStore {
    ops: Ops,
    /// One for each operation.
    positions: Table<OpIndex, Position>,
    forms: Table<FormId, Form>,
    catches: Table<CatchId, Catch>,
    /// Each switch's keys in order, with the distances to their targets.
    cases: Vec<(i32, i32)>,
    guarded: Vec<Guarded>,
    guarded_indices: FxHashMap<Guarded, u32>,
    natives: Vec<Binding>,
    layouts: FxHashMap<OpAt, Arc<Layout>>,
}

/// The fast path writes inline caches without telling anyone, so a checkpoint has to compare.
#[derive(Clone)]
struct Ops {
    all: Vec<Op>,
    pages: Pages<Op>,
}

index_vec::define_index_type! { struct OpIndex = u32; MAX_INDEX = u32::MAX as usize; }

index_vec::define_index_type! { struct CatchId = u32; MAX_INDEX = u32::MAX as usize; }
index_vec::define_index_type! {
    /// The first stands for a form that has not been made, and has no operations.
    struct FormId = u32; MAX_INDEX = u32::MAX as usize; DEFAULT = FormId::from_raw(0);
}

impl Item for Op {
    const PER_PAGE: usize = 128;
}

impl Item for Position {}

impl Item for Form {}

impl Item for Catch {}

impl Ops {
    fn save(&mut self, ledger: &Ledger) -> Saved<Ops> {
        self.pages.catch_up(&self.all, |_| false, ledger);
        let (length, shared) = (self.all.len(), self.pages.share(ledger));
        Box::new(move |ops| {
            let (pages, _) = &shared;
            ops.all.clear();
            make_room(&mut ops.all, length);
            pages.iter().for_each(|(_, page)| ops.all.extend_from_slice(page));
            ops.pages.clone_from(pages);
        })
    }
}

impl Deref for Ops {
    type Target = Vec<Op>;

    fn deref(&self) -> &Vec<Op> {
        &self.all
    }
}

impl DerefMut for Ops {
    fn deref_mut(&mut self) -> &mut Vec<Op> {
        &mut self.all
    }
}

/// A call whose receiver must implement an interface, where the way to its method does not show that.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Guarded {
    interface: ClassId,
    method: MethodId,
    dispatch: Dispatch,
}

/// What an operation stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Position {
    at: At,
    role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Role {
    /// The header.
    Entry,
    Intrinsic,
    /// Enters a synchronized method's monitor.
    Lock,
    Native,
    /// Of the step form: comes before an instruction.
    Mark,
    /// Puts this many folded loads where they belong.
    Moves(u8),
    /// The same for a constant.
    Constant,
    Instruction,
    Unlock,
    Return,
    /// The method cannot be run, for want of a body or of a sound one.
    Broken,
}

/// What has been made of a method's code.
#[derive(Default, Clone, Copy)]
pub struct Forms {
    /// The fast form's header, or the one that always traps.
    entry: OpAt,
    fast: FormId,
    step: FormId,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
enum Mode {
    #[default]
    Fast,
    Step,
}

#[derive(Default, Clone, Copy)]
struct Form {
    mode: Mode,
    header: OpAt,
    length: u32,
    /// In slots.
    frame_size: u32,
    /// The slot of the operand stack's bottom. A synchronized method's monitor is in the one before.
    stack: u16,
    /// Where its rows start and end in `CodeStore::catches`.
    catches: (u32, u32),
    bytecode: Span,
}

/// A row of the exception table, for one copy of the code.
#[derive(Clone, Copy)]
struct Catch {
    copy: u16,
    start: u16,
    end: u16,
    handler: u16,
    catch_type: PoolIndex,
    /// Counted from the header.
    target: u32,
}

impl CodeStore {
    pub fn new() -> CodeStore {
        CodeStore {
            ops: Ops { all: vec![Op::trap()], pages: Pages::default() },
            positions: index_vec::index_vec![Position { at: At::START, role: Role::Entry }].into(),
            forms: index_vec::index_vec![Form::default()].into(),
            catches: Table::default(),
            cases: Vec::new(),
            guarded: Vec::new(),
            guarded_indices: FxHashMap::default(),
            natives: Vec::new(),
            layouts: FxHashMap::default(),
        }
    }

    pub(super) fn save(&mut self, ledger: &Ledger) -> Saved<CodeStore> {
        save_fields!(self, ledger, CodeStore { cloned: cases guarded guarded_indices natives layouts; saved: ops positions forms catches; })
    }

    /// `None` for a procedure's frame.
    #[inline]
    pub fn site(&self, frame: &Frame) -> Option<Site> {
        (!frame.is_procedure()).then(|| Site { method: frame.method, offset: self.position(frame.op).at.offset })
    }

    /// The fast form and the step form.
    fn both_forms(&self, forms: Forms) -> [&Form; 2] {
        [&self.forms[forms.fast], &self.forms[forms.step]]
    }

    #[inline]
    fn position(&self, op: OpAt) -> Position {
        self.positions.raw[op.index()]
    }
}

impl Form {
    fn ops(&self) -> impl Iterator<Item = OpAt> + use<> {
        let header = self.header;
        (0..self.length as usize).map(move |count| header.plus(count))
    }

    fn holds(&self, op: OpAt) -> bool {
        (self.header.index()..self.header.index() + self.length as usize).contains(&op.index())
    }
}

impl Vm {
    /// Translates the method if need be.
    fn form(&mut self, method: MethodId, mode: Mode) -> Form {
        let forms = self.methods[method].forms;
        let id = if mode == Mode::Fast { forms.fast } else { forms.step };
        if id == FormId::default() { self.make_form(method, mode) } else { self.code.forms[id] }
    }

    fn make_form(&mut self, method: MethodId, mode: Mode) -> Form {
        let Translation { ops, positions, cases, catches, frame_size, stack, bytecode, .. } =
            self.translate(method, mode, None);
        let code = &mut self.code;
        let (header, first_catch) = (OpAt::new(code.ops.len()), code.catches.len() as u32);
        make_room(&mut code.ops, ops.len());
        code.ops.extend_from_slice(&ops);
        code.positions.extend(positions);
        code.cases.extend(cases);
        code.catches.extend(catches);
        let catches = (first_catch, code.catches.len() as u32);
        let form = Form { mode, header, length: ops.len() as u32, frame_size, stack, catches, bytecode };
        let (id, forms) = (code.forms.push(form), &mut self.methods[method].forms);
        if mode == Mode::Fast {
            (forms.entry, forms.fast) = (header, id);
            self.methods[method].is_hidden = self.has_vm_annotation(method, &HIDDEN_ANNOTATIONS);
            self.set_trap(method);
        } else {
            forms.step = id;
        }
        form
    }

    fn fast_form(&self, method: MethodId) -> &Form {
        &self.code.forms[self.methods[method].forms.fast]
    }

    /// The form that a Java frame is in.
    fn form_of(&self, frame: &Frame) -> &Form {
        let [fast, step] = self.code.both_forms(self.methods[frame.method].forms);
        if fast.holds(frame.op) { fast } else { step }
    }

    fn set_trap(&mut self, method: MethodId) {
        let Form { header, length, frame_size, .. } = *self.fast_form(method);
        if length != 0 {
            self.code.ops[header.index()] = Op::header(method, (!self.is_trapped(method)).then_some(frame_size));
        }
    }

    pub(super) fn set_traps(&mut self) {
        for id in self.code.forms.indices().skip(1) {
            let form = &self.code.forms[id];
            if form.mode == Mode::Fast {
                self.set_trap(MethodId::from_raw(self.code.ops[form.header.index()].x));
            }
        }
    }

    pub(super) fn opcode_at(&self, site: Site) -> Option<u8> {
        self.bytecode(site.method).get(usize::from(site.offset)).copied()
    }

    /// Empty until the method has been called.
    pub(super) fn bytecode(&self, method: MethodId) -> &[u8] {
        self.owner(method).file.slice(self.fast_form(method).bytecode)
    }
}
