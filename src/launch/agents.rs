//! Java agents: what a jar's manifest says of its agent, as the `java.lang.instrument` package specifies it.

use std::path::Path;

use percent_encoding::percent_decode_str;

use super::{CLASS_PATH, Error, property};
use crate::classpath::Container;
use crate::vm::config::{Agent, Config};

/// For what follows `-javaagent:`.
pub fn of_option(value: &str) -> Result<Agent, Error> {
    let (jar, options) = value.split_once('=').map_or((value, None), |(jar, options)| (jar, Some(options)));
    let refuse = |reason| {
        Error::refused(format!(
            "{reason} {jar}\nError occurred during initialization of VM\nagent library failed to init: instrument"
        ))
    };
    let manifest = Manifest::of(jar).ok_or_else(|| refuse("Error opening zip file or JAR manifest missing :"))?;
    let agent = manifest.agent("Premain-Class", options);
    agent.ok_or_else(|| refuse("Failed to find Premain-Class manifest attribute in"))
}

/// The one that the JDK's launcher starts for `-jar`.
pub fn of_main_jar(jar: &str) -> Option<Agent> {
    Manifest::of(jar)?.agent("Launcher-Agent-Class", Some(""))
}

/// Does what HotSpot does for its agents before it boots, after all other options.
pub fn extend_paths(config: &mut Config) {
    for agent in config.agents.clone() {
        config.boot_path.append.extend(agent.boot_path);
        if config.java_version == 8 {
            let class_path = format!("{}:{}", property(config, CLASS_PATH), agent.jar);
            config.properties.push((CLASS_PATH.to_owned(), class_path));
        }
    }
    if config.java_version > 8 && !config.agents.is_empty() {
        const ADDED: &str = "jdk.module.addmods.";
        let number = config.properties.iter().filter(|(name, _)| name.starts_with(ADDED)).count();
        config.properties.push((format!("{ADDED}{number}"), "java.instrument".to_owned()));
    }
}

struct Manifest<'a> {
    jar: &'a str,
    /// With each continued line joined to its start.
    text: String,
}

impl Manifest<'_> {
    fn of(jar: &str) -> Option<Manifest<'_>> {
        let container = Container::open(Path::new(jar)).ok().filter(|container| container.path().is_file())?;
        let bytes = container.read("META-INF/MANIFEST.MF").ok()??;
        Some(Manifest { jar, text: String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace("\n ", "") })
    }

    fn value(&self, key: &str) -> Option<&str> {
        let mut pairs = self.text.lines().take_while(|line| !line.is_empty()).filter_map(|line| line.split_once(": "));
        pairs.find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value)
    }

    fn agent(&self, class_key: &str, options: Option<&str>) -> Option<Agent> {
        let class = self.value(class_key)?.trim().to_owned();
        let is_true = |key| self.value(key).is_some_and(|value| value.trim().eq_ignore_ascii_case("true"));
        let real_jar = Path::new(self.jar).canonicalize().ok()?;
        let entries = self.value("Boot-Class-Path").unwrap_or_default();
        let beside_jar = |entry| Some(real_jar.parent()?.join(&*percent_decode_str(entry).decode_utf8_lossy()));
        Some(Agent {
            jar: self.jar.to_owned(),
            class,
            options: options.map(str::to_owned),
            boot_path: entries.split_whitespace().filter_map(beside_jar).collect(),
            can_redefine: is_true("Can-Redefine-Classes"),
            can_retransform: is_true("Can-Retransform-Classes"),
            can_prefix_natives: is_true("Can-Set-Native-Method-Prefix"),
        })
    }
}
