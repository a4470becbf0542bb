//! Bytes that only grow. Past what a large start-up reads, they go to a temporary file that has no name.

use std::borrow::Cow;
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use crate::vm::pages::make_room;

/// Writing to a file takes ten times as long.
const MOST_IN_MEMORY: usize = 128 << 20;

#[derive(Default)]
pub struct Spool {
    /// It has the first `spilled` bytes.
    file: Option<File>,
    spilled: u64,
    rest: Vec<u8>,
}

impl Spool {
    pub fn length(&self) -> u64 {
        self.spilled + self.rest.len() as u64
    }

    pub fn append(&mut self, bytes: &[u8]) {
        let before = self.rest.len();
        make_room(&mut self.rest, bytes.len());
        self.rest.extend(bytes);
        // With no room on the disk it all stays in memory, and there is another try as much later.
        if self.rest.len() / MOST_IN_MEMORY > before / MOST_IN_MEMORY && self.spill().is_ok() {
            self.spilled += self.rest.len() as u64;
            self.rest.clear();
        }
    }

    fn spill(&mut self) -> std::io::Result<()> {
        let file = self.file.take().map_or_else(tempfile::tempfile, Ok)?;
        self.file.insert(file).write_all_at(&self.rest, self.spilled)
    }

    pub fn read(&self, range: Range<u64>) -> Cow<'_, [u8]> {
        let [start, end] = [range.start, range.end].map(|place| place.saturating_sub(self.spilled) as usize);
        let Some(file) = self.file.as_ref().filter(|_| range.start < self.spilled) else {
            return self.rest[start..end].into();
        };
        let mut bytes = vec![0; (range.end.min(self.spilled) - range.start) as usize];
        file.read_exact_at(&mut bytes, range.start).expect("the file has what was written to it");
        bytes.extend(&self.rest[..end]);
        bytes.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_range_reads_back_from_either_side_of_the_spill() {
        let (mut random, mut spool, mut all) = (fastrand::Rng::with_seed(1), Spool::default(), Vec::new());
        while all.len() < 2 * MOST_IN_MEMORY + 1000 {
            let mut bytes = vec![0; random.usize(..1 << 20)];
            random.fill(&mut bytes);
            spool.append(&bytes);
            all.extend(bytes);
            let start = all.len().saturating_sub(random.usize(..3 << 20));
            let end = random.usize(start..=all.len());
            assert!(*spool.read(start as u64..end as u64) == all[start..end]);
        }
        assert!(spool.spilled > 0 && spool.rest.len() < MOST_IN_MEMORY);
    }
}
