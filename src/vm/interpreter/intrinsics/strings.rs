//! Intrinsics for strings, and for the loops over them in which loaders spend their time.

use super::arrays::{bytes, new_array_like};
use super::{Intrinsic, Leaf, of};
use crate::classfile::descriptor::Kind;
use crate::classpath::JImage;
use crate::vm::heap::{ELEMENTS, Text};
use crate::vm::value::{Ref, Slot};

pub fn find(class: &str, name: &str, descriptor: &str) -> Option<Intrinsic> {
    match (class, name, descriptor) {
        ("java/lang/String", ..) => of_string(name, descriptor),
        ("java/lang/AbstractStringBuilder", "append", "(Ljava/lang/String;)Ljava/lang/AbstractStringBuilder;") => {
            of(|leaf, [this, string]| {
                let count = latin1(leaf, string)?.len();
                let (from, to) = (characters(leaf, string).at(ELEMENTS), extend_builder(leaf, this.to(), count)?);
                leaf.heap.copy(from, to, count);
                Some(this)
            })
        }
        ("java/lang/AbstractStringBuilder", "append", "(C)Ljava/lang/AbstractStringBuilder;") => {
            of(|leaf, [this, unit]| {
                let byte = u8::try_from(unit.to::<u16>()).ok()?;
                let end = extend_builder(leaf, this.to(), 1)?;
                leaf.heap.set(Ref(end), 0, byte);
                Some(this)
            })
        }
        ("java/lang/StringLatin1", "indexOf", "([BI[BII)I") => of(|leaf, [value, end, sought, count, from]| {
            let (from, sought) =
                (from.to::<i32>(), bytes(leaf, sought, 0, count.to()).filter(|sought| !sought.is_empty())?);
            let found = memchr::memmem::find(bytes(leaf, value, from, end.to::<i32>().checked_sub(from)?)?, sought);
            Some(found.map_or(-1, |index| from + index as i32))
        }),
        ("java/lang/StringLatin1", "inflate", "([BI[CII)V") => of(|leaf, [from, start, to, target, count]| {
            let from = leaf.heap.range(from.to(), Kind::Byte, start.to(), count.to())?;
            let to = leaf.heap.range(to.to(), Kind::Char, target.to(), count.to())?;
            for index in 0..count.to() {
                leaf.heap.set_element_at(to, index, u16::from(leaf.heap.get::<u8>(Ref(from), index)));
            }
            Some(Slot::VOID)
        }),
        // Releases differ in what they give for a character that does not fit.
        ("java/lang/StringUTF16", "compress", "([CI[BII)I") => of(|leaf, [from, start, to, target, count]| {
            let from = Ref(leaf.heap.range(from.to(), Kind::Char, start.to(), count.to())?);
            let to = leaf.heap.range(to.to(), Kind::Byte, target.to(), count.to())?;
            (0..count.to()).all(|index: u32| leaf.heap.get::<u16>(from, 2 * index) <= 0xFF).then_some(())?;
            for index in 0..count.to() {
                leaf.heap.set_element_at(to, index, leaf.heap.get::<u16>(from, 2 * index) as u8);
            }
            Some(count)
        }),
        ("java/lang/StringCoding", "countPositives", "([BII)I") => of(|leaf, [array, start, count]| {
            Some(count_while(bytes(leaf, array, start.to(), count.to())?, |byte| byte >= 0))
        }),
        ("java/lang/StringCoding", "countNonZeroAsciiLatin1", "([BII)I") => of(|leaf, [array, start, count]| {
            Some(count_while(bytes(leaf, array, start.to(), count.to())?, |byte| byte > 0))
        }),
        ("java/lang/StringCoding", "hasNegatives", "([BII)Z") => {
            of(|leaf, [array, start, count]| Some(!bytes(leaf, array, start.to(), count.to())?.is_ascii()))
        }
        ("jdk/internal/jimage/ImageStringsReader", "unmaskedHashCode", "(Ljava/lang/String;I)I") => {
            of(|leaf, [name, seed]| {
                let name = latin1(leaf, name).filter(|name| name.is_ascii() && !name.contains(&0))?;
                Some(JImage::hash(name.iter().copied(), seed.to()))
            })
        }
        ("sun/net/www/ParseUtil", "firstEncodeIndex", "(Ljava/lang/String;)I") => of(|leaf, [path]| {
            latin1(leaf, path)?.iter().all(|byte| byte.is_ascii_alphanumeric() || b"/.$_-".contains(byte)).then_some(-1)
        }),
        _ => None,
    }
}

