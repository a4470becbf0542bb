//! `why`, `which`, `order` and `dump`.

use std::process::Command;

use crate::{INIT_ORDER, assert_in_order, assert_says, batch, batch_on, debug, support};

const CAUSES: &str = r#"public class Causes {
    static class Limits { static final int MOST = 7; static Object other = new Object(); }
    static class Inner { static int value = Leaf.compute(); }
    static class Leaf { static int compute() { return 1; } }
    static class Element {}
    static int read() { return Inner.value; }
    public static void main(String[] args) throws Exception {
        Thread worker = new Thread("worker") { public void run() { read(); } };
        worker.start();
        worker.join();
        Object array = new Element[Limits.MOST];
        try { Class.forName("a.Absent"); } catch (ClassNotFoundException e) { }
    }
}"#;

#[test]
fn why_goes_back_to_main_through_initialisers_and_threads() {
    let expected = [
        "Causes$Leaf is initialised because a static method is called (invokestatic at Causes$Inner.<clinit> line 3)",
        "Causes$Inner is initialised because a static field is read (getstatic at Causes.read line 6)",
        "at Causes$1.run line 8",
        "on thread worker, which thread main started",
        "at Causes.main line 9",
        "Why it was loaded",
    ];
    assert_says(&debug("Causes", CAUSES, "c; why Leaf"), &expected);
    let expected = [
        "It is not initialised",
        "Main$Cat is loaded because it is needed to verify Main$Shelter.adopt",
        "Main$Shelter is linked because",
    ];
    assert_says(&batch(&["--sample", "load-link-init"], "c; why Cat"), &expected);
    assert_says(&batch(&["--sample", "eleven-steps"], "c; why Broken"), &["erroneous", "its <clinit> threw"]);
}

#[test]
fn why_says_what_has_not_happened() {
    let expected = [
        "Causes$Limits is not loaded",
        "Causes.main line 11 has the value of its constant MOST, 7",
        "It is not initialised",
        "because an array is made",
        "a.Absent is not loaded",
        "No loader found it, in 1 attempt",
        "Class.forName at Causes.main line 12",
        "Nowhere is not loaded",
        "no search path has it",
        "It is loaded later",
    ];
    assert_says(
        &debug("Causes", CAUSES, "c; why Limits; why Element; why Absent; why Nowhere; rc; why Leaf"),
        &expected,
    );
    let expected = ["its constant NAME", "Main.main line 14 may load it (new)"];
    assert_says(&batch(&INIT_ORDER, "b Main:13; c; why Derived"), &expected);
}

#[test]
fn which_finds_the_copies_that_the_winner_hides() {
    let main = r#"public class Main { public static void main(String[] a) throws Exception {
        new p.Twin(); try { Class.forName("p.Absent"); } catch (ClassNotFoundException e) { } } }"#;
    for jdk in [&support::jdks()[0], support::newest_jdk()] {
        let folder = tempfile::tempdir().unwrap();
        let first = support::compile(jdk, &[("Main.java", main), ("p/Twin.java", "package p; public class Twin {}")]);
        let second = support::compile(jdk, &[("p/Twin.java", "package p; public class Twin { int more; }")]);
        support::write_files(folder.path(), &[("empty/.keep", ""), ("manifest", "Class-Path: other%20one.jar\n")]);
        let jar = |arguments: &[&str], from: &std::path::Path| {
            support::stdout(
                Command::new(jdk.tool("jar")).current_dir(&folder).args(arguments).arg("-C").arg(from).arg("p"),
            )
        };
        jar(&["cfm", "same.jar", "manifest"], &first);
        jar(&["cf", "other one.jar"], &second);
        let class_path = format!("{0}/empty:{1}:{0}/same.jar", folder.path().display(), first.display());
        let outcome = batch_on(jdk, &["-cp", &class_path, "Main"], "c; which Twin; which p.Absent; rs; loader app");
        let expected = [
            "p.Twin initialised",
            "✓ used:",
            "= hidden, identical:",
            "≠ hidden, different:",
            "↑ app is asked",
            "↓ bootstrap has no class",
            "/empty",
            "found in",
            "↓ app defines it",
            "p.Absent was not found",
            "There is none",
            "/same.jar",
            "/other one.jar",
            "↓ app has no class",
            "parallel-capable",
            "context of main",
            "Search path (3)",
        ];
        assert_says(&outcome, &expected);
    }
    let expected = ["↓ app defines it", "Main$ChildFirst#4 defines it ⚠ without asking its parent first"];
    assert_says(&batch(&["--sample", "child-first"], "c; which Greeter"), &expected);
}

#[test]
fn order_nests_initialisations_and_sorts_them_by_cost() {
    let outcome = batch(&["--sample", "eleven-steps"], "c; order; order cost");
    let by_start = [
        "● Main$Plain new at",
        "└── ● Main$Parent superclass",
        "↺ Main$Egg CYCLE",
        "WAITED",
        "✗ Main$Broken FAILED new",
    ];
    assert_says(&outcome, &[&by_start[..], &["total", "● Main$Slow", "● Main$Plain", "● Main$Parent"]].concat());
}

#[test]
fn dump_saves_a_class_as_it_was_defined_and_keeps_other_files() {
    let (jdk, folder) = (support::newest_jdk(), tempfile::tempdir().unwrap());
    let source = r#"public class Made { public static void main(String[] args) {
        java.lang.reflect.Proxy.newProxyInstance(Made.class.getClassLoader(), new Class<?>[] {Runnable.class}, (a, b, c) -> null);
    } }"#;
    let [own, proxy] = ["own copy.class", "proxy.class"].map(|name| folder.path().join(name));
    let commands = format!("c; dump Made {0}; dump $Proxy0 {1}; dump Runnable {0}", own.display(), proxy.display());
    assert_in_order(&debug("Made", source, &commands).stderr, &["cannot write"]);
    let compiled = support::compile(jdk, &[("Made.java", source)]).join("Made.class");
    assert_eq!(std::fs::read(own).unwrap(), std::fs::read(compiled).unwrap());
    assert!(support::stdout(Command::new(jdk.tool("javap")).arg(proxy)).contains("implements java.lang.Runnable"));
}

#[test]
fn why_tells_how_a_static_came_by_its_value() {
    let source = r#"public class Nulls {
        static String early = Nulls.late;
        static String late = "late".trim();
        static String never, unrun;
        static final int MOST = 7;
        static class Idle { static Object lock = new Object(); }
        static void setUp() { unrun = "set"; }
        public static void main(String[] args) { if (args.length > 0) System.out.println(Idle.lock); }
    }"#;
    let expected = [
        "Nulls.early = null",
        "read Nulls.late as null",
        "Nulls.<clinit> line 2",
        "Nulls.never = null",
        "Only reflection could have",
        "Nulls.setUp line 7, which has not done so",
        "Nulls.MOST = 7 constant",
        "Nulls$Idle is not loaded",
    ];
    let commands = "c; why Nulls.early; why never; why Nulls.unrun; why MOST; why Idle.lock";
    assert_says(&debug("Nulls", source, commands), &expected);
    assert_says(&debug("Nulls", source, "c; why Nulls.none"), &["Nulls has no static field none", "is not loaded"]);
}
