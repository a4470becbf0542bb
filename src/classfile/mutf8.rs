//! Modified UTF-8 (JVMS 4.4.7), and names as Rust strings.
//!
//! A Java name may hold a lone surrogate, which a `str` cannot. In a *name*, the last 2048 private-use characters
//! stand for them, so that distinct names stay distinct and come back unchanged.

use std::borrow::Cow;

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

const FIRST_SURROGATE: u32 = 0xD800;
const FIRST_STAND_IN: u32 = 0x10_F800;

/// The UTF-16 units that the bytes encode. A malformed byte stands for itself.
pub fn units(mut bytes: &[u8]) -> impl Iterator<Item = u16> {
    let low = |byte: u8| u16::from(byte & 0x3F);
    std::iter::from_fn(move || {
        let (unit, length) = match *bytes {
            [a @ 0xC0..=0xDF, b @ 0x80..=0xBF, ..] => (u16::from(a & 0x1F) << 6 | low(b), 2),
            [a @ 0xE0..=0xEF, b @ 0x80..=0xBF, c @ 0x80..=0xBF, ..] => {
                (u16::from(a & 0x0F) << 12 | low(b) << 6 | low(c), 3)
            }
            [a, ..] => (a.into(), 1),
            [] => return None,
        };
        bytes = &bytes[length..];
        Some(unit)
    })
}

#[inline]
pub fn to_name(bytes: &[u8]) -> Cow<'_, str> {
    if bytes.is_ascii() {
        // SAFETY: ASCII is UTF-8. Nearly all names are, and this test is quicker than the full one.
        return Cow::Borrowed(unsafe { str::from_utf8_unchecked(bytes) });
    }
    str::from_utf8(bytes).map_or_else(|_| name_from_units(units(bytes)).into(), Cow::Borrowed)
}

pub fn name_from_units(units: impl IntoIterator<Item = u16>) -> String {
    let stand_in = |surrogate: u16| char::from_u32(u32::from(surrogate) - FIRST_SURROGATE + FIRST_STAND_IN);
    char::decode_utf16(units).filter_map(|c| c.map_or_else(|lone| stand_in(lone.unpaired_surrogate()), Some)).collect()
}

pub fn name_to_units(name: &str) -> Vec<u16> {
    let mut units = Vec::with_capacity(name.len());
    for c in name.chars() {
        match u32::from(c).checked_sub(FIRST_STAND_IN) {
            Some(surrogate) => units.push((surrogate + FIRST_SURROGATE) as u16),
            None => units.extend_from_slice(c.encode_utf16(&mut [0; 2])),
        }
    }
    units
}

/// `Character.isJavaIdentifierStart` for the first character of a name, and `isJavaIdentifierPart` for the others.
pub fn is_identifier_char(c: char, is_first: bool) -> bool {
    use GeneralCategory::*;
    c.is_ascii_alphabetic()
        || match c.general_category() {
            UppercaseLetter | LowercaseLetter | TitlecaseLetter | ModifierLetter | OtherLetter => true,
            LetterNumber | CurrencySymbol | ConnectorPunctuation => true,
            DecimalNumber | SpacingMark | NonspacingMark | Format => !is_first,
            Control => !is_first && !matches!(c, '\t'..='\r' | '\u{1C}'..='\u{1F}'),
            _ => false,
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nul_and_surrogate_pairs_decode() {
        assert_eq!(to_name(b"a\xC0\x80\xED\xA0\xBD\xED\xB8\x80"), "a\0\u{1F600}");
    }

    #[test]
    fn a_lone_surrogate_survives_the_round_trip() {
        assert_eq!(name_to_units(&to_name(b"x\xED\xB0\x81y")), [b'x'.into(), 0xDC01, b'y'.into()]);
    }
}
