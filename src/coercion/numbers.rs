//! Rivals for numeric fields: bounds, `integer`, `multipleOf` and enums of numbers.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::label::{KEY_SCORE, LABEL_SCORE};
use super::locations::{Location, parse_numeric};
use super::slots::Field;
use super::stated_numbers::{StatedNumber, encode_number, is_rounded, shares_digits};
use super::text::{CONJUNCTIONS, Token};
use super::{Rival, Search, Strength};
use crate::ground::Standing;

/// Lookup tables over the slots of one field.
#[derive(Default)]
struct SlotIndex {
    /// By the offset at which the slot's value ends in the text.
    by_end: HashMap<usize, usize>,
    /// By a clause in which the slot's list item has a string.
    by_clause: HashMap<usize, usize>,
    /// The first slot whose value has no occurrence of its own.
    unlocated: Option<usize>,
    /// The indices of the tokens at which the field's values start and end.
    boundary_tokens: HashSet<usize>,
    /// The tokens around each of the field's values.
    contexts: HashSet<[String; 2]>,
    /// Whether some value of the field is not followed by a word, and whether some value is.
    precedes_word: [bool; 2],
    /// The text has an allowed number that no value of the answer uses.
    has_unused_candidate: bool,
}

impl Search<'_> {
    pub(super) fn find_number_rivals(&self) -> Vec<Rival> {
        let fields = self.answer.fields.iter();
        let fields =
            Vec::from_iter(fields.filter(|field| field.is_numeric && field.rule.is_constrained()));
        let numbers = if fields.is_empty() { Vec::new() } else { self.find_stated_numbers() };
        let mut rivals = Vec::new();
        for field in fields {
            let mut index = self.index_slots(field);
            let is_allowed =
                |number: &&StatedNumber| field.rule.allows(&encode_number(field, number.value));
            let score_context =
                |number: &StatedNumber| field.label.score_context(self.text, &number.span);
            let allowed = Vec::from_iter(numbers.iter().filter(is_allowed));
            let best_allowed_score = allowed.iter().copied().map(score_context).max().unwrap_or(0);
            index.has_unused_candidate = allowed.iter().any(|number| {
                !self.locations.used.overlaps(&number.span)
                    && !field.label.has_foreign_unit(self.text, &number.span)
            });
            for number in &numbers {
                let value = encode_number(field, number.value);
                let Some(constraint) = field.rule.describe_failure(&value) else { continue };
                let Some(slot_index) = self.select_slot(field, &index, number) else { continue };
                let label_score = score_context(number);
                let slot = &self.answer.slots[slot_index];
                if !field.is_in_list
                    && best_allowed_score > label_score.max(LABEL_SCORE - 1)
                    && self.locations.by_slot[slot_index]
                        .as_ref()
                        .is_none_or(|location| location.span == number.span)
                {
                    // The text labels an allowed number, so the answer is a mistake and no coercion.
                    continue;
                }
                let strength = if slot.value.and_then(parse_numeric) == Some(number.value) {
                    Some(Strength::Certain)
                } else {
                    self.rate_number(field, &index, slot_index, number, label_score)
                };
                rivals.extend(strength.map(|strength| Rival {
                    value: Some(value),
                    label_score,
                    ..self.build_rival(slot, number.span.clone(), constraint, strength)
                }));
            }
        }
        rivals
    }

    fn index_slots(&self, field: &Field<'_>) -> SlotIndex {
        let mut index = SlotIndex::default();
        let mut slots_by_item = HashMap::new();
        for &slot_index in &field.slots {
            let slot = &self.answer.slots[slot_index];
            slots_by_item.extend(slot.item.map(|item| (item, slot_index)));
            match &self.locations.by_slot[slot_index] {
                Some(Location { span, is_reused: false, .. }) => {
                    let tokens = self.text.find_tokens(span);
                    index.by_end.insert(span.end, slot_index);
                    index.boundary_tokens.extend([tokens.start, tokens.end - 1]);
                    let context = self.get_context(span);
                    index.precedes_word[usize::from(starts_with_letter(&context[1]))] = true;
                    index.contexts.insert(context);
                }
                _ if slot.value.is_some() => index.unlocated = index.unlocated.or(Some(slot_index)),
                _ => {}
            }
        }
        for (item, clause) in &self.locations.item_clauses {
            if let Some(&slot_index) = slots_by_item.get(item) {
                let first = index.by_clause.entry(*clause).or_insert(slot_index);
                *first = slot_index.min(*first);
            }
        }
        index
    }

    /// Returns the lowercase tokens before and after `span`, without separators.
    fn get_context(&self, span: &Range<usize>) -> [String; 2] {
        self.text.get_neighbors(span).map(|token| {
            let token = token.filter(|token| !is_separator(token) && token.text != ".");
            token.map_or_else(String::new, |token| {
                token.get_stem().unwrap_or(token.text).to_lowercase()
            })
        })
    }

    /// Returns the slot that `number` would belong to. The last slot of a list is a dropped item.
    fn select_slot(
        &self,
        field: &Field<'_>,
        index: &SlotIndex,
        number: &StatedNumber,
    ) -> Option<usize> {
        let by_clause = || index.by_clause.get(&self.text.get_clause(&number.span));
        let slot = index.by_end.get(&number.span.end).or_else(by_clause);
        slot.or(index.unlocated.as_ref()).or(field.slots.last()).copied()
    }

    /// Rates `number`, which `field` forbids, as the value meant for a slot. `None` if it is not.
    fn rate_number(
        &self,
        field: &Field<'_>,
        index: &SlotIndex,
        slot_index: usize,
        number: &StatedNumber,
        score: u32,
    ) -> Option<Strength> {
        let (slot, location) =
            (&self.answer.slots[slot_index], &self.locations.by_slot[slot_index]);
        let chosen = slot.value.and_then(parse_numeric);
        let is_overlapping = |location: &&Location| {
            location.span.start < number.span.end && number.span.start < location.span.end
        };
        if let Some((chosen, _)) = chosen.zip(location.as_ref().filter(is_overlapping)) {
            return self.is_misread(field, number, chosen).then_some(Strength::Certain);
        }
        if score < number.best_score {
            return None;
        }
        let is_item_clause = slot.item.is_some_and(|item| {
            self.locations.item_clauses.contains(&(item, self.text.get_clause(&number.span)))
        });
        let is_labeled = score >= LABEL_SCORE;
        let strength = match (chosen, location) {
            (None, _) if field.is_in_list && slot.item.is_none() => {
                let context = self.get_context(&number.span);
                let is_like_items = index.contexts.contains(&context);
                let is_item = self.continues_enumeration(field, index, number)
                    || is_like_items && (is_labeled || !context[1].is_empty())
                    || is_labeled && index.contexts.is_empty();
                // A probe forces one more item, so only a number that could be one is probed.
                let has_item_form =
                    index.precedes_word[usize::from(starts_with_letter(&context[1]))];
                (is_item || has_item_form || index.contexts.is_empty())
                    .then(|| select_strength(is_item))?
            }
            (None, _) => select_strength(is_labeled || is_item_clause && slot.is_required),
            (Some(chosen), None) => {
                let is_coerced = field.rule.has_bound(chosen) || is_rounded(number.value, chosen);
                if field.is_free {
                    // The model may have converted the unit or computed the value.
                    (is_coerced && is_labeled).then_some(Strength::Likely)?
                } else if is_coerced || shares_digits(number.value, chosen) || is_labeled {
                    Strength::Certain
                } else {
                    let is_unsupported = self.locations.is_unsupported[slot_index];
                    select_strength(
                        slot.is_required && is_unsupported && !index.has_unused_candidate,
                    )
                }
            }
            (Some(_), Some(location)) => {
                self.compare_with_chosen(field, location, number, score, is_item_clause)?
            }
        };
        if self.locations.used.overlaps(&number.span) {
            // The mask may have pushed the number into another field.
            return (score >= KEY_SCORE).then_some(Strength::Possible);
        }
        Some(strength)
    }

    /// Rates `number` against the value that the answer took from `chosen`.
    fn compare_with_chosen(
        &self,
        field: &Field<'_>,
        chosen: &Location,
        number: &StatedNumber,
        score: u32,
        is_item_clause: bool,
    ) -> Option<Strength> {
        let text = self.text;
        let has_foreign_unit = field.label.has_foreign_unit(text, &number.span);
        let is_calendar_part = chosen.standing == Standing::Part && !field.label.is_calendar_unit;
        if is_calendar_part || text.evidence.is_negated(chosen.span.start) {
            return Some(if score >= LABEL_SCORE { Strength::Certain } else { Strength::Likely });
        }
        let chosen_score = field.label.score_context(text, &chosen.span);
        let is_other_quantity =
            score > chosen_score && field.label.has_foreign_unit(text, &chosen.span);
        if !is_other_quantity && text.may_be_superseded(&number.span, &chosen.span) {
            return None;
        }
        let has_same_unit = !has_foreign_unit
            || self.get_context(&number.span)[1] == self.get_context(&chosen.span)[1];
        let is_other_clause = text.get_clause(&chosen.span) != text.get_clause(&number.span);
        if has_same_unit && text.is_corrected(&chosen.span, &number.span)
            || is_item_clause
                && is_other_clause
                && (chosen.is_reused || score >= chosen_score.max(1))
            || chosen.is_reused && score >= LABEL_SCORE
        {
            return Some(Strength::Likely);
        }
        let is_chosen_labeled = chosen_score >= LABEL_SCORE;
        (score > chosen_score || !is_chosen_labeled)
            .then(|| select_strength(score >= LABEL_SCORE && !is_chosen_labeled))
    }

    /// Whether only separators lie between `number` and one of the field's values.
    fn continues_enumeration(
        &self,
        field: &Field<'_>,
        index: &SlotIndex,
        number: &StatedNumber,
    ) -> bool {
        let Range { start, end } = self.text.find_tokens(&number.span);
        let is_element = |&token: &usize| !is_separator(&self.text.tokens[token]);
        let previous = (0..start).rev().take(3).find(is_element);
        let next = (end..self.text.tokens.len()).take(3).find(is_element);
        !field.label.has_foreign_unit(self.text, &number.span)
            && previous.into_iter().chain(next).any(|token| index.boundary_tokens.contains(&token))
    }
}

fn select_strength(is_likely: bool) -> Strength {
    if is_likely { Strength::Likely } else { Strength::Possible }
}

fn starts_with_letter(token: &str) -> bool {
    token.starts_with(char::is_alphabetic)
}

fn is_separator(token: &Token<'_>) -> bool {
    token.text == "," || token.is_any_of(&CONJUNCTIONS)
}
