//! Format checking (JVMS 4.8): all that can be held against a class file without looking at another class.
//!
//! A file may have many defects, and programs see only the first. So the checks follow the file from front to back as
//! HotSpot's parser does, which reads the content of a known attribute before it believes the attribute's length.

mod attributes;
mod class_attributes;
mod code;
mod flags;
mod members;
mod names;
mod pool;

use std::fmt::Display;

use bytes::Bytes;
use rustc_hash::FxHashSet;

pub use self::flags::{FIELD_BITS, method_flags};
use crate::classfile::{Access, ClassFile, Constant, Defect, Error, PoolIndex, Reader, Span, mutf8};

pub const CLASS_FORMAT_ERROR: &str = "java/lang/ClassFormatError";
pub const VERIFY_ERROR: &str = "java/lang/VerifyError";
pub const UNSUPPORTED_VERSION: &str = "java/lang/UnsupportedClassVersionError";
pub const NO_CLASS_DEFINITION: &str = "java/lang/NoClassDefFoundError";

const OBJECT: &[u8] = b"java/lang/Object";
const PREVIEW_MINOR_VERSION: u16 = 65535;

/// The error that a program gets for a class file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rejection {
    /// The error's class, in internal form.
    pub error: &'static str,
    /// What HotSpot's `getMessage()` gives.
    pub message: String,
}

/// A file that fails the checks.
#[derive(Debug)]
pub struct Malformed {
    pub rejection: Rejection,
    /// As much as could be parsed. Its interfaces are those that HotSpot loads before it meets the defect.
    pub file: ClassFile,
}

#[derive(Debug, Clone, Copy)]
pub struct Rules {
    pub java_version: u32,
    pub enable_preview: bool,
    /// False for the bootstrap loader's classes and under `-noverify`, where the content of attributes and the form of
    /// names are taken on trust.
    pub strict: bool,
}

/// Parses a class file and checks its format.
///
/// Whatever the rules, success means that the pool yields the names of the class, its superclass (none for `Object`
/// only) and its interfaces, and each member's name and descriptor.
pub fn parse(bytes: Bytes, expected_name: Option<&str>, rules: Rules) -> Result<ClassFile, Box<Malformed>> {
    parse_with(bytes, expected_name, rules, rules.strict)
}

/// As [`parse`], for the platform (or extension) loader, whose classes HotSpot lets give classes, fields and methods any
/// names. The application loader has no such privilege.
pub fn parse_trusted(bytes: Bytes, expected_name: Option<&str>, rules: Rules) -> Result<ClassFile, Box<Malformed>> {
    parse_with(bytes, expected_name, rules, false)
}

fn parse_with(bytes: Bytes, name: Option<&str>, rules: Rules, checks_names: bool) -> Result<ClassFile, Box<Malformed>> {
    let (mut file, error) = ClassFile::parse_partly(bytes);
    file.has_short_code_sizes &= rules.java_version < 14;
    let mut checker = Checker {
        file: &file,
        rules,
        checks_names,
        version: Version(file.major_version),
        class_name: name.unwrap_or("<Unknown>").into(),
        r: Reader::new(&file.bytes),
        ignored_length: None,
        highest_bootstrap_index: None,
        interfaces: Vec::new(),
    };
    let mut outcome = checker.check(name, error);
    if let (Ok(()), Some((place, length))) = (&outcome, checker.ignored_length) {
        let mut repaired = file.bytes.to_vec();
        repaired[place.range()].copy_from_slice(&length.to_be_bytes());
        return parse_with(repaired.into(), name, rules, checks_names);
    }
    outcome = outcome.and_then(|()| error.map_or(Ok(()), |error| checker.structural(error)));
    let Err(rejection) = outcome else { return Ok(file) };
    file.interfaces = checker.interfaces;
    Err(Box::new(Malformed { rejection: *rejection, file }))
}

type Outcome<T = ()> = Result<T, Box<Rejection>>;

/// The checker's own reads fail only at the end of the file.
impl From<Error> for Box<Rejection> {
    fn from(_: Error) -> Box<Rejection> {
        Box::new(Rejection { error: CLASS_FORMAT_ERROR, message: "Truncated class file".into() })
    }
}

