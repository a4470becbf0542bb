//! What a VM starts from: a `java` command line after the launcher has read it.

use std::path::PathBuf;

#[derive(Debug, Clone, Default)]
pub struct Config {
    /// The `java.home` property: for a JDK 8, its `jre` folder.
    pub java_home: PathBuf,
    /// The feature release: 8, 11, 17 and so on.
    pub java_version: u32,
    /// System properties, where a later one wins: `-D`, `java.class.path`, `sun.java.command`, `sun.java.launcher`,
    /// and the `jdk.module.*` ones that stand for module options.
    pub properties: Vec<(String, String)>,
    /// The options that `java` would hand to HotSpot, as `RuntimeMXBean.getInputArguments` reports them.
    pub vm_arguments: Vec<String>,
    pub main: Main,
    pub arguments: Vec<String>,
    pub boot_path: BootPathOptions,
    /// Those of `-javaagent`.
    pub agents: Vec<Agent>,
    /// The one that the main jar's manifest names.
    pub launcher_agent: Option<Agent>,
    pub assertions: Assertions,
    pub verify: Verify,
    pub enable_preview: bool,
    /// `-Xmx`, in bytes.
    pub max_heap: Option<u64>,
    /// `-XX:MaxMetaspaceSize`, in bytes.
    pub max_metaspace: Option<u64>,
    /// `-Xss`, in bytes.
    pub stack_size: Option<u64>,
    /// `-Xnoclassgc`.
    pub keep_classes: bool,
    pub class_log: ClassLog,
    /// Picks the thread schedule.
    pub seed: u64,
    pub holds: Vec<Hold>,
}

impl Config {
    pub fn property(&self, name: &str) -> Option<&str> {
        self.properties.iter().rfind(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// What the last `-XX:NAME=NUMBER` says.
    pub fn number(&self, name: &str) -> Option<u32> {
        let mut settings = self.vm_arguments.iter().filter_map(|it| it.strip_prefix("-XX:")?.split_once('='));
        settings.rfind(|&(flag, _)| flag == name)?.1.parse().ok()
    }

    /// What the last `-XX:+NAME` or `-XX:-NAME` says.
    pub fn flag(&self, name: &str) -> Option<bool> {
        let mut settings = self.vm_arguments.iter().filter_map(|it| it.strip_prefix("-XX:")?.split_at_checked(1));
        settings.rfind(|&(_, flag)| flag == name).map(|(sign, _)| sign == "+")
    }
}

/// The first thread to come here waits until the others have gone as far as they can.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hold {
    pub point: HoldPoint,
    /// In internal form.
    pub class: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum HoldPoint {
    /// Before step 1.
    Use,
    /// After step 6.
    Init,
    /// One loader, at work on a request, is about to ask another for the class.
    Load,
}

/// What `LauncherHelper.checkAndLoadMain` is given.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Main {
    Class(String),
    Jar(String),
    /// `module` or `module/class`.
    Module(String),
}

impl Default for Main {
    fn default() -> Main {
        Main::Class(String::new())
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct BootPathOptions {
    /// `-Xbootclasspath:`, on JDK 8.
    pub replace: Option<Vec<PathBuf>>,
    /// `-Xbootclasspath/p:`, on JDK 8.
    pub prepend: Vec<PathBuf>,
    /// `-Xbootclasspath/a:`.
    pub append: Vec<PathBuf>,
}

/// A Java agent, as its jar's manifest describes it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Agent {
    pub jar: String,
    /// Its binary name.
    pub class: String,
    pub options: Option<String>,
    pub boot_path: Vec<PathBuf>,
    pub can_redefine: bool,
    pub can_retransform: bool,
    pub can_prefix_natives: bool,
}

/// `-ea`, `-da`, `-esa` and `-dsa`. Names have dots, the unnamed package is empty, and a later entry wins.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Assertions {
    pub default: bool,
    pub system: bool,
    pub classes: Vec<(String, bool)>,
    pub packages: Vec<(String, bool)>,
}

/// Whose classes are checked and verified.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Verify {
    None,
    /// All but the bootstrap loader's.
    #[default]
    Remote,
    All,
}

/// `-verbose:class`, `-Xlog:class+load` and `-Xlog:class+unload`.
#[derive(Debug, Clone, Default)]
pub struct ClassLog {
    pub loads: bool,
    pub unloads: bool,
    /// Else the standard output.
    pub file: Option<PathBuf>,
    /// Whether a file that is there already gets the ending `.0`, or is emptied.
    pub keeps_older_file: bool,
    /// The uptime, the level and the tags.
    pub omitted_decorations: [bool; 3],
}
