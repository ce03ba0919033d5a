//! The ways in which an extraction fails.

use crate::ground::GroundingError;
use crate::{BindError, MatchError, ModelError, ReadError, Violation};

/// Why [`Needle`](crate::Needle) has no value to give.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text holds no such record.
    #[error("the text holds no such record{}", missing.as_deref().map_or(String::new(), |path| format!(", and nothing for {}", format_path(path))))]
    NoMatch {
        /// A required value that the text has nothing for, if there is one.
        missing: Option<String>,
    },
    /// The text may hold such a record, but has nothing that a required value could be.
    #[error(
        "the text has nothing that {} could be; make it optional, mark it `free`, or give a `date` \
         fact if it is a day without its year",
        format_path(path)
    )]
    Missing {
        /// Such as `items[0].price`. It is empty for the root.
        path: String,
    },
    /// The text states a value that the schema forbids, such as 12 guests under a maximum of 8.
    #[error("{}", Vec::from_iter(violations.iter().map(Violation::to_string)).join("; "))]
    Violation {
        /// Each such value, in the order of the text. There is at least one.
        violations: Vec<Violation>,
    },
    /// Some values are absent from the text, or ambiguous or negated there.
    #[error("{error}")]
    Ungrounded {
        /// The answer, which is valid.
        json: String,
        /// Each failing path, and why.
        error: GroundingError,
    },
    /// The answer is less sure than [`min_confidence`](crate::Needle::min_confidence) asks.
    #[error(
        "the answer has a confidence of {confidence:.3}, and the least that will do is {least}"
    )]
    LowConfidence {
        /// The answer, which is valid.
        json: String,
        /// The chance that all of it is right.
        confidence: f64,
        /// The setting.
        least: f64,
    },
    /// The model had more to say when its tokens ran out, and the masks closed the value for it.
    ///
    /// The value is valid, but a string or list may stop early and later fields may be filler.
    /// Read it with `T::from_json(&json)` if that will do.
    #[error(
        "the answer was cut short by its budget of {budget} tokens; \
         raise max_tokens, or shorten the text if it nearly fills the model's context"
    )]
    CutShort {
        /// The value as it was closed.
        json: String,
        /// The tokens that the answer was allowed.
        budget: usize,
    },
    /// The prompt leaves no room for an answer in the model's context.
    #[error(
        "the text is too long: with the schema and the shortest answer it needs at least \
         {needed} tokens, and the model's context holds {context_len}; split the text"
    )]
    TooLong {
        /// A lower bound on the tokens needed.
        needed: usize,
        /// The tokens that the model can hold.
        context_len: usize,
    },
    /// Not even the type's shortest value is sure to fit in `max_tokens`.
    #[error("max_tokens is {max_tokens}, but this type needs at least {needed}")]
    BudgetTooSmall {
        /// The setting.
        max_tokens: usize,
        /// The least that would be accepted.
        needed: usize,
    },
    /// The temperature is negative or not finite.
    #[error("the temperature must be a finite number from 0 up, not {0}")]
    InvalidTemperature(f32),
    /// The model's logits hold a NaN.
    #[error("the model gave NaN as the logit of token {token}; its weights may be damaged")]
    NanLogit {
        /// The first such token.
        token: usize,
    },
    /// The model's logits do not cover its vocab.
    #[error("the model gave {logits} logits for a vocab of {tokens} tokens")]
    TooFewLogits {
        /// How many it gave.
        logits: usize,
        /// How many tokens it has.
        tokens: usize,
    },
    /// The model reported an error of its own.
    #[error("the model failed: {0}")]
    Model(ModelError),
    /// The model could not be loaded.
    #[cfg(feature = "local")]
    #[error(transparent)]
    Load(#[from] crate::LoadError),
    /// The GGUF file could not be loaded.
    #[cfg(feature = "llama-cpp")]
    #[error(transparent)]
    Gguf(#[from] crate::llama_cpp::GgufError),
    /// The server failed, or its reply cannot be used.
    #[cfg(feature = "remote")]
    #[error(transparent)]
    Remote(#[from] crate::RemoteError),
    /// The tools are set up or used wrongly.
    #[cfg(feature = "tools")]
    #[error(transparent)]
    Tool(#[from] crate::tools::ToolError),
    /// The tools do not fit in the format of the model's calls.
    #[error(transparent)]
    Format(#[from] crate::FormatError),
    /// No call of the chosen tools can be finished.
    #[error(transparent)]
    Choice(#[from] crate::ChoiceError),
    /// The type's grammar cannot be bound to the model's vocab.
    #[error(transparent)]
    Bind(#[from] BindError),
    /// The matcher refused a step that its mask allowed. This is a bug in Needle.
    #[error(transparent)]
    Match(#[from] MatchError),
    /// The answer does not read into the type. With a derived type this is a bug in Needle.
    #[error(transparent)]
    Read(#[from] ReadError),
}

impl Error {
    /// Whether a shorter prompt might do.
    #[cfg(feature = "tools")]
    pub(crate) fn is_too_long(&self) -> bool {
        match self {
            Error::TooLong { .. } => true,
            #[cfg(feature = "remote")]
            Error::Remote(crate::RemoteError::TooLong(_)) => true,
            _ => false,
        }
    }
}

/// Formats a value's path for an error message.
pub(crate) fn format_path(path: &str) -> String {
    if path.is_empty() { "the value".into() } else { format!("`{path}`") }
}
