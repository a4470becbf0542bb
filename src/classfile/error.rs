use super::PoolIndex;

/// What is wrong with a class file, and where.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("{defect} at byte {offset}")]
pub struct Error {
    pub offset: u32,
    pub defect: Defect,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Defect {
    #[error("the data ends too early")]
    Truncated,
    #[error("the class ends before the file does")]
    ExtraBytes,
    #[error("the magic number is {0:#010X} in place of 0xCAFEBABE")]
    BadMagic(u32),
    #[error("unknown constant tag {0}")]
    UnknownTag(u8),
    #[error("the constant pool has no room for its entries")]
    BadPoolSize,
    #[error("pool entry {index} is not {expected}")]
    WrongConstant { index: PoolIndex, expected: &'static str },
    #[error("unknown opcode {0}")]
    UnknownOpcode(u8),
    #[error("opcode {0} has impossible operands")]
    BadOperands(u8),
    #[error("stack map frame type {0} is reserved")]
    ReservedFrameType(u8),
    #[error("unknown verification type {0}")]
    UnknownVerificationType(u8),
}
