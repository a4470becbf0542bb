//! A zip file's central directory, read as strictly as JDK 8 reads it, and refused in the same words.
//!
//! The offsets are those of PKWARE's APPNOTE, section 4.3.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

const LOCAL_SIGNATURE: &[u8] = b"PK\x03\x04";
const ENTRY_SIGNATURE: &[u8] = b"PK\x01\x02";
const END_SIGNATURE: &[u8] = b"PK\x05\x06";
const LOCAL_SIZE: usize = 30;
const ENTRY_SIZE: usize = 46;
const END_SIZE: usize = 22;
const LOCATOR_SIZE: usize = 20;
const END64_SIZE: usize = 56;
/// In a 32-bit field, this sends the reader to the Zip64 record.
const SEE_ZIP64: u64 = 0xFFFF_FFFF;
const STORED: u64 = 0;
const DEFLATED: u64 = 8;

const UNREADABLE: &str = "error in opening zip file";

/// Gives so many bytes of the file from a position on, if it has them all.
pub trait Source: FnMut(u64, usize) -> Option<Vec<u8>> {}
impl<F: FnMut(u64, usize) -> Option<Vec<u8>>> Source for F {}

#[derive(Default)]
pub struct Directory {
    pub bytes: Vec<u8>,
    pub comment: Vec<u8>,
    /// False if something has been put in front, such as a shell script.
    pub starts_with_entry: bool,
    /// Where the archive starts in the file.
    base: u64,
    /// Where each entry starts in `bytes`.
    starts: Vec<usize>,
    /// Of entries with one name, the last.
    by_name: HashTable<usize>,
}

/// An entry's header, and whatever follows it in the directory.
#[derive(Clone, Copy)]
pub struct Entry<'a>(&'a [u8]);

impl Directory {
    pub fn read(file_size: u64, source: &mut impl Source) -> Result<Directory, &'static str> {
        if file_size == 0 {
            return Err("zip file is empty");
        }
        let (end_position, end) = find_end(file_size, source).ok_or(UNREADABLE)?;
        let comment = source(end_position + END_SIZE as u64, number(&end, 20, 2) as usize).ok_or(UNREADABLE)?;
        let mut directory =
            Directory { comment, starts_with_entry: is_at(0, LOCAL_SIGNATURE, source), ..Default::default() };
        if end_position > 0 {
            let (end_position, size, offset) = widen(end_position, &end, source);
            let start = end_position.checked_sub(size).ok_or("invalid END header (bad central directory size)")?;
            directory.base = start.checked_sub(offset).ok_or("invalid END header (bad central directory offset)")?;
            directory.bytes = source(start, size as usize).ok_or(UNREADABLE)?;
            directory.index()?;
        }
        Ok(directory)
    }

    fn index(&mut self) -> Result<(), &'static str> {
        const BAD_SIZE: &str = "invalid CEN header (bad header size)";
        let mut start = 0;
        while let Some(entry) = self.bytes.get(start..).filter(|rest| rest.len() >= ENTRY_SIZE).map(Entry) {
            if !entry.0.starts_with(ENTRY_SIGNATURE) {
                return Err("invalid CEN header (bad signature)");
            } else if entry.flags() & 1 != 0 {
                return Err("invalid CEN header (encrypted entry)");
            } else if !matches!(number(entry.0, 10, 2), STORED | DEFLATED) {
                return Err("invalid CEN header (bad compression method)");
            }
            self.starts.push(start);
            start += ENTRY_SIZE + entry.lengths().iter().sum::<usize>();
        }
        if start != self.bytes.len() {
            return Err(BAD_SIZE);
        }
        let (mut by_name, name) = (HashTable::with_capacity(self.count()), |index| self.header(index).name());
        let hash = |&index: &usize| FxBuildHasher.hash_one(name(index));
        for index in 0..self.count() {
            by_name.entry(hash(&index), |&other| name(other) == name(index), hash).insert(index);
        }
        self.by_name = by_name;
        Ok(())
    }

    pub fn count(&self) -> usize {
        self.starts.len()
    }

    fn header(&self, index: usize) -> Entry<'_> {
        Entry(&self.bytes[self.starts[index]..])
    }

    pub fn entry(&self, index: usize) -> Option<Entry<'_>> {
        (index < self.count()).then(|| self.header(index))
    }

    pub fn find(&self, name: &[u8]) -> Option<usize> {
        self.by_name.find(FxBuildHasher.hash_one(name), |&index| self.header(index).name() == name).copied()
    }

    /// The names under `META-INF/`, in any case.
    pub fn meta_names(&self) -> impl Iterator<Item = &[u8]> {
        const FOLDER: &[u8] = b"META-INF/";
        let names = (0..self.count()).map(|index| self.header(index).name());
        names.filter(|name| name.get(..FOLDER.len()).is_some_and(|start| start.eq_ignore_ascii_case(FOLDER)))
    }

    /// Where an entry's data starts in the file, which only its local header tells.
    pub fn data_position(&self, entry: Entry, source: &mut impl Source) -> Result<u64, &'static str> {
        let [.., offset] = entry.wide_fields();
        let position = self.base.saturating_add(offset);
        let header = source(position, LOCAL_SIZE).ok_or("error reading zip file")?;
        if !header.starts_with(LOCAL_SIGNATURE) {
            return Err("invalid LOC header (bad signature)");
        }
        Ok(position + LOCAL_SIZE as u64 + number(&header, 26, 2) + number(&header, 28, 2))
    }
}

