//! What can be named as a target.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::{TempDir, tempdir};
use zip::CompressionMethod::Stored;

use crate::{command, files_in, inspect, jar, printed, support, zipped};

const MAIN: &str = "package a; public class Main { static class Inner {} \
    public static void main(String[] args) { System.out.print(\"ran\"); } }";

/// A folder with `classes`, and that one's files.
fn workspace() -> (TempDir, Vec<(String, Vec<u8>)>) {
    let files = files_in(&support::compile(&support::jdks()[0], &[("a/Main.java", MAIN)]));
    let folder = tempdir().unwrap();
    fs::create_dir_all(folder.path().join("classes/a")).unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join("classes").join(name), bytes).unwrap());
    (folder, files)
}

fn main_class(files: &[(String, Vec<u8>)]) -> &[u8] {
    &files.iter().find(|(name, _)| name == "a/Main.class").unwrap().1
}

fn places(folder: &Path, arguments: &[&str]) -> String {
    let text = printed(folder, &[&["-sysinfo"], arguments].concat());
    Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix("Classfile "))).join(" ")
}

#[test]
fn files_folders_and_names_need_no_jdk() {
    let (folder, files) = workspace();
    fs::write(folder.path().join("my é.jar"), jar(&files)).unwrap();
    fs::write(folder.path().join("thin.jar"), jar(&[("META-INF/MANIFEST.MF", "Class-Path: my%20\r\n %C3%A9.jar\r\n")]))
        .unwrap();
    fs::write(folder.path().join("dump.bin"), main_class(&files)).unwrap();
    for (arguments, count) in [
        (&["classes"][..], 2),
        (&["classes/a"], 2),
        (&["classes/a/Main.class"], 1),
        (&["dump.bin"], 1),
        (&["my é.jar"], 2),
        (&["jar:file:my%20%C3%A9.jar!/a/Main.class"], 1),
        (&["-cp", "absent:classes", "a.Main", "a.Main.Inner", "a/Main$Inner"], 3),
        (&["--class-path=thin.jar", "a.Main"], 1),
        (&["-classpath", "*"], 2),
    ] {
        let text = support::stdout(command(folder.path(), arguments).env("JAVA_HOME", "/absent").arg("-public"));
        assert_eq!(text.matches("class a.Main").count(), count, "{arguments:?}");
    }
    assert_eq!(printed(folder.path(), &["classes/a", "--find", "Inner"]), "a.Main$Inner\n");
}

#[test]
fn a_folder_s_classes_go_by_their_own_names() {
    let (folder, files) = workspace();
    let other = fs::read(
        support::compile(&support::jdks()[0], &[("b/Other.java", "package b; class Other {}")]).join("b/Other.class"),
    )
    .unwrap();
    let main = main_class(&files);
    for (path, bytes) in
        [("dump/1.class", main), ("dump/2.class", &other), ("classes/META-INF/versions/9/a/Main.class", main)]
    {
        fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        fs::write(folder.path().join(path), bytes).unwrap();
    }
    assert_eq!(printed(folder.path(), &["dump", "--find", ""]), "a.Main\nb.Other\n");
    assert_eq!(
        printed(folder.path(), &[".", "--duplicates"]),
        "1 class in ./classes, and again in ./dump\n  a.Main  identical\n"
    );
    // A loader would find none of them from here.
    assert_eq!(inspect(folder.path(), &["-cp", "."]).stderr, "classwalk: the class path has no classes\n");
}

#[test]
fn each_jdk_s_classes_are_found_by_name() {
    for jdk in support::jdks() {
        let home = ["--java-home", jdk.home.to_str().unwrap()];
        let text = printed(Path::new("."), &[&home[..], &["java.util.Map.Entry", "java.sql.Date"]].concat());
        assert_eq!(text.matches(&format!("major version: {}\n", jdk.version + 44)).count(), 2);
        if jdk.version > 8 {
            let found =
                |target: &str| printed(Path::new("."), &[&home[..], &[target, "--find", "sql.RowIdLifetime"]].concat());
            assert_eq!(found("java.sql"), "java.sql.RowIdLifetime\n");
            let jmod = jdk.home.join("jmods/java.sql.jmod");
            assert!(!jmod.exists() || found(jmod.to_str().unwrap()) == found("jrt:/java.sql/java"));
        }
    }
}

#[test]
fn a_source_file_is_compiled() {
    let folder = tempdir().unwrap();
    let sources =
        [("Shape.java", "\u{FEFF}class Shape { Other other; class Side {} }\r\n"), ("Other.java", "class Other {}")];
    support::write_files(folder.path(), &[sources[0], sources[1], ("Wrong.java", "class Wrong { int }")]);
    assert_eq!(printed(folder.path(), &["Shape.java", "--find", ""]), "Shape\nShape$Side\n");
    let outcome = inspect(folder.path(), &["Wrong.java"]);
    assert!(outcome.code == Some(2) && outcome.stderr.contains("Wrong.java:1: error"), "{outcome:?}");
}

#[test]
fn archives_within_archives_are_opened() {
    let (folder, files) = workspace();
    let (main, library) = (main_class(&files), jar(&[("a/Main.class", main_class(&files))]));
    let boot = zipped(Stored, &[("BOOT-INF/classes/a/Main.class", main), ("BOOT-INF/lib/b.jar", &library)]);
    fs::write(
        folder.path().join("app.war"),
        jar(&[("WEB-INF/classes/a/Main.class", main), ("WEB-INF/lib/boot.jar", &boot)]),
    )
    .unwrap();
    let inner = "app.war!/WEB-INF/lib/boot.jar";
    let all = [
        "app.war!/WEB-INF/classes/a/Main.class".to_owned(),
        format!("{inner}!/BOOT-INF/classes/a/Main.class"),
        format!("{inner}!/BOOT-INF/lib/b.jar!/a/Main.class"),
    ];
    assert_eq!(places(folder.path(), &["app.war"]), all.join(" "));
    assert_eq!(places(folder.path(), &[inner]), all[1..].join(" "));
    assert_eq!(places(folder.path(), &[&format!("{inner}!/BOOT-INF/classes!/a/")]), all[1]);
    all.iter().for_each(|place| assert_eq!(&places(folder.path(), &[place]), place));
}

