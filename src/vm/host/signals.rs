//! Signals that are on their way to the program.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Console, Host, lock};

#[derive(Default)]
pub(super) struct Signals {
    pub sent: Vec<i32>,
    /// Set by our handlers for the real ones.
    caught: BTreeMap<i32, Arc<AtomicBool>>,
}

impl Host {
    pub(crate) fn send_signal(&mut self, number: i32) {
        lock(&self.world).os.signals.sent.push(number);
    }

    /// Lets a real signal reach the program. `SIGINT` and `SIGTERM` are for whoever runs the VM to pass on, and a
    /// debugger keeps all that are about its terminal.
    pub(crate) fn catch_signal(&mut self, number: i32) {
        let is_of_terminal = matches!(number, libc::SIGHUP | libc::SIGQUIT | libc::SIGTSTP | libc::SIGWINCH);
        let is_ours =
            matches!(number, libc::SIGINT | libc::SIGTERM) || is_of_terminal && self.console == Console::Captured;
        if !is_ours && !signal_hook::consts::FORBIDDEN.contains(&number) {
            self.ask(|os| {
                os.signals.caught.contains_key(&number)
                    || signal_hook::flag::register(number, os.signals.caught.entry(number).or_default().clone()).is_ok()
            });
        }
    }

    /// Whether the process was started with the signal ignored, as `nohup` does.
    pub(crate) fn ignores_signal(&mut self, number: i32) -> bool {
        // SAFETY: with no new action, `sigaction` only fills in the old one, for which zeroes are a valid value.
        self.ask(|_| unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(number, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
        })
    }
}

impl Signals {
    pub fn take(&mut self) -> Vec<i32> {
        let caught = self.caught.iter().filter(|(_, has_come)| has_come.swap(false, Ordering::Relaxed));
        self.sent.drain(..).chain(caught.map(|(&number, _)| number)).collect()
    }
}
