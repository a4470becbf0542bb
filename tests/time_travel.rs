//! Any walk back and forth through a run meets the states of the straight run, and repeats none of its effects.

mod support;

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use classwalk::classpath::Jdk;
use classwalk::debugger::{Moment, Options, Progress, Reason, Reply, Session};
use classwalk::vm::event::{Detail, Kinds, Site};
use classwalk::vm::host::Console;
use classwalk::vm::ids::ThreadId;
use classwalk::vm::inspect::StackEntry;
use classwalk::vm::watch::{Scope, Watch};
use classwalk::vm::{End, Pause, Vm};

/// Racing threads that each append to a file, talk to a server and print; a child process; garbage; an unloading.
const PROGRAM: &str = r#"
import java.io.*;
import java.net.*;

public class Main {
    static int racy;
    static String reply;
    static long[] sums = new long[3];
    static class Late { static final long STAMP = System.currentTimeMillis(); }
    public static class Plugin { static byte[] ballast = new byte[1000]; }

    static long churn(int round) {
        long sum = 0;
        for (int i = 0; i < 3000; i++) sum += new int[(i + round) % 900].length;
        return sum;
    }

    static void work(int id, String[] args) throws Exception {
        for (int round = 0; round < 3; round++) {
            int seen = racy;
            sums[id] += churn(round) + Late.STAMP;
            String line = "t" + id + "r" + round + "\n";
            try (OutputStream file = new FileOutputStream(args[0], true)) { file.write(line.getBytes()); }
            try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(args[1]))) {
                socket.getOutputStream().write(line.getBytes());
                reply = new BufferedReader(new InputStreamReader(socket.getInputStream())).readLine();
            }
            System.out.println(line.trim() + " " + reply + " " + new File(args[0]).length());
            racy = seen + 1;
            Thread.sleep(1);
        }
    }

    public static void main(final String[] args) throws Exception {
        Thread[] threads = new Thread[3];
        for (int i = 0; i < threads.length; i++) {
            final int id = i;
            threads[i] = new Thread() {
                public void run() { try { work(id, args); } catch (Exception e) { throw new Error(e); } }
            };
            threads[i].start();
        }
        URL home = Main.class.getProtectionDomain().getCodeSource().getLocation();
        Class.forName("Main$Plugin", true, new URLClassLoader(new URL[] {home}, null));
        new ProcessBuilder("sh", "-c", "echo child >> \"$0\"", args[0]).start().waitFor();
        for (Thread thread : threads) thread.join();
        System.gc();
        throw new IllegalStateException("crash after " + racy);
    }
}
"#;

const MOVES: [&str; 12] = ["e", "e 9", "s", "n 3", "fin", "si 5", "re", "re 3", "rs", "rn", "rf", "rsi"];

struct Walk {
    session: Session,
    /// A VM that nothing has been done to, with the same journal.
    untouched: Vm,
    /// Each line that the server and the file have been given.
    requests: Arc<Mutex<Vec<String>>>,
    file: tempfile::NamedTempFile,
}

impl Walk {
    fn new(jdk: &Jdk, seed: u64, checkpoint_memory: usize) -> Walk {
        let (server, requests) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<Vec<String>>>::default());
        let (port, log) = (server.local_addr().unwrap().port().to_string(), Arc::clone(&requests));
        std::thread::spawn(move || {
            for mut stream in server.incoming().flatten() {
                log.lock().unwrap().extend(BufReader::new(&stream).lines().next().and_then(Result::ok));
                let _ = writeln!(stream, "{}", fastrand::u32(..));
            }
        });
        let (classes, file) =
            (support::compile(jdk, &[("Main.java", PROGRAM)]), tempfile::NamedTempFile::new().unwrap());
        let arguments = ["-cp", classes.to_str().unwrap(), "Main", file.path().to_str().unwrap(), &port];
        let mut config = support::launch(jdk, &arguments).config;
        config.seed = seed;
        let vm = Vm::new(config, Console::Captured).unwrap();
        let (untouched, mut session) =
            (vm.clone(), Session::new(vm, Options { checkpoint_memory, ..Options::default() }));
        finish(&mut session);
        Walk { session, untouched, requests, file }
    }

    fn run(&mut self, line: &str) {
        run(&mut self.session, line);
    }

    fn assert_each_effect_happened_once(&self) {
        let expected = Vec::from_iter((0..9).map(|index| format!("t{}r{}", index / 3, index % 3)));
        let sorted = |mut lines: Vec<String>| {
            lines.sort();
            lines
        };
        assert_eq!(sorted(self.requests.lock().unwrap().clone()), expected);
        let written = std::fs::read_to_string(self.file.path()).unwrap().lines().map(str::to_owned).collect();
        assert_eq!(sorted(written), [vec!["child".to_owned()], expected.clone()].concat());
        let printed = self.session.transcript().lines(&self.session.vm).into_iter().map(|row| row.to_string());
        let printed = printed.filter(|line| line.starts_with('t')).map(|line| line[..4].to_owned());
        assert_eq!(sorted(printed.collect()), expected);
    }
}

