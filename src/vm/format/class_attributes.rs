//! The attributes of the class itself (JVMS 4.7).

use rustc_hash::FxHashMap;

use super::attributes::{Header, Owner, Seen};
use super::names::NameKind;
use super::{Checker, Outcome, is_array, require};
use crate::classfile::{Access, Constant, PoolIndex, Reader};

const BAD_TYPE: &str = " has bad constant type";
/// The attributes whose content is checked after all the others, in this order.
const POSTPONED: [&[u8]; 4] = [b"InnerClasses", b"NestMembers", b"Record", b"PermittedSubclasses"];

impl<'a> Checker<'a> {
    pub(super) fn check_class_attributes(&mut self) -> Outcome {
        let mut seen = Seen::default();
        let mut postponed: [Option<(Header, Reader)>; POSTPONED.len()] = Default::default();
        for _ in 0..self.r.u16()? {
            let header = self.header("Attribute name has bad constant pool index")?;
            if !self.is_class_attribute(header.name) {
                self.check_shared_attribute(Owner::Class, header, &mut seen)?;
                continue;
            }
            require!(self, header.name != b"SourceFile" || header.length == 2, "Wrong SourceFile attribute length");
            self.check_single(header, &mut seen)?;
            self.check_compatible(header.name, &seen)?;
            if let Some(position) = POSTPONED.iter().position(|&name| name == header.name) {
                postponed[position] = Some((header, self.r.clone()));
                self.skip(header)?;
            } else {
                self.check_content(header)?;
            }
        }
        let end = self.r.clone();
        for (header, content) in postponed.into_iter().flatten() {
            self.r = content;
            self.check_content(header)?;
        }
        self.r = end;
        let has_methods = seen.has(b"BootstrapMethods") || self.highest_bootstrap_index.is_none();
        require!(self, has_methods, "Missing BootstrapMethods attribute");
        Ok(())
    }

    fn is_class_attribute(&self, name: &[u8]) -> bool {
        match name {
            b"SourceFile" | b"InnerClasses" => true,
            b"SourceDebugExtension" => self.rules.java_version >= 11,
            b"EnclosingMethod" => self.version.since(5),
            b"BootstrapMethods" => self.version.since(7),
            b"NestHost" | b"NestMembers" => self.version.since(11),
            b"Record" => self.version.since(16),
            b"PermittedSubclasses" => self.version.since(17),
            _ => false,
        }
    }

    fn check_compatible(&self, name: &[u8], seen: &Seen) -> Outcome {
        self.in_class_file(match name {
            b"NestMembers" if seen.has(b"NestHost") => "Conflicting NestHost and NestMembers attributes",
            b"NestHost" if seen.has(b"NestMembers") => "Conflicting NestMembers and NestHost attributes",
            b"PermittedSubclasses" if self.file.flags.contains(Access::FINAL) => {
                let class = &self.class_name;
                return super::malformed(format_args!("PermittedSubclasses attribute in final class file {class}"));
            }
            _ => return Ok(()),
        })
    }

    fn check_content(&mut self, header: Header) -> Outcome {
        match header.name {
            b"SourceFile" => {
                self.next_text("Invalid SourceFile attribute at constant pool index", "")?;
            }
            b"EnclosingMethod" => self.check_enclosing_method(header)?,
            b"BootstrapMethods" => self.check_bootstrap_methods(header)?,
            b"InnerClasses" => {
                self.check_inner_classes()?;
                require!(self, self.is_at_end(header) || !self.version.since(5), "Wrong InnerClasses attribute length");
            }
            b"NestHost" => {
                require!(self, header.length == 2, "Wrong NestHost attribute length");
                let host = self.r.index()?;
                require!(self, self.class(host).is_some(), "Nest-host class_info_index {}{BAD_TYPE}", host.0);
            }
            b"NestMembers" => {
                self.check_class_list("Nest member class_info_index", BAD_TYPE)?;
                require!(self, self.is_at_end(header), "Wrong NestMembers attribute length");
            }
            b"PermittedSubclasses" => {
                self.check_class_list("Permitted subclass class_info_index", BAD_TYPE)?;
                require!(self, self.is_at_end(header), "Wrong PermittedSubclasses attribute length");
            }
            b"Record" => {
                (0..self.r.u16()?).try_for_each(|_| self.check_record_component())?;
                require!(self, self.is_at_end(header), "Record attribute has wrong length");
            }
            _ => self.skip(header)?,
        }
        Ok(())
    }

