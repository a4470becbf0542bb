//! What the method area holds for one class.

use super::{class_row, indented};
use crate::classfile::descriptor;
use crate::debugger::{Listing, Row, Session, Tone};
use crate::report::words;
use crate::vm::class::State;
use crate::vm::event::Detail;
use crate::vm::ids::{ClassId, FieldId, MethodId};

impl Session {
    pub fn class(&self, id: ClassId) -> Vec<Row> {
        let (vm, class) = (&self.vm, &self.vm.classes[id]);
        let list = |ids: &[ClassId]| Vec::from_iter(ids.iter().map(|&id| words::class(vm, id))).join(", ");
        let facts = [
            ("loader", words::loader(vm, class.loader)),
            ("module", vm.modules[class.module].name.map_or("unnamed".to_owned(), |name| name.to_string())),
            ("source", class.source.to_string()),
            ("extends", list(class.superclass.as_slice())),
            ("implements", list(&class.interfaces)),
        ];
        let facts = facts.into_iter().filter(|(_, fact)| !fact.is_empty());
        let mut rows = vec![class_row(vm, id)];
        rows.extend(facts.map(|(name, fact)| Row::of(Tone::Faint, format!("  {name:<11}")).and(Tone::Plain, fact)));
        rows.push(Row::of(Tone::Strong, "Statics"));
        rows.extend(self.statics(id).rows().into_iter().map(indented));
        rows.push(Row::of(Tone::Strong, "History"));
        rows.extend(self.timeline.history(id).map(|event| self.event_row(event, 0)));
        rows
    }

    pub fn statics(&self, class: ClassId) -> Listing<'_> {
        let vm = &self.vm;
        let fields = Vec::from_iter(vm.classes[class].fields().filter(|&id| vm.fields[id].is_static()));
        let current = self.event().and_then(|event| match event.detail {
            Detail::Read { field, .. } | Detail::Write { field, .. } => fields.iter().position(|&id| id == field),
            _ => None,
        });
        Listing::of(fields, |&id| self.static_row(id)).at(current).or("It has no static fields.")
    }

    fn static_row(&self, id: FieldId) -> Row {
        let (vm, field) = (&self.vm, &self.vm.fields[id]);
        let class = &vm.classes[field.class];
        let source_form = descriptor::source_form(&field.descriptor);
        let declaration = Row::of(Tone::Faint, format!("{} ", source_form.rsplit('.').next().unwrap_or_default()));
        let member = field.index.and_then(|index| class.file.fields.get(usize::from(index)));
        let is_constant =
            member.is_some_and(|member| class.file.attribute(member.attributes, "ConstantValue").is_some());
        let (tone, remark) = match class.state {
            State::Refused | State::Loaded | State::Verified => {
                return declaration.and(Tone::Plain, field.name.as_str()).and(Tone::Faint, "  not prepared yet");
            }
            _ if is_constant => (Tone::Faint, "  constant"),
            State::Initialized => (Tone::Plain, ""),
            _ if field.is_assigned => (Tone::Done, "  assigned"),
            _ => (Tone::Busy, "  default"),
        };
        declaration.then(self.assignment(&field.name, vm.static_value(id))).and(tone, remark)
    }

    pub(in crate::debugger) fn tables(&self, id: ClassId) -> Vec<Row> {
        let (vm, class) = (&self.vm, &self.vm.classes[id]);
        if !class.is_linked() {
            return Listing::remark(format!("{} has no tables until it is linked.", words::class(vm, id))).rows();
        }
        let slot_row = |slot: usize, method: MethodId| {
            Row::of(Tone::Faint, format!("{slot:>4} "))
                .and(Tone::Class, words::class(vm, vm.methods[method].class))
                .and(Tone::Method, format!(".{}", words::signature(vm, method)))
        };
        let inherited = class.superclass.map_or(&[][..], |superclass| &vm.classes[superclass].vtable);
        let mut rows = vec![Row::of(Tone::Strong, format!("vtable of {}", words::class(vm, id)))];
        rows.extend(class.vtable.iter().enumerate().map(|(slot, &method)| {
            let (tone, remark) = match inherited.get(slot) {
                Some(&earlier) if earlier == method => (Tone::Faint, "inherited".to_owned()),
                Some(&earlier) => (Tone::Busy, format!("overrides {}", words::method(vm, earlier))),
                None => (Tone::Done, "new".to_owned()),
            };
            slot_row(slot, method).and(tone, format!("  {remark}"))
        }));
        for table in class.itable.iter() {
            rows.push(Row::of(Tone::Strong, format!("itable for {}", words::class(vm, table.interface))));
            let slots = vm.classes[table.interface].methods().zip(&table.methods).enumerate();
            rows.extend(slots.filter(|(_, (declared, _))| vm.methods[*declared].is_virtual()).map(
                |(slot, (declared, selected))| match *selected {
                    Some(method) => slot_row(slot, method),
                    None => slot_row(slot, declared).and(Tone::Failed, "  no method is selected"),
                },
            ));
        }
        rows
    }
}
