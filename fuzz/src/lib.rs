//! What the fuzz targets share.

use std::fmt::Display;

use classwalk::classfile::ClassFile;
use classwalk::classpath::Jdk;
use classwalk::launch::{self, Program, Request};
use classwalk::vm::Vm;
use classwalk::vm::host::Console;

pub fn jdk() -> Jdk {
    Jdk::locate(None).unwrap_or_else(|error| panic!("{error}"))
}

pub fn vm(program: Program) -> Vm {
    let launch = launch::prepare(Request { java_home: None, program, seed: 0 });
    Vm::new(launch.unwrap_or_else(|error| panic!("{error}")).config, Console::Captured).unwrap()
}

/// Nothing that a terminal would act on.
#[track_caller]
pub fn assert_is_text(shown: impl Display) {
    let shown = shown.to_string();
    assert!(!shown.contains(|c: char| c.is_control() && c != '\n' && c != '\t'), "{shown:?}");
}

/// Mostly changes one part of a class file and keeps its length, since a byte more or less makes nonsense of the rest.
/// `data` holds the file's `size` bytes, and has room for `most`.
pub fn mutate_class(data: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let (file, _) = ClassFile::parse_partly(data[..size].to_vec().into());
    let method = random.choice(&file.methods);
    let part = match random.u8(..8) {
        0..3 => method.and_then(|method| file.code(method).ok()?).map(|code| code.span),
        3..5 => method.and_then(|method| file.attribute(method.attributes, "Code")),
        5 => random.choice(Vec::from_iter(file.pool.entries())).and_then(|(index, _)| file.pool.span(index)),
        _ => None,
    };
    let part = part.map(|span| span.range()).or_else(|| (size > 0 && random.bool()).then_some(0..size));
    let Some(part) = part.filter(|part| !part.is_empty() && size <= most) else {
        return libfuzzer_sys::fuzzer_mutate(data, size, most);
    };
    // Where the result is shorter, the old end of the part stays.
    libfuzzer_sys::fuzzer_mutate(&mut data[part.clone()], part.len(), part.len());
    size
}
