use std::path::Path;

use classwalk::launch::{Program, Request, prepare_in, samples};

use crate::support::{environment, jdks, newest_jdk, sample, stdout};

/// What each sample's opening comment promises, as parts of its output in order.
const LESSONS: [(&str, &[&str]); 10] = [
    ("init-order", &["Main.<clinit>\na compile-time constant\nabout to instantiate\nBase.<clinit>\nDerived.<clinit>"]),
    ("eleven-steps", &["Parent", "Plain", "size is 0", "size is 7", "for 42", "ExceptionInInit", "NoClassDefFound"]),
    ("load-link-init", &["Shelter is loaded\nShelter is linked\nShelter.<clinit>\nShelter is initialised"]),
    ("builtin-loaders", &["parent of AppClassLoader", "BitSet was defined by the bootstrap", "by AppClassLoader"]),
    ("delegation", &["parent is asked\n  from the JDK", "from app", "parent searches\n  child searches\n  nobody"]),
    ("find-class", &["findClass Plugin\nloaded", "Plugin.<clinit>\nPlugin.run\nfindClass Plugin$Helper"]),
    ("child-first", &["the class path\n  it is Main's", "the web app\n  it is not Main's"]),
    ("two-versions", &["of version 1", "of version 2", "version 1, call 2\nversion 2, call 1", "class? false"]),
    ("own-string", &["String? true\ndefining ours: Prohibited package name: java.lang"]),
    ("dispatch", &["describe(Dog)\ndescribe(Animal)\nDog.speak\nDog.speak\nDog.speak"]),
];

#[test]
fn each_sample_teaches_its_lesson_on_hotspot() {
    assert!(samples::all().iter().map(|sample| sample.name).eq(LESSONS.map(|(name, _)| name)));
    for jdk in [&jdks()[0], newest_jdk()] {
        for (name, parts) in LESSONS {
            let launch = sample(jdk, name);
            let output = stdout(crate::support::java_command(&launch).current_dir("/"));
            let rest = parts.iter().try_fold(&*output, |rest, part| Some(rest.split_once(part)?.1));
            assert!(rest.is_some(), "{name} on JDK {}:\n{output}", jdk.version);
            assert!(launch.source_roots[0].join("Main.java").is_file());
        }
    }
}

#[test]
fn every_file_is_embedded_and_fits_a_pane() {
    let sources: Vec<_> = samples::all()
        .iter()
        .chain(samples::faults())
        .flat_map(|sample| sample.units)
        .flat_map(|unit| unit.sources)
        .collect();
    let files = walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("samples")).into_iter().flatten();
    let files = files.filter(|file| !file.path().iter().any(|folder| folder == "spring-boot"));
    assert_eq!(files.filter(|file| file.path().extension() == Some("java".as_ref())).count(), sources.len());
    for (path, text) in sources {
        assert!(text.starts_with("// Watch for: "), "{path}");
        assert_eq!(text.lines().find(|line| line.len() >= 72), None);
    }
}

#[test]
fn an_unknown_sample_lists_the_others() {
    let request = Request { java_home: None, program: Program::Sample("nope".to_owned()), seed: 0 };
    let error = prepare_in(request, &environment()).unwrap_err();
    assert!(error.exit_code() == 2 && error.to_string().contains("init-order, eleven-steps"), "{error}");
}
