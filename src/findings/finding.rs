//! What is found, and how it is put into words.

use std::cell::RefCell;
use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde::Serialize;
use wildmatch::WildMatch;

use crate::classfile::descriptor;
use crate::report::location::path_of;
use crate::report::words;
use crate::vm::Vm;
use crate::vm::clue::MemberId;
use crate::vm::event::{Event, Site};
use crate::vm::ids::{ClassId, LoaderId, ThreadId};

/// Its texts are safe to show on a terminal.
#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    pub kind: Kind,
    pub severity: Severity,
    pub summary: String,
    pub evidence: Vec<Evidence>,
    pub fix: String,
    /// The first is the one that the finding is about.
    pub classes: Vec<String>,
    pub loaders: Vec<String>,
    /// Folders too.
    pub jars: Vec<String>,
    /// The moment to go to.
    #[serde(rename = "seq", serialize_with = "seq")]
    pub cause: Event,
}

#[derive(Debug, Clone, Serialize)]
pub struct Evidence {
    pub text: String,
    /// Frames, places or the steps of a path.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
    /// The instruction whose line of source belongs here.
    #[serde(skip)]
    pub site: Option<Site>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(into = "String")]
pub enum Kind {
    InitCycle,
    InitDeadlock,
    InitFailed,
    ClassMissing,
    MemberMissing,
    ShadowedClass,
    LoaderMismatch,
    LoaderConstraint,
    AccessDenied,
    StaleConstant,
    LoaderLeak,
    BadClass,
}

const KINDS: [(Kind, &str); 12] = [
    (Kind::InitCycle, "init-cycle"),
    (Kind::InitDeadlock, "init-deadlock"),
    (Kind::InitFailed, "init-failed"),
    (Kind::ClassMissing, "class-missing"),
    (Kind::MemberMissing, "member-missing"),
    (Kind::ShadowedClass, "shadowed-class"),
    (Kind::LoaderMismatch, "loader-mismatch"),
    (Kind::LoaderConstraint, "loader-constraint"),
    (Kind::AccessDenied, "access-denied"),
    (Kind::StaleConstant, "stale-constant"),
    (Kind::LoaderLeak, "loader-leak"),
    (Kind::BadClass, "bad-class"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    /// A real hazard.
    Warning,
    /// It broke the run, or gave it a wrong value.
    Error,
}

/// `KIND`, or `KIND:PATTERN` for those that name such a class or jar.
#[derive(Debug, Clone, PartialEq)]
pub struct Selector {
    kind: Kind,
    pattern: Option<WildMatch>,
}

fn seq<S: serde::Serializer>(event: &Event, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u64(event.seq)
}

impl Finding {
    /// What finds it again in another run.
    pub fn selector(&self) -> String {
        // A hidden class's suffix, and what had to be escaped, are not the same in every run.
        let name = self.classes[0].split_inclusive(['/', '\\', ' ']).next().unwrap_or_default();
        format!("{}:{}", self.kind, name.replace(['/', '\\', ' '], "*"))
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(KINDS[*self as usize].1)
    }
}

impl From<Kind> for String {
    fn from(kind: Kind) -> String {
        kind.to_string()
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(["note", "warning", "error"][*self as usize])
    }
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Selector, String> {
        let (name, pattern) = text.split_once(':').map_or((text, None), |(name, pattern)| (name, Some(pattern)));
        let (kind, _) = KINDS.into_iter().find(|(_, known)| *known == name).ok_or_else(|| {
            format!("there is no kind of finding {name:?}. The kinds are: {}", KINDS.map(|(_, name)| name).join(", "))
        })?;
        Ok(Selector { kind, pattern: pattern.map(WildMatch::new) })
    }
}

impl Selector {
    pub fn matches(&self, finding: &Finding) -> bool {
        let file_names = finding.jars.iter().filter_map(|path| path.rsplit('/').next());
        let mut names = finding.classes.iter().chain(&finding.jars).map(String::as_str).chain(file_names);
        finding.kind == self.kind && self.pattern.as_ref().is_none_or(|it| names.any(|name| it.matches(name)))
    }

    /// The first that is about such a class, or else that names one.
    pub fn pick<'a>(&self, findings: &'a [Finding]) -> Option<&'a Finding> {
        let is_about = |finding: &Finding| self.pattern.as_ref().is_none_or(|it| it.matches(&finding.classes[0]));
        findings.iter().filter(|finding| self.matches(finding)).min_by_key(|finding| !is_about(finding))
    }
}

/// A finding that is being written. It keeps each class, loader and jar that it is asked to name.
pub(super) struct Draft<'a> {
    pub vm: &'a Vm,
    classes: RefCell<Vec<String>>,
    loaders: RefCell<Vec<String>>,
    jars: RefCell<Vec<String>>,
    evidence: RefCell<Vec<Evidence>>,
}

/// What is wrong, and what mends it.
pub(super) struct Diagnosis {
    pub kind: Kind,
    pub summary: String,
    pub fix: String,
}

fn keep(list: &RefCell<Vec<String>>, name: String) -> String {
    if !list.borrow().contains(&name) {
        list.borrow_mut().push(name.clone());
    }
    name
}

