//! Text from the program stays text.

use crate::{capped_on, support};

pub const ESCAPES: &str = r#"import java.io.*;
public class Main extends ClassLoader {
    static final String ESCAPES = "\033]0;title\007\2332J\"\\\r\n\177marker";
    static String text = ESCAPES;
    public static class QQQQQQQQ {
        static String QQQQQQQQ = ESCAPES;
        static { QQQQQQQQ(); }
        static void QQQQQQQQ() { String QQQQQQQQ = ESCAPES; throw new IllegalStateException(QQQQQQQQ); }
    }
    public static void main(String[] args) throws Exception {
        Thread.currentThread().setName(ESCAPES + "\u202e");
        byte[] bytes = new byte[2000];
        int length = Main.class.getResourceAsStream("Main$QQQQQQQQ.class").read(bytes);
        String file = new String(bytes, 0, length, "ISO-8859-1").replace("QQQQQQQQ", "\033c\302\233\"\n\007Q");
        bytes = file.replace("Main.java", "../\033c.txt").getBytes("ISO-8859-1");
        try (OutputStream out = new FileOutputStream(args[0] + "/\033c.class")) { out.write(bytes); }
        Class<?> defined = new Main().defineClass(null, bytes, 0, length);
        for (String name : new String[] {defined.getName(), defined.getName(), ESCAPES}) {
            try { Class.forName(name, true, defined.getClassLoader()); } catch (Throwable expected) {}
        }
        try { System.load("/" + ESCAPES); } catch (UnsatisfiedLinkError expected) {}
    }
}"#;

#[test]
fn no_report_has_a_control_character() {
    let folder = tempfile::tempdir().unwrap();
    let report = |words: &str, commands: &[&str]| {
        let mut command = capped_on(ESCAPES, words);
        command.args(commands.iter().flat_map(|line| ["-x", line]));
        let outcome = support::run(command.args((!words.starts_with("inspect")).then_some("Main")).arg(folder.path()));
        let all = format!("{}{}", outcome.stdout, outcome.stderr);
        assert!(all.contains("u001b") && !all.contains(|c: char| c.is_control() && c != '\n'), "{words}: {all:?}");
        outcome.stdout
    };
    let events = "--events request,load,link,resolve,init,invoke,return,loader,throw,catch,read,write";
    let [text, lines, perfetto, dot] = ["text", "jsonl", "perfetto", "dot"]
        .map(|format| report(&format!("trace {events} --output - --format {format}"), &[]));
    assert!(text.contains("marker\\u202e") && !text.contains("\nmarker"));
    for json in lines.lines().chain([
        &*perfetto,
        &report("check --notes --format json --output -", &[]),
        &report("inspect --format json", &[]),
    ]) {
        serde_json::from_str::<serde_json::Value>(json).unwrap();
    }
    // Each of DOT's strings ends on its own line.
    let quotes = |line: &str| line.replace("\\\\", "").replace("\\\"", "").matches('"').count();
    assert!(dot.lines().all(|line| quotes(line) % 2 == 0), "{dot}");

    report("inspect -v -p", &[]);
    report("check --notes", &[]);
    let commands = "break throw java.lang.IllegalStateException,continue,backtrace,locals,threads,loaders,classes,\
        print Main.text,order,pool Main,event 30,continue";
    report("debug --batch", &Vec::from_iter(commands.split(',')));
}
