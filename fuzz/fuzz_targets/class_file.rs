//! The parser, the format checks, and all that the explorer makes of a class file.

#![no_main]

use classwalk::explorer::listing::{self, Listing};
use classwalk::explorer::tree::Tree;
use classwalk::explorer::{describe, javap, json, links};
use classwalk::vm::format::{self, Rules};
use classwalk_fuzz::assert_is_text;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for (java_version, strict) in [(8, true), (25, true), (25, false)] {
        let _ = format::parse(bytes.to_vec().into(), None, Rules { java_version, enable_preview: true, strict });
    }

    let (tree, mut shown) = (Tree::new(bytes.to_vec().into()), Vec::new());
    assert_eq!(tree.root().span().range(), 0..bytes.len());
    let members = javap::Visibility::Private;
    let options = javap::Options { verbose: true, constants: true, members, ..Default::default() };
    javap::write(&mut shown, &tree, "", options).unwrap();
    json::write(&mut shown, &tree.root()).unwrap();
    assert_is_text(str::from_utf8(&shown).unwrap());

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
