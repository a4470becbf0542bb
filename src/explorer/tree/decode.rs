//! Follows the layouts through a file's bytes, and makes a node of each part.

use bytes::Bytes;

use super::layout::{self, Part};
use super::{Coding, Expected, Fault, NodeId, Slot, Tree, UNKNOWN_ATTRIBUTE, Value};
use crate::classfile::instruction::Instructions;
use crate::classfile::stack_map::{FrameHeader, Shape};
use crate::classfile::{ClassFile, Defect, Error, PoolIndex, Reader, Span};

const MAGIC: [u8; 4] = [0xCA, 0xFE, 0xBA, 0xBE];

/// Annotations can nest without end, and whatever walks the tree recurses.
const DEEPEST: u32 = 200;

/// Reading has stopped, up to the end of the attribute. The fault has been noted.
struct Stop;

struct Decoder<'a> {
    file: &'a ClassFile,
    /// The entries of a pool that breaks off may be anything, so no index is judged by them.
    has_whole_pool: bool,
    reader: Reader<'a>,
    /// Where the attribute or the file that is being read ends.
    limit: u32,
    nodes: Vec<Slot>,
    faults: Vec<Fault>,
    parent: NodeId,
    depth: u32,
}

pub fn decode(bytes: Bytes) -> Tree {
    let is_magic_wrong = bytes.first_chunk().is_some_and(|&magic| magic != MAGIC);
    let mended = if is_magic_wrong { [&MAGIC, &bytes[4..]].concat().into() } else { bytes.clone() };
    let file = ClassFile { bytes, ..ClassFile::parse_partly(mended).0 };
    let reader = Reader::new(&file.bytes);
    let stated_count = file.bytes.get(8..10).map(|count| usize::from(u16::from_be_bytes([count[0], count[1]])));
    let mut decoder = Decoder {
        file: &file,
        has_whole_pool: stated_count == Some(file.pool.count()),
        reader,
        limit: file.bytes.len() as u32,
        nodes: Vec::with_capacity(file.bytes.len() / 4),
        faults: Vec::new(),
        parent: NodeId::default(),
        depth: 0,
    };
    _ = decoder.group("ClassFile", Value::Group, Decoder::class_file);
    let Decoder { nodes, mut faults, .. } = decoder;
    faults.sort_by_key(|fault| fault.offset);
    faults.dedup_by_key(|fault| fault.offset);
    Tree { file, faults, nodes }
}

impl<'a> Decoder<'a> {
    fn class_file(&mut self) -> Result<(), Stop> {
        self.fill(Defect::ExtraBytes, |it| {
            let magic = it.leaf("magic", Reader::u32, |_| Value::Bytes)?;
            if magic.to_be_bytes() != MAGIC {
                it.fault(0, Defect::BadMagic(magic));
            }
            it.parts(layout::CLASS_FILE)
        });
        Ok(())
    }

    fn parts(&mut self, parts: &[Part]) -> Result<(), Stop> {
        parts.iter().try_for_each(|part| self.part(part))
    }

