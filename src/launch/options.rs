//! What HotSpot does with its options: those that a program can observe go into the [`Config`].

use std::path::{Path, PathBuf};

use super::command_line::VmOption;
use super::{CLASS_PATH, Environment, Error, PICKED_UP, agents, hotspot, words};
use crate::classpath::Jdk;
use crate::vm::config::{Config, Verify};

/// Options that stand for a `jdk.module.*` property, and the release that brought each. A property that ends in a dot
/// is numbered, once for each use.
const MODULE_OPTIONS: [(&str, &str, u32); 10] = [
    ("--module-path", "jdk.module.path", 9),
    ("--upgrade-module-path", "jdk.module.upgrade.path", 9),
    ("--limit-modules", "jdk.module.limitmods", 9),
    ("--add-modules", "jdk.module.addmods.", 9),
    ("--add-exports", "jdk.module.addexports.", 9),
    ("--add-opens", "jdk.module.addopens.", 9),
    ("--add-reads", "jdk.module.addreads.", 9),
    ("--patch-module", "jdk.module.patch.", 9),
    ("--enable-native-access", "jdk.module.enable.native.access.", 17),
    ("--illegal-native-access", "jdk.module.illegal.native.access", 24),
];

/// The agents that IntelliJ IDEA and Eclipse add to what they run.
const IDE_AGENTS: [&str; 4] = ["idea_rt.jar", "debugger-agent.jar", "libmemory_agent.so", "javaagent-shaded.jar"];

/// Starts of options that change what a run on HotSpot does or prints, and have no effect here.
const WITHOUT_EFFECT: [&str; 17] = [
    "--finalization=disabled",
    "--show-version",
    "-Dcom.sun.management.jmxremote.port",
    "-showversion",
    "-splash:",
    "-verbose:gc",
    "-verbose:jni",
    "-verbose:module",
    "-Xloggc:",
    "-XshowSettings",
    "-XX:+CrashOnOutOfMemoryError",
    "-XX:+ExitOnOutOfMemoryError",
    "-XX:+Print",
    "-XX:Flags=",
    "-XX:MaxPermSize=",
    "-XX:MaxRAM",
    "-XX:StartFlightRecording",
];

pub struct Options<'a> {
    pub jdk: &'a Jdk,
    pub config: Config,
    pub notes: Vec<String>,
    /// The options whose validity depends on the JDK's release, vendor and platform.
    doubtful: Vec<String>,
    initial_heap: Option<u64>,
}

