//! Runs a program as `java` would, with no events.

use classwalk::launch::{self, Program, Request};
use classwalk::vm::host::Console;
use classwalk::vm::{End, Pause, Vm};

fn main() -> anyhow::Result<()> {
    let program = Program::JavaArgs(std::env::args().skip(1).collect());
    let launch = launch::prepare(Request { java_home: None, program, seed: 0 })?;
    let mut vm = Vm::new(launch.config, Console::Inherited)?;
    while vm.run(u64::MAX) != Pause::Ended {}
    vm.notices.iter().for_each(|notice| eprintln!("note: {}", notice.text));
    match vm.end() {
        Some(End::Exited(code)) => std::process::exit(*code),
        end => anyhow::bail!("{end:?}"),
    }
}
