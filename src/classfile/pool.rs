//! The constant pool (JVMS 4.4).

use std::borrow::Cow;
use std::fmt;

use bytes::Bytes;

use super::{Defect, Error, Reader, Span, mutf8};

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PoolIndex(pub u16);

#[derive(Debug, Default)]
pub struct Pool {
    bytes: Bytes,
    /// Where each entry's tag is. Zero for index 0 and for the second half of a long or a double.
    offsets: Vec<u32>,
    /// A bit for each tag that is used. `None` unless all entries could be read.
    tags: Option<u32>,
    end: u32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Constant<'a> {
    /// Modified UTF-8, unchecked.
    Utf8(&'a [u8]),
    Integer(i32),
    Float(f32),
    Long(i64),
    Double(f64),
    Class(PoolIndex),
    String(PoolIndex),
    Field {
        class: PoolIndex,
        name_and_type: PoolIndex,
    },
    Method {
        class: PoolIndex,
        name_and_type: PoolIndex,
    },
    InterfaceMethod {
        class: PoolIndex,
        name_and_type: PoolIndex,
    },
    NameAndType {
        name: PoolIndex,
        descriptor: PoolIndex,
    },
    MethodHandle {
        kind: u8,
        member: PoolIndex,
    },
    MethodType(PoolIndex),
    Dynamic {
        bootstrap: u16,
        name_and_type: PoolIndex,
    },
    InvokeDynamic {
        bootstrap: u16,
        name_and_type: PoolIndex,
    },
    Module(PoolIndex),
    Package(PoolIndex),
}

/// A field, method or interface method reference, with its name and type looked up.
#[derive(Debug, Clone)]
pub struct MemberRef<'a> {
    pub class: PoolIndex,
    pub name: Cow<'a, str>,
    pub descriptor: Cow<'a, str>,
    pub is_interface_method: bool,
}

impl Pool {
    pub(super) fn read(&mut self, bytes: Bytes, reader: &mut Reader) -> Result<(), Error> {
        self.bytes = bytes;
        let count = usize::from(reader.u16()?);
        self.offsets.reserve(count);
        self.offsets.push(0);
        let mut tags = 0;
        while self.offsets.len() < count {
            let offset = reader.offset();
            let constant = Constant::read(reader)?;
            tags |= 1 << self.bytes[offset as usize];
            self.offsets.push(offset);
            if matches!(constant, Constant::Long(_) | Constant::Double(_)) {
                self.offsets.push(0);
            }
        }
        if self.offsets.len() != count {
            return Err(reader.error(Defect::BadPoolSize));
        }
        (self.tags, self.end) = (Some(tags), reader.offset());
        Ok(())
    }

    /// Where the pool ends, if it could be read to there and has no tag above this one.
    pub fn end_if_tags_up_to(&self, highest: u8) -> Option<u32> {
        self.tags.filter(|tags| tags >> highest <= 1).map(|_| self.end)
    }

    /// One more than the highest index.
    pub fn count(&self) -> usize {
        self.offsets.len()
    }

    pub fn entries(&self) -> impl Iterator<Item = (PoolIndex, Constant<'_>)> {
        (1..self.count() as u32).filter_map(|i| Some((PoolIndex(i as u16), self.get(PoolIndex(i as u16))?)))
    }

