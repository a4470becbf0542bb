//! Checkpoints: what a clone would hold, but sharing with earlier ones the pages that have not changed.

use super::Vm;
use super::class::{Class, Field, Method};
use super::event::Place;

use super::loading::{Loader, Module};
use super::pages::{Item, Ledger, Saved, save_fields};

pub struct Checkpoint {
    pub tick: u64,
    saved: Saved<Vm>,
    _charge: super::pages::Charge,
}

/// For what natives, the scheduler and the smaller tables hold.
const SUNDRIES: usize = 256 << 10;

impl Vm {
    /// From then on the host keeps a journal, as it does for a clone.
    pub fn checkpoint(&mut self, ledger: &Ledger) -> Checkpoint {
        let stacks = self.threads.iter().map(|thread| size_of_val(thread) + size_of_val(&*thread.slots));
        let _charge = ledger.charge(SUNDRIES + stacks.sum::<usize>() + self.classes.len() * 128);
        let tick = self.tick;
        let saved = save_fields!(self, ledger, Vm {
            cloned: config threads current tick host notices has_main_class end watch interned collector scheduler boot_path
                constraints log_file agents reentries permitted_uses specializations known natives;
            saved: classes methods fields resolutions loaders modules events heap code;
        });
        Checkpoint { tick, saved, _charge }
    }

    /// The checkpoint may be of any VM. It is quickest if this one has been near it.
    pub fn restore(&mut self, checkpoint: &Checkpoint) {
        (checkpoint.saved)(self);
    }
}

impl Item for Class {
    const PER_PAGE: usize = 1;

    fn owned_bytes(&self) -> usize {
        self.pool.bytes()
    }
}

impl Item for Loader {
    const PER_PAGE: usize = 1;

    fn owned_bytes(&self) -> usize {
        self.classes.capacity() * 20 + size_of_val(&*self.defined)
    }
}

impl Item for Module {
    const PER_PAGE: usize = 1;
}

impl Item for Method {
    const PER_PAGE: usize = 64;
}

impl Item for Field {}

impl Item for Place {}
