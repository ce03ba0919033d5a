//! Completes a call that lacked an argument, from the user's reply.
//!
//! The reply is appended to the query that it answers, so the model and the checks read both as one
//! request. Values that had evidence stay unless the reply gives others.

use super::backend::{Proposal, Request};
use super::check::{Reply, is_reply};
use super::conversation::Exchange;
use super::{Agent, Blocked, Choice, Objection, Turn};
use crate::ground::Evidence;
use crate::internal::push_key;
use crate::words::spaced;
use crate::{Error, Json};

impl<S> Agent<S> {
    /// The turn that `reply` gives, if it supplies a missing value of the first incomplete call.
    pub(super) fn complete_with_reply(&mut self, reply: &str) -> Result<Option<Turn>, Error> {
        let (facts, stated) = (&self.facts.0, &self.facts.1);
        let catalogue = &self.toolbox.tools;
        let Some((incomplete, other_incomplete)) = self.incomplete.split_first() else {
            return Ok(None);
        };
        let tool_index = self.toolbox.index_of(&incomplete.call.name);
        let tool_index = tool_index.filter(|_| match &self.choice {
            Choice::Auto | Choice::Required => true,
            Choice::None => false,
            Choice::Tool(name) => *name == incomplete.call.name,
        });
        let (Some(tool_index), Some((exchange, history))) =
            (tool_index, self.exchanges.make_contiguous().split_last_mut())
        else {
            return Ok(None);
        };
        if !is_reply(&Evidence::new(reply, facts), &catalogue[tool_index], catalogue) {
            return Ok(None);
        }

        let start = exchange.query.text().len() + 1;
        let query = Evidence::from_request(&format!("{}\n{reply}", exchange.query.text()), facts);
        let mut merged = Exchange { query, steps: Vec::new() };
        let request = Request {
            facts,
            stated,
            history,
            current: &merged,
            catalogue,
            offered: &[tool_index],
            is_required: !self.backend.is_server(),
        };
        let mut proposed = match self.backend.propose_within_context(request) {
            // The reply may still fit as a query of its own.
            Err(error) if error.is_too_long() => return Ok(None),
            proposed => proposed?,
        };
        // A server may also repeat the query's other calls of the tool.
        let count_agreements = |proposal: &Proposal| {
            let Json::Object(members) = &incomplete.call.arguments else { return 0 };
            members.iter().filter(|(key, value)| proposal.arguments.get(key) == Some(value)).count()
        };
        let proposals =
            proposed.calls.drain(..).filter(|proposal| proposal.name == incomplete.call.name);
        let proposal = proposals.rev().max_by_key(count_agreements);
        let Some(proposal) = proposal else { return Ok(None) };
        let arguments = merge_arguments(incomplete, proposal.arguments, reply);

        // The checks also need the calls and results that the query has had.
        merged.steps = std::mem::take(&mut exchange.steps);
        let request = Request {
            facts,
            stated,
            history,
            current: &merged,
            catalogue,
            offered: &[tool_index],
            is_required: true,
        };
        let answer = Reply { start, missing_paths: incomplete.missing.clone() };
        let (calls, mut blocked) = self.rules.check_turn(
            vec![Proposal { arguments, ..proposal }],
            &request,
            Some(&answer),
        );
        let is_unanswered = |still_blocked: &Blocked| {
            !matches!(still_blocked.objection, Objection::Violation(_))
                && incomplete.missing.iter().all(|path| still_blocked.missing.contains(path))
        };
        if blocked.iter().any(is_unanswered) {
            exchange.steps = merged.steps;
            return Ok(None);
        }
        *exchange = merged;
        blocked.extend_from_slice(other_incomplete);
        self.step_count = 0;
        Ok(Some(self.record_turn(calls, blocked, proposed)))
    }
}

/// The members of the `incomplete` call, with the `proposed` ones that were missing or that `reply` states.
fn merge_arguments(incomplete: &Blocked, proposed: Json, reply: &str) -> Json {
    let (Json::Object(mut members), Json::Object(proposed)) =
        (incomplete.call.arguments.clone(), proposed)
    else {
        return incomplete.call.arguments.clone();
    };
    let is_missing = |key: &str| {
        let mut path = String::new();
        push_key(&mut path, key);
        incomplete.missing.iter().any(|missing| {
            missing
                .strip_prefix(&path)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        })
    };
    let reply = format!(" {} ", spaced(reply).to_lowercase());
    for (key, value) in &proposed {
        let text = value.to_string().trim_matches('"').to_lowercase();
        let is_answer = proposed.iter().any(|(other_key, other)| {
            is_missing(other_key)
                && other.to_string().trim_matches('"').to_lowercase().contains(&text)
        });
        if is_missing(key) || reply.contains(&format!(" {} ", spaced(&text))) && !is_answer {
            match members.iter_mut().find(|(known, _)| known == key) {
                Some((_, known)) => *known = value.clone(),
                None => members.push((key.clone(), value.clone())),
            }
        }
    }
    Json::Object(members)
}
