//! What the VM knows of particular classes of the JDK.

use crate::classfile::descriptor::Kind;
use crate::vm::Vm;
use crate::vm::class::Strength;
use crate::vm::clue::Landmark;
use crate::vm::heap::StringLayout;
use crate::vm::ids::{ClassId, FieldId};
use crate::vm::loading::Probe;

pub const LAUNCHER_HELPER: &str = "sun/launcher/LauncherHelper";
pub const METHOD_HANDLE_NATIVES: &str = "java/lang/invoke/MethodHandleNatives";
pub const METHOD_HANDLE: &str = "java/lang/invoke/MethodHandle";
pub const VAR_HANDLE: &str = "java/lang/invoke/VarHandle";
pub const CLASS_LOADER: &str = "java/lang/ClassLoader";
pub const THREAD: &str = "java/lang/Thread";

/// The field that the VM adds to tie an object to one of its own ids. It holds one more than the id.
pub const VM_ID: &str = "vm id";

/// The field by which a loader keeps the classes that it has only initiated: a list of pairs.
pub const DEPENDENCIES: &str = "vm dependencies";

/// Classes and field offsets that are needed too often to be looked up by name.
#[derive(Debug, Default, Clone)]
pub struct Known {
    pub object: ClassId,
    pub class: ClassId,
    pub string: ClassId,
    pub class_loader: ClassId,
    pub cloneable: ClassId,
    pub serializable: ClassId,
    pub boolean_array: ClassId,
    pub string_layout: StringLayout,
    /// `None` on JDK 8.
    pub builder_layout: Option<BuilderLayout>,
    /// `System.security`, until JDK 24.
    pub security_manager: Option<FieldId>,
    /// `Reference.referent`.
    pub referent: u32,
    /// `MethodHandle.form`.
    pub form: u32,
    /// `LambdaForm.vmentry`.
    pub vmentry: u32,
    /// The `VM_ID` of `MemberName`.
    pub member_id: u32,
}

/// The fields of `AbstractStringBuilder`.
#[derive(Debug, Clone, Copy)]
pub struct BuilderLayout {
    pub value: u32,
    pub coder: u32,
    pub count: u32,
}

impl Vm {
    /// For each class that the bootstrap loader defines.
    pub(super) fn note_boot_class(&mut self, class: ClassId) {
        let offset = |name| self.field_named(class, name).map(|field| field.offset);
        let required = |name| offset(name).unwrap_or_default();
        let mut known = self.known.clone();
        match self.classes[class].name.as_str() {
            "java/lang/Object" => known.object = class,
            "java/lang/Class" => known.class = class,
            CLASS_LOADER => known.class_loader = class,
            "java/lang/Cloneable" => known.cloneable = class,
            "java/io/Serializable" => known.serializable = class,
            "java/lang/String" => {
                known.string = class;
                known.string_layout =
                    StringLayout { value: required("value"), coder: offset("coder"), hash: required("hash") };
            }
            "java/lang/AbstractStringBuilder" => {
                known.builder_layout = offset("coder").map(|coder| BuilderLayout {
                    value: required("value"),
                    coder,
                    count: required("count"),
                })
            }
            "java/lang/System" => {
                known.security_manager =
                    self.classes[class].fields().find(|&field| self.fields[field].name == "security")
            }
            "java/lang/ref/Reference" => known.referent = required("referent"),
            METHOD_HANDLE => known.form = required("form"),
            "java/lang/invoke/LambdaForm" => known.vmentry = required("vmentry"),
            "java/lang/invoke/MemberName" => known.member_id = required(VM_ID),
            _ => {}
        }
        self.known = known;
    }
}

/// The fields that the VM adds to a class of the bootstrap loader, unless this JDK declares them itself.
pub fn added_fields(class: &str) -> &'static [(&'static str, Kind)] {
    match class {
        "java/lang/Class" => &[("protectionDomain", Kind::Reference), ("signers", Kind::Reference)],
        CLASS_LOADER => &[(VM_ID, Kind::Int), (DEPENDENCIES, Kind::Reference)],
        "java/lang/Module"
        | "jdk/internal/vm/Continuation"
        | "java/lang/StackFrameInfo"
        | "java/lang/invoke/MemberName" => &[(VM_ID, Kind::Int)],
        _ => &[],
    }
}

