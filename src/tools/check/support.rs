//! Decides for each argument of a call whether the user gave its value.
//!
//! Each kind of argument has a function that lists the [`Candidate`] values of a text. A value is
//! supported if it is a candidate that no other argument uses.

use std::collections::HashMap;
use std::ops::Range;

use super::Context;
use super::arguments::{Argument, ArgumentTree, State};
use super::choices::{is_polar, is_switch};
use super::moments::get_moment_kind;
use super::negation::may_be_negated;
use super::source::Source;
use super::verbs::Operation;
use crate::extract::description::{choices, has_type};
use crate::ground::{self, MentionKind, Reason};
use crate::tools::Tool;
use crate::{Json, ReadError};

const ORIGIN_WORDS: &str = "from source src origin";
const TARGET_WORDS: &str = "to destination dest target";

/// A value that a text gives for an argument.
pub(super) struct Candidate {
    /// Its encodings, the preferred one first.
    pub values: Vec<Json>,
    pub span: Range<usize>,
    /// It is certain enough to replace a value that has no support.
    pub is_decisive: bool,
}

/// The bytes of the query that state a value, and that value.
pub(super) type StatedValue = (Range<usize>, Json);

/// What the search for one argument's candidates depends on.
pub(super) struct Lookup<'a> {
    pub tool: &'a Tool,
    pub operation: &'a Operation,
    /// The call's other arguments.
    pub siblings: Vec<&'a Argument<'a>>,
    /// The `date` fact, as `2026-03-01`.
    pub today: Option<&'a str>,
    pub is_past_tense: bool,
    /// The offset in the text of the user's reply, if the search is for a value that was missing.
    pub reply_start: Option<usize>,
}

impl Lookup<'_> {
    pub fn is_in_reply(&self, span: &Range<usize>) -> bool {
        self.reply_start.is_some_and(|start| span.start >= start)
    }
}

/// In the order in which arguments claim their parts of the query.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Date,
    Time,
    DateTime,
    String,
    Choice,
    Number,
    /// A boolean, or a choice such as `on` that goes with the nearest other argument.
    Polar,
}

impl Kind {
    fn of(argument: &Argument<'_>) -> Kind {
        let is_listed = !choices(&argument.schemas).is_empty();
        let has_type = |name| argument.value == Json::Null && has_type(&argument.schemas, name);
        match (&argument.value, get_moment_kind(argument).filter(|_| !is_listed)) {
            (_, Some(MentionKind::Date)) => Kind::Date,
            (_, Some(MentionKind::Time)) => Kind::Time,
            (_, Some(_)) => Kind::DateTime,
            (Json::Number(_), _) => Kind::Number,
            _ if has_type("integer") || has_type("number") => Kind::Number,
            _ if has_type("boolean") => Kind::Polar,
            (Json::Bool(_), _) => Kind::Polar,
            _ if is_listed && is_polar(argument) => Kind::Polar,
            _ if is_listed => Kind::Choice,
            _ => Kind::String,
        }
    }

    pub fn is_moment(self) -> bool {
        self <= Kind::DateTime
    }
}

/// The arguments of one call while their support is decided.
pub(super) struct Assessment<'a> {
    pub context: &'a Context<'a>,
    pub tool: &'a Tool,
    pub operation: &'a Operation,
    pub tree: ArgumentTree<'a>,
    /// These three are by the index of a leaf of `tree`.
    pub kinds: Vec<Kind>,
    pub query_candidates: Vec<Vec<Candidate>>,
    /// The bytes of the query that the leaf's value comes from.
    pub claims: Vec<Option<Range<usize>>>,
    /// The leaves whose value the query states but that cannot take it, each with the stated value if
    /// that is known.
    pub unresolved: Vec<(usize, Option<StatedValue>)>,
}

impl<'a> Assessment<'a> {
    pub fn new(
        context: &'a Context<'a>,
        tool: &'a Tool,
        arguments: &Json,
        is_one_of_several: bool,
    ) -> Result<Self, ReadError> {
        let tree = ArgumentTree::new(tool.schema(), arguments);
        let mut assessment = Assessment {
            context,
            tool,
            operation: &context.operations[tool.name()],
            kinds: tree.leaves.iter().map(Kind::of).collect(),
            query_candidates: Vec::new(),
            claims: vec![None; tree.leaves.len()],
            unresolved: Vec::new(),
            tree,
        };
        let json = arguments.to_string();
        assessment.claim_from_query(&json, is_one_of_several)?;
        assessment.retract_corrected();
        assessment.support_from(&context.results, &json)?;
        assessment.resolve_periods();
        assessment.resolve_unsupported();
        if !assessment.operation.is_action {
            // An error may name the right value for a lookup, but it does not authorize an action.
            assessment.support_from(&context.errors, &json)?;
        }
        assessment.support_from(&context.history, &json)?;
        assessment.support_from_settings();
        assessment.find_unresolved_moments();
        Ok(assessment)
    }

