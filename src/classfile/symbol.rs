//! Interned names: one word each, and compared by address. They last as long as the process.
//!
//! A start-up interns a name for each member of each class. The `ustr` crate sizes its tables for a million names, which
//! costs a short run a tenth of its time and 12 MiB.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bumpalo::Bump;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy)]
pub struct Symbol(&'static Entry);

struct Entry {
    text: &'static str,
    hash: u64,
}

static EMPTY: Entry = Entry { text: "", hash: 0 };

thread_local! {
/// It puts an entry beside its text, which saves a look-up one miss of the cache.
static ARENA: &'static Bump = Box::leak(Box::default());
}

fn table() -> MutexGuard<'static, HashTable<Symbol>> {
    static TABLE: Mutex<HashTable<Symbol>> = Mutex::new(HashTable::new());
    TABLE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn symbol(text: &str) -> Symbol {
    if text.is_empty() {
        return Symbol::default();
    }
    let hash = FxBuildHasher.hash_one(text);
    let new = || ARENA.with(|arena| Symbol(arena.alloc(Entry { text: arena.alloc_str(text), hash })));
    *table()
        .entry(hash, |known| known.0.hash == hash && known.0.text == text, |known| known.0.hash)
        .or_insert_with(new)
        .get()
}

impl Symbol {
    /// `None` unless the text has been interned.
    pub fn existing(text: &str) -> Option<Symbol> {
        table().find(FxBuildHasher.hash_one(text), |known| known.0.text == text).copied()
    }

    #[inline]
    pub fn as_str(&self) -> &'static str {
        self.0.text
    }
}

impl Default for Symbol {
    fn default() -> Symbol {
        Symbol(&EMPTY)
    }
}

impl From<&str> for Symbol {
    fn from(text: &str) -> Symbol {
        symbol(text)
    }
}

impl Deref for Symbol {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.0.text
    }
}

impl AsRef<str> for Symbol {
    fn as_ref(&self) -> &str {
        self
    }
}

impl PartialEq for Symbol {
    #[inline]
    fn eq(&self, other: &Symbol) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Symbol {}

macro_rules! equal_by_text {
    ($($type:ty),*) => {$(
        impl PartialEq<$type> for Symbol {
            #[inline]
            fn eq(&self, other: &$type) -> bool {
                self.0.text == &other[..]
            }
        }

        impl PartialEq<Symbol> for $type {
            #[inline]
            fn eq(&self, other: &Symbol) -> bool {
                other == self
            }
        }
    )*};
}
equal_by_text!(str, &str, String);

/// Not by address, which differs from run to run.
impl Hash for Symbol {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl Ord for Symbol {
    fn cmp(&self, other: &Symbol) -> std::cmp::Ordering {
        self.0.text.cmp(other.0.text)
    }
}

impl PartialOrd for Symbol {
    fn partial_cmp(&self, other: &Symbol) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self)
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self.0.text, f)
    }
}