#[test]
fn a_multi_release_jar_shows_every_version_or_the_chosen_one() {
    let (folder, files) = workspace();
    let paths = ["a/Main.class", "META-INF/versions/9/a/Main.class", "META-INF/versions/17/a/Main.class"];
    let manifest = [("META-INF/MANIFEST.MF", &b"Multi-Release: true\n"[..])];
    fs::write(
        folder.path().join("m.jar"),
        jar(&[&manifest[..], &paths.map(|path| (path, main_class(&files)))].concat()),
    )
    .unwrap();
    let all = paths.map(|path| format!("m.jar!/{path}"));
    assert_eq!(places(folder.path(), &["m.jar"]), all.join(" "));
    for (release, chosen) in [("8", 0), ("11", 1), ("25", 2)] {
        assert_eq!(places(folder.path(), &["--multi-release", release, "m.jar"]), all[chosen]);
        assert_eq!(places(folder.path(), &["--multi-release", release, "-cp", "m.jar", "a.Main"]), all[chosen]);
    }
    assert_eq!(inspect(folder.path(), &["m.jar", "--duplicates"]).code, Some(1));
}

#[test]
fn odd_jars_open_if_java_opens_them() {
    let (folder, files) = workspace();
    let (main, plain) = (main_class(&files), zipped(Stored, &[("a/Main.class", main_class(&files))]));
    let replaced = |bytes: Vec<u8>, old: &[u8], new: &[u8]| {
        let mut bytes = bytes;
        Vec::from_iter(memchr::memmem::find_iter(&bytes, old))
            .into_iter()
            .for_each(|at| bytes[at..][..new.len()].copy_from_slice(new));
        bytes
    };
    let many =
        Vec::from_iter((0..66_000).map(|it| (it.to_string(), &b""[..])).chain([("a/Main.class".to_owned(), main)]));
    for (oddity, bytes) in [
        ("a script in front", [b"#!/bin/sh\nexec java -jar \"$0\"\n", &plain[..]].concat()),
        ("padding behind", [&plain[..], &[0; 100]].concat()),
        ("zip64", zipped(Stored, &many)),
        ("a wrong checksum", replaced(plain.clone(), &plain[14..18], &[0; 4])),
        ("odd names", jar(&[("../up", main), ("/root", main), ("a\\b", main), ("a/Main.class", main)])),
        ("a class as a folder", replaced(jar(&[("a/Main.classX", main)]), b"classX", b"class/")),
        (
            "a name twice",
            replaced(jar(&[("a/Mail.class", &b"junk"[..]), ("a/Main.class", main)]), b"a/Mail", b"a/Main"),
        ),
        ("no end", plain[..plain.len() - 10].to_vec()),
    ] {
        fs::write(folder.path().join("odd.jar"), bytes).unwrap();
        let mut java = Command::new(support::newest_jdk().tool("java"));
        let runs =
            support::run(java.current_dir(&folder).args(["-Xshare:auto", "-cp", "odd.jar", "a.Main"])).stdout == "ran";
        assert_eq!(runs, oddity != "no end", "{oddity}");
        for arguments in [&["odd.jar"][..], &["-cp", "odd.jar", "a.Main"]] {
            assert_eq!(
                inspect(folder.path(), arguments).stdout.contains("public class a.Main"),
                runs,
                "{oddity}: {arguments:?}"
            );
        }
    }
}

#[test]
fn what_cannot_be_read_is_named_and_the_rest_is_printed() {
    let (folder, files) = workspace();
    let deep = (0..6).fold(jar(&files), |inner, _| jar(&[("in.jar", inner)]));
    let mixed = jar(&[
        ("Big.class", &vec![0; 17 << 20][..]),
        ("bad\x1B[2J.jar", b"junk"),
        ("a/Main.class", main_class(&files)),
    ]);
    for (name, bytes) in
        [("deep.jar", deep), ("mixed.jar", mixed), ("empty.jar", jar(&[("notes", "")])), ("text.jar", b"no".to_vec())]
    {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    for (target, message) in [
        (
            "deep.jar",
            "deep.jar!/in.jar!/in.jar!/in.jar!/in.jar!/in.jar is over the limit of 4 archives around an archive",
        ),
        ("mixed.jar", "cannot read mixed.jar!/Big.class: it is over the limit of 16 MiB for a class"),
        ("mixed.jar", r#""mixed.jar!/bad\u{1b}[2J.jar" is not a jar"#),
        ("mixed.jar!/b", r#"mixed.jar has no entry "b""#),
        ("empty.jar", "empty.jar has no classes"),
        ("text.jar", r#""text.jar" is not a jar"#),
        ("absent.jar", "absent.jar does not exist"),
        ("a.Absent", "a.Absent is not a file, a module of the JDK, or a class in the JDK or on the class path"),
    ] {
        let outcome = inspect(folder.path(), &[target, "classes"]);
        assert!(outcome.stderr.contains(&format!("classwalk: {message}")), "{outcome:?}");
        assert!(outcome.code == Some(2) && outcome.stdout.contains("class a.Main$Inner"), "{outcome:?}");
    }
}
