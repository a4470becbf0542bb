//! What is read before a VM starts: a jar, a manifest, an argument file, a variable of options and a source file.

#![no_main]

use std::io::{Cursor, Write};
use std::path::Path;
use std::sync::LazyLock;

use classwalk::classpath::Jar;
use classwalk::launch::{self, Environment, Program, Request};
use classwalk_fuzz::assert_is_text;
use tempfile::TempDir;
use zip::write::{SimpleFileOptions, ZipWriter};

#[allow(dead_code)]
#[path = "../../src/launch/source/outline.rs"]
mod outline;

/// It is also a JDK without a launcher, so that no input starts a process.
static FOLDER: LazyLock<TempDir> = LazyLock::new(|| {
    let folder = TempDir::new().unwrap();
    std::os::unix::fs::symlink(classwalk_fuzz::jdk().home.join("lib"), folder.path().join("lib")).unwrap();
    folder
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"PK") {
        read_jar(bytes);
    } else if bytes.starts_with(b"Manifest") {
        let mut jar = ZipWriter::new(Cursor::new(Vec::new()));
        let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        jar.start_file("META-INF/MANIFEST.MF", stored).unwrap();
        jar.write_all(bytes).unwrap();
        let jar = saved(jar.finish().unwrap().get_ref());
        prepare(&[&format!("-javaagent:{jar}"), "-jar", &jar], Environment::default());
    } else if bytes.starts_with(b"-") {
        prepare(&[&format!("@{}", saved(bytes))], Environment::default());
        for name in ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"] {
            let variables = [(name.to_owned(), String::from_utf8_lossy(bytes).into_owned())].into();
            prepare(&["Main"], Environment { variables, cache: None });
        }
    } else {
        outline::Outline::of(&String::from_utf8_lossy(bytes));
    }
});

fn read_jar(bytes: &[u8]) {
    let Ok(jar) = Jar::new(bytes.to_vec().into(), Path::new("")) else { return };
    jar.manifest_value("Class-Path");
    jar.headers();
    for (index, name) in jar.names().enumerate() {
        jar.find(&String::from_utf8_lossy(name));
        let _ = jar.read(index);
        let _ = jar.inner(index, Path::new(""));
    }
}

fn saved(bytes: &[u8]) -> String {
    let path = FOLDER.path().join("input");
    std::fs::write(&path, bytes).unwrap();
    path.display().to_string()
}

fn prepare(arguments: &[&str], environment: Environment) {
    let program = Program::JavaArgs(arguments.iter().map(|&word| word.to_owned()).collect());
    match launch::prepare_in(Request { java_home: Some(FOLDER.path().to_owned()), program, seed: 0 }, &environment) {
        Ok(launch) => launch.notes.iter().chain([&launch.title]).for_each(assert_is_text),
        Err(error) => assert_is_text(error),
    }
}
