//! What can go wrong between a vocabulary and a finished document.

use crate::machine::{MAX_DEPTH, Size};

/// Why a list of tokens is not a vocabulary.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum VocabError {
    /// No end token was named.
    #[error("a vocabulary needs an end token, or no document could finish")]
    NoEndToken,
    /// An end token's id is past the last token.
    #[error("the end token {id} is not among the {len} tokens; list special tokens too, as `None`")]
    UnknownEndToken {
        /// The id that was given.
        id: u32,
        /// How many tokens there are.
        len: usize,
    },
    /// One token is past the limit.
    #[error("token {id} is longer than the limit of {limit} bytes")]
    TokenTooLong {
        /// The token.
        id: u32,
        /// The most bytes in a token.
        limit: usize,
    },
    /// The tokens together are past the limit.
    #[error("the vocabulary is past the limit of {limit} tokens and bytes together")]
    TooLarge {
        /// The most tokens and bytes.
        limit: usize,
    },
}

/// Why a grammar and a vocabulary do not make a constraint.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BindError {
    /// Nothing is valid.
    #[error(
        "no document is valid: look for a required value that contains itself, a range that holds \
         no number of its type, or fewer distinct values than unique items"
    )]
    NoValue,
    /// A field's rules and those of its type leave no string.
    #[error("no string meets both a field's rules and those of its type; loosen one of them")]
    NoCommonString,
    /// A field's rules and those of its newtype are past the limit together.
    #[error(
        "a field's rules and those of its newtype need more than {limit} states together; lower \
         the least length or simplify the patterns"
    )]
    TooManyStates {
        /// The most states.
        limit: usize,
    },
    /// The spans of a source that a string allows are past the limit.
    #[error(
        "the text's spans need more than {limit} states for one string; shorten the text, lower \
         the string's least length, or mark it `free`"
    )]
    TooManySpans {
        /// The most states.
        limit: usize,
    },
    /// The shortest document, or some value's shortest instance, is past the nesting limit.
    #[error("a value's shortest instance nests deeper than the limit of {MAX_DEPTH}")]
    TooDeep,
    /// Some value's shortest instance is past the limit.
    #[error(
        "a value is never shorter than the limit of {} bytes; lower its least length or count",
        Size::MAX_BYTES
    )]
    TooLong,
    /// A container requires too many distinct things.
    #[error(
        "more than {limit} unique items or undeclared keys are required; lower the least count"
    )]
    TooManyDistinct {
        /// The most that can be required.
        limit: u32,
    },
    /// Unique items are arrays or objects with too many values.
    #[error(
        "`unique` cannot be enforced on items that are arrays or objects with more than 64 values"
    )]
    UniqueContainers,
    /// The vocabulary could be led to where it cannot finish.
    #[error("the grammar needs the byte {byte:#04x} ({:?}), which is not a token on its own; add byte tokens to the vocabulary", char::from(*byte))]
    MissingByte {
        /// The byte.
        byte: u8,
    },
    /// A format's grammar was given where that of one JSON value is needed.
    #[error("a format is not a JSON value; give the grammar of one of its schemas")]
    NotJson,
    /// A format's exact token is an end token, or past the last token.
    #[error("the format's token {token} is an end token or not in the vocabulary; check its id")]
    UnusableToken {
        /// The id.
        token: u32,
    },
    /// A format's exact token is plain text that has another meaning in the same place.
    #[error(
        "the format is ambiguous: token {token} could stand for itself or for its text; use a \
         literal or a marker with that text"
    )]
    AmbiguousToken {
        /// The id.
        token: u32,
    },
    /// The masks are past the limit.
    #[error(
        "the token masks are past the limit of {limit} bytes; simplify the patterns or their lengths"
    )]
    TooLarge {
        /// The most bytes of masks.
        limit: usize,
    },
    /// Tables were made for other tokens.
    #[error(
        "these masks are for the vocabulary {expected:016x}, not {found:016x}; bake them with this model's tokenizer"
    )]
    WrongVocab {
        /// The fingerprint of the tables' vocabulary.
        expected: u64,
        /// The fingerprint of the one that was given.
        found: u64,
    },
}

/// Why a matcher that never allocates cannot follow a constraint.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RoomError {
    /// One of the matcher's sizes is too small.
    #[error(
        "these masks need a matcher whose `{size}` is at least {needed}, not {given}; use the \
         matcher type that was baked beside them"
    )]
    TooSmall {
        /// The parameter of [`Matcher`](crate::Matcher).
        size: &'static str,
        /// What it is.
        given: usize,
        /// The least that will do.
        needed: usize,
    },
    /// The vocabulary is past a limit on what a step keeps on the call stack.
    #[error("the vocabulary needs an allocator: it has more than {limit} {what}")]
    Vocab {
        /// What there is too much of.
        what: &'static str,
        /// The most that there may be.
        limit: usize,
    },
}

/// Why a matcher refused a call. It is then as it was before.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MatchError {
    /// The token is not in the mask.
    #[error("token {token} is not allowed here; pick tokens from the mask")]
    NotAllowed {
        /// The token.
        token: u32,
    },
    /// The token fits the grammar but not the budget.
    #[error("after token {token} the document could not end within the budget")]
    OverBudget {
        /// The token.
        token: u32,
    },
    /// The id is past the last token.
    #[error("token {token} is not among the vocabulary's {len} tokens")]
    UnknownToken {
        /// The id.
        token: u32,
        /// How many tokens there are.
        len: usize,
    },
    /// Text that was fed as bytes does not fit.
    #[error("the byte at offset {offset} is not allowed here")]
    ByteNotAllowed {
        /// From the start of the bytes that were given.
        offset: usize,
    },
    /// The matcher does not remember that many tokens.
    #[error("cannot take back {count} tokens, only {reach}; see `set_rollback_window`")]
    RollbackTooFar {
        /// What was asked for.
        count: usize,
        /// How many it could take back.
        reach: usize,
    },
    /// The budget is below [`Matcher::min_budget`](crate::Matcher::min_budget).
    #[error("a budget of {budget} tokens is too small: ending the document may take {needed}")]
    BudgetTooSmall {
        /// What was given.
        budget: usize,
        /// The least that is accepted.
        needed: usize,
    },
}
