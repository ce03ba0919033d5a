//! The loop: a turn, its calls executed in order, their results fed back, and again.

use super::{Agent, Blocked, Objection, Output, ToolCall, ToolError, Turn};
use crate::Error;

/// Says whether a call of a destructive tool may be executed.
pub(super) type Approver = Box<dyn FnMut(&ToolCall) -> bool + Send>;

/// All that came of a query.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Run {
    /// The calls that were executed, in order.
    pub results: Vec<Outcome>,
    /// The calls that were not, each once.
    pub blocked: Vec<Blocked>,
    /// The calls that the run stopped at, in order: those of tools that are only
    /// [declared](super::Toolbox::declare), and a turn's calls from the first one that
    /// [needs confirmation](ToolCall::needs_confirmation).
    pub pending: Vec<ToolCall>,
    /// The last thing that the model said, as in [`Turn::answer`](super::Turn::answer).
    pub answer: Option<String>,
    /// The product of the calls' confidences. With none, how sure it is that none is right.
    pub confidence: f64,
    /// The model was still making calls at [`max_steps`](Agent::max_steps).
    pub hit_step_limit: bool,
    /// What ended the run after some calls had been executed.
    pub error: Option<Error>,
}

/// A call that was executed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The call.
    pub call: ToolCall,
    /// What the tool returned, or the message of its error or panic.
    pub output: Output,
}

impl<S> Agent<S> {
    /// Asks `approve` about each call of a destructive tool when a run reaches it. By default such a
    /// call is [pending](Run::pending) until it is [confirmed](Self::confirm).
    #[must_use]
    pub fn on_confirmation(
        mut self,
        approve: impl FnMut(&ToolCall) -> bool + Send + 'static,
    ) -> Self {
        self.approver = Some(Box::new(approve));
        self
    }

    /// Executes the model's calls for a query and tells it their results, until it has no more.
    ///
    /// It waits for async tools on this thread. For those that need a runtime, such as tokio's
    /// timers and sockets, use [`run_async`](Self::run_async) inside it.
    ///
    /// # Errors
    ///
    /// As for [`complete`](Self::complete), and then nothing has been executed. A failure in a later
    /// turn is [`Run::error`], so that no result is lost.
    pub fn run(&mut self, query: &str) -> Result<Run, Error> {
        pollster::block_on(self.run_async(query))
    }

