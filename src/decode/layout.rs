//! What a source's layout says of where values start and end, as log odds of zero or less.

use std::ops::Range;

use super::Source;

/// The score for a span having its edge at `word`, by what parts it from the next word `beyond`:
/// a line break is best, then a mark and a space, then a space.
pub fn edge(source: &Source<'_>, word: usize, beyond: impl Iterator<Item = usize>) -> f64 {
    let Some(next) = beyond.take(8).find(|&next| source.is_wordy(next)) else { return 0.0 };
    let between = between(source, word.min(next), word.max(next));
    let breaks_line = between.contains(is_line_break);
    match between.trim() {
        // What ends in a colon is a label.
        marks if marks.starts_with(':') && next > word => -3.0,
        marks if breaks_line && marks.contains(',') => -2.0,
        // What starts in a bracket is an aside.
        marks if marks.ends_with('(') && next < word => -2.0,
        _ if breaks_line => 0.0,
        "" if next < word => -1.5,
        "" | "," => -2.0,
        _ if between.contains(char::is_whitespace) => -1.0,
        _ => -4.0,
    }
}

/// The score for a value looking like `text`: brackets come in pairs, an aside at the end is seldom
/// meant, and nor is the mark that ends its clause.
pub fn shape(text: &str) -> f64 {
    let count = |marks: [char; 3]| text.matches(marks).count();
    match text.chars().next_back() {
        _ if count(['(', '[', '{']) != count([')', ']', '}']) => -4.0,
        Some(',' | ';' | ':' | '-') => -3.0,
        Some(')') => -3.0,
        Some('.') => -1.0,
        _ => 0.0,
    }
}

/// The score for a span going on through `word`, which may be the colon of a label such as `Tel:`.
pub fn inside(source: &Source<'_>, word: usize) -> f64 {
    let (before, rest) = source.flat.split_at(source.words[word].start);
    let is_clock = before.ends_with(|it: char| it.is_ascii_digit());
    if rest.starts_with(':') && !is_clock && !rest.starts_with("://") { -4.0 } else { 0.0 }
}

/// The score for a span that has crossed a line break ending with `word`, and not with a line.
pub fn wrapped_end(source: &Source<'_>, word: usize) -> f64 {
    let next = (word + 1..source.words.len()).take(8).find(|&next| source.is_wordy(next));
    if next.is_none_or(|next| between(source, word, next).contains(is_line_break)) {
        0.0
    } else {
        -1.5
    }
}

/// The score for two places in the source being values of one item of a list, by what parts them.
pub fn together(source: &Source<'_>, earlier: &Range<usize>, next: &Range<usize>) -> f64 {
    let is_backwards = next.start < earlier.start;
    let gap = if is_backwards { next.end..earlier.start } else { earlier.end..next.start };
    let text = source.evidence.text().get(gap).unwrap_or("");
    // Every gap this long is as bad as any.
    let text = &text[..text.floor_char_boundary(200)];
    let clauses: usize =
        [", ", "; ", ". ", " and "].iter().map(|it| text.matches(it).count()).sum();
    let lines = Vec::from_iter(text.split('\n'));
    let breaks = match lines[..] {
        [_] => 0.0,
        [_, ref whole @ .., _] if whole.iter().any(|line| line.trim().is_empty()) => 9.0,
        // A record may have a labelled line for each field.
        [.., last] if !is_backwards && last.contains(':') => 0.7 * (lines.len() - 1) as f64,
        _ => 5.0 * (lines.len() - 1) as f64,
    };
    let words = text.split_whitespace().count() as f64;
    -(breaks + 1.5 * clauses as f64).min(10.0) - 0.5 * words.ln_1p()
}

pub fn starts_line(source: &Source<'_>, word: usize) -> bool {
    word == 0 || between(source, word - 1, word).contains(is_line_break)
}

fn between<'a>(source: &Source<'a>, left: usize, right: usize) -> &'a str {
    &source.evidence.text()[source.places[left].end..source.places[right].start]
}

/// A tab parts the cells of a row as a line break parts rows.
fn is_line_break(char: char) -> bool {
    matches!(char, '\t'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}
