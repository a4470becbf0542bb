//! `classwalk` beside HotSpot on the newest JDK, run in turn, and beside itself with ten times the input.
//!
//! `cargo bench --bench peers [-- WORD...]` measures the rows whose names contain one of the words.

#[allow(dead_code)]
#[path = "../tests/hotspot/case.rs"]
mod case;
#[path = "../tests/support/mod.rs"]
mod support;
mod timing;

use std::path::{Path, PathBuf};
use std::process::Command;

use classwalk::vm::config::Main;
use timing::{ROUNDS, Usage};

/// How many of each the smaller run of `Scaling.java` makes.
const SCALES: [(&str, u32); 5] =
    [("classes", 3000), ("jars", 300), ("loaders", 2000), ("threads", 1000), ("events", 50_000)];

/// None of them is hit, so that `continue` goes to the end.
const BREAKPOINTS: [&str; 10] = [
    "load a.*",
    "load *Absent",
    "link b.*",
    "init c.D",
    "init *Absent step 8",
    "init e.* step 11",
    "invoke f.G.*",
    "throw h.*",
    "I:10",
    "j.K:20",
];

/// What follows `java`, and the folder to run it in.
#[derive(Clone)]
struct Program {
    folder: PathBuf,
    words: Vec<String>,
}

fn main() {
    let words = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    let is_wanted = |row: &str| words.is_empty() || words.iter().any(|word| row.contains(word));
    println!("JDK {}, median of {ROUNDS}", support::newest_jdk().version);
    println!("{:32}{:>10}{:>10}{:>7}{:>12}{:>10}", "", "CPU", "peer", "ratio", "peak memory", "peer");

    let cases = case::all().into_iter().filter(|case| case.is_application() && case.is_installed());
    let mut applications = Vec::from_iter(cases.map(|case| (case.name.clone(), Program::of_case(&case))));
    applications.extend(spring_boot().map(|program| ("app-spring-boot".to_owned(), program)));
    against_the_interpreter(applications.iter().filter(|(name, _)| is_wanted(name)).cloned().collect());

    let kernels = support::java_files(&folder("kernels")).into_iter().map(|(name, _)| (format!("kernel-{name}"), name));
    against_the_interpreter(
        kernels
            .filter(|(row, _)| is_wanted(row))
            .map(|(row, name)| (row, Program::of_source("kernels", &name)))
            .collect(),
    );

    if is_wanted("hello") {
        let hello = Program::of_source("programs", "Hello");
        // Hello world is all boot, which HotSpot would otherwise take ready-made from its archive.
        let peer = || hello.java(&["-Xint", "-Xshare:off"]);
        row("hello: trace", [hello.trace(&[]), peer()]);
        row("hello: first pause", [hello.classwalk(&["debug", "--batch"]), peer()]);
        let sample = Program { folder: scratch(), words: Vec::new() };
        row(
            "hello: a sample's first pause",
            [sample.classwalk(&["debug", "--batch", "--sample", "init-order"]), peer()],
        );
    }
    if is_wanted("15000-classes") {
        let mut program = Program::of_source("programs", "Scaling");
        program.words.extend(support::strings(&["classes", "15000"]));
        against_the_interpreter(vec![("15000-classes".to_owned(), program)]);
    }
    for (what, count) in SCALES.into_iter().filter(|(what, _)| is_wanted(&format!("scaling-{what}"))) {
        let program = Program::of_source("programs", "Scaling");
        let runs = [10 * count, count].map(|count| {
            let mut command = program.trace(&[]);
            command.arg(what).arg(count.to_string());
            command
        });
        row(&format!("scaling-{what}, {} : {count}", 10 * count), runs);
    }
    for (name, program) in &applications {
        if name == "app-h2" && is_wanted("jdi") {
            against_a_debugger(program, "org.h2.*");
        }
        if ["app-h2", "app-maven", "app-spring-boot"].contains(&&**name) && is_wanted("beside-trace") {
            let breakpoints = Vec::from_iter(BREAKPOINTS.map(|place| format!("-x=break {place}")));
            let debug =
                [&["debug", "--batch"], &Vec::from_iter(breakpoints.iter().map(String::as_str))[..], &["-x=continue"]]
                    .concat();
            let runs = [program.classwalk(&["check"]), program.classwalk(&debug), program.trace(&[])];
            let [(_, check), (_, debug), (_, trace)] = timing::in_turn(runs, ROUNDS);
            print(&format!("{name}: check"), check, trace);
            print(&format!("{name}: continue"), debug, trace);
        }
    }
}

