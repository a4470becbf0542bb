//! Seeded damage to class files. Most of it is aimed, so that it gets past the parser and reaches the later checks.

use std::mem::discriminant;
use std::ops::Range;

use classwalk::classfile::instruction::{Instruction, Operation};
use classwalk::classfile::{Attributes, ClassFile, Code, Constant, PoolIndex};
use fastrand::Rng;

const TEXTS: &str = "|<init>|<clinit>|<x>|a.b|a;b|a/b|/a|a/|a//b|[|[I|[[J|[V|[La;|[La/;|L;|La|La.b;|L[a;|L/a;|1a|a-b|\u{e9}|\
    I|J|V|Z|()V|()I|(I)V|(V)V|(J)J|()|(|()VV|(L;)V|clone|finalize|java/lang/Object|java/lang/String|java/lang/Throwable|\
    java/lang/Cloneable|java/lang/Runnable|Ljava/lang/Object;|Ljava/lang/String;|[Ljava/lang/Object;";
const CLASSES: &str = "java/lang/Object java/lang/String java/lang/Number java/lang/Enum java/lang/Record \
    java/lang/Runnable java/lang/Thread java/lang/Throwable java/lang/AbstractStringBuilder java/lang/Mine \
    java/lang/ref/Reference java/lang/constant/ConstantDesc java/util/ArrayList java/util/List java/util/stream/Sink \
    sun/net/www/URLConnection sun/nio/ch/Interruptible jdk/internal/loader/Resource kin/Base kin/Base$Left \
    kin/Base$Shape kin/Missing kin/base kin.Base [Lkin/Base; subject/Chains subject/Members subject/Constants \
    subject/Colour subject/Tree subject/Mark";
const INHERITED: &str = "notify wait getClass hashCode finalize clone name ordinal touch sides start join";
const ATTRIBUTES: &str = "Code ConstantValue Exceptions Signature SourceFile SourceDebugExtension InnerClasses Synthetic \
    Deprecated EnclosingMethod BootstrapMethods NestHost NestMembers Record PermittedSubclasses MethodParameters \
    StackMapTable LineNumberTable LocalVariableTable LocalVariableTypeTable AnnotationDefault RuntimeVisibleAnnotations \
    RuntimeInvisibleAnnotations RuntimeVisibleParameterAnnotations RuntimeInvisibleParameterAnnotations \
    RuntimeVisibleTypeAnnotations RuntimeInvisibleTypeAnnotations";

/// Bytes to put in place of a range.
type Edit = (Range<usize>, Vec<u8>);

/// The file with one or two things changed, and a note of what they are.
pub fn mutate(original: &[u8], rng: &mut Rng) -> (Vec<u8>, String) {
    apply(original, rng, |mutator| mutator.edit())
}

/// As [`mutate`], but a third of the changes are to what the class says about itself and its kin, which only a whole
/// VM can judge.
#[allow(dead_code)] // Not every test binary has a VM.
pub fn mutate_with_kin(original: &[u8], rng: &mut Rng) -> (Vec<u8>, String) {
    apply(original, rng, |mutator| if mutator.rng.u8(..3) == 0 { mutator.kin() } else { mutator.edit() })
}

fn apply(original: &[u8], rng: &mut Rng, edit: fn(&mut Mutator) -> Option<Edit>) -> (Vec<u8>, String) {
    let (mut bytes, mut note) = (original.to_vec(), String::new());
    for _ in 0..1 + u8::from(rng.u8(..5) == 0) {
        let Ok(file) = ClassFile::parse(bytes.clone().into()) else { break };
        let mut mutator = Mutator { file: &file, rng };
        let (range, new) = std::iter::repeat_with(|| edit(&mut mutator)).flatten().next().unwrap();
        note += &format!("{range:?} = \"{}\" ", new.escape_ascii());
        bytes.splice(range, new);
    }
    (bytes, note)
}

struct Mutator<'a> {
    file: &'a ClassFile,
    rng: &'a mut Rng,
}

fn overwrite(at: usize, bytes: &[u8]) -> Option<Edit> {
    Some((at..at + bytes.len(), bytes.to_vec()))
}

impl<'a> Mutator<'a> {
    fn edit(&mut self) -> Option<Edit> {
        let length = self.file.bytes.len();
        match self.rng.u8(..40) {
            0..3 => self.byte_in(0..length),
            3 => self.end(),
            4 => {
                let minor: u16 = self.rng.choice([0, 0, 0, 0, 1, 3, 65535])?;
                overwrite(4, &[minor.to_be_bytes(), self.rng.u16(44..72).to_be_bytes()].concat())
            }
            5..7 => self.flags(),
            7..10 => self.text(),
            10..14 => self.pool_reference(),
            14..17 => self.attribute(),
            _ => self.code(),
        }
    }

    fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        self.rng.choice(items.into_iter().collect::<Vec<_>>())
    }

    fn u16_at(&self, at: usize) -> u16 {
        u16::from_be_bytes([self.file.bytes[at], self.file.bytes[at + 1]])
    }

    fn byte_in(&mut self, range: Range<usize>) -> Option<Edit> {
        let at = self.rng.choice(range)?;
        let old = self.file.bytes[at];
        let new =
            [old.wrapping_add(1), old.wrapping_sub(1), old ^ 1 << self.rng.u8(..8), self.rng.u8(..9), self.rng.u8(..)];
        overwrite(at, &[self.rng.choice(new)?])
    }

    /// Cuts the file short, or adds to it. HotSpot reads past the end of a file that stops within `MethodParameters`.
    fn end(&mut self) -> Option<Edit> {
        let (file, length) = (self.file, self.file.bytes.len());
        let at = self.rng.usize(..length + length / 10).min(length);
        let mut unguarded =
            file.methods.iter().filter_map(|method| file.attribute(method.attributes, "MethodParameters"));
        let is_defined = unguarded.all(|body| !(body.start - 1..body.end).contains(&(at as u32)));
        is_defined.then(|| (at..length, vec![0; self.rng.usize(..2)]))
    }

    fn class_flags_offset(&self) -> Option<u32> {
        Some(self.file.pool.span(self.file.pool.entries().last()?.0)?.end)
    }

    /// Changes the class's own name, a supertype, its flags, or a method so that it may clash with an inherited one.
    fn kin(&mut self) -> Option<Edit> {
        let (file, flags) = (self.file, self.class_flags_offset()? as usize);
        let interfaces = (0..file.interfaces.len()).map(|at| flags + 8 + 2 * at);
        let class = self.pick(interfaces.chain([flags + 2, flags + 4, flags + 4, flags + 4]))?;
        match self.rng.u8(..10) {
            0..2 => self.repoint(class),
            2..7 => {
                let Constant::Class(name) = file.pool.get(PoolIndex(self.u16_at(class)))? else { return None };
                self.pick(CLASSES.split_whitespace()).and_then(|text| self.set_text(name, text))
            }
            7 => overwrite(flags, &self.rng.choice([0x20, 0x31, 0x421, 0x600, 0x2601, 0x4030u16])?.to_be_bytes()),
            8 => self.flags(),
            _ => {
                let name = self.pick(&file.methods)?.name;
                self.pick(INHERITED.split(' ')).and_then(|text| self.set_text(name, text))
            }
        }
    }

    fn flags(&mut self) -> Option<Edit> {
        let (ClassFile { fields, methods, .. }, class) = (self.file, self.class_flags_offset()?);
        let at = self.pick(fields.iter().chain(methods).map(|member| member.span.start).chain([class; 3]))? as usize;
        overwrite(at, &(self.u16_at(at) ^ 1 << self.rng.u8(..16)).to_be_bytes())
    }

    fn text(&mut self) -> Option<Edit> {
        let texts = self.file.pool.entries().filter(|(_, constant)| matches!(constant, Constant::Utf8(_)));
        let (index, text) = (self.pick(texts)?.0, self.pick(TEXTS.split('|'))?);
        self.set_text(index, text)
    }

    fn set_text(&self, index: PoolIndex, text: &str) -> Option<Edit> {
        let entry = [&[1, 0, text.len() as u8], text.as_bytes()].concat();
        Some((self.file.pool.span(index)?.range(), entry))
    }

    /// Points the pool index at this place to another entry of the same kind.
    fn repoint(&mut self, at: usize) -> Option<Edit> {
        let kind = |constant: Constant<'a>| (discriminant(&constant), matches!(constant, Constant::Utf8([b'(', ..])));
        let wanted = kind(self.file.pool.get(PoolIndex(self.u16_at(at)))?);
        let (other, _) = self.pick(self.file.pool.entries().filter(|&(_, constant)| kind(constant) == wanted))?;
        overwrite(at, &other.0.to_be_bytes())
    }

    fn pool_reference(&mut self) -> Option<Edit> {
        let (index, constant) = self.pick(self.file.pool.entries())?;
        let entry = self.file.pool.span(index)?.range();
        match (constant, self.rng.u8(..5)) {
            (Constant::Utf8(_), _) => None,
            (_, 0) => overwrite(entry.start, &[self.rng.u8(3..21)]),
            (_, 1 | 2) => self.repoint(entry.start + 1),
            _ => self.repoint(entry.end - 2),
        }
    }

    fn attribute(&mut self) -> Option<Edit> {
        let file = self.file;
        let members = file.fields.iter().chain(&file.methods).map(|member| member.attributes);
        let run = self.pick(members.chain([file.attributes; 6]))?;
        let attribute = self.pick(file.attributes(run))?;
        let whole = attribute.body.start as usize - 6..attribute.body.end as usize;
        match self.rng.u8(..6) {
            0 => self.repeat(run, whole, 0),
            1 => self.repeat(run, whole, 2),
            2 => self.pick(ATTRIBUTES.split_whitespace()).and_then(|name| self.set_text(attribute.name, name)),
            _ => self.byte_in(whole),
        }
    }

    /// Has an attribute of a class or member appear so many times.
    fn repeat(&self, run: Attributes, whole: Range<usize>, times: u16) -> Option<Edit> {
        let (start, bytes) = (run.span().start as usize, &self.file.bytes);
        let count = (self.u16_at(start - 2) - 1 + times).to_be_bytes();
        let new = [&count, &bytes[start..whole.start], &bytes[whole.clone()].repeat(times.into())].concat();
        Some((start - 2..whole.end, new))
    }

    fn code(&mut self) -> Option<Edit> {
        let method = self.pick(&self.file.methods)?;
        let code = self.file.code(method).ok()??;
        let Range { start, end } = code.span.range();
        match self.rng.u8(..26) {
            0 => self.byte_in(start - 8..start - 4),
            1 => self.repoint(method.span.start as usize + 4),
            2 => self.byte_in(end + 2..end + 2 + 8 * code.handlers.len()),
            3 => self.rng.choice(0..code.handlers.len()).and_then(|row| self.repoint(end + 8 + 8 * row)),
            4..6 => self.byte_in(self.file.attribute(code.attributes, "StackMapTable")?.range()),
            6 => {
                let table = self.file.attribute(code.attributes, "StackMapTable")?.range();
                let type_tag = self.pick(table.filter(|&at| matches!(self.file.bytes[at], 1..=6)))?;
                overwrite(type_tag, &[self.rng.choice([0, 0, 0, 1, 2, 3, 4, 5, 6])?])
            }
            7..9 => self.byte_in(start..end),
            9 => {
                let switch =
                    self.pick(code.instructions().flatten().filter(|it| matches!(it.operation, Operation::Switch(_))))?;
                let (table, number) = (start + (switch.offset as usize + 1).next_multiple_of(4), self.rng.i32(-2..8));
                overwrite(table + 4, &number.to_be_bytes())
            }
            10 | 11 => {
                let column = end + 2 + 8 * self.rng.choice(0..code.handlers.len())? + 2 * self.rng.usize(..3);
                overwrite(column, &(self.pick(code.instructions().flatten())?.offset as u16).to_be_bytes())
            }
            _ => self.instruction(&code),
        }
    }

    fn instruction(&mut self, code: &Code) -> Option<Edit> {
        let all: Vec<Instruction> = code.instructions().flatten().collect();
        let (chosen, other) = (self.pick(&all)?, self.pick(&all)?);
        let bytes = |instruction: &Instruction| &code.bytes[instruction.offset as usize..instruction.next as usize];
        let (at, length) = ((code.span.start + chosen.offset) as usize, bytes(chosen).len());
        match self.rng.u8(..8) {
            0 => overwrite(at, &vec![0; length]),
            1 => overwrite(at, &[bytes(all.iter().find(|next| next.offset == chosen.next)?), bytes(chosen)].concat()),
            2 if bytes(other).len() == length => overwrite(at, bytes(other)),
            3..6 if length > 2 => match chosen.operation {
                Operation::If(..) | Operation::IfCompare(..) | Operation::Goto(_) | Operation::Jsr(_) => {
                    overwrite(at + 1, &(other.offset.wrapping_sub(chosen.offset) as u16).to_be_bytes())
                }
                _ => self.repoint(at + 1),
            },
            _ => {
                let keeps_length = |&opcode: &u8| {
                    let changed = [&[opcode], &bytes(chosen)[1..]].concat();
                    Instruction::decode(&changed, 0).is_ok_and(|decoded| decoded.next as usize == length)
                };
                overwrite(at, &[self.pick((0..=201).filter(keeps_length))?])
            }
        }
    }
}
