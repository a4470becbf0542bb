//! What a new user sets out to do, by the keys that the screen suggests.

use std::process::Command;

use crate::pty::Pty;
use crate::{ESCAPE, LARGE, OPENED, SMALL, debug, support};

#[test]
fn a_null_static_is_explained() {
    let source = r#"public class Shop {
        static class Config { static final Registry REG = Registry.INSTANCE; static String name = "shop".trim(); }
        static class Registry { static final Registry INSTANCE = new Registry(); String owner = Config.name; }
        public static void main(String[] args) { System.out.println(Registry.INSTANCE.owner + Config.REG.owner); }
    }"#;
    let cause = "read Shop$Registry.INSTANCE";
    for size in [SMALL, LARGE] {
        let mut pty = debug(size, "Shop", source);
        pty.press("c").see("exit code 1").see("Press 5").press("5").see(cause).press("1").see_no(cause);
        pty.press(":why Config.REG\r").see("Shop$Config.REG = null").see(cause).see("Who assigns it");
        pty.press(ESCAPE).see_no(cause).press("pConfig\r").click("REG = null").press("w").see(cause);
        pty.press("\r").see("#0 Shop$Config.<clinit> line 2").see("◐ Shop$Registry");
        assert!(pty.press("q").ends_cleanly().success());
    }
}

#[test]
fn the_jar_that_wins_is_named_before_and_after_the_run() {
    let (jdk, folder) = (support::newest_jdk(), tempfile::tempdir_in("/tmp").unwrap());
    let util = |member| format!("package com.acme; public class Util {{ {member} }}");
    let main = "public class App { public static void main(String[] args) { new com.acme.Util(); } }";
    let app = support::compile(jdk, &[("App.java", main), ("com/acme/Util.java", &util(""))]);
    let newer = support::compile(jdk, &[("com/acme/Util.java", &util("int more;"))]);
    for (jar, from, entry) in [("app.jar", &app, "App.class"), ("1.jar", &app, "com"), ("2.jar", &newer, "com")] {
        support::stdout(
            Command::new(jdk.tool("jar")).current_dir(&folder).args(["cf", jar, "-C"]).arg(from).arg(entry),
        );
    }
    let path = |name: &str| format!("{}/{name}", folder.path().display());
    let class_path = ["app.jar", "1.jar", "2.jar"].map(path).join(":");
    for size in [SMALL, LARGE] {
        let mut pty = Pty::open(size, &["--java-home", jdk.home.to_str().unwrap(), "-cp", &class_path, "App"]);
        pty.see(OPENED).press("pUtil").see("com.acme.Util  not loaded").press("\r");
        pty.see(&format!("first in line: {}", path("1.jar"))).see("behind a different copy");
        pty.press("c").see("exit code 0").press("pUtil\r").see("Class: com.acme.Util").see("W which").press("W");
        pty.see(&format!("used: {}", path("1.jar"))).see(&format!("hidden, different: {}", path("2.jar")));

        let mut pty = Pty::open(size, &["inspect", &path("*")]);
        pty.see("Classes: 3").press("D").see("com.acme.Util  different");
    }
}

#[test]
fn a_lambda_s_body_is_found_by_search_and_from_where_it_is_made() {
    let source = r#"public class Loop { public static void main(String[] args) {
        java.util.Arrays.asList(args).forEach(it -> System.out.println("in the body")); } }"#;
    let file = support::compile(support::newest_jdk(), &[("Loop.java", source)]).join("Loop.class");
    for size in [SMALL, LARGE] {
        let mut pty = Pty::open(size, &["inspect", file.to_str().unwrap()]);
        pty.see("/ find").press("/lambda").see("Loop.lambda$main$0(String)").press("\r").see("declared: private");
        pty.press("\r").see("Code: Loop.lambda$main$0").see("\"in the body\"");
        pty.press("/main").see("Loop.main(String[])").press("\r\r").see("Code: Loop.main").see("d declaration");
        pty.click("accept() → Loop.lambda$main$0(String)").press("d").see("\"in the body\"");
    }
}