    /// Inlined, so that a caller that wants one kind of entry does not pay for decoding the others.
    #[inline(always)]
    pub fn get(&self, index: PoolIndex) -> Option<Constant<'_>> {
        Constant::read(&mut self.reader(index)?).ok()
    }

    /// The entry's first byte, which tells its kind.
    pub fn tag(&self, index: PoolIndex) -> Option<u8> {
        self.reader(index)?.u8().ok()
    }

    pub fn span(&self, index: PoolIndex) -> Option<Span> {
        let mut reader = self.reader(index)?;
        let start = reader.offset();
        Constant::read(&mut reader).ok().map(|_| reader.span_from(start))
    }

    #[inline(always)]
    fn reader(&self, index: PoolIndex) -> Option<Reader<'_>> {
        let start = *self.offsets.get(usize::from(index.0)).filter(|&&offset| offset != 0)?;
        Some(Reader::within(&self.bytes, Span { start, end: self.bytes.len() as u32 }))
    }

    #[cold]
    pub fn wrong(&self, index: PoolIndex, expected: &'static str) -> Error {
        let offset = self.span(index).map_or(8, |span| span.start);
        Error { offset, defect: Defect::WrongConstant { index, expected } }
    }

    #[inline]
    pub fn utf8_bytes(&self, index: PoolIndex) -> Result<&[u8], Error> {
        self.text(index).ok_or_else(|| self.wrong(index, "a Utf8"))
    }

    /// As [`Pool::utf8_bytes`], without the error.
    #[inline]
    pub fn text(&self, index: PoolIndex) -> Option<&[u8]> {
        let mut r = self.reader(index)?;
        let [1, high, low] = r.array().ok()? else { return None };
        r.bytes(u16::from_be_bytes([high, low]).into()).ok()
    }

    pub fn utf8(&self, index: PoolIndex) -> Result<Cow<'_, str>, Error> {
        self.utf8_bytes(index).map(mutf8::to_name)
    }

    /// In internal form: `java/lang/String`, or an array's descriptor.
    pub fn class_name(&self, index: PoolIndex) -> Result<Cow<'_, str>, Error> {
        match self.get(index) {
            Some(Constant::Class(name)) => self.utf8(name),
            _ => Err(self.wrong(index, "a Class")),
        }
    }

    /// The name and descriptor of a `NameAndType`, or of an entry that refers to one.
    pub fn name_and_type(&self, index: PoolIndex) -> Result<(Cow<'_, str>, Cow<'_, str>), Error> {
        let (name, descriptor) = self.name_and_type_indices(index)?;
        Ok((self.utf8(name)?, self.utf8(descriptor)?))
    }

    /// The second half of [`Pool::name_and_type`].
    pub fn descriptor(&self, index: PoolIndex) -> Result<Cow<'_, str>, Error> {
        self.utf8(self.name_and_type_indices(index)?.1)
    }

    #[inline]
    fn name_and_type_indices(&self, index: PoolIndex) -> Result<(PoolIndex, PoolIndex), Error> {
        let index = match self.get(index) {
            Some(
                Constant::Field { name_and_type, .. }
                | Constant::Method { name_and_type, .. }
                | Constant::InterfaceMethod { name_and_type, .. }
                | Constant::Dynamic { name_and_type, .. }
                | Constant::InvokeDynamic { name_and_type, .. },
            ) => name_and_type,
            _ => index,
        };
        match self.get(index) {
            Some(Constant::NameAndType { name, descriptor }) => Ok((name, descriptor)),
            _ => Err(self.wrong(index, "a NameAndType")),
        }
    }

    pub fn member(&self, index: PoolIndex) -> Result<MemberRef<'_>, Error> {
        let (class, is_interface_method) = match self.get(index) {
            Some(Constant::Field { class, .. } | Constant::Method { class, .. }) => (class, false),
            Some(Constant::InterfaceMethod { class, .. }) => (class, true),
            _ => return Err(self.wrong(index, "a field or method reference")),
        };
        let (name, descriptor) = self.name_and_type(index)?;
        Ok(MemberRef { class, name, descriptor, is_interface_method })
    }
}

impl<'a> Constant<'a> {
    #[inline(always)]
    pub fn read(r: &mut Reader<'a>) -> Result<Constant<'a>, Error> {
        let offset = r.offset();
        Ok(match r.u8()? {
            1 => {
                let length = r.u16()?;
                Constant::Utf8(r.bytes(length.into())?)
            }
            3 => Constant::Integer(i32::from_be_bytes(r.array()?)),
            4 => Constant::Float(f32::from_be_bytes(r.array()?)),
            5 => Constant::Long(i64::from_be_bytes(r.array()?)),
            6 => Constant::Double(f64::from_be_bytes(r.array()?)),
            7 => Constant::Class(r.index()?),
            8 => Constant::String(r.index()?),
            9 => Constant::Field { class: r.index()?, name_and_type: r.index()? },
            10 => Constant::Method { class: r.index()?, name_and_type: r.index()? },
            11 => Constant::InterfaceMethod { class: r.index()?, name_and_type: r.index()? },
            12 => Constant::NameAndType { name: r.index()?, descriptor: r.index()? },
            15 => Constant::MethodHandle { kind: r.u8()?, member: r.index()? },
            16 => Constant::MethodType(r.index()?),
            17 => Constant::Dynamic { bootstrap: r.u16()?, name_and_type: r.index()? },
            18 => Constant::InvokeDynamic { bootstrap: r.u16()?, name_and_type: r.index()? },
            19 => Constant::Module(r.index()?),
            20 => Constant::Package(r.index()?),
            tag => return Err(Error { offset, defect: Defect::UnknownTag(tag) }),
        })
    }
}

impl fmt::Display for PoolIndex {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}
