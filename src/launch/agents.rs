//! Java agents: what a jar's manifest says of its agent, as the `java.lang.instrument` package specifies it.

use std::path::Path;

use percent_encoding::percent_decode_str;

use super::{CLASS_PATH, Error, property};
use crate::classpath::Jar;
use crate::vm::config::{Agent, Config};

/// For what follows `-javaagent:`.
pub fn of_option(value: &str, version: u32) -> Result<Agent, Error> {
    let (jar, options) = value.split_once('=').map_or((value, None), |(jar, options)| (jar, Some(options)));
    let failure = format!("agent library failed {}: instrument", if version < 21 { "to init" } else { "Agent_OnLoad" });
    let refuse = |reason| Error::refused_at_start(&format!("{reason} {jar}\n"), &failure);
    let opened = Jar::open(Path::new(jar)).ok().filter(|opened| opened.find("META-INF/MANIFEST.MF").is_some());
    let opened = opened.ok_or_else(|| refuse("Error opening zip file or JAR manifest missing :"))?;
    let agent = describe(jar, &opened, "Premain-Class", options);
    agent.ok_or_else(|| refuse("Failed to find Premain-Class manifest attribute in"))
}

/// The one that the JDK's launcher starts for `-jar`.
pub fn of_main_jar(jar: &str) -> Option<Agent> {
    describe(jar, &Jar::open(Path::new(jar)).ok()?, "Launcher-Agent-Class", Some(""))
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

/// `None` unless the manifest has `class_key`.
fn describe(path: &str, jar: &Jar, class_key: &str, options: Option<&str>) -> Option<Agent> {
    let class = jar.agent_value(class_key)?.trim().to_owned();
    let is_true = |key| jar.agent_value(key).is_some_and(|value| value.trim().eq_ignore_ascii_case("true"));
    let (real_path, entries) = (Path::new(path).canonicalize().ok()?, jar.agent_value("Boot-Class-Path"));
    let beside_jar = |entry: &str| Some(real_path.parent()?.join(&*percent_decode_str(entry).decode_utf8_lossy()));
    Some(Agent {
        jar: path.to_owned(),
        class,
        options: options.map(str::to_owned),
        boot_path: entries.unwrap_or_default().split_whitespace().filter_map(beside_jar).collect(),
        can_redefine: is_true("Can-Redefine-Classes"),
        can_retransform: is_true("Can-Retransform-Classes"),
        can_prefix_natives: is_true("Can-Set-Native-Method-Prefix"),
    })
}
