//! A jar's manifest, which the JDK reads in two ways where the JAR File Specification is broken.

/// An attribute of the main section, as `java.util.jar.Manifest` reads it: the last, if there are several.
pub fn value(manifest: &[u8], key: &str) -> Option<String> {
    values(manifest, key).pop()
}

/// As HotSpot reads an agent's: the first, and the last line needs no end.
pub fn agent_value(manifest: &[u8], key: &str) -> Option<String> {
    values(&[manifest, b"\n"].concat(), key).into_iter().next()
}

fn values(manifest: &[u8], key: &str) -> Vec<String> {
    // A line may break within a character, so the bytes are joined before they are decoded.
    let mut headers: Vec<Vec<u8>> = Vec::new();
    for line in lines(manifest).take_while(|line| !line.is_empty()) {
        match (line.strip_prefix(b" "), headers.last_mut()) {
            (Some(continuation), Some(header)) => header.extend(continuation),
            _ => headers.push(line.to_vec()),
        }
    }
    let values = headers.iter().filter_map(|header| {
        let (name, rest) = header.split_at_checked(key.len())?;
        let value = rest.strip_prefix(b": ").filter(|_| name.eq_ignore_ascii_case(key.as_bytes()))?;
        Some(String::from_utf8_lossy(value).into_owned())
    });
    values.collect()
}

/// Each ends in CR LF, LF or CR. A last one that has no end is dropped.
fn lines(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let line = rest.split_off(..memchr::memchr2(b'\r', b'\n', rest)?)?;
        rest = rest.strip_prefix(b"\r\n").unwrap_or(&rest[1..]);
        Some(line)
    })
}