    fn part(&mut self, part: &Part) -> Result<(), Stop> {
        match *part {
            Part::U1(name) => self.number(name, Reader::u8).map(drop),
            Part::U2(name) => self.number(name, Reader::u16).map(drop),
            Part::U4(name) => self.number(name, Reader::u32).map(drop),
            Part::Pc(name) => self.leaf(name, Reader::u16, |offset| Value::Pc(offset.into())).map(drop),
            Part::Index(name, expected) => self.index(name, expected).map(drop),
            Part::Flags(name, of) => self.leaf(name, Reader::u16, |flags| Value::Flags(flags, of)).map(drop),
            Part::Coded(name, coding) => self.coded(name, coding).map(drop),
            Part::Literal(size) => self.bytes("bytes", size as u32, Value::Literal),
            Part::Group(name, parts) => self.group(name, Value::Group, |it| it.parts(parts)),
            Part::List(name, row) => self.list(name, Reader::u16, row),
            Part::ShortList(name, row) => self.list(name, Reader::u8, row),
            Part::Sized(length, name, value) => {
                self.number(length, Reader::u16).and_then(|n| self.bytes(name, n, value))
            }
            Part::Rest(name, value) => self.bytes(name, self.limit - self.reader.offset(), value),
            Part::Union(name, tag, coding) => self.group(name, Value::Group, |it| it.variant(tag, coding).map(drop)),
            Part::Attributes => self.list("attributes", Reader::u16, &Part::Attribute),
            Part::Attribute => self.attribute(),
            Part::Pool => self.group("constant_pool", Value::List, Decoder::pool),
            Part::Instructions => {
                let length = self.number("code_length", Reader::u32)?;
                self.group("code", Value::Group, |it| it.bounded(length, Decoder::instructions))
            }
            Part::Frame => self.group("frame", Value::Group, Decoder::frame),
        }
    }

    fn pool(&mut self) -> Result<(), Stop> {
        let (count, mut index) = (self.number("count", Reader::u16)?, 1);
        while index < count {
            self.group("constant", Value::Entry(PoolIndex(index as u16)), |it| {
                index += if matches!(it.variant("tag", Coding::ConstantTag)?, 5 | 6) { 2 } else { 1 };
                Ok(())
            })?;
        }
        if index == count { Ok(()) } else { Err(self.fault(8, Defect::BadPoolSize)) }
    }

    fn attribute(&mut self) -> Result<(), Stop> {
        let name = self.reader.clone().index().ok().and_then(|index| self.file.pool.text(index));
        let owner = self.nodes[self.nodes[self.parent.0 as usize].parent.0 as usize].name;
        // These two have attributes themselves, and mean nothing in another place.
        let is_in_place =
            |name| !matches!(name, "Code" | "Record") || owner == if name == "Code" { "method" } else { "ClassFile" };
        let known = layout::ATTRIBUTES.iter().find(|(known, _)| Some(known.as_bytes()) == name && is_in_place(known));
        let &(name, parts) = known.unwrap_or(&(UNKNOWN_ATTRIBUTE, layout::UNKNOWN));
        self.group(name, Value::Attribute, |it| {
            it.index("attribute_name_index", Expected::Text)?;
            let length = it.number("attribute_length", Reader::u32)?;
            it.bounded(length, |it| it.parts(parts))
        })
    }

    fn instructions(&mut self) -> Result<(), Stop> {
        let start = self.reader.offset();
        let code = self.file.slice(Span { start, end: self.limit });
        let (mut starts, mut jumps) = (vec![false; code.len()], Vec::new());
        for instruction in Instructions::new(code) {
            let instruction =
                instruction.map_err(|error| self.error(Error { offset: start + error.offset, ..error }))?;
            let (offset, operation) = (instruction.offset, instruction.operation);
            self.bytes("instruction", instruction.next - offset, Value::Instruction(offset))?;
            starts[offset as usize] = true;
            jumps.extend(operation.targets().map(|target| (offset, target)));
            if let Some(index) = operation.pool_index() {
                self.check(start + offset + 1, index, Expected::of(operation));
            }
        }
        // Code that is cut short has lost its later targets, and is not at fault for that.
        if self.limit as usize != self.file.bytes.len() {
            for (offset, target) in jumps.into_iter().filter(|&(_, target)| starts.get(target as usize) != Some(&true))
            {
                self.fault(start + offset + 1, format_args!("no instruction starts at the target {}", target as i32));
            }
        }
        Ok(())
    }

