//! Programs that do not end by themselves: `--until`, `--timeout`, signals, waiting, and the line of progress.

use std::fs;
use std::io::{BufRead, BufReader, Lines, Read, Write};
use std::net::TcpStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdout, Stdio};
use std::time::Duration;

use portable_pty::{CommandBuilder, PtySize, native_pty_system};
use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, kill_process, setrlimit};
use tempfile::NamedTempFile;

use crate::support::run;
use crate::{assert_ends, trace_source};

const SERVER: &str = r#"import java.net.*;
public class Main {
    static class Farewell {}
    public static void main(String[] args) throws Exception {
        ServerSocket server = new ServerSocket(0, 5, InetAddress.getByName("127.0.0.1"));
        Runtime.getRuntime().addShutdownHook(new Thread() {
            public void run() {
                System.out.println("hook");
                while (args[0].equals("stubborn")) {}
                new Farewell();
            }
        });
        new Thread() {
            public void run() {
                try {
                    for (int c; (c = System.in.read()) >= 0; ) System.out.println("typed " + (char) c);
                } catch (Exception e) {
                    throw new AssertionError(e);
                }
            }
        }.start();
        System.out.print("listening ");
        System.out.println("on " + server.getLocalPort());
        if (args[0].equals("fail")) Runtime.getRuntime().halt(7);
        while (args[0].equals("spin")) {}
        while (true) System.out.println("received " + (char) server.accept().getInputStream().read());
    }
}"#;

const LAST_EVENT: &str = "init 9  Main$Farewell  mark as initialised\n";

struct Server {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
    port: u16,
    trace: NamedTempFile,
}

impl Server {
    fn start(how: &str) -> Server {
        let trace = NamedTempFile::new().unwrap();
        // The time limit keeps a failed test from waiting for ever.
        let mut command = trace_source(&["--timeout", "60", "--output", trace.path().to_str().unwrap()], SERVER);
        let mut child = command.arg(how).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut server = Server { child, lines, port: 0, trace };
        server.port = server.line().strip_prefix("listening on ").unwrap().parse().unwrap();
        server
    }

    fn line(&mut self) -> String {
        self.lines.next().unwrap().unwrap()
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Gives the trace.
    fn assert_ends_with(mut self, code: i32) -> String {
        assert_eq!(self.child.wait().unwrap().code(), Some(code));
        fs::read_to_string(self.trace.path()).unwrap()
    }

    /// In hundredths of a second.
    fn processor_time(&self) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/stat", self.child.id())).unwrap();
        status.split(' ').skip(13).take(2).map(|field| field.parse::<u64>().unwrap()).sum()
    }
}

#[test]
fn until_ends_a_server_as_sigterm_would() {
    for how in ["wait", "spin"] {
        let outcome = run(trace_source(&["--until", "listening on", "--timeout", "60"], SERVER).arg(how));
        assert_ends(&outcome, 0, &[LAST_EVENT]);
        assert!(outcome.stdout.contains("hook\n"), "{}", outcome.stdout);
    }
    assert_ends(&run(trace_source(&["--until", "listening on"], SERVER).arg("fail")), 7, &[]);
}

#[test]
fn a_timeout_counts_as_0_unless_the_text_never_came() {
    assert_ends(&run(trace_source(&["--timeout", "0.5"], SERVER).arg("wait")), 0, &[]);
    let missed = run(trace_source(&["--timeout", "0.5", "--until", "ready"], SERVER).arg("wait"));
    assert_ends(&missed, 143, &["classwalk: the program never printed \"ready\""]);
}

#[test]
fn a_signal_runs_the_hooks_and_leaves_the_whole_trace() {
    for (signal, how, code) in [(Signal::INT, "spin", 130), (Signal::TERM, "wait", 143)] {
        let mut server = Server::start(how);
        server.signal(signal);
        assert_eq!(server.line(), "hook");
        assert!(server.assert_ends_with(code).ends_with(LAST_EVENT));
    }
}

#[test]
fn a_second_signal_stops_a_hook_that_never_ends() {
    let mut server = Server::start("stubborn");
    server.signal(Signal::INT);
    assert_eq!(server.line(), "hook");
    std::thread::sleep(Duration::from_millis(300));
    server.signal(Signal::INT);
    assert!(server.assert_ends_with(130).ends_with("init 9  Main$2  mark as initialised\n"));
}

#[test]
fn a_thread_that_waits_holds_up_no_other_and_takes_no_processor_time() {
    let mut server = Server::start("wait");
    for letter in ["a", "b"] {
        server.child.stdin.as_ref().unwrap().write_all(letter.as_bytes()).unwrap();
        assert_eq!(server.line(), format!("typed {letter}"));
        TcpStream::connect(("127.0.0.1", server.port)).unwrap().write_all(letter.as_bytes()).unwrap();
        assert_eq!(server.line(), format!("received {letter}"));
    }
    let before = server.processor_time();
    std::thread::sleep(Duration::from_secs(1));
    assert!(server.processor_time() - before <= 2);
    server.signal(Signal::TERM);
    server.assert_ends_with(143);
}

#[test]
fn a_long_run_shows_progress_on_a_terminal_and_leaves_none_behind() {
    let traced = trace_source(&["--timeout", "60", "--output", "/dev/null"], SERVER);
    let mut command = CommandBuilder::new(traced.get_program());
    command.args(traced.get_args().chain(["spin".as_ref()]));
    traced.get_envs().for_each(|(name, value)| match value {
        Some(value) => command.env(name, value),
        None => command.env_remove(name),
    });
    command.env("TERM", "xterm");
    let terminal = native_pty_system().openpty(PtySize::default()).unwrap();
    let mut child = terminal.slave.spawn_command(command).unwrap();
    drop(terminal.slave);
    let (mut reader, mut screen) = (terminal.master.try_clone_reader().unwrap(), vt100::Parser::default());
    let (mut bytes, mut has_shown) = ([0; 1000], false);
    while let Ok(count @ 1..) = reader.read(&mut bytes) {
        screen.process(&bytes[..count]);
        let text = screen.screen().contents();
        if !has_shown && text.contains("listening") && text.contains("classes loaded") {
            has_shown = true;
            kill_process(Pid::from_raw(child.process_id().unwrap() as i32).unwrap(), Signal::INT).unwrap();
        }
    }
    assert_eq!((has_shown, child.wait().unwrap().exit_code()), (true, 130));
    assert_eq!(screen.screen().contents().replace(char::is_numeric, ""), "listening on \nhook");
}

#[test]
fn a_shell_s_soft_limit_of_open_files_is_raised() {
    let source = r#"public class Main {
        public static void main(String[] args) throws Exception {
            Object[] open = new Object[200];
            for (int i = 0; i < open.length; i++) open[i] = new java.io.FileInputStream("/dev/null");
        }
    }"#;
    let mut command = trace_source(&[], source);
    let limit = Rlimit { current: Some(64), ..getrlimit(Resource::Nofile) };
    // SAFETY: the closure makes one system call, and allocates nothing.
    unsafe { command.pre_exec(move || Ok(setrlimit(Resource::Nofile, limit)?)) };
    assert_ends(&run(&mut command), 0, &[]);
}
