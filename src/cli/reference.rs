//! `classwalk completions` and `classwalk man`, made from the definition of the command line.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::{Generator, Shell};
use clap_mangen::Man;

use super::options::CommandLine;

pub fn completions(shell: Shell) -> anyhow::Result<ExitCode> {
    let mut command = CommandLine::command().bin_name("classwalk");
    command.build();
    shell.try_generate(&command, &mut io::stdout())?;
    Ok(ExitCode::SUCCESS)
}

/// One page, with a section for each subcommand.
pub fn man() -> anyhow::Result<ExitCode> {
    let (mut command, out) = (CommandLine::command(), &mut io::stdout().lock());
    command.build();
    let page = Man::new(command.clone());
    for section in [Man::render_title, Man::render_name_section, Man::render_synopsis_section] {
        section(&page, out)?;
    }
    for subcommand in command.get_subcommands() {
        let (part, mut text) = (Man::new(subcommand.clone()), Vec::new());
        for section in [Man::render_description_section, Man::render_synopsis_section, Man::render_options_section] {
            section(&part, &mut text)?;
        }
        let text = String::from_utf8(text)?.replace(".SH DESCRIPTION\n", "").replace(".SH SYNOPSIS", ".PP");
        write!(out, ".SH {}\n{}", subcommand.get_name().to_uppercase(), text.replace(".SH", ".SS"))?;
    }
    page.render_extra_section(out)?;
    Ok(ExitCode::SUCCESS)
}
