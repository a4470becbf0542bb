//! Finding JDKs, without starting a process.

use std::env;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::{Container, Error, JImage};

/// Where a JDK lies inside the folder that people take for it: itself, conda's, a macOS bundle's and Homebrew's.
const LAYOUTS: [&str; 4] = ["", "lib/jvm", "Contents/Home", "libexec/openjdk.jdk/Contents/Home"];

/// Folders of JDKs. Relative ones are in the user's home.
const USUAL_PLACES: [&str; 11] = [
    "/usr/lib/jvm",
    "/usr/lib64/jvm",
    ".jdks",
    ".sdkman/candidates/java",
    ".asdf/installs/java",
    ".local/share/mise/installs/java",
    ".jenv/versions",
    "Library/Java/JavaVirtualMachines",
    "/Library/Java/JavaVirtualMachines",
    "/opt/homebrew/opt",
    "/usr/local/opt",
];

/// A JDK or a JRE of a supported version.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Jdk {
    /// The folder that holds `bin`, with links resolved.
    pub home: PathBuf,
    /// The feature release: 8, 11, 17 and so on.
    pub version: u32,
}

impl Jdk {
    pub const VERSIONS: RangeInclusive<u32> = 8..=25;

    /// The JDK of `--java-home`, else of `JAVA_HOME`, else of `java` on `PATH`, else the newest in the usual places.
    pub fn locate(explicit: Option<&Path>) -> Result<Jdk, Error> {
        let named = |setting, home| Jdk::at(home).map_err(|cause| Error::WrongSetting { setting, cause: cause.into() });
        if let Some(home) = explicit {
            return named("--java-home", home.to_owned());
        }
        if let Some(home) = java_home_variable() {
            return named("JAVA_HOME", home);
        }
        let mut looked = vec!["JAVA_HOME, which is not set".to_owned()];
        match launchers_on_path().next().map(|java| (Jdk::of_launcher(&java), java)) {
            None => looked.push("PATH, which has no `java`".to_owned()),
            // A version manager's shim, or the stub of macOS.
            Some((Err(Error::NotAJdk { .. }), java)) => looked.push(format!("{java:?} on PATH, which is in no JDK")),
            Some((found, _)) => return found,
        }
        looked.extend(usual_places().map(|place| place.display().to_string()));
        Jdk::installed().pop().ok_or(Error::NoJdk { looked })
    }

    pub fn at(home: impl AsRef<Path>) -> Result<Jdk, Error> {
        let given = home.as_ref();
        let not_a_jdk = |cause| Error::NotAJdk { home: given.to_owned(), cause };
        let folder = given.canonicalize().map_err(|cause| Error::Unreadable { path: given.to_owned(), cause })?;
        let (home, library) = LAYOUTS
            .iter()
            .filter_map(|layout| folder.join(layout).canonicalize().ok())
            .find_map(|home| class_library(&home).map(|library| (home, library)))
            .ok_or_else(|| not_a_jdk("it has neither lib/modules nor jre/lib/rt.jar"))?;
        let object = match library.extension() {
            Some(_) => Container::open(&library)?.read("java/lang/Object.class")?,
            None => JImage::open(&library)?.resource("java.base", "java/lang/Object.class")?,
        };
        let Some(&[0xCA, 0xFE, 0xBA, 0xBE, _, _, high, low, ..]) = object.as_deref() else {
            return Err(not_a_jdk("its class library has no java.lang.Object"));
        };
        let version = u32::from(u16::from_be_bytes([high, low])).saturating_sub(44);
        if !Jdk::VERSIONS.contains(&version) {
            return Err(Error::UnsupportedVersion { home, version });
        }
        // A JDK 8 is often named by its inner JRE, which has no javac.
        let outer = home.parent().filter(|outer| home.ends_with("jre") && outer.join("bin/javac").is_file());
        Ok(Jdk { home: outer.unwrap_or(&home).to_owned(), version })
    }

    /// The JDK that a `bin/java`, or a link to one, belongs to.
    pub fn of_launcher(java: &Path) -> Result<Jdk, Error> {
        let real = java.canonicalize().map_err(|cause| Error::Unreadable { path: java.to_owned(), cause })?;
        Jdk::at(real.ancestors().nth(2).unwrap_or(&real))
    }

    /// The JDK that typing `java` would run, where that can be told.
    pub fn on_path() -> Option<Jdk> {
        Jdk::of_launcher(&launchers_on_path().next()?).ok()
    }

    /// One JDK for each feature release on this machine, oldest first. One with `javac` is preferred.
    pub fn installed() -> Vec<Jdk> {
        let mut homes: Vec<_> =
            usual_places().flat_map(|place| place.read_dir()).flatten().flatten().map(|entry| entry.path()).collect();
        homes.sort();
        let mut found: Vec<_> = (java_home_variable().into_iter().map(Jdk::at))
            .chain(launchers_on_path().map(|java| Jdk::of_launcher(&java)))
            .chain(homes.into_iter().map(Jdk::at))
            .flatten()
            .collect();
        found.sort_by_cached_key(|jdk| (jdk.version, !jdk.tool("javac").is_file()));
        found.dedup_by_key(|jdk| jdk.version);
        found
    }

    /// The `java.home` property.
    pub fn java_home(&self) -> PathBuf {
        let jre = self.home.join("jre");
        if self.version == 8 && jre.is_dir() { jre } else { self.home.clone() }
    }

    /// Where a program such as `javac` is, if this is a full JDK.
    pub fn tool(&self, name: &str) -> PathBuf {
        self.home.join("bin").join(name)
    }
}

fn class_library(home: &Path) -> Option<PathBuf> {
    ["lib/modules", "jre/lib/rt.jar", "lib/rt.jar"].iter().map(|name| home.join(name)).find(|file| file.is_file())
}

fn java_home_variable() -> Option<PathBuf> {
    env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from)
}

fn launchers_on_path() -> impl Iterator<Item = PathBuf> {
    let folders: Vec<_> = env::var_os("PATH").map(|path| env::split_paths(&path).collect()).unwrap_or_default();
    folders.into_iter().map(|folder| folder.join("java")).filter(|java| java.is_file())
}

fn usual_places() -> impl Iterator<Item = PathBuf> {
    let home = env::home_dir().unwrap_or_default();
    USUAL_PLACES.iter().map(move |place| home.join(place)).filter(|place| place.is_absolute())
}

/// JDK 8's `sun.boot.class.path`. Vendors add to it, and only HotSpot's library has the list, with `%` for `java.home`.
pub fn standard_boot_path(java_home: &Path) -> Vec<PathBuf> {
    const START: &str = "%/lib/resources.jar:%/lib/rt.jar";
    const USUAL_REST: &str =
        ":%/lib/sunrsasign.jar:%/lib/jsse.jar:%/lib/jce.jar:%/lib/charsets.jar:%/lib/jfr.jar:%/classes";
    let files = walkdir::WalkDir::new(java_home.join("lib")).max_depth(3).sort_by_file_name().into_iter().flatten();
    let rest = files.filter(|file| file.path().file_stem().is_some_and(|stem| stem == "libjvm")).find_map(|library| {
        let bytes = super::map(library.path()).ok()?;
        let rest = &bytes[memchr::memmem::find(&bytes, START.as_bytes())? + START.len()..];
        Some(std::ffi::CStr::from_bytes_until_nul(rest).ok()?.to_str().ok()?.to_owned())
    });
    let list = format!("{START}{}", rest.as_deref().unwrap_or(USUAL_REST));
    list.split(':').map(|entry| java_home.join(entry.trim_start_matches("%/"))).collect()
}
