//! The tree of sound and of damaged files, and all that is made from it.

use std::fs;

use classwalk::classfile::ClassFile;
use classwalk::explorer::listing::{self, Kind, Listing};
use classwalk::explorer::search::Hit;
use classwalk::explorer::tree::{Node, Tree, UNKNOWN_ATTRIBUTE, Value};
use classwalk::explorer::{describe, disassemble, javap, json, links};
use fastrand::Rng;
use serde_json::json;

use crate::library::{Library, scaled};
use crate::{inspect, mutation, printed, support};

const LOOP: &str = r#"class Loop {
    static int sum(int[] values) {
        int total = 0;
        for (int i = 0; i < values.length; i++) {
            try { total += values[i]; } catch (Error e) { System.out.printf("it's\n", 5L); }
        }
        return total;
    }
}"#;

fn the_loop() -> Vec<u8> {
    fs::read(support::compile(support::newest_jdk(), &[("Loop.java", LOOP)]).join("Loop.class")).unwrap()
}

fn sound_classes(count: usize) -> Vec<(String, Vec<u8>)> {
    let library = Library::of(support::newest_jdk());
    let named = library.sample(2, count).into_iter().map(|name| (name.to_owned(), library.read(name).unwrap().into()));
    named.chain(crate::javap::subjects()).collect()
}

/// The root has the whole file, and each node's children share its bytes out among them, in order.
fn assert_covers(tree: &Tree, note: &str) {
    assert_eq!(tree.root().span().range(), 0..tree.bytes().len(), "{note}");
    for node in std::iter::once(tree.root()).chain(tree.root().descendants()) {
        let end = node.children().fold(node.span().start, |start, child| {
            assert_eq!((child.span().start, child.parent().map(|it| it.id)), (start, Some(node.id)), "{note}");
            child.span().end
        });
        if !node.is_leaf() {
            assert_eq!(end, node.span().end, "{} of {note}", node.name());
        } else if !node.bytes().is_empty() {
            assert!(!matches!(node.value(), Value::Group | Value::List | Value::Attribute), "{note}");
            assert_eq!([node.span().start, node.span().end - 1].map(|at| tree.leaf_at(at).id), [node.id; 2], "{note}");
        }
    }
}

#[test]
fn sound_files_are_covered_exactly_and_wholly_decoded() {
    for (name, bytes) in sound_classes(scaled(2000)) {
        let tree = Tree::new(bytes.into());
        assert_covers(&tree, &name);
        assert_eq!(tree.faults, [], "{name}");
        assert!(tree.root().descendants().all(|node| node.name() != UNKNOWN_ATTRIBUTE), "{name}");
    }
}

#[test]
fn damaged_files_are_covered_exactly_and_shown_safely() {
    let (mut rng, mut faulty) = (Rng::with_seed(2), 0);
    for (name, original) in sound_classes(scaled(150)).into_iter().filter(|(_, bytes)| bytes.len() < 8000) {
        for round in 0..20 {
            let (mut bytes, mut note) = (original.clone(), format!("round {round}"));
            match round % 3 {
                0 => (bytes, note) = mutation::mutate(&original, &mut rng),
                1 => (0..rng.usize(1..6)).for_each(|_| bytes[rng.usize(..original.len())] = rng.u8(..)),
                _ => bytes.truncate(rng.usize(..original.len())),
            }
            let (tree, note) = (Tree::new(bytes.clone().into()), format!("{name}: {note}"));
            assert_covers(&tree, &note);
            assert!(ClassFile::parse(bytes.into()).is_ok() || !tree.faults.is_empty(), "{note}");
            assert!(tree.faults.iter().all(|fault| fault.offset as usize <= tree.bytes().len()), "{note}");
            faulty += usize::from(!tree.faults.is_empty());
            let shown = everything_shown(&tree, &mut rng);
            assert_eq!(shown.matches(|c: char| c.is_control() && c != '\n' && c != '\t').next(), None, "{note}");
        }
    }
    assert!(faulty > 1000, "{faulty}");
}

