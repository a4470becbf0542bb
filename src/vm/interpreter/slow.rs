//! What the fast path leaves undone: resolving and rewriting an operation, raising its exception, calling a native.

use super::handlers::{self, NO_CLASS, next};
use super::op::Op;
use super::{Guarded, Mode, Role, intrinsics, pairs};
use crate::classfile::PoolIndex;
use crate::classfile::descriptor::Kind;
use crate::classfile::instruction::{Instruction, InvokeKind, Operation};
use crate::vm::Vm;
use crate::vm::class::State;
use crate::vm::clue::{Clue, Fault};
use crate::vm::event::{Detail, Kinds, Site};
use crate::vm::heap::SoftReferences;
use crate::vm::ids::{ClassId, FieldId};
use crate::vm::linking::{Call, Dispatch, FieldUse};
use crate::vm::procedure::{Flow, Stop};
use crate::vm::value::{Ref, Slot, size_of_kind};

impl Vm {
    /// Runs the top frame, a Java one, for a while. True if it has come to an instruction that is watched.
    pub(in crate::vm) fn interpret(&mut self, limit: u64) -> bool {
        self.run_fast(limit.min(self.scheduler.switch_at));
        if self.tick >= limit {
            return false;
        }
        let top = self.top();
        let (op, position) = (self.code.ops[top.op.index()], self.code.position(top.op));
        let site = Site { method: top.method, offset: position.at.offset };
        let done = match position.role {
            Role::Mark => return self.pass_mark(site),
            Role::Instruction => self.execute(site, op),
            Role::Native => self.call_native(op),
            Role::Lock => self.enter_monitor(self.slot(op.b)).map(|()| self.advance()),
            Role::Unlock => self.exit_monitor(self.slot(op.b)).map(|()| self.advance()),
            Role::Return | Role::Intrinsic => {
                let (value, kind) = (self.slot::<Slot>(op.b), self.methods[top.method].result_kind());
                let is_narrow = matches!(kind, Kind::Boolean | Kind::Byte | Kind::Char | Kind::Short);
                self.leave(Ok(if is_narrow { value.convert(Kind::Int, kind) } else { value }));
                Ok(())
            }
            Role::Broken | Role::Entry | Role::Moves(_) | Role::Constant => {
                let flaw = self.translate(top.method, Mode::Fast, None).flaw.unwrap_or_default();
                Err(self.error("java/lang/VerifyError", format!("Cannot run {}: {flaw}", self.describe(top.method))))
            }
        };
        if let Err(stop) = done {
            self.obey(stop);
        }
        false
    }

    fn call_native(&mut self, mut op: Op) -> Flow<()> {
        let top = self.top();
        // `x` is one more than the binding's index.
        if op.x == 0 {
            let binding = self.bind_native(top.method)?;
            self.code.natives.push(binding);
            op.x = self.code.natives.len() as u32;
            self.rewrite(op);
        }
        if self.heap.is_overdue() {
            self.collect(SoftReferences::Keep);
        }
        let binding = self.code.natives[op.x as usize - 1];
        let arguments = binding.arguments(top.method, &self.thread().slots[top.base as usize..]);
        (binding.native)(self, &arguments).map(|value| self.complete(value))
    }

    fn rewrite(&mut self, op: Op) {
        let index = self.top().op.index();
        self.code.ops[index] = op;
        pairs::join(&mut self.code.ops, index);
    }

    /// Stops if the thread's turn is over. Every path to a tick asks this first, so all agree on where a turn ends.
    fn check_turn(&mut self) -> Flow<()> {
        if self.tick >= self.scheduler.switch_at { Err(self.end_turn()) } else { Ok(()) }
    }

