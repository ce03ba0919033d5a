//! The words that name a field, and how closely the words around a value match them.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use super::families::is_currency;
use super::text::{CONJUNCTIONS, Entry, Text, Token};
use crate::Json;
use crate::extract::description::string;
use crate::words::{list_stems, spans};

/// The score of a value next to a field's whole key.
pub(super) const KEY_SCORE: u32 = 4;
/// The score of a value next to one word of a longer key, or to the subject or unit of the field's
/// description. From this score up, the text labels the value as the field's.
pub(super) const LABEL_SCORE: u32 = 2;
/// The score of a value next to any other word of the description.
const DESCRIPTION_SCORE: u32 = 1;
/// Maximum number of tokens read on each side of a value.
const WINDOW_TOKENS: usize = 6;

/// Words of keys and descriptions that do not distinguish one field from another.
const GENERIC_WORDS: &str = "number num count value many much name type kind optional given";
const MONETARY_WORDS: &str = "price cost amount total subtotal fee budget salary wage pay payment balance charge rent tip tax";
const CALENDAR_WORDS: &str = "year month day date hour minute second time duration";
/// Stop words that link a label to its value, unlike prepositions such as "in" and "for".
const LINK_WORDS: [&str; 13] =
    ["of", "to", "is", "are", "was", "were", "be", "will", "should", "the", "a", "an", "about"];

static GENERIC_STEMS: LazyLock<HashSet<String>> =
    LazyLock::new(|| stem_words(GENERIC_WORDS).collect());

/// Returns the stem of `word`, or `None` for an English stop word.
pub(super) fn stem_word(word: &str) -> Option<String> {
    list_stems(word).into_iter().next()
}

/// Returns the stems of a text or an identifier, without stop words.
pub(super) fn stem_words(text: &str) -> impl Iterator<Item = String> {
    spans(text).into_iter().filter_map(|span| stem_word(&text[span]))
}

pub(super) struct Label {
    /// The lowercase words of the key, including stop words such as "from" and "to".
    key_words: Vec<String>,
    key_stems: HashSet<String>,
    scores: HashMap<String, u32>,
    is_monetary: bool,
    /// The field may hold a component of a date or time.
    pub is_calendar_unit: bool,
}

impl Label {
    pub fn new(key: &str, schemas: &[&Json]) -> Self {
        let mut key_stems: HashSet<_> = stem_words(key).collect();
        if !key_stems.is_subset(&GENERIC_STEMS) {
            key_stems.retain(|stem| !GENERIC_STEMS.contains(stem));
        }
        let mut scores = HashMap::new();
        for keyword in ["title", "description"] {
            let described = schemas.iter().filter(|schema| schema.get("const").is_none());
            if let Some(phrase) = described.into_iter().find_map(|schema| string(schema, keyword)) {
                add_phrase_scores(phrase.lines().next().unwrap_or(""), &mut scores);
            }
        }
        let key_score = if key_stems.len() == 1 { KEY_SCORE } else { LABEL_SCORE };
        scores.extend(key_stems.iter().map(|stem| (stem.clone(), key_score)));
        let has_any = |words| {
            stem_words(words)
                .any(|stem| scores.get(&stem).is_some_and(|&score| score >= LABEL_SCORE))
        };
        Label {
            key_words: spans(key).into_iter().map(|span| key[span].to_lowercase()).collect(),
            is_monetary: has_any(MONETARY_WORDS) || has_any("dollar euro usd eur gbp"),
            is_calendar_unit: has_any(CALENDAR_WORDS),
            key_stems,
            scores,
        }
    }

    pub fn is_key_word(&self, token: &Token<'_>) -> bool {
        token.get_stem().is_some_and(|stem| self.key_stems.contains(stem))
    }

    /// Whether the key or the description has a word that starts like `word`, as "km" does like "k".
    pub fn has_word_with_prefix(&self, word: &Token<'_>) -> bool {
        word.get_stem()
            .is_some_and(|prefix| self.scores.keys().any(|stem| stem.starts_with(prefix)))
    }

