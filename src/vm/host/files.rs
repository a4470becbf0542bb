//! Open files, and questions to the file system.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use bytes::Bytes;
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::{self, AtFlags, FileType, Mode, OFlags, StatxFlags, StatxTimestamp};
use rustix::io::{Errno as OsError, retry_on_intr};
use rustix::pipe::{PipeFlags, pipe_with};
use rustix::stdio;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use slab::Slab;

use super::{Console, Errno, Host, Stream};

/// What a descriptor of the program stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum File {
    Input,
    Output(Stream),
    /// `AT_FDCWD`.
    WorkingDirectory,
    Opened {
        key: usize,
        kind: FileType,
    },
}

/// What `stat` tells.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Status {
    pub mode: u32,
    pub device: u64,
    pub inode: u64,
    /// The device that a special file stands for.
    pub special_device: u64,
    pub links: u32,
    pub user: u32,
    pub group: u32,
    pub size: u64,
    pub accessed: Time,
    pub modified: Time,
    pub changed: Time,
    pub born: Option<Time>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Time {
    pub seconds: i64,
    pub nanos: u32,
}

/// The real descriptors. None of them blocks.
#[derive(Default)]
pub(super) struct Table {
    opened: Slab<OwnedFd>,
    /// Stands in for the streams of a captured console, so that they look like pipes.
    pipe: Option<OwnedFd>,
}

impl Errno {
    /// The call has had no effect, and can be tried again later.
    pub(crate) const WOULD_BLOCK: Errno = Errno(OsError::AGAIN.raw_os_error());
}

impl Host {
    /// Makes system calls that need no open file.
    pub(crate) fn on_disk<T: Serialize + DeserializeOwned>(
        &mut self,
        live: impl FnOnce() -> Result<T, OsError>,
    ) -> Result<T, Errno> {
        self.ask(|_| Ok(live()?))
    }

    /// Makes system calls on an open file.
    pub(crate) fn on_file<T: Serialize + DeserializeOwned>(
        &mut self,
        file: File,
        live: impl FnOnce(BorrowedFd) -> Result<T, OsError>,
    ) -> Result<T, Errno> {
        self.on_files([file], |[descriptor]| live(descriptor))
    }

    pub(crate) fn on_files<const N: usize, T: Serialize + DeserializeOwned>(
        &mut self,
        files: [File; N],
        live: impl FnOnce([BorrowedFd; N]) -> Result<T, OsError>,
    ) -> Result<T, Errno> {
        let console = self.console;
        self.ask(|os| Ok(live(os.files.borrow(files, console)?)?))
    }

    /// A FIFO opens for reading at once, and its first read waits for the writer.
    pub(crate) fn open(&mut self, folder: File, path: &[u8], flags: OFlags, mode: Mode) -> Result<File, Errno> {
        match path {
            b"/dev/stdin" | b"/dev/fd/0" | b"/proc/self/fd/0" => return Ok(File::Input),
            b"/dev/stdout" | b"/dev/fd/1" | b"/proc/self/fd/1" => return Ok(File::Output(Stream::Out)),
            b"/dev/stderr" | b"/dev/fd/2" | b"/proc/self/fd/2" => return Ok(File::Output(Stream::Err)),
            // The terminal is the debugger's.
            b"/dev/tty" if self.console == Console::Captured => return Err(OsError::NXIO.into()),
            _ => {}
        }
        let console = self.console;
        let (key, mode) = self.ask(|os| -> Result<_, Errno> {
            let [folder] = os.files.borrow([folder], console)?;
            let (opened, mode) = open_without_blocking(folder, path, flags, mode)?;
            Ok((os.files.opened.insert(opened), mode))
        })?;
        Ok(File::Opened { key, kind: FileType::from_raw_mode(mode) })
    }

    /// Makes descriptors that have no name. They must not block.
    pub(crate) fn create<const N: usize>(
        &mut self,
        kind: FileType,
        live: impl FnOnce() -> Result<[OwnedFd; N], OsError>,
    ) -> Result<[File; N], Errno> {
        let keys = self.ask(|os| Ok::<_, Errno>(live()?.map(|created| os.files.opened.insert(created)).to_vec()))?;
        Ok(std::array::from_fn(|index| File::Opened { key: keys[index], kind }))
    }

