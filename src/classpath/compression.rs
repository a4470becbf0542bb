//! Undoes `jlink --compress`.

use std::io;

use bytes::{Buf, BufMut, Bytes};
use flate2::bufread::ZlibDecoder;

use super::{JImage, MAX_ENTRY_SIZE, read_sized};

const MAGIC: u32 = 0xCAFE_FAFA;
const HEADER_SIZE: usize = 29;

const UTF8: u8 = 1;
/// Pool tags that only `compact-cp` has: a string of the image's table, and a descriptor put together from several.
const SHARED_STRING: u8 = 23;
const SHARED_DESCRIPTOR: u8 = 25;

/// Peels one layer for each of jlink's two compressors that was applied.
pub(super) fn expand(mut content: Bytes, image: &JImage) -> io::Result<Bytes> {
    for _ in 0..2 {
        let Some((mut header, body)) = content.split_at_checked(HEADER_SIZE) else { break };
        if header.get_u32_ne() != MAGIC {
            break;
        }
        let (_compressed_size, size) = (header.get_u64_ne(), header.get_u64_ne());
        content = match image.string(header.get_u32_ne() as usize) {
            Some(b"zip") => read_sized(ZlibDecoder::new(body), size)?,
            Some(b"compact-cp") => {
                restore_pool(body, image).ok_or_else(|| io::Error::other("its shared strings are damaged"))?.into()
            }
            _ => return Err(io::Error::other("its compression is neither zip nor compact-cp")),
        };
    }
    Ok(content)
}

/// The class file with each shared string back in its constant pool.
fn restore_pool(mut input: &[u8], image: &JImage) -> Option<Vec<u8>> {
    let mut class = input.split_off(..8)?.to_vec();
    let count = input.try_get_u16().ok()?;
    class.put_u16(count);
    let mut index = 1;
    while index < u32::from(count) {
        let tag = input.try_get_u8().ok()?;
        let size = match tag {
            UTF8 | SHARED_STRING | SHARED_DESCRIPTOR => {
                let text = text(tag, &mut input, image)?;
                class.put_u8(UTF8);
                class.put_u16(text.len().try_into().ok()?);
                class.extend(text);
                None
            }
            // The sizes of JVMS 4.4.
            7 | 8 | 16 | 19 | 20 => Some(2),
            15 => Some(3),
            3 | 4 | 9..=12 | 17 | 18 => Some(4),
            5 | 6 => Some(8),
            _ => return None,
        };
        if let Some(size) = size {
            class.put_u8(tag);
            class.extend(input.split_off(..size)?);
        }
        if class.len() as u64 > MAX_ENTRY_SIZE {
            return None;
        }
        index += if size == Some(8) { 2 } else { 1 };
    }
    class.extend(input);
    Some(class)
}

fn text(tag: u8, input: &mut &[u8], image: &JImage) -> Option<Vec<u8>> {
    if tag == UTF8 {
        let length = usize::from(input.try_get_u16().ok()?);
        return Some(input.split_off(..length)?.to_vec());
    }
    let shared = image.string(number(input)?)?;
    if tag == SHARED_STRING {
        return Some(shared.to_vec());
    }
    // The descriptor has lost its class names: `(L;I)L;`. A package and a simple name follow for each `L`.
    let length = number(input)?;
    let mut names = input.split_off(..length)?;
    let mut descriptor = Vec::new();
    for &byte in shared {
        descriptor.push(byte);
        if byte == b'L' {
            let package = image.string(number(&mut names)?)?;
            descriptor.extend(package);
            descriptor.extend((!package.is_empty()).then_some(b'/'));
            descriptor.extend(image.string(number(&mut names)?)?);
        }
        if descriptor.len() > usize::from(u16::MAX) {
            return None;
        }
    }
    Some(descriptor)
}

/// Four big-endian bytes, unless the top bit is set: then the next two bits are the length, and the value follows.
fn number(input: &mut &[u8]) -> Option<usize> {
    let lead = usize::from(input.try_get_u8().ok()?);
    let (length, high) = if lead & 0x80 == 0 { (4, lead) } else { (lead >> 5 & 3, lead & 0x1F) };
    let low = input.split_off(..length.checked_sub(1)?)?;
    Some(low.iter().fold(high, |value, &byte| value << 8 | usize::from(byte)))
}
