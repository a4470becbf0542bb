//! How quickly the debugger goes back, jumps and answers a key in large programs, and what its checkpoints cost.
//! All figures are CPU time.
//!
//! `cargo bench --bench debugger [-- NAME...]`, for any of `spring-boot`, `maven` and `15000-classes`. The first two
//! need `mvn`.

#[allow(dead_code)]
#[path = "../tests/tui/pty.rs"]
mod pty;
#[path = "../tests/support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use classwalk::debugger::{Options, Progress, Reply, Session};
use classwalk::vm::config::Config;
use classwalk::vm::event::Kinds;
use classwalk::vm::host::Console;
use classwalk::vm::watch::Watch;
use classwalk::vm::{Pause, Vm};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

/// As in the binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const ROUNDS: usize = 5;
const JUMPS: usize = 60;

/// In every tab, with the JDK hidden and then shown. The letters are typed into the finder and the filter.
const KEYS: &str = "k|g|G|\t|\t|j|2|j|\t|\t|\t|3|O|j|O|6|p|c|o|n|f|\r|\t|\t|w|?|W|?|1|/|c|o|\x7F|\x7F|\r|a";

fn main() {
    let wanted = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    let programs = [("spring-boot", spring_boot as fn() -> _), ("maven", maven), ("15000-classes", many_classes)];
    let jdk = support::newest_jdk();
    for (name, arguments) in
        programs.into_iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name))
    {
        let Some(arguments) = arguments() else {
            println!("{name}: skipped, as there is no mvn on PATH");
            continue;
        };
        let arguments = Vec::from_iter(arguments.iter().map(String::as_str));
        println!("{name} on JDK {}", jdk.version);
        travel(record(&support::launch(jdk, &arguments).config));
        keys(&[&["--java-home", jdk.home.to_str().unwrap(), "--"], &arguments[..]].concat());
    }
}

/// The whole run in the debugger, beside a VM that only gives the same events.
fn record(config: &Config) -> Session {
    let (mut plain, mut recorded, mut session) = (Vec::new(), Vec::new(), None);
    for _ in 0..ROUNDS {
        let mut vm = Vm::new(config.clone(), Console::Captured).unwrap();
        plain.push(cpu_time(|| {
            vm.set_watch(Watch { events: Kinds::LIFE_CYCLE, ..Watch::default() });
            let mut events = Vec::new();
            while vm.run(u64::MAX) != Pause::Ended {
                events.extend(vm.take_events());
            }
        }));
        let session =
            session.insert(Session::new(Vm::new(config.clone(), Console::Captured).unwrap(), Options::default()));
        recorded.push(cpu_time(|| {
            finish(session);
            run(session, "continue");
        }));
    }
    let (session, [plain, recorded]) = (session.unwrap(), [plain, recorded].map(|times| spread(times).0));
    let (count, bytes) = session.checkpoints();
    println!("  {} classes, {} events, {:?}", session.vm.classes.len(), session.last_seq(), session.vm.end().unwrap());
    println!("  {count} checkpoints of {} MiB in all", bytes >> 20);
    println!("  CPU time {recorded:.0} ms, and {plain:.0} ms without them: {:+.0}%", 100.0 * (recorded / plain - 1.0));
    session
}

/// Each step back is the first from its place, and so the slowest.
fn travel(mut session: Session) {
    const BACK: [&str; 4] = ["reverse-event", "reverse-stepi", "reverse-step", "reverse-next"];
    // The screen does this while it waits for a key.
    let stages = std::iter::from_fn(|| {
        let mut has_worked = false;
        let time = cpu_time(|| has_worked = session.warm_up());
        has_worked.then_some(time)
    });
    report("a stage of warming up", stages.chain([0.0]).collect());
    println!("  {:24}{:>8.0} ms", "first step back of all", cpu_time(|| run(&mut session, "reverse-event")));
    let mut random = fastrand::Rng::with_seed(1);
    let (mut jumps, mut steps, mut further) = (Vec::new(), Vec::new(), Vec::new());
    run(&mut session, "goto start");
    let shown = session.seq()..session.last_seq();
    for index in 0..JUMPS {
        jumps.push(cpu_time(|| run(&mut session, &format!("goto {}", random.u64(shown.clone())))));
        steps.push(cpu_time(|| run(&mut session, BACK[index % BACK.len()])));
        further.push(cpu_time(|| run(&mut session, BACK[index % BACK.len()])));
    }
    report("jump", jumps);
    report("step back", steps);
    report("a further one", further);
}

