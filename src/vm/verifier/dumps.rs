//! What follows the reason in a type checker's message: the frames, the code and its tables, as HotSpot lays them out.

use std::fmt::{self, Display};

use super::types::Type;
use crate::classfile::stack_map::{FrameHeader, Shape, VerificationType};
use crate::classfile::{ClassFile, Code, Defect, Error, Reader};

const BYTES_PER_LINE: usize = 16;

/// A frame, as a message shows it.
pub struct FrameDump {
    pub offset: u32,
    pub this_uninitialized: bool,
    pub locals: Vec<Type>,
    pub stack: Vec<Type>,
}

impl Display for FrameDump {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let list = |types: &[Type]| types.iter().map(|slot| format!(" {slot}")).collect::<Vec<_>>().join(",");
        let flags = if self.this_uninitialized { " flagThisUninit" } else { "" };
        writeln!(f, "    bci: @{}\n    flags: {{{flags} }}", self.offset)?;
        writeln!(f, "    locals: {{{} }}\n    stack: {{{} }}", list(&self.locals), list(&self.stack))
    }
}

pub struct CodeDump<'a> {
    pub file: &'a ClassFile,
    pub code: Code<'a>,
    pub java_version: u32,
}

impl Display for CodeDump<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.bytecode(f)?;
        if !self.code.handlers.is_empty() {
            writeln!(f, "  Exception Handler Table:")?;
        }
        for handler in &self.code.handlers {
            writeln!(f, "    bci [{}, {}] => handler: {}", handler.start, handler.end, handler.target)?;
        }
        self.stack_maps(f)
    }
}

impl CodeDump<'_> {
    /// Code that fills its last line is followed by a blank one.
    fn bytecode(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "  Bytecode:")?;
        let prefix = if self.java_version < 11 { "0x" } else { "" };
        for start in (0..=self.code.bytes.len()).step_by(BYTES_PER_LINE) {
            write!(f, "    {prefix}{start:07x}:")?;
            for at in start..start + BYTES_PER_LINE {
                f.write_str(if at.is_multiple_of(2) { " " } else { "" })?;
                match self.code.bytes.get(at) {
                    Some(byte) => write!(f, "{byte:02x}")?,
                    None => f.write_str("  ")?,
                }
            }
            writeln!(f)?;
        }
        Ok(())
    }

    /// The table may not have been checked yet.
    fn stack_maps(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let body = self.file.attribute(self.code.attributes, "StackMapTable");
        let Some(body) = body.filter(|body| body.start < body.end) else { return Ok(()) };
        writeln!(f, "  Stackmap Table:")?;
        // HotSpot reads a frame's header before it looks for the table's end, and finds zeros there.
        let padded = [&self.file.bytes[body.range()], &[0; 3]].concat();
        let (r, mut offset) = (&mut Reader::new(&padded), -1);
        for _ in 0..r.u16().unwrap_or(0) {
            let Ok(header) = FrameHeader::read(r) else {
                return f.write_str(if self.java_version < 25 { "    " } else { "" });
            };
            offset += i64::from(header.offset_delta) + 1;
            write!(f, "    {}(@{offset}", frame_name(header))?;
            match self.frame_contents(header.shape, r) {
                Ok(contents) if r.offset() <= body.end - body.start => writeln!(f, "{contents})")?,
                Ok(contents) if matches!(header.shape, Shape::Same | Shape::Chop(_)) => {
                    return write!(f, "{contents})");
                }
                _ => return f.write_str("), output truncated, Stackmap exceeds table size."),
            }
        }
        Ok(())
    }

    fn frame_contents(&self, shape: Shape, r: &mut Reader) -> Result<String, Error> {
        let type_name = |r: &mut Reader| self.type_name(r);
        Ok(match shape {
            Shape::Same => String::new(),
            Shape::OneStackItem => format!(",{}", type_name(r)?),
            Shape::Chop(count) => format!(",{count}"),
            Shape::Append(count) => {
                format!(",{}", (0..count).map(|_| type_name(r)).collect::<Result<Vec<_>, _>>()?.join(","))
            }
            Shape::Full => format!(",{{{}}},{{{}}}", r.list(type_name)?.join(","), r.list(type_name)?.join(",")),
        })
    }

    fn type_name(&self, r: &mut Reader) -> Result<String, Error> {
        Ok(match VerificationType::read(r) {
            Ok(VerificationType::Object(index)) => format!("Object[#{}]", index.0),
            Ok(VerificationType::Uninitialized(offset)) => format!("Uninitialized[#{offset}]"),
            Ok(plain) => format!("{plain:?}"),
            Err(Error { defect: Defect::UnknownVerificationType(_), .. }) if self.java_version < 11 => String::new(),
            Err(Error { defect: Defect::UnknownVerificationType(tag), .. }) => format!("BAD:{tag}"),
            Err(error) => return Err(error),
        })
    }
}

fn frame_name(header: FrameHeader) -> &'static str {
    match (header.shape, header.frame_type) {
        (Shape::Same, ..128) => "same_frame",
        (Shape::Same, _) => "same_frame_extended",
        (Shape::OneStackItem, ..128) => "same_locals_1_stack_item_frame",
        (Shape::OneStackItem, _) => "same_locals_1_stack_item_extended",
        (Shape::Chop(_), _) => "chop_frame",
        (Shape::Append(_), _) => "append_frame",
        (Shape::Full, _) => "full_frame",
    }
}
