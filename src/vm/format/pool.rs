//! The constant pool's checks (JVMS 4.4), in three passes: each entry alone, what it refers to, and the names in it.

use super::names::{NameKind, is_legal_utf8};
use super::{Checker, Outcome, malformed, require};
use crate::classfile::{Constant, PoolIndex};

const NEW_INVOKE_SPECIAL: u8 = 8;
const INVOKE_DYNAMIC: u8 = 18;

impl<'a> Checker<'a> {
    /// Reads past the pool. A `Module` or `Package` entry is not yet an error, as the class's flags may prove a worse
    /// one: its tag is the result.
    pub(super) fn check_pool(&mut self) -> Outcome<Option<u8>> {
        let pool = &self.file.pool;
        self.ensure(3)?;
        // The parser has found all that could be held against a trusted pool whose tags are all known.
        let is_trusted = !self.rules.strict && self.rules.java_version >= 11 && self.version.since(11);
        if let Some(end) = pool.end_if_tags_up_to(INVOKE_DYNAMIC).filter(|_| is_trusted) {
            self.r.skip((end - self.r.offset()) as usize)?;
            return self.ensure(1).map(|()| None);
        }
        let count = self.r.u16()?;
        require!(self, count > 0, "Illegal constant pool size 0");
        let (mut module_tag, mut index) = (None, 1);
        let mut referring = Vec::with_capacity(if self.rules.strict { pool.count() } else { 0 });
        while index < count {
            let tag = self.r.clone().u8()?;
            match tag {
                17 if self.rules.java_version < 11 => return self.unknown_tag(tag),
                15..=18 => {
                    let release = if tag == 17 { 11 } else { 7 };
                    require!(
                        self,
                        self.version.since(release),
                        "Class file version does not support constant tag {tag}"
                    );
                }
                19 | 20 if self.version.since(9) => module_tag = Some(tag),
                19 | 20 => return self.unknown_tag(tag),
                5 | 6 => {
                    require!(self, index + 1 < count, "Invalid constant pool entry {index}");
                }
                _ => {}
            }
            let constant = Constant::read(&mut self.r).or_else(|error| self.structural(error))?;
            // HotSpot makes sure of the byte after each entry before it looks at the entry.
            self.ensure(1)?;
            match constant {
                Constant::Utf8(text) if self.rules.strict => {
                    require!(self, is_legal_utf8(text, self.version), "Illegal UTF8 string in constant pool");
                }
                Constant::Dynamic { bootstrap, .. } | Constant::InvokeDynamic { bootstrap, .. } => {
                    self.highest_bootstrap_index = self.highest_bootstrap_index.max(Some(bootstrap));
                }
                _ => {}
            }
            if self.rules.strict && tag >= 7 {
                referring.push((PoolIndex(index), constant));
            }
            index += if matches!(tag, 5 | 6) { 2 } else { 1 };
        }
        if module_tag.is_none() {
            referring.iter().try_for_each(|&(index, constant)| self.check_references(index, constant))?;
            referring.iter().try_for_each(|&(_, constant)| self.check_names_in(constant))?;
        }
        Ok(module_tag)
    }

    fn check_references(&self, index: PoolIndex, constant: Constant) -> Outcome {
        use Constant::*;
        let refers = |to: PoolIndex, fits: bool| -> Outcome {
            require!(self, fits, "Invalid constant pool index {}", to.0);
            Ok(())
        };
        let pool = &self.file.pool;
        let text = |to| refers(to, pool.text(to).is_some());
        let pair = |to| refers(to, matches!(pool.get(to), Some(NameAndType { .. })));
        match constant {
            Class(to) | String(to) | MethodType(to) => text(to),
            NameAndType { name, descriptor } => text(name).and_then(|()| text(descriptor)),
            Field { class, name_and_type }
            | Method { class, name_and_type }
            | InterfaceMethod { class, name_and_type } => {
                refers(class, matches!(pool.get(class), Some(Class(_)))).and_then(|()| pair(name_and_type))
            }
            Dynamic { name_and_type, .. } | InvokeDynamic { name_and_type, .. } => pair(name_and_type),
            MethodHandle { kind, member } => self.check_handle_target(index, kind, member),
            _ => Ok(()),
        }
    }