impl<'a> Draft<'a> {
    /// The first class that it names is the one that the finding is about.
    pub fn new(vm: &'a Vm) -> Draft<'a> {
        let (classes, loaders, jars, evidence) = Default::default();
        Draft { vm, classes, loaders, jars, evidence }
    }

    pub fn finish(self, Diagnosis { kind, summary, fix }: Diagnosis, severity: Severity, cause: Event) -> Finding {
        if self.classes.borrow().is_empty() {
            self.name(&cause.name);
        }
        let [classes, loaders, jars] = [self.classes, self.loaders, self.jars].map(RefCell::into_inner);
        let [summary, fix] = [summary, fix].map(words::printable);
        Finding { kind, severity, summary, evidence: self.evidence.into_inner(), fix, classes, loaders, jars, cause }
    }

    pub fn say(&self, text: String) {
        self.list(text, []);
    }

    pub fn list(&self, text: String, details: impl IntoIterator<Item = String>) {
        self.add(text, details.into_iter().collect(), None);
    }

    pub fn say_at(&self, text: String, site: Site) {
        self.with_stack(text, [site]);
    }

    pub fn with_stack_of(&self, text: String, event: &Event) {
        self.with_stack(text, self.vm.events.stack(event.stack));
    }

    /// Of the JDK's frames only those are kept that the application has called. It is mostly the VM that calls
    /// `loadClass`.
    pub fn with_stack(&self, text: String, innermost_first: impl IntoIterator<Item = Site>) {
        const MOST_FRAMES: usize = 40;
        let sites = Vec::from_iter(innermost_first.into_iter().filter(|site| !self.vm.is_hidden_frame(site.method)));
        let is_own = |site: &Site| self.vm.owner(site.method).is_application;
        let own = sites.iter().copied().find(is_own);
        let is_called = |index: usize| {
            sites.get(index + 1).map_or(own.is_none(), is_own)
                && self.vm.methods[sites[index].method].name != "loadClass"
        };
        let is_kept = |&index: &usize| is_own(&sites[index]) || is_called(index);
        let frames = (0..sites.len()).filter(is_kept).take(MOST_FRAMES).map(|index| self.frame(sites[index]));
        self.add(text, frames.collect(), own);
    }

    fn add(&self, text: String, details: Vec<String>, site: Option<Site>) {
        let (text, details) = (words::printable(text), details.into_iter().map(words::printable).collect());
        self.evidence.borrow_mut().push(Evidence { text, details, site });
    }

    /// As a stack trace has it, which an IDE turns into a link.
    fn frame(&self, site: Site) -> String {
        let file = &self.vm.owner(site.method).file;
        let source = file.text_attribute(file.attributes, "SourceFile").unwrap_or("Unknown Source".into());
        let line = self.vm.line(site).map_or_default(|line| format!(":{line}"));
        format!("at {}({source}{line})", words::method(self.vm, site.method))
    }

    pub fn class(&self, class: ClassId) -> String {
        keep(&self.classes, words::class(self.vm, class))
    }

    /// For a name in internal form.
    pub fn name(&self, name: &str) -> String {
        keep(&self.classes, words::dotted(name))
    }

    pub fn loader(&self, loader: LoaderId) -> String {
        keep(&self.loaders, words::loader(self.vm, loader))
    }

    pub fn place(&self, location: &str) -> String {
        let path = path_of(location);
        if path.starts_with('/') {
            keep(&self.jars, words::printable(&path));
        }
        short(&path)
    }

    /// The jar or folder that the class came from, or else its loader.
    pub fn home(&self, class: ClassId) -> String {
        let class = &self.vm.classes[class];
        match class.source.contains('/') {
            _ if !class.is_application => format!("JDK {}", self.vm.version()),
            true => self.place(&class.source),
            false => format!("loader {}", self.loader(class.loader)),
        }
    }

    /// `com.acme.Tag comes from ids.jar, through loader app`.
    pub fn origin(&self, id: ClassId) -> String {
        let (name, class) = (self.class(id), &self.vm.classes[id]);
        match class.source.contains('/') || !class.is_application {
            true => format!("{name} comes from {}, through loader {}", self.home(id), self.loader(class.loader)),
            false => format!("{name} was defined by loader {}", self.loader(class.loader)),
        }
    }

    pub fn site(&self, site: Site) -> String {
        self.class(self.vm.methods[site.method].class);
        words::site(self.vm, site)
    }

    pub fn thread(&self, thread: ThreadId) -> String {
        format!("thread \"{}\"", words::thread(self.vm, thread))
    }

    /// `void com.acme.Tag.set(int)`.
    pub fn member(&self, member: MemberId) -> String {
        let (class, name, descriptor, _) = self.vm.parts_of(member);
        self.declaration(class, &name, &descriptor)
    }

    pub fn declaration(&self, class: ClassId, name: &str, member: &str) -> String {
        let class = self.class(class);
        if !member.starts_with('(') {
            return format!("{} {class}.{name}", descriptor::source_form(member));
        }
        match (name, descriptor::source_parameters(member)) {
            ("<init>", parameters) => format!("new {class}({parameters})"),
            (_, parameters) => {
                format!("{} {class}.{name}({parameters})", descriptor::source_form(descriptor::result(member)))
            }
        }
    }
}

/// A path as the user would type it here, or else its end. A jar within a jar goes by its own name.
pub(super) fn short(path: &str) -> String {
    if let Some((_, inner)) = path.rsplit_once('/').filter(|_| path.contains("!/") && path.ends_with(".jar")) {
        return inner.to_owned();
    }
    let here = std::env::current_dir().ok().filter(|here| here.parent().is_some());
    let relative = here.and_then(|here| Some(Path::new(path).strip_prefix(here).ok()?.to_string_lossy().into_owned()));
    let slash = if Path::new(path).is_dir() { "/" } else { "" };
    match relative {
        Some(path) if path.is_empty() => "./".to_owned(),
        Some(path) => path + slash,
        None => words::source(&format!("{path}{slash}")),
    }
}

/// `a`, `a and b`, `a, b and c`, and from five on `a, b, c and 2 more`.
pub(super) fn enumerate(items: impl IntoIterator<Item = String>) -> String {
    let mut items = Vec::from_iter(items);
    if items.len() > 4 {
        let more = format!("{} more", items.len() - 3);
        items.splice(3.., [more]);
    }
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}
