//! Programs that know no bounds.

use std::io::{Read, pipe};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::{assert_ends, capped, capped_after, capped_on, support};

pub const ENDLESS: &str = r#"import java.util.*;
import java.util.concurrent.*;
public class Main {
    static void down() { down(); }
    static void start(Runnable work) {
        Thread thread = new Thread(work);
        thread.setDaemon(true);
        thread.start();
    }
    public static void main(String[] args) throws Exception {
        List<Object> kept = new ArrayList<>();
        Semaphore go = new Semaphore(0), done = new Semaphore(0);
        switch (args[0]) {
            case "recursion": down();
            case "arrays": while (true) kept.add(new long[1000]);
            case "objects": for (Object[] chain = null; ; ) chain = new Object[] {chain};
            case "buffers": while (true) kept.add(java.nio.ByteBuffer.allocateDirect(1 << 20));
            case "all-threads": while (true) start(go::acquireUninterruptibly);
            case "heap": System.out.println(Runtime.getRuntime().maxMemory() >> 20); break;
            case "loaders": while (true) new ClassLoader() {};
            case "classes":
                // An empty class A, with an attribute of 4 MiB.
                java.nio.ByteBuffer file = java.nio.ByteBuffer.allocate((4 << 20) + 59).putLong(0xCAFEBABE00000034L);
                file.put("\0\5\1\0\1A\7\0\1\1\0\20java/lang/Object\7\0\3\0\0\0\2\0\4\0\0\0\0\0\0\0\1\0\1".getBytes()).putInt(file.remaining() - 4);
                while (true) new ClassLoader() {{ defineClass("A", file.array(), 0, file.capacity()); }};
            case "threads":
                for (int i = 0; i < 10_000; i++) start(() -> { go.acquireUninterruptibly(); done.release(); });
                go.release(10_000);
                done.acquire(10_000);
                System.out.println("all have met");
                break;
            case "output":
                Runtime.getRuntime().addShutdownHook(new Thread(() -> System.err.println("the hook has run")));
                while (true) System.out.println("again");
            case "flood": for (byte[] block = new byte[1 << 20]; ; ) System.out.write(block);
        }
    }
}"#;

#[test]
fn the_program_gets_the_error_that_java_defines() {
    for (kind, error) in [
        ("recursion", "java.lang.StackOverflowError"),
        ("arrays", "java.lang.OutOfMemoryError: Java heap space"),
        ("objects", "java.lang.OutOfMemoryError: Java heap space"),
        ("buffers", "java.lang.OutOfMemoryError"),
        ("all-threads", "java.lang.OutOfMemoryError: unable to create native thread"),
    ] {
        assert_ends(&mut capped_on(ENDLESS, &format!("trace -Xmx64m Main {kind}")), 1, error);
        assert_ends(&mut capped_on(ENDLESS, &format!("debug --batch -x continue -Xmx64m Main {kind}")), 0, error);
    }
}

#[test]
fn the_heap_has_at_most_3_gib() {
    assert_ends(&mut capped_on(ENDLESS, "trace -Xmx8g Main heap"), 0, "3072\n");
}

#[test]
fn a_file_of_options_or_a_source_that_has_no_end_is_refused() {
    for words in ["trace @/dev/zero", "trace --source 17 /dev/zero"] {
        assert_ends(&mut capped(words), 1, "it is over the limit of 16 MiB");
    }
}

#[test]
fn what_is_kept_of_each_class_and_loader_has_a_limit() {
    let trace = |kind| capped_on(ENDLESS, &format!("trace --output /dev/null Main {kind}"));
    assert_ends(&mut trace("classes"), 2, "java.lang.OutOfMemoryError: Metaspace");
    assert_ends(&mut trace("loaders"), 2, "more than 1048576 class loaders");
}

const VIRTUAL: &str = r#"import java.util.concurrent.locks.LockSupport;
public class Main {
    public static void main(String[] args) throws Exception {
        while (args[0].equals("parked")) Thread.startVirtualThread(LockSupport::park);
        while (true) {
            Thread thread = new Thread();
            thread.start();
            thread.join();
        }
    }
}"#;

#[test]
fn so_have_the_threads_of_a_run() {
    if support::newest_jdk().version >= 21 {
        assert_ends(&mut capped_on(VIRTUAL, "trace Main parked"), 2, "more than 1048576 virtual threads at once");
        assert_ends(&mut capped_on(VIRTUAL, "trace Main ended"), 1, "OutOfMemoryError: unable to create native thread");
    }
}

#[test]
fn ten_thousand_threads_run() {
    for command in ["trace", "debug --batch -x continue -x reverse-continue -x continue"] {
        assert_ends(&mut capped_on(ENDLESS, &format!("{command} Main threads")), 0, "all have met");
    }
}

#[test]
fn too_little_address_space_is_explained() {
    let message = "cannot reserve 4 GiB of address space";
    assert_ends(&mut capped_after("ulimit -v 3000000;", "trace Main"), 2, message);
}

#[test]
fn a_timeout_ends_a_run_whose_output_nobody_reads() {
    let (_unread, stdout) = pipe().unwrap();
    let mut command = capped_on(ENDLESS, "trace --timeout 2 Main flood");
    assert_ends(command.stdout(stdout), 0, "some output was dropped");

    let (_unread, both) = pipe().unwrap();
    let mut command = capped_on(ENDLESS, "trace --timeout 0.5 --all --events invoke,load,init Main output");
    assert_eq!(command.stdout(both.try_clone().unwrap()).stderr(both).status().unwrap().code(), Some(0));
}

#[test]
fn so_does_sigterm_and_the_hooks_still_run() {
    let mut command = capped_on(ENDLESS, "trace Main output");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdout = child.stdout.take().unwrap();
    stdout.read_exact(&mut [0]).unwrap();
    // Until the pipe is full.
    let mut waiting = 0;
    while std::mem::replace(&mut waiting, rustix::io::ioctl_fionread(&stdout).unwrap()) != waiting {
        std::thread::sleep(std::time::Duration::from_millis(200));
    }
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(143));
    assert!(String::from_utf8_lossy(&output.stderr).contains("the hook has run"));
}
