//! The one place where a model is asked: a [`Request`] in, its [`Proposed`] calls out.
//!
//! A back end checks nothing and executes nothing.

mod formatted;
mod guided;
#[cfg(feature = "remote")]
mod remote;

use super::conversation::{Exchange, ServerTurn};
use super::{Tool, ToolError};
use crate::ground::Evidence;
use crate::{CallFormat, Error, Facts, Json, Needle};
use formatted::Formatted;

/// The most calls in one turn. A back end writes one more if the model wants to, which is an error.
const MAX_CALLS: usize = 128;

/// All that one turn depends on.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub facts: &'a Facts,
    /// The facts that are evidence, as a source.
    pub stated: &'a Evidence,
    /// The earlier queries, oldest first. If a back end fails with [`Error::TooLong`], it is asked
    /// again with fewer.
    pub history: &'a [Exchange],
    pub current: &'a Exchange,
    pub catalogue: &'a [Tool],
    /// The indices of the tools that may be called.
    pub offered: &'a [usize],
    /// There must be a call. Some tool is then offered.
    pub is_required: bool,
}

impl<'a> Request<'a> {
    pub fn offered(&self) -> impl Iterator<Item = &'a Tool> + use<'a> {
        let catalogue = self.catalogue;
        self.offered.iter().map(move |&index| &catalogue[index])
    }

    /// Oldest first, and the current one last.
    pub fn exchanges(&self) -> impl DoubleEndedIterator<Item = &'a Exchange> + use<'a> {
        self.history.iter().chain([self.current])
    }

    /// The texts that a value may come from, the query first.
    pub fn sources(&self) -> impl Iterator<Item = &'a Evidence> + use<'a> {
        let texts =
            self.exchanges().rev().flat_map(|it| [&it.query].into_iter().chain(it.results()));
        texts.chain([self.stated])
    }
}

#[derive(Default)]
pub(super) struct Proposed {
    pub calls: Vec<Proposal>,
    pub answer: Option<String>,
    /// The probability that no call is right, if the back end has one.
    pub none: Option<f64>,
    pub server_turn: Option<ServerTurn>,
}

pub(super) struct Proposal {
    pub name: String,
    pub arguments: Json,
    /// That it is right, if the back end has one.
    pub probability: Option<f64>,
}

pub(super) struct Backend {
    needle: Needle,
    formatted: Option<Formatted>,
    pub max_reasoning: Option<usize>,
}

impl Backend {
    pub fn new(needle: Needle) -> Backend {
        Backend { needle, formatted: None, max_reasoning: None }
    }

    pub fn set_format(&mut self, format: CallFormat) {
        self.formatted = Some(Formatted::new(format));
    }

    /// Must be told when the catalogue changes.
    pub fn forget_tools(&mut self) {
        self.formatted.iter_mut().for_each(Formatted::forget_tools);
    }

    /// Refuses a query that cannot fit, before any work is spent on it.
    pub fn check_len(&mut self, query: &str) -> Result<(), Error> {
        self.needle.engine.check_len(query.len())
    }

    pub fn is_server(&self) -> bool {
        !matches!(self.needle.engine, crate::extract::Engine::Model(_))
    }

    /// Drops the oldest of the earlier queries until the request fits in the model's context.
    pub fn propose_within_context(&mut self, mut request: Request<'_>) -> Result<Proposed, Error> {
        loop {
            match self.propose(&request) {
                Err(error) if error.is_too_long() && !request.history.is_empty() => {
                    request.history = &request.history[1..];
                }
                Ok(proposed) if proposed.calls.len() > MAX_CALLS => {
                    return Err(ToolError::TooManyCalls(MAX_CALLS).into());
                }
                proposed => return proposed,
            }
        }
    }

    fn propose(&mut self, request: &Request<'_>) -> Result<Proposed, Error> {
        #[cfg(feature = "remote")]
        if let (crate::extract::Engine::Server(server), None) =
            (&self.needle.engine, &self.formatted)
        {
            return remote::propose(server, &self.needle, request);
        }
        match &mut self.formatted {
            Some(formatted) => formatted.propose(&mut self.needle, request, self.max_reasoning),
            None => guided::propose(&mut self.needle, request),
        }
    }
}
