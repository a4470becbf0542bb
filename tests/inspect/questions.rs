//! Search, duplicates and diff.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::{files_in, inspect, jar, printed, support};

pub const SHOP: &str = r#"package shop;
import java.util.*;
public class Till extends Base {
    static final String GREETING = "Hello, shopper";
    Map<String, Receipt> receipts;
    void open(int count) {
        ring();
        Runnable later = this::ring;
        Runnable greet = () -> System.out.println("hello again");
        try { new Receipt().print(); } catch (IllegalStateException e) { System.exit(1); }
    }
    @Note("say HELLO") void close() { new Receipt().ring(); }
}
class Base { void ring() {} }
class Receipt { void print() {} void ring() {} }
@interface Note { String value(); }
"#;

pub fn shop() -> PathBuf {
    compiled(SHOP)
}

fn compiled(source: &str) -> PathBuf {
    support::compile(support::newest_jdk(), &[("shop/Till.java", source)])
}

fn asked(question: &str, text: &str) -> String {
    printed(&shop(), &[".", question, text])
}

#[test]
fn classes_are_found_by_fuzzy_names_the_best_first() {
    assert_eq!(asked("--find", "rcpt"), "shop.Receipt\n");
    if support::newest_jdk().version > 8 {
        let found = printed(&shop(), &["java.base", "--find", "ConcHashMap"]);
        assert_eq!(found.lines().next(), Some("java.util.concurrent.ConcurrentHashMap"));
    }
}

#[test]
fn strings_are_found_where_they_are_used() {
    let expected = "shop.Till.GREETING  ConstantValue Hello, shopper\n";
    assert_eq!(asked("--string", "Hello"), expected);
    let found = asked("--string", "hello");
    assert_eq!(found.lines().count(), 3, "{found}");
    assert!(
        found.contains("():9  ldc \"hello again\"\n") && found.contains("close()  @shop.Note(value=\"say HELLO\")"),
        "{found}"
    );
    // It is only a name.
    assert_eq!(inspect(&shop(), &[".", "--string", "receipts"]).code, Some(1));
}

#[test]
fn members_are_found_by_the_ends_of_their_names() {
    assert_eq!(asked("--member", "ring"), "shop.Base.ring()  void ring()\nshop.Receipt.ring()  void ring()\n");
    assert_eq!(asked("--member", "Receipt#pr*"), "shop.Receipt.print()  void print()\n");
    assert_eq!(asked("--member", "open:(I)V"), "shop.Till.open(int)  void open(int)\n");
    let outcome = inspect(&shop(), &[".", "--member", "ing"]);
    assert!(outcome.code == Some(1) && outcome.stderr.contains("\"ing*\""), "{outcome:?}");
}

#[test]
fn uses_are_found_through_inheritance_method_references_and_signatures() {
    let found = asked("--uses", "Base.ring");
    let places = Vec::from_iter(found.lines().map(|line| line.split("  ").next().unwrap()));
    assert_eq!(places, ["shop.Till.open(int):7", "shop.Till.open(int):8"], "{found}");
    assert_eq!(
        asked("--uses", "java/lang/System.exit"),
        "shop.Till.open(int):10  invokestatic java/lang/System.exit:(I)V\n"
    );
    assert_eq!(asked("--uses", "IllegalState*"), "shop.Till.open(int)  catch_type java/lang/IllegalStateException\n");
    assert!(asked("--uses", "shop.Receipt").starts_with("shop.Till.receipts  Signature"));

    let document: Value = printed(&shop(), &[".", "--uses", "exit", "--format", "json"]).parse().unwrap();
    let found = &document["matches"][0];
    assert_eq!(json!([found["class"], found["member"], found["line"]]), json!(["shop.Till", "open(int)", 10]));
    assert_eq!(fs::read(shop().join("shop/Till.class")).unwrap()[found["start"].as_u64().unwrap() as usize], 184);
}

#[test]
fn duplicates_say_whether_they_differ() {
    let folder = tempfile::tempdir().unwrap();
    let other =
        compiled(&SHOP.replace("class Base", "\nclass Base").replace("void print() {}", "int print() { return 1; }"));
    fs::write(folder.path().join("old.jar"), jar(&files_in(&shop()))).unwrap();
    fs::write(folder.path().join("new.jar"), jar(&files_in(&other))).unwrap();
    let expected = "4 classes in old.jar, and again in new.jar
  shop.Base  same members and code
  shop.Note  identical
  shop.Receipt  different
  shop.Till  different
";
    assert_eq!(printed(folder.path(), &["-cp", "old.jar:new.jar:old.jar", "--duplicates"]), expected);
}

/// The exit code and the text.
fn compared(old: &str, new: &str) -> (Option<i32>, String) {
    let [old, new] = [old, new].map(compiled);
    let outcome = inspect(&old, &["--diff", ".", new.to_str().unwrap()]);
    (outcome.code, outcome.stdout)
}

#[test]
fn a_diff_is_blind_to_the_order_of_the_pool() {
    // With these in front, every `ldc` after them is an `ldc_w`, and so every offset moves.
    let many = format!(
        "String[] many() {{ return new String[] {{ {} }}; }}",
        String::from_iter((0..200).map(|it| format!("\"{it}\", ")))
    );
    let pick = "Object pick(int n) { for (;;) switch (\"k\".length() + n) { \
        case 1: return \"a\" + n; case 2: return (Runnable) System::gc; } }";
    let other = "Runnable other() { return Thread::yield; }";
    let [old, new] = [[pick, other, &many], [&many, other, pick]]
        .map(|members| format!("package shop; class Till {{ {} }}", members.join("\n")));
    assert_eq!(compared(&old, &new), (Some(0), "1 class: 1 with the same members and code\n".to_owned()));
}

#[test]
fn a_diff_shows_members_and_code() {
    let new = SHOP
        .replace("exit(1)", "exit(2)")
        .replace("say HELLO", "bye")
        .replace("void print() {}", "void print() {} int total;");
    let expected = r#"+ shop.Extra
~ shop.Receipt
  + int total
~ shop.Till
  ~ void close()
    - RuntimeInvisibleAnnotations @shop.Note(value="say HELLO")
    + RuntimeInvisibleAnnotations @shop.Note(value="bye")
  ~ void open(int)
      L3:
        astore 4
    -   iconst_1
    +   iconst_2
        invokestatic java/lang/System.exit:(I)V
      L4:
5 classes: 1 added, 2 changed, 2 identical
"#;
    assert_eq!(compared(SHOP, &format!("{new} class Extra {{}}")), (Some(1), expected.to_owned()));
}

#[test]
fn a_diff_sees_a_jump_that_goes_elsewhere() {
    let source = |first, second| {
        format!(
            "package shop; class Till {{ void f(boolean b) {{ \
            a: {{ c: {{ if (b) break {first}; f(b); if (b) break {second}; f(b); }} f(b); }} }} }}"
        )
    };
    let (code, text) = compared(&source("a", "c"), &source("c", "a"));
    assert!(code == Some(1) && text.contains("-   goto L4\n    +   goto L3\n"), "{text}");
}
