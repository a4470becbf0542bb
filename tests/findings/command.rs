//! The options, the output and the exit codes of `check`.

use libtest_mimic::Trial;

use crate::support::{self, Outcome, newest_jdk};
use crate::{check, classwalk, trial};

const SHADOWED: [&str; 3] = ["-cp", "app:lib-1.jar:lib-2.jar", "Loaders$Fee"];

pub fn trials() -> Vec<Trial> {
    let tests: [(&str, fn()); _] = [
        ("text-has-the-fault-its-source-and-the-fix", text_has_the_fault_its_source_and_the_fix),
        ("json-has-the-fixed-keys", json_has_the_fixed_keys),
        ("allow-accepts-only-what-it-names", allow_accepts_only_what_it_names),
        ("a-failed-run-is-never-hidden", a_failed_run_is_never_hidden),
        ("notes-are-only-counted-unless-asked-for", notes_are_only_counted_unless_asked_for),
        ("a-closed-pipe-does-not-hide-a-finding", a_closed_pipe_does_not_hide_a_finding),
        ("a-jar-without-its-option-is-explained", a_jar_without_its_option_is_explained),
        ("bad-options-are-refused", bad_options_are_refused),
        ("a-hold-makes-the-deadlock-certain", a_hold_makes_the_deadlock_certain),
        ("the-debugger-finds-the-same-after-going-back", the_debugger_finds_the_same_after_going_back),
        ("names-cannot-reach-the-terminal", names_cannot_reach_the_terminal),
    ];
    tests.into_iter().map(|(name, test)| trial(name.to_owned(), test)).collect()
}

fn text(options: &[&str], java_args: &[&str]) -> Outcome {
    support::run(classwalk(newest_jdk(), "check").args(options).args(java_args))
}

fn text_has_the_fault_its_source_and_the_fix() {
    let Outcome { code, stdout, stderr } = text(&["--sample", "init-cycle"], &[]);
    assert_eq!((code, &*stdout), (Some(1), "free is 0\n"));
    let parts = [
        "NullPointerException",
        "\nerror[init-cycle]: Offer.<clinit> line 23 read Price.FREE as null, before the initialiser of Price had set it to a Price\n",
        "  - the cycle: Price → Offer → Price\n",
        "  23 | static final Price TRIAL = Price.FREE;\n      at Offer.<clinit>(Main.java:23)\n",
        "  = fix: break the cycle",
        " -x 'finding init-cycle:Price' --sample init-cycle\n\nclasswalk: 1 error\n",
    ];
    assert!(parts.iter().try_fold(&*stderr, |rest, part| Some(rest.split_once(part)?.1)).is_some(), "{stderr}");
}

fn json_has_the_fixed_keys() {
    let (_, findings) = check(newest_jdk(), &SHADOWED);
    let jars = ["lib-1.jar", "lib-2.jar"].map(|jar| crate::folder().join(jar).canonicalize().unwrap());
    assert_eq!(findings[0]["jars"], serde_json::json!(jars));
    assert_eq!((&findings[0]["classes"][0], &findings[0]["loaders"][0]), (&"lib.Lib$Tariff".into(), &"app".into()));

    let trace = support::run(
        classwalk(newest_jdk(), "trace").args(["--format", "jsonl", "--events", "request"]).args(SHADOWED),
    );
    let mut events = trace.stderr.lines().map(|line| line.parse::<serde_json::Value>().unwrap());
    assert_eq!(events.find(|event| event["seq"] == findings[0]["seq"]).unwrap()["class"], "lib.Lib$Tariff");
}

fn allow_accepts_only_what_it_names() {
    for (selector, code) in [
        ("shadowed-class", 0),
        ("shadowed-class:lib.*", 0),
        ("shadowed-class:lib-2.jar", 0),
        ("shadowed-class:host.*", 1),
        ("bad-class", 1),
    ] {
        let outcome = text(&["--allow", selector], &SHADOWED);
        assert_eq!(outcome.code, Some(code), "{selector}");
        assert_eq!(outcome.stderr == "classwalk: no findings, 1 allowed\n", code == 0, "{}", outcome.stderr);
    }
}

