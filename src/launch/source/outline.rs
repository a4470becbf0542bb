//! The little that must be known of a Java source before `javac` has seen it. Any text has an outline.

use std::collections::BTreeSet;

/// Class names are in internal form: `com/acme/Main`.
#[derive(Debug, Default)]
pub struct Outline {
    /// `com/acme/`, or empty.
    pub package: String,
    /// The simple names of the top-level classes, in order. A compact source file has none.
    pub classes: Vec<String>,
    pub public_class: Option<String>,
    /// Every class that the code might refer to, and many names that are none.
    pub mentioned: BTreeSet<String>,
    /// String literals that have the form of a class's name, as `Class.forName` takes it.
    pub quoted: BTreeSet<String>,
}

enum Token<'a> {
    /// A keyword, or a name with all its dots: `java/util/List`, or `java/util/` before a `*`.
    Name(String),
    Text(&'a str),
    Symbol(char),
}

impl Outline {
    pub fn of(source: &str) -> Outline {
        let mut outline = Outline::default();
        let mut imported_packages = BTreeSet::new();
        let mut simple_names = BTreeSet::new();
        let (mut depth, mut is_public, mut is_compact) = (0_usize, false, false);
        let mut previous = String::new();
        let mut rest = source;
        while let Some(token) = next_token(&mut rest) {
            let before = std::mem::take(&mut previous);
            match token {
                Token::Symbol('{' | '(') => depth += 1,
                Token::Symbol('}' | ')') => depth = depth.saturating_sub(1),
                Token::Symbol(_) => {}
                Token::Text(text) => {
                    if text.split('.').all(|part| !part.is_empty() && part.chars().all(is_name_part)) {
                        outline.quoted.extend(text.replace('.', "/").split('$').next().map(str::to_owned));
                    }
                }
                Token::Name(name) => {
                    match (depth, &*before, &*name) {
                        (0, "package", _) => outline.package = format!("{}/", name.trim_end_matches('/')),
                        (0, "import", _) if name.ends_with('/') => drop(imported_packages.insert(name.clone())),
                        (0, "class" | "interface" | "enum" | "record", _) if !name.contains('/') => {
                            if std::mem::take(&mut is_public) {
                                outline.public_class.get_or_insert(name.clone());
                            }
                            outline.classes.push(name.clone());
                        }
                        (0, _, "public") => is_public = true,
                        (0, _, "void") => is_compact = true,
                        _ => {}
                    }
                    let ends = name.match_indices('/').map(|(end, _)| end).chain([name.len()]);
                    outline.mentioned.extend(ends.skip(1).map(|end| name[..end].to_owned()));
                    simple_names.extend(name.split('/').next().map(str::to_owned));
                    previous = name;
                }
            }
        }
        for package in imported_packages.iter().chain([&outline.package]) {
            outline.mentioned.extend(simple_names.iter().map(|name| format!("{package}{name}")));
        }
        if is_compact {
            (outline.classes, outline.public_class) = (Vec::new(), None);
        }
        outline
    }
}

fn next_token<'a>(rest: &mut &'a str) -> Option<Token<'a>> {
    skip_blanks(rest);
    let first = rest.chars().next()?;
    if let Some(quote) = ["\"\"\"", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote)) {
        let body = &rest[quote.len()..];
        let mut is_escaped = false;
        let end = body.char_indices().find(|&(index, c)| {
            let is_end = !is_escaped && body[index..].starts_with(quote);
            is_escaped = !is_escaped && c == '\\';
            is_end
        });
        let (text, after) = body.split_at(end.map_or(body.len(), |(index, _)| index));
        *rest = after.strip_prefix(quote).unwrap_or(after);
        return Some(if first == '"' { Token::Text(text) } else { Token::Symbol(first) });
    }
    if !is_name_part(first) {
        *rest = &rest[first.len_utf8()..];
        return Some(Token::Symbol(first));
    }
    let mut name = String::new();
    // No class lies deeper in packages than this, and the prefixes of a name are all kept.
    const MAX_PARTS: usize = 32;
    for _ in 0..MAX_PARTS {
        let (part, after) = rest.split_at(rest.find(|c| !is_name_part(c)).unwrap_or(rest.len()));
        name.push_str(part);
        *rest = after;
        skip_blanks(rest);
        let Some(after_dot) = rest.strip_prefix('.').filter(|_| !part.is_empty()) else { break };
        name.push('/');
        *rest = after_dot;
        skip_blanks(rest);
    }
    Some(Token::Name(name))
}

fn skip_blanks(rest: &mut &str) {
    loop {
        *rest = rest.trim_start();
        *rest = if let Some(comment) = rest.strip_prefix("//") {
            comment.split_once(['\n', '\r']).map_or("", |(_, after)| after)
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.split_once("*/").map_or("", |(_, after)| after)
        } else {
            return;
        };
    }
}

/// Outside comments and literals, all that is not ASCII can only be part of a name.
fn is_name_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '$') || !c.is_ascii() && !c.is_whitespace()
}
