//! Rivals for `maxLength`, `minLength` and `maxItems`: a string or list that the answer cut or dropped.

use std::collections::HashMap;
use std::ops::Range;

use super::slots::{Field, Slot};
use super::text::{CONJUNCTIONS, SpanSet, Token, is_placeholder};
use super::{Rival, Search, Strength};
use crate::Json;

/// Maximum number of tokens searched on each side of a value for the rest of its phrase or list.
const MAX_EXTENSION_TOKENS: usize = 64;
/// An element of an enumeration may have this many tokens more than the list's longest item.
const EXTRA_ELEMENT_TOKENS: usize = 2;

impl Search<'_> {
    pub(super) fn find_length_rivals(&self) -> Vec<Rival> {
        let mut item_spans = HashMap::<_, Range<usize>>::new();
        for (slot, location) in self.answer.slots.iter().zip(&self.locations.by_slot) {
            if let Some((item, location)) =
                slot.item.zip(location.as_ref().filter(|location| !location.is_reused))
            {
                let span = item_spans.entry(item).or_insert(location.span.clone());
                *span = span.start.min(location.span.start)..span.end.max(location.span.end);
            }
        }
        let mut rivals = Vec::new();
        for field in
            self.answer.fields.iter().filter(|field| !field.is_free && field.choices.is_empty())
        {
            let schemas = field.rule.list_schemas();
            let has_keyword = |keyword| schemas.iter().any(|schema| schema.get(keyword).is_some());
            if has_keyword("maxLength") || has_keyword("minLength") {
                rivals.extend(
                    field.slots.iter().filter_map(|&index| self.find_string_rival(field, index)),
                );
            }
            if has_keyword("maxItems") {
                let slots = field.slots.iter().map(|&index| &self.answer.slots[index]);
                rivals.extend(
                    slots.filter_map(|slot| self.find_list_rival(field, slot, &item_spans)),
                );
            }
        }
        rivals
    }

    fn find_string_rival(&self, field: &Field<'_>, slot_index: usize) -> Option<Rival> {
        let (slot, text) = (&self.answer.slots[slot_index], self.text);
        let chosen =
            self.locations.by_slot[slot_index].as_ref().map(|location| location.span.clone());
        // Each candidate's span, without the part that the answer has, must be free of other values.
        let build = |span: Range<usize>, strength| {
            let value = Json::from(&text.source[span.clone()]);
            let constraint = field.rule.describe_failure(&value)?;
            let own = chosen.clone().filter(|own| span.start <= own.start && own.end <= span.end);
            let own = own.unwrap_or(span.end..span.end);
            let is_used = [span.start..own.start, own.end..span.end]
                .iter()
                .any(|rest| !rest.is_empty() && self.locations.used.overlaps(rest));
            (!is_used && text.is_available(&span)).then(|| Rival {
                value: Some(value),
                ..self.build_rival(slot, span, constraint, strength)
            })
        };
        let labeled = || {
            let entries = text
                .entries
                .iter()
                .filter(|entry| !field.is_in_list && field.label.matches_entry(text, entry));
            let spans = Vec::from_iter(entries.map(|entry| text.get_span(&entry.value)));
            // In "State: CA, near the coast", punctuation or a number ends the value.
            let is_chosen = |span: &Range<usize>| {
                chosen.as_ref().is_some_and(|chosen| {
                    let is_ended = text.get_neighbors(chosen)[1].is_none_or(|next| !next.is_word());
                    chosen.start == span.start && (chosen.end == span.end || is_ended)
                })
            };
            let first = spans.first().filter(|_| !spans.iter().any(is_chosen))?;
            build(first.clone(), Strength::Likely)
                .filter(|rival| !is_placeholder(&rival.violation.stated))
        };
        let Some(value @ Json::String(string)) = slot.value else { return labeled() };
        let Some(chosen) = &chosen else {
            // The mask closed the string inside a word.
            let start = text
                .source
                .find(string.as_str())
                .filter(|_| !string.is_empty() && !field.is_in_list);
            let cut = start.and_then(|start| {
                let tokens = text.find_tokens(&(start..start + string.len()));
                build(text.get_span(&self.extend_name(tokens)), Strength::Certain)
            });
            return labeled().or(cut);
        };
        if !field.rule.allows(value) {
            return build(chosen.clone(), Strength::Certain);
        }
        let tokens = text.find_tokens(chosen);
        labeled()
            .or_else(|| build(text.get_span(&self.extend_to_quotes(&tokens)?), Strength::Likely))
            .or_else(|| build(text.get_span(&self.extend_code(tokens.clone())), Strength::Likely))
            .or_else(|| build(text.get_span(&self.extend_name(tokens.clone())), Strength::Possible))
    }

    /// Extends `indices` on both sides while `is_joined` holds for adjacent tokens of one line.
    fn extend_tokens(
        &self,
        indices: Range<usize>,
        is_joined: impl Fn(&Token<'_>, &Token<'_>) -> bool,
    ) -> Range<usize> {
        let tokens = &self.text.tokens;
        let joins_previous = |&index: &usize| {
            tokens[index - 1].line == tokens[index].line
                && is_joined(&tokens[index - 1], &tokens[index])
        };
        let before =
            (1..=indices.start).rev().take(MAX_EXTENSION_TOKENS).take_while(joins_previous);
        let after =
            (indices.end..tokens.len()).take(MAX_EXTENSION_TOKENS).take_while(joins_previous);
        indices.start - before.count()..indices.end + after.count()
    }

    /// Extends `indices` to a whole code such as `AB-1234-X`.
    fn extend_code(&self, indices: Range<usize>) -> Range<usize> {
        let is_part = |token: &Token<'_>| {
            !token.is_punctuation() && token.text.is_ascii() || token.is_any_of(&["-", "_"])
        };
        self.extend_tokens(indices, |left, right| {
            right.is_attached && is_part(left) && is_part(right)
        })
    }

    /// Extends `indices` to a whole run of capitalized words.
    fn extend_name(&self, indices: Range<usize>) -> Range<usize> {
        let is_part = |token: &Token<'_>| {
            token.text.starts_with(char::is_uppercase) && token.get_stem().is_some()
        };
        self.extend_tokens(self.extend_code(indices), |left, right| is_part(left) && is_part(right))
    }

    /// Extends `indices` to the whole quotation that contains them.
    fn extend_to_quotes(&self, indices: &Range<usize>) -> Option<Range<usize>> {
        let is_quote = |token: &Token<'_>| token.is_any_of(&["\"", "“", "”"]);
        let inner =
            self.extend_tokens(indices.clone(), |left, right| !is_quote(left) && !is_quote(right));
        let tokens = &self.text.tokens;
        let (opening, closing) = (tokens.get(inner.start.checked_sub(1)?)?, tokens.get(inner.end)?);
        let is_quoted = is_quote(opening)
            && tokens[inner.start].is_attached
            && is_quote(closing)
            && closing.is_attached;
        is_quoted.then_some(inner)
    }

    fn find_list_rival(
        &self,
        field: &Field<'_>,
        slot: &Slot<'_>,
        item_spans: &HashMap<usize, Range<usize>>,
    ) -> Option<Rival> {
        let text = self.text;
        let spans: Vec<_> =
            slot.items.iter().map(|item| item_spans.get(item).cloned()).collect::<Option<_>>()?;
        let describe_count =
            |count| field.rule.describe_failure(&Json::Array(vec![Json::Null; count]));
        let constraint = describe_count(spans.len() + 1)?;
        let whole =
            spans.iter().map(|span| span.start).min()?..spans.iter().map(|span| span.end).max()?;
        if describe_count(spans.len()).is_some() {
            return Some(self.build_rival(slot, whole, constraint, Strength::Certain));
        }
        let tokens = text.find_tokens(&whole);
        let max_tokens =
            spans.iter().map(|span| text.find_tokens(span).len()).max()? + EXTRA_ELEMENT_TOKENS;
        let others = self
            .find_bulleted_lines(&tokens)
            .unwrap_or_else(|| self.find_elements(&tokens, &SpanSet::new(spans), max_tokens));
        let dropped = others.iter().map(|element| text.get_span(element));
        let dropped = dropped.filter(|span| {
            !self.locations.used.overlaps(span)
                && !text.evidence.is_negated(span.end - 1)
                && text.is_available(span)
        });
        let span =
            dropped.reduce(|first, next| first.start.min(next.start)..first.end.max(next.end))?;
        Some(self.build_rival(
            slot,
            whole.start.min(span.start)..whole.end.max(span.end),
            constraint,
            Strength::Likely,
        ))
    }

    /// Returns the lines of the bulleted or numbered list that contains `items`, if there is one.
    fn find_bulleted_lines(&self, items: &Range<usize>) -> Option<Vec<Range<usize>>> {
        let tokens = &self.text.tokens;
        let find_line = |line: usize| {
            let [start, end] =
                [line, line + 1].map(|line| tokens.partition_point(|token| token.line < line));
            let is_bulleted = match &tokens[start..end] {
                [number, delimiter, _, ..] if number.is_number() => {
                    delimiter.is_any_of(&[".", ")", "x"])
                }
                [bullet, _, ..] => bullet.is_any_of(&["-", "*", "•", "–"]),
                _ => false,
            };
            is_bulleted.then_some(start..end)
        };
        let (first, last) = (tokens[items.start].line, tokens[items.end - 1].line);
        // Several items on one bulleted line are an enumeration within it.
        let is_one_clause = tokens[items.start].clause == tokens[items.end - 1].clause;
        find_line(first).filter(|_| first < last || is_one_clause)?;
        let before = (0..first).rev().take(MAX_EXTENSION_TOKENS).map_while(find_line);
        Some(before.chain((first..=last + MAX_EXTENSION_TOKENS).map_while(find_line)).collect())
    }

    /// Returns the elements of the enumeration "a, b and c" that contains `items`. Those of more than
    /// `max_tokens` tokens are prose, and end it.
    fn find_elements(
        &self,
        items: &Range<usize>,
        item_spans: &SpanSet,
        max_tokens: usize,
    ) -> Vec<Range<usize>> {
        let tokens = &self.text.tokens;
        let is_boundary =
            |token: &Token<'_>| token.is_any_of(&[".", "!", "?", ";", ":", "(", ")", "but"]);
        let sentence = self
            .extend_tokens(items.clone(), |left, right| !is_boundary(left) && !is_boundary(right));
        // Only a colon shows where an enumeration starts: before that, "Hi," would be an element.
        let follows_colon = sentence.start > 0 && tokens[sentence.start - 1].text == ":";
        let first = if follows_colon { sentence.start } else { items.start };
        let mut start = first;
        let (mut elements, mut is_last) = (Vec::new(), false);
        for index in first..=sentence.end {
            let separator = tokens.get(index).filter(|_| index < sentence.end);
            let is_conjunction = separator.is_some_and(|token| token.is_any_of(&CONJUNCTIONS));
            if separator.is_some_and(|token| {
                token.text != "," && !is_conjunction || item_spans.overlaps(&token.span)
            }) {
                continue;
            }
            let element = start..index;
            start = index + 1;
            if !element.is_empty() {
                let is_function_word = |token: &Token<'_>| {
                    token.is_word()
                        && token.get_stem().is_none()
                        && !token.is_any_of(&["a", "an", "the", "some"])
                };
                // After a conjunction, the sentence may go on: "and figs to the party".
                let length = tokens[element.clone()]
                    .iter()
                    .take_while(|token| !is_function_word(token))
                    .count();
                let is_element =
                    (1..=max_tokens).contains(&length) && (is_last || length == element.len());
                // Without a colon, a final ", thanks" cannot be told from an element.
                let is_trailer = separator.is_none() && !is_last && !follows_colon;
                if is_element && !is_trailer {
                    elements.push(element.start..element.start + length);
                }
                if index >= items.end && (is_last || !is_element && element.start >= items.end) {
                    break;
                }
                is_last = false;
            }
            is_last |= is_conjunction;
        }
        elements
    }
}
