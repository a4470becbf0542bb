//! The screen, as one who types sees it. `INSTA_UPDATE=always` writes the snapshots anew.

#[path = "tui/pty.rs"]
mod pty;
#[path = "tui/settings.rs"]
mod settings;
mod support;
#[path = "tui/tasks.rs"]
mod tasks;
#[path = "tui/views.rs"]
mod views;

use std::process::{Command, Stdio};

use pty::Pty;
use rustix::process::Signal;

const SMALL: (u16, u16) = (80, 24);
const LARGE: (u16, u16) = (160, 50);
const INIT_ORDER: [&str; 2] = ["--sample", "init-order"];
const OPENED: &str = "because it is the main class";
/// A bare one would make Alt of the key that follows.
const ESCAPE: &str = "\x1B[27u";

fn snapshot(name: &str, pty: &Pty) {
    insta::with_settings!({ snapshot_path => "tui/snapshots", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, pty.masked());
    });
}

fn debug(size: (u16, u16), name: &str, source: &str) -> Pty {
    let jdk = support::newest_jdk();
    let classes = support::compile(jdk, &[(&format!("{name}.java"), source)]);
    let mut pty = Pty::open(size, &["--java-home", jdk.home.to_str().unwrap(), "-cp", classes.to_str().unwrap(), name]);
    pty.see(OPENED);
    pty
}

#[test]
fn the_screen_tells_why_the_superclass_comes_first_on_every_jdk() {
    for jdk in support::jdks() {
        for (name, size) in [("superclass_80x24", SMALL), ("superclass_160x50", LARGE)] {
            let mut pty = Pty::open(size, &["--java-home", jdk.home.to_str().unwrap(), "--sample", "init-order"]);
            pty.see(OPENED).press(":break init Base\rc").see("Breakpoint 1.").press(" ").see("init 8 Main$Base: ");
            insta::allow_duplicates!(snapshot(name, &pty));
            pty.press("  ")
                .see("write Main$Base: level = 1")
                .press("c")
                .see("ended with exit code 0")
                .see("Base.<init>");
            assert!(pty.press("q").ends_cleanly().success());
        }
    }
}

#[test]
fn with_no_arguments_a_sample_is_picked() {
    let mut pty = Pty::open(SMALL, &[]);
    snapshot("picker_80x24", pty.see("q quit"));
    pty.press("j").see("one that another thread").press("\r").see("each of the eleven").see(OPENED);
    assert!(pty.press("\x03").ends_cleanly().success());
}

#[test]
fn every_pane_can_be_reached_on_a_small_screen() {
    let mut pty = Pty::open(SMALL, &["-x", "break init Base step 8", "-x", "continue", "--sample", "init-order"]);
    pty.see("Breakpoint 1.").press("\t\t").see("[Steps: Main$Base]").see("8 run <clinit>");
    pty.press("z").see(" 1 take the lock").see("11 mark as erroneous").see_no("Events").press("z");
    pty.press("\t\t").see("[Bytecode").see("16 new").press("\t").see("[Pool: Main]").see("Main$Derived  → app");
    pty.press("\t\t").see("int level = 0  default").click("Output").see("about to instantiate");
    pty.press("?").see("run to the next event").press("G").see("leave").press("\x15\x15").see("its 9 to 12");
    pty.press(ESCAPE).see_no("Help");
}

#[test]
fn a_class_can_be_followed_and_a_line_given_a_breakpoint() {
    let mut pty = Pty::open(LARGE, &INIT_ORDER);
    pty.see(OPENED)
        .click("public class Main")
        .press("G")
        .click("static int depth")
        .press("b")
        .see("Breakpoint 1: Main:33 (pending")
        .see("33●");
    pty.press("c").see("At Main$Derived.<clinit> line 33").see("int depth = 0  default");
    pty.click("● Main$Base").press("\r").see("Class: Main$Base").see("int level = 1");
    pty.press(ESCAPE).see("Statics: Main$Derived");
    pty.click("#2 Main.main").press("\r").see("Bytecode: Main.main").see("args = java.lang.String[0]");
    pty.click("static class Base")
        .press("G")
        .click("static int depth")
        .press("b")
        .see("Deleted 1 breakpoint.")
        .see_no("33●");
}

