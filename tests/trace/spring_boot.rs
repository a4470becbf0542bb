//! The Spring Boot sample, where Maven is at hand.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::process::Command;

use serde_json::Value;
use tempfile::NamedTempFile;

use crate::support::{newest_jdk, run, stdout};
use crate::{assert_ends, trace};

const ANSWER: &str = "{\"text\":\"Hello, world\",\"loader\":\"LaunchedClassLoader\"}\nstopped\n";

fn runs_as_on_hotspot(maven_arguments: &str, release: &str) {
    if newest_jdk().version < 17 || Command::new("mvn").arg("--version").output().is_err() {
        return writeln!(std::io::stderr(), "skipping Spring Boot: it needs Maven and JDK 17").unwrap();
    }
    let file = NamedTempFile::new().unwrap();
    let mut command = trace();
    command.args(["--sample", "spring-boot", "--format", "jsonl", "--events", "load", "--output"]).arg(file.path());
    let outcome = run(command.env("MAVEN_ARGS", maven_arguments));
    assert_ends(&outcome, 0, &[]);
    assert_eq!(outcome.stdout, ANSWER);
    assert!(!outcome.stderr.contains("may differ"), "{}", outcome.stderr);

    let events = Vec::from_iter(fs::read_to_string(&file).unwrap().lines().map(|line| line.parse::<Value>().unwrap()));
    let text = |event: &Value, key: &str| event[key].as_str().unwrap().to_owned();
    let application =
        events.iter().find(|event| event["class"] == "org.springframework.boot.SpringApplication").unwrap();
    let source = text(application, "source");
    let (jar, entry) = source.strip_prefix("jar:nested:").unwrap().split_once("/!").unwrap();
    assert!(entry.starts_with(&format!("BOOT-INF/lib/spring-boot-{release}")), "{source}");
    assert!(text(application, "loader").starts_with("LaunchedClassLoader#"));

    let mut java = Command::new(newest_jdk().tool("java"));
    java.arg(format!("-Xlog:class+load:file={}:none:filecount=0", file.path().display()));
    assert_eq!(stdout(java.args(["-XX:TieredStopAtLevel=1", "-jar", jar])), ANSWER);
    let is_nested = |line: &String| line.contains(" source: jar:nested:");
    let theirs = BTreeSet::from_iter(fs::read_to_string(&file).unwrap().lines().map(String::from).filter(is_nested));
    let ours = events.iter().map(|event| format!("{} source: {}", text(event, "class"), text(event, "source")));
    let ours = BTreeSet::from_iter(ours.filter(is_nested));
    // A few classes are loaded or not as threads happen to run, on HotSpot too.
    let differences = Vec::from_iter(ours.symmetric_difference(&theirs));
    assert!(theirs.len() > 2000 && differences.len() * 100 <= theirs.len(), "{differences:#?}");
}

#[test]
fn the_latest_release_answers_a_request_and_stops() {
    runs_as_on_hotspot("", "4.");
}

#[test]
fn release_3_5_does_too() {
    runs_as_on_hotspot("-Dspring-boot.version=3.5.16", "3.5.");
}
