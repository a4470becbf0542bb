//! Finding a method's instructions, and the complaints about bytes that are none.
//!
//! HotSpot first measures every instruction and only later looks into each. So a flawed one whose length it can tell
//! is reported after the faults that come before it.

use std::sync::LazyLock;

use super::Hierarchy;
use super::fault::{Outcome, Reason, Stop};
use super::method::Method;
use crate::classfile::instruction::Instruction;
use crate::classfile::opcode::{FIRST_RESERVED, LOOKUPSWITCH, NEWARRAY, TABLESWITCH, WIDE};
use crate::classfile::{Reader, Span, opcode};

/// The opcodes that HotSpot keeps for its own use, with their lengths. Its type checker knows them by name.
const RESERVED: &str = "breakpoint:1 fast_agetfield:3 fast_bgetfield:3 fast_cgetfield:3 fast_dgetfield:3 \
    fast_fgetfield:3 fast_igetfield:3 fast_lgetfield:3 fast_sgetfield:3 fast_aputfield:3 fast_bputfield:3 \
    fast_zputfield:3 fast_cputfield:3 fast_dputfield:3 fast_fputfield:3 fast_iputfield:3 fast_lputfield:3 \
    fast_sputfield:3 fast_aload_0:1 fast_iaccess_0:4 fast_aaccess_0:4 fast_faccess_0:4 fast_iload:2 fast_iload2:4 \
    fast_icaload:3 fast_invokevfinal:3 fast_linearswitch:0 fast_binaryswitch:0 fast_aldc:2 fast_aldc_w:3 \
    return_register_finalizer:1 invokehandle:3 nofast_getfield:3 nofast_putfield:3 nofast_aload_0:1 nofast_iload:2 \
    _shouldnotreachhere:1";

/// The length of each opcode's instructions, or zero where that takes a look at the operands.
static FIXED_LENGTHS: LazyLock<[u8; 256]> = LazyLock::new(|| {
    std::array::from_fn(|opcode| {
        Instruction::decode(&[opcode as u8, 0, 0, 0, 0], 0).map_or(0, |decoded| decoded.next as u8)
    })
});

impl<'a, H: Hierarchy> Method<'a, H> {
    /// Finds where each instruction starts.
    pub fn scan(&mut self) -> Outcome {
        self.space.starts.clear();
        self.space.starts.resize(self.bytecode.len(), false);
        let (lengths, mut offset) = (&*FIXED_LENGTHS, 0);
        while let Some(&opcode) = self.bytecode.get(offset) {
            self.space.starts[offset] = true;
            let next = offset + usize::from(lengths[usize::from(opcode)]);
            offset =
                if next > offset && next <= self.bytecode.len() { next } else { self.measure(offset as u32)? as usize };
        }
        Ok(())
    }

    #[inline(never)]
    fn measure(&mut self, offset: u32) -> Outcome<u32> {
        self.offset = offset;
        Instruction::decode(self.bytecode, offset)
            .map_or_else(|_| self.skip_flawed(), |instruction| Ok(instruction.next))
    }

    /// The instruction in hand, after a successful [`Method::scan`].
    #[inline(always)]
    pub fn decode(&self) -> Outcome<Instruction<'a>> {
        Instruction::decode(self.bytecode, self.offset).map_err(|_| self.flaw())
    }

    #[cold]
    fn flaw(&self) -> Box<Stop> {
        match self.bytecode[self.offset as usize] {
            NEWARRAY => self.fault("Illegal newarray instruction", Reason::Bytecode, "Bad type passed to newarray"),
            opcode => self.bad_instruction(opcode),
        }
    }

    pub fn bad_instruction(&self, opcode: u8) -> Box<Stop> {
        self.checking_fault(format_args!("Bad instruction: {opcode:x}"), Reason::Bytecode)
    }

    /// Where the next instruction starts, after one that does not decode.
    #[cold]
    fn skip_flawed(&self) -> Outcome<u32> {
        let offset = self.offset;
        let inferring = match self.flawed_end().filter(|&end| end > offset.into()) {
            Some(end) if end <= self.bytecode.len() as i64 => return Ok(end as u32),
            Some(_) => format!("Code stops in the middle of instruction  starting at offset {offset}"),
            None => format!("Illegal instruction found at offset {offset}"),
        };
        Err(self.fault("Bad instruction", Reason::Bytecode, inferring))
    }

    /// Where HotSpot takes the instruction to end, if it can tell.
    fn flawed_end(&self) -> Option<i64> {
        let (offset, table) = (i64::from(self.offset), (self.offset + 1).next_multiple_of(4));
        let word = |number: u32| {
            let span = Span { start: table + 4 * number, end: self.bytecode.len() as u32 };
            Reader::within(self.bytecode, span).u32().ok().map(|word| i64::from(word as i32))
        };
        const CUT_SHORT: i64 = i64::MAX;
        match self.bytecode[self.offset as usize..] {
            [NEWARRAY, ..] => Some(offset + 2),
            [TABLESWITCH, ..] => (0..65536).contains(&(word(2)? - word(1)?)).then_some(CUT_SHORT),
            [LOOKUPSWITCH, ..] => (0..65536).contains(&word(1)?).then_some(CUT_SHORT),
            [WIDE, 21..=25 | 54..=58 | 132 | 169, ..] => Some(CUT_SHORT),
            [WIDE, ..] => None,
            [..FIRST_RESERVED, ..] => Some(CUT_SHORT),
            [opcode, ..] if !self.is_inferring() => self.reserved(opcode).map(|(_, length)| offset + length),
            _ => None,
        }
    }

    fn reserved(&self, opcode: u8) -> Option<(&'static str, i64)> {
        let mut known = RESERVED.split(' ').filter(|entry| self.java_version > 8 || !entry.starts_with("nofast"));
        let (name, length) = known.nth(opcode.checked_sub(FIRST_RESERVED)?.into())?.split_once(':')?;
        Some((name, length.parse().ok()?))
    }

    /// As a message's "Location" has it.
    pub fn mnemonic_at(&self, offset: u32) -> &'static str {
        match self.bytecode.get(offset as usize) {
            Some(&opcode @ ..FIRST_RESERVED) => opcode::mnemonic(opcode),
            Some(&opcode) => self.reserved(opcode).map_or("<illegal>", |(name, _)| name),
            None => "<invalid>",
        }
    }
}