pub fn strength(class: &str) -> Option<Strength> {
    Some(match class.strip_prefix("java/lang/ref/")? {
        "SoftReference" => Strength::Soft,
        "WeakReference" => Strength::Weak,
        "FinalReference" => Strength::Final,
        "PhantomReference" => Strength::Phantom,
        _ => return None,
    })
}

/// For an instance method of `ClassLoader` or of a subclass.
pub fn loader_probe(class: &str, name: &str, descriptor: &str) -> Option<Probe> {
    match (name, descriptor) {
        ("loadClass", "(Ljava/lang/String;)Ljava/lang/Class;")
        | ("loadClass" | "loadClassOrNull", "(Ljava/lang/String;Z)Ljava/lang/Class;") => {
            Some(Probe::Request { name: 1 })
        }
        ("findClassInModuleOrNull", _) if class.starts_with("jdk/internal/loader/") => Some(Probe::Request { name: 2 }),
        ("<init>", _) if class == CLASS_LOADER && descriptor.starts_with("(Ljava/lang/Void;") => Some(Probe::NewLoader),
        ("close", "()V") => Some(Probe::Landmark(Landmark::Close)),
        _ => None,
    }
}

/// For a method of another class of the bootstrap loader.
pub fn search_probe(class: &str, name: &str, descriptor: &str) -> Option<Probe> {
    let is_entry = || class.contains("/URLClassPath$") && class.ends_with("Loader");
    let takes_only_a_name =
        || ["(Ljava/lang/String;)", "(Ljava/lang/String;Z)"].iter().any(|start| descriptor.starts_with(start));
    (name == "getResource" && is_entry() && takes_only_a_name()).then_some(Probe::Search)
}

/// Whether an instance method has the shape of `ClassFileTransformer`'s.
pub fn is_transformer(name: &str, descriptor: &str) -> bool {
    name == "transform" && descriptor.ends_with("Ljava/security/ProtectionDomain;[B)[B")
}

/// For a method of the bootstrap loader's classes.
pub fn landmark(class: &str, name: &str) -> Option<Landmark> {
    Some(match (class, name) {
        (THREAD, "dispatchUncaughtException") => Landmark::Uncaught,
        (THREAD, "exit") => Landmark::EndOfThread,
        ("java/lang/Throwable", "printStackTrace" | "getStackTrace") => Landmark::Reported,
        ("java/lang/Runtime", "gc") => Landmark::Collect,
        ("java/lang/Shutdown", "exit") => Landmark::Exit,
        ("java/lang/Shutdown", "shutdown") => Landmark::Shutdown,
        _ => return None,
    })
}

/// Whether the class is part of the machinery between a reflective request and the VM.
pub fn is_reflective(class: &str) -> bool {
    const PACKAGES: [&str; 5] =
        ["java/lang/reflect/", "java/lang/invoke/", "jdk/internal/reflect/", "sun/reflect/", "sun/invoke/"];
    let is_package_of = |package: &&str| class.starts_with(package);
    matches!(class, "java/lang/Class" | "sun/misc/Unsafe" | "jdk/internal/misc/Unsafe" | CLASS_LOADER)
        || class.starts_with("java/lang/System$")
        || matches!(class, "java/security/SecureClassLoader" | "java/lang/ClassValue")
        || class.ends_with("MethodFinder")
        || PACKAGES.iter().any(is_package_of)
}

/// Its subclasses are generated by reflection, are not verified, and may access anything.
pub fn is_magic_accessor(class: &str) -> bool {
    matches!(
        class,
        "sun/reflect/MagicAccessorImpl"
            | "jdk/internal/reflect/MagicAccessorImpl"
            | "jdk/internal/reflect/SerializationConstructorAccessorImpl"
    )
}

/// The annotations that keep a method out of stack traces.
pub const HIDDEN_ANNOTATIONS: [&str; 2] =
    ["Ljdk/internal/vm/annotation/Hidden;", "Ljava/lang/invoke/LambdaForm$Hidden;"];
pub const CALLER_SENSITIVE_ANNOTATIONS: [&str; 2] =
    ["Ljdk/internal/reflect/CallerSensitive;", "Lsun/reflect/CallerSensitive;"];
pub const COMPILED_FORM_ANNOTATION: &str = "Ljava/lang/invoke/LambdaForm$Compiled;";
