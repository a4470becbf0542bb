//! Whole command lines, run by `java` and by `classwalk trace`: the same on both streams, and the same exit code.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;

use classwalk::classpath::Jdk;

use crate::support::{self, Outcome};

const MAIN: &str = r#"
import java.lang.ref.WeakReference;
import java.net.*;

public class Main {
    public static class Plugin { }
    public static class Agent { public static void premain(String options) { System.out.println("agent"); } }
    static class Unspeakable extends Error { public String toString() { throw this; } public static void main(String[] args) { throw new Unspeakable(); } }
    static class Hidden { static void main(String[] args) { } }
    static class Instance { public void main(String[] args) { System.out.println("instance"); } }
    static class Result { public static int main(String[] args) { return 1; } }
    static class Failing { static int value = 1 / "".length(); public static void main(String[] args) { } }

    public static void main(String[] args) throws Exception {
        String task = args.length == 0 ? "" : args[0];
        if (task.equals("unload")) {
            URL[] home = {Main.class.getProtectionDomain().getCodeSource().getLocation()};
            WeakReference<Object> plugin = new WeakReference<>(new URLClassLoader(home, null).loadClass("Main$Plugin"));
            System.gc();
            System.out.println("unloaded: " + (plugin.get() == null));
        } else if (task.equals("load")) {
            Class<?> loaded = Class.forName(args[1]);
            System.out.println(loaded + " " + loaded.getClassLoader().getResource(args[1] + ".class"));
        } else if (task.equals("boot")) {
            System.out.println(Class.forName(args[1]).getClassLoader());
        } else if (task.equals("throw")) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
            throw new Exception("outer", new Error("inner"));
        } else if (task.equals("null")) {
            System.getProperty("absent").length();
        } else if (task.equals("processors")) {
            System.out.println(Runtime.getRuntime().availableProcessors());
        } else if (task.equals("zone")) {
            System.out.println(java.util.TimeZone.getDefault().getID());
        } else if (task.equals("descriptors")) {
            new ProcessBuilder("ls", "/proc/self/fd").inheritIO().start().waitFor();
        } else if (task.equals("leak")) {
            byte[] bytes = java.nio.file.Files.readAllBytes(java.nio.file.Paths.get("out/Main.class"));
            class Loader extends ClassLoader { Loader() { defineClass(null, bytes, 0, bytes.length); } }
            java.util.List<Object> kept = new java.util.ArrayList<>();
            for (int i = 0; i < 8000; i++) new Loader();
            System.out.println("those that are dropped take no room");
            try { while (true) kept.add(new Loader()); } catch (OutOfMemoryError full) { kept = null; }
        } else if (task.equals("halt")) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
            Runtime.getRuntime().halt(7);
        } else {
            System.out.println(java.util.Arrays.asList(args) + " " + System.getProperty("p") + " " + Main.class.desiredAssertionStatus());
        }
    }
}

class Unsound { static void never() { int marker = 0x1234; } }
"#;

