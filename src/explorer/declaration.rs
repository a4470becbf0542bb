//! A class's or a member's first line, as Java source and `javap` would have it. It is not yet safe to show.

use std::borrow::Cow;

use super::disassemble::Constants;
use super::flags::Flagged;
use super::signature::{self, Bounds, ClassSignature, MethodSignature};
use super::text::{Spelling, written};
use super::tree::{Node, Tree};
use crate::classfile::{Access, Constant, descriptor};

const OBJECT: &str = "java.lang.Object";

pub fn class(tree: &Tree, bounds: Bounds) -> String {
    let (root, flags) = (tree.root(), tree.file.flags);
    if let Some([name, flags, version]) = root.attribute("Module").and_then(Node::parts) {
        let version = version.reference().map_or_default(|_| format!("@{}", version.text()));
        return format!("{}module {}{version}", modifiers(flags, Flagged::Module), module_part(name));
    }
    let is_interface = flags.contains(Access::INTERFACE);
    let mut text = root.child("access_flags").map_or_default(|flags| modifiers(flags, Flagged::Class));
    text += if is_interface { "interface " } else { "class " };
    text += &root.text_of("this_class").replace('/', ".");
    let (generic, plain) = (signature_of(root).and_then(|it| signature::class(&it, bounds)), || ClassSignature {
        superclass: root.child("super_class").filter(|it| it.reference().is_some()).map_or(OBJECT.to_owned(), dotted),
        interfaces: root.rows("interfaces").map(dotted).collect(),
        ..ClassSignature::default()
    });
    let (shows_object, separator) = if generic.is_some() { (bounds == Bounds::All, ", ") } else { (false, ",") };
    let ClassSignature { type_parameters, superclass, interfaces } = generic.unwrap_or_else(plain);
    text += &type_parameters;
    if !is_interface && (shows_object || superclass != OBJECT) {
        text.extend([" extends ", &superclass]);
    }
    if !interfaces.is_empty() {
        text.extend([if is_interface { " extends " } else { " implements " }, &interfaces.join(separator)]);
    }
    text
}

/// Of a field, a method or a record's component.
pub fn member(member: Node, bounds: Bounds) -> String {
    if member.name() == "method" {
        return method(member, bounds);
    }
    let generic = signature_of(member).and_then(|it| signature::field(&it));
    let of_type = generic.unwrap_or_else(|| descriptor::source_form(&member.text_of("descriptor_index")));
    let modifiers = member.child("access_flags").map_or_default(|flags| modifiers(flags, Flagged::Field));
    [&modifiers, &*of_type, " ", &member.text_of("name_index")].concat()
}

fn method(method: Node, bounds: Bounds) -> String {
    let Some([access, name, descriptor]) = method.parts() else { return String::new() };
    let (flags, name, file) = (Access::from_bits_retain(access.number() as u16), name.text(), &method.tree.file);
    let mut text = modifiers(access, Flagged::Method);
    if name == "<clinit>" {
        return text + "{}";
    }
    if file.flags.contains(Access::INTERFACE) && !flags.intersects(Access::ABSTRACT | Access::STATIC | Access::PRIVATE)
    {
        text += "default ";
    }
    let generic = signature_of(method).and_then(|it| signature::method(&it, bounds));
    let MethodSignature { type_parameters, parameters, result, mut throws } =
        generic.unwrap_or_else(|| MethodSignature::of_descriptor(&descriptor.text()));
    if !type_parameters.is_empty() {
        text.extend([&type_parameters, " "]);
    }
    match &*name {
        "<init>" => text += &method.tree.root().text_of("this_class").replace('/', "."),
        _ => text.extend([&result, " ", &name]),
    }
    let mut parameters = parameters.join(", ");
    if let Some(last) = parameters.rfind("[]").filter(|_| flags.contains(Access::VARARGS)) {
        parameters.replace_range(last..last + 2, "...");
    }
    text.extend(["(", &parameters, ")"]);
    if method.attribute("Exceptions").is_some() {
        if throws.is_empty() {
            throws.extend(method.table("Exceptions").map(dotted));
        }
        text.extend([" throws ", &throws.join(", ")]);
    }
    text
}

/// The name of the module, package or class that an index of a module's attribute leads to.
pub fn module_part(index: Node) -> String {
    let constants = Constants { file: &index.tree.file, spelling: Spelling::Javap };
    match index.tree.file.pool.get(index.index()) {
        Some(Constant::Module(name) | Constant::Package(name) | Constant::Class(name)) => {
            written(|out| constants.text(out, name, Spelling::plain)).replace('/', ".")
        }
        _ => index.index().to_string(),
    }
}

fn signature_of(owner: Node<'_>) -> Option<Cow<'_, str>> {
    owner.attribute("Signature")?.parts().map(|[signature]| signature.text())
}

fn modifiers(flags: Node, of: Flagged) -> String {
    of.keywords(of.defined_in(flags.tree.file.major_version, flags.number() as u16))
        .flat_map(|word| [word, " "])
        .collect()
}

fn dotted(class: Node) -> String {
    class.text().replace('/', ".")
}
