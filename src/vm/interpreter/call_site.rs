//! Looking at a call instruction: what it has been linked to, and what its inline cache holds.

use super::op::OpAt;
use super::{Role, handlers};
use crate::classfile::instruction::{Instruction, InvokeKind, Operation};
use crate::classfile::{PoolIndex, descriptor};
use crate::vm::Vm;
use crate::vm::event::Site;
use crate::vm::ids::{ClassId, MethodId, ThreadId};
use crate::vm::inspect::Value;
use crate::vm::linking::{Dispatch, Entry, select};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CallSite {
    pub kind: InvokeKind,
    pub index: PoolIndex,
    /// The method that the pool names, once it is resolved, and how the one to run is found.
    pub resolved: Option<(MethodId, Dispatch)>,
    /// `None` too once the call has been made.
    pub receiver: Option<Value>,
    /// What the receiver's table holds.
    pub selected: Option<MethodId>,
    /// The last receiver's class, and the method that was run for it.
    pub cached: Option<(ClassId, MethodId)>,
}

impl Vm {
    /// If the thread's frame with this index from the outermost is at a call.
    pub fn call_site(&self, thread: ThreadId, index: usize) -> Option<CallSite> {
        let frames = &self.threads[thread].frames;
        let site @ Site { method, offset } = self.code.site(frames.get(index)?)?;
        let instruction = Instruction::decode(self.bytecode(method), offset.into()).ok()?;
        let Operation::Invoke(kind, entry) = instruction.operation else { return None };
        let class = self.owner(method);
        let is_virtual = matches!(kind, InvokeKind::Virtual | InvokeKind::Interface);
        let outcome = match kind {
            InvokeKind::Dynamic => class.call_sites.get(&site).copied().unwrap_or_default(),
            _ => self.entry(self.methods[method].class, entry),
        };
        let resolved = match outcome {
            Entry::Method(id) => Some((id, if is_virtual { self.dispatch_of(id) } else { Dispatch::Direct })),
            Entry::Linked { method, .. } => Some((method, Dispatch::CallSite)),
            _ => None,
        };
        let is_made = frames.get(index + 1).is_some_and(|callee| !callee.is_procedure());
        let receiver = || {
            let arguments = descriptor::parameters(&class.file.pool.descriptor(entry).ok()?).count();
            self.frame_values(thread, index)?.operands.into_iter().nth_back(arguments)
        };
        let receiver = (kind.has_receiver() && !is_made).then(receiver).flatten();
        let table = resolved.map(|(_, dispatch)| dispatch);
        let table = table.filter(|dispatch| matches!(dispatch, Dispatch::Vtable(_) | Dispatch::Itable { .. }));
        let selected = table.zip(receiver.and_then(Value::object));
        let selected = selected.and_then(|(dispatch, object)| select(&self.classes, dispatch, self.class_of(object)));

        // A frame that has only now come to the step form has left its cache in the fast one.
        let position = self.code.position(frames[index].op);
        let fast = self.fast_form(method).ops();
        let ops = [frames[index].op].into_iter().chain(fast.filter(|&op| self.code.position(op) == position));
        let mut caches = ops.map(|op| self.code.ops[op.index()]).filter(|op| op.y != handlers::NO_CLASS && op.x != 0);
        let cached = caches
            .next()
            .filter(|_| table.is_some() && position.role == Role::Instruction)
            .map(|op| (ClassId::from_raw(op.y), MethodId::from_raw(self.code.ops[OpAt(op.x).index()].x)));
        Some(CallSite { kind, index: entry, resolved, receiver, selected, cached })
    }
}
