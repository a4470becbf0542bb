//! Java agents: starting them, and showing each class's bytes to their transformers before it is derived.
//!
//! The JDK's own code calls the transformers. A probe on their `transform` methods tells which of them made a change.

use bytes::Bytes;
use rustc_hash::{FxHashMap, FxHashSet};

use super::boot_path::package_of;
use super::define::Definition;
use crate::classfile::symbol;
use crate::vm::Vm;
use crate::vm::config::Agent;
use crate::vm::host::Stream;
use crate::vm::ids::{ClassId, LoaderId, ModuleId, ThreadId};
use crate::vm::procedure::{Activity, Flow, Outcome, Procedure, Stop};
use crate::vm::script::{Line, Script};
use crate::vm::value::{Ref, Slot};

pub const INSTRUMENTATION: &str = "sun/instrument/InstrumentationImpl";
const MANAGER: &str = "sun/instrument/TransformerManager";
/// What a shell reports for HotSpot's abort.
const ABORTED: i32 = 128 + libc::SIGABRT;

#[derive(Default, Clone)]
pub struct Agents {
    /// The `Instrumentation` of each that has started, in the configuration's order.
    started: Vec<Ref>,
    /// Innermost last.
    offers: Vec<Offer>,
    changes: FxHashMap<ClassId, Vec<Change>>,
    changed_modules: FxHashSet<ModuleId>,
}

/// A transformer has given other bytes for a class than it got.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Change {
    pub transformer: ClassId,
    /// For `Vm::agent`.
    pub agent: usize,
}

/// Those of an agent's transformers that can retransform, or those that cannot.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Group {
    agent: usize,
    retransforms: bool,
}

/// A class that a group is looking at. The group is not shown those that it loads meanwhile.
#[derive(Clone)]
struct Offer {
    thread: ThreadId,
    group: Group,
    definition: Definition,
}

/// Its outcome is the class's mirror.
#[derive(Clone)]
struct Transform {
    definition: Definition,
    /// Those that are yet to see it, the next one last.
    groups: Vec<Group>,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Offering,
    Answering,
    Deriving,
}

/// `kept[0]` is the agent's `Instrumentation`.
const START: &[Line] = &[
    |vm, script| {
        // Loaded later, it would be shown to the transformer that has caused it, and could be needed again.
        vm.boot_class("java/lang/ClassCircularityError")?;
        let (class, index) = (vm.initialized_boot_class(INSTRUMENTATION)?, vm.agents.started.len());
        let Agent { can_redefine, can_prefix_natives, .. } = *vm.agent(index);
        let arguments = [Slot(index as u64), can_redefine.into(), can_prefix_natives.into(), false.into()];
        let (object, call) = vm
            .constructor_call(class, "(JZZZ)V", &arguments)
            .or_else(|_| vm.constructor_call(class, "(JZZ)V", &arguments[..3]))?;
        vm.agents.started.push(object);
        vm.collector.pinned.insert(object);
        script.kept[0] = object;
        Ok(Some(call))
    },
    |vm, _| {
        let index = vm.agents.started.len() - 1;
        let Agent { jar, boot_path, .. } = vm.agent(index).clone();
        if index == vm.config.agents.len() {
            // The main jar's. HotSpot passes over an entry that it cannot open.
            boot_path.iter().for_each(|path| drop(vm.boot_path.append(path)));
        } else if vm.version() > 8 {
            return vm.append_to_class_path(&jar).map(Some);
        }
        Ok(None)
    },
    |vm, script| {
        let (class, index) = (vm.boot_class(INSTRUMENTATION)?, vm.agents.started.len() - 1);
        let Agent { class: name, options, .. } = vm.agent(index).clone();
        let arguments = [vm.new_string(&name).into(), vm.new_optional_string(options.as_deref()).into()];
        let entry =
            if index < vm.config.agents.len() { "loadClassAndCallPremain" } else { "loadClassAndCallAgentmain" };
        vm.virtual_call(class, (entry, "(Ljava/lang/String;Ljava/lang/String;)V"), script.kept[0], &arguments).map(Some)
    },
];

