//! The text, against that of JDK 25's `javap`.
//!
//! `CLASSWALK_TEST_SCALE=1000` compares every class, and `CLASSWALK_TEST_JARS` names more jars, with colons between.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use classwalk::classpath::Jdk;
use classwalk::explorer::catalog::{Finder, Gatherer};

use crate::library::scaled;
use crate::{files_in, printed, support};

const MODULE: &str = "@Deprecated module a.b { requires transitive java.sql; requires static java.xml; \
    exports shown to java.sql, java.xml; opens shown; \
    uses Runnable; provides Runnable with shown.Everything.Service; }";

fn jdk_25() -> Option<&'static Jdk> {
    let jdk = Some(support::newest_jdk()).filter(|jdk| jdk.version == 25);
    jdk.ok_or_else(|| writeln!(std::io::stderr(), "skipping a comparison with javap: it needs JDK 25")).ok()
}

/// Classes with everything that javac can write, where there is a JDK 25 to compile them.
pub fn subjects() -> Vec<(String, Vec<u8>)> {
    let sources = [("module-info.java", MODULE), ("shown/Everything.java", include_str!("subjects/Everything.java"))];
    let options = ["-parameters", "--module-version", "1.0"];
    jdk_25().map_or_default(|jdk| files_in(&support::compile_with(jdk, &options, &sources)))
}

#[test]
fn the_jdk_s_classes_are_listed_as_javap_lists_them() {
    let Some(jdk) = jdk_25() else { return };
    let mut classes = sample(jdk, "java.base", scaled(250));
    // They have extreme numbers, lone surrogates, flags that mean nothing, and the attributes that jlink adds.
    for name in ["java.lang.Double", "java.lang.CharacterData00", "java.lang.invoke.Invokers$Holder"] {
        classes.extend(sample(jdk, name, 1));
    }
    classes.extend(sample(jdk, "jrt:/java.base/module-info.class", 1));
    for older in support::jdks().iter().filter(|older| older.version < 25) {
        classes.extend(sample(older, "jrt:/", 20));
    }
    compare(jdk, &classes, &["-v", "-p"]);
}

#[test]
fn classes_from_other_compilers_are_listed_as_javap_lists_them() {
    let Some(jdk) = jdk_25() else { return };
    let named = std::env::var("CLASSWALK_TEST_JARS").unwrap_or_default();
    let fetched = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/jars").read_dir();
    let fetched = fetched
        .inspect_err(|_| _ = writeln!(std::io::stderr(), "skipping the jars that `mvn -f tests/inspect/jars` fetches"));
    let fetched = Vec::from_iter(fetched.into_iter().flatten().map(|jar| jar.unwrap().path().display().to_string()));
    let jars = fetched.iter().map(String::as_str).chain(named.split(':').filter(|jar| !jar.is_empty()));
    compare(jdk, &Vec::from_iter(jars.flat_map(|jar| sample(jdk, jar, scaled(80)))), &["-v", "-p"]);
}

#[test]
fn options_select_as_they_do_for_javap() {
    let Some(jdk) = jdk_25() else { return };
    let classes = subjects();
    for options in ["-v -p", "-v -public -constants", "-package", "-c -l -s", "-s -constants -private", "-protected -l"]
    {
        compare(jdk, &classes, &Vec::from_iter(options.split(' ')));
    }
}

#[test]
fn with_no_options_the_text_is_that_of_v_and_p() {
    let text = printed(Path::new("."), &["java.lang.Runnable"]);
    assert_eq!(text, printed(Path::new("."), &["java.lang.Runnable", "-p", "-v"]));
    assert!(text.contains("\n    flags: (0x0401) ACC_PUBLIC, ACC_ABSTRACT\n"), "{text}");
}

fn sample(jdk: &Jdk, target: &str, count: usize) -> Vec<(String, Vec<u8>)> {
    let mut gatherer = Gatherer::new(Arc::new(Finder::new(Some(jdk.home.clone()), Vec::new(), None)));
    gatherer.add(&PathBuf::from(target)).unwrap();
    let mut classes = gatherer.finish().0.classes;
    fastrand::Rng::with_seed(1).shuffle(&mut classes);
    classes.iter().take(count).map(|class| (class.place(), class.read().unwrap().into())).collect()
}

/// Every line must be the same, white space and all, but for the one with the file's date.
fn compare(jdk: &Jdk, classes: &[(String, Vec<u8>)], options: &[&str]) {
    for classes in classes.chunks(4000) {
        let (folder, files) =
            (tempfile::tempdir().unwrap(), Vec::from_iter((0..classes.len()).map(|it| format!("{it}.class"))));
        files.iter().zip(classes).for_each(|(file, (_, bytes))| fs::write(folder.path().join(file), bytes).unwrap());
        let arguments =
            Vec::from_iter(options.iter().copied().chain(["-sysinfo"]).chain(files.iter().map(String::as_str)));
        let mut javap = Command::new(jdk.tool("javap"));
        javap.current_dir(&folder).args(["-J-Dstdout.encoding=UTF-8", "-J-XX:TieredStopAtLevel=1"]).args(&arguments);
        let texts = [printed(folder.path(), &arguments), support::run(&mut javap).stdout].map(|it| format!("\n{it}"));
        let [ours, theirs] = texts.each_ref().map(|text| Vec::from_iter(text.split("\nClassfile ").skip(1)));
        assert_eq!((ours.len(), theirs.len()), (classes.len(), classes.len()));
        for ((name, _), listings) in classes.iter().zip(ours.into_iter().zip(theirs)) {
            let [ours, theirs] = <[&str; 2]>::from(listings).map(|text| text.split('\n').skip(2).chain(["the end"]));
            for (ours, theirs) in ours.zip(theirs) {
                // javap 25 forgets the operands of these.
                let is_cut = [": jsr", ": jsr_w", ": ret", ": ret_w"].iter().any(|it| theirs.ends_with(it));
                assert_eq!(if is_cut { &ours[..theirs.len()] } else { ours }, theirs, "{name}, with {options:?}");
            }
        }
    }
}
