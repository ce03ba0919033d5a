//! Why a format or a choice of tools is refused.

use alloc::string::String;

use crate::error::BindError;

/// Why a format has no grammar, or a reply cannot be written in it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// One byte could start a value and also something else.
    #[error(
        "the format is ambiguous: after {after:?}, {byte:?} could start a schema's value or \
         something else; put a different literal before each"
    )]
    AmbiguousStart {
        /// A shortest way to that place, with `<value>` for each value and `<token N>` for a token.
        after: String,
        /// The byte.
        byte: char,
    },
    /// One byte could go on with a number and also follow it.
    #[error(
        "the format is ambiguous: after {after:?}, {byte:?} could go on with the number or follow \
         it; put a literal such as a space after the number"
    )]
    AmbiguousNumber {
        /// A shortest way to the number's end.
        after: String,
        /// The byte.
        byte: char,
    },
    /// A terminator is empty or past the limit.
    #[error("a terminator must have from 1 to {limit} bytes, not {}", text.len())]
    BadTerminator {
        /// Its text.
        text: String,
        /// The most bytes.
        limit: usize,
    },
    /// A repetition allows no count.
    #[error("a repetition's range of counts is empty")]
    EmptyRange,
    /// The parts nest past the limit.
    #[error("the format nests deeper than the limit of {limit}; put more parts in one sequence")]
    TooDeep {
        /// The most levels.
        limit: u32,
    },
    /// The automaton is past the limit.
    #[error(
        "the format is past the limit of {limit} states; lower the counts of its repetitions or \
         leave them open, and give free text a terminator"
    )]
    TooLarge {
        /// The most states.
        limit: usize,
    },
    /// Two tools have this name.
    #[error("two tools are named {0:?}; rename one")]
    RepeatedTool(String),
    /// This tool's arguments are a format, or text that is not JSON.
    #[error("the arguments of {0:?} must be one JSON value")]
    NotJson(String),
    /// The style has no way to write this.
    #[error("this style of calls cannot hold {0}")]
    Unwritable(&'static str),
    /// A schema cannot be bound to any vocabulary.
    #[error(transparent)]
    Schema(BindError),
}

/// Why a matcher cannot follow a choice of tools. One that was under way is then as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ChoiceError {
    /// The grammar has no calls.
    #[error("tools can be chosen only in a grammar from `CallFormat::grammar`")]
    NotCalls,
    /// An index is past the last tool.
    #[error("tool {tool} is not among the grammar's {len} tools")]
    UnknownTool {
        /// The index.
        tool: usize,
        /// How many tools there are.
        len: usize,
    },
    /// A call is required or has begun, and none that is left can be finished.
    #[error("the reply needs a call, and this would leave none that fits")]
    NoCallLeft,
}