    fn check_enclosing_method(&mut self, Header { length, .. }: Header) -> Outcome {
        require!(self, length == 4 || self.rules.java_version < 11, "Wrong EnclosingMethod attribute length {length}");
        if length != 4 {
            self.ignored_length = Some((self.r.span_from(self.r.offset() - 4), 4));
        }
        let (class, method) = (self.r.index()?, self.r.index()?);
        require!(self, class.0 != 0, "Invalid class index in EnclosingMethod attribute");
        require!(
            self,
            self.class(class).is_some(),
            "Invalid or out-of-bounds class index in EnclosingMethod attribute"
        );
        let is_method = method.0 == 0 || matches!(self.file.pool.get(method), Some(Constant::NameAndType { .. }));
        require!(self, is_method, "Invalid or out-of-bounds method index in EnclosingMethod attribute");
        Ok(())
    }

    fn check_bootstrap_methods(&mut self, header: Header) -> Outcome {
        use Constant::*;
        require!(self, header.length >= 2, "Invalid BootstrapMethods attribute length {}", header.length);
        self.ensure(header.length as usize)?;
        let count = self.r.u16()?;
        require!(self, self.highest_bootstrap_index < Some(count), "Short length on BootstrapMethods");
        for _ in 0..count {
            let (handle, argument_count) = (self.r.index()?, self.r.u16()?);
            let is_handle = matches!(self.file.pool.get(handle), Some(MethodHandle { .. }));
            require!(self, is_handle, "bootstrap_method_index {}{BAD_TYPE}", handle.0);
            let fits = u64::from(self.r.offset()) + 2 * u64::from(argument_count) <= header.end;
            require!(self, fits, "Invalid BootstrapMethods num_bootstrap_methods or num_bootstrap_arguments value");
            for _ in 0..argument_count {
                let argument = self.r.index()?;
                let is_loadable = self.file.pool.get(argument).is_some_and(|constant| {
                    matches!(constant, Integer(_) | Float(_) | Long(_) | Double(_) | Class(_) | String(_))
                        || matches!(constant, MethodHandle { .. } | MethodType(_) | Dynamic { .. })
                });
                require!(self, is_loadable, "argument_index {}{BAD_TYPE}", argument.0);
            }
        }
        require!(self, self.is_at_end(header), "Bad length on BootstrapMethods");
        Ok(())
    }

    fn check_inner_classes(&mut self) -> Outcome {
        let mut rows: Vec<(PoolIndex, _)> = Vec::new();
        for _ in 0..self.rows(8)? {
            let (inner, outer, name, flags) = (self.r.index()?, self.r.index()?, self.r.index()?, self.r.u16()?);
            require!(self, self.class(inner).is_some(), "inner_class_info_index {}{BAD_TYPE}", inner.0);
            require!(self, outer.0 == 0 || self.class(outer).is_some(), "outer_class_info_index {}{BAD_TYPE}", outer.0);
            require!(self, !self.class(outer).is_some_and(is_array), "Outer class is an array class");
            require!(self, name.0 == 0 || self.utf8(name).is_some(), "inner_name_index {}{BAD_TYPE}", name.0);
            require!(self, inner != outer, "Class is both outer and inner class");
            rows.push((inner, (outer, name, self.check_class_flags(Access::from_bits_retain(flags), true)?)));
        }
        // Of the rows for one class, only the first two of the earliest such class are compared. If they differ,
        // HotSpot ignores the attribute.
        let mut first_rows = FxHashMap::default();
        let repeats = rows.iter().enumerate().filter_map(|(row, (inner, _))| {
            let first = *first_rows.entry(inner).or_insert(row);
            (first != row).then_some((first, row))
        });
        let is_duplicate = repeats.min().is_some_and(|(first, second)| rows[first] == rows[second]);
        require!(self, !is_duplicate || !self.version.since(5), "Duplicate entry in InnerClasses attribute");
        Ok(())
    }

    fn check_record_component(&mut self) -> Outcome {
        self.ensure(6)?;
        let name = self.next_text("Invalid constant pool index", " for name in Record attribute")?;
        self.check_name(NameKind::Field, name)?;
        let descriptor = self.next_text("Invalid constant pool index", " for descriptor in Record attribute")?;
        self.check_field_descriptor(name, descriptor)?;
        let mut seen = Seen::default();
        for _ in 0..self.r.u16()? {
            let header = self.header("Invalid Record attribute name index")?;
            self.check_shared_attribute(Owner::Component, header, &mut seen)?;
        }
        Ok(())
    }
}
