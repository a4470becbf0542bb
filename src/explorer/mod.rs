//! Class files as people read them.

pub mod disassemble;
pub mod text;
