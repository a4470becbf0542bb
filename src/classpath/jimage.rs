//! `lib/modules`, the run-time image of JDK 9 and later.
//!
//! After a header come two tables that form a perfect hash of `/module/path`, then *locations* (a resource's name and
//! place), strings, and the resources. The header and the tables are in the platform's byte order.

use std::io;
use std::path::{Path, PathBuf};

use bytes::{Buf, Bytes};

use super::{Error, compression, map};

const MAGIC: u32 = 0xCAFE_DADA;
const VERSION_1_0: u32 = 0x0001_0000;
const HASH_MULTIPLIER: u32 = 0x0100_0193;

/// Cheap to clone: every part is a view of one mapping.
#[derive(Clone)]
pub struct JImage {
    path: PathBuf,
    whole: Bytes,
    redirects: Bytes,
    location_offsets: Bytes,
    locations: Bytes,
    strings: Bytes,
    resources: Bytes,
}

/// A resource whose name is `/module/parent/base.extension`.
struct Location<'a> {
    module: &'a [u8],
    parent: &'a [u8],
    base: &'a [u8],
    extension: &'a [u8],
    offset: usize,
    /// Zero where the resource is stored as it is.
    compressed_size: usize,
    size: usize,
}

impl JImage {
    /// The hash function of an image's names.
    #[inline]
    pub fn hash(name: impl Iterator<Item = u8>, seed: u32) -> u32 {
        name.fold(seed, |hash, byte| hash.wrapping_mul(HASH_MULTIPLIER) ^ u32::from(byte))
    }

    pub fn open(path: &Path) -> Result<JImage, Error> {
        let whole = map(path).map_err(|cause| Error::Unreadable { path: path.to_owned(), cause })?;
        let bad = |cause| Error::BadImage { path: path.to_owned(), cause };
        let mut rest = whole.clone();
        let mut take = |size: u64| {
            (size <= rest.len() as u64).then(|| rest.split_to(size as usize)).ok_or_else(|| bad("it is cut short"))
        };
        let mut header = take(7 * 4)?;
        let [magic, version, _flags, _resource_count, table_length, locations_size, strings_size] =
            std::array::from_fn(|_| header.get_u32_ne());
        if magic != MAGIC {
            return Err(bad("its magic number is wrong"));
        }
        if version != VERSION_1_0 {
            return Err(bad("its format is not version 1.0, which JDK 9 to 25 have"));
        }
        Ok(JImage {
            redirects: take(u64::from(table_length) * 4)?,
            location_offsets: take(u64::from(table_length) * 4)?,
            locations: take(locations_size.into())?,
            strings: take(strings_size.into())?,
            resources: rest,
            path: path.to_owned(),
            whole,
        })
    }

    /// The whole file.
    pub fn bytes(&self) -> Bytes {
        self.whole.clone()
    }

    /// A module's file, such as `java/lang/Object.class`. Nothing is copied or allocated unless it is compressed.
    pub fn resource(&self, module: &str, path: &str) -> Result<Option<Bytes>, Error> {
        self.find(module, path).map_err(|cause| Error::BadEntry {
            path: self.path.clone(),
            entry: format!("/{module}/{path}"),
            cause,
        })
    }

    /// The module that has classes in a package such as `java.lang`.
    pub fn module_of(&self, package: &str) -> Option<&str> {
        // For each module with such a folder: whether that is empty, and the module's name.
        let modules = self.find("packages", package).ok()??;
        let mut pairs = modules.as_chunks::<8>().0.iter();
        let name = pairs.find_map(|pair| word(pair, 1).filter(|_| word(pair, 0) == Some(0)))?;
        str::from_utf8(self.string(name as usize)?).ok()
    }

    /// The module and path of each resource, in no useful order. Those whose location is damaged are left out.
    pub fn entries(&self) -> impl Iterator<Item = (&str, String)> {
        (0..self.table_length()).filter_map(|index| {
            let location = self.location(index)?;
            let module = str::from_utf8(location.module).ok()?;
            let path = String::from_utf8(location.path().concat()).ok()?;
            // These hold the directory tree of the jrt file system.
            (!matches!(module, "" | "modules" | "packages")).then_some((module, path))
        })
    }

    fn find(&self, module: &str, path: &str) -> io::Result<Option<Bytes>> {
        let damaged = || io::Error::other("the image is damaged");
        let Some(index) = self.index_of(["/", module, "/", path]) else { return Ok(None) };
        let location = self.location(index).ok_or_else(damaged)?;
        // A perfect hash sends absent names to some location too.
        let unmatched = location.path().iter().try_fold(path.as_bytes(), |rest, part| rest.strip_prefix(*part));
        if location.module != module.as_bytes() || unmatched != Some(b"") {
            return Ok(None);
        }
        let stored = |size| {
            let tail = self.resources.get(location.offset..);
            tail.and_then(|tail| tail.get(..size)).map(|bytes| self.resources.slice_ref(bytes)).ok_or_else(damaged)
        };
        match location.compressed_size {
            0 => stored(location.size),
            size => compression::expand(stored(size)?, self),
        }
        .map(Some)
    }

    fn table_length(&self) -> usize {
        self.redirects.len() / 4
    }

    fn index_of(&self, name: [&str; 4]) -> Option<usize> {
        let slot = |seed: u32| {
            let bytes = name.iter().flat_map(|part| part.bytes());
            let hash = JImage::hash(bytes, seed);
            ((hash & 0x7FFF_FFFF) as usize).checked_rem(self.table_length())
        };
        match word(&self.redirects, slot(HASH_MULTIPLIER)?)?.cast_signed() {
            0 => None,
            direct @ ..0 => Some((-1 - direct) as usize),
            seed => slot(seed.cast_unsigned()),
        }
    }

    fn location(&self, index: usize) -> Option<Location<'_>> {
        let mut rest = self.locations.get(word(&self.location_offsets, index)? as usize..)?;
        let mut attributes = [0; 8];
        loop {
            let lead = usize::from(rest.try_get_u8().ok()?);
            let (kind, length) = (lead >> 3, (lead & 7) + 1);
            if kind == 0 {
                break;
            }
            *attributes.get_mut(kind)? = usize::try_from(rest.try_get_uint(length).ok()?).ok()?;
        }
        let [_, module, parent, base, extension, offset, compressed_size, size] = attributes;
        Some(Location {
            module: self.string(module)?,
            parent: self.string(parent)?,
            base: self.string(base)?,
            extension: self.string(extension)?,
            offset,
            compressed_size,
            size,
        })
    }

    /// An entry of the string table, in modified UTF-8.
    pub(super) fn string(&self, offset: usize) -> Option<&[u8]> {
        Some(std::ffi::CStr::from_bytes_until_nul(self.strings.get(offset..)?).ok()?.to_bytes())
    }
}

impl std::fmt::Debug for JImage {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("JImage").field(&self.path).finish()
    }
}

impl Location<'_> {
    fn path(&self) -> [&[u8]; 5] {
        let slash: &[u8] = if self.parent.is_empty() { b"" } else { b"/" };
        let dot: &[u8] = if self.extension.is_empty() { b"" } else { b"." };
        [self.parent, slash, self.base, dot, self.extension]
    }
}

fn word(table: &[u8], index: usize) -> Option<u32> {
    table.as_chunks().0.get(index).copied().map(u32::from_ne_bytes)
}
