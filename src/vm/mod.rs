//! The stepping JVM. It is plain data: [`Vm::run`] advances it to the next pause, and a clone goes on from there.

mod boot;
mod calls;
mod cause;
mod checkpoint;
pub mod class;
pub mod clue;
pub mod config;
pub mod event;
mod exceptions;
pub mod format;
mod heap;
pub mod host;
pub mod ids;
pub mod init;
pub mod inspect;
mod interpreter;
mod jdk;
pub mod linking;
pub mod loading;
mod natives;
mod pages;
pub mod procedure;
mod run;
mod script;
pub mod threads;
pub mod value;
pub mod verifier;
pub mod watch;

use std::sync::Arc;

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::checkpoint::Checkpoint;
use self::class::{Class, Field, Method};
use self::config::Config;
use self::event::{Events, Site};
use self::heap::{Collector, Heap, Interned};
use self::host::{Console, Host};
use self::ids::{ClassId, FieldId, LoaderId, MethodId, ModuleId, ThreadId};
use self::interpreter::CodeStore;
use self::linking::{Resolution, ResolutionId};
use self::loading::{Agents, BootPath, Constraints, Loader, Module};
pub use self::natives::has_native;
pub use self::pages::{Ledger, Table, make_room};
pub use self::run::{End, Notice, Pause};
use self::threads::{Scheduler, Thread};
use self::watch::Watch;
use crate::classfile::Symbol;

#[derive(Clone)]
pub struct Vm {
    pub config: Arc<Config>,
    pub classes: Table<ClassId, Class>,
    pub methods: Table<MethodId, Method>,
    pub fields: Table<FieldId, Field>,
    pub loaders: Table<LoaderId, Loader>,
    pub modules: Table<ModuleId, Module>,
    pub threads: IndexVec<ThreadId, Thread>,
    /// The thread that ran last.
    pub current: ThreadId,
    /// Counts calls, backward branches and throws.
    pub tick: u64,
    pub events: Events,
    pub host: Host,
    /// Where the run may have begun to differ from HotSpot's.
    pub notices: Vec<Notice>,
    /// Whether the launcher has found it, with its `main`.
    pub has_main_class: bool,
    end: Option<End>,
    watch: Watch,
    heap: Heap,
    interned: Interned,
    collector: Collector,
    code: CodeStore,
    resolutions: Table<ResolutionId, Resolution>,
    scheduler: Scheduler,
    boot_path: BootPath,
    constraints: Constraints,
    log_file: Option<host::File>,
    agents: Agents,
    /// The places from which step 3 has been reported for a class.
    reentries: FxHashSet<(Site, ClassId)>,
    /// The classes that the security manager has let a loader's protection domain use.
    permitted_uses: FxHashSet<(LoaderId, value::Ref, ClassId)>,
    /// The methods made for each descriptor with which a signature-polymorphic one is called.
    specializations: FxHashMap<(MethodId, Symbol), MethodId>,
    known: jdk::Known,
    natives: natives::State,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    BootPath(#[from] crate::classpath::Error),
    #[error("cannot reserve 4 GiB of address space for the Java heap: {0}")]
    Heap(std::io::Error),
}

impl Vm {
    /// A VM that has done nothing yet, and reports nothing until it is given a [`Watch`].
    pub fn new(config: Config, console: Console) -> Result<Vm, Error> {
        let mut vm = Vm {
            classes: Table::default(),
            methods: Table::default(),
            fields: Table::default(),
            loaders: index_vec![Loader::bootstrap()].into(),
            modules: Module::first().into(),
            threads: IndexVec::new(),
            current: ThreadId::MAIN,
            tick: 0,
            events: Events::default(),
            host: Host::new(console),
            notices: Vec::new(),
            has_main_class: false,
            end: None,
            watch: Watch::default(),
            heap: Heap::new(config.max_heap.unwrap_or(heap::LARGEST_HEAP)).map_err(Error::Heap)?,
            interned: Interned::default(),
            collector: Collector::default(),
            code: CodeStore::new(),
            resolutions: Table::default(),
            scheduler: Scheduler::new(config.seed),
            boot_path: BootPath::open(&config)?,
            constraints: Constraints::default(),
            log_file: None,
            agents: Agents::default(),
            reentries: FxHashSet::default(),

            permitted_uses: FxHashSet::default(),
            specializations: FxHashMap::default(),
            known: jdk::Known::default(),
            natives: natives::State::default(),
            config: Arc::new(config),
        };
        vm.define_primitive_types();
        vm.start_boot();
        Ok(vm)
    }

    /// The JDK's feature release.
    pub fn version(&self) -> u32 {
        self.config.java_version
    }

    pub fn thread(&self) -> &Thread {
        &self.threads[self.current]
    }

    fn thread_mut(&mut self) -> &mut Thread {
        &mut self.threads[self.current]
    }
}
