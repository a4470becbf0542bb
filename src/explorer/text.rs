//! A class file's text and numbers, written as `javap` writes them.

use core::fmt::NumBuffer;
use std::fmt::{LowerExp, Write};

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use crate::classfile::mutf8;

/// How text from a class file is written. Either way, nothing that a terminal would obey gets through.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// A lone surrogate is `?`, and a character that cannot be seen stays as it is.
    Javap,
    /// Both are escapes, so that texts that differ look different.
    Exact,
}

impl Spelling {
    /// Modified UTF-8 as the inside of a Java string literal.
    pub fn literal(self, out: &mut String, bytes: &[u8]) {
        self.write(out, bytes, |byte| matches!(byte, b'"' | b'\'' | b'\\'));
    }

    /// With no more escapes than safety asks for.
    pub fn plain(self, out: &mut String, bytes: &[u8]) {
        self.write(out, bytes, |_| false);
    }

    /// A name in internal form, in quotes unless it is made of Java identifiers.
    pub fn name(self, out: &mut String, bytes: &[u8]) {
        if is_made_of_identifiers(bytes) {
            return self.plain(out, bytes);
        }
        out.push('"');
        self.write(out, bytes, |byte| matches!(byte, b'"' | b'\\'));
        out.push('"');
    }

    /// As [`Spelling::plain`], for text that [`mutf8::to_name`] has decoded.
    pub fn decoded(self, out: &mut String, text: &str) {
        if text.bytes().fold(true, |all, byte| all & is_printable(byte)) {
            out.push_str(text);
        } else {
            self.write_units(out, mutf8::name_to_units(text), |_| false);
        }
    }

    fn write(self, out: &mut String, bytes: &[u8], needs_backslash: impl Fn(u8) -> bool) {
        // Without an early exit, this is checked many bytes at a time.
        let is_simple = bytes.iter().fold(true, |all, &byte| all & is_printable(byte) & !needs_backslash(byte));
        match str::from_utf8(bytes) {
            Ok(text) if is_simple => out.push_str(text),
            _ => self.write_units(out, mutf8::units(bytes), needs_backslash),
        }
    }

    fn write_units(self, out: &mut String, units: impl IntoIterator<Item = u16>, needs_backslash: impl Fn(u8) -> bool) {
        for unit in char::decode_utf16(units) {
            match unit {
                Ok(c) if u8::try_from(c).is_ok_and(&needs_backslash) => out.extend(['\\', c]),
                Ok(c) if c.is_control() || (self == Spelling::Exact && is_invisible(c)) => {
                    c.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| escape(out, unit));
                }
                Ok(c) => out.push(c),
                Err(_) if self == Spelling::Javap => out.push('?'),
                Err(lone) => escape(out, lone.unpaired_surrogate()),
            }
        }
    }
}

/// What a function writes.
pub fn written(write: impl FnOnce(&mut String)) -> String {
    let mut text = String::new();
    write(&mut text);
    text
}

/// Modified UTF-8 as the inside of a Java string literal. The result is safe to show on a terminal.
pub fn escaped(bytes: &[u8]) -> String {
    written(|out| Spelling::Exact.literal(out, bytes))
}

/// A name or a path as it is safe to show.
pub fn visible(text: &str) -> String {
    written(|out| Spelling::Exact.decoded(out, text))
}

/// A class's name in internal form as people write it, and safe to show: `java.util.Map$Entry`.
pub fn dotted(name: &str) -> String {
    visible(name).replace('/', ".")
}

/// `count` with its noun: `1 class`, `2 classes`.
pub fn counted(count: usize, noun: &str) -> String {
    let plural = if noun.ends_with('s') { "es" } else { "s" };
    format!("{count} {noun}{}", if count == 1 { "" } else { plural })
}

/// Bytes as `CA FE`.
pub fn hex(bytes: &[u8]) -> String {
    let digit = |value: u8| char::from(b"0123456789ABCDEF"[usize::from(value)]);
    bytes.iter().flat_map(|byte| [' ', digit(byte >> 4), digit(byte & 15)]).skip(1).collect()
}

/// Several times faster than `write!`, and a listing is mostly numbers.
pub fn number(out: &mut String, value: impl Into<i64>) {
    out.push_str(value.into().format_into(&mut NumBuffer::new()));
}

/// One UTF-16 unit as an escape of Java's.
pub fn escape(out: &mut String, unit: u16) {
    match unit {
        8 => out.push_str("\\b"),
        9 => out.push_str("\\t"),
        10 => out.push_str("\\n"),
        12 => out.push_str("\\f"),
        13 => out.push_str("\\r"),
        _ => _ = write!(out, "\\u{unit:04x}"),
    }
}

/// Whether a terminal may act on it, and not just show it.
pub fn is_obeyed(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

fn is_printable(byte: u8) -> bool {
    (b' '..=b'~').contains(&byte)
}

/// These include the marks that turn text around, with which one name can pass for another.
fn is_invisible(c: char) -> bool {
    use GeneralCategory::*;
    !c.is_ascii()
        && matches!(
            c.general_category(),
            Format | SpaceSeparator | LineSeparator | ParagraphSeparator | PrivateUse | Unassigned
        )
}

fn is_made_of_identifiers(bytes: &[u8]) -> bool {
    let is_letter = |byte: u8| byte.is_ascii_alphabetic() | (byte == b'_') | (byte == b'$');
    let mut starts_part = true;
    let mut fits = |c: char| {
        let fits = match u8::try_from(c) {
            Ok(byte @ ..0x80) => is_letter(byte) || (!starts_part && matches!(byte, b'/'..=b'9')),
            _ => !c.is_control() && mutf8::is_identifier_char(c, starts_part),
        };
        starts_part = c == '/';
        fits
    };
    if bytes.is_ascii() {
        return !bytes.is_empty() && bytes.iter().all(|&byte| fits(byte.into()));
    }
    char::decode_utf16(mutf8::units(bytes)).all(|unit| unit.is_ok_and(&mut fits))
}

/// As `Double.toString` and `Float.toString` have it since JDK 19: the nearest of the shortest decimals, of two digits
/// at least, that read back as the value.
pub fn decimal<F: LowerExp + Into<f64> + Copy>(value: F) -> String {
    let wide: f64 = value.into();
    if !wide.is_finite() {
        return wide.to_string().replace("inf", "Infinity");
    }
    let shortest = format!("{value:e}");
    let scientific = if shortest.contains('.') { shortest } else { format!("{value:.1e}") };
    let exponent = scientific.rsplit('e').next().and_then(|exponent| exponent.parse::<i32>().ok());
    match scientific.parse::<f64>() {
        Ok(rounded) if matches!(exponent, Some(-3..7)) => format!("{rounded:?}"),
        _ => scientific.replace('e', "E"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_a_terminal_would_obey_gets_through() {
        let hostile = b"\x1B[2J\xC2\x9B\xC0\x80\xED\xA0\x80\x7F";
        assert_eq!(escaped(hostile), r"\u001b[2J\u009b\u0000\ud800\u007f");
        assert_eq!(written(|out| Spelling::Javap.name(out, b"a\x1Bb")), r#""a\u001bb""#);
    }

    #[test]
    fn names_that_differ_look_different() {
        assert_eq!(dotted("a/\u{202E}b\u{200B}\u{A0}é"), r"a.\u202eb\u200b\u00a0é");
        assert_eq!(visible(&mutf8::to_name(b"x\xED\xB0\x81")), r"x\udc01");
    }
}
