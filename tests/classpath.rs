mod support;

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;

use classwalk::classfile::ClassFile;
use classwalk::classpath::{Container, JImage, Jar, Jdk, MAX_ENTRY_SIZE};
use support::{jdks, run, stdout, write_files};
use tempfile::tempdir;

fn modular_jdks() -> impl DoubleEndedIterator<Item = &'static Jdk> {
    jdks().iter().filter(|jdk| jdk.version > 8)
}

fn image_of(home: &Path) -> JImage {
    JImage::open(&home.join("lib/modules")).unwrap()
}

fn write_jar(path: &Path, entries: &[(&str, &[u8])]) {
    let mut jar = zip::ZipWriter::new(File::create(path).unwrap());
    for (name, content) in entries {
        jar.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        jar.write_all(content).unwrap();
    }
    jar.finish().unwrap();
}

#[test]
fn version_and_home_are_what_java_says() {
    for jdk in jdks() {
        let settings = run(Command::new(jdk.tool("java")).args(["-XshowSettings:properties", "-version"])).stderr;
        let version = if jdk.version == 8 { "1.8".to_owned() } else { jdk.version.to_string() };
        assert!(settings.contains(&format!("java.specification.version = {version}\n")), "{settings}");
        assert!(settings.contains(&format!("java.home = {}\n", jdk.java_home().display())), "{settings}");
        assert_eq!(&Jdk::at(jdk.java_home()).unwrap(), jdk);

        let folder = tempdir().unwrap();
        std::os::unix::fs::symlink(jdk.tool("java"), folder.path().join("java")).unwrap();
        assert_eq!(&Jdk::of_launcher(&folder.path().join("java")).unwrap(), jdk);
    }
}

#[test]
fn what_is_no_supported_jdk_is_named() {
    let folder = tempdir().unwrap();
    let error = || Jdk::locate(Some(folder.path())).unwrap_err().to_string();
    assert!(error().starts_with(&format!("--java-home: {:?} is not a JDK", folder.path())), "{}", error());
    fs::create_dir(folder.path().join("lib")).unwrap();
    for (major, version) in [(51, "JDK 7,"), (70, "JDK 26,")] {
        let object = [0xCA, 0xFE, 0xBA, 0xBE, 0, 0, 0, major];
        write_jar(&folder.path().join("lib/rt.jar"), &[("java/lang/Object.class", &object)]);
        assert!(error().contains(version), "{}", error());
    }
}

#[test]
fn an_image_has_what_the_jimage_tool_lists() {
    for jdk in modular_jdks() {
        let listing = stdout(Command::new(jdk.tool("jimage")).arg("list").arg(jdk.home.join("lib/modules")));
        let (mut expected, mut module) = (Vec::new(), "");
        for line in listing.lines() {
            module = line.strip_prefix("Module: ").unwrap_or(module);
            expected.extend(line.strip_prefix("    ").map(|path| (module, path.to_owned())));
        }
        let image = image_of(&jdk.home);
        let mut entries: Vec<_> = image.entries().collect();
        entries.sort();
        expected.sort();
        assert!(entries == expected, "JDK {}: {} for {}", jdk.version, entries.len(), expected.len());
        for (module, path) in entries {
            let bytes = image.resource(module, &path).unwrap().unwrap();
            if let (Some(name), "java.base") = (path.strip_suffix(".class"), module) {
                assert_eq!(ClassFile::parse(bytes).unwrap().name().unwrap(), name);
            }
            assert_eq!(image.resource(module, &format!("{path}x")).unwrap(), None);
            assert_eq!(image.resource("absent", &path).unwrap(), None);
        }
    }
}

#[test]
fn compressed_images_read_like_plain_ones() {
    let Some(jdk) = modular_jdks().next_back() else { return };
    let plain = image_of(&jdk.home);
    for level in ["1", "2"] {
        let folder = tempdir().unwrap();
        let home = folder.path().join("image");
        let compress = format!("--compress={level}:filter=**/java/util/concurrent/**");
        let options = ["-J-XX:TieredStopAtLevel=1", "--add-modules=java.base", &compress, "--output"];
        let jlink = run(Command::new(jdk.tool("jlink")).args(options).arg(&home));
        if jlink.code != Some(0) && !jdk.home.join("jmods").exists() {
            return writeln!(std::io::stderr(), "skipping compressed images: JDK {} has no jmods", jdk.version)
                .unwrap();
        }
        assert_eq!(Jdk::at(&home).unwrap().version, jdk.version, "{jlink:?}");
        let image = image_of(&home);
        let mapping = image.bytes();
        let mut expanded = 0;
        for (module, path) in image.entries().filter(|(_, path)| path.starts_with("java/util/concurrent/")) {
            let bytes = image.resource(module, &path).unwrap().unwrap();
            expanded += usize::from(!mapping.as_ptr_range().contains(&bytes.as_ptr()));
            assert!(Some(bytes) == plain.resource(module, &path).unwrap(), "level {level}: {path}");
        }
        assert!(expanded > 200, "level {level} compressed only {expanded} classes");
    }
}