    /// The end to read from, and the end to write to.
    pub(crate) fn pipe(&mut self) -> Result<[File; 2], Errno> {
        self.create(FileType::Fifo, || Ok(pipe_with(PipeFlags::CLOEXEC | PipeFlags::NONBLOCK)?.into()))
    }

    /// Makes another descriptor of the same kind from an open one.
    pub(crate) fn derive<T: Serialize + DeserializeOwned>(
        &mut self,
        file: File,
        live: impl FnOnce(BorrowedFd) -> Result<(OwnedFd, T), OsError>,
    ) -> Result<(File, T), Errno> {
        let File::Opened { key, kind } = file else { return Err(OsError::BADF.into()) };
        let (key, more) = self.ask(|os| -> Result<_, Errno> {
            let (derived, more) = live(os.files.opened.get(key).ok_or(OsError::BADF)?.as_fd())?;
            Ok((os.files.opened.insert(derived), more))
        })?;
        Ok((File::Opened { key, kind }, more))
    }

    pub(crate) fn duplicate(&mut self, file: File) -> Result<File, Errno> {
        let File::Opened { .. } = file else { return Ok(file) };
        Ok(self.derive(file, |original| Ok((rustix::io::fcntl_dupfd_cloexec(original, 0)?, ())))?.0)
    }

    /// The console is ours too, and stays open.
    pub(crate) fn close(&mut self, file: File) {
        if let File::Opened { key, .. } = file {
            // An answer of no bytes would leave no trace in the journal, and a clone would close the key's next file.
            self.ask(|os| os.files.opened.try_remove(key).is_some());
        }
    }

    /// Reads once, from `position` or else from the file's own.
    pub(crate) fn read(&mut self, file: File, buffer: &mut [u8], position: Option<u64>) -> Result<usize, Errno> {
        if (file, position) == (File::Input, None) {
            let bytes = self.read_input(buffer.len()).ok_or(Errno::WOULD_BLOCK)??;
            buffer[..bytes.len()].copy_from_slice(&bytes);
            return Ok(bytes.len());
        }
        // A live read goes straight into the buffer. The bytes are part of the answer only for the journal's sake.
        let has_clones = std::sync::Arc::strong_count(&self.world) > 1;
        let (count, journalled) = self.on_file(file, |descriptor| {
            let count = match (position, file) {
                (Some(position), _) => rustix::io::pread(descriptor, &mut *buffer, position)?,
                (None, File::Output(_)) => return Err(OsError::BADF),
                // A FIFO that has had no writer yet would seem to have ended.
                (None, File::Opened { kind: FileType::Fifo, .. }) if !is_readable(descriptor) => {
                    return Err(OsError::AGAIN);
                }
                (None, _) => retry_on_intr(|| rustix::io::read(descriptor, &mut *buffer))?,
            };
            Ok((count, if has_clones { Bytes::copy_from_slice(&buffer[..count]) } else { Bytes::new() }))
        })?;
        buffer[..journalled.len()].copy_from_slice(&journalled);
        Ok(count)
    }

    /// Fills the buffer, unless the file ends first.
    pub(crate) fn read_fully(&mut self, file: File, buffer: &mut [u8], position: u64) -> Result<usize, Errno> {
        let mut filled = 0;
        while filled < buffer.len() {
            match self.read(file, &mut buffer[filled..], Some(position.saturating_add(filled as u64)))? {
                0 => break,
                count => filled += count,
            }
        }
        Ok(filled)
    }

    /// Writes at `position` or else at the file's own. Only a pipe, a socket or a device may take less than all.
    pub(crate) fn write(&mut self, file: File, bytes: &[u8], position: Option<u64>) -> Result<usize, Errno> {
        if let (File::Output(stream), None) = (file, position) {
            return self.print(stream, bytes).map(|()| bytes.len());
        }
        self.on_file(file, |descriptor| {
            let mut done = 0;
            while done < bytes.len() {
                let written = retry_on_intr(|| match position {
                    Some(position) => rustix::io::pwrite(descriptor, &bytes[done..], position + done as u64),
                    None => rustix::io::write(descriptor, &bytes[done..]),
                });
                match written {
                    Err(OsError::AGAIN) if done > 0 => break,
                    written => done += written?,
                }
            }
            Ok(done)
        })
    }

