//! Decides whether a proposed call may be executed. Nothing that a back end says is trusted, and no
//! model is asked.
//!
//! `support` finds the evidence for each of the `arguments`, with one module for each kind of value.
//! `negation` and `intent` then decide whether the query asks for the call at all.

mod abbreviations;
mod arguments;
mod choices;
mod claims;
mod corrections;
mod deferral;
mod intent;
mod moments;
mod negation;
mod numbers;
mod replies;
mod resolution;
mod segments;
mod source;
mod strings;
mod support;
mod units;
mod verbs;

use std::collections::HashMap;
use std::ops::Range;

use self::arguments::Pruned;
use self::intent::CallSummary;
use self::segments::{Mood, Segment, split_segments};
use self::source::Source;
use self::support::Assessment;
use self::verbs::{Operation, is_past_form};
use super::backend::{Proposal, Request};
use super::{Blocked, Objection, Tool, ToolCall};
use crate::coercion::find_violations;
use crate::ground::{self, Evidence, GroundingError, Reason, Ungrounded};
use crate::{Json, ReadError};

pub(super) use self::replies::is_reply;

/// The factor on a call's confidence for each value without evidence, where the agent is not strict.
const UNGROUNDED_CONFIDENCE_FACTOR: f64 = 0.5;
/// With one of these words, a request may reuse the values of an earlier one.
const ANAPHORS: &str = "same again too also well instead it that them there another likewise";
const SCHEDULING_WORDS: &str =
    "date time when at due delay schedule scheduled start day until cron";

/// The agent's settings for the checks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rules {
    pub min_confidence: f64,
    pub is_strict: bool,
}

/// The user's answer to a question about missing arguments. It is the end of the query.
pub(super) struct Reply {
    /// Its byte offset in the query.
    pub start: usize,
    pub missing_paths: Vec<String>,
}

/// The conversation as the checks of one turn read it.
struct Context<'a> {
    request: &'a Request<'a>,
    query: Source<'a>,
    segments: Vec<Segment>,
    /// The results of the query's calls so far.
    results: Vec<Source<'a>>,
    errors: Vec<Source<'a>>,
    /// The earlier queries with their results, the latest first, and then the facts.
    history: Vec<Source<'a>>,
    /// By the name of each offered tool.
    operations: HashMap<&'a str, Operation>,
    reply: Option<&'a Reply>,
    today: Option<&'a str>,
    is_past_tense: bool,
    /// The query is a whole request that refers to no earlier one.
    is_self_contained: bool,
    /// The model's last words were a question, which the query may answer with a statement.
    follows_question: bool,
}

