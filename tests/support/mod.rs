//! What the integration tests share: the JDKs to test on, and compiled Java.

// Each test binary uses only some of these.
#![allow(dead_code)]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use classwalk::classpath::Jdk;
use classwalk::launch::compile::{Compiler, Unit};
use classwalk::launch::{self, Environment, Launch, Program, Request};
use classwalk::vm::config::Main;

/// Every JDK on this machine that has `javac`, one for each release, oldest first.
pub fn jdks() -> &'static [Jdk] {
    static JDKS: LazyLock<Vec<Jdk>> = LazyLock::new(|| {
        let mut jdks = vec![Jdk::locate(None).unwrap_or_else(|error| panic!("{error}"))];
        jdks.extend(Jdk::installed());
        jdks.retain(|jdk| jdk.tool("javac").is_file());
        jdks.sort_by_key(|jdk| jdk.version);
        jdks.dedup_by_key(|jdk| jdk.version);
        assert!(!jdks.is_empty(), "the tests need a JDK with javac");
        for absent in [8, 11, 17, 21, 25].into_iter().filter(|&version| jdks.iter().all(|jdk| jdk.version != version)) {
            // The test harness would swallow `eprintln!`.
            let _ = writeln!(std::io::stderr(), "skipping JDK {absent}: it is not installed");
        }
        jdks
    });
    &JDKS
}

pub fn newest_jdk() -> &'static Jdk {
    jdks().last().unwrap()
}

/// No Java variables, and a cache under `target`, so that tests neither read nor touch the user's.
pub fn environment() -> Environment {
    Environment { cache: Some(Path::new(env!("CARGO_TARGET_TMPDIR")).join("javac")), ..Environment::default() }
}

/// The folder of classes that `javac -g` makes of `(relative path, text)` pairs. It is cached and shared: only read it.
pub fn compile(jdk: &Jdk, sources: &[(&str, &str)]) -> PathBuf {
    compile_with(jdk, &[], sources)
}

pub fn compile_with(jdk: &Jdk, options: &[&str], sources: &[(&str, &str)]) -> PathBuf {
    let sources = sources.iter().map(|&(path, text)| (path.to_owned(), text.to_owned())).collect();
    let unit = Unit { name: "classes".to_owned(), sources, options: strings(options), uses: Vec::new() };
    let build = Compiler::new(jdk, &environment()).compile(&[unit]);
    build.unwrap_or_else(|error| panic!("{error}")).classes("classes")
}

/// What `java ARGUMENTS` would run.
pub fn launch(jdk: &Jdk, arguments: &[&str]) -> Launch {
    prepare(jdk, Program::JavaArgs(strings(arguments)))
}

/// The command that runs the same program on HotSpot.
pub fn java_command(Launch { jdk, config, .. }: &Launch) -> Command {
    let mut java = Command::new(jdk.tool("java"));
    launch::VARIABLES.iter().for_each(|variable| _ = java.env_remove(variable));
    java.args(&config.vm_arguments).arg(format!("-Djava.class.path={}", config.property("java.class.path").unwrap()));
    let (option, name) = match &config.main {
        Main::Class(class) => (None, class),
        Main::Jar(jar) => (Some("-jar"), jar),
        Main::Module(module) => (Some("-m"), module),
    };
    let escape = if name.starts_with('@') && jdk.version > 8 { "@" } else { "" };
    java.args(option).arg(format!("{escape}{name}")).args(&config.arguments);
    java
}

pub fn sample(jdk: &Jdk, name: &str) -> Launch {
    prepare(jdk, Program::Sample(name.to_owned()))
}

fn prepare(jdk: &Jdk, program: Program) -> Launch {
    let request = Request { java_home: Some(jdk.home.clone()), program, seed: 0 };
    launch::prepare_in(request, &environment()).unwrap_or_else(|error| panic!("JDK {}: {error}", jdk.version))
}

pub fn strings(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}

/// Writes `(relative path, content)` pairs under a folder.
pub fn write_files(folder: &Path, files: &[(&str, &str)]) {
    for (name, content) in files {
        let path = folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
}

/// How a process ended.
#[derive(Debug, PartialEq, Eq)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command) -> Outcome {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Outcome { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

/// The standard output of a command that must succeed.
pub fn stdout(command: &mut Command) -> String {
    let outcome = run(command);
    assert_eq!(outcome.code, Some(0), "{command:?}\n{}{}", outcome.stdout, outcome.stderr);
    outcome.stdout
}

/// The name and text of each Java file in a folder, in the order of their names.
pub fn java_files(folder: &Path) -> Vec<(String, String)> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let sources = paths.filter(|path| path.extension().is_some_and(|extension| extension == "java"));
    let mut files =
        Vec::from_iter(sources.map(|path| {
            (path.file_stem().unwrap().to_str().unwrap().to_owned(), std::fs::read_to_string(path).unwrap())
        }));
    files.sort();
    files
}
