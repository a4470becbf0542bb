//! Class files as structure (JVMS 4), without copying and without I/O.
//!
//! [`ClassFile::parse`] checks only what it needs to find each part, and keeps each part's byte [`Span`]. Pool
//! entries, attributes and instructions are decoded when they are asked for, and every accessor checks its bounds.

pub mod attribute;
pub mod descriptor;
mod error;
pub mod instruction;
pub mod mutf8;
pub mod opcode;
mod pool;
mod reader;
pub mod stack_map;
mod symbol;

use std::borrow::Cow;

use bytes::Bytes;

pub use attribute::{Attribute, Code};
pub use error::{Defect, Error};
pub use pool::{Constant, MemberRef, Pool, PoolIndex};
pub use reader::{Reader, Span};
pub use symbol::{Symbol, symbol};

#[derive(Debug, Default)]
pub struct ClassFile {
    pub bytes: Bytes,
    pub minor_version: u16,
    pub major_version: u16,
    /// Before version 45.3 the sizes in a `Code` attribute were half as wide. JDK 14 and later read them as today's.
    pub has_short_code_sizes: bool,
    pub pool: Pool,
    pub flags: Access,
    pub this_class: PoolIndex,
    /// Zero for `java/lang/Object`.
    pub super_class: PoolIndex,
    pub interfaces: Vec<PoolIndex>,
    pub fields: Vec<Member>,
    pub methods: Vec<Member>,
    pub attributes: Attributes,
}

/// A field or a method.
#[derive(Debug, Clone, Copy)]
pub struct Member {
    pub span: Span,
    pub flags: Access,
    pub name: PoolIndex,
    pub descriptor: PoolIndex,
    pub attributes: Attributes,
}

/// A run of attributes whose lengths are known to fit the file.
#[derive(Debug, Default, Clone, Copy)]
pub struct Attributes(Span);

bitflags::bitflags! {
    /// Access flags. Some bits mean one thing on a class, another on a field and a third on a method.
    #[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
    pub struct Access: u16 {
        const PUBLIC = 0x0001;
        const PRIVATE = 0x0002;
        const PROTECTED = 0x0004;
        const STATIC = 0x0008;
        const FINAL = 0x0010;
        const SUPER = 0x0020;
        const SYNCHRONIZED = 0x0020;
        const VOLATILE = 0x0040;
        const BRIDGE = 0x0040;
        const TRANSIENT = 0x0080;
        const VARARGS = 0x0080;
        const NATIVE = 0x0100;
        const INTERFACE = 0x0200;
        const ABSTRACT = 0x0400;
        const STRICT = 0x0800;
        const SYNTHETIC = 0x1000;
        const ANNOTATION = 0x2000;
        const ENUM = 0x4000;
        const MODULE = 0x8000;
    }
}

impl ClassFile {
    pub fn parse(bytes: Bytes) -> Result<ClassFile, Error> {
        let (file, error) = ClassFile::parse_partly(bytes);
        error.map_or(Ok(file), Err)
    }

    /// All that comes before the first defect, and that defect.
    pub fn parse_partly(bytes: Bytes) -> (ClassFile, Option<Error>) {
        let mut file = ClassFile { bytes: bytes.clone(), ..ClassFile::default() };
        let error = file.read(&mut Reader::new(&bytes)).err();
        (file, error)
    }

    fn read(&mut self, reader: &mut Reader) -> Result<(), Error> {
        let magic = reader.u32()?;
        if magic != 0xCAFE_BABE {
            return Err(Error { offset: 0, defect: Defect::BadMagic(magic) });
        }
        self.minor_version = reader.u16()?;
        self.major_version = reader.u16()?;
        self.has_short_code_sizes = (self.major_version, self.minor_version) < (45, 3);
        self.pool.read(self.bytes.clone(), reader)?;
        self.flags = Access::from_bits_retain(reader.u16()?);
        self.this_class = reader.index()?;
        self.super_class = reader.index()?;
        self.interfaces = reader.list(Reader::index)?;
        for members in [&mut self.fields, &mut self.methods] {
            let count = reader.u16()?;
            members.reserve(count.into());
            for _ in 0..count {
                members.push(Member::read(reader)?);
            }
        }
        self.attributes = Attributes::read(reader)?;
        if reader.is_empty() { Ok(()) } else { Err(reader.error(Defect::ExtraBytes)) }
    }

    /// The class's name in internal form: `java/lang/String`.
    pub fn name(&self) -> Result<Cow<'_, str>, Error> {
        self.pool.class_name(self.this_class)
    }

    pub fn slice(&self, span: Span) -> &[u8] {
        &self.bytes[span.range()]
    }

    pub fn reader(&self, span: Span) -> Reader<'_> {
        Reader::within(&self.bytes, span)
    }

    pub fn attributes(&self, run: Attributes) -> impl Iterator<Item = Attribute> {
        let mut reader = self.reader(run.0);
        std::iter::from_fn(move || Attribute::read(&mut reader).ok())
    }

    /// The bodies of the attributes with this name.
    pub fn attributes_named(&self, run: Attributes, name: &str) -> impl Iterator<Item = Span> {
        self.attributes(run)
            .filter(move |attribute| self.pool.text(attribute.name) == Some(name.as_bytes()))
            .map(|attribute| attribute.body)
    }

    /// The body of the first attribute with this name.
    pub fn attribute(&self, run: Attributes, name: &str) -> Option<Span> {
        self.attributes_named(run, name).next()
    }
}

impl Member {
    fn read(reader: &mut Reader) -> Result<Member, Error> {
        let start = reader.offset();
        let flags = Access::from_bits_retain(reader.u16()?);
        let (name, descriptor) = (reader.index()?, reader.index()?);
        let attributes = Attributes::read(reader)?;
        Ok(Member { span: reader.span_from(start), flags, name, descriptor, attributes })
    }
}

impl Attributes {
    fn read(reader: &mut Reader) -> Result<Attributes, Error> {
        let count = reader.u16()?;
        let start = reader.offset();
        for _ in 0..count {
            Attribute::read(reader)?;
        }
        Ok(Attributes(reader.span_from(start)))
    }

    /// The attributes' bytes, after their count.
    pub fn span(self) -> Span {
        self.0
    }
}
