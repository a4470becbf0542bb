//! The command language, on the real binary with `--batch`.

#[path = "debugger/questions.rs"]
mod questions;
mod support;

use std::path::Path;
use std::process::{Command, Stdio};

use classwalk::classpath::Jdk;
use support::Outcome;

const INIT_ORDER: [&str; 2] = ["--sample", "init-order"];

const CALLS: &str = r#"public class Calls {
    static int total;
    static class Node { Node next; int[] data = {4, 5}; }
    static int depth(int n) {
        if (n == 0) return 0;
        int below = depth(n - 1);
        return below + 1;
    }
    static void fail() {
        throw new IllegalStateException("\u001b[2J");
    }
    public static void main(String[] args) {
        Node node = new Node();
        boolean ready = true;
        total = depth(3);
        java.util.Arrays.asList(1, 2).forEach(n -> {
            total += n;
        });
        try {
            fail();
        } catch (IllegalStateException e) {
            total = -total;
        }
    }
}"#;

fn batch_on(jdk: &Jdk, program: &[&str], commands: &str) -> Outcome {
    let mut command = Command::new(env!("CARGO_BIN_EXE_classwalk"));
    command.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache")).stdin(Stdio::null());
    command.args(["debug", "--batch", "--java-home"]).arg(&jdk.home);
    support::run(command.args(commands.split("; ").flat_map(|line| ["-x", line])).args(program))
}

fn batch(program: &[&str], commands: &str) -> Outcome {
    batch_on(support::newest_jdk(), program, commands)
}

fn debug(name: &str, source: &str, commands: &str) -> Outcome {
    let classes = support::compile(support::newest_jdk(), &[(&format!("{name}.java"), source)]);
    batch(&["-cp", classes.to_str().unwrap(), name], commands)
}

/// Each is part of a later line than the one before.
#[track_caller]
fn assert_says(outcome: &Outcome, parts: &[&str]) {
    assert_eq!(outcome.code, Some(0), "{}{}", outcome.stdout, outcome.stderr);
    assert_in_order(&outcome.stdout, parts);
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    let mut lines = text.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
    for part in parts {
        assert!(lines.any(|line| line.contains(part)), "no {part:?} where it should be in:\n{text}");
    }
}

/// `Calls.main line 13` for each stop at an instruction.
fn places(outcome: &Outcome) -> Vec<&str> {
    outcome.stdout.lines().filter_map(|line| line.strip_prefix("At ")?.split("  ").next()).collect()
}

#[test]
fn events_tell_why_the_superclass_comes_first() {
    for jdk in support::jdks() {
        let outcome = batch_on(jdk, &INIT_ORDER, "event 1000");
        assert!(outcome.stdout.lines().next().unwrap().ends_with("Main  app is asked, because it is the main class"));
        assert_says(
            &outcome,
            &[
                "load Main by app",
                "invoke Main main(",
                "request Main$Derived app is asked, because an instance is made (new at Main.main line 14)",
                "load Main$Base",
                "init 7 Main$Derived",
                "init 1 Main$Base take the lock, because it is the superclass of Main$Derived",
                "write Main$Base level = 1",
                "init 8 Main$Derived",
                "write Main$Derived depth = 42",
                "The program has ended with exit code 0.",
            ],
        );
        assert!(outcome.stdout.lines().count() < 60, "JDK {}:\n{}", jdk.version, outcome.stdout);
        assert_eq!(outcome.stderr, support::stdout(&mut support::java_command(&support::sample(jdk, "init-order"))));
    }
}

#[test]
fn a_paused_initialisation_can_be_looked_into() {
    let commands = "break init Base step 8; c; bt; p Base.level; loaders; class Derived; pool Main; \
        break init Main$Derived step 9; c; print Main$Derived.depth; tables Derived; breakpoints";
    assert_says(
        &batch(&INIT_ORDER, commands),
        &[
            "#0 [init Main$Base, step 8]",
            "#1 [init Main$Derived, step 7]",
            "#2 Main.main line 14",
            "Base.level = 0",
            "bootstrap no parent",
            "app parent:",
            "◐ Main$Derived step 7",
            "extends Main$Base",
            "String NAME = \"a compile-time constant\" constant",
            "int depth = 0 default",
            "class Main$Derived → app",
            "Main$Derived.depth = 42",
            "java.lang.Object.toString() inherited",
            "1: init Base step 8 (hit 1 time)",
        ],
    );
}

