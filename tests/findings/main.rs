//! `classwalk check` on programs with one fault each, and on healthy ones that look like them. HotSpot runs each too,
//! to show that the fault is the program's.

// Only its way of building a folder is used.
#[allow(dead_code)]
#[path = "../hotspot/case.rs"]
mod case;
mod command;
#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use classwalk::classpath::Jdk;
use classwalk::launch::samples;
use libtest_mimic::{Arguments, Trial};
use serde::Deserialize;
use serde_json::Value;

use self::case::Case;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Scenario {
    /// How the fault arises.
    about: String,
    /// A public report of such a fault.
    report: Option<String>,
    /// The main class and its arguments.
    run: String,
    #[serde(default = "usual_path")]
    path: String,
    /// The severity and the kind of the only finding that is no note. A healthy program has none.
    finding: Option<String>,
    #[serde(default)]
    mentions: Vec<String>,
    /// The oldest JDK on which it is a fault.
    #[serde(default)]
    since: u32,
    schedules: Option<u32>,
    #[serde(default)]
    hangs: bool,
    /// The other version of the library does not lie beside the one that is used.
    #[serde(default)]
    alone: bool,
}

fn usual_path() -> String {
    "app:lib-2.jar".to_owned()
}

fn main() {
    let scenarios: BTreeMap<String, Scenario> = toml::from_str(include_str!("scenarios.toml")).unwrap();
    let mut jdks = vec![&support::jdks()[0], support::newest_jdk()];
    jdks.dedup_by_key(|jdk| jdk.version);
    let mut trials = command::trials();
    for (name, scenario) in Box::leak(Box::new(scenarios)).iter() {
        for &jdk in jdks.iter().filter(|jdk| jdk.version >= scenario.since) {
            trials.push(trial(format!("{name}@{}", jdk.version), move || scenario.check(jdk)));
        }
    }
    trials.extend(
        samples::faults().iter().map(|sample| trial(format!("sample-{}", sample.name), || check_sample(sample.name))),
    );
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn trial(name: String, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, move || {
        test();
        Ok(())
    })
}

fn folder() -> &'static Path {
    static CASE: LazyLock<Case> =
        LazyLock::new(|| Case::in_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/findings/program")));
    CASE.folder()
}

fn classwalk(jdk: &Jdk, subcommand: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_classwalk"));
    command
        .env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"))
        .current_dir(folder())
        .arg(subcommand)
        .arg("--java-home")
        .arg(&jdk.home);
    command
}

/// The outcome of `check`, and its findings but for the notes.
fn check(jdk: &Jdk, arguments: &[&str]) -> (support::Outcome, Vec<Value>) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let outcome =
        support::run(classwalk(jdk, "check").args(["--format", "json", "--output"]).arg(file.path()).args(arguments));
    let report: Value =
        std::fs::read_to_string(file.path()).unwrap().parse().unwrap_or_else(|_| panic!("{}", outcome.stderr));
    (outcome, report["findings"].as_array().unwrap().iter().filter(|it| it["severity"] != "note").cloned().collect())
}

/// All its strings, one a line.
fn words(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text}\n"),
        Value::Array(items) => items.iter().map(words).collect(),
        Value::Object(fields) => fields.values().map(words).collect(),
        _ => String::new(),
    }
}

impl Scenario {
    fn check(&self, jdk: &Jdk) {
        let elsewhere = tempfile::tempdir().unwrap();
        let mut path = self.path.clone();
        if self.alone {
            support::stdout(
                Command::new("cp").arg("-r").args(self.path.split(':')).arg(elsewhere.path()).current_dir(folder()),
            );

            path = Vec::from_iter(self.path.split(':').map(|name| elsewhere.path().join(name).display().to_string()))
                .join(":");
        }
        let java_args = Vec::from_iter(["-cp", &path].into_iter().chain(self.run.split(' ')));
        let schedules = self.schedules.unwrap_or(1).to_string();
        let (ours, findings) = check(jdk, &[&["--schedules", &schedules], &*java_args].concat());
        let context = format!(
            "{} {}\n{}{}",
            self.about,
            self.report.as_deref().unwrap_or_default(),
            ours.stderr,
            String::from_iter(findings.iter().map(words))
        );

        let found = Vec::from_iter(
            findings.iter().map(|it| format!("{} {}", it["severity"].as_str().unwrap(), it["kind"].as_str().unwrap())),
        );
        assert_eq!(found, Vec::from_iter(self.finding.clone()), "{context}");
        assert_eq!(ours.code, Some(found.len() as i32), "{context}");
        for mention in &self.mentions {
            assert!(words(&findings[0]).contains(mention), "it does not mention {mention}: {context}");
        }
        if let (Some(finding), true) = (findings.first(), jdk.version == support::newest_jdk().version) {
            reopen(finding);
        }
        // With bad luck HotSpot would hang.
        if !self.hangs && self.schedules.is_none() {
            let theirs =
                support::run(Command::new(jdk.tool("java")).arg("-Xint").args(&java_args).current_dir(folder()));
            assert_eq!(ours.stdout, theirs.stdout, "{context}");
            let is_fatal = self.finding.as_ref().is_some_and(|it| it.starts_with("error"));
            assert!(theirs.code == Some(0) || is_fatal, "{}", theirs.stderr);
        }
    }
}

/// The command must stop at the cause, where the debugger tells of the same finding.
fn reopen(finding: &Value) {
    let words = shell_words::split(finding["command"].as_str().unwrap()).unwrap();
    let mut debugger = Command::new(env!("CARGO_BIN_EXE_classwalk"));
    let outcome = support::run(debugger.current_dir(folder()).args(["debug", "--batch"]).args(&words[2..]));
    let (answers, is_launch_failure) = (&outcome.stdout, outcome.stderr.starts_with("Error: "));
    assert!(outcome.code == Some(0) || (is_launch_failure && outcome.code == Some(1)), "{outcome:?}");
    let [kind, summary] = ["kind", "summary"].map(|key| finding[key].as_str().unwrap());
    let start = summary.split([',', ';']).next().unwrap();
    assert!(answers.contains(&format!("[{kind}]: {start}")), "{answers}");
}

fn check_sample(kind: &str) {
    let (outcome, findings) = check(support::newest_jdk(), &["--sample", kind]);
    assert_eq!(Vec::from_iter(findings.iter().map(|it| &it["kind"])), [kind], "{}", outcome.stderr);
}
