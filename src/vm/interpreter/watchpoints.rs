//! Static fields that are watched. Nothing is checked on the fast path: their accesses are taken off it.

use super::op::Op;
use super::{Role, handlers};
use crate::classfile::opcode;
use crate::vm::Vm;
use crate::vm::event::{Detail, Site};
use crate::vm::ids::MethodId;
use crate::vm::natives::UnsafeAccess;
use crate::vm::procedure::Outcome;
use crate::vm::value::Ref;

impl Vm {
    /// Undoes the rewriting of each `getstatic` and `putstatic` of a watched field.
    pub(in crate::vm) fn trap_watched_fields(&mut self) {
        let fields = self.watch.fields.iter().filter_map(|&id| self.fields.get(id));
        let addresses = Vec::from_iter(fields.map(|field| self.static_address(field)));
        if addresses.is_empty() {
            return;
        }
        let mut accesses = Vec::new();
        for (method, forms) in self.methods.iter_enumerated().map(|(id, method)| (id, method.forms)) {
            let ops = self.code.both_forms(forms).into_iter().flat_map(|form| form.ops());
            accesses.extend(ops.filter(|op| addresses.contains(&self.code.ops[op.index()].x)).filter(|&op| {
                let position = self.code.position(op);
                let name = self.opcode_at(Site { method, offset: position.at.offset }).map(opcode::mnemonic);
                position.role == Role::Instruction && matches!(name, Some("getstatic" | "putstatic"))
            }));
        }
        for op in accesses {
            self.code.ops[op.index()] = Op { handler: handlers::slow(), ..self.code.ops[op.index()] };
        }
    }

    /// Reflection and handles write through these methods of `Unsafe`.
    pub(in crate::vm) fn may_write_watched_field(&self, id: MethodId) -> bool {
        !self.watch.fields.is_empty() && self.unsafe_access(id).is_some_and(|access| access != UnsafeAccess::Get)
    }

    fn unsafe_access(&self, id: MethodId) -> Option<UnsafeAccess> {
        let method = &self.methods[id];
        let is_candidate = method.is_native()
            && method.descriptor.starts_with("(Ljava/lang/Object;J")
            && self.owner(id).name.ends_with("/misc/Unsafe");
        UnsafeAccess::of(&method.name, &method.descriptor).filter(|_| is_candidate).map(|(access, _)| access)
    }

    /// As the top frame, one of such a method, ends.
    pub(super) fn report_unsafe_write(&mut self, method: MethodId, outcome: Outcome) {
        let is_conditional = self.unsafe_access(method) == Some(UnsafeAccess::CompareAndSet);
        let (base, offset) = (self.slot::<Ref>(1u16), self.slot::<i64>(2u16));
        let written = self.watch.fields.iter().copied().find(|&id| {
            let is_there = |field: &crate::vm::class::Field| {
                self.classes[field.class].mirror == base && i64::from(field.offset) == offset
            };
            self.fields.get(id).is_some_and(is_there)
        });
        if let Some(field) = written.filter(|_| outcome.is_ok_and(|result| !is_conditional || result.to())) {
            let value = self.observe(self.static_value(field));
            self.emit(self.fields[field].class, Detail::Write { field, value }, self.call_cause());
        }
    }
}
