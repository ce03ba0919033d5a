//! A text of the conversation as tokens, with the positions that the checks refer to.

use std::ops::Range;

use crate::ground::Evidence;
use crate::tools::words::stem_word;
use crate::words::spans;

pub(super) const DETERMINERS: &str =
    "the a an my our your his her their this that these those some any all every each another";
pub(super) const PRONOUNS: &str = "i me we us you he him she her it they them there here one ones \
    this that these those someone somebody something anyone anything somewhere everything";
pub(super) const PREPOSITIONS: &str = "of for at on in into to with from by about via as";
/// Includes the remainders of contractions, such as the `m` of "I'm".
const AUXILIARIES: &str = "be am is are was were been will would m s re ll ve d";
const CONJUNCTIONS: &str = "and or but then so also plus";

/// Whether a space-separated `list` has `word`.
pub(super) fn contains_word(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

/// Whether `word` only has a grammatical function. A negation is not such a word.
pub(super) fn is_function_word(word: &str) -> bool {
    let lists = [DETERMINERS, PRONOUNS, PREPOSITIONS, AUXILIARIES, CONJUNCTIONS];
    lists.iter().any(|list| contains_word(list, word))
}

pub(super) fn spans_overlap(left: &Range<usize>, right: &Range<usize>) -> bool {
    left.start < right.end && right.start < left.end
}

/// A run of letters or of digits.
pub(super) struct Token {
    pub span: Range<usize>,
    /// In lower case.
    pub text: String,
    pub stem: String,
}

impl Token {
    pub fn is_in(&self, list: &str) -> bool {
        contains_word(list, &self.text)
    }
}

pub(super) fn tokenize(text: &str) -> Vec<Token> {
    let build_token = |span: Range<usize>| {
        let text = text[span.clone()].to_lowercase();
        Token { span, stem: stem_word(&text), text }
    };
    spans(text).into_iter().map(build_token).collect()
}

/// The token count of the first of the comma-separated `phrases` that `tokens` start with.
pub(super) fn match_phrase(tokens: &[Token], phrases: &str) -> Option<usize> {
    phrases.split(',').find_map(|phrase| {
        let mut texts = tokens.iter().map(|token| token.text.as_str());
        let is_match = phrase.split(' ').all(|word| texts.next() == Some(word));
        is_match.then(|| tokens.len() - texts.len())
    })
}

/// A query, a tool's result, or the facts.
pub(super) struct Source<'a> {
    pub evidence: &'a Evidence,
    pub tokens: Vec<Token>,
    /// The byte ranges between quotation marks, in order.
    quotations: Vec<Range<usize>>,
}

impl<'a> Source<'a> {
    pub fn new(evidence: &'a Evidence) -> Self {
        let text = evidence.text();
        Source { evidence, tokens: tokenize(text), quotations: find_quotations(text) }
    }

    pub fn text(&self) -> &'a str {
        self.evidence.text()
    }

    pub fn is_quoted(&self, offset: usize) -> bool {
        let index = self.quotations.partition_point(|quotation| quotation.end <= offset);
        self.quotations.get(index).is_some_and(|quotation| quotation.start <= offset)
    }

    /// The indices of the tokens that overlap the bytes of `span`.
    pub fn get_token_range(&self, span: &Range<usize>) -> Range<usize> {
        let start = self.tokens.partition_point(|token| token.span.end <= span.start);
        start..self.tokens.partition_point(|token| token.span.start < span.end).max(start)
    }

    /// The bytes from the first to the last token of `token_range`, which is not empty.
    pub fn get_span(&self, token_range: &Range<usize>) -> Range<usize> {
        self.tokens[token_range.start].span.start..self.tokens[token_range.end - 1].span.end
    }

    /// The text between the token at `index` and the previous token.
    pub fn get_gap_before(&self, index: usize) -> &'a str {
        let start = index.checked_sub(1).map_or(0, |previous| self.tokens[previous].span.end);
        let end = self.tokens.get(index).map_or(self.text().len(), |token| token.span.start);
        &self.text()[start..end]
    }

    /// The last token before `span` that is no determiner, among the three before it.
    pub fn get_token_before(&self, span: &Range<usize>) -> Option<&Token> {
        let preceding = self.tokens[..self.get_token_range(span).start].iter().rev().take(3);
        preceding.into_iter().find(|token| !token.is_in(DETERMINERS))
    }

    /// The token after `span`, unless punctuation other than a hyphen separates them.
    pub fn get_token_after(&self, span: &Range<usize>) -> Option<&Token> {
        let index = self.get_token_range(span).end;
        let is_adjacent = self.get_gap_before(index).trim_matches([' ', '-', '°']).is_empty();
        self.tokens.get(index).filter(|_| is_adjacent)
    }

    /// Whether punctuation that ends a phrase precedes the token at `index`. The marks within
    /// `1,200` or `a.txt` do not.
    pub fn has_pause_before(&self, index: usize) -> bool {
        let gap = self.get_gap_before(index);
        gap.contains(['\n', '—', '…'])
            || gap.contains(' ') && gap.contains([',', ';', ':', '.', '!', '?', '-', '–'])
    }

    /// The tokens around `offset`, up to the nearest pauses and conjunctions.
    pub fn get_clause(&self, offset: usize) -> Range<usize> {
        let is_boundary =
            |&index: &usize| self.has_pause_before(index) || self.tokens[index].is_in(CONJUNCTIONS);
        let next = self.tokens.partition_point(|token| token.span.start <= offset);
        let start = (0..next).rev().find(is_boundary).unwrap_or(0);
        start..(next..self.tokens.len()).find(is_boundary).unwrap_or(self.tokens.len())
    }
}

/// An apostrophe within a word neither opens nor closes a quotation.
fn find_quotations(text: &str) -> Vec<Range<usize>> {
    let (mut quotations, mut opening) = (Vec::new(), None);
    for (offset, mark) in text.match_indices(['"', '“', '”', '\'', '‘', '’', '`', '«', '»'])
    {
        let end = offset + mark.len();
        let is_single = matches!(mark, "'" | "‘" | "’");
        match opening {
            Some((start, is_single_opening)) => {
                if is_single == is_single_opening && !text[end..].starts_with(char::is_alphanumeric)
                {
                    quotations.push(start..offset);
                    opening = None;
                }
            }
            None if text[..offset].ends_with(char::is_alphanumeric) => {}
            None => opening = Some((end, is_single)),
        }
    }
    quotations
}
