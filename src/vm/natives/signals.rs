//! Signals: what the program wants done with each, and handing one to the JDK.

use std::collections::{BTreeMap, VecDeque};

use libc::{SIGCHLD, SIGCONT, SIGHUP, SIGINT, SIGPIPE, SIGTERM, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH, SIGXFSZ};

use super::{Args, Name, Native};
use crate::vm::Vm;
use crate::vm::procedure::{Activity, Flow, Stop};
use crate::vm::script::{Line, Script};
use crate::vm::value::{Ref, Slot};

/// In the JDK's numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    Default = 0,
    Ignore = 1,
    Dispatch = 2,
}

#[derive(Default, Clone)]
pub struct State {
    actions: BTreeMap<i32, Action>,
    /// Each has a dispatcher on its way.
    pending: VecDeque<i32>,
}

/// HotSpot keeps these for itself, or cannot catch them.
const RESERVED: [i32; 6] = [libc::SIGFPE, libc::SIGILL, libc::SIGSEGV, libc::SIGQUIT, libc::SIGKILL, libc::SIGSTOP];

/// The life of a thread that dispatches one signal. The handler's own thread takes after it.
const DISPATCHER: &[Line] = &[
    |vm, _| vm.attach_current_thread("Signal Dispatcher").map(Some),
    |vm, _| {
        const PRIORITY: i32 = 9;
        let fields = vm.thread_fields(vm.thread().object);
        vm.set(fields, "daemon", true);
        vm.set(fields, "priority", PRIORITY);
        vm.set(fields, "group", vm.get::<Ref>(vm.scheduler.main_group, "parent"));
        vm.publish_status(vm.current);
        let class = if vm.version() == 8 { "sun/misc/Signal" } else { "jdk/internal/misc/Signal" };
        vm.initialized_boot_class(class)?;
        let number = vm.natives.signals.pending.pop_front().unwrap_or_default();
        vm.static_call(class, "dispatch", &[number.into()]).map(Some)
    },
    |vm, _| vm.announce_end_of_thread().map(|()| None),
];

pub fn find(name: Name) -> Option<Native> {
    if !matches!(name.class, "sun/misc/Signal" | "jdk/internal/misc/Signal") {
        return None;
    }
    Some(match name.method {
        "findSignal" | "findSignal0" => |vm, args| {
            let signal = format!("SIG{}", vm.string_argument(args, 0)?).parse::<nix::sys::signal::Signal>();
            Ok(signal.map_or(-1, |signal| signal as i32).into())
        },
        "handle0" => handle,
        "raise0" => |vm, args| {
            vm.deliver_signal(args.get(0));
            Ok(Slot::VOID)
        },
        _ => return None,
    })
}

/// Gives the action before, or -1 for a signal that the program cannot have.
fn handle(vm: &mut Vm, args: &Args) -> Flow {
    let number = args.get(0);
    let ends_program = matches!(number, SIGHUP | SIGINT | SIGTERM);
    let is_reserved = RESERVED.contains(&number) || number == libc::SIGUSR1 && vm.version() == 8;
    if is_reserved || ends_program && vm.config.vm_arguments.iter().any(|option| option == "-Xrs") {
        return Ok((-1_i64).into());
    } else if ends_program && vm.host.ignores_signal(number) {
        return Ok((Action::Ignore as i64).into());
    }
    let action = match args.get::<i64>(1) {
        1 => Action::Ignore,
        2 => Action::Dispatch,
        _ => Action::Default,
    };
    if action != Action::Default {
        vm.host.catch_signal(number);
    }
    if ends_program {
        // Tools that attach to a VM send it, and must not kill the program.
        vm.host.catch_signal(libc::SIGQUIT);
    }
    Ok((vm.natives.signals.actions.insert(number, action).unwrap_or(Action::Default) as i64).into())
}

impl Vm {
    /// Sends the program a signal, which arrives as it runs on. It is an input, as typed text is: a clone gets it at
    /// the same point. Unless the program has other plans, `SIGINT` and `SIGTERM` run its shutdown hooks and end it.
    pub fn signal(&mut self, number: i32) {
        self.host.send_signal(number);
    }

    pub(in crate::vm) fn deliver_signal(&mut self, number: i32) {
        const HARMLESS: [i32; 9] = [SIGCHLD, SIGCONT, SIGURG, SIGWINCH, SIGTSTP, SIGTTIN, SIGTTOU, SIGPIPE, SIGXFSZ];
        match self.natives.signals.actions.get(&number).unwrap_or(&Action::Default) {
            Action::Dispatch => {
                let script = Script::new(Activity::Thread, DISPATCHER, |_, _, _| Ok(Stop::Yield));
                // On HotSpot too, a signal is lost if no thread can be made for it.
                if let Ok(thread) = self.spawn(script, None) {
                    self.threads[thread].is_daemon = true;
                    self.natives.signals.pending.push_back(number);
                }
            }
            Action::Default if number == libc::SIGQUIT => {
                self.notice("SIGQUIT, which asks for a thread dump or for a tool to attach, is ignored".to_owned());
            }
            Action::Default if !HARMLESS.contains(&number) => drop(self.exit(128 + number)),
            _ => {}
        }
    }
}
