//! The candidates for a string whose pattern needs a grouped number without its separators.

use std::ops::Range;

use super::digit_groups::MIN_GROUPED_DIGITS;
use super::fold::Form;
use super::{Evidence, Mention, MentionKind, Standing};

/// The most groups of one identifier. An IBAN has nine.
const MAX_GROUPS: usize = 10;
/// The most letters of a group without a digit, such as the bank code of an IBAN.
const MAX_GROUP_LETTERS: usize = 4;

impl Evidence {
    /// Each word as written, and each run of groups such as `GB29 NWBK 6016` as written and compact.
    ///
    /// A run that omits some digits of a longer one has [`Standing::Part`].
    pub(crate) fn find_identifiers(&self) -> Vec<Mention> {
        let mut identifiers = Vec::new();
        let mut add = |span, text: &str, standing| {
            identifiers.push(Mention::new(span, MentionKind::Identifier, text, standing));
        };
        let chunks = self.join_words(|_| true);
        for span in chunks.iter().map(|words| self.get_span(words)) {
            add(span.clone(), &collapse_whitespace(&self.text()[span]), Standing::Stated);
        }
        let groups = self.join_words(|word| self.is_alphanumeric(word));
        for run in groups.chunk_by(|left, right| self.are_linked(left, right)) {
            let has_digit = |group: &Range<usize>| self.count_digits(group) > 0;
            let first_digits = run.iter().position(has_digit).unwrap_or(0);
            let last_digits = run.iter().rposition(has_digit).unwrap_or(0);
            for first in 0..run.len() {
                for last in first..run.len().min(first + MAX_GROUPS) {
                    let words = run[first].start..run[last].end;
                    let is_whole = first <= first_digits && last >= last_digits;
                    let standing = if is_whole { Standing::Stated } else { Standing::Part };
                    let span = self.get_span(&words);
                    let written = collapse_whitespace(&self.text()[span.clone()]);
                    if first < last
                        || chunks
                            .binary_search_by_key(&(words.start, words.end), |chunk| {
                                (chunk.start, chunk.end)
                            })
                            .is_err()
                    {
                        add(span.clone(), &written, standing);
                    }
                    let Some(compact) = self.compact_identifier(&words) else { continue };
                    if self.text()[..span.start].ends_with('+') {
                        add(span.start - 1..span.end, &format!("+{compact}"), standing);
                    }
                    if compact != written {
                        add(span, &compact, standing);
                    }
                }
            }
        }
        identifiers
    }

    fn is_alphanumeric(&self, word: usize) -> bool {
        self.text()[self.word_spans[word].clone()].contains(char::is_alphanumeric)
    }

    /// The maximal runs of adjacent words that `includes` accepts, without marks at their ends.
    fn join_words(&self, includes: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
        let indices = Vec::from_iter((0..self.word_spans.len()).filter(|&word| includes(word)));
        let are_adjacent = |&left: &usize, &right: &usize| {
            let (left, right) = (&self.word_spans[left], &self.word_spans[right]);
            let is_ascii = |span: &Range<usize>| self.text()[span.clone()].is_ascii();
            left.end == right.start && is_ascii(left) && is_ascii(right)
        };
        let runs = indices.chunk_by(are_adjacent).filter_map(|run| {
            let first = run.iter().find(|&&word| self.is_alphanumeric(word))?;
            Some(*first..run.iter().rfind(|&&word| self.is_alphanumeric(word))? + 1)
        });
        runs.collect()
    }

    fn get_folded_text(&self, form: Form, words: &Range<usize>) -> &str {
        let folded = self.get_folded(form);
        &folded.text[folded.words[words.start].start..folded.words[words.end - 1].end]
    }

    fn count_digits(&self, words: &Range<usize>) -> usize {
        self.get_folded_text(Form::Compact, words).bytes().filter(u8::is_ascii_digit).count()
    }

    /// The letters and digits of `words`, if nothing else in them has meaning and none is lower case.
    fn get_code(&self, words: &Range<usize>) -> Option<&str> {
        let compact = self.get_folded_text(Form::Compact, words);
        let is_upper_case = !self.text()[self.get_span(words)].contains(char::is_lowercase);
        (is_upper_case && compact.bytes().all(|byte| byte.is_ascii_alphanumeric()))
            .then_some(compact)
    }

    fn are_linked(&self, left: &Range<usize>, right: &Range<usize>) -> bool {
        let gap = &self.text()[self.get_span(left).end..self.get_span(right).start];
        let is_separator = |char| " \u{a0}\u{2009}\u{202f}-‐‑–()/".contains(char);
        let is_group =
            |words| self.count_digits(words) > 0 || self.get_span(words).len() <= MAX_GROUP_LETTERS;
        gap.chars().all(is_separator)
            && is_group(left)
            && is_group(right)
            && self.get_code(&(left.start..right.end)).is_some()
    }

    /// The compact text of `words`, if the check accepts it for them.
    fn compact_identifier(&self, words: &Range<usize>) -> Option<String> {
        let (code, digit_count) = (self.get_code(words)?, self.count_digits(words));
        let is_accepted = digit_count >= MIN_GROUPED_DIGITS
            || digit_count > 0 && code == self.get_folded_text(Form::Normal, words);
        is_accepted.then(|| code.to_ascii_uppercase())
    }
}

fn collapse_whitespace(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}
