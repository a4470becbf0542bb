//! Monitors. An object's lock word says all there is to say of an uncontended one.

use super::Blocker;
use crate::vm::Vm;
use crate::vm::heap::LOCK;
use crate::vm::ids::ThreadId;
use crate::vm::procedure::{Flow, Stop};
use crate::vm::value::{Ref, Slot};

/// From the top: one more than the owner's id, a bit for "others wait to enter", and seven bits that count entries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LockWord(pub u32);

const NOT_OWNER: &str = "java/lang/IllegalMonitorStateException";
const MOST_ENTRIES: u32 = 0x7F;
const CONTENDED: u32 = 0x80;

impl LockWord {
    #[inline(always)]
    fn unentered(thread: ThreadId) -> u32 {
        (thread.raw() + 1) << 8
    }

    fn owner(self) -> Option<ThreadId> {
        (self.0 >> 8).checked_sub(1).map(ThreadId::from_raw)
    }

    #[inline(always)]
    fn entries(self) -> u32 {
        self.0 & MOST_ENTRIES
    }

    /// `None` if the word alone cannot do it.
    #[inline(always)]
    pub fn entered(self, thread: ThreadId) -> Option<LockWord> {
        let mine = LockWord::unentered(thread);
        match self.0 {
            0 => Some(LockWord(mine + 1)),
            word => (word & !0xFF == mine && self.entries() < MOST_ENTRIES).then_some(LockWord(word + 1)),
        }
    }

    /// `None` if the word alone cannot do it.
    #[inline(always)]
    pub fn exited(self, thread: ThreadId) -> Option<LockWord> {
        match self.0.wrapping_sub(LockWord::unentered(thread)) {
            1 => Some(LockWord(0)),
            2..MOST_ENTRIES => Some(LockWord(self.0 - 1)),
            _ => None,
        }
    }
}

impl Vm {
    fn lock_word(&self, object: Ref) -> LockWord {
        LockWord(self.heap.get(object, LOCK))
    }

    pub fn monitor_owner(&self, object: Ref) -> Option<ThreadId> {
        self.lock_word(object).owner()
    }

    /// Stops while another thread has the monitor.
    pub(in crate::vm) fn enter_monitor(&mut self, object: Ref) -> Flow<()> {
        let word = self.lock_word(object);
        if let Some(LockWord(entered)) = word.entered(self.current) {
            self.heap.set(object, LOCK, entered);
        } else if word.owner() == Some(self.current) {
            *self.scheduler.extra_entries.entry(object).or_default() += 1;
        } else {
            self.heap.set(object, LOCK, word.0 | CONTENDED);
            return Err(self.block(Blocker::Monitor(object), None));
        }
        Ok(())
    }

    pub(in crate::vm) fn exit_monitor(&mut self, object: Ref) -> Flow<()> {
        let word = self.owned_lock_word(object).map_err(|_| self.raise(NOT_OWNER, None))?;
        match self.scheduler.extra_entries.remove(&object) {
            Some(1) => {}
            Some(extra) => drop(self.scheduler.extra_entries.insert(object, extra - 1)),
            None if word.entries() > 1 => self.heap.set(object, LOCK, word.0 - 1),
            None => self.release(object),
        }
        Ok(())
    }

    /// All who wait to enter try again, so that those who lose mark the word anew.
    fn release(&mut self, object: Ref) {
        self.heap.set(object, LOCK, 0u32);
        self.wake_all(Blocker::Monitor(object));
    }

    fn owned_lock_word(&self, object: Ref) -> Flow<LockWord> {
        let message = (self.version() > 11).then(|| "current thread is not owner".to_owned());
        let owned = Some(self.lock_word(object)).filter(|word| word.owner() == Some(self.current));
        owned.ok_or_else(|| self.raise(NOT_OWNER, message))
    }

    /// For `Object.wait`'s native.
    pub(in crate::vm) fn wait(&mut self, object: Ref, nanos: Option<u64>) -> Flow {
        let entries = self.owned_lock_word(object)?.entries();
        self.throw_if_interrupted(None)?;
        let extra = self.scheduler.extra_entries.remove(&object);
        self.release(object);
        let mut has_entered = false;
        Err(self.block(Blocker::Notification(object), nanos).then(move |vm, outcome| {
            outcome?;
            if !has_entered {
                vm.enter_monitor(object)?;
                has_entered = true;
                vm.heap.set(object, LOCK, vm.lock_word(object).0 - 1 + entries);
                vm.scheduler.extra_entries.extend(extra.map(|extra| (object, extra)));
            }
            if let Err(interruption) = vm.throw_if_interrupted(None) {
                // This thread may have been the one notified, and the notification must not be lost with it.
                vm.wake_one(Blocker::Notification(object));
                return Err(interruption);
            }
            Ok(Slot::VOID)
        }))
    }

    pub(in crate::vm) fn notify(&mut self, object: Ref, all: bool) -> Result<Slot, Stop> {
        self.owned_lock_word(object)?;
        while self.wake_one(Blocker::Notification(object)) && all {}
        Ok(Slot::VOID)
    }
}
