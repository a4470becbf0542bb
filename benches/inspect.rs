//! `classwalk inspect` beside `javap -v -p` of the newest JDK, run in turn, and its screen on a jar of 50,000 classes.
//!
//! `cargo bench --bench inspect [-- class|guava|java.base|screen...]`

#[allow(dead_code)] // The tests use more of it.
#[path = "../tests/tui/pty.rs"]
mod pty;
#[path = "../tests/support/mod.rs"]
mod support;
mod timing;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Instant;

use classwalk::explorer::catalog::{Class, Finder, Gatherer};
use pty::Pty;
use timing::{ROUNDS, median};
use zip::write::{SimpleFileOptions, ZipWriter};

const MANY: usize = 50_000;

fn main() {
    let wanted = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|word| word == name);
    let guava = concat!(env!("CARGO_MANIFEST_DIR"), "/target/jars/guava.jar");
    println!("JDK {}, median of {ROUNDS}, or of 3 for many classes", support::newest_jdk().version);
    println!("{:24}{:>12}{:>12}{:>8}", "", "classwalk", "javap", "times");
    for (name, target) in [("class", "java.lang.String"), ("guava", guava), ("java.base", "java.base")] {
        match () {
            () if !is_wanted(name) => {}
            () if name == "guava" && !Path::new(target).exists() => {
                println!("skipping Guava: `mvn -f tests/inspect/jars` fetches it")
            }
            () => beside_javap(name, target),
        }
    }
    if is_wanted("screen") {
        screen();
    }
}

fn classes(target: &str) -> Vec<Class> {
    let mut gatherer = Gatherer::new(Arc::new(Finder::new(Some(support::newest_jdk().home.clone()), Vec::new(), None)));
    gatherer.add(Path::new(target)).unwrap();
    gatherer.finish().0.classes
}

fn beside_javap(name: &str, target: &str) {
    let jdk = support::newest_jdk();
    let mut ours = Command::new(env!("CARGO_BIN_EXE_classwalk"));
    ours.args(["inspect", "--java-home"]).arg(&jdk.home).arg(target);
    // javap takes no jar or module, so it is given every class's name in one call.
    let names = classes(target).into_iter().map(|class| class.name).filter(|name| name != "module-info");
    let mut theirs = Command::new(jdk.tool("javap"));
    theirs.args(["-v", "-p", "-cp", target]).args(names);
    let measure = |command: &mut Command| {
        let start = Instant::now();
        let (status, cpu) = timing::children(|| command.stdout(Stdio::null()).status().unwrap());
        // javap gives 1 for flags that mean nothing, which some of the JDK's classes have.
        assert!(matches!(status.code(), Some(0 | 1)), "{name}: {status}");
        [cpu, start.elapsed().as_secs_f64()]
    };
    let rounds =
        Vec::from_iter((0..if name == "class" { ROUNDS } else { 3 }).map(|_| [&mut ours, &mut theirs].map(measure)));
    for (clock, label) in ["CPU", "elapsed"].into_iter().enumerate() {
        let [ours, theirs] = [0, 1].map(|side| median(rounds.iter().map(|round| round[side][clock])));
        println!("{:24}{ours:>10.4} s{theirs:>10.3} s{:>8.1}", format!("{name}, {label}"), theirs / ours);
    }
}

/// From a key, or from starting the process, until the answer is on the screen.
fn screen() {
    let jar = Path::new(env!("CARGO_TARGET_TMPDIR")).join("many.jar");
    let (mut writer, originals) = (ZipWriter::new(BufWriter::new(File::create(&jar).unwrap())), classes("java.base"));
    for (number, class) in originals.iter().cycle().take(MANY).enumerate() {
        let options = SimpleFileOptions::default().compression_level(Some(2));
        writer.start_file(format!("copy{}/{}.class", number / originals.len(), class.name), options).unwrap();
        writer.write_all(&class.read().unwrap()).unwrap();
    }
    writer.finish().unwrap().flush().unwrap();

    let steps = [
        ("open", "", "Classes: 50000"),
        ("find a class", "/ConcSkipMap", "ConcurrentSkipListMap  copy"),
        ("leave that", "\x03", "Choose a class"),
        ("first string found", "serror", "ldc"),
        ("a key during that search", "\x03?", "Help"),
    ];
    let round = |_| {
        let mut start = Instant::now();
        let mut pty = Pty::open((160, 50), &["inspect", jar.to_str().unwrap()]);
        steps.map(|(_, keys, answer)| {
            pty.press(keys).see(answer);
            std::mem::replace(&mut start, Instant::now()).elapsed().as_secs_f64()
        })
    };
    let rounds = Vec::from_iter((0..ROUNDS).map(round));
    println!("\nA jar of {MANY} classes, in a pseudo-terminal");
    for (step, (name, ..)) in steps.iter().enumerate() {
        println!("{name:26}{:>8.0} ms", 1000.0 * median(rounds.iter().map(|round| round[step])));
    }
}