#[test]
fn each_kind_of_breakpoint_stops_once_where_it_should() {
    let commands = "b load *Base; b link Derived; b init Main$Derived; b invoke Base.<init>; b Main.java:33; \
        c; c; c; c; c; delete; c";
    assert_says(
        &batch(&INIT_ORDER, commands),
        &[
            "5: Main:33 (pending",
            "load Main$Base",
            "link Main$Derived verify",
            "init 6 Main$Derived",
            "At Main$Derived.<clinit> line 33",
            "invoke Main$Base <init>()",
            "Deleted 5 breakpoints.",
            "exit code 0",
        ],
    );
    let outcome = batch(&INIT_ORDER, "b invoke java.io.PrintStream.println; c 2; bt; jdk on; locals");
    assert_says(&outcome, &["1 JDK frame", "#0 Main.main line 12", "\"a compile-time constant\""]);
    assert_says(&batch(&INIT_ORDER, "b init *; c; c"), &["init 6 Main mark", "init 6 Main$Derived"]);
}

#[test]
fn stepping_follows_initialisers_and_passes_over_the_jdk() {
    let outcome = batch(&INIT_ORDER, "n; n; n; n; n; s; n; n; n; finish; finish");
    let expected = [
        "Main.<clinit> line 8",
        "Main.<clinit> line 9",
        "Main.main line 12",
        "Main.main line 13",
        "Main.main line 14",
        "Main$Base.<clinit> line 20",
        "Main$Base.<clinit> line 23",
        "Main$Base.<clinit> line 24",
        "Main$Derived.<clinit> line 33",
        "Main.main line 14",
    ];
    assert_eq!(places(&outcome), expected);
    assert_eq!(places(&batch(&INIT_ORDER, "events write; event; step")), ["Main$Base.<clinit> line 23"]);
    assert_says(
        &batch(&INIT_ORDER, "b invoke Main.main; c; si; si; locals"),
        &["invokevirtual", "operand stack: java.io.PrintStream@"],
    );
}

#[test]
fn next_and_finish_keep_to_their_frame() {
    let outcome = debug("Calls", CALLS, "b Calls:6; c; delete; n; p below; finish; n; b Calls:17; c; delete; n 2; p n");
    let lines = Vec::from_iter(places(&outcome).iter().map(|place| place.rsplit(' ').next().unwrap()));
    assert_eq!(lines, ["6", "7", "15", "16", "17", "17"]);
    assert_says(&outcome, &["below = 2", "n = Integer(2)"]);
    let outcome = debug("Calls", CALLS, "b Calls:5; c 4; delete; frame 2; p n; finish; p n");
    assert_says(&outcome, &["n = 2", "At Calls.depth line 6", "n = 3"]);
    let outcome = debug("Calls", CALLS, "b throw IllegalStateException; c; next; next; p e.detailMessage");
    assert_eq!(places(&outcome), ["Calls.main line 21", "Calls.main line 22"]);
    assert_says(&outcome, &[r#"e.detailMessage = "\u001b[2J""#]);
}

#[test]
fn a_static_is_seen_before_and_after_its_initialiser() {
    let commands = "break init Main$Derived step 9; continue; print Main$Derived.depth; break init Main$Base; \
        reverse-continue; print Main$Derived.depth; continue 2";
    for jdk in support::jdks() {
        let outcome = batch_on(jdk, &INIT_ORDER, commands);
        assert_says(
            &outcome,
            &["Main$Derived.depth = 42", "init 6 Main$Base", "Main$Derived.depth = 0", "exit code 0"],
        );
        assert_eq!(outcome.stderr, support::stdout(&mut support::java_command(&support::sample(jdk, "init-order"))));
    }
}

#[test]
fn going_back_retraces_the_steps_forward() {
    let lines = |outcome: &Outcome| Vec::from_iter(outcome.stdout.lines().map(str::to_owned));
    for (forward, back) in [("event", "reverse-event"), ("stepi", "reverse-stepi")] {
        let moves = [vec![forward; 45], vec![back; 44]].concat().join("; ");
        let lines = lines(&debug("Calls", CALLS, &format!("events all; {moves}")));
        let (there, back) = lines[2..].split_at(45);
        assert_eq!(Vec::from_iter(there[..44].iter().rev()), Vec::from_iter(back));
    }
    let outcome = debug("Calls", CALLS, "b Calls:7; c; delete; rn; rn; rn; rf; rf; c; rs; rs; rs; rs");
    let lines = Vec::from_iter(places(&outcome).iter().map(|place| place.rsplit(' ').next().unwrap()));
    assert_eq!(lines, ["7", "6", "5", "6", "6", "15", "24", "22", "21", "10"]);
}

#[test]
fn a_watch_stops_at_each_write_in_both_directions() {
    let outcome = debug("Calls", CALLS, "c; watch Calls.total; rc; p total; rc; rc; rc; rc; c; c; p total");
    let expected = [
        "total = -6 at Calls.main line 22",
        "total = -6",
        "total = 6 at",
        "total = 4 at",
        "total = 3 at",
        "nothing earlier",
        "total = 3 at",
        "total = 4 at",
        "total = 4",
    ];
    assert_says(&outcome, &expected);
    let source = r#"public class Sly { static int count; public static void main(String[] a) throws Exception {
        for (int i = 0; i < 3; i++)
            count++;
        Sly.class.getDeclaredField("count").setInt(null, 77); } }"#;
    for jdk in support::jdks() {
        let classes = support::compile(jdk, &[("Sly.java", source)]);
        let outcome =
            batch_on(jdk, &["-cp", classes.to_str().unwrap(), "Sly"], "b Sly:3; c 3; delete; watch Sly.count; c; c");
        assert_says(&outcome, &["count = 3 at Sly.main line 3", "count = 77 at Sly.main line 4"]);
    }
}

