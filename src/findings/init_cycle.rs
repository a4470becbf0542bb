//! `init-cycle`: a static field was read, while its class was being initialised, before its initialiser had assigned
//! it.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::exceptions::{Case, Exceptions, Trouble};
use super::finding::{Diagnosis, Draft, Finding, Kind, Severity};
use super::init_failed::{self, Failure};
use super::{code, verdict};
use crate::classfile::Access;
use crate::classfile::instruction::Operation;
use crate::report::words;
use crate::vm::Vm;
use crate::vm::class::State;
use crate::vm::event::{Detail, Event, Observed, Site};
use crate::vm::ids::{ClassId, FieldId};
use crate::vm::init::Step;
use crate::vm::inspect::StackEntry;
use crate::vm::procedure::Activity;

const MOST_FIELDS_TOLD: usize = 4;

#[derive(Default)]
pub struct Cycles {
    /// The gravest of each field.
    reads: BTreeMap<FieldId, EarlyRead>,
    seen: FxHashSet<(FieldId, Site)>,
}

struct EarlyRead {
    event: Event,
    site: Site,
    value: Observed,
    /// Step 6 of the field's class, and of each that has been begun since and is not finished.
    cycle: Vec<Event>,
    /// The reader tests it for null, and so knows that it may be early.
    is_guarded: bool,
    /// What the reader has gone on to store in the field itself.
    update: Option<Observed>,
    assignment: Option<(Site, Observed)>,
}

impl Cycles {
    pub fn access(&mut self, vm: &Vm, event: Event, claims: &FxHashMap<ClassId, Event>) {
        match (event.detail, event.cause.site) {
            (Detail::Read { field, value }, Some(site))
                if self.seen.insert((field, site)) && !is_meant(vm, site, field) =>
            {
                let is_guarded = matches!(code::operations_after(vm, site).next(), Some(Operation::If(..)))
                    && value == Observed::Null;
                if self.reads.get(&field).is_none_or(|earlier| earlier.is_guarded && !is_guarded) {
                    let (event, cycle) = (vm.with_stack(event), cycle(vm, vm.fields[field].class, claims));
                    self.reads.insert(
                        field,
                        EarlyRead { event, site, value, cycle, is_guarded, update: None, assignment: None },
                    );
                }
            }
            (Detail::Write { field, value }, Some(site)) => {
                let Some(read) = self.reads.get_mut(&field).filter(|read| read.assignment.is_none()) else { return };
                let is_reader =
                    |entry: &StackEntry| matches!(entry, StackEntry::Java(site) if site.method == read.site.method);
                if is_initializer_of(vm, site, field) {
                    read.assignment = Some((site, value));
                } else if read.update.is_some()
                    || code::reads(vm, site.method, field)
                    || vm.stack(event.thread).iter().any(is_reader)
                {
                    read.update = Some(value);
                } else {
                    read.assignment = Some((site, value));
                }
            }
            _ => {}
        }
    }

    /// With the indices of the cases that they account for.
    pub fn findings(&self, vm: &Vm, exceptions: &Exceptions, has_failed: bool) -> (Vec<Finding>, Vec<usize>) {
        let mut by_class = BTreeMap::<ClassId, Vec<_>>::new();
        for (&field, read) in &self.reads {
            by_class
                .entry(vm.fields[field].class)
                .or_default()
                .extend(read.severity(vm, field).map(|it| (it, field, read)));
        }
        let (mut findings, mut explained) = (Vec::new(), Vec::new());
        for mut reads in by_class.into_values() {
            reads.sort_by_key(|&(severity, _, read)| (std::cmp::Reverse(severity), read.event.tick));
            let Some(&(mut severity, field, read)) = reads.first() else { continue };
            let draft = Draft::new(vm);
            let diagnosis = read.explain(&draft, field);
            for (_, field, read) in reads.iter().skip(1).take(MOST_FIELDS_TOLD - 1) {
                draft.say_at(format!("likewise, {}", read.summary(&draft, *field)), read.site);
            }
            if severity > Severity::Note {
                let is_new = |index: &usize| !explained.contains(index);
                let cases = Vec::from_iter(
                    exceptions
                        .cases
                        .iter()
                        .enumerate()
                        .filter(|(index, case)| is_new(index) && read.has_caused(vm, case)),
                );
                for (index, case) in cases {
                    severity = severity.max(verdict::severity(vm, case, has_failed));
                    verdict::tell_consequences(&draft, case, severity);
                    explained.push(index);
                }
                if let Some(crash) =
                    exceptions.crashes.iter().find(|it| it.tick > read.event.tick && read.has_fed(vm, &it.failure))
                {
                    init_failed::tell_exception(&draft, &crash.failure, crash.thread);
                    severity = Severity::Error;
                }
            }
            findings.push(draft.finish(diagnosis, severity, read.event));
        }
        (findings, explained)
    }
}

