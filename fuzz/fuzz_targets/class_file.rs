//! The parser, and the format checks of each release.

#![no_main]

use classwalk::vm::format::{self, Rules};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    classwalk_fuzz::mutate_class(data, size, most, seed)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for (java_version, strict) in [(8, true), (11, true), (17, true), (25, true), (8, false), (25, false)] {
        let rules = Rules { java_version, enable_preview: true, strict };
        let Ok(file) = format::parse(bytes.to_vec().into(), None, rules) else { continue };
        // What `parse` promises, and the VM relies on.
        assert!(file.name().is_ok());
        for member in file.fields.iter().chain(&file.methods) {
            assert!(file.pool.utf8(member.name).is_ok() && file.pool.utf8(member.descriptor).is_ok());
        }
    }
});
