//! From bytecode to operations. The operand stack's depth is known everywhere, so its entries are slots too.
//!
//! A load or a constant is only noted, and the instruction that takes it reads the local itself. A result that is
//! stored at once is written straight to the local. The step form is the same with nothing put off.

use super::arithmetic::{self, Branch, Right};
use super::dispatch::Handler;
use super::graph::{At, Effect, Flaw, Graph};
use super::handlers::{self, NO_CLASS};
use super::op::{MOST_MOVES, Op, distance};
use super::{Catch, Mode, Position, Role, intrinsics};
use crate::classfile::descriptor::Kind;
use crate::classfile::instruction::{Arithmetic, Condition, Instruction, Operation, Switch};
use crate::classfile::{Access, Span};
use crate::vm::Vm;
use crate::vm::ids::{ClassId, MethodId};
use crate::vm::value::Slot;

/// Above the operand stack: for an appendix, a swap or a native's result.
const SPARE_SLOTS: u32 = 2;

/// Where an operand's value is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    InPlace,
    /// In a local, or lower on the stack.
    Slot(u16),
    Constant(Slot),
    /// The second slot of a long or a double, which holds nothing.
    Half,
}

#[derive(Default)]
pub(super) struct Translation {
    pub ops: Vec<Op>,
    pub positions: Vec<Position>,
    pub cases: Vec<(i32, i32)>,
    pub catches: Vec<Catch>,
    pub frame_size: u32,
    pub stack: u16,
    pub bytecode: Span,
    /// The operands before the instruction that was asked about.
    pub operands: Vec<Source>,
    pub flaw: Option<Flaw>,
}

/// An int comparison that starts a block, which the end of its loop can do for itself.
#[derive(Clone, Copy)]
struct Test {
    op: usize,
    kind: Kind,
    condition: Condition,
    right: Right,
}

struct Translator {
    mode: Mode,
    out: Translation,
    at: At,
    result: Kind,
    is_synchronized: bool,
    is_root_constructor: bool,
    operands: Vec<Source>,
    /// The first operation of the current block: none before it may be changed.
    block: usize,
    /// By `Graph::index`.
    starts: Vec<u32>,
    /// An operation, its case if it is a switch's, and the target.
    jumps: Vec<(usize, Option<usize>, At)>,
    tests: Vec<Test>,
    first_case: usize,
    boolean_array: ClassId,
}

impl Vm {
    pub(super) fn translate(&self, id: MethodId, mode: Mode, asked_about: Option<At>) -> Translation {
        let method = &self.methods[id];
        let mut translator = Translator {
            mode,
            out: Translation::default(),
            at: At::START,
            result: method.result_kind(),
            is_synchronized: method.flags.contains(Access::SYNCHRONIZED),
            is_root_constructor: self.is_root_constructor(id),
            operands: Vec::new(),
            block: 0,
            starts: Vec::new(),
            jumps: Vec::new(),
            tests: Vec::new(),
            first_case: self.code.cases.len(),
            boolean_array: self.known.boolean_array,
        };
        if let Err(flaw) = translator.method(self, id, asked_about) {
            translator.out = Translation {
                flaw: Some(flaw),
                frame_size: method.argument_slots() + SPARE_SLOTS,
                ..Translation::default()
            };
            translator.at = At::START;
            translator.emit(Role::Entry, Op::trap());
            translator.emit(Role::Broken, Op::new(handlers::slow()));
        }
        translator.out.ops[0] = Op::header(id, Some(translator.out.frame_size));
        translator.out
    }
}

