//! Java agents: what a jar's manifest says of its agent, as the `java.lang.instrument` package specifies it.

use std::path::Path;

use percent_encoding::percent_decode_str;

use super::{CLASS_PATH, Error, jars, property};
use crate::classpath::Headers;
use crate::vm::config::{Agent, Config};

/// For what follows `-javaagent:`.
pub fn of_option(value: &str, version: u32) -> Result<Agent, Error> {
    let (jar, options) = value.split_once('=').map_or((value, None), |(jar, options)| (jar, Some(options)));
    let failure = format!("agent library failed {}: instrument", if version < 21 { "to init" } else { "Agent_OnLoad" });
    let refuse = |reason, cause| Error::refused_at_start(&format!("{reason} {jar}\n{cause}"), &failure);
    let headers =
        jars::headers(jar).map_err(|cause| refuse("Error opening zip file or JAR manifest missing :", cause))?;
    let agent = describe(jar, &headers, "Premain-Class", options);
    agent.ok_or_else(|| refuse("Failed to find Premain-Class manifest attribute in", String::new()))
}

/// The one that the JDK's launcher starts for `-jar`.
pub fn of_main_jar(jar: &str, headers: &Headers) -> Option<Agent> {
    describe(jar, headers, "Launcher-Agent-Class", Some(""))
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
fn describe(path: &str, headers: &Headers, class_key: &str, options: Option<&str>) -> Option<Agent> {
    let class = headers.value(class_key)?;
    let is_true = |key| headers.value(key).is_some_and(|value| value.eq_ignore_ascii_case("true"));
    let (real_path, entries) = (Path::new(path).canonicalize().ok()?, headers.value("Boot-Class-Path"));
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
