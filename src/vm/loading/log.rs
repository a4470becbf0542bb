//! HotSpot's log of the classes that are loaded and unloaded.

use std::os::unix::ffi::OsStrExt;

use rustix::fs::{Mode, OFlags};

use crate::vm::Vm;
use crate::vm::host::{Errno, File, Stream};

impl Vm {
    /// JDK 8 words its lines otherwise.
    pub(super) fn log(&mut self, tag: &str, on_jdk_8: &str, later: &str) {
        let decorations =
            [format!("[{:.3}s]", self.uptime().as_secs_f64()), "[info]".to_owned(), format!("[class,{tag}]")];
        let omitted = self.config.class_log.omitted_decorations;
        let start = String::from_iter(
            decorations.into_iter().zip(omitted).filter(|(_, is_omitted)| !is_omitted).map(|(text, _)| text),
        );
        let line = match self.version() {
            8 => format!("[{on_jdk_8}]\n"),
            _ if start.is_empty() => format!("{later}\n"),
            _ => format!("{start} {later}\n"),
        };
        match self.log_file.map_or_else(|| self.open_log(), Ok) {
            // HotSpot, too, goes on when its log cannot be written.
            Ok(file) => drop(self.host.write(*self.log_file.insert(file), line.as_bytes(), None)),
            Err(cause) => drop(self.fail(format!("cannot open the file of -Xlog: {cause}"))),
        }
    }

    fn open_log(&mut self) -> Result<File, Errno> {
        let config = self.config.clone();
        let Some(path) = &config.class_log.file else { return Ok(File::Output(Stream::Out)) };
        if config.class_log.keeps_older_file {
            self.host.set_aside(path);
        }
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::TRUNC;
        self.host.open(File::WorkingDirectory, path.as_os_str().as_bytes(), flags, Mode::from_raw_mode(0o666))
    }
}
