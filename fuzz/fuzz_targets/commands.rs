//! The debugger's command language, a command a line, on one long session.

#![no_main]

use std::cell::RefCell;
use std::time::{Duration, Instant};

use classwalk::debugger::command::Syntax;
use classwalk::debugger::{Options, Progress, Reply, Session};
use classwalk::launch::Program;
use classwalk_fuzz::assert_is_text;

/// Then a run is interrupted, as by a key.
const PATIENCE: Duration = Duration::from_millis(2);

thread_local! {
    static SESSION: RefCell<Session> = RefCell::new({
        let mut session = Session::new(classwalk_fuzz::vm(Program::Sample("two-versions".into())), Options::default());
        while session.advance(Instant::now() + PATIENCE) != Progress::Stopped {}
        session
    });
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    SESSION.with_borrow_mut(|session| text.lines().take(8).chain(["delete"]).for_each(|line| obey(session, line)));
});

fn obey(session: &mut Session, line: &str) {
    session.completions(line);
    let Ok(command) = line.parse() else { return };
    // It would write wherever the input says.
    if line.split_whitespace().next().and_then(|word| Syntax::find(word).ok()).is_some_and(|it| it.name == "dump") {
        return;
    }
    match session.execute(command) {
        Ok(Reply::Rows(rows)) => rows.iter().for_each(assert_is_text),
        Ok(Reply::Running) => {
            while session.advance(Instant::now() + PATIENCE) != Progress::Stopped {
                session.interrupt();
            }
            session.outcome().iter().for_each(assert_is_text);
        }
        Ok(Reply::Quit) | Err(_) => {}
    }
}
