//! Attributes, but for code, annotations and modules.

use super::page::Page;
use super::{Options, Visibility, annotations, code, module};
use crate::classfile::mutf8;
use crate::explorer::declaration;
use crate::explorer::flags::Flagged;
use crate::explorer::text::{self, Spelling, written};
use crate::explorer::tree::{Node, UNKNOWN_ATTRIBUTE};

pub fn all(page: &mut Page, owner: Node, options: Options) {
    owner.attributes().for_each(|attribute| write(page, attribute, options));
}

pub fn write(page: &mut Page, attribute: Node, options: Options) {
    let name = attribute.name();
    match name {
        "Synthetic" | "Deprecated" => return page.put(name).put(": true").end(),
        "Code" => return code::write(page, attribute, options),
        UNKNOWN_ATTRIBUTE => return unknown(page, attribute),
        _ => {}
    }
    let Some([first]) = attribute.parts() else { return };
    let (rows, index) = (first.contents(), first.index());
    let is_shown = |row: &Node| Visibility::of(row.number_of("inner_class_access_flags") as u16) <= options.members;
    if name == "InnerClasses" && !rows.clone().any(|row| is_shown(&row)) {
        return;
    }
    page.put(name).put(": ");
    match name {
        "ConstantValue" | "NestHost" => page.operand(index).end(),
        "Signature" | "CompilationID" | "SourceID" => page.index(index).comment().name(&first.text()).end(),
        "SourceFile" => page.put("\"").name(&first.text()).put("\"").end(),
        "SourceDebugExtension" => {
            let text = mutf8::to_name(first.bytes());
            page.block(text.split(['\r', '\n']).filter(|line| !line.is_empty()), |page, line| {
                page.each(line.split('\t'), "\t", |page, part| _ = page.name(part)).end();
            });
        }
        "Exceptions" => page.block([rows], |page, rows| {
            page.put("throws ").each(rows, ", ", |page, class| _ = page.dotted(&class.text())).end();
        }),
        "EnclosingMethod" => {
            let method = attribute.child("method_index").map_or_default(Node::index);
            page.index(index).put(".").index(method).comment().dotted(&first.text());
            if let Ok((name, _)) = attribute.tree.file.pool.name_and_type(method) {
                page.put(".").name(&name);
            }
            page.end();
        }
        "NestMembers" | "PermittedSubclasses" => page.block(rows, |page, class| page.value(class.index()).end()),
        "InnerClasses" => page.block(rows.filter(is_shown).filter_map(Node::parts), inner_class),
        "BootstrapMethods" => page.block(rows.enumerate(), bootstrap_method),
        "MethodParameters" => {
            page.end();
            page.put("  Name                           Flags").block(rows.filter_map(Node::parts), parameter);
        }
        "Record" => page.block(rows, |page, component| {
            page.name(&declaration::member(component, options.bounds())).put(";").block([()], |page, ()| {
                page.put("descriptor: ").name(&component.text_of("descriptor_index")).end();
                all(page, component, options);
            });
            page.end();
        }),
        "LineNumberTable" => page.block(rows.filter_map(Node::parts), |page, [start, line]| {
            page.put("line ").number(line.number()).put(": ").number(start.number()).end();
        }),
        "LocalVariableTable" | "LocalVariableTypeTable" => {
            page.end();
            page.put("  Start  Length  Slot  Name   Signature").block(rows.filter_map(Node::parts), variable);
        }
        "StackMapTable" => page.put("number_of_entries = ").number(first.number_of("count")).block(rows, code::frame),
        "CharacterRangeTable" => page.block(rows.filter_map(Node::parts), character_range),
        _ if name.starts_with("Module") => module::attribute(page, attribute, first),
        _ => annotations::attribute(page, first),
    }
}

fn unknown(page: &mut Page, attribute: Node) {
    let Some([info]) = attribute.parts() else { return };
    page.put("  ").name(&attribute.text_of("attribute_name_index"));
    page.format(format_args!(": length = 0x{:X} (unknown attribute)", info.bytes().len())).end();
    info.bytes().chunks(16).for_each(|row| page.put("   ").put(&text::hex(row)).end());
    if info.bytes().len() % 16 == 0 {
        page.end();
    }
}

fn inner_class(page: &mut Page, [inner, outer, name, access]: [Node; 4]) {
    super::complain(page, access);
    page.words(Flagged::InnerClass.keywords(access.number() as u16));
    if let Some(name) = name.reference() {
        page.index(name).put("= ");
    }
    page.index(inner.index());
    if let Some(outer) = outer.reference() {
        page.put(" of ").index(outer);
    }
    page.put(";").comment();
    if name.reference().is_some() {
        page.name(&name.text()).put("=");
    }
    page.operand(inner.index());
    if let Some(outer) = outer.reference() {
        page.put(" of ").operand(outer);
    }
    page.end();
}

fn bootstrap_method(page: &mut Page, (number, row): (usize, Node)) {
    let Some([handle, arguments]) = row.parts() else { return };
    let line = |page: &mut Page, node: Node| page.index(node.index()).put(" ").value(node.index()).end();
    line(page.number(number as u32).put(": "), handle);
    page.indented(|page| page.put("Method arguments:").block(arguments.contents(), line));
}

fn parameter(page: &mut Page, [name, flags]: [Node; 2]) {
    let constants = page.constants;
    page.left(31, |out| name.reference().map(|name| constants.value(out, name)).unwrap_or_else(|| *out += "<no name>"));
    for (bit, word) in [(0x0010, "final "), (0x8000, "mandated "), (0x1000, "synthetic")] {
        page.put(if flags.number() & bit == 0 { "" } else { word });
    }
    page.end();
}

fn variable(page: &mut Page, [start, length, name, descriptor, slot]: [Node; 5]) {
    let name = written(|out| page.constants.text(out, name.index(), Spelling::literal));
    page.right(5, start.number()).put(" ").right(7, length.number()).put(" ").right(5, slot.number());
    page.left(1 + 5usize.saturating_sub(name.chars().count()), |_| {}).put(&name).put("   ");
    page.value(descriptor.index()).end();
}

/// A position is a line and ten bits of a column.
fn character_range(page: &mut Page, row: [Node; 5]) {
    let [start, end, from, to, flags] = row.map(Node::number);
    page.format(format_args!("    {start:2}, {end:2}, {from:6x}, {to:6x}, {flags:4x}")).comment();
    page.format(format_args!("{start:2}, {end:2}"));
    for position in [from, to] {
        page.format(format_args!(", {:4}:{:02}", position >> 10, position & 0x3FF));
    }
    Flagged::CharacterRange.names(flags as u16).fold(page, |page, name| page.put(", ").put(name)).end();
}