    /// Does the instruction, or rewrites its operation so that the fast path can.
    fn execute(&mut self, site: Site, op: Op) -> Flow<()> {
        use Operation as O;
        let class = self.methods[site.method].class;
        let instruction = Instruction::decode(self.bytecode(site.method), site.offset.into());
        let object = |vm: &Vm| vm.slot::<Ref>(op.b).non_null().ok_or_else(|| vm.null_pointer());
        match instruction.map_or(O::Nop, |instruction| instruction.operation) {
            O::Ldc(index) | O::Ldc2(index) => {
                let value = self.resolve_constant(class, index)?;
                self.rewrite(Op { handler: handlers::constant(next), ..op }.with_constant(value));
            }
            O::GetField(index) => self.link_field(site, index, op, FieldUse::Get)?,
            O::PutField(index) => self.link_field(site, index, op, FieldUse::Put)?,
            O::GetStatic(index) => self.access_static(site, index, op, FieldUse::GetStatic)?,
            O::PutStatic(index) => self.access_static(site, index, op, FieldUse::PutStatic)?,
            O::Invoke(kind, index) => self.invoke(site, kind, index, op)?,
            O::New(index) => {
                let class = self.resolve_class(class, index)?;
                self.instantiate(class, op)?;
            }
            O::NewArray(kind) => self.make_array(ClassId::primitive(kind), op)?,
            O::NewReferenceArray(index) => {
                let component = self.resolve_class(class, index)?;
                self.make_array(component, op)?;
            }
            O::NewMultiArray(index, dimensions) => {
                let array_class = self.resolve_class(class, index)?;
                let lengths =
                    Vec::from_iter((0..dimensions.into()).map(|dimension: u16| self.slot::<i32>(op.b + dimension)));
                let array = self.new_multi_array(array_class, &lengths)?;
                self.complete(array.into());
            }
            // Null passes without the class being resolved.
            O::CheckCast(_) if self.slot::<Ref>(op.b).is_null() => self.advance(),
            O::InstanceOf(_) if self.slot::<Ref>(op.b).is_null() => self.complete(false.into()),
            O::CheckCast(index) => {
                let (target, actual) = (self.resolve_class(class, index)?, self.class_of(self.slot(op.b)));
                if !self.is_subtype(actual, target) {
                    return Err(self.class_cast_exception(actual, target));
                }
                self.rewrite(Op {
                    handler: handlers::check_cast(),
                    x: target.raw(),
                    y: actual.raw(),
                    z: NO_CLASS,
                    ..op
                });
                self.advance();
            }
            O::InstanceOf(index) => {
                let target = self.resolve_class(class, index)?.raw();
                self.rewrite(Op { handler: handlers::instance_of(), x: target, y: target, z: NO_CLASS, ..op });
            }
            O::ArrayLoad(_) | O::ArrayStore(_) => return Err(self.array_fault(object(self)?, op)),
            O::ArrayLength => return Err(self.null_pointer()),
            O::Binary(..) => return Err(self.error("java/lang/ArithmeticException", "/ by zero")),
            O::MonitorEnter => self.enter_monitor(object(self)?).map(|()| self.advance())?,
            O::MonitorExit => self.exit_monitor(object(self)?).map(|()| self.advance())?,
            O::Throw => {
                self.check_turn()?;
                let exception = object(self)?;
                self.tick += 1;
                return Err(self.throw(exception));
            }
            // Only that of `Object`'s constructor comes here.
            O::Return(_) => self.finish_new_object(self.slot(0u16)).map(|object| self.complete(object))?,
            // What is left is a branch that found no tick to take.
            _ => self.check_turn()?,
        }
        Ok(())
    }

    fn array_fault(&self, array: Ref, op: Op) -> Stop {
        let (index, length) = (self.slot::<i32>(op.x), self.heap.length(array));
        if index as u32 >= length {
            let message = match self.version() {
                ..11 => index.to_string(),
                _ => format!("Index {index} out of bounds for length {length}"),
            };
            return self.error("java/lang/ArrayIndexOutOfBoundsException", message);
        }
        let actual = self.class_of(self.slot(op.a));
        let wanted = self.classes[self.class_of(array)].component().unwrap_or(actual);
        self.error("java/lang/ArrayStoreException", self.classes[actual].binary_name())
            .about(Fault::WrongType { actual, wanted })
    }

    fn link_field(&mut self, site: Site, index: PoolIndex, op: Op, usage: FieldUse) -> Flow<()> {
        let field = self.resolve_field_for(site.method, index, usage)?;
        self.constrain_field(self.methods[site.method].class, field)?;
        self.slot::<Ref>(op.b).non_null().ok_or_else(|| self.null_pointer())?;
        let field = self.fields[field];
        let access = if usage == FieldUse::Get { handlers::get_field } else { handlers::put_field };
        self.rewrite(Op { handler: access(field.kind, next), x: field.offset, ..op });
        Ok(())
    }

    /// Until its class is initialised each access comes here: other threads must wait, and it is an event.
    fn access_static(&mut self, site: Site, index: PoolIndex, op: Op, usage: FieldUse) -> Flow<()> {
        let id = self.resolve_field_for(site.method, index, usage)?;
        let field = self.fields[id];
        self.initialize(field.class, Vm::instruction_cause)?;
        self.constrain_field(self.methods[site.method].class, id)?;
        let (address, is_read) = (self.static_address(&field), usage == FieldUse::GetStatic);
        if self.classes[field.class].state == State::Initialized && !self.watch.fields.contains(&id) {
            let handler =
                if is_read { handlers::get_static(field.kind, next) } else { handlers::put_static(field.kind) };
            self.rewrite(Op { handler, x: address, ..op });
        } else if self.reports_access(id, if is_read { Kinds::READ } else { Kinds::WRITE }) && self.leave_fast_form() {
            // The step form comes here again.
        } else if is_read {
            self.report_access(id, Kinds::READ);
            self.complete(self.heap.load(address, field.kind));
        } else {
            self.heap.store(address, field.kind, self.slot(op.a));
            if self.classes[field.class].state != State::Initialized {
                self.fields[id].is_assigned = true;
            }
            self.report_access(id, Kinds::WRITE);
            self.advance();
        }
        Ok(())
    }

    fn reports_access(&self, id: FieldId, kind: Kinds) -> bool {
        self.wants_for(kind, self.fields[id].class) || (self.wants(kind) && self.watch.fields.contains(&id))
    }

