//! Breakpoints. They go by names, and are bound to code as the classes are loaded.

use std::fmt;

use rustc_hash::FxHashSet;

use super::moment::{Moment, Point};
use super::timeline::Timeline;
use super::{Error, Row, Tone, counted, names, sources};
use crate::report::Pattern;
use crate::vm::Vm;
use crate::vm::event::{Detail, Event, Kinds, Site};
use crate::vm::ids::{ClassId, FieldId, MethodId};
use crate::vm::init::Step;
use crate::vm::watch::{Scope, Watch};

#[derive(Debug, Clone, PartialEq)]
pub struct Condition {
    pub pattern: Pattern,
    pub occasion: Occasion,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    Load,
    Link,
    Init(Step),
    Invoke,
    Throw,
    Line(u16),
    /// Of a static field.
    Write,
}

struct Breakpoint {
    number: u32,
    condition: Condition,
    /// Spares most classes a look at each member.
    owners: Pattern,
    hits: usize,
    /// Those that the pattern names.
    classes: FxHashSet<ClassId>,
    methods: FxHashSet<MethodId>,
    sites: Vec<Site>,
    fields: Vec<FieldId>,
    has_jdk_methods: bool,
}

#[derive(Default)]
pub struct Breakpoints {
    all: Vec<Breakpoint>,
    last_number: u32,
}

impl Condition {
    /// The words after `break`.
    pub fn parse(words: &[&str]) -> Option<Condition> {
        let (pattern, occasion) = match *words {
            ["load", pattern] => (pattern, Occasion::Load),
            ["link", pattern] => (pattern, Occasion::Link),
            ["init", pattern] => (pattern, Occasion::Init(Step::Claim)),
            ["init", pattern, "step", number] => {
                (pattern, Occasion::Init(Step::ALL.into_iter().find(|step| number.parse() == Ok(step.number()))?))
            }
            ["invoke", pattern] => (pattern, Occasion::Invoke),
            ["throw", pattern] => (pattern, Occasion::Throw),
            [place] => {
                let (class, line) = place.rsplit_once(':').filter(|(class, _)| !class.is_empty())?;
                (class.trim_end_matches(".java"), Occasion::Line(line.parse().ok().filter(|&line| line > 0)?))
            }
            _ => return None,
        };
        Some(Condition { pattern: Pattern::new(pattern), occasion })
    }
}

fn matches_an_ending(pattern: &Pattern, name: &str) -> bool {
    names::endings(name).any(|ending| pattern.matches(ending))
}

impl fmt::Display for Condition {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let pattern = &self.pattern;
        match self.occasion {
            Occasion::Load => write!(formatter, "load {pattern}"),
            Occasion::Link => write!(formatter, "link {pattern}"),
            Occasion::Init(step) => write!(formatter, "init {pattern} step {}", step.number()),
            Occasion::Invoke => write!(formatter, "invoke {pattern}"),
            Occasion::Throw => write!(formatter, "throw {pattern}"),
            Occasion::Write => write!(formatter, "watch {pattern}"),
            Occasion::Line(line) => write!(formatter, "{pattern}:{line}"),
        }
    }
}

impl Breakpoint {
    fn new(number: u32, condition: Condition, hits: usize, vm: &Vm, shows_jdk: bool) -> Breakpoint {
        let (classes, methods, sites, fields) = Default::default();
        let mut breakpoint = Breakpoint {
            number,
            owners: condition.pattern.of_owner(),
            condition,
            hits,
            classes,
            methods,
            sites,
            fields,
            has_jdk_methods: false,
        };
        names::loaded(vm).for_each(|class| _ = breakpoint.bind(vm, class, &vm.classes[class].binary_name(), shows_jdk));
        breakpoint
    }

    /// True if the VM now has more to watch.
    fn bind(&mut self, vm: &Vm, id: ClassId, name: &str, shows_jdk: bool) -> bool {
        let (class, condition) = (&vm.classes[id], &self.condition);
        // While the JDK is hidden, neither `*` nor `Node` means its classes, but `java.util.*` does.
        let is_shown = class.is_application || shows_jdk;
        if !is_shown && condition.pattern.starts_with_star() {
            return false;
        }
        let matches = |name: &str| {
            if is_shown { matches_an_ending(&condition.pattern, name) } else { condition.pattern.matches(name) }
        };
        let is_named = matches(name);
        let may_have_member = || is_named || matches_an_ending(&self.owners, name);
        let bound = (self.methods.len(), self.sites.len(), self.fields.len());
        match condition.occasion {
            Occasion::Invoke | Occasion::Write if !may_have_member() => {}
            Occasion::Invoke => {
                let is_wanted = |&id: &MethodId| is_named || matches(&format!("{name}.{}", vm.methods[id].name));
                self.methods.extend(class.methods().filter(is_wanted));
                self.has_jdk_methods |= !class.is_application && self.methods.len() > bound.0;
            }
            Occasion::Write => {
                let is_wanted =
                    |&id: &FieldId| vm.fields[id].is_static() && matches(&format!("{name}.{}", vm.fields[id].name));
                self.fields.extend(class.fields().filter(is_wanted));
            }
            Occasion::Line(line) if is_named || sources::names(class).iter().any(|name| matches(name)) => {
                for method in class.methods() {
                    let rows = vm.code(method).and_then(|code| class.file.line_numbers(&code).ok()).unwrap_or_default();
                    let starts = rows.iter().filter(|row| row.line == line);
                    self.sites.extend(starts.map(|row| Site { method, offset: row.start }));
                }
            }
            _ if is_named => _ = self.classes.insert(id),
            _ => {}
        }
        bound != (self.methods.len(), self.sites.len(), self.fields.len())
    }