    /// [`run`](Self::run) as a future for any runtime. A model in this process computes on the
    /// thread that polls it.
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run).
    pub async fn run_async(&mut self, query: &str) -> Result<Run, Error> {
        let turn = self.complete(query)?;
        let mut run = Run { confidence: turn.confidence, ..Run::default() };
        if !self.enqueue_turn(turn, &mut run) {
            run.pending.extend(self.waiting.iter().cloned());
            return Ok(run);
        }
        self.drive_run(run).await
    }

    /// Confirms a pending `call`, and continues the run from the first pending call.
    ///
    /// # Errors
    ///
    /// If `call` is not waiting for confirmation: it has been decided, or a new query has replaced it.
    pub fn confirm(&mut self, call: &ToolCall) -> Result<Run, Error> {
        pollster::block_on(self.confirm_async(call))
    }

    /// [`confirm`](Self::confirm) as a future, like [`run_async`](Self::run_async).
    ///
    /// # Errors
    ///
    /// As for [`confirm`](Self::confirm).
    pub async fn confirm_async(&mut self, call: &ToolCall) -> Result<Run, Error> {
        let index = self.find_waiting(call)?;
        self.waiting[index].needs_confirmation = false;
        self.drive_run(Run { confidence: self.waiting[index].confidence, ..Run::default() }).await
    }

    /// Drops a pending `call` and the later calls that waited for it, tells the model so, and continues
    /// the run.
    ///
    /// # Errors
    ///
    /// As for [`confirm`](Self::confirm).
    pub fn decline(&mut self, call: &ToolCall) -> Result<Run, Error> {
        pollster::block_on(self.decline_async(call))
    }

    /// [`decline`](Self::decline) as a future, like [`run_async`](Self::run_async).
    ///
    /// # Errors
    ///
    /// As for [`confirm`](Self::confirm).
    pub async fn decline_async(&mut self, call: &ToolCall) -> Result<Run, Error> {
        let index = self.find_waiting(call)?;
        let mut run = Run { confidence: 1.0, ..Run::default() };
        self.record_declined(self.waiting[index].clone(), index + 1, &mut run)?;
        self.drive_run(run).await
    }

    fn find_waiting(&self, call: &ToolCall) -> Result<usize, ToolError> {
        let is_match = |waiting: &ToolCall| {
            waiting.needs_confirmation && waiting.is(&call.name, &call.arguments)
        };
        self.waiting
            .iter()
            .position(is_match)
            .ok_or_else(|| ToolError::NotAwaitingConfirmation(call.to_string()))
    }

    /// Blocks `call`, and the calls from `next_index` of the queue that waited only for it.
    fn record_declined(
        &mut self,
        call: ToolCall,
        next_index: usize,
        run: &mut Run,
    ) -> Result<(), Error> {
        let later =
            self.waiting.iter().skip(next_index).take_while(|later| !later.needs_confirmation);
        let declined: Vec<_> = [call].into_iter().chain(later.cloned()).collect();
        for call in declined {
            self.record(&call, &Err("not executed: the user declined".into()))?;
            run.blocked.push(Blocked { call, objection: Objection::Declined, missing: Vec::new() });
        }
        Ok(())
    }

    /// Adds the answer and the blocked calls of `turn` to `run`, and queues its other calls. Returns
    /// whether it has any.
    fn enqueue_turn(&mut self, turn: Turn, run: &mut Run) -> bool {
        run.answer = turn.answer.or(run.answer.take());
        // A later turn may have the evidence that a call lacked, or another guess at the same value.
        run.blocked.retain(|known| {
            let is_still_blocked =
                matches!(known.objection, Objection::Repeated | Objection::Declined)
                    || turn.calls.iter().all(|call| !known.call.is(&call.name, &call.arguments));
            is_still_blocked && (known.missing.is_empty() || self.incomplete.contains(known))
        });
        for blocked in turn.blocked {
            let ToolCall { name, arguments, .. } = &blocked.call;
            if !run.blocked.iter().any(|known| known.call.is(name, arguments)) {
                run.blocked.push(blocked);
            }
        }
        let has_calls = !turn.calls.is_empty();
        self.waiting.extend(turn.calls);
        has_calls
    }

    /// Executes the queued calls and asks for further turns, until a turn has no call or one is pending.
    async fn drive_run(&mut self, mut run: Run) -> Result<Run, Error> {
        loop {
            // A call may depend on the one before it, so none overtakes an unconfirmed call.
            while let Some(mut call) = self
                .waiting
                .pop_front_if(|call| !call.needs_confirmation || self.approver.is_some())
            {
                let approve = self.approver.as_mut().filter(|_| call.needs_confirmation);
                if approve.is_some_and(|approve| !approve(&call)) {
                    self.record_declined(call, 0, &mut run)?;
                    continue;
                }
                call.needs_confirmation = false;
                match self.toolbox.execute(&call).await {
                    Some(output) => {
                        self.record(&call, &output)?;
                        run.results.push(Outcome { call, output });
                    }
                    None => run.pending.push(call),
                }
            }
            run.pending.extend(self.waiting.iter().cloned());
            run.hit_step_limit = self.is_at_limit();
            if run.hit_step_limit || !run.pending.is_empty() {
                return Ok(run);
            }
            let turn = match self.resume() {
                Ok(turn) => turn,
                Err(error) => return Ok(Run { error: Some(error), ..run }),
            };
            run.confidence *= turn.calls.iter().map(|call| call.confidence).product::<f64>();
            if !self.enqueue_turn(turn, &mut run) {
                return Ok(run);
            }
        }
    }
}
