//! Verification by type checking (JVMS 4.10.1): one pass over the code, held to its stack maps.

use std::fmt::Arguments;

use super::Hierarchy;
use super::fault::{Origin, Outcome, Reason, Stop};
use super::frame::{Frame, OVERFLOW};
use super::method::Method;
use super::stack_maps::{StackMap, StackMaps};
use super::symbols::Name;
use super::types::{NAMES, Type};
use crate::classfile::Code;
use crate::classfile::attribute::{Handler, LocalVariable};
use crate::classfile::instruction::{Instruction, InvokeKind, Operation};

/// How far the pass over a method has come.
#[derive(Default, Clone)]
pub struct Progress {
    stage: Stage,
    offset: u32,
    /// Whether the instruction before goes on to this one.
    reachable: bool,
    table: StackMaps,
    next_map: usize,
    /// For each handler, the edition of the frame that last fitted it.
    fitted: Vec<u64>,
}

/// Each stage can be repeated after an interruption.
#[derive(Default, Clone, Copy)]
enum Stage {
    #[default]
    Start,
    HandlerRow(usize),
    Arrival,
    Rule,
    /// The instruction has had its effect. If it initialised `this`, its handlers must assume that it did not.
    Handlers {
        this_uninitialized: bool,
    },
}

impl<H: Hierarchy> Method<'_, H> {
    pub fn check(&mut self, code: &Code, progress: &mut Progress) -> Outcome {
        if let Stage::Start = progress.stage {
            self.enter();
            self.scan()?;
            progress.stage = Stage::HandlerRow(0);
        }
        if let Stage::HandlerRow(first) = progress.stage {
            for (row, handler) in code.handlers.iter().enumerate().skip(first) {
                progress.stage = Stage::HandlerRow(row);
                self.check_handler_row(handler)?;
            }
            self.check_local_variable_rows(code)?;
            self.read_stack_maps(code, &mut progress.table)?;
            progress.fitted.clear();
            progress.fitted.resize(code.handlers.len(), 0);
            (progress.stage, progress.offset, progress.reachable, progress.next_map) = (Stage::Arrival, 0, true, 0);
        }
        while (progress.offset as usize) < code.bytes.len() {
            self.offset = progress.offset;
            if let Stage::Arrival = progress.stage {
                self.space.frame.arrival_depth = self.space.frame.depth;
                self.arrive(progress)?;
                progress.stage = Stage::Rule;
            }
            let instruction = self.decode()?;
            self.check_instruction(&instruction, &code.handlers, progress)?;
            progress.stage = Stage::Arrival;
            progress.offset = instruction.next;
            progress.reachable = instruction.operation.falls_through();
        }
        if progress.reachable {
            return Err(self.checking_fault_at(
                progress.offset,
                "Control flow falls through code end",
                Reason::Bytecode,
            ));
        }
        progress.stage = Stage::Start;
        Ok(())
    }

    fn check_handler_row(&mut self, handler: &Handler) -> Outcome {
        let &Handler { start, end, target, catch_type } = handler;
        for (fits, column, offset) in [
            (self.starts_instruction(start), "start_pc", start),
            (self.ends_instruction(end), "end_pc", end),
            (self.starts_instruction(target), "handler_pc", target),
        ] {
            if !fits {
                return Err(self.malformed(format_args!("Illegal exception table {column} {offset}")));
            }
        }
        let (caught, throwable) = (self.caught_type(handler)?, Type::class(NAMES.throwable));
        if caught == throwable && catch_type.0 != 0 && self.java_version >= 17 {
            // So that catching an `OutOfMemoryError` need load nothing.
            self.load_class(NAMES.throwable)?;
        }
        if self.is_assignable(caught, throwable)? {
            return Ok(());
        }
        let message = format_args!("Catch type is not a subclass of Throwable in exception handler {target}");
        let reason = Reason::NotAssignable(Origin::Pool(catch_type, caught), Origin::Rule(throwable));
        Err(self.checking_fault_at(target.into(), message, reason))
    }

    fn check_local_variable_rows(&self, code: &Code) -> Outcome {
        for body in self.file.attributes_named(code.attributes, "LocalVariableTable") {
            let r = &mut self.file.reader(body);
            for _ in 0..r.u16()? {
                let LocalVariable { start, length, .. } = LocalVariable::read(r)?;
                if !self.starts_instruction(start) {
                    return Err(self.malformed(format_args!("Illegal local variable table start_pc {start}")));
                }
                if !self.ends_instruction(u32::from(start) + u32::from(length)) {
                    return Err(self.malformed(format_args!("Illegal local variable table length {length}")));
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn check_instruction(
        &mut self,
        instruction: &Instruction,
        handlers: &[Handler],
        progress: &mut Progress,
    ) -> Outcome {
        // A handler sees the locals as they are before a store, and both before and after a constructor call.
        let is_store = matches!(instruction.operation, Operation::Store(..));
        if let Stage::Rule = progress.stage {
            self.check_operands(instruction)?;
            let Frame { depth, this_uninitialized, .. } = self.space.frame;
            let mut misfit = None;
            if !handlers.is_empty() && (is_store || self.calls_constructor(instruction)?) {
                match self.check_handlers(handlers, progress, this_uninitialized) {
                    // A fault in the call itself is reported first.
                    Err(stop) if !is_store && matches!(*stop, Stop::Refused(_)) => misfit = Some(stop),
                    outcome => outcome?,
                }
            }
            self.apply(instruction)
                .and_then(|()| instruction.operation.targets().try_for_each(|to| self.check_jump(to, &progress.table)))
                .inspect_err(|_| self.space.frame.depth = depth)?;
            if this_uninitialized && !self.space.frame.this_uninitialized && !handlers.is_empty() {
                self.check_guarded_call(handlers)?;
            }
            misfit.map_or(Ok(()), Err)?;
            progress.stage = Stage::Handlers { this_uninitialized };
        }
        match progress.stage {
            Stage::Handlers { this_uninitialized } if !handlers.is_empty() && !is_store => {
                self.check_handlers(handlers, progress, this_uninitialized)
            }
            _ => Ok(()),
        }
    }

    pub fn calls_constructor(&mut self, instruction: &Instruction) -> Outcome<bool> {
        let Operation::Invoke(InvokeKind::Special, index) = instruction.operation else { return Ok(false) };
        Ok(self.reference(index)?.name == Name::Constructor)
    }

    /// Takes up the instruction's stack map, if it has one.
    #[inline]
    fn arrive(&mut self, progress: &mut Progress) -> Outcome {
        let table = &progress.table;
        match table.maps.get(progress.next_map) {
            Some(map) if map.offset == self.offset => {
                if progress.reachable {
                    let (flag, complaint) =
                        (self.space.frame.this_uninitialized, "Instruction type does not match stack map");
                    self.check_fit(table, map, None, flag, format_args!("{complaint}"))?;
                }
                self.spend(map.locals.len())?;
                let (locals, stack) = (&table.locals[map.locals.clone()], &table.stacks[map.stack.clone()]);
                self.space.frame.reset(locals, stack, map.this_uninitialized);
                progress.next_map += 1;
                Ok(())
            }
            _ if progress.reachable => Ok(()),
            later => {
                let reason = if later.is_some() { Reason::MissingStackMap } else { Reason::Bytecode };
                Err(self.checking_fault("Expecting a stack map frame", reason))
            }
        }
    }

    fn check_jump(&mut self, target: u32, table: &StackMaps) -> Outcome {
        let distance = target.wrapping_sub(self.offset) as i32;
        if distance.unsigned_abs() > u16::MAX.into() {
            let message = format_args!("Illegal target of jump or branch (bci {} + offset {distance})", self.offset);
            return Err(self.checking_fault_at(0, message, Reason::BadStackMap));
        }
        let complaint = format_args!("Inconsistent stackmap frames at branch target {}", target as i32);
        let Some(map) = table.at(target) else { return self.missing_map(target) };
        self.check_fit(table, map, None, self.space.frame.this_uninitialized, complaint)
    }

    fn check_handlers(&mut self, handlers: &[Handler], progress: &mut Progress, this_uninitialized: bool) -> Outcome {
        self.spend(handlers.len())?;
        let edition = self.space.frame.edition;
        for (handler, fitted) in handlers.iter().zip(&mut progress.fitted) {
            if *fitted == edition || !handler.covers(self.offset) {
                continue;
            }
            if self.max_stack == 0 {
                let frames = [Some(self.current_frame(Some(Vec::new()), this_uninitialized)), None];
                return Err(self.checking_fault_between(self.offset, OVERFLOW, Reason::Overflow, frames));
            }
            let Some(map) = progress.table.at(handler.target.into()) else {
                return self.missing_map(handler.target.into());
            };
            let caught = self.caught_type(handler)?;
            let complaint = format_args!("Stack map does not match the one at exception handler {}", handler.target);
            self.check_fit(&progress.table, map, Some(caught), this_uninitialized, complaint)?;
            *fitted = edition;
        }
        Ok(())
    }

    fn missing_map(&self, target: u32) -> Outcome {
        let message = format_args!("Expecting a stackmap frame at branch target {}", target as i32);
        Err(self.checking_fault(message, Reason::MissingStackMap))
    }

    /// `frameIsAssignable`. For a handler, the stack holds only what is `caught`.
    fn check_fit(
        &mut self,
        table: &StackMaps,
        map: &StackMap,
        caught: Option<Type>,
        this_uninitialized: bool,
        complaint: Arguments,
    ) -> Outcome {
        let Some(reason) = self.misfit(table, map, caught, this_uninitialized)? else { return Ok(()) };
        let current = self.current_frame(caught.map(|caught| vec![caught]), this_uninitialized);
        let offset = if matches!(reason, Reason::StackSize) { self.offset } else { map.offset };
        Err(self.checking_fault_between(offset, complaint, reason, [Some(current), Some(table.dump(map))]))
    }

    #[inline]
    fn misfit(
        &mut self,
        table: &StackMaps,
        map: &StackMap,
        caught: Option<Type>,
        this_uninitialized: bool,
    ) -> Outcome<Option<Reason>> {
        if map.stack.len() != caught.map_or(self.space.frame.depth, |_| 1) {
            return Ok(Some(Reason::StackSize));
        }
        self.spend(map.locals.len() + map.stack.len())?;
        for (at, &wanted) in table.locals[map.locals.clone()].iter().enumerate() {
            let found = self.space.frame.local(at);
            if !self.is_assignable(found, wanted)? {
                return Ok(Some(Reason::NotAssignable(Origin::Local(at, found), Origin::MapLocal(at, wanted))));
            }
        }
        for (at, &wanted) in table.stacks[map.stack.clone()].iter().enumerate() {
            let found = caught.unwrap_or_else(|| self.space.frame.stack()[at]);
            if !self.is_assignable(found, wanted)? {
                return Ok(Some(Reason::NotAssignable(Origin::Stack(at, found), Origin::MapStack(at, wanted))));
            }
        }
        Ok((this_uninitialized && !map.this_uninitialized).then_some(Reason::Flags))
    }
}