    fn frame(&mut self) -> Result<(), Stop> {
        let header = FrameHeader::read(&mut self.reader.clone());
        if self.coded("frame_type", Coding::FrameType)? >= 128 {
            self.number("offset_delta", Reader::u16)?;
        }
        let types = |it: &mut Self, name, count| {
            it.group(name, Value::Group, |it| (0..count).try_for_each(|_| it.part(&layout::VERIFICATION_TYPE)))
        };
        match header.map_err(|error| self.error(error))?.shape {
            Shape::Same | Shape::Chop(_) => Ok(()),
            Shape::OneStackItem => types(self, "stack", 1),
            Shape::Append(count) => types(self, "locals", count),
            Shape::Full => {
                ["locals", "stack"].iter().try_for_each(|name| self.list(name, Reader::u16, &layout::VERIFICATION_TYPE))
            }
        }
    }

    fn variant(&mut self, tag: &'static str, coding: Coding) -> Result<u8, Stop> {
        let code = self.leaf(tag, Reader::u8, |code| Value::Coded(code, coding))?;
        let parts = layout::variant(coding, code).ok_or_else(|| self.unknown(tag, code))?;
        self.parts(parts).map(|()| code)
    }

    fn coded(&mut self, name: &'static str, coding: Coding) -> Result<u8, Stop> {
        let code = self.leaf(name, Reader::u8, |code| Value::Coded(code, coding))?;
        if coding.label(code).is_empty() {
            self.unknown(name, code);
        }
        Ok(code)
    }

