//! Both verifiers without a VM, which is many times faster than `bytecode`.

#![no_main]

#[allow(dead_code)]
#[path = "../../tests/classfile/library.rs"]
mod library;
#[allow(dead_code)]
#[path = "../../tests/verifier/world.rs"]
mod world;

use classwalk::vm::format::{self, Rules};
use world::World;

thread_local! {
    static WORLDS: [World; 2] = [8, 25].map(|java_version| {
        let mut world = World::new(&classwalk_fuzz::jdk());
        world.rules = Rules { java_version, ..world.rules };
        world
    });
}

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    classwalk_fuzz::mutate_class(data, size, most, seed)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    WORLDS.with(|worlds| {
        for world in worlds {
            if let Ok(file) = format::parse(bytes.to_vec().into(), None, world.rules) {
                let _ = world.verify(&file, false);
            }
        }
    });
});
