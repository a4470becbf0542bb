//! What each bit of a flags word is called, which depends on what it is the flags of.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flagged {
    Class,
    InnerClass,
    Field,
    Method,
    Parameter,
    Module,
    Requires,
    /// An exported or opened package.
    Package,
    Resolution,
    CharacterRange,
}

type Bit = (u16, &'static str);

const PUBLIC: Bit = (0x0001, "ACC_PUBLIC");
const PRIVATE: Bit = (0x0002, "ACC_PRIVATE");
const PROTECTED: Bit = (0x0004, "ACC_PROTECTED");
const STATIC: Bit = (0x0008, "ACC_STATIC");
const FINAL: Bit = (0x0010, "ACC_FINAL");
const INTERFACE: Bit = (0x0200, "ACC_INTERFACE");
const ABSTRACT: Bit = (0x0400, "ACC_ABSTRACT");
const SYNTHETIC: Bit = (0x1000, "ACC_SYNTHETIC");
const ANNOTATION: Bit = (0x2000, "ACC_ANNOTATION");
const ENUM: Bit = (0x4000, "ACC_ENUM");
const MANDATED: Bit = (0x8000, "ACC_MANDATED");

impl Flagged {
    #[rustfmt::skip]
    fn bits(self) -> &'static [Bit] {
        match self {
            Flagged::Class => &[
                PUBLIC, FINAL, (0x0020, "ACC_SUPER"), INTERFACE, ABSTRACT, SYNTHETIC, ANNOTATION, ENUM,
                (0x8000, "ACC_MODULE"),
            ],
            Flagged::InnerClass => {
                &[PUBLIC, PRIVATE, PROTECTED, STATIC, FINAL, INTERFACE, ABSTRACT, SYNTHETIC, ANNOTATION, ENUM]
            }
            Flagged::Field => &[
                PUBLIC, PRIVATE, PROTECTED, STATIC, FINAL, (0x0040, "ACC_VOLATILE"), (0x0080, "ACC_TRANSIENT"),
                SYNTHETIC, ENUM,
            ],
            Flagged::Method => &[
                PUBLIC, PRIVATE, PROTECTED, STATIC, FINAL, (0x0020, "ACC_SYNCHRONIZED"), (0x0040, "ACC_BRIDGE"),
                (0x0080, "ACC_VARARGS"), (0x0100, "ACC_NATIVE"), ABSTRACT, (0x0800, "ACC_STRICT"), SYNTHETIC,
            ],
            Flagged::Parameter => &[FINAL, SYNTHETIC, MANDATED],
            Flagged::Module => &[(0x0020, "ACC_OPEN"), SYNTHETIC, MANDATED],
            Flagged::Requires => &[(0x0020, "ACC_TRANSITIVE"), (0x0040, "ACC_STATIC_PHASE"), SYNTHETIC, MANDATED],
            Flagged::Package => &[SYNTHETIC, MANDATED],
            Flagged::Resolution => &[
                (1, "DO_NOT_RESOLVE_BY_DEFAULT"), (2, "WARN_DEPRECATED"), (4, "WARN_DEPRECATED_FOR_REMOVAL"),
                (8, "WARN_INCUBATING"),
            ],
            Flagged::CharacterRange => &[
                (0x001, "statement"), (0x002, "block"), (0x004, "assignment"), (0x008, "flow-controller"),
                (0x010, "flow-target"), (0x020, "invoke"), (0x040, "create"), (0x080, "branch-true"),
                (0x100, "branch-false"),
            ],
        }
    }

    /// Each bit that is set and has a name, from the lowest.
    pub fn set(self, flags: u16) -> impl Iterator<Item = Bit> {
        self.bits().iter().copied().filter(move |(bit, _)| flags & bit != 0)
    }

    pub fn names(self, flags: u16) -> impl Iterator<Item = &'static str> {
        self.set(flags).map(|(_, name)| name)
    }

    /// Without the bits that have no meaning in a class file of this major version.
    pub fn defined_in(self, major: u16, flags: u16) -> u16 {
        let before = |version, bits| if major < version { bits } else { 0 };
        let undefined = match self {
            Flagged::Class => before(49, 0x7000) | before(53, 0x8000),
            Flagged::InnerClass | Flagged::Field => before(49, 0x7000),
            Flagged::Method => before(49, 0x10C0) | if (46..=60).contains(&major) { 0 } else { 0x0800 },
            _ => 0,
        };
        flags & !undefined & !self.unnamed(flags)
    }

    /// The bits that are set, and that mean nothing here.
    pub fn unnamed(self, flags: u16) -> u16 {
        self.bits().iter().fold(flags, |rest, (bit, _)| rest & !bit)
    }

    /// The modifiers that Java source would have. An interface does not say that it is abstract.
    pub fn keywords(self, flags: u16) -> impl Iterator<Item = &'static str> {
        let is_interface = matches!(self, Flagged::Class | Flagged::InnerClass) && flags & INTERFACE.0 != 0;
        self.names(flags).filter_map(move |name| {
            Some(match name {
                "ACC_PUBLIC" => "public",
                "ACC_PRIVATE" => "private",
                "ACC_PROTECTED" => "protected",
                "ACC_STATIC" | "ACC_STATIC_PHASE" => "static",
                "ACC_FINAL" => "final",
                "ACC_VOLATILE" => "volatile",
                "ACC_TRANSIENT" => "transient",
                "ACC_SYNCHRONIZED" => "synchronized",
                "ACC_NATIVE" => "native",
                "ACC_ABSTRACT" if !is_interface => "abstract",
                "ACC_STRICT" => "strictfp",
                "ACC_OPEN" => "open",
                "ACC_TRANSITIVE" => "transitive",
                _ => return None,
            })
        })
    }
}
