//! The built-in samples. Their sources are in `samples/<sample>/<unit>/`.

use std::path::PathBuf;

use super::Error;
use super::compile::{Compiler, Unit};

#[derive(Debug)]
pub struct Sample {
    pub name: &'static str,
    pub title: &'static str,
    /// What to watch for.
    pub summary: &'static str,
    /// The unit `app` holds `Main`.
    pub units: &'static [SampleUnit],
}

/// A folder of classes. The program finds it through the system property `<name>.dir`, unless it is on the class path.
#[derive(Debug)]
pub struct SampleUnit {
    pub name: &'static str,
    /// The relative path and the text of each file.
    pub sources: &'static [(&'static str, &'static str)],
    javac_options: &'static [&'static str],
    on_class_path: bool,
    /// The earlier unit that it is compiled against.
    uses: Option<&'static str>,
}

macro_rules! unit {
    ($sample:literal / $name:literal: $($file:literal),+) => {
        SampleUnit {
            name: $name,
            sources: &[$(($file, include_str!(concat!("../../samples/", $sample, "/", $name, "/", $file)))),+],
            javac_options: &[],
            on_class_path: matches!($name.as_bytes(), b"app"),
            uses: None,
        }
    };
}

static SAMPLES: [Sample; 10] = [
    Sample {
        name: "init-order",
        title: "Superclass before subclass",
        summary: "Reading a constant of Derived triggers nothing. `new Derived()` stops at step 7 to initialise Base first.",
        units: &[unit!("init-order" / "app": "Main.java")],
    },
    Sample {
        name: "eleven-steps",
        title: "All eleven steps of initialisation",
        summary: "A class that is asked for again by its own thread, one that another thread waits for, and one that fails.",
        units: &[unit!("eleven-steps" / "app": "Main.java")],
    },
    Sample {
        name: "load-link-init",
        title: "Loaded, linked, initialised",
        summary: "One class is taken through the three stages one at a time, and the verifier loads two that never run.",
        units: &[unit!("load-link-init" / "app": "Main.java")],
    },
    Sample {
        name: "builtin-loaders",
        title: "The built-in loaders and their parents",
        summary: "Three loaders exist before main starts. See which is whose parent, and which classes each defines.",
        units: &[unit!("builtin-loaders" / "app": "Main.java")],
    },
    Sample {
        name: "delegation",
        title: "Delegation: the parent is asked first",
        summary: "A request climbs to the top before anyone searches. Only when the parents fail does the child look.",
        units: &[unit!("delegation" / "app": "Main.java")],
    },
    Sample {
        name: "find-class",
        title: "A loader that overrides findClass",
        summary: "A loader of your own defines a class from a folder, and is then asked for everything that it uses.",
        units: &[unit!("find-class" / "app": "Main.java"), unit!("find-class" / "plugin": "Plugin.java")],
    },
    Sample {
        name: "child-first",
        title: "A child-first loadClass",
        summary: "Parent and child both have a Greeter. Searching first makes a second class of that name, and a cast fails.",
        units: &[
            unit!("child-first" / "app": "Main.java", "Greeter.java"),
            unit!("child-first" / "webapp": "Greeter.java"),
        ],
    },
    Sample {
        name: "two-versions",
        title: "Two versions of one library",
        summary: "Sibling loaders each define a Library. The two have their own initialisation and their own statics.",
        units: &[
            unit!("two-versions" / "app": "Main.java"),
            unit!("two-versions" / "v1": "Library.java"),
            unit!("two-versions" / "v2": "Library.java"),
        ],
    },
    Sample {
        name: "own-string",
        title: "A java.lang.String of your own",
        summary: "It is on the class path and never wins: the bootstrap loader answers first, and no other may define it.",
        units: &[
            unit!("own-string" / "app": "Main.java"),
            SampleUnit {
                // With modules, javac refuses a package that java.base already has.
                javac_options: &["-source", "8", "-target", "8"],
                on_class_path: true,
                ..unit!("own-string" / "impostor": "java/lang/String.java")
            },
        ],
    },
    Sample {
        name: "dispatch",
        title: "Overloading against overriding",
        summary: "javac picks an overload by the declared type. The JVM picks an override by the object's class, from a table.",
        units: &[unit!("dispatch" / "app": "Main.java")],
    },
];

