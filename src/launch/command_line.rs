//! What the `java` launcher does: expand `@files`, find the program, and rewrite options for the VM.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::{CLASS_PATH, Environment, Error, PICKED_UP, paths, words};

const LAUNCHER_VARIABLE: &str = "JDK_JAVA_OPTIONS";

pub struct CommandLine {
    pub options: Vec<VmOption>,
    pub target: Option<Target>,
    /// The program's own.
    pub arguments: Vec<String>,
}

pub enum Target {
    Class(String),
    Jar(String),
    Module(String),
    Source { file: PathBuf, release: Option<String> },
    ClassFile(PathBuf),
}

pub enum VmOption {
    Plain(String),
    /// An old or rare word that only the launcher knows, and only in some releases, and the option that it stands for.
    Alias {
        typed: String,
        meaning: Option<String>,
    },
}

/// An option whose value may be the next word.
struct Valued {
    /// The last is the one that the VM knows.
    names: &'static [&'static str],
    since: u32,
    /// For the message about a missing value.
    requires: &'static str,
}

const VALUED: [Valued; 14] = {
    const fn valued(names: &'static [&'static str], since: u32, requires: &'static str) -> Valued {
        Valued { names, since, requires }
    }
    [
        valued(&["-cp", "-classpath"], 8, "class path specification"),
        valued(&["--class-path"], 9, "class path specification"),
        valued(&["-m", "--module"], 9, "module name"),
        valued(&["--source"], 11, "source version"),
        valued(&["-p", "--module-path"], 9, "module path specification"),
        valued(&["--upgrade-module-path"], 9, "upgrade module path specification"),
        valued(&["--add-modules"], 9, "modules to be specified"),
        valued(&["--limit-modules"], 9, "modules to be specified"),
        valued(&["--add-exports"], 9, "modules to be specified"),
        valued(&["--add-opens"], 9, "modules to be specified"),
        valued(&["--add-reads"], 9, "modules to be specified"),
        valued(&["--patch-module"], 9, "modules to be specified"),
        valued(&["--enable-native-access"], 17, "modules to be specified"),
        valued(&["-d", "--describe-module"], 9, "module name"),
    ]
};

/// With these, `java` prints something and runs no program.
const QUERIES: [&str; 19] = [
    "-version",
    "--version",
    "-fullversion",
    "--full-version",
    "-Xinternalversion",
    "-h",
    "-?",
    "-help",
    "--help",
    "-X",
    "--help-extra",
    "--dry-run",
    "--list-modules",
    "--describe-module",
    "--validate-modules",
    "-Xshare:dump",
    "-Xlog:help",
    "-XX:+PrintFlagsInitial",
    "-XX:+JVMCIPrintProperties",
];

/// The words that are still to be read. An `@file` is opened only when it is reached, since one that follows the
/// program's name is an argument like any other.
struct Words {
    pending: VecDeque<Word>,
    expands_files: bool,
}

struct Word {
    text: String,
    from_variable: bool,
    from_file: bool,
}

impl CommandLine {
    pub fn read(
        arguments: Vec<String>,
        version: u32,
        environment: &Environment,
        notes: &mut Vec<String>,
    ) -> Result<CommandLine, Error> {
        let mut words = Words::new(arguments, version, environment, notes)?;
        let mut options = Vec::new();
        let (mut is_jar, mut release, mut target) = (false, None, None);
        while target.is_none()
            && let Some(Word { text, from_variable, .. }) = words.next()?
        {
            let name = text.split_once('=').filter(|_| text.starts_with("--")).map_or(&*text, |(name, _)| name);
            if from_variable {
                check_allowed_in_variable(&text, name)?;
            }
            if release.is_some() && matches!(name, "-jar" | "-m" | "--module") {
                return Err(Error::refused(format!("Error: Option {text} is not allowed with --source")));
            }
            if !text.starts_with('-') {
                target = Some(if is_jar { Target::Jar(text) } else { Target::named(text, release.take()) });
            } else if let Some(valued) = VALUED.iter().find(|row| row.names.contains(&name) && version >= row.since) {
                let value = words.value(&text, name, valued, version)?;
                match valued.names[valued.names.len() - 1] {
                    "-classpath" | "--class-path" => options.push(class_path_option(&value)),
                    "--source" => release = Some(value),
                    "--module" => {
                        let module = value.split('/').next().unwrap_or_default();
                        options.push(VmOption::Plain(format!("-Djdk.module.main={module}")));
                        target = Some(Target::Module(value));
                    }
                    "--describe-module" => return Err(runs_no_program(&text)),
                    long => options.push(VmOption::Plain(format!("{long}={value}"))),
                }
            } else if text == "-jar" {
                if words.pending.is_empty() {
                    return Err(Error::refused("Error: -jar requires jar file specification"));
                }
                is_jar = true;
            } else if QUERIES.contains(&&*text) {
                return Err(runs_no_program(&text));
            } else {
                words.expands_files &= text != "--disable-@files";
                options.push(VmOption::of_launcher(text));
            }
        }
        // The default comes first, so that any option overrides it.
        let default = if matches!(target, Some(Target::Module(_))) { None } else { Some(".") };
        let class_path = environment.variables.get("CLASSPATH").map(String::as_str).or(default);
        options.splice(..0, class_path.map(class_path_option));
        Ok(CommandLine { options, target, arguments: words.pending.into_iter().map(|word| word.text).collect() })
    }
}

