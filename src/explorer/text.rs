//! A class file's text and numbers, written as `javap` writes them.

use std::fmt::{LowerExp, Write};

use crate::classfile::mutf8;

/// Modified UTF-8 as the inside of a Java string literal. The result is safe to show on a terminal.
pub fn escaped(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for unit in char::decode_utf16(mutf8::units(bytes)) {
        match unit {
            Ok('\u{8}') => text.push_str("\\b"),
            Ok('\u{C}') => text.push_str("\\f"),
            Ok(c @ ('\t' | '\n' | '\r' | '"' | '\'' | '\\')) => text.extend(c.escape_default()),
            Ok(c) if !c.is_control() => text.push(c),
            Ok(c) => _ = write!(text, "\\u{:04x}", u32::from(c)),
            Err(lone) => _ = write!(text, "\\u{:04x}", lone.unpaired_surrogate()),
        }
    }
    text
}

/// A name in internal form, in quotes unless it is made of Java identifiers.
pub fn name(bytes: &[u8]) -> String {
    let mut starts_part = true;
    let is_plain = char::decode_utf16(mutf8::units(bytes)).all(|unit| {
        let Ok(c) = unit else { return false };
        let fits = !c.is_control() && (mutf8::is_identifier_char(c, starts_part) || (c == '/' && !starts_part));
        starts_part = c == '/';
        fits
    });
    let text = escaped(bytes);
    // An apostrophe is escaped in a string, but not in a name.
    if is_plain && !bytes.is_empty() { text } else { format!("\"{}\"", text.replace("\\'", "'")) }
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
        assert_eq!(name(b"a\x1Bb"), r#""a\u001bb""#);
    }
}