    /// Whether the label of `entry` has the field's whole key, and no word foreign to the field.
    pub fn matches_entry(&self, text: &Text<'_>, entry: &Entry) -> bool {
        let stems: HashSet<_> = stem_words(&text.source[text.get_span(&entry.label)]).collect();
        !self.key_stems.is_empty()
            && self.key_stems.is_subset(&stems)
            && stems
                .iter()
                .all(|stem| self.scores.contains_key(stem) || GENERIC_STEMS.contains(stem))
    }

    /// Whether the value at `span` has a unit or noun that the field does not mention.
    pub fn has_foreign_unit(&self, text: &Text<'_>, span: &Range<usize>) -> bool {
        let neighbors = text.get_neighbors(span);
        if neighbors.into_iter().flatten().any(is_currency) {
            return !self.is_monetary;
        }
        neighbors[1].and_then(get_unit_stem).is_some_and(|stem| !self.scores.contains_key(stem))
    }

    /// Scores the words around `span` against the field. 0 means that none matches.
    pub fn score_context(&self, text: &Text<'_>, span: &Range<usize>) -> u32 {
        let Range { start, end } = text.find_tokens(span);
        let (tokens, neighbors) = (&text.tokens, text.get_neighbors(span));
        // A value that starts its line can have its label on the line before.
        let label_line = tokens[start.saturating_sub(1)].line;
        let before = tokens[..start].iter().rev().take_while(|token| token.line == label_line);
        // A word before a colon labels the next value.
        let after = (end..tokens.len()).take_while(|&index| {
            tokens[index].line == tokens[end - 1].line
                && tokens.get(index + 1).is_none_or(|next| next.text != ":")
        });
        let after = after.map(|index| &tokens[index]);
        let after = after.take_while(|token| {
            !token.is_word() || token.get_stem().is_some() || token.is_any_of(&["of"])
        });

        let before_score = self.score_side(before) >> u32::from(self.has_foreign_unit(text, span));
        let is_amount = self.is_monetary && neighbors.into_iter().flatten().any(is_currency);
        let follows_key_word = neighbors[0].is_some_and(|token| {
            token.get_stem().is_none() && self.key_words.contains(&token.text.to_lowercase())
        });
        before_score
            + self.score_side(after)
            + if is_amount { LABEL_SCORE } else { u32::from(follows_key_word) }
    }

    /// Adds up the matches among `tokens`, which lead away from a value. Each unrelated word halves
    /// the score of those beyond it.
    fn score_side<'t>(&self, tokens: impl Iterator<Item = &'t Token<'t>>) -> u32 {
        let (mut total, mut unrelated_count) = (0, 0);
        for token in tokens.take(WINDOW_TOKENS) {
            if token.is_number()
                || token.is_any_of(&CONJUNCTIONS)
                || token.is_any_of(&[",", ";", ".", "!", "?"])
            {
                break;
            }
            let stem = get_unit_stem(token);
            match stem.and_then(|stem| self.scores.get(stem)) {
                Some(score) => total += score >> unrelated_count,
                None if !token.is_word() || token.is_any_of(&LINK_WORDS) || is_currency(token) => {}
                None if stem.is_some_and(|stem| GENERIC_STEMS.contains(stem)) => {}
                None => unrelated_count += 1,
            }
        }
        total
    }
}

/// Returns the stem of a word, or of the word that a unit symbol stands for.
fn get_unit_stem<'t>(token: &'t Token<'_>) -> Option<&'t str> {
    match token.text {
        "%" => Some("percent"),
        "°" => Some("degre"),
        _ => token.get_stem(),
    }
}

/// Scores the words of a description. In "Age of the patient in years", the subject "age" and the
/// unit "years" label a value, and "patient" does not.
fn add_phrase_scores(phrase: &str, scores: &mut HashMap<String, u32>) {
    let (mut has_subject, mut is_label) = (false, true);
    for span in spans(phrase) {
        let word = &phrase[span];
        match stem_word(word) {
            None if has_subject => is_label = word.eq_ignore_ascii_case("in"),
            Some(stem)
                if !GENERIC_STEMS.contains(&stem) && word.starts_with(char::is_alphabetic) =>
            {
                has_subject = true;
                let stem = if stem == "percentag" { "percent".into() } else { stem };
                let score = scores.entry(stem).or_default();
                *score = (*score).max(if is_label { LABEL_SCORE } else { DESCRIPTION_SCORE });
            }
            _ => {}
        }
    }
}
