//! Decides whether a query asks for a call now. It finds only what English wording makes certain.

use std::ops::Range;

use super::Context;
use super::corrections::find_withdrawal;
use super::segments::{Mood, Segment};
use super::source::{
    DETERMINERS, PRONOUNS, Source, Token, is_function_word, match_phrase, spans_overlap,
};
use super::verbs::{Classes, Operation, are_opposites, classify_imperative, is_past_form};
use crate::tools::Unrequested;

/// An object with one of these words names no other thing than the tool's.
const VAGUE_NOUNS: &str = "same usual rest bit little few lot more thing things";
/// What the checks of a call's arguments found.
pub(super) struct CallSummary<'a> {
    pub operation: &'a Operation,
    /// The bytes of the query that the arguments come from.
    pub spans: &'a [Range<usize>],
    /// Those that the turn's other calls use.
    pub other_spans: &'a [Range<usize>],
    /// The tool has a parameter for a date, a time or a delay.
    pub can_schedule: bool,
}

impl CallSummary<'_> {
    pub fn covers(&self, span: &Range<usize>) -> bool {
        self.spans.iter().any(|covered| spans_overlap(covered, span))
    }
}

/// Whether some of `segments` name `operation`, and none of those refers to another one as "cancel it" does.
pub(super) fn has_own_segments(
    query: &Source<'_>,
    segments: &[Segment],
    operation: &Operation,
) -> bool {
    let token_lists = segments.iter().map(|segment| &query.tokens[segment.token_range.clone()]);
    let mut own = token_lists
        .filter(|tokens| tokens.iter().any(|token| operation.name_stems.contains(&token.stem)))
        .peekable();
    own.peek().is_some()
        && !own.flatten().any(|token| token.is_in("it them him her that there same both"))
}

