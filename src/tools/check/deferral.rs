//! Finds a time or a condition in a request that no argument of the call expresses.

use std::ops::Range;

use super::Context;
use super::intent::CallSummary;
use super::segments::{Mood, Segment};
use super::source::{Token, match_phrase, spans_overlap};
use crate::ground::MentionKind;
use crate::tools::Unrequested;

const CONDITIONS: &str = "if,when,whenever,once,unless,as soon as,after,in case,next time";
/// These look like conditions and only make a request polite, or order it after another one.
const NON_CONDITIONS: &str = "if possible,if you can,if you could,if you would,if you don t mind,\
    if that s,if it s not too,when you can,\
    when you get a chance,when you have a moment,when you have time,after that,once more,once again";
const FUTURE_DAYS: &str = "tomorrow,tonight,later,next week,next month,next year,this evening,\
    this afternoon,this weekend,every";
pub(super) const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
/// A time after one of these nouns identifies the event, as in "cancel my meeting on Friday".
const EVENT_NOUNS: &str =
    "appointment meeting booking reservation event flight train class session shift visit";

impl Context<'_> {
    /// A time or a condition that no argument expresses.
    pub(super) fn find_deferral(
        &self,
        segment: &Segment,
        call: &CallSummary<'_>,
    ) -> Option<Unrequested> {
        let (query, mut token_range) = (&self.query, segment.token_range.clone());
        // "At noon, lock the door" has its time in a segment of its own.
        if let Some(previous_index) = token_range.start.checked_sub(1)
            && query.get_gap_before(token_range.start).contains(',')
            && let Some(previous) = self.get_segment_at(query.tokens[previous_index].span.start)
            && (previous.mood == Mood::Fragment
                || match_phrase(self.get_tokens(previous), CONDITIONS).is_some())
        {
            token_range.start = previous.token_range.start;
        }
        let span = token_range.find_map(|index| {
            let (token, rest) = (&query.tokens[index], &query.tokens[index..]);
            if call.covers(&token.span) || query.is_quoted(token.span.start) {
                return None;
            }
            // A result may have settled an "if".
            let is_settled = token.text == "if" && !self.results.is_empty();
            let condition_len = match_phrase(rest, CONDITIONS)
                .filter(|_| match_phrase(rest, NON_CONDITIONS).is_none() && !is_settled)
                .filter(|&len| len < rest.len() && !(call.can_schedule && token.text == "after"));
            match condition_len {
                Some(_) => {
                    // In "ask Dana if she wants lunch" the clause is the message.
                    let clause = index..query.get_clause(token.span.start).end;
                    let is_used = |token: &&Token| call.covers(&token.span);
                    let used_count = query.tokens[clause.clone()].iter().filter(is_used).count();
                    (2 * used_count < clause.len() || used_count < 2)
                        .then(|| query.get_span(&clause))
                }
                // In "add milk for tomorrow" the time belongs to what is stored.
                None if call.can_schedule || call.operation.is_recording => None,
                None => self.match_future_time(index).filter(|span| {
                    !call.covers(span)
                        && !call.other_spans.iter().any(|other| spans_overlap(other, span))
                }),
            }
        })?;
        Some(Unrequested::Deferred(query.text()[span].into()))
    }

    /// The bytes of an adverbial of time that starts at the token at `index`.
    fn match_future_time(&self, index: usize) -> Option<Range<usize>> {
        let (query, tokens) = (&self.query, &self.query.tokens);
        let describes_event =
            tokens[..index].iter().rev().take(4).any(|token| token.is_in(EVENT_NOUNS));
        let next = tokens.get(index + 1);
        let len = match_phrase(&tokens[index..], FUTURE_DAYS).or_else(|| {
            (tokens[index].is_in("on next this") && next?.is_in(WEEKDAYS)).then_some(2)
        });
        if describes_event {
            return None;
        } else if let Some(len) = len {
            let is_possessive = tokens.get(index + len).is_some_and(|token| token.text == "s");
            let is_quantifier = tokens[index].text == "every"
                && !next?.is_in("day morning evening night week month hour weekday")
                && !next?.is_in(WEEKDAYS);
            return (!is_possessive && !is_quantifier)
                .then(|| query.get_span(&(index..index + len)));
        }
        let kind = match tokens[index].text.as_str() {
            "at" | "by" if match_phrase(&tokens[index + 1..], "the end of").is_some() => {
                return Some(
                    query.get_span(&(index..query.get_clause(tokens[index].span.start).end)),
                );
            }
            "at" | "around" => MentionKind::Time,
            "on" => MentionKind::MonthDay,
            "in" => MentionKind::Duration,
            _ => return None,
        };
        let (mentions, start) = (query.evidence.mentions(), next?.span.start);
        let following = &mentions[mentions.partition_point(|mention| mention.span.start < start)..];
        let mut at_start = following.iter().take_while(|mention| mention.span.start == start);
        let mention = at_start.find(|mention| mention.kind == kind)?;
        Some(tokens[index].span.start..mention.span.end)
    }
}