fn a_failed_run_is_never_hidden() {
    let allowed = text(&["--allow", "class-missing"], &["-cp", "app:lib-2.jar", "Missing$Supertype"]);
    assert_eq!(allowed.code, Some(1));
    assert_eq!(text(&["--allow", "init-deadlock"], &["-cp", "app", "Deadlocks$Future"]).code, Some(3));
    // It lacks its argument.
    let (outcome, findings) = check(newest_jdk(), &["-cp", "app", "Leaks$Redeploy"]);
    assert_eq!((outcome.code, findings), (Some(1), Vec::new()));
}

fn notes_are_only_counted_unless_asked_for() {
    let program = ["-cp", "app:lib-2.jar", "Missing$NewerMethod"];
    assert_eq!(text(&[], &program).stderr, "classwalk: 1 note (--notes shows notes)\n");
    let outcome = text(&["--notes"], &program);
    assert!(outcome.code == Some(0) && outcome.stderr.contains("note[member-missing]"), "{}", outcome.stderr);
}

fn a_closed_pipe_does_not_hide_a_finding() {
    let (_, closed) = std::io::pipe().unwrap();
    let outcome = support::run(classwalk(newest_jdk(), "check").args(["--output", "-"]).args(SHADOWED).stdout(closed));
    assert_eq!((outcome.code, &*outcome.stderr), (Some(1), ""));
}

fn a_jar_without_its_option_is_explained() {
    let Outcome { stderr, .. } = text(&["--source-path", "src"], &["lib-1.jar"]);
    assert!(stderr.contains("fix: put -jar before") && stderr.contains("--source-path src -x"), "{stderr}");
}

fn bad_options_are_refused() {
    for (options, part) in [
        (&["--allow", "cycle", "Main"][..], "init-cycle, init-deadlock"),
        (&["--schedules", "0", "Main"], "--schedules"),
        (&["--hold", "Main", "Main"], "init:com.acme.Config"),
        (&[], "nothing to check"),
    ] {
        let outcome = text(options, &[]);
        assert!(outcome.code == Some(2) && outcome.stderr.contains(part), "{}", outcome.stderr);
    }
}

fn a_hold_makes_the_deadlock_certain() {
    let code = |options: &[&str]| {
        support::run(classwalk(newest_jdk(), "trace").args(options).args(["-cp", "app", "Deadlocks$DefaultMethod"]))
            .code
    };
    assert_eq!([code(&[]), code(&["--hold", "init:Deadlocks$Cursor"])], [Some(0), Some(3)]);
}

fn names_cannot_reach_the_terminal() {
    let outcome = text(&["--output", "-"], &["-cp", "app", "No\x1BcSuch"]);
    assert!(
        outcome.stdout.contains(r"cannot find No\u001bcSuch") && !outcome.stdout.contains('\x1B'),
        "{}",
        outcome.stdout
    );
}

fn the_debugger_finds_the_same_after_going_back() {
    let evidence = |commands: &[&str]| {
        let mut debugger = classwalk(newest_jdk(), "debug");
        debugger.arg("--batch").args(commands.iter().chain(&["findings 1"]).flat_map(|command| ["-x", command]));
        let answers = support::stdout(debugger.args(["-cp", "app", "Failures$Scanner"]));
        answers.rsplit_once("error[init-failed]").unwrap_or_else(|| panic!("{answers}")).1.to_owned()
    };
    let straight = evidence(&["continue"]);
    assert!(straight.contains("later, thread \"main\" got java.lang.NoClassDefFoundError"), "{straight}");
    let with_replays = [
        "break init Failures$Fixture step 11",
        "continue",
        "reverse-step 3",
        "delete",
        "continue",
        "goto start",
        "continue",
    ];
    assert_eq!(evidence(&with_replays), straight);
}
