//! Finds where a user corrects a value ("24, no wait, 19") or withdraws a request.

use std::ops::Range;

use super::arguments::State;
use super::source::{Source, match_phrase, spans_overlap};
use super::support::{Assessment, Kind};
use crate::ground::Reason;

/// The corrections that are applied, counted from the end of the query.
const MAX_CORRECTIONS: usize = 16;
/// A phrase precedes its own prefixes.
const CORRECTION_CUES: &str = "no wait,wait no,no sorry,no actually,i mean,i meant,scratch that,\
    make that,make it,or rather,actually,sorry,correction,oops,whoops,wait";
const WITHDRAWAL_CUES: &str = "never mind,nevermind,forget it,forget that,forget about it,\
    scratch that,cancel that,skip it,don t bother,no need,leave it";

/// The bytes of each run of correction cues that follows a pause within the query, in order.
fn find_corrections(query: &Source<'_>) -> Vec<Range<usize>> {
    let mut corrections = Vec::<Range<usize>>::new();
    let mut index = 1;
    while index < query.tokens.len() {
        let tokens = &query.tokens[index..];
        let is_bare_no = tokens[0].text == "no" && query.has_pause_before(index + 1);
        let is_unambiguous = match_phrase(tokens, "no wait,wait no,i mean,i meant").is_some();
        let len = match_phrase(tokens, CORRECTION_CUES).or(is_bare_no.then_some(1)).filter(|_| {
            (query.has_pause_before(index) || is_unambiguous)
                && !query.is_quoted(tokens[0].span.start)
        });
        if let Some(len) = len {
            let span = query.get_span(&(index..index + len));
            let previous_end = query.tokens[index - 1].span.end;
            let previous = corrections.pop_if(|previous| previous.end == previous_end);
            corrections.push(previous.map_or(span.start, |previous| previous.start)..span.end);
        }
        index += len.unwrap_or(1);
    }
    corrections
}

/// The bytes of a phrase such as "never mind" that ends the query as a clause of its own.
pub(super) fn find_withdrawal(query: &Source<'_>) -> Option<Range<usize>> {
    let token_count = query.tokens.len();
    (token_count.saturating_sub(3)..token_count).find_map(|index| {
        let len = match_phrase(&query.tokens[index..], WITHDRAWAL_CUES)?;
        let starts_clause = index == 0
            || query.has_pause_before(index)
            || query.tokens[index - 1].is_in("actually no oh wait");
        (index + len == token_count && starts_clause).then(|| query.get_span(&(index..token_count)))
    })
}

impl Assessment<'_> {
    /// Withdraws the support of each value that the query corrects, and adopts the correction where
    /// only one argument can be meant.
    pub(super) fn retract_corrected(&mut self) {
        let query = &self.context.query;
        let cues = find_corrections(query);
        for cue in cues[cues.len().saturating_sub(MAX_CORRECTIONS)..].iter().cloned() {
            if self.claims.iter().flatten().any(|claim| spans_overlap(claim, &cue)) {
                continue;
            }
            let next_index = query.get_token_range(&cue).end;
            let Some(next) = query.tokens.get(next_index) else { continue };
            let mut clause = query.get_clause(next.span.start);
            // In "sorry, not the lawn, the roses" the new value is one clause later.
            if let Some(later) = query.tokens.get(clause.end).filter(|_| next.is_in("not wrong no"))
            {
                clause = query.get_clause(later.span.start);
            }
            let correction = cue.end..query.get_span(&clause).end;
            // The 50 of "500 shares, I meant 50" corrects a value, and is no further argument.
            let mut released = Vec::new();
            for (index, (leaf, claim)) in
                self.tree.leaves.iter_mut().zip(&mut self.claims).enumerate()
            {
                let is_whole = |claim: &mut Range<usize>| {
                    query.get_token_range(claim) == query.get_token_range(&correction)
                };
                if !leaf.is_required && claim.take_if(is_whole).is_some() {
                    leaf.state = State::Unsupported(Reason::Absent);
                    released.push(index);
                }
            }
            for index in released {
                self.query_candidates[index].clear();
            }
            let is_claimed =
                self.claims.iter().flatten().any(|claim| spans_overlap(claim, &correction));
            let mut earlier: Vec<_> = (0..self.claims.len()).collect();
            earlier.retain(|&index| {
                self.claims[index].as_ref().is_some_and(|claim| claim.end <= cue.start)
            });

            let replacements = earlier.iter().filter_map(|&index| {
                let position = self.query_candidates[index].iter().position(|candidate| {
                    spans_overlap(&candidate.span, &correction)
                        && !self
                            .claims
                            .iter()
                            .flatten()
                            .any(|claim| spans_overlap(claim, &candidate.span))
                        && !candidate.values.contains(&self.tree.leaves[index].value)
                })?;
                Some((index, position))
            });
            let mut replacements: Vec<_> = replacements.collect();
            let is_adjacent = |&&index: &&usize| {
                let claim_end =
                    self.claims[index].as_ref().map_or(0, |claim| query.get_token_range(claim).end);
                claim_end == query.get_token_range(&cue).start
            };
            if let Some(adjacent) = replacements.iter().find(|(index, _)| is_adjacent(&index)) {
                replacements = vec![*adjacent];
            }
            let corrected_text = earlier.iter().find(is_adjacent).filter(|&&index| {
                self.kinds[index] == Kind::String && replacements.is_empty() && !is_claimed
            });
            for index in replacements.iter().map(|(index, _)| *index).chain(corrected_text.copied())
            {
                self.claims[index] = None;
                self.tree.leaves[index].state = State::Unsupported(Reason::Negated);
            }
            if let [(index, position)] = replacements[..] {
                self.adopt_candidate(index, position);
            }
            for index in self.list_unsupported() {
                let has_later = self.query_candidates[index]
                    .iter()
                    .any(|candidate| spans_overlap(&candidate.span, &correction));
                self.query_candidates[index]
                    .retain(|candidate| !has_later || candidate.span.start >= cue.end);
            }
        }
    }
}