/// From the key to the end of the frame that answers it, on the real binary at 160x50.
fn keys(arguments: &[&str]) {
    let mut pty = pty::Pty::open((160, 50), arguments);
    pty.see("paused").press("c").see("The program has ended");
    // Until it has warmed up.
    let mut used = Duration::ZERO;
    while std::mem::replace(&mut used, used_by(&pty)) != used {
        std::thread::sleep(Duration::from_millis(300));
    }
    let mut slowest = (0.0, "");
    let times = Vec::from_iter(KEYS.split('|').chain(KEYS.split('|')).map(|key| {
        let start = used_by(&pty);
        pty.press(key).next_frame();
        // The kernel brings the figure up to date once the thread sleeps.
        std::thread::sleep(Duration::from_millis(50));
        let time = (used_by(&pty) - start).as_secs_f64() * 1e3;
        slowest = if time > slowest.0 { (time, key) } else { slowest };
        time
    }));
    report(&format!("key (worst: {:?})", slowest.1), times);
}

/// The CPU time of its main thread so far.
fn used_by(pty: &pty::Pty) -> Duration {
    let statistics = std::fs::read_to_string(format!("/proc/{}/schedstat", pty.id())).unwrap();
    Duration::from_nanos(statistics.split(' ').next().unwrap().parse().unwrap())
}

fn report(name: &str, times: Vec<f64>) {
    let (median, most, worst) = spread(times);
    println!("  {name:24}{median:>8.0} ms, 95% within {most:.0} ms, at worst {worst:.0} ms");
}

fn spread(mut times: Vec<f64>) -> (f64, f64, f64) {
    times.sort_by(f64::total_cmp);
    (times[times.len() / 2], times[times.len() * 95 / 100], times[times.len() - 1])
}

/// In milliseconds.
fn cpu_time(work: impl FnOnce()) -> f64 {
    let used = || getrusage(UsageWho::RUSAGE_SELF).map(|usage| usage.user_time() + usage.system_time()).unwrap();
    let before = used();
    work();
    (used() - before).num_microseconds() as f64 / 1e3
}

fn run(session: &mut Session, line: &str) {
    assert!(matches!(session.execute(line.parse().unwrap()), Ok(Reply::Running)), "{line}");
    finish(session);
}

fn finish(session: &mut Session) {
    while session.advance(Instant::now() + Duration::from_millis(15)) != Progress::Stopped {}
}

fn maven_home() -> Option<PathBuf> {
    let launcher =
        std::env::split_paths(&std::env::var_os("PATH")?).find_map(|it| it.join("mvn").canonicalize().ok())?;
    Some(launcher.ancestors().nth(2)?.to_owned())
}

fn spring_boot() -> Option<Vec<String>> {
    maven_home()?;
    let config = support::sample(support::newest_jdk(), "spring-boot").config;
    let classwalk::vm::config::Main::Jar(jar) = config.main else { panic!("the sample is a jar") };
    Some(vec!["-jar".to_owned(), jar])
}

/// It validates a project that needs no plugin.
fn maven() -> Option<Vec<String>> {
    const POM: &str = "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>b</artifactId>\
        <version>1</version></project>";
    let (home, project) = (maven_home()?, Path::new(env!("CARGO_TARGET_TMPDIR")).join("bench-maven"));
    support::write_files(&project, &[("pom.xml", POM)]);
    let (home, project) = (home.display(), project.display());
    let properties = [
        format!("-Dclassworlds.conf={home}/bin/m2.conf"),
        format!("-Dmaven.home={home}"),
        format!("-Dmaven.multiModuleProjectDirectory={project}"),
    ];
    let (boot, pom) = (format!("{home}/boot/*"), format!("{project}/pom.xml"));
    let rest = ["-cp", &boot, "org.codehaus.plexus.classworlds.launcher.Launcher", "-o", "-B", "-f", &pom, "validate"];
    Some(properties.into_iter().chain(support::strings(&rest)).collect())
}

/// Each class's initialiser sets off the next, in chains of ten.
fn many_classes() -> Option<Vec<String>> {
    let unit = |unit: usize| {
        let class = |at: usize| {
            format!(
                "static class Config{at} {{ static int n = {}; }}\n",
                if at % 10 == 9 { "1".to_owned() } else { format!("Config{}.n + 1", at + 1) }
            )
        };
        let uses = Vec::from_iter((0..100).step_by(10).map(|at| format!("Config{at}.n"))).join(" + ");
        let classes = String::from_iter((0..100).map(class));
        (
            format!("p{unit}/Unit.java"),
            format!("package p{unit}; public class Unit {{\n{classes}public static int n = {uses}; }}"),
        )
    };
    let uses = Vec::from_iter((0..150).map(|unit| format!("p{unit}.Unit.n"))).join(" + ");
    let main =
        format!("public class Main {{ public static void main(String[] args) {{ System.out.println({uses}); }} }}");
    let sources = Vec::from_iter((0..150).map(unit).chain([("Main.java".to_owned(), main)]));
    let classes =
        support::compile(support::newest_jdk(), &Vec::from_iter(sources.iter().map(|(path, text)| (&**path, &**text))));
    Some(support::strings(&["-cp", classes.to_str()?, "Main"]))
}
