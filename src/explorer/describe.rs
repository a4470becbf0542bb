//! A node in words that are safe to show: what it is called, what it holds, and what that means.

use super::disassemble::{self, Constants};
use super::flags::Flagged;
use super::signature::{self, Bounds};
use super::text::{self, Spelling, counted, escaped, visible, written};
use super::tree::{Coding, Expected, Node, UNKNOWN_ATTRIBUTE, Value};
use super::{declaration, glossary, opcodes};
use crate::classfile::{Constant, PoolIndex, descriptor};

/// No screen is wider than this.
const LINE: usize = 400;

/// What tells a node from its siblings: `#7`, `main(String[])`, `max_stack`.
pub fn label(node: Node) -> String {
    match (node.value(), node.name()) {
        (Value::Entry(index), _) => index.to_string(),
        (Value::Instruction(offset), _) => offset.to_string(),
        (Value::Attribute, UNKNOWN_ATTRIBUTE) => visible(&node.text_of("attribute_name_index")),
        (Value::Group, "field" | "method" | "component") => {
            let parameters = disassemble::simple_parameters(&node.text_of("descriptor_index"));
            visible(&format!("{}{parameters}", node.text_of("name_index")))
        }
        (_, name) => name.to_owned(),
    }
}

/// What is in the file, before any look-up.
pub fn raw(node: Node) -> String {
    match node.value() {
        Value::Group | Value::Attribute | Value::Text | Value::Literal => String::new(),
        Value::List => format!("[{}]", node.number_of("count")),
        Value::Entry(_) => Coding::ConstantTag.label(node.number_of("tag") as u8).to_owned(),
        Value::Number(number) | Value::Pc(number) => number.to_string(),
        Value::Coded(code @ b'!'..=b'~', Coding::ElementTag) => format!("'{}'", char::from(code)),
        Value::Coded(code, _) => code.to_string(),
        Value::Flags(flags, _) => format!("{flags:#06x}"),
        Value::Index(index, _) => index.to_string(),
        Value::Instruction(_) => node.instruction().map_or_default(|instruction| {
            let line = disassemble::instruction(&node.tree.file, &instruction);
            format!("{} {}", line.mnemonic, line.operands).trim_end().to_owned()
        }),
        Value::Bytes | Value::Unread => text::hex(&node.bytes()[..node.bytes().len().min(LINE / 3)]),
    }
}

/// What the raw value stands for, or a summary of what the node holds. It may be empty.
pub fn meaning(node: Node) -> String {
    let (file, first) = (&node.tree.file, node.contents().next());
    match (node.value(), node.name()) {
        (Value::Number(major), "major_version") => release(major),
        (Value::Number(0xFFFF), "minor_version") => "uses preview features".to_owned(),
        (Value::Number(_) | Value::Pc(_) | Value::Bytes, _) => String::new(),
        (Value::Unread, _) if node.bytes().is_empty() => "bytes are missing here".to_owned(),
        (Value::Unread, _) => String::new(),
        (Value::Instruction(_), _) => node.reference().map_or_default(|index| disassemble::brief(file, index)),
        (Value::Group, "field" | "method" | "component") => {
            let text = node.text_of("descriptor_index");
            let result = if node.name() == "method" { descriptor::result(&text) } else { &text };
            let flags = node.child("access_flags").map(Node::value);
            let modifiers = flags
                .into_iter()
                .flat_map(|it| if let Value::Flags(flags, of) = it { Some(of.keywords(flags)) } else { None });
            String::from_iter(modifiers.flatten().flat_map(|word| [word, " "]))
                + &visible(&disassemble::simple_type(result))
        }
        (Value::Group, "code") => counted(node.contents().count(), "instruction"),
        (Value::Attribute, "Code") => node.child("code").map_or_default(meaning),
        (Value::Attribute, UNKNOWN_ATTRIBUTE) => {
            format!("unknown, {}", counted(first.map_or(0, |info| info.bytes().len()), "byte"))
        }
        (Value::Attribute, "Module") => first.map_or_default(meaning),
        (Value::List, "attributes") => Vec::from_iter(node.contents().take(LINE / 4).map(label)).join(", "),
        (Value::List, "constant_pool" | "fields" | "methods") => String::new(),
        (Value::Attribute, name) if name.ends_with("Table") || matches!(name, "InnerClasses" | "BootstrapMethods") => {
            first.map_or_default(raw)
        }
        (Value::Attribute | Value::List, _) => written(|out| Summary { out, limit: LINE }.list(node.contents(), ", ")),
        (Value::Group, "line") => format!("{} from {}", node.number_of("line_number"), node.number_of("start_pc")),
        (Value::Group, "variable") => variable(node),
        (Value::Group, "handler") => {
            let [start, end, target] = ["start_pc", "end_pc", "handler_pc"].map(|name| node.number_of(name));
            format!("{} in {start}..{end} goes to {target}", caught(node))
        }
        _ => summary(node, LINE),
    }
}