impl Procedure for Transform {
    fn resume(&mut self, vm: &mut Vm, outcome: Outcome) -> Flow {
        match self.stage {
            Stage::Deriving => return Ok(outcome?),
            Stage::Answering if let Some(index) = vm.innermost_offer() => {
                self.stage = Stage::Offering;
                self.definition.changes = vm.agents.offers.remove(index).definition.changes;
                // As on HotSpot, an exception counts as no change.
                if let Some(array) = outcome.ok().and_then(|array| array.to::<Ref>().non_null()) {
                    self.definition.bytes = Bytes::copy_from_slice(vm.heap.byte_array(array));
                    if let Some(module) =
                        self.named_module(vm).filter(|&module| vm.agents.changed_modules.insert(module))
                    {
                        // The new code may call the agent's classes, which are in an unnamed module.
                        let module = vm.modules[module].object.into();
                        return Err(vm.static_call("jdk/internal/module/Modules", "transformedByAgent", &[module])?);
                    }
                }
            }
            _ => {}
        }
        match self.groups.pop() {
            Some(group) => Err(self.offer(vm, group)?),
            None => {
                self.stage = Stage::Deriving;
                Err(vm.derive(self.definition.clone()))
            }
        }
    }

    /// A transformer that needs the very class that it is shown gets a `ClassCircularityError` only from the bootstrap
    /// loader. Any other defines the class a second time.
    fn activity(&self) -> Activity {
        match self.definition {
            Definition { name: Some(name), loader: loader @ LoaderId::BOOTSTRAP, .. }
                if self.stage != Stage::Deriving =>
            {
                Activity::Define { name, loader }
            }
            _ => Activity::Continuation,
        }
    }

    fn roots(&self) -> Vec<Ref> {
        self.definition.roots()
    }
}

impl Transform {
    fn named_module(&self, vm: &Vm) -> Option<ModuleId> {
        vm.loaders[self.definition.loader].packages.get(&symbol(package_of(&self.definition.name?))).copied()
    }

    fn offer(&mut self, vm: &mut Vm, group: Group) -> Flow<Stop> {
        let (Definition { loader, name, protection_domain, .. }, receiver) =
            (&self.definition, vm.agents.started[group.agent]);
        let method = vm.classes[vm.class_of(receiver)].methods().find(|&method| vm.methods[method].name == "transform");
        let method = method.ok_or_else(|| vm.error("java/lang/NoSuchMethodError", "transform"))?;
        let (name, bytes) = (vm.new_optional_string(name.as_deref()), vm.new_byte_array(&self.definition.bytes));
        let module =
            (vm.version() > 8).then(|| self.named_module(vm).map_or(Ref::NULL, |module| vm.modules[module].object));
        let rest = [vm.loaders[*loader].object, name, Ref::NULL, *protection_domain, bytes];
        let objects = [receiver].into_iter().chain(module).chain(rest).map(Slot::from);
        vm.agents.offers.push(Offer { thread: vm.current, group, definition: self.definition.clone() });
        self.stage = Stage::Answering;
        Ok(Stop::Call(method, objects.chain([group.retransforms.into()]).collect()))
    }
}

impl Vm {
    /// In the order in which they start: those of `-javaagent`, and then the main jar's.
    pub fn agent(&self, index: usize) -> &Agent {
        let mut all = self.config.agents.iter().chain(&self.config.launcher_agent);
        all.nth(index).expect("only those of the configuration are started")
    }

    /// What agents did to the class's bytes, in order.
    pub fn changes(&self, class: ClassId) -> &[Change] {
        self.agents.changes.get(&class).map_or(&[], Vec::as_slice)
    }

