//! The CPU time of `classwalk trace` beside that of HotSpot's interpreter, on the newest JDK, run in turn.
//!
//! `cargo bench --bench peers [-- NAME...]`

#[path = "../tests/support/mod.rs"]
mod support;
mod timing;

use std::path::Path;
use std::process::Command;

use timing::ROUNDS;

fn main() {
    let (jdk, wanted) =
        (support::newest_jdk(), Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-'))));
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/kernels");
    let trace = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bench-trace");
    println!("JDK {}, median of {ROUNDS}\n{:24}{:>12}{:>12}{:>8}", jdk.version, "", "classwalk", "java -Xint", "ratio");
    for (name, source) in
        support::java_files(&folder).into_iter().filter(|(name, _)| wanted.is_empty() || wanted.contains(name))
    {
        let classes = support::compile(jdk, &[(&format!("{name}.java"), &source)]);
        let mut ours = Command::new(env!("CARGO_BIN_EXE_classwalk"));
        ours.args(["trace", "--java-home"]).arg(&jdk.home).arg("--output").arg(&trace);
        let mut theirs = Command::new(jdk.tool("java"));
        // Hello world is all boot, which HotSpot would otherwise take ready-made from its archive.
        theirs.arg("-Xint").args((name == "Hello").then_some("-Xshare:off"));
        let mut commands = [ours, theirs];
        commands.iter_mut().for_each(|command| _ = command.arg("-cp").arg(&classes).arg(&name));

        let rounds = Vec::from_iter((0..ROUNDS).map(|_| commands.each_mut().map(measure)));
        assert_eq!(rounds[0][0].0, rounds[0][1].0, "{name} prints something else than on HotSpot");
        let [ours, theirs] = [0, 1].map(|side| timing::median(rounds.iter().map(|round| round[side].1)));
        println!("{name:24}{ours:>10.3} s{theirs:>10.3} s{:>8.2}", ours / theirs);
    }
}

/// The command's output, and its user and system time in seconds.
fn measure(command: &mut Command) -> (String, f64) {
    timing::children(|| support::stdout(command))
}
