//! The classes of a jar, a war or a jmod, and the archives inside it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Class, Error, Place, Root, Store};
use crate::classpath::{self, Jar, VERSIONS};

#[derive(Debug, Clone)]
pub struct Archive {
    pub jar: Jar,
    pub label: String,
    /// How many archives it lies in.
    depth: u32,
}

/// What is left of the limits on one opening. Archives within archives multiply.
pub struct Allowance {
    inflated: u64,
    entries: usize,
}

impl Allowance {
    pub const DEPTH: u32 = 4;
    pub const FULL: Allowance = Allowance { inflated: 1 << 30, entries: 4_000_000 };
}

impl Archive {
    pub fn open(path: &Path) -> Result<Archive, classpath::Error> {
        Ok(Archive::of(Jar::open(path)?, path.to_string_lossy().into_owned()))
    }

    pub fn of(jar: Jar, label: String) -> Archive {
        Archive { jar, label, depth: 0 }
    }

    pub fn is_named_like_one(name: &[u8]) -> bool {
        let extension = name.rsplit(|&byte| byte == b'.').next().filter(|extension| extension.len() < name.len());
        extension.is_some_and(|it| {
            ["jar", "war", "ear", "jmod"].iter().any(|known| it.eq_ignore_ascii_case(known.as_bytes()))
        })
    }

    pub fn inner(&self, index: usize, allowance: &mut Allowance) -> Result<Archive, Error> {
        let label = format!("{}!/{}", self.label, String::from_utf8_lossy(self.jar.name(index)));
        let over = |limit: String| Error::refused(&label, format!("is over the limit of {limit}"));
        if self.depth == Allowance::DEPTH {
            return Err(over(format!("{} archives around an archive", Allowance::DEPTH)));
        }
        let room = || over(format!("{} GiB for all inner archives", Allowance::FULL.inflated >> 30));
        allowance.inflated = allowance.inflated.checked_sub(self.jar.inflated_size(index)).ok_or_else(room)?;
        let count = || over(format!("{} entries in all inner archives", Allowance::FULL.entries));
        allowance.entries.checked_sub(1).ok_or_else(count)?;
        let jar = self.jar.inner(index, Path::new(&label))?;
        let left = allowance.entries.checked_sub(jar.names().count());
        allowance.entries = left.unwrap_or(0);
        left.ok_or_else(count)?;
        Ok(Archive { jar, label, depth: self.depth + 1 })
    }

    /// The classes whose paths start like this, root by root. With a release, those that its `java` would choose.
    pub fn classes(&self, start: &str, release: Option<u32>) -> Vec<Vec<Class>> {
        let mut roots: BTreeMap<_, (Arc<Root>, Vec<Class>)> = BTreeMap::new();
        for (index, path) in self.jar.names().enumerate().filter(|(_, path)| path.starts_with(start.as_bytes())) {
            let path = String::from_utf8_lossy(path);

            let is_disguised = path.ends_with(".class/") && self.jar.has_content(index);
            let Some(path) = path.strip_suffix(if is_disguised { ".class/" } else { ".class" }) else { continue };
            let (version, folder) = self.folder_of(path);
            let (root, classes) =
                roots.entry((version, folder.to_owned())).or_insert_with(|| (self.root(path), Vec::new()));
            classes.push(Class::new(path[folder.len()..].to_owned(), root, Place::Entry(index)));
        }
        // Of entries with one name the last wins, and so should come first.
        let mut roots =
            Vec::from_iter(roots.into_values().map(|(_, classes)| Vec::from_iter(classes.into_iter().rev())));
        if let Some(release) = release {
            let mut taken = FxHashSet::default();
            let tried = Vec::from_iter(self.jar.releases(release).into_iter().map(Some).chain([None]));
            for classes in roots.iter_mut().rev() {
                classes.retain(|class| tried.contains(&class.root.release) && taken.insert(class.name.clone()));
            }
        }
        roots
    }

    /// The roots that a loader looks in, in its order.
    pub fn search_order(&self, release: Option<u32>) -> Vec<Arc<Root>> {
        let releases = release.map_or_default(|release| self.jar.releases(release));
        let mut roots = Vec::from_iter(releases.iter().map(|release| self.root(&format!("{VERSIONS}{release}/"))));
        roots.push(self.root(if self.jar.is_jmod() { "classes/" } else { "" }));
        roots
    }

    pub fn class(&self, path: &str) -> Option<Class> {
        self.root(path).probe(path[self.folder_of(path).1.len()..].strip_suffix(".class")?)
    }

    /// The root that has this path.
    fn root(&self, path: &str) -> Arc<Root> {
        let (release, folder) = self.folder_of(path);
        let label = folder.strip_suffix('/').map_or_else(|| self.label.clone(), |it| format!("{}!/{it}", self.label));
        Arc::new(Root { label, release, store: Store::Jar(self.jar.clone(), folder.to_owned()) })
    }

    /// The part of a path that comes before the packages, and the release that it is for.
    fn folder_of<'p>(&self, path: &'p str) -> (Option<u32>, &'p str) {
        if let Some((version, _)) = path.strip_prefix(VERSIONS).and_then(|rest| rest.split_once('/'))
            && let Ok(release) = version.parse()
        {
            return (Some(release), &path[..VERSIONS.len() + version.len() + 1]);
        }
        let folders: &[&str] =
            if self.jar.is_jmod() { &["classes/"] } else { &["BOOT-INF/classes/", "WEB-INF/classes/"] };
        (None, folders.iter().find(|&folder| path.starts_with(folder)).unwrap_or(&""))
    }
}
