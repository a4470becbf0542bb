//! Annotations. Each is written twice: with its pool indices, and then with what they lead to.

use super::page::Page;
use crate::classfile::{Constant, descriptor, mutf8};
use crate::explorer::tree::{Coding, Node};

/// `first` is the attribute's one part.
pub fn attribute(page: &mut Page, first: Node) {
    let list = |page: &mut Page, list: Node| page.block(list.contents().enumerate(), annotation);
    match first.name() {
        "default_value" => page.block([first], |page, value| {
            raw_value(page.put("default_value: "), value);
            page.block([value], |page, value| resolved_value(page, value).end());
        }),
        "parameter_annotations" => page.block(first.contents().enumerate(), |page, (number, annotations)| {
            list(page.put("parameter ").number(number as u32).put(":"), annotations);
        }),
        _ => list(page, first),
    }
}

fn annotation(page: &mut Page, (number, node): (usize, Node)) {
    raw(page.number(number as u32).put(": "), node);
    if let Some([kind]) = node.child("target").and_then(Node::parts) {
        page.put(": ").put(Coding::TargetType.label(kind.number() as u8));
        node.rows("target").skip(1).for_each(|part| target(page.put(", "), part));
        path(page, node);
    }
    page.block([node], |page, node| resolved(page, node).end());
}

fn target(page: &mut Page, part: Node) {
    let label = match part.name() {
        "type_parameter_index" | "formal_parameter_index" => "param_index",
        "supertype_index" | "throws_type_index" | "type_argument_index" => "type_index",
        "exception_table_index" => "exception_index",
        "table" => {
            let range = |page: &mut Page, range: Node| _ = page.each(range.contents(), ", ", target);
            page.put("{").each(part.contents(), "; ", range).put("}");
            return;
        }
        name => name,
    };
    page.put(label).put("=").number(part.number());
}

fn path(page: &mut Page, annotation: Node) {
    let mut steps = annotation.rows("target_path").filter_map(Node::parts).peekable();
    if steps.peek().is_some() {
        page.put(", location=[").each(steps, ", ", |page, [kind, argument]| {
            let label = Coding::PathKind.label(kind.number() as u8);
            page.put(label);
            if label == "TYPE_ARGUMENT" {
                page.put("(").number(argument.number()).put(")");
            }
        });
        page.put("]");
    }
}

fn pairs(annotation: Node<'_>) -> impl Iterator<Item = [Node<'_>; 2]> {
    annotation.rows("element_value_pairs").filter_map(Node::parts)
}

fn raw(page: &mut Page, annotation: Node) {
    page.index(annotation.child("type_index").map_or_default(Node::index)).put("(");
    page.each(pairs(annotation), ",", |page, [name, value]| raw_value(page.index(name.index()).put("="), value))
        .put(")");
}

fn raw_value(page: &mut Page, value: Node) {
    let Some([tag, first]) = value.parts() else { return };
    let tag = tag.number() as u8;
    page.with(|out| out.push(tag.into()));
    match tag {
        b'@' => raw(page, first),
        b'[' => _ = page.each(first.contents(), ",", raw_value).put("]"),
        _ => _ = page.each(value.contents().skip(1), ".", |page, part| _ = page.index(part.index())),
    }
}

fn resolved<'p, 'a>(page: &'p mut Page<'a>, annotation: Node) -> &'p mut Page<'a> {
    page.name(&descriptor::source_form(&annotation.text_of("type_index")));
    if pairs(annotation).next().is_none() {
        return page;
    }
    page.put("(").block(pairs(annotation), |page, [name, value]| {
        resolved_value(page.value(name.index()).put("="), value).end();
    });
    page.put(")")
}

fn resolved_value<'p, 'a>(page: &'p mut Page<'a>, value: Node) -> &'p mut Page<'a> {
    let Some([tag, first]) = value.parts() else { return page };
    let index = first.index();
    match (tag.number() as u8, value.tree.file.pool.get(index)) {
        (b'B', _) => page.put("(byte) ").value(index),
        (b'S', _) => page.put("(short) ").value(index),
        (b'C', Some(Constant::Integer(unit))) => page.put("'").name(&mutf8::name_from_units([unit as u16])).put("'"),
        (b'Z', Some(Constant::Integer(0))) => page.put("false"),
        (b'Z', Some(Constant::Integer(1))) => page.put("true"),
        (b'Z', _) => page.index(index),
        (b's', _) => page.put("\"").value(index).put("\""),
        (b'c', _) => page.put("class ").value(index),
        (b'@', _) => resolved(page.put("@"), first),
        (b'[', _) => page.put("[").each(first.contents(), ",", |page, value| _ = resolved_value(page, value)).put("]"),
        _ => page.each(value.contents().skip(1), ".", |page, part| _ = page.value(part.index())),
    }
}