fn count_while(bytes: &[u8], holds: impl Fn(i8) -> bool) -> u32 {
    bytes.iter().take_while(|&&byte| holds(byte as i8)).count() as u32
}

/// The address of the room for so many more Latin-1 characters, if the builder has it.
#[inline(always)]
fn extend_builder(leaf: &mut Leaf, builder: Ref, more: usize) -> Option<u32> {
    let layout = leaf.known.builder_layout.filter(|layout| leaf.heap.get::<u8>(builder, layout.coder) == 0)?;
    let count: i32 = leaf.heap.get(builder, layout.count);
    let end = leaf.heap.range(leaf.heap.get(builder, layout.value), Kind::Byte, count, more as i32)?;
    leaf.heap.set(builder, layout.count, count + more as i32);
    Some(end)
}

#[inline(always)]
fn characters(leaf: &Leaf, string: Slot) -> Ref {
    leaf.heap.get(string.to(), leaf.known.string_layout.value)
}

#[inline(always)]
fn latin1<'a>(leaf: &'a Leaf, string: Slot) -> Option<&'a [u8]> {
    text(leaf, string).filter(|text| text.is_latin1).map(|text| text.bytes)
}

/// A new string of some of a Latin-1 one's characters, and their address.
#[inline(always)]
fn copy_of(leaf: &mut Leaf, string: Slot, start: u32, count: u32) -> Option<(Ref, u32)> {
    let (class, old) = (leaf.known.string, characters(leaf, string));
    let (new, copy) = new_array_like(leaf, old, count, leaf.classes[class].instance_size)?;
    leaf.heap.copy(old.at(ELEMENTS + start), new.at(ELEMENTS), count as usize);
    leaf.heap.set(copy, 0, class.raw());
    leaf.heap.set(copy, leaf.known.string_layout.value, new);
    Some((copy, new.at(ELEMENTS)))
}

/// `None` for null, and for a string whose own code would use a class that may not be loaded yet.
#[inline(always)]
fn text<'a>(leaf: &'a Leaf, string: Slot) -> Option<Text<'a>> {
    let layout = leaf.known.string_layout;
    Some(layout.text(leaf.heap, string.to::<Ref>().non_null()?)).filter(|text| text.is_latin1 || layout.coder.is_none())
}