impl<'a> Options<'a> {
    pub fn new(jdk: &'a Jdk) -> Options<'a> {
        let config = Config {
            java_home: jdk.java_home(),
            java_version: jdk.version,
            properties: vec![(CLASS_PATH.to_owned(), String::new())],
            ..Config::default()
        };
        Options { jdk, config, notes: Vec::new(), doubtful: Vec::new(), initial_heap: None }
    }

    pub fn add_variable(&mut self, name: &str, environment: &Environment) -> Result<(), Error> {
        let Some(text) = environment.variables.get(name) else { return Ok(()) };
        self.notes.push(format!("{PICKED_UP} {name}: {text}"));
        split(text, name)?.into_iter().try_for_each(|word| self.add(VmOption::of_vm(word)?))
    }

    pub fn add(&mut self, option: VmOption) -> Result<(), Error> {
        match option {
            VmOption::Plain(text) => match options_file(&text).filter(|_| self.jdk.version > 8) {
                Some(path) => self.add_file(path),
                None => self.add_plain(text),
            },
            VmOption::Alias { typed, meaning } => {
                self.note_if_without_effect(&typed);
                let position = self.doubtful.len();
                meaning.map_or(Ok(()), |meaning| self.add_plain(meaning))?;
                self.doubtful.splice(position.., [typed]);
                Ok(())
            }
        }
    }

    /// Refuses what this JDK's `java` would refuse, and notes what it would warn of.
    pub fn check(&mut self) -> Result<(), Error> {
        self.notes.extend(hotspot::check_options(self.jdk, &self.doubtful)?);
        hotspot::check_sizes(self.jdk, self.initial_heap, self.config.max_heap, self.config.stack_size)
    }

    fn add_file(&mut self, path: &str) -> Result<(), Error> {
        let text = words::read_text(path)
            .map_err(|_| Error::refused_by_vm(format!("Could not open options file '{path}'")))?;
        split(&text, path)?.into_iter().try_for_each(|word| match options_file(&word) {
            Some(_) => Err(Error::refused_by_vm("A VM options file may not refer to a VM options file.")),
            None => self.add(VmOption::of_vm(word)?),
        })
    }

    fn add_plain(&mut self, text: String) -> Result<(), Error> {
        if ["-agentlib:", "-agentpath:", "-javaagent:", "-Xrun"].iter().any(|prefix| text.starts_with(prefix)) {
            return self.add_agent(text);
        }
        self.note_if_without_effect(&text);
        if let Some(definition) = text.strip_prefix("-D") {
            self.define(definition, &text);
        } else if let Some(log) = text.strip_prefix("-Xlog").filter(|log| log.is_empty() || log.starts_with(':')) {
            self.log(log.strip_prefix(':').unwrap_or("all"), &text);
        } else if !(self.module_option(&text)? || self.assertion_option(&text) || self.common_option(&text)) {
            self.rare_option(&text);
            // HotSpot would open the log just to check the option.
            self.doubtful.extend((!text.starts_with("-Xloggc:")).then(|| text.clone()));
        }
        let is_launchers = ["-Djava.class.path", "-Dsun.java.command", "-Dsun.java.launcher"];
        if !is_launchers.iter().any(|prefix| text.starts_with(prefix)) {
            self.config.vm_arguments.push(text);
        }
        Ok(())
    }

    fn add_agent(&mut self, option: String) -> Result<(), Error> {
        let agent = option.split_once('=').map_or(&*option, |(agent, _)| agent);
        let file = Path::new(agent.split_once(':').map_or("", |(_, file)| file));
        let is_debugger = agent == "-agentlib:jdwp" || agent.starts_with("-Xrunjdwp");
        if is_debugger || IDE_AGENTS.iter().any(|name| file.ends_with(name)) {
            self.notes.push(format!("Dropped the IDE's agent {option}"));
        } else if let Some(value) = option.strip_prefix("-javaagent:") {
            self.config.agents.push(agents::of_option(value, self.jdk.version)?);
            self.config.vm_arguments.push(option);
        } else {
            return Err(Error::Unsupported { option, reason: "classwalk runs no native agents, so leave it out" });
        }
        Ok(())
    }

    fn note_if_without_effect(&mut self, option: &str) {
        if WITHOUT_EFFECT.iter().any(|start| option.starts_with(start)) {
            self.notes.push(format!("{option} has no effect in classwalk"));
        }
    }

    fn set(&mut self, name: &str, value: &str) {
        self.config.properties.push((name.to_owned(), value.to_owned()));
    }

    fn define(&mut self, definition: &str, option: &str) {
        let (name, value) = definition.split_once('=').unwrap_or((definition, ""));
        let is_reserved = MODULE_OPTIONS.iter().any(|&(_, property, since)| {
            let rest = name.strip_prefix(property.trim_end_matches('.'));
            self.jdk.version >= since && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        });
        if is_reserved {
            return self.notes.push(format!("{option} is ignored, as by java: the name is reserved for the VM"));
        }
        if self.jdk.version > 8 && matches!(name, "java.ext.dirs" | "java.endorsed.dirs") {
            self.doubtful.push(option.to_owned());
        }
        self.set(name, value);
    }

    /// `-Xlog:selections:output:decorators:options`. Only the loading and unloading of classes is logged.
    fn log(&mut self, log: &str, option: &str) {
        let mut parts = log.split(':');
        let [selections, output, decorators, rotation] = std::array::from_fn(|_| parts.next().unwrap_or_default());
        // Without the output, which HotSpot would open just to check the option.
        self.doubtful.push(if self.jdk.version == 8 { option.to_owned() } else { format!("-Xlog:{selections}") });
        let (config, mut is_honoured) = (&mut self.config.class_log, true);
        for selection in selections.split(',') {
            let (tags, level) = selection.split_once('=').unwrap_or((selection, "info"));
            let is_on = matches!(level, "info" | "debug" | "trace") && tags != "disable";
            let mut is_exact = false;
            for (tag, logs) in [("load", &mut config.loads), ("unload", &mut config.unloads)] {
                let names_it = |tags: &str| [("class", tag), (tag, "class")].map(Some).contains(&tags.split_once('+'));
                is_exact |= names_it(tags);
                if names_it(tags.trim_end_matches('*')) || matches!(tags, "class*" | "all" | "" | "disable") {
                    *logs = is_on;
                    let file = output.strip_prefix("file=").unwrap_or(output).trim_matches('"');
                    config.file = match output {
                        "" | "stdout" => None,
                        "stderr" => Some("/dev/stderr".into()),
                        _ => Some(file.replace("%p", &std::process::id().to_string()).into()),
                    };
                    config.keeps_older_file = !rotation.contains("filecount=0");
                    let words = Vec::from_iter(decorators.split(',').filter(|word| !word.is_empty()));
                    let lacks = |names: [&str; 2]| !words.is_empty() && !names.iter().any(|name| words.contains(name));
                    let known = [["uptime", "u"], ["level", "l"], ["tags", "tg"]];
                    config.omitted_decorations = known.map(lacks);
                    is_honoured &= words.iter().all(|word| *word == "none" || known.as_flattened().contains(word));
                }
            }
            is_honoured &= !is_on || is_exact && level == "info";
        }
        if !is_honoured {
            self.notes.push(format!(
                "{option}: classwalk logs only class+load and class+unload, with uptime, level and tags"
            ));
        }
    }

    fn module_option(&mut self, option: &str) -> Result<bool, Error> {
        let Some((name, value)) = option.split_once('=') else { return Ok(false) };
        let row = MODULE_OPTIONS.iter().find(|&&(known, _, since)| known == name && self.jdk.version >= since);
        let Some(&(_, property, _)) = row else { return Ok(false) };
        let earlier = || self.config.properties.iter().filter(|(name, _)| name.starts_with(property));
        if name == "--patch-module" {
            if !value.contains('=') {
                return Err(Error::refused_by_vm("Missing '=' in --patch-module specification"));
            }
            // The JDK's own code catches this for every other module.
            if value.starts_with("java.base=") && earlier().any(|(_, patch)| patch.starts_with("java.base=")) {
                return Err(Error::refused_at_start("", "Cannot specify java.base more than once to --patch-module"));
            }
        }
        let number = if property.ends_with('.') { earlier().count().to_string() } else { String::new() };
        self.set(&format!("{property}{number}"), value);
        Ok(true)
    }

    fn assertion_option(&mut self, option: &str) -> bool {
        let assertions = &mut self.config.assertions;
        let (name, scope) = option.split_once(':').map_or((option, None), |(name, scope)| (name, Some(scope)));
        let enable = name.starts_with("-e");
        match (name, scope) {
            ("-esa" | "-enablesystemassertions" | "-dsa" | "-disablesystemassertions", None) => {
                assertions.system = enable;
            }
            ("-ea" | "-enableassertions" | "-da" | "-disableassertions", _) => match scope {
                None => assertions.default = enable,
                Some(scope) => match scope.strip_suffix("...") {
                    Some(package) => assertions.packages.push((package.replace('/', "."), enable)),
                    None => assertions.classes.push((scope.replace('/', "."), enable)),
                },
            },
            _ => return false,
        }
        true
    }

    /// Takes an option that is certain to be valid without a warning, which spares starting `java` to ask.
    fn common_option(&mut self, option: &str) -> bool {
        let (config, version) = (&mut self.config, self.jdk.version);
        let paths = |prefix| option.strip_prefix(prefix).map(|list| list.split(':').map(PathBuf::from));
        let size = |prefix| option.strip_prefix(prefix).and_then(|size| parse_size(size, version)).filter(|&n| n > 0);
        if let Some(paths) = paths("-Xbootclasspath/a:") {
            config.boot_path.append.extend(paths);
        } else if let Some(paths) = paths("-Xbootclasspath/p:").filter(|_| version == 8) {
            config.boot_path.prepend.splice(..0, paths);
        } else if let Some(paths) = paths("-Xbootclasspath:").filter(|_| version == 8) {
            config.boot_path = Default::default();
            config.boot_path.replace = Some(paths.collect());
        } else if let Some(size) = size("-Xmx").or(size("-XX:MaxHeapSize=")) {
            config.max_heap = Some(size);
        } else if let Some(size) = size("-Xms") {
            self.initial_heap = Some(size);
        } else if let Some(size) = size("-Xss") {
            config.stack_size = Some(size);
        } else {
            match option {
                "-verbose" | "-verbose:class" => (config.class_log.loads, config.class_log.unloads) = (true, true),
                "-Xnoclassgc" => config.keep_classes = true,
                "-Xverify" | "-Xverify:all" => config.verify = Verify::All,
                "-Xverify:remote" => config.verify = Verify::Remote,
                "--enable-preview" if version >= 11 => config.enable_preview = true,
                "-Xint" | "-Xmixed" | "-Xbatch" | "-Xrs" | "-Xshare:off" | "-Xshare:auto" => {}
                _ => return false,
            }
        }
        true
    }

    /// Gives an option its effect, if it has one here. `java` will say whether it is valid.
    fn rare_option(&mut self, option: &str) {
        let (config, version) = (&mut self.config, self.jdk.version);
        let (name, value) = option.split_once('=').unwrap_or((option, ""));
        let size = parse_size(value, version).filter(|&size| size > 0);
        match (name, size) {
            ("-Xverify:none" | "-XX:-BytecodeVerificationRemote", _) => config.verify = Verify::None,
            ("-XX:+BytecodeVerificationLocal", _) => config.verify = Verify::All,
            ("-XX:-ClassUnloading", _) => config.keep_classes = true,
            ("-XX:+TraceClassLoading", _) => config.class_log.loads = true,
            ("-XX:+TraceClassUnloading", _) => config.class_log.unloads = true,
            ("-XX:ThreadStackSize", _) => config.stack_size = size.map(|kibibytes| kibibytes.saturating_mul(1024)),
            ("-XX:MaxMetaspaceSize", _) => config.max_metaspace = size,
            ("-XX:MaxDirectMemorySize", Some(size)) => self.set("sun.nio.MaxDirectMemorySize", &size.to_string()),
            ("--illegal-access", _) if version < 17 => self.set("jdk.module.illegalAccess", value),
            ("--sun-misc-unsafe-memory-access", _) => self.set("sun.misc.unsafe.memory.access", value),
            _ => {}
        }
    }
}

fn options_file(option: &str) -> Option<&str> {
    option.strip_prefix("-XX:VMOptionsFile=")
}

fn split(text: &str, origin: &str) -> Result<Vec<String>, Error> {
    words::split_variable(text).ok_or_else(|| Error::refused_by_vm(format!("Unmatched quote in {origin}")))
}

/// A number of bytes such as `512m`.
fn parse_size(text: &str, version: u32) -> Option<u64> {
    let text = text.to_ascii_lowercase();
    let unit = [('k', 10), ('m', 20), ('g', 30), ('t', 40)]
        .into_iter()
        .find_map(|(unit, shift)| Some((text.strip_suffix(unit)?, shift)));
    let (number, shift) = unit.unwrap_or((&text, 0));
    let (digits, radix) = number.strip_prefix("0x").filter(|_| version > 8).map_or((number, 10), |hex| (hex, 16));
    u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?.checked_mul(1 << shift)
}