impl Translator {
    fn method(&mut self, vm: &Vm, id: MethodId, asked_about: Option<At>) -> Result<(), Flaw> {
        let (method, class) = (&vm.methods[id], vm.owner(id));
        let code = vm.code(id).filter(|_| !method.is_native());
        self.out.bytecode = code.as_ref().map(|code| code.span).unwrap_or_default();
        let graph = code.map(|code| Graph::new(&class.file, code)).transpose()?;
        let locals = method.argument_slots().max(graph.as_ref().map_or(0, |graph| graph.code.max_locals.into()));
        let stack = locals + u32::from(self.is_synchronized);
        self.out.frame_size = stack + graph.as_ref().map_or(0, |graph| graph.deepest.into()) + SPARE_SLOTS;
        u16::try_from(self.out.frame_size).map_err(|_| "the frame is too large")?;
        let stack = stack as u16;
        self.out.stack = stack;

        self.emit(Role::Entry, Op::trap());
        if let Some(intrinsic) = intrinsics::find(vm, id) {
            self.emit(Role::Intrinsic, Op { a: stack, y: distance(0, 2) as u32, ..Op::new(intrinsic.in_frame) });
            self.emit(Role::Intrinsic, Op { b: stack, ..Op::new(handlers::leave(self.result)) });
        }
        if self.is_synchronized {
            let mirror = Op::new(handlers::constant(handlers::next)).with_constant(class.mirror.into());
            self.emit(
                Role::Entry,
                Op {
                    a: stack - 1,
                    ..if method.is_static() { mirror } else { Op::new(handlers::moves(1, handlers::next)) }
                },
            );
            self.emit(Role::Lock, Op { b: stack - 1, ..Op::new(handlers::monitor_enter()) });
        }
        match graph {
            Some(graph) => self.body(&graph, asked_about),
            None if method.is_native() => {
                self.emit(Role::Native, Op { a: stack, ..Op::new(handlers::slow()) });
                self.leave(stack);
                Ok(())
            }
            None => Err("the method has no code"),
        }
    }

    fn body(&mut self, graph: &Graph, asked_about: Option<At>) -> Result<(), Flaw> {
        let length = graph.code.bytes.len();
        self.starts = vec![0; usize::from(graph.copies()) * length];
        self.out.ops.reserve(length / 2);
        self.out.positions.reserve(length / 2);
        for copy in 0..graph.copies() {
            let mut offset = 0;
            while offset < length {
                let at = At { copy, offset: offset as u16 };
                offset += 1;
                let point = graph.point(at);
                let Some(depth) = point.depth else { continue };
                if point.is_target {
                    self.flush_from(0);
                    self.operands = vec![Source::InPlace; depth.into()];
                    self.block = self.out.ops.len();
                    self.starts[graph.index(at)] = self.block as u32;
                }
                if asked_about == Some(at) {
                    self.out.operands = self.operands.clone();
                }
                self.at = at;
                let instruction = graph.instruction(at)?;
                if (offset..instruction.next as usize)
                    .any(|offset| graph.point(At { copy, offset: offset as u16 }).depth.is_some())
                {
                    return Err("a jump lands inside an instruction");
                }
                offset = self.step(graph, &instruction)? as usize;
            }
        }
        self.connect(graph);
        Ok(())
    }

    /// Gives the offset of the first instruction that is left.
    fn step(&mut self, graph: &Graph, instruction: &Instruction) -> Result<u32, Flaw> {
        if self.mode == Mode::Fast {
            return self.instruction(graph, instruction);
        }
        self.emit(Role::Mark, Op::new(handlers::slow()));
        let before = self.out.ops.len();
        self.block = before;
        let next = self.instruction(graph, instruction)?;
        self.flush_from(0);
        if self.out.ops.len() == before {
            self.emit(Role::Instruction, Op::new(handlers::nothing()));
        }
        for position in &mut self.out.positions[before..] {
            if matches!(position.role, Role::Moves(_) | Role::Constant) {
                position.role = Role::Instruction;
            }
        }
        Ok(next)
    }

