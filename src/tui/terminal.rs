//! Taking the terminal over, and giving it back however the process ends.

use std::io::{self, IsTerminal, Stdout};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};
use ratatui::Frame;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, DisableMouseCapture, EnableMouseCapture, Event, MouseEventKind};
use ratatui::crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode};
use ratatui::crossterm::{cursor, execute, style};
use ratatui::layout::{Constraint, Size};
use ratatui::style::{Color, Style};
use ratatui::widgets::{Paragraph, Wrap};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH};
use signal_hook::iterator::Signals;
use signal_hook::low_level;

use super::keys::{self, Action};
use super::theme::{Part, Theme};

const SMALLEST: Size = Size::new(60, 18);

static IS_TAKEN: AtomicBool = AtomicBool::new(false);
/// The screen has lost what was last drawn on it.
static IS_BLANK: AtomicBool = AtomicBool::new(false);

pub struct Terminal {
    screen: ratatui::Terminal<CrosstermBackend<Stdout>>,
    background: Style,
    is_too_small: bool,
}

impl Terminal {
    pub fn is_present() -> bool {
        io::stdin().is_terminal() && io::stdout().is_terminal() && std::env::var("TERM").as_deref() != Ok("dumb")
    }

    pub fn take(theme: &Theme) -> io::Result<Terminal> {
        // The main thread may be anywhere, even stuck on a terminal that has hung up.
        let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP])?;
        std::thread::spawn(move || {
            for signal in &mut signals {
                let _no_more_drawing = io::stdout().lock();
                let _ = if signal == SIGTSTP {
                    stop_until_continued()
                } else {
                    give_back();
                    low_level::emulate_default_handler(signal)
                };
            }
        });
        // Not every process of a terminal that closes is sent the signal, and crossterm would go on reading for ever.
        std::thread::spawn(|| {
            let _ = retry_on_intr(|| poll(&mut [PollFd::new(&io::stdin(), PollFlags::empty())], None));
            let _ = low_level::raise(SIGHUP);
        });
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            report_panic(panic);
        }));
        // The theme heeds NO_COLOR. crossterm's way with it also drops bold and reverse video.
        style::force_color_output(true);
        let screen = ratatui::Terminal::new(CrosstermBackend::new(io::stdout()))?;
        let terminal = Terminal { screen, background: theme.part(Part::Background), is_too_small: false };
        take_over()?;
        // crossterm listens for a new size only from its first use on.
        event::poll(Duration::ZERO)?;
        Ok(terminal)
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> io::Result<()> {
        let _whole_frame = io::stdout().lock();
        if IS_BLANK.swap(false, Ordering::Relaxed) {
            self.repaint()?;
        }
        self.screen.draw(|frame| {
            let area = frame.area();
            self.is_too_small = area.width < SMALLEST.width || area.height < SMALLEST.height;
            if !self.is_too_small {
                draw(frame);
                // This comes last, since popups clear what they cover.
                for cell in &mut frame.buffer_mut().content {
                    cell.fg = self.background.fg.filter(|_| cell.fg == Color::Reset).unwrap_or(cell.fg);
                    cell.bg = self.background.bg.filter(|_| cell.bg == Color::Reset).unwrap_or(cell.bg);
                }
                return;
            }
            let text = format!("The terminal is too small: {}. classwalk needs {SMALLEST}. q quits.", area.as_size());
            let message = Paragraph::new(text).centered().wrap(Wrap { trim: true });
            frame.render_widget(message, area.centered_vertically(Constraint::Length(4)));
        })?;
        Ok(())
    }

    /// The next thing that the user does. With no patience given, it waits for as long as it takes.
    pub fn input(&mut self, patience: Option<Duration>) -> io::Result<Option<Event>> {
        let input = patience.map_or(Ok(true), event::poll)?.then(event::read).transpose()?;
        // Nothing is done to panes that cannot be seen.
        Ok(input.filter(|input| match *input {
            Event::Mouse(mouse) => mouse.kind != MouseEventKind::Moved && !self.is_too_small,
            Event::Key(key) if self.is_too_small => {
                matches!(keys::bound::<()>(&[], key), Some(Action::Quit | Action::Suspend))
            }
            _ => true,
        }))
    }

    /// Whether it must quit whatever is open, since a prompt that would take the key cannot be seen.
    pub fn forces_quit(&self, input: &Event) -> bool {
        self.is_too_small
            && matches!(*input, Event::Key(key) if matches!(keys::bound::<()>(&[], key), Some(Action::Quit)))
    }

    /// Ctrl-Z, which a terminal in raw mode does not turn into the signal.
    pub fn suspend(&mut self) -> io::Result<()> {
        Ok(rustix::process::kill_current_process_group(rustix::process::Signal::TSTP)?)
    }

    /// By OSC 52, which also works over SSH.
    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        execute!(io::stdout(), crossterm::clipboard::CopyToClipboard::to_clipboard_from(text))
    }

    pub fn repaint(&mut self) -> io::Result<()> {
        let area = self.screen.size()?.into();
        self.screen.resize(area)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        give_back();
    }
}

fn stop_until_continued() -> io::Result<()> {
    let was_taken = IS_TAKEN.load(Ordering::Relaxed);
    give_back();
    // Unlike `SIGSTOP`, the real signal does nothing where there is no shell to continue the process.
    // SAFETY: the default action runs no code, and the other is the one that was there before.
    unsafe {
        let ours = sigaction(Signal::SIGTSTP, &SigAction::new(SigHandler::SigDfl, SaFlags::empty(), SigSet::empty()))?;
        low_level::raise(SIGTSTP)?;
        sigaction(Signal::SIGTSTP, &ours)?;
    }
    if was_taken {
        take_over()?;
        IS_BLANK.store(true, Ordering::Relaxed);
    }
    // It wakes whoever waits for input.
    low_level::raise(SIGWINCH)
}

fn take_over() -> io::Result<()> {
    IS_TAKEN.store(true, Ordering::Relaxed);
    enable_raw_mode()?;
    execute!(io::stdout(), EnterAlternateScreen, EnableMouseCapture)
}

/// A terminal that has gone cannot be restored, and nobody is left to tell.
fn give_back() {
    if IS_TAKEN.swap(false, Ordering::Relaxed) {
        let _ = execute!(io::stdout(), DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
        let _ = disable_raw_mode();
    }
}
