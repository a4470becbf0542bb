//! The form of text, names and descriptors (JVMS 4.2, 4.3 and 4.4.7).

use super::{Checker, Outcome, Version, is_array, malformed, require};
use crate::classfile::mutf8::{self, to_name};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NameKind {
    Class,
    Field,
    Method,
}

const PUNCTUATION: u8 = 1;
const SLASH: u8 = 2;
const ANGLE: u8 = 4;
/// For each byte, which of those it is.
static MARKS: [u8; 256] = {
    let mut marks = [0; 256];
    (marks[b'.' as usize], marks[b';' as usize], marks[b'[' as usize]) = (PUNCTUATION, PUNCTUATION, PUNCTUATION);
    (marks[b'/' as usize], marks[b'<' as usize], marks[b'>' as usize]) = (SLASH, ANGLE, ANGLE);
    marks
};

pub fn is_legal_utf8(mut text: &[u8], version: Version) -> bool {
    if text.is_ascii() && memchr::memchr(0, text).is_none() {
        return true;
    }
    let may_be_overlong = !version.since(4);
    loop {
        let (length, is_shortest) = match *text {
            [] => return true,
            [1..=0x7F, ..] => (1, true),
            [a @ 0xC0..=0xDF, b @ 0x80..=0xBF, ..] => (2, a >= 0xC2 || [a, b] == [0xC0, 0x80]),
            [a @ 0xE0..=0xEF, b @ 0x80..=0xBF, 0x80..=0xBF, ..] => (3, a > 0xE0 || b >= 0xA0),
            _ => return false,
        };
        if !is_shortest && !may_be_overlong {
            return false;
        }
        text = &text[length..];
    }
}

/// Before Java 5 a name is a Java identifier, and a class's name may have single slashes in it.
fn is_identifier(name: &[u8], kind: NameKind) -> bool {
    let has_empty_part = name.is_empty() || name.array_windows().any(|pair| pair == b"//");
    !has_empty_part
        && char::decode_utf16(mutf8::units(name)).enumerate().all(|(position, c)| match c {
            Ok('/') => kind == NameKind::Class,
            // Java would ignore these within an identifier, but HotSpot does not ask it about ASCII.
            Ok('\u{1}'..' ' | '\u{7F}') | Err(_) => false,
            Ok(c) => mutf8::is_identifier_char(c, position == 0),
        })
}

impl Checker<'_> {
    pub(super) fn check_name(&self, kind: NameKind, name: &[u8]) -> Outcome {
        let is_legal = match kind {
            _ if !self.checks_names => true,
            NameKind::Class if is_array(name) => self.after_field_type(name)?.is_some_and(<[u8]>::is_empty),
            NameKind::Method if name == b"<init>" || name == b"<clinit>" => true,
            _ => self.is_legal_name(kind, name),
        };
        if is_legal {
            return Ok(());
        }
        let (name, class) = (to_name(name), &self.class_name);
        match kind {
            NameKind::Class => self.in_class_file(format_args!("Illegal class name \"{name}\"")),
            NameKind::Field => malformed(format_args!("Illegal field name \"{name}\" in class {class}")),
            NameKind::Method => malformed(format_args!("Illegal method name \"{name}\" in class {class}")),
        }
    }

    fn is_legal_name(&self, kind: NameKind, name: &[u8]) -> bool {
        if !self.version.since(5) {
            return is_identifier(name, kind) && (self.rules.java_version <= 17 || !name.ends_with(b"/"));
        }
        // One pass without branches finds which marks occur, and which occur twice in a row.
        let (mut found, mut doubled, mut previous) = (0, 0, SLASH);
        for &byte in name {
            let mark = MARKS[usize::from(byte)];
            (found, doubled, previous) = (found | mark, doubled | mark & previous, mark);
        }
        let has_empty_part = (doubled | previous) & SLASH != 0;
        !name.is_empty()
            && match kind {
                NameKind::Class => found & PUNCTUATION == 0 && (!has_empty_part || self.rules.java_version < 11),
                NameKind::Field => found & (PUNCTUATION | SLASH) == 0,
                NameKind::Method => found == 0,
            }
    }

    /// What follows the field descriptor that the text starts with, if it starts with one.
    fn after_field_type<'t>(&self, text: &'t [u8]) -> Outcome<Option<&'t [u8]>> {
        let dimensions = text.iter().take_while(|&&byte| byte == b'[').count();
        require!(self, dimensions <= 255, "Array type descriptor has more than 255 dimensions");
        let rest = match &text[dimensions..] {
            [b'Z' | b'B' | b'C' | b'S' | b'I' | b'J' | b'F' | b'D', rest @ ..] => return Ok(Some(rest)),
            [b'L', rest @ ..] => rest,
            _ => return Ok(None),
        };
        let end = memchr::memchr(b';', rest);
        let name = &rest[..end.unwrap_or(rest.len())];
        if !self.version.since(5) {
            if !is_identifier(name, NameKind::Class) {
                return Ok(None);
            }
        } else if self.rules.java_version < 11 {
            require!(self, !name.contains(&b'.'), "Class name contains illegal character '.' in descriptor");
        } else if end.is_some() {
            let is_legal = self.is_legal_name(NameKind::Class, name);
            require!(self, is_legal, "Class name is empty or contains illegal character in descriptor");
        }
        Ok(end.map(|end| &rest[end + 1..]))
    }

    pub(super) fn check_field_descriptor(&self, name: &[u8], descriptor: &[u8]) -> Outcome {
        match self.after_field_type(descriptor)? {
            Some([]) => Ok(()),
            _ => self.illegal_descriptor("Field", name, descriptor),
        }
    }

    /// Gives the number of slots that the parameters take.
    pub(super) fn check_method_descriptor(&self, name: &[u8], descriptor: &[u8]) -> Outcome<u32> {
        if let Some(mut rest) = descriptor.strip_prefix(b"(") {
            let mut slots = 0;
            while let Some(after) = self.after_field_type(rest)? {
                slots += 1 + u32::from(matches!(rest[0], b'J' | b'D'));
                rest = after;
            }
            if let Some(result) = rest.strip_prefix(b")")
                && (result == b"V" || self.after_field_type(result)?.is_some_and(<[u8]>::is_empty))
            {
                return Ok(slots);
            }
        }
        self.illegal_descriptor("Method", name, descriptor)
    }

    /// An initialiser returns nothing, and since Java 7 a class initialiser takes nothing.
    pub(super) fn check_initializer(&self, name: &[u8], descriptor: &[u8]) -> Outcome {
        let fits = if name == b"<clinit>" && self.version.since(7) && self.rules.java_version >= 11 {
            descriptor == b"()V"
        } else {
            !name.starts_with(b"<") || descriptor.ends_with(b"V")
        };
        if fits { Ok(()) } else { self.illegal_descriptor("Method", name, descriptor) }
    }

    pub(super) fn illegal_descriptor<T>(&self, noun: &str, name: &[u8], descriptor: &[u8]) -> Outcome<T> {
        let (name, class, descriptor) = (to_name(name), &self.class_name, to_name(descriptor));
        malformed(format_args!("{noun} \"{name}\" in class {class} has illegal signature \"{descriptor}\""))
    }
}