#[test]
fn a_damaged_image_gives_errors() {
    let Some(jdk) = modular_jdks().next() else { return };
    let plain = image_of(&jdk.home);
    let names: Vec<_> = plain.entries().take(2000).collect();
    let folder = tempdir().unwrap();
    let path = folder.path().join("modules");
    for length in [0, 27, 28, 100_000] {
        fs::write(&path, &plain.bytes()[..length]).unwrap();
        assert!(JImage::open(&path).unwrap_err().to_string().ends_with("it is cut short"));
    }
    let mut random = fastrand::Rng::with_seed(1);
    let mut bytes = plain.bytes()[..4 << 20].to_vec();
    for _ in 0..4 {
        for _ in 0..50_000 {
            bytes[random.usize(28..4 << 20)] = random.u8(..);
        }
        fs::write(&path, &bytes).unwrap();
        let image = JImage::open(&path).unwrap();
        assert!(image.entries().count() < plain.entries().count());
        assert!(names.iter().filter(|(module, path)| image.resource(module, path).is_err()).count() > 0);
    }
}

#[test]
fn a_folder_and_its_jar_read_alike() {
    let folder = tempdir().unwrap();
    let (classes, jar) = (folder.path().join("classes"), folder.path().join("a b.jar"));
    let long = "long ".repeat(10_000);
    let files = [("a/b/C.class", long.as_str()), ("empty", "")];
    write_files(&classes, &files);
    write_files(folder.path(), &[("outside", "secret")]);
    stdout(Command::new(jdks()[0].tool("jar")).arg("cf").arg(&jar).arg("-C").arg(&classes).arg("."));
    let outside = folder.path().join("outside");
    for path in [&classes, &jar] {
        let container = Container::open(path).unwrap();
        for (name, content) in files {
            assert_eq!(container.read(name).unwrap().unwrap(), content);
        }
        for absent in ["", "a", "a/", "empty/x", "nul\0", "../outside", outside.to_str().unwrap(), &long] {
            assert_eq!(container.read(absent).unwrap(), None, "{absent} in {path:?}");
        }
    }
}

#[test]
fn bad_jars_and_entries_are_named() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("bad.jar");
    assert!(Container::open(&path).unwrap_err().to_string().starts_with(&format!("cannot read {path:?}")));
    fs::write(&path, "no zip").unwrap();
    assert!(Container::open(&path).unwrap_err().to_string().starts_with(&format!("{path:?} is not a jar")));

    write_jar(&path, &[("Big.class", &[0; 100_000])]);
    let jar = fs::read(&path).unwrap();
    let size_field = jar.windows(4).rposition(|window| window == b"PK\x01\x02").unwrap() + 24;
    for size in [10, MAX_ENTRY_SIZE as u32 + 1] {
        let mut lying = jar.clone();
        lying[size_field..][..4].copy_from_slice(&size.to_le_bytes());
        fs::write(&path, lying).unwrap();
        let error = Container::open(&path).unwrap().read("Big.class").unwrap_err().to_string();
        assert!(error.starts_with(&format!("cannot read \"Big.class\" in {path:?}")), "{error}");
        assert_eq!(error.contains("limit of 256 MiB"), size != 10, "{error}");
    }
}

/// The values are those that `java.util.jar.Manifest` and `java -javaagent` give.
#[test]
fn a_manifest_reads_as_in_the_jdk() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("app.jar");
    for (manifest, for_java, for_an_agent) in [
        (&b"A: 1\rKey: old\r  Mac\r"[..], Some("old Mac"), Some("old Mac")),
        (b"KEY: caf\xC3\r\n \xA9\r\n", Some("café"), Some("café")),
        (b"Key: first\nKey: last\n", Some("last"), Some("first")),
        (b"Key: unended", None, Some("unended")),
        (b"Keys: 1\r\n\r\nKey: of an entry\r\n", None, None),
    ] {
        write_jar(&path, &[("META-INF/MANIFEST.MF", manifest)]);
        let jar = Jar::open(&path).unwrap();
        assert_eq!(
            [jar.manifest_value("Key"), jar.headers().unwrap().value("Key")].each_ref().map(Option::as_deref),
            [for_java, for_an_agent]
        );
    }
}

#[test]
fn to_java_code_a_manifest_s_name_may_be_in_any_case() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("app.jar");
    write_jar(&path, &[("meta-inf/Manifest.mf", b"Class-Path: lib.jar\n")]);
    assert_eq!(Jar::open(&path).unwrap().manifest_value("Class-Path").as_deref(), Some("lib.jar"));
}

#[test]
fn a_jar_that_is_written_over_says_so() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("app.jar");
    write_jar(&path, &[("A.class", b"old")]);
    let jar = Container::open(&path).unwrap();
    fs::write(&path, "").unwrap();
    assert!(jar.read("A.class").unwrap_err().to_string().ends_with("the archive has changed since it was opened"));
}
