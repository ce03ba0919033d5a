//! Replaces an unsupported value with the one that the query gives, where it gives exactly one.
//!
//! So "tomorrow" gets its date and "an hour and a half" its minutes, whatever the model computed.

use std::ops::Range;

use super::arguments::{Pruned, State};
use super::moments::END_WORDS;
use super::source::{is_function_word, spans_overlap, tokenize};
use super::support::{Assessment, Candidate, Kind};
use crate::ground::{self, MentionKind, Ungrounded};
use crate::{Json, Violation};

impl Assessment<'_> {
    /// Gives the leaf at `index` the first encoding of its candidate that the schema allows.
    pub(super) fn adopt_candidate(&mut self, index: usize, candidate_index: usize) {
        let Candidate { values, span, .. } = &self.query_candidates[index][candidate_index];
        let previous = self.tree.leaves[index].value.clone();
        // An encoding of the same length as the model's follows a format that only a description states.
        let mut values: Vec<_> = values.iter().collect();
        if self.kinds[index] == Kind::Time {
            values.sort_by_key(|value| value.to_string().len() != previous.to_string().len());
        }
        for &value in &values {
            self.tree.leaves[index].value = value.clone();
            if self.tool.allows(&self.tree.render()) {
                self.tree.leaves[index].state = State::Supported;
                self.claims[index] = Some(span.clone());
                return;
            }
        }
        self.tree.leaves[index].value = previous;
        self.unresolved.push((index, Some((span.clone(), values[0].clone()))));
    }

    /// Assigns "from Friday to Sunday" to a start and an end, if either lacks support.
    pub(super) fn resolve_periods(&mut self) {
        for kind in [Kind::Date, Kind::Time, Kind::DateTime] {
            let indices: Vec<_> =
                (0..self.kinds.len()).filter(|&index| self.kinds[index] == kind).collect();
            let &[mut start, mut end] = &indices[..] else { continue };
            let is_end = |index: usize| self.tree.leaves[index].has_key_word(END_WORDS);
            if is_end(start) == is_end(end) {
                continue;
            } else if is_end(start) {
                (start, end) = (end, start);
            }
            let [start_text, end_text] =
                [start, end].map(|index| self.tree.leaves[index].value.to_string());
            let is_reversed = kind == Kind::Date && start_text > end_text;
            if self.claims[start].is_some() && self.claims[end].is_some() && !is_reversed {
                continue;
            }
            let list_decisive = |index: usize| {
                let candidates = &self.query_candidates[index];
                let mut decisive: Vec<_> = (0..candidates.len())
                    .filter(|&position| candidates[position].is_decisive)
                    .collect();
                // A time range may pass midnight, so times keep the order of the text.
                if kind != Kind::Time {
                    decisive.sort_by_key(|&position| candidates[position].values[0].to_string());
                }
                decisive
            };
            if let (&[first, _], &[_, second]) =
                (&list_decisive(start)[..], &list_decisive(end)[..])
            {
                self.adopt_candidate(start, first);
                self.adopt_candidate(end, second);
            }
        }
    }

    /// Whether the query seems to state the value that the model got wrong for the leaf at `index`.
    fn is_misread(&self, index: usize) -> bool {
        let (argument, query) = (&self.tree.leaves[index], &self.context.query);
        let is_unused = |span: &Range<usize>| {
            !self.claims.iter().flatten().any(|claim| spans_overlap(claim, span))
        };
        match (&argument.value, self.kinds[index]) {
            (Json::Null, _) | (_, Kind::Polar) => false,
            (Json::String(text), Kind::String) => tokenize(text).iter().any(|word| {
                !is_function_word(&word.text)
                    && !self.operation.has_stem(&word.stem)
                    && query
                        .tokens
                        .iter()
                        .any(|token| token.stem == word.stem && is_unused(&token.span))
            }),
            _ => self.query_candidates[index].iter().any(|candidate| is_unused(&candidate.span)),
        }
    }

    pub(super) fn resolve_unsupported(&mut self) {
        let unsupported = self.list_unsupported();
        // Without its filter or its amount, an action would do more than the user asked.
        if self.operation.is_action && !self.operation.is_recording {
            let misread: Vec<_> =
                unsupported.iter().filter(|&&index| self.is_misread(index)).collect();
            self.unresolved.extend(misread.into_iter().map(|&index| (index, None)));
        }
        for &index in &unsupported {
            let (argument, kind) = (&self.tree.leaves[index], self.kinds[index]);
            // The model is right to leave an optional argument out, unless that drops a date.
            let is_left_out = argument.value == Json::Null && !argument.is_required;
            let is_guess = !argument.is_required && matches!(kind, Kind::Choice | Kind::Polar);
            if argument.is_in_list && !kind.is_moment()
                || is_left_out && !kind.is_moment()
                || is_guess
            {
                continue;
            }
            let mut candidates = std::mem::take(&mut self.query_candidates[index]);
            let is_in_text = |candidate: &Candidate| {
                let claims =
                    self.claims.iter().zip(&self.kinds).filter(|(_, kind)| **kind == Kind::String);
                claims
                    .filter_map(|(claim, _)| claim.as_ref())
                    .any(|claim| spans_overlap(claim, &candidate.span))
            };
            candidates.retain(|candidate| {
                candidate.is_decisive
                    && self.is_available(index, candidate)
                    && !(is_left_out && is_in_text(candidate))
                    && !self.context.is_for_other_tool(candidate.span.start, self.operation)
                    && !self.claims.iter().zip(&self.kinds).any(|(claim, other_kind)| {
                        *other_kind == kind && claim.as_ref() == Some(&candidate.span)
                    })
            });
            self.narrow_to_own_clauses(&mut candidates);
            // Where two arguments could take the one candidate, nothing says which does.
            let is_contested = unsupported.iter().any(|&other_index| {
                let other = &self.tree.leaves[other_index];
                let is_rival = other.is_required >= argument.is_required
                    && matches!(other.state, State::Unsupported(_))
                    && !(kind.is_moment() && other.has_key_word(END_WORDS));
                is_rival
                    && self.query_candidates[other_index].iter().any(|rival| {
                        rival.is_decisive
                            && candidates.first().is_some_and(|first| {
                                first.span == rival.span && self.kinds[other_index] == kind
                            })
                    })
            });
            let is_unique = candidates.first().is_some_and(|first| {
                candidates.iter().all(|candidate| candidate.values == first.values)
            });
            self.query_candidates[index] = candidates;
            if is_unique && !is_contested {
                self.adopt_candidate(index, 0);
            }
        }
    }

    /// An optional date is not omitted while the query has a date that no argument uses.
    pub(super) fn find_unresolved_moments(&mut self) {
        let query = &self.context.query;
        let is_unused = |span: &Range<usize>| {
            !self.claims.iter().flatten().any(|claim| spans_overlap(claim, span))
                && !query.evidence.is_negated(span.start)
                && !query.is_quoted(span.start)
                && !self.context.is_for_other_tool(span.start, self.operation)
        };
        let is_date = |mention: &&ground::Mention| {
            matches!(mention.kind, MentionKind::Date | MentionKind::MonthDay)
                && matches!(
                    mention.standing,
                    ground::Standing::Stated | ground::Standing::Ambiguous
                )
        };
        let dates = query.evidence.mentions().iter().filter(is_date).map(|mention| &mention.span);
        // Without the `date` fact these words are no mentions.
        let relative_days = query.tokens.iter().filter(|token| {
            token.is_in("tomorrow yesterday") || token.is_in(super::deferral::WEEKDAYS)
        });
        let has_unused_date = dates.chain(relative_days.map(|token| &token.span)).any(is_unused);
        let mut date_indices = (0..self.kinds.len())
            .filter(|&index| matches!(self.kinds[index], Kind::Date | Kind::DateTime));
        if has_unused_date
            && date_indices.clone().all(|index| self.tree.leaves[index].state != State::Supported)
        {
            let index = date_indices.find(|&index| self.tree.leaves[index].state != State::Exempt);
            self.unresolved.extend(index.map(|index| (index, None)));
        }
    }

    /// The arguments without their unsupported optional values. One that the query states but that
    /// is unresolved counts as missing.
    pub(super) fn prune(&self) -> Pruned {
        let mut pruned = self.tree.prune();
        for (index, _) in &self.unresolved {
            let leaf = &self.tree.leaves[*index];
            if let State::Unsupported(reason) = leaf.state
                && pruned.missing.iter().all(|value| value.path != leaf.path)
            {
                pruned.omitted.retain(|value| value.path != leaf.path);
                pruned.missing.push(Ungrounded { path: leaf.path.clone(), reason });
            }
        }
        pruned
    }

    /// Whether the argument of `violation` takes the stated value after a conversion, as an integer of
    /// meters takes "1.5 km".
    pub(super) fn has_converted(&self, violation: &Violation) -> bool {
        self.tree.leaves.iter().zip(&self.claims).any(|(leaf, claim)| {
            leaf.path == violation.path
                && matches!(leaf.value, Json::Number(_))
                && claim.as_ref().is_some_and(|claim| spans_overlap(claim, &violation.span))
                && self.tool.allows(&self.tree.render())
        })
    }

    /// The values that the schema forbids once they are converted, as "2 hours" is above 60 minutes.
    /// Paths that have a `known` violation are skipped.
    pub(super) fn list_violations(&self, known: &[Violation]) -> Vec<Violation> {
        let violations = self.unresolved.iter().filter_map(|(index, stated)| {
            let ((span, value), leaf) = (stated.as_ref()?, &self.tree.leaves[*index]);
            let constraint = crate::coercion::describe_broken_constraint(
                self.tool.schema(),
                leaf.schemas.first()?,
                value,
            )?;
            let stated = self.context.query.text()[span.clone()].into();
            Some(Violation { path: leaf.path.clone(), stated, span: span.clone(), constraint })
        });
        violations
            .filter(|violation| known.iter().all(|other| other.path != violation.path))
            .collect()
    }
}
