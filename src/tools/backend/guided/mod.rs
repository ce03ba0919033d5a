//! A turn through which Needle leads the model, so that it needs no training in tool calls.
//!
//! Left to itself, a small model calls something for every query, fills in every argument and never
//! stops. Here it writes only values. `relevance` picks the tools, `recall` the earlier queries that
//! the model sees, `arguments` keeps the values that the conversation supports, and a further call
//! must use evidence that no earlier one has.

mod arguments;
mod hints;
mod prompt;
mod recall;
mod relevance;

use super::{MAX_CALLS, Proposal, Proposed, Request};
use crate::decode::log_sum;
use crate::decode::sample::Sampler;
use crate::ground::Evidence;
use crate::tools::Tool;
use crate::tools::words::{keys, stems};
use crate::{Error, Json, Needle};
use arguments::Draft;
use hints::{Hints, scalars};
use relevance::{Query, UNDRAFTED, UNSUPPORTED, UNSUPPORTED_FURTHER};

/// The least log odds for a tool that the query has no word of. A wrong call is worse than none.
const UNNAMED_LEAD: f64 = 0.4;
/// Below these log odds of the model's going on, it is not asked for another call.
const LEAST_SEQUEL: f64 = 0.5;
/// Above these, a query of one clause may have another, and one of several the same values in another
/// arrangement.
const SURE_SEQUEL: f64 = 4.0;

struct Guide<'a> {
    needle: &'a mut Needle,
    request: &'a Request<'a>,
    sampler: Sampler,
    /// From the query alone, which is all that can ask for a further call.
    asked: Hints,
    query: Query<'a>,
}

/// The calls of one tool, and the log odds that it serves the query.
struct Calls<'a> {
    tool: &'a Tool,
    odds: f64,
    drafts: Vec<Draft>,
}

pub(super) fn propose(needle: &mut Needle, request: &Request<'_>) -> Result<Proposed, Error> {
    let sampler = Sampler::new(needle.temperature, needle.seed)?;
    let query = Query::new(request.current.query.text());
    let asked = Hints::of(&[&request.current.query]);
    let mut guide = Guide { needle, request, sampler, asked, query };

    let (mut chosen, mut none) = (Vec::new(), None);
    if request.current.steps.is_empty() {
        let (first, unserved) = guide.first()?;
        chosen.extend(first.map_or_else(|| guide.follow_up(), |it| Ok(Some(it)))?);
        none = Some(unserved);
    } else {
        chosen.extend(guide.retries()?);
    }
    guide.add_others(&mut chosen)?;
    guide.drop_strays(&mut chosen);

    let is_ready = Vec::from_iter(chosen.iter().map(|it| !waits(it, &chosen)));
    let any_ready = is_ready.contains(&true);
    let ready = chosen.into_iter().zip(is_ready).filter(|it| it.1 || !any_ready).map(|it| it.0);
    let mut ready = Vec::from_iter(ready);
    ready.sort_by_key(|calls| guide.query.place_of(calls.tool));
    let proposals = ready.into_iter().flat_map(|Calls { tool, odds, drafts }| {
        drafts.into_iter().map(move |draft| Proposal {
            name: tool.name().into(),
            probability: Some(chance(odds) * draft.probability),
            arguments: draft.arguments,
        })
    });
    Ok(Proposed { calls: proposals.collect(), none, ..Proposed::default() })
}

impl<'a> Guide<'a> {
    /// The calls of the tool that serves the query best, if one does, and the chance that none does.
    fn first(&mut self) -> Result<(Option<Calls<'a>>, f64), Error> {
        let ranked = self.query.ranked(self.needle.engine.decoder()?, self.request)?;
        let Some((&(tool, mut odds), others)) = ranked.split_first() else {
            return Ok((None, 1.0));
        };
        let is_required = self.request.is_required;
        let draft = (odds > 0.0 || is_required).then(|| self.opening(tool, false)).transpose()?;
        let is_named = odds > 0.0 && self.query.speaks_of(tool);
        odds += draft.as_ref().map_or(UNDRAFTED, |draft| UNSUPPORTED * draft.lacking);
        // Making no call is one of the rivals, with log odds of 0.
        let none = if is_required { f64::MIN } else { 0.0 };
        let against = log_sum(others.iter().map(|it| it.1 + UNDRAFTED).chain([none]));
        let none = (none - log_sum([odds, against].into_iter())).exp();
        let is_likely = odds > 0.0 && odds - against > UNNAMED_LEAD;
        // The check blocks a call whose values are guesses, and names them to the caller.
        let draft = draft.filter(|_| is_required || is_named || is_likely);
        let drafts = draft.map(|draft| self.series(tool, draft)).transpose()?;
        Ok((drafts.map(|drafts| Calls { tool, odds: odds - against, drafts }), none))
    }

