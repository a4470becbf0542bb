//! The sample that Maven builds: a Spring Boot application in one fat jar.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{fs, io};

use super::Error;
use super::compile::{Compiler, Key, cache_error};

use super::paths::class_path_entry;

pub const NAME: &str = "spring-boot";
const OLDEST_JDK: u32 = 17;

macro_rules! embedded {
    ($($path:literal),+) => { [$(($path, include_str!(concat!("../../samples/spring-boot/", $path)))),+] };
}

const FILES: [(&str, &str); 3] =
    embedded!["pom.xml", "src/main/java/demo/Main.java", "src/main/resources/application.properties"];

/// The arguments for `java` that run it, and its source roots.
pub fn build(compiler: &Compiler) -> Result<(Vec<String>, Vec<PathBuf>), Error> {
    if compiler.jdk.version < OLDEST_JDK {
        return Err(Error::Maven(format!("it needs JDK {OLDEST_JDK} or later: name one with --java-home DIR")));
    }
    let mut key = Key::default();
    key.add(FILES.into_iter().flat_map(<[&str; 2]>::from));
    // Maven reads it, and it can name another release of Spring Boot.
    key.add(std::env::var("MAVEN_ARGS"));
    let build = compiler.cached(key, |build| {
        build.write_sources(NAME, FILES)?;
        let mut maven = Command::new("mvn");
        maven.args(["--batch-mode", "--no-transfer-progress", "package"]).env("JAVA_HOME", &compiler.jdk.home);
        // Its first run has much to download, so the user gets to see its log.
        let status = maven.current_dir(build.sources(NAME)).stdin(Stdio::null()).stdout(io::stderr()).status();
        if !status.map_err(|cause| Error::Maven(format!("it needs Maven, and mvn cannot be run: {cause}")))?.success() {
            return Err(Error::Maven("mvn failed".to_owned()));
        }
        let jar = build.sources(NAME).join("target/app.jar");
        fs::rename(&jar, build.classes("app.jar")).map_err(cache_error(&jar))
    })?;
    let arguments = vec!["-jar".to_owned(), class_path_entry(&build.classes("app.jar"))?.to_owned()];
    Ok((arguments, vec![build.sources(NAME).join("src/main/java")]))
}
