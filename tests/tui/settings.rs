//! Themes and settings as users store them.

use std::path::Path;
use std::process::Command;

use vt100::Color;

use crate::pty::Pty;
use crate::{INIT_ORDER, OPENED, SMALL, support};

/// As version 0.1 took them. Every later version must, too.
const SETTINGS: &str = "# Mine\ntheme = \"mine\"\nsource-path = [\"src/main/java\"]\n";
const THEME: &str = "inherits = \"light\"\n\n[screen]\nbackground = { fg = \"black\", bg = \"#102030\" }\n";

fn folder(settings: &str, theme: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    support::write_files(
        folder.path(),
        &[("classwalk/settings.toml", settings), ("classwalk/themes/mine.toml", theme)],
    );
    folder
}

/// The foreground and background of each cell of the first screen.
fn colours(options: &[&str], variables: &[(&str, &str)]) -> Vec<[Color; 2]> {
    let mut pty = Pty::open_with(SMALL, &[options, &INIT_ORDER].concat(), variables);
    let screen = pty.see(OPENED).screen();
    let cells = (0..SMALL.1).flat_map(|row| (0..SMALL.0).filter_map(move |column| screen.cell(row, column)));
    cells.map(|cell| [cell.fgcolor(), cell.bgcolor()]).collect()
}

#[test]
fn stored_files_read_alike_however_they_were_saved() {
    let for_windows = |text: &str| format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    for folder in [folder(SETTINGS, THEME), folder(&for_windows(SETTINGS), &for_windows(THEME))] {
        let colours = colours(&[], &[("XDG_CONFIG_HOME", folder.path().to_str().unwrap()), ("NO_COLOR", "1")]);
        // The second is the light theme's colour of keys.
        assert!(colours.contains(&[Color::Idx(26), Color::Rgb(0x10, 0x20, 0x30)]));
    }
}

#[test]
fn each_built_in_theme_keeps_to_its_colours() {
    let is_basic = |colour: &Color| matches!(colour, Color::Default | Color::Idx(..16));
    for file in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("themes")).unwrap() {
        let name = file.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned();
        let colours = colours(&["--theme", &name], &[]);
        assert_eq!(colours.iter().flatten().all(is_basic), ["16-colours", "plain"].contains(&&*name), "{name}");
    }
    assert!(colours(&[], &[("NO_COLOR", "1")]).iter().flatten().all(|&colour| colour == Color::Default));
}

#[test]
fn a_mistake_is_named_with_its_file_and_line() {
    for (folder, message) in [
        (folder("\r\nthem = \"dark\"", THEME), "settings.toml, line 2: unknown field `them`"),
        (folder(SETTINGS, &THEME.replace("black", "blak")), "mine.toml, line 4: `blak` is not a colour"),
        (folder("theme = \"drak\"", THEME), "settings.toml, line 1: there is no theme \"drak\""),
    ] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_classwalk"));
        let outcome = support::run(command.args(INIT_ORDER).env("XDG_CONFIG_HOME", folder.path()));
        assert!(outcome.code == Some(2) && outcome.stderr.contains(message), "{outcome:?}");
    }
}
