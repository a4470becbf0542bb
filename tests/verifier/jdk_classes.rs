//! The JDKs' own classes, sound and damaged.

use classwalk::vm::format::{self, Rules};

use super::world::World;
use crate::library::scaled;
use crate::{mutation, support};

#[test]
fn the_classes_of_each_jdk_pass() {
    let mut refusals = Vec::new();
    for jdk in support::jdks() {
        let world = World::new(jdk);
        for name in world.library.sample(3, scaled(2000)) {
            let file = format::parse(world.library.read(name).unwrap(), Some(name), world.rules);
            if let Err(rejection) =
                file.map_err(|malformed| malformed.rejection).and_then(|file| world.verify(&file, true))
            {
                refusals.push(format!("{name} of JDK {}: {rejection:?}", jdk.version));
            }
        }
    }
    assert!(refusals.is_empty(), "{}", refusals.join("\n"));
}

#[test]
fn a_damaged_class_taken_on_trust_still_has_all_its_names() {
    let (world, mut rng) = (World::new(support::newest_jdk()), fastrand::Rng::with_seed(5));
    let rules = Rules { strict: false, ..world.rules };
    let mut accepted = 0;
    for name in world.library.sample(5, scaled(3000)) {
        let (bytes, note) = mutation::mutate(&world.library.read(name).unwrap(), &mut rng);
        let Ok(file) = format::parse(bytes.into(), None, rules) else { continue };
        let superclass = (file.name().unwrap() != "java/lang/Object").then_some(&file.super_class);
        let mut texts = file.fields.iter().chain(&file.methods).flat_map(|member| [member.name, member.descriptor]);
        assert!(
            file.interfaces.iter().chain(superclass).all(|&index| file.pool.class_name(index).is_ok()),
            "{name}: {note}"
        );
        assert!(texts.all(|index| file.pool.utf8(index).is_ok()), "{name}: {note}");
        accepted += 1;
    }
    assert!(accepted > 0);
}
