//! The words for the VM's things. All but [`binary_name`] are safe to show on a terminal.

use crate::classfile::descriptor::{self, Kind};
use crate::classfile::{PoolIndex, opcode};
use crate::explorer::disassemble;
use crate::explorer::text::{self, is_obeyed};
use crate::vm::class::State;
use crate::vm::event::{Cause, Event, Kinds, Observed, Phase, RequestOutcome, Site, Trigger};
use crate::vm::ids::{ClassId, FieldId, LoaderId, MethodId, ThreadId};
use crate::vm::init::Step;
use crate::vm::inspect::Value;
use crate::vm::linking::{Dispatch, Entry};
use crate::vm::procedure::Activity;
use crate::vm::value::{Ref, Slot};
use crate::vm::{Notice, Vm};

const KIND_NAMES: [(&str, Kinds); 13] = [
    ("request", Kinds::REQUEST),
    ("load", Kinds::LOAD),
    ("link", Kinds::LINK),
    ("resolve", Kinds::RESOLVE),
    ("init", Kinds::INIT),
    ("invoke", Kinds::INVOKE),
    ("return", Kinds::RETURN),
    ("loader", Kinds::LOADER),
    ("unload", Kinds::UNLOAD),
    ("throw", Kinds::THROW),
    ("catch", Kinds::CATCH),
    ("read", Kinds::READ),
    ("write", Kinds::WRITE),
];

/// The name of the first kind in the set.
pub fn kind_name(kind: Kinds) -> &'static str {
    KIND_NAMES.iter().find(|(_, each)| kind.contains(*each)).map_or("", |(name, _)| name)
}

/// Names with commas between them, or `all`.
pub fn parse_kinds(list: &str) -> Result<Kinds, String> {
    let kind = |word: &str| {
        let mut known = KIND_NAMES.iter().copied().chain([("all", Kinds::all())]);
        known.find(|(name, _)| word.eq_ignore_ascii_case(name)).map(|(_, kind)| kind).ok_or_else(|| {
            let names = KIND_NAMES.map(|(name, _)| name).join(", ");
            format!("there is no kind of event {word:?}. The kinds are: {names}, and all")
        })
    };
    list.split(',').map(str::trim).map(kind).collect()
}

/// The text, with what a terminal would obey written as a Java escape. That includes the marks that turn text around.
pub fn printable(text: impl Into<String>) -> String {
    let text = text.into();
    if !text.contains(is_obeyed) {
        return text;
    }
    let written = |c: char| if is_obeyed(c) { escaped(&c.to_string()) } else { c.to_string() };
    text.chars().map(written).collect()
}

fn escaped(string: &str) -> String {
    text::escaped(&cesu8::to_java_cesu8(string))
}

/// As `Class.getName` gives it, character for character.
pub fn binary_name(vm: &Vm, event: &Event) -> String {
    // A loader may answer with a class of another name.
    let class = event.class.map(|class| &vm.classes[class]).filter(|class| class.name == event.name);
    class.map_or_else(|| event.name.replace('/', "."), |class| class.binary_name())
}

pub fn class_name(vm: &Vm, event: &Event) -> String {
    printable(binary_name(vm, event))
}

/// `java.lang.String`, `int[]`.
pub fn class(vm: &Vm, class: ClassId) -> String {
    printable(vm.classes[class].source_name())
}

/// A name in internal form, with dots.
pub fn dotted(name: &str) -> String {
    printable(name.replace('/', "."))
}

pub fn loader(vm: &Vm, loader: LoaderId) -> String {
    printable(vm.loaders[loader].label.as_str())
}

pub fn thread(vm: &Vm, thread: ThreadId) -> String {
    printable(thread_name(vm, thread))
}

/// A thread has no name until its `Thread` is made, and a virtual thread need never have one.
pub(super) fn thread_name(vm: &Vm, thread: ThreadId) -> String {
    match vm.thread_name(thread) {
        name if !name.is_empty() => name,
        _ if thread == ThreadId::MAIN => "main".to_owned(),
        _ => format!("#{}", thread.raw()),
    }
}

