//! The system properties that HotSpot and the JDK's C code supply.

use super::{Args, Name, Native};
use crate::vm::Vm;
use crate::vm::event::Trigger;

use crate::vm::procedure::{Flow, Outcome, Stop};
use crate::vm::value::Ref;

type Properties = Vec<(String, String)>;

/// As Java names it.
const ARCHITECTURE: &str =
    if cfg!(all(target_arch = "x86_64", not(target_os = "macos"))) { "amd64" } else { std::env::consts::ARCH };

pub fn find(name: Name) -> Option<Native> {
    Some(match (name.class, name.method) {
        ("java/lang/System", "initProperties") => fill_properties,
        ("jdk/internal/util/SystemProps$Raw", "vmProperties") => |vm, _| {
            let texts = of_vm(vm)?.into_iter().flat_map(|(key, value)| [key, value]);
            Ok(vm.new_string_array(texts).into())
        },
        ("jdk/internal/util/SystemProps$Raw", "platformProperties") => positional,
        _ => return None,
    })
}

fn owned<const N: usize>(pairs: [(&str, &str); N]) -> Properties {
    pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).to_vec()
}

/// With those of the command line last, so that they win.
fn of_vm(vm: &mut Vm) -> Flow<Properties> {
    let (version, config) = (vm.version(), vm.config.clone());
    let class = vm.boot_class(if version == 8 { "sun/misc/Version" } else { "java/lang/VersionProps" })?;
    vm.link(class, vm.here(Trigger::Vm))?;
    let constant = |names: &[&str]| names.iter().find_map(|name| vm.optional_string(vm.get_static(class, name)?));
    let release = constant(&["VERSION_STRING", "JAVA_RUNTIME_VERSION", "java_runtime_version"]).unwrap_or_default();
    let vendor = constant(&["VENDOR"]).unwrap_or_else(|| "N/A".to_owned());
    let (home, variant) =
        (config.java_home.to_string_lossy(), if version == 8 { format!("/{ARCHITECTURE}") } else { String::new() });
    let own_libraries = vm.host.variable("LD_LIBRARY_PATH").map(|path| path + ":").unwrap_or_default();
    let specification = if version == 8 { "1.8".to_owned() } else { version.to_string() };
    // Libraries choose what to load by the VM's name, and must choose as they do on HotSpot.
    let mut properties = owned([
        ("java.vm.name", "OpenJDK 64-Bit Server VM"),
        ("java.vm.info", "interpreted mode"),
        ("java.vm.vendor", &vendor),
        ("java.vm.version", &release.replace("1.8.0_", "25.")),
        ("java.vm.specification.name", "Java Virtual Machine Specification"),
        ("java.vm.specification.vendor", "Oracle Corporation"),
        ("java.vm.specification.version", &specification),
        ("java.home", &home),
        ("java.class.path", ""),
        (
            "java.library.path",
            &format!("{own_libraries}/usr/java/packages/lib{variant}:/usr/lib64:/lib64:/lib:/usr/lib"),
        ),
    ]);
    let boot_path = vm.boot_path.listed.clone();
    if version == 8 {
        properties.extend(owned([
            ("sun.boot.class.path", &boot_path),
            ("java.ext.dirs", &format!("{home}/lib/ext:/usr/java/packages/lib/ext")),
            ("file.encoding.pkg", "sun.io"),
            ("java.endorsed.dirs", &format!("{home}/lib/endorsed")),
        ]));
    } else {
        properties.extend(owned([("jdk.debug", "release")]));
        properties.extend((!boot_path.is_empty()).then(|| ("jdk.boot.class.path.append".to_owned(), boot_path)));
    }
    if version < 12 {
        properties.extend(owned([
            ("java.specification.name", "Java Platform API Specification"),
            ("java.specification.vendor", "Oracle Corporation"),
            ("java.specification.version", &specification),
            ("java.class.version", &format!("{}.0", version + 44)),
            ("java.vendor", &vendor),
            ("java.awt.graphicsenv", "sun.awt.X11GraphicsEnvironment"),
            ("java.awt.printerjob", "sun.print.PSPrinterJob"),
            ("awt.toolkit", "sun.awt.X11.XToolkit"),
            ("user.timezone", ""),
            ("sun.cpu.isalist", ""),
            ("sun.os.patch.level", "unknown"),
        ]));
    }
    // The command line adds to this one.
    const LIBRARIES: &str = "sun.boot.library.path";
    let (added, others): (Properties, Properties) =
        config.properties.iter().cloned().partition(|(name, _)| name == LIBRARIES);
    let added = String::from_iter(added.iter().map(|(_, path)| format!(":{path}")));
    properties.extend(owned([(LIBRARIES, &format!("{home}/lib{variant}{added}"))]));
    properties.extend(others);
    Ok(properties)
}

