//! Rivals for enums and constants of strings.
//!
//! An enum that the text only implies, such as a sentiment, has no rival: a rival needs a label, a
//! family such as currencies, or an invalid answer that copies it.

use std::collections::HashSet;
use std::ops::Range;

use super::families::Family;
use super::label::stem_words;
use super::slots::Field;
use super::text::{Token, is_placeholder};
use super::{Rival, Search, Strength};
use crate::Json;
use crate::words::{spaced, spans};

/// A longer entry is prose that implies a value, and not a value.
const MAX_VALUE_WORDS: usize = 3;
impl Search<'_> {
    pub(super) fn find_choice_rivals(&self) -> Vec<Rival> {
        let mut rivals = Vec::new();
        for field in
            self.answer.fields.iter().filter(|field| !field.is_numeric && !field.choices.is_empty())
        {
            let mut add_rival = |slot_index: usize, span: Range<usize>, value: Json, strength| {
                if let Some(constraint) = field.rule.describe_failure(&value)
                    && self.text.is_available(&span)
                {
                    let label_score = field.label.score_context(self.text, &span);
                    let rival = self.build_rival(
                        &self.answer.slots[slot_index],
                        span,
                        constraint,
                        strength,
                    );
                    rivals.push(Rival { value: Some(value), label_score, ..rival });
                }
            };
            let names = ChoiceNames::new(field);
            // An invalid answer that copies the text.
            for &slot_index in &field.slots {
                if let Some(value @ Json::String(name)) = self.answer.slots[slot_index].value
                    && let Some(location) = &self.locations.by_slot[slot_index]
                    && !names.is_variant(name)
                {
                    add_rival(slot_index, location.span.clone(), value.clone(), Strength::Certain);
                }
            }
            let Some(slot_index) = self.select_unstated_slot(field) else { continue };
            let stated = match field.family {
                Some(family) => self.find_siblings(field, family, slot_index),
                None => self.find_labeled_values(field, &names),
            };
            for (span, name, strength) in stated {
                if !self.locations.used.overlaps(&span) {
                    add_rival(slot_index, span, Json::String(name), strength);
                }
            }
        }
        rivals
    }

    /// Returns the first slot whose value the text does not state. A family's field falls back to
    /// its last slot, since the text may correct the stated value.
    fn select_unstated_slot(&self, field: &Field<'_>) -> Option<usize> {
        let unstated = field.slots.iter().find(|&&slot_index| !self.is_stated(field, slot_index));
        unstated.or(field.slots.last().filter(|_| field.family.is_some())).copied()
    }

    fn is_stated(&self, field: &Field<'_>, slot_index: usize) -> bool {
        self.locations.by_slot[slot_index].as_ref().is_some_and(|location| {
            (field.is_in_list || !location.is_reused)
                && !self.text.evidence.is_negated(location.span.start)
        })
    }

    /// Finds the members of `family` that the text mentions and that `field` does not list.
    fn find_siblings(
        &self,
        field: &Field<'_>,
        family: Family,
        slot_index: usize,
    ) -> Vec<(Range<usize>, String, Strength)> {
        let allowed: HashSet<_> =
            field.choices.iter().flat_map(|(value, _)| family.parse_members(value)).collect();
        let (slot, text) = (&self.answer.slots[slot_index], self.text);
        let chosen = self.locations.by_slot[slot_index]
            .as_ref()
            .filter(|_| self.is_stated(field, slot_index));
        let mentions = self.locations.family_mentions[&family].iter();
        let forbidden = mentions
            .filter(|mention| !mention.members.iter().any(|member| allowed.contains(member)));
        let rated = forbidden.filter_map(|mention| {
            let score = field.label.score_context(text, &mention.span);
            let strength = match chosen {
                Some(chosen) if text.may_be_superseded(&mention.span, &chosen.span) => return None,
                Some(chosen)
                    if text.is_corrected(&chosen.span, &mention.span)
                        || score > field.label.score_context(text, &chosen.span) =>
                {
                    Strength::Likely
                }
                Some(_) => return None,
                None if slot.value.is_some() => Strength::Certain,
                None if family == Family::Currency || score > 0 || slot.is_required => {
                    Strength::Likely
                }
                None => Strength::Possible,
            };
            let name = match mention.members[..] {
                [member] => member,
                _ => &text.source[mention.span.clone()],
            };
            Some((mention.span.clone(), name.to_owned(), strength))
        });
        rated.collect()
    }

    /// Finds the values that the text labels with the key of `field`, and that it does not list.
    fn find_labeled_values(
        &self,
        field: &Field<'_>,
        names: &ChoiceNames,
    ) -> Vec<(Range<usize>, String, Strength)> {
        let text = self.text;
        let mut labeled = Vec::new();
        for entry in text.entries.iter().filter(|entry| field.label.matches_entry(text, entry)) {
            let tokens = &text.tokens[entry.value.clone()];
            let is_element = |token: &Token<'_>| !token.is_any_of(&[",", ".", "and", "("]);
            let elements =
                tokens.split(|token| !is_element(token)).filter(|element| !element.is_empty());
            for element in elements.take(if field.is_in_list { usize::MAX } else { 1 }) {
                let span = element[0].span.start..element[element.len() - 1].span.end;
                // "Germany" may be the name of the code "DE".
                let is_comparable = !names.are_codes || is_code(&text.source[span.clone()]);
                labeled.push((
                    span,
                    if is_comparable { Strength::Likely } else { Strength::Possible },
                ));
            }
        }
        // "size XXL", "the colour purple" and "the platinum plan".
        for token in text.tokens.iter().filter(|token| field.label.is_key_word(token)) {
            for neighbor in text.get_neighbors(&token.span).into_iter().flatten() {
                if neighbor.get_stem().is_some() && !field.label.is_key_word(neighbor) {
                    let is_sibling_code =
                        names.are_codes && is_code(neighbor.text) && !is_code(token.text);
                    labeled.push((
                        neighbor.span.clone(),
                        if is_sibling_code { Strength::Likely } else { Strength::Possible },
                    ));
                }
            }
        }
        let unlisted = labeled.into_iter().filter_map(|(span, strength)| {
            let name = &text.source[span.clone()];
            let is_value = spans(name).len() <= MAX_VALUE_WORDS && !is_placeholder(name);
            (is_value && !names.may_refer_to_choice(name))
                .then(|| (span, name.to_owned(), strength))
        });
        unlisted.collect()
    }
}

