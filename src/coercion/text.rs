//! The source as tokens, with the lines, clauses and `Label: value` entries that they form.

use std::cell::OnceCell;
use std::ops::Range;

use super::label::stem_word;
use crate::ground::Evidence;
use crate::words::spaced;

/// Words that separate the elements of an enumeration.
pub(super) const CONJUNCTIONS: [&str; 5] = ["and", "or", "&", "but", "plus"];
/// Maximum number of tokens before the colon of an entry.
const MAX_LABEL_TOKENS: usize = 6;
/// Words after which a value replaces an earlier one: "12, actually 6".
const CORRECTION_CUES: [&str; 11] = [
    "actually",
    "sorry",
    "correction",
    "instead",
    "rather",
    "mean",
    "meant",
    "make",
    "change",
    "changed",
    "wait",
];
/// Words after which a value may replace an earlier one, and which also have other uses.
const CONTRAST_CUES: [&str; 6] = ["now", "but", "only", "no", "down", "just"];
/// Maximum number of tokens between a value and its correction.
const MAX_CORRECTION_DISTANCE: usize = 16;

/// Entry values that mean "no value", in lowercase with punctuation as spaces.
const PLACEHOLDERS: [&str; 10] =
    ["", "n a", "na", "none", "null", "unknown", "tbd", "tbc", "not specified", "not given"];

/// Whether `value` stands for "no value", as "n/a" does.
pub(super) fn is_placeholder(value: &str) -> bool {
    PLACEHOLDERS.contains(&spaced(value).to_lowercase().as_str())
}

pub(super) struct Token<'a> {
    pub span: Range<usize>,
    pub text: &'a str,
    pub line: usize,
    /// Increases at each line break, sentence end, comma and conjunction.
    pub clause: usize,
    /// No whitespace precedes it.
    pub is_attached: bool,
    stem: OnceCell<Option<String>>,
}

impl Token<'_> {
    pub fn is_word(&self) -> bool {
        self.text.starts_with(char::is_alphabetic)
    }

    pub fn is_number(&self) -> bool {
        self.text.contains(char::is_numeric)
    }

    pub fn is_punctuation(&self) -> bool {
        !self.is_word() && !self.is_number()
    }

    pub fn is_any_of(&self, words: &[&str]) -> bool {
        words.iter().any(|word| word.eq_ignore_ascii_case(self.text))
    }

    /// Returns the stem of a word. `None` for a stop word, a number or punctuation.
    pub fn get_stem(&self) -> Option<&str> {
        self.stem.get_or_init(|| stem_word(self.text).filter(|_| self.is_word())).as_deref()
    }
}

/// A `Label: value` pair, as ranges of token indices.
pub(super) struct Entry {
    pub label: Range<usize>,
    pub value: Range<usize>,
}

/// Byte ranges that can be queried for overlap in logarithmic time.
pub(super) struct SpanSet(Vec<Range<usize>>);

impl SpanSet {
    pub fn new(mut spans: Vec<Range<usize>>) -> Self {
        spans.retain(|span| !span.is_empty());
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|next, merged| {
            let is_overlapping = next.start < merged.end;
            merged.end = if is_overlapping { merged.end.max(next.end) } else { merged.end };
            is_overlapping
        });
        SpanSet(spans)
    }

    pub fn overlaps(&self, span: &Range<usize>) -> bool {
        let next = self.0.partition_point(|other| other.end <= span.start);
        self.0.get(next).is_some_and(|other| other.start < span.end)
    }
}

pub(super) struct Text<'a> {
    pub evidence: &'a Evidence,
    pub source: &'a str,
    pub tokens: Vec<Token<'a>>,
    pub entries: Vec<Entry>,
    claimed: SpanSet,
}

