//! The numbers that a text states, and the ways in which an answer can distort one.

use std::ops::Range;

use super::Search;
use super::families::is_currency;
use super::locations::parse_numeric;
use super::slots::Field;
use super::text::Token;
use crate::Json;
use crate::ground::{MentionKind, Standing};
use crate::internal::Decimal;

/// A field that allows this value counts in percent, and not in fractions of 1.
const PERCENT_SCALE_SAMPLE: Decimal = Decimal::from_u128(10);

/// A number of the text, in its plain meaning.
pub(super) struct StatedNumber {
    pub span: Range<usize>,
    pub value: Decimal,
    /// The highest label score that any scalar field gives it.
    pub best_score: u32,
}

impl Search<'_> {
    /// Returns the numbers that are neither negated, claimed nor part of a code.
    pub(super) fn find_stated_numbers(&self) -> Vec<StatedNumber> {
        let mentions = self.text.evidence.mentions().iter().filter(|mention| {
            mention.kind == MentionKind::Number
                && mention.standing == Standing::Stated
                && !mention.span.is_empty()
                && self.text.is_available(&mention.span)
                && !self.is_identifier(&mention.span)
        });
        let numbers = mentions.filter_map(|mention| {
            let scores = self
                .answer
                .fields
                .iter()
                .filter(|field| field.is_scalar)
                .map(|field| field.label.score_context(self.text, &mention.span));
            let best_score = scores.max().unwrap_or(0);
            Some(StatedNumber {
                span: mention.span.clone(),
                value: Decimal::parse(&mention.text)?,
                best_score,
            })
        });
        numbers.collect()
    }

    /// Whether the digits at `span` belong to a code such as `A380`, `#1182`, `INV-204` or `0042`.
    fn is_identifier(&self, span: &Range<usize>) -> bool {
        let first = self.text.find_tokens(span).start;
        let get_attached = |index: usize| {
            self.text
                .tokens
                .get(index.wrapping_sub(1))
                .filter(|_| self.text.tokens[index].is_attached)
        };
        let is_prefix = |token: &Token<'_>| {
            token.is_word()
                && token.text.is_ascii()
                && !is_currency(token)
                && !token.is_any_of(&["x"])
        };
        matches!(self.text.source[span.clone()].as_bytes(), [b'0', b'0'..=b'9', ..])
            || get_attached(first).is_some_and(|previous| {
                previous.text == "#"
                    || is_prefix(previous)
                    || previous.text == "-" && get_attached(first - 1).is_some_and(is_prefix)
            })
    }

    /// Whether `chosen`, a secondary reading of `number`, drops its sign, scale or fraction.
    pub(super) fn is_misread(
        &self,
        field: &Field<'_>,
        number: &StatedNumber,
        chosen: Decimal,
    ) -> bool {
        let indices = self.text.find_tokens(&number.span);
        let tokens = &self.text.tokens[indices.clone()];
        let [previous, next] = self.text.get_neighbors(&number.span);
        if chosen == number.value.negated() {
            let is_bullet =
                previous.is_none() && tokens[0].text == "-" && next.is_some_and(Token::is_word);
            return !is_bullet;
        }
        if next.is_some_and(|token| token.is_any_of(&["%", "percent"])) {
            return field.rule.allows(&encode_number(field, PERCENT_SCALE_SAMPLE));
        }
        // The 3 of "3 million" is right for a field that counts in millions.
        let is_field_unit = tokens[1..].iter().any(|token| field.label.has_word_with_prefix(token));
        let has_scale = tokens.len() > 1 && chosen.coefficient() == number.value.coefficient();
        !is_field_unit && (has_scale || is_rounded(number.value, chosen))
    }
}

/// Returns `number` in the JSON type of `field`.
pub(super) fn encode_number(field: &Field<'_>, number: Decimal) -> Json {
    let mut spellings = field.choices.iter().map(|(value, _)| *value);
    match field.choices.first() {
        Some((Json::String(_), _)) => spellings
            .find(|value| parse_numeric(value) == Some(number))
            .map_or_else(|| Json::String(number.to_string()), Json::clone),
        _ => Json::Number(number.into()),
    }
}

/// Whether `chosen` is the fraction `stated`, rounded up or down to an integer.
pub(super) fn is_rounded(stated: Decimal, chosen: Decimal) -> bool {
    let units = stated.on_grid(0).zip(chosen.on_grid(0));
    units.is_some_and(|((truncated, is_exact), (chosen, _))| {
        !is_exact && matches!(chosen.checked_sub(truncated), Some(0 | 1))
    })
}

/// Whether the digits of `stated` start with those of `chosen`, as for 5000 and 500, or 72 and 7.2.
pub(super) fn shares_digits(stated: Decimal, chosen: Decimal) -> bool {
    stated.coefficient().to_string().starts_with(&chosen.coefficient().to_string())
}