impl<'a> Entry<'a> {
    pub fn flags(self) -> u64 {
        number(self.0, 8, 2)
    }

    /// An entry with no compressed bytes counts as stored.
    pub fn method(self) -> u64 {
        if number(self.0, 20, 4) == 0 { STORED } else { number(self.0, 10, 2) }
    }

    pub fn time(self) -> u64 {
        number(self.0, 12, 4)
    }

    pub fn crc(self) -> u64 {
        number(self.0, 16, 4)
    }

    pub fn size(self) -> u64 {
        self.wide_fields()[0]
    }

    pub fn stored_size(self) -> u64 {
        self.wide_fields()[usize::from(self.method() == DEFLATED)]
    }

    pub fn name(self) -> &'a [u8] {
        self.texts()[0]
    }

    /// The name, the extra field and the comment.
    pub fn texts(self) -> [&'a [u8]; 3] {
        let mut rest = &self.0[ENTRY_SIZE..];
        self.lengths().map(|length| rest.split_off(..length).unwrap_or_default())
    }

    fn lengths(self) -> [usize; 3] {
        [28, 30, 32].map(|offset| number(self.0, offset, 2) as usize)
    }

    /// The size, the compressed size and the local header's offset. Those that overflow are in the extra field.
    fn wide_fields(self) -> [u64; 3] {
        const ZIP64_TAG: u64 = 1;
        let mut extra = self.texts()[1];
        let mut blocks = std::iter::from_fn(|| {
            let header = extra.split_off(..4)?;
            Some((number(header, 0, 2), extra.split_off(..number(header, 2, 2) as usize)?))
        });
        let mut wide = blocks.find(|&(tag, _)| tag == ZIP64_TAG).map(|(_, block)| block).unwrap_or_default();
        [24, 20, 42].map(|offset| match number(self.0, offset, 4) {
            SEE_ZIP64 => wide.split_off(..8).map_or(SEE_ZIP64, |field| number(field, 0, 8)),
            narrow => narrow,
        })
    }
}

/// The end record and its position. It is nearly always the last thing in the file, so a short look comes first.
fn find_end(file_size: u64, source: &mut impl Source) -> Option<(u64, Vec<u8>)> {
    [END_SIZE, END_SIZE + usize::from(u16::MAX)].into_iter().find_map(|reach| {
        let start = file_size.saturating_sub(reach as u64);
        let tail = source(start, (file_size - start) as usize)?;
        let candidates = tail.windows(END_SIZE).enumerate().rev().map(|(offset, end)| (start + offset as u64, end));
        let (position, end) =
            candidates.filter(|(_, end)| end.starts_with(END_SIGNATURE)).find(|&(position, end)| {
                position + END_SIZE as u64 + number(end, 20, 2) == file_size || points_to_headers(position, end, source)
            })?;
        Some((position, end.to_vec()))
    })
}

