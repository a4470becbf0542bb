//! Damaged classes on the whole VM: it judges them as HotSpot does, and survives running them unverified.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use classwalk::classfile::ClassFile;
use classwalk::classpath::Jdk;
use classwalk::vm::host::{Console, Stream};
use classwalk::vm::{End, Pause, Vm};

use crate::cases::{self, Case};
use crate::library::scaled;
use crate::{mutation, oracle, support};

/// Booting and linking a first lambda take less than half of this.
const TICKS_FOR_A_CASE: u64 = 5_000_000;
/// Fewer than any case takes.
const SLICE: u64 = 100;
const PANICKED: &str = "panicked";

#[test]
fn defining_and_linking_give_hotspots_error() {
    for jdk in support::jdks() {
        let cases = mutants(jdk, scaled(500));
        let (theirs, ours) = (oracle::ask_hotspot(jdk, &cases), ask_us(jdk, Task::Link, &cases));
        let (mut judged, mut passed, mut same_error, mut same_words, mut faults) = (0, 0, 0, 0, 0);
        for (case, (theirs, ours)) in cases.iter().zip(theirs.iter().zip(&ours)) {
            let (expected, found) = (Verdict::read(theirs), Verdict::read(ours));
            if let (Some(expected), Some(found)) = (&expected, &found) {
                passed += usize::from(expected.error.is_empty());
                same_error += usize::from((expected.stage, expected.error) == (found.stage, found.error));
                same_words += usize::from(expected == found);
            }
            judged += usize::from(expected.is_some());
            faults += usize::from(found.is_none());
            if expected != found {
                println!("JDK {}, {}, {}\n  HotSpot: {theirs}\n  ours:    {ours}", jdk.version, case.name, case.note);
            }
        }
        println!("JDK {}: of {judged}, {same_error} get the same error and {same_words} the same words", jdk.version);
        assert_eq!(faults, 0, "cases without a verdict");
        assert!(judged > cases.len() * 9 / 10 && passed > judged / 20 && passed < judged / 2);
        // HotSpot's order of methods depends on addresses, so where several are at fault it may name another.
        assert!(same_error * 100 >= judged * 99);
        assert!(same_words * 100 >= judged * 90 || !oracle::is_known_build(jdk));
    }
}

#[test]
fn running_them_unverified_never_brings_the_vm_down() {
    let mut panics = Vec::new();
    for jdk in support::jdks() {
        let cases = mutants(jdk, scaled(300));
        let lines = ask_us(jdk, Task::RunUnverified, &cases);
        for (Case { name, note, .. }, line) in cases.iter().zip(&lines).filter(|(_, line)| line.starts_with(PANICKED)) {
            panics.push(format!("JDK {}, {name}, {note}: {line}", jdk.version));
        }
        let ran = lines.iter().filter(|line| line.starts_with("passed\t")).count();
        let cut_short = lines.iter().filter(|line| Verdict::read(line).is_none()).count();
        println!("JDK {}: of {}, {ran} ran to the end and {cut_short} were cut short", jdk.version, cases.len());
        assert!(ran > cases.len() / 3);
    }
    assert!(panics.is_empty(), "{}", panics.join("\n"));
}

/// They are all of our own sources, which do no input or output.
fn mutants(jdk: &Jdk, count: usize) -> Vec<Case> {
    let mut cases = cases::mutants(jdk, &[], count, mutation::mutate_with_kin);
    // A class that has been renamed is mostly defined under its new name, or that would be the only complaint.
    for (_, case) in cases.iter_mut().enumerate().filter(|(at, _)| !at.is_multiple_of(4)) {
        let name =
            ClassFile::parse(case.bytes.clone().into()).ok().and_then(|file| Some(file.name().ok()?.into_owned()));
        if let Some(name) = name.filter(|name| name.bytes().all(|byte| byte.is_ascii_graphic())) {
            case.name = name;
        }
    }
    cases
}

#[derive(PartialEq)]
struct Verdict<'a> {
    stage: &'a str,
    error: &'a str,
    /// The message, or the classes that were loaded.
    words: Vec<&'a str>,
}

impl Verdict<'_> {
    fn read(line: &str) -> Option<Verdict<'_>> {
        let [stage, error, words] = line.splitn(3, '\t').collect::<Vec<_>>().try_into().ok()?;
        let is_identity_hash = |word: &&str| word.starts_with('@') && word.len() > 5;
        Some(Verdict { stage, error, words: words.split(' ').filter(|word| !is_identity_hash(word)).collect() })
    }
}

#[derive(Clone, Copy)]
enum Task {
    Link,
    RunUnverified,
}

/// A line for each case: the oracle's, or else why there is none. After such a case a new VM takes the rest.
fn ask_us(jdk: &Jdk, task: Task, cases: &[Case]) -> Vec<String> {
    let mut lines = Vec::new();
    let (options, name): (&[&str], _) = match task {
        Task::Link => (&[], "linked"),
        Task::RunUnverified => (&["-Xverify:none", "-Xss256k", "-Doracle.runs=true"], "run"),
    };
    // Should the process crash, this is the class that did it.
    let in_hand = File::create(format!("{}/last-mutant-{name}.class", env!("CARGO_TARGET_TMPDIR"))).unwrap();
    while lines.len() < cases.len() {
        let (folder, rest) = (tempfile::tempdir().unwrap(), &cases[lines.len()..]);
        let arguments = oracle::arguments(jdk, folder.path(), rest);
        let arguments: Vec<&str> = options.iter().copied().chain(arguments.iter().map(String::as_str)).collect();
        let mut vm = Vm::new(support::launch(jdk, &arguments).config, Console::Captured).unwrap();
        let begin = |at: usize| {
            let Some(Case { bytes, .. }) = rest.get(at) else { return };
            in_hand.write_all_at(bytes, 0).and_then(|()| in_hand.set_len(bytes.len() as u64)).unwrap();
        };
        let trouble = catch_unwind(AssertUnwindSafe(|| run(&mut vm, begin))).unwrap_or_else(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Some(format!("{PANICKED}: {}", message.unwrap_or_default()))
        });
        lines.extend(printed(&vm, Stream::Out).lines().map(str::to_owned));
        lines.extend(trouble);
    }
    lines
}

/// Runs the oracle to its end, or tells why it did not get there. `begin` is told the number of each case.
fn run(vm: &mut Vm, begin: impl Fn(usize)) -> Option<String> {
    let (mut done, mut length, mut deadline) = (0, 0, TICKS_FOR_A_CASE);
    begin(0);
    loop {
        match vm.run(SLICE) {
            Pause::Ended if vm.end() == Some(&End::Exited(0)) => return None,
            Pause::Ended => return Some(format!("{:?}: {:?}", vm.end(), printed(vm, Stream::Err))),
            Pause::Idle => return Some("waits".to_owned()),
            _ if vm.tick > deadline => return Some("runs on".to_owned()),
            _ => {}
        }
        let runs = vm.host.output().iter().filter(|(stream, _)| *stream == Stream::Out);
        let now = runs.clone().map(|(_, run)| run.len()).sum();
        if now > length {
            done += runs.flat_map(|(_, run)| run).rev().take(now - length).filter(|&&byte| byte == b'\n').count();
            (length, deadline) = (now, vm.tick + TICKS_FOR_A_CASE);
            begin(done);
        }
    }
}

fn printed(vm: &Vm, wanted: Stream) -> String {
    let runs = vm.host.output().iter().filter(|(stream, _)| *stream == wanted);
    runs.map(|(_, run)| String::from_utf8_lossy(run)).collect()
}
