//! All that the explorer makes of a class file.

#![no_main]

use classwalk::explorer::listing::{self, Listing};
use classwalk::explorer::tree::Tree;
use classwalk::explorer::{describe, diff, javap, json, links};
use classwalk_fuzz::assert_is_text;

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    classwalk_fuzz::mutate_class(data, size, most, seed)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (tree, mut shown) = (Tree::new(bytes.to_vec().into()), Vec::new());
    assert_eq!(tree.root().span().range(), 0..bytes.len());
    let members = javap::Visibility::Private;
    let options = javap::Options { verbose: true, constants: true, members, ..Default::default() };
    javap::write(&mut shown, &tree, "", options).unwrap();
    json::write(&mut shown, &tree.root()).unwrap();
    assert_is_text(str::from_utf8(&shown).unwrap());

    assert!(diff::trees(&tree, &tree).is_empty());
    for part in diff::trees(&Tree::new(bytes[..bytes.len() * 3 / 4].to_vec().into()), &tree) {
        part.lines.into_iter().map(|(_, line)| line).chain([part.declaration]).for_each(assert_is_text);
    }

    for node in tree.root().descendants() {
        [describe::label(node), describe::raw(node), describe::meaning(node)].into_iter().for_each(assert_is_text);
        describe::details(node).into_iter().for_each(|(_, text)| assert_is_text(text));
        links::of(node).into_iter().map(|link| link.label).chain(listing::local_name(node)).for_each(assert_is_text);
        if node.name() == "Code" {
            let listing = Listing::new(node);
            (0..listing.rows.len()).for_each(|row| drop(listing.gutter(row, 0)));
        }
    }
});
