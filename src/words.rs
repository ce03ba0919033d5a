//! Splits names and texts alike into words.

use std::ops::Range;
use std::sync::LazyLock;

use bm25::{DefaultTokenizer, Language, Tokenizer};

/// A key or a tool with one of these words is for what a text rules out, as in "without nuts".
const EXCLUSION_WORDS: [&str; 9] =
    ["exclude", "excluded", "exclusions", "except", "avoid", "without", "omit", "skip", "ignore"];

static STEMMER: LazyLock<DefaultTokenizer> =
    LazyLock::new(|| DefaultTokenizer::new(Language::English));

/// Returns the English stems of `word`, of which a stop word has none.
pub fn list_stems(word: &str) -> Vec<String> {
    STEMMER.tokenize(word)
}

/// Whether `name`, a path or an identifier, is for values that a text negates.
pub fn is_exclusion_name(name: &str) -> bool {
    let is_exclusion =
        |word: &str| EXCLUSION_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word));
    spans(name).into_iter().any(|span| is_exclusion(&name[span]))
}

/// The bytes of each run of letters or of digits. `getCity` is two.
pub fn spans(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::<Range<usize>>::new();
    let mut before = ' ';
    for (at, char) in text.char_indices() {
        let is_joined = before.is_alphanumeric()
            && before.is_numeric() == char.is_numeric()
            && !(before.is_lowercase() && char.is_uppercase());
        if char.is_alphanumeric() {
            let start = spans.pop_if(|_| is_joined).map_or(at, |span| span.start);
            spans.push(start..at + char.len_utf8());
        }
        before = char;
    }
    spans
}

/// The words with one space between them, and nothing else.
pub fn spaced(text: &str) -> String {
    Vec::from_iter(spans(text).into_iter().map(|span| &text[span])).join(" ")
}
