//! The parser and the disassembler, against `javap`.

#[path = "classfile/library.rs"]
mod library;
#[path = "classfile/mutation.rs"]
mod mutation;
mod support;

use std::process::Command;

use classwalk::classfile::{Access, ClassFile, Code, Member};
use classwalk::explorer::disassemble;
use library::{Library, scaled};

/// Classes with what a sample may miss: extreme numbers, control characters and a `wide` instruction.
const ALWAYS: [&str; 4] =
    ["java/lang/Double", "java/lang/Float", "java/lang/CharacterDataLatin1", "java/util/GregorianCalendar"];

#[test]
fn listings_agree_with_javap() {
    for jdk in support::jdks() {
        let (library, folder) = (Library::of(jdk), tempfile::tempdir().unwrap());
        let names = [&ALWAYS, library.sample(1, scaled(60)).as_slice()].concat();
        // Older releases of javap differ in small ways, and the newest reads every JDK's classes.
        let mut javap = Command::new(support::newest_jdk().tool("javap"));
        javap.current_dir(&folder).args(["-J-Dfile.encoding=UTF-8", "-J-Dstdout.encoding=UTF-8", "-c", "-v", "-p"]);
        for (number, name) in names.iter().enumerate() {
            std::fs::write(folder.path().join(format!("{number}.class")), library.read(name).unwrap()).unwrap();
            javap.arg(format!("{number}.class"));
        }
        let output = format!("\n{}", support::stdout(&mut javap));
        let listings: Vec<&str> = output.split("\nClassfile ").skip(1).collect();
        assert_eq!(listings.len(), names.len());
        for (name, listing) in names.iter().zip(listings) {
            let ours = facts(&ClassFile::parse(library.read(name).unwrap()).unwrap());
            let (ours, theirs) = (ours.iter().map(|line| comparable(line)), facts_in(listing));
            let ends = [String::from("the end")];
            for (ours, theirs) in ours.chain(ends.clone()).zip(theirs.iter().map(|line| comparable(line)).chain(ends)) {
                assert_eq!(ours, theirs, "{name} of JDK {}", jdk.version);
            }
        }
    }
}

#[test]
fn damaged_files_are_read_without_panic_and_shown_without_control_characters() {
    let (library, mut rng) = (Library::of(support::newest_jdk()), fastrand::Rng::with_seed(2));
    let mut refused = 0;
    for name in library.sample(2, scaled(300)) {
        for _ in 0..10 {
            let (bytes, note) = mutation::mutate(&library.read(name).unwrap(), &mut rng);
            let (file, error) = ClassFile::parse_partly(bytes.into());
            assert!(error.is_none_or(|error| error.offset as usize <= file.bytes.len()), "{name}: {note}");
            refused += usize::from(error.is_some());
            let briefs = file.pool.entries().filter_map(|(index, _)| disassemble::constant(&file, index));
            let mut shown = facts(&file).into_iter().chain(briefs.map(|entry| entry.brief));
            assert_eq!(shown.find(|line| line.contains(char::is_control)), None, "{name}: {note}");
            _ = (file.inner_classes(), file.bootstrap_methods(), file.record_components());
            _ = file.methods.iter().any(|method| file.has_annotation(method.attributes, "LAbsent;"));
        }
    }
    assert!(refused > 0);
}

#[test]
fn brief_forms_read_like_source() {
    let source = r#"class A { Object f(int[][] a) { System.out.printf("it's\n", 5L, a); return new String[1][2]; } }"#;
    let bytes = std::fs::read(support::compile(support::newest_jdk(), &[("A.java", source)]).join("A.class")).unwrap();
    let file = ClassFile::parse(bytes.into()).unwrap();
    let code = file.code(&file.methods[1]).unwrap().unwrap();
    let briefs = code.instructions().map(|instruction| disassemble::instruction(&file, &instruction.unwrap()).brief);
    assert_eq!(
        briefs.filter(|brief| !brief.is_empty()).collect::<Vec<_>>().join(" | "),
        r#"System.out | "it's\n" | Object | 5L | Long.valueOf(long) | PrintStream.printf(String, Object[]) | String[][]"#
    );
}

