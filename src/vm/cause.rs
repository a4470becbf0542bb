//! Telling from a thread's stack what made something happen.

use crate::classfile::opcode::INVOKEDYNAMIC;
use crate::vm::Vm;
use crate::vm::event::{Cause, Site, Trigger};
use crate::vm::ids::MethodId;
use crate::vm::interpreter::FrameFlags;
use crate::vm::jdk;
use crate::vm::procedure::Activity;

impl Vm {
    /// The current thread's Java frames, innermost first.
    pub(crate) fn sites(&self) -> impl Iterator<Item = Site> {
        self.sites_of(self.current)
    }

    /// The trigger, at the innermost Java frame.
    pub(crate) fn here(&self, trigger: Trigger) -> Cause {
        Cause { trigger, site: self.sites().next() }
    }

    /// The instruction that the innermost Java frame is at.
    pub(crate) fn instruction_cause(&self) -> Cause {
        let frame = self.thread().frames.iter().rfind(|frame| !frame.is_procedure());
        if frame.is_some_and(|frame| frame.flags.contains(FrameFlags::UNWINDING)) {
            return self.here(Trigger::CatchType);
        }
        let opcode = self.sites().next().and_then(|site| self.opcode_at(site));
        self.here(opcode.map_or(Trigger::Vm, Trigger::Instruction))
    }

    /// For what a native does on request. What the launcher asks for is the main class.
    pub(crate) fn call_cause(&self) -> Cause {
        let cause = self.reflection_cause();
        let is_launcher = cause.site.is_some_and(|site| self.owner(site.method).name == jdk::LAUNCHER_HELPER);
        if is_launcher { Cause { trigger: Trigger::MainClass, site: None } } else { cause }
    }

    /// The reflective method that was called, and who called it.
    pub(crate) fn reflection_cause(&self) -> Cause {
        let mut sites = self.sites();
        let Some(Site { method: mut called, .. }) = sites.next() else { return self.here(Trigger::Vm) };
        for site in sites {
            if !self.is_reflective(site.method) {
                return Cause { trigger: self.call_trigger(called, site), site: Some(site) };
            }
            called = site.method;
        }
        Cause { trigger: Trigger::Call(called), site: None }
    }

    fn call_trigger(&self, called: MethodId, caller: Site) -> Trigger {
        let is_linking = self.owner(called).name == jdk::METHOD_HANDLE_NATIVES;
        match self.opcode_at(caller) {
            Some(opcode) if is_linking || opcode == INVOKEDYNAMIC => Trigger::Instruction(opcode),
            _ if self.is_hidden_frame(called) => Trigger::MethodHandle,
            _ => Trigger::Call(called),
        }
    }

    fn is_reflective(&self, method: MethodId) -> bool {
        let class = self.owner(method);
        !class.is_application && jdk::is_reflective(&class.name)
    }

    /// The innermost load of this name that the VM has asked for on this thread.
    pub(crate) fn load_under_way(&self, wanted: &str) -> Option<Activity> {
        self.thread().activities().find(|activity| matches!(activity, Activity::Load { name, .. } if *name == wanted))
    }
}
