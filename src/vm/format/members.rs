//! Fields and methods (JVMS 4.5 and 4.6).

use super::attributes::{Header, Owner, Seen};
use super::code::Variables;
use super::names::NameKind;
use super::{Checker, Outcome, first_repeat, malformed, require};
use crate::classfile::mutf8::to_name;
use crate::classfile::{Access, Constant, PoolIndex};

const MOST_PARAMETER_SLOTS: u32 = 255;

impl<'a> Checker<'a> {
    /// All that is asked of the members of a class that is taken on trust.
    pub(super) fn check_member_names(&self) -> Outcome {
        for field in &self.file.fields {
            self.field_text(field.name, " for field name")?;
            self.field_text(field.descriptor, " for field signature")?;
        }
        for method in &self.file.methods {
            self.method_text(method.name, " for method name")?;
            self.method_text(method.descriptor, " for method signature")?;
        }
        Ok(())
    }

    fn field_text(&self, index: PoolIndex, role: &str) -> Outcome<&'a [u8]> {
        self.text(index, "Invalid constant pool index", role)
    }

    fn method_text(&self, index: PoolIndex, role: &str) -> Outcome<&'a [u8]> {
        self.text(index, "Illegal constant pool index", role)
    }

    pub(super) fn check_fields(&mut self) -> Outcome {
        self.check_members("field", Self::check_field)
    }

    pub(super) fn check_methods(&mut self) -> Outcome {
        self.check_members("method", Self::check_method)
    }

    /// `check` gets a member's flags, name and descriptor, reads its attributes, and gives the last two as text.
    fn check_members(
        &mut self,
        noun: &str,
        check: impl Fn(&mut Self, Access, PoolIndex, PoolIndex) -> Outcome<[&'a [u8]; 2]>,
    ) -> Outcome {
        let mut members = Vec::new();
        for _ in 0..self.r.u16()? {
            self.ensure(8)?;
            let (flags, name, descriptor) = (Access::from_bits_retain(self.r.u16()?), self.r.index()?, self.r.index()?);
            members.push(check(self, flags, name, descriptor)?);
        }
        let Some([name, descriptor]) = first_repeat(members).map(|member| member.map(to_name)) else { return Ok(()) };
        let descriptor = descriptor.replace('/', ".");
        self.in_class_file(format_args!("Duplicate {noun} name \"{name}\" with signature \"{descriptor}\""))
    }

    fn check_field(&mut self, flags: Access, name: PoolIndex, descriptor: PoolIndex) -> Outcome<[&'a [u8]; 2]> {
        self.check_field_flags(flags)?;
        let name = self.field_text(name, " for field name")?;
        self.check_name(NameKind::Field, name)?;
        let descriptor = self.field_text(descriptor, " for field signature")?;
        self.check_field_descriptor(name, descriptor)?;
        let mut seen = Seen::default();
        for _ in 0..self.r.u16()? {
            let header = self.header("Invalid field attribute index")?;
            if header.name == b"ConstantValue" && flags.contains(Access::STATIC) {
                require!(self, seen.insert(header.name), "Duplicate ConstantValue attribute");
                require!(self, header.length == 2, "Invalid ConstantValue field attribute length {}", header.length);
                self.check_constant_value(descriptor)?;
            } else {
                self.check_shared_attribute(Owner::Field, header, &mut seen)?;
            }
        }
        Ok([name, descriptor])
    }

    fn check_constant_value(&mut self, descriptor: &[u8]) -> Outcome {
        let index = self.r.index()?;
        let in_range = (1..self.file.pool.count()).contains(&usize::from(index.0));
        require!(self, in_range, "Bad initial value index {} in ConstantValue attribute", index.0);
        match (descriptor, self.file.pool.get(index)) {
            (b"J", Some(Constant::Long(_)))
            | (b"F", Some(Constant::Float(_)))
            | (b"D", Some(Constant::Double(_)))
            | (b"Z" | b"B" | b"C" | b"S" | b"I", Some(Constant::Integer(_)))
            | (b"Ljava/lang/String;", Some(Constant::String(_))) => Ok(()),
            ([b'L', ..], _) => self.in_class_file("Bad string initial value"),
            ([b'[', ..], _) => self.in_class_file(format_args!("Unable to set initial value {}", index.0)),
            _ => self.in_class_file("Inconsistent constant value type"),
        }
    }

    fn check_method(&mut self, flags: Access, name: PoolIndex, descriptor: PoolIndex) -> Outcome<[&'a [u8]; 2]> {
        let name = self.method_text(name, " for method name")?;
        self.check_name(NameKind::Method, name)?;
        let descriptor = self.method_text(descriptor, " for method signature")?;
        let flags = self.check_method_flags(name, flags)?;
        self.check_initializer(name, descriptor)?;
        let slots = self.check_method_descriptor(name, descriptor)? + u32::from(!flags.contains(Access::STATIC));
        require!(self, slots <= MOST_PARAMETER_SLOTS, "Too many arguments in method signature");
        let needs_code = !flags.intersects(Access::NATIVE | Access::ABSTRACT);
        let (mut seen, mut variables) = (Seen::default(), Variables::default());
        for _ in 0..self.r.u16()? {
            let header = self.header("Invalid method attribute name index")?;
            match header.name {
                b"Code" => {
                    require!(self, needs_code, "Code attribute in native or abstract methods");
                    self.check_single(header, &mut seen)?;
                    variables = self.check_code(header, slots)?;
                }
                b"Exceptions" => {
                    self.check_single(header, &mut seen)?;
                    self.check_class_list("Exception name has bad type at constant pool", "")?;
                    require!(self, self.is_at_end(header), "Exceptions attribute has wrong length");
                }
                b"MethodParameters" => self.check_method_parameters(header, &mut seen)?,
                _ => self.check_shared_attribute(Owner::Method, header, &mut seen)?,
            }
        }
        require!(
            self,
            !needs_code || seen.has(b"Code"),
            "Absent Code attribute in method that is not native or abstract"
        );
        self.check_variables_agree(variables)?;
        Ok([name, descriptor])
    }

    fn check_method_parameters(&mut self, header: Header<'a>, seen: &mut Seen<'a>) -> Outcome {
        self.check_single(header, seen)?;
        let (length, count) = (header.length, self.r.clone().u8()?);
        if length != u32::from(count) * 4 + 1 {
            return malformed(format_args!("Invalid MethodParameters method attribute length {length} in class file"));
        }
        self.skip(header)
    }
}
