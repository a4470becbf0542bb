//! Runs each `classwalk` command that the README and the manual show, in a small project that has what they name.

mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use regex::Regex;

const MAIN: &str = r#"public class Main {
    public static void premain(String options) { }
    public static void main(String[] args) { System.out.println("Started Application"); System.exit(0); }
}"#;

struct Example {
    command: String,
    /// Lines that it must print, in this order. `…` stands for any text.
    output: Vec<String>,
}

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|end| end == "md")).chain([root.join("README.md")]).collect()
}

/// A command stands in a block of code. After `$ `, the rest of its block is its output.
fn examples(page: &str) -> Vec<Example> {
    let (mut examples, mut fence, mut has_output) = (Vec::<Example>::new(), None, false);
    for line in page.replace("\\\n", "").lines() {
        let command =
            if fence == Some("sh") { Some(line) } else { line.strip_prefix("    ").filter(|_| fence.is_none()) };
        if let Some(language) = line.strip_prefix("```") {
            (fence, has_output) = (fence.is_none().then_some(if language == "sh" { "sh" } else { "other" }), false);
        } else if let Some(command) =
            command.or(line.strip_prefix("$ ")).filter(|command| command.split(' ').next() == Some("classwalk"))
        {
            examples.push(Example { command: command.to_owned(), output: Vec::new() });
            has_output = line.starts_with("$ ");
        } else if has_output && line != "…" {
            examples.last_mut().unwrap().output.push(line.to_owned());
        }
    }
    examples
}

fn project() -> tempfile::TempDir {
    let (folder, jdk) = (tempfile::tempdir().unwrap(), support::newest_jdk());
    let run = |tool: &str, words: &str| {
        support::stdout(Command::new(jdk.tool(tool)).args(words.split(' ')).current_dir(&folder))
    };
    let files = [
        ("Main.java", MAIN),
        ("src/Main.java", &format!("package com.acme; {MAIN}")),
        ("manifest", "Main-Class: com.acme.Main\nPremain-Class: com.acme.Main\n"),
        ("out/note.txt", ""),
    ];
    support::write_files(folder.path(), &files);
    run("javac", "-d out Main.java src/Main.java");
    run("jar", "cfm app.jar manifest -C out com");
    for copy in ["server.jar", "metrics.jar", "old.jar", "new.jar", "lib/a.jar", "lib/b.jar", "mods/app.jar"] {
        support::write_files(folder.path(), &[(copy, "")]);
        fs::copy(folder.path().join("app.jar"), folder.path().join(copy)).unwrap();
    }
    folder
}

#[test]
fn each_command_works_and_prints_what_is_shown() {
    let (project, jdk, mut failures) = (project(), support::newest_jdk(), Vec::new());
    let examples = Vec::from_iter(pages().iter().flat_map(|page| examples(&fs::read_to_string(page).unwrap())));
    assert!(examples.len() > 30);
    let bin = Path::new(env!("CARGO_BIN_EXE_classwalk")).parent().unwrap();
    for Example { command, output } in
        examples.iter().filter(|example| jdk.version > 8 || !example.command.contains(" -p mods"))
    {
        let mut shell = Command::new("sh");
        shell.arg("-c").arg(format!("exec 2>&1; {}", command.replace("/opt/jdk-17", jdk.home.to_str().unwrap())));
        shell.env("PATH", format!("{}:{}", bin.display(), std::env::var("PATH").unwrap())).env("JAVA_HOME", &jdk.home);
        shell
            .env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"))
            .env("XDG_CONFIG_HOME", project.path());
        let outcome = support::run(shell.current_dir(&project).stdin(Stdio::null()));
        // The screen is opened last, when the options have been read and the program has been found.
        let worked = match outcome.code {
            Some(1) => command.starts_with("classwalk check --sample"),
            Some(2) => outcome.stdout.contains("the debugger needs a terminal"),
            code => code == Some(0),
        };
        let mut printed = outcome.stdout.lines();
        let mut is_printed = |line: &str| {
            let pattern = regex::escape(line).replace('…', ".*");
            let pattern =
                Regex::new(&format!("^{}$", Regex::new(r"event \d+").unwrap().replace_all(&pattern, r"event \d+")))
                    .unwrap();
            printed.any(|line| pattern.is_match(line))
        };
        let missing = output.iter().find(|line| !is_printed(line));
        if !worked || missing.is_some() {
            failures.push(format!("$ {command}\nexit {:?}, lacks {missing:?}\n{}", outcome.code, outcome.stdout));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn each_link_leads_to_a_file() {
    let link = Regex::new(r"\]\(([^)#:]+)(#[^)]*)?\)").unwrap();
    for page in pages() {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            assert!(page.with_file_name(&found[1]).exists(), "{page:?} links to {}", &found[1]);
        }
    }
}

#[test]
fn the_manual_and_the_man_page_have_every_option() {
    let classwalk = |words: &[&str]| support::stdout(Command::new(env!("CARGO_BIN_EXE_classwalk")).args(words));
    let manual = String::from_iter(pages().iter().map(|page| fs::read_to_string(page).unwrap()));
    let (man, completions) = (classwalk(&["man"]).replace("\\-", "-"), classwalk(&["completions", "bash"]));
    assert_eq!(classwalk(&["--version"]).trim(), concat!("classwalk ", env!("CARGO_PKG_VERSION")));
    assert_eq!(classwalk(&["help"]), classwalk(&["--help"]));
    let options = Regex::new(r"(?m)^ {2,6}(?:-\w, )?(--[a-z-]+)").unwrap();
    for subcommand in ["debug", "trace", "check", "inspect"] {
        let help = classwalk(&[subcommand, "--help"]);
        assert_eq!(classwalk(&["help", subcommand]), help);
        for option in options.captures_iter(&help).map(|found| found.extract::<1>().1[0]) {
            assert!([&manual, &man, &completions].iter().all(|text| text.contains(option)), "{subcommand} {option}");
        }
    }
}
