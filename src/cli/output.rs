//! Where a report goes: stderr, or the file of `--output`.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, IsTerminal, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Context, bail};

use super::outlet::Outlet;

pub struct Output {
    pub writer: BufWriter<Outlet>,
    /// Whether the program writes there too, so that our lines must be out before it runs on.
    is_shared: bool,
    /// For errors.
    name: String,
}

impl Output {
    /// What the file holds stays until [`Output::start`]. It must be no input of the program that `java_args` run.
    pub fn open(path: Option<&Path>, java_args: &[String]) -> anyhow::Result<Output> {
        let name = path.map_or_else(|| "stderr".to_owned(), |path| format!("{path:?}"));
        if let Some(reason) = path.filter(|path| path.is_file()).and_then(|path| why_it_is_input(path, java_args)) {
            bail!("will not write over {name}, which {reason}: give --output another file");
        }
        let (file, is_shared) = open(path).with_context(|| format!("cannot write to {name}"))?;
        Ok(Output { writer: BufWriter::with_capacity(1 << 16, Outlet(file)), is_shared, name })
    }

    /// Empties the file.
    pub fn start(&mut self) -> io::Result<()> {
        let Outlet(file) = self.writer.get_ref();
        if !self.is_shared && file.metadata()?.is_file() { file.set_len(0) } else { Ok(()) }
    }

    pub fn is_shared(&self) -> bool {
        self.is_shared
    }

    pub fn has_colour(&self) -> bool {
        self.writer.get_ref().0.is_terminal()
            && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
            && std::env::var_os("TERM").is_none_or(|terminal| terminal != "dumb")
    }

    /// In columns. A file has no limit.
    pub fn width(&self) -> usize {
        let columns = rustix::termios::tcgetwinsize(&self.writer.get_ref().0).map_or(0, |size| size.ws_col);
        if columns == 0 { u16::MAX } else { columns }.into()
    }

    pub fn explain(&self, error: io::Error) -> anyhow::Error {
        anyhow::Error::new(error).context(format!("cannot write to {}", self.name))
    }
}

/// A file may be reached by many names, so it goes by identity and content.
fn why_it_is_input(path: &Path, java_args: &[String]) -> Option<&'static str> {
    const EXTENSIONS: [&str; 5] = ["java", "class", "jar", "war", "jmod"];
    const MAGIC_NUMBERS: [&[u8]; 5] =
        [b"PK\x03\x04", b"\xCA\xFE\xBA\xBE", b"JM\x01\0", b"\xDA\xDA\xFE\xCA", b"\x7FELF"];
    let mut start = [0; 4];
    let has_magic_number = File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && MAGIC_NUMBERS.contains(&&start[..]);
    let has_extension = |path: &Path| path.extension().is_some_and(|it| EXTENSIONS.iter().any(|known| it == *known));

    let wanted = identity(path.metadata());
    let parts = java_args.iter().flat_map(|word| word.split(['=', ':', ',', '@']).chain(word.strip_prefix('@')));
    let mut names = java_args.iter().map(String::as_str).chain(parts);
    if has_magic_number || has_extension(path) || path.canonicalize().is_ok_and(|real| has_extension(&real)) {
        Some("looks like part of a program")
    } else if names.any(|name| identity(fs::metadata(name)) == wanted) {
        Some("the program's arguments name")
    } else {
        let stdin = duplicate(io::stdin().as_fd()).and_then(|file| file.metadata());
        (identity(stdin) == wanted).then_some("is the standard input")
    }
}

fn identity(metadata: io::Result<Metadata>) -> Option<(u64, u64)> {
    metadata.ok().map(|file| (file.dev(), file.ino()))
}

fn duplicate(stream: BorrowedFd) -> io::Result<File> {
    stream.try_clone_to_owned().map(File::from)
}

fn open(path: Option<&Path>) -> io::Result<(File, bool)> {
    let (stdout, stderr) = (duplicate(io::stdout().as_fd())?, duplicate(io::stderr().as_fd())?);
    let Some(path) = path else { return Ok((stderr, true)) };
    if path == "-" {
        return Ok((stdout, true));
    }
    // Opened anew, a file that a stream is redirected to would have two positions, and lose lines.
    let wanted = identity(path.metadata());
    if let Some(stream) = [stdout, stderr].into_iter().find(|it| wanted.is_some() && identity(it.metadata()) == wanted)
    {
        return Ok((stream, true));
    }
    let file = File::options().write(true).create(true).truncate(false).open(path)?;
    let is_terminal = file.is_terminal();
    Ok((file, is_terminal))
}