fn everything_shown(tree: &Tree, rng: &mut Rng) -> String {
    let mut bytes = Vec::new();
    let options =
        javap::Options { verbose: true, constants: true, members: javap::Visibility::Private, ..Default::default() };
    javap::write(&mut bytes, tree, "", options).unwrap();
    json::write(&mut bytes, &tree.root()).unwrap();
    let mut shown = String::from_utf8(bytes).unwrap();
    let is_near_damage = |node: &Node| !tree.faults_in(node.span()).is_empty();
    for node in std::iter::once(tree.root())
        .chain(tree.root().descendants())
        .filter(|it| is_near_damage(it) || rng.u8(..8) == 0)
    {
        shown.extend([describe::label(node), describe::raw(node), describe::meaning(node), Hit::at(0, node).text]);
        shown.extend(describe::details(node).into_iter().map(|(_, text)| text));
        shown.extend(links::of(node).into_iter().map(|link| link.label).chain(listing::local_name(node)));
        if node.name() == "Code" {
            let listing = Listing::new(node);
            shown.extend((0..listing.rows.len()).flat_map(|row| listing.gutter(row, 0)).map(|(mark, _)| mark));
        }
    }
    shown
}

#[test]
fn the_first_bad_byte_is_named_and_the_rest_is_still_shown() {
    let (sound, folder) = (the_loop(), tempfile::tempdir().unwrap());
    let tree = Tree::new(sound.clone().into());
    let code = tree.member("sum", "([I)I").unwrap().attribute("Code").unwrap();
    let start = |node: Option<Node>| node.unwrap().span().start as usize;
    let jump = code.rows("code").find(|it| it.bytes()[0] == 162);
    let frame = code.table("StackMapTable").next();
    let name = tree.entry(tree.file.methods[1].name).and_then(|entry| entry.child("bytes"));
    for (offset, new, reason, still_shown) in [
        (0, &b"CAFE"[..], "the magic number is 0x43414645 in place of 0xCAFEBABE", "SourceFile"),
        (start(tree.entry(tree.file.this_class)), &[2], "no constant has the tag 2", "= Methodref"),
        (start(name), &[0xFF], "the text is not modified UTF-8", "SourceFile"),
        (start(tree.root().child("this_class")), &[0, 1], "pool entry #1 is not a Class", "SourceFile"),
        (start(tree.root().child("super_class")), &[9, 0], "the pool has no entry #2304", "SourceFile"),
        (start(code.instruction_at(2)), &[0xFE], "unknown opcode 254", "Exception table"),
        (start(jump) + 1, &[0, 1], "no instruction starts at the target 8", "iinc"),
        (start(frame), &[200], "no frame has the frame_type 200", "SourceFile"),
        (start(code.child("attribute_length")), &[1], "the length 167", "StackMapTable"),
    ] {
        let mut bytes = sound.clone();
        bytes[offset..][..new.len()].copy_from_slice(new);
        fs::write(folder.path().join("Bad.class"), bytes).unwrap();
        let outcome = inspect(folder.path(), &["Bad.class"]);
        let message = format!("classwalk: Bad.class is damaged: at byte {offset} ({offset:#x}), {reason}");
        assert!(outcome.stderr.starts_with(&message), "{} is not {message}", outcome.stderr);
        assert!(outcome.stdout.contains(still_shown) && outcome.code == Some(2), "{reason}: {outcome:?}");
    }
    let cut = start(code.instruction_at(4));
    let faults = Tree::new(sound[..cut].to_vec().into()).faults;
    assert_eq!(
        Vec::from_iter(faults.iter().map(|it| (it.offset as usize, &*it.reason))),
        [(cut, "the file ends too early")]
    );
}

#[test]
fn annotations_that_nest_without_end_are_cut_off() {
    let source = "@interface A { int[] value() default {7}; }";
    let sound = fs::read(support::compile(support::newest_jdk(), &[("A.java", source)]).join("A.class")).unwrap();
    let tree = Tree::new(sound.clone().into());
    let attribute = tree.members().next().unwrap().attribute("AnnotationDefault").unwrap();
    let [length, value] =
        ["attribute_length", "default_value"].map(|name| attribute.child(name).unwrap().span().range());
    let nested = [&b"[\0\x01".repeat(100_000), &sound[value.clone()]].concat();
    let bytes = [&sound[..length.start], &(nested.len() as u32).to_be_bytes(), &nested, &sound[value.end..]].concat();
    let tree = Tree::new(bytes.into());
    assert_covers(&tree, "nested");
    assert_eq!(tree.faults[0].reason, "parts are nested more than 200 deep");
    assert!(everything_shown(&tree, &mut Rng::with_seed(1)).contains("SourceFile: \"A.java\""));
}

