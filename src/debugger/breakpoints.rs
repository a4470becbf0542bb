//! Breakpoints. They go by names, and are bound to code as the classes are loaded.

use std::fmt;

use rustc_hash::FxHashSet;

use super::timeline::Timeline;
use super::{Error, Row, Tone, counted, names, sources};
use crate::report::Pattern;
use crate::vm::Vm;
use crate::vm::event::{Detail, Event, Kinds, Site};
use crate::vm::ids::{ClassId, MethodId};
use crate::vm::init::Step;
use crate::vm::watch::{Scope, Watch};

#[derive(Debug, Clone, PartialEq)]
pub struct Condition {
    pub pattern: Pattern,
    pub moment: Moment,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Load,
    Link,
    Init(Step),
    Invoke,
    Throw,
    Line(u16),
}

struct Breakpoint {
    number: u32,
    condition: Condition,
    hits: usize,
    /// Those that the pattern names.
    classes: FxHashSet<ClassId>,
    methods: FxHashSet<MethodId>,
    sites: Vec<Site>,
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
        let (pattern, moment) = match *words {
            ["load", pattern] => (pattern, Moment::Load),
            ["link", pattern] => (pattern, Moment::Link),
            ["init", pattern] => (pattern, Moment::Init(Step::Claim)),
            ["init", pattern, "step", number] => {
                (pattern, Moment::Init(Step::ALL.into_iter().find(|step| number.parse() == Ok(step.number()))?))
            }
            ["invoke", pattern] => (pattern, Moment::Invoke),
            ["throw", pattern] => (pattern, Moment::Throw),
            [place] => {
                let (class, line) = place.rsplit_once(':').filter(|(class, _)| !class.is_empty())?;
                (class.trim_end_matches(".java"), Moment::Line(line.parse().ok().filter(|&line| line > 0)?))
            }
            _ => return None,
        };
        Some(Condition { pattern: Pattern::new(pattern), moment })
    }

    fn matches_an_ending(&self, name: &str) -> bool {
        names::endings(name).any(|ending| self.pattern.matches(ending))
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let pattern = &self.pattern;
        match self.moment {
            Moment::Load => write!(formatter, "load {pattern}"),
            Moment::Link => write!(formatter, "link {pattern}"),
            Moment::Init(step) => write!(formatter, "init {pattern} step {}", step.number()),
            Moment::Invoke => write!(formatter, "invoke {pattern}"),
            Moment::Throw => write!(formatter, "throw {pattern}"),
            Moment::Line(line) => write!(formatter, "{pattern}:{line}"),
        }
    }
}

impl Breakpoint {
    fn new(number: u32, condition: Condition, hits: usize, vm: &Vm, shows_jdk: bool) -> Breakpoint {
        let (classes, methods, sites) = Default::default();
        let mut breakpoint = Breakpoint { number, condition, hits, classes, methods, sites, has_jdk_methods: false };
        names::loaded(vm).for_each(|class| _ = breakpoint.bind(vm, class, shows_jdk));
        breakpoint
    }

    /// True if the VM now has more to watch.
    fn bind(&mut self, vm: &Vm, id: ClassId, shows_jdk: bool) -> bool {
        let (class, condition) = (&vm.classes[id], &self.condition);
        // While the JDK is hidden, neither `*` nor `Node` means its classes, but `java.util.*` does.
        let is_shown = class.is_application || shows_jdk;
        if !is_shown && condition.pattern.to_string().starts_with('*') {
            return false;
        }
        let matches =
            |name: &str| if is_shown { condition.matches_an_ending(name) } else { condition.pattern.matches(name) };
        let name = class.binary_name();
        let is_named = matches(&name);
        let bound = (self.methods.len(), self.sites.len());
        match condition.moment {
            Moment::Invoke => {
                let is_wanted = |&id: &MethodId| is_named || matches(&format!("{name}.{}", vm.methods[id].name));
                self.methods.extend(class.methods().filter(is_wanted));
                self.has_jdk_methods |= !class.is_application && self.methods.len() > bound.0;
            }
            Moment::Line(line) if is_named || matches(&sources::unit_name(class)) => {
                for method in class.methods() {
                    let rows = vm.code(method).and_then(|code| class.file.line_numbers(&code).ok()).unwrap_or_default();
                    let starts = rows.iter().filter(|row| row.line == line);
                    self.sites.extend(starts.map(|row| Site { method, offset: row.start }));
                }
            }
            _ if is_named => _ = self.classes.insert(id),
            _ => {}
        }
        bound != (self.methods.len(), self.sites.len())
    }

    /// The event has not been recorded yet.
    fn stops_at(&self, vm: &Vm, timeline: &Timeline, event: &Event) -> bool {
        let class = event.class.filter(|class| self.classes.contains(class));
        match (self.condition.moment, event.detail) {
            (Moment::Load, Detail::Load { .. }) => class.is_some(),
            (Moment::Link, Detail::Link(_)) => {
                class.is_some_and(|class| timeline.history(class).all(|earlier| earlier.detail.kind() != Kinds::LINK))
            }
            (Moment::Init(wanted), Detail::Init(step)) => class.is_some() && step == wanted,
            (Moment::Invoke, Detail::Invoke { method, .. }) => self.methods.contains(&method),
            (Moment::Throw, Detail::Throw { exception }) => {
                self.condition.matches_an_ending(&vm.classes[exception].binary_name())
            }
            _ => false,
        }
    }

    fn row(&self) -> Row {
        let remark = match self.condition.moment {
            _ if self.hits > 0 => format!("hit {}", counted(self.hits, "time")),
            Moment::Line(_) if self.sites.is_empty() => "pending: no loaded class has code on that line".to_owned(),
            Moment::Invoke if self.methods.is_empty() => "pending: no loaded class has such a method".to_owned(),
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
    pub fn find(&self, name: &str, moment: Moment) -> Option<u32> {
        let is_it = |each: &&Breakpoint| each.condition.moment == moment && each.condition.matches_an_ending(name);
        self.all.iter().find(is_it).map(|each| each.number)
    }

    pub(super) fn rows(&self) -> Vec<Row> {
        self.all.iter().map(Breakpoint::row).collect()
    }

    /// For a class that has just been loaded. True if the VM now has more to watch.
    pub(super) fn bind(&mut self, vm: &Vm, class: ClassId, shows_jdk: bool) -> bool {
        self.all.iter_mut().map(|each| each.bind(vm, class, shows_jdk)).filter(|&is_new| is_new).count() > 0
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
            if each.condition.moment == Moment::Throw {
                watch.events |= Kinds::THROW;
            } else if !each.methods.is_empty() {
                watch.events |= Kinds::INVOKE;
            }
            if each.has_jdk_methods {
                watch.scope = Scope::All;
            }
        }
    }

    pub(super) fn hit_event(&mut self, vm: &Vm, timeline: &Timeline, event: &Event) -> Option<u32> {
        self.hit(|each| each.stops_at(vm, timeline, event))
    }

    pub(super) fn hit_site(&mut self, site: Site) -> Option<u32> {
        self.hit(|each| each.sites.contains(&site))
    }

    /// Counts each that is hit, and gives the number of the first.
    fn hit(&mut self, is_hit: impl Fn(&Breakpoint) -> bool) -> Option<u32> {
        let hit = self.all.iter_mut().filter(|each| is_hit(each));
        hit.map(|each| {
            each.hits += 1;
            each.number
        })
        .min()
    }
}
