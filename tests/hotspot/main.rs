//! Runs each Java program of `tests/cases` and `tests/programs` on HotSpot and on classwalk, on each JDK, and compares
//! the output, the exit code, and the order in which the program's classes are loaded, verified and initialised.

mod case;
#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeMap;
use std::process::Command;

use classwalk::classpath::Jdk;
use libtest_mimic::{Arguments, Trial};
use serde_json::Value;

use self::case::Case;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Load,
    Verify,
    Init,
}

type Event = (Stage, String);

fn main() {
    let mut trials = Vec::new();
    for case in Vec::leak(case::all()).iter() {
        let fits = |jdk: &&Jdk| (case.release..=case.until.unwrap_or(u32::MAX)).contains(&jdk.version);
        // An application takes long, and writes in its folder.
        let count = if case.is_application() { 1 } else { usize::MAX };
        for jdk in support::jdks().iter().rev().filter(fits).take(count) {
            let trial = Trial::test(format!("{}@{}", case.name, jdk.version), move || {
                compare(case, jdk);
                Ok(())
            });
            trials.push(trial.with_ignored_flag(!case.is_installed()));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn run(case: &Case, command: &mut Command) -> support::Outcome {
    for variable in classwalk::launch::VARIABLES {
        command.env_remove(variable);
    }
    support::run(command.args(&case.args).current_dir(case.folder()).env("LC_ALL", "C.UTF-8"))
}

fn compare(case: &Case, jdk: &Jdk) {
    let (theirs, mut expected) = on_hotspot(case, jdk);
    let trace = tempfile::NamedTempFile::new().unwrap();
    let mut classwalk = Command::new(env!("CARGO_BIN_EXE_classwalk"));
    classwalk
        .args(["trace", "--format", "jsonl", "--all", "--java-home"])
        .arg(&jdk.home)
        .arg("--output")
        .arg(trace.path());
    let ours = run(case, classwalk.arg("--"));
    similar_asserts::assert_eq!(classwalk: ours.stdout, hotspot: theirs.stdout, "{}", ours.stderr);
    assert_eq!(ours.code, theirs.code, "{}", ours.stderr);
    assert!(!ours.stderr.contains("may differ from HotSpot"), "{}", ours.stderr);

    let records = Vec::from_iter(
        std::fs::read_to_string(trace.path()).unwrap().lines().map(|line| line.parse::<Value>().unwrap()),
    );
    for (class, steps) in &case.steps {
        let mut taken =
            records.iter().filter(|record| record["class"] == **class).filter_map(|record| record["step"].as_u64());
        assert!(steps.iter().all(|&step| taken.any(|other| other == step)), "{class} did not take the steps {steps:?}");
    }
    let stage = |record: &Value| match record["event"].as_str()? {
        "load" => Some(Stage::Load),
        "link" if record["phase"] == "verify" => Some(Stage::Verify),
        "init" if record["step"] == 8 => Some(Stage::Init),
        _ => None,
    };
    let events = records.iter().filter_map(|record| Some((stage(record)?, record["class"].as_str()?.to_owned())));
    let mut events = Vec::from_iter(events.filter(|(_, class)| is_the_programs(class)));

    if case.is_application() {
        return assert_nearly_the_same(events, expected);
    }

    // HotSpot verifies methods in the order of their names' addresses, so the loads that follow may come in any order.
    let mut groups = Vec::new();
    for (index, (stage, _)) in
        events.iter().enumerate().filter(|(_, (stage, _))| jdk.version > 8 || *stage == Stage::Load)
    {
        let follows_verification =
            events[..index].iter().rfind(|event| event.0 != Stage::Load).is_some_and(|event| event.0 == Stage::Verify);
        match groups.last_mut() {
            Some(size)
                if case.unordered
                    || (*stage == Stage::Load && follows_verification && events[index - 1].0 == Stage::Load) =>
            {
                *size += 1
            }
            _ => groups.push(1),
        }
    }
    events.retain(|(stage, _)| jdk.version > 8 || *stage == Stage::Load);
    for events in [&mut events, &mut expected] {
        groups.iter().fold(&mut events[..], |rest, &size: &usize| {
            let (group, rest) = rest.split_at_mut(size.min(rest.len()));
            group.sort();
            rest
        });
    }
    similar_asserts::assert_eq!(classwalk: events, hotspot: expected);
}

/// Threads and the order of reflection's answers make an application vary a little under HotSpot too.
fn assert_nearly_the_same(ours: Vec<Event>, theirs: Vec<Event>) {
    let (total, mut surplus) = (theirs.len(), BTreeMap::<Event, isize>::new());
    ours.into_iter().for_each(|event| *surplus.entry(event).or_default() += 1);
    theirs.into_iter().for_each(|event| *surplus.entry(event).or_default() -= 1);
    surplus.retain(|_, count| *count != 0);
    assert!(
        100 * surplus.values().map(|count| count.unsigned_abs()).sum::<usize>() <= total,
        "of {total}: {surplus:?}"
    );
}

/// JDK 8 can log only loads, and only to the standard output.
fn on_hotspot(case: &Case, jdk: &Jdk) -> (support::Outcome, Vec<Event>) {
    let java = |option: &str| run(case, Command::new(jdk.tool("java")).args(["-Xint", "-XX:+UseSerialGC", option]));
    let file = tempfile::NamedTempFile::new().unwrap();
    let (outcome, log) = if jdk.version == 8 {
        (java("-Xshare:off"), java("-verbose:class").stdout)
    } else {
        let outcome = java(&format!("-Xlog:class+load,class+init:file={}:none:filecount=0", file.path().display()));
        (outcome, String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).into_owned())
    };
    let event = |line: &str| {
        let loaded = line.split_once(" source: ").or_else(|| line.split_once("[Loaded ")?.1.split_once(' '));
        let verified =
            line.strip_prefix("Start class verification for: ").map(|class| (Stage::Verify, class.to_owned()));
        let initialized =
            || Some((Stage::Init, line.split_once(" Initializing '")?.1.split_once('\'')?.0.replace('/', ".")));
        loaded.map(|(class, _)| (Stage::Load, class.to_owned())).or(verified).or_else(initialized)
    };
    (outcome, log.lines().filter_map(event).filter(|(_, class)| is_the_programs(class)).collect())
}

/// Not the JDK's, and not generated under a name that varies.
fn is_the_programs(class: &str) -> bool {
    let is_of_jdk = ["java.", "javax.", "jdk.", "sun.", "com.sun.", "org.jcp.", "org.xml.", "org.w3c.", "["]
        .iter()
        .any(|start| class.starts_with(start));
    !is_of_jdk
        && !["$$", "/", "+", "$Proxy", "InjectedInvoker", "$ByteBuddy$", "$auxiliary$"]
            .iter()
            .any(|part| class.contains(part))
}
