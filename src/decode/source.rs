//! A source as the matcher and the model see it.
//!
//! Both see one space for each run of whitespace. The model also sees a text in capitals with
//! ordinary case, which it reads better and in fewer tokens. Their offsets are the same.

use std::collections::HashSet;
use std::ops::Range;

use crate::ground::{Evidence, Mention, MentionKind, Standing};
use crate::internal::{Decimal, Holdings, Machine, NarrowError, TextKind, narrow};
use crate::{Error, Grammar};

pub struct Source<'a> {
    pub evidence: &'a Evidence,
    pub flat: String,
    pub shown: String,
    /// The bytes of each word or mark in `flat`.
    pub(super) words: Vec<Range<usize>>,
    /// The same in the source.
    pub(super) places: Vec<Range<usize>>,
    /// The candidates for a string of the kind [`TextKind::Identifier`].
    identifiers: Vec<Mention>,
}

impl<'a> Source<'a> {
    pub fn new(evidence: &'a Evidence) -> Source<'a> {
        let (text, places) = (evidence.text(), Vec::from_iter(evidence.words()));
        let (mut flat, mut words) = (String::new(), Vec::new());
        let mut end = places.first().map_or(0, |place| place.start);
        for place in &places {
            let gap = &text[end..place.start];
            flat += if gap.contains(char::is_whitespace) { " " } else { gap };
            let start = flat.len();
            flat.extend(
                text[place.clone()].chars().map(|it| if it.is_whitespace() { ' ' } else { it }),
            );
            words.push(start..flat.len());
            end = place.end;
        }
        let identifiers = evidence.find_identifiers();
        Source { evidence, shown: calmed(&flat, &flat), flat, words, places, identifiers }
    }

    /// The documents of `grammar` that hold only what this source does.
    pub fn narrow(&self, grammar: &Grammar) -> Result<Grammar, Error> {
        let numbers = self.mentions(None).filter_map(|mention| Decimal::parse(&mention.text));
        let stated = self.identifiers.iter().filter(|mention| mention.standing == Standing::Stated);
        let grouped_numbers = stated
            .map(|mention| (&self.evidence.text()[mention.span.clone()], mention.text.as_str()))
            .filter(|(written, compact)| written != compact && !compact.contains(' '));
        let holdings = Holdings {
            grouped_numbers: &Vec::from_iter(grouped_numbers),
            text: &self.flat,
            words: &self.words,
            numbers: &Vec::from_iter(numbers),
            strings: &|kind| self.mentions(Some(kind)).flat_map(Mention::spellings).collect(),
        };
        narrow(grammar, &holdings).map_err(|error| match error {
            NarrowError::Missing(path) => Error::Missing { path },
            NarrowError::Bind(error) => Error::Bind(error),
        })
    }

    /// What the source has for a kind of string, or else for a number.
    pub(super) fn mentions(&self, kind: Option<TextKind>) -> impl Iterator<Item = &Mention> {
        let kind = match kind {
            None | Some(TextKind::Decimal | TextKind::Plain) => MentionKind::Number,
            Some(TextKind::Date) => MentionKind::Date,
            Some(TextKind::Time) => MentionKind::Time,
            Some(TextKind::DateTime) => MentionKind::DateTime,
            Some(TextKind::Email) => MentionKind::Email,
            Some(TextKind::Url) => MentionKind::Url,
            Some(TextKind::Uuid) => MentionKind::Uuid,
            Some(TextKind::Duration) => MentionKind::Duration,
            Some(TextKind::Identifier) => MentionKind::Identifier,
        };
        let mentions = if kind == MentionKind::Identifier {
            &self.identifiers
        } else {
            self.evidence.mentions()
        };
        mentions.iter().filter(move |mention| mention.kind == kind)
    }

    /// For each word, whether it is in a date, an address or an amount that `machine` has a field
    /// for. Whole numbers do not count, since names and addresses have them too.
    pub(super) fn spoken_for(&self, machine: &Machine) -> Vec<bool> {
        let texts = machine.texts.iter().filter(|text| {
            text.open == 0 && !matches!(text.kind(), TextKind::Plain | TextKind::Identifier)
        });
        let amounts = machine.numbers.iter().any(|it| it.open == 0 && it.integer == 0);
        let kinds =
            HashSet::<_>::from_iter(texts.map(|it| Some(it.kind())).chain(amounts.then_some(None)));
        let mut words = vec![false; self.words.len()];
        for mention in kinds.into_iter().flat_map(|kind| self.mentions(kind)) {
            let is_whole = mention.kind == MentionKind::Number && !mention.text.contains('.');
            if mention.standing == Standing::Stated && !is_whole {
                words[self.words_in(&mention.span)].fill(true);
            }
        }
        words
    }

    /// The source bytes of each run of words whose text is that of the range `bytes` of `flat`.
    pub(super) fn find_occurrences(
        &self,
        bytes: &Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> {
        self.flat.match_indices(&self.flat[bytes.clone()]).filter_map(|(start, text)| {
            let first = self.words.binary_search_by_key(&start, |word| word.start).ok()?;
            let last =
                self.words.binary_search_by_key(&(start + text.len()), |word| word.end).ok()?;
            Some(self.places[first].start..self.places[last].end)
        })
    }

    /// The words that have some of these bytes of the source.
    fn words_in(&self, place: &Range<usize>) -> Range<usize> {
        let first = self.places.partition_point(|word| word.end <= place.start);
        first..self.places.partition_point(|word| word.start < place.end).max(first)
    }

    /// What the model sees of some bytes of the source.
    pub(super) fn shown_of(&self, place: &Range<usize>) -> &str {
        match &self.words[self.words_in(place)] {
            [first, .., last] | [first @ last] => &self.shown[first.start..last.end],
            [] => "",
        }
    }

    /// Whether a word is one of letters or digits, and not a mark.
    pub(super) fn is_wordy(&self, word: usize) -> bool {
        self.flat[self.words[word].clone()].contains(char::is_alphanumeric)
    }
}

/// `part`, with `ACME LTD` as `Acme Ltd` if the `whole` is mostly in capitals.
pub fn calmed(part: &str, whole: &str) -> String {
    let count = |is_case: fn(&u8) -> bool| whole.bytes().filter(is_case).count();
    let is_loud = count(u8::is_ascii_uppercase) > 2 * count(u8::is_ascii_lowercase);
    let mut follows_capital = false;
    let calm = part.chars().map(|char| {
        let follows = std::mem::replace(&mut follows_capital, char.is_uppercase());
        if follows && is_loud { char.to_ascii_lowercase() } else { char }
    });
    calm.collect()
}