/// The test of an end record that has padding after it.
fn points_to_headers(position: u64, end: &[u8], source: &mut impl Source) -> bool {
    let Some(directory) = position.checked_sub(number(end, 12, 4)) else { return false };
    let Some(base) = directory.checked_sub(number(end, 16, 4)) else { return false };
    is_at(directory, ENTRY_SIGNATURE, source) && is_at(base, LOCAL_SIGNATURE, source)
}

/// Where the directory ends, its size and its offset: from the Zip64 end record, if one agrees with this one.
fn widen(position: u64, end: &[u8], source: &mut impl Source) -> (u64, u64, u64) {
    let (count, size, offset) = (number(end, 10, 2), number(end, 12, 4), number(end, 16, 4));
    let mut wide = || {
        let position = number(&source(position.checked_sub(LOCATOR_SIZE as u64)?, LOCATOR_SIZE)?, 8, 8);
        let end = source(position, END64_SIZE)?;
        let [wide_count, wide_size, wide_offset] = [32, 40, 48].map(|offset| number(&end, offset, 8));
        let agrees = [wide_count, 0xFFFF].contains(&count)
            && [wide_size, SEE_ZIP64].contains(&size)
            && [wide_offset, SEE_ZIP64].contains(&offset);
        agrees.then_some((position, wide_size, wide_offset))
    };
    wide().unwrap_or((position, size, offset))
}

fn is_at(position: u64, signature: &[u8], source: &mut impl Source) -> bool {
    source(position, signature.len()).is_some_and(|bytes| bytes == signature)
}

/// A little-endian field of a record whose length has been checked.
fn number(record: &[u8], offset: usize, size: usize) -> u64 {
    bytes::Buf::get_uint_le(&mut &record[offset..], size)
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use zip::write::{SimpleFileOptions, ZipWriter};

    use super::*;

    fn archive(is_zip64: bool) -> Vec<u8> {
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        for name in ["a", "META-INF/b", "c/d"] {
            writer.start_file(name, options.large_file(is_zip64)).unwrap();
            writer.write_all(name.as_bytes()).unwrap();
        }
        writer.finish().unwrap().into_inner()
    }

    /// Each entry's name and data.
    fn contents(file: &[u8]) -> Result<Vec<[Vec<u8>; 2]>, &'static str> {
        let mut source = |position, length| Some(file.get(position as usize..)?.get(..length)?.to_vec());
        let directory = Directory::read(file.len() as u64, &mut source)?;
        let read = |entry: Entry| {
            let position = directory.data_position(entry, &mut source)?;
            let data = source(position, entry.stored_size() as usize);
            Ok([entry.name().to_vec(), data.ok_or("too long")?])
        };
        (0..).map_while(|index| directory.entry(index)).map(read).collect()
    }

    #[test]
    fn reads_archives_with_a_prefix_padding_or_zip64_fields() {
        let expected = ["a", "META-INF/b", "c/d"].map(|name| [Vec::from(name), Vec::from(name)]).to_vec();
        for is_zip64 in [false, true] {
            for (prefix, padding) in [("", ""), ("#!/bin/sh\n", ""), ("", "\0\0\0")] {
                let file = [prefix.as_bytes(), &archive(is_zip64), padding.as_bytes()].concat();
                assert_eq!(contents(&file), Ok(expected.clone()), "{is_zip64} {prefix:?} {padding:?}");
            }
        }
    }

    #[test]
    fn damage_never_panics() {
        let (mut random, originals) = (fastrand::Rng::with_seed(2), [archive(false), archive(true)]);
        let is_refused = |_: &_| {
            let mut file = originals[random.usize(..2)].clone();
            for _ in 0..random.usize(1..4) {
                let index = random.usize(..file.len());
                file[index] = [0, 0xFF, random.u8(..)][random.usize(..3)];
            }
            contents(&file).is_err()
        };
        assert!((0..20_000).filter(is_refused).count() > 5000);
    }
}
