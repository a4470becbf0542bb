//! The command line of `classwalk inspect`, which takes javap's options as javap spells them.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::explorer::javap::{self, Visibility};
use crate::explorer::search::{Pattern, Query};

const LIKE_JAVAP: &str = "As in javap (with none of these, the text is that of -v -p)";
const ACROSS: &str = "Across the targets";

/// javap has these with one dash, which clap would take for a run of letters.
const ONE_DASH: [&str; 9] =
    ["-cp", "-classpath", "-verbose", "-constants", "-sysinfo", "-private", "-package", "-protected", "-public"];

#[derive(Debug, Clone, Args)]
#[command(args_override_self = true)]
pub struct InspectOptions {
    /// A class file, folder, jar, war, jmod or source file; `a.jar!/b.jar`; or a class or a JDK module by name
    #[arg(value_name = "TARGET", required_unless_present = "class_path")]
    pub targets: Vec<PathBuf>,
    /// Print in this form, and do not open the explorer
    #[arg(long, value_name = "F")]
    pub format: Option<Format>,
    /// Where to find classes by name; with no target, what to show. Also -cp [default: CLASSPATH, else .]
    #[arg(long, value_name = "PATH", aliases = ["cp", "classpath"])]
    pub class_path: Option<String>,
    /// Read multi-release jars as this Java release would [default: show every version]
    #[arg(long, value_name = "N")]
    pub multi_release: Option<u32>,
    /// The JDK whose classes are meant [default: JAVA_HOME, `java` on PATH, then the usual places]
    #[arg(long, value_name = "DIR")]
    pub java_home: Option<PathBuf>,
    /// The colours: dark, light, high-contrast, 16-colours, paper, plain, a theme of your own, or a file
    #[arg(long, value_name = "NAME")]
    pub theme: Option<String>,
    /// Where to look for sources, with colons between the places
    #[arg(long, value_name = "PATH", value_delimiter = ':')]
    pub source_path: Vec<PathBuf>,
    #[command(flatten)]
    pub question: Question,
    #[command(flatten)]
    pub selection: Selection,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Debug, Clone, Args)]
#[group(multiple = false, conflicts_with = "Selection")]
#[command(next_help_heading = ACROSS)]
pub struct Question {
    /// List the classes whose names are like this, the best first
    #[arg(long, value_name = "NAME")]
    find: Option<String>,
    /// List the uses of string constants that have this text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    string: Option<String>,
    /// List the fields and methods that match, as in 'close' or 'Reader.read*'
    #[arg(long, value_name = "PATTERN")]
    pub member: Option<String>,
    /// List the uses of a class, field or method, as in 'System.exit' or 'sun.misc.*'
    #[arg(long, value_name = "PATTERN")]
    uses: Option<String>,
    /// List the classes that occur more than once
    #[arg(long)]
    pub duplicates: bool,
    /// Compare two targets by members and code
    #[arg(long)]
    pub diff: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Args)]
#[command(next_help_heading = LIKE_JAVAP)]
pub struct Selection {
    /// Print everything about each member that is shown
    #[arg(short, long)]
    verbose: bool,
    /// Print the code
    #[arg(short = 'c')]
    code: bool,
    /// With -c, print lines and local variables
    #[arg(short = 'l')]
    lines: bool,
    /// Print descriptors
    #[arg(short = 's')]
    descriptors: bool,
    /// Print the values of constants
    #[arg(long)]
    constants: bool,
    /// Print each file's place, size and checksum
    #[arg(long)]
    sysinfo: bool,
    /// Show all members
    #[arg(short, long, group = "members")]
    private: bool,
    /// Show all but private members
    #[arg(long, group = "members")]
    package: bool,
    /// Show public and protected members
    #[arg(long, group = "members")]
    protected: bool,
    /// Show public members
    #[arg(long, group = "members")]
    public: bool,
}

impl Question {
    pub fn is_given(&self) -> bool {
        self.duplicates || self.diff || self.query().is_some()
    }

    pub fn query(&self) -> Option<Query> {
        let pattern = |text: &Option<String>| text.as_deref().map(Pattern::new);
        (self.find.clone().map(Query::Class).or(self.string.clone().map(Query::String)))
            .or(pattern(&self.member).map(Query::Member))
            .or(pattern(&self.uses).map(Query::Uses))
    }
}

impl Selection {
    pub fn is_given(&self) -> bool {
        *self != Selection::default()
    }

    pub fn options(&self) -> javap::Options {
        let &Selection { verbose, code, lines, descriptors, constants, sysinfo, .. } = self;
        let members = match self {
            Selection { public: true, .. } => Visibility::Public,
            Selection { protected: true, .. } => Visibility::Protected,
            _ if self.private || !self.is_given() => Visibility::Private,
            _ => Visibility::Package,
        };
        javap::Options { verbose: verbose || !self.is_given(), code, lines, descriptors, constants, sysinfo, members }
    }
}

/// Gives javap's options the second dash.
pub fn respell(words: &mut [OsString]) {
    for word in words.iter_mut().take_while(|word| *word != "--") {
        if let Some(option) = ONE_DASH.iter().find(|option| word == **option) {
            *word = format!("-{option}").into();
        }
    }
}
