//! Which access flags go together (JVMS 4.1, 4.5 and 4.6).

use super::{Checker, NO_CLASS_DEFINITION, Outcome, Version, malformed, reject};
use crate::classfile::mutf8::to_name;
use crate::classfile::{Access, ClassFile, Member};

const VISIBILITY: Access = Access::PUBLIC.union(Access::PRIVATE).union(Access::PROTECTED);
/// The bits that have a meaning in each place. The others are ignored.
const CLASS_BITS: Access = Access::from_bits_retain(0x7631);
const INNER_CLASS_BITS: Access = CLASS_BITS.union(VISIBILITY).union(Access::STATIC);
pub const FIELD_BITS: Access = Access::from_bits_retain(0x50DF);
const METHOD_BITS: Access = Access::from_bits_retain(0x1DFF);

/// A method's flags as the VM takes them: most of a class initialiser's are ignored, and an old one is always static.
pub fn method_flags(file: &ClassFile, method: &Member) -> Access {
    effective_flags(Version(file.major_version), file.pool.utf8_bytes(method.name).unwrap_or_default(), method.flags)
}

fn effective_flags(version: Version, name: &[u8], flags: Access) -> Access {
    match name {
        b"<clinit>" if !version.since(7) => Access::STATIC,
        b"<clinit>" if flags.contains(Access::STATIC) => flags & (Access::STATIC | Access::STRICT),
        _ => flags & METHOD_BITS,
    }
}

fn has_one_visibility(flags: Access) -> bool {
    (flags & VISIBILITY).bits().count_ones() <= 1
}

impl Checker<'_> {
    /// Gives the flags that count.
    pub(super) fn check_class_flags(&self, written: Access, is_inner: bool) -> Outcome<Access> {
        let class = &self.class_name;
        if self.version.since(9) && written.contains(Access::MODULE) {
            let message = format_args!("{class} is not a class because access_flag ACC_MODULE is set");
            return reject(NO_CLASS_DEFINITION, message);
        }
        let mut flags = written & if is_inner { INNER_CLASS_BITS } else { CLASS_BITS };
        let is_legal = if flags.contains(Access::INTERFACE) {
            flags |= self.unless_since(6, Access::ABSTRACT);
            flags.contains(Access::ABSTRACT)
                && !flags.intersects(Access::FINAL | self.since(5, Access::SUPER | Access::ENUM))
        } else {
            !flags.contains(Access::ABSTRACT | Access::FINAL) && !flags.intersects(self.since(5, Access::ANNOTATION))
        };
        if is_legal || !self.rules.strict {
            return Ok(flags);
        }
        malformed(format_args!("Illegal class modifiers in class {class}: 0x{flags:X}"))
    }

    pub(super) fn check_field_flags(&self, written: Access) -> Outcome {
        let flags = written & FIELD_BITS;
        let is_legal = if self.is_interface() {
            let optional = Access::SYNTHETIC | self.unless_since(5, Access::ENUM);
            flags - optional == Access::PUBLIC | Access::STATIC | Access::FINAL
        } else {
            has_one_visibility(flags) && !flags.contains(Access::FINAL | Access::VOLATILE)
        };
        if is_legal {
            return Ok(());
        }
        malformed(format_args!("Illegal field modifiers in class {}: 0x{flags:X}", self.class_name))
    }

    /// Gives the flags that count.
    pub(super) fn check_method_flags(&self, name: &[u8], written: Access) -> Outcome<Access> {
        let (flags, class) = (effective_flags(self.version, name, written), &self.class_name);
        let is_modern = self.rules.java_version >= 11;
        if name == b"<clinit>" && (flags.contains(Access::STATIC) || !is_modern) {
            Ok(flags)
        } else if name == b"<clinit>" {
            self.in_class_file("Method <clinit> is not static")
        } else if !self.are_legal_method_flags(name, flags) {
            malformed(format_args!("Method {} in class {class} has illegal modifiers: 0x{written:X}", to_name(name)))
        } else if name == b"<init>" && self.is_interface() && is_modern {
            malformed(format_args!("Interface cannot have a method named <init>, class file {class}"))
        } else {
            Ok(flags)
        }
    }

    fn are_legal_method_flags(&self, name: &[u8], flags: Access) -> bool {
        use Access as A;
        let strict = self.unless_since(17, A::STRICT);
        let not_with_abstract = A::FINAL | A::NATIVE | A::PRIVATE | A::STATIC | self.since(5, A::SYNCHRONIZED | strict);
        let abstract_fits = !flags.contains(A::ABSTRACT) || !flags.intersects(not_with_abstract);
        if !self.is_interface() {
            let not_on_constructor =
                A::STATIC | A::FINAL | A::SYNCHRONIZED | A::NATIVE | A::ABSTRACT | self.since(5, A::BRIDGE);
            if name == b"<init>" {
                !flags.intersects(not_on_constructor) && (has_one_visibility(flags) || self.rules.java_version < 11)
            } else {
                has_one_visibility(flags) && abstract_fits
            }
        } else if self.version.since(8) {
            flags.contains(A::PUBLIC) != flags.contains(A::PRIVATE)
                && !flags.intersects(A::NATIVE | A::PROTECTED | A::FINAL | A::SYNCHRONIZED)
                && abstract_fits
        } else {
            let hidden = if self.rules.java_version >= 11 { A::PRIVATE | A::PROTECTED } else { A::empty() };
            let forbidden = A::STATIC | A::FINAL | A::NATIVE | self.since(5, A::SYNCHRONIZED | A::STRICT | hidden);
            flags.contains(A::PUBLIC | A::ABSTRACT) && !flags.intersects(forbidden)
        }
    }

    /// The flags, if the file is for this release or a later one.
    fn since(&self, release: u32, flags: Access) -> Access {
        if self.version.since(release) { flags } else { Access::empty() }
    }

    fn unless_since(&self, release: u32, flags: Access) -> Access {
        flags - self.since(release, flags)
    }
}