#[test]
fn goto_reaches_any_event_before_or_after_now() {
    let story = batch(&INIT_ORDER, "event 1000").stdout;
    let line = story.lines().find(|line| line.contains("init 6  Main$Base")).unwrap();
    let goto = format!("goto {}", line.split_whitespace().next().unwrap());
    let outcome =
        batch(&INIT_ORDER, &format!("{goto}; c; goto 1; {goto}; p Base.level; goto start; goto end; goto 99999"));
    let expected = [
        "init 6 Main$Base",
        "exit code 0",
        "java.lang.Object",
        "init 6 Main$Base",
        "level = 0",
        "main class",
        "exit code 0",
    ];
    assert_in_order(&outcome.stdout, &expected);
    assert_in_order(&outcome.stderr, &["there is no event 99999"]);
}

#[test]
fn print_reads_along_a_path() {
    let commands = "b Calls:16; c; p node.data[1]; p node.data.length; p node; p ready; p total; p Integer.SIZE";
    let expected =
        ["node.data[1] = 5", "length = 2", "next = null", "data = int[2]", "ready = true", "total = 3", "SIZE = 32"];
    assert_says(&debug("Calls", CALLS, commands), &expected);
}

#[test]
fn a_name_that_two_loaders_define_needs_its_loader() {
    let outcome =
        batch(&["--sample", "child-first"], "c; class Greeter@app; class Greeter@Main$ChildFirst; class Greeter@ext2");
    assert_in_order(&outcome.stdout, &["loader app", "loader Main$ChildFirst#"]);
    assert_in_order(&outcome.stderr, &["there is Greeter@app and Greeter@Main$ChildFirst#"]);
    let outcome = batch(&["--sample", "two-versions"], "c; pool Library");
    assert_in_order(&outcome.stderr, &["`Library` could be Library@"]);
}

#[test]
fn threads_can_be_listed_and_chosen() {
    assert_says(
        &batch(&["--sample", "eleven-steps"], "b init Slow step 2; c; threads; thread main; bt"),
        &["[reader] init 2 Main$Slow", "main: asleep at Main$Slow.<clinit> line 60", "[init Main$Slow, step 8]"],
    );
}

#[test]
fn a_deadlock_stops_the_run() {
    let source = r#"public class Stuck {
        static { try { Thread t = new Thread(Stuck::touch, "helper"); t.start(); t.join(); } catch (Exception e) {} }
        static void touch() {}
        public static void main(String[] args) {}
    }"#;
    assert_says(&debug("Stuck", source, "continue; thread helper; bt"), &["Deadlock: ", "[init Stuck, step 2]"]);
}

#[test]
fn what_is_shown_can_be_chosen() {
    let outcome = batch(&INIT_ORDER, "filter Base; events load,init; event; event");
    assert_says(&outcome, &["if they match *Base*", "load Main$Base", "init 1 Main$Base"]);
    assert_eq!(outcome.stdout.lines().count(), 5, "{}", outcome.stdout);
    let outcome = batch(&["--from-boot", "--sample", "init-order"], "events loader; event 2");
    assert_says(&outcome, &["1 ", "its parent is bootstrap", "app is created"]);
    assert!(outcome.stdout.trim_start().starts_with("1 "), "{}", outcome.stdout);
}

