//! Matches a value to its abbreviation or expansion in a text: "NYC" and `New York`, "French" and `fr`.

use std::ops::Range;

use isolang::Language;

use super::source::{Source, Token, is_function_word, tokenize};

/// The longest code or initialism, in letters.
const MAX_CODE_LEN: usize = 5;

/// Where `source` abbreviates `value` or spells it out. If `is_listed`, the value is one of an enum,
/// so words in lower case count too.
pub(super) fn find_equivalents(
    value: &str,
    source: &Source<'_>,
    is_listed: bool,
) -> Vec<Range<usize>> {
    let words = tokenize(value);
    if !value.chars().all(|char| char.is_ascii_alphabetic() || " _-.".contains(char)) {
        return Vec::new();
    }
    let initials: String = list_initials(&words).collect();
    let is_initialism = |token: &&Token| {
        let is_uppercase = !source.text()[token.span.clone()].contains(char::is_lowercase);
        // The last word may be left out, as "City" is from "New York".
        let extra_len = token.text.strip_prefix(&initials).map(str::len);
        initials.len() >= 2
            && (extra_len == Some(0) && (is_uppercase || !is_function_word(&token.text))
                || extra_len == Some(1)
                    && (is_uppercase || !token.text.contains(['a', 'e', 'i', 'o', 'u'])))
    };
    let mut spans: Vec<_> =
        source.tokens.iter().filter(is_initialism).map(|token| token.span.clone()).collect();

    if let [code] = &words[..]
        && code.text.len() <= MAX_CODE_LEN
        && (is_listed || code.text.len() > 1 && !value.contains(char::is_lowercase))
    {
        spans.extend(
            (0..source.tokens.len())
                .filter_map(|index| match_expansion(&code.text, source, index, is_listed)),
        );
    }
    let language = words.first().and_then(|code| Language::from_639_1(&code.text));
    if let Some(language) =
        language.filter(|_| words.len() == 1 || words.len() == 2 && !value.contains(' '))
    {
        let name = language.to_name().to_lowercase();
        let is_name = |token: &&Token| name.split(' ').any(|word| word == token.text);
        spans.extend(source.tokens.iter().filter(is_name).map(|token| token.span.clone()));
    }
    spans
}

fn list_initials(words: &[Token]) -> impl Iterator<Item = char> {
    words
        .iter()
        .filter(|word| !word.is_in("of and the"))
        .filter_map(|word| word.text.chars().next())
}

/// The bytes of the words from `index` that `code` abbreviates: by their initials, or for a name by
/// letters in order, as `TX` does "Texas".
fn match_expansion(
    code: &str,
    source: &Source<'_>,
    index: usize,
    is_listed: bool,
) -> Option<Range<usize>> {
    let first = &source.tokens[index];
    let is_capitalized =
        |token: &Token| source.text()[token.span.clone()].starts_with(char::is_uppercase);
    if !first.text.starts_with(&code[..1]) || is_function_word(&first.text) {
        return None;
    }
    let phrase = source.tokens.get(index..index + code.len()).filter(|_| code.len() > 1);
    if phrase.is_some_and(|words| {
        list_initials(words).eq(code.chars())
            && words
                .iter()
                .all(|word| is_capitalized(word) || is_listed && !is_function_word(&word.text))
    }) {
        return Some(source.get_span(&(index..index + code.len())));
    }
    let is_name = is_capitalized(first)
        && index > 0
        && !source.get_gap_before(index).contains(['.', '?', '!']);
    let mut letters = first.text.chars();
    let is_subsequence = code.chars().all(|letter| letters.any(|other| other == letter));
    // As `ecg` does "electrocardiogram".
    let is_long_term = is_listed && code.len() >= 3 && first.text.len() >= 4 * code.len();
    ((is_name || is_long_term) && is_subsequence && code.len() <= 4).then(|| first.span.clone())
}
