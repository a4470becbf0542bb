//! A Java program to compare, and how it is built. `tests/cases/README.md` has the format.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use regex::bytes::Regex;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::support;

/// By relative path.
type Files = BTreeMap<String, Vec<u8>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    #[serde(skip)]
    pub name: String,
    #[allow(dead_code)]
    about: String,
    pub release: u32,
    pub until: Option<u32>,
    pub args: Vec<String>,
    units: Vec<Unit>,
    /// The Debian packages of a real application.
    needs: Option<Vec<String>>,
    /// Per class, steps of initialisation that must be taken in this order.
    #[serde(default)]
    pub steps: BTreeMap<String, Vec<u64>>,
    /// Whether HotSpot's own order of events varies.
    #[serde(default)]
    pub unordered: bool,
    #[serde(skip)]
    built: OnceLock<PathBuf>,
}

#[derive(Deserialize)]
struct Unit {
    name: String,
    #[serde(default)]
    classpath: Vec<String>,
    #[serde(skip)]
    files: Files,
}

pub fn all() -> Vec<Case> {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let folders = fs::read_dir(tests.join("cases")).unwrap().map(|entry| entry.unwrap().path());
    let mut cases = Vec::from_iter(
        folders.filter(|folder| folder.join("case.toml").exists()).map(|folder| Case::in_folder(&folder)),
    );
    cases.extend(support::java_files(&tests.join("programs")).into_iter().map(Case::of_program));
    let shared = support::java_files(&tests.join("cases/shared"));
    cases.iter_mut().flat_map(|case| &mut case.units).for_each(|unit| unit.add_those_used(&shared));
    cases.sort_by(|one, other| one.name.cmp(&other.name));
    cases
}

fn files_in(folder: &Path) -> Files {
    let files = WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
    files
        .map(|path| (path.strip_prefix(folder).unwrap().to_str().unwrap().to_owned(), fs::read(&path).unwrap()))
        .collect()
}

impl Case {
    pub fn in_folder(folder: &Path) -> Case {
        let mut case: Case = toml::from_str(&fs::read_to_string(folder.join("case.toml")).unwrap()).unwrap();
        case.name = folder.file_name().unwrap().to_str().unwrap().to_owned();
        case.units.iter_mut().for_each(|unit| unit.files = files_in(&folder.join("src").join(&unit.name)));
        case
    }

    fn of_program((name, source): (String, String)) -> Case {
        let release =
            source.lines().next().and_then(|line| line.strip_prefix("// release ")?.parse().ok()).unwrap_or(8);
        let unit = Unit {
            name: "app".to_owned(),
            classpath: Vec::new(),
            files: [("Main.java".to_owned(), source.into())].into(),
        };
        let (args, units) = (support::strings(&["-cp", "app", "Main"]), vec![unit]);
        Case {
            name,
            about: String::new(),
            release,
            until: None,
            args,
            units,
            needs: None,
            steps: BTreeMap::new(),
            unordered: true,
            built: OnceLock::new(),
        }
    }

    pub fn is_application(&self) -> bool {
        self.needs.is_some()
    }

    /// Whether the files that it names outside its own folder are there.
    pub fn is_installed(&self) -> bool {
        let paths = self.args.iter().flat_map(|word| word.split(':'));
        !self.is_application() || paths.filter(|path| path.starts_with('/')).all(|path| Path::new(path).exists())
    }

    /// The folder to run it in. A build is kept for as long as its sources stay the same.
    pub fn folder(&self) -> &Path {
        self.built.get_or_init(|| {
            let mut hash = Sha256::new_with_prefix(format!("{} {}", self.release, support::newest_jdk().version));
            for unit in &self.units {
                hash.update(format!("{} {:?} {:?}", unit.name, unit.classpath, unit.files));
            }
            let key = u64::from_be_bytes(*hash.finalize().first_chunk().unwrap());
            let cases = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cases");
            let folder = cases.join(format!("{}-{key:x}", self.name));
            if !folder.exists() {
                fs::create_dir_all(&cases).unwrap();
                let unfinished = tempfile::tempdir_in(&cases).unwrap();
                self.units.iter().for_each(|unit| unit.build(unfinished.path(), self.release));
                fs::rename(unfinished.path(), &folder).unwrap();
            }
            folder
        })
    }
}

impl Unit {
    /// Each goes into the package of the source that names it.
    fn add_those_used(&mut self, shared: &[(String, String)]) {
        for (name, source) in shared {
            let word = Regex::new(&format!(r"(?-u)\b{name}\b")).unwrap();
            let users = self.files.iter().filter(|(path, text)| path.ends_with(".java") && word.is_match(text));
            for path in Vec::from_iter(users.map(|(path, _)| PathBuf::from(path))) {
                let package = path.parent().unwrap().to_str().unwrap().replace('/', ".");
                let declaration = if package.is_empty() { package } else { format!("package {package}; ") };
                let copy = path.with_file_name(format!("{name}.java")).display().to_string();
                self.files.entry(copy).or_insert_with(|| (declaration + source).into());
            }
        }
    }

    fn build(&self, folder: &Path, release: u32) {
        let (sources, classes) = (tempfile::tempdir().unwrap(), folder.join(self.name.replace(".jar", ".jar.d")));
        fs::create_dir(&classes).unwrap();
        let mut java = Vec::new();
        for (name, bytes) in &self.files {
            let path = if name.ends_with(".java") { sources.path() } else { &classes }.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(&path, bytes).unwrap();
            java.extend(name.ends_with(".java").then_some(path));
        }
        if !java.is_empty() {
            let (jdk, path_option) =
                (support::newest_jdk(), if self.files.contains_key("module-info.java") { "-p" } else { "-cp" });
            let mut javac = Command::new(jdk.tool("javac"));
            javac.current_dir(folder).args([
                "-J-XX:TieredStopAtLevel=1",
                "-g",
                "-nowarn",
                "-proc:none",
                "-encoding",
                "UTF-8",
            ]);
            javac
                .args((jdk.version > 8).then(|| format!("--release={release}")))
                .arg("-d")
                .arg(&classes)
                .arg(path_option);
            support::stdout(
                javac
                    .arg(if self.classpath.is_empty() {
                        classes.display().to_string()
                    } else {
                        self.classpath.join(":")
                    })
                    .args(java),
            );
        }
        if self.name.ends_with(".jar") {
            let mut jar = zip::ZipWriter::new(File::create(folder.join(&self.name)).unwrap());
            let mut entries = Vec::from_iter(files_in(&classes));
            entries.sort_by_key(|(name, _)| name != "META-INF/MANIFEST.MF");
            for (name, bytes) in entries {
                jar.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
                jar.write_all(&bytes).unwrap();
            }
            jar.finish().unwrap();
        }
    }
}