/// Named as `SystemProps.Raw` names them, with dots for its underscores.
fn of_platform(vm: &mut Vm) -> Properties {
    let (locale, (system, release)) = (vm.host.locale(), vm.host.operating_system());
    let (user, home) = vm.host.user().unwrap_or_else(|| ("?".to_owned(), "?".to_owned()));
    // A container's user often has no entry in the password file.
    let home = (home.len() < 2 && vm.version() >= 19).then(|| vm.host.variable("HOME")).flatten().unwrap_or(home);
    let mut properties = owned([
        ("file.encoding", &locale.encoding),
        ("native.encoding", &locale.encoding),
        ("sun.jnu.encoding", &locale.encoding),
        ("file.separator", "/"),
        ("line.separator", "\n"),
        ("path.separator", ":"),
        ("java.io.tmpdir", "/tmp"),
        ("os.name", &system),
        ("os.arch", ARCHITECTURE),
        ("os.version", &release),
        ("sun.arch.data.model", "64"),
        ("sun.cpu.endian", "little"),
        ("sun.io.unicode.encoding", "UnicodeLittle"),
        ("user.dir", &vm.host.working_directory().unwrap_or_default()),
        ("user.home", &home),
        ("user.name", &user),
    ]);
    for (usage, name) in [("display", &locale.messages), ("format", &locale.formats)] {
        let name = match name.as_str() {
            "C" | "POSIX" if vm.version() < 13 => "en_US",
            name => name.split(['.', '@']).next().unwrap_or_default(),
        };
        let (language, country) = name.split_once('_').unzip();
        let language =
            Some(language.unwrap_or(name)).filter(|language| !matches!(*language, "C" | "POSIX")).unwrap_or("en");
        properties.push((format!("{usage}.language"), language.to_owned()));
        properties.extend(country.map(|country| (format!("{usage}.country"), country.to_owned())));
    }
    properties
}

/// Each value goes where the class's constant of its name says.
fn positional(vm: &mut Vm, args: &Args) -> Flow {
    let class = vm.methods[args.method].class;
    let mut values = vec![Ref::NULL; vm.get_static::<u32>(class, "FIXED_LENGTH").unwrap_or_default() as usize];
    for (key, value) in of_platform(vm) {
        let index = vm.get_static::<u32>(class, &format!("_{}_NDX", key.replace('.', "_")));
        if let Some(place) = index.and_then(|index| values.get_mut(index as usize)) {
            *place = vm.new_string(&value);
        }
    }
    Ok(vm.array_of(vm.known.string, &values).into())
}

/// Before JDK 12.
fn fill_properties(vm: &mut Vm, args: &Args) -> Flow {
    let (table, from_vm, platform) = (args.get::<Ref>(0), of_vm(vm)?, of_platform(vm));
    let value_of = |key: String| platform.iter().find(|(other, _)| *other == key).map(|(_, value)| value);
    let renamed = platform.iter().filter(|(key, _)| key != "native.encoding").filter_map(|(key, value)| {
        match key.split_once('.') {
            Some(("display", part)) => Some((format!("user.{part}"), value.clone())),
            Some(("format", part)) => (value_of(format!("display.{part}")) != Some(value))
                .then(|| (format!("user.{part}.format"), value.clone())),
            _ => Some((key.clone(), value.clone())),
        }
    });
    let mut left = Vec::from_iter(renamed.chain(from_vm)).into_iter();
    let put_next = move |vm: &mut Vm, outcome: Outcome| {
        outcome?;
        let Some((key, value)) = left.next() else { return Ok(table.into()) };
        let arguments = [vm.new_string(&key).into(), vm.new_string(&value).into()];
        Err(vm.virtual_call(
            vm.class_of(table),
            ("put", "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;"),
            table,
            &arguments,
        )?)
    };
    Err(Stop::Yield.then(put_next))
}
