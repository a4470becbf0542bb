//! Attributes (JVMS 4.7), decoded on request.

use std::borrow::Cow;

use super::instruction::Instructions;
use super::{Access, Attributes, ClassFile, Error, Member, PoolIndex, Reader, Span};

#[derive(Debug, Clone, Copy)]
pub struct Attribute {
    pub name: PoolIndex,
    /// What follows the name and the length.
    pub body: Span,
}

#[derive(Debug, Clone)]
pub struct Code<'a> {
    pub max_stack: u16,
    pub max_locals: u16,
    pub bytes: &'a [u8],
    pub span: Span,
    pub handlers: Vec<Handler>,
    pub attributes: Attributes,
}

/// A row of the exception table.
#[derive(Debug, Clone, Copy)]
pub struct Handler {
    pub start: u16,
    pub end: u16,
    pub target: u16,
    /// Zero catches everything.
    pub catch_type: PoolIndex,
}

#[derive(Debug, Clone, Copy)]
pub struct LineNumber {
    pub start: u16,
    pub line: u16,
}

#[derive(Debug, Clone, Copy)]
pub struct LocalVariable {
    pub start: u16,
    pub length: u16,
    pub name: PoolIndex,
    pub descriptor: PoolIndex,
    pub slot: u16,
}

#[derive(Debug, Clone, Copy)]
pub struct InnerClass {
    pub inner: PoolIndex,
    pub outer: PoolIndex,
    pub name: PoolIndex,
    pub flags: Access,
}

#[derive(Debug, Clone)]
pub struct BootstrapMethod {
    pub handle: PoolIndex,
    pub arguments: Vec<PoolIndex>,
}

#[derive(Debug, Clone, Copy)]
pub struct RecordComponent {
    pub name: PoolIndex,
    pub descriptor: PoolIndex,
    pub attributes: Attributes,
}

impl Attribute {
    #[inline]
    pub(super) fn read(reader: &mut Reader) -> Result<Attribute, Error> {
        let name = reader.index()?;
        let length = reader.u32()?;
        Ok(Attribute { name, body: reader.skip(length as usize)? })
    }
}

impl<'a> Code<'a> {
    pub fn instructions(&self) -> Instructions<'a> {
        Instructions::new(self.bytes)
    }
}

impl Handler {
    pub fn covers(&self, offset: u32) -> bool {
        (self.start.into()..self.end.into()).contains(&offset)
    }
}

impl LocalVariable {
    pub fn covers(&self, offset: u32) -> bool {
        offset.checked_sub(self.start.into()).is_some_and(|since| since < self.length.into())
    }
}

