//! [`Agent`]: its settings, and one turn of the model's.

use std::collections::VecDeque;
use std::fmt;

use super::backend::{Backend, Proposed, Request};
use super::check::Rules;
use super::conversation::{Exchange, Made, Step};
use super::run::Approver;
use super::{Blocked, Bm25, IntoOutput, Output, Retriever, ToolCall, ToolError, Toolbox, Turn};
use crate::ground::Evidence;
use crate::{CallFormat, Error, Facts, Needle};

/// Whether the model must call a tool, and which.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Choice {
    /// It calls those that serve the query, if any do.
    #[default]
    Auto,
    /// Its first turn after a query has at least one call.
    Required,
    /// It calls none.
    None,
    /// As `Required`, and only the tool of this name can be called.
    Tool(String),
}

/// A conversation with a model that has tools.
///
/// [`complete`](Self::complete) gives the calls for a query, and [`run`](Self::run) executes them
/// too. No call is handed out twice for one query.
pub struct Agent<S = ()> {
    pub(super) backend: Backend,
    pub(super) toolbox: Toolbox<S>,
    /// The latest is last.
    pub(super) exchanges: VecDeque<Exchange>,
    retriever: Box<dyn Retriever>,
    is_indexed: bool,
    /// With their text as a source.
    pub(super) facts: (Facts, Evidence),
    pub(super) choice: Choice,
    pub(super) rules: Rules,
    max_tools: usize,
    max_steps: usize,
    max_history: usize,
    /// The model's turns since the user last wrote.
    pub(super) step_count: usize,
    /// The latest query's blocked calls that have missing arguments.
    pub(super) incomplete: Vec<Blocked>,
    /// The calls of a run from the first one that needs confirmation, in order.
    pub(super) waiting: VecDeque<ToolCall>,
    pub(super) approver: Option<Approver>,
}

impl<S> Agent<S> {
    /// Gives tools to a model. The facts, the least confidence, the limit on a turn's tokens and the
    /// sampling are those of `needle`.
    ///
    /// # Errors
    ///
    /// If two tools have one name.
    pub fn new(needle: Needle, toolbox: Toolbox<S>) -> Result<Agent<S>, Error> {
        Ok(Agent {
            toolbox: sound(toolbox)?,
            exchanges: VecDeque::new(),
            retriever: Box::new(Bm25::default()),
            is_indexed: false,
            facts: with_evidence(needle.facts.clone()),
            choice: Choice::Auto,
            rules: Rules { min_confidence: needle.min_confidence, is_strict: true },
            max_tools: 5,
            max_steps: 8,
            max_history: 8,
            step_count: 0,
            incomplete: Vec::new(),
            waiting: VecDeque::new(),
            approver: None,
            backend: Backend::new(needle),
        })
    }

    /// Lets the model write its turns in the format that it was trained on, under that format's
    /// masks. By default Needle leads it through each call, which needs no such training.
    #[must_use]
    pub fn format(mut self, format: CallFormat) -> Self {
        self.backend.set_format(format);
        self
    }

    /// Sets the most tokens of reasoning in a turn, where the [`format`](Self::format) has any. The
    /// default is half of the turn's.
    #[must_use]
    pub fn max_reasoning(mut self, tokens: usize) -> Self {
        self.backend.max_reasoning = Some(tokens);
        self
    }

    /// Blocks each call whose confidence is below `least`.
    #[must_use]
    pub fn min_confidence(mut self, least: f64) -> Self {
        self.rules.min_confidence = least;
        self
    }

    /// Sets whether a call is blocked if a required value has no evidence. The default is true. With
    /// false the call is executed, and each such value is listed and halves its confidence.
    #[must_use]
    pub fn strict(mut self, is_strict: bool) -> Self {
        self.rules.is_strict = is_strict;
        self
    }

    /// Sets what picks a query's tools where there are more than [`max_tools`](Self::max_tools).
    /// The default is [`Bm25`].
    #[must_use]
    pub fn retriever(mut self, retriever: impl Retriever + 'static) -> Self {
        (self.retriever, self.is_indexed) = (Box::new(retriever), false);
        self
    }

    /// Sets how many tools a query is offered, from 1 up. The default is 5.
    #[must_use]
    pub fn max_tools(mut self, tools: usize) -> Self {
        self.max_tools = tools.max(1);
        self
    }

    /// Sets how many turns the model has for one query, from 1 up. The default is 8.
    #[must_use]
    pub fn max_steps(mut self, steps: usize) -> Self {
        self.max_steps = steps.max(1);
        self
    }

