//! `why`, for a class that has not been loaded or initialised: what the run and the class files show of the reason.

use super::indented;
use super::requests::is_first_asking;
use crate::classfile::instruction::{Instruction, InvokeKind, Operation};
use crate::classfile::{ClassFile, PoolIndex, Symbol};
use crate::debugger::{Link, Row, Session, Tone, counted, names};
use crate::explorer::disassemble;
use crate::findings::code;
use crate::report::words;
use crate::vm::class::State;
use crate::vm::event::{Detail, Event, Kinds, Phase, Site};
use crate::vm::ids::ClassId;
use crate::vm::init::Step;

/// Of the classes that name it.
const MOST_USERS: usize = 8;
const CLASS_RULE: &str = "Loading runs none of its code. \
                          That takes new, a use of its own static members, a subclass or reflection.";
const INTERFACE_RULE: &str = "An interface is initialised by a use of its own static members, \
                              and by a class only if it has default methods.";
const INLINING_RULE: &str = "javac inlines constants, so reading one triggers nothing.";

impl Session {
    pub(super) fn why_not_loaded(&self, name: Symbol) -> Vec<Row> {
        let mut rows = vec![Row::of(Tone::Class, words::dotted(&name)).and(Tone::Failed, " is not loaded")];
        rows.extend(self.later("loaded", |event| event.name == name && event.detail.kind() == Kinds::LOAD));
        let askings = Vec::from_iter(self.timeline.so_far().iter().filter(|it| it.name == name && is_first_asking(it)));
        let copies = self.copies(&name);
        if let Some(&first) = askings.first() {
            let journey = self.journey_from(first);
            let was_found = journey.events.iter().any(|event| match event.detail {
                Detail::Request { answer: Some(answer), .. } => self.vm.events.places(answer).iter().any(|it| it.found),
                _ => false,
            });
            let outcome = match journey.answer() {
                None => "A loader is looking for it now".to_owned(),
                Some(_) if was_found => "Its file was found, but no class could be made of it".to_owned(),
                Some(_) => format!("No loader found it, in {}", counted(askings.len(), "attempt")),
            };
            let row = Row::of(Tone::Plain, format!("{outcome}; `which` lists the places searched."));
            rows.push(indented(row).to(Link::Event(Box::new(*journey.answer().unwrap_or(first)))));
            rows.extend([Row::default(), Row::of(Tone::Strong, "Why it was asked for")]);
            rows.extend(self.chain(first, &mut Vec::new()));
        } else {
            let whereabouts =
                copies.first().map_or("no search path has it".to_owned(), |it| format!("it is in {}", it.location));
            rows.push(indented(Row::of(Tone::Plain, format!("No loader has been asked for it; {whereabouts}."))));
            let file = copies.first().and_then(|copy| ClassFile::parse(copy.bytes.clone()).ok());
            rows.extend(self.mentions(name, file.as_ref(), "load it", |_| true));
        }
        rows
    }

    pub(super) fn why_not_initialised(&self, id: ClassId) -> Vec<Row> {
        let class = &self.vm.classes[id];
        let mut rows = vec![Row::of(Tone::Strong, "It is not initialised")];
        rows.extend(
            self.later("initialised", |event| event.class == Some(id) && event.detail == Detail::Init(Step::Claim)),
        );
        let is_linking =
            self.vm.live_threads().flat_map(|thread| self.vm.threads[thread].activities()).any(|activity| {
                use crate::vm::procedure::Activity::{Init, Link};
                matches!(activity, Link { class, .. } | Init { class, .. } if class == id)
            });
        let verification = self.timeline.history(id).rfind(|event| event.detail == Detail::Link(Phase::Verify));
        rows.push(indented(match verification.filter(|_| class.state == State::Loaded) {
            _ if is_linking => Row::of(Tone::Plain, "It is being linked, which comes first."),
            Some(event) => {
                let text = format!("An attempt failed at event {}: it could not be verified.", event.seq);
                Row::of(Tone::Failed, text).to(Link::Event(Box::new(*event)))
            }
            None => Row::of(Tone::Plain, if class.is_interface() { INTERFACE_RULE } else { CLASS_RULE }),
        }));
        let is_trigger = |operation: Operation| {
            use Operation::*;
            matches!(operation, New(_) | GetStatic(_) | PutStatic(_) | Invoke(InvokeKind::Static, _))
        };
        rows.extend(self.mentions(class.name, Some(&class.file), "initialise it", is_trigger));
        rows
    }

