//! The text format.

use std::io::Read;

use classwalk::launch::samples;

use crate::{support, trace, trace_source};

/// With stdout and stderr on one pipe, as on a terminal. The numbers, which depend on the JDK, are taken off.
fn story(mut command: std::process::Command) -> Vec<String> {
    let (mut reader, writer) = std::io::pipe().unwrap();
    let mut child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
    drop(command);
    let mut text = String::new();
    reader.read_to_string(&mut text).unwrap();
    assert!(child.wait().unwrap().success(), "{text}");
    assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
    let unnumbered = |line: &str| match line.split_at_checked(8) {
        Some((number, rest)) if number.trim().parse::<u64>().is_ok() => rest.to_owned(),
        _ => format!("> {line}"),
    };
    text.lines().map(unnumbered).collect()
}

fn sample(name: &str, events: &str) -> Vec<String> {
    let mut command = trace();
    command.args(["--sample", name, "--events", events]);
    story(command)
}

/// Lines that start with these come in this order.
#[track_caller]
fn assert_tells(story: &[String], starts: &[&str]) {
    let mut lines = story.iter();
    for start in starts {
        assert!(lines.any(|line| line.starts_with(start)), "no {start:?} in its place in:\n{}", story.join("\n"));
    }
}

#[test]
fn every_sample_prints_what_it_does_on_hotspot_between_the_events() {
    for name in samples::all().iter().map(|sample| sample.name) {
        let expected = support::stdout(&mut support::java_command(&support::sample(support::newest_jdk(), name)));
        let story = sample(name, "all");
        let printed = story.iter().filter_map(|line| line.strip_prefix("> ")).filter(|line| !line.starts_with('─'));
        assert_eq!(Vec::from_iter(printed), Vec::from_iter(expected.lines()), "{name}");
        assert_tells(
            &story,
            &["request Main  app is asked, because it is the main class", "init 9  Main", "invoke  Main"],
        );
    }
}

#[test]
fn a_superclass_is_nested_in_its_subclass_and_output_comes_in_true_order() {
    assert_tells(
        &sample("init-order", "load,init,write"),
        &[
            "> a compile-time constant",
            "┌ load    Main$Base  by app from …/app/, because it is the superclass of Main$Derived",
            "load    Main$Derived  by app from …/app/, because an instance is made (new at Main.main line 14)",
            "init 7  Main$Derived  supertypes first",
            "│ init 1  Main$Base  take the lock, because it is the superclass of Main$Derived",
            "│ init 8  Main$Base  run <clinit>",
            "│ │ write   Main$Base  level = 1",
            "> Base.<clinit>",
            "│ init 9  Main$Base  mark as initialised",
            "init 8  Main$Derived  run <clinit>",
            "> Derived.<clinit>",
            "init 9  Main$Derived",
        ],
    );
}

#[test]
fn the_unusual_steps_are_named() {
    assert_tells(
        &sample("eleven-steps", "init"),
        &[
            "init 4  Main$Plain  already initialised",
            "│ init 3  Main$Egg  recursive request",
            "> ──────  on thread reader",
            "init 2  Main$Slow  wait for another thread",
            "> ──────  on thread main",
            "init 10 Main$Broken  <clinit> threw",
            "init 11 Main$Broken  mark as erroneous",
            "init 5  Main$Broken  already erroneous",
        ],
    );
}

#[test]
fn delegation_goes_up_and_comes_down() {
    assert_tells(
        &sample("two-versions", "request,load,loader"),
        &[
            "loader  java.net.URLClassLoader  URLClassLoader#3 is created at Main.open line 27; its parent is app",
            "request Library  URLClassLoader#3 is asked, because of ClassLoader.loadClass at Main.open line 28",
            "│ request Library  URLClassLoader#3 asks its parent, app",
            "│ │ │ answer  Library  bootstrap does not find it",
            "│ answer  Library  app does not find it (not in …/app/)",
            "│ load    Library  by URLClassLoader#3 from …/v1/",
            "answer  Library  URLClassLoader#3 has defined it",
        ],
    );
}

#[test]
fn a_program_s_text_never_acts_on_the_terminal() {
    let source = r#"public class Main {
        static String text = "\033[2J\u009b";
        public static void main(String[] args) {
            Thread.currentThread().setName(text);
            try { Class.forName(text); } catch (ClassNotFoundException e) { new Main() {}; }
        }
    }"#;
    let hostile = r"\u001b[2J\u009b";
    let starts = [
        format!("│ │ write   Main  text = \"{hostile}\""),
        format!("│ init 6  Main$1  mark as in progress on thread {hostile}"),
    ];
    assert_tells(&story(trace_source(&["--events", "all"], source)), &[&starts[0], &starts[1]]);
    let json = story(trace_source(&["--events", "all", "--format", "jsonl"], source));
    assert!(json.iter().any(|line| line.contains(&format!(r#""thread":"{hostile}""#))));
}

#[test]
fn calls_nest_without_their_returns_and_deep_ones_are_numbered() {
    let source = "public class Main {
        static void down(int n) { if (n > 0) down(n - 1); }
        static void after() {}
        public static void main(String[] args) { down(30); after(); }
    }";
    let deepest = format!("{}(31) invoke  Main  down(int)", "│ ".repeat(24));
    let story = story(trace_source(&["--events", "invoke"], source));
    assert_tells(&story, &["invoke  Main  main", "│ invoke  Main  down", &deepest, "│ invoke  Main  after()"]);
}
