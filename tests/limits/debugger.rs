//! How the debugger ends when something is wrong with the machine, or with itself.

use std::process::ExitCode;

use classwalk::tui::{Terminal, Theme};

use crate::pty::Pty;
use crate::{assert_ends, capped_after, classes};

const EMPTY: &str = "public class Main { public static void main(String[] args) { } }";

#[test]
fn with_no_room_for_a_second_heap_going_back_says_so_and_the_rest_works() {
    for back in ["reverse-step", "goto start"] {
        let mut debug = capped_after("ulimit -v 7000000;", "debug --batch -x continue -x");
        debug.args([back, "-x", "classes", "Main"]).env("CLASSPATH", classes(EMPTY));
        assert_ends(&mut debug, 2, "memory has run out");
        assert_ends(&mut debug, 2, "Main  initialised");
    }
}

#[test]
fn a_dump_that_fails_leaves_no_part_of_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let mut debug = capped_after("trap '' XFSZ; ulimit -f 1;", "debug --batch -x");
    debug.args(["dump java.lang.String part.class", "Main"]).env("CLASSPATH", classes(EMPTY)).current_dir(&folder);
    assert_ends(&mut debug, 1, "cannot write part.class: File too large");
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

/// No input is known to cause one, so the test runs itself in a terminal, and panics there.
#[test]
fn a_panic_gives_the_terminal_back_and_exits_with_2() {
    const ROLE: &str = "CLASSWALK_TEST_PANICS";
    if std::env::var_os(ROLE).is_some() {
        let code = classwalk::cli::guarded(|| {
            let _terminal = Terminal::take(&Theme::default()).unwrap();
            panic!("on purpose")
        });
        return assert_eq!(code, ExitCode::from(2));
    }
    let test = std::env::current_exe().unwrap();
    let mut pty = Pty::run((160, 50), &[test.to_str().unwrap(), "a_panic_gives"], &[(ROLE, "1")]);
    assert!(pty.ends_cleanly().success(), "{}", pty.text());
    assert!(
        pty.text().contains("classwalk: internal error at") && pty.text().contains(": on purpose"),
        "{}",
        pty.text()
    );
}
