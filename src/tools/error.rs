//! The ways in which tools are set up or used wrongly.

/// A mistake in the application's tools. What goes wrong inside a tool goes to the model instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ToolError {
    /// A type, or a variant of it, has no object of arguments.
    #[error("`{0}` cannot be a tool; give it named fields or none, and do not make it untagged")]
    NotArguments(String),
    /// Two tools have this name.
    #[error("two tools are named `{0}`; rename one")]
    RepeatedName(String),
    /// [`Choice::Tool`](super::Choice::Tool) names this, which the toolbox does not have.
    #[error("there is no tool named `{0}`")]
    UnknownName(String),
    /// A call is required, and the toolbox is empty.
    #[error("a call is required, but there are no tools")]
    NoTools,
    /// A result was reported for this call, which is not waiting for one.
    #[error("no call {0} is waiting for a result")]
    NotPending(String),
    /// This call was confirmed or declined, but is not waiting for confirmation.
    #[error("no call {0} is waiting for confirmation")]
    NotAwaitingConfirmation(String),
    /// The model wants more calls in one turn than this limit. None of them is executed.
    #[error("the query needs more than {0} calls in one turn; split it")]
    TooManyCalls(usize),
    /// The retriever failed.
    #[error("the retriever failed: {0}")]
    Retriever(crate::ModelError),
}
