//! Instructions and pool entries as text: in full as `javap -v -c` prints them, and in brief for a narrow pane.
//!
//! Any file will do. A reference that leads nowhere, or to the wrong kind of entry, is shown as its index.

use super::text::{Spelling, decimal, escaped, number, written};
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

/// Writes out a file's pool entries.
#[derive(Clone, Copy)]
pub struct Constants<'a> {
    pub file: &'a ClassFile,
    pub spelling: Spelling,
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
    let index = instruction.operation.pool_index();
    let count = |index| file.pool.descriptor(index).map_or(0, |text| descriptor::parameter_slots(&text) + 1);
    let operands = match instruction.operation {
        Operation::Switch(switch) => cases(switch),
        Operation::Invoke(InvokeKind::Interface, index) => format!("{index}, {}", count(index)),
        Operation::Invoke(InvokeKind::Dynamic, index) => format!("{index}, 0"),
        Operation::NewMultiArray(index, dimensions) => format!("{index}, {dimensions}"),
        _ => written(|out| write_operands(out, instruction)),
    };
    Line {
        offset: instruction.offset,
        mnemonic: written(|out| write_mnemonic(out, instruction)),
        operands,
        comment: index.map_or_default(|index| written(|out| Constants::exact(file).operand(out, index))),
        brief: index.map_or_default(|index| brief(file, index)),
    }
}

/// `None` for an index that has no entry.
pub fn constant(file: &ClassFile, index: PoolIndex) -> Option<Entry> {
    let constant = file.pool.get(index)?;
    let value = written(|out| Constants::exact(file).value(out, index));
    let references = written(|out| write_references(out, constant));
    let (operands, comment) = if references.is_empty() { (value, references) } else { (references, value) };
    Some(Entry { tag: tag_names(constant).0, operands, comment, brief: brief(file, index) })
}

pub(super) fn write_mnemonic(out: &mut String, instruction: &Instruction) {
    out.push_str(opcode::mnemonic(instruction.opcode));
    out.push_str(if instruction.wide { "_w" } else { "" });
}

/// All but a switch's cases, and the number that follows some pool indices.
pub(super) fn write_operands(out: &mut String, instruction: &Instruction) {
    use Operation::*;
    match instruction.operation {
        _ if instruction.next == instruction.offset + 1 => {}
        Int(value) => number(out, value),
        Load(_, local) | Store(_, local) | Ret(local) => number(out, local),
        Increment(local, by) => {
            number(out, local);
            out.push_str(", ");
            number(out, by);
        }
        If(.., target) | IfCompare(.., target) | Goto(target) | Jsr(target) => number(out, target as i32),
        NewArray(kind) => out.push_str(kind.keyword()),
        other => other.pool_index().into_iter().for_each(|index| write_index(out, index)),
    }
}

pub(super) fn write_index(out: &mut String, index: PoolIndex) {
    out.push('#');
    number(out, index.0);
}

/// `#2.#3`, or nothing for an entry that refers to no other.
pub(super) fn write_references(out: &mut String, constant: Constant) {
    use Constant::*;
    let (mark, first, separator, second) = match constant {
        Utf8(_) | Integer(_) | Float(_) | Long(_) | Double(_) => return,
        Class(to) | String(to) | MethodType(to) | Module(to) | Package(to) => return write_index(out, to),
        Field { class, name_and_type } | Method { class, name_and_type } | InterfaceMethod { class, name_and_type } => {
            ("#", class.0, '.', name_and_type)
        }
        NameAndType { name, descriptor } => ("#", name.0, ':', descriptor),
        MethodHandle { kind, member } => ("", kind.into(), ':', member),
        Dynamic { bootstrap, name_and_type } | InvokeDynamic { bootstrap, name_and_type } => {
            ("#", bootstrap, ':', name_and_type)
        }
    };
    out.push_str(mark);
    number(out, first);
    out.push(separator);
    write_index(out, second);
}

pub(super) fn handle_kind(kind: u8) -> &'static str {
    HANDLE_KINDS.get(usize::from(kind.wrapping_sub(1))).unwrap_or(&"REF_unknown")
}

fn cases(switch: Switch) -> String {
    let cases: String = switch.cases().map(|(key, target)| format!("{key}: {}, ", target as i32)).collect();
    format!("{{ {cases}default: {} }}", switch.default as i32)
}

