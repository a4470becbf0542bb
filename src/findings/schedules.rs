//! Choosing schedules under which a deadlock that depends on luck would show.
//!
//! A first run tells where threads take initialisations and loaders' locks. Each later run holds a thread at a few such
//! points until the others have gone as far as they can: if one of them can come in from the other side, it does.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::classfile::Symbol;
use crate::vm::Vm;
use crate::vm::config::{Hold, HoldPoint};
use crate::vm::event::{Detail, Event};
use crate::vm::ids::{ClassId, LoaderId, ThreadId};
use crate::vm::init::Step;
use crate::vm::loading::Role;

/// For the points that nothing marks out.
const HOLDS_AT_ONCE: usize = 4;

#[derive(Default)]
pub struct Planner {
    /// For each thread, the classes that it is initialising and the loaders that it is asking, outermost first.
    threads: FxHashMap<ThreadId, (Vec<ClassId>, Vec<LoaderId>)>,
    /// Classes that were asked for again from within another's initialisation.
    in_cycles: Vec<ClassId>,
    /// With how many threads the run had had by then.
    initialized: Vec<(ClassId, usize)>,
    /// The first request that each loader made of another.
    crossings: Vec<([LoaderId; 2], Symbol)>,
    crossed: FxHashSet<[LoaderId; 2]>,
}

#[derive(Debug, Clone)]
pub struct Schedule {
    pub seed: u64,
    pub holds: Vec<Hold>,
}

impl Planner {
    pub fn event(&mut self, vm: &Vm, event: &Event) {
        let (classes, loaders) = self.threads.entry(event.thread).or_default();
        match (event.detail, event.class) {
            (Detail::Init(Step::Claim), Some(class)) => {
                classes.push(class);
                if vm.classes[class].is_application && vm.class_initializer(class).is_some() {
                    self.initialized.push((class, vm.threads.len()));
                }
            }
            (Detail::Init(Step::Finish | Step::Fail), _) => drop(classes.pop()),
            (Detail::Init(Step::Reenter), Some(class))
                if classes.last() != Some(&class) && !self.in_cycles.contains(&class) =>
            {
                self.in_cycles.push(class)
            }
            (Detail::Request { answer: None, .. }, _) => {
                if let Some(&outer) = loaders.last().filter(|&&outer| outer != event.loader)
                    && vm.loaders[event.loader].role == Role::Custom
                    && self.crossed.insert([outer, event.loader])
                {
                    self.crossings.push(([outer, event.loader], event.name));
                }
                loaders.push(event.loader);
            }
            (Detail::Request { .. }, _) => drop(loaders.pop()),
            _ => {}
        }
    }

    /// The likeliest first, and without end: each round has another seed. `None` if the program has only one thread.
    pub fn schedules(&self, vm: &Vm) -> Option<impl Iterator<Item = Schedule> + use<>> {
        let is_programs = |&thread: &ThreadId| {
            let stack = vm.threads[thread].origin.map(|origin| vm.events.stack(origin.stack));
            stack.is_some_and(|mut stack| stack.any(|site| vm.owner(site.method).is_application))
        };
        let second_thread = vm.threads.indices().find(is_programs)?;
        let hold = |point, name: Symbol| Hold { point, class: name.to_string() };
        let name = |class: ClassId| vm.classes[class].name;
        let is_mutual = |[one, other]: [LoaderId; 2]| self.crossed.contains(&[other, one]);
        let crossings = |mutual| {
            self.crossings
                .iter()
                .filter(move |(pair, _)| is_mutual(*pair) == mutual)
                .map(move |&(_, name)| hold(HoldPoint::Load, name))
        };
        let in_cycles = |own| {
            self.in_cycles
                .iter()
                .filter(move |&&class| vm.classes[class].is_application == own)
                .map(move |&class| hold(HoldPoint::Init, name(class)))
        };

        let mut plans = Vec::from_iter(crossings(true).chain(in_cycles(true)).map(|hold| vec![hold]));
        let shared = Vec::from_iter(
            self.initialized
                .iter()
                .filter(|(_, threads)| *threads > second_thread.index())
                .map(|(class, _)| name(*class)),
        );
        for chunk in shared.chunks(HOLDS_AT_ONCE) {
            plans.extend(
                [HoldPoint::Init, HoldPoint::Use].map(|point| chunk.iter().map(|&name| hold(point, name)).collect()),
            );
        }
        plans.extend(
            Vec::from_iter(crossings(false).chain(in_cycles(false))).chunks(HOLDS_AT_ONCE).map(<[Hold]>::to_vec),
        );
        let first = vm.config.seed;
        let rounds = (0..).map(move |round: u64| {
            (
                first.wrapping_add(round),
                if round == 0 { plans.clone() } else { [vec![Vec::new()], plans.clone()].concat() },
            )
        });
        Some(rounds.flat_map(|(seed, plans)| plans.into_iter().map(move |holds| Schedule { seed, holds })))
    }
}
