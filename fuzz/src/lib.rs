//! What the fuzz targets share.

use std::fmt::Display;

use classwalk::classpath::Jdk;
use classwalk::launch::{self, Program, Request};
use classwalk::vm::Vm;
use classwalk::vm::host::Console;

pub fn jdk() -> Jdk {
    Jdk::locate(None).unwrap_or_else(|error| panic!("{error}"))
}

pub fn vm(program: Program) -> Vm {
    let launch = launch::prepare(Request { java_home: None, program, seed: 0 });
    Vm::new(launch.unwrap_or_else(|error| panic!("{error}")).config, Console::Captured).unwrap()
}

/// Nothing that a terminal would act on.
#[track_caller]
pub fn assert_is_text(shown: impl Display) {
    let shown = shown.to_string();
    assert!(!shown.contains(|c: char| c.is_control() && c != '\n' && c != '\t'), "{shown:?}");
}
