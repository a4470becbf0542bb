//! A class as JDK 25's `javap` prints it. `docs/inspect.md` lists where we differ on purpose.
//!
//! A part that damage has cut short is left out.

mod annotations;
mod attributes;
mod code;
mod module;
mod page;

use std::borrow::Cow;
use std::io::{self, Write};

use sha2::{Digest, Sha256};

use self::page::Page;
use super::declaration;
use super::disassemble::{self, Constants};
use super::flags::Flagged;
use super::signature::Bounds;
use super::text::{self, Spelling};
use super::tree::{Node, Tree, Value};
use crate::classfile::{Access, Constant, PoolIndex, mutf8};

/// javap's options.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Options {
    pub verbose: bool,
    pub code: bool,
    pub lines: bool,
    pub descriptors: bool,
    pub constants: bool,
    pub sysinfo: bool,
    pub members: Visibility,
}

/// The most private of the members that are shown.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    Public,
    Protected,
    #[default]
    Package,
    Private,
}

/// `place` is where the file is, for the header.
pub fn write(out: &mut dyn Write, tree: &Tree, place: &str, options: Options) -> io::Result<()> {
    let mut page = Page::new(Constants { file: &tree.file, spelling: Spelling::Javap }, out);
    class(&mut page, tree, place, options);
    page.finish()
}

fn class(page: &mut Page, tree: &Tree, place: &str, options: Options) {
    let root = tree.root();
    if options.verbose || options.sysinfo {
        page.put("Classfile ").name(place).end();
        page.put("  size ").number(tree.bytes().len() as u32).put(" bytes").end();
        page.put("  SHA-256 checksum ").put(&checksum(tree.bytes())).end();
    }
    if let Some([name]) = root.attribute("SourceFile").and_then(Node::parts) {
        let indent = if options.verbose || options.sysinfo { "  " } else { "" };
        page.put(indent).put("Compiled from \"").name(&name.text()).put("\"").end();
    }
    root.child("access_flags").into_iter().for_each(|flags| complain(page, flags));
    page.name(&declaration::class(tree, options.bounds()));
    if options.verbose {
        page.end();
        page.indented(|page| header(page, root));
        pool(page, root);
        page.put("{").end();
    } else {
        page.put(" {").end();
    }
    page.indented(|page| {
        if let Some(module) = root.attribute("Module").filter(|_| !options.verbose) {
            module::directives(page, module);
        }
        members(page, tree, options);
    });
    page.put("}").end();
    if options.verbose {
        attributes::all(page, root, options);
    }
}

impl Options {
    fn bounds(self) -> Bounds {
        if self.verbose { Bounds::All } else { Bounds::Telling }
    }
}

impl Visibility {
    fn of(flags: u16) -> Visibility {
        let flags = Access::from_bits_retain(flags);
        match () {
            () if flags.contains(Access::PUBLIC) => Visibility::Public,
            () if flags.contains(Access::PROTECTED) => Visibility::Protected,
            () if flags.contains(Access::PRIVATE) => Visibility::Private,
            () => Visibility::Package,
        }
    }
}

fn checksum(bytes: &[u8]) -> String {
    lower_hex(&Sha256::digest(bytes))
}

fn lower_hex(bytes: &[u8]) -> String {
    text::hex(bytes).replace(' ', "").to_ascii_lowercase()
}

fn header(page: &mut Page, root: Node) {
    for node in root.children() {
        match node.name() {
            "minor_version" => page.put("minor version: ").number(node.number()).end(),
            "major_version" => page.put("major version: ").number(node.number()).end(),
            "access_flags" => flags(page, node),
            "super_class" if node.reference().is_none() => page.put("super_class: #0").end(),
            name @ ("this_class" | "super_class") => {
                page.put(name).put(": ").index(node.index()).comment().name(&node.text()).end()
            }
            _ => {}
        }
    }
    let lists = ["interfaces", "fields", "methods", "attributes"].into_iter().filter_map(|name| root.child(name));
    page.each(lists, ", ", |page, list| _ = page.put(list.name()).put(": ").number(list.number_of("count"))).end();
}

fn flags(page: &mut Page, node: Node) {
    let Value::Flags(flags, of) = node.value() else { return };
    let defined = of.defined_in(node.tree.file.major_version, flags);
    let others = (0..16).rev().map(|bit| flags & !defined & 1 << bit).filter(|&bit| bit != 0 && of == Flagged::Class);
    let names = of.names(defined).map(Cow::from).chain(others.map(|bit| format!("{bit:#x}").into()));
    complain(page, node);
    page.format(format_args!("flags: ({flags:#06x}) ")).each(names, ", ", |page, name| _ = page.put(&name)).end();
}

