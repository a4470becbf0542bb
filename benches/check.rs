//! The CPU time of `classwalk check` beside that of `classwalk trace`, on the newest JDK, run in turn. The goal is at
//! most 1.25.
//!
//! `cargo bench --bench check [-- JAVA-ARGS...]` measures the kernels and javac, or else the given program.

#[path = "../tests/support/mod.rs"]
mod support;
mod timing;

use std::path::Path;
use std::process::Command;

use timing::ROUNDS;

fn main() {
    let (jdk, given) =
        (support::newest_jdk(), Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench")));
    let (kernels, scratch) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/kernels"), Path::new(env!("CARGO_TARGET_TMPDIR")));
    let mut programs = Vec::new();
    if given.is_empty() {
        for (name, source) in support::java_files(&kernels) {
            let classes = support::compile(jdk, &[(&format!("{name}.java"), &source)]);
            programs.push((name.clone(), vec!["-cp".to_owned(), classes.display().to_string(), name]));
        }
        let [out, source] =
            [scratch.join("bench-classes"), kernels.join("Lambdas.java")].map(|path| path.display().to_string());
        programs.push(("javac".to_owned(), support::strings(&["com.sun.tools.javac.Main", "-d", &out, &source])));
    } else {
        programs.push((given[given.len() - 1].clone(), given));
    }

    println!("JDK {}, median of {ROUNDS}\n{:24}{:>12}{:>12}{:>8}", jdk.version, "", "check", "trace", "ratio");
    for (name, java_args) in programs {
        let measure = |subcommand: &str| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_classwalk"));
            command.args([subcommand, "--java-home"]).arg(&jdk.home).arg("--output").arg(scratch.join("bench-output"));
            timing::children(|| support::run(command.arg("--").args(&java_args)).stdout)
        };
        let rounds = Vec::from_iter((0..ROUNDS).map(|_| ["check", "trace"].map(measure)));
        assert_eq!(rounds[0][0].0, rounds[0][1].0, "{name} prints something else under check");
        let [check, trace] = [0, 1].map(|side| timing::median(rounds.iter().map(|round| round[side].1)));
        println!("{name:24}{check:>10.3} s{trace:>10.3} s{:>8.2}", check / trace);
    }
}
