//! What the trace says of agents. `tests/cases` compares what they do with HotSpot.

use std::fs::{self, File};
use std::io::Write;

use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use crate::support::{Outcome, run};
use crate::{assert_ends, trace_source};

const MAIN: &str = r#"import java.lang.instrument.*;
import java.security.ProtectionDomain;
public class Main {
    static class Idle implements ClassFileTransformer {
        public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
            return bytes;
        }
    }
    static class Editor extends Idle {
        public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
            for (int i = 0; "Main$Edited".equals(name) && i < bytes.length - 1; i++)
                if (bytes[i] == 'x' && bytes[i + 1] == 'x') bytes[i] = 'y';
            return super.transform(loader, name, old, domain, bytes);
        }
    }
    static class Edited { static String text = "xx"; }
    public static void premain(String how, Instrumentation tool) throws Exception {
        tool.addTransformer(new Idle());
        tool.addTransformer(new Editor(), true);
        if ("throw".equals(how)) throw new IllegalStateException("no start");
        try {
            if ("retransform".equals(how)) tool.retransformClasses(String.class);
        } catch (UnsupportedOperationException swallowed) {}
    }
    public static void main(String[] args) { System.out.println(Edited.text); }
}"#;

const MANIFEST: &str = "Premain-Class: Main\nCan-Retransform-Classes: true\n";

/// The jar holds only the manifest: the agent's class is on the class path.
fn agent_jar(manifest: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut jar = zip::ZipWriter::new(File::create(folder.path().join("agent.jar")).unwrap());
    jar.start_file("META-INF/MANIFEST.MF", SimpleFileOptions::default()).unwrap();
    jar.write_all(manifest.as_bytes()).unwrap();
    jar.finish().unwrap();
    folder
}

fn with_agent(manifest: &str, options: &[&str]) -> Outcome {
    let folder = agent_jar(manifest);
    fs::write(folder.path().join("text.jar"), MANIFEST).unwrap();
    run(trace_source(options, MAIN).current_dir(&folder))
}

#[test]
fn a_changed_class_says_by_whom() {
    let text = with_agent(MANIFEST, &["-javaagent:agent.jar"]);
    assert_ends(&text, 0, &["classes/, changed by Main$Editor of the agent agent.jar, because"]);
    assert_eq!(text.stdout, "yx\n");

    let lines = with_agent(MANIFEST, &["--format", "jsonl", "--all", "-javaagent:agent.jar"]).stderr;
    let events = lines.lines().map(|line| line.parse::<Value>().unwrap());
    let changed = Vec::from_iter(events.filter_map(|event| Some(json!([event["class"], event.get("changed_by")?]))));
    assert_eq!(changed, [json!(["Main$Edited", [{"transformer": "Main$Editor", "agent": "agent.jar"}]])]);
}

#[test]
fn retransforming_is_reported_even_if_the_agent_swallows_the_refusal() {
    let outcome = with_agent(MANIFEST, &["-javaagent:agent.jar=retransform"]);
    assert_ends(&outcome, 0, &["retransforming a loaded class is not supported: the run may differ from HotSpot"]);
}

#[test]
fn an_agent_that_cannot_start_ends_the_run_as_on_hotspot() {
    for (manifest, option, code, message) in [
        (MANIFEST, "-javaagent:absent.jar=x", 1, "Error opening zip file or JAR manifest missing : absent.jar\n"),
        (MANIFEST, "-javaagent:text.jar", 1, "Error opening zip file or JAR manifest missing : text.jar\n"),
        (
            "Main-Class: Main\n",
            "-javaagent:agent.jar",
            1,
            "Failed to find Premain-Class manifest attribute in agent.jar",
        ),
        ("Premain-Class: Absent\n", "-javaagent:agent.jar", 134, "java.lang.ClassNotFoundException: Absent"),
        (MANIFEST, "-javaagent:agent.jar=throw", 134, "Caused by: java.lang.IllegalStateException: no start"),
    ] {
        let outcome = with_agent(manifest, &[option]);
        assert_ends(&outcome, code, &[message]);
        assert!(outcome.stdout.starts_with(if code == 1 {
            "Error occurred during initialization of VM\n"
        } else {
            "FATAL ERROR"
        }));
    }
}

#[test]
fn a_main_class_that_an_agent_has_initialised_counts_as_launched() {
    const FAILING: &str = "public class Main {
        public static void premain(String how) {}
        public static void main(String[] args) { System.exit(3); }
    }";
    let (jdk, folder) = (crate::support::newest_jdk(), agent_jar("Premain-Class: Main\n"));
    let mut debug = std::process::Command::new(env!("CARGO_BIN_EXE_classwalk"));
    debug.args(["--batch", "-x", "continue", "-javaagent:agent.jar", "-cp"]);
    debug.arg(crate::support::compile(jdk, &[("Main.java", FAILING)])).arg("Main");
    let outcome = run(debug.env("JAVA_HOME", &jdk.home).current_dir(&folder));
    assert_eq!((outcome.code, outcome.stdout.contains("exit code 3")), (Some(0), true), "{}", outcome.stdout);
}
