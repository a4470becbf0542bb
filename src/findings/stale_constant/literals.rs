//! What a class file shows of the constants that were compiled into it.

use std::fmt;

use crate::classfile::instruction::{Instruction, Operation};
use crate::classfile::{Access, ClassFile, Constant, PoolIndex};

/// These hold indices of the pool, each in two aligned bytes.
const LISTS_OF_CLASSES: [&str; 6] =
    ["Exceptions", "EnclosingMethod", "NestHost", "NestMembers", "PermittedSubclasses", "BootstrapMethods"];

#[derive(Debug, Clone, PartialEq)]
pub enum Literal {
    Number(f64),
    Character(char),
    Text(String),
    /// It decides what code is there, and need leave no trace itself.
    Flag(bool),
}

/// The literals of a class, each with the index of the method and the offset where an instruction has it.
pub struct Literals(pub Vec<(Literal, Option<(usize, u16)>)>);

impl fmt::Display for Literal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Literal::Number(number) => number.fmt(formatter),
            Literal::Text(text) => write!(formatter, "\"{}\"", text.replace('\u{1}', "…")),
            Literal::Character(character) => write!(formatter, "{character:?}"),
            Literal::Flag(flag) => flag.fmt(formatter),
        }
    }
}

fn literal(file: &ClassFile, index: PoolIndex) -> Option<Literal> {
    Some(match file.pool.get(index)? {
        Constant::Integer(value) => Literal::Number(value.into()),
        Constant::Float(value) => Literal::Number(value.into()),
        Constant::Long(value) => Literal::Number(value as f64),
        Constant::Double(value) => Literal::Number(value),
        Constant::String(text) => Literal::Text(file.pool.utf8(text).ok()?.into_owned()),
        _ => return None,
    })
}

/// Those that another class can use, by name.
pub fn constants(file: &ClassFile) -> Vec<(String, Literal)> {
    let fields = file.fields.iter().filter(|field| !field.flags.contains(Access::PRIVATE));
    let constants = fields.filter_map(|field| {
        let value = match literal(file, file.index_attribute(field.attributes, "ConstantValue")?)? {
            Literal::Number(number) if file.pool.text(field.descriptor) == Some(b"Z") => Literal::Flag(number != 0.0),
            Literal::Number(number) if file.pool.text(field.descriptor) == Some(b"C") => {
                Literal::Character(char::from_u32(number as u32)?)
            }
            value => value,
        };
        Some((file.pool.utf8(field.name).ok()?.into_owned(), value))
    });
    constants.collect()
}

fn instructions(file: &ClassFile) -> impl Iterator<Item = (usize, Instruction<'_>)> {
    let codes = file.methods.iter().enumerate().filter_map(|(index, method)| Some((index, file.code(method).ok()??)));
    codes.flat_map(|(index, code)| {
        code.instructions().map_while(Result::ok).map(move |instruction| (index, instruction))
    })
}

/// The entries of classes that no member's reference, and no supertype, goes through.
pub fn lone_classes(file: &ClassFile) -> Vec<PoolIndex> {
    let (mut is_used, mut classes) = (vec![false; file.pool.count()], Vec::new());
    let mut mark = |index: PoolIndex| is_used.get_mut(usize::from(index.0)).into_iter().for_each(|it| *it = true);
    file.interfaces.iter().chain([&file.this_class, &file.super_class]).for_each(|&index| mark(index));
    for (index, constant) in file.pool.entries() {
        match constant {
            Constant::Class(name)
                if file.pool.text(name).is_some_and(|it| !it.starts_with(b"java/") && !it.starts_with(b"[")) =>
            {
                classes.push(index)
            }
            Constant::Field { class, .. }
            | Constant::Method { class, .. }
            | Constant::InterfaceMethod { class, .. } => mark(class),
            _ => {}
        }
    }
    classes.retain(|index| !is_used[usize::from(index.0)]);
    classes
}

/// Whether nothing at all uses such an entry. javac leaves one for each class that it has copied a constant from.
pub fn is_unused(file: &ClassFile, index: PoolIndex) -> bool {
    const OBJECT_ITEM: u8 = 7;
    let (bytes @ [high, low], name) = (index.0.to_be_bytes(), file.pool.class_name(index).unwrap_or_default());
    let is_listed = |run| {
        LISTS_OF_CLASSES
            .iter()
            .flat_map(|list| file.attribute(run, list))
            .any(|span| file.slice(span).as_chunks().0.contains(&bytes))
    };
    let is_in_tables = |method| {
        file.code(method).ok().flatten().is_some_and(|code| {
            let frames = file.attribute(code.attributes, "StackMapTable").map_or_default(|span| file.slice(span));
            code.handlers.iter().any(|handler| handler.catch_type == index)
                || memchr::memmem::find(frames, &[OBJECT_ITEM, high, low]).is_some()
        })
    };
    // A nested class is listed if a descriptor names it, or if it is the file's own.
    let is_in_descriptor =
        || [';', '<'].iter().any(|end| memchr::memmem::find(&file.bytes, format!("L{name}{end}").as_bytes()).is_some());
    let is_nested = file.inner_classes().unwrap_or_default().iter().any(|row| {
        row.outer == index
            || (row.inner == index && (row.outer == file.this_class || row.outer.0 == 0 || is_in_descriptor()))
    });
    !is_nested
        && !is_listed(file.attributes)
        && !instructions(file).any(|(_, instruction)| instruction.operation.pool_index() == Some(index))
        && !file.methods.iter().any(|method| is_listed(method.attributes) || is_in_tables(method))
}

