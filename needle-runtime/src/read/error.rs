//! Why a text could not be read, and where.

use alloc::boxed::Box;
use alloc::string::String;
use core::fmt;

use super::{BYTE_ORDER_MARK, hint, path};

/// A text that is not JSON, or whose value breaks a constraint.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ReadErrorKind,
    path: String,
    offset: usize,
    line: usize,
    column: usize,
    hint: Option<&'static str>,
}

/// The kinds of [`ReadError`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReadErrorKind {
    /// The text is not JSON.
    #[error("invalid JSON: expected {expected}")]
    Syntax {
        /// What JSON allows here.
        expected: &'static str,
    },
    /// The text stops inside the value.
    #[error("the text ends before the value does")]
    UnexpectedEnd,
    /// Something follows the value.
    #[error("there is more text after the value")]
    TrailingText,
    /// A `\u` escape is half of a surrogate pair.
    #[error("the escape is half of a surrogate pair")]
    LoneSurrogate,
    /// Arrays and objects nest too deep.
    #[error("nested more than {limit} deep")]
    TooDeep {
        /// The most that is allowed.
        limit: u32,
    },
    /// An object has a key twice.
    #[error("the key {0:?} is repeated")]
    RepeatedKey(String),
    /// An object lacks a required key.
    #[error("the key {0:?} is missing")]
    MissingKey(String),
    /// An object has a key that it does not allow.
    #[error("the key {0:?} is not allowed")]
    UnknownKey(String),
    /// The value has another JSON type.
    #[error("expected {expected}, found {found}")]
    WrongType {
        /// What is allowed.
        expected: String,
        /// What is there.
        found: &'static str,
    },
    /// A number is outside its bounds, or too large for its type.
    #[error("the number must be {expected}")]
    OutOfRange {
        /// The bound that it breaks.
        expected: String,
    },
    /// A string, array or object is too short.
    #[error("the count of {unit} must be at least {min}, not {found}")]
    TooFew {
        /// What is counted.
        unit: &'static str,
        /// The least that is allowed.
        min: u32,
        /// How many there are.
        found: usize,
    },
    /// A string, array or object is too long.
    #[error("the count of {unit} must be at most {max}, not {found}")]
    TooMany {
        /// What is counted.
        unit: &'static str,
        /// The most that is allowed.
        max: u32,
        /// How many there are.
        found: usize,
    },
    /// An array of unique items has one twice.
    #[error("the item is repeated")]
    RepeatedItem,
    /// The value breaks a pattern, a format, a list of choices or a `multiple_of`.
    #[error("expected {expected}")]
    Mismatch {
        /// What is allowed.
        expected: String,
    },
    /// A `#[serde(try_from)]` conversion failed, with this message.
    #[error("{0}")]
    Refused(String),
}

impl ReadErrorKind {
    /// Whether no schema at all would take the text.
    pub(super) fn is_malformed(&self) -> bool {
        matches!(
            self,
            Self::Syntax { .. } | Self::UnexpectedEnd | Self::LoneSurrogate | Self::TooDeep { .. }
        )
    }
}

impl ReadError {
    #[doc(hidden)]
    #[cold]
    pub fn new(offset: usize, kind: ReadErrorKind) -> Self {
        Self(Box::new(Details {
            kind,
            path: String::new(),
            offset,
            line: 0,
            column: 0,
            hint: None,
        }))
    }

    /// The error for a value that a `TryFrom` has refused.
    #[doc(hidden)]
    #[cold]
    pub fn refused(offset: usize, why: &dyn fmt::Display) -> Self {
        Self::new(offset, ReadErrorKind::Refused(alloc::format!("{why}")))
    }

    #[cold]
    pub(crate) fn mismatch(offset: usize, expected: impl Into<String>) -> Self {
        Self::new(offset, ReadErrorKind::Mismatch { expected: expected.into() })
    }

    #[cold]
    pub(super) fn located_in(self, text: &str) -> Self {
        self.located_in_part(text, 0)
    }

    /// The JSON that the error is in starts at `start`.
    #[cold]
    pub(crate) fn located_in_part(mut self, text: &str, start: usize) -> Self {
        let before = &text[..text.floor_char_boundary(self.0.offset)];
        let before = before.strip_prefix(BYTE_ORDER_MARK).unwrap_or(before);
        self.0.line = before.split('\n').count();
        self.0.column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        if let ReadErrorKind::Syntax { .. } | ReadErrorKind::TrailingText = self.0.kind {
            self.0.hint = hint::between(before, &text[text.floor_char_boundary(self.0.offset)..]);
        }
        self.0.path = path::at(text, start, self.0.offset);
        self
    }

    /// What is wrong.
    pub fn kind(&self) -> &ReadErrorKind {
        &self.0.kind
    }

    /// The likely cause, where the text has a common slip such as a comment or a trailing comma.
    pub fn hint(&self) -> Option<&'static str> {
        self.0.hint
    }

    /// The value at fault, such as `items[2].price`. Empty for the root.
    pub fn path(&self) -> &str {
        &self.0.path
    }

    /// Where the fault is, in bytes from the start of the text. For a missing key or a wrong
    /// count of items, that is the closing bracket.
    pub fn offset(&self) -> usize {
        self.0.offset
    }

    /// The line of the [`offset`](Self::offset), from 1.
    pub fn line(&self) -> usize {
        self.0.line
    }

    /// The column of the [`offset`](Self::offset), in characters from 1.
    pub fn column(&self) -> usize {
        self.0.column
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { kind, path, line, column, hint, .. } = &*self.0;
        let separator = if path.is_empty() { "" } else { ": " };
        write!(out, "{path}{separator}{kind}")?;
        hint.iter().try_for_each(|hint| write!(out, "; {hint}"))?;
        write!(out, " (line {line}, column {column})")
    }
}

impl core::error::Error for ReadError {}
