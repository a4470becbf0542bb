//! A jar's manifest. The JDK's Java code and its C code read one differently where the JAR File Specification is broken.

pub const MANIFEST: &str = "META-INF/MANIFEST.MF";

/// An attribute of the main section, as `java.util.jar.Manifest` reads it: the last, if there are several.
pub fn value(manifest: &[u8], key: &str) -> Option<String> {
    headers(manifest).iter().rev().find_map(|header| value_in(header, key))
}

/// The main section as the launcher and the VM read it: the last line needs no end, and the first of several counts.
pub struct Headers {
    all: Vec<Vec<u8>>,
    /// What an editor has done to the file, that Java code takes badly.
    pub pitfall: Option<&'static str>,
}

impl Headers {
    pub fn of(manifest: &[u8]) -> Headers {
        let before_nul = manifest.split(|&byte| byte == 0).next().unwrap_or_default();
        let all = headers(&[before_nul, b"\n"].concat());
        let pitfall = if manifest.starts_with("\u{FEFF}".as_bytes()) {
            Some("starts with a byte-order mark, which Java refuses")
        } else {
            (all != headers(before_nul)).then_some("has no line break after its last line, so Java ignores that line")
        };
        Headers { all, pitfall }
    }

    /// Without the spaces around it. An empty one counts as none.
    pub fn value(&self, key: &str) -> Option<String> {
        let value = self.all.iter().find_map(|header| value_in(header, key))?;
        Some(value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    /// The first that has no space after its first colon, which makes them refuse the jar.
    pub fn malformed(&self) -> Option<String> {
        let is_sound =
            |header: &&Vec<u8>| memchr::memchr(b':', header).is_some_and(|at| header.get(at + 1) == Some(&b' '));
        self.all.iter().find(|header| !is_sound(header)).map(|header| String::from_utf8_lossy(header).into_owned())
    }
}

fn headers(manifest: &[u8]) -> Vec<Vec<u8>> {
    // A line may break within a character, so the bytes are joined before they are decoded.
    let mut headers: Vec<Vec<u8>> = Vec::new();
    for line in lines(manifest).take_while(|line| !line.is_empty()) {
        match (line.strip_prefix(b" "), headers.last_mut()) {
            (Some(continuation), Some(header)) => header.extend(continuation),
            _ => headers.push(line.to_vec()),
        }
    }
    headers
}

fn value_in(header: &[u8], key: &str) -> Option<String> {
    let (name, rest) = header.split_at_checked(key.len())?;
    let value = rest.strip_prefix(b": ").filter(|_| name.eq_ignore_ascii_case(key.as_bytes()))?;
    Some(String::from_utf8_lossy(value).into_owned())
}

/// Each ends in CR LF, LF or CR. A last one that has no end is dropped.
fn lines(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let line = rest.split_off(..memchr::memchr2(b'\r', b'\n', rest)?)?;
        rest = rest.strip_prefix(b"\r\n").unwrap_or(&rest[1..]);
        Some(line)
    })
}
