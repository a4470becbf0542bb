//! Stack traces. A `Throwable`'s backtrace is an `Object[]`: an `int[]` of methods and offsets, and then the mirrors
//! that keep those methods' classes loaded.

use std::fmt::Write;

use crate::classfile::descriptor::Kind;
use crate::vm::Vm;
use crate::vm::event::Site;
use crate::vm::ids::{ClassId, MethodId};
use crate::vm::loading::Module;
use crate::vm::value::Ref;

/// Unless an option says otherwise.
const DEEPEST_TRACE: usize = 1024;
/// Set on the first offset if hidden frames lay above it.
const UNDER_HIDDEN: u32 = 1 << 16;
const NATIVE_LINE: i32 = -2;

impl Vm {
    /// Whether stack traces leave the method out.
    pub fn is_hidden_frame(&self, method: MethodId) -> bool {
        let class = self.owner(method);
        self.methods[method].is_hidden || (class.is_hidden() && self.version() >= 15)
    }

    /// Those of a stack that its trace has.
    pub(in crate::vm) fn traced(&self, sites: impl Iterator<Item = Site>) -> Vec<Site> {
        let depth = match self.config.number("MaxJavaStackTraceDepth") {
            Some(0) => usize::MAX,
            depth => depth.map_or(DEEPEST_TRACE, |depth| depth as usize),
        };
        sites.filter(|site| !self.is_hidden_frame(site.method)).take(depth).collect()
    }

    pub(in crate::vm) fn fill_in_backtrace(&mut self, exception: Ref) {
        let class = self.class_of(exception);
        let is_own = |site: &Site, name: &str| {
            let method = &self.methods[site.method];
            method.name == name && self.is_subtype(class, method.class)
        };
        let sites = self.sites().skip_while(|site| is_own(site, "fillInStackTrace"));
        let mut sites = sites.skip_while(|site| is_own(site, "<init>")).peekable();
        let is_under_hidden = sites.peek().is_some_and(|site| self.is_hidden_frame(site.method));
        let sites = self.traced(sites);

        let mut words = Vec::from_iter(sites.iter().flat_map(|site| [site.method.raw(), site.offset.into()]));
        if let (Some(first), true) = (words.get_mut(1), is_under_hidden) {
            *first |= UNDER_HIDDEN;
        }
        let mut parts = vec![self.array_of(ClassId::primitive(Kind::Int), &words)];
        let classes = sites.iter().map(|site| self.methods[site.method].class);
        parts.extend(classes.filter(|&class| !self.is_permanent(class)).map(|class| self.classes[class].mirror));
        parts.dedup();
        let backtrace = self.array_of(self.known.object, &parts);
        self.set(exception, "backtrace", backtrace);
        self.set(exception, "depth", sites.len() as u32);
    }

    fn backtrace_words(&self, backtrace: Ref) -> Ref {
        self.heap.elements(backtrace).next().unwrap_or_default()
    }

    /// Innermost first.
    pub(in crate::vm) fn backtrace_sites(&self, backtrace: Ref) -> Vec<Site> {
        let words = Vec::from_iter(self.heap.elements::<u32>(self.backtrace_words(backtrace)));
        let sites = words
            .as_chunks()
            .0
            .iter()
            .map(|&[method, offset]| Site { method: MethodId::from_raw_unchecked(method), offset: offset as u16 });
        sites.filter(|site| self.methods.get(site.method).is_some()).collect()
    }

    /// `None` if the frame that made the exception is not in its trace.
    pub(super) fn origin(&self, exception: Ref) -> Option<Site> {
        let backtrace = self.get(exception, "backtrace");
        let first_offset = self.heap.elements::<u32>(self.backtrace_words(backtrace)).nth(1)?;
        self.backtrace_sites(backtrace).first().copied().filter(|_| first_offset & UNDER_HIDDEN == 0)
    }

    /// Fills in a `StackTraceElement`.
    pub(in crate::vm) fn describe_site(&mut self, element: Ref, site: Site) {
        let (method, class) = (&self.methods[site.method], self.owner(site.method));
        let module = &self.modules[class.module];
        let line = if method.is_native() { NATIVE_LINE } else { self.line(site).map_or(-1, i32::from) };
        let texts = [
            ("declaringClass", Some(class.binary_name())),
            ("methodName", Some(method.name.to_string())),
            ("fileName", class.file.text_attribute(class.file.attributes, "SourceFile").map(String::from)),
            ("moduleName", module.name.map(|name| name.to_string())),
            ("moduleVersion", module.version.map(|version| version.to_string())),
        ];
        let (mirror, loader_name): (Ref, Ref) =
            (class.mirror, self.own_name_of_loader(self.loaders[class.loader].object));
        self.set(element, "declaringClassObject", mirror);
        self.set(element, "classLoaderName", loader_name);
        self.set(element, "lineNumber", line);
        for (field, text) in texts {
            let string = text.map_or(Ref::NULL, |text| self.intern_name(&text));
            self.set(element, field, string);
        }
    }

    /// As HotSpot prints a frame when no Java code can.
    fn trace_line(&self, site: Site) -> String {
        let (method, class) = (&self.methods[site.method], self.owner(site.method));
        let module = match &self.modules[class.module] {
            Module { name: Some(name), version, .. } if self.version() > 8 => {
                format!("{name}{}/", version.map(|version| format!("@{version}")).unwrap_or_default())
            }
            _ => String::new(),
        };
        let place = match (class.file.text_attribute(class.file.attributes, "SourceFile"), self.line(site)) {
            _ if method.is_native() => "Native Method".to_owned(),
            (Some(file), Some(line)) => format!("{file}:{line}"),
            (file, _) => file.map_or("Unknown Source".to_owned(), String::from),
        };
        format!("{}.{}({module}{place})", class.binary_name(), method.name)
    }

    /// An exception's class and message.
    pub fn summary(&self, exception: Ref) -> String {
        let class = self.classes[self.class_of(exception)].binary_name();
        self.optional_string(self.get(exception, "detailMessage"))
            .map(|message| format!("{class}: {message}"))
            .unwrap_or(class)
    }

    /// The exception, and then what it wraps. Some of the JDK's have their own field for that.
    pub fn causes(&self, exception: Ref) -> impl Iterator<Item = Ref> {
        const MOST_CAUSES: usize = 16;
        const FIELDS: [&str; 5] = ["cause", "target", "exception", "ex", "undeclaredThrowable"];
        let cause_of = |&exception: &Ref| {
            let fields = self.instance_values(exception).map(|(field, value)| (&self.fields[field], value));
            let fields = fields.filter(|(field, _)| {
                FIELDS.contains(&field.name.as_str()) && !self.classes[field.class].is_application
            });
            fields
                .filter_map(|(_, value)| value.object())
                .find(|&cause| cause != exception && self.is_a(cause, "java/lang/Throwable"))
        };
        std::iter::successors(Some(exception), cause_of).take(MOST_CAUSES)
    }

    /// An exception's stack, innermost first.
    pub fn trace_of(&self, exception: Ref) -> Vec<Site> {
        self.backtrace_sites(self.get(exception, "backtrace"))
    }

    /// An exception and its causes with their traces, made without running Java code.
    pub fn exception_report(&self, exception: Ref) -> String {
        let mut report = String::new();
        for (index, exception) in self.causes(exception).enumerate() {
            let _ = writeln!(report, "{}{}", if index == 0 { "" } else { "Caused by: " }, self.summary(exception));
            for site in self.trace_of(exception) {
                let _ = writeln!(report, "\tat {}", self.trace_line(site));
            }
        }
        report
    }
}