#[test]
fn a_listing_has_arrows_handlers_frames_and_names() {
    let tree = Tree::new(the_loop().into());
    let listing = Listing::new(tree.member("sum", "([I)I").unwrap().attribute("Code").unwrap());
    let rows = listing.rows.iter().enumerate().filter_map(|(number, row)| {
        let node = tree.node(row.node);
        let text = match row.kind {
            Kind::Frame(last) => Vec::from_iter(listing.locals(&tree, last)).join(", "),
            Kind::Catch(_) => describe::meaning(node),
            Kind::Instruction if matches!(row.offset, 1 | 4 | 7 | 16 | 41 | 44 | 47) => {
                format!("{} {}", describe::raw(node), listing::local_name(node).unwrap_or_default())
            }
            _ => return None,
        };
        let gutter = String::from_iter(listing.gutter(number, 0).into_iter().map(|(mark, _)| mark));
        Some(format!("{gutter} {} {}\n", row.offset, text.trim_end()))
    });
    let expected = "     1 istore_1 total
     4 int[], int, int
 ╭─> 4 iload_2 i
╭┼── 7 if_icmpge 48
││╭─ 16 goto 42
│││  19 Error in 10..16 goes to 19
│││  19 int[], int, int
│││  41 pop
│││  42 int[], int, int
│    48 int[], int
";
    assert_eq!(String::from_iter(rows), expected);
}

#[test]
fn brief_forms_read_like_source() {
    let tree = Tree::new(the_loop().into());
    let code = tree.member("sum", "([I)I").unwrap().attribute("Code").unwrap();
    let briefs = code.rows("code").filter_map(Node::reference).map(|index| disassemble::brief(&tree.file, index));
    assert_eq!(
        briefs.collect::<Vec<_>>().join(" | "),
        r#"System.out | "it's\n" | Object | 5L | Long.valueOf(long) | PrintStream.printf(String, Object[])"#
    );
}

#[test]
fn json_has_the_whole_tree_with_byte_ranges() {
    let (bytes, folder) = (the_loop(), tempfile::tempdir().unwrap());
    fs::write(folder.path().join("Loop.class"), &bytes).unwrap();
    let document: serde_json::Value = printed(folder.path(), &["--format", "json", "."]).parse().unwrap();
    let class = &document["classes"][0];
    assert_eq!(json!([class["class"], class["source"], class["faults"]]), json!(["Loop", "./Loop.class", []]));
    let (mut pending, mut leaves) = (vec![&class["tree"]], Vec::new());
    while let Some(node) = pending.pop() {
        match node["children"].as_array() {
            Some(children) => pending.extend(children.iter().rev()),
            None => leaves.push(node),
        }
    }
    let range =
        |node: &serde_json::Value| node["start"].as_u64().unwrap() as usize..node["end"].as_u64().unwrap() as usize;
    assert_eq!(Vec::from_iter(leaves.iter().flat_map(|leaf| &bytes[range(leaf)]).copied()), bytes);
    let first = |key: &str, value: serde_json::Value| *leaves.iter().find(|leaf| leaf[key] == value).unwrap();
    assert_eq!(*leaves[0], json!({"name": "magic", "start": 0, "end": 4, "hex": "CAFEBABE"}));
    assert_eq!(&bytes[range(first("value", json!("it's\n")))], b"it's\n");
    assert_eq!(first("mnemonic", json!("if_icmpge"))["targets"], json!([48]));
    assert_eq!(first("mnemonic", json!("ldc2_w"))["text"], "long 5l");
    assert_eq!(first("text", json!("([I)I"))["decoded"], "int (int[])");
    assert_eq!(first("name", json!("access_flags"))["flags"], json!(["ACC_SUPER"]));
}