    fn instruction(&mut self, graph: &Graph, instruction: &Instruction) -> Result<u32, Flaw> {
        use Operation as O;
        let Effect { pops, pushes } = graph.point(self.at).effect.ok_or("the instruction is never reached")?;
        let first = self.operands.len().checked_sub(pops.into()).ok_or("the operand stack underflows")?;
        let mut next = instruction.next;
        let slow = Op::new(handlers::slow());
        let with = |handler: Handler| Op::new(handler);
        let op = match instruction.operation {
            O::Nop | O::Pop(_) => None,
            O::Null => return Ok(self.note(pushes, Source::Constant(Slot(0)), next)),
            O::Int(value) => return Ok(self.note(pushes, Source::Constant(value.into()), next)),
            O::Long(value) => return Ok(self.note(pushes, Source::Constant(value.into()), next)),
            O::Float(value) => return Ok(self.note(pushes, Source::Constant(value.into()), next)),
            O::Double(value) => return Ok(self.note(pushes, Source::Constant(value.into()), next)),
            O::Ldc(index) | O::Ldc2(index) => match graph.literal(index) {
                Some((_, value)) => return Ok(self.note(pushes, Source::Constant(value), next)),
                None => Some(slow),
            },
            O::Load(_, local) => return Ok(self.note(pushes, Source::Slot(local), next)),
            O::Store(kind, local) => {
                let value = self.source(first);
                self.operands.truncate(first);
                self.flush_aliases(local, kind);
                self.assign(local, value);
                None
            }
            O::Increment(local, by) => {
                self.flush_aliases(local, Kind::Int);
                let op = Op { b: local, z: i32::from(by) as u32, ..with(arithmetic::increment()) };
                match self.following(graph, next) {
                    Some(goto @ Instruction { operation: O::Goto(target), .. }) if target <= instruction.offset => {
                        let head = At { offset: target as u16, ..self.at };
                        self.flush_from(0);
                        self.close_loop(graph, head, Some(op));
                        self.at.offset = goto.offset as u16;
                        self.jump(Op::new(arithmetic::goto(Branch::Backward)), head);
                        next = goto.next;
                    }
                    _ => self.emit(Role::Instruction, op),
                }
                None
            }
            O::Dup { under: 0, .. } => {
                (first..first + usize::from(pops)).for_each(|index| self.operands.push(self.source(index)));
                return Ok(next);
            }
            O::Dup { slots, under } => {
                self.flush_from(first);
                let op = Op { a: self.slot(first), x: under.into(), y: slots.into(), ..with(handlers::duplicate()) };
                self.emit(Role::Instruction, op);
                self.operands.truncate(first);
                self.operands.resize(first + usize::from(pops) + usize::from(slots), Source::InPlace);
                return Ok(next);
            }
            O::Swap => {
                self.flush_from(first);
                let (lower, mut op) = (self.slot(first), with(handlers::moves(3, handlers::next)));
                (0..)
                    .zip([(2, 1), (1, 0), (0, 2)])
                    .for_each(|(index, (to, from))| op.set_pair(index, lower + to, lower + from));
                self.emit(Role::Instruction, op);
                return Ok(next);
            }
            O::ArrayLoad(kind) => Some(self.on_two(handlers::array_load(kind), first, 1)),
            O::ArrayStore(kind) => {
                let op = self.on_two(handlers::array_store(kind), first, 1);
                let y = if kind == Kind::Reference { NO_CLASS } else { self.boolean_array.raw() };
                Some(Op { a: self.read(first + 2), y, ..op })
            }
            O::Binary(kind, arithmetic) => Some(self.binary(kind, arithmetic, first)),
            O::Negate(kind) => Some(self.on_one(arithmetic::negate(kind), first)),
            O::Convert { from, to } => Some(self.on_one(arithmetic::convert(from, to), first)),
            O::Compare { kind, unordered } => match self.following(graph, next) {
                Some(Instruction { operation: O::If(Kind::Int, condition, target), next, offset, .. })
                    if kind == Kind::Long && target > offset =>
                {
                    self.branch(kind, condition, first, At { offset: target as u16, ..self.at });
                    return Ok(next);
                }
                _ => Some(Op {
                    z: i32::from(unordered) as u32,
                    ..self.on_two(arithmetic::compare(kind), first, kind.slots())
                }),
            },
            O::If(kind, condition, target) | O::IfCompare(kind, condition, target) => {
                self.branch(kind, condition, first, At { offset: target as u16, ..self.at });
                None
            }
            O::Goto(_) | O::Jsr(_) | O::Ret(_) => {
                if pushes != Kind::Void {
                    self.operands.push(Source::Constant(Slot(0)));
                }
                self.flush_from(0);
                self.goto(graph, graph.targets(self.at, &instruction.operation)[0]?);
                return Ok(next);
            }
            O::Switch(switch) => {
                self.switch(switch, first);
                None
            }
            O::Return(kind) => {
                if self.is_root_constructor {
                    self.emit(Role::Instruction, Op { a: self.slot(self.operands.len()), ..slow });
                }
                let value = if kind == Kind::Void { 0 } else { self.read(first) };
                self.leave(value);
                self.operands.clear();
                return Ok(next);
            }
            O::Throw => {
                let op = self.on_one(slow.handler, first);
                self.emit(Role::Instruction, op);
                self.operands.clear();
                return Ok(next);
            }
            O::GetStatic(_) | O::New(_) => Some(slow),
            O::PutStatic(_) => Some(Op { a: self.read(first), ..slow }),
            O::PutField(_) => Some(Op { a: self.read(first + 1), ..self.on_one(slow.handler, first) }),
            O::GetField(_) | O::NewArray(_) | O::NewReferenceArray(_) | O::InstanceOf(_) => {
                Some(self.on_one(slow.handler, first))
            }
            O::CheckCast(_) => {
                let op = self.on_one(slow.handler, first);
                self.emit(Role::Instruction, op);
                return Ok(next);
            }
            O::Invoke(..) => {
                self.flush_from(first);
                self.emit(Role::Instruction, Op { a: self.slot(first), ..slow });
                self.operands.truncate(first);
                return Ok(self.note(pushes, Source::InPlace, next));
            }
            O::NewMultiArray(..) => {
                self.flush_from(first);
                Some(Op { b: self.slot(first), ..slow })
            }
            O::ArrayLength => Some(self.on_one(handlers::array_length(), first)),
            O::MonitorEnter => Some(self.on_one(handlers::monitor_enter(), first)),
            O::MonitorExit => Some(self.on_one(handlers::monitor_exit(), first)),
        };
        self.operands.truncate(first);
        match op {
            Some(op) if pushes != Kind::Void => next = self.produce(graph, op, pushes, next),
            Some(op) => self.emit(Role::Instruction, op),
            None => {}
        }
        Ok(next)
    }

