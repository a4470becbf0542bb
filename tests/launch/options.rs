use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use classwalk::classpath::Jdk;
use classwalk::launch::{Environment, Program, Request, prepare_in};
use classwalk::vm::config::{Assertions, Config, Main, Verify};
use tempfile::{TempDir, tempdir};

use crate::support::{compile, environment, jdks, launch, newest_jdk, run, stdout, strings, write_files};
use crate::try_launch;

/// Prints what the launcher and HotSpot made of the command line. The saved properties still have `jdk.module.*`.
const PROBE: &str = r#"
package p;
import java.util.*;
public class Probe {
    public static void main(String[] args) throws Exception {
        for (String s : java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments()) show("vm", s);
        for (String s : args) show("arg", s);
        Map<Object, Object> all = new TreeMap<>(System.getProperties());
        if (Boolean.getBoolean("test.saved")) {
            all.putAll((Map<?, ?>) Class.forName("jdk.internal.misc.VM").getMethod("getSavedProperties").invoke(null));
        }
        for (Map.Entry<Object, Object> e : all.entrySet()) show("property", e.getKey() + "=" + e.getValue());
    }
    static void show(String kind, String text) { System.out.print("\0" + kind + " " + text); }
}"#;

/// A folder with the probe as `classes`, `app.jar` and a module, and files of options. `~` in a line stands for it.
struct Project(TempDir);

impl Project {
    fn new(jdk: &Jdk) -> Project {
        let project = Project(tempdir().unwrap());
        let link = |name, target: PathBuf| std::os::unix::fs::symlink(target, project.0.path().join(name)).unwrap();
        link("classes", compile(jdk, &[("p/Probe.java", PROBE)]));
        if jdk.version > 8 {
            let module = ("module-info.java", "module app { requires java.management; }");
            link("module", compile(jdk, &[("p/Probe.java", PROBE), module]));
        }
        for (jar, flags) in [("~/app.jar p.Probe", "cfe"), ("~/bare.jar", "cfM")] {
            stdout(Command::new(jdk.tool("jar")).args(project.words(&format!("{flags} {jar} -C ~/classes p"))));
        }
        let options = project.expand("# comment\r\n-cp \"~/classes\" -Dtest.a='x\\ty\\\r\n   z'\r\np.Probe @one");
        let empty = ["lib/a.jar", "lib/B.JAR", "lib/c.Jar", "lib/.d.jar", "lib/e.zip", "none/x"].map(|name| (name, ""));
        write_files(project.0.path(), &empty);
        write_files(project.0.path(), &[("options", &options), ("vm-options", "-ea\n'-Dtest.a=b c'")]);
        project
    }

    fn expand(&self, text: &str) -> String {
        text.replace('~', self.0.path().to_str().unwrap())
    }

    /// Split at spaces, where `_` alone is an empty word.
    fn words(&self, line: &str) -> Vec<String> {
        line.split_whitespace().map(|word| if word == "_" { String::new() } else { self.expand(word) }).collect()
    }

    /// We refuse `VARIABLE=value | ... | arguments` if `java` does and in its words, and else read it as it does.
    fn compare(&self, jdk: &Jdk, case: &str) {
        let mut parts: Vec<_> = case.split(" | ").collect();
        let words = self.words(parts.pop().unwrap());
        let variables = parts.iter().map(|part| part.split_once('=').unwrap());
        let variables = variables.map(|(name, value)| (name.to_owned(), self.expand(value))).collect();
        let environment = Environment { variables, ..environment() };
        let java = run(Command::new(jdk.tool("java")).args(&words).env_clear().envs(&environment.variables));
        let context = format!("JDK {}: {case}\n{}", jdk.version, java.stderr);
        match try_launch(jdk, &words.iter().map(String::as_str).collect::<Vec<_>>(), &environment) {
            Err(error) => {
                assert_eq!(java.code, Some(error.exit_code().into()), "{context}{error}");
                for line in
                    error.to_string().lines().filter(|line| !line.starts_with('[') && !line.starts_with("classwalk:"))
                {
                    assert!(java.stdout.lines().chain(java.stderr.lines()).any(|its| its == line), "{context}{error}");
                }
            }
            // Finding the main class is the VM's job.
            Ok(launch) if java.stderr.contains("Could not find or load main class") => {
                assert_eq!(
                    run(&mut crate::support::java_command(&launch)).stderr.lines().last(),
                    java.stderr.lines().last()
                );
            }
            Ok(launch) => {
                assert_eq!(java.code, Some(0), "{context}{}", java.stdout);
                let printed: Vec<_> = java.stdout.split('\0').skip(1).map(str::to_owned).collect();
                assert_eq!(relevant(describe(&launch.config)), relevant(printed), "{context}");
                for warning in java.stderr.lines().filter(|line| !line.contains("-Djdk.module.*")) {
                    assert!(launch.notes.iter().any(|note| note == warning), "{context}{:?}", launch.notes);
                }
            }
        }
    }
}

