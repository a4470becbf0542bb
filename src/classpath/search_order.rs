//! Where else a jar's manifest makes a class loader look.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::Jar;

/// The folder of a multi-release jar that has one for each release.
pub const VERSIONS: &str = "META-INF/versions/";

impl Jar {
    /// The releases whose folders a loader of this one tries before the jar's root, in its order.
    pub fn releases(&self, newest: u32) -> Vec<u32> {
        let has_versions = self.manifest_value("Multi-Release").is_some_and(|it| it.eq_ignore_ascii_case("true"));
        let release = |entry| str::from_utf8(entry).ok()?.strip_prefix(VERSIONS)?.split_once('/')?.0.parse().ok();
        let present = self.names().take_while(|_| has_versions && newest > 8).filter_map(release);
        // The JDK also tries the folder for 8, though 8 itself knows of none.
        BTreeSet::from_iter(present.filter(|release| (8..=newest).contains(release))).into_iter().rev().collect()
    }

    /// The files that `Class-Path` names, for a jar that lies at this path. They are URLs, so `..` follows no link.
    pub fn class_path(&self, own: &Path) -> Vec<PathBuf> {
        let urls = self.manifest_value("Class-Path").unwrap_or_default();
        let resolve = |url: &str| {
            let path = percent_decode_str(url.trim_start_matches("file:")).decode_utf8_lossy();
            let mut plain = PathBuf::new();
            for part in own.with_file_name("").join(&*path).components() {
                match (part, plain.file_name()) {
                    (Component::ParentDir, Some(_)) => _ = plain.pop(),
                    _ => plain.push(part),
                }
            }
            plain
        };
        urls.split_whitespace().map(resolve).collect()
    }
}
