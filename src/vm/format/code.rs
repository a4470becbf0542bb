//! The `Code` attribute and the tables in it (JVMS 4.7.3 and 4.7.12 to 4.7.14). The instructions are the verifier's.

use rustc_hash::FxHashMap;

use super::attributes::{Header, Seen};
use super::names::NameKind;
use super::{Checker, Outcome, malformed, require};
use crate::classfile::PoolIndex;
use crate::classfile::attribute::LocalVariable;
use crate::classfile::mutf8::to_name;

/// The rows of a method's `LocalVariableTable`s and of its `LocalVariableTypeTable`s.
#[derive(Default)]
pub struct Variables {
    plain: Vec<LocalVariable>,
    generic: Vec<LocalVariable>,
}

#[derive(Clone, Copy)]
struct Limits {
    locals: u16,
    code_length: u32,
}

impl<'a> Checker<'a> {
    pub(super) fn check_code(&mut self, code: Header, parameter_slots: u32) -> Outcome<Variables> {
        let (_, locals, code_length) = self.file.read_code_sizes(&mut self.r)?;
        require!(self, parameter_slots <= locals.into(), "Arguments can't fit into locals");
        require!(self, (1..=65535).contains(&code_length), "Invalid method Code length {code_length}");
        self.r.skip(code_length as usize)?;
        for _ in 0..self.rows(8)? {
            let (start, end, target, catch_type) = (self.r.u16()?, self.r.u16()?, self.r.u16()?, self.r.index()?);
            require!(self, start < end && u32::from(end) <= code_length, "Illegal exception table range");
            require!(self, u32::from(target) < code_length, "Illegal exception table handler");
            let is_class = catch_type.0 == 0 || self.class(catch_type).is_some();
            require!(self, is_class, "Catch type in exception table has bad constant type");
        }
        let limits = Limits { locals, code_length };
        let (mut seen, mut variables) = (Seen::default(), Variables::default());
        for _ in 0..self.r.u16()? {
            let header = self.header("Invalid code attribute name index")?;
            match header.name {
                b"LineNumberTable" => self.check_line_numbers(header, code_length)?,
                b"LocalVariableTable" => self.check_variables(header, limits, &mut variables.plain)?,
                b"LocalVariableTypeTable" if self.version.since(5) => {
                    self.check_variables(header, limits, &mut variables.generic)?
                }
                b"StackMapTable" if self.version.since(6) => {
                    self.check_single(header, &mut seen)?;
                    self.skip(header)?
                }
                _ => self.skip(header)?,
            }
        }
        require!(self, self.is_at_end(code), "Code segment has wrong length");
        Ok(variables)
    }

    fn check_line_numbers(&mut self, header: Header, code_length: u32) -> Outcome {
        let count = self.r.clone().u16()?;
        require!(self, header.length == 2 + 4 * u32::from(count), "LineNumberTable attribute has wrong length");
        for _ in 0..self.rows(4)? {
            let (start, _line) = (self.r.u16()?, self.r.u16()?);
            require!(self, u32::from(start) < code_length, "Invalid pc in LineNumberTable");
        }
        Ok(())
    }

    fn check_variables(&mut self, header: Header, limits: Limits, rows: &mut Vec<LocalVariable>) -> Outcome {
        let (table, count) = (to_name(header.name), self.r.clone().u16()?);
        require!(self, header.length == 2 + 10 * u32::from(count), "{table} has wrong length");
        rows.reserve(count.into());
        for _ in 0..self.rows(10)? {
            let row = LocalVariable::read(&mut self.r)?;
            let LocalVariable { start, length, slot, .. } = row;
            require!(self, u32::from(start) < limits.code_length, "Invalid start_pc {start} in {table}");
            let end = u32::from(start) + u32::from(length);
            require!(self, end <= limits.code_length, "Invalid length {length} in {table}");
            let text = |role: &str, index: PoolIndex| match self.utf8(index) {
                Some(text) => Ok(text),
                None => self.in_class_file(format_args!("{role} index {} in {table} has bad constant type", index.0)),
            };
            let (name, descriptor) = (text("Name", row.name)?, text("Signature", row.descriptor)?);
            self.check_name(NameKind::Field, name)?;
            let mut last_slot = u32::from(slot);
            if header.name == b"LocalVariableTable" {
                self.check_field_descriptor(name, descriptor)?;
                last_slot += u32::from(matches!(descriptor, b"J" | b"D"));
            }
            require!(self, last_slot < limits.locals.into(), "Invalid index {slot} in {table}");
            rows.push(row);
        }
        Ok(())
    }

    /// No variable is listed twice, and each generic one is also a plain one.
    pub(super) fn check_variables_agree(&self, Variables { plain, generic }: Variables) -> Outcome {
        if plain.is_empty() || (plain.len() == 1 && generic.is_empty()) {
            return Ok(());
        }
        let key = |row: &LocalVariable| (row.start, row.length, row.name, row.slot);
        let name = |row: &LocalVariable| self.file.pool.utf8(row.name).unwrap_or_default();
        let mut is_generic = FxHashMap::with_capacity_and_hasher(plain.len(), Default::default());
        for row in &plain {
            let is_first = is_generic.insert(key(row), false).is_none() || !self.version.since(5);
            require!(self, is_first, "Duplicated LocalVariableTable attribute entry for '{}'", name(row));
        }
        for row in &generic {
            let Some(was_generic) = is_generic.insert(key(row), true) else {
                let (name, class) = (name(row), &self.class_name);
                return malformed(format_args!(
                    "LVTT entry for '{name}' in class file {class} does not match any LVT entry"
                ));
            };
            require!(self, !was_generic, "Duplicated LocalVariableTypeTable attribute entry for '{}'", name(row));
        }
        Ok(())
    }
}
