//! The limits on the memory that classes take, which lies outside the heap.

use crate::vm::Vm;
use crate::vm::class::{Class, State as ClassState};
use crate::vm::heap::SoftReferences;
use crate::vm::procedure::Flow;

/// For all the classes of a run. Events name them, so they are kept when they are unloaded.
const MOST_BYTES: u64 = 1 << 30;
/// About what the VM holds for a small class, besides its file.
const BYTES_FOR_A_CLASS: u64 = 2 << 10;

#[derive(Default, Clone)]
pub struct State {
    /// How many of the classes the sums are of.
    counted: usize,
    kept: u64,
    /// Towards `-XX:MaxMetaspaceSize`. Classes that have been unloaded come off only when that is reached.
    loaded: u64,
}

impl Vm {
    /// For a native that is about to define a class from so many bytes. It may collect.
    pub(super) fn reserve_metaspace(&mut self, size: u64) -> Flow<()> {
        let sums = &mut self.natives.metaspace;
        for class in self.classes.iter().skip(std::mem::replace(&mut sums.counted, self.classes.len())) {
            sums.kept += class.file.bytes.len() as u64 + BYTES_FOR_A_CLASS;
            sums.loaded += metaspace_of(class);
        }
        if sums.kept + size > MOST_BYTES {
            self.notice(format!("the classes of a run may take {} MiB, also when unloaded", MOST_BYTES >> 20));
            return Err(self.out_of_memory("Metaspace"));
        }
        let is_full = |vm: &Vm| vm.config.max_metaspace.is_some_and(|most| vm.natives.metaspace.loaded + size > most);
        for soft in [SoftReferences::Keep, SoftReferences::Clear] {
            if is_full(self) {
                self.collect(soft);
                self.natives.metaspace.loaded = self.classes.iter().map(metaspace_of).sum();
            }
        }
        if is_full(self) { Err(self.out_of_memory("Metaspace")) } else { Ok(()) }
    }
}

/// HotSpot takes about as much as the file has. Many of the JDK's own classes are in its shared archive, and take none.
fn metaspace_of(class: &Class) -> u64 {
    let counts = class.is_application && !class.is_unloaded && class.state != ClassState::Refused;
    if counts { class.file.bytes.len() as u64 } else { 0 }
}