impl Rules {
    /// Checks the `proposals` of one turn, in order.
    pub fn check_turn(
        self,
        proposals: Vec<Proposal>,
        request: &Request<'_>,
        reply: Option<&Reply>,
    ) -> (Vec<ToolCall>, Vec<Blocked>) {
        let (mut calls, mut blocked) = (Vec::new(), Vec::new());
        if proposals.is_empty() {
            return (calls, blocked);
        }
        let errors = request.current.made().filter_map(|made| made.result.as_ref()?.as_ref().err());
        let errors: Vec<_> = errors.map(|error| Evidence::new(error, request.facts)).collect();
        let context = Context::new(request, &errors, reply);
        let assessments: Vec<_> = proposals
            .iter()
            .map(|proposal| {
                let call_count =
                    proposals.iter().filter(|other| other.name == proposal.name).count();
                context.assess(proposal, call_count > 1)
            })
            .collect();
        let mut passed_indices = Vec::<usize>::new();

        for (index, Proposal { name, arguments, probability }) in proposals.into_iter().enumerate()
        {
            // A server that gives no logprobs vouches for nothing. NaN would slip past a caller's `<`.
            let has_no_logprobs = probability.is_some_and(f64::is_nan);
            let confidence = if has_no_logprobs { 0.0 } else { probability.unwrap_or(1.0) };
            let mut call = ToolCall::new(name, arguments, confidence);
            let others =
                assessments.iter().enumerate().filter(|(other_index, _)| *other_index != index);
            let others = others.filter_map(|(_, assessment)| assessment.as_ref().ok());
            let other_spans: Vec<_> = others.flat_map(Assessment::list_spans).collect();
            let mut missing = Vec::new();
            let result = match &assessments[index] {
                Ok(assessment) => {
                    self.check_call(&mut call, &mut missing, assessment, &other_spans)
                }
                Err(objection) => Err(objection.clone()),
            };
            let is_restated = passed_indices.iter().any(|&earlier| {
                matches!((&assessments[index], &assessments[earlier]), (Ok(own), Ok(other)) if own.restates(other))
            });
            let is_repeated = is_restated
                || request.current.has_made(&call.name, &call.arguments)
                || calls.iter().any(|other: &ToolCall| other.is(&call.name, &call.arguments));
            let objection = match result {
                _ if is_repeated => Objection::Repeated,
                Err(objection) => objection,
                Ok(()) if call.confidence >= self.min_confidence => {
                    calls.push(call);
                    passed_indices.push(index);
                    continue;
                }
                Ok(()) if has_no_logprobs => Objection::NoConfidence,
                Ok(()) => Objection::LowConfidence(self.min_confidence),
            };
            blocked.push(Blocked { call, objection, missing });
        }
        (calls, blocked)
    }

    /// Gives `call` its checked arguments, and lists in `missing` the paths that the user must supply.
    /// `other_spans` are the bytes of the query that the turn's other calls use.
    fn check_call(
        self,
        call: &mut ToolCall,
        missing: &mut Vec<String>,
        assessment: &Assessment<'_>,
        other_spans: &[Range<usize>],
    ) -> Result<(), Objection> {
        let &Assessment { context, tool, operation, .. } = assessment;
        let query = context.query.evidence;
        call.needs_confirmation = tool.is_destructive();
        let resolved = assessment.tree.render();
        let negation =
            negation::find_negation(tool, &assessment.tree, query).map_err(invalidate)?;
        if let Some(span) = negation {
            return Err(Objection::Negated(query.text()[span].into()));
        }
        let spans = assessment.list_spans();
        // A required call is the application's decision, and a reply continues a checked request.
        if !context.request.is_required && context.reply.is_none() {
            let can_schedule = assessment.kinds.iter().any(|kind| kind.is_moment())
                || assessment.tree.leaves.iter().any(|leaf| {
                    leaf.has_key_word(SCHEDULING_WORDS) || leaf.has_key_word("in after")
                });
            let summary = CallSummary { operation, spans: &spans, other_spans, can_schedule };
            if let Some(reason) = context.find_unrequested(&summary) {
                return Err(Objection::Unrequested(reason));
            }
        }

        let Pruned { arguments, missing: ungrounded, omitted } = assessment.prune();
        let unsupported_paths: Vec<_> =
            ungrounded.iter().chain(&omitted).map(|value| value.path.clone()).collect();
        let mut violations =
            find_violations(tool.schema(), &resolved, query, &unsupported_paths, other_spans);
        violations.extend(assessment.list_violations(&violations));
        // The value that a reply replaces is still in the query.
        violations.retain(|violation| {
            context.reply.is_none_or(|reply| violation.span.start >= reply.start)
                && !context.is_for_other_tool(violation.span.start, operation)
                && !assessment.has_converted(violation)
        });
        call.arguments = arguments;
        call.omitted = omitted;
        call.ungrounded = ungrounded;
        let grounding =
            ground::check(tool.grammar(), &call.arguments.to_string(), context.request.sources());
        call.ungrounded.extend(grounding.map_err(invalidate)?.assumed_offsets);

        let is_year = |value: &&Ungrounded| value.reason == Reason::UnlicensedYear;
        let years: Vec<_> = call.ungrounded.iter().filter(is_year).cloned().collect();
        let mut paths: Vec<_> = violations.iter().map(|violation| violation.path.clone()).collect();
        let objection = if !violations.is_empty() {
            Objection::Violation(violations)
        } else if !years.is_empty() {
            Objection::UnlicensedYear(GroundingError(years))
        } else if let Err(error) = tool.grammar().validate(&call.arguments.to_string())
            && assessment
                .tree
                .leaves
                .iter()
                .all(|leaf| !leaf.is_required || leaf.value != Json::Null)
        {
            invalidate(error)
        } else if self.is_strict && !call.ungrounded.is_empty() {
            Objection::Ungrounded(GroundingError(call.ungrounded.clone()))
        } else {
            call.confidence *=
                UNGROUNDED_CONFIDENCE_FACTOR.powi(call.ungrounded.len().min(64) as i32);
            return tool.grammar().validate(&call.arguments.to_string()).map_err(invalidate);
        };
        paths.extend(call.ungrounded.iter().map(|value| value.path.clone()));
        for path in paths {
            if !missing.contains(&path) {
                missing.push(path);
            }
        }
        Err(objection)
    }
}