    pub fn list_unsupported(&self) -> Vec<usize> {
        let mut indices: Vec<_> = (0..self.kinds.len()).collect();
        indices.retain(|&index| matches!(self.tree.leaves[index].state, State::Unsupported(_)));
        indices.sort_by_key(|&index| self.kinds[index]);
        indices
    }

    /// The candidates in `source` for the leaf at `index`.
    fn find_candidates(
        &self,
        index: usize,
        source: &Source<'_>,
        located: &HashMap<String, Range<usize>>,
    ) -> Vec<Candidate> {
        let (argument, context) = (&self.tree.leaves[index], self.context);
        let siblings = self
            .tree
            .leaves
            .iter()
            .filter(|other| !other.is_in_list && other.path != argument.path);
        let reply = context.reply.filter(|reply| {
            std::ptr::eq(source, &context.query) && reply.missing_paths.contains(&argument.path)
        });
        let lookup = Lookup {
            tool: self.tool,
            operation: self.operation,
            siblings: siblings.collect(),
            today: context.today,
            is_past_tense: context.is_past_tense,
            reply_start: reply.map(|reply| reply.start),
        };
        let located = located.get(&argument.path);
        let is_string = matches!(argument.value, Json::String(_));
        let mut candidates = match self.kinds[index] {
            Kind::Date => lookup.find_moments(argument, MentionKind::Date, source, located),
            Kind::Time => lookup.find_moments(argument, MentionKind::Time, source, located),
            Kind::DateTime => lookup.find_moments(argument, MentionKind::DateTime, source, located),
            Kind::String => lookup.find_strings(argument, source, located),
            Kind::Number => lookup.find_numbers(argument, source),
            Kind::Polar if !is_string => lookup.find_booleans(argument, source),
            Kind::Choice | Kind::Polar => lookup.find_choices(argument, source),
        };
        if let Some(reply) = reply {
            candidates.retain(|candidate| candidate.span.end > reply.start);
        }
        // "To savings" is not the account to take from.
        let directions =
            [(ORIGIN_WORDS, TARGET_WORDS, "to into"), (TARGET_WORDS, ORIGIN_WORDS, "from")];
        for (own_words, opposite_words, opposite_prepositions) in directions {
            if std::ptr::eq(source, &context.query)
                && argument.has_key_word(own_words)
                && lookup.siblings.iter().any(|sibling| sibling.has_key_word(opposite_words))
            {
                candidates.retain(|candidate| {
                    !source
                        .get_token_before(&candidate.span)
                        .is_some_and(|token| token.is_in(opposite_prepositions))
                });
            }
        }
        candidates
    }

    /// `is_one_of_several` says that the turn has other calls of the same tool.
    fn claim_from_query(&mut self, json: &str, is_one_of_several: bool) -> Result<(), ReadError> {
        let query = &self.context.query;
        let grounding = ground::check(self.tool.grammar(), json, [query.evidence])?;
        let located = index_spans(grounding.spans);
        let reasons: HashMap<_, _> =
            grounding.ungrounded.into_iter().map(|value| (value.path, value.reason)).collect();
        self.query_candidates.resize_with(self.kinds.len(), Vec::new);
        for index in self.list_unsupported() {
            let mut candidates = self.find_candidates(index, query, &located);
            let is_text = matches!(self.kinds[index], Kind::String | Kind::Choice);
            if self.kinds[index] == Kind::Number || is_text && self.operation.is_action {
                candidates.retain(|candidate| {
                    !self.context.is_for_other_tool(candidate.span.start, self.operation)
                });
            }
            let has_text_claim = self
                .claims
                .iter()
                .zip(&self.kinds)
                .any(|(claim, &kind)| claim.is_some() && kind == Kind::String);
            let is_only_number = self.kinds[index] == Kind::Number
                && self.kinds.iter().filter(|&&kind| kind == Kind::Number).count() == 1;
            if is_only_number && is_one_of_several && self.operation.is_action {
                // "Send Al 20 and Bo 30" has an amount in each clause, and "some money to Bo" has none.
                let mut clauses =
                    self.list_spans().into_iter().map(|span| query.get_clause(span.start));
                if clauses.any(|clause| {
                    query.tokens[clause].iter().any(|token| token.is_in("some something"))
                }) {
                    candidates.clear();
                }
                self.narrow_to_own_clauses(&mut candidates);
            } else if is_one_of_several
                && self.operation.is_action
                && has_text_claim
                && self.kinds[index] != Kind::String
            {
                // "Sell 10 HALX and buy 35 ZENQ" has a side and a count for each symbol.
                self.narrow_to_own_clauses(&mut candidates);
            } else if self.kinds[index] == Kind::Polar {
                // "Turn the hall light on and the porch light off" has a state in each clause.
                self.narrow_to_own_clauses(&mut candidates);
            }
            let argument = &self.tree.leaves[index];
            let mut matches =
                candidates.iter().filter(|candidate| candidate.values.contains(&argument.value));
            self.claims[index] = matches
                .find(|candidate| self.is_available(index, candidate))
                .map(|candidate| candidate.span.clone());
            self.query_candidates[index] = candidates;
            let argument = &mut self.tree.leaves[index];
            let reason = *reasons.get(&argument.path).unwrap_or(&Reason::Absent);
            argument.state = match self.claims[index] {
                Some(_) => State::Supported,
                None if reason == Reason::Negated && may_be_negated(self.tool, argument) => {
                    State::Supported
                }
                None => State::Unsupported(reason),
            };
        }
        Ok(())
    }

