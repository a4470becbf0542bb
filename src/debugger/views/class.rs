//! What the method area holds for one class.

use super::{class_row, fact};
use crate::classfile::descriptor::Kind;
use crate::debugger::{Folds, Link, Listing, Row, Session, Tone};
use crate::explorer::disassemble::simple_type;
use crate::report::location::Location;
use crate::report::search_path;
use crate::report::words;
use crate::vm::class::State;
use crate::vm::event::{Detail, Event};
use crate::vm::ids::{ClassId, FieldId, MethodId};
use crate::vm::init::Step;
use crate::vm::inspect::Value;
use crate::vm::value::Slot;

impl Session {
    /// All but the pool and the tables.
    pub fn class(&self, id: ClassId) -> Vec<Row> {
        let (heading, folds) = (|text: &str| Row::of(Tone::Strong, text), Folds::default());
        [
            self.class_facts(id),
            vec![heading("Statics")],
            self.statics(id, &folds).rows(),
            self.layout(id),
            self.class_history(id),
        ]
        .concat()
    }

    pub fn class_facts(&self, id: ClassId) -> Vec<Row> {
        let (vm, class) = (&self.vm, &self.vm.classes[id]);
        let plain = |text: String| Row::of(Tone::Plain, text);
        let other = |id: ClassId| Row::of(Tone::Class, words::class(vm, id)).to(Link::Class(id));
        let mut rows = vec![
            class_row(vm, id),
            fact("source", Row::of(Tone::String, Location::parse(&class.source).to_string())),
            fact("loader", Row::of(Tone::Loader, words::loader(vm, class.loader)).to(Link::Loader(class.loader))),
        ];
        rows.extend(self.timeline.history(id).filter_map(|event| {
            let name = match event.detail {
                Detail::Load { .. } => "loaded",
                Detail::Init(Step::Claim) => "init",
                _ => return None,
            };
            Some(fact(name, plain(words::because(vm, event.cause))).to(Link::Event(Box::new(*event))))
        }));
        rows.push(fact(
            "module",
            plain(vm.modules[class.module].name.map_or("unnamed".to_owned(), |name| name.to_string())),
        ));
        rows.extend(class.superclass.map(|id| fact("extends", other(id))));
        rows.extend(class.interfaces.iter().map(|&id| fact("implements", other(id))));
        rows.extend(class.host.map(|id| fact("host", other(id))));
        if let Some(mirror) = class.mirror.non_null() {
            let domain = vm.jdk_field(mirror, &["protectionDomain"]);
            let url =
                domain.and_then(|domain| search_path::url(vm, vm.jdk_field(domain, &["codesource", "location"])?));
            let identity = |object| {
                words::observed(
                    vm,
                    vm.observe(Value { kind: Kind::Reference, slot: Slot::from(object) }),
                    Kind::Reference,
                )
            };
            rows.push(fact("mirror", Row::of(Tone::Value, identity(mirror))));
            let domain = domain.map_or(plain("none".to_owned()), |domain| Row::of(Tone::Value, identity(domain)));
            rows.push(fact("domain", domain.and(Tone::Plain, url.map_or_default(|url| format!(" for {url}")))));
        }
        let file = &class.file;
        rows.push(fact(
            "file",
            plain(format!("version {}.{}, {} bytes", file.major_version, file.minor_version, file.bytes.len())),
        ));
        rows
    }

    pub fn class_history(&self, id: ClassId) -> Vec<Row> {
        let row = |event: &Event| {
            if event.seq <= self.seq() { self.event_row(event, 0) } else { self.event_row(event, 0).faint() }
        };
        [Row::of(Tone::Strong, "History")].into_iter().chain(self.timeline.whole_history(id).map(row)).collect()
    }

    /// Of an instance, in this VM.
    pub fn layout(&self, id: ClassId) -> Vec<Row> {
        let (vm, class) = (&self.vm, &self.vm.classes[id]);
        if class.is_interface() {
            return Vec::new();
        }
        let fields =
            class.ancestors.iter().flat_map(|&ancestor| vm.classes[ancestor].fields()).map(|field| &vm.fields[field]);
        let mut fields = Vec::from_iter(fields.filter(|field| !field.is_static()));
        fields.sort_by_key(|field| field.offset);
        let mut rows = vec![
            Row::of(Tone::Strong, "An instance").and(Tone::Faint, format!(" ({} bytes)", class.instance_size)),
            Row::of(Tone::Faint, "   +0 its class, and its lock word"),
        ];
        rows.extend(fields.into_iter().map(|field| {
            let owner =
                if field.class == id { String::new() } else { format!("  from {}", words::class(vm, field.class)) };
            Row::of(Tone::Faint, format!("{:>5} {} ", format!("+{}", field.offset), simple_type(&field.descriptor)))
                .and(Tone::Plain, field.name.as_str())
                .and(Tone::Faint, owner)
                .to(Link::Class(field.class))
        }));
        rows
    }

    pub fn statics(&self, class: ClassId, folds: &Folds) -> Listing<'_> {
        let (vm, mut rows, mut current) = (&self.vm, Vec::new(), None);
        for id in vm.classes[class].fields().filter(|&id| vm.fields[id].is_static()) {
            if let Some(Detail::Read { field, .. } | Detail::Write { field, .. }) =
                self.event().map(|event| event.detail)
                && field == id
            {
                current = Some(rows.len());
            }
            rows.extend(self.unfolded(self.static_row(id, &vm.fields[id].name), vm.static_value(id), id, folds));
        }
        Listing::from(rows).at(current).or("  It has no static fields.")
    }

    pub(super) fn static_row(&self, id: FieldId, name: &str) -> Row {
        let (vm, field) = (&self.vm, &self.vm.fields[id]);
        let declaration = Row::of(Tone::Faint, simple_type(&field.descriptor) + " ").to(Link::Field(id));
        let (tone, remark) = match vm.classes[field.class].state {
            State::Refused | State::Loaded | State::Verified => {
                return declaration.and(Tone::Plain, name).and(Tone::Faint, "  not prepared yet");
            }
            _ if self.is_constant(id) => (Tone::Faint, "  constant"),
            State::Initialized => (Tone::Plain, ""),
            _ if field.is_assigned => (Tone::Done, "  assigned"),
            _ => (Tone::Busy, "  default"),
        };
        declaration.then(self.assignment(name, vm.static_value(id))).and(tone, remark)
    }

    pub(super) fn is_constant(&self, id: FieldId) -> bool {
        let (field, file) = (&self.vm.fields[id], &self.vm.classes[self.vm.fields[id].class].file);
        let member = field.index.and_then(|index| file.fields.get(usize::from(index)));
        member.is_some_and(|member| file.attribute(member.attributes, "ConstantValue").is_some())
    }

    pub fn tables(&self, id: ClassId) -> Vec<Row> {
        let (vm, class) = (&self.vm, &self.vm.classes[id]);
        if !class.is_linked() {
            return Listing::remark(format!("{} has no tables until it is linked.", words::class(vm, id))).rows();
        }
        let slot_row = |slot: usize, method: MethodId| {
            Row::of(Tone::Faint, format!("{slot:>4} "))
                .and(Tone::Class, words::class(vm, vm.methods[method].class))
                .and(Tone::Method, format!(".{}", words::signature(vm, method)))
                .to(Link::Class(vm.methods[method].class))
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
