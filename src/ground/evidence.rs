//! Everything in one source that a value can rest on.

use std::ops::Range;

use super::fold::{Folded, Form};
use super::tokens::Tokens;
use super::{Facts, Mention, scan};

/// A source text, with its words, the values that it mentions, and what it negates.
///
/// Time and memory grow linearly with the text. It can be kept, and checked against many times.
#[derive(Clone, Debug)]
pub struct Evidence {
    text: String,
    pub(super) word_spans: Vec<Range<usize>>,
    /// The words in each of [`Form::ALL`].
    forms: [Folded; 3],
    mentions: Vec<Mention>,
    negated: Vec<Range<usize>>,
    /// The year of the `date` fact.
    pub(super) this_year: Option<i16>,
}

impl Evidence {
    /// Reads a source in the light of `facts`.
    pub fn new(text: &str, facts: &Facts) -> Self {
        let tokens = Tokens::new(text);
        let mentions = scan::mentions(&tokens, facts);
        let mut word_spans = Vec::<Range<usize>>::new();
        for at in tokens.iter() {
            let start = word_spans.pop_if(|_| at.is_inner()).unwrap_or(at.span()).start;
            word_spans.push(start..at.span().end);
        }
        let forms = Form::ALL.map(|form| Folded::new(&tokens, form));
        let (negated, this_year) = (scan::negated(&tokens, facts), facts.today.map(|it| it.year()));
        Self { text: text.into(), word_spans, forms, mentions, negated, this_year }
    }

    /// The source.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The bytes of each word, number and punctuation mark, in order. A string of the source starts
    /// where one of them does, and ends where one does.
    #[doc(hidden)]
    pub fn words(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
        self.word_spans.iter().cloned()
    }

    /// What the source writes or implies, in the order of the text, and at one place surest first.
    pub fn mentions(&self) -> &[Mention] {
        &self.mentions
    }

    /// The stretches that the source negates, in order: "book Friday" in "don't book Friday".
    #[doc(hidden)]
    pub fn negated(&self) -> &[Range<usize>] {
        &self.negated
    }

    /// Reads a request to an agent. There "stop watering the lawn" asks for an action on the lawn, and
    /// does not rule it out. Nor does the reason in "I don't need old.log, delete it".
    #[cfg(feature = "tools")]
    pub(crate) fn from_request(text: &str, facts: &Facts) -> Self {
        let mut evidence = Self::new(text, facts);
        evidence.negated.retain(|span| {
            let cue = text[..span.start].split_whitespace().next_back();
            let mut following = text[span.end..]
                .split(|char: char| !char.is_alphabetic())
                .filter(|word| !word.is_empty())
                .take(4);
            let is_reason =
                ["need ", "want "].iter().any(|verb| text[span.clone()].starts_with(verb))
                    && !text[span.clone()].contains(" to ")
                    && following.any(|word| word == "it" || word == "them");
            !is_reason && !cue.is_some_and(|word| word.eq_ignore_ascii_case("stop"))
        });
        evidence
    }

    /// Whether a value that starts at this byte is negated.
    pub(crate) fn is_negated(&self, offset: usize) -> bool {
        let next = self.negated.partition_point(|span| span.end <= offset);
        self.negated.get(next).is_some_and(|span| span.start <= offset)
    }

    pub(super) fn get_folded(&self, form: Form) -> &Folded {
        &self.forms[form as usize]
    }

    /// The source bytes of a non-empty range of word indices.
    pub(super) fn get_span(&self, words: &Range<usize>) -> Range<usize> {
        self.word_spans[words.start].start..self.word_spans[words.end - 1].end
    }

    /// The source bytes of the range `bytes` of a folded text, if it is whole words.
    ///
    /// `None` also if a mark at its edge would read as a sign or a decimal point that the source
    /// does not have: `-19` of `COVID-19`, or `A-` of `A-list`.
    pub(super) fn unfold(&self, form: Form, bytes: Range<usize>) -> Option<Range<usize>> {
        let words = self.get_folded(form).find_words(bytes)?;
        let span = self.get_span(&words);
        let (before, text, after) =
            (&self.text[..span.start], &self.text[span.clone()], &self.text[span.end..]);
        let get_word = |index: usize| &self.text[self.word_spans[index].clone()];
        let has_false_prefix = text.strip_prefix(['-', '–', '.']).is_some_and(|rest| {
            self.word_spans[words.start].len() == text.len() - rest.len()
                && rest.trim_start().starts_with(|char: char| char.is_ascii_digit())
                && (rest.starts_with(char::is_whitespace)
                    || before.ends_with(char::is_alphanumeric))
        });
        let last_word = get_word(words.end - 1);
        let has_false_suffix = words.len() > 1
            && ["-", "–", "+"].contains(&last_word)
            && (text[..text.len() - last_word.len()].ends_with(char::is_whitespace)
                || after.starts_with(char::is_alphanumeric));
        (!has_false_prefix && !has_false_suffix).then_some(span)
    }
}
