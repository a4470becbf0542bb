//! The real binary in a pseudo-terminal, under a cap on memory, and the screen that it makes there.

use std::io::{Read, Write};
use std::num::NonZero;
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, ExitStatus, MasterPty, PtySize, native_pty_system};
use regex::Regex;

/// Only a failing test waits so long.
const PATIENCE: Duration = Duration::from_secs(30);

/// In KiB. A heap reserves 4 GiB of it, going back in time takes a second heap, and the allocator reserves 1 GiB.
pub const ADDRESS_SPACE: u64 = 10 << 20;

pub struct Pty {
    parser: vt100::Parser,
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    /// The start of a frame.
    unread: Vec<u8>,
    received: Vec<u8>,
    first_modes: String,
}

impl Pty {
    pub fn open(size: (u16, u16), arguments: &[&str]) -> Pty {
        Pty::open_with(size, arguments, &[])
    }

    pub fn open_with(size: (u16, u16), arguments: &[&str], variables: &[(&str, &str)]) -> Pty {
        Pty::run(size, &[&[env!("CARGO_BIN_EXE_classwalk")], arguments].concat(), variables)
    }

    pub fn run((cols, rows): (u16, u16), words: &[&str], variables: &[(&str, &str)]) -> Pty {
        let pair = native_pty_system().openpty(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        let first_modes = format!("{:?}", pair.master.get_termios().unwrap());
        let mut command = CommandBuilder::new("sh");
        command.args(["-c", &format!("ulimit -v {ADDRESS_SPACE}; exec \"$@\""), "sh"]);
        command.args(words);
        command.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        command.env("XDG_CONFIG_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("config"));
        command.env("TERM", "xterm-256color");
        command.env_remove("NO_COLOR");
        variables.iter().for_each(|(name, value)| command.env(name, value));
        let child = pair.slave.spawn_command(command).unwrap();
        let (mut reader, (sender, output)) = (pair.master.try_clone_reader().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            let mut bytes = [0; 65536];
            while let Ok(count @ 1..) = reader.read(&mut bytes)
                && sender.send(bytes[..count].to_vec()).is_ok()
            {}
        });
        let (parser, keyboard) = (vt100::Parser::new(side(rows), side(cols), 0), pair.master.take_writer().unwrap());
        Pty {
            parser,
            child,
            master: pair.master,
            keyboard,
            output,
            unread: Vec::new(),
            received: Vec::new(),
            first_modes,
        }
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    pub fn text(&self) -> String {
        Vec::from_iter(self.screen().rows(0, self.screen().size().1.get())).join("\n")
    }

    pub fn has_received(&self, text: &str) -> bool {
        String::from_utf8_lossy(&self.received).contains(text)
    }

    pub fn press(&mut self, keys: &str) -> &mut Pty {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Waits until the text is on the screen.
    #[track_caller]
    pub fn see(&mut self, wanted: &str) -> &mut Pty {
        self.until(wanted, |text| text.contains(wanted))
    }

    #[track_caller]
    pub fn see_no(&mut self, unwanted: &str) -> &mut Pty {
        self.until(&format!("no {unwanted}"), |text| !text.contains(unwanted))
    }

    /// Waits until the screen has been drawn once more.
    pub fn next_frame(&mut self) -> &mut Pty {
        let looks = std::cell::Cell::new(0);
        self.until("a frame", |_| looks.replace(looks.get() + 1) > 0)
    }

    #[track_caller]
    fn until(&mut self, what: &str, is_so: impl Fn(&str) -> bool) -> &mut Pty {
        let deadline = Instant::now() + PATIENCE;
        // The cursor is hidden or shown at the end of each frame, and nowhere else.
        while !is_so(&self.text()) {
            let end = loop {
                if let Some(start) = self.unread.windows(6).rposition(|bytes| bytes.starts_with(b"\x1B[?25")) {
                    break start + 6;
                }
                match self.output.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                    Ok(bytes) => self.unread.extend(bytes),
                    Err(_) => panic!("expected {what:?} on this screen:\n{}", self.text()),
                }
            };
            self.parser.process(&self.unread[..end]);
            self.received.extend(self.unread.drain(..end));
        }
        self
    }

    /// A left click on the first place that shows the text.
    pub fn click(&mut self, text: &str) -> &mut Pty {
        let screen = self.see(text).text();
        let place = |(row, line): (usize, &str)| Some((line[..line.find(text)?].chars().count() + 1, row + 1));
        let (column, row) = screen.lines().enumerate().find_map(place).unwrap();
        self.press(&format!("\x1B[<0;{column};{row}M\x1B[<0;{column};{row}m"))
    }

    pub fn resize(&mut self, cols: u16, rows: u16) -> &mut Pty {
        self.parser.screen_mut().set_size(side(rows), side(cols));
        self.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        self
    }

    pub fn id(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    pub fn signal(&mut self, signal: rustix::process::Signal) -> &mut Pty {
        let process = rustix::process::Pid::from_raw(self.id() as i32).unwrap();
        rustix::process::kill_process(process, signal).unwrap();
        self
    }

    /// Waits for the process to end, and checks that it has left the terminal as it found it.
    #[track_caller]
    pub fn ends_cleanly(&mut self) -> ExitStatus {
        self.parser.process(&std::mem::take(&mut self.unread));
        loop {
            match self.output.recv_timeout(PATIENCE) {
                Ok(bytes) => self.parser.process(&bytes),
                Err(mpsc::RecvTimeoutError::Disconnected) => break,
                Err(mpsc::RecvTimeoutError::Timeout) => panic!("it is still running:\n{}", self.text()),
            }
        }
        let screen = self.screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor());
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        assert_eq!(format!("{:?}", self.master.get_termios().unwrap()), self.first_modes);
        self.child.wait().unwrap()
    }

    /// The screen without what depends on the JDK. Each pane's part of a line keeps its width.
    pub fn masked(&self) -> String {
        let masks = [
            (r"Threads +(\S+ · JDK) \d+(.* event) \d+", "Threads $1 N$2 N"),
            (r"Threads +(event |#)\d+", "Threads event N"),
            (r"^(.) *\d{3,5} (·|[a-z]+ )", "$1  seq $2"),
            (r"\d+ unl.*", "N unlisted"),
            (r"\b(platform|ext)\b", "ext"),
            // Each javac orders the pool in its own way.
            (r"^ [·✓] +#\d+ .*|^▶[·✓] +#\d+ .*", " (an entry)"),
            (r"(\w +)#\d+ ", "$1#N "),
        ];
        let masks = masks.map(|(pattern, mask)| (Regex::new(pattern).unwrap(), mask));
        let part = |part: &str| {
            let masked =
                masks.iter().fold(part.to_owned(), |part, (pattern, mask)| pattern.replace(&part, *mask).into());
            format!("{:width$}", masked.trim_end(), width = part.chars().count())
        };
        let borders = Regex::new("[^│┃├┤]+").unwrap();
        let text = self.text().replace('┃', "│");
        let lines = text
            .lines()
            .map(|line| borders.replace_all(line, |found: &regex::Captures| part(&found[0])).trim_end().to_owned());
        Vec::from_iter(lines).join("\n")
    }
}

fn side(cells: u16) -> NonZero<u16> {
    NonZero::new(cells).unwrap()
}

impl Drop for Pty {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
        }
    }
}
