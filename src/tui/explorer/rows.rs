//! The rows of the tree, of a method's code and of the details.

use super::page::Page;
use crate::debugger::{Listing, Row, Tone};
use crate::explorer::listing::{self, Kind};
use crate::explorer::text::{dotted, visible};
use crate::explorer::tree::{Expected, Node, Value};
use crate::explorer::{describe, disassemble, links};

/// A constant can be 64 KiB long, and the details are wrapped anew for each frame.
const LONGEST_DETAIL: usize = 4000;

pub fn fold_sign(is_unfolded: bool) -> &'static str {
    if is_unfolded { "▾ " } else { "▸ " }
}

pub fn tree(page: &Page) -> Listing<'_> {
    Listing::new(page.rows.len(), |index| {
        let node = page.tree.node(page.rows[index]);
        let sign = if node.is_leaf() { "  " } else { fold_sign(page.unfolded.contains(&node.id)) };
        let start = Row::of(Tone::Faint, "  ".repeat(node.ancestors().count().saturating_sub(1)) + sign);
        damage_sign(start, node).then(described(node))
    })
}

fn damage_sign(row: Row, node: Node) -> Row {
    if node.tree.faults_in(node.span()).is_empty() { row } else { row.and(Tone::Failed, "✗ ") }
}

pub fn described(node: Node) -> Row {
    let (label, meaning) = match (node.value(), node.name()) {
        (_, "ClassFile") => {
            return Row::of(Tone::Class, dotted(&node.text_of("this_class"))).and(Tone::Faint, " ClassFile");
        }
        (_, "count" | "attribute_name_index" | "attribute_length") => (Tone::Faint, Tone::Faint),
        (Value::Unread, _) => (Tone::Failed, Tone::Failed),
        (Value::Group, "method") => (Tone::Method, Tone::Faint),
        (Value::Group, "field" | "component") => (Tone::Value, Tone::Faint),
        (Value::Attribute, _) => (Tone::Keyword, Tone::Plain),
        (Value::List, _) => (Tone::Strong, Tone::Faint),
        (Value::Entry(_), _) => (Tone::Key, Tone::Plain),
        (Value::Index(_, Expected::Class | Expected::ClassOrNone), _) => (Tone::Plain, Tone::Class),
        _ => (Tone::Plain, Tone::String),
    };
    let raw = match node.value() {
        Value::Index(..) => Tone::Key,
        Value::Entry(_) | Value::Instruction(_) => Tone::Keyword,
        Value::List => Tone::Faint,
        _ if label == Tone::Faint => Tone::Faint,
        _ => Tone::Value,
    };
    let parts = [(raw, describe::raw(node)), (meaning, describe::meaning(node))];
    let parts = parts.into_iter().filter(|(_, text)| !text.is_empty());
    parts.fold(Row::of(label, describe::label(node)), |row, (tone, text)| row.and(Tone::Plain, "  ").and(tone, text))
}

pub fn code<'a>(page: &'a Page, code: &'a listing::Listing, selected: usize) -> Listing<'a> {
    let digits =
        code.rows.iter().rfind(|row| row.kind == Kind::Instruction).map_or(1, |row| row.offset.to_string().len());
    Listing::new(code.rows.len(), move |index| {
        let (listing::Row { node, offset, kind }, gutter) = (code.rows[index], code.gutter(index, selected));
        let node = page.tree.node(node);
        let lit = |row: Row, (mark, is_lit)| row.and(if is_lit { Tone::Key } else { Tone::Faint }, mark);
        let offset = if kind == Kind::Instruction { offset.to_string() } else { String::new() };
        let row = gutter.into_iter().fold(Row::default(), lit).and(Tone::Faint, format!(" {offset:>digits$} "));
        let row = damage_sign(row, node);
        let handler = |word, number: usize| {
            Row::of(Tone::Busy, format!("{word} {number} ")).and(Tone::Class, describe::caught(node))
        };
        row.then(match kind {
            Kind::Instruction => instruction(node),
            Kind::Case { key, target } => {
                let key = key.map_or_else(|| "default".to_owned(), |key| format!("case {key}"));
                Row::of(Tone::Plain, format!("  {key:<14}")).and(Tone::Value, target.cast_signed().to_string())
            }
            Kind::Line => {
                let number = node.number_of("line_number") as usize;
                let text =
                    page.source.get(number.wrapping_sub(1)).map_or_default(|text| format!("  {}", visible(text)));
                Row::of(Tone::Comment, format!("line {number}{text}"))
            }
            Kind::Try(number) => handler("try", number),
            Kind::EndTry(number) => handler("end of try", number),
            Kind::Catch(number) => handler("catch", number),
            Kind::Frame(last) => {
                Row::of(Tone::Loader, "frame").and(Tone::Faint, format!(" {}", frame(code, node, last)))
            }
            Kind::Unread => described(node),
        })
    })
}

