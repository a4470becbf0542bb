//! Sound classes pass.

use classwalk::vm::format;

use super::world::World;
use crate::library::scaled;
use crate::support;

#[test]
fn the_classes_of_each_jdk_pass() {
    let mut refusals = Vec::new();
    for jdk in support::jdks() {
        let world = World::new(jdk);
        for name in world.library.sample(3, scaled(2000)) {
            let file = format::parse(world.library.read(name).unwrap(), Some(name), world.rules);
            if let Err(rejection) = file.and_then(|file| world.verify(&file, true)) {
                refusals.push(format!("{name} of JDK {}: {rejection:?}", jdk.version));
            }
        }
    }
    assert!(refusals.is_empty(), "{}", refusals.join("\n"));
}
