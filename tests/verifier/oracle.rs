//! Running `Oracle.java`, which defines and links each case and prints a line about it.

use std::fs;
use std::path::Path;
use std::process::Command;

use classwalk::classpath::Jdk;

use crate::cases::{self, Case};
use crate::support;

/// The builds whose every word we know. Others, even of the same release, may put a few things differently.
const KNOWN_BUILDS: [&str; 5] = ["\"1.8.0_472", "\"11.0.30", "\"17.0.21", "\"21.0.10", "\"25.0.3"];

pub fn is_known_build(jdk: &Jdk) -> bool {
    let build = support::run(Command::new(jdk.tool("java")).arg("-version")).stderr;
    KNOWN_BUILDS.iter().any(|known| build.contains(known))
}

/// Writes the cases into `folder`, and gives the arguments with which `java` judges them.
pub fn arguments(jdk: &Jdk, folder: &Path, cases: &[Case]) -> Vec<String> {
    let mut batch = (cases.len() as u32).to_be_bytes().to_vec();
    for Case { name, bytes, .. } in cases {
        batch.extend((name.len() as u16).to_be_bytes().iter().chain(name.as_bytes()));
        batch.extend((bytes.len() as u32).to_be_bytes().iter().chain(bytes));
    }
    let file = folder.join("cases");
    fs::write(&file, batch).unwrap();
    let oracle = support::compile(jdk, &[("Oracle.java", include_str!("Oracle.java"))]);
    let [oracle, parent, file] = [oracle, cases::compile_subjects(jdk), file].map(|path| path.display().to_string());
    support::strings(&["-Xmx256m", "-cp", &oracle, "Oracle", &parent, &file])
}

/// A line for each case. It is empty if the case brought HotSpot down.
pub fn ask_hotspot(jdk: &Jdk, cases: &[Case]) -> Vec<String> {
    let (folder, mut lines) = (tempfile::tempdir().unwrap(), Vec::new());
    while lines.len() < cases.len() {
        let mut java = Command::new(jdk.tool("java"));
        java.current_dir(&folder).args(["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]);
        let outcome = support::run(java.args(arguments(jdk, folder.path(), &cases[lines.len()..])));
        let is_verdict = |line: &&str| ["define\t", "link\t", "passed\t"].iter().any(|stage| line.starts_with(stage));
        lines.extend(outcome.stdout.lines().filter(is_verdict).map(str::to_owned));
        if outcome.code != Some(0) {
            assert_eq!(outcome.code, None, "{}", outcome.stderr);
            lines.push(String::new());
        }
    }
    lines
}