fn describe(config: &Config) -> Vec<String> {
    let properties: BTreeMap<_, _> = config.properties.iter().cloned().collect();
    (config.vm_arguments.iter().map(|option| format!("vm {option}")))
        .chain(config.arguments.iter().map(|argument| format!("arg {argument}")))
        .chain(properties.iter().map(|(name, value)| format!("property {name}={value}")))
        .collect()
}

/// Without the properties that the VM and the class library set by themselves.
fn relevant(mut lines: Vec<String>) -> Vec<String> {
    let ours = ["test.", "java.class.path=", "sun.java.command=", "sun.java.launcher=", "jdk.module.", "sun.misc."];
    let is_ours = |name: &str| ours.iter().any(|start| name.starts_with(start)) && !name.contains(".main.class=");
    let has_saved = lines.iter().any(|line| line == "property test.saved=true");
    let is_visible = |name: &str| has_saved || !name.starts_with("jdk.module.");
    lines.retain(|line| line.strip_prefix("property ").is_none_or(|name| is_ours(name) && is_visible(name)));
    lines
}

const PROGRAMS: &str = "
    -cp ~/classes p.Probe one _ -two @three
    -classpath ~/lib/*:~/none/*:~/absent/*::~/lib/*.jar:~/classes p/Probe
    -cp wrong --class-path=~/classes p.Probe
    -Djava.class.path=~/classes:~/lib/* -Dsun.java.command=x -Dtest.a=1 -Dtest.a=2=3 -Dtest.b -D p.Probe
    -cp ignored -jar ~/app.jar -jar x
    -jar -Dtest.a=1 ~/app.jar
    -jar ~/absent.jar
    -jar ~/options
    -jar ~/bare.jar
    -jar ~/lib
    -jar
    -cp
    -cp -ea p.Probe
    -p ~/module -m app/p.Probe one
    -cp x --module-path=~/module --module=app/p.Probe -m
    -m
    @~/options two @~/options
    --source 11 -jar ~/app.jar
    --source 11 -p ~/module -m app/p.Probe
    @~/absent
    @@Absent
    --disable-@files @~/options
    Absent.java
    CLASSPATH=~/lib/*:~/classes | p.Probe
    CLASSPATH=wrong | -cp ~/classes p.Probe
    JAVA_TOOL_OPTIONS=-Dtest.a='1 2' -Dtest.b=1 -ea | JDK_JAVA_OPTIONS=-Dtest.b=2 -p x | -Dtest.c=3 -jar ~/app.jar
    _JAVA_OPTIONS=-Dtest.a=2 -Djava.class.path=~/classes | -Dtest.a=1 -cp wrong p.Probe
    JAVA_TOOL_OPTIONS=-noverify | -jar ~/app.jar
    JAVA_TOOL_OPTIONS=-cp x | -jar ~/app.jar
    JAVA_TOOL_OPTIONS=-Dx='open | -jar ~/app.jar
    JDK_JAVA_OPTIONS=-Dx='open | -jar ~/app.jar
    JDK_JAVA_OPTIONS=Main | -jar ~/app.jar
    JDK_JAVA_OPTIONS=-jar x | -jar ~/app.jar";

const OPTIONS: &str = "
    -Xms16m -Xmx1G -Xss1m -Xint -Xnoclassgc -Xverify:all -ea:p... -dsa -Xbootclasspath/a:x
    -mx64m -ss1m -server -noclassgc -verify -Xdiag
    -noverify
    -Xfuture
    -d64
    -nonsense
    -esa:x
    -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xmn8m
    -XX:+Nonsense
    -XX:+IgnoreUnrecognizedVMOptions -XX:+Nonsense -nonsense
    -XX:MaxPermSize=1g
    -XX:+PrintInlining
    -XX:VMOptionsFile=~/vm-options
    -XX:VMOptionsFile=~/absent
    -Xmx1z
    -Xmx0
    -Xmx+64m
    -Xmx0x4000000
    -Xmx99999999999t
    -Xmx1k
    -Xms1g -Xmx64m
    -Xss1k
    -Xss256k
    -Xverify:some
    -Xbootclasspath/p:x
    -Djava.ext.dirs=x
    -Xlog:nonsense
    -Xlog:gc:file=~/gc.log
    --enable-preview
    --illegal-access=deny
    --add-opens -ea
    --add-modules=
    --patch-module x
    --patch-module java.base=x --patch-module java.base=y
    SAVED --add-opens java.base/java.io=ALL-UNNAMED --add-opens=java.base/java.net=ALL-UNNAMED --add-modules java.sql
    SAVED -p x -p ~/module --add-modules app --add-reads app=java.xml --patch-module app=y --upgrade-module-path z
    SAVED --limit-modules java.management --illegal-access=deny -Djdk.module.path=x
    SAVED --enable-native-access ALL-UNNAMED
    SAVED --illegal-native-access=deny --sun-misc-unsafe-memory-access=deny";

fn cases(table: &str) -> impl Iterator<Item = &str> {
    table.trim().lines().map(str::trim)
}

#[test]
fn the_program_is_found_as_java_finds_it() {
    for jdk in jdks() {
        let project = Project::new(jdk);
        cases(PROGRAMS).for_each(|case| project.compare(jdk, case));
    }
}

#[test]
fn options_are_taken_and_refused_as_by_java() {
    let saved = "-Dtest.saved=true --add-exports java.base/jdk.internal.misc=ALL-UNNAMED";
    for jdk in jdks() {
        let project = Project::new(jdk);
        for case in cases(OPTIONS) {
            project.compare(jdk, &format!("{} -cp ~/classes p.Probe", case.replace("SAVED", saved)));
        }
    }
}

#[test]
fn random_argument_files_split_as_in_java() {
    let jdk = newest_jdk();
    let project = Project::new(jdk);
    let mut random = fastrand::Rng::with_seed(7);
    let pieces = ["a", "n", "t", " ", "\t", "\n", "\r\n", "\"", "'", "\\", "#", "@"];
    for _ in 0..12 {
        let text: String = (0..300).map(|_| pieces[random.usize(..pieces.len())]).collect();
        write_files(project.0.path(), &[("random", &format!("p.Probe {text}"))]);
        project.compare(jdk, "-cp ~/classes @~/random");
    }
}

#[test]
fn options_reach_the_configuration() {
    let jdk = newest_jdk();
    let line = "-Xmx64m -Xss2M -Xnoclassgc -noverify -verbose:class -Xbootclasspath/a:a:b -Xbootclasspath/a:c \
                -ea -esa -da:com.acme... -ea:... -da:com.acme.Main Main x";
    let config = launch(jdk, &line.split_whitespace().collect::<Vec<_>>()).config;
    assert_eq!((config.max_heap, config.stack_size), (Some(64 << 20), Some(2 << 20)));
    assert!(config.keep_classes && config.class_log.loads);
    assert_eq!((config.verify, config.main), (Verify::None, Main::Class("Main".into())));
    assert_eq!(config.boot_path.append, ["a", "b", "c"].map(PathBuf::from));
    let (classes, packages) =
        (vec![("com.acme.Main".into(), false)], vec![("com.acme".into(), false), ("".into(), true)]);
    assert_eq!(config.assertions, Assertions { default: true, system: true, classes, packages });

    if jdk.version > 8 {
        for (option, logs) in [("-Xlog:class+load", true), ("-Xlog:class+load=off", false), ("-Xlog:gc", false)] {
            assert_eq!(launch(jdk, &[option, "Main"]).config.class_log.loads, logs, "{option}");
        }
    }
}

#[test]
fn boot_path_options_combine_as_on_jdk_8() {
    let Some(jdk) = jdks().iter().find(|jdk| jdk.version == 8) else { return };
    let library = jdk.java_home().join("lib/rt.jar");
    let line = format!("/p:lost /a:gone :{} /p:a:b /a:c /p:d /a:e", library.display());
    let mut arguments: Vec<_> = line.split(' ').map(|option| format!("-Xbootclasspath{option}")).collect();
    let classes = compile(jdk, &[("p/Probe.java", PROBE)]);
    arguments.extend(strings(&["-cp", classes.to_str().unwrap(), "p.Probe"]));
    let launch = launch(jdk, &arguments.iter().map(String::as_str).collect::<Vec<_>>());
    let boot = launch.config.boot_path.clone();
    let ours = std::env::join_paths([boot.prepend, boot.replace.unwrap(), boot.append].concat()).unwrap();
    let printed = stdout(&mut crate::support::java_command(&launch));
    let real = printed.split('\0').find_map(|line| line.strip_prefix("property sun.boot.class.path="));
    assert_eq!(ours.to_str(), real);
}

#[test]
fn a_line_pasted_from_an_ide_works() {
    for jdk in jdks() {
        let java = jdk.tool("java");
        let agents =
            ["-agentlib:jdwp=transport=dt_socket,server=y", "-javaagent:/opt/IDEA 2026/lib/idea_rt.jar=1:/bin"];
        let program = Program::JavaArgs(strings(&[java.to_str().unwrap(), agents[0], agents[1], "-ea", "Main"]));
        let launch = prepare_in(Request { java_home: None, program, seed: 9 }, &environment()).unwrap();
        assert_eq!((&launch.jdk, launch.config.seed, &*launch.title), (jdk, 9, "Main"));
        assert_eq!(launch.config.vm_arguments, ["-ea"]);
        assert_eq!(launch.notes, agents.map(|agent| format!("Dropped the IDE's agent {agent}")));
    }
    assert_eq!(launch(newest_jdk(), &["java", "Main"]).title, "Main");
}

#[test]
fn what_we_cannot_honour_is_our_failure() {
    for option in ["-agentlib:other", "-agentpath:/x/libprofiler.so", "-Xrunhprof", "-version", "-Xshare:dump"] {
        let error = try_launch(newest_jdk(), &[option, "Main"], &environment()).unwrap_err();
        assert_eq!(error.exit_code(), 2);
        assert!(error.to_string().contains(option), "{error}");
    }
    assert_eq!(try_launch(newest_jdk(), &["-ea"], &environment()).unwrap_err().exit_code(), 1);
}

#[test]
fn checking_an_option_leaves_its_log_alone() {
    let (jdk, folder) = (newest_jdk(), tempdir().unwrap());
    let log = folder.path().join("gc.log");
    fs::write(&log, "precious").unwrap();
    for option in ["-Xloggc:", "-Xlog:gc:"].iter().take(if jdk.version == 8 { 1 } else { 2 }) {
        assert_eq!(launch(jdk, &[&format!("{option}{}", log.display()), "Main"]).notes.len(), 1);
    }
    assert_eq!(fs::read_to_string(log).unwrap(), "precious");
}

#[test]
fn a_class_file_gives_its_class_path_and_sources() {
    let (jdk, folder) = (newest_jdk(), tempdir().unwrap());
    let root = folder.path().canonicalize().unwrap();
    write_files(&root, &[("src/main/java/p/Probe.java", PROBE), ("target/classes/p/Bad.class", "text")]);
    let probe = compile(jdk, &[("p/Probe.java", PROBE)]).join("p/Probe.class");
    let run_file = |file: &Path| try_launch(jdk, &[file.to_str().unwrap(), "x"], &environment());
    let [placed, misplaced] = ["target/classes/p/Probe.class", "Probe.class"].map(|name| root.join(name));
    fs::copy(&probe, &placed).and(fs::copy(&probe, &misplaced)).unwrap();

    let launch = run_file(&placed).unwrap();
    assert!(stdout(&mut crate::support::java_command(&launch)).contains("sun.java.command=p.Probe x"));
    assert!(launch.source_roots.contains(&root.join("src/main/java")));
    assert!(run_file(&misplaced).unwrap_err().to_string().ends_with("ends in p/Probe.class"));
    let error = run_file(&root.join("target/classes/p/Bad.class")).unwrap_err().to_string();
    assert!(error.contains("Bad.class") && error.contains("magic"), "{error}");
}