/// Each is split at spaces. Words before a `;` set the environment.
const LINES: &str = "
    -cp out Main a b
    -cp out Absent
    -cp out main
    -cp out Main$Plugin
    -cp out Main$Hidden
    -cp out Main$Instance
    -cp out Main$Result
    -cp out Main$Failing
    -cp out Main$Unspeakable
    -cp out Unsound
    -cp out -Djava.endorsed.dirs=lib Main boot Main
    -cp out -javaagent:absent.jar Main
    -cp out Main throw
    -cp out Main halt
    -cp out Main unload
    -Xnoclassgc -cp out Main unload
    -XX:+DisableExplicitGC -cp out Main unload
    -XX:MaxMetaspaceSize=20m -cp out Main leak
    -XX:MaxJavaStackTraceDepth=1 -cp out Main load Absent
    -XX:ActiveProcessorCount=3 -cp out Main processors
    -Dsun.boot.library.path=absent -cp out Main
    -XX:-StackTraceInThrowable -cp out Main throw
    -XX:-ShowCodeDetailsInExceptionMessages -cp out Main null
    -XX:-ShowCodeDetailsInExceptionMessages -XX:+ShowCodeDetailsInExceptionMessages -cp out Main null
    -cp out Main load Unsound
    -Xverify:none -cp out Main load Unsound
    -Xbootclasspath/a:out -cp out Main boot Unsound
    -Xbootclasspath/a:out -Xverify:all -cp out Main boot Unsound
    -Xbootclasspath/a:out -Xfuture -cp out Main boot Unsound
    -cp lib/* Main load Main
    -jar absent.jar
    -jar lib/app.jar
    -jar arguments
    @arguments x
    -cp out --add-modules absent Main
    -cp out --add-opens absent/absent=ALL-UNNAMED Main
    -cp out -Djava.system.class.loader=Absent -Xshare:off Main
    -cp out -XX:+UseSerialGC -Xms16m -Xbatch -Xrs -ea:Main -Dp=1 Main
    CLASSPATH=lib/app.jar ; Main
    TZ=JST-9 ; -cp out Main zone
    TZ=NST3:30 ; -cp out Main zone
    JAVA_TOOL_OPTIONS=-Dp=tool ; -cp out Main
    JDK_JAVA_OPTIONS=-Dp=jdk _JAVA_OPTIONS=-ea ; -cp out Main
";

fn write_jar(path: &Path, entries: impl IntoIterator<Item = (String, Vec<u8>)>) {
    let mut jar = zip::ZipWriter::new(File::create(path).unwrap());
    for (name, bytes) in entries {
        jar.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        jar.write_all(&bytes).unwrap();
    }
    jar.finish().unwrap();
}

fn project() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let compiled = fs::read_dir(support::compile(&support::jdks()[0], &[("Main.java", MAIN)])).unwrap();
    let mut classes = Vec::from_iter(
        compiled
            .map(Result::unwrap)
            .map(|file| (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap())),
    );
    // `sipush 0x1234; istore_0` becomes `fstore_0`, which only a verifier minds.
    let unsound = &mut classes.iter_mut().find(|(name, _)| name == "Unsound.class").unwrap().1;
    let store = memchr::memmem::find(unsound, &[0x11, 0x12, 0x34, 0x3B]).unwrap() + 3;
    unsound[store] = 0x43;
    support::write_files(
        folder.path(),
        &[("arguments", "-cp out # comment\n\"-Dp=a b\" Main"), ("out/.keep", ""), ("lib/.keep", "")],
    );
    classes.iter().for_each(|(name, bytes)| fs::write(folder.path().join("out").join(name), bytes).unwrap());
    write_jar(&folder.path().join("lib/app.jar"), classes);
    folder
}

/// What `java` does, and what we do.
fn run_both(home: &Path, folder: &Path, environment: &[(&str, &str)], words: &[&str]) -> [Outcome; 2] {
    let mut classwalk = Command::new(env!("CARGO_BIN_EXE_classwalk"));
    classwalk.args(["trace", "--output", "trace.txt", "--java-home"]).arg(home).arg("--");
    [Command::new(home.join("bin/java")), classwalk].map(|mut command| {
        command.env_clear().env("LC_ALL", "C.UTF-8").envs(environment.iter().copied());
        support::run(command.args(words).current_dir(folder))
    })
}

/// The standard output.
#[track_caller]
fn compare(home: &Path, folder: &Path, words: &[&str]) -> String {
    let [theirs, ours] = run_both(home, folder, &[], words);
    assert_eq!(ours, theirs);
    ours.stdout
}

/// HotSpot also warns of options that are deprecated and of its own failed assertions, and we give notes of our own.
fn shared(outcome: Outcome) -> Outcome {
    let is_shared = |line: &&str| {
        !["Warning: -X", "classwalk:", "*** "].iter().any(|start| line.starts_with(start))
            && !["VM warning", "Picked up"].iter().any(|part| line.contains(part))
    };
    Outcome { stderr: Vec::from_iter(outcome.stderr.lines().filter(is_shared)).join("\n"), ..outcome }
}

#[test]
fn a_broken_manifest_is_refused_as_by_java_and_the_cause_is_named() {
    let project = project();
    let classes = ["Main.class", "Main$Agent.class"]
        .map(|name| (name.to_owned(), fs::read(project.path().join("out").join(name)).unwrap()));
    for (manifest, option, cause) in [
        ("garbage\nMain-Class: Main\n", "-jar", "\"garbage\" lacks the form"),
        ("Main-Class:Main\n", "-jar", "\"Main-Class:Main\" lacks the form"),
        ("Main-Class: Main\n\x1A", "-jar", "\"\\u001a\" lacks the form"),
        ("Main-Class: Main\n\0garbage\n", "-jar", ""),
        ("Main-Class: Main\n\ngarbage\n", "-jar", ""),
        ("Main-Class: Main", "-jar", "has no line break after its last line"),
        ("\u{FEFF}Main-Class: Main\r\n", "-jar", "starts with a byte-order mark"),
        ("Main-Class: Main\nLauncher-Agent-Class: \n", "-jar", ""),
        ("garbage\nPremain-Class: Main$Agent\n", "-javaagent:", "\"garbage\" lacks the form"),
        ("Main-Class: Main\nPremain-Class: \n", "-javaagent:", ""),
        ("Premain-Class: Main$Agent ", "-javaagent:", ""),
        ("Main-Class: Main\nLauncher-Agent-Class: Absent\n", "-jar", ""),
    ] {
        let entries = [("META-INF/MANIFEST.MF".to_owned(), manifest.into())].into_iter().chain(classes.clone());
        write_jar(&project.path().join("x.jar"), entries);
        let words = if option == "-jar" { ["-jar", "x.jar"] } else { ["-javaagent:x.jar", "Main"] };
        for jdk in [&support::jdks()[0], support::newest_jdk()] {
            let [theirs, ours] = run_both(&jdk.home, project.path(), &[], &words);
            assert!(ours.stderr.contains(cause), "{manifest:?}: {}", ours.stderr);
            assert_eq!(shared(ours), shared(theirs), "JDK {}: {manifest:?}", jdk.version);
        }
    }
}

#[test]
fn a_child_gets_only_its_three_streams() {
    let (project, home) = (project(), &support::newest_jdk().home);
    let mut shell = Command::new("sh");
    shell.args(["-c", "exec \"$0\" trace -cp out Main descriptors 7</dev/null", env!("CARGO_BIN_EXE_classwalk")]);
    // The fourth is the listing's own.
    assert_eq!(support::stdout(shell.env("JAVA_HOME", home).current_dir(&project)), "0\n1\n2\n3\n");
}

#[test]
fn a_run_starts_and_ends_as_in_java() {
    let (project, mut differences) = (project(), Vec::new());
    for (jdk, line) in support::jdks().iter().flat_map(|jdk| LINES.trim().lines().map(move |line| (jdk, line))) {
        let (variables, words) = line.split_once(';').unwrap_or(("", line));
        let variables = Vec::from_iter(variables.split_whitespace().filter_map(|pair| pair.split_once('=')));
        let [theirs, ours] =
            run_both(&jdk.home, project.path(), &variables, &Vec::from_iter(words.split_whitespace())).map(shared);
        if ours != theirs {
            differences.push(format!("JDK {}: {}\n  java: {theirs:?}\n  ours: {ours:?}", jdk.version, line.trim()));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn class_loads_are_logged_in_hotspots_words() {
    let project = project();
    for jdk in support::jdks() {
        for option in ["-verbose:class", "-Xlog:class+load"].into_iter().take(if jdk.version == 8 { 1 } else { 2 }) {
            let words = [option, "-Xshare:off", "-cp", "lib/app.jar", "Main", "unload"];
            let [theirs, ours] = run_both(&jdk.home, project.path(), &[], &words).map(|outcome| {
                let lines = outcome.stdout.lines().filter(|line| {
                    ["java.lang.Object ", " Main ", " Main$Plugin "].iter().any(|name| line.contains(name))
                });
                // Without the time and the address.
                let lines = lines.map(|line| line.split_once("s]").map_or(line, |(_, rest)| rest));
                Vec::from_iter(lines.map(|line| line.split_once(" 0x").map_or(line, |(start, _)| start).to_owned()))
            });
            assert_eq!((ours.len(), &ours), (3 + usize::from(option == "-verbose:class"), &theirs));
        }
    }
}

#[test]
fn the_log_may_go_to_a_file_which_keeps_its_forerunner() {
    let project = project();
    if let Some(jdk) = support::jdks().last().filter(|jdk| jdk.version > 8) {
        compare(
            &jdk.home,
            project.path(),
            &["-Xlog:class+load:file=log:level,tags", "-Xshare:off", "-cp", "out", "Main"],
        );
        let [theirs, ours] = ["log.0", "log"].map(|name| fs::read_to_string(project.path().join(name)).unwrap());
        let line = theirs.lines().find(|line| line.contains(" Main source: ")).unwrap();
        assert!(ours.contains(&format!("\n{line}\n")), "{line}");
    }
}

#[test]
fn jdk_8_boots_from_a_path_that_is_given() {
    for jdk in support::jdks().iter().filter(|jdk| jdk.version == 8) {
        let path = format!("-Xbootclasspath:{}:out", jdk.java_home().join("lib/rt.jar").display());
        assert_eq!(compare(&jdk.home, project().path(), &[&path, "Main", "boot", "Main"]), "null\n");
    }
}

#[test]
fn a_runtime_without_javac_will_do() {
    let project = project();
    let can_link = |jdk: &&Jdk| jdk.home.join("jmods").is_dir();
    let image = support::jdks().iter().rfind(can_link).map(|jdk| {
        let (image, compression) = (project.path().join("image"), if jdk.version < 21 { "2" } else { "zip-6" });
        support::stdout(
            Command::new(jdk.tool("jlink"))
                .args(["--add-modules", "java.base", "--compress", compression, "--output"])
                .arg(&image),
        );
        image
    });
    let jre = support::jdks().iter().filter(|jdk| jdk.version == 8).map(|jdk| {
        // A copy, so that no JDK is found above it.
        let copy = project.path().join("jre");
        support::stdout(Command::new("cp").arg("-RL").arg(jdk.java_home()).arg(&copy));
        copy
    });
    for home in jre.chain(image) {
        assert!(!home.join("bin/javac").exists());
        assert_eq!(compare(&home, project.path(), &["-cp", "out", "Main", "unload"]), "unloaded: true\n");
    }
}

#[test]
fn a_class_path_may_have_a_thousand_jars_with_any_names() {
    let project = project();
    let folder = project.path().join("bibliothèque de 工具");
    fs::create_dir(&folder).unwrap();
    let jars = Vec::from_iter((0..1000).map(|index| folder.join(format!("größe {index}.jar"))));
    jars.iter().for_each(|jar| write_jar(jar, [("note.txt".to_owned(), Vec::new())]));
    fs::copy(project.path().join("lib/app.jar"), &jars[999]).unwrap();
    let path = std::env::join_paths(jars).unwrap().into_string().unwrap();
    for jdk in support::jdks() {
        let printed =
            compare(&jdk.home, project.path(), &["-Dfile.encoding=UTF-8", "-classpath", &path, "Main", "load", "Main"]);
        assert!(printed.ends_with("999.jar!/Main.class\n"), "{printed}");
    }
}