fn of_string(name: &str, descriptor: &str) -> Option<Intrinsic> {
    fn index_of(text: Text, unit: Slot, from: usize) -> Option<i32> {
        let unit = u16::try_from(unit.to::<i32>()).ok()?;
        Some((from..text.length()).find(|&index| text.unit(index) == Some(unit)).map_or(-1, |index| index as i32))
    }
    fn last_index_of(text: Text, unit: Slot, end: usize) -> Option<i32> {
        let unit = u16::try_from(unit.to::<i32>()).ok()?;
        Some(
            (0..end.min(text.length())).rfind(|&index| text.unit(index) == Some(unit)).map_or(-1, |index| index as i32),
        )
    }
    match (name, descriptor) {
        ("length", _) => of(|leaf, [this]| Some(text(leaf, this)?.length() as u32)),
        ("isEmpty", _) => of(|leaf, [this]| Some(text(leaf, this)?.bytes.is_empty())),
        ("charAt", _) => of(|leaf, [this, index]| text(leaf, this)?.unit(index.to::<u32>() as usize)),
        ("equals", "(Ljava/lang/Object;)Z") => of(|leaf, [this, other]| {
            Some(leaf.heap.class_of(other.to()) == leaf.known.string && text(leaf, this)? == text(leaf, other)?)
        }),
        ("hashCode", "()I") => of(|leaf, [this]| {
            let offset = leaf.known.string_layout.hash;
            let mut hash: i32 = leaf.heap.get(this.to(), offset);
            if hash == 0 {
                hash = text(leaf, this)?
                    .units()
                    .fold(0, |hash: i32, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
                leaf.heap.set(this.to(), offset, hash);
            }
            Some(hash)
        }),
        ("indexOf", "(I)I") => of(|leaf, [this, unit]| index_of(text(leaf, this)?, unit, 0)),
        ("indexOf", "(II)I") => {
            of(|leaf, [this, unit, from]| index_of(text(leaf, this)?, unit, from.to::<i32>().max(0) as usize))
        }
        ("lastIndexOf", "(I)I") => of(|leaf, [this, unit]| last_index_of(text(leaf, this)?, unit, usize::MAX)),
        ("lastIndexOf", "(II)I") => of(|leaf, [this, unit, from]| {
            last_index_of(text(leaf, this)?, unit, usize::try_from(from.to::<i32>()).ok()? + 1)
        }),
        ("coder", "()B") => of(|leaf, [this]| latin1(leaf, this).map(|_| 0)),
        ("isLatin1", "()Z") => of(|leaf, [this]| latin1(leaf, this).map(|_| true)),
        ("substring", "(II)Ljava/lang/String;") => of(|leaf, [this, start, end]| {
            // The whole string and the empty one are not copied.
            let (whole, start) = (latin1(leaf, this)?, start.to::<u32>());
            let part = whole
                .get(start as usize..end.to::<u32>() as usize)
                .filter(|part| (1..whole.len()).contains(&part.len()))?;
            Some(copy_of(leaf, this, start, part.len() as u32)?.0)
        }),
        ("replace", "(CC)Ljava/lang/String;") => of(|leaf, [this, old, new]| {
            let [old, new] = [u8::try_from(old.to::<u16>()).ok()?, u8::try_from(new.to::<u16>()).ok()?];
            let whole = latin1(leaf, this)?;
            if old == new || !whole.contains(&old) {
                return Some(this.to());
            }
            let count = whole.len();
            let (copy, address) = copy_of(leaf, this, 0, count as u32)?;
            leaf.heap
                .bytes_mut(address, count)
                .iter_mut()
                .for_each(|byte| *byte = if *byte == old { new } else { *byte });
            Some(copy)
        }),
        ("getBytes", "([BIB)V") => of(|leaf, [this, array, start, coder]| {
            let count = latin1(leaf, this).filter(|_| coder.to::<i32>() == 0)?.len();
            let to = leaf.heap.range(array.to(), Kind::Byte, start.to(), count as i32)?;
            leaf.heap.copy(characters(leaf, this).at(ELEMENTS), to, count);
            Some(Slot::VOID)
        }),
        ("startsWith", "(Ljava/lang/String;)Z") => {
            of(|leaf, [this, start]| Some(text(leaf, this)?.bytes.starts_with(text(leaf, start)?.bytes)))
        }
        ("endsWith", _) => of(|leaf, [this, end]| Some(text(leaf, this)?.bytes.ends_with(text(leaf, end)?.bytes))),
        ("compareTo", "(Ljava/lang/String;)I") => of(|leaf, [this, other]| {
            let (this, other) = (text(leaf, this)?, text(leaf, other)?);
            let difference = this
                .units()
                .zip(other.units())
                .map(|(a, b)| i32::from(a) - i32::from(b))
                .find(|&difference| difference != 0);
            Some(difference.unwrap_or(this.length() as i32 - other.length() as i32))
        }),
        _ => None,
    }
}