/// The node with each pool index replaced by what it leads to, cut off somewhere past so many bytes.
pub fn summary(node: Node, limit: usize) -> String {
    written(|out| Summary { out, limit }.node(node))
}

/// With no more than so many of its bytes.
pub fn cut(mut text: String, limit: usize) -> String {
    if text.len() > limit {
        text = format!("{}…", &text[..text.floor_char_boundary(limit)]);
    }
    text
}

/// More about the node, as pairs of a heading and a text.
pub fn details(node: Node) -> Vec<(&'static str, String)> {
    let (file, mut details) = (&node.tree.file, Vec::new());
    match (node.value(), node.name()) {
        (Value::Group, "ClassFile") => {
            details.push(("declared", visible(&declaration::class(node.tree, Bounds::Telling))))
        }
        (Value::Group, "field" | "method" | "component") => {
            details.push(("declared", visible(&declaration::member(node, Bounds::Telling))));
            details.push(("descriptor", visible(&node.text_of("descriptor_index"))));
            details.extend(node.attribute("Signature").map(|signature| ("signature", meaning(signature))));
            details.extend(
                node.child("access_flags").map(|flags| ("flags", format!("{} {}", raw(flags), meaning(flags)))),
            );
        }
        (Value::Instruction(_), _) => {
            if let Some(instruction) = node.instruction() {
                let (effect, stack) = opcodes::explain(&instruction);
                details.push(("does", format!("{effect}. Stack: {stack}")));
            }
            details.extend(node.reference().map(|index| ("operand", value(node, index))));
        }
        (Value::Flags(flags, of), _) => {
            details.extend(of.set(flags).map(|(bit, name)| ("bit", format!("{bit:#06x} {name}"))));
            let keywords = Vec::from_iter(of.keywords(flags)).join(" ");
            details.extend((!keywords.is_empty()).then_some(("in source", keywords)));
        }
        (Value::Entry(_) | Value::Index(..) | Value::Text | Value::Attribute, _) => {
            details.extend(Some(("value", meaning(node))).filter(|(_, text)| !text.is_empty()));
        }
        _ => {}
    }
    let typed = match (node.value(), node.name()) {
        (Value::Attribute, "Signature") => node.parts().map(|[signature]| signature.text()),
        (Value::Group, "variable") => node.parts().map(|[_, _, _, descriptor]| descriptor.text()),
        (Value::Index(_, Expected::Type), _) => Some(node.text()),
        (Value::Entry(index) | Value::Index(index, _), _) => match file.pool.get(index) {
            Some(Constant::MethodType(text)) => file.pool.utf8(text).ok(),
            // A text of one letter is far more often a name than a descriptor.
            Some(Constant::Utf8(text)) if text.len() > 1 => file.pool.utf8(index).ok(),
            _ => file.pool.descriptor(index).ok(),
        },
        _ => node.reference().and_then(|index| file.pool.descriptor(index).ok()),
    };
    details.extend(typed.and_then(|text| signature::any(&text)).map(|source| ("type", visible(&source))));
    details.extend(glossary::purpose(node.name()).map(|purpose| ("purpose", purpose.to_owned())));
    details
}

/// The class that a row of the exception table catches.
pub fn caught(handler: Node) -> String {
    let class = handler.child("catch_type").and_then(Node::reference);
    class.map_or_else(|| "anything".to_owned(), |class| disassemble::brief(&handler.tree.file, class))
}

pub fn flag_names(flags: u16, of: Flagged) -> String {
    let unnamed = Some(of.unnamed(flags)).filter(|&bits| bits != 0).map(|bits| format!("{bits:#06x}"));
    Vec::from_iter(of.names(flags).map(str::to_owned).chain(unnamed)).join(" ")
}