/// An initialiser may well start from a field's default, as in `count++`. It gains nothing by copying that to another
/// static, and can read a final one early only by a forward reference, which javac lets pass if it names the class.
fn is_meant(vm: &Vm, site: Site, field: FieldId) -> bool {
    is_initializer_of(vm, site, field)
        && !vm.fields[field].flags.contains(Access::FINAL)
        && !matches!(code::operations_after(vm, site).next(), Some(Operation::PutStatic(_)))
}

fn is_initializer_of(vm: &Vm, site: Site, field: FieldId) -> bool {
    vm.methods[site.method].name == "<clinit>" && vm.methods[site.method].class == vm.fields[field].class
}

fn cycle(vm: &Vm, owner: ClassId, claims: &FxHashMap<ClassId, Event>) -> Vec<Event> {
    let classes = vm.thread().activities().filter_map(|activity| match activity {
        Activity::Init { class, step: Some(step) } if step >= Step::Claim => claims.get(&class).copied(),
        _ => None,
    });
    Vec::from_iter(classes).into_iter().rev().skip_while(|claim| claim.class != Some(owner)).collect()
}

impl EarlyRead {
    /// `None` if it has done no harm, as far as is known.
    fn severity(&self, vm: &Vm, field: FieldId) -> Option<Severity> {
        let class = vm.fields[field].class;
        let Some((site, value)) = self.assignment else {
            let mut initializers =
                vm.classes[class].methods().filter(|&method| vm.methods[method].name.starts_with('<'));
            let was_to_come = initializers.any(|initializer| code::writes(vm, initializer, field));
            let has_failed = vm.classes[class].state == State::Erroneous;
            return (has_failed && was_to_come && !self.is_guarded && self.update.is_none())
                .then_some(Severity::Warning);
        };
        if value == self.update.unwrap_or(self.value) || (self.update.is_some() && code::reads(vm, site.method, field))
        {
            return None;
        }
        let next = code::operations_after(vm, self.site).next();
        let mut operations =
            code::operations_after(vm, self.site).take(2).skip_while(|it| matches!(it, Operation::Load(..)));
        let is_compared = self.value == Observed::Null && matches!(operations.next(), Some(Operation::IfCompare(..)));
        // `static boolean ready`, which the initialiser sets at its end.
        let is_flag =
            matches!((next, code::operation_before(vm, site)), (Some(Operation::If(..)), Some(Operation::Int(_))))
                && !vm.fields[field].flags.contains(Access::FINAL)
                && matches!(code::operations_after(vm, site).next(), Some(Operation::Return(_)));
        Some(match next {
            _ if self.is_guarded && self.update.is_some() => Severity::Warning,
            _ if self.is_guarded || is_flag || is_compared => Severity::Note,
            // JLS 14.10 has assertions enabled until their class is initialised.
            _ if vm.fields[field].name == "$assertionsDisabled" => Severity::Note,
            // An object that publishes itself, as Scala's do, cannot do so before its superclass's constructor has run.
            _ if vm.methods[site.method].name == "<init>" => Severity::Note,
            Some(Operation::PutStatic(_) | Operation::ArrayStore(_)) => Severity::Error,
            _ => Severity::Warning,
        })
    }

