//! Which parts of the query a call's arguments use, so that one part does not support two values.

use std::ops::Range;

use super::arguments::{Argument, State};
use super::source::spans_overlap;
use super::support::{Assessment, Candidate, Kind};

impl Assessment<'_> {
    /// The bytes of the query that the call uses.
    pub fn list_spans(&self) -> Vec<Range<usize>> {
        self.claims.iter().flatten().cloned().collect()
    }

    /// Whether this is the same action as `other` in another spelling: it takes nothing else from the query.
    pub fn restates(&self, other: &Assessment<'_>) -> bool {
        let is_shared = |(leaf, claim): (&Argument<'_>, &Option<Range<usize>>)| match leaf.state {
            State::Supported if leaf.is_required || !leaf.is_in_list => {
                claim.is_some() && (!leaf.is_required || other.claims.contains(claim))
            }
            State::Supported | State::Exempt => false,
            State::Unsupported(_) => !leaf.is_required,
        };
        let leaves = self.tree.leaves.iter().zip(&self.claims);
        let has_same_values = leaves.clone().all(|(leaf, _)| {
            let get_text = |argument: &Argument<'_>| argument.value.to_string().to_lowercase();
            let counterpart = other
                .tree
                .leaves
                .iter()
                .find(|other| other.path == leaf.path && other.state == State::Supported);
            leaf.state != State::Supported
                || counterpart.is_none_or(|counterpart| get_text(counterpart) == get_text(leaf))
        });
        self.operation.is_action
            && self.tool.name() == other.tool.name()
            && has_same_values
            && leaves.clone().all(is_shared)
    }

    /// Keeps the `candidates` in the clauses of the call's other values, if any is there.
    pub fn narrow_to_own_clauses(&self, candidates: &mut Vec<Candidate>) {
        let query = &self.context.query;
        let anchors = self.claims.iter().zip(&self.kinds).filter(|(_, kind)| **kind != Kind::Polar);
        let anchors = anchors.filter_map(|(claim, _)| claim.as_ref());
        let clauses: Vec<_> = anchors.map(|span| query.get_clause(span.start)).collect();
        let is_near = |candidate: &Candidate| {
            let token_index = query.get_token_range(&candidate.span).start;
            clauses.iter().any(|clause| clause.contains(&token_index))
        };
        if candidates.iter().any(is_near) {
            candidates.retain(is_near);
        }
    }

    /// Whether no other argument uses the words of `candidate`, so the leaf at `index` may.
    pub fn is_available(&self, index: usize, candidate: &Candidate) -> bool {
        let (argument, kind) = (&self.tree.leaves[index], self.kinds[index]);
        let uses_candidate = |(other_index, claim): (usize, &Option<Range<usize>>)| {
            let Some(claim) = claim.as_ref().filter(|claim| spans_overlap(claim, &candidate.span))
            else {
                return false;
            };
            let (other, other_kind) = (&self.tree.leaves[other_index], self.kinds[other_index]);
            match (kind, other_kind) {
                _ if other_index == index || argument.is_in_list || other.is_in_list => false,
                // A search may start and end on one day.
                _ if kind.is_moment() => {
                    self.operation.is_action && candidate.values.contains(&other.value)
                }
                (Kind::Number, Kind::Date | Kind::Time) => true,
                // "Room 12" is no count, but "3 apples" has one.
                (Kind::Number, Kind::String) => {
                    *claim == candidate.span
                        || claim.start < candidate.span.start
                            && self.context.query.text()[claim.clone()].split_whitespace().count()
                                <= 2
                }
                (Kind::Number, Kind::Number) => candidate.values.contains(&other.value),
                (Kind::String | Kind::Choice, Kind::String | Kind::Choice) => {
                    *claim == candidate.span
                        && (kind == other_kind || kind == Kind::Choice && other.is_required)
                }
                _ => false,
            }
        };
        !self.claims.iter().enumerate().any(uses_candidate)
    }
}
