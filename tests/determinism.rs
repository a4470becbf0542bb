//! A run depends only on its seed and its inputs: not on where it is paused, cloned or watched.

mod support;

use classwalk::vm::event::{Detail, Event, Kinds};
use classwalk::vm::host::{Console, Stream};
use classwalk::vm::ids::ThreadId;
use classwalk::vm::inspect::StackEntry;
use classwalk::vm::procedure::Activity;
use classwalk::vm::watch::{Scope, Stepping, Watch};
use classwalk::vm::{End, Ledger, Pause, Vm};

/// Threads that race, collections, unloading, exceptions, lambdas, and the date and entropy as inputs.
const PROGRAM: &str = r#"
import java.net.*;
import java.util.*;

public class Main {
    static class Base { static int level = depth(50); }
    static class Derived extends Base { static final List<String> NAMES = new ArrayList<>(Arrays.asList("a", "b")); }
    static class Broken { static int value = 1 / Base.level - 1 / (Base.level - 50); }
    public static class Plugin { static byte[] ballast = new byte[1000]; }

    static int depth(int n) { return n == 0 ? 0 : 1 + depth(n - 1); }
    static int racy;
    static synchronized long mix(long a, double b) { return a * 31 + (long) b; }

    public static void main(String[] args) throws Exception {
        Thread[] threads = new Thread[3];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(() -> {
                long sum = Derived.NAMES.size();
                for (int j = 0; j < 20000; j++) {
                    int seen = racy;
                    sum = mix(sum, new int[j % 900].length);
                    switch (j % 3) { case 0: sum++; break; case 1: sum ^= j; break; default: sum = -sum; }
                    racy = seen + 1;
                }
                System.out.println(Thread.currentThread().getName() + " " + sum + " " + new Object().hashCode());
            });
            threads[i].start();
        }
        URL home = Main.class.getProtectionDomain().getCodeSource().getLocation();
        Class.forName("Main$Plugin", true, new URLClassLoader(new URL[] {home}, null));
        for (int i = 0; i < 2; i++) {
            try { racy += Broken.value; } catch (LinkageError e) { System.out.println(e); }
        }
        for (Thread thread : threads) thread.join();
        System.gc();
        Thread.sleep(1);
        System.out.println(racy + " " + System.nanoTime());
        System.err.println(System.currentTimeMillis());
    }
}
"#;

/// A run, and all that it has told.
#[derive(Clone)]
struct Run {
    vm: Vm,
    events: Vec<Event>,
}

fn watch() -> Watch {
    Watch {
        events: Kinds::LIFE_CYCLE | Kinds::THROW | Kinds::CATCH | Kinds::RESOLVE | Kinds::READ | Kinds::WRITE,
        ..Watch::default()
    }
}

impl Run {
    fn new(jdk: &classwalk::classpath::Jdk, seed: u64) -> Run {
        let classes = support::compile(jdk, &[("Main.java", PROGRAM)]);
        let mut config = support::launch(jdk, &["-cp", classes.to_str().unwrap(), "Main"]).config;
        config.seed = seed;
        let mut vm = Vm::new(config, Console::Captured).unwrap();
        vm.set_watch(watch());
        Run { vm, events: Vec::new() }
    }

    fn advance(&mut self, ticks: u64) -> Pause {
        let pause = self.vm.run(ticks);
        self.events.extend(self.vm.take_events().filter(|event| watch().events.contains(event.detail.kind())));
        pause
    }

    fn finish(mut self) -> Run {
        while self.advance(u64::MAX) != Pause::Ended {}
        assert_eq!(self.vm.end(), Some(&End::Exited(0)), "{}", self.printed(Stream::Err));
        self
    }

    fn printed(&self, stream: Stream) -> String {
        self.vm
            .host
            .output()
            .iter()
            .filter(|(other, _)| *other == stream)
            .map(|(_, bytes)| String::from_utf8_lossy(bytes))
            .collect()
    }

    fn assert_same_as(&self, other: &Run) {
        assert_eq!(self.events.iter().zip(&other.events).find(|(one, other)| one != other), None);
        assert_eq!((self.events.len(), self.vm.tick), (other.events.len(), other.vm.tick));
        assert_eq!(self.vm.host.output(), other.vm.host.output());
    }
}

