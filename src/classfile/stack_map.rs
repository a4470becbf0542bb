//! The parts of a `StackMapTable` (JVMS 4.7.4): a two-byte count, then each frame's header followed by its types.

use super::{Defect, Error, PoolIndex, Reader};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FrameHeader {
    pub frame_type: u8,
    /// The first frame's offset; for later ones, one less than the distance from the frame before.
    pub offset_delta: u16,
    pub shape: Shape,
}

/// How a frame differs from the one before, and so which types follow its header.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Same,
    /// One type follows: the whole stack.
    OneStackItem,
    Chop(u8),
    /// This many more locals follow.
    Append(u8),
    /// Two counted lists follow: the locals and the stack.
    Full,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum VerificationType {
    Top,
    Integer,
    Float,
    Double,
    Long,
    Null,
    UninitializedThis,
    Object(PoolIndex),
    /// The offset of the `new` instruction.
    Uninitialized(u16),
}

impl FrameHeader {
    pub fn read(r: &mut Reader) -> Result<FrameHeader, Error> {
        let offset = r.offset();
        let frame_type = r.u8()?;
        let offset_delta = if frame_type < 128 { (frame_type % 64).into() } else { r.u16()? };
        let shape = match frame_type {
            0..=63 | 251 => Shape::Same,
            64..=127 | 247 => Shape::OneStackItem,
            128..=246 => return Err(Error { offset, defect: Defect::ReservedFrameType(frame_type) }),
            248..=250 => Shape::Chop(251 - frame_type),
            252..=254 => Shape::Append(frame_type - 251),
            255 => Shape::Full,
        };
        Ok(FrameHeader { frame_type, offset_delta, shape })
    }
}

impl VerificationType {
    pub fn read(r: &mut Reader) -> Result<VerificationType, Error> {
        let offset = r.offset();
        Ok(match r.u8()? {
            0 => VerificationType::Top,
            1 => VerificationType::Integer,
            2 => VerificationType::Float,
            3 => VerificationType::Double,
            4 => VerificationType::Long,
            5 => VerificationType::Null,
            6 => VerificationType::UninitializedThis,
            7 => VerificationType::Object(r.index()?),
            8 => VerificationType::Uninitialized(r.u16()?),
            tag => return Err(Error { offset, defect: Defect::UnknownVerificationType(tag) }),
        })
    }
}