/// What we make of a file, in the order and the words of javap.
fn facts(file: &ClassFile) -> Vec<String> {
    let mut lines =
        vec![format!("minor version: {}", file.minor_version), format!("major version: {}", file.major_version)];
    for (index, _) in file.pool.entries() {
        let entry = disassemble::constant(file, index).unwrap();
        lines.push(commented(format!("{index} = {} {}", entry.tag, entry.operands), &entry.comment));
    }
    for member in file.fields.iter().chain(&file.methods) {
        let descriptor = disassemble::constant(file, member.descriptor).map_or_default(|entry| entry.operands);
        lines.push(format!("descriptor: {descriptor}"));
        if let Ok(Some(code)) = file.code(member) {
            add_code_facts(file, member, &code, &mut lines);
        }
    }
    lines
}

fn add_code_facts(file: &ClassFile, method: &Member, code: &Code, lines: &mut Vec<String>) {
    let descriptor = file.pool.utf8(method.descriptor).unwrap_or_default();
    let arguments = classwalk::classfile::descriptor::parameters(&descriptor).count()
        + usize::from(!method.flags.contains(Access::STATIC));
    lines.push(format!("stack={}, locals={}, args_size={arguments}", code.max_stack, code.max_locals));
    for instruction in code.instructions().flatten() {
        let line = disassemble::instruction(file, &instruction);
        lines.push(commented(format!("{}: {} {}", line.offset, line.mnemonic, line.operands), &line.comment));
    }
    for handler in &code.handlers {
        let caught = disassemble::constant(file, handler.catch_type).map(|entry| format!("Class {}", entry.comment));
        lines.push(format!(
            "{} {} {} {}",
            handler.start,
            handler.end,
            handler.target,
            caught.as_deref().unwrap_or("any")
        ));
    }
    lines.extend(file.line_numbers(code).iter().flatten().map(|row| format!("line {}: {}", row.line, row.start)));
}

fn commented(text: String, comment: &str) -> String {
    if comment.is_empty() { text } else { format!("{text} // {comment}") }
}

/// The lines of a listing that [`facts`] has too, with each switch on one line.
fn facts_in(listing: &str) -> Vec<String> {
    let (mut facts, mut section) = (Vec::new(), "");
    let mut lines = listing.lines().take_while(|&line| line != "}").map(str::trim_start);
    while let Some(line) = lines.next() {
        let is_numbered = line.starts_with(|c: char| c.is_ascii_digit() || c == '#');
        if ["minor version:", "major version:", "descriptor:", "stack=", "line "]
            .iter()
            .any(|start| line.starts_with(start))
        {
            facts.push(line.to_owned());
        } else if !is_numbered {
            section = if line.starts_with("from ") { section } else { line };
        } else if let Some((head, _)) = line.split_once("switch ").filter(|(head, _)| !head.contains('#')) {
            let cases: Vec<&str> = lines.by_ref().take_while(|&line| line != "}").collect();
            facts.push(format!("{head}switch {{ {} }}", cases.join(", ")));
        } else if matches!(section, "Constant pool:" | "Code:" | "Exception table:") {
            facts.push(line.to_owned());
        }
    }
    facts
}

/// Without javap's padding, and without what it cannot print or printed otherwise before JDK 21.
fn comparable(line: &str) -> String {
    let words: Vec<&str> = line.split_whitespace().collect();
    let line = words.strip_suffix(&["//"]).unwrap_or(&words).join(" ");
    let marks =
        [" = Float ", " = Double ", " = Utf8", " = String ", "// float ", "// double ", "// String", "Dynamic", "\""];
    if support::newest_jdk().version < 21 && marks.iter().any(|mark| line.contains(mark)) {
        return words[0].to_owned();
    }
    let mut parts = line.split("\\ud");
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |text, part| text + "?" + part.get(3..).unwrap_or_default())
}
