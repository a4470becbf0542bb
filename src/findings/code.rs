//! Questions about a method's instructions.

use crate::classfile::instruction::{Instruction, Operation};
use crate::vm::Vm;
use crate::vm::event::{Event, Site};
use crate::vm::ids::{FieldId, MethodId};

pub fn instructions(vm: &Vm, method: MethodId) -> impl Iterator<Item = Instruction<'_>> {
    vm.code(method).into_iter().flat_map(|code| code.instructions().map_while(Result::ok))
}

pub fn instruction_at(vm: &Vm, site: Site) -> Option<Instruction<'_>> {
    Instruction::decode(vm.code(site.method)?.bytes, site.offset.into()).ok()
}

pub fn operations_after(vm: &Vm, site: Site) -> impl Iterator<Item = Operation<'_>> {
    instructions(vm, site.method).filter(move |it| it.offset > site.offset.into()).map(|it| it.operation)
}

pub fn operation_before(vm: &Vm, site: Site) -> Option<Operation<'_>> {
    instructions(vm, site.method).find(|it| it.next == u32::from(site.offset)).map(|it| it.operation)
}

pub fn reads(vm: &Vm, method: MethodId, field: FieldId) -> bool {
    instructions(vm, method).any(|it| matches!(it.operation, Operation::GetStatic(_)) && names(vm, method, it, field))
}

pub fn writes(vm: &Vm, method: MethodId, field: FieldId) -> bool {
    instructions(vm, method).any(|it| matches!(it.operation, Operation::PutStatic(_)) && names(vm, method, it, field))
}

/// It goes by name and type, since the instruction may never have run.
fn names(vm: &Vm, method: MethodId, instruction: Instruction, field: FieldId) -> bool {
    let member = instruction.operation.pool_index().and_then(|index| vm.owner(method).file.pool.member(index).ok());
    member.is_some_and(|it| it.name == *vm.fields[field].name && it.descriptor == *vm.fields[field].descriptor)
}

pub fn always_throws(vm: &Vm, method: MethodId) -> bool {
    vm.code(method).is_some() && !instructions(vm, method).any(|it| matches!(it.operation, Operation::Return(_)))
}

/// Whether the instruction is in the `catch` block that starts at the handler, as compilers lay one out.
pub fn is_in_block(vm: &Vm, handler: Site, site: Site) -> bool {
    let (start, offset) = (u32::from(handler.offset), u32::from(site.offset));
    let is_jumped_to =
        matches!(operation_before(vm, handler), Some(Operation::Goto(end)) if (start..=offset).contains(&end));
    let mut furthest = start;
    let mut before = instructions(vm, handler.method).filter(|it| (start..offset).contains(&it.offset));
    let has_ended = before.any(|instruction| {
        let leaves = matches!(instruction.operation, Operation::Goto(_) | Operation::Return(_) | Operation::Throw);
        let is_last = leaves && furthest <= instruction.offset;
        furthest = instruction.operation.targets().fold(furthest, u32::max);
        is_last
    });
    site.method == handler.method && offset >= start && !is_jumped_to && !has_ended
}

/// The names of the classes that a handler catches. There are none for `finally`.
pub fn caught_types(vm: &Vm, handler: Site) -> Vec<String> {
    let (pool, rows) = (&vm.owner(handler.method).file.pool, vm.code(handler.method).map_or_default(|it| it.handlers));
    let own = rows.iter().filter(|row| row.target == handler.offset);
    own.filter_map(|row| Some(pool.class_name(row.catch_type).ok()?.into_owned())).collect()
}

/// The innermost frame of the application's.
pub fn own_site(vm: &Vm, event: &Event) -> Option<Site> {
    vm.events.stack(event.stack).find(|site| vm.owner(site.method).is_application && !vm.is_hidden_frame(site.method))
}
