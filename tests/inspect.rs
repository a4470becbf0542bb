//! `classwalk inspect`: its text against javap's, its tree, its targets, its questions and its screen.

#[path = "inspect/javap.rs"]
mod javap;
#[path = "classfile/library.rs"]
mod library;
#[path = "classfile/mutation.rs"]
mod mutation;
#[allow(dead_code)] // The debugger's tests use more of it.
#[path = "tui/pty.rs"]
mod pty;
#[path = "inspect/questions.rs"]
mod questions;
#[path = "inspect/screen.rs"]
mod screen;
mod support;
#[path = "inspect/targets.rs"]
mod targets;
#[path = "inspect/tree.rs"]
mod tree;

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;
use std::process::Command;

use support::Outcome;
use zip::CompressionMethod;
use zip::write::{SimpleFileOptions, ZipWriter};

/// `classwalk inspect ARGUMENTS`, in a folder and on the newest JDK.
fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_classwalk"));
    command.current_dir(folder).env_remove("CLASSPATH").env("JAVA_HOME", &support::newest_jdk().home);
    command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")).arg("inspect").args(arguments);
    command
}

fn inspect(folder: &Path, arguments: &[&str]) -> Outcome {
    support::run(&mut command(folder, arguments))
}

/// What a run that must succeed prints.
fn printed(folder: &Path, arguments: &[&str]) -> String {
    support::stdout(&mut command(folder, arguments))
}

/// The files under a folder, with their relative paths.
fn files_in(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let files =
        walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten().filter(|it| it.path().is_file());
    let relative = |path: &Path| path.strip_prefix(folder).unwrap().to_str().unwrap().to_owned();
    files.map(|file| (relative(file.path()), fs::read(file.path()).unwrap())).collect()
}

fn zipped(method: CompressionMethod, entries: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        writer.start_file(name.as_ref(), SimpleFileOptions::default().compression_method(method)).unwrap();
        writer.write_all(content.as_ref()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn jar(entries: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    zipped(CompressionMethod::Deflated, entries)
}
