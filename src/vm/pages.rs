//! Saving large arrays in pages, so that checkpoints share all that has not changed between them.

use std::ops::{Deref, Index, IndexMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use index_vec::{Idx, IndexVec};

/// Counts the bytes that checkpoints hold, each page once.
#[derive(Default, Clone)]
pub struct Ledger(Arc<AtomicUsize>);

/// Stands in the ledger until it is dropped.
pub struct Charge(Ledger, usize);

impl Ledger {
    pub fn bytes(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }

    pub(super) fn charge(&self, bytes: usize) -> Charge {
        self.0.fetch_add(bytes, Ordering::Relaxed);
        Charge(self.clone(), bytes)
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.0.0.fetch_sub(self.1, Ordering::Relaxed);
    }
}

/// What an array holds.
pub trait Item: Clone + 'static {
    /// Few, where items are large or change one at a time.
    const PER_PAGE: usize = 8192 / size_of::<Self>();

    /// About the bytes that a clone allocates.
    fn owned_bytes(&self) -> usize {
        0
    }
}

impl Item for u8 {}

struct Page<T> {
    items: Box<[T]>,
    _charge: Charge,
}

impl<T: Item> Page<T> {
    fn new(items: &[T], ledger: &Ledger) -> Arc<Page<T>> {
        let bytes = size_of::<Page<T>>() + size_of_val(items) + items.iter().map(T::owned_bytes).sum::<usize>();
        Arc::new(Page { items: items.into(), _charge: ledger.charge(bytes) })
    }
}

/// An array as it was at one time, but for the pages that are left out.
#[derive(Clone)]
pub struct Pages<T>(Vec<Option<Arc<Page<T>>>>);

impl<T> Default for Pages<T> {
    fn default() -> Pages<T> {
        Pages(Vec::new())
    }
}

impl<T: Item> Pages<T> {
    /// For memory whose writers cannot be made to tell: it is compared with what these pages hold.
    pub fn catch_up(&mut self, items: &[T], is_unused: impl Fn(usize) -> bool, ledger: &Ledger)
    where
        T: PartialEq,
    {
        self.0.resize(items.len().div_ceil(T::PER_PAGE), None);
        for (index, (page, now)) in self.0.iter_mut().zip(items.chunks(T::PER_PAGE)).enumerate() {
            if is_unused(index) {
                *page = None;
            } else if page.as_ref().is_none_or(|page| *page.items != *now) {
                *page = Some(Page::new(now, ledger));
            }
        }
    }

    /// Each page that is there, with the index of its first item.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &[T])> {
        self.0.iter().enumerate().filter_map(|(index, page)| Some((index * T::PER_PAGE, &*page.as_ref()?.items)))
    }

    /// A copy for a checkpoint to keep.
    pub fn share(&self, ledger: &Ledger) -> (Pages<T>, Charge) {
        (self.clone(), ledger.charge(size_of_val(&*self.0)))
    }
}

/// What was saved of a `T`. It puts that back into any `T`.
pub type Saved<T> = Box<dyn Fn(&mut T)>;

/// Saves a struct, whose every field must be named: as one that is cloned, or as one that has a `save` of its own.
macro_rules! save_fields {
    ($value:expr, $ledger:expr, $type:ident { cloned: $($cloned:ident)*; saved: $($saved:ident)*; }) => {{
        let $type { $($cloned,)* $($saved,)* } = $value;
        $(let $cloned = $cloned.clone();)*
        $(let $saved = $saved.save($ledger);)*
        Box::new(move |target: &mut $type| {
            $(target.$cloned.clone_from(&$cloned);)*
            $($saved(&mut target.$saved);)*
        })
    }};
}
pub(super) use save_fields;

/// A large vector that doubles is copied again and again, and each copy that it leaves behind counts as memory in use.
/// Address space that is never touched does not.
#[inline]
pub fn make_room<T>(items: &mut Vec<T>, more: usize) {
    const LARGE: usize = 1 << 20;
    const AMPLE: usize = 40 << 20;
    let wanted = items.len() + more;
    if wanted > items.capacity() && wanted * size_of::<T>() > LARGE {
        items.reserve(wanted.max(AMPLE / size_of::<T>()) - items.len());
    }
}

/// An arena that knows which of its pages have been written since it was last saved or restored.
#[derive(Clone)]
pub struct Table<I: Idx, T> {
    items: IndexVec<I, T>,
    /// A page that is there is as `items` has it.
    clean: Pages<T>,
}

