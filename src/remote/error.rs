//! The ways in which a server fails. No error holds a credential.

use std::time::Duration;

use crate::ReadError;

/// Starts the reason of a [`RemoteError::Connection`] for which no connection was established.
pub(super) const CONNECT_FAILURE: &str = "cannot connect: ";

/// Lower-case parts of the messages with which servers reject a key, a model or a parameter under a
/// status that they also use for one bad prompt. All parts of an entry must be present.
const CONFIGURATION_PHRASES: [&[&str]; 8] = [
    &["api key"],
    &["model", "not found"],
    &["model", "does not exist"],
    &["invalid model"],
    &["unknown model"],
    &["unsupported parameter"],
    &["unsupported value"],
    &["max_completion_tokens is too large"],
];

/// Why a [`Server`](super::Server) gave nothing that can be used.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RemoteError {
    /// The URL is not an HTTP or HTTPS one. It is not repeated, since it may hold a key.
    #[error("the server's URL is not valid ({0}); give one such as http://localhost:8080/v1")]
    InvalidUrl(String),
    /// The API key cannot be sent in a header.
    #[error("the API key holds a control character")]
    InvalidKey,
    /// The server was not reached, or the connection broke.
    #[error("the connection to {origin} failed: {reason}")]
    Connection {
        /// The scheme, host and port.
        origin: String,
        /// What the HTTP client said.
        reason: String,
    },
    /// The reply was not whole within the [`timeout`](super::Server::timeout).
    #[error("the server did not finish its reply within {0:?}; raise the time-out if it is slow")]
    TimedOut(Duration),
    /// The reply has more than [`max_reply_bytes`](super::Server::max_reply_bytes).
    #[error("the server's reply is larger than the limit of {0} bytes")]
    TooLarge(usize),
    /// The server answered with an error, or with a redirect, which is never followed.
    #[error("the server answered HTTP {status}: {message}{}", retry_after.map_or(String::new(), |it| format!(" (retry after {} s)", it.as_secs())))]
    Status {
        /// The HTTP status.
        status: u16,
        /// The start of what it said.
        message: String,
        /// How long it asked to be left alone.
        retry_after: Option<Duration>,
    },
    /// The prompt and `max_tokens` do not fit in the model's context. This is what the server said.
    #[error("the text is too long for the server; split it, or lower max_tokens: {0}")]
    TooLong(String),
    /// The reply is not a chat completion.
    #[error("the server's reply cannot be used: {0}")]
    Malformed(String),
    /// The model declined, or a filter withheld its answer.
    #[error("the model refused: {0}")]
    Refused(String),
    /// The model ran out of tokens. No part of such an answer is used.
    #[error("the server cut the answer short; raise max_tokens, or shorten the text")]
    Truncated,
    /// The answer is not JSON or breaks the schema, also after the retries.
    #[error("the model's answer is not valid: {error}")]
    Invalid {
        /// The last answer.
        text: String,
        /// What is wrong with it, and where.
        error: ReadError,
    },
    /// A call was required, and the model made none, also after the retries.
    #[error(
        "a call is required, but the model made none; if its chat template has no tools, \
         put them in the prompt (tools_in_prompt)"
    )]
    NoCall,
    /// There is a least confidence, and nothing to hold against it.
    #[error("a least confidence is set, but the server gave no logprobs for its answer")]
    NoLogprobs,
}

impl RemoteError {
    /// Whether any other text or query would fail in the same way: the server is unreachable, or
    /// rejects the key, the URL, the model or a parameter. A batch can stop at such an error.
    #[must_use]
    pub fn affects_all_requests(&self) -> bool {
        match self {
            Self::InvalidUrl(_) | Self::InvalidKey => true,
            Self::Connection { reason, .. } => reason.starts_with(CONNECT_FAILURE),
            Self::Status { status: 300..400 | 401..=405 | 407 | 410 | 501, .. } => true,
            Self::Status { status: 400 | 422, message, .. } => {
                let message = message.to_lowercase();
                let matches = |parts: &&[&str]| parts.iter().all(|part| message.contains(part));
                CONFIGURATION_PHRASES.iter().any(matches)
            }
            _ => false,
        }
    }
}