    /// If an earlier pass has seen it happen.
    fn later(&self, what: &str, is_it: impl Fn(&&Event) -> bool) -> Option<Row> {
        let event = self.timeline.to_come().iter().find(is_it)?;
        let text =
            format!("It is {what} later, at event {}, {}.", event.seq, words::because(self.latest(), event.cause));
        Some(indented(Row::of(Tone::Busy, text)).to(Link::Event(Box::new(*event))))
    }

    /// What the application's classes that name it do with it.
    fn mentions(
        &self,
        name: Symbol,
        file: Option<&ClassFile>,
        effect: &str,
        counts: impl Fn(Operation) -> bool,
    ) -> Vec<Row> {
        let vm = &self.vm;
        let (constants, mut rows) = (file.map_or_default(constants), Vec::new());
        for id in names::users(vm, &name).filter(|&id| vm.classes[id].name != name).take(MOST_USERS) {
            let user = &vm.classes[id].file;
            let instructions =
                vm.classes[id].methods().flat_map(|method| code::instructions(vm, method).map(move |it| (method, it)));
            let instructions = Vec::from_iter(instructions);
            let named = |it: &Instruction| {
                it.operation.pool_index().filter(|&index| class_of_entry(user, index).is_some_and(|it| it == *name))
            };
            let uses = Vec::from_iter(instructions.iter().filter_map(|(method, it)| Some((*method, it, named(it)?))));

            // A small number is everywhere, so it counts only if nothing else explains why the class is named.
            let literal = |instruction: &Instruction| match instruction.operation {
                Operation::Ldc(index) | Operation::Ldc2(index) => Some(disassemble::constant(user, index)?.brief),
                Operation::Int(value) => uses.is_empty().then(|| value.to_string()),
                _ => None,
            };
            rows.extend(constants.iter().filter_map(|(field, value)| {
                let &(method, instruction) = instructions.iter().find(|(_, it)| literal(it).as_ref() == Some(value))?;
                let place = words::site(vm, Site { method, offset: instruction.offset as u16 });
                let text = format!(" has the value of its constant {field}, {value}: {INLINING_RULE}");
                Some(Row::of(Tone::Method, place).and(Tone::Plain, text))
            }));
            let unrun =
                uses.iter().find(|(_, it, index)| counts(it.operation) && vm.entry(id, *index) == Default::default());
            rows.extend(unrun.map(|&(method, instruction, _)| {
                let (place, mnemonic) = (
                    Site { method, offset: instruction.offset as u16 },
                    disassemble::instruction(user, instruction).mnemonic,
                );
                Row::of(Tone::Method, words::site(vm, place))
                    .and(Tone::Plain, format!(" may {effect} ({mnemonic}), but has not done so."))
            }));
        }
        rows.into_iter().map(indented).collect()
    }
}

/// Each compile-time constant's name, and its value as the disassembler writes it.
fn constants(file: &ClassFile) -> Vec<(String, String)> {
    let constants = file.fields.iter().filter_map(|field| {
        let value = disassemble::constant(file, file.index_attribute(field.attributes, "ConstantValue")?)?;
        Some((file.pool.utf8(field.name).ok()?.into_owned(), value.brief))
    });
    constants.collect()
}

fn class_of_entry(file: &ClassFile, index: PoolIndex) -> Option<std::borrow::Cow<'_, str>> {
    file.pool.class_name(disassemble::member_parts(file.pool.get(index)?).map_or(index, |(class, _)| class)).ok()
}