    /// Stops until the `premain` of each `-javaagent` has run. If one throws, the VM ends.
    pub(in crate::vm) fn start_agents(&mut self) -> Flow<()> {
        let abort = |vm: &mut Vm, script: &mut Script, exception| {
            script.switch_to(&[|vm, _| {
                // If the standard output is closed there is nobody to tell.
                let _ = vm.host.print(Stream::Out, b"FATAL ERROR in native method: processing of -javaagent failed\n");
                Err(vm.exit(ABORTED))
            }]);
            if script.exceptions > 1 { Ok(Stop::Yield) } else { vm.dispatch_uncaught(exception) }
        };
        let are_all_started = self.agents.started.len() >= self.config.agents.len();
        if are_all_started { Ok(()) } else { Err(Stop::need(Script::new(Activity::Launch, START, abort))) }
    }

    /// `None` unless the main jar names one that has not started.
    pub(in crate::vm) fn launcher_agent_start(&self) -> Option<Stop> {
        let is_due = self.config.launcher_agent.is_some() && self.agents.started.len() == self.config.agents.len();
        // The JDK's launcher says only that the agent has failed, so the VM shows why.
        let show_and_throw = |vm: &mut Vm, script: &mut Script, exception| {
            script.kept[0] = exception;
            script.switch_to(&[|_, script| Err(Stop::Throw(script.kept[0]))]);
            if script.exceptions > 1 { Ok(Stop::Yield) } else { vm.dispatch_uncaught(exception) }
        };
        is_due.then(|| Stop::need(Script::new(Activity::Launch, START, show_and_throw)))
    }

    /// The call that adds a jar to the system class loader's path.
    pub(in crate::vm) fn append_to_class_path(&mut self, jar: &str) -> Flow<Stop> {
        let loader: Ref = self.get_static(self.known.class_loader, "scl").unwrap_or_default();
        let (method, jar) = (("appendToClassPathForInstrumentation", "(Ljava/lang/String;)V"), self.new_string(jar));
        self.virtual_call(self.class_of(loader), method, loader, &[jar.into()])
            .map_err(|_| self.error("java/lang/UnsupportedOperationException", "Not supported"))
    }

    /// What must be done to define the class. Its outcome is the mirror.
    pub(in crate::vm) fn define(&mut self, definition: Definition) -> Stop {
        // JDK 8 shows even its anonymous classes.
        let is_shown = (definition.hidden.is_none() || self.version() == 8) && !self.thread().object.is_null();
        let of_kind = |retransforms| (0..self.agents.started.len()).map(move |agent| Group { agent, retransforms });
        let all = of_kind(false).chain(of_kind(true));
        let groups = Vec::from_iter(all.rev().filter(|&group| is_shown && self.is_listening(group)));
        if groups.is_empty() {
            return self.derive(definition);
        }
        Stop::need(Transform { definition, groups, stage: Stage::Offering })
    }

    fn is_listening(&self, group: Group) -> bool {
        // The misspelling is the JDK's.
        let field = if group.retransforms { "mRetransfomableTransformerManager" } else { "mTransformerManager" };
        let list: Ref = self.get(self.get(self.agents.started[group.agent], field), "mTransformerList");
        let is_busy = self.agents.offers.iter().any(|offer| (offer.thread, offer.group) == (self.current, group));
        !list.is_null() && self.heap.length(list) > 0 && !is_busy
    }

    fn innermost_offer(&self) -> Option<usize> {
        self.agents.offers.iter().rposition(|offer| offer.thread == self.current)
    }

    /// A transformer's method is about to return this array.
    pub(super) fn note_transformed(&mut self, transformer: Ref, array: Ref) {
        // Transformers call each other too.
        let is_outermost = self.sites().nth(1).is_some_and(|caller| self.owner(caller.method).name == MANAGER);
        let Some(index) = self.innermost_offer().filter(|_| is_outermost && !array.is_null()) else { return };
        let transformer = self.class_of(transformer);
        let (Offer { group, definition, .. }, bytes) = (&mut self.agents.offers[index], self.heap.byte_array(array));
        if definition.bytes != bytes {
            definition.bytes = Bytes::copy_from_slice(bytes);
            definition.changes.push(Change { transformer, agent: group.agent });
        }
    }

    pub(super) fn keep_changes(&mut self, class: ClassId, changes: &[Change]) {
        self.agents.changes.extend((!changes.is_empty()).then(|| (class, changes.to_vec())));
    }
}
