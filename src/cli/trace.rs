//! `classwalk trace`.

use std::process::ExitCode;

use super::options::TraceOptions;
use crate::report::{Filter, story};
use crate::vm::host::Console;
use crate::vm::{End, Pause, Vm};

pub fn run(options: TraceOptions) -> anyhow::Result<ExitCode> {
    let launch = super::prepare(&options.program)?;
    let mut vm = Vm::new(launch.config, Console::Inherited)?;
    let filter = Filter::new(options.events, options.program.all, options.program.class);
    vm.set_watch(filter.watch());
    while vm.run(u64::MAX) != Pause::Ended {
        for event in Vec::from_iter(vm.take_events()).iter().filter(|event| filter.accepts(&vm, event)) {
            let line = story::line(&vm, event);
            eprintln!("{} {} {}", line.kind, line.class, line.text);
        }
    }
    match vm.end() {
        Some(End::Exited(code)) => Ok(ExitCode::from(*code as u8)),
        end => anyhow::bail!("{end:?}"),
    }
}