    fn list<T: Into<u32> + Copy>(
        &mut self,
        name: &'static str,
        count: impl FnOnce(&mut Reader<'a>) -> Result<T, Error>,
        row: &Part,
    ) -> Result<(), Stop> {
        self.group(name, Value::List, |it| (0..it.number("count", count)?).try_for_each(|_| it.part(row)))
    }

    fn index(&mut self, name: &'static str, expected: Expected) -> Result<PoolIndex, Stop> {
        let index = self.leaf(name, Reader::index, |index| Value::Index(index, expected))?;
        self.check(self.reader.offset() - 2, index, expected);
        Ok(index)
    }

    fn check(&mut self, offset: u32, index: PoolIndex, expected: Expected) {
        let (tags, kind) = expected.tags();
        match self.file.pool.tag(index) {
            Some(tag) if tags.contains(&tag) => {}
            _ if !self.has_whole_pool || (index.0 == 0 && expected.allows_zero()) => {}
            Some(_) => _ = self.fault(offset, Defect::WrongConstant { index, expected: kind }),
            None => _ = self.fault(offset, format_args!("the pool has no entry {index}")),
        }
    }

    fn number<T: Into<u32> + Copy>(
        &mut self,
        name: &'static str,
        read: impl FnOnce(&mut Reader<'a>) -> Result<T, Error>,
    ) -> Result<u32, Stop> {
        self.leaf(name, read, |number| Value::Number(number.into())).map(Into::into)
    }

    fn bytes(&mut self, name: &'static str, length: u32, value: Value) -> Result<(), Stop> {
        let start = self.reader.offset();
        let bytes = self.leaf(name, |reader| reader.bytes(length as usize), |_| value)?;
        if value == Value::Text
            && name == "bytes"
            && self.has_whole_pool
            && let Some(bad) = first_malformed(bytes)
        {
            self.fault(start + bad as u32, "the text is not modified UTF-8");
        }
        Ok(())
    }

    fn leaf<T: Copy>(
        &mut self,
        name: &'static str,
        read: impl FnOnce(&mut Reader<'a>) -> Result<T, Error>,
        value: impl FnOnce(T) -> Value,
    ) -> Result<T, Stop> {
        let start = self.reader.offset();
        let found = read(&mut self.reader).map_err(|error| self.error(error))?;
        let end = NodeId(self.nodes.len() as u32 + 1);
        self.nodes.push(Slot {
            name,
            span: self.reader.span_from(start),
            value: value(found),
            parent: self.parent,
            end,
        });
        Ok(found)
    }

    /// A node around those that `body` makes. If that stops before it has made any, there is none.
    fn group(
        &mut self,
        name: &'static str,
        value: Value,
        body: impl FnOnce(&mut Self) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let (id, start, parent) = (NodeId(self.nodes.len() as u32), self.reader.offset(), self.parent);
        if self.depth == DEEPEST {
            return Err(self.fault(start, format_args!("parts are nested more than {DEEPEST} deep")));
        }
        self.nodes.push(Slot { name, span: Span { start, end: start }, value, parent, end: id });
        (self.parent, self.depth) = (id, self.depth + 1);
        let outcome = body(self);
        (self.parent, self.depth) = (parent, self.depth - 1);
        let end = NodeId(self.nodes.len() as u32);
        let slot = &mut self.nodes[id.0 as usize];
        (slot.span.end, slot.end) = (self.reader.offset(), end);
        if outcome.is_err() && end.0 == id.0 + 1 {
            self.nodes.pop();
        }
        outcome
    }

    /// Reads a part whose length has just been read. Damage inside it does not hide what follows it.
    fn bounded(&mut self, length: u32, body: impl FnOnce(&mut Self) -> Result<(), Stop>) -> Result<(), Stop> {
        let (start, outer) = (self.reader.offset(), self.limit);
        if length > outer - start {
            let outcome = body(self);
            // If the contents end in good time, it is the length that is wrong, and not the file that is cut short.
            return Err(match outcome {
                Ok(()) if self.reader.is_empty() && outer as usize == self.file.bytes.len() => self.too_short(),
                Err(Stop) if outer as usize == self.file.bytes.len() => Stop,
                _ => self.fault(start - 4, format_args!("the length {length} is more than the {} left", outer - start)),
            });
        }
        self.limit_to(start + length);
        self.fill("the attribute is longer than its contents", body);
        self.limit_to(outer);
        Ok(())
    }

    fn limit_to(&mut self, end: u32) {
        self.limit = end;
        self.reader = Reader::within(&self.file.bytes, Span { start: self.reader.offset(), end });
    }

    /// Takes all that is left, of which `body` should leave nothing.
    fn fill(&mut self, excess: impl std::fmt::Display, body: impl FnOnce(&mut Self) -> Result<(), Stop>) {
        match body(self) {
            Ok(()) if self.reader.is_empty() => return,
            Ok(()) => _ = self.fault(self.reader.offset(), excess),
            Err(Stop) => {}
        }
        _ = self.bytes("unread", self.limit - self.reader.offset(), Value::Unread);
    }

    #[cold]
    fn error(&mut self, error: Error) -> Stop {
        match error.defect {
            Defect::Truncated => {
                let whole = if self.limit as usize == self.file.bytes.len() { "the file" } else { "the stated length" };
                self.fault(error.offset, format_args!("{whole} ends too early"))
            }
            defect => self.fault(error.offset, defect),
        }
    }

    fn too_short(&mut self) -> Stop {
        self.error(self.reader.error(Defect::Truncated))
    }

    /// For the byte that has just been read.
    fn unknown(&mut self, name: &str, code: u8) -> Stop {
        let owner = self.nodes[self.parent.0 as usize].name;
        self.fault(self.reader.offset() - 1, format_args!("no {owner} has the {name} {code}"))
    }

    #[cold]
    fn fault(&mut self, offset: u32, reason: impl std::fmt::Display) -> Stop {
        self.faults.push(Fault { offset, reason: reason.to_string() });
        Stop
    }
}

/// JVMS 4.4.7.
fn first_malformed(bytes: &[u8]) -> Option<usize> {
    if bytes.iter().fold(true, |all, byte| all & (1..0x80).contains(byte)) {
        return None;
    }
    let mut rest = bytes;
    loop {
        rest = match rest {
            [] => return None,
            [1..=0x7F, rest @ ..]
            | [0xC0..=0xDF, 0x80..=0xBF, rest @ ..]
            | [0xE0..=0xEF, 0x80..=0xBF, 0x80..=0xBF, rest @ ..] => rest,
            _ => return Some(bytes.len() - rest.len()),
        };
    }
}