/// A class file's major version.
#[derive(Clone, Copy)]
struct Version(u16);

impl Version {
    /// Whether the file is for this Java release or a later one.
    fn since(self, release: u32) -> bool {
        u32::from(self.0) >= release + 44
    }
}

struct Checker<'a> {
    /// As much as could be parsed.
    file: &'a ClassFile,
    rules: Rules,
    checks_names: bool,
    version: Version,
    /// For messages: the name asked for, until the file has given its own.
    class_name: std::borrow::Cow<'a, str>,
    r: Reader<'a>,
    /// Where an attribute's length is wrong and HotSpot does not mind, and what our parser needs it to be.
    ignored_length: Option<(Span, u32)>,
    highest_bootstrap_index: Option<u16>,
    /// Those that have passed.
    interfaces: Vec<PoolIndex>,
}

/// Fails with a `ClassFormatError` whose message goes on "in class file" and the class's name.
macro_rules! require {
    ($checker:expr, $condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return $checker.in_class_file(format_args!($($message)+));
        }
    };
}
use require;

impl<'a> Checker<'a> {
    fn check(&mut self, expected_name: Option<&str>, parse_error: Option<Error>) -> Outcome {
        self.r.skip(8)?;
        if let Some(error @ Error { defect: Defect::BadMagic(_), .. }) = parse_error {
            return self.structural(error);
        }
        self.check_version()?;
        let module_tag = self.check_pool()?;
        let (flags, this_class, super_class) = (self.r.u16()?, self.r.index()?, self.r.index()?);
        let interface_count = self.r.u16()?;
        self.check_class_flags(Access::from_bits_retain(flags), false)?;
        if let Some(tag) = module_tag {
            return self.unknown_tag(tag);
        }
        let name = self.check_own_name(this_class, expected_name)?;
        let superclass = self.class(super_class);
        let is_root = super_class.0 == 0 && name == OBJECT;
        require!(self, superclass.is_some() || is_root, "Invalid superclass index {}", super_class.0);
        require!(self, !superclass.is_some_and(is_array), "Bad superclass name");
        self.check_interfaces(interface_count)?;
        if self.rules.strict {
            self.check_fields()?;
            self.check_methods()?;
            self.check_class_attributes()?;
            if !self.r.is_empty() {
                return self.structural(self.r.error(Defect::ExtraBytes));
            }
        } else {
            self.check_member_names()?;
        }
        require!(self, name != OBJECT || interface_count == 0, "java.lang.Object cannot implement an interface");
        let extends_object = superclass.is_none_or(|superclass| superclass == OBJECT);
        require!(self, extends_object || !self.is_interface(), "Interfaces must have java.lang.Object as superclass");
        Ok(())
    }

    fn check_version(&self) -> Outcome {
        let (name, major, minor) = (&self.class_name, self.file.major_version, self.file.minor_version);
        let (java, newest) = (self.rules.java_version, self.rules.java_version + 44);
        let too_new = u32::from(major) > newest;
        let recognizes =
            format_args!("this version of the Java Runtime only recognizes class file versions up to {newest}.0");
        let version = format_args!("(class file version {major}.{minor})");
        let has_previews = self.version.since(12) || (java == 11 && major == 55);
        let message = if major == 45 {
            return Ok(());
        } else if too_new && !(java == 11 && minor == PREVIEW_MINOR_VERSION)
            || java < 11 && (major < 45 || major == 52 && minor > 0)
        {
            format!("{name} has been compiled by a more recent version of the Java Runtime {version}, {recognizes}")
        } else if minor == PREVIEW_MINOR_VERSION && (has_previews || java == 11) {
            if u32::from(major) != newest {
                format!(
                    "{name} {version} was compiled with preview features that are unsupported. This version of the Java \
                     Runtime only recognizes preview features for class file version {newest}.{minor}"
                )
            } else if !self.rules.enable_preview {
                format!("Preview features are not enabled for {name} {version}. Try running with '--enable-preview'")
            } else {
                return Ok(());
            }
        } else if major < 45 {
            format!("{name} {version} was compiled with an invalid major version")
        } else if minor != 0 && (has_previews || java == 11) {
            format!("{name} {version} was compiled with an invalid non-zero minor version")
        } else {
            return Ok(());
        };
        reject(UNSUPPORTED_VERSION, message)
    }

