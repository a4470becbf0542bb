//! What can happen to the debugger's terminal.

use std::os::fd::OwnedFd;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use rustix::fs::{Mode, OFlags};
use rustix::process::Signal;
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

use super::endless::ENDLESS;
use super::escapes::ESCAPES;
use crate::pty::Pty;
use crate::{capped, classes, support};

const OPENED: &str = "request";

fn debug(size: (u16, u16), source: &str, arguments: &[&str]) -> Pty {
    let (home, classes) = (support::newest_jdk().home.to_str().unwrap(), classes(source));
    Pty::open(size, &[&["--java-home", home, "-Xmx64m", "-cp", &classes, "Main"], arguments].concat())
}

#[test]
fn a_tiny_window_says_so_and_can_be_left() {
    let mut pty = debug((20, 5), ENDLESS, &["recursion"]);
    pty.see("too").see("small").resize(1, 1).resize(80, 24).see(OPENED);
    // An open prompt does not get the key.
    pty.press(":where").see(":where").resize(20, 5).see("small");
    assert!(pty.press("q").ends_cleanly().success());
}

#[test]
fn endless_output_can_be_paused_and_terminated() {
    let mut pty = debug((160, 50), ENDLESS, &["output"]);
    pty.see(OPENED).press("c").see("again").see("Running…").press("x").see("Paused").press("c").see("Running…");
    assert!(pty.signal(Signal::TERM).ends_cleanly().signal().is_some());
}

#[test]
fn endless_recursion_and_many_threads_leave_the_screen_working() {
    for (kind, ending) in [("recursion", "exit code 1"), ("objects", "exit code 1"), ("threads", "exit code 0")] {
        let mut pty = debug((160, 50), ENDLESS, &[kind]);
        assert!(pty.see(OPENED).press("c").see(ending).press("q").ends_cleanly().success());
    }
}

/// With no shell to continue it, the process does not stop in between.
#[test]
fn the_terminal_is_given_back_for_a_stop_and_drawn_again_afterwards() {
    for is_by_key in [true, false] {
        let mut pty = debug((80, 24), ENDLESS, &["recursion"]);
        pty.see(OPENED);
        if is_by_key {
            pty.press("\x1A")
        } else {
            pty.signal(Signal::TSTP)
        };
        while !pty.has_received("\x1B[?1049l") {
            pty.next_frame();
        }
        pty.see(OPENED).press("c").see("exit code 1");
        assert!(pty.screen().alternate_screen() && pty.press("q").ends_cleanly().success());
    }
}

#[test]
fn a_flood_of_output_ends_at_the_recording_limit() {
    let (home, classes) = (support::newest_jdk().home.to_str().unwrap(), classes(ENDLESS));
    let mut pty =
        Pty::open((160, 50), &["--java-home", home, "--recording-limit", "40", "-cp", &classes, "Main", "flood"]);
    pty.see(OPENED).press("c").see("--recording-limit").press("C").see_no("--recording-limit");
    pty.press("c").see("--recording-limit").press("q").ends_cleanly();
}

#[test]
fn names_cannot_drive_the_terminal() {
    let folder = tempfile::tempdir().unwrap();
    let mut pty = debug((160, 50), ESCAPES, &[folder.path().to_str().unwrap()]);
    pty.see(OPENED).press(":break throw java.lang.IllegalStateException\r").see("Breakpoint").press("c").see("\\u001b");
    for tab in ["2", "3", "4", "5", "6", "1"] {
        pty.press(tab).next_frame();
    }
    assert!(pty.press("q").ends_cleanly().success());
    assert!(["\x1Bc", "\x1B]0;", "\u{9B}", "\x07"].iter().all(|escape| !pty.has_received(escape)));
}

/// It is not the process's controlling terminal, so no `SIGHUP` helps.
#[test]
fn a_terminal_that_is_closed_ends_the_debugger_and_the_explorer() {
    for words in ["--sample init-order", "inspect java.lang.Object"] {
        let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
        grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
        let (name, flags) = (ptsname(&master, []).unwrap(), OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC);
        let slave = || -> OwnedFd { rustix::fs::open(&name, flags, Mode::empty()).unwrap() };
        let mut command = capped(words);
        let child = command.env("TERM", "xterm").stdin(slave()).stdout(slave()).stderr(Stdio::piped()).spawn().unwrap();
        rustix::io::read(&master, &mut [0; 4096]).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(500));
        drop(master);
        let output = child.wait_with_output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(
            (output.status.signal() == Some(Signal::HUP.as_raw()) || output.status.code() == Some(2))
                && !stderr.contains("internal error"),
            "{}: {stderr}",
            output.status
        );
    }
}
