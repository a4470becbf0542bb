//! A method's control flow, with the depth of the operand stack at each instruction. It loads nothing, and refuses
//! only code that could not be run safely, so it serves for methods that were never verified.
//!
//! Each `jsr` gets a *copy* of the code to go on in, so a `ret` is a plain jump, and offsets stay as they were.

use rustc_hash::FxHashMap;

use crate::classfile::attribute::Handler;
use crate::classfile::descriptor::{self, Kind};
use crate::classfile::instruction::{Instruction, Operation};
use crate::classfile::{ClassFile, Code, PoolIndex};
use crate::vm::linking::literal;
use crate::vm::value::Slot;

/// Bounds what nested subroutines can make of a small method.
const MOST_POINTS: usize = 1 << 24;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct At {
    pub copy: u16,
    pub offset: u16,
}

impl At {
    pub const START: At = At { copy: 0, offset: 0 };
}

/// Why the code cannot be run.
pub type Flaw = &'static str;

#[derive(Default, Clone, Copy)]
pub struct Point {
    /// `None` where no instruction is reached.
    pub depth: Option<u16>,
    /// Reached by a jump or an exception.
    pub is_target: bool,
    pub effect: Option<Effect>,
}

/// A copy of the code other than the first.
#[derive(Clone, Copy)]
struct Subroutine {
    jsr: At,
    returns_to: u16,
    /// Where it puts its return address.
    local: Option<u16>,
}

pub struct Graph<'a> {
    pub file: &'a ClassFile,
    pub code: Code<'a>,
    pub deepest: u16,
    subroutines: Vec<Subroutine>,
    points: Vec<Point>,
}

/// What an instruction does to the operand stack. Those that shuffle it take their slots and give them back.
#[derive(Clone, Copy)]
pub struct Effect {
    pub pops: u16,
    pub pushes: Kind,
}