fn instruction(node: Node) -> Row {
    let Some(instruction) = node.instruction() else { return Row::default() };
    let line = disassemble::instruction(&node.tree.file, &instruction);
    let row = Row::of(Tone::Keyword, format!("{:<15} ", line.mnemonic));
    let (tone, note) = match node.reference() {
        Some(_) if line.brief.starts_with('"') => (Tone::String, line.brief),
        Some(_) if line.brief.ends_with(')') => (Tone::Method, line.brief),
        Some(_) => (Tone::Class, line.brief),
        None => (Tone::Strong, listing::local_name(node).unwrap_or_default()),
    };
    // A switch has a row for each case.
    let operands =
        if line.operands.is_empty() || line.operands.starts_with('{') { String::new() } else { line.operands + " " };
    let body = links::lambda_body(node).map(|handle| format!(" → {}", disassemble::brief(&node.tree.file, handle)));
    row.and(if node.reference().is_some() { Tone::Key } else { Tone::Value }, operands)
        .and(tone, note)
        .and(Tone::Method, body.unwrap_or_default())
}

fn frame(code: &listing::Listing, node: Node, last: Option<usize>) -> String {
    let listed = |types: &mut dyn Iterator<Item = String>| Vec::from_iter(types.take(256)).join(", ");
    let stack = listed(&mut node.rows("stack").map(listing::frame_type));
    let stack = if stack.is_empty() { stack } else { format!("stack [{stack}] ") };
    describe::cut(format!("{stack}locals [{}]", listed(&mut code.locals(node.tree, last))), LONGEST_DETAIL)
}

/// Each row, with the number of the link that it is part of.
pub fn details(page: &Page, width: usize) -> Vec<(Row, Option<usize>)> {
    let node = page.selected();
    let mut facts = describe::details(node);
    if let Some((code, scroll)) = &page.code
        && let Kind::Frame(last) = code.rows[scroll.selected.unwrap_or_default()].kind
    {
        facts.insert(0, ("frame", frame(code, node, last)));
    }
    let mut facts = facts.into_iter().map(|(heading, text)| {
        (Row::of(Tone::Faint, format!("{heading}: ")).and(Tone::Plain, describe::cut(text, LONGEST_DETAIL)), None)
    });
    let faults = page.tree.faults_in(node.span()).iter().take(3);
    let mut rows = Vec::from_iter(faults.map(|fault| (Row::of(Tone::Failed, format!("✗ {fault}")), None)));
    // The links come early, so that a low pane shows them.
    rows.extend(facts.next());
    rows.extend(page.links().into_iter().enumerate().map(|(number, link)| {
        (
            Row::of(Tone::Key, format!("{} → ", number + 1))
                .and(Tone::Plain, describe::cut(link.label, LONGEST_DETAIL)),
            Some(number),
        )
    }));
    rows.extend(facts);
    let wrap = |(row, link): (Row, Option<usize>)| {
        if link.is_some() {
            vec![(row, link)]
        } else {
            Vec::from_iter(row.wrapped(width).into_iter().map(|row| (row, None)))
        }
    };
    rows.into_iter().flat_map(wrap).collect()
}
