//! The explorer in a pseudo-terminal, as one who types sees it.

use std::fs;
use std::path::Path;

use crate::pty::Pty;
use crate::questions::{SHOP, shop};
use crate::{files_in, jar, support};

const SMALL: (u16, u16) = (80, 24);
const LARGE: (u16, u16) = (160, 50);
/// Escape would run together with the next key.
const BACK: &str = "[";

fn explore(size: (u16, u16), targets: &[&Path]) -> Pty {
    let home = ["inspect", "--java-home", support::newest_jdk().home.to_str().unwrap()];
    Pty::open(size, &Vec::from_iter(home.into_iter().chain(targets.iter().map(|it| it.to_str().unwrap()))))
}

/// In the code of `Till.open`.
fn in_code(size: (u16, u16)) -> Pty {
    let mut pty = explore(size, &[&shop()]);
    pty.see("Classes: 4").press("/till\r").see("Tree: shop.Till").press("s\topen").see("· 2 rows ").press("\r\r");
    pty.see("declared: void open(int)").press("\r").see("Code: Till.open(int)");
    pty
}

#[test]
fn links_lead_through_the_pool_and_back_and_forward_again() {
    for size in [SMALL, LARGE] {
        let mut pty = in_code(size);
        pty.see("aload_0         this").see("Push the reference in local variable 0");
        pty.press("j").see("Call the method that the object's class has").see("Bytes: 3 at");
        pty.press("\r").see("Methodref  shop/Till.ring:()V").see("Bytes: 5 at");
        pty.press("2").see("value: ring:()V").press("\r").see("value: ring ").see("Bytes: 7 at");
        pty.press(BACK).see("value: ring:()V").press(BACK).see("value: shop/Till.ring:()V");
        pty.press(BACK).see("Code: Till.open(int)").see("Call the method that the object's class has");
        pty.press("]]").see("value: ring:()V");
        pty.press("u").see("NameAndType · ").see("invokevirtual Till.ring()  through #");
        pty.press("\x1B").see("value: ring:()V");
        assert!(pty.press("q").ends_cleanly().success());
    }
}

#[test]
fn declarations_are_found_in_supertypes_and_in_the_jdk_and_their_callers_from_there() {
    let mut pty = in_code(LARGE);
    pty.press("jd").see("Code: Base.ring()").press("U").see("Uses of Base.ring · 2 rows");
    pty.press("j\r").see("Code: Till.open(int)").see("Call what this site's bootstrap method chose");
    pty.click("System.exit(int)").see("declaration of System.exit(int)").press("d").see("Code: System.exit(int)");
    pty.press(BACK)
        .see("Code: Till.open(int)")
        .see("catch 0 IllegalStateException")
        .see("╰> 36 return")
        .see("frame stack [");
}

#[test]
fn a_call_site_leads_to_its_bootstrap_method_and_its_lambda() {
    let mut pty = in_code(LARGE);
    pty.click("run()").see("the lambda's body: Till.lambda$open$");
    pty.press("2").see("BootstrapMethods › bootstrap_methods").see("LambdaMetafactory.metafactory");
    pty.press(BACK).press("d").see("Code: Till.lambda$open$").see("\"hello again\"");
}

#[test]
fn nodes_light_their_bytes_and_bytes_find_their_nodes() {
    let mut pty = explore(SMALL, &[&shop().join("shop/Base.class")]);
    pty.see("declared: class shop.Base").press("j").see("Bytes: 4 at 0");
    let lit = |pty: &Pty| {
        let row = pty.text().lines().position(|line| line.contains("000000 CA FE")).unwrap() as u16;
        let cells = (0..58).map(|column| pty.screen().cell(row, column).unwrap());
        String::from_iter(cells.filter(|cell| cell.bgcolor() != vt100::Color::Default).map(|cell| cell.contents()))
    };
    assert_eq!(lit(&pty), "CA FE BA BE");
    assert_eq!(lit(pty.press("j").see("Bytes: 2 at 4")), "00 00");
    pty.press("\t\tllllll").see("constant_pool › #1 › tag").see("Bytes: 1 at 10");
    pty.press("G").see("SourceFile › sourcefile_index").press("g").click("FE BA").see("Bytes: 4 at 0");
    pty.press("y").see("Sent 1 line");
}

