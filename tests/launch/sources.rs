use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use classwalk::classpath::Jdk;
use classwalk::launch::Environment;
use tempfile::tempdir;

use crate::support::{compile, environment, jdks, launch, newest_jdk, stdout, write_files};
use crate::try_launch;

fn printing(class: &str, expression: &str) -> String {
    format!("{class} {{ public static void main(String[] a) throws Exception {{ System.out.print({expression}); }} }}")
}

fn output_of(jdk: &Jdk, options: &[&str], file: &Path) -> String {
    let launch = launch(jdk, &[options, &[file.to_str().unwrap()]].concat());
    stdout(crate::support::java_command(&launch).env("LC_ALL", "C.UTF-8"))
}

fn count_files(folder: &Path) -> usize {
    walkdir::WalkDir::new(folder).into_iter().count()
}

#[test]
fn a_file_as_users_save_it_runs_with_its_neighbours() {
    let folder = tempdir().unwrap();
    let root = folder.path().join("mes sources é");
    let class = printing(
        "@SuppressWarnings({\"class Decoy {\"}) public class Größe",
        "\"é\" + '\"' + Near.X + Far.X + Class.forName(\"a.b.Late\").getSimpleName() + \"a.b.Broken\".length() \
         + new Error().getStackTrace()[0] + \"Größe.java\"",
    );
    let main = format!("\u{FEFF}// class Wrong\r\npackage a /* . */ .b;\r\nimport c.*;\r\n{class}\r\n");
    let files = [
        ("a/b/Other.java", &*main),
        ("a/b/Near.java", "\u{FEFF}package a.b; class Near { static int X = d.Deep.X; }"),
        ("a/b/Late.java", "package a.b; class Late {}"),
        ("a/b/Broken.java", "not Java"),
        ("c/Far.java", "package c; public class Far { public static int X = 2; }"),
        ("d/Deep.java", "package d; public class Deep { public static int X = 1; }"),
    ];
    write_files(&root, &files);
    let before = count_files(&root);
    for jdk in [&jdks()[0], newest_jdk()] {
        let output = output_of(jdk, &[], &root.join("a/b/Other.java"));
        assert_eq!(output, "é\"12Late10a.b.Größe.main(Other.java:4)Größe.java");
    }
    assert_eq!(count_files(&root), before);
}

#[test]
fn the_main_class_is_the_one_that_java_picks() {
    let (jdk, folder) = (newest_jdk(), tempdir().unwrap());
    let (first, named) = (printing("class First", "1"), printing("class App", "2"));
    let preview = ["--enable-preview", "--source", "25"];
    let cases: [(u32, &[&str], &str, String); 6] = [
        (11, &[], "App.java", format!("{first} {named}")),
        (11, &[], "App.java", format!("class Heir extends First {{}} {first} {named}")),
        (11, &["--source", "11"], "script", format!("#!/usr/bin/java --source 11\n{first}")),
        (25, &[], "App.java", format!("interface Helper {{}} {first} {named}")),
        (25, &[], "App.java", "public record P(int x) {} void main() { IO.print(new P(3)); }".to_owned()),
        (25, &preview, "App.java", "void main() { IO.print(300 instanceof byte); }".to_owned()),
    ];
    for (_, options, name, text) in cases.into_iter().filter(|case| jdk.version >= case.0) {
        write_files(folder.path(), &[(name, &text)]);
        let file = folder.path().join(name);
        let java = stdout(Command::new(jdk.tool("java")).arg("-XX:TieredStopAtLevel=1").args(options).arg(&file));
        assert_eq!(output_of(jdk, options, &file), java, "{text}");
    }
}

#[test]
fn a_changed_neighbour_or_library_is_compiled_again() {
    let (jdk, folder) = (newest_jdk(), tempdir().unwrap());
    let main = printing("class App", "Near.X + \" \" + lib.Api.X");
    for (near, library) in [(1, 1), (2, 1), (2, 2)] {
        let source = format!("class Near {{ static final int X = {near}; }}");
        write_files(folder.path(), &[("App.java", &main), ("Near.java", &source)]);
        let base = format!("package base; public class Base {{ public static final int X = {library}; }}");
        let api = "package lib; public class Api extends base.Base {}";
        let classes = compile(jdk, &[("base/Base.java", &base), ("lib/Api.java", api)]);
        let output = output_of(jdk, &["-cp", classes.to_str().unwrap()], &folder.path().join("App.java"));
        assert_eq!(output, format!("{near} {library}"));
    }
}

#[test]
fn faults_in_sources_name_the_users_file() {
    let (jdk, folder) = (newest_jdk(), tempdir().unwrap());
    let [file, near] = ["Bad.java", "Near.java"].map(|name| folder.path().join(name));
    fs::write(&near, b"class Near {} // caf\xE9").unwrap();
    let cases: [(&[u8], String); 4] = [
        (b"public class Other {\n int x = \"\x1B[2J\"; }", format!("{}:2: error: incompatible types", file.display())),
        (b"\xFF\xFEc\0", format!("{}: it is not UTF-8", file.display())),
        (b"class Bad extends Near {}", format!("{}: it is not UTF-8", near.display())),
        (b"", format!("no class declared in {}", file.display())),
    ];
    for (content, expected) in cases {
        fs::write(&file, content).unwrap();
        let error = try_launch(jdk, &[file.to_str().unwrap()], &environment()).unwrap_err();
        assert!(error.to_string().contains(&expected) && !error.to_string().contains('\x1B'), "{error}");
        assert_eq!(error.exit_code(), 1);
    }
}

#[test]
fn the_cache_is_shared_repaired_and_needs_no_javac() {
    let (real, folder) = (newest_jdk(), tempdir().unwrap());
    let [home, cache] = ["jdk", "cache"].map(|name| folder.path().join(name));
    fs::create_dir_all(home.join("bin")).unwrap();
    symlink(real.java_home().join("lib"), home.join("lib")).unwrap();
    symlink(real.tool("javac"), home.join("bin/javac")).unwrap();
    let jdk = Jdk::at(&home).unwrap();
    let text = printing("class App", "1");
    write_files(folder.path(), &[("one/App.java", &text), ("two/App.java", &text), ("New.java", "class New {}")]);
    let environment = Environment { cache: Some(cache.clone()), ..Environment::default() };
    let prepare = |name: &str| try_launch(&jdk, &[folder.path().join(name).to_str().unwrap()], &environment);

    std::thread::scope(|scope| {
        for name in ["one/App.java", "two/App.java"] {
            scope.spawn(|| prepare(name).unwrap());
        }
    });
    let builds: Vec<_> = cache.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    let [build] = &builds[..] else { panic!("{builds:?}") };
    assert_eq!(cache.metadata().unwrap().permissions().mode() & 0o077, 0);

    for file in walkdir::WalkDir::new(build).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        fs::remove_file(file.path()).unwrap();
    }
    prepare("one/App.java").unwrap();
    assert!(build.join("classes/App.class").is_file());

    fs::remove_file(home.join("bin/javac")).unwrap();
    let launch = prepare("two/App.java").unwrap();
    assert_eq!(fs::read_to_string(launch.source_roots[0].join("App.java")).unwrap(), text);
    let error = prepare("New.java").unwrap_err();
    assert!(error.exit_code() == 2 && error.to_string().contains("needs a full JDK"), "{error}");
    assert_eq!(cache.read_dir().unwrap().count(), 1);
}
