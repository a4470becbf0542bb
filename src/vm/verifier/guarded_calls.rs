//! A rule for a handler that covers a constructor's call of `super()` or `this()`: it must end by throwing.
//!
//! Only JDK 8 and 22 to 24 have it. In all the handler's stack map must also fit `this` both before and after
//! the call, which next to none can.

use super::Hierarchy;
use super::fault::{Outcome, Reason};
use super::method::Method;
use crate::classfile::attribute::Handler;
use crate::classfile::descriptor::Kind;
use crate::classfile::instruction::{Instruction, Operation};

impl<H: Hierarchy> Method<'_, H> {
    /// The instruction in hand has just initialised `this`.
    #[cold]
    pub fn check_guarded_call(&mut self, handlers: &[Handler]) -> Outcome {
        if !matches!(self.java_version, 8 | 22..=24) {
            return Ok(());
        }
        let targets_at =
            |offset| handlers.iter().filter(move |row| row.covers(offset)).map(|row| u32::from(row.target));
        let mut seen = vec![false; self.bytecode.len()];
        let mut pending: Vec<u32> = targets_at(self.offset).collect();
        self.spend(seen.len())?;
        while let Some(offset) = pending.pop() {
            if seen.get_mut(offset as usize).is_none_or(|seen| std::mem::replace(seen, true)) {
                continue;
            }
            self.spend(handlers.len())?;
            let Ok(Instruction { operation, next, .. }) = Instruction::decode(self.bytecode, offset) else { continue };
            let runs_off_the_end = operation.falls_through() && next as usize == self.bytecode.len();
            if runs_off_the_end || matches!(operation, Operation::Return(Kind::Void)) {
                let message = "Bad <init> method call from after the start of a try block";
                return Err(self.checking_fault(message, Reason::Bytecode));
            }
            pending
                .extend(targets_at(offset).chain(operation.targets()).chain(operation.falls_through().then_some(next)));
        }
        Ok(())
    }
}