fn run(session: &mut Session, line: &str) {
    if let Ok(Reply::Running) = session.execute(line.parse().unwrap()) {
        finish(session);
    }
}

fn finish(session: &mut Session) {
    while session.advance(Instant::now() + Duration::from_secs(1)) != Progress::Stopped {}
}

/// A moment of the walk, as it was found.
struct Visit {
    moment: Moment,
    /// If it is before an instruction: the thread, its depth, and the instruction.
    instruction: Option<(ThreadId, u32, Site)>,
    state: String,
}

impl Visit {
    fn of(session: &Session) -> Visit {
        let vm = &session.vm;
        let is_running = session.event().is_none() && vm.end().is_none() && !vm.is_between_turns();
        let output =
            String::from_iter(session.transcript().lines(vm).iter().map(|row| row.to_string().replacen("! ", "", 1)));
        Visit {
            moment: session.moment(),
            instruction: next_instruction(vm).filter(|_| is_running),
            state: state(vm, &output),
        }
    }

    /// False if the VM is past the tick before, or there is no telling where to stop.
    fn run_straight_to(&self, vm: &mut Vm) -> bool {
        let (tick, event) = (self.moment.tick, self.moment.event());
        if tick <= vm.tick || (event.is_none() && self.instruction.is_none()) {
            return false;
        }
        vm.set_watch(Watch::default());
        while vm.tick < tick - 1 {
            vm.run(tick - 1 - vm.tick);
        }
        let fields = event
            .iter()
            .filter_map(|event| if let Detail::Write { field, .. } = event.detail { Some(field) } else { None })
            .collect();
        let breakpoints = self.instruction.iter().map(|(.., site)| *site).collect();
        vm.set_watch(Watch { events: Kinds::all(), scope: Scope::All, fields, breakpoints, ..Watch::default() });
        loop {
            let pause = vm.run(1);
            let is_there = vm.take_events().any(|other| Some(&other) == event);
            assert!(vm.tick <= tick, "a straight run does not meet {:?}", self.moment);
            if is_there || (pause == Pause::Instruction && vm.tick == tick && next_instruction(vm) == self.instruction)
            {
                return true;
            }
        }
    }
}

fn next_instruction(vm: &Vm) -> Option<(ThreadId, u32, Site)> {
    Some((vm.current, vm.thread().depth(), vm.sites_of(vm.current).next()?))
}

/// Every thread's frames with their locals, the application's classes and statics, and the output.
fn state(vm: &Vm, output: &str) -> String {
    let mut state = format!("{} {} {:?}\n", vm.tick, vm.events.seq(), vm.uptime());
    for thread in vm.live_threads() {
        let stack = vm.stack(thread);
        let own =
            |&index: &usize| matches!(stack[index], StackEntry::Java(site) if vm.owner(site.method).is_application);
        let locals = Vec::from_iter((0..stack.len()).filter(own).map(|index| {
            let locals = vm.frame_values(thread, index).unwrap().locals;
            Vec::from_iter(locals.into_iter().flatten().map(|value| classwalk::report::words::value(vm, value)))
        }));
        state += &format!("{:?} {stack:?} {locals:?}\n", vm.threads[thread].status);
    }
    for class in vm.classes.iter().filter(|class| class.is_application) {
        let statics = class.fields().filter(|&field| vm.fields[field].is_static()).map(|field| vm.static_value(field));
        let contents = |value: classwalk::vm::inspect::Value| {
            let elements = value.object().and_then(|array| vm.array_values(array)).into_iter().flatten();
            (vm.observe(value), Vec::from_iter(elements.take(3)))
        };
        state += &format!(
            "{} {:?} {} {:?}\n",
            class.name,
            class.state,
            class.is_unloaded,
            Vec::from_iter(statics.map(contents))
        );
    }
    state + &output.replace(char::is_whitespace, "")
}