impl ClassFile {
    pub fn code(&self, method: &Member) -> Result<Option<Code<'_>>, Error> {
        let Some(body) = self.attribute(method.attributes, "Code") else { return Ok(None) };
        let mut r = self.reader(body);
        let (max_stack, max_locals, length) = self.read_code_sizes(&mut r)?;
        let span = r.skip(length as usize)?;
        let handlers =
            r.list(|r| Ok(Handler { start: r.u16()?, end: r.u16()?, target: r.u16()?, catch_type: r.index()? }))?;
        let attributes = Attributes::read(&mut r)?;
        Ok(Some(Code { max_stack, max_locals, bytes: self.slice(span), span, handlers, attributes }))
    }

    /// What a `Code` attribute starts with: `max_stack`, `max_locals` and the code's length.
    pub fn read_code_sizes(&self, r: &mut Reader) -> Result<(u16, u16, u32), Error> {
        Ok(if self.has_short_code_sizes {
            (r.u8()?.into(), r.u8()?.into(), r.u16()?.into())
        } else {
            (r.u16()?, r.u16()?, r.u32()?)
        })
    }

    /// The rows of every attribute with this name, where each is a counted list.
    pub fn rows<T>(
        &self,
        run: Attributes,
        name: &str,
        row: impl Fn(&mut Reader) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let mut rows = Vec::new();
        for body in self.attributes_named(run, name) {
            rows.append(&mut self.reader(body).list(&row)?);
        }
        Ok(rows)
    }

    pub fn line_numbers(&self, code: &Code) -> Result<Vec<LineNumber>, Error> {
        self.rows(code.attributes, "LineNumberTable", |r| Ok(LineNumber { start: r.u16()?, line: r.u16()? }))
    }

    /// The source line of the instruction at this offset: the first row that starts there, else the last of those
    /// that start nearest before it.
    pub fn line_at(&self, code: &Code, offset: u32) -> Option<u16> {
        let rows = self.line_numbers(code).ok()?;
        let exact = rows.iter().find(|row| u32::from(row.start) == offset);
        let before = || rows.iter().filter(|row| u32::from(row.start) < offset).max_by_key(|row| row.start);
        exact.or_else(before).map(|row| row.line)
    }

    pub fn local_variables(&self, code: &Code) -> Result<Vec<LocalVariable>, Error> {
        self.rows(code.attributes, "LocalVariableTable", LocalVariable::read)
    }

    pub fn inner_classes(&self) -> Result<Vec<InnerClass>, Error> {
        self.rows(self.attributes, "InnerClasses", |r| {
            let (inner, outer, name) = (r.index()?, r.index()?, r.index()?);
            Ok(InnerClass { inner, outer, name, flags: Access::from_bits_retain(r.u16()?) })
        })
    }

    pub fn bootstrap_methods(&self) -> Result<Vec<BootstrapMethod>, Error> {
        self.rows(self.attributes, "BootstrapMethods", |r| {
            Ok(BootstrapMethod { handle: r.index()?, arguments: r.list(Reader::index)? })
        })
    }

    pub fn record_components(&self) -> Result<Vec<RecordComponent>, Error> {
        self.rows(self.attributes, "Record", |r| {
            Ok(RecordComponent { name: r.index()?, descriptor: r.index()?, attributes: Attributes::read(r)? })
        })
    }

    /// For `Exceptions`, `NestMembers` and `PermittedSubclasses`.
    pub fn index_list(&self, run: Attributes, name: &str) -> Result<Vec<PoolIndex>, Error> {
        self.rows(run, name, |r| r.index())
    }

    /// For `ConstantValue`, `NestHost` and others that are one pool index.
    pub fn index_attribute(&self, run: Attributes, name: &str) -> Option<PoolIndex> {
        self.reader(self.attribute(run, name)?).index().ok()
    }

    /// For `SourceFile` and `Signature`.
    pub fn text_attribute(&self, run: Attributes, name: &str) -> Option<Cow<'_, str>> {
        self.pool.utf8(self.index_attribute(run, name)?).ok()
    }

    /// Whether a run-time visible annotation has this type, given as a descriptor.
    pub fn has_annotation(&self, run: Attributes, descriptor: &str) -> bool {
        let Some(body) = self.attribute(run, "RuntimeVisibleAnnotations") else { return false };
        let types = self.reader(body).list(|r| skip_annotation(r, 0)).unwrap_or_default();
        types.into_iter().any(|index| self.pool.utf8_bytes(index) == Ok(descriptor.as_bytes()))
    }
}

impl LocalVariable {
    /// A row of `LocalVariableTable` or of `LocalVariableTypeTable`.
    pub fn read(r: &mut Reader) -> Result<LocalVariable, Error> {
        Ok(LocalVariable {
            start: r.u16()?,
            length: r.u16()?,
            name: r.index()?,
            descriptor: r.index()?,
            slot: r.u16()?,
        })
    }
}

/// Bounds the recursion that a crafted file could ask for.
const DEEPEST_ANNOTATION: u32 = 100;

fn skip_annotation(r: &mut Reader, depth: u32) -> Result<PoolIndex, Error> {
    let annotation_type = r.index()?;
    r.list(|r| r.index().and_then(|_| skip_element_value(r, depth)))?;
    Ok(annotation_type)
}

fn skip_element_value(r: &mut Reader, depth: u32) -> Result<(), Error> {
    match r.u8()? {
        _ if depth > DEEPEST_ANNOTATION => Err(r.error(super::Defect::Truncated)),
        b'e' => r.skip(4).map(drop),
        b'@' => skip_annotation(r, depth + 1).map(drop),
        b'[' => r.list(|r| skip_element_value(r, depth + 1)).map(drop),
        _ => r.skip(2).map(drop),
    }
}