    /// Supports the remaining values by `sources` other than the query.
    fn support_from(&mut self, sources: &[Source<'_>], json: &str) -> Result<(), ReadError> {
        for source in sources {
            let mut indices = self.list_unsupported();
            indices.retain(|&index| {
                self.tree.leaves[index].value != Json::Null && !self.is_stale(index)
            });
            if indices.is_empty() {
                break;
            }
            let located =
                index_spans(ground::check(self.tool.grammar(), json, [source.evidence])?.spans);
            for index in indices {
                let candidates = self.find_candidates(index, source, &located);
                let argument = &mut self.tree.leaves[index];
                if candidates.iter().any(|candidate| candidate.values.contains(&argument.value)) {
                    argument.state = State::Supported;
                }
            }
        }
        Ok(())
    }

    /// Whether the leaf at `index` repeats another argument of the call, or is the amount of an earlier
    /// call that a new request does not refer to: "Send some money to Priya" after "Send Ada 50".
    fn is_stale(&self, index: usize) -> bool {
        let (argument, context) = (&self.tree.leaves[index], self.context);
        let is_copy = self.kinds[index] != Kind::Polar
            && !argument.is_in_list
            && self
                .tree
                .leaves
                .iter()
                .zip(&self.claims)
                .any(|(other, claim)| claim.is_some() && other.value == argument.value);
        let is_amount = self.kinds[index] == Kind::Number && !argument.is_identifier();
        let earlier_calls = context.request.history.iter().flat_map(|exchange| exchange.made());
        let is_reused = || {
            let mut own_calls = earlier_calls.filter(|made| made.call.name == self.tool.name());
            own_calls.any(|made| made.call.arguments.get(&argument.path) == Some(&argument.value))
        };
        is_copy || is_amount && context.is_self_contained && is_reused()
    }

    /// Supports the values that the application has set or that the rest of the call entails.
    fn support_from_settings(&mut self) {
        let has_optional_value = self
            .tree
            .leaves
            .iter()
            .zip(&self.claims)
            .any(|(leaf, claim)| !leaf.is_required && claim.is_some());
        for index in self.list_unsupported() {
            let has_candidates = !self.query_candidates[index].is_empty();
            let argument = &mut self.tree.leaves[index];
            let value = &argument.value;
            let is_only_choice = matches!(&choices(&argument.schemas)[..], [(only, _)] if *only == value)
                && argument
                    .schemas
                    .iter()
                    .all(|schema| schema.get("anyOf").or(schema.get("oneOf")).is_none());
            let is_default = argument.get_keyword("default") == Some(value) && !has_candidates;
            // "Dim the hall to 30" leaves the light on.
            let is_implied_on = *value == Json::Bool(true)
                && is_switch(argument)
                && !has_candidates
                && has_optional_value;
            let is_fact = self
                .context
                .request
                .facts
                .iter()
                .any(|(key, fact)| !key.eq_ignore_ascii_case("date") && *value == fact.into());
            if is_fact || argument.is_required && (is_only_choice || is_default || is_implied_on) {
                argument.state = State::Supported;
            }
        }
    }
}

fn index_spans(spans: Vec<ground::Located>) -> HashMap<String, Range<usize>> {
    let stated = spans.into_iter().filter(|located| !located.span.is_empty());
    stated.map(|located| (located.path, located.span)).collect()
}