/// The ways in which a text can refer to the values of an enum.
struct ChoiceNames {
    /// Each value in lowercase, with spaces between its words.
    names: Vec<String>,
    /// The stems of the values and of their descriptions.
    stems: HashSet<String>,
    /// Every value is in uppercase, like `XL` or `DE`.
    are_codes: bool,
}

impl ChoiceNames {
    fn new(field: &Field<'_>) -> Self {
        let values = field.choices.iter().filter_map(|(value, _)| match value {
            Json::String(name) => Some(name.as_str()),
            _ => None,
        });
        let descriptions = field.choices.iter().filter_map(|(_, description)| *description);
        ChoiceNames {
            names: values.clone().map(|name| spaced(name).to_lowercase()).collect(),
            stems: values.clone().chain(descriptions).flat_map(stem_words).collect(),
            are_codes: values.clone().all(is_code),
        }
    }

    /// Whether `name` differs from a value only in case, spacing and punctuation.
    fn is_variant(&self, name: &str) -> bool {
        let compact = spaced(name).to_lowercase().replace(' ', "");
        self.names.iter().any(|known| known.replace(' ', "") == compact)
    }

    /// Whether `name` is a variant of a value, shares a word with one, or abbreviates one.
    fn may_refer_to_choice(&self, name: &str) -> bool {
        let words = spaced(name).to_lowercase();
        let abbreviates = |short: &str, long: &str| {
            let initials = long.split(' ').filter_map(|word| word.chars().next());
            long.starts_with(short) || initials.eq(short.chars())
        };
        let is_code_pair = self.are_codes && is_code(name);
        self.is_variant(name)
            || stem_words(name).any(|stem| self.stems.contains(&stem))
            || !is_code_pair
                && self
                    .names
                    .iter()
                    .any(|known| abbreviates(known, &words) || abbreviates(&words, known))
    }
}

/// Whether `name` is a short uppercase code.
fn is_code(name: &str) -> bool {
    const MAX_CODE_BYTES: usize = 4;
    name.len() <= MAX_CODE_BYTES
        && name.contains(char::is_uppercase)
        && !name.contains(char::is_lowercase)
}