    /// Sets how many earlier queries are remembered, with their calls and results. The default is
    /// 8. The oldest also go when the model's context is full.
    #[must_use]
    pub fn max_history(mut self, queries: usize) -> Self {
        self.max_history = queries;
        self
    }

    /// Sets whether the model must call a tool, from now on.
    pub fn set_choice(&mut self, choice: Choice) -> &mut Self {
        self.choice = choice;
        self
    }

    /// Replaces the facts, as when the date has changed.
    pub fn set_facts(&mut self, facts: Facts) -> &mut Self {
        self.facts = with_evidence(facts);
        self
    }

    /// Replaces the tools and their state, and gives the old state back. The conversation stays.
    ///
    /// # Errors
    ///
    /// If two tools have one name.
    pub fn set_toolbox(&mut self, toolbox: Toolbox<S>) -> Result<S, Error> {
        let old = std::mem::replace(&mut self.toolbox, sound(toolbox)?);
        self.is_indexed = false;
        // They were checked against the old tools.
        self.incomplete.clear();
        self.waiting.clear();
        self.backend.forget_tools();
        Ok(old.state)
    }

    /// The toolbox's state.
    pub fn state(&self) -> &S {
        &self.toolbox.state
    }

    /// The toolbox's state, to change.
    pub fn state_mut(&mut self) -> &mut S {
        &mut self.toolbox.state
    }

    /// Forgets the conversation. The tools, their state and the facts stay.
    pub fn reset(&mut self) {
        self.exchanges.clear();
        self.incomplete.clear();
        self.waiting.clear();
    }

    /// The model's first turn for a query. Nothing is executed.
    ///
    /// If the last query left a call with [missing](Blocked::missing) arguments and `query` supplies
    /// them, the turn has that call.
    ///
    /// # Errors
    ///
    /// If the model fails, or the query or the calls are too long. The query is then forgotten.
    pub fn complete(&mut self, query: &str) -> Result<Turn, Error> {
        self.backend.check_len(query)?;
        if let Some(turn) = self.complete_with_reply(query)? {
            return Ok(turn);
        }
        let query = Evidence::from_request(query, &self.facts.0);
        self.exchanges.push_back(Exchange { query, steps: Vec::new() });
        let previous_step_count = std::mem::take(&mut self.step_count);
        let turn = self.resume();
        match &turn {
            Ok(_) => self.waiting.clear(),
            Err(_) => {
                self.exchanges.pop_back();
                self.step_count = previous_step_count;
            }
        }
        self.exchanges
            .drain(..self.exchanges.len().saturating_sub(self.max_history).saturating_sub(1));
        turn
    }

    /// Tells the model what came of a call that the application has executed itself.
    ///
    /// # Errors
    ///
    /// If the call is not one of the latest query's, or has a result already.
    pub fn report(&mut self, call: &ToolCall, result: impl IntoOutput) -> Result<(), Error> {
        self.record(call, &result.into_output())
    }

    pub(super) fn record(&mut self, call: &ToolCall, output: &Output) -> Result<(), Error> {
        let steps = self.exchanges.back_mut().into_iter().flat_map(|it| &mut it.steps);
        let mut waiting = steps.flat_map(|step| &mut step.calls).filter(|it| it.result.is_none());
        let made = waiting.find(|made| made.call.is(&call.name, &call.arguments));
        made.ok_or_else(|| ToolError::NotPending(call.to_string()))?.finish(output, &self.facts.0);
        self.waiting.retain(|waiting| !waiting.is(&call.name, &call.arguments));
        Ok(())
    }

    /// The model's next turn for the latest query, once it has the [results](Self::report). It is
    /// empty if there is no query, or after [`max_steps`](Self::max_steps) turns.
    ///
    /// # Errors
    ///
    /// If the model fails, or the results or the calls are too long.
    pub fn resume(&mut self) -> Result<Turn, Error> {
        if self.exchanges.is_empty() || self.is_at_limit() {
            return Ok(Turn::default());
        }
        let is_first = self.exchanges.back().is_some_and(|it| it.steps.is_empty());
        let is_required = is_first && matches!(self.choice, Choice::Required | Choice::Tool(_));
        let offered = self.offered(is_required)?;
        let (current, history) = self.exchanges.make_contiguous().split_last().expect("checked");
        let request = Request {
            facts: &self.facts.0,
            stated: &self.facts.1,
            history: &history[history.len().saturating_sub(self.max_history)..],
            current,
            catalogue: &self.toolbox.tools,
            offered: &offered,
            is_required,
        };
        let mut proposed = self.backend.propose_within_context(request)?;
        let proposals = std::mem::take(&mut proposed.calls);
        let (calls, blocked) = self.rules.check_turn(proposals, &request, None);
        Ok(self.record_turn(calls, blocked, proposed))
    }

