//! A `java` command line, a source file or a sample, turned into what the VM starts from.
//!
//! The work is split as in the JDK: `command_line` does what the `java` launcher does, and `options` what HotSpot does
//! with the options that the launcher hands it. `docs/java-options.md` has the table.

mod agents;
mod command_line;
pub mod compile;
mod error;
mod hotspot;
mod jars;
mod options;
mod paths;
pub mod samples;
mod source;
mod spring_boot;
mod words;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::classpath::Jdk;
use crate::vm::config::{Config, Main};
use command_line::{CommandLine, Target};
use compile::Compiler;
pub use error::Error;
use options::Options;
pub use paths::{expand_wildcards, source_roots};
pub use words::read_text;

const CLASS_PATH: &str = "java.class.path";

/// How `java` announces options from an environment variable.
const PICKED_UP: &str = "Picked up";

/// The environment variables that change what `java` or `javac` does.
pub const VARIABLES: [&str; 5] =
    ["CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "JDK_JAVAC_OPTIONS", "_JAVA_OPTIONS"];

#[derive(Debug, Clone)]
pub struct Request {
    /// `--java-home`.
    pub java_home: Option<PathBuf>,
    pub program: Program,
    pub seed: u64,
}

#[derive(Debug, Clone)]
pub enum Program {
    /// What would follow `java`, with or without that word.
    JavaArgs(Vec<String>),
    Sample(String),
}

#[derive(Debug, Clone)]
pub struct Launch {
    pub jdk: Jdk,
    pub config: Config,
    /// What to call the program: `Main`, `app.jar`.
    pub title: String,
    /// Folders that may hold its sources, each under its package's path, the likeliest first.
    pub source_roots: Vec<PathBuf>,
    /// Lines for the user: what was dropped or ignored, and what `java` would have warned of.
    pub notes: Vec<String>,
}

/// What a launch takes from outside its request.
#[derive(Debug, Clone, Default)]
pub struct Environment {
    /// `CLASSPATH`, `JAVA_TOOL_OPTIONS` and their kin.
    pub variables: HashMap<String, String>,
    /// The folder for compiled sources. A user without a home has none.
    pub cache: Option<PathBuf>,
}

impl Environment {
    pub fn of_this_process() -> Environment {
        let variable = |name: &&str| Some((name.to_string(), std::env::var_os(name)?.to_string_lossy().into_owned()));
        Environment {
            variables: VARIABLES.iter().filter_map(variable).collect(),
            cache: dirs::cache_dir().map(|cache| cache.join("classwalk")),
        }
    }
}

pub fn prepare(request: Request) -> Result<Launch, Error> {
    prepare_in(request, &Environment::of_this_process())
}

pub fn prepare_in(request: Request, environment: &Environment) -> Result<Launch, Error> {
    let java_home = request.java_home.as_deref();
    let mut launch = match request.program {
        Program::JavaArgs(mut arguments) => {
            let jdk = choose_jdk(java_home, &mut arguments)?;
            from_arguments(jdk, arguments, environment)?
        }
        Program::Sample(name) => {
            let sample = (name != spring_boot::NAME).then(|| samples::find(&name)).transpose()?;
            let jdk = Jdk::locate(java_home)?;
            let compiler = Compiler::new(&jdk, environment);
            let (arguments, source_roots) =
                sample.map_or_else(|| spring_boot::build(&compiler), |it| it.compile(&compiler))?;
            Launch { title: name, source_roots, ..from_arguments(jdk, arguments, environment)? }
        }
    };
    launch.config.seed = request.seed;
    Ok(launch)
}

/// Compiles a source file, and the files beside it that it needs, without running it.
pub fn compile_source(file: &Path, jdk: &Jdk, class_path: &str) -> Result<source::Compiled, Error> {
    let properties = vec![(CLASS_PATH.to_owned(), class_path.to_owned())];
    let config = Config { properties, java_version: jdk.version, ..Config::default() };
    source::compile(file, None, &config, &Compiler::new(jdk, &Environment::of_this_process()))
}

/// Takes a leading `java` or `/some/jdk/bin/java` off the arguments. `--java-home` wins over it.
fn choose_jdk(java_home: Option<&Path>, arguments: &mut Vec<String>) -> Result<Jdk, Error> {
    let is_java = |word: &String| !word.starts_with(['-', '@']) && Path::new(word).ends_with("java");
    let java = arguments.first().is_some_and(is_java).then(|| arguments.remove(0));
    Ok(match java.as_deref().filter(|_| java_home.is_none()) {
        Some("java") => Jdk::on_path().map_or_else(|| Jdk::locate(None), Ok),
        Some(java) => Jdk::of_launcher(Path::new(java)),
        None => Jdk::locate(java_home),
    }?)
}

fn from_arguments(jdk: Jdk, arguments: Vec<String>, environment: &Environment) -> Result<Launch, Error> {
    let mut options = Options::new(&jdk);
    let outcome = read_program(&mut options, arguments, environment);
    let Options { config, notes, .. } = options;
    let notes: Vec<_> = notes.iter().map(|note| error::printable(note)).collect();
    match outcome {
        Ok((title, source_roots)) => Ok(Launch { jdk, config, title: error::printable(&title), source_roots, notes }),
        Err(Error::Refused(message)) => {
            // These tell where an option came from that the user never typed.
            let origins = notes.into_iter().filter(|note| note.contains(PICKED_UP));
            Err(Error::Refused(origins.chain([message]).collect::<Vec<_>>().join("\n")))
        }
        Err(error) => Err(error),
    }
}

/// Fills in the configuration, and gives the title and the source roots.
fn read_program(
    options: &mut Options,
    arguments: Vec<String>,
    environment: &Environment,
) -> Result<(String, Vec<PathBuf>), Error> {
    let line = CommandLine::read(arguments, options.jdk.version, environment, &mut options.notes)?;
    options.add_variable("JAVA_TOOL_OPTIONS", environment)?;
    for option in line.options {
        options.add(option)?;
    }
    let launcher_end = options.config.properties.len();
    options.add_variable("_JAVA_OPTIONS", environment)?;
    options.check()?;

    let Options { jdk, config, notes, .. } = options;
    let mut source_roots = Vec::new();
    let mut launcher_properties = vec![("sun.java.launcher".to_owned(), "SUN_STANDARD".to_owned())];
    let no_program = || Error::refused("Error: no program to run: name a class, a source file, -jar FILE or -m MODULE");
    config.main = match line.target.ok_or_else(no_program)? {
        Target::Module(module) => Main::Module(module),
        Target::Jar(jar) => {
            config.launcher_agent = agents::of_main_jar(&jar, &jars::main_headers(&jar, notes)?);
            launcher_properties.push((CLASS_PATH.to_owned(), jar.clone()));
            Main::Jar(jar)
        }
        Target::Class(class) => {
            if class.ends_with(".java") || class.ends_with(".class") {
                notes.push(format!("There is no file {class}, so this is taken as the name of a class."));
            }
            Main::Class(class)
        }
        Target::ClassFile(file) => {
            let (root, class) = paths::class_file_root(&file)?;
            prepend_class_path(config, &root)?;
            Main::Class(class)
        }
        Target::Source { file, release } => {
            let program = source::compile(&file, release, config, &Compiler::new(jdk, environment))?;
            prepend_class_path(config, &program.classes)?;
            source_roots = program.source_roots;
            Main::Class(program.main_class)
        }
    };
    let (Main::Class(main) | Main::Jar(main) | Main::Module(main)) = &config.main;
    let command = [std::slice::from_ref(main), &line.arguments].concat().join(" ");
    launcher_properties.push(("sun.java.command".to_owned(), command));
    config.properties.splice(launcher_end..launcher_end, launcher_properties);
    config.arguments = line.arguments;

    let title = match &config.main {
        Main::Jar(jar) => jar.rsplit('/').next().unwrap_or(jar),
        _ => main,
    };
    source_roots.extend(paths::source_roots(&[property(config, CLASS_PATH), property(config, "jdk.module.path")]));
    let title = title.to_owned();
    agents::extend_paths(config);
    Ok((title, source_roots))
}

fn prepend_class_path(config: &mut Config, folder: &Path) -> Result<(), Error> {
    let (folder, rest) = (paths::class_path_entry(folder)?, property(config, CLASS_PATH));
    if folder != rest {
        config.properties.push((CLASS_PATH.to_owned(), format!("{folder}:{rest}")));
    }
    Ok(())
}

/// Empty if it is not set.
fn property<'a>(config: &'a Config, name: &str) -> &'a str {
    config.property(name).unwrap_or_default()
}

/// A JDK tool that takes its options from its arguments alone.
fn tool_command(jdk: &Jdk, name: &str) -> Command {
    let mut command = Command::new(jdk.tool(name));
    for variable in VARIABLES {
        command.env_remove(variable);
    }
    command
}
