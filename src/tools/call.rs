//! What a turn gives: the calls to execute, and those that must not be.

use std::fmt;

use crate::ground::{GroundingError, Ungrounded};
use crate::internal::read_call;
use crate::{Json, NeedleTool, ReadError, Violation};

/// A call of a tool. It displays as `name({...})`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ToolCall {
    /// The tool's name.
    pub name: String,
    /// An object.
    pub arguments: Json,
    /// From 0 to 1: how sure it is that this is the right tool with the right arguments. It is 0
    /// where a server gives no logprobs.
    pub confidence: f64,
    /// The required values that the conversation and the facts have no evidence for. A call that has
    /// any is blocked, unless [`strict`](super::Agent::strict) is off.
    pub ungrounded: Vec<Ungrounded>,
    /// The optional values that the model wrote without evidence. They are not in `arguments`.
    pub omitted: Vec<Ungrounded>,
    /// The tool is destructive, so the call must not be executed until the user has confirmed it.
    pub needs_confirmation: bool,
}

impl ToolCall {
    pub(super) fn new(name: String, arguments: Json, confidence: f64) -> ToolCall {
        let (ungrounded, omitted) = Default::default();
        ToolCall { name, arguments, confidence, ungrounded, omitted, needs_confirmation: false }
    }

    /// The call as the variant of an enum, or its arguments as a struct.
    ///
    /// # Errors
    ///
    /// If `T` has no such variant, or the arguments do not fit it.
    pub fn read<T: NeedleTool>(&self) -> Result<T, ReadError> {
        read_call(&self.name, &self.arguments)
    }

    /// Whatever the order of the keys and the spelling of the numbers.
    pub(super) fn is(&self, name: &str, arguments: &Json) -> bool {
        self.name == name && self.arguments == *arguments
    }
}

impl fmt::Display for ToolCall {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}({})", self.name, self.arguments)
    }
}

/// What the model made of a query.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Turn {
    /// The calls to execute, in order. Each is valid under its tool's schema. One that
    /// [needs confirmation](ToolCall::needs_confirmation) must get it first.
    pub calls: Vec<ToolCall>,
    /// The calls that the model wrote and that must not be executed.
    pub blocked: Vec<Blocked>,
    /// What the model said beside its calls, if it writes in a format that has a place for that.
    pub answer: Option<String>,
    /// The product of the calls' confidences. With none, how sure it is that none is right.
    pub confidence: f64,
}

impl Turn {
    /// Each call as a `T`, for the caller to `match`.
    ///
    /// # Errors
    ///
    /// If a call is of a tool that `T` does not have.
    pub fn read<T: NeedleTool>(&self) -> Result<Vec<T>, ReadError> {
        self.calls.iter().map(ToolCall::read).collect()
    }
}

/// A call that is not executed. It displays as a sentence that says why.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{call} was not executed: {objection}")]
#[non_exhaustive]
pub struct Blocked {
    /// The call.
    pub call: ToolCall,
    /// Why.
    pub objection: Objection,
    /// The paths of the arguments that the user has given no usable value for. If the next query
    /// supplies them, it completes the call.
    pub missing: Vec<String>,
}

/// Why a call is [`Blocked`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Objection {
    /// The query rules it out, as in "don't lock the door". These are the words.
    #[error("the query rules out \"{0}\"")]
    Negated(String),
    /// These values have a year that neither the conversation nor the `date` fact gives.
    #[error("{0}")]
    UnlicensedYear(GroundingError),
    /// These required values have no evidence.
    #[error("{0}")]
    Ungrounded(GroundingError),
    /// The query states these values, and the schema forbids them.
    #[error("{}", Vec::from_iter(.0.iter().map(Violation::to_string)).join("; "))]
    Violation(Vec<Violation>),
    /// The query does not ask for it.
    #[error("{0}")]
    Unrequested(Unrequested),
    /// Its confirmation was declined, or that of the call that it waited for.
    #[error("the user declined it or the call before it")]
    Declined,
    /// Its confidence is below this [`min_confidence`](super::Agent::min_confidence).
    #[error("its confidence is below {0}")]
    LowConfidence(f64),
    /// There is a least confidence, and the server gave no logprobs for the call.
    #[error("a least confidence is set, but the server gave no logprobs for it")]
    NoConfidence,
    /// It has been made for this query already.
    #[error("it has been made already")]
    Repeated,
    /// Its tool was not offered, or its arguments break the schema. Masks rule this out.
    #[error("it is not valid: {0}")]
    Invalid(String),
}

/// How a query fails to ask for a call.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unrequested {
    /// It is a question, such as "Is the door unlocked?", and the tool modifies something.
    #[error("the query is a question, and the tool takes an action")]
    Question,
    /// It is a statement, such as "I have locked the door".
    #[error("the query is a statement, not a request")]
    Statement,
    /// It ends in "never mind" or the like.
    #[error("the query withdraws its request")]
    Withdrawn,
    /// It has this time or condition, which no argument expresses.
    #[error("the query asks for it \"{0}\", and the tool would act now")]
    Deferred(String),
    /// It has this word, which names another operation than the tool's.
    #[error("the query says \"{0}\", which is not what the tool does")]
    OtherOperation(String),
    /// It has this object, which neither the tool nor an argument names.
    #[error("the query is about \"{0}\", which the tool does not name")]
    OtherObject(String),
}
