//! Runs of attributes, and those attributes that classes, fields, methods and record components share.

use super::{Checker, Outcome, require};
use crate::classfile::mutf8::to_name;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Class,
    Field,
    Method,
    Component,
}

/// The start of an attribute.
#[derive(Clone, Copy)]
pub struct Header<'a> {
    pub name: &'a [u8],
    pub length: u32,
    /// Where the length says that the attribute ends.
    pub end: u64,
}

/// The names in one run of the attributes that may appear only once.
#[derive(Default)]
pub struct Seen<'a>(Vec<&'a [u8]>);

impl<'a> Seen<'a> {
    pub fn has(&self, name: &[u8]) -> bool {
        self.0.contains(&name)
    }

    /// Tells whether it is the first.
    pub fn insert(&mut self, name: &'a [u8]) -> bool {
        let is_first = !self.has(name);
        self.0.extend(is_first.then_some(name));
        is_first
    }
}

impl<'a> Checker<'a> {
    /// `bad_name` begins the complaint about a name that is not a `Utf8`.
    pub(super) fn header(&mut self, bad_name: &str) -> Outcome<Header<'a>> {
        let (name, length) = (self.r.index()?, self.r.u32()?);
        let end = u64::from(self.r.offset()) + u64::from(length);
        Ok(Header { name: self.text(name, bad_name, "")?, length, end })
    }

    pub(super) fn is_at_end(&self, header: Header) -> bool {
        u64::from(self.r.offset()) == header.end
    }

    pub(super) fn skip(&mut self, header: Header) -> Outcome {
        self.r.skip(header.length as usize)?;
        Ok(())
    }

    pub(super) fn check_single(&self, header: Header<'a>, seen: &mut Seen<'a>) -> Outcome {
        self.check_single_for(header, seen, "")
    }

    fn check_single_for(&self, header: Header<'a>, seen: &mut Seen<'a>, owner: &str) -> Outcome {
        require!(self, seen.insert(header.name), "Multiple {} attributes{owner}", to_name(header.name));
        Ok(())
    }

    /// Checks or skips an attribute that is not peculiar to its owner.
    pub(super) fn check_shared_attribute(&mut self, owner: Owner, header: Header<'a>, seen: &mut Seen<'a>) -> Outcome {
        let Header { name, length, .. } = header;
        let (noun, for_owner) = match owner {
            Owner::Class => ("classfile", ""),
            Owner::Field => ("field", " for field"),
            Owner::Method => ("method", " for method"),
            Owner::Component => ("", " for Record component"),
        };
        let is_modern = self.rules.java_version >= 11;
        let is_single = match name {
            b"Synthetic" | b"Deprecated" if owner != Owner::Component => {
                require!(self, length == 0, "Invalid {} {noun} attribute length {length}", to_name(name));
                false
            }
            b"RuntimeVisibleTypeAnnotations" | b"RuntimeInvisibleTypeAnnotations" => true,
            b"Signature" | b"RuntimeVisibleAnnotations" | b"RuntimeInvisibleAnnotations" => is_modern,
            b"RuntimeVisibleParameterAnnotations" | b"RuntimeInvisibleParameterAnnotations" | b"AnnotationDefault" => {
                is_modern && owner == Owner::Method
            }
            _ => false,
        };
        if is_single && self.version.since(5) {
            self.check_single_for(header, seen, for_owner)?;
        }
        if name == b"Signature" && self.version.since(5) {
            self.check_signature(owner, length)
        } else {
            self.skip(header)
        }
    }

    fn check_signature(&mut self, owner: Owner, length: u32) -> Outcome {
        let (before, after) = match owner {
            Owner::Class => ("Wrong Signature attribute length", ""),
            Owner::Field => ("Wrong size", " for field's Signature attribute"),
            Owner::Method => ("Invalid Signature attribute length", ""),
            Owner::Component => ("Invalid Signature attribute length", " in Record component"),
        };
        require!(self, length == 2, "{before} {length}{after}");
        match owner {
            Owner::Class => self.next_text("Invalid constant pool index", " in Signature attribute"),
            _ => self.next_text("Invalid Signature attribute at constant pool index", ""),
        }
        .map(drop)
    }

    /// A counted list of `Class` entries. The complaint about any other has the index between its two parts.
    pub(super) fn check_class_list(&mut self, before: &str, after: &str) -> Outcome {
        for _ in 0..self.rows(2)? {
            let index = self.r.index()?;
            require!(self, self.class(index).is_some(), "{before} {}{after}", index.0);
        }
        Ok(())
    }

    /// Reads a count of rows, all of which must be within the file.
    pub(super) fn rows(&mut self, row_size: usize) -> Outcome<u16> {
        let count = self.r.u16()?;
        self.ensure(usize::from(count) * row_size)?;
        Ok(count)
    }

    /// A file that ends within so many bytes counts as truncated, whatever else is wrong with them.
    pub(super) fn ensure(&self, length: usize) -> Outcome {
        self.r.clone().skip(length)?;
        Ok(())
    }
}