    pub(crate) fn seek(&mut self, file: File, to: fs::SeekFrom) -> Result<u64, Errno> {
        self.on_file(file, |descriptor| fs::seek(descriptor, to))
    }

    /// Gives a regular file the ending `.0`.
    pub(crate) fn set_aside(&mut self, path: &std::path::Path) {
        self.ask(|_| {
            !path.is_symlink() && path.is_file() && std::fs::rename(path, path.with_added_extension("0")).is_ok()
        });
    }

    pub(crate) fn status(&mut self, file: File) -> Result<Status, Errno> {
        self.status_at(file, b"", AtFlags::EMPTY_PATH)
    }

    pub(crate) fn status_at(&mut self, folder: File, path: &[u8], flags: AtFlags) -> Result<Status, Errno> {
        let time = |time: StatxTimestamp| Time { seconds: time.tv_sec, nanos: time.tv_nsec };
        let status = self.on_file(folder, |folder| {
            let found = fs::statx(folder, path, flags, StatxFlags::BASIC_STATS | StatxFlags::BTIME)?;
            Ok(Status {
                mode: found.stx_mode.into(),
                device: fs::makedev(found.stx_dev_major, found.stx_dev_minor),
                inode: found.stx_ino,
                special_device: fs::makedev(found.stx_rdev_major, found.stx_rdev_minor),
                links: found.stx_nlink,
                user: found.stx_uid,
                group: found.stx_gid,
                size: found.stx_size,
                accessed: time(found.stx_atime),
                modified: time(found.stx_mtime),
                changed: time(found.stx_ctime),
                born: (found.stx_mask & StatxFlags::BTIME.bits() != 0).then(|| time(found.stx_btime)),
            })
        })?;
        let changed = Duration::new(status.changed.seconds.max(0) as u64, status.changed.nanos);
        self.newest_change = self.newest_change.max(changed.as_nanos() as u64);
        Ok(status)
    }
}

impl File {
    pub fn is_regular(self) -> bool {
        matches!(self, File::Opened { kind: FileType::RegularFile, .. })
    }
}

impl Status {
    pub fn kind(&self) -> FileType {
        FileType::from_raw_mode(self.mode)
    }
}

impl Table {
    fn borrow<const N: usize>(&mut self, files: [File; N], console: Console) -> Result<[BorrowedFd<'_>; N], OsError> {
        if console == Console::Captured && self.pipe.is_none() {
            self.pipe = Some(io::pipe().map_err(os_error)?.0.into());
        }
        let mut descriptors = [fs::CWD; N];
        for (descriptor, file) in descriptors.iter_mut().zip(files) {
            *descriptor = self.descriptor(file, console)?;
        }
        Ok(descriptors)
    }

    pub fn descriptor(&self, file: File, console: Console) -> Result<BorrowedFd<'_>, OsError> {
        Ok(match file {
            File::WorkingDirectory => fs::CWD,
            File::Opened { key, .. } => self.opened.get(key).ok_or(OsError::BADF)?.as_fd(),
            _ if console == Console::Captured => self.pipe.as_ref().ok_or(OsError::BADF)?.as_fd(),
            File::Input => stdio::stdin(),
            File::Output(Stream::Out) if console == Console::Inherited => stdio::stdout(),
            File::Output(_) => stdio::stderr(),
        })
    }
}

/// Gives the descriptor and the file's mode.
fn open_without_blocking(
    folder: BorrowedFd,
    path: &[u8],
    flags: OFlags,
    mode: Mode,
) -> Result<(OwnedFd, u32), OsError> {
    let is_fifo =
        || fs::statat(folder, path, AtFlags::empty()).is_ok_and(|s| FileType::from_raw_mode(s.st_mode).is_fifo());
    // `O_DIRECT` only bypasses the cache, and would refuse our buffers for their alignment.
    let flags = flags - OFlags::DIRECT;
    let opened = match fs::openat(folder, path, flags | OFlags::CLOEXEC | OFlags::NONBLOCK, mode) {
        Err(OsError::NXIO) if is_fifo() => return Err(OsError::AGAIN),
        opened => opened?,
    };
    let mode = fs::fstat(&opened)?.st_mode;
    Ok((opened, mode))
}