impl Literals {
    pub fn of(file: &ClassFile) -> Literals {
        let mut all = Vec::new();
        for (method, instruction) in instructions(file) {
            let number = |value: f64| vec![Literal::Number(value)];
            let found = match instruction.operation {
                Operation::Int(value) => number(value.into()),
                Operation::Long(value) => number(value as f64),
                Operation::Float(value) => number(value.into()),
                Operation::Double(value) => number(value),
                Operation::Increment(_, by) => number(by.into()),
                Operation::Switch(switch) => switch.cases().map(|(key, _)| Literal::Number(key.into())).collect(),
                Operation::Ldc(index) | Operation::Ldc2(index) => literal(file, index).into_iter().collect(),
                _ => continue,
            };
            all.extend(found.into_iter().map(|literal| (literal, Some((method, instruction.offset as u16)))));
        }
        all.extend(file.pool.entries().filter_map(|(index, _)| Some((literal(file, index)?, None))));
        Literals(all)
    }

    /// The literal that is the value, or a text that has it as a part.
    pub fn find(&self, value: &Literal) -> Option<&(Literal, Option<(usize, u16)>)> {
        let parts = match value {
            Literal::Text(text) => vec![text.clone()],
            Literal::Number(number) => vec![number.to_string(), (*number as f32).to_string()],
            Literal::Character(character) => {
                return self.0.iter().find(|(it, _)| *it == Literal::Number(u32::from(*character).into()));
            }
            Literal::Flag(flag) => vec![flag.to_string()],
        };
        let is_within = |text: &str, part: &String| {
            let is_digit = |c: char| c.is_ascii_digit() && matches!(value, Literal::Number(_));
            text.match_indices(part)
                .any(|(at, _)| !text[..at].ends_with(is_digit) && !text[at + part.len()..].starts_with(is_digit))
        };
        let in_text = || {
            self.0
                .iter()
                .find(|(it, _)| matches!(it, Literal::Text(text) if parts.iter().any(|part| is_within(text, part))))
        };
        self.0.iter().find(|(literal, _)| literal == value).or_else(in_text)
    }

    /// Whether the class may have been compiled with this value, though it is not there to be seen.
    pub fn could_hide(&self, file: &ClassFile, value: &Literal) -> bool {
        let is_in_text = |c: char| self.0.iter().any(|(it, _)| matches!(it, Literal::Text(text) if text.contains(c)));
        match value {
            Literal::Flag(_) | Literal::Number(0.0) => true,
            // An annotation's string is no `String` entry.
            Literal::Text(text) => memchr::memmem::find(&file.bytes, text.as_bytes()).is_some(),
            Literal::Character(character) => is_in_text(*character),
            Literal::Number(_) => false,
        }
    }

    /// Whether a literal is what the compiler could have worked out from the values, in one easy step.
    pub fn could_be_folded_from(&self, values: &[f64]) -> bool {
        let from_one = |it: f64, value: f64| {
            (it != 0.0 && value.abs() > 1.0 && it % value == 0.0)
                || (it - value).abs() < value.abs() / 1000.0
                || [
                    value + 1.0,
                    value - 1.0,
                    -value,
                    value.exp2(),
                    value.exp2() - 1.0,
                    value / 2.0,
                    (value / 2.0).floor(),
                    value / 1000.0,
                    value / 1024.0,
                ]
                .contains(&it)
        };
        let from_two = |it: f64, one: f64, other: f64| {
            [one + other, one - other, one / other, (one as i64 | other as i64) as f64].contains(&it)
        };
        let mut numbers =
            self.0.iter().filter_map(|(it, _)| if let Literal::Number(number) = it { Some(*number) } else { None });
        let pairs = || {
            values
                .iter()
                .flat_map(|&one| values.iter().filter(move |&&other| other != one).map(move |&other| (one, other)))
        };
        numbers.any(|it| {
            values.iter().any(|&value| from_one(it, value)) || pairs().any(|(one, other)| from_two(it, one, other))
        })
    }
}
