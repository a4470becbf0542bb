//! The two ways in which `java` splits text into options.

use std::fs::File;
use std::io::{self, Read};

/// The most that a file of options, or a source file, may hold.
const MAX_FILE_SIZE: u64 = 16 << 20;

/// A text file without its byte-order mark. It may be a pipe, as in `@<(command)`.
pub fn read_text(path: impl AsRef<std::path::Path>) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_SIZE {
        return Err(io::Error::other(format!("it is over the limit of {} MiB", MAX_FILE_SIZE >> 20)));
    }
    let text = String::from_utf8(bytes).map_err(|_| io::Error::other("it is not UTF-8 text"))?;
    Ok(text.trim_start_matches('\u{FEFF}').to_owned())
}

/// The words of an environment variable or a `-XX:VMOptionsFile`, or nothing if a quote is left open.
pub fn split_variable(text: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    for c in text.chars() {
        match quote {
            Some(open) if c == open => quote = None,
            None if matches!(c, '"' | '\'') => {
                quote = Some(c);
                word.get_or_insert_default();
            }
            None if c.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}

/// The words of an `@file`. These also have `#` comments, and backslash escapes inside quotes.
pub fn split_argument_file(text: &str) -> Vec<String> {
    let mut chars = text.chars().peekable();
    let mut words = Vec::new();
    let mut word = String::new();
    // A comment that touches a word takes the word's unquoted end with it, and what is left joins the next word.
    let mut quoted_length = 0;
    let mut in_word = false;
    let mut quote = None;
    while let Some(c) = chars.next() {
        match (c, quote) {
            ('\n' | '\r', _) | (' ' | '\t' | '\x0C', None) => {
                if in_word {
                    words.push(std::mem::take(&mut word));
                    (quoted_length, in_word, quote) = (0, false, None);
                }
                continue;
            }
            ('#', None) => {
                while chars.next_if(|c| !matches!(c, '\n' | '\r')).is_some() {}
                word.truncate(quoted_length);
                in_word = false;
                continue;
            }
            ('"' | '\'', None) => quote = Some(c),
            (_, Some(open)) if c == open => (quote, quoted_length) = (None, word.len()),
            ('\\', Some(_)) => match chars.next() {
                Some('\n' | '\r') => {
                    while chars.next_if(char::is_ascii_whitespace).is_some() {}
                    in_word = chars.peek().is_some();
                    continue;
                }
                Some('n') => word.push('\n'),
                Some('r') => word.push('\r'),
                Some('t') => word.push('\t'),
                Some('f') => word.push('\x0C'),
                Some(other) => word.push(other),
                None => return words,
            },
            _ => word.push(c),
        }
        in_word = true;
    }
    words.extend((in_word && !word.is_empty()).then_some(word));
    words
}
