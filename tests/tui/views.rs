//! Each tab and each question, on a small screen and a large one.

use crate::pty::Pty;
use crate::{ESCAPE, INIT_ORDER, LARGE, OPENED, SMALL, debug, support};

const BACKSPACE: &str = "\x7F";

/// `commands` has semicolons between them.
fn at_both_sizes(sample: &str, commands: &str, test: impl Fn(&mut Pty)) {
    let home = support::newest_jdk().home.to_str().unwrap();
    let commands = commands.split("; ").flat_map(|command| ["-x", command]);
    let arguments = Vec::from_iter(["--java-home", home, "--sample", sample].into_iter().chain(commands));
    for size in [SMALL, LARGE] {
        let mut pty = Pty::open(size, &arguments);
        test(&mut pty);
        assert!(pty.press("q").ends_cleanly().success());
    }
}

#[test]
fn every_pane_goes_back_with_the_program() {
    at_both_sizes("init-order", "break init Derived step 8; continue", |pty| {
        pty.see("Breakpoint 1.").see("● Main$Base").press("c").see("exit code 0").see("│ Derived.<init>");
        pty.press("C").see("Breakpoint 1.").see("past").see_no("│ Derived.<init>").see("◐ Main$Derived");
        pty.press(BACKSPACE).see("init 9 Main$Base:").press("S").see("At Main$Base.<clinit> line 24").see("── now ──");
        pty.press("N").see("line 23").see_no("│ Base.<clinit>").press("F").see("At Main.main line 14").see_no("◐");
        pty.press("I").see("line 13").press("C").see("nothing earlier").press(":goto end\r").see("exit code 0");
    });
}

#[test]
fn enter_goes_to_an_event_and_escape_comes_back() {
    at_both_sizes("init-order", "break init Base; continue", |pty| {
        pty.see("Breakpoint 1.").click("init 7  Main$Derived").press("d").see("Esc close").press(ESCAPE);
        pty.see_no("Esc close").press("\r").see("init 7 Main$Derived:").see("◔ Main$Base");
        pty.press(ESCAPE).see("init 6 Main$Base:").see("◐ Main$Base");
    });
}

#[test]
fn a_search_and_two_keys_tell_where_a_class_came_from_and_who_initialised_it() {
    at_both_sizes("init-order", "continue", |pty| {
        pty.see("exit code 0").press("pmabas").see("find> mabas").press("\r").see("Class: Main$Base").see("/app");
        pty.press("w").see("Main$Base is initialised because it is the superclass").see("at Main.main line 14");
        pty.press("y").see("to the terminal's clipboard");
        assert!(pty.has_received("\x1B]52;c;"));
        pty.press("\r").see("[1 Debug]").see("init 6 Main$Base:");
        pty.press(ESCAPE).see("Why it was initialised").see("ended").press(ESCAPE).see_no("Why it was");
        pty.press(ESCAPE)
            .see("[1 Debug]")
            .press("pNope")
            .see_no("Main$Base  initialised  app")
            .press(ESCAPE)
            .see_no("find>");
    });
}

#[test]
fn the_loaders_tab_follows_a_request_and_sets_namesakes_side_by_side() {
    at_both_sizes("child-first", "break load Greeter; continue", |pty| {
        pty.see("Breakpoint 1.").click("2 Loaders").see("bootstrap").see("↓ has no class").see("↑ has passed it on");
        pty.see("parallel-capable").see("that of Greeter, by thread main").see("context of main");
        pty.press("\t\t").see("↑ URLClassLoader#3 asks its parent, app");
        pty.press(":delete\r:continue\r").see("exit code 0").press("\t").see("2 definitions").see(", different");
        pty.click("Main$ChildFirst#4 1")
            .press("\r")
            .see("⚠ it defined Greeter without asking")
            .see("not parallel-capable");
        pty.press("pGreeter\r")
            .see("Class: Greeter")
            .press("W")
            .see("≠ hidden, different")
            .press(ESCAPE)
            .see_no("Copies");
    });
}

#[test]
fn the_init_order_shows_cycles_waits_and_failures_and_sorts_by_cost() {
    at_both_sizes("eleven-steps", "continue", |pty| {
        pty.see("exit code 0").press("3").see("↺ Main$Egg CYCLE").see("⧗ Main$Slow WAITED").see("✗ Main$Broken FAILED");
        pty.click("▾ ● Main$Plain").press("h").see_no("Main$Parent").press("l").see("Main$Parent");
        pty.press("O").see("by cost").see_no("Main$Parent");
        assert!(pty.text().lines().nth(3).unwrap().contains("Main$Slow"), "{}", pty.text());
        pty.click("Main$Egg").press("\r").see("init 6 Main$Egg:");
    });
}