#[test]
fn a_random_walk_meets_the_states_of_a_straight_run() {
    let mut jdks = vec![&support::jdks()[0], support::newest_jdk()];
    jdks.dedup_by_key(|jdk| jdk.version);
    // The smaller budget leaves next to no checkpoints.
    for (seed, (jdk, memory)) in (1..).zip(jdks.into_iter().cycle().zip([1 << 30, 24 << 20])) {
        let (mut walk, mut random) = (Walk::new(jdk, seed, memory), fastrand::Rng::with_seed(seed));
        let (mut seen, mut revisits) = (Vec::<Visit>::new(), 0);
        ["watch Main.racy", "break Main:26", "break init Late", "break throw *"].iter().for_each(|line| walk.run(line));
        let opening = walk.session.seq();
        for _ in 0..150 {
            match random.u8(..12) {
                0..3 => walk.run("continue"),
                3 => walk.run("reverse-continue"),
                4 => walk.run(&format!("goto {}", random.u64(opening..walk.session.last_seq() + 200))),
                5 if let Some(Visit { moment, .. }) = random.choice(&seen) => {
                    walk.session.go_to(*moment, None).unwrap();
                    finish(&mut walk.session);
                    assert_eq!(walk.session.moment(), *moment);
                }
                6 if walk.session.reason() != Reason::Ended => {
                    walk.session.execute("continue".parse().unwrap()).unwrap();
                    walk.session.advance(Instant::now() + Duration::from_micros(random.u64(..3000)));
                    walk.session.interrupt();
                    finish(&mut walk.session);
                }
                _ => walk.run(random.choice(MOVES).unwrap()),
            }
            while random.u8(..8) > 0 && walk.session.warm_up() {}
            revisits += usize::from(walk.session.is_in_past());
            seen.push(Visit::of(&walk.session));
        }
        ["delete", "continue", "continue"].iter().for_each(|line| walk.run(line));
        assert_eq!(walk.session.vm.end(), Some(&End::Exited(1)));
        assert!(revisits > 50, "{revisits}");
        walk.assert_each_effect_happened_once();

        seen.sort_by_key(|visit| visit.moment.tick);
        let (mut straight, mut states, mut compared) = (walk.untouched, HashMap::new(), 0);
        for visit in &seen {
            let key = format!("{:?}", visit.moment);
            if visit.run_straight_to(&mut straight) {
                let output =
                    String::from_iter(straight.host.output().iter().map(|(_, bytes)| String::from_utf8_lossy(bytes)));
                states.insert(key.clone(), state(&straight, &output));
                compared += 1;
            }
            similar_asserts::assert_eq!(
                *states.entry(key).or_insert_with(|| visit.state.clone()),
                visit.state,
                "{:?}",
                visit.moment
            );
        }
        assert!(compared > 40, "{compared}");
    }
}

#[test]
fn checkpoints_keep_to_their_budget() {
    const BUDGET: usize = 80 << 20;
    let source = "public class Litter { public static void main(String[] a) { for (int i = 0; ; i++) a = new String[] {\"\" + i}; } }";
    let (jdk, options) = (support::newest_jdk(), Options { checkpoint_memory: BUDGET, ..Options::default() });
    let classes = support::compile(jdk, &[("Litter.java", source)]);
    let config = support::launch(jdk, &["-cp", classes.to_str().unwrap(), "Litter"]).config;
    let mut session = Session::new(Vm::new(config, Console::Captured).unwrap(), options);
    finish(&mut session);
    session.execute("continue".parse().unwrap()).unwrap();
    let mut seen = vec![session.checkpoints()];
    // Until some have had to go.
    while seen.windows(2).filter(|pair| pair[1].0 <= pair[0].0).count() < 4 {
        session.advance(Instant::now() + Duration::from_millis(10));
        seen.push(session.checkpoints());
        seen.dedup();
    }
    assert!(seen.iter().all(|&(_, bytes)| bytes <= BUDGET) && session.checkpoints().0 > 2, "{seen:?}");
    session.interrupt();
    finish(&mut session);
    run(&mut session, "goto start");
    assert_eq!(session.event().map(|event| event.name.as_str()), Some("Litter"));
}

/// A busy loop of its own, and then a long while in the JDK.
const LONG_CALL: &str = r#"
public class Main {
    public static void main(String[] args) {
        int[] digits = new int[Integer.parseInt(args[0])];
        for (int i = 0; i < digits.length; i++) digits[i] = i * 7 % 10;
        String pattern = new String(new char[digits.length / 8]).replace("\0", "a|") + "(";
        java.util.regex.Pattern.compile(pattern);
    }
}
"#;

#[test]
fn a_step_back_finds_the_last_instruction_however_far_behind_it_lies() {
    let (jdk, mut random) = (support::newest_jdk(), fastrand::Rng::with_seed(1));
    let classes = support::compile(jdk, &[("Main.java", LONG_CALL)]);
    for length in (0..6).map(|_| random.u32(10_000..200_000).to_string()) {
        let config = support::launch(jdk, &["-cp", classes.to_str().unwrap(), "Main", &length]).config;
        let mut session = Session::new(Vm::new(config, Console::Captured).unwrap(), Options::default());
        finish(&mut session);
        ["break Main:7", "continue", "stepi"].into_iter().for_each(|line| run(&mut session, line));
        let call = (session.vm.tick, next_instruction(&session.vm));
        ["break throw PatternSyntaxException", "continue", "delete"]
            .into_iter()
            .for_each(|line| run(&mut session, line));
        assert!(session.vm.tick > call.0 + 10_000);
        run(&mut session, "reverse-stepi");
        assert_eq!((session.vm.tick, next_instruction(&session.vm)), call, "with {length} digits");
    }
}
