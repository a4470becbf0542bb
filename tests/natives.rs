//! The native methods as a whole: which of them we lack, and that those which reach outside can be replayed.

mod support;

use std::collections::BTreeSet;
use std::fs::File;

use bytes::Bytes;
use classwalk::classfile::{Access, ClassFile};
use classwalk::classpath::{Container, JImage, Jdk};
use classwalk::vm::host::Console;
use classwalk::vm::{End, Pause, Vm, has_native};

const RELEASES: [u32; 5] = [8, 11, 17, 21, 25];
const MODULES: [&str; 5] = ["java.base", "java.instrument", "java.management", "jdk.management", "jdk.net"];
/// Where JDK 8 has what became those modules.
const PACKAGES: &str = "java/io/ java/lang/ java/net/ java/nio/ java/security/ java/util/ \
    sun/instrument/ sun/management/ sun/misc/ sun/net/ sun/nio/ sun/reflect/";

fn classes(jdk: &Jdk) -> Vec<Bytes> {
    let library = jdk.java_home().join("lib");
    if jdk.version > 8 {
        let image = JImage::open(&library.join("modules")).unwrap();
        let wanted = image.entries().filter(|(module, path)| MODULES.contains(module) && path.ends_with(".class"));
        return wanted.map(|(module, path)| image.resource(module, &path).unwrap().unwrap()).collect();
    }
    let jar = Container::open(&library.join("rt.jar")).unwrap();
    let directory = zip::ZipArchive::new(File::open(jar.path()).unwrap()).unwrap();
    let is_wanted = |path: &str| path.ends_with(".class") && PACKAGES.split(' ').any(|start| path.starts_with(start));
    let paths = directory.file_names().map(Result::unwrap).filter(|path| is_wanted(path));
    paths.map(|path| jar.read(&path).unwrap().unwrap()).collect()
}

/// Each as `Class.method`.
fn missing(jdk: &Jdk) -> Vec<String> {
    let mut missing = Vec::new();
    for (class, _) in classes(jdk).into_iter().map(ClassFile::parse_partly) {
        let class_name = class.name().unwrap();
        for method in class.methods.iter().filter(|method| method.flags.contains(Access::NATIVE)) {
            let [name, descriptor] = [method.name, method.descriptor].map(|index| class.pool.utf8(index).unwrap());
            if !has_native(&class_name, &name, &descriptor) {
                missing.push(format!("{}.{name}", class_name.rsplit(['/', '$']).next().unwrap()));
            }
        }
    }
    missing
}

#[test]
fn the_manual_lists_the_natives_that_we_lack_and_no_others() {
    let (_, section) = include_str!("../docs/limits.md").split_once("## Native methods").unwrap();
    let cells = section.lines().filter_map(|line| line.strip_prefix('|')?.split('|').nth(1));
    let listed =
        Vec::from_iter(cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(wildmatch::WildMatch::new));
    let has_all = RELEASES.iter().all(|&release| support::jdks().iter().any(|jdk| jdk.version == release));
    let missing = BTreeSet::from_iter(support::jdks().iter().flat_map(missing));

    let unlisted = Vec::from_iter(missing.iter().filter(|name| !listed.iter().any(|pattern| pattern.matches(name))));
    assert!(unlisted.is_empty(), "not in docs/limits.md: {unlisted:?}");
    let idle = listed.iter().filter(|pattern| !missing.iter().any(|name| pattern.matches(name)));
    let idle = Vec::from_iter(idle.map(ToString::to_string));
    assert!(idle.is_empty() || !has_all, "not missing on any JDK: {idle:?}");
}

const OUTSIDE: &str = r#"import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
public class Main {
    public static void main(String[] args) throws Exception {
        java.lang.management.ManagementFactory.getPlatformMBeanServer();
        ServerSocketChannel server = ServerSocketChannel.open().bind(new InetSocketAddress("localhost", 0));
        Selector selector = Selector.open();
        server.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
        new Thread(() -> {
            try (Socket socket = new Socket("localhost", server.socket().getLocalPort())) {
                Process child = new ProcessBuilder("sh", "-c", "echo $$ | tee -a \"$0\"", args[0]).start();
                for (int c; (c = child.getInputStream().read()) >= 0; ) socket.getOutputStream().write(c);
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        }).start();
        selector.select();
        SocketChannel peer = server.accept();
        ByteBuffer buffer = ByteBuffer.allocate(99);
        while (peer.read(buffer) >= 0) {}
        System.out.print(new String(buffer.array(), 0, buffer.position()));
    }
}"#;

#[test]
fn a_clone_sees_the_same_sockets_and_children_and_repeats_no_effect() {
    for jdk in [&support::jdks()[0], support::newest_jdk()] {
        let (classes, log) =
            (support::compile(jdk, &[("Main.java", OUTSIDE)]), tempfile::NamedTempFile::new().unwrap());
        let launch = support::launch(jdk, &["-cp", classes.to_str().unwrap(), "Main", log.path().to_str().unwrap()]);
        let first = Vm::new(launch.config, Console::Captured).unwrap();
        let mut vms = [first.clone(), first];
        for vm in &mut vms {
            while vm.run(u64::MAX) != Pause::Ended {}
            assert_eq!((vm.end(), &vm.notices[..]), (Some(&End::Exited(0)), &[][..]));
            // One child has written its process id there.
            assert_eq!(vm.host.output()[0].1, std::fs::read(&log).unwrap());
        }
        assert_eq!(vms[0].tick, vms[1].tick);
    }
}
