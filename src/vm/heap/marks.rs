//! Which memory a collection has found to be live: one bit for each eight bytes.

use std::ops::Range;

use crate::vm::value::Ref;

pub struct Marks {
    words: Vec<u64>,
    top: u32,
}

impl Marks {
    pub fn new(top: u32) -> Marks {
        Marks { words: vec![0; (top as usize / 8).div_ceil(64)], top }
    }

    /// Null, and whatever else is no object, counts as live.
    #[inline]
    pub fn is_live(&self, object: Ref) -> bool {
        let bit = object.0 as usize / 8;
        object.is_null() || self.words.get(bit / 64).is_none_or(|word| word >> (bit % 64) & 1 != 0)
    }

    #[inline]
    pub fn mark(&mut self, object: Ref, size: u64) {
        let (mut bit, end) = (u64::from(object.0) / 8, (u64::from(object.0) + size).min(self.top.into()) / 8);
        while bit < end {
            let count = (end - bit).min(64 - bit % 64);
            self.words[(bit / 64) as usize] |= u64::MAX >> (64 - count) << (bit % 64);
            bit += count;
        }
    }

    pub fn live_bytes(&self) -> u64 {
        self.words.iter().map(|word| u64::from(word.count_ones()) * 8).sum()
    }

    pub fn gaps(&self, mut from: u32) -> impl Iterator<Item = Range<u32>> {
        std::iter::from_fn(move || {
            let start = self.next(from, false);
            from = self.next(start, true);
            (start < from).then_some(start..from)
        })
    }

    /// The first address from this one on that is live, or that is not; else the top.
    fn next(&self, address: u32, live: bool) -> u32 {
        let bit = address as usize / 8;
        let mut wanted = u64::MAX << (bit % 64);
        for (index, &word) in self.words.iter().enumerate().skip(bit / 64) {
            let found = if live { word } else { !word } & wanted;
            if found != 0 {
                return ((index as u64 * 64 + u64::from(found.trailing_zeros())) * 8).min(self.top.into()) as u32;
            }
            wanted = u64::MAX;
        }
        self.top
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_are_exactly_what_was_not_marked() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let (mut objects, mut gaps, mut address) = (Vec::new(), Vec::new(), 8);
            for _ in 0..random.u32(1..20) {
                let (size, gap) = (random.u32(1..200) * 8, random.u32(1..200) * 8);
                objects.push((Ref(address), u64::from(size)));
                gaps.push(address + size..address + size + gap);
                address += size + gap;
            }
            let mut marks = Marks::new(address);
            objects.iter().for_each(|&(object, size)| marks.mark(object, size));
            assert_eq!(marks.gaps(8).collect::<Vec<_>>(), gaps);
            assert_eq!(marks.live_bytes(), objects.iter().map(|object| object.1).sum::<u64>());
        }
    }
}
