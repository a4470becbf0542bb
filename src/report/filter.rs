//! Which events are shown.

use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use walkdir::WalkDir;
use wildmatch::WildMatch;

use crate::classpath::{JImage, Jar};
use crate::vm::Vm;
use crate::vm::config::Config;
use crate::vm::event::{Detail, Event, Kinds, Trigger};
use crate::vm::ids::MethodId;
use crate::vm::loading::{Role, package_of};
use crate::vm::watch::{Scope, Watch};

/// It serves runs on one JDK only.
#[derive(Debug, Clone)]
pub struct Filter {
    pub kinds: Kinds,
    /// The JDK's own classes too.
    pub all: bool,
    /// A class must match one of them, unless there are none.
    pub classes: Vec<Pattern>,
    /// Read when the first request is judged.
    jdk_packages: Arc<OnceLock<FxHashSet<String>>>,
}

impl Filter {
    pub fn new(kinds: Kinds, all: bool, classes: Vec<Pattern>) -> Filter {
        Filter { kinds, all, classes, jdk_packages: Arc::default() }
    }

    /// What the VM must report for this filter to choose from.
    pub fn watch(&self) -> Watch {
        Watch { events: self.kinds, scope: if self.all { Scope::All } else { Scope::Application }, ..Watch::default() }
    }

    /// The answer does not change as the run goes on.
    pub fn accepts(&self, vm: &Vm, event: &Event) -> bool {
        self.accepts_kind(vm, event) && self.accepts_name(vm, event)
    }

    /// As `accepts`, for many events: each name is matched once.
    pub fn memoized(&self, vm: &Vm) -> impl FnMut(&Event) -> bool {
        let mut verdicts = FxHashMap::default();
        move |event| {
            self.accepts_kind(vm, event)
                && (self.classes.is_empty()
                    || *verdicts.entry(event.name).or_insert_with(|| self.accepts_name(vm, event)))
        }
    }

    /// Whatever its kind.
    pub fn accepts_subject(&self, vm: &Vm, event: &Event) -> bool {
        (self.all || self.concerns_application(vm, event)) && self.accepts_name(vm, event)
    }

    fn accepts_kind(&self, vm: &Vm, event: &Event) -> bool {
        self.kinds.contains(event.detail.kind()) && (self.all || self.concerns_application(vm, event))
    }

    fn accepts_name(&self, vm: &Vm, event: &Event) -> bool {
        self.classes.is_empty() || self.classes.iter().any(|pattern| pattern.matches_event(vm, event))
    }

    /// Whether the method's frames are shown, and stepped through.
    pub fn shows_frames_of(&self, vm: &Vm, method: MethodId) -> bool {
        let class = vm.owner(method);
        self.all || (class.is_application && !class.is_hidden())
    }

    pub fn concerns_application(&self, vm: &Vm, event: &Event) -> bool {
        let caller = event.cause.site.map(|site| vm.owner(site.method));
        let is_for_bundle = || caller.is_some_and(|class| !class.is_application && class.name.contains("Bundle"));
        match event.detail {
            // Name and cause are all that a request has on its way in, and its answer must go with it.
            Detail::Request { .. } => {
                let is_explicit =
                    matches!(event.cause.trigger, Trigger::Call(_)) && caller.is_some_and(|class| class.is_application);
                // The search for a resource bundle guesses at packages below the bundle's own.
                let is_guess = || is_for_bundle() && self.is_in_jdk_package(vm, package_of(&event.name));
                is_explicit || !(self.is_in_jdk_package(vm, &event.name) || is_guess())
            }
            Detail::Loader { .. } => vm.loaders[event.loader].role == Role::Custom && !is_for_bundle(),
            _ => event.class.is_some_and(|class| vm.classes[class].is_application),
        }
    }

    /// For a name in internal form.
    pub fn is_in_jdk_package(&self, vm: &Vm, name: &str) -> bool {
        self.jdk_packages.get_or_init(|| jdk_packages(&vm.config)).contains(package_of(name))
    }
}

/// A prefix would not do: `javax.servlet` and `com.sun.jersey` are not the JDK's.
fn jdk_packages(config: &Config) -> FxHashSet<String> {
    let mut packages = FxHashSet::default();
    let mut add = |file: &str| {
        let package = package_of(file);
        let is_code_or_bundle = file.ends_with(".class") || file.ends_with(".properties");
        if is_code_or_bundle && !package.is_empty() && !packages.contains(package) {
            packages.insert(package.to_owned());
        }
    };
    let lib = config.java_home.join("lib");
    if let Ok(image) = JImage::open(&lib.join("modules")) {
        image.entries().for_each(|(_, file)| add(&file));
    } else {
        let files = WalkDir::new(lib).max_depth(2).into_iter().flatten().map(|file| file.into_path());
        let jars = files.filter(|file| file.extension().is_some_and(|extension| extension == "jar"));
        for jar in jars.flat_map(|jar| Jar::open(&jar)) {
            jar.names().flat_map(str::from_utf8).for_each(&mut add);
        }
    }
    packages
}

/// Matches whole names: `*` stands for any text, `?` for one character, and `/` is as good as `.`.
#[derive(Debug, Clone, PartialEq)]
pub struct Pattern(WildMatch);

impl Pattern {
    pub fn new(text: &str) -> Pattern {
        Pattern(WildMatch::new(&text.replace('/', ".")))
    }

    pub fn matches(&self, name: &str) -> bool {
        self.0.matches(&name.replace('/', "."))
    }

    pub fn matches_event(&self, vm: &Vm, event: &Event) -> bool {
        self.matches(&super::words::binary_name(vm, event))
    }
}

impl FromStr for Pattern {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Pattern, Infallible> {
        Ok(Pattern::new(text))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_whole_names() {
        for (pattern, name, matches) in [
            ("com.acme.*", "com.acme.db.Pool", true),
            ("com.acme.*", "com.acmeish.Pool", false),
            ("com/acme/*", "com.acme.Pool", true),
            ("Main", "Main$Base", false),
            ("Main$*", "Main$Base", true),
            ("Main$*", "Main", false),
            ("*.Caf?", "a.Café", true),
        ] {
            assert_eq!(Pattern::new(pattern).matches(name), matches, "{pattern} on {name}");
        }
    }
}
