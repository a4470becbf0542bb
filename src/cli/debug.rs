//! `classwalk debug`: on the screen, or in a batch.

use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::ensure;

use super::options::DebugOptions;
use super::{OUR_FAILURE, tell};
use crate::classpath::Jdk;
use crate::debugger::sources::Sources;
use crate::debugger::{self, Progress, Reply, Session};
use crate::launch::{self, Launch, Program, Request};
use crate::report::words;
use crate::tui::{self, Settings, Terminal};
use crate::vm::host::Console;
use crate::vm::{End, Vm};

pub fn run(options: DebugOptions) -> anyhow::Result<ExitCode> {
    let program = &options.program;
    let has_program = program.sample.is_some() || !program.java_args.is_empty();
    if options.batch {
        ensure!(has_program, "--batch needs a program: JAVA-ARGS, or --sample NAME");
        return batch(open(&super::prepare(program)?, &options, Console::Stderr)?, &options.commands);
    }
    let Settings { theme, source_path } = Settings::load(options.theme.as_deref(), &options.source_path)?;
    let given = has_program.then(|| super::prepare(program)).transpose()?;
    let java_home =
        given.as_ref().map_or_else(|| Jdk::locate(program.java_home.as_deref()), |it| Ok(it.jdk.clone()))?.home;
    ensure!(
        Terminal::is_present(),
        "the debugger needs a terminal. Without one, use `classwalk trace`, or `classwalk debug --batch -x COMMAND`"
    );
    let mut terminal = Terminal::take(&theme)?;
    let launch = match given {
        Some(launch) => launch,
        None => {
            let Some(sample) = tui::pick_sample(&mut terminal, &theme)? else { return Ok(ExitCode::SUCCESS) };
            let (seed, program) = (program.seed, Program::Sample(sample.name.to_owned()));
            launch::prepare(Request { java_home: Some(java_home), program, seed })?
        }
    };
    let session = open(&launch, &options, Console::Captured)?;
    let sources = Sources::new(source_path.into_iter().chain(launch.source_roots));
    let setting = tui::Setting { title: launch.title, notes: launch.notes, sources, theme, commands: options.commands };
    // The process ends soon after it, which frees it faster than a drop would.
    let session = ManuallyDrop::new(tui::debug(&mut terminal, session, setting)?);
    drop(terminal);
    // The screen is gone, and a mistyped name should not go with it.
    let vm = session.latest();
    let complaint = session.transcript().complaint(vm).filter(|_| vm.end().is_some_and(|end| *end != End::Exited(0)));
    complaint.into_iter().for_each(tell);
    Ok(exit_code(&session).into())
}

/// The program's own failure is what the user came to see, and none of ours.
fn exit_code(session: &Session) -> u8 {
    match session.latest().end() {
        Some(End::Failed(_)) => OUR_FAILURE,
        _ => session.has_failed_to_launch().into(),
    }
}

fn open(launch: &Launch, options: &DebugOptions, console: Console) -> anyhow::Result<Session> {
    let (all, classes, from_boot) = (options.program.all, options.program.class.clone(), options.from_boot);
    let checkpoint_memory = options.checkpoint_memory.saturating_mul(1 << 20);
    let mut vm = Vm::new(launch.config.clone(), console)?;
    vm.host.recording_limit = options.recording_limit.saturating_mul(1 << 20);
    Ok(Session::new(vm, debugger::Options { all, classes, from_boot, checkpoint_memory }))
}

fn batch(session: Session, commands: &[String]) -> anyhow::Result<ExitCode> {
    let mut session = ManuallyDrop::new(session);
    let run = |session: &mut Session| {
        while session.advance(Instant::now() + Duration::from_secs(1)) != Progress::Stopped {}
        session.outcome()
    };
    let mut code = 0;
    let print = |rows: Vec<_>| rows.iter().try_for_each(|row| writeln!(io::stdout(), "{row}"));
    print(run(&mut session))?;
    for line in commands {
        match line.parse().and_then(|command| session.execute(command)) {
            Ok(Reply::Rows(rows)) => print(rows)?,
            Ok(Reply::Running) => print(run(&mut session))?,
            Ok(Reply::Quit) => break,
            Err(error) => {
                tell(words::printable(format!("{line}: {error}")));
                code = code.max(if matches!(error, debugger::Error::NoMemory(_)) { OUR_FAILURE } else { 1 });
            }
        }
    }
    session.latest().notices.iter().for_each(|notice| tell(words::notice(notice)));
    Ok(code.max(exit_code(&session)).into())
}