#[test]
fn jars_that_the_meta_index_rules_out_are_shown_as_skipped() {
    for jdk in support::jdks().iter().filter(|jdk| jdk.java_home().join("lib/ext/meta-index").is_file()) {
        assert_says(&batch_on(jdk, &INIT_ORDER, "event 4"), &["skipped by the meta-index"]);
        let mut trace = Command::new(env!("CARGO_BIN_EXE_classwalk"));
        trace.args(["trace", "--format", "jsonl", "--events", "request", "--java-home"]).arg(&jdk.home).arg("Nope");
        assert!(support::run(&mut trace).stderr.contains(r#""found":false,"skipped":true"#));
    }
}

#[test]
fn only_a_window_of_invocations_is_kept() {
    let source = "public class Many { static void f() {} public static void main(String[] a) { for (;;) f(); } }";
    let outcome = debug("Many", source, "event 50000; class Many");
    assert!((10_000..21_000).contains(&outcome.stdout.lines().count()));
    assert_says(&outcome, &["History", "load Many"]);
}

#[test]
fn a_bad_command_is_explained_and_the_rest_still_run() {
    let commands = "contnue; l; break init; b init Main step 12; delete 7; p Main.x; b Calls:16; c; p node.nxt; \
        p node.data[2]; p node.next.next; p nod; class Nodr; thread x; frame 9; events lod; c; c";
    let outcome = debug("Calls", CALLS, commands);
    assert_eq!(outcome.code, Some(1));
    let expected = [
        "did you mean `continue`?",
        "`l` could be locals or loaders",
        "usage: break load|link PATTERN",
        "break init PATTERN [step N]",
        "there is no breakpoint 7",
        "no class Main has been loaded",
        "which has no .nxt",
        "node.data is int[2], which has no [2]",
        "node.next is null, which has no .next",
        "there is no variable nod",
        "did you mean Node?",
        "there is no thread `x`; there are: main",
        "there is no frame 9",
        "there is no kind of event",
        "the program has ended",
    ];
    assert_in_order(&outcome.stderr, &expected);
}

/// Breakpoints, stepping and filters must not alter the run.
#[test]
fn any_walk_ends_as_a_straight_run_does() {
    const MOVES: [&str; 10] = ["e", "e 5", "s", "s 3", "n", "si 7", "jdk", "bt", "b invoke *", "b Main:48"];
    let ending = |walk: &str| {
        let outcome = batch(&["--sample", "eleven-steps"], &format!("{walk}; delete; c; class Broken"));
        let history =
            outcome.stdout.split_once("History").unwrap_or_else(|| panic!("{walk}: {outcome:?}")).1.to_owned();
        (
            history,
            Vec::from_iter(outcome.stderr.lines().filter(|line| !line.starts_with("classwalk:")).map(str::to_owned)),
        )
    };
    let straight = ending("bt");
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        let walk = Vec::from_iter((0..60).map(|_| MOVES[random.usize(..MOVES.len())])).join("; ");
        assert_eq!(ending(&walk), straight, "{walk}");
    }
}

#[test]
fn a_program_that_cannot_be_launched_gives_1_and_none_of_the_launcher_s_events() {
    for jdk in support::jdks() {
        let outcome = batch_on(jdk, &["-cp", "nowhere", "Nope"], "event 100");
        let mut events = outcome.stdout.lines().take_while(|line| !line.contains("exit code 1"));
        assert!(outcome.code == Some(1) && events.all(|line| line.contains(" Nope  ")), "{outcome:?}");
    }
    assert_eq!(debug("Bare", "public class Bare { public static void run(String it) {} }", "continue").code, Some(1));
    let source = "public class Fails { public static void main(String[] args) { System.exit(1); } }";
    assert_says(&debug("Fails", source, "continue"), &["exit code 1"]);
}

/// It takes the ten idle seconds.
#[test]
fn an_initialiser_that_nobody_is_left_to_wake_is_a_deadlock_too() {
    let source = r#"public class Latch implements Runnable {
        static final java.util.concurrent.CountDownLatch DONE = new java.util.concurrent.CountDownLatch(1);
        static { new Thread(new Latch(), "helper").start(); try { DONE.await(); } catch (Exception e) { } }
        public void run() { DONE.countDown(); }
        public static void main(String[] args) { }
    }"#;
    let expected = ["no thread is left to wake it", "error[init-deadlock]", "init 2 Latch"];
    assert_says(&debug("Latch", source, "continue; findings; reverse-event"), &expected);
}
