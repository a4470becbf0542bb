//! `why`, for a static field: who assigns it, and what has kept it from the value that was meant.

use super::{class_row, indented};
use crate::classfile::instruction::Operation;
use crate::debugger::{Error, Link, Row, Session, Tone, counted, names};
use crate::findings::{Finding, code};
use crate::report::words;
use crate::vm::Vm;
use crate::vm::class::State;
use crate::vm::event::{Detail, Site};
use crate::vm::ids::{ClassId, FieldId};
use crate::vm::linking::Entry;

const MOST_WRITERS: usize = 12;

impl Session {
    /// For `CLASS.FIELD[@LOADER]`, or a name that only one static of the application's has. `None` if it is neither.
    pub(super) fn why_field_named(&self, text: &str) -> Result<Option<Vec<Row>>, Error> {
        let (vm, (path, loader)) = (&self.vm, text.split_at(text.find('@').unwrap_or(text.len())));
        let Some((owner, name)) = path.rsplit_once('.') else {
            let classes = names::loaded(vm).filter(|&id| vm.classes[id].is_application);
            let fields = classes.flat_map(|id| vm.classes[id].fields());
            return match &Vec::from_iter(fields.filter(|&id| vm.fields[id].is_static() && vm.fields[id].name == text))[..]
            {
                [] => Ok(None),
                &[only] => Ok(Some(self.why_field(only))),
                several => {
                    let choices = several.iter().map(|&id| words::field(vm, id)).collect();
                    Err(Error::Ambiguous { name: text.to_owned(), choices })
                }
            };
        };
        let Some(class) = names::known(self, owner)? else { return Ok(None) };
        if names::loaded(vm).all(|id| vm.classes[id].name != class) {
            return Ok(Some(self.why_not_loaded(class)));
        }
        let class = names::class(vm, &format!("{owner}{loader}"))?;
        if let Some(field) = names::static_field(vm, class, name) {
            return Ok(Some(self.why_field(field)));
        }
        // It may be meant as a nested class.
        let lacks = format!("{} has no static field {}", words::class(vm, class), words::printable(name));
        Ok(Some([vec![Row::of(Tone::Failed, lacks)], self.why_not_loaded(names::name(self, text)?)].concat()))
    }

    fn why_field(&self, id: FieldId) -> Vec<Row> {
        let (vm, class, name) = (&self.vm, self.vm.fields[id].class, words::field(&self.vm, id));
        let mut rows =
            vec![self.static_row(id, &name), indented(Row::of(Tone::Plain, "of ").then(class_row(vm, class)))];
        if self.is_constant(id) {
            rows.push(indented(Row::of(
                Tone::Plain,
                "The class file has its value, and javac copies that into its users.",
            )));
            return rows;
        }
        let others = names::users(vm, &vm.classes[class].name).filter(|&user| user != class);
        let writers = Vec::from_iter([class].into_iter().chain(others).flat_map(|user| writers(vm, user, id)));
        for finding in self.findings().iter().filter(|finding| has_fed(self.latest(), finding, id, &writers)) {
            rows.extend([Row::default(), super::findings::heading(finding)]);
            rows.push(indented(Row::of(Tone::Done, "Fix: ").and(Tone::Plain, &finding.fix)));
        }

        rows.extend([Row::default(), Row::of(Tone::Strong, "Who assigns it")]);
        rows.extend(writers.iter().take(MOST_WRITERS).map(|&site| {
            let row = Row::of(Tone::Method, words::site(vm, site)).to(Link::Class(vm.methods[site.method].class));
            indented(row.and(Tone::Busy, if may_have_run(vm, site, id) { "" } else { ", which has not done so" }))
        }));
        if let Some(more @ 1..) = writers.len().checked_sub(MOST_WRITERS) {
            rows.push(indented(Row::of(Tone::Faint, format!("and {}", counted(more, "more place")))));
        }
        rows.push(indented(match writers.is_empty() {
            true => Row::of(Tone::Plain, "No class that is loaded has code that does. Only reflection could have."),
            false => Row::of(Tone::Faint, format!("`watch {name}` and `reverse-continue` go back to the last write.")),
        }));
        if vm.classes[class].state != State::Initialized {
            rows.push(Row::default());
            rows.extend(self.why_initialised(class, &mut Vec::new()));
        }
        rows
    }
}

/// The `putstatic` instructions of this class that name the field, or have been resolved to it.
fn writers(vm: &Vm, class: ClassId, field: FieldId) -> impl Iterator<Item = Site> {
    let (pool, field_name) = (&vm.classes[class].file.pool, vm.fields[field].name);
    let is_it = move |index| match vm.entry(class, index) {
        Entry::Field(resolved) => resolved == field,
        _ => pool.member(index).is_ok_and(|member| {
            let owner = vm.classes[vm.fields[field].class].name;
            member.name == *field_name && pool.class_name(member.class).is_ok_and(|named| named == *owner)
        }),
    };
    vm.classes[class].methods().flat_map(move |method| {
        let writes = code::instructions(vm, method)
            .filter(move |it| matches!(it.operation, Operation::PutStatic(index) if is_it(index)));
        writes.map(move |it| Site { method, offset: it.offset as u16 })
    })
}

/// The VM keeps no list of the instructions that have run, but one that has is resolved.
fn may_have_run(vm: &Vm, site: Site, id: FieldId) -> bool {
    let (field, class) = (&vm.fields[id], vm.methods[site.method].class);
    let index = code::instruction_at(vm, site).and_then(|it| it.operation.pool_index());
    let is_in_initialiser = class == field.class && vm.methods[site.method].name == "<clinit>";
    let is_tracked = is_in_initialiser || vm.classes[field.class].state != State::Initialized;
    index.is_some_and(|index| vm.entry(class, index) == Entry::Field(id)) && (field.is_assigned || !is_tracked)
}

/// Whether it is an early read of the field, or a fault within a line that assigns the field.
fn has_fed(vm: &Vm, finding: &Finding, id: FieldId, writers: &[Site]) -> bool {
    let assigns = |site: Site| writers.iter().any(|&it| it.method == site.method && vm.line(it) == vm.line(site));
    matches!(finding.cause.detail, Detail::Read { field, .. } if field == id)
        || vm.events.stack(finding.cause.stack).any(assigns)
}
