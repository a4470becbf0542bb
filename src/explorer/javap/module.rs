//! The attributes of `module-info.class`.

use super::page::Page;
use crate::explorer::declaration::module_part;
use crate::explorer::flags::Flagged;
use crate::explorer::tree::{Node, Value};

/// `first` is the attribute's first part.
pub fn attribute(page: &mut Page, attribute: Node, first: Node) {
    let line = |page: &mut Page, node: Node| page.reference(node.index()).end();
    match attribute.name() {
        "ModulePackages" => page.block(first.contents(), |page, package| {
            page.index(package.index()).comment().put(&module_part(package)).end();
        }),
        "ModuleMainClass" => page.index(first.index()).comment().put(&module_part(first)).end(),
        "ModuleTarget" => page.block([first], |page, platform| line(page.put("target_platform: "), platform)),
        "ModuleResolution" => page.block([first], |page, flags| {
            flag_names(page.format(format_args!("{:x}", flags.number())).comment(), flags).end();
        }),
        "ModuleHashes" => page.block([attribute], hashes),
        _ => page.block([attribute], module),
    }
}

fn hashes(page: &mut Page, attribute: Node) {
    let Some([algorithm, hashes]) = attribute.parts() else { return };
    page.put("algorithm: ").reference(algorithm.index()).end();
    page.number(hashes.number_of("count")).comment().put("hashes").end();
    for [module, length, hash] in hashes.contents().filter_map(Node::parts) {
        page.index(module.index()).comment().put(&module_part(module)).end();
        page.put("hash_length: ").number(length.number()).end();
        page.put("hash: [").put(&super::lower_hex(hash.bytes())).put("]").end();
    }
}

fn module(page: &mut Page, module: Node) {
    row(page, module);
    for list in module.contents().skip(3) {
        page.number(list.number_of("count")).comment().put(list.name()).block(list.contents(), row);
    }
}

/// A name, with its flags if it has any, and then a version or a list of other names.
fn row(page: &mut Page, row: Node) {
    let mut parts = row.contents().peekable();
    let name = parts.next().unwrap_or(row).index();
    let flags = parts.next_if(|part| matches!(part.value(), Value::Flags(..)));
    page.index(name);
    if let Some(flags) = flags {
        page.format(format_args!(",{:x}", flags.number()));
    }
    page.comment().value(name);
    if let Some(flags) = flags {
        flag_names(page, flags);
    }
    match parts.next() {
        Some(version) if version.is_leaf() => {
            page.end();
            page.reference(version.index()).end();
        }
        Some(list) if list.number_of("count") > 0 => {
            let word = if flags.is_some() { "to" } else { "with" };
            page.format(format_args!(" {word} ... {}", list.number_of("count"))).block(
                list.contents(),
                |page, other| {
                    page.index(other.index()).comment().put("... ").put(word).put(" ").value(other.index()).end();
                },
            );
        }
        _ => page.end(),
    }
}

fn flag_names<'p, 'a>(page: &'p mut Page<'a>, flags: Node) -> &'p mut Page<'a> {
    let Value::Flags(flags, of) = flags.value() else { return page };
    of.names(flags).fold(page, |page, name| page.put(" ").put(name))
}

/// As in `module-info.java`.
pub fn directives(page: &mut Page, module: Node) {
    for list in module.contents().skip(3) {
        for row in list.contents() {
            let name = row.contents().next().unwrap_or(row);
            let others = Vec::from_iter(row.contents().filter(|it| it.value() == Value::List).flat_map(Node::contents));
            let (start, word) = if list.name() == "provides" { ("  ", " with") } else { (" ", " to") };
            let modifiers = Vec::from_iter(Flagged::Requires.keywords(row.number_of("requires_flags") as u16));
            page.put(list.name()).put(start).words(modifiers.into_iter().rev()).put(&module_part(name));
            if others.is_empty() {
                page.put(";").end();
                continue;
            }
            page.put(word).block(others.iter().enumerate(), |page, (number, &other)| {
                page.put(&module_part(other)).put(if number + 1 == others.len() { ";" } else { "," }).end();
            });
        }
    }
}
