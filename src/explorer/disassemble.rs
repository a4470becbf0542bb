//! Instructions and pool entries as text: in full as `javap -v -c` prints them, and in brief for a narrow pane.
//!
//! Any file will do. A reference that leads nowhere, or to the wrong kind of entry, is shown as its index.

use super::text::{self, decimal, escaped};
use crate::classfile::descriptor::{self, Kind};
use crate::classfile::instruction::{Instruction, InvokeKind, Operation, Switch};
use crate::classfile::{ClassFile, Constant, Pool, PoolIndex, opcode};

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Line {
    pub offset: u32,
    pub mnemonic: String,
    /// `#7`, `1, 5` or `23`. A switch has all its cases here: `{ 1: 28, 2: 30, default: 32 }`.
    pub operands: String,
    /// `Method java/io/PrintStream.println:(I)V`, or empty.
    pub comment: String,
    /// `PrintStream.println(int)`. Empty unless the instruction names a pool entry.
    pub brief: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub tag: &'static str,
    /// `#2.#3`, or the value of an entry that refers to no other.
    pub operands: String,
    /// What the references lead to, or empty.
    pub comment: String,
    pub brief: String,
}

const HANDLE_KINDS: [&str; 9] = [
    "REF_getField",
    "REF_getStatic",
    "REF_putField",
    "REF_putStatic",
    "REF_invokeVirtual",
    "REF_invokeStatic",
    "REF_invokeSpecial",
    "REF_newInvokeSpecial",
    "REF_invokeInterface",
];

pub fn instruction(file: &ClassFile, instruction: &Instruction) -> Line {
    use Operation::*;
    let &Instruction { offset, next, opcode, wide, operation } = instruction;
    let plain = |operands: String| (operands, None);
    let (operands, index) = match operation {
        _ if next == offset + 1 => plain(String::new()),
        Int(value) => plain(value.to_string()),
        Load(_, local) | Store(_, local) | Ret(local) => plain(local.to_string()),
        Increment(local, by) => plain(format!("{local}, {by}")),
        If(.., target) | IfCompare(.., target) | Goto(target) | Jsr(target) => plain((target as i32).to_string()),
        Switch(switch) => plain(cases(switch)),
        NewArray(kind) => plain(kind.keyword().to_owned()),
        Invoke(InvokeKind::Interface, index) => {
            let count = file.pool.name_and_type(index).map_or(0, |(_, text)| descriptor::parameter_slots(&text) + 1);
            (format!("{index}, {count}"), Some(index))
        }
        Invoke(InvokeKind::Dynamic, index) => (format!("{index}, 0"), Some(index)),
        NewMultiArray(index, dimensions) => (format!("{index}, {dimensions}"), Some(index)),
        Ldc(index)
        | Ldc2(index)
        | GetStatic(index)
        | PutStatic(index)
        | GetField(index)
        | PutField(index)
        | Invoke(_, index)
        | New(index)
        | NewReferenceArray(index)
        | CheckCast(index)
        | InstanceOf(index) => (index.to_string(), Some(index)),
        _ => plain(String::new()),
    };
    Line {
        offset,
        mnemonic: format!("{}{}", opcode::mnemonic(opcode), if wide { "_w" } else { "" }),
        operands,
        comment: index.map_or_default(|index| operand_comment(file, index)),
        brief: index.map_or_default(|index| brief(&file.pool, index)),
    }
}

/// `None` for an index that has no entry.
pub fn constant(file: &ClassFile, index: PoolIndex) -> Option<Entry> {
    use Constant::*;
    let constant = file.pool.get(index)?;
    let value = full(&file.pool, constant);
    let (operands, comment) = match constant {
        Utf8(_) | Integer(_) | Float(_) | Long(_) | Double(_) => (value, Default::default()),
        Class(to) | String(to) | MethodType(to) | Module(to) | Package(to) => (to.to_string(), value),
        Field { class, name_and_type } | Method { class, name_and_type } | InterfaceMethod { class, name_and_type } => {
            (format!("{class}.{name_and_type}"), value)
        }
        NameAndType { name, descriptor } => (format!("{name}:{descriptor}"), value),
        MethodHandle { kind, member } => (format!("{kind}:{member}"), value),
        Dynamic { bootstrap, name_and_type } | InvokeDynamic { bootstrap, name_and_type } => {
            (format!("#{bootstrap}:{name_and_type}"), value)
        }
    };
    Some(Entry { tag: tag_names(constant).0, operands, comment, brief: brief(&file.pool, index) })
}

fn cases(switch: Switch) -> String {
    let cases: String = switch.cases().map(|(key, target)| format!("{key}: {}, ", target as i32)).collect();
    format!("{{ {cases}default: {} }}", switch.default as i32)
}

/// An entry's kind as the pool's listing names it, and as an instruction's comment does.
fn tag_names(constant: Constant) -> (&'static str, &'static str) {
    match constant {
        Constant::Utf8(_) => ("Utf8", "Utf8"),
        Constant::Integer(_) => ("Integer", "int"),
        Constant::Float(_) => ("Float", "float"),
        Constant::Long(_) => ("Long", "long"),
        Constant::Double(_) => ("Double", "double"),
        Constant::Class(_) => ("Class", "class"),
        Constant::String(_) => ("String", "String"),
        Constant::Field { .. } => ("Fieldref", "Field"),
        Constant::Method { .. } => ("Methodref", "Method"),
        Constant::InterfaceMethod { .. } => ("InterfaceMethodref", "InterfaceMethod"),
        Constant::NameAndType { .. } => ("NameAndType", "NameAndType"),
        Constant::MethodHandle { .. } => ("MethodHandle", "MethodHandle"),
        Constant::MethodType(_) => ("MethodType", "MethodType"),
        Constant::Dynamic { .. } => ("Dynamic", "Dynamic"),
        Constant::InvokeDynamic { .. } => ("InvokeDynamic", "InvokeDynamic"),
        Constant::Module(_) => ("Module", "Module"),
        Constant::Package(_) => ("Package", "Package"),
    }
}

