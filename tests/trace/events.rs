//! The JSON lines, and the filters.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::{Value, json};

use crate::{assert_ends, support, trace_on, trace_source};

const TRIGGERS: &str = r#"import java.lang.invoke.*;
public class Main {
    public static void main(String[] args) throws Throwable {
        new Made();
        int sum = Read.field;
        Written.field = 1;
        Called.method();
        Class.forName("Named");
        Reflected.class.getDeclaredField("field").get(null);
        MethodHandles.lookup().findStatic(Handled.class, "method", MethodType.methodType(void.class)).invokeExact();
        new Child();
        sum += Constant.VALUE;
        Object array = new Element[1];
        sum += Heir.field;
        Class.forName("OnlyLoaded", false, Main.class.getClassLoader());
    }
    static Wide widen() { return new Narrow(); }
}
class Made {}
class Read { static int field; }
class Written { static int field; }
class Called { static void method() {} }
class Named {}
class Reflected { static int field; }
class Handled { static void method() {} }
class Parent {}
interface Defaults { default void method() {} }
interface Plain { Object FIELD = new Object(); }
class Child extends Parent implements Defaults, Plain {}
class Constant { static final int VALUE = 1; static Object other = new Object(); }
class Element {}
class Owner { static int field; }
class Heir extends Owner {}
class OnlyLoaded {}
class Wide {}
class Narrow extends Wide {}
"#;

const KINDS: &str = r#"import java.net.*;
import java.nio.file.*;
public class Main implements Runnable {
    static long count = 41;
    static { count++; }
    public void run() {}
    void fail() { throw new IllegalStateException(); }
    public static void main(String[] args) throws Exception {
        Runnable main = new Main();
        main.run();
        try { ((Main) main).fail(); } catch (IllegalStateException e) {}
        try { Class.forName("Absent"); } catch (ClassNotFoundException e) {}
        isolate();
        System.gc();
    }
    static void isolate() throws Exception {
        byte[] bytes = Files.readAllBytes(Paths.get(Main.class.getResource("Guest.class").toURI()));
        Definer definer = new Definer();
        definer.loadClass("Main");
        definer.define(bytes);
        try { definer.define(bytes); } catch (LinkageError duplicate) {}
        definer.loadClass("Guest");
    }
}
class Definer extends ClassLoader { void define(byte[] bytes) { defineClass("Guest", bytes, 0, bytes.length); } }
class Guest {}
"#;

fn records(mut command: Command) -> Vec<Value> {
    support::stdout(&mut command).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn records_of(options: &[&str], source: &str) -> Vec<Value> {
    records(trace_source(&[&["--format", "jsonl", "--output", "-"], options].concat(), source))
}

fn find<'a>(records: &'a [Value], wanted: &Value) -> Option<&'a Value> {
    records.iter().find(|record| wanted.as_object().unwrap().iter().all(|(key, value)| record.get(key) == Some(value)))
}

fn values<'a>(records: &'a [Value], key: &str) -> BTreeSet<&'a str> {
    records.iter().map(|record| record[key].as_str().unwrap()).collect()
}

#[test]
fn each_trigger_is_named_and_nothing_else_initialises() {
    for jdk in support::jdks() {
        let mut command = trace_on(jdk);
        command.args(["--format=jsonl", "--output=-", "-cp"]).arg(support::compile(jdk, &[("Main.java", TRIGGERS)]));
        command.arg("Main");
        let records = records(command);
        let text = |record: &'_ Value, key| record[key].as_str().unwrap().to_owned();
        let runs = records.iter().filter(|record| record["step"] == 8);
        let runs = Vec::from_iter(runs.map(|record| format!("{}: {}", text(record, "class"), text(record, "cause"))));
        let expected = [
            "Main: main class",
            "Made: new at Main.main line 4",
            "Read: getstatic at Main.main line 5",
            "Written: putstatic at Main.main line 6",
            "Called: invokestatic at Main.main line 7",
            "Named: Class.forName at Main.main line 8",
            "Reflected: Field.get at Main.main line 9",
            "Handled: method handle at Main.main line 10",
            "Parent: superclass of Child",
            "Defaults: superinterface of Child with default methods",
            "Child: new at Main.main line 11",
            "Owner: getstatic at Main.main line 14",
        ];
        assert_eq!(runs, expected, "JDK {}", jdk.version);
        for (class, cause) in [
            ("Narrow", Some("needed to verify Main.widen")),
            ("Plain", Some("superinterface of Child")),
            ("Element", Some("anewarray at Main.main line 13")),
            ("Heir", Some("getstatic at Main.main line 14")),
            ("OnlyLoaded", Some("Class.forName at Main.main line 15")),
            ("Constant", None),
        ] {
            let load = find(&records, &json!({"event": "load", "class": class}));
            assert_eq!(load.and_then(|load| load["cause"].as_str()), cause, "{class} on JDK {}", jdk.version);
        }
    }
}

