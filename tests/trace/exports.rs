//! The timeline and the picture.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::Command;

use serde_json::Value;

use crate::{support, trace, trace_source};

fn export(mut command: Command) -> String {
    let outcome = support::run(&mut command);
    assert_eq!(outcome.code, Some(0), "{}", outcome.stderr);
    outcome.stderr
}

fn of_sample(options: &[&str]) -> String {
    let mut command = trace();
    command.args(options).args(["--sample", "eleven-steps"]);
    export(command)
}

/// The Trace Event Format asks for these keys, and that the complete events of one thread nest.
#[test]
fn the_timeline_is_in_the_trace_event_format() {
    let events: Vec<Value> = serde_json::from_str(&of_sample(&["--format", "perfetto", "--events", "all"])).unwrap();
    let nanos = |value: &Value| (value.as_f64().unwrap() * 1000.0).round() as u64;
    let (mut spans, mut names) = (BTreeMap::<u64, Vec<_>>::new(), BTreeMap::new());
    for event in &events {
        let (thread, name) = (event["tid"].as_u64().unwrap(), event["name"].as_str().unwrap());
        assert!(event["pid"].is_u64() && event["args"].is_object(), "{event}");
        match event["ph"].as_str().unwrap() {
            "X" => spans.entry(thread).or_default().push((
                nanos(&event["ts"]),
                nanos(&event["ts"]) + nanos(&event["dur"]),
                name,
            )),
            "i" => assert!(event["ts"].is_number() && event["s"] == "t", "{event}"),
            "M" => names.extend((name == "thread_name").then(|| (thread, event["args"]["name"].as_str().unwrap()))),
            other => panic!("phase {other}"),
        }
    }
    let mut paths = Vec::new();
    for (thread, spans) in &mut spans {
        spans.sort();
        let mut open = Vec::<(u64, &str)>::new();
        for &(start, end, name) in spans.iter() {
            open.retain(|&(outer, _)| outer > start);
            assert!(open.iter().all(|&(outer, _)| end <= outer), "{name} sticks out of {open:?}");
            open.push((end, name));
            paths.push(open.iter().fold(names[thread].to_owned(), |path, (_, name)| format!("{path} > {name}")));
        }
    }
    for path in [
        "main > Main.main > init Main$Plain > init Main$Parent > Main$Parent.<clinit>",
        "reader > Main$Reader.run > wait for Main$Slow",
        "main > Main.main > ask app for Main$Egg",
    ] {
        assert!(paths.iter().any(|other| other == path), "no {path} in {paths:#?}");
    }
    let slow = spans[&1].iter().find(|span| span.2 == "init Main$Slow").unwrap();
    assert!(slow.1 - slow.0 >= 100_000_000, "it sleeps for 100 ms");
}

#[test]
fn a_span_that_the_exit_cuts_short_is_still_written() {
    let source = "public class Main { static { System.exit(0); } public static void main(String[] a) {} }";
    let events: Vec<Value> = serde_json::from_str(&export(trace_source(&["--format", "perfetto"], source))).unwrap();
    assert!(events.iter().any(|event| event["name"] == "init Main" && event["args"]["outcome"] == "unfinished"));
}

#[test]
fn the_picture_has_an_arrow_for_each_cause_and_graphviz_draws_it() {
    let picture = of_sample(&["--format", "dot"]);
    let node = |name: &str| {
        picture.lines().find(|line| line.contains(&format!(". {name}\\n"))).unwrap().split_whitespace().next().unwrap()
    };
    for (from, to, label) in [
        ("Main$Plain", "Main$Parent", "superclass"),
        ("Main", "Main$Egg", "getstatic\\nmain:12"),
        ("Main$Hen", "Main$Egg", "cycle: getstatic"),
    ] {
        let arrow = format!("{} -> {} [label=\"{label}", node(from), node(to));
        assert!(picture.contains(&arrow), "no {arrow} in:\n{picture}");
    }
    if Command::new("dot").arg("-V").output().is_err() {
        return writeln!(std::io::stderr(), "skipping the drawing: Graphviz is not installed").unwrap();
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &picture).unwrap();
    let drawn = support::run(Command::new("dot").arg("-Tsvg").arg(file.path()));
    assert!(
        drawn.stderr.is_empty() && drawn.stdout.contains(">erroneous<") && drawn.stdout.contains("&lt;clinit&gt;"),
        "{drawn:?}"
    );
}