    fn has_caused(&self, vm: &Vm, case: &Case) -> bool {
        let Trouble::Initializer(failure) = &case.trouble else { return false };
        let is_in_cycle = self.cycle.iter().any(|claim| claim.class == failure.class);
        case.cause.tick >= self.event.tick && ((is_in_cycle && self.assignment.is_none()) || self.has_fed(vm, failure))
    }

    /// Whether it is a null pointer, in or near code that uses a class of the cycle.
    fn has_fed(&self, vm: &Vm, failure: &Failure) -> bool {
        const NEAR: usize = 3;
        let uses_cycle = |site: &Site| {
            let (class, pool) = (vm.owner(site.method), &vm.owner(site.method).file.pool);
            let members =
                code::instructions(vm, site.method).filter_map(|it| pool.member(it.operation.pool_index()?).ok());
            let mut names =
                members.filter_map(|member| pool.class_name(member.class).ok()).chain([class.name.as_str().into()]);
            names.any(|name| {
                self.cycle.iter().any(|claim| *claim.name == name) || *vm.owner(self.site.method).name == name
            })
        };
        let stacks =
            failure.chain.iter().map(|(_, stack)| stack.iter().filter(|site| vm.owner(site.method).is_application));
        failure.is_null_pointer
            && self.value == Observed::Null
            && stacks.flat_map(|stack| stack.take(NEAR)).any(uses_cycle)
    }

    fn summary(&self, draft: &Draft, field: FieldId) -> String {
        let (vm, owner) = (draft.vm, draft.class(draft.vm.fields[field].class));
        let text = |value| match value {
            Observed::Object { class, .. } => format!("a {}", words::class(vm, class)),
            _ => words::observed(vm, value, vm.fields[field].kind),
        };
        let start = format!("{} read {} as {}", draft.site(self.site), words::field(vm, field), text(self.value));
        match (self.assignment, self.update) {
            (Some((_, later)), Some(update)) => format!(
                "{start} and set it to {}, which the initialiser of {owner} then overwrote with {}",
                text(update),
                text(later)
            ),
            (Some((_, later)), None) => {
                format!("{start}, before the initialiser of {owner} had set it to {}", text(later))
            }
            (None, _) => format!("{start}, before the initialiser of {owner} had set it"),
        }
    }

    fn explain(&self, draft: &Draft, field: FieldId) -> Diagnosis {
        let (vm, summary) = (draft.vm, self.summary(draft, field));
        let (owner, name) = (draft.class(vm.fields[field].class), vm.fields[field].name);
        let others =
            Vec::from_iter(self.cycle.iter().skip(1).filter_map(|claim| claim.class).map(|class| draft.class(class)));
        let mut steps = Vec::from_iter(
            self.cycle
                .iter()
                .map(|it| format!("{} is begun {}", words::class_name(vm, it), words::because(vm, it.cause))),
        );
        steps.push(format!("{owner} is used again by the same thread, so step 3 lets it through unfinished"));
        draft.list(
            format!("the cycle: {}", [vec![owner.clone()], others.clone(), vec![owner.clone()]].concat().join(" → ")),
            steps,
        );
        draft.with_stack_of("the read".to_owned(), &self.event);
        if let Some((site, _)) = self.assignment {
            draft.say_at("the assignment, which came later".to_owned(), site);
        }
        if let (Some(entry), Some(second)) = (self.cycle.first(), others.first()) {
            draft.with_stack_of(
                format!("the cycle was entered at {owner}; entering at {second} gives another order"),
                entry,
            );
        }
        let caller = vm.events.stack(self.event.stack).find(|&site| is_initializer_of(vm, site, field));
        let is_self_made = caller
            .zip(self.assignment)
            .is_some_and(|(caller, (site, _))| site.method != caller.method || vm.line(site) == vm.line(caller));
        let fix = match others.first() {
            None if is_self_made => format!(
                "the code that makes the value of {name} needs {name}: pass it what it needs, or let it read the field later"
            ),
            Some(second) => {
                format!("break the cycle: move {name}, or whatever in {owner} needs {second}, into a class of its own")
            }
            None => format!("in {owner}, put the declaration of {name} above the initialiser that leads to this read"),
        };
        Diagnosis { kind: Kind::InitCycle, summary, fix }
    }
}