/// `Main.run`.
pub fn method(vm: &Vm, method: MethodId) -> String {
    printable(format!("{}.{}", vm.owner(method).binary_name(), vm.methods[method].name))
}

/// `run(int, java.lang.String)`.
pub fn signature(vm: &Vm, method: MethodId) -> String {
    let method = &vm.methods[method];
    printable(format!("{}({})", method.name, descriptor::source_parameters(&method.descriptor)))
}

/// `Main.count`.
pub fn field(vm: &Vm, field: FieldId) -> String {
    let field = &vm.fields[field];
    printable(format!("{}.{}", vm.classes[field.class].binary_name(), field.name))
}

/// `Main.main line 22`, or with the offset where the class has no line numbers.
pub fn site(vm: &Vm, site: Site) -> String {
    let name = method(vm, site.method);
    match vm.line(site) {
        Some(line) => format!("{name} line {line}"),
        None if vm.methods[site.method].is_native() => name,
        None => format!("{name} offset {}", site.offset),
    }
}

/// `new at Main.main line 22`, `superclass of Derived`, `needed to verify Main.run`, `main class`.
pub fn cause(vm: &Vm, cause: Cause) -> String {
    let trigger = match cause.trigger {
        // The place of these is that of an earlier cause, which has been told.
        Trigger::MainClass => return "main class".to_owned(),
        Trigger::Superclass(name) => return format!("superclass of {}", dotted(&name)),
        Trigger::Superinterface(name) => return format!("superinterface of {}", dotted(&name)),
        Trigger::DefaultMethods(name) => return format!("superinterface of {} with default methods", dotted(&name)),
        Trigger::Verifying(verified) => return format!("needed to verify {}", method(vm, verified)),
        Trigger::NestHost(member) => return format!("nest host of {}", class(vm, member)),
        Trigger::Collection => return "garbage collection".to_owned(),
        Trigger::Vm => "needed by the VM".to_owned(),
        Trigger::Instruction(code) => opcode::mnemonic(code).to_owned(),
        Trigger::CatchType => "catch clause".to_owned(),
        Trigger::MethodHandle => "method handle".to_owned(),
        Trigger::Call(called) => {
            let owner = vm.owner(called).name;
            printable(format!("{}.{}", owner.rsplit('/').next().unwrap_or_default(), vm.methods[called].name))
        }
    };
    match cause.site {
        Some(place) => format!("{trigger} at {}", site(vm, place)),
        None => trigger,
    }
}

/// The cause as the end of a sentence: `because an instance is made (new at Main.main line 22)`.
pub fn because(vm: &Vm, why: Cause) -> String {
    let link = match why.trigger {
        Trigger::Instruction(code) if let Some(meaning) = instruction_meaning(code) => {
            return format!("because {meaning} ({})", cause(vm, why));
        }
        Trigger::MainClass | Trigger::Superclass(_) | Trigger::NestHost(_) => "it is the",
        Trigger::Superinterface(_) | Trigger::DefaultMethods(_) => "it is a",
        Trigger::Verifying(_) | Trigger::Vm => "it is",
        Trigger::CatchType | Trigger::MethodHandle | Trigger::Collection => "of a",
        Trigger::Instruction(_) | Trigger::Call(_) => "of",
    };
    format!("because {link} {}", cause(vm, why))
}

/// For the instructions that can load or initialise a class.
fn instruction_meaning(code: u8) -> Option<&'static str> {
    Some(match opcode::mnemonic(code) {
        "new" => "an instance is made",
        "getstatic" => "a static field is read",
        "putstatic" => "a static field is written",
        "invokestatic" => "a static method is called",
        "getfield" | "putfield" => "a field is used",
        "invokevirtual" | "invokespecial" | "invokeinterface" => "a method is called",
        "invokedynamic" => "a call site is linked",
        "anewarray" | "multianewarray" => "an array is made",
        "checkcast" | "instanceof" => "a type is tested",
        "ldc" | "ldc_w" | "ldc2_w" => "a constant names it",
        _ => return None,
    })
}