static FAULTS: [Sample; 12] = [
    Sample {
        name: "init-cycle",
        title: "A static that is read too early",
        summary: "Two initialisers need each other, and one copies a null that the other has yet to replace.",
        units: &[unit!("init-cycle" / "app": "Main.java")],
    },
    Sample {
        name: "init-deadlock",
        title: "An initialiser that waits for a thread",
        summary: "A worker needs the class whose initialiser has started it and waits for it.",
        units: &[unit!("init-deadlock" / "app": "Main.java")],
    },
    Sample {
        name: "init-failed",
        title: "Could not initialize class",
        summary: "The first error of an initialiser is swallowed, and the next use is told nothing of it.",
        units: &[unit!("init-failed" / "app": "Main.java")],
    },
    Sample {
        name: "class-missing",
        title: "The verifier needs a class that is never used",
        summary: "An optional class is absent, and a branch that is never taken is enough to need it.",
        units: &[
            unit!("class-missing" / "pdf": "Pdf.java"),
            unit!("class-missing" / "app": "Main.java").against("pdf"),
        ],
    },
    Sample {
        name: "member-missing",
        title: "A method whose result has changed",
        summary: "The caller would still compile, but its class file names a method that is gone.",
        units: &[
            unit!("member-missing" / "v1": "Cart.java"),
            unit!("member-missing" / "app": "Main.java").against("v1"),
            unit!("member-missing" / "v2": "Cart.java").on_class_path(),
        ],
    },
    Sample {
        name: "shadowed-class",
        title: "An old copy hides the mended one",
        summary: "Two folders on the class path have a Tax, and the first wins.",
        units: &[
            unit!("shadowed-class" / "stale": "Tax.java").on_class_path(),
            unit!("shadowed-class" / "app": "Main.java"),
        ],
    },
    Sample {
        name: "loader-mismatch",
        title: "Session cannot be cast to Session",
        summary: "Two loaders define one file, which makes two classes.",
        units: &[unit!("loader-mismatch" / "app": "Main.java")],
    },
    Sample {
        name: "loader-constraint",
        title: "Two loaders disagree on a parameter",
        summary: "A plug-in with its own copy of a class passes one to its host.",
        units: &[unit!("loader-constraint" / "app": "Main.java")],
    },
    Sample {
        name: "access-denied",
        title: "One package name, two run-time packages",
        summary: "A package-private call that compiled is refused across loaders.",
        units: &[unit!("access-denied" / "app": "Main.java")],
    },
    Sample {
        name: "stale-constant",
        title: "A constant that was compiled in",
        summary: "The library has a new version number, and its caller prints the old one.",
        units: &[
            unit!("stale-constant" / "v1": "Release.java"),
            unit!("stale-constant" / "app": "Main.java").against("v1"),
            unit!("stale-constant" / "v2": "Release.java").on_class_path(),
        ],
    },
    Sample {
        name: "loader-leak",
        title: "A closed loader that stays",
        summary: "One listener in the host's list keeps a plug-in's loader and all its classes.",
        units: &[unit!("loader-leak" / "app": "Main.java")],
    },
    Sample {
        name: "bad-class",
        title: "A superclass has become an interface",
        summary: "A class is refused for a change in another.",
        units: &[
            unit!("bad-class" / "v1": "Shape.java"),
            unit!("bad-class" / "app": "Main.java").against("v1"),
            unit!("bad-class" / "v2": "Shape.java").on_class_path(),
        ],
    },
];

/// One for each kind of finding, under its name.
pub fn faults() -> &'static [Sample] {
    &FAULTS
}

/// Those that run to their end, in teaching order.
pub fn all() -> &'static [Sample] {
    &SAMPLES
}

/// Those of `all` and `faults`, and of the one that needs Maven, with commas.
pub fn names() -> String {
    Vec::from_iter(SAMPLES.iter().chain(&FAULTS).map(|sample| sample.name).chain([super::spring_boot::NAME])).join(", ")
}

pub(super) fn find(name: &str) -> Result<&'static Sample, Error> {
    SAMPLES
        .iter()
        .chain(&FAULTS)
        .find(|sample| sample.name == name)
        .ok_or_else(|| Error::UnknownSample(name.to_owned()))
}

impl Sample {
    /// The arguments for `java` that run it, and its source roots.
    pub(super) fn compile(&self, compiler: &Compiler) -> Result<(Vec<String>, Vec<PathBuf>), Error> {
        let build = compiler.compile(&self.units.iter().map(SampleUnit::to_unit).collect::<Vec<_>>())?;
        let (shared, apart): (Vec<_>, Vec<_>) = self.units.iter().partition(|unit| unit.on_class_path);
        let property = |unit: &&SampleUnit| format!("-D{}.dir={}", unit.name, build.classes(unit.name).display());
        let mut arguments: Vec<_> = apart.iter().map(property).collect();
        arguments.extend(["-cp".to_owned(), build.class_path(shared.iter().map(|unit| unit.name))?, "Main".to_owned()]);
        let mut roots = Vec::from_iter(self.units.iter().map(|unit| build.sources(unit.name)));
        // A version that is only compiled against comes before `app`, and must not be taken for the one that runs.
        roots.rotate_left(self.units.iter().position(|unit| unit.name == "app").unwrap_or_default());
        Ok((arguments, roots))
    }
}

impl SampleUnit {
    const fn against(self, unit: &'static str) -> SampleUnit {
        SampleUnit { uses: Some(unit), ..self }
    }

    const fn on_class_path(self) -> SampleUnit {
        SampleUnit { on_class_path: true, ..self }
    }

    fn to_unit(&self) -> Unit {
        Unit {
            name: self.name.to_owned(),
            sources: self.sources.iter().map(|&(path, text)| (path.to_owned(), text.to_owned())).collect(),
            options: self.javac_options.iter().map(|&option| option.to_owned()).collect(),
            uses: self.uses.into_iter().map(str::to_owned).collect(),
        }
    }
}
