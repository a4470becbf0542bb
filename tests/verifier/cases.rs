//! The class files that HotSpot and we are both asked about.

use std::fs;
use std::path::{Path, PathBuf};

use classwalk::classfile::ClassFile;
use classwalk::classfile::instruction::{InvokeKind, Operation};
use classwalk::classpath::Jdk;

use crate::support;

const BASE: (&str, &str) = ("kin/Base.java", include_str!("subjects/Base.java"));
const CLASSIC: (&str, &str) = ("subject/Classic.java", include_str!("subjects/Classic.java"));
const MODERN: (&str, &str) = ("subject/Modern.java", include_str!("subjects/Modern.java"));
const RECENT: (&str, &str) = ("subject/Recent.java", include_str!("subjects/Recent.java"));

pub struct Case {
    pub name: String,
    pub bytes: Vec<u8>,
    pub note: String,
}

/// Gives a changed file, and a note of the change.
pub type Mutation = fn(&[u8], &mut fastrand::Rng) -> (Vec<u8>, String);

/// The folder of the undamaged classes.
pub fn compile_subjects(jdk: &Jdk) -> PathBuf {
    let sources = [BASE, CLASSIC, MODERN, RECENT];
    support::compile_with(jdk, &["-parameters"], &sources[..if jdk.version < 17 { 3 } else { 4 }])
}

pub fn classes_in(folder: &Path, package: &str) -> Vec<Case> {
    let mut paths: Vec<_> = fs::read_dir(folder.join(package)).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let case = |path: &Path| {
        let name = format!("{package}/{}", path.file_stem().unwrap().display());
        Case { name, bytes: fs::read(path).unwrap(), note: String::new() }
    };
    paths.iter().map(|path| case(path)).collect()
}

/// Half are of today's class files, and half are made to look older, or compiled so if JDK 8 is there to do it. They
/// are made from the subjects, and a few from `others`.
pub fn mutants(jdk: &Jdk, others: &[Case], count: usize, mutate: Mutation) -> Vec<Case> {
    let (current, oldest) = (classes_in(&compile_subjects(jdk), "subject"), &support::jdks()[0]);
    let options: &[&str] =
        if oldest.version == 8 { &["-source", "1.4", "-target", "1.4", "-XDjsrlimit=0"] } else { &[] };
    let classic = classes_in(&support::compile_with(oldest, options, &[BASE, CLASSIC]), "subject");
    let mut rng = fastrand::Rng::with_seed(jdk.version.into());
    let mutant = |_| {
        let (originals, version) = match rng.u8(..10) {
            8.. if !others.is_empty() => (others, rng.bool().then_some(49)),
            4 => (&current[..], Some(rng.u8(48..=52))),
            5..8 => (&classic[..], Some(rng.u8(46..=50))),
            _ => (&current[..], None),
        };
        // Larger classes have more to damage.
        let original = (0..2).filter_map(|_| rng.choice(originals)).max_by_key(|class| class.bytes.len()).unwrap();
        let mut bytes = original.bytes.clone();
        bytes[7] = version.unwrap_or(bytes[7]);
        let (changed, note) = mutate(&bytes, &mut rng);
        Case { name: original.name.clone(), bytes: changed, note: format!("version {}, {note}", bytes[7]) }
    };
    (0..count).map(mutant).collect()
}

/// Each handler of `Guarded` in turn, moved to cover just one call of a constructor. No compiler writes that.
pub fn guarded_constructor_calls(jdk: &Jdk) -> Vec<Case> {
    let (name, mut cases) = ("subject/Guarded", Vec::new());
    let original = fs::read(compile_subjects(jdk).join(name).with_extension("class")).unwrap();
    let file = ClassFile::parse(original.clone().into()).unwrap();
    for code in file.methods.iter().filter_map(|method| file.code(method).unwrap()) {
        for call in code.instructions().flatten() {
            let Operation::Invoke(InvokeKind::Special, _) = call.operation else { continue };
            for at in (code.span.end as usize + 2..).step_by(8).take(code.handlers.len()) {
                for version in [49, 50, original[7]] {
                    let mut bytes = original.clone();
                    bytes[7] = version;
                    bytes.splice(at..at + 4, [call.offset, call.next].iter().flat_map(|&n| (n as u16).to_be_bytes()));
                    let note = format!("version {version}, the handler at {at} covers @{}", call.offset);
                    cases.push(Case { name: name.to_owned(), bytes, note });
                }
            }
        }
    }
    cases
}