/// The peer in time is `java -Xint`, and in memory plain `java`.
fn against_the_interpreter(programs: Vec<(String, Program)>) {
    let mut logarithms = Vec::new();
    for (name, program) in &programs {
        let [(printed, ours), (expected, theirs)] =
            timing::in_turn([program.trace(&[]), program.java(&["-Xint"])], ROUNDS);
        assert_eq!(printed, expected, "{name} prints something else than on HotSpot");
        let [(_, plain)] = timing::in_turn([program.java(&[])], 1);
        print(name, ours, Usage { bytes: plain.bytes, ..theirs });
        logarithms.push((ours.seconds / theirs.seconds).ln());
    }
    if programs.len() > 1 {
        println!("{:52}{:>7.2}", "geometric mean", (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp());
    }
}

/// One round, since the peer takes so long.
fn against_a_debugger(program: &Program, classes: &str) {
    let mut listener = Program::of_source("programs", "Listener").java(&[]);
    listener.arg(scratch().join("calls.txt")).args([classes, &program.words.join(" ")]).current_dir(&program.folder);
    let [(_, ours), (_, theirs)] =
        timing::in_turn([program.trace(&["--events", "invoke,return", "--class", classes]), listener], 1);
    print("jdi: calls in H2", ours, theirs);
}

fn row(name: &str, commands: [Command; 2]) {
    let [(_, ours), (_, theirs)] = timing::in_turn(commands, ROUNDS);
    print(name, ours, theirs);
}

fn print(name: &str, ours: Usage, peer: Usage) {
    let (ratio, [own, other]) = (ours.seconds / peer.seconds, [ours, peer].map(|usage| usage.bytes >> 20));
    println!("{name:32}{:>8.3} s{:>8.3} s{ratio:>7.2}{own:>8} MiB{other:>6} MiB", ours.seconds, peer.seconds);
}

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches").join(name)
}

fn scratch() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("peers");
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

fn spring_boot() -> Option<Program> {
    Command::new("mvn").arg("--version").output().ok()?;
    let Main::Jar(jar) = support::sample(support::newest_jdk(), "spring-boot").config.main else { return None };
    Some(Program { folder: scratch(), words: vec!["-jar".to_owned(), jar] })
}

impl Program {
    fn of_case(case: &case::Case) -> Program {
        Program { folder: case.folder().to_owned(), words: case.args.clone() }
    }

    fn of_source(sort: &str, name: &str) -> Program {
        let file = format!("{name}.java");
        let source = std::fs::read_to_string(folder(sort).join(&file)).unwrap();
        let classes = support::compile(support::newest_jdk(), &[(&file, &source)]);
        Program { folder: scratch(), words: support::strings(&["-cp", classes.to_str().unwrap(), name]) }
    }

    fn java(&self, options: &[&str]) -> Command {
        self.after(Command::new(support::newest_jdk().tool("java")), options)
    }

    fn classwalk(&self, words: &[&str]) -> Command {
        self.after(Command::new(env!("CARGO_BIN_EXE_classwalk")), words)
    }

    fn trace(&self, options: &[&str]) -> Command {
        self.classwalk(&[&["trace", "--output", scratch().join("trace.txt").to_str().unwrap()], options].concat())
    }

    fn after(&self, mut command: Command, words: &[&str]) -> Command {
        command.args(words).args(&self.words).current_dir(&self.folder);
        command.env("JAVA_HOME", &support::newest_jdk().home).env("XDG_CACHE_HOME", scratch()).env("LC_ALL", "C.UTF-8");
        command
    }
}