    fn report_access(&mut self, id: FieldId, kind: Kinds) {
        let field = self.fields[id];
        let is_event = self.reports_access(id, kind);
        let class = &self.classes[field.class];
        let is_clue = self.watch.clues
            && class.is_application
            && class.state != State::Initialized
            && (kind == Kinds::WRITE || !field.is_assigned);
        if is_event || is_clue {
            let value = self.observe(self.static_value(id));
            let detail = if kind == Kinds::READ {
                Detail::Read { field: id, value }
            } else {
                Detail::Write { field: id, value }
            };
            let cause = self.instruction_cause();
            if is_event {
                self.emit(field.class, detail, cause);
            }
            if is_clue {
                self.give_clue(|vm| Clue::Access(vm.passing_event(field.class, detail, cause)));
            }
        }
    }

    fn instantiate(&mut self, id: ClassId, op: Op) -> Flow<()> {
        self.check_instantiable(id, "java/lang/InstantiationError")?;
        self.initialize(id, Vm::instruction_cause)?;
        let class = &self.classes[id];
        let size = class.instance_size;
        if class.state == State::Initialized {
            self.rewrite(Op { handler: handlers::new_object(), x: id.raw(), y: size, ..op });
        }
        self.reserve(size.into())?;
        let object = self.new_object(id);
        self.complete(object.into());
        Ok(())
    }

    fn make_array(&mut self, component: ClassId, op: Op) -> Flow<()> {
        let (class, element_size) = (self.array_class(component), size_of_kind(self.classes[component].kind()));
        self.rewrite(Op { handler: handlers::new_array(), x: class.raw(), y: element_size, ..op });
        let array = self.new_array_checked(class, self.slot(op.b))?;
        self.complete(array.into());
        Ok(())
    }

    fn invoke(&mut self, site: Site, kind: InvokeKind, index: PoolIndex, op: Op) -> Flow<()> {
        let call = self.link_call(site, kind, index)?;
        let owner = self.methods[call.method].class;
        let needs_class = kind == InvokeKind::Static;
        if needs_class {
            self.initialize(owner, Vm::instruction_cause)?;
        }
        self.check_turn()?;
        let receiver = kind.has_receiver().then(|| self.slot::<Ref>(op.a));
        let method = receiver.map_or(Ok(call.method), |receiver| self.select_for(site, kind, &call, receiver))?;
        if !needs_class || self.classes[owner].state == State::Initialized {
            let mut op = self.call_op(&call, kind, op.a);
            if let Some(receiver) =
                receiver.filter(|_| matches!(call.dispatch, Dispatch::Vtable(_) | Dispatch::Itable { .. }))
            {
                (op.x, op.y) = (self.form(method, Mode::Fast).header.0, self.class_of(receiver).raw());
            }
            self.rewrite(op);
        }
        if let Some(appendix) = call.appendix {
            self.set_slot(op.a + self.last_argument(&call), appendix);
        }
        self.tick += 1;
        self.enter(method, self.top().base + u32::from(op.a), Some(kind), call.dispatch).inspect_err(|_| self.tick -= 1)
    }

    fn last_argument(&self, call: &Call) -> u16 {
        self.methods[call.method].argument_slots().saturating_sub(1) as u16
    }

    fn call_op(&mut self, call: &Call, kind: InvokeKind, a: u16) -> Op {
        let with = |handler| Op { a, y: NO_CLASS, ..Op::new(handler) };
        if let Some(polymorphic) = self.methods[call.method].polymorphic {
            return Op { b: self.last_argument(call), ..with(handlers::call_through_handle(polymorphic)) };
        }
        if let Some(interface) = call.interface {
            let (guarded, code) = (Guarded { interface, method: call.method, dispatch: call.dispatch }, &mut self.code);
            let z = *code.guarded_indices.entry(guarded).or_insert_with(|| {
                code.guarded.push(guarded);
                code.guarded.len() as u32 - 1
            });
            return Op { z, ..with(handlers::call_guarded()) };
        }
        match call.dispatch {
            Dispatch::Vtable(slot) => {
                u16::try_from(slot).map_or(with(handlers::slow()), |b| Op { b, ..with(handlers::call_virtual(false)) })
            }
            Dispatch::Itable { interface, slot } => {
                Op { b: slot, z: interface.raw(), ..with(handlers::call_virtual(true)) }
            }
            Dispatch::Direct | Dispatch::CallSite if self.methods[call.method].is_abstract() => with(handlers::slow()),
            Dispatch::Direct | Dispatch::CallSite => {
                let x = self.form(call.method, Mode::Fast).header.0;
                match (call.appendix, intrinsics::find_frameless(self, call.method)) {
                    (Some(Ref(y)), _) => {
                        let (b, z) = (self.last_argument(call), kind.has_receiver().into());
                        Op { b, x, y, z, ..with(handlers::call_with_appendix()) }
                    }
                    (None, Some(intrinsic)) => Op { x, ..with(intrinsic) },
                    (None, None) => Op { x, ..with(handlers::call(kind.has_receiver())) },
                }
            }
        }
    }
}