#[test]
fn the_filter_and_the_prompt_work_as_one_types() {
    let mut pty = Pty::open(LARGE, &INIT_ORDER);
    pty.see(OPENED).press("c").see("exit code 0").press("/Base").see("Events: *Base*").see_no("● Main$Derived");
    pty.press(ESCAPE)
        .see("● Main$Derived")
        .press("a")
        .see("● java.lang.Object")
        .press("a")
        .see_no("● java.lang.Object");
    pty.press(":pri\t Main$D\t.depth\r").see("Main$Derived.depth = 42");
    pty.press(":\x1B[A\x7F\r").see("Main$Derived has no static field dept");
}

#[test]
fn the_program_can_be_typed_to_and_cannot_drive_the_terminal() {
    let source = r#"public class Ask { public static void main(String[] args) throws Exception {
        java.io.BufferedReader in = new java.io.BufferedReader(new java.io.InputStreamReader(System.in));
        System.out.print("name? ");
        System.out.println("hello " + in.readLine() + "\u001b[?1049l");
        System.err.println("\u001b[1;31mthen\u001b[m " + in.readLine());
    } }"#;
    let mut pty = debug(LARGE, "Ask", source);
    pty.press("c").see("waiting for input").see("name?").press("qc\r").see("name? qc").see(r"hello qc\u001b[?1049l");
    pty.see("waiting for input").press("\x04").see("! then null").see("exit code 0");
    assert!(pty.screen().alternate_screen());
}

#[test]
fn why_the_program_failed_is_said_on_the_screen_and_after_it() {
    let mut pty = Pty::open(SMALL, &["-cp", "nowhere", "Nope"]);
    pty.see(OPENED).press("c").see("exit code 1. Error: Could not find or load main");
    assert_eq!(pty.press("q").ends_cleanly().exit_code(), 1);
    assert!(pty.text().contains("main class Nope"), "{}", pty.text());
}

#[test]
fn any_key_pauses_a_run_that_never_ends() {
    let source = "public class Spin { public static void main(String[] args) {
        System.out.println(\"spinning\"); for (long i = 0; ; i++) {} } }";
    let mut pty = debug(SMALL, "Spin", source);
    pty.press("c").see("spinning").see("Running…").press("x").see("Paused. At Spin.main line 2").see("i = ");
    // With no source, the bytecode stands in.
    pty.see("lconst_1").press("c").see("Running…");
    assert!(pty.signal(Signal::TERM).ends_cleanly().signal().is_some());
}

#[test]
fn the_screen_follows_the_terminal_s_size() {
    let mut pty = Pty::open(SMALL, &INIT_ORDER);
    pty.see(OPENED).resize(40, 10).see("too small").resize(160, 50).see("[Bytecode]").see("11 mark as erroneous");
    pty.resize(60, 18).see("[Loaders]").press("?").see("Keys");
    assert!(pty.signal(Signal::HUP).ends_cleanly().signal().is_some());
}

#[test]
fn colours_come_from_the_theme_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    support::write_files(folder.path(), &[("red.toml", "\u{FEFF}[text]\r\nclass = { fg = \"#ff0000\" }\r\n")]);
    let colours = |theme: &[&str], variables: &[(&str, &str)]| {
        let mut pty = Pty::open_with(SMALL, &[theme, &INIT_ORDER].concat(), variables);
        let screen = pty.see(OPENED).screen();
        let cells = (0..SMALL.1).flat_map(|row| (0..SMALL.0).map(move |column| screen.cell(row, column).unwrap()));
        Vec::from_iter(
            cells.flat_map(|cell| [cell.fgcolor(), cell.bgcolor()]).filter(|&it| it != vt100::Color::Default),
        )
    };
    assert_ne!(colours(&[], &[]), colours(&["--theme", "light"], &[]));
    assert_eq!(colours(&[], &[("NO_COLOR", "1")]), []);
    let mut own = colours(&["--theme", folder.path().join("red.toml").to_str().unwrap()], &[]);
    own.dedup();
    assert_eq!(own, [vt100::Color::Rgb(255, 0, 0)]);
}

#[test]
fn what_keeps_the_screen_from_opening_is_explained() {
    let folder = tempfile::tempdir().unwrap();
    support::write_files(folder.path(), &[("bad.toml", "[text]\nclass = { fg = \"bleu\" }\n")]);
    for (arguments, message) in [
        (&[][..], "needs a terminal"),
        (&["--theme", "solar"], "there is no theme \"solar\""),
        (&["--theme", "bad.toml"], "`bleu` is not a colour"),
        (&["--batch"], "--batch needs a program"),
    ] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_classwalk"));
        let outcome = support::run(command.args(arguments).current_dir(folder.path()).stdin(Stdio::null()));
        assert!(outcome.code == Some(2) && outcome.stderr.contains(message), "{outcome:?}");
    }
}
