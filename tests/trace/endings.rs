//! How a trace ends: errors, exit codes, deadlocks and signals.

use std::fs;

use crate::support::{self, run};
use crate::{assert_ends, trace, trace_source};

const HELLO: &str = r#"public class Main { public static void main(String[] args) { System.out.println("hello"); } }"#;

#[test]
fn what_java_would_refuse_gives_1_and_our_own_failures_give_2() {
    let folder = tempfile::tempdir().unwrap();
    let class = fs::read(support::compile(support::newest_jdk(), &[("Main.java", HELLO)]).join("Main.class")).unwrap();
    fs::write(folder.path().join("Main.class"), &class[..class.len() / 2]).unwrap();
    fs::write(folder.path().join("Bad.java"), "class Bad {\n    int x = ;\n}\n").unwrap();
    for (words, code, message) in [
        ("Absent", 1, "Could not find or load main class Absent"),
        ("Absent.java", 1, "There is no file Absent.java"),
        ("-jar absent.jar", 1, "Error: Unable to access jarfile absent.jar"),
        ("Main", 1, "ClassFormatError: Truncated class file"),
        ("Bad.java", 1, "Bad.java:2: error"),
        ("--evnts load Main", 1, "`classwalk --help` lists them"),
        ("--java-home absent Main", 2, "classwalk: --java-home: cannot read \"absent\""),
        ("--sample absent", 2, "The samples are: init-order"),
        ("", 2, "classwalk: nothing to trace"),
        ("--events lod Main", 2, "there is no kind of event \"lod\""),
        ("--timeout 5m Main", 2, "give a number of seconds"),
        ("--sample init-order Main", 2, "cannot be used with"),
        ("--output absent/trace Main", 2, "classwalk: cannot write to \"absent/trace\": No such file"),
        ("--output Bad.java Main", 2, "will not write over \"Bad.java\""),
    ] {
        assert_ends(&run(trace().current_dir(&folder).args(words.split_whitespace())), code, &[message]);
    }
}

#[test]
fn the_output_file_is_replaced_only_by_a_run() {
    let folder = tempfile::tempdir().unwrap();
    let (path, earlier) = (folder.path().join("trace"), "earlier\n".repeat(10_000));
    fs::write(&path, &earlier).unwrap();
    let refused = run(trace().arg("--output").arg(&path).args(["-jar", "absent.jar"]));
    assert_eq!((refused.code, &*refused.stderr), (Some(1), "Error: Unable to access jarfile absent.jar\n"));
    assert_eq!(fs::read_to_string(&path).unwrap(), earlier);

    let done = run(&mut trace_source(&["--output", path.to_str().unwrap()], HELLO));
    assert_eq!((done.code, &*done.stdout, &*done.stderr), (Some(0), "hello\n", ""));
    assert!(fs::read_to_string(&path).unwrap().ends_with("init 9  Main  mark as initialised\n"));
}

#[test]
fn the_exit_code_is_the_program_s_unless_it_dies_of_what_we_cannot_run() {
    let source = r#"public class Main {
        public static void main(String[] args) {
            if (args[0].equals("throw")) throw new IllegalStateException();
            try { System.load(args[1]); } catch (UnsatisfiedLinkError e) { if (args[0].equals("die")) throw e; }
            System.exit(7);
        }
    }"#;
    let library = tempfile::NamedTempFile::with_suffix(".so").unwrap();
    let ending = |how| run(trace_source(&[], source).arg(how).arg(library.path()));
    assert_ends(&ending("throw"), 1, &["Exception in thread \"main\" java.lang.IllegalStateException"]);
    assert_ends(&ending("swallow"), 7, &["cannot be loaded: the run may differ from HotSpot from event "]);
    assert_ends(&ending("die"), 2, &["UnsatisfiedLinkError", "something that classwalk cannot run"]);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let outcome = run(trace_source(&["--output", "-"], HELLO).stdout(writer));
    assert_eq!((outcome.code, &*outcome.stderr), (Some(0), ""));
}

const DEADLOCKS: &str = r#"import java.util.concurrent.*;
import java.util.concurrent.locks.*;
public class Main {
    static final CyclicBarrier BOTH = new CyclicBarrier(2);
    static void meet() { try { BOTH.await(); } catch (Exception e) { throw new AssertionError(e); } }
    static void pause(long millis) { try { Thread.sleep(millis); } catch (Exception e) { throw new AssertionError(e); } }
    static Thread start(String name, boolean isDaemon, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(isDaemon);
        thread.start();
        return thread;
    }
    static class A { static { meet(); new B(); } }
    static class B { static { meet(); new A(); } }
    static class Joins { static { try { start("helper", false, Main::useJoins).join(); } catch (Exception e) {} } }
    static void useJoins() { new Joins(); }
    static class Awaits { static { start("helper", false, Main::useAwaits); meet(); } }
    static void useAwaits() { new Awaits(); meet(); }
    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "classes":
                start("spinner", true, () -> { while (true) {} });
                start("a", false, A::new);
                start("b", false, B::new).join();
            case "join": new Joins();
            case "barrier": new Awaits();
            case "locks":
                Lock lock = new ReentrantLock();
                start("other", false, () -> { lock.lock(); meet(); synchronized (Main.class) {} });
                synchronized (Main.class) { meet(); lock.lock(); }
            case "daemons":
                start("a", true, A::new);
                start("b", true, B::new);
                pause(300);
        }
    }
}"#;

fn deadlock(kind: &str) -> support::Outcome {
    run(trace_source(&[], DEADLOCKS).arg(kind))
}

#[test]
fn a_cycle_of_waits_gives_3_and_says_who_waits_for_whom() {
    let classes = [
        r#""a", at Main$A.<clinit> line 13, waits at step 2 for Main$B, which thread "b" is initialising"#,
        r#""b", at Main$B.<clinit> line 14, waits at step 2 for Main$A, which thread "a" is initialising"#,
        r#""main", at Main.main line 24, waits for thread "b" to end"#,
    ];
    assert_ends(&deadlock("classes"), 3, &classes);
    assert_ends(&deadlock("join"), 3, &[r#"waits for thread "helper" to end"#, "at step 2 for Main$Joins"]);
    assert_ends(
        &deadlock("locks"),
        3,
        &[r#"monitor of Main.class, which thread "main" holds"#, r#"for thread "other""#],
    );
}

#[test]
fn a_deadlock_among_daemons_does_not_end_the_run() {
    assert_ends(&deadlock("daemons"), 0, &["init 2  Main$A", "init 2  Main$B"]);
}

#[test]
fn an_initialiser_that_nobody_can_wake_gives_3() {
    assert_ends(&deadlock("barrier"), 3, &["at step 2 for Main$Awaits", "no thread is left to wake it"]);
}