/// The JVM ignores bits that mean nothing, and scalac and the JDK itself set some. javap says so in the listing.
fn complain(page: &mut Page, node: Node) {
    let (Value::Flags(flags, of), major) = (node.value(), node.tree.file.major_version) else { return };
    let location = match of {
        _ if of.defined_in(major, flags) == flags => return,
        Flagged::Class => "CLASS",
        Flagged::InnerClass => "INNER_CLASS",
        Flagged::Field => "FIELD",
        _ => "METHOD",
    };
    let (bits, release) = (flags & !of.defined_in(major, flags), major.saturating_sub(44));
    let indent = std::mem::take(&mut page.indent);
    page.format(format_args!("Error: Access Flags: Unmatched bit position {bits:#x} for location {location} "));
    page.format(format_args!("for class file format RELEASE_{release}")).end();
    page.indent = indent;
}

fn pool(page: &mut Page, root: Node) {
    let pool = &root.tree.file.pool;
    let digits = |number: usize| number.checked_ilog10().unwrap_or(0) as usize + 1;
    page.put("Constant pool:").block(pool.entries(), |page, (index, constant)| {
        let tag = match constant {
            Constant::Module(_) | Constant::Package(_) => "Unknown",
            _ => disassemble::tag_names(constant).0,
        };
        page.left(digits(pool.count()) - digits(index.0.into()), |_| {}).index(index).put(" = ");
        page.left(19, |out| out.push_str(tag)).with(|out| disassemble::write_references(out, constant));
        match constant {
            Constant::Utf8(_) | Constant::Integer(_) | Constant::Float(_) | Constant::Long(_) | Constant::Double(_) => {
            }
            Constant::MethodType(_) => _ = page.comment().put(" "),
            _ => _ = page.comment(),
        }
        page.value(index).end();
    });
}

fn members(page: &mut Page, tree: &Tree, options: Options) {
    let mut wants_gap = false;
    for member in tree.members() {
        let Some([access, _, descriptor]) = member.parts() else { continue };
        let is_method = member.name() == "method";
        if Visibility::of(access.number() as u16) > options.members {
            continue;
        }
        complain(page, access);
        if wants_gap {
            page.end();
        }
        page.name(&declaration::member(member, options.bounds()));
        if let Some([value]) = member.attribute("ConstantValue").filter(|_| options.constants).and_then(Node::parts) {
            constant(page.put(" = "), &descriptor.text(), value.index());
        }
        page.put(";").end();
        page.indented(|page| {
            if options.descriptors || options.verbose {
                page.put("descriptor: ").name(&descriptor.text()).end();
            }
            if options.verbose {
                flags(page, access);
                attributes::all(page, member, options);
            } else if let Some(code) = member.attribute("Code").filter(|_| options.code) {
                code::write(page, code, options);
            }
        });
        // A field has its empty line even if it is the last member.
        let is_long = options.verbose || options.code || options.lines;
        wants_gap = is_method && (is_long || options.descriptors);
        if is_long && !is_method {
            page.end();
        }
    }
}

/// A field's value as a literal, in ASCII.
fn constant(page: &mut Page, descriptor: &str, index: PoolIndex) {
    let pool = &page.constants.file.pool;
    let mut quoted = |quote: u8, units: &mut dyn Iterator<Item = u16>| {
        page.with(|out| {
            out.push(quote.into());
            for unit in units {
                match u8::try_from(unit) {
                    Ok(byte) if byte == quote || byte == b'\\' => out.extend(['\\', byte.into()]),
                    Ok(byte @ b' '..=b'~') => out.push(byte.into()),
                    _ => text::escape(out, unit),
                }
            }
            out.push(quote.into());
        });
    };
    match (descriptor, pool.get(index)) {
        ("C", Some(Constant::Integer(value))) => quoted(b'\'', &mut std::iter::once(value as u16)),
        (_, Some(Constant::String(text))) => quoted(b'"', &mut mutf8::units(pool.text(text).unwrap_or_default())),
        ("Z", Some(Constant::Integer(value))) => _ = page.put(if value == 1 { "true" } else { "false" }),
        _ => _ = page.value(index),
    }
}