impl<'a> Graph<'a> {
    pub fn new(file: &'a ClassFile, code: Code<'a>) -> Result<Graph<'a>, Flaw> {
        if code.bytes.len() > usize::from(u16::MAX) {
            return Err("the code is too long");
        }
        let points = vec![Point::default(); code.bytes.len()];
        let mut graph = Graph { file, code, deepest: 0, subroutines: Vec::new(), points };
        let mut work = Vec::with_capacity(16);
        graph.reach(At::START, 0, false, &mut work)?;
        while let Some(at) = work.pop() {
            graph.visit(at, &mut work)?;
        }
        Ok(graph)
    }

    fn visit(&mut self, at: At, work: &mut Vec<At>) -> Result<(), Flaw> {
        let instruction = self.instruction(at)?;
        let operation = instruction.operation;
        let before = self.point(at).depth.unwrap_or_default();
        let (index, effect @ Effect { pops, pushes }) = (self.index(at), self.effect(&operation)?);
        self.points[index].effect = Some(effect);
        let gain = match operation {
            Operation::Dup { slots, .. } => pops + u16::from(slots),
            Operation::Swap => pops,
            _ => pushes.slots(),
        };
        let after =
            before.checked_sub(pops).and_then(|left| left.checked_add(gain)).ok_or("the operand stack underflows")?;
        let locals_end = match operation {
            Operation::Load(kind, local) | Operation::Store(kind, local) => u32::from(local) + u32::from(kind.slots()),
            Operation::Increment(local, _) | Operation::Ret(local) => u32::from(local) + 1,
            _ => 0,
        };
        if locals_end > self.code.max_locals.into() {
            return Err("a local variable is out of range");
        }
        for index in 0..self.code.handlers.len() {
            if let Some(handler) = self.handler_for(at, &self.code.handlers[index]) {
                self.reach(handler, 1, true, work)?;
            }
        }
        if let Operation::Jsr(target) = operation {
            self.add_subroutine(at, instruction.next, target)?;
        }
        match operation {
            Operation::If(.., target) | Operation::IfCompare(.., target) => {
                self.reach(self.within(at.copy, target)?, after, true, work)?
            }
            Operation::Goto(target) => self.reach(self.within(at.copy, target)?, after, true, work)?,
            Operation::Return(_) | Operation::Throw => {}
            _ if operation.falls_through() => {}
            _ => self
                .targets(at, &operation)
                .into_iter()
                .try_for_each(|target| self.reach(target?, after, true, work))?,
        }
        if operation.falls_through() {
            self.reach(self.within(at.copy, instruction.next)?, after, false, work)?;
        }
        Ok(())
    }

    #[inline]
    fn reach(&mut self, at: At, depth: u16, is_target: bool, work: &mut Vec<At>) -> Result<(), Flaw> {
        let index = self.index(self.within(at.copy, at.offset.into())?);
        let point = &mut self.points[index];
        point.is_target |= is_target;
        self.deepest = self.deepest.max(depth);
        match point.depth.replace(depth) {
            None => work.push(at),
            Some(known) if known != depth => return Err("the operand stack's depth differs between paths"),
            Some(_) => {}
        }
        Ok(())
    }

    #[inline]
    fn within(&self, copy: u16, offset: u32) -> Result<At, Flaw> {
        ((offset as usize) < self.code.bytes.len())
            .then_some(At { copy, offset: offset as u16 })
            .ok_or("control leaves the code")
    }

    #[inline]
    pub fn index(&self, at: At) -> usize {
        usize::from(at.copy) * self.code.bytes.len() + usize::from(at.offset)
    }

    #[inline]
    pub fn point(&self, at: At) -> Point {
        self.points[self.index(at)]
    }

    pub fn copies(&self) -> u16 {
        self.subroutines.len() as u16 + 1
    }

    #[inline(always)]
    pub fn instruction(&self, at: At) -> Result<Instruction<'a>, Flaw> {
        Instruction::decode(self.code.bytes, at.offset.into()).map_err(|_| "an instruction is malformed")
    }

    /// The subroutines that this copy is in, innermost first.
    fn nesting(&self, copy: u16) -> impl Iterator<Item = Subroutine> + Clone {
        let of = |copy: u16| Some(self.subroutines[usize::from(copy.checked_sub(1)?)]);
        std::iter::successors(of(copy), move |inner| of(inner.jsr.copy))
    }

    /// A subroutine that was left by a `goto` may be called again, and is then not inside itself.
    fn caller(&self, jsr: At) -> At {
        self.nesting(jsr.copy).map(|subroutine| subroutine.jsr).find(|outer| outer.offset == jsr.offset).unwrap_or(jsr)
    }

    fn copy_for(&self, jsr: At) -> Option<u16> {
        let caller = self.caller(jsr);
        self.subroutines.iter().position(|subroutine| subroutine.jsr == caller).map(|index| index as u16 + 1)
    }

    fn add_subroutine(&mut self, jsr: At, next: u32, target: u32) -> Result<(), Flaw> {
        if self.copy_for(jsr).is_none() {
            if self.points.len() > MOST_POINTS || self.copies() == u16::MAX {
                return Err("subroutines are nested too deeply");
            }
            let first = self.instruction(self.within(0, target)?)?.operation;
            let local = if let Operation::Store(_, local) = first { Some(local) } else { None };
            self.subroutines.push(Subroutine { jsr, returns_to: next as u16, local });
            self.points.resize(self.points.len() + self.code.bytes.len(), Point::default());
        }
        Ok(())
    }

    /// Where an instruction can jump to, a switch's default first.
    #[inline]
    pub fn targets(&self, at: At, operation: &Operation) -> Vec<Result<At, Flaw>> {
        match *operation {
            Operation::Jsr(target) => vec![self.within(self.copy_for(at).unwrap_or(at.copy), target)],
            Operation::Ret(local) => {
                let mut nesting = self.nesting(at.copy);
                let left = nesting.clone().find(|subroutine| subroutine.local == Some(local)).or(nesting.next());
                let target = left.map(|subroutine| self.within(subroutine.jsr.copy, subroutine.returns_to.into()));
                vec![target.unwrap_or(Err("there is a ret outside any subroutine"))]
            }
            _ => operation.targets().map(|target| self.within(at.copy, target)).collect(),
        }
    }

    /// A handler that also covers a subroutine's call lies outside that subroutine.
    pub fn handler_in(&self, copy: u16, handler: &Handler) -> At {
        let left = self.nesting(copy).take_while(|subroutine| handler.covers(subroutine.jsr.offset.into())).last();
        At { copy: left.map_or(copy, |subroutine| subroutine.jsr.copy), offset: handler.target }
    }

    #[inline]
    fn handler_for(&self, at: At, handler: &Handler) -> Option<At> {
        handler.covers(at.offset.into()).then(|| self.handler_in(at.copy, handler))
    }

    #[inline(always)]
    fn effect(&self, operation: &Operation) -> Result<Effect, Flaw> {
        use Kind::{Int, Reference, Void};
        use Operation as O;
        let descriptor =
            |index| self.file.pool.descriptor(index).map_err(|_| "an instruction names the wrong kind of constant");
        let field = |index| descriptor(index).map(|descriptor| Kind::of(&descriptor));
        let (pops, pushes) = match *operation {
            O::Nop | O::Increment(..) | O::Goto(_) | O::Ret(_) => (0, Void),
            O::Null | O::New(_) => (0, Reference),
            O::Int(_) | O::Jsr(_) => (0, Int),
            O::Long(_) => (0, Kind::Long),
            O::Float(_) => (0, Kind::Float),
            O::Double(_) => (0, Kind::Double),
            O::Ldc(index) | O::Ldc2(index) => {
                (0, self.literal(index).map_or_else(|| field(index).unwrap_or(Reference), |(kind, _)| kind))
            }
            O::Load(kind, _) => (0, kind),
            O::Store(kind, _) | O::Return(kind) => (kind.slots(), Void),
            O::ArrayLoad(kind) => (2, kind),
            O::ArrayStore(kind) => (2 + kind.slots(), Void),
            O::Pop(slots) => (slots.into(), Void),
            O::Dup { slots, under } => ((slots + under).into(), Void),
            O::Swap | O::IfCompare(..) => (2, Void),
            O::Binary(kind, arithmetic) => (kind.slots() + arithmetic.right_kind(kind).slots(), kind),
            O::Negate(kind) => (kind.slots(), kind),
            O::Convert { from, to } => (from.slots(), to),
            O::Compare { kind, .. } => (2 * kind.slots(), Int),
            O::If(..) | O::Switch(_) | O::Throw | O::MonitorEnter | O::MonitorExit => (1, Void),
            O::GetStatic(index) => (0, field(index)?),
            O::PutStatic(index) => (field(index)?.slots(), Void),
            O::GetField(index) => (1, field(index)?),
            O::PutField(index) => (1 + field(index)?.slots(), Void),
            O::Invoke(kind, index) => {
                let (slots, result) = descriptor::shape(&descriptor(index)?);
                (
                    u16::try_from(slots + u32::from(kind.has_receiver()))
                        .map_err(|_| "a call has too many arguments")?,
                    result,
                )
            }
            O::NewArray(_) | O::NewReferenceArray(_) | O::CheckCast(_) => (1, Reference),
            O::NewMultiArray(_, dimensions) => (dimensions.into(), Reference),
            O::ArrayLength | O::InstanceOf(_) => (1, Int),
        };
        Ok(Effect { pops, pushes })
    }

    /// A number in the pool, with its bits.
    pub fn literal(&self, index: PoolIndex) -> Option<(Kind, Slot)> {
        literal(self.file.pool.get(index)?)
    }

    /// What is known of each local, and then of each operand, before an instruction. Paths that disagree give `None`.
    ///
    /// `produce` describes a result, and `store` a local that is given such a value.
    pub fn trace<T: Copy + Eq>(
        &self,
        wanted: At,
        mut locals: Vec<Option<T>>,
        produce: impl Fn(&Instruction, Kind) -> Option<T>,
        store: impl Fn(Option<T>) -> Option<T>,
        caught: Option<T>,
    ) -> Option<Vec<Option<T>>> {
        let stack = usize::from(self.code.max_locals);
        locals.resize(stack, None);
        let (mut states, mut work) = (FxHashMap::from_iter([(At::START, locals)]), vec![At::START]);
        let mut found = None;
        while let Some(mut at) = work.pop() {
            let mut state = states[&at].clone();
            let mut flow_to = |target: At, head: &[Option<T>], tail: &[Option<T>]| {
                let Some(known) = states.get_mut(&target) else {
                    states.insert(target, [head, tail].concat());
                    return work.push(target);
                };
                let differing =
                    known.iter_mut().zip(head.iter().chain(tail)).filter(|(old, new)| old.is_some() && old != new);
                if differing.map(|(old, _)| *old = None).count() > 0 {
                    work.push(target);
                }
            };
            loop {
                if at == wanted {
                    found = Some(state.clone());
                }
                for handler in self.code.handlers.iter().filter_map(|handler| self.handler_for(at, handler)) {
                    flow_to(handler, &state[..stack], &[caught]);
                }
                let instruction = self.instruction(at).ok()?;
                let Effect { pops, pushes } = self.point(at).effect?;
                let first = state.len() - usize::from(pops);
                match instruction.operation {
                    Operation::Dup { slots, .. } => {
                        state.extend_from_within(state.len() - usize::from(slots)..);
                        state[first..].rotate_right(slots.into());
                    }
                    Operation::Swap => state[first..].reverse(),
                    Operation::CheckCast(_) => {}
                    Operation::Store(kind, local) => {
                        let local = usize::from(local);
                        state[local..local + usize::from(kind.slots())].fill(None);
                        state[local] = store(state[first]);
                        state.truncate(first);
                    }
                    _ => {
                        state.truncate(first);
                        state.extend([produce(&instruction, pushes), None].into_iter().take(pushes.slots().into()));
                    }
                }
                for target in self.targets(at, &instruction.operation) {
                    flow_to(target.ok()?, &state, &[]);
                }
                if !instruction.operation.falls_through() {
                    break;
                }
                at.offset = instruction.next as u16;
                if self.point(at).is_target {
                    flow_to(at, &state, &[]);
                    break;
                }
            }
        }
        found
    }
}