impl Context<'_> {
    /// Why the query does not ask for the call, if it does not.
    pub(super) fn find_unrequested(&self, call: &CallSummary<'_>) -> Option<Unrequested> {
        if call.operation.is_action
            && find_withdrawal(&self.query).is_some_and(|span| !call.covers(&span))
        {
            return Some(Unrequested::Withdrawn);
        }
        // A text argument, such as a message, may hold whole segments.
        let segments = self.segments.iter().filter(|segment| {
            let start = self.query.tokens[segment.token_range.start].span.start;
            !call.spans.iter().any(|span| span.start < start && start < span.end)
        });
        let segments: Vec<_> = segments.collect();
        let is_relevant = |segment: &&Segment| {
            let names_call = |token: &Token| {
                call.operation.stems.contains(&token.stem) || call.covers(&token.span)
            };
            self.get_tokens(segment).iter().any(names_call)
        };
        // "The hall light is on. Kill it" names the call in one segment and asks in another.
        let is_anaphoric = |segment: &&Segment| {
            segment.mood == Mood::Request
                && self
                    .get_tokens(segment)
                    .iter()
                    .any(|token| token.is_in("it them him her that this so"))
        };
        let mut relevant: Vec<_> = segments.iter().copied().filter(is_relevant).collect();
        if relevant.is_empty() {
            let has_mood = |segment: &&Segment| segment.mood != Mood::Fragment;
            relevant.extend(segments.iter().copied().filter(has_mood));
        } else {
            relevant.extend(segments.iter().copied().filter(is_anaphoric));
        }
        let mut reasons = relevant.iter().map(|segment| self.check_segment(segment, call));
        let first_reason = reasons.next()?;
        if reasons.any(|reason| reason.is_none()) {
            return None;
        }
        first_reason
    }

    /// Whether the segment at `offset` asks for something else than `operation`, which has a segment of
    /// its own. In "delete a.txt but keep b.txt", `b.txt` is no value for the deletion.
    pub(super) fn is_for_other_tool(&self, offset: usize, operation: &Operation) -> bool {
        let Some(segment) = self.get_segment_at(offset) else { return false };
        let Some(verb) = segment.verb_index.map(|index| &self.query.tokens[index]) else {
            return false;
        };
        let is_named = |segment: &Segment, operation: &Operation| {
            self.get_tokens(segment).iter().any(|token| operation.name_stems.contains(&token.stem))
        };
        if is_named(segment, operation) {
            return false;
        }
        let is_other_verb = operation.is_action
            && !operation.classes.intersects(classify_imperative(verb))
            && !operation.has_stem(&verb.stem);
        operation.has_own_segments
            && (is_other_verb || self.operations.values().any(|other| is_named(segment, other)))
    }

    pub(super) fn get_segment_at(&self, offset: usize) -> Option<&Segment> {
        let tokens = &self.query.tokens;
        let starts_before =
            |segment: &Segment| tokens[segment.token_range.start].span.start <= offset;
        self.segments[..self.segments.partition_point(starts_before)].last()
    }

    pub(super) fn get_tokens(&self, segment: &Segment) -> &[Token] {
        &self.query.tokens[segment.token_range.clone()]
    }

    fn check_segment(&self, segment: &Segment, call: &CallSummary<'_>) -> Option<Unrequested> {
        let operation = call.operation;
        if !operation.is_action {
            let is_done =
                |token: &Token| is_past_form(token) && operation.name_stems.contains(&token.stem);
            if !operation.is_lookup
                && segment.mood == Mood::Statement
                && self.segments.iter().all(|other| other.mood == Mood::Statement)
                && self.get_tokens(segment).iter().any(is_done)
            {
                return Some(Unrequested::Statement);
            }
            return self.find_unserved_verb(segment, operation);
        }
        // "Ravi deployed it" has a verb that only the tool shows to be one.
        let is_own_past_verb = |pair: &[Token]| {
            is_past_form(&pair[1])
                && operation.name.first().is_some_and(|verb| verb.stem == pair[1].stem)
                && !is_function_word(&pair[0].text)
        };
        let is_report = segment.mood == Mood::Fragment
            && self.get_tokens(segment).windows(2).any(is_own_past_verb);
        let tokens = self.get_tokens(segment);
        if segment.mood == Mood::Fragment {
            let is_inquiry = |token: &Token| {
                token.is_in("status state history")
                    && !operation.has_stem(&token.stem)
                    && !call.covers(&token.span)
            };
            if match_phrase(tokens, "thanks for,thank you for").is_some() {
                return Some(Unrequested::Statement);
            } else if tokens.iter().any(is_inquiry) {
                return Some(Unrequested::Question);
            }
        }
        match if is_report { Mood::Statement } else { segment.mood } {
            Mood::Question => Some(Unrequested::Question),
            Mood::Statement if self.follows_question => None,
            Mood::Statement => {
                // "I ran 5 km" is input for a tool that logs runs, but "I logged my run" is not.
                let is_done = self.get_tokens(segment).iter().any(|token| {
                    is_past_form(token) && operation.name_stems.contains(&token.stem)
                        || token.text == "already"
                });
                (is_done || !operation.is_recording).then_some(Unrequested::Statement)
            }
            Mood::Request | Mood::Fragment => self
                .find_other_verb(segment, call)
                .or_else(|| self.find_opposite(segment, call))
                .or_else(|| self.find_other_object(segment, call))
                .or_else(|| self.find_deferral(segment, call)),
        }
    }

    /// A verb of `segment` that is specific, unlike "make".
    fn get_specific_verb(&self, segment: &Segment) -> Option<(&Token, Classes)> {
        let verb = &self.query.tokens[segment.verb_index?];
        Some((verb, classify_imperative(verb)))
            .filter(|(_, classes)| !classes.intersects(Classes::GENERIC))
    }

    /// A lookup may prepare an action, so it is blocked only if no offered tool can take that action.
    fn find_unserved_verb(&self, segment: &Segment, operation: &Operation) -> Option<Unrequested> {
        let (verb, classes) = self.get_specific_verb(segment)?;
        let is_served = self.operations.values().any(|other| {
            other.has_stem(&verb.stem) || !other.is_lookup && other.classes.intersects(classes)
        });
        (operation.is_lookup && classes.is_action() && !is_served)
            .then(|| Unrequested::OtherOperation(self.query.text()[verb.span.clone()].into()))
    }

    /// "Copy the file" does not ask for `move_file`.
    fn find_other_verb(&self, segment: &Segment, call: &CallSummary<'_>) -> Option<Unrequested> {
        let (verb, classes) = self.get_specific_verb(segment)?;
        let operation = call.operation;
        // "Get" in the description of an action does not make it a lookup.
        let is_lookup_request = classes == Classes::READ;
        let is_compatible = operation.classes.is_empty()
            && !is_lookup_request
            && !classes.intersects(Classes::STOP)
            || operation.classes.intersects(classes) && !is_lookup_request
            || operation.stems.contains(&verb.stem)
            || call.spans.contains(&verb.span);
        (!is_compatible)
            .then(|| Unrequested::OtherOperation(self.query.text()[verb.span.clone()].into()))
    }

    /// "Turn off the light" does not ask for `turn_on_light`.
    fn find_opposite(&self, segment: &Segment, call: &CallSummary<'_>) -> Option<Unrequested> {
        let tokens = self.get_tokens(segment);
        let is_absent = |word: &&Token| tokens.iter().all(|token| token.stem != word.stem);
        let opposite = call.operation.name.iter().filter(is_absent).find_map(|word| {
            let is_affirmed = |token: &Token| !self.query.evidence.is_negated(token.span.start);
            tokens.iter().find(|token| {
                are_opposites(word, token)
                    && is_affirmed(token)
                    && !call.covers(&token.span)
                    && !call.operation.has_stem(&token.stem)
            })
        })?;
        Some(Unrequested::OtherOperation(self.query.text()[opposite.span.clone()].into()))
    }

    /// "Start the dishwasher" does not ask for `start_vacuum`.
    fn find_other_object(&self, segment: &Segment, call: &CallSummary<'_>) -> Option<Unrequested> {
        // Another verb than the tool's own is a paraphrase, whose object may be one too.
        let is_own_verb = |&index: &usize| {
            let stem = &self.query.tokens[index].stem;
            call.operation.name.iter().any(|word| word.stem == *stem)
        };
        let verb_index = segment.verb_index.filter(is_own_verb)?;
        let tokens = &self.query.tokens[..segment.token_range.end];
        let after_verb = &tokens[verb_index + 1..];
        let particle_count =
            after_verb.iter().take_while(|token| token.is_in("on off up down me")).count();
        let (determiner, rest) = after_verb[particle_count..].split_first()?;
        let object =
            &rest[..rest.iter().take_while(|token| !is_function_word(&token.text)).count()];
        let object_span = object.first()?.span.start..object.last()?.span.end;
        let names_tool = |token: &Token| {
            token.span != tokens[verb_index].span
                && call.operation.stems.contains(&token.stem)
                && !token.is_in("on off up down")
        };
        // In "the deal Pelican" the noun of another tool says what the value is.
        let is_other_noun = !call.covers(&object[0].span)
            && !call.operation.has_stem(&object[0].stem)
            && self.operations.values().any(|other| other.name_stems.contains(&object[0].stem));
        // "With serial C7" labels a value by its parameter.
        let is_labelled = call
            .spans
            .iter()
            .filter_map(|span| self.query.get_token_before(span))
            .any(|label| call.operation.parameter_stems.contains(&label.stem));
        let is_known = is_labelled
            || call.covers(&object_span) && !is_other_noun
            || object.iter().any(|token| {
                call.operation.has_stem(&token.stem)
                    || token.is_in(PRONOUNS)
                    || token.is_in(VAGUE_NOUNS)
            })
            || self.query.tokens.iter().any(names_tool);
        (determiner.is_in(DETERMINERS) && !is_known)
            .then(|| Unrequested::OtherObject(self.query.text()[object_span].into()))
    }
}