#[test]
fn the_class_tab_shows_the_method_area_and_a_call() {
    at_both_sizes("dispatch", "break invoke Dog.speak; continue 3", |pty| {
        pty.see("invokeinterface").press("4").see("Class: Main$Dog").see("extends    Main$Animal").see("An instance");
        pty.press("\t\t\tG").see("overrides Main$Animal.speak").see("itable for Main$Speaker");
        pty.press("\t")
            .see("itable slot 0 of Main$Speaker")
            .see("receiver   Main$Dog@")
            .see("cache      Main$Dog → Main$Dog.speak()");
        pty.press("pMain\r")
            .see("Class: Main ")
            .press("\t\t\tg")
            .click("Main$Dog  → app")
            .press("@")
            .see("resolve Main:");
    });
}

#[test]
fn the_threads_tab_tells_who_waits_for_whom_and_opens_objects() {
    let source = r#"public class Jam {
        static class Node { Node next; int[] data = {4, 5}; }
        public static void main(String[] args) throws Exception {
            Node node = new Node();
            Thread other = new Thread("other") { public void run() { synchronized (Jam.class) { } } };
            synchronized (Jam.class) { other.start(); other.join(); }
        } }"#;
    for size in [SMALL, LARGE] {
        let mut pty = debug(size, "Jam", source);
        pty.press("c").see("Deadlock").press("6g").see("DEADLOCK").see("→ waits for thread other");
        pty.see("holds Jam.class in Jam.main  ← wanted by other")
            .click("▸ node")
            .press("\r")
            .click("▸ data")
            .press("lG")
            .see("[1] = 5");
        pty.click("→ waits for thread other").press("\r").see("Frames: thread other");
        pty.press("I").see("other is running").press("c").see("Deadlock");
    }
}

#[test]
fn sources_are_found_beside_a_jar_in_a_project_and_in_the_jdk() {
    let (jdk, folder) = (support::newest_jdk(), tempfile::tempdir().unwrap());
    let library =
        "package lib; public class Lib { public static void run() { /* from the jar */ System.out.println(); } }";
    let main = "public class Main { public static void main(String[] a) { /* from the project */ lib.Lib.run(); } }";
    let classes = support::compile(jdk, &[("lib/Lib.java", library), ("Main.java", main)]);
    support::write_files(
        folder.path(),
        &[
            ("unpacked/lib/Lib.java", library),
            ("project/src/main/java/Main.java", main),
            ("project/target/classes/.keep", ""),
        ],
    );
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    std::fs::copy(classes.join("Main.class"), path("project/target/classes/Main.class")).unwrap();
    for (jar, from) in [("lib-1.jar", classes.to_str().unwrap()), ("lib-1-sources.jar", &path("unpacked"))] {
        support::stdout(std::process::Command::new(jdk.tool("jar")).args(["cf", &path(jar), "-C", from, "lib"]));
    }
    let class_path = format!("{}:{}", path("project/target/classes"), path("lib-1.jar"));
    let mut pty = Pty::open((250, 50), &["--java-home", jdk.home.to_str().unwrap(), "-cp", &class_path, "Main"]);
    pty.see(OPENED).press("s").see("At Main.main").see("from the project").press("s").see("from the jar");
    if ["lib/src.zip", "src.zip"].iter().any(|name| jdk.home.join(name).is_file()) {
        pty.press(":break invoke java.io.PrintStream.println\rc")
            .see("Breakpoint 1.")
            .press("a")
            .see("public void println()");
    }
}

/// Whatever is looked at, and wherever the program goes meanwhile.
#[test]
fn random_keys_break_nothing() {
    let keys = Vec::from_iter(
        "12346 sncfiSNFICwWdyOa@jjjkkhlgGz\t\t\r\r\r\x7F\x7F"
            .chars()
            .map(String::from)
            .chain(["pe\r".to_owned(), ESCAPE.to_owned()]),
    );
    for (seed, (size, sample)) in
        [(SMALL, "eleven-steps"), (LARGE, "two-versions"), ((60, 18), INIT_ORDER[1])].into_iter().enumerate()
    {
        let (mut pty, mut random) = (Pty::open(size, &["--sample", sample]), fastrand::Rng::with_seed(seed as u64));
        pty.see("main class");
        for _ in 0..400 {
            pty.press(random.choice(&keys).unwrap()).next_frame();
        }
        assert_eq!(pty.signal(rustix::process::Signal::TERM).ends_cleanly().signal(), Some("Terminated"));
    }
}

#[test]
fn enter_on_a_finding_goes_to_its_cause() {
    at_both_sizes("init-cycle", "continue", |pty| {
        pty.see("exit code 1").see("Findings!").press("5").see("error[init-cycle]").see("Price → Offer → Price");
        pty.press("\r").see("#0 Offer.<clinit> line 23").see("◐ Price").press(ESCAPE).see("Fix: break the cycle");
    });
}