fn invalidate(error: ReadError) -> Objection {
    Objection::Invalid(error.to_string())
}

impl<'a> Context<'a> {
    fn new(request: &'a Request<'a>, errors: &'a [Evidence], reply: Option<&'a Reply>) -> Self {
        let query = Source::new(&request.current.query);
        let mut operations: HashMap<_, _> =
            request.offered().map(|tool| (tool.name(), Operation::new(tool))).collect();
        let tool_verbs =
            operations.values().filter_map(|operation| operation.unknown_verb.as_deref());
        let segments = split_segments(&query, &tool_verbs.collect::<Vec<_>>());
        for operation in operations.values_mut() {
            operation.has_own_segments = intent::has_own_segments(&query, &segments, operation);
        }
        let earlier = request.history.iter().rev();
        let earlier =
            earlier.flat_map(|exchange| [&exchange.query].into_iter().chain(exchange.results()));
        let last_step = request.history.last().and_then(|exchange| exchange.steps.last());
        let last_answer = last_step.and_then(|step| step.answer.as_deref());
        let is_request =
            |segment: &Segment| segment.mood == Mood::Request && segment.verb_index.is_some();
        let is_past_tense = segments.iter().any(|segment| {
            let tokens = &query.tokens[segment.token_range.clone()];
            let follows_subject =
                |pair: &[source::Token]| pair[0].is_in("i we") && is_past_form(&pair[1]);
            tokens.iter().any(|token| token.is_in("did was were last ago since"))
                || tokens.windows(2).any(follows_subject)
        });
        Context {
            request,
            results: request.current.results().map(Source::new).collect(),
            errors: errors.iter().map(Source::new).collect(),
            history: earlier.chain([request.stated]).map(Source::new).collect(),
            operations,
            reply,
            today: request
                .facts
                .iter()
                .find(|(key, _)| key.eq_ignore_ascii_case("date"))
                .and_then(|(_, date)| date.get(..10)),
            is_past_tense,
            is_self_contained: segments.iter().any(is_request)
                && !query.tokens.iter().any(|token| token.is_in(ANAPHORS)),
            follows_question: last_answer.is_some_and(|answer| answer.contains('?')),
            segments,
            query,
        }
    }

    fn assess(
        &'a self,
        proposal: &Proposal,
        is_one_of_several: bool,
    ) -> Result<Assessment<'a>, Objection> {
        let tool: Option<&Tool> = self.request.offered().find(|tool| tool.name() == proposal.name);
        let tool = tool.ok_or(Objection::Invalid("no such tool was offered".into()))?;
        if !matches!(proposal.arguments, Json::Object(_)) {
            tool.grammar().validate(&proposal.arguments.to_string()).map_err(invalidate)?;
        }
        Assessment::new(self, tool, &proposal.arguments, is_one_of_several).map_err(invalidate)
    }
}
