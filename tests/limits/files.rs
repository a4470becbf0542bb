//! Inputs are never lost, and files that change or fill up get a clear message.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use zip::write::{SimpleFileOptions, ZipWriter};

use crate::{assert_ends, capped, capped_after, capped_on, classes, support};

const LATE: &str = r#"public class Main {
    static class Late {}
    public static void main(String[] args) throws Exception {
        System.out.println("waiting");
        System.in.read();
        new Late();
    }
}"#;

/// The class that is needed late lies far into it.
fn write_jar(path: &Path) {
    let mut jar = ZipWriter::new(File::create(path).unwrap());
    let class = |name| (name, fs::read(Path::new(&classes(LATE)).join(name)).unwrap());
    for (name, bytes) in [class("Main.class"), ("../padding", vec![0; 1 << 16]), class("Main$Late.class")] {
        jar.start_file(name, SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored)).unwrap();
        jar.write_all(&bytes).unwrap();
    }
    jar.finish().unwrap();
}

#[test]
fn output_and_dump_never_write_over_an_input() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    support::write_files(folder.path(), &[("Main.java", LATE), ("script", LATE), ("options", "Main"), ("data", "1")]);
    write_jar(&path("library"));
    symlink("Main.java", path("soft")).unwrap();
    fs::hard_link(path("data"), path("hard")).unwrap();
    for (output, arguments) in [
        ("library", "Main"),
        ("soft", "Main"),
        ("options", "@options"),
        ("script", "--source 21 script"),
        ("hard", "Main data"),
        ("data", "-Dsettings=./data Main"),
    ] {
        let before = fs::read(path(output)).unwrap();
        let mut trace = capped_on(LATE, &format!("trace --output {output} {arguments}"));
        assert_ends(trace.current_dir(&folder), 2, "will not write over");
        let mut dump = capped_on(LATE, "debug --batch -x continue -x");
        assert_ends(dump.arg(format!("dump Main {output}")).arg("Main").current_dir(&folder), 1, "File exists");
        assert_eq!(fs::read(path(output)).unwrap(), before);
    }
    let mut trace = capped_on(LATE, "trace --output data Main");
    assert_ends(trace.current_dir(&folder).stdin(File::open(path("data")).unwrap()), 2, "is the standard input");
}

#[test]
fn a_full_disk_is_named() {
    for format in ["text", "jsonl", "perfetto", "dot"] {
        let mut trace = capped_on(LATE, &format!("trace --format {format} --output /dev/full Main"));
        assert_ends(&mut trace, 2, "cannot write to \"/dev/full\": No space left on device");
    }
    let full = || File::create("/dev/full").unwrap();
    assert_ends(capped("inspect -v java.lang.Object").stdout(full()), 2, "No space left on device");
    assert_ends(capped_on(LATE, "debug --batch Main").stdout(full()), 2, "No space left on device");

    let cache = tempfile::tempdir().unwrap();
    let mut trace = capped_after("trap '' XFSZ; ulimit -f 0;", "trace --sample init-order");
    assert_ends(trace.env("XDG_CACHE_HOME", cache.path()), 2, "File too large");
    assert_eq!(cache.path().join("classwalk").read_dir().unwrap().count(), 0);
}

#[test]
fn a_jar_may_be_replaced_during_a_run() {
    let folder = tempfile::tempdir().unwrap();
    let jar = folder.path().join("app.jar");
    for option in ["-cp app.jar", "-Xbootclasspath/a:app.jar"] {
        for is_in_place in [false, true] {
            write_jar(&jar);
            let mut command = capped(&format!("trace {option} Main"));
            command.current_dir(&folder).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
            let mut child = command.spawn().unwrap();
            BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
            if !is_in_place {
                fs::remove_file(&jar).unwrap();
            }
            fs::write(&jar, "short").unwrap();
            let output = child.wait_with_output().unwrap();
            let (code, stderr) = (output.status.code(), String::from_utf8_lossy(&output.stderr));
            let is_explained = stderr.contains("NoClassDefFoundError: Main$Late") || stderr.contains("has changed");
            assert!(
                if is_in_place { matches!(code, Some(1 | 2)) && is_explained } else { code == Some(0) },
                "{stderr}"
            );
        }
    }
}

#[test]
fn the_cache_is_private_and_forgets_what_is_not_used() {
    let home = tempfile::tempdir().unwrap();
    let cache = home.path().join("classwalk");
    let trace = |sample: &str| {
        let mut trace = capped_after("umask 0;", &format!("trace --sample {sample}"));
        assert_ends(trace.env("XDG_CACHE_HOME", home.path()), 0, "");
        Vec::from_iter(cache.read_dir().unwrap().map(|entry| entry.unwrap().path()))
    };
    let [used] = trace("init-order").try_into().unwrap();
    for folder in [&cache, &used] {
        assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    }
    let [unused, unfinished, foreign] = ["0123456789abcdef0123", "unfinished-x", "notes"].map(|name| cache.join(name));
    for folder in [&used, &unused, &unfinished, &foreign] {
        fs::create_dir_all(folder).unwrap();
        File::open(folder).unwrap().set_modified(SystemTime::now() - Duration::from_hours(31 * 24)).unwrap();
    }
    trace("init-order");
    let left = trace("dispatch");
    assert_eq!([used, unused, unfinished, foreign].map(|folder| left.contains(&folder)), [true, false, false, true]);
}

#[test]
fn a_package_cannot_lead_a_source_s_copy_out_of_the_cache() {
    let folder = tempfile::tempdir().unwrap();
    for package in ["../../../../..", "..\\u002f..\\u002f..\\u002f..", &folder.path().display().to_string()] {
        support::write_files(folder.path(), &[("in/Main.java", &format!("package {package}; {LATE}"))]);
        let mut trace = capped("trace in/Main.java");
        assert_ends(trace.current_dir(&folder).env("XDG_CACHE_HOME", folder.path().join("cache")), 1, "error");
        let files = walkdir::WalkDir::new(&folder).into_iter().filter(|entry| entry.as_ref().unwrap().path().is_file());
        assert_eq!(files.count(), 1, "{package}");
    }
}

#[test]
fn a_reader_that_has_gone_is_no_failure() {
    let inspections = ["inspect java.lang.String", "inspect --format json java.lang.String"];
    for words in inspections.into_iter().chain(["debug --batch -x bt Main", "man", "completions bash", "help"]) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let outcome = support::run(capped_on(LATE, words).stdout(writer));
        assert_eq!((outcome.code, &*outcome.stderr), (Some(0), ""), "{words}");
    }
}