    /// "And in Oslo?" is little but new values for the tool that was last called.
    fn follow_up(&mut self) -> Result<Option<Calls<'a>>, Error> {
        let last = self.request.history.last().and_then(|it| it.made().next_back());
        let Some(last) = last.map(|made| &made.call) else { return Ok(None) };
        let tool = self.request.offered().find(|tool| tool.name() == last.name);
        let Some(tool) = tool.filter(|_| self.query.is_short()) else { return Ok(None) };
        let draft = self.opening(tool, true)?;
        let is_follow_up = draft.lacking == 0.0
            && self.asked.is_new(tool, &draft.arguments, &[&last.arguments])
            && self.query.is_spent_by(tool, &draft.arguments);
        Ok(is_follow_up.then(|| Calls { tool, odds: 1.0, drafts: vec![draft] }))
    }

    /// Another try for each tool that has just failed, if its error leads to other values.
    fn retries(&mut self) -> Result<Vec<Calls<'a>>, Error> {
        let (current, mut retries) = (self.request.current, Vec::new());
        for tool in self.request.offered() {
            let mut latest = current.steps.last().into_iter().flat_map(|step| &step.calls);
            if latest.any(|it| it.call.name == tool.name() && matches!(it.result, Some(Err(_)))) {
                let draft = self.opening(tool, false)?;
                let tried = Vec::from_iter(current.made().map(|made| &made.call.arguments));
                // A value of an earlier query is no correction.
                if Hints::of_current(self.request).is_new(tool, &draft.arguments, &tried) {
                    retries.push(Calls { tool, odds: 0.0, drafts: vec![draft] });
                }
            }
        }
        Ok(retries)
    }

    /// Adds the tools that the query's other clauses ask for.
    fn add_others(&mut self, chosen: &mut Vec<Calls<'a>>) -> Result<(), Error> {
        let request = self.request;
        let made = || request.current.made().map(|made| &made.call);
        let called = request.offered().filter(|tool| made().any(|call| call.name == tool.name()));
        let mut taken = Vec::from_iter(called.chain(chosen.iter().map(|calls| calls.tool)));
        while !taken.is_empty() {
            let drafts = chosen.iter().flat_map(|it| &it.drafts).map(|it| &it.arguments);
            let values = Vec::from_iter(drafts.chain(made().map(|call| &call.arguments)));
            let Some((tool, odds)) = self.query.next(request, &taken, &values) else { break };
            taken.push(tool);
            let draft = self.opening(tool, false)?;
            let odds = odds + UNSUPPORTED_FURTHER * draft.lacking;
            if odds > 0.0 {
                chosen.push(Calls { tool, odds, drafts: self.series(tool, draft)? });
            }
        }
        Ok(())
    }

    /// A small model gives a tool every value in sight: an earlier query's, and those that are meant
    /// for another tool. Such a call goes, if the tool's other calls have all that it adds of its own.
    fn drop_strays(&self, chosen: &mut [Calls<'a>]) {
        let tools = Vec::from_iter(chosen.iter().map(|calls| calls.tool));
        for Calls { tool, drafts, .. } in chosen.iter_mut().filter(|it| it.drafts.len() > 1) {
            let part = Evidence::new(&self.query.part_for(tool, &tools), self.request.facts);
            let sources = [&part].into_iter().chain(self.request.current.results());
            let own = Hints::with_errors(sources, self.request);
            let any = Hints::with_errors(self.request.sources(), self.request);
            let is_mixed = |arguments: &Json| {
                scalars(arguments).iter().any(|it| any.supports(it) && !own.supports(it))
            };
            let all = Vec::from_iter(drafts.iter().map(|draft| draft.arguments.clone()));
            let pure = Vec::from_iter(all.iter().filter(|it| !is_mixed(it)));
            let adds = |arguments: &Json| !own.changes(arguments, &pure).0.is_empty();
            drafts.retain(|it| pure.is_empty() || !is_mixed(&it.arguments) || adds(&it.arguments));
        }
    }

    /// `first`, and each further call that the model wants and the query has new values for.
    fn series(&mut self, tool: &Tool, first: Draft) -> Result<Vec<Draft>, Error> {
        let (mut drafts, is_compound) = (vec![first], self.query.is_compound());
        while let Some(last) = drafts.last().filter(|_| drafts.len() <= MAX_CALLS) {
            let earlier = Vec::from_iter(drafts.iter().map(|draft| &draft.arguments));
            if last.sequel < if is_compound { LEAST_SEQUEL } else { SURE_SEQUEL } {
                break;
            }
            let next = match self.draft(tool, &earlier, last.recalled) {
                Err(Error::CutShort { .. }) => break,
                next => next?,
            };
            let is_rearranged = is_compound
                && last.sequel > SURE_SEQUEL
                && !earlier.contains(&&next.arguments)
                && self.asked.changes(&next.arguments, &earlier) == (Vec::new(), 0);
            if !is_rearranged && !self.asked.is_new(tool, &next.arguments, &earlier) {
                break;
            }
            drafts.push(next);
        }
        Ok(drafts)
    }
}

/// Whether an argument is what another of the chosen tools gives, as a `phone_number` is for one
/// that "finds a phone number", and the query has nothing of its own for it.
fn waits(calls: &Calls<'_>, chosen: &[Calls<'_>]) -> bool {
    let Json::Object(members) = &calls.drafts[0].arguments else { return false };
    let others = chosen.iter().filter(|other| other.tool.name() != calls.tool.name());
    others.into_iter().any(|other| {
        let gives = stems(&[other.tool.name(), other.tool.description()].join(" "));
        let takes = stems(&keys(other.tool).join(" "));
        let Json::Object(theirs) = &other.drafts[0].arguments else { return false };
        members.iter().any(|(key, value)| {
            let key = stems(key);
            let is_wanting =
                calls.drafts[0].lacking > 0.0 || theirs.iter().any(|it| it.1 == *value);
            is_wanting && !key.is_disjoint(&gives) && key.is_disjoint(&takes)
        })
    })
}

fn chance(odds: f64) -> f64 {
    1.0 / (1.0 + (-odds).exp())
}