pub fn notice(notice: &Notice) -> String {
    printable(format!("{}: the run may differ from HotSpot from event {} on", notice.text, notice.seq))
}

/// A procedure frame: `init Derived, step 7`.
pub fn activity(vm: &Vm, activity: Activity) -> String {
    match activity {
        Activity::Boot => "boot the JDK".to_owned(),
        Activity::Launch => "launch the program".to_owned(),
        Activity::Thread => "run the thread".to_owned(),
        Activity::Load { name, loader: asked, .. } => format!("load {} through {}", dotted(&name), loader(vm, asked)),
        Activity::Define { name, loader: owner } => format!("define {} in {}", dotted(&name), loader(vm, owner)),
        Activity::Link { class: id, phase: now } => {
            format!("link {}, {}", class(vm, id), now.map_or("supertypes first", phase))
        }
        Activity::Resolve { class: id, index } => format!("resolve {index} of {}", class(vm, id)),
        Activity::Init { class: id, step: Some(step) } => format!("init {}, step {}", class(vm, id), step.number()),
        Activity::Init { class: id, step: None } => format!("init {}, linking first", class(vm, id)),
        Activity::Raise { exception } => format!("raise {}", dotted(&exception)),
        Activity::Continuation => "inside the VM".to_owned(),
    }
}

pub fn phase(phase: Phase) -> &'static str {
    match phase {
        Phase::Verify => "verify",
        Phase::Prepare => "prepare",
        Phase::Tables => "tables",
    }
}

pub fn outcome(outcome: RequestOutcome) -> &'static str {
    match outcome {
        RequestOutcome::Cached => "cached",
        RequestOutcome::Delegated => "delegated",
        RequestOutcome::Defined => "defined",
        RequestOutcome::NotFound => "not found",
    }
}

/// At most 24 columns.
pub fn step_title(step: Step) -> &'static str {
    match step {
        Step::Lock => "take the lock",
        Step::Wait => "wait for another thread",
        Step::Reenter => "recursive request",
        Step::AlreadyDone => "already initialised",
        Step::AlreadyFailed => "already erroneous",
        Step::Claim => "mark as in progress",
        Step::Supertypes => "supertypes first",
        Step::Run => "run <clinit>",
        Step::Finish => "mark as initialised",
        Step::Wrap => "<clinit> threw",
        Step::Fail => "mark as erroneous",
    }
}

/// One sentence.
pub fn step_explanation(step: Step) -> &'static str {
    match step {
        Step::Lock => "Take the class's initialisation lock, so that one thread at a time looks at its state.",
        Step::Wait => "Another thread is initialising the class: wait until it has finished or failed.",
        Step::Reenter => "This thread is already initialising the class: return at once and use it unfinished.",
        Step::AlreadyDone => "The class is initialised: there is nothing to do.",
        Step::AlreadyFailed => "An earlier attempt failed, and there is no second one: throw NoClassDefFoundError.",
        Step::Claim => "Mark the class as being initialised by this thread, and release the lock.",
        Step::Supertypes => "Initialise the superclass, then the superinterfaces that declare default methods.",
        Step::Run => "Run <clinit>: the static field initialisers and static blocks, in source order.",
        Step::Finish => "Mark the class as initialised, and wake the threads that wait at step 2.",
        Step::Wrap => "<clinit> threw: wrap what is not an Error in ExceptionInInitializerError.",
        Step::Fail => "Mark the class as erroneous for good, wake the threads that wait at step 2, and throw.",
    }
}

