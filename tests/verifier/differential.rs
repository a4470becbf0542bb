//! Damaged classes get the verdict that HotSpot gives them.

use std::fs;
use std::process::Command;

use classwalk::classfile::{Access, ClassFile, descriptor};
use classwalk::vm::format::{self, Rejection, Rules};

use super::world::World;
use crate::cases::{self, Case, classes_in};
use crate::library::{Library, scaled};
use crate::{mutation, oracle, support};

#[test]
fn mutants_get_the_same_error_or_load_the_same_classes() {
    let mut disagreements = Vec::new();
    for jdk in support::jdks() {
        let folder = cases::compile_subjects(jdk);
        let world = World::new(jdk);
        for class in [classes_in(&folder, "kin"), classes_in(&folder, "subject")].into_iter().flatten() {
            world.add(class.bytes.into());
        }
        let mut cases = cases::mutants(jdk, &real_classes(&world.library), scaled(4000), mutation::mutate);
        cases.extend(cases::guarded_constructor_calls(jdk));
        let (mut passed, mut refused, earlier) = (0, 0, disagreements.len());
        for (case, line) in cases.iter().zip(oracle::ask_hotspot(jdk, &cases)) {
            let Some(theirs) = comparable(&line) else { continue };
            let Some(ours) = verdict(&world, case, &theirs) else { continue };
            if ours == theirs {
                *(if theirs.starts_with('\t') { &mut passed } else { &mut refused }) += 1;
            } else {
                let Case { name, note, .. } = case;
                disagreements
                    .push(format!("JDK {}, {name}, {note}\n  HotSpot: {theirs}\n  ours:    {ours}", jdk.version));
            }
        }
        if !oracle::is_known_build(jdk) && disagreements.len() - earlier < cases.len() / 50 {
            disagreements.truncate(earlier);
        }
        println!("JDK {}: {passed} passed and {refused} refused alike, of {}", jdk.version, cases.len());
        assert!(passed.min(refused) > cases.len() / 20 && passed + refused > cases.len() * 4 / 5);
    }
    assert!(disagreements.is_empty(), "{}\n{} in all", disagreements.join("\n"), disagreements.len());
}

#[test]
fn only_the_extension_loader_may_use_any_name() {
    for jdk in support::jdks() {
        let source = "public class A { int xyz; public static void main(String[] a) {} }";
        let mut bytes = fs::read(support::compile(jdk, &[("A.java", source)]).join("A.class")).unwrap();
        let at = bytes.array_windows().position(|window| window == b"xyz").unwrap();
        bytes[at + 1] = b';';
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("classes")).unwrap();
        fs::write(folder.path().join("classes/A.class"), &bytes).unwrap();
        let java =
            |options: &[&str]| support::run(Command::new(jdk.tool("java")).current_dir(&folder).args(options).arg("A"));
        let rules = Rules { java_version: jdk.version, enable_preview: false, strict: true };
        let rejection = format::parse(bytes.clone().into(), Some("A"), rules).unwrap_err().rejection;
        assert!(java(&["-cp", "classes"]).stderr.contains(&rejection.message));
        assert!(format::parse_trusted(bytes.into(), Some("A"), rules).is_ok());
        if jdk.version == 8 {
            assert_eq!(java(&["-Djava.ext.dirs=."]).code, Some(0));
        }
    }
}

/// Small classes of the JDK that any loader may define.
fn real_classes(library: &Library) -> Vec<Case> {
    let packages =
        ["sun/net/", "sun/text/", "sun/util/", "sun/nio/", "sun/security/util/", "javax/security/auth/x500/"];
    let names =
        library.sample(4, usize::MAX).into_iter().filter(|name| packages.iter().any(|start| name.starts_with(start)));
    let stands_alone = |file: &ClassFile| {
        let mut supertypes = file.interfaces.iter().chain([&file.super_class]);
        supertypes.all(|&index| file.pool.class_name(index).unwrap().starts_with("java/"))
    };
    let files = names.map(|name| (name, ClassFile::parse(library.read(name).unwrap()).unwrap()));
    files
        .filter(|(_, file)| file.bytes.len() < 8000 && stands_alone(file) && !reflection_loads_classes(file))
        .map(|(name, file)| Case { name: name.to_owned(), bytes: file.bytes.to_vec(), note: String::new() })
        .collect()
}

/// The error and its message, or else the classes loaded. `None` if the fault lies between the class and its
/// supertypes, which is the VM's business.
fn comparable(line: &str) -> Option<String> {
    let (stage, verdict) = line.split_once('\t')?;
    let (error, message) = verdict.split_once('\t')?;
    let is_ours = match error.strip_prefix("java/lang/") {
        None | Some("ClassFormatError" | "UnsupportedClassVersionError") => true,
        Some("NoClassDefFoundError") => {
            stage == "link" || message.contains("wrong name") || message.contains("ACC_MODULE")
        }
        Some(other) => stage == "link" && other == "VerifyError",
    };
    // The verifier asks for an array's element class, and leaves it to the VM to say what was not found.
    let element = descriptor::class_name(message.trim_start_matches('[')).filter(|_| message.starts_with('['));
    let message = element.unwrap_or(message);
    is_ours.then(|| format!("{error}\t{message}"))
}

/// HotSpot's order of methods depends on addresses, so where several are at fault any one's error is right. There is no
/// verdict if the oracle's way to link the class would itself load others.
fn verdict(world: &World, case: &Case, theirs: &str) -> Option<String> {
    let mut file = match format::parse(case.bytes.clone().into(), Some(&case.name), world.rules) {
        Ok(file) if reflection_loads_classes(&file) => return None,
        Ok(file) => file,
        Err(malformed) => return Some(refusal(malformed.rejection)),
    };
    let in_order = |seed| {
        fastrand::Rng::with_seed(seed).shuffle(&mut file.methods);
        let loaded = world.verify(&file, false).map(|names| names.iter().map(|name| name.as_str()).collect::<Vec<_>>());
        loaded.map_or_else(refusal, |names| format!("\t{}", names.join(" ")))
    };
    let mut verdicts = (0..500).map(in_order);
    let first = verdicts.next()?;
    Some(if first == theirs { first } else { verdicts.find(|ours| ours == theirs).unwrap_or(first) })
}

fn reflection_loads_classes(file: &ClassFile) -> bool {
    let is_interface = file.flags.contains(Access::INTERFACE);
    let members = if is_interface { &file.fields } else { &file.methods };
    members.iter().filter(|member| member.flags.contains(Access::PUBLIC)).any(|member| {
        (is_interface || file.pool.utf8(member.name).unwrap() == "<init>")
            && (file.pool.utf8(member.descriptor).unwrap().contains(';')
                || file.attribute(member.attributes, "Exceptions").is_some())
    })
}

/// As the oracle prints it.
fn refusal(Rejection { error, message }: Rejection) -> String {
    let characters: Vec<char> = message.replace('\n', "\\n").chars().collect();
    let is_printable = |c: &char| matches!(c, ' '..='~');
    let runs = characters.chunk_by(|one, next| !is_printable(one) && !is_printable(next));
    format!("{error}\t{}", runs.map(|run| if is_printable(&run[0]) { run[0] } else { '?' }).collect::<String>())
}
