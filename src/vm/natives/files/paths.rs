//! File names, between Java's strings, C's strings and the host's bytes.

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use rustix::io::Errno as OsError;

use super::Attempt;
use crate::vm::Vm;
use crate::vm::host::os_error;
use crate::vm::natives::heap_address;
use crate::vm::value::Ref;

pub const PATH_MAX: usize = 4096;

/// The locale's encoding, which Java calls `sun.jnu.encoding`. Any that is not listed counts as UTF-8.
#[derive(Clone, Copy)]
pub enum Encoding {
    Utf8,
    /// One byte for each character up to this one: ASCII or Latin-1.
    UpTo(char),
}

fn encoding(vm: &mut Vm) -> Encoding {
    *vm.natives.files.encoding.get_or_insert_with(|| match vm.host.locale().encoding.as_str() {
        "ANSI_X3.4-1968" => Encoding::UpTo('\x7F'),
        "ISO-8859-1" => Encoding::UpTo('\u{FF}'),
        _ => Encoding::Utf8,
    })
}

/// What the encoding lacks becomes `?`, as in `String.getBytes`.
pub fn encode(vm: &mut Vm, string: Ref) -> Attempt<Vec<u8>> {
    let (string, encoding) = (string.non_null().ok_or_else(|| vm.null_pointer())?, encoding(vm));
    let letters = char::decode_utf16(vm.text(string).units()).map(|letter| letter.unwrap_or('?'));
    Ok(match encoding {
        Encoding::Utf8 => letters.collect::<String>().into(),
        Encoding::UpTo(last) => letters.map(|letter| if letter <= last { letter as u8 } else { b'?' }).collect(),
    })
}

pub fn decode(vm: &mut Vm, name: &[u8]) -> Ref {
    let text = match encoding(vm) {
        Encoding::Utf8 => String::from_utf8_lossy(name),
        Encoding::UpTo(last) => {
            name.iter().map(|&byte| char::from(byte)).map(|c| if c <= last { c } else { '\u{FFFD}' }).collect()
        }
    };
    vm.new_string(&text)
}

/// The bytes at this address, up to a NUL.
pub fn c_string(vm: &Vm, address: i64) -> Attempt<Vec<u8>> {
    let memory = vm.heap.bytes(heap_address(address, 0).ok_or(OsError::FAULT)?, u32::MAX as usize);
    Ok(CStr::from_bytes_until_nul(memory).map_err(|_| OsError::FAULT)?.to_bytes().to_vec())
}

/// `realpath`.
pub fn resolve(path: &[u8]) -> Result<Vec<u8>, OsError> {
    Ok(std::fs::canonicalize(OsStr::from_bytes(path)).map_err(os_error)?.into_os_string().into_vec())
}

/// Resolves as much of an absolute path as exists, and takes the `.` and `..` out of the rest.
pub fn canonicalize(path: &[u8], version: u32) -> Result<Vec<u8>, OsError> {
    if path.len() > PATH_MAX {
        return Err(OsError::NAMETOOLONG);
    }
    if let Ok(resolved) = resolve(path) {
        return Ok(resolved);
    }
    for slash in (1..path.len()).rev().filter(|&index| path[index] == b'/') {
        match resolve(&path[..slash]) {
            Ok(resolved) => return Ok(without_dots(&[&resolved, &path[slash..]].concat(), version)),
            Err(OsError::NOENT | OsError::NOTDIR | OsError::ACCESS) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(without_dots(path, version))
}

fn without_dots(path: &[u8], version: u32) -> Vec<u8> {
    let mut names = Vec::new();
    for name in path.split(|&byte| byte == b'/') {
        match name {
            b"" | b"." => {}
            // Older JDKs take a step above the root for a name.
            b".." if names.is_empty() && version <= 22 => names.push(name),
            b".." => drop(names.pop()),
            _ => names.push(name),
        }
    }
    [b"/".to_vec(), names.join(&b'/')].concat()
}
