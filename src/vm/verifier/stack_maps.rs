//! A method's `StackMapTable`, expanded into whole frames.

use std::ops::Range;

use super::Hierarchy;
use super::dumps::FrameDump;
use super::fault::{Outcome, Reason, Stop};
use super::method::Method;
use super::types::Type;
use crate::classfile::opcode::NEW;
use crate::classfile::stack_map::{FrameHeader, Shape, VerificationType};
use crate::classfile::{Code, Defect, Error, Reader};

#[derive(Default, Clone)]
pub struct StackMaps {
    /// In order of offset.
    pub maps: Vec<StackMap>,
    /// Frames with the same locals share them.
    pub locals: Vec<Type>,
    pub stacks: Vec<Type>,
}

#[derive(Clone)]
pub struct StackMap {
    pub offset: u32,
    pub locals: Range<usize>,
    pub stack: Range<usize>,
    pub this_uninitialized: bool,
}

impl StackMaps {
    pub fn at(&self, offset: u32) -> Option<&StackMap> {
        self.maps.binary_search_by_key(&offset, |map| map.offset).ok().map(|index| &self.maps[index])
    }

    pub fn dump(&self, map: &StackMap) -> FrameDump {
        FrameDump {
            offset: map.offset,
            this_uninitialized: map.this_uninitialized,
            locals: self.locals[map.locals.clone()].to_vec(),
            stack: self.stacks[map.stack.clone()].to_vec(),
        }
    }
}

impl<H: Hierarchy> Method<'_, H> {
    /// The frame must be the one with which the method is entered.
    pub fn read_stack_maps(&mut self, code: &Code, table: &mut StackMaps) -> Outcome {
        table.maps.clear();
        table.stacks.clear();
        let body = self.file.attribute(code.attributes, "StackMapTable");
        let Some(body) = body.filter(|body| body.start < body.end) else { return Ok(()) };
        let entry = &self.space.frame;
        table.locals.clone_from(&entry.locals);
        let mut map = StackMap {
            offset: 0,
            locals: 0..entry.locals.len(),
            stack: 0..0,
            this_uninitialized: entry.this_uninitialized,
        };
        let r = &mut self.file.reader(body);
        let count = r.u16().map_err(undecodable)?;
        for _ in 0..count {
            if r.is_empty() && self.java_version >= 25 {
                return Err(unreadable("wrong attribute size"));
            }
            let header = FrameHeader::read(r).map_err(undecodable)?;
            map.offset += u32::from(header.offset_delta) + u32::from(!table.maps.is_empty());
            self.read_types(header.shape, r, table, &mut map)?;
            if !self.starts_instruction(map.offset) {
                let frames = [Some(table.dump(&map)), None];
                return Err(self.checking_fault_between(
                    0,
                    "StackMapTable error: bad offset",
                    Reason::BadStackMap,
                    frames,
                ));
            }
            self.check_saved_types(table.locals.len())?;
            table.maps.push(map.clone());
        }
        let ignores_rest = count == 0 && self.java_version >= 25;
        if r.is_empty() || ignores_rest { Ok(()) } else { Err(unreadable("wrong attribute size")) }
    }

    /// Turns `map` from the frame before into this one.
    fn read_types(&mut self, shape: Shape, r: &mut Reader, table: &mut StackMaps, map: &mut StackMap) -> Outcome {
        let StackMaps { locals, stacks, .. } = table;
        let stack_start = stacks.len();
        match shape {
            Shape::Same => {}
            Shape::OneStackItem => _ = self.read_slots(1, self.max_stack, r, stacks)?,
            Shape::Chop(count) => {
                for _ in 0..count {
                    self.check_size(!map.locals.is_empty())?;
                    map.locals.end -= 1 + usize::from(locals[map.locals.end - 1].is_second());
                }
                self.spend(map.locals.len())?;
                map.this_uninitialized = locals[map.locals.clone()].contains(&Type::UninitializedThis);
            }
            Shape::Append(count) => {
                if map.locals.end < locals.len() {
                    let start = locals.len();
                    locals.extend_from_within(map.locals.clone());
                    map.locals.start = start;
                }
                let room = self.max_locals.saturating_sub(map.locals.len());
                map.this_uninitialized |= self.read_slots(count.into(), room, r, locals)?;
                map.locals.end = locals.len();
            }
            Shape::Full => {
                let start = locals.len();
                let count = r.u16().map_err(undecodable)?;
                map.this_uninitialized = self.read_slots(count, self.max_locals, r, locals)?;
                map.locals = start..locals.len();
                self.read_slots(r.u16().map_err(undecodable)?, self.max_stack, r, stacks)?;
            }
        }
        map.stack = stack_start..stacks.len();
        Ok(())
    }

    fn check_size(&self, fits: bool) -> Outcome {
        if fits { Ok(()) } else { Err(self.malformed("StackMapTable format error: bad type array size")) }
    }

    /// Reads types that must fit in `room` slots, and tells whether one of them is `uninitializedThis`.
    fn read_slots(&mut self, count: u16, room: usize, r: &mut Reader, slots: &mut Vec<Type>) -> Outcome<bool> {
        let (start, mut offsets_fit) = (slots.len(), true);
        for _ in 0..count {
            let value = match VerificationType::read(r).map_err(undecodable)? {
                VerificationType::Top => Type::Top,
                VerificationType::Integer => Type::Int,
                VerificationType::Float => Type::Float,
                VerificationType::Double => Type::Double,
                VerificationType::Long => Type::Long,
                VerificationType::Null => Type::Null,
                VerificationType::UninitializedThis => Type::UninitializedThis,
                VerificationType::Object(index) => self.class(index).map_err(|_| unreadable("bad class index"))?,
                VerificationType::Uninitialized(offset) => {
                    offsets_fit &= self.starts_instruction(offset) && self.bytecode[usize::from(offset)] == NEW;
                    Type::Uninitialized(offset)
                }
            };
            slots.push(value);
            slots.extend(value.second());
        }
        self.check_size(slots.len() - start <= room)?;
        if !offsets_fit {
            return Err(self.malformed("StackMapTable format error: bad offset for Uninitialized"));
        }
        Ok(slots[start..].contains(&Type::UninitializedThis))
    }
}

fn undecodable(error: Error) -> Box<Stop> {
    unreadable(match error.defect {
        Defect::ReservedFrameType(_) => "reserved frame type",
        Defect::UnknownVerificationType(_) => "bad verification type",
        _ => "access beyond the end of attribute",
    })
}

fn unreadable(cause: &str) -> Box<Stop> {
    Stop::unreadable(format!("StackMapTable format error: {cause}"))
}