#[test]
fn every_kind_has_its_keys() {
    let records = records_of(&["--events", "all"], KINDS);
    let folder = format!("file:{}/", support::compile(support::newest_jdk(), &[("Main.java", KINDS)]).display());
    let definer = &find(&records, &json!({"event": "loader"})).unwrap()["loader"];
    assert!(definer.as_str().unwrap().starts_with("Definer#"));
    let searched = |found| json!([{"location": folder, "found": found}]);
    for wanted in [
        json!({"event": "request", "class": "Main", "loader": "app", "asked_by": null, "cause": "main class"}),
        json!({"event": "request", "class": "Main", "loader": "app", "outcome": "defined", "places": searched(true)}),
        json!({"event": "request", "class": "Absent", "outcome": "not found", "places": searched(false)}),
        json!({"event": "request", "class": "Main", "loader": "app", "asked_by": definer, "outcome": "cached"}),
        json!({"event": "request", "class": "Main", "loader": definer, "outcome": "delegated"}),
        json!({"event": "load", "class": "Main", "source": folder, "initiator": "app", "thread": "main"}),
        json!({"event": "load", "class": "Guest", "loader": definer, "refused": true}),
        json!({"event": "link", "class": "Main", "phase": "verify"}),
        json!({"event": "link", "class": "Main", "phase": "prepare"}),
        json!({"event": "link", "class": "Main", "phase": "tables"}),
        json!({"event": "resolve", "class": "Main", "target": "Main.count"}),
        json!({"event": "init", "class": "Main", "step": 9}),
        json!({"event": "read", "class": "Main", "field": "count", "value": "41"}),
        json!({"event": "write", "class": "Main", "field": "count", "value": "42", "site": "Main.<clinit> line 5"}),
        json!({"event": "invoke", "method": "main", "descriptor": "([Ljava/lang/String;)V", "opcode": null}),
        json!({"event": "invoke", "method": "isolate", "opcode": "invokestatic", "dispatch": "direct"}),
        json!({"event": "invoke", "method": "run", "dispatch": "itable slot 0 of java.lang.Runnable"}),
        json!({"event": "return", "method": "run", "opcode": "invokeinterface", "abrupt": false}),
        json!({"event": "return", "method": "fail", "opcode": "invokevirtual", "abrupt": true}),
        json!({"event": "throw", "exception": "java.lang.IllegalStateException", "site": "Main.fail line 7"}),
        json!({"event": "catch", "exception": "java.lang.IllegalStateException", "site": "Main.main line 11"}),
        json!({"event": "loader", "class": "Definer", "parent": "app", "cause": "new at Main.isolate line 18"}),
        json!({"event": "unload", "class": "Guest", "loader": definer, "parent": "app"}),
    ] {
        assert!(find(&records, &wanted).is_some(), "no {wanted}");
    }
    assert!(find(&records, &json!({"event": "resolve"})).unwrap()["index"].is_u64());
    for key in ["seq", "tick"] {
        assert!(records.iter().map(|record| record[key].as_u64().unwrap()).is_sorted(), "{key}");
    }
}

#[test]
fn filters_choose_among_the_same_events() {
    let everything = records_of(&["--all", "--events", "request,load,link,init,loader,unload"], TRIGGERS);
    assert!(everything.iter().zip(1u64..).all(|(record, seq)| record["seq"] == seq));

    let is_same = |record: &Value| {
        let twin = &everything[record["seq"].as_u64().unwrap() as usize - 1];
        ["event", "class", "loader", "tick"].iter().all(|&key| record[key] == twin[key])
    };
    let usual = records_of(&[], TRIGGERS);
    assert_eq!(values(&usual, "event"), ["init", "link", "load"].into());
    assert_eq!(values(&usual, "loader"), ["app"].into());
    assert!(usual.iter().all(is_same));

    let chosen = records_of(&["--class", "Re*", "--class=Made,java.lang.Object", "--events", "load"], TRIGGERS);
    assert_eq!(values(&chosen, "class"), ["Made", "Read", "Reflected"].into());
    let of_jdk = records_of(&["--all", "--class", "java.lang.Obj?ct"], TRIGGERS);
    assert_eq!(values(&of_jdk, "class"), ["java.lang.Object"].into());
    assert_ends(&support::run(&mut trace_source(&["--class", "java.*"], TRIGGERS)), 0, &["no event matched", "--all"]);
}

#[test]
fn a_request_and_its_answer_are_shown_together_by_whose_package_it_is() {
    let main = "public class Main {
        public static void main(String[] args) { new javax.acme.Own(); new java.util.BitSet(); }
    }";
    let sources = [("Main.java", main), ("javax/acme/Own.java", "package javax.acme; public class Own {}")];
    for jdk in support::jdks() {
        let mut command = trace_on(jdk);
        command.args(["--format=jsonl", "--output=-", "--events=request,loader", "-cp"]);
        command.arg(support::compile(jdk, &sources)).arg("Main");
        let records = records(command);
        assert_eq!(values(&records, "class"), ["Main", "javax.acme.Own"].into(), "JDK {}", jdk.version);
        assert_eq!(records.iter().filter(|record| record.get("outcome").is_some()).count() * 2, records.len());
    }
}
