//! Which events are shown.

use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use walkdir::WalkDir;
use wildmatch::WildMatch;

use crate::classpath::Jar;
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
    /// On JDK 8 they are read when the first request is judged.
    packages_in_jars: Arc<OnceLock<FxHashSet<String>>>,
}

impl Filter {
    pub fn new(kinds: Kinds, all: bool, classes: Vec<Pattern>) -> Filter {
        Filter { kinds, all, classes, packages_in_jars: Arc::default() }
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
        // A prefix would not do: `javax.servlet` and `com.sun.jersey` are not the JDK's.
        match (package_of(name), vm.image()) {
            ("", _) => false,
            (package, Some(image)) => image.module_of(&package.replace('/', ".")).is_some(),
            (package, None) => self.packages_in_jars.get_or_init(|| packages_in_jars(&vm.config)).contains(package),
        }
    }
}

/// Those that have classes or resource bundles.
fn packages_in_jars(config: &Config) -> FxHashSet<String> {
    let files = WalkDir::new(config.java_home.join("lib")).max_depth(2).into_iter().flatten();
    let files = files.map(|file| file.into_path()).filter(|file| file.extension().is_some_and(|end| end == "jar"));
    let mut packages = FxHashSet::default();
    for jar in files.flat_map(|file| Jar::open(&file)) {
        for file in jar.names().flat_map(str::from_utf8) {
            if (file.ends_with(".class") || file.ends_with(".properties")) && !packages.contains(package_of(file)) {
                packages.insert(package_of(file).to_owned());
            }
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
        if name.contains('/') { self.0.matches(&name.replace('/', ".")) } else { self.0.matches(name) }
    }

    pub fn starts_with_star(&self) -> bool {
        self.0.pattern_chars().first() == Some(&'*')
    }

    /// What a class must match if this is to match `CLASS.MEMBER`. A member's name has no dot.
    pub fn of_owner(&self) -> Pattern {
        Pattern::new(&format!("{}*", self.to_string().rsplit_once('.').map_or("", |(owner, _)| owner)))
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

    #[test]
    fn a_pattern_that_matches_a_member_lets_its_owner_pass() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = |letters: &[u8]| {
            String::from_iter((0..random.u8(1..5)).map(|_| char::from(letters[random.usize(..letters.len())])))
        };
        for _ in 0..20_000 {
            let (pattern, class, member) = (Pattern::new(&text(b"ab.*?")), text(b"ab."), text(b"ab"));
            assert!(
                !pattern.matches(&format!("{class}.{member}")) || pattern.of_owner().matches(&class),
                "{pattern} on {class}.{member}"
            );
        }
    }
}
