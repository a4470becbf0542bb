//! The text that `?` shows.

use super::actions::BINDINGS;
use super::keys;
use super::layout::TABS;
use crate::debugger::{Row, Tone, views};
use crate::report::words;
use crate::vm::init::Step;

const NUMBERING: &str = "The steps are numbered as in HotSpot. The JVM specification (JVMS 5.5) has twelve: its step 8 \
    decides whether assertions are enabled, so steps 8 to 11 here are its 9 to 12.";

pub fn rows() -> Vec<Row> {
    let heading = |text: &str| [Row::default(), Row::of(Tone::Strong, text)];
    let mut rows = keys::help(BINDINGS);
    rows.extend(heading("Tabs"));
    rows.extend(
        TABS.iter().map(|tab| Row::of(Tone::Key, format!("{} {:<14}", tab.key, tab.name)).and(Tone::Plain, tab.help)),
    );
    rows.extend(heading("Signs"));
    let signs = views::SIGNS.map(|(sign, tone, meaning)| Row::of(tone, sign).and(Tone::Plain, format!(" {meaning}  ")));
    rows.push(signs.into_iter().fold(Row::default(), Row::then));
    rows.push(Row::of(Tone::Plain, "▶ where the program is  ✓ taken, or resolved  - skipped  ! standard error"));
    rows.push(Row::of(Tone::Plain, "▸ folded  ▾ open  ↺ a cycle  ⧗ a wait  ↑ a request on its way up  ↓ its answer"));
    rows.extend(heading("The eleven steps of initialisation"));
    let step = |step: Step| {
        Row::of(Tone::Key, format!("{:>2} ", step.number())).and(Tone::Plain, words::step_explanation(step))
    };
    rows.extend(Step::ALL.map(step));
    rows.extend([Row::default(), Row::of(Tone::Plain, NUMBERING)]);
    rows.extend(heading("Commands, after :"));
    rows.extend(views::commands());
    rows
}