/// `loaded`, `linked`, `step 6`, `initialised`.
pub fn state(vm: &Vm, class: ClassId) -> String {
    match vm.classes[class].state {
        _ if vm.classes[class].is_unloaded => "unloaded",
        State::Refused => "refused",
        State::Loaded => "loaded",
        State::Verified => "verified",
        State::Prepared => "prepared",
        State::Linked => "linked",
        State::Initializing(_) if let Some(step) = current_step(vm, class) => return format!("step {}", step.number()),
        State::Initializing(_) => "initialising",
        State::Initialized => "initialised",
        State::Erroneous => "erroneous",
    }
    .to_owned()
}

/// How far the thread that is initialising the class has got.
pub fn current_step(vm: &Vm, wanted: ClassId) -> Option<Step> {
    let State::Initializing(thread) = vm.classes[wanted].state else { return None };
    let steps = vm.threads[thread].activities().filter_map(|activity| match activity {
        Activity::Init { class, step } if class == wanted => step,
        _ => None,
    });
    // The others are recursive requests.
    steps.last()
}

/// As a Java literal, or `java.lang.Object@1b6d3586`.
pub fn observed(vm: &Vm, value: Observed, kind: Kind) -> String {
    match value {
        Observed::Null => "null".to_owned(),
        Observed::Primitive(slot) => primitive(slot, kind),
        Observed::String(string) => format!("\"{}\"", escaped(&string).replace("\\'", "'")),
        Observed::Object { class: id, identity } => format!("{}@{identity:x}", class(vm, id)),
    }
}

/// As [`observed`], with what only a paused VM can tell: `int[3]`, `Main.class`, `Integer(7)`.
pub fn value(vm: &Vm, value: Value) -> String {
    if let Some(object) = value.object() {
        let name = class(vm, vm.class_of(object));
        if let Some(elements) = vm.array_values(object) {
            return name.replacen("[]", &format!("[{}]", elements.len()), 1);
        } else if let Some(mirrored) = vm.as_class(object) {
            return format!("{}.class", class(vm, mirrored));
        } else if let Some(boxed) = vm.as_boxed(object) {
            return format!("{}({})", name.trim_start_matches("java.lang."), primitive(boxed.slot, boxed.kind));
        }
    }
    observed(vm, vm.observe(value), value.kind)
}

pub fn object(vm: &Vm, object: Ref) -> String {
    value(vm, Value { kind: Kind::Reference, slot: object.into() })
}

