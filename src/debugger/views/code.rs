//! A method's bytecode, and the live constant pool that it refers to.

use crate::classfile::Constant;
use crate::debugger::{Link, Listing, Moment, Row, Session, Tone};
use crate::explorer::disassemble;
use crate::findings::code;
use crate::report::words;
use crate::vm::event::Site;
use crate::vm::ids::ClassId;
use crate::vm::linking::Entry;

impl Session {
    pub fn bytecode(&self, site: Site) -> Listing<'_> {
        let file = &self.vm.owner(site.method).file;
        let instructions = Vec::from_iter(code::instructions(&self.vm, site.method));
        let current = instructions.iter().position(|instruction| instruction.offset == u32::from(site.offset));
        Listing::of(instructions, |instruction| {
            let line = disassemble::instruction(file, instruction);
            Row::of(Tone::Faint, format!("{:>4} ", line.offset))
                .and(Tone::Keyword, format!("{:<13} ", line.mnemonic))
                .and(if line.brief.is_empty() { Tone::Value } else { Tone::Faint }, line.operands)
                .and(Tone::Plain, format!(" {}", line.brief))
        })
        .at(current)
        .or("It is a native method.")
    }

    /// The entries that can be resolved. The current one is that which the frame's instruction names.
    pub fn pool(&self, class: ClassId) -> Listing<'_> {
        use Constant::*;
        let (vm, file) = (&self.vm, &self.vm.classes[class].file);
        let entries = Vec::from_iter(file.pool.entries().filter_map(|(index, constant)| {
            let kind = match constant {
                Class(_) => "class",
                Field { .. } => "field",
                Method { .. } | InterfaceMethod { .. } => "method",
                String(_) => "string",
                MethodHandle { .. } => "handle",
                MethodType(_) => "type",
                Dynamic { .. } => "condy",
                InvokeDynamic { .. } => "indy",
                _ => return None,
            };
            Some((index, kind))
        }));
        let site = self.java_frame().map(|(_, site)| site).filter(|site| vm.methods[site.method].class == class);
        let used = site.and_then(|site| code::instruction_at(vm, site)?.operation.pool_index());
        let current = entries.iter().position(|(index, _)| Some(*index) == used);
        Listing::of(entries, move |&(index, kind)| {
            let entry = vm.entry(class, index);
            let target = match entry {
                Entry::Class(id) => Some(id),
                Entry::Field(id) => Some(vm.fields[id].class),
                Entry::Method(id) => Some(vm.methods[id].class),
                _ => None,
            };
            let (sign, tone, outcome) = match (entry, target) {
                (_, Some(id)) => {
                    // A member may be declared further up than the entry says.
                    let named = file.pool.member(index).ok().filter(|member| {
                        file.pool.class_name(member.class).is_ok_and(|named| named != *vm.classes[id].name)
                    });
                    let owner = named.map_or_default(|_| format!("{} of ", words::class(vm, id)));
                    ("✓", Tone::Done, format!("→ {owner}{}", words::loader(vm, vm.classes[id].loader)))
                }
                (Entry::Unresolved, _) if kind == "indy" => (" ", Tone::Faint, "linked at each call site".to_owned()),
                (Entry::Unresolved, _) => ("·", Tone::Faint, "unresolved".to_owned()),
                (Entry::Failed(error), _) => ("✗", Tone::Failed, words::class(vm, vm.class_of(error))),
                _ => ("✓", Tone::Done, "resolved".to_owned()),
            };
            let brief = disassemble::constant(file, index).map_or_default(|constant| constant.brief);
            let row = Row::of(tone, sign)
                .and(Tone::Faint, format!("{:>5} {kind:<6} ", index.to_string()))
                .and(if entry == Entry::Unresolved { Tone::Faint } else { Tone::Plain }, brief)
                .and(tone, format!("  {outcome}"));
            let row = target.into_iter().map(Link::Class).fold(row, Row::to);
            match vm.resolutions(class).find(|it| it.index == index) {
                Some(when) => row
                    .and(Tone::Faint, format!("  after event {}", when.seq))
                    .happening(Moment::of_resolution(class, when), None),
                None => row,
            }
        })
        .at(current)
    }
}
