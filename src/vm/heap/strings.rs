//! `java.lang.String`s, and the table of interned ones.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::{ELEMENTS, Heap};
use crate::classfile::descriptor::Kind;
use crate::classfile::mutf8;
use crate::vm::Vm;
use crate::vm::ids::ClassId;
use crate::vm::value::Ref;

#[derive(Debug, Default, Clone, Copy)]
pub struct StringLayout {
    pub value: u32,
    /// JDK 8 has none: its strings are `char[]`.
    pub coder: Option<u32>,
    pub hash: u32,
}

/// A string's characters as the heap holds them. Equal strings have equal texts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Text<'a> {
    pub bytes: &'a [u8],
    pub is_latin1: bool,
}

/// Weak: a collection drops the strings that nothing else holds.
#[derive(Default, Clone)]
pub struct Interned(pub(super) HashTable<Ref>);

impl StringLayout {
    #[inline(always)]
    pub fn text(self, heap: &Heap, string: Ref) -> Text<'_> {
        let value: Ref = heap.get(string, self.value);
        let length = (heap.length(value) as usize) << usize::from(self.coder.is_none());
        let is_latin1 = self.coder.is_some_and(|coder| heap.get::<u8>(string, coder) == 0);
        Text { bytes: heap.bytes(value.at(ELEMENTS), length), is_latin1 }
    }
}

impl Text<'_> {
    #[inline(always)]
    pub fn length(self) -> usize {
        self.bytes.len() >> usize::from(!self.is_latin1)
    }

    #[inline(always)]
    pub fn unit(self, index: usize) -> Option<u16> {
        if self.is_latin1 {
            self.bytes.get(index).map(|&byte| byte.into())
        } else {
            self.bytes.as_chunks().0.get(index).map(|&pair| u16::from_ne_bytes(pair))
        }
    }

    pub fn units(self) -> impl Iterator<Item = u16> {
        (0..).map_while(move |index| self.unit(index))
    }
}

impl Vm {
    pub(crate) fn text(&self, string: Ref) -> Text<'_> {
        self.known.string_layout.text(&self.heap, string)
    }

    /// Empty for null. Lone surrogates are kept as `mutf8` keeps them in names.
    pub fn string(&self, string: Ref) -> String {
        match self.text(string) {
            Text { bytes, is_latin1: true } if bytes.is_ascii() => String::from_utf8_lossy(bytes).into_owned(),
            Text { bytes, is_latin1: true } => bytes.iter().map(|&byte| char::from(byte)).collect(),
            text => mutf8::name_from_units(text.units()),
        }
    }

    pub(crate) fn optional_string(&self, string: Ref) -> Option<String> {
        string.non_null().map(|string| self.string(string))
    }

    pub(crate) fn new_string(&mut self, text: &str) -> Ref {
        self.with_text(text.as_bytes(), || mutf8::name_to_units(text), Vm::string_of)
    }

    pub(crate) fn new_optional_string(&mut self, text: Option<&str>) -> Ref {
        text.map_or(Ref::NULL, |text| self.new_string(text))
    }

    pub(crate) fn new_string_array(&mut self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Ref {
        let strings: Vec<Ref> = texts.into_iter().map(|text| self.new_string(text.as_ref())).collect();
        self.array_of(self.known.string, &strings)
    }

    pub(crate) fn intern_name(&mut self, name: &str) -> Ref {
        self.with_text(name.as_bytes(), || mutf8::name_to_units(name), Vm::intern_text)
    }

    pub(crate) fn intern_utf8(&mut self, bytes: &[u8]) -> Ref {
        self.with_text(bytes, || mutf8::units(bytes).collect(), Vm::intern_text)
    }

    pub(crate) fn intern(&mut self, string: Ref) -> Ref {
        let (heap, layout) = (&self.heap, self.known.string_layout);
        let (text, hash) = (layout.text(heap, string), |&s: &Ref| FxBuildHasher.hash_one(layout.text(heap, s)));
        *self.interned.0.entry(hash(&string), |&s| layout.text(heap, s) == text, hash).or_insert(string).get()
    }

    fn intern_text(&mut self, text: Text) -> Ref {
        if let Some(&string) = self.interned.0.find(FxBuildHasher.hash_one(text), |&s| self.text(s) == text) {
            return string;
        }
        let string = self.string_of(text);
        self.intern(string)
    }

    fn with_text(&mut self, encoded: &[u8], units: impl Fn() -> Vec<u16>, then: fn(&mut Vm, Text) -> Ref) -> Ref {
        let compact = self.known.string_layout.coder.is_some();
        if compact && encoded.is_ascii() {
            return then(self, Text { bytes: encoded, is_latin1: true });
        }
        let units = units();
        let is_latin1 = compact && units.iter().all(|&unit| unit <= 0xFF);
        let bytes: Vec<u8> = if is_latin1 {
            units.iter().map(|&unit| unit as u8).collect()
        } else {
            units.iter().flat_map(|unit| unit.to_ne_bytes()).collect()
        };
        then(self, Text { bytes: &bytes, is_latin1 })
    }

    fn string_of(&mut self, text: Text) -> Ref {
        let layout = self.known.string_layout;
        let string = self.new_object(self.known.string);
        let (kind, length) = match layout.coder {
            Some(coder) => {
                self.heap.set(string, coder, u8::from(!text.is_latin1));
                (Kind::Byte, text.bytes.len())
            }
            None => (Kind::Char, text.length()),
        };
        let array_class = self.array_class(ClassId::primitive(kind));
        let value = self.new_array(array_class, length as u32);
        self.heap.bytes_mut(value.at(ELEMENTS), text.bytes.len()).copy_from_slice(text.bytes);
        self.heap.set(string, layout.value, value);
        string
    }
}