    /// Adds a turn to the latest exchange. `calls` and `blocked` are the checked calls of `proposed`.
    pub(super) fn record_turn(
        &mut self,
        calls: Vec<ToolCall>,
        blocked: Vec<Blocked>,
        proposed: Proposed,
    ) -> Turn {
        if self.step_count == 0 {
            self.incomplete.clear();
        }
        self.step_count += 1;
        // The latest turn decides for each tool whether a call of it is still incomplete.
        let incomplete = blocked.iter().filter(|blocked| !blocked.missing.is_empty());
        let latest_calls = calls.iter().chain(incomplete.clone().map(|blocked| &blocked.call));
        self.incomplete
            .retain(|known| latest_calls.clone().all(|call| call.name != known.call.name));
        self.incomplete.extend(incomplete.cloned());

        let confidence = match calls.is_empty() {
            true => proposed.none.unwrap_or(1.0),
            false => calls.iter().map(|call| call.confidence).product(),
        };
        let made = calls.iter().map(|call| Made { call: call.clone(), result: None }).collect();
        let exchange = self.exchanges.back_mut().expect("a turn belongs to a query");
        exchange.steps.push(Step {
            answer: proposed.answer.clone(),
            calls: made,
            server_turn: proposed.server_turn,
        });
        Turn { calls, blocked, answer: proposed.answer, confidence }
    }

    pub(super) fn is_at_limit(&self) -> bool {
        self.step_count >= self.max_steps
    }

    /// The indices of the tools that the latest query is offered.
    fn offered(&mut self, is_required: bool) -> Result<Vec<usize>, ToolError> {
        let count = self.toolbox.tools.len();
        match &self.choice {
            Choice::None => return Ok(Vec::new()),
            Choice::Tool(name) => {
                let index = self.toolbox.index_of(name);
                return Ok(vec![index.ok_or_else(|| ToolError::UnknownName(name.clone()))?]);
            }
            _ if count == 0 && is_required => return Err(ToolError::NoTools),
            _ if count <= self.max_tools => return Ok((0..count).collect()),
            _ => {}
        }
        if !self.is_indexed {
            self.retriever.index(&self.toolbox.tools).map_err(ToolError::Retriever)?;
            self.is_indexed = true;
        }
        let mut latest = self.exchanges.iter().rev();
        let query = latest.next().map_or("", |it| it.query.text());
        let found = self.retriever.search(query, self.max_tools).map_err(ToolError::Retriever)?;
        if let Some(index) = found.iter().find(|&&index| index >= count) {
            return Err(ToolError::Retriever(format!("it gave tool {index} of {count}").into()));
        }
        // "And in Oslo?" has no word of the tool that it wants, which is the one that was just used.
        let used = latest.find_map(|it| self.toolbox.index_of(&it.made().next_back()?.call.name));
        let (best, rest) = found.split_at(found.len().min(self.max_tools.div_ceil(2)));
        let any = (0..count).filter(|_| is_required && found.is_empty());
        let mut offered = Vec::new();
        for index in best.iter().chain(&used).chain(rest).copied().chain(any) {
            if offered.len() < self.max_tools && !offered.contains(&index) {
                offered.push(index);
            }
        }
        Ok(offered)
    }
}

fn sound<S>(mut toolbox: Toolbox<S>) -> Result<Toolbox<S>, ToolError> {
    toolbox.mistake.take().map_or(Ok(toolbox), Err)
}

/// The `date`, `locale` and `timezone` facts say how to read a query. Their parts are no values.
fn with_evidence(facts: Facts) -> (Facts, Evidence) {
    let is_setting = |key: &str| {
        ["date", "locale", "timezone"].iter().any(|name| key.eq_ignore_ascii_case(name))
    };
    let stated = facts.iter().filter(|(key, _)| !is_setting(key));
    let lines: Vec<_> = stated.map(|(key, value)| format!("{key}: {value}")).collect();
    let evidence = Evidence::new(&lines.join("\n"), &facts);
    (facts, evidence)
}

impl<S> fmt::Debug for Agent<S> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = out.debug_struct("Agent");
        out.field("toolbox", &self.toolbox).field("choice", &self.choice).finish_non_exhaustive()
    }
}