    fn emit(&mut self, role: Role, op: Op) {
        self.out.ops.push(op);
        self.out.positions.push(Position { at: self.at, role });
    }

    /// Pushes an operand. Passes `next` through, for the caller to return.
    fn note(&mut self, kind: Kind, source: Source, next: u32) -> u32 {
        self.operands.extend([source, Source::Half].into_iter().take(kind.slots().into()));
        next
    }

    /// The next instruction, if it may be folded into this one.
    #[inline(never)]
    fn following<'a>(&self, graph: &Graph<'a>, offset: u32) -> Option<Instruction<'a>> {
        let at = At { offset: offset as u16, ..self.at };
        (self.mode == Mode::Fast && !graph.point(at).is_target).then(|| graph.instruction(at).ok())?
    }

    /// Emits an operation that has a result, and gives the offset of the first instruction that is left.
    fn produce(&mut self, graph: &Graph, op: Op, kind: Kind, next: u32) -> u32 {
        // Only a store or a `dup` is worth decoding.
        let may_fold = matches!(graph.code.bytes.get(next as usize), Some(54..=78 | 89 | 92));
        let mut following = may_fold.then(|| self.following(graph, next)).flatten();
        let is_kept =
            following.is_some_and(|dup| dup.operation == Operation::Dup { slots: kind.slots() as u8, under: 0 });
        if is_kept {
            following = following.and_then(|dup| self.following(graph, dup.next));
        }
        match following {
            Some(Instruction { operation: Operation::Store(stored, local), next, .. })
                if stored.slots() == kind.slots() =>
            {
                self.flush_aliases(local, kind);
                self.emit(Role::Instruction, Op { a: local, ..op });
                if is_kept { self.note(kind, Source::Slot(local), next) } else { next }
            }
            _ => {
                self.emit(Role::Instruction, Op { a: self.slot(self.operands.len()), ..op });
                self.note(kind, Source::InPlace, next)
            }
        }
    }

    fn slot(&self, operand: usize) -> u16 {
        self.out.stack + operand as u16
    }

    fn source(&self, operand: usize) -> Source {
        match self.operands[operand] {
            Source::InPlace => Source::Slot(self.slot(operand)),
            source => source,
        }
    }

    /// A slot that holds the operand.
    fn read(&mut self, operand: usize) -> u16 {
        if let Source::Slot(slot) = self.operands[operand] {
            return slot;
        }
        self.flush(operand);
        self.slot(operand)
    }

    fn on_one(&mut self, handler: Handler, operand: usize) -> Op {
        Op { b: self.read(operand), ..Op::new(handler) }
    }

    fn on_two(&mut self, handler: Handler, left: usize, left_slots: u16) -> Op {
        Op { x: self.read(left + usize::from(left_slots)).into(), ..self.on_one(handler, left) }
    }

    fn flush(&mut self, operand: usize) {
        if matches!(self.operands[operand], Source::Slot(_) | Source::Constant(_)) {
            self.assign(self.slot(operand), self.operands[operand]);
            self.operands[operand] = Source::InPlace;
        }
    }

    fn flush_from(&mut self, first: usize) {
        (first..self.operands.len()).for_each(|operand| self.flush(operand));
    }

    /// Before a local is overwritten.
    fn flush_aliases(&mut self, local: u16, kind: Kind) {
        for operand in 0..self.operands.len() {
            if matches!(self.operands[operand], Source::Slot(slot) if slot.wrapping_sub(local) < kind.slots()) {
                self.flush(operand);
            }
        }
    }

    fn assign(&mut self, target: u16, source: Source) {
        let last =
            self.out.positions.last_mut().filter(|last| last.at == self.at).zip(self.out.ops[self.block..].last_mut());
        match (source, last) {
            (Source::Slot(source), Some((Position { role: Role::Moves(count), .. }, op))) if *count < MOST_MOVES => {
                op.set_pair(*count, target, source);
                *count += 1;
                op.handler = handlers::moves(*count, handlers::next);
            }
            (Source::Slot(source), _) => {
                self.emit(Role::Moves(1), Op { a: target, b: source, ..Op::new(handlers::moves(1, handlers::next)) })
            }
            (Source::Constant(value), _) => {
                self.emit(
                    Role::Constant,
                    Op { a: target, ..Op::new(handlers::constant(handlers::next)) }.with_constant(value),
                );
            }
            (Source::InPlace | Source::Half, _) => {}
        }
    }

    fn binary(&mut self, kind: Kind, operator: Arithmetic, left: usize) -> Op {
        use Arithmetic::{Add, And, Mul, Or, Xor};
        let right = left + usize::from(kind.slots());
        let commutes = matches!(operator, Add | Mul | And | Or | Xor);
        let (variable, constant) = match (self.operands[left], self.operands[right]) {
            (_, Source::Constant(constant)) => (left, constant),
            (Source::Constant(constant), _) if commutes => (right, constant),
            _ => return self.on_two(arithmetic::binary(kind, operator, Right::Slot), left, kind.slots()),
        };
        self.on_one(arithmetic::binary(kind, operator, Right::Constant), variable).with_constant(constant)
    }

    fn leave(&mut self, value: u16) {
        if self.is_synchronized {
            self.emit(Role::Unlock, Op { b: self.out.stack - 1, ..Op::new(handlers::monitor_exit()) });
        }
        self.emit(Role::Return, Op { b: value, ..Op::new(handlers::leave(self.result)) });
    }

    fn direction(&self, target: At) -> Branch {
        if target.offset <= self.at.offset { Branch::Backward } else { Branch::Forward }
    }

    fn jump(&mut self, op: Op, target: At) {
        self.jumps.push((self.out.ops.len(), None, target));
        self.emit(Role::Instruction, op);
    }

    /// Compares the operand with the one above it, or with zero if there is none.
    fn branch(&mut self, kind: Kind, condition: Condition, left: usize, target: At) {
        let right = left + usize::from(kind.slots());
        let (right, x) = match self.operands.get(right) {
            None => (Right::Constant, 0),
            Some(&Source::Constant(value))
                if kind != Kind::Long || value.to::<i64>() == i64::from(value.to::<i32>()) =>
            {
                (Right::Constant, value.to())
            }
            Some(_) => (Right::Slot, self.read(right).into()),
        };
        let op = Op { x, ..self.on_one(arithmetic::branch(kind, condition, right, self.direction(target)), left) };
        self.operands.truncate(left);
        self.flush_from(0);
        if self.mode == Mode::Fast && self.block == self.out.ops.len() && self.direction(target) == Branch::Forward {
            self.tests.push(Test { op: self.block, kind, condition, right });
        }
        self.jump(op, target);
    }

    fn goto(&mut self, graph: &Graph, target: At) {
        let direction = self.direction(target);
        if self.mode == Mode::Fast && direction == Branch::Backward && target.copy == self.at.copy {
            self.close_loop(graph, target, None);
        }
        self.jump(Op::new(arithmetic::goto(direction)), target);
    }

    /// Before a backward `goto`: does the increment, the jump and the loop's test in one operation, as far as can be.
    fn close_loop(&mut self, graph: &Graph, head: At, increment: Option<Op>) {
        let (start, here) = (self.starts[graph.index(head)] as usize, self.out.ops.len());
        let test = self.tests.binary_search_by_key(&start, |test| test.op).ok().map(|index| self.tests[index]);
        let tested = self.out.ops[start.min(here - 1)];
        match (test.filter(|test| increment.is_none_or(|op| op.b == tested.b && test.kind == Kind::Int)), increment) {
            (Some(Test { kind, condition, right, .. }), _) => {
                let branch = if increment.is_some() { Branch::CountingLoop } else { Branch::Loop };
                let handler = arithmetic::branch(kind, condition.negated(), right, branch);
                let (y, z) = (distance(here, start + 1) as u32, increment.map_or(0, |op| op.z));
                self.emit(Role::Instruction, Op { handler, y, z, ..tested });
            }
            (None, Some(op)) => self.jump(Op { handler: arithmetic::goto(Branch::CountingLoop), ..op }, head),
            (None, None) => {}
        }
    }

    fn switch(&mut self, switch: Switch, key: usize) {
        let target = |offset: u32| At { offset: offset as u16, copy: self.at.copy };
        let (default, mut cases) =
            (target(switch.default), Vec::from_iter(switch.cases().map(|(key, to)| (key, target(to)))));
        cases.sort_by_key(|case| case.0);
        let takes_tick =
            cases.iter().map(|case| case.1).chain([default]).any(|to| self.direction(to) == Branch::Backward);
        let (x, z) = ((self.first_case + self.out.cases.len()) as u32, cases.len() as u32);
        let op = Op { x, z, ..self.on_one(arithmetic::switch(switch.low.is_some(), takes_tick), key) };
        self.operands.truncate(key);
        self.flush_from(0);
        for (key, target) in cases {
            self.jumps.push((self.out.ops.len(), Some(self.out.cases.len()), target));
            self.out.cases.push((key, 0));
        }
        self.jump(op, default);
    }

    fn connect(&mut self, graph: &Graph) {
        let start = |at: At| self.starts.get(graph.index(at)).map_or(0, |&start| start as usize);
        for &(op, case, target) in &self.jumps {
            match case {
                Some(case) => self.out.cases[case].1 = distance(op, start(target)),
                None => self.out.ops[op].y = distance(op, start(target)) as u32,
            }
        }
        for copy in 0..graph.copies() {
            self.out.catches.extend(graph.code.handlers.iter().map(|handler| Catch {
                copy,
                start: handler.start,
                end: handler.end,
                handler: handler.target,
                catch_type: handler.catch_type,
                target: start(graph.handler_in(copy, handler)) as u32,
            }));
        }
    }
}