impl Target {
    fn named(name: String, release: Option<String>) -> Target {
        let is_file = |extension| name.ends_with(extension) && Path::new(&name).is_file();
        if release.is_some() || is_file(".java") {
            Target::Source { file: name.into(), release }
        } else if is_file(".class") {
            Target::ClassFile(name.into())
        } else {
            Target::Class(name)
        }
    }
}

impl VmOption {
    fn of_launcher(typed: String) -> VmOption {
        let meaning = match &*typed {
            "-noverify" => Some("-Xverify:none"),
            "-verify" | "-Xfuture" => Some("-Xverify:all"),
            "-verifyremote" => Some("-Xverify:remote"),
            "-noclassgc" => Some("-Xnoclassgc"),
            "-verbosegc" => Some("-verbose:gc"),
            "-Xdiag" => Some("-Dsun.java.launcher.diag=true"),
            "--show-module-resolution" => Some("-Djdk.module.showModuleResolution=true"),
            "-prof" => Some("-Xrunhprof"),
            "-server" | "-client" | "-d64" | "-debug" | "-cs" | "-checksource" | "-noasyncgc" => None,
            "-showversion" | "--show-version" | "--disable-@files" => None,
            other if other.starts_with("-splash:") || other.starts_with("-XshowSettings") => None,
            other if ["-mx", "-ms", "-ss", "-oss"].iter().any(|size| other.starts_with(size)) => {
                return VmOption::Alias { meaning: Some(format!("-X{}", &other[1..])), typed };
            }
            _ => return VmOption::Plain(typed),
        };
        VmOption::Alias { typed, meaning: meaning.map(str::to_owned) }
    }

    /// An option that reaches the VM without passing through the launcher, whose own words it does not know.
    pub fn of_vm(text: String) -> Result<VmOption, Error> {
        let is_launchers = !text.starts_with('-')
            || text == "-jar"
            || QUERIES.contains(&&*text)
            || ["--class-path=", "--module=", "--source="].iter().any(|prefix| text.starts_with(prefix))
            || VALUED.iter().any(|row| row.names.contains(&&*text));
        match VmOption::of_launcher(text) {
            VmOption::Plain(text) if !is_launchers => Ok(VmOption::Plain(text)),
            VmOption::Plain(typed) | VmOption::Alias { typed, .. } => {
                Err(Error::refused_by_vm(format!("Unrecognized option: {typed}")))
            }
        }
    }
}

impl Words {
    fn new(
        arguments: Vec<String>,
        version: u32,
        environment: &Environment,
        notes: &mut Vec<String>,
    ) -> Result<Words, Error> {
        let mut pending = VecDeque::new();
        if let Some(text) = environment.variables.get(LAUNCHER_VARIABLE).filter(|_| version > 8) {
            notes.push(format!("NOTE: {PICKED_UP} {LAUNCHER_VARIABLE}: {text}"));
            let words = words::split_variable(text).ok_or_else(|| {
                Error::refused(format!("Error: Unmatched quote in environment variable {LAUNCHER_VARIABLE}"))
            })?;
            pending.extend(words.into_iter().map(|text| Word { text, from_variable: true, from_file: false }));
        }
        pending.extend(arguments.into_iter().map(|text| Word { text, from_variable: false, from_file: false }));
        Ok(Words { pending, expands_files: version > 8 })
    }

    fn next(&mut self) -> Result<Option<Word>, Error> {
        while let Some(word) = self.pending.pop_front() {
            let expands = self.expands_files && !word.from_file;
            let Some(path) = word.text.strip_prefix('@').filter(|path| expands && !path.is_empty()) else {
                return Ok(Some(word));
            };
            if path.starts_with('@') {
                return Ok(Some(Word { text: path.to_owned(), ..word }));
            }
            let content = words::read_text(path).map_err(|cause| match cause.kind() {
                std::io::ErrorKind::NotFound => Error::refused(format!("Error: could not open `{path}'")),
                _ => Error::refused(format!("Error: could not open `{path}': {cause}")),
            })?;
            for text in words::split_argument_file(&content).into_iter().rev() {
                // To the launcher a word is a C string.
                let text = text.split('\0').next().unwrap_or_default().to_owned();
                self.pending.push_front(Word { text, from_variable: word.from_variable, from_file: true });
            }
        }
        Ok(None)
    }

    /// What follows the `=` in `option`, else the next word.
    fn value(&mut self, option: &str, name: &str, valued: &Valued, version: u32) -> Result<String, Error> {
        let value = match option[name.len()..].strip_prefix('=') {
            Some(value) => Some(value.to_owned()),
            None => self.next()?.map(|word| word.text).filter(|value| version == 8 || !value.starts_with('-')),
        };
        let may_be_empty = matches!(name, "-cp" | "-classpath" | "--class-path");
        value
            .filter(|value| may_be_empty || !value.is_empty())
            .ok_or_else(|| Error::refused(format!("Error: {option} requires {}", valued.requires)))
    }
}

fn class_path_option(path: &str) -> VmOption {
    VmOption::Plain(format!("-D{CLASS_PATH}={}", paths::expand_wildcards(path)))
}

fn check_allowed_in_variable(text: &str, name: &str) -> Result<(), Error> {
    let problem = if !text.starts_with('-') {
        "Cannot specify main class".to_owned()
    } else if matches!(name, "-jar" | "-m" | "--module") || QUERIES.contains(&text) {
        format!("Option {text} is not allowed")
    } else {
        return Ok(());
    };
    Err(Error::refused(format!("Error: {problem} in environment variable {LAUNCHER_VARIABLE}")))
}

fn runs_no_program(option: &str) -> Error {
    Error::Unsupported { option: option.to_owned(), reason: "it runs no program, so give it to java itself" }
}