#[test]
fn a_damaged_file_opens_at_its_first_bad_byte_and_its_text_stays_text() {
    let (folder, mut bytes) = (tempfile::tempdir().unwrap(), fs::read(shop().join("shop/Base.class")).unwrap());
    let [name, code] = [&b"ring"[..], &[0x2A, 0xB7]].map(|part| memchr::memmem::find(&bytes, part).unwrap());
    bytes[name..][..4].copy_from_slice(b"\x1B[2J");
    bytes[code + 1] = 0xFE;
    fs::write(folder.path().join("Bad.class"), bytes).unwrap();
    let mut pty = explore(LARGE, &[&folder.path().join("Bad.class")]);
    pty.see(&format!("damaged at byte {}", code + 1)).see("unknown opcode 254").see("!FE").see(r"\u001b[2J()");
}

#[test]
fn a_source_file_s_lines_are_among_its_instructions() {
    let folder = tempfile::tempdir().unwrap();
    support::write_files(folder.path(), &[("Till.java", SHOP)]);
    let mut pty = explore(LARGE, &[&folder.path().join("Till.java")]);
    pty.see("Tree: shop.Base").click("ring()").press("\r").see("line 14  class Base { void ring() {} }");
}

#[test]
fn duplicates_are_listed_and_compared() {
    let folder = tempfile::tempdir().unwrap();
    let changed = support::compile(support::newest_jdk(), &[("shop/Till.java", &SHOP.replace("exit(1)", "exit(2)"))]);
    let jars = [("old.jar", shop()), ("new.jar", changed)].map(|(name, classes)| {
        fs::write(folder.path().join(name), jar(&files_in(&classes))).unwrap();
        folder.path().join(name)
    });
    let mut pty = explore(LARGE, &[&jars[0], &jars[1]]);
    pty.see("Classes: 8").press("D").see("shop.Till  different").press("G=").see("+   iconst_2").see("1 changed");
    pty.click("+   iconst_2").press("\r").see("new.jar!/shop/Till.class · ").see("declared: void open(int)");
    pty.click("old.jar 4")
        .press("=")
        .see("Marked.")
        .click("new.jar 4")
        .press("=")
        .see("4 classes: 1 changed, 3 identical");
}

#[test]
fn any_keys_at_any_size_leave_the_terminal_as_it_was() {
    let mut rng = fastrand::Rng::with_seed(3);
    let keys =
        Vec::from_iter("\r \r \r j j j j k l l h g G \t \t \t 1 2 [ ] d u U / s D = c v ! y z ? \x04 \x15".split(' '));
    for size in [(60, 18), SMALL, (111, 19), (230, 60)] {
        let mut pty = explore(size, &[&shop()]);
        pty.see("Classes: 4").press(&String::from_iter((0..400).map(|_| rng.choice(&keys).copied().unwrap())));
        pty.press("\r\r\r/zzzz").see("class> zzzz").press("\x03").see_no("zzzz");
        assert!(pty.press("q").ends_cleanly().success());
    }
}

#[test]
fn the_debugger_opens_it_on_a_generated_class() {
    let source = "public class Made { public static void main(String[] a) { Runnable r = () -> {}; r.run(); } }";
    let (jdk, classes) = (support::newest_jdk(), support::compile(support::newest_jdk(), &[("Made.java", source)]));
    let mut pty =
        Pty::open(LARGE, &["--java-home", jdk.home.to_str().unwrap(), "-cp", classes.to_str().unwrap(), "Made"]);
    pty.see("because it is the main class").press(":break init Made$$Lambda*\rc").see("Breakpoint 1.");
    pty.press("o").see("Tree: Made$$Lambda").click("run()").press("\rd").see("Code: Made.lambda$main$0()");
    pty.press(BACK).press(BACK).see("Tree: Made$$Lambda").press(BACK).see("Breakpoint 1.");
    assert!(pty.press("q").ends_cleanly().success());
}

#[test]
fn keys_do_nothing_while_the_terminal_is_too_small() {
    let mut pty = explore(SMALL, &[&shop().join("shop/Base.class")]);
    pty.see("declared: class shop.Base").resize(20, 5).see("small");
    assert!(pty.press("hGhq").ends_cleanly().success());
}