/// The class and the `NameAndType` of a field or method reference.
fn member_parts(constant: Constant) -> Option<(PoolIndex, PoolIndex)> {
    use Constant::*;
    match constant {
        Field { class, name_and_type } | Method { class, name_and_type } | InterfaceMethod { class, name_and_type } => {
            Some((class, name_and_type))
        }
        _ => None,
    }
}

/// A member of the class itself goes without the class's name.
fn operand_comment(file: &ClassFile, index: PoolIndex) -> String {
    let Some(constant) = file.pool.get(index) else { return index.to_string() };
    let value = match member_parts(constant) {
        Some((class, name_and_type)) if class == file.this_class => pair(&file.pool, name_and_type),
        _ => full(&file.pool, constant),
    };
    format!("{} {value}", tag_names(constant).1)
}

/// Each reference is followed only to the kind of entry that it should name, so a cycle ends.
fn full(pool: &Pool, constant: Constant) -> String {
    use Constant::*;
    match constant {
        Utf8(bytes) => escaped(bytes),
        Integer(value) => value.to_string(),
        Float(value) => decimal(value) + "f",
        Long(value) => format!("{value}l"),
        Double(value) => decimal(value) + "d",
        Class(name) | Module(name) | Package(name) => utf8(pool, name, text::name),
        String(text) | MethodType(text) => utf8(pool, text, escaped),
        NameAndType { name, descriptor } => {
            format!("{}:{}", utf8(pool, name, text::name), utf8(pool, descriptor, escaped))
        }
        Field { class, name_and_type } | Method { class, name_and_type } | InterfaceMethod { class, name_and_type } => {
            format!("{}.{}", follow(pool, class, |to| matches!(to, Class(_))), pair(pool, name_and_type))
        }
        MethodHandle { kind, member } => {
            let kind = HANDLE_KINDS.get(usize::from(kind.wrapping_sub(1))).unwrap_or(&"REF_unknown");
            format!("{kind} {}", follow(pool, member, |to| member_parts(to).is_some()))
        }
        Dynamic { bootstrap, name_and_type } | InvokeDynamic { bootstrap, name_and_type } => {
            format!("#{bootstrap}:{}", pair(pool, name_and_type))
        }
    }
}

fn follow(pool: &Pool, index: PoolIndex, fits: fn(Constant) -> bool) -> String {
    pool.get(index).filter(|&to| fits(to)).map_or_else(|| index.to_string(), |to| full(pool, to))
}

fn pair(pool: &Pool, index: PoolIndex) -> String {
    follow(pool, index, |to| matches!(to, Constant::NameAndType { .. }))
}

fn utf8(pool: &Pool, index: PoolIndex, write: fn(&[u8]) -> String) -> String {
    pool.utf8_bytes(index).map_or_else(|_| index.to_string(), write)
}

/// Close to Java source, and without packages.
fn brief(pool: &Pool, index: PoolIndex) -> String {
    use Constant::*;
    let Some(constant) = pool.get(index) else { return index.to_string() };
    match constant {
        Long(value) => format!("{value}L"),
        Double(value) => decimal(value),
        String(text) => format!("\"{}\"", utf8(pool, text, escaped).replace("\\'", "'")),
        Class(name) => simple_type(&descriptor::of_class(&utf8(pool, name, escaped))),
        MethodType(text) => {
            let text = utf8(pool, text, escaped);
            simple_parameters(&text) + &simple_type(descriptor::result(&text))
        }
        NameAndType { name, descriptor } => {
            utf8(pool, name, escaped) + &simple_parameters(&utf8(pool, descriptor, escaped))
        }
        Field { class, name_and_type } | Method { class, name_and_type } | InterfaceMethod { class, name_and_type }
            if pool.class_name(class).is_ok() && pool.name_and_type(index).is_ok() =>
        {
            format!("{}.{}", brief(pool, class), brief(pool, name_and_type))
        }
        Dynamic { name_and_type, .. } | InvokeDynamic { name_and_type, .. } if pool.name_and_type(index).is_ok() => {
            brief(pool, name_and_type)
        }
        MethodHandle { member, .. } if pool.member(member).is_ok() => brief(pool, member),
        _ => full(pool, constant),
    }
}

fn simple_type(descriptor: &str) -> String {
    let element = descriptor.trim_start_matches('[');
    let name = descriptor::class_name(element).and_then(|name| name.rsplit('/').next());
    name.unwrap_or(Kind::of(element).keyword()).to_owned() + &"[]".repeat(descriptor.len() - element.len())
}

/// Empty for a field's descriptor.
fn simple_parameters(descriptor: &str) -> String {
    if !descriptor.starts_with('(') {
        return String::new();
    }
    format!("({})", descriptor::parameters(descriptor).map(simple_type).collect::<Vec<_>>().join(", "))
}
