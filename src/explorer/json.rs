//! A class's tree as JSON. `docs/inspect.md` has the keys.

use std::io::{self, Write};

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::ser::Formatter;

use super::catalog::Class;
use super::tree::{Expected, Node, Tree, UNKNOWN_ATTRIBUTE, Value};
use super::{describe, disassemble, signature, text};
use crate::classfile::{Constant, mutf8};

#[derive(serde::Serialize)]
struct Document<'a> {
    class: String,
    source: String,
    size: usize,
    faults: &'a [super::tree::Fault],
    tree: Node<'a>,
}

pub fn write_class(out: &mut impl Write, class: &Class, tree: &Tree) -> io::Result<()> {
    let name = tree.file.name().map_or_else(|_| class.name.clone(), String::from).replace('/', ".");
    let (source, size) = (class.place(), tree.bytes().len());
    write(out, &Document { class: name, source, size, faults: &tree.faults, tree: tree.root() })
}

/// As safe on a terminal as the text is.
pub fn write(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, Printable))?)
}

/// JSON allows the C1 controls and the marks that turn text around.
struct Printable;

impl Formatter for Printable {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        if fragment.bytes().all(|byte| byte < 0x7F) {
            return out.write_all(fragment.as_bytes());
        }
        fragment.chars().try_for_each(|c| match text::is_obeyed(c) {
            true => write!(out, "\\u{:04x}", u32::from(c)),
            false => write!(out, "{c}"),
        })
    }
}

struct Children<'a>(Node<'a>);

impl Serialize for Children<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.children())
    }
}

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (node, file, mut map) = (*self, &self.tree.file, serializer.serialize_map(None)?);
        macro_rules! put {
            ($($key:ident: $value:expr),+) => {{ $(map.serialize_entry(stringify!($key), &$value)?;)+ }};
        }
        put!(name: node.name(), start: node.span().start, end: node.span().end);
        match node.value() {
            Value::Attribute if node.name() == UNKNOWN_ATTRIBUTE => put!(text: describe::label(node)),
            Value::Group | Value::List | Value::Attribute => {}
            Value::Entry(index) => put!(index: index.0, text: describe::meaning(node)),
            Value::Number(number) | Value::Pc(number) => put!(value: number),
            Value::Coded(code, coding) => put!(value: code, text: coding.label(code)),
            Value::Flags(flags, of) => put!(value: flags, flags: Vec::from_iter(of.names(flags))),
            Value::Index(index, expected) => {
                put!(value: index.0);
                if index.0 != 0 {
                    put!(text: text::written(|out| disassemble::Constants::exact(file).value(out, index)));
                }
                if let Some(source) = (expected == Expected::Type).then(|| signature::any(&node.text())).flatten() {
                    put!(decoded: text::visible(&source));
                }
            }
            Value::Instruction(offset) => {
                put!(offset: offset);
                if let Some(instruction) = node.instruction() {
                    let line = disassemble::instruction(file, &instruction);
                    put!(opcode: instruction.opcode, mnemonic: line.mnemonic, operands: line.operands);
                    if let Some(index) = node.reference() {
                        put!(index: index.0, text: line.comment);
                    } else if instruction.operation.targets().next().is_some() {
                        put!(targets: Vec::from_iter(instruction.operation.targets().map(u32::cast_signed)));
                    }
                }
            }
            Value::Literal => match node.parent().and_then(|entry| Constant::read(&mut file.reader(entry.span())).ok())
            {
                Some(Constant::Integer(number)) => put!(value: number),
                Some(Constant::Long(number)) => put!(value: number),
                Some(Constant::Float(number)) => put!(value: number),
                Some(Constant::Double(number)) => put!(value: number),
                _ => {}
            },
            Value::Text => put!(value: String::from_utf16_lossy(&Vec::from_iter(mutf8::units(node.bytes())))),
            Value::Bytes | Value::Unread => put!(hex: text::hex(node.bytes()).replace(' ', "")),
        }
        if matches!(node.value(), Value::Group | Value::List | Value::Attribute | Value::Entry(_)) {
            put!(children: Children(node));
        }
        map.end()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_is_escaped() {
        let mut line = Vec::new();
        super::write(&mut line, &"a\"\\'\n\0\u{7F}\u{9B}\u{202E}é😀").unwrap();
        assert_eq!(String::from_utf8(line).unwrap(), r#""a\"\\'\n\u0000\u007f\u009b\u202eé😀""#);
    }
}