    fn check_handle_target(&self, index: PoolIndex, kind: u8, member: PoolIndex) -> Outcome {
        let in_range = (1..self.file.pool.count()).contains(&usize::from(member.0));
        require!(self, in_range, "Invalid constant pool index {}", member.0);
        let expected = match (kind, self.file.pool.get(member)) {
            (1..=4, Some(Constant::Field { .. }))
            | (5..=8, Some(Constant::Method { .. }))
            | (9, Some(Constant::InterfaceMethod { .. })) => return Ok(()),
            (6 | 7, Some(Constant::InterfaceMethod { .. })) if self.version.since(8) => return Ok(()),
            (1..=4, _) => "a field",
            (5..=8, _) => "a method",
            (9, _) => "an interface method",
            _ => return self.in_class_file(format_args!("Bad method handle kind at constant pool index {}", index.0)),
        };
        let (member, class) = (member.0, &self.class_name);
        malformed(format_args!("Invalid constant pool index {member} in class file {class} (not {expected})"))
    }

    fn check_names_in(&self, constant: Constant) -> Outcome {
        use Constant::*;
        let text = |index| self.utf8(index).unwrap_or_default();
        match constant {
            Class(name) => self.check_name(NameKind::Class, text(name)),
            MethodType(descriptor) => self.check_method_descriptor(b"type", text(descriptor)).map(drop),
            NameAndType { name, descriptor } => self.check_pair(name, descriptor),
            Field { name_and_type, .. } => self.check_member(name_and_type, NameKind::Field, "Field"),
            Dynamic { name_and_type, .. } => self.check_member(name_and_type, NameKind::Field, "CONSTANT_Dynamic"),
            InterfaceMethod { name_and_type, .. } | InvokeDynamic { name_and_type, .. } => {
                self.check_member(name_and_type, NameKind::Method, "Method")
            }
            Method { name_and_type, .. } => {
                self.check_member(name_and_type, NameKind::Method, "Method")?;
                let (name, descriptor) = self.pair(name_and_type);
                if text(name).starts_with(b"<") {
                    require!(self, text(name) == b"<init>", "Bad method name at constant pool index {}", name.0);
                    if self.rules.java_version > 17 {
                        self.check_initializer(text(name), text(descriptor))?;
                    }
                }
                Ok(())
            }
            MethodHandle { kind: kind @ 5..=NEW_INVOKE_SPECIAL, member } => {
                let Some(Method { name_and_type, .. } | InterfaceMethod { name_and_type, .. }) =
                    self.file.pool.get(member)
                else {
                    return Ok(());
                };
                let (name, constructs) = (self.pair(name_and_type).0, kind == NEW_INVOKE_SPECIAL);
                let noun = if constructs { "constructor" } else { "method" };
                let fits = constructs == (text(name) == b"<init>");
                require!(self, fits, "Bad {noun} name at constant pool index {}", name.0);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// The parts of a `NameAndType`.
    fn pair(&self, index: PoolIndex) -> (PoolIndex, PoolIndex) {
        match self.file.pool.get(index) {
            Some(Constant::NameAndType { name, descriptor }) => (name, descriptor),
            _ => Default::default(),
        }
    }

    /// JDK 8 checks a pair's name, and before version 51 its descriptor too, only where a member reference uses it.
    fn check_pair(&self, name_index: PoolIndex, descriptor_index: PoolIndex) -> Outcome {
        let is_modern = self.rules.java_version >= 11;
        if !is_modern && !self.version.since(7) {
            return Ok(());
        }
        let [name, descriptor] = [name_index, descriptor_index].map(|index| self.utf8(index).unwrap_or_default());
        for (text, PoolIndex(index)) in [(descriptor, descriptor_index), (name, name_index)] {
            if text.is_empty() {
                let class = &self.class_name;
                return malformed(format_args!("Illegal zero length constant pool entry at {index} in class {class}"));
            }
        }
        let kind = if descriptor.starts_with(b"(") { NameKind::Method } else { NameKind::Field };
        if is_modern {
            self.check_name(kind, name)?;
        }
        self.check_descriptor(kind, name, descriptor)
    }

    fn check_member(&self, pair: PoolIndex, kind: NameKind, noun: &str) -> Outcome {
        let (name, descriptor) = self.pair(pair);
        let [name, descriptor] = [name, descriptor].map(|index| self.utf8(index).unwrap_or_default());
        if self.rules.java_version < 11 {
            self.check_name(kind, name)?;
            if !self.version.since(7) {
                return self.check_descriptor(kind, name, descriptor);
            }
        }
        let is_blank = descriptor.is_empty() && self.rules.java_version <= 11;
        let fits = descriptor.starts_with(b"(") == (kind == NameKind::Method) && !is_blank;
        if fits { Ok(()) } else { self.illegal_descriptor(noun, name, descriptor) }
    }

    fn check_descriptor(&self, kind: NameKind, name: &[u8], descriptor: &[u8]) -> Outcome {
        if kind == NameKind::Field {
            return self.check_field_descriptor(name, descriptor);
        }
        self.check_method_descriptor(name, descriptor)?;
        if self.rules.java_version <= 17 { self.check_initializer(name, descriptor) } else { Ok(()) }
    }
}
