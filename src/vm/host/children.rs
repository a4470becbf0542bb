//! Starting child processes, and passing on what they print to a captured console.

use std::ffi::{OsStr, OsString};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::event::PollFlags;
use rustix::fs::{self, Access, Mode, OFlags};
use rustix::io::Errno as OsError;

use super::{Console, Errno, File, Host, Interest, Stream, os_error};

pub(crate) struct Child {
    pub program: OsString,
    pub arguments: Vec<OsString>,
    /// `None` for ours.
    pub environment: Option<Vec<(OsString, OsString)>>,
    pub folder: Option<PathBuf>,
    pub streams: [File; 3],
}

/// A pipe that stands for a stream of a captured console.
#[derive(Clone, Copy)]
pub(super) struct Relay {
    stream: Stream,
    reader: File,
    writer: File,
}

impl Host {
    /// Gives its process id. The files that it gets are made to block, so the program must be done with them.
    pub(crate) fn spawn(&mut self, child: &Child) -> Result<u32, Errno> {
        let (console, mut streams) = (self.console, child.streams);
        for file in &mut streams {
            if let (File::Output(stream), Console::Captured) = (*file, console) {
                *file = self.relay(stream)?.writer;
            }
        }
        self.ask(|os| {
            let descriptor = |file| match file {
                // What is typed into the debugger is for the program alone.
                File::Input if console == Console::Captured => {
                    fs::open("/dev/null", OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty())
                }
                _ => {
                    let descriptor = os.files.descriptor(file, console)?;
                    if matches!(file, File::Opened { .. }) {
                        rustix::io::ioctl_fionbio(descriptor, false)?;
                    }
                    rustix::io::fcntl_dupfd_cloexec(descriptor, 0)
                }
            };
            let path = child.find_program()?;
            keep_inherited_descriptors_from_children();
            Ok(match child.start(Command::new(&path).arg0(&child.program), streams.map(descriptor)) {
                // A script with no `#!` line.
                Err(OsError::NOEXEC) => child.start(Command::new("/bin/sh").arg(&path), streams.map(descriptor)),
                started => started,
            }?)
        })
    }

    fn relay(&mut self, stream: Stream) -> Result<Relay, Errno> {
        if let Some(&relay) = self.relays.iter().find(|relay| relay.stream == stream) {
            return Ok(relay);
        }
        let [reader, writer] = self.pipe()?;
        Ok(*self.relays.push_mut(Relay { stream, reader, writer }))
    }

    pub(super) fn relay_interests(&self) -> impl Iterator<Item = Interest> {
        self.relays.iter().map(|relay| Interest(relay.reader, PollFlags::IN))
    }

    /// Adds what children have printed to the console's output.
    pub(crate) fn relay_output(&mut self) {
        const PIPE_CAPACITY: usize = 64 << 10;
        for relay in self.relays.clone() {
            let mut bytes = vec![0; PIPE_CAPACITY];
            if let Ok(count @ 1..) = self.read(relay.reader, &mut bytes, None) {
                self.capture(relay.stream, &bytes[..count]);
            }
        }
    }
}

/// Java's children get only their three streams. A pipe of our parent's that one kept open might never end.
fn keep_inherited_descriptors_from_children() {
    // SAFETY: with this flag no descriptor is closed, and no memory is passed. Linux before 5.11 refuses the call.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
}

impl Child {
    /// Java searches its own `PATH`, not the child's.
    fn find_program(&self) -> Result<PathBuf, OsError> {
        if self.program.as_encoded_bytes().contains(&b'/') {
            return Ok(self.program.clone().into());
        }
        let search_path = std::env::var_os("PATH");
        let mut error = OsError::NOENT;
        for folder in std::env::split_paths(search_path.as_deref().unwrap_or(OsStr::new(":/bin:/usr/bin"))) {
            let path = Path::new(".").join(folder).join(&self.program);
            let from_here = self.folder.clone().unwrap_or_default().join(&path);
            if from_here.is_file() && fs::access(&from_here, Access::EXEC_OK).is_ok() {
                return Ok(path);
            } else if from_here.exists() && !self.program.is_empty() {
                error = OsError::ACCESS;
            }
        }
        Err(error)
    }

    fn start(&self, command: &mut Command, streams: [Result<OwnedFd, OsError>; 3]) -> Result<u32, OsError> {
        let [input, output, errors] = streams;
        command.args(&self.arguments).stdin(input?).stdout(output?).stderr(errors?);
        if let Some(environment) = &self.environment {
            command.env_clear().envs(environment.iter().cloned());
        }
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        command.spawn().map(|child| child.id()).map_err(os_error)
    }
}
