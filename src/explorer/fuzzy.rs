//! Matching a class's name by a few of its letters.

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};

pub struct Fuzzy {
    pattern: Pattern,
    matcher: Matcher,
    buffer: Vec<char>,
}

impl Fuzzy {
    /// `$` means nothing special, as it is part of many names.
    pub fn new(letters: &str) -> Fuzzy {
        let pattern =
            Pattern::new(&letters.replace('.', "/"), CaseMatching::Smart, Normalization::Smart, AtomKind::Fuzzy);
        Fuzzy { pattern, matcher: Matcher::new(Config::DEFAULT.match_paths()), buffer: Vec::new() }
    }

    /// For a name in internal form, or a part of one. The higher, the better.
    pub fn score(&mut self, name: &str) -> Option<u32> {
        self.pattern.score(Utf32Str::new(name, &mut self.buffer), &mut self.matcher)
    }
}
