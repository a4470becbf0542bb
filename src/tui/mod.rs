//! The screen. It draws what the debugger's views give, turns keys into commands, and decides nothing about Java.

mod actions;
mod app;
mod draw;
mod explorer;
mod follow;
mod help;
mod input;
mod keys;
mod layout;
mod list;
mod output;
mod panes;
mod picker;
mod popup;
mod prompt;
mod settings;
mod source;
mod terminal;
mod theme;

use std::io;
use std::time::{Duration, Instant};

use self::app::{App, Wish};
pub use self::explorer::{Exploration, explore};
pub use self::picker::pick_sample;
pub use self::settings::Settings;
pub use self::terminal::Terminal;
pub use self::theme::Theme;
use crate::debugger::Session;
use crate::debugger::sources::Sources;

/// How long the VM runs between two looks at the keyboard.
const SLICE: Duration = Duration::from_millis(15);

/// How often the screen is drawn during a run. One that is over sooner is never seen running.
const REDRAW: Duration = Duration::from_millis(100);

pub struct Setting {
    pub title: String,
    /// What the launch had to say.
    pub notes: Vec<String>,
    pub sources: Sources,
    pub theme: Theme,
    /// To be run first.
    pub commands: Vec<String>,
}

/// Returns when the user quits.
pub fn debug(terminal: &mut Terminal, session: Session, setting: Setting) -> io::Result<Session> {
    let mut app = App::new(session, setting);
    let mut is_stale = true;
    let mut drawn = Instant::now() - REDRAW;
    loop {
        let was_busy = app.is_busy();
        app.work(Instant::now() + SLICE);
        is_stale |= was_busy && (!app.is_busy() || drawn.elapsed() >= REDRAW);
        match app.wish.take() {
            Some(Wish::Quit) => return Ok(app.session),
            Some(Wish::Suspend) => terminal.suspend()?,
            Some(Wish::Copy(text)) => terminal.copy(&text)?,
            Some(Wish::Repaint) => terminal.repaint()?,
            Some(Wish::Explore(class)) => {
                explore(terminal, Exploration::of_loaded(&app.session.vm, class, &app.sources.sources, &app.theme))?
            }
            None => {}
        }
        if std::mem::take(&mut is_stale) {
            terminal.draw(|frame| app.draw(frame))?;
            drawn = Instant::now();
        }
        let mut input = terminal.input(Some(Duration::ZERO))?;
        if input.is_none() && !app.is_busy() && !app.session.warm_up() {
            input = terminal.input(None)?;
        }
        if input.as_ref().is_some_and(|input| terminal.forces_quit(input)) {
            return Ok(app.session);
        } else if let Some(input) = input {
            let was_busy = app.is_busy();
            app.handle(&input);
            is_stale = was_busy || !app.is_busy();
            drawn = if was_busy { drawn } else { Instant::now() };
        }
    }
}