    fn check_own_name(&mut self, index: PoolIndex, expected: Option<&str>) -> Outcome<&'a [u8]> {
        let Some(bytes) = self.class(index) else {
            return self.in_class_file(format_args!("Invalid this class index {} in constant pool", index.0));
        };
        let name = mutf8::to_name(bytes);
        if self.rules.java_version <= 11 {
            self.class_name = name.clone();
        }
        require!(self, !is_array(bytes), "Bad class name");
        if let Some(expected) = expected.filter(|&expected| expected != name) {
            let (first, second) =
                if matches!(self.rules.java_version, 9..=11) { (&*name, expected) } else { (expected, &*name) };
            return reject(NO_CLASS_DEFINITION, format_args!("{first} (wrong name: {second})"));
        }
        self.class_name = name;
        Ok(bytes)
    }

    fn check_interfaces(&mut self, count: u16) -> Outcome {
        let mut names = Vec::new();
        for _ in 0..count {
            let index = self.r.index()?;
            let name = self.class(index);
            require!(self, name.is_some(), "Interface name has bad constant pool index {}", index.0);
            require!(self, !name.is_some_and(is_array), "Bad interface name");
            names.extend(name.filter(|_| self.rules.strict));
            self.interfaces.push(index);
        }
        match first_repeat(names) {
            Some(name) => self.in_class_file(format_args!("Duplicate interface name \"{}\"", mutf8::to_name(name))),
            None => Ok(()),
        }
    }

    /// A defect that stopped the parser.
    fn structural<T>(&self, error: Error) -> Outcome<T> {
        match error.defect {
            Defect::BadMagic(magic) => self.in_class_file(format_args!("Incompatible magic value {magic}")),
            Defect::UnknownTag(tag) => self.unknown_tag(tag),
            Defect::ExtraBytes => malformed(format_args!("Extra bytes at the end of class file {}", self.class_name)),
            _ => Err(error.into()),
        }
    }

    fn unknown_tag<T>(&self, tag: u8) -> Outcome<T> {
        self.in_class_file(format_args!("Unknown constant tag {tag}"))
    }

    #[cold]
    fn in_class_file<T>(&self, defect: impl Display) -> Outcome<T> {
        malformed(format_args!("{defect} in class file {}", self.class_name))
    }

    fn is_interface(&self) -> bool {
        self.file.flags.contains(Access::INTERFACE)
    }

    #[inline]
    fn utf8(&self, index: PoolIndex) -> Option<&'a [u8]> {
        self.file.pool.text(index)
    }

    /// The name in a `Class` entry.
    #[inline]
    fn class(&self, index: PoolIndex) -> Option<&'a [u8]> {
        if let Constant::Class(name) = self.file.pool.get(index)? { self.utf8(name) } else { None }
    }

    /// The text of a `Utf8` entry. The complaint about any other has the index between its two parts.
    #[inline]
    fn text(&self, index: PoolIndex, before: &str, after: &str) -> Outcome<&'a [u8]> {
        self.utf8(index).map_or_else(|| self.in_class_file(format_args!("{before} {}{after}", index.0)), Ok)
    }

    /// As [`Checker::text`], for the index that comes next in the file.
    #[inline]
    fn next_text(&mut self, before: &str, after: &str) -> Outcome<&'a [u8]> {
        let index = self.r.index()?;
        self.text(index, before, after)
    }
}

fn is_array(class_name: &[u8]) -> bool {
    class_name.starts_with(b"[")
}

fn first_repeat<T: Copy + Eq + std::hash::Hash>(items: Vec<T>) -> Option<T> {
    if items.len() < 2 {
        return None;
    }
    let mut seen = FxHashSet::with_capacity_and_hasher(items.len(), Default::default());
    items.into_iter().find(|&item| !seen.insert(item))
}

fn malformed<T>(message: impl Display) -> Outcome<T> {
    reject(CLASS_FORMAT_ERROR, message)
}

#[cold]
fn reject<T>(error: &'static str, message: impl Display) -> Outcome<T> {
    Err(Box::new(Rejection { error, message: message.to_string() }))
}
