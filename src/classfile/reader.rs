use std::ops::Range;

use super::{Defect, Error, PoolIndex};

/// A range of a class file's bytes.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The one checked cursor through which class files are read. Offsets count from the start of the file.
#[derive(Debug, Clone)]
pub struct Reader<'a> {
    rest: &'a [u8],
    end: u32,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Reader<'a> {
        Reader::within(bytes, Span { start: 0, end: u32::try_from(bytes.len()).unwrap_or(u32::MAX) })
    }

    #[inline]
    pub fn within(bytes: &'a [u8], span: Span) -> Reader<'a> {
        Reader { rest: bytes.get(span.range()).unwrap_or_default(), end: span.end }
    }

    #[inline]
    pub fn offset(&self) -> u32 {
        self.end - self.rest.len() as u32
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    #[inline]
    pub fn span_from(&self, start: u32) -> Span {
        Span { start, end: self.offset() }
    }

    #[inline]
    pub fn error(&self, defect: Defect) -> Error {
        Error { offset: self.offset(), defect }
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let (head, rest) = self.rest.split_first_chunk().ok_or_else(|| self.error(Defect::Truncated))?;
        self.rest = rest;
        Ok(*head)
    }

    #[inline]
    pub fn bytes(&mut self, length: usize) -> Result<&'a [u8], Error> {
        self.rest.split_off(..length).ok_or_else(|| self.error(Defect::Truncated))
    }

    #[inline]
    pub fn skip(&mut self, length: usize) -> Result<Span, Error> {
        let start = self.offset();
        self.bytes(length)?;
        Ok(self.span_from(start))
    }

    #[inline]
    pub fn u8(&mut self) -> Result<u8, Error> {
        self.array().map(u8::from_be_bytes)
    }

    #[inline]
    pub fn u16(&mut self) -> Result<u16, Error> {
        self.array().map(u16::from_be_bytes)
    }

    #[inline]
    pub fn u32(&mut self) -> Result<u32, Error> {
        self.array().map(u32::from_be_bytes)
    }

    #[inline]
    pub fn index(&mut self) -> Result<PoolIndex, Error> {
        self.u16().map(PoolIndex)
    }

    /// A two-byte count, then that many items.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let count = usize::from(self.u16()?);
        let mut items = Vec::with_capacity(count.min(self.rest.len()));
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }
}
