//! The instruction decoder (JVMS 6.5). Opcodes that differ only in type or in how an operand is written become one
//! [`Operation`].

use super::descriptor::Kind;
use super::{Defect, Error, PoolIndex, Reader, Span};

#[derive(Debug, Clone, Copy)]
pub struct Instruction<'a> {
    pub offset: u32,
    /// The offset of the instruction after this one.
    pub next: u32,
    /// After `wide`, the opcode that it widens.
    pub opcode: u8,
    pub wide: bool,
    pub operation: Operation<'a>,
}

/// A branch target is an offset into the method's code, and is not known to lie inside it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Operation<'a> {
    Nop,
    Null,
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Ldc(PoolIndex),
    Ldc2(PoolIndex),
    Load(Kind, u16),
    Store(Kind, u16),
    /// `Kind::Byte` serves `boolean[]` too.
    ArrayLoad(Kind),
    ArrayStore(Kind),
    /// Removes this many slots.
    Pop(u8),
    /// Copies the top `slots`, and puts the copy below `under` more.
    Dup {
        slots: u8,
        under: u8,
    },
    Swap,
    Binary(Kind, Arithmetic),
    Negate(Kind),
    Increment(u16, i16),
    Convert {
        from: Kind,
        to: Kind,
    },
    /// `unordered` is the result if either is NaN.
    Compare {
        kind: Kind,
        unordered: i8,
    },
    /// Compares an int with zero, or a reference with null.
    If(Kind, Condition, u32),
    IfCompare(Kind, Condition, u32),
    Goto(u32),
    Jsr(u32),
    Ret(u16),
    Switch(Switch<'a>),
    Return(Kind),
    GetStatic(PoolIndex),
    PutStatic(PoolIndex),
    GetField(PoolIndex),
    PutField(PoolIndex),
    Invoke(InvokeKind, PoolIndex),
    New(PoolIndex),
    NewArray(Kind),
    NewReferenceArray(PoolIndex),
    NewMultiArray(PoolIndex, u8),
    ArrayLength,
    Throw,
    CheckCast(PoolIndex),
    InstanceOf(PoolIndex),
    MonitorEnter,
    MonitorExit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    Ushr,
    And,
    Or,
    Xor,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Condition {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InvokeKind {
    Virtual,
    Special,
    Static,
    Interface,
    Dynamic,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Switch<'a> {
    origin: u32,
    pub default: u32,
    /// The first key of a `tableswitch`.
    pub low: Option<i32>,
    words: &'a [[u8; 4]],
}

/// A method's instructions in order. An error is the last item, and its offset counts from the start of the code.
pub struct Instructions<'a> {
    code: &'a [u8],
    offset: u32,
}

impl<'a> Instruction<'a> {
    #[inline(always)]
    pub fn decode(code: &'a [u8], offset: u32) -> Result<Instruction<'a>, Error> {
        let mut r = Reader::within(code, Span { start: offset, end: code.len() as u32 });
        let mut opcode = r.u8()?;
        let wide = opcode == 196;
        if wide {
            opcode = r.u8()?;
            if !matches!(opcode, 21..=25 | 54..=58 | 132 | 169) {
                return Err(Error { offset, defect: Defect::BadOperands(196) });
            }
        }
        let operation = Operation::decode(opcode, wide, offset, &mut r)?;
        Ok(Instruction { offset, next: r.offset(), opcode, wide, operation })
    }
}

impl<'a> Operation<'a> {
    #[inline(always)]
    fn decode(opcode: u8, wide: bool, offset: u32, r: &mut Reader<'a>) -> Result<Operation<'a>, Error> {
        use {Arithmetic::*, Condition::*, Operation as O};
        const KINDS: [Kind; 8] = {
            use Kind::*;
            [Int, Long, Float, Double, Reference, Byte, Char, Short]
        };
        const ARRAY_TYPES: [Kind; 8] = {
            use Kind::*;
            [Boolean, Char, Float, Double, Byte, Short, Int, Long]
        };
        let kind = |n: u8| KINDS[usize::from(n)];
        let condition = |n: u8| [Eq, Ne, Lt, Ge, Gt, Le][usize::from(n)];
        let local = |r: &mut Reader| if wide { r.u16() } else { r.u8().map(u16::from) };
        let near = |r: &mut Reader| r.u16().map(|by| offset.wrapping_add(by as i16 as u32));
        let far = |r: &mut Reader| r.u32().map(|by| offset.wrapping_add(by));
        let bad_operands = Error { offset, defect: Defect::BadOperands(opcode) };
        Ok(match opcode {
            0 => O::Nop,
            1 => O::Null,
            2..=8 => O::Int(i32::from(opcode) - 3),
            9..=10 => O::Long((opcode - 9).into()),
            11..=13 => O::Float((opcode - 11).into()),
            14..=15 => O::Double((opcode - 14).into()),
            16 => O::Int((r.u8()? as i8).into()),
            17 => O::Int((r.u16()? as i16).into()),
            18 => O::Ldc(PoolIndex(r.u8()?.into())),
            19 => O::Ldc(r.index()?),
            20 => O::Ldc2(r.index()?),
            21..=25 => O::Load(kind(opcode - 21), local(r)?),
            26..=45 => O::Load(kind((opcode - 26) / 4), ((opcode - 26) % 4).into()),
            46..=53 => O::ArrayLoad(kind(opcode - 46)),
            54..=58 => O::Store(kind(opcode - 54), local(r)?),
            59..=78 => O::Store(kind((opcode - 59) / 4), ((opcode - 59) % 4).into()),
            79..=86 => O::ArrayStore(kind(opcode - 79)),
            87..=88 => O::Pop(opcode - 86),
            89..=94 => O::Dup { slots: (opcode - 89) / 3 + 1, under: (opcode - 89) % 3 },
            95 => O::Swap,
            96..=115 => O::Binary(kind(opcode % 4), [Add, Sub, Mul, Div, Rem][usize::from(opcode - 96) / 4]),
            116..=119 => O::Negate(kind(opcode % 4)),
            120..=131 => O::Binary(kind(opcode % 2), [Shl, Shr, Ushr, And, Or, Xor][usize::from(opcode - 120) / 2]),
            132 => O::Increment(local(r)?, if wide { r.u16()? as i16 } else { (r.u8()? as i8).into() }),
            133..=144 => {
                let (from, other) = ((opcode - 133) / 3, (opcode - 133) % 3);
                O::Convert { from: kind(from), to: kind(other + u8::from(other >= from)) }
            }
            145..=147 => O::Convert { from: Kind::Int, to: kind(opcode - 140) },
            148 => O::Compare { kind: Kind::Long, unordered: 0 },
            149..=152 => O::Compare { kind: kind((opcode - 145) / 2), unordered: if opcode % 2 == 1 { -1 } else { 1 } },
            153..=158 => O::If(Kind::Int, condition(opcode - 153), near(r)?),
            159..=164 => O::IfCompare(Kind::Int, condition(opcode - 159), near(r)?),
            165..=166 => O::IfCompare(Kind::Reference, condition(opcode - 165), near(r)?),
            167 => O::Goto(near(r)?),
            168 => O::Jsr(near(r)?),
            169 => O::Ret(local(r)?),
            170..=171 => {
                r.skip((r.offset().wrapping_neg() % 4) as usize)?;
                let default = far(r)?;
                let first = r.u32()? as i32;
                let (low, words) = if opcode == 170 {
                    (Some(first), Some(i64::from(r.u32()? as i32) - i64::from(first) + 1).filter(|&count| count > 0))
                } else {
                    (None, Some(i64::from(first) * 2))
                };
                let length = words.and_then(|words| usize::try_from(words * 4).ok()).ok_or(bad_operands)?;
                O::Switch(Switch { origin: offset, default, low, words: r.bytes(length)?.as_chunks().0 })
            }
            172..=176 => O::Return(kind(opcode - 172)),
            177 => O::Return(Kind::Void),
            178 => O::GetStatic(r.index()?),
            179 => O::PutStatic(r.index()?),
            180 => O::GetField(r.index()?),
            181 => O::PutField(r.index()?),
            182 => O::Invoke(InvokeKind::Virtual, r.index()?),
            183 => O::Invoke(InvokeKind::Special, r.index()?),
            184 => O::Invoke(InvokeKind::Static, r.index()?),
            185..=186 => {
                let index = r.index()?;
                r.skip(2)?;
                O::Invoke(if opcode == 185 { InvokeKind::Interface } else { InvokeKind::Dynamic }, index)
            }
            187 => O::New(r.index()?),
            188 => O::NewArray(*ARRAY_TYPES.get(usize::from(r.u8()?.wrapping_sub(4))).ok_or(bad_operands)?),
            189 => O::NewReferenceArray(r.index()?),
            190 => O::ArrayLength,
            191 => O::Throw,
            192 => O::CheckCast(r.index()?),
            193 => O::InstanceOf(r.index()?),
            194 => O::MonitorEnter,
            195 => O::MonitorExit,
            197 => O::NewMultiArray(r.index()?, r.u8()?),
            198..=199 => O::If(Kind::Reference, condition(opcode - 198), near(r)?),
            200 => O::Goto(far(r)?),
            201 => O::Jsr(far(r)?),
            _ => return Err(Error { offset, defect: Defect::UnknownOpcode(opcode) }),
        })
    }

    /// Whether execution can go straight on to the next instruction.
    #[inline]
    pub fn falls_through(&self) -> bool {
        use Operation::*;
        !matches!(self, Goto(_) | Jsr(_) | Ret(_) | Switch(_) | Return(_) | Throw)
    }

    /// The pool entry that the instruction names.
    pub fn pool_index(&self) -> Option<PoolIndex> {
        use Operation::*;
        match *self {
            Ldc(index) | Ldc2(index) | Invoke(_, index) | CheckCast(index) | InstanceOf(index) => Some(index),
            GetStatic(index) | PutStatic(index) | GetField(index) | PutField(index) => Some(index),
            New(index) | NewReferenceArray(index) | NewMultiArray(index, _) => Some(index),
            _ => None,
        }
    }

    /// The offsets that the instruction names.
    #[inline]
    pub fn targets(&self) -> impl Iterator<Item = u32> + use<'a> {
        use Operation::*;
        let (first, switch) = match *self {
            If(.., target) | IfCompare(.., target) | Goto(target) | Jsr(target) => (Some(target), None),
            Switch(switch) => (Some(switch.default), Some(switch)),
            _ => (None, None),
        };
        first.into_iter().chain(switch.into_iter().flat_map(|switch| switch.cases().map(|(_, target)| target)))
    }
}

impl Arithmetic {
    /// The kind of the right operand: a shift's distance is an int, whatever is shifted.
    pub fn right_kind(self, left: Kind) -> Kind {
        if matches!(self, Arithmetic::Shl | Arithmetic::Shr | Arithmetic::Ushr) { Kind::Int } else { left }
    }
}

impl Condition {
    pub fn negated(self) -> Condition {
        use Condition::*;
        [Ne, Eq, Ge, Lt, Le, Gt][self as usize]
    }
}

impl InvokeKind {
    pub fn has_receiver(self) -> bool {
        !matches!(self, InvokeKind::Static | InvokeKind::Dynamic)
    }

    pub fn mnemonic(self) -> &'static str {
        super::opcode::mnemonic(182 + self as u8)
    }
}

impl<'a> Switch<'a> {
    /// Each key with its target, in the file's order.
    pub fn cases(self) -> impl ExactSizeIterator<Item = (i32, u32)> + use<'a> {
        let width = if self.low.is_some() { 1 } else { 2 };
        self.words.chunks_exact(width).enumerate().map(move |(index, words)| {
            let key = self.low.map_or_else(|| i32::from_be_bytes(words[0]), |low| low + index as i32);
            (key, self.origin.wrapping_add(u32::from_be_bytes(words[width - 1])))
        })
    }
}

impl<'a> Instructions<'a> {
    pub fn new(code: &'a [u8]) -> Instructions<'a> {
        Instructions { code, offset: 0 }
    }
}

impl<'a> Iterator for Instructions<'a> {
    type Item = Result<Instruction<'a>, Error>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let decoded =
            ((self.offset as usize) < self.code.len()).then(|| Instruction::decode(self.code, self.offset))?;
        self.offset = decoded.as_ref().map_or(u32::MAX, |instruction| instruction.next);
        Some(decoded)
    }
}