    fn stops_at(&self, vm: &Vm, timeline: &Timeline, event: &Event) -> bool {
        let class = event.class.filter(|class| self.classes.contains(class));
        match (self.condition.occasion, event.detail) {
            (Occasion::Load, Detail::Load { .. }) => class.is_some(),
            (Occasion::Link, Detail::Link(_)) => class.is_some_and(|class| {
                timeline.whole_history(class).all(|other| other.detail.kind() != Kinds::LINK || other.seq >= event.seq)
            }),
            (Occasion::Write, Detail::Write { field, .. }) => self.fields.contains(&field),
            (Occasion::Init(wanted), Detail::Init(step)) => class.is_some() && step == wanted,
            (Occasion::Invoke, Detail::Invoke { method, .. }) => self.methods.contains(&method),
            (Occasion::Throw, Detail::Throw { exception }) => {
                matches_an_ending(&self.condition.pattern, &vm.classes[exception].binary_name())
            }
            _ => false,
        }
    }

    fn row(&self) -> Row {
        let remark = match self.condition.occasion {
            _ if self.hits > 0 => format!("hit {}", counted(self.hits, "time")),
            Occasion::Line(_) if self.sites.is_empty() => "pending: no loaded class has code on that line".to_owned(),
            Occasion::Invoke if self.methods.is_empty() => "pending: no loaded class has such a method".to_owned(),
            Occasion::Write if self.fields.is_empty() => "pending: no loaded class has such a static field".to_owned(),
            _ => "not hit yet".to_owned(),
        };
        Row::of(Tone::Plain, format!("{}: ", self.number))
            .and(Tone::Strong, self.condition.to_string())
            .and(Tone::Faint, format!(" ({remark})"))
    }
}

impl Breakpoints {
    pub(super) fn add(&mut self, vm: &Vm, condition: Condition, shows_jdk: bool) -> Row {
        self.last_number += 1;
        self.all.push_mut(Breakpoint::new(self.last_number, condition, 0, vm, shows_jdk)).row()
    }

    /// Gives how many there were.
    pub(super) fn delete(&mut self, number: Option<u32>) -> Result<usize, Error> {
        let deleted = self.all.extract_if(.., |each| number.is_none_or(|number| each.number == number)).count();
        match number {
            Some(number) if deleted == 0 => Err(Error::Missing(format!("there is no breakpoint {number}"))),
            _ => Ok(deleted),
        }
    }

    /// The number of one that was set with this condition, or with a shorter form of its name.
    pub fn find(&self, name: &str, occasion: Occasion) -> Option<u32> {
        let is_it = |each: &&Breakpoint| {
            each.condition.occasion == occasion && matches_an_ending(&each.condition.pattern, name)
        };
        self.all.iter().find(is_it).map(|each| each.number)
    }

    pub(super) fn rows(&self) -> Vec<Row> {
        self.all.iter().map(Breakpoint::row).collect()
    }

    /// For a class that has just been loaded. True if the VM now has more to watch.
    pub(super) fn bind(&mut self, vm: &Vm, class: ClassId, shows_jdk: bool) -> bool {
        let name = vm.classes[class].binary_name();
        self.all.iter_mut().map(|each| each.bind(vm, class, &name, shows_jdk)).filter(|&is_new| is_new).count() > 0
    }

    pub(super) fn bind_all(&mut self, vm: &Vm, shows_jdk: bool) {
        for each in &mut self.all {
            *each = Breakpoint::new(each.number, each.condition.clone(), each.hits, vm, shows_jdk);
        }
    }

    /// Adds what they need to be told.
    pub(super) fn extend(&self, watch: &mut Watch) {
        for each in &self.all {
            watch.breakpoints.extend(&each.sites);
            if each.condition.occasion == Occasion::Throw {
                watch.events |= Kinds::THROW;
            } else if !each.methods.is_empty() {
                watch.events |= Kinds::INVOKE;
            } else if !each.fields.is_empty() {
                watch.events |= Kinds::WRITE;
                watch.fields.extend(&each.fields);
            }
            if each.has_jdk_methods {
                watch.scope = Scope::All;
            }
        }
    }

    /// The number of the first that stops here.
    pub(super) fn hit(&self, vm: &Vm, timeline: &Timeline, stop: &Moment) -> Option<u32> {
        let is_hit = |each: &&Breakpoint| match &stop.point {
            Point::Event(event) => each.stops_at(vm, timeline, event),
            Point::Instruction { site, .. } => each.sites.contains(site),
            _ => false,
        };
        self.all.iter().find(is_hit).map(|each| each.number)
    }

    pub(super) fn count(&mut self, number: u32) {
        self.all.iter_mut().filter(|each| each.number == number).for_each(|each| each.hits += 1);
    }
}
