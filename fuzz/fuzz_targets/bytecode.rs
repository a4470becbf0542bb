//! The verifier, and the interpreter's translator, on a whole VM. What the verifier refuses is run unverified.

#![no_main]

use std::cell::RefCell;
use std::time::Duration;

use classwalk::launch::Program;
use classwalk::vm::format::{self, Rules};
use classwalk::vm::host::{Console, Host};
use classwalk::vm::ids::ThreadId;
use classwalk::vm::threads::{Blocker, Status};
use classwalk::vm::watch::{Scope, Stepping, Watch};
use classwalk::vm::{Checkpoint, End, Ledger, Pause, Vm};

const RUNNER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fuzz_targets/Runner.java");
const TICKS_FOR_A_PAUSE: u64 = 500;
const MOST_TICKS: u64 = 50_000;
const MOST_PAUSES: usize = 600;

thread_local! {
    static RUNNERS: RefCell<[Runner; 2]> = RefCell::new(["-Xverify:remote", "-Xverify:none"].map(Runner::new));
}

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    classwalk_fuzz::mutate_class(data, size, most, seed)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let rules = Rules { java_version: 25, enable_preview: false, strict: false };
    if format::parse(bytes.to_vec().into(), None, rules).is_ok() {
        RUNNERS.with_borrow_mut(|[verifying, trusting]| {
            if verifying.run(bytes) == Some(End::Exited(1)) {
                trusting.run(bytes);
            }
        });
    }
});

/// A VM, and its state as it waits for a class.
struct Runner(Vm, Checkpoint);

impl Runner {
    fn new(option: &str) -> Runner {
        let arguments = [option, "-Xss160k", "-Xmx32m", RUNNER].map(str::to_owned);
        let mut vm = classwalk_fuzz::vm(Program::JavaArgs(arguments.into()));
        vm.set_patience(Duration::ZERO);
        while !matches!(vm.threads[ThreadId::MAIN].status, Status::Blocked { blocker: Blocker::Input, .. }) {
            assert_ne!(vm.run(u64::MAX), Pause::Ended);
        }
        let checkpoint = vm.checkpoint(&Ledger::default());
        let mut runner = Runner(vm, checkpoint);
        assert_eq!(runner.run(b"no class."), Some(End::Exited(1)));
        runner
    }

    fn run(&mut self, bytes: &[u8]) -> Option<End> {
        let Runner(vm, checkpoint) = self;
        vm.restore(checkpoint);
        // The old one would replay the last input.
        vm.host = Host::new(Console::Captured);
        vm.host.type_input(bytes);
        vm.host.close_input();
        if bytes.len().is_multiple_of(4) {
            let stepping = Stepping { thread: ThreadId::MAIN, scope: Scope::Application, deepest: None };
            vm.set_watch(Watch { stepping: Some(stepping), ..Watch::default() });
        }
        for pause in 0..MOST_PAUSES {
            if vm.run(TICKS_FOR_A_PAUSE) == Pause::Ended || vm.tick > checkpoint.tick + MOST_TICKS {
                break;
            }
            vm.frame_values(ThreadId::MAIN, vm.stack(ThreadId::MAIN).len().saturating_sub(1));
            if pause == MOST_PAUSES * 3 / 4 {
                vm.set_watch(Watch::default());
            }
        }
        vm.end().cloned()
    }
}
