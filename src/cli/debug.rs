//! `classwalk debug`.

use std::process::ExitCode;

use super::options::DebugOptions;

pub fn run(_options: DebugOptions) -> anyhow::Result<ExitCode> {
    anyhow::bail!("this build has no debugger: use `classwalk trace`")
}