impl<I: Idx, T: Item> Table<I, T> {
    pub fn push(&mut self, item: T) -> I {
        self.touch(self.items.len());
        make_room(&mut self.items.raw, 1);
        self.items.push(item)
    }

    pub fn extend(&mut self, items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) {
        let items = items.into_iter();
        self.touch(self.items.len());
        make_room(&mut self.items.raw, items.len());
        self.items.extend(items);
    }

    #[inline]
    fn touch(&mut self, index: usize) {
        if let Some(page) = self.clean.0.get_mut(index / T::PER_PAGE) {
            *page = None;
        }
    }

    pub(super) fn save(&mut self, ledger: &Ledger) -> Saved<Table<I, T>> {
        self.clean.0.resize(self.items.len().div_ceil(T::PER_PAGE), None);
        for (page, items) in self.clean.0.iter_mut().zip(self.items.raw.chunks(T::PER_PAGE)) {
            page.get_or_insert_with(|| Page::new(items, ledger));
        }
        let (length, shared) = (self.items.len(), self.clean.share(ledger));
        Box::new(move |table| {
            let (pages, _) = &shared;
            let (items, clean) = (&mut table.items.raw, &mut table.clean.0);
            items.truncate(length);
            make_room(items, length - items.len());
            clean.resize(pages.0.len(), None);
            for (index, (own, page)) in clean.iter_mut().zip(pages.0.iter().flatten()).enumerate() {
                if !own.as_ref().is_some_and(|own| Arc::ptr_eq(own, page)) {
                    let start = index * T::PER_PAGE;
                    items.splice(start..items.len().min(start + T::PER_PAGE), page.items.iter().cloned());
                    *own = Some(Arc::clone(page));
                }
            }
        })
    }
}

impl<I: Idx, T> From<IndexVec<I, T>> for Table<I, T> {
    fn from(items: IndexVec<I, T>) -> Table<I, T> {
        Table { items, clean: Pages::default() }
    }
}

impl<I: Idx, T> Default for Table<I, T> {
    fn default() -> Table<I, T> {
        IndexVec::new().into()
    }
}

impl<I: Idx, T> Deref for Table<I, T> {
    type Target = IndexVec<I, T>;

    #[inline]
    fn deref(&self) -> &IndexVec<I, T> {
        &self.items
    }
}

impl<I: Idx, T> Index<I> for Table<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, index: I) -> &T {
        &self.items[index]
    }
}

impl<I: Idx, T: Item> IndexMut<I> for Table<I, T> {
    #[inline]
    fn index_mut(&mut self, index: I) -> &mut T {
        self.touch(index.index());
        &mut self.items[index]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vm::ids::FieldId;

    impl Item for u32 {
        const PER_PAGE: usize = 4;
    }

    #[test]
    fn a_table_comes_back_as_it_was_whatever_was_done_since() {
        let (mut random, ledger) = (fastrand::Rng::with_seed(1), Ledger::default());
        let (mut tables, mut saved) = ([Table::<FieldId, u32>::default(), Table::default()], Vec::new());
        for _ in 0..5000 {
            let table = &mut tables[random.usize(..2)];
            match random.u8(..5) {
                0 => _ = table.push(random.u32(..)),
                1 => table.extend((0..random.u8(..9)).map(u32::from)),
                2 if let Some(index) = random.choice(table.indices()) => table[index] = random.u32(..),
                3 if let Some((items, restore)) = random.choice(&saved) => {
                    let restore: &Saved<_> = restore;
                    restore(table);
                    assert_eq!(**table, *items);
                }
                _ => saved.push((table.items.clone(), table.save(&ledger))),
            }
        }
        drop((tables, saved));
        assert_eq!(ledger.bytes(), 0);
    }

    #[test]
    fn only_the_pages_that_changed_are_copied() {
        let (mut items, mut pages, ledger) = (vec![0u8; 100 * u8::PER_PAGE], Pages::default(), Ledger::default());
        pages.catch_up(&items, |page| page >= 50, &ledger);
        let (before, first) = (ledger.bytes(), pages.clone());
        items[7 * u8::PER_PAGE] = 1;
        pages.catch_up(&items, |page| page >= 50, &ledger);
        assert_eq!(ledger.bytes() - before, before / 50);
        assert!(first.iter().all(|(_, page)| page[0] == 0));
    }
}