pub(super) fn is_readable(descriptor: BorrowedFd) -> bool {
    let mut polled = [PollFd::from_borrowed_fd(descriptor, PollFlags::IN)];
    // On a descriptor that is not for reading, the read itself reports the mistake.
    rustix::event::poll(&mut polled, Some(&Timespec::default())) == Ok(1)
        || fs::fcntl_getfl(descriptor).is_ok_and(|flags| flags.contains(OFlags::WRONLY))
}

/// For a system call that is made through `std`.
pub(crate) fn os_error(error: io::Error) -> OsError {
    OsError::from_io_error(&error).unwrap_or(OsError::INVAL)
}

#[cfg(test)]
mod tests {
    use std::os::unix::ffi::OsStrExt;
    use std::path::Path;

    use super::*;

    fn open(host: &mut Host, path: &Path, flags: OFlags) -> Result<File, Errno> {
        host.open(File::WorkingDirectory, path.as_os_str().as_bytes(), flags, Mode::RWXU)
    }

    fn read(host: &mut Host, file: File, position: Option<u64>) -> Result<Vec<u8>, Errno> {
        let mut buffer = [0; 100];
        host.read(file, &mut buffer, position).map(|count| buffer[..count].to_vec())
    }

    #[test]
    fn a_clone_gets_the_same_answers_and_repeats_no_effect() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log");
        let append = |host: &mut Host| {
            let file = open(host, &path, OFlags::RDWR | OFlags::CREATE | OFlags::APPEND).unwrap();
            host.write(file, b"line;", None).unwrap();
            let contents = read(host, file, Some(0)).unwrap();
            host.close(file);
            contents
        };
        let mut first = Host::new(Console::Captured);
        let mut second = first.clone();
        assert_eq!(append(&mut first), b"line;");
        let still_open = open(&mut first, &path, OFlags::WRONLY).unwrap();
        std::fs::write(&path, "other;").unwrap();

        assert_eq!(append(&mut second), b"line;");
        assert_eq!(std::fs::read(&path).unwrap(), b"other;");
        assert_eq!(open(&mut second, &path, OFlags::WRONLY), Ok(still_open));
        // The journal ends here, and the clone is live.
        second.write(still_open, b"O", None).unwrap();
        assert_eq!(append(&mut second), b"Other;line;");
    }

    #[test]
    fn a_fifo_never_blocks_an_open_or_a_read() {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut host) = (folder.path().join("fifo"), Host::new(Console::Captured));
        fs::mkfifoat(fs::CWD, &path, Mode::RWXU).unwrap();
        assert_eq!(open(&mut host, &path, OFlags::WRONLY), Err(Errno::WOULD_BLOCK));
        let reader = open(&mut host, &path, OFlags::RDONLY).unwrap();
        assert_eq!(read(&mut host, reader, None), Err(Errno::WOULD_BLOCK));
        let writer = open(&mut host, &path, OFlags::WRONLY).unwrap();
        host.write(writer, b"hello", None).unwrap();
        host.close(writer);
        assert_eq!(read(&mut host, reader, None).unwrap(), b"hello");
        assert_eq!(read(&mut host, reader, None).unwrap(), b"");
    }

    #[test]
    fn a_captured_console_is_reached_by_name_and_looks_like_a_pipe() {
        let mut host = Host::new(Console::Captured);
        let file = open(&mut host, Path::new("/dev/stderr"), OFlags::WRONLY).unwrap();
        host.write(file, b"oops", None).unwrap();
        assert_eq!(host.output(), [(Stream::Err, b"oops".to_vec())]);
        assert_eq!(host.status(file).unwrap().kind(), FileType::Fifo);
        assert_eq!(host.seek(File::Input, fs::SeekFrom::Current(0)), Err(OsError::SPIPE.into()));
    }
}