fn value(node: Node, index: PoolIndex) -> String {
    written(|out| Constants::exact(&node.tree.file).value(out, index))
}

fn release(major: u32) -> String {
    match major {
        45..=48 => format!("Java 1.{}", major - 44),
        49.. => format!("Java {}", major - 44),
        _ => String::new(),
    }
}

fn variable(row: Node) -> String {
    let Some([start, length, name, of_type, slot]) = row.parts() else { return String::new() };
    let (start, end) = (start.number(), start.number() + length.number());
    visible(&format!("{} {} in slot {} for {start}..{end}", name.text(), of_type.text(), slot.number()))
}

struct Summary<'a> {
    out: &'a mut String,
    limit: usize,
}

impl Summary<'_> {
    fn list<'t>(&mut self, nodes: impl Iterator<Item = Node<'t>>, separator: &str) {
        for (number, node) in nodes.enumerate() {
            self.out.push_str(if number == 0 { "" } else { separator });
            if self.out.len() > self.limit {
                return self.out.push('…');
            }
            self.node(node);
        }
    }

    fn enclosed<'t>(&mut self, [open, close]: [char; 2], nodes: impl Iterator<Item = Node<'t>>) {
        self.out.push(open);
        self.list(nodes, ", ");
        self.out.push(close);
    }

    fn node(&mut self, node: Node) {
        match (node.value(), node.name()) {
            (Value::Index(PoolIndex(0), _), _) => self.out.push_str("none"),
            (Value::Index(index, Expected::String), _) => self.out.extend(["\"", &value(node, index), "\""]),
            (Value::Index(index, _) | Value::Entry(index), _) => self.out.push_str(&value(node, index)),
            (Value::Literal, _) => node.parent().into_iter().for_each(|entry| self.node(entry)),
            (Value::Text, _) => self.out.push_str(&escaped(node.bytes())),
            (Value::Coded(code, coding), _) => self.out.push_str(coding.label(code)),
            (Value::Flags(flags, of), _) => self.out.push_str(&flag_names(flags, of)),
            (Value::Bytes | Value::Unread, _) => {
                self.out.push_str(&text::hex(&node.bytes()[..node.bytes().len().min(self.limit)]))
            }
            (Value::List, _) | (Value::Group, "locals" | "stack") => self.enclosed(['[', ']'], node.contents()),
            (Value::Attribute, _) => {
                self.out.push_str(&label(node));
                self.enclosed(['(', ')'], node.contents());
            }
            (Value::Group, "annotation" | "type_annotation") => self.annotation(node),
            (Value::Group, "parameter") => self.list(node.contents().filter(|part| part.number() != 0), " "),
            (Value::Group, "pair") => self.list(node.contents(), "="),
            (Value::Group, "value" | "default_value") => self.element(node),
            (Value::Group, _) => self.list(node.contents(), " "),
            _ => self.out.push_str(&raw(node)),
        }
    }

    fn annotation(&mut self, node: Node) {
        self.out.push('@');
        Spelling::Exact.decoded(self.out, &descriptor::source_form(&node.text_of("type_index")));
        if node.rows("element_value_pairs").next().is_some() {
            self.enclosed(['(', ')'], node.rows("element_value_pairs"));
        }
        if let Some(target) = node.child("target") {
            self.out.push_str(" on ");
            self.list(std::iter::once(target).chain(node.rows("target_path")), " ");
        }
    }

    fn element(&mut self, node: Node) {
        let Some([tag, first]) = node.parts() else { return };
        let source = |suffix: &str| visible(&format!("{}.{suffix}", descriptor::source_form(&first.text())));
        match (tag.number() as u8, node.tree.file.pool.get(first.index())) {
            (b'e', _) => self.out.push_str(&source(&node.text_of("const_name_index"))),
            (b'c', _) => self.out.push_str(&source("class")),
            (b'Z', Some(Constant::Integer(truth))) => self.out.push_str(if truth == 0 { "false" } else { "true" }),
            (tag @ (b'B' | b'C' | b'S'), _) => {
                self.out.extend(["(", Coding::ElementTag.label(tag), ") "]);
                self.node(first);
            }
            _ => self.node(first),
        }
    }
}
