//! The `Code` attribute, and its stack map frames.

use super::page::Page;
use super::{Options, attributes};
use crate::classfile::instruction::{InvokeKind, Operation, Switch};
use crate::classfile::{Access, descriptor};
use crate::explorer::disassemble;
use crate::explorer::tree::{Coding, Node};

pub fn write(page: &mut Page, code: Node, options: Options) {
    let (Some([stack, locals]), Some([flags, _, descriptor])) = (code.parts(), code.member().and_then(Node::parts))
    else {
        return;
    };
    page.put("Code:").end();
    page.indented(|page| {
        if options.verbose {
            let has_receiver = flags.number() as u16 & Access::STATIC.bits() == 0;
            let arguments = descriptor::parameters(&descriptor.text()).count() + usize::from(has_receiver);
            page.put("stack=").number(stack.number()).put(", locals=").number(locals.number());
            page.put(", args_size=").number(arguments as u32).end();
        }
        code.rows("code").for_each(|node| instruction(page, node));
        if code.rows("exception_table").next().is_some() {
            page.put("Exception table:").end();
            page.put("   from    to  target type").block(code.rows("exception_table").filter_map(Node::parts), handler);
        }
        if options.verbose {
            attributes::all(page, code, options);
        } else if options.lines {
            let tables = ["LineNumberTable", "LocalVariableTable"].into_iter().filter_map(|name| code.attribute(name));
            tables.for_each(|table| attributes::write(page, table, options));
        }
    });
}

fn instruction(page: &mut Page, node: Node) {
    let Some(instruction) = node.instruction() else { return };
    page.right(4, instruction.offset).put(": ").left(13, |out| disassemble::write_mnemonic(out, &instruction)).put(" ");
    match instruction.operation {
        Operation::Switch(switch) => return cases(page, switch),
        Operation::NewArray(_) => _ = page.put(" "),
        _ => {}
    }
    page.with(|out| disassemble::write_operands(out, &instruction));
    if let Operation::Invoke(InvokeKind::Interface | InvokeKind::Dynamic, _) | Operation::NewMultiArray(..) =
        instruction.operation
    {
        page.put(",  ").number(node.bytes()[3]);
    }
    if let Some(index) = instruction.operation.pool_index() {
        page.comment().operand(index);
    }
    page.end();
}

fn cases(page: &mut Page, switch: Switch) {
    let count = switch.cases().len() as i64;
    match switch.low {
        Some(low) => page.put("{ // ").number(low).put(" to ").number(i64::from(low) + count - 1).end(),
        None => page.put("{ // ").number(count).end(),
    }
    switch.cases().for_each(|(key, target)| page.right(18, key).put(": ").number(target as i32).end());
    page.put("           default: ").number(switch.default as i32).end();
    page.put("      }").end();
}

fn handler(page: &mut Page, [start, end, target, caught]: [Node; 4]) {
    [start, end, target].iter().for_each(|offset| _ = page.put(" ").right(5, offset.number()));
    match caught.reference() {
        Some(class) => page.put("   Class ").value(class).end(),
        None => page.put("   any").end(),
    }
}

pub fn frame(page: &mut Page, frame: Node) {
    let Some([kind]) = frame.parts() else { return };
    page.put("frame_type = ").number(kind.number());
    page.put(" /* ").put(Coding::FrameType.label(kind.number() as u8)).put(" */");
    page.block(frame.contents().skip(1), |page, part| {
        page.put(part.name()).put(" = ");
        match part.contents().next() {
            _ if part.is_leaf() => page.number(part.number()),
            Some(_) => page.put("[ ").each(part.contents(), ", ", verification_type).put(" ]"),
            None => page.put("[]"),
        };
        page.end();
    });
}

fn verification_type(page: &mut Page, node: Node) {
    page.put(Coding::VerificationType.label(node.number_of("tag") as u8));
    match node.parts() {
        Some([_, class]) if class.name() == "cpool_index" => _ = page.put(" ").value(class.index()),
        Some([_, offset]) => _ = page.put(" ").number(offset.number()),
        None => {}
    }
}