impl<'a> Text<'a> {
    pub fn new(evidence: &'a Evidence, claimed_spans: &[Range<usize>]) -> Self {
        let (source, mut tokens) = (evidence.text(), Vec::<Token<'_>>::new());
        for span in evidence.words() {
            let (mut line, mut clause, mut is_attached) = (0, 0, false);
            if let Some(previous) = tokens.last() {
                let gap = &source[previous.span.end..span.start];
                let is_new_line = gap.contains(['\n', '\r']);
                is_attached = gap.is_empty();
                let ends_clause = previous.is_any_of(&CONJUNCTIONS)
                    || !is_attached && previous.is_any_of(&[",", ";", ".", "!", "?"]);
                line = previous.line + usize::from(is_new_line);
                clause = previous.clause + usize::from(is_new_line || ends_clause);
            }
            let text = &source[span.clone()];
            tokens.push(Token { span, text, line, clause, is_attached, stem: OnceCell::new() });
        }
        let entries = find_entries(&tokens);
        Text { evidence, source, tokens, entries, claimed: SpanSet::new(claimed_spans.to_vec()) }
    }

    /// Returns the indices of the tokens that overlap the non-empty byte range `span`.
    pub fn find_tokens(&self, span: &Range<usize>) -> Range<usize> {
        let first = self.tokens.partition_point(|token| token.span.end <= span.start);
        let first = first.min(self.tokens.len().saturating_sub(1));
        first..self.tokens.partition_point(|token| token.span.start < span.end).max(first + 1)
    }

    /// Returns the bytes of the non-empty token range `indices`.
    pub fn get_span(&self, indices: &Range<usize>) -> Range<usize> {
        self.tokens[indices.start].span.start..self.tokens[indices.end - 1].span.end
    }

    pub fn get_clause(&self, span: &Range<usize>) -> usize {
        self.tokens[self.find_tokens(span).start].clause
    }

    /// Returns the tokens directly before and after `span`, if they are on its line.
    pub fn get_neighbors(&self, span: &Range<usize>) -> [Option<&Token<'a>>; 2] {
        let Range { start, end } = self.find_tokens(span);
        [(start.wrapping_sub(1), start), (end, end - 1)].map(|(outer, inner)| {
            self.tokens.get(outer).filter(|token| token.line == self.tokens[inner].line)
        })
    }

    /// Returns the tokens between two spans. `None` unless `earlier` ends before `later` starts.
    pub fn get_tokens_between(
        &self,
        earlier: &Range<usize>,
        later: &Range<usize>,
    ) -> Option<&[Token<'a>]> {
        self.tokens.get(self.find_tokens(earlier).end..self.find_tokens(later).start)
    }

    /// Whether the value at `span` is neither negated nor used by another answer.
    pub fn is_available(&self, span: &Range<usize>) -> bool {
        !self.evidence.is_negated(span.start) && !self.claimed.overlaps(span)
    }

    /// Whether the text explicitly replaces the value at `earlier` by that at `later`.
    pub fn is_corrected(&self, earlier: &Range<usize>, later: &Range<usize>) -> bool {
        self.has_cue_between(earlier, later, &CORRECTION_CUES)
    }

    /// Whether the value at `later` may replace that at `earlier`, as in "from 12 to 6".
    pub fn may_be_superseded(&self, earlier: &Range<usize>, later: &Range<usize>) -> bool {
        let is_origin =
            self.get_neighbors(earlier)[0].is_some_and(|token| token.is_any_of(&["from"]));
        self.is_corrected(earlier, later)
            || self.has_cue_between(earlier, later, &CONTRAST_CUES)
            || is_origin && self.has_cue_between(earlier, later, &["to"])
    }

    fn has_cue_between(&self, earlier: &Range<usize>, later: &Range<usize>, cues: &[&str]) -> bool {
        self.get_tokens_between(earlier, later).is_some_and(|between| {
            between.len() <= MAX_CORRECTION_DISTANCE
                && between.iter().any(|token| token.is_any_of(cues))
        })
    }
}

/// A value ends at the end of its line, at a semicolon or bar, or before the next label.
fn find_entries(tokens: &[Token<'_>]) -> Vec<Entry> {
    let mut entries = Vec::<Entry>::new();
    for (colon, token) in tokens.iter().enumerate() {
        let Some(first) = tokens.get(colon + 1).filter(|next| next.line == token.line) else {
            continue;
        };
        if !token.is_any_of(&[":", "=", "："]) || first.is_attached && !first.is_word() {
            continue;
        }
        let label = tokens[..colon].iter().rev().take(MAX_LABEL_TOKENS).take_while(|word| {
            word.clause == token.clause && (word.is_word() || word.is_any_of(&["_", "-"]))
        });
        let label = colon - label.count()..colon;
        if !label.is_empty() {
            entries.push(Entry { label, value: colon + 1..tokens.len() });
        }
    }
    let mut next_label = tokens.len();
    for Entry { label, value } in entries.iter_mut().rev() {
        let line = tokens[value.start].line;
        let rest = tokens[value.start..next_label.max(value.start)].iter();
        let length =
            rest.take_while(|token| token.line == line && !token.is_any_of(&[";", "|"])).count();
        value.end = value.start + length;
        let is_delimiter =
            |index: usize| tokens[index].is_any_of(&[".", ",", "!", "\"", "“", "”", "*"]);
        while value.start < value.end && is_delimiter(value.end - 1) {
            value.end -= 1;
        }
        while value.start < value.end && is_delimiter(value.start) {
            value.start += 1;
        }
        next_label = label.start;
    }
    entries.retain(|entry| !entry.value.is_empty());
    entries
}
