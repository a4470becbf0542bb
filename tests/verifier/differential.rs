//! Damaged classes get the verdict that HotSpot gives them.

use std::fs;
use std::path::Path;
use std::process::Command;

use classwalk::classfile::{Access, ClassFile, descriptor};
use classwalk::classpath::Jdk;
use classwalk::vm::format::{self, Rejection, Rules};

use super::world::World;
use crate::library::{Library, scaled};
use crate::{mutation, support};

const BASE: (&str, &str) = ("kin/Base.java", include_str!("subjects/Base.java"));
const CLASSIC: (&str, &str) = ("subject/Classic.java", include_str!("subjects/Classic.java"));
const MODERN: (&str, &str) = ("subject/Modern.java", include_str!("subjects/Modern.java"));
const RECENT: (&str, &str) = ("subject/Recent.java", include_str!("subjects/Recent.java"));

/// The builds whose every word we know. Others, even of the same release, may put a few things differently.
const KNOWN_BUILDS: [&str; 5] = ["\"1.8.0_472", "\"11.0.30", "\"17.0.21", "\"21.0.10", "\"25.0.3"];

struct Case {
    name: String,
    bytes: Vec<u8>,
    note: String,
}

#[test]
fn mutants_get_the_same_error_or_load_the_same_classes() {
    let mut disagreements = Vec::new();
    for jdk in support::jdks() {
        let sources = [BASE, CLASSIC, MODERN, RECENT];
        let folder = support::compile_with(jdk, &["-parameters"], &sources[..if jdk.version < 17 { 3 } else { 4 }]);
        let world = World::new(jdk);
        for class in [classes_in(&folder, "kin"), classes_in(&folder, "subject")].into_iter().flatten() {
            world.add(class.bytes.into());
        }
        let cases = mutants(&folder, &world.library, jdk.version.into());
        let (mut passed, mut refused, earlier) = (0, 0, disagreements.len());
        for (case, line) in cases.iter().zip(ask_hotspot(jdk, &folder, &cases)) {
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
        let build = support::run(Command::new(jdk.tool("java")).arg("-version")).stderr;
        if !KNOWN_BUILDS.iter().any(|known| build.contains(known)) && disagreements.len() - earlier < cases.len() / 50 {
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
        let rejection = format::parse(bytes.clone().into(), Some("A"), rules).unwrap_err();
        assert!(java(&["-cp", "classes"]).stderr.contains(&rejection.message));
        assert!(format::parse_trusted(bytes.into(), Some("A"), rules).is_ok());
        if jdk.version == 8 {
            assert_eq!(java(&["-Djava.ext.dirs=."]).code, Some(0));
        }
    }
}

fn classes_in(folder: &Path, package: &str) -> Vec<Case> {
    let mut paths: Vec<_> = fs::read_dir(folder.join(package)).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let case = |path: &Path| {
        let name = format!("{package}/{}", path.file_stem().unwrap().display());
        Case { name, bytes: fs::read(path).unwrap(), note: String::new() }
    };
    paths.iter().map(|path| case(path)).collect()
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

/// Half are of today's class files, and half are made to look older, or compiled so if JDK 8 is there to do it.
fn mutants(folder: &Path, library: &Library, seed: u64) -> Vec<Case> {
    let (current, oldest) = (classes_in(folder, "subject"), &support::jdks()[0]);
    let options: &[&str] =
        if oldest.version == 8 { &["-source", "1.4", "-target", "1.4", "-XDjsrlimit=0"] } else { &[] };
    let classic = classes_in(&support::compile_with(oldest, options, &[BASE, CLASSIC]), "subject");
    let real = real_classes(library);
    let mut rng = fastrand::Rng::with_seed(seed);
    let mutant = |_| {
        let (originals, version) = match rng.u8(..10) {
            0..4 => (&current, None),
            4 => (&current, Some(rng.u8(48..=52))),
            5..8 => (&classic, Some(rng.u8(46..=50))),
            _ => (&real, rng.bool().then_some(49)),
        };
        // Larger classes have more to damage.
        let original = (0..2).filter_map(|_| rng.choice(originals)).max_by_key(|class| class.bytes.len()).unwrap();
        let mut bytes = original.bytes.clone();
        bytes[7] = version.unwrap_or(bytes[7]);
        let (changed, note) = mutation::mutate(&bytes, &mut rng);
        Case { name: original.name.clone(), bytes: changed, note: format!("version {}, {note}", bytes[7]) }
    };
    (0..scaled(4000)).map(mutant).collect()
}

/// A line for each case. It is empty if the case brought HotSpot down.
fn ask_hotspot(jdk: &Jdk, parent: &Path, cases: &[Case]) -> Vec<String> {
    let oracle = support::compile(jdk, &[("Oracle.java", include_str!("Oracle.java"))]);
    let (folder, mut lines) = (tempfile::tempdir().unwrap(), Vec::new());
    while lines.len() < cases.len() {
        let rest = &cases[lines.len()..];
        let mut batch = (rest.len() as u32).to_be_bytes().to_vec();
        for Case { name, bytes, .. } in rest {
            batch.extend((name.len() as u16).to_be_bytes().iter().chain(name.as_bytes()));
            batch.extend((bytes.len() as u32).to_be_bytes().iter().chain(bytes));
        }
        fs::write(folder.path().join("cases"), batch).unwrap();
        let mut java = Command::new(jdk.tool("java"));
        java.current_dir(&folder).args(["-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp"]);
        let outcome = support::run(java.arg(&oracle).arg("Oracle").arg(parent).arg("cases"));
        let is_verdict = |line: &&str| ["define\t", "link\t", "passed\t"].iter().any(|stage| line.starts_with(stage));
        lines.extend(outcome.stdout.lines().filter(is_verdict).map(str::to_owned));
        if outcome.code != Some(0) {
            assert_eq!(outcome.code, None, "{}", outcome.stderr);
            lines.push(String::new());
        }
    }
    lines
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
    is_ours.then(|| format!("{error}\t{}", without_dumps(message)))
}

/// HotSpot follows the location and the reason with dumps of the frames and the code, which we leave out.
fn without_dumps(message: &str) -> &str {
    let dumps = ["  Current Frame:", "  Stackmap Frame:", "  Bytecode:"];
    &message[..dumps.iter().filter_map(|dump| message.find(dump)).min().unwrap_or(message.len())]
}

/// HotSpot's order of methods depends on addresses, so where several are at fault any one's error is right. There is no
/// verdict if the oracle's way to link the class would itself load others.
fn verdict(world: &World, case: &Case, theirs: &str) -> Option<String> {
    let mut file = match format::parse(case.bytes.clone().into(), Some(&case.name), world.rules) {
        Ok(file) if reflection_loads_classes(&file) => return None,
        Ok(file) => file,
        Err(rejection) => return Some(refusal(rejection)),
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
