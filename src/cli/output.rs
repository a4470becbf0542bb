//! Where a report goes: stderr, or the file of `--output`.

use std::fs::{File, Metadata};
use std::io::{self, BufWriter, IsTerminal};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Context, bail};

pub struct Output {
    pub writer: BufWriter<File>,
    /// Whether the program writes there too, so that our lines must be out before it runs on.
    is_shared: bool,
    /// For errors.
    name: String,
}

impl Output {
    /// What the file holds stays until [`Output::start`].
    pub fn open(path: Option<&Path>) -> anyhow::Result<Output> {
        let name = path.map_or_else(|| "stderr".to_owned(), |path| format!("{path:?}"));
        let is_program = |path: &Path| {
            path.extension().is_some_and(|extension| ["java", "class", "jar"].iter().any(|known| extension == *known))
        };
        if path.is_some_and(|path| is_program(path) && path.exists()) {
            bail!("will not write over {name}, which looks like part of a program: give --output another file");
        }
        let (file, is_shared) = open(path).with_context(|| format!("cannot write to {name}"))?;
        Ok(Output { writer: BufWriter::with_capacity(1 << 16, file), is_shared, name })
    }

    /// Empties the file.
    pub fn start(&mut self) -> io::Result<()> {
        let file = self.writer.get_ref();
        if !self.is_shared && file.metadata()?.is_file() { file.set_len(0) } else { Ok(()) }
    }

    pub fn is_shared(&self) -> bool {
        self.is_shared
    }

    pub fn has_colour(&self) -> bool {
        self.writer.get_ref().is_terminal()
            && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
            && std::env::var_os("TERM").is_none_or(|terminal| terminal != "dumb")
    }

    /// In columns. A file has no limit.
    pub fn width(&self) -> usize {
        let columns = rustix::termios::tcgetwinsize(self.writer.get_ref()).map_or(0, |size| size.ws_col);
        if columns == 0 { u16::MAX } else { columns }.into()
    }

    pub fn explain(&self, error: io::Error) -> anyhow::Error {
        anyhow::Error::new(error).context(format!("cannot write to {}", self.name))
    }
}

fn open(path: Option<&Path>) -> io::Result<(File, bool)> {
    let duplicate = |stream: BorrowedFd| stream.try_clone_to_owned().map(File::from);
    let (stdout, stderr) = (duplicate(io::stdout().as_fd())?, duplicate(io::stderr().as_fd())?);
    let Some(path) = path else { return Ok((stderr, true)) };
    if path == "-" {
        return Ok((stdout, true));
    }
    // Opened anew, a file that a stream is redirected to would have two positions, and lose lines.
    let identity = |metadata: io::Result<Metadata>| metadata.ok().map(|file| (file.dev(), file.ino()));
    let wanted = identity(path.metadata());
    if let Some(stream) = [stdout, stderr].into_iter().find(|it| wanted.is_some() && identity(it.metadata()) == wanted)
    {
        return Ok((stream, true));
    }
    let file = File::options().write(true).create(true).truncate(false).open(path)?;
    let is_terminal = file.is_terminal();
    Ok((file, is_terminal))
}