/// Each class name in the text with the initials of its package.
pub fn abbreviated(text: &str) -> String {
    let words = text.split_inclusive([' ', '(', '[', ',']).map(|word| {
        let is_package = |part: &&str| {
            part.starts_with(|c: char| c.is_ascii_lowercase())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let parts = Vec::from_iter(word.split('.'));
        match parts.split_at(parts.iter().copied().take_while(is_package).count()) {
            (package @ [_, _, ..], rest @ [class, ..]) if class.starts_with(char::is_uppercase) => {
                String::from_iter(package.iter().map(|part| format!("{}.", &part[..1]))) + &rest.join(".")
            }
            _ => word.to_owned(),
        }
    });
    words.collect()
}

/// At most so many characters. The end of a name tells more than its start.
pub fn ending(text: &str, room: usize) -> String {
    match text.chars().count().checked_sub(room) {
        None | Some(0) => text.to_owned(),
        Some(_) if room < 4 => String::new(),
        Some(excess) => String::from_iter(['…'].into_iter().chain(text.chars().skip(excess + 1))),
    }
}

fn primitive(slot: Slot, kind: Kind) -> String {
    match kind {
        Kind::Boolean => slot.to::<bool>().to_string(),
        Kind::Char => match char::from_u32(slot.to::<u16>().into()) {
            Some(c) => format!("'{}'", escaped(&c.to_string())),
            None => format!("'\\u{:04x}'", slot.to::<u16>()),
        },
        Kind::Long => slot.to::<i64>().to_string(),
        Kind::Float => text::decimal(slot.to::<f32>()),
        Kind::Double => text::decimal(slot.to::<f64>()),
        _ => slot.to::<i32>().to_string(),
    }
}

/// `direct`, `vtable slot 5`, `itable slot 0 of java.lang.Runnable`, `call site`.
pub fn dispatch(vm: &Vm, dispatch: Dispatch) -> String {
    match dispatch {
        Dispatch::Direct => "direct".to_owned(),
        Dispatch::Vtable(slot) => format!("vtable slot {slot}"),
        Dispatch::Itable { interface, slot } => format!("itable slot {slot} of {}", class(vm, interface)),
        Dispatch::CallSite => "call site".to_owned(),
    }
}

/// What an entry of a class's pool has been resolved to, or what it names where that is no class or member.
pub fn target(vm: &Vm, owner: ClassId, index: PoolIndex, entry: Entry) -> String {
    match entry {
        Entry::Class(id) => class(vm, id),
        Entry::Field(id) => field(vm, id),
        Entry::Method(id) => format!("{}.{}", class(vm, vm.methods[id].class), signature(vm, id)),
        _ => disassemble::constant(&vm.classes[owner].file, index).map_or_default(|constant| constant.brief),
    }
}

/// Where a class came from or was looked for, as a path with no more folders than a line has room for.
pub fn source(location: &str) -> String {
    const ROOM: usize = 32;
    // Spring Boot's forms, from 3.2 on and before.
    let inside = location.strip_prefix("jar:").map(|url| url.trim_end_matches("!/"));
    if let Some((outer, entry)) = inside.and_then(|url| url.split_once("/!").or_else(|| url.split_once("!/"))) {
        let entry = if entry.ends_with(".jar") { entry.rsplit('/').next().unwrap_or(entry) } else { entry };
        let entry = printable(percent_encoding::percent_decode_str(entry).decode_utf8_lossy());
        return format!("{entry} in {}", source(&outer.replacen("nested:", "file:", 1)));
    }
    let path = location
        .strip_prefix("file:")
        .map_or(location.into(), |url| percent_encoding::percent_decode_str(url).decode_utf8_lossy());

    let last = path.trim_end_matches('/').rfind('/').filter(|_| path.len() > ROOM && !path.starts_with("jrt:"));
    let Some(last) = last else { return printable(path) };
    // Caches name their folders by hashes, which tell a reader nothing.
    let is_hash = |folder: &str| folder.len() >= 16 && folder.bytes().all(|byte| byte.is_ascii_hexdigit());
    let fits = |&at: &usize| path.len() - at < ROOM && !path[at..].split('/').any(is_hash);
    let start = path.match_indices('/').map(|(at, _)| at).find(fits);
    printable(format!("…{}", &path[start.map_or(last, |start| start.min(last))..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_control_characters_are_escaped() {
        assert_eq!(printable("a\x1B[2J\u{9B}\n\0 'é😀\\"), r"a\u001b[2J\u009b\n\u0000 'é😀\");
    }

    #[test]
    fn only_packages_are_abbreviated() {
        let text = "[init org.acme.db.Pool$Lease.take(java.lang.String), db-1.0.jar in /a.b.C, p.Q at list.size";
        assert_eq!(
            abbreviated(text),
            "[init o.a.d.Pool$Lease.take(j.l.String), db-1.0.jar in /a.b.C, p.Q at list.size"
        );
    }

    #[test]
    fn a_long_path_keeps_its_end() {
        assert_eq!(source("file:/my%20app/out/"), "/my app/out/");
        assert_eq!(source("file:/home/someone/.cache/classwalk/29d64837a35002440120/app/"), "…/app/");
        assert_eq!(
            source("file:/home/someone/.m2/repository/org/acme/db/1.0/db-1.0.jar"),
            "…/org/acme/db/1.0/db-1.0.jar"
        );
        assert_eq!(
            source("/lib/a-library-whose-name-alone-is-too-long.jar"),
            "…/a-library-whose-name-alone-is-too-long.jar"
        );
    }
}