/// An entry's kind as the pool's listing names it, and as an instruction's comment does.
pub(super) fn tag_names(constant: Constant) -> (&'static str, &'static str) {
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
pub fn member_parts(constant: Constant) -> Option<(PoolIndex, PoolIndex)> {
    use Constant::*;
    match constant {
        Field { class, name_and_type } | Method { class, name_and_type } | InterfaceMethod { class, name_and_type } => {
            Some((class, name_and_type))
        }
        _ => None,
    }
}

impl<'a> Constants<'a> {
    pub fn exact(file: &'a ClassFile) -> Constants<'a> {
        Constants { file, spelling: Spelling::Exact }
    }

    /// The entry's kind and its value. A member of the class itself goes without the class's name.
    pub fn operand(self, out: &mut String, index: PoolIndex) {
        let Some(constant) = self.file.pool.get(index) else { return write_index(out, index) };
        out.push_str(tag_names(constant).1);
        out.push(' ');
        match member_parts(constant) {
            Some((class, name_and_type)) if class == self.file.this_class => self.pair(out, name_and_type),
            _ => self.write(out, constant),
        }
    }

    /// What the entry comes to, with its references followed.
    pub fn value(self, out: &mut String, index: PoolIndex) {
        self.follow(out, index, |_| true);
    }

    /// Each reference is followed only to the kind of entry that it should name, so a cycle ends.
    fn write(self, out: &mut String, constant: Constant) {
        use Constant::*;
        match constant {
            Utf8(bytes) => self.spelling.literal(out, bytes),
            Integer(value) => number(out, value),
            Float(value) => out.extend([&decimal(value), "f"]),
            Long(value) => out.extend([&value.to_string(), "l"]),
            Double(value) => out.extend([&decimal(value), "d"]),
            Class(name) | Module(name) | Package(name) => self.text(out, name, Spelling::name),
            String(text) | MethodType(text) => self.text(out, text, Spelling::literal),
            NameAndType { name, descriptor } => {
                self.text(out, name, Spelling::name);
                out.push(':');
                self.text(out, descriptor, Spelling::literal);
            }
            Field { class, name_and_type }
            | Method { class, name_and_type }
            | InterfaceMethod { class, name_and_type } => {
                self.follow(out, class, |to| matches!(to, Class(_)));
                out.push('.');
                self.pair(out, name_and_type);
            }
            MethodHandle { kind, member } => {
                out.extend([handle_kind(kind), " "]);
                self.follow(out, member, |to| member_parts(to).is_some());
            }
            Dynamic { bootstrap, name_and_type } | InvokeDynamic { bootstrap, name_and_type } => {
                write_index(out, PoolIndex(bootstrap));
                out.push(':');
                self.pair(out, name_and_type);
            }
        }
    }

    fn follow(self, out: &mut String, index: PoolIndex, fits: fn(Constant) -> bool) {
        match self.file.pool.get(index).filter(|&to| fits(to)) {
            Some(constant) => self.write(out, constant),
            None => write_index(out, index),
        }
    }

    fn pair(self, out: &mut String, index: PoolIndex) {
        self.follow(out, index, |to| matches!(to, Constant::NameAndType { .. }));
    }

    /// A `Utf8` entry, in one of the forms of [`Spelling`].
    pub fn text(self, out: &mut String, index: PoolIndex, form: impl Fn(Spelling, &mut String, &[u8])) {
        match self.file.pool.text(index) {
            Some(bytes) => form(self.spelling, out, bytes),
            None => write_index(out, index),
        }
    }
}

fn utf8(pool: &Pool, index: PoolIndex) -> String {
    pool.text(index).map_or_else(|| index.to_string(), escaped)
}

/// Close to Java source, and without packages.
pub fn brief(file: &ClassFile, index: PoolIndex) -> String {
    use Constant::*;
    let pool = &file.pool;
    let Some(constant) = pool.get(index) else { return index.to_string() };
    match constant {
        Long(value) => format!("{value}L"),
        Double(value) => decimal(value),
        String(text) => format!("\"{}\"", utf8(pool, text).replace("\\'", "'")),
        Class(name) => simple_type(&descriptor::of_class(&utf8(pool, name))),
        MethodType(text) => {
            let text = utf8(pool, text);
            simple_parameters(&text) + &simple_type(descriptor::result(&text))
        }
        NameAndType { name, descriptor } => utf8(pool, name) + &simple_parameters(&utf8(pool, descriptor)),
        Field { class, name_and_type } | Method { class, name_and_type } | InterfaceMethod { class, name_and_type }
            if pool.class_name(class).is_ok() && pool.name_and_type(index).is_ok() =>
        {
            format!("{}.{}", brief(file, class), brief(file, name_and_type))
        }
        Dynamic { name_and_type, .. } | InvokeDynamic { name_and_type, .. } if pool.name_and_type(index).is_ok() => {
            brief(file, name_and_type)
        }
        MethodHandle { member, .. } if pool.member(member).is_ok() => brief(file, member),
        _ => written(|out| Constants::exact(file).write(out, constant)),
    }
}

pub fn simple_type(descriptor: &str) -> String {
    let element = descriptor.trim_start_matches('[');
    let name = descriptor::class_name(element).and_then(|name| name.rsplit('/').next());
    name.unwrap_or(Kind::of(element).keyword()).to_owned() + &"[]".repeat(descriptor.len() - element.len())
}

/// Empty for a field's descriptor.
pub(super) fn simple_parameters(descriptor: &str) -> String {
    if !descriptor.starts_with('(') {
        return String::new();
    }
    format!("({})", descriptor::parameters(descriptor).map(simple_type).collect::<Vec<_>>().join(", "))
}