#[test]
fn a_clone_made_at_any_moment_goes_the_same_way() {
    for jdk in support::jdks() {
        let (mut run, mut clones, mut random) =
            (Run::new(jdk, 1), Vec::new(), fastrand::Rng::with_seed(jdk.version.into()));
        let mut wanted: Vec<fn(Activity) -> bool> = vec![
            |activity| matches!(activity, Activity::Boot),
            |activity| matches!(activity, Activity::Load { .. }),
            |activity| matches!(activity, Activity::Define { .. }),
            |activity| matches!(activity, Activity::Link { .. }),
            |activity| matches!(activity, Activity::Resolve { .. }),
            |activity| matches!(activity, Activity::Init { .. }),
        ];
        while run.advance(random.u64(1..3000)) != Pause::Ended {
            let inside = wanted
                .iter()
                .position(|is_wanted| run.vm.thread().activities().any(is_wanted))
                .filter(|_| random.u32(..150) == 0);
            if inside.map(|index| wanted.remove(index)).is_some() || random.u32(..2500) == 0 {
                clones.push(run.clone());
            }
        }
        assert!(wanted.is_empty(), "no clone was made inside {} kinds of procedure", wanted.len());
        assert!(run.events.iter().any(|event| event.detail == Detail::Unload && event.name == "Main$Plugin"));
        // The original has gone first, so the clones replay what the host told it.
        clones.into_iter().for_each(|clone| clone.finish().assert_same_as(&run));
    }
}

#[test]
fn a_checkpoint_restored_into_any_vm_goes_the_same_way() {
    let jdk = support::newest_jdk();
    let (mut run, ledger, mut random) = (Run::new(jdk, 6), Ledger::default(), fastrand::Rng::with_seed(6));
    let mut checkpoints = Vec::new();
    while run.advance(random.u64(1..3000)) != Pause::Ended {
        if random.u32(..600) == 0 || checkpoints.is_empty() {
            checkpoints.push((run.vm.checkpoint(&ledger), run.events.len()));
        }
    }
    assert!(checkpoints.len() > 4, "{}", checkpoints.len());
    random.shuffle(&mut checkpoints);
    let mut other = Run::new(jdk, 7);
    for (checkpoint, count) in &checkpoints {
        other.vm.restore(checkpoint);
        other.events = run.events[..*count].to_vec();
        other = other.finish();
        other.assert_same_as(&run);
    }
}

#[test]
fn stepping_gives_the_events_and_ticks_of_free_running() {
    for jdk in support::jdks() {
        let start = Run::new(jdk, 2);
        let (mut stepped, free) = (start.clone(), start.finish());
        let (mut random, mut instructions) = (fastrand::Rng::with_seed(jdk.version.into()), 0);
        while stepped.vm.end().is_none() {
            // Each change of the watch moves frames between the two forms of their code.
            let (thread, scope) = (stepped.vm.current, if random.bool() { Scope::All } else { Scope::Application });
            let deepest = random.bool().then(|| stepped.vm.thread().depth());
            let calls = if random.bool() { Kinds::INVOKE | Kinds::RETURN } else { Kinds::empty() };
            let stepping = (random.u8(..4) > 0).then_some(Stepping { thread, scope, deepest });
            stepped.vm.set_watch(Watch { events: watch().events | calls, stepping, ..watch() });
            let until = stepped.vm.tick + random.u64(1..4000);
            while stepped.vm.tick < until && stepped.vm.end().is_none() {
                instructions += u32::from(stepped.advance(until - stepped.vm.tick) == Pause::Instruction);
            }
        }
        assert!(instructions > 100_000, "{instructions}");
        stepped.assert_same_as(&free);
    }
}

#[test]
fn a_frame_shows_the_same_values_in_both_forms() {
    let start = Run::new(support::newest_jdk(), 3);
    let (mut fast, mut stepped, mut compared) = (start.clone(), start, 0);
    let stepping = Some(Stepping { thread: ThreadId::MAIN, scope: Scope::All, deepest: None });
    stepped.vm.set_watch(Watch { stepping, ..watch() });
    while fast.vm.tick < 150_000 {
        while fast.advance(u64::MAX) != Pause::Event
            || !Kinds::LIFE_CYCLE.contains(fast.events.last().unwrap().detail.kind())
        {}
        while stepped.events.len() < fast.events.len() {
            stepped.advance(u64::MAX);
        }
        let (thread, stack) = (fast.vm.current, fast.vm.stack(fast.vm.current));
        assert_eq!(stack, stepped.vm.stack(thread));
        for index in (0..stack.len()).rev().filter(|&index| matches!(stack[index], StackEntry::Java(_))).take(2) {
            let [one, other] = [&fast, &stepped].map(|run| run.vm.frame_values(thread, index).unwrap());
            assert_eq!(one, other, "{:?}", stack[index]);
            compared += one.operands.len();
        }
    }
    assert!(compared > 100, "{compared}");
}

#[test]
fn the_seed_picks_the_schedule() {
    let outputs = [4, 4, 5].map(|seed| Run::new(support::newest_jdk(), seed).finish().printed(Stream::Out));
    assert_eq!(outputs[0], outputs[1]);
    assert_ne!(outputs[0], outputs[2]);
}
