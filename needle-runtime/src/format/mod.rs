//! Replies that are more than one JSON value: markers, free text and values in an *envelope*.
//!
//! A [`Format`] is a tree of parts. It becomes [`threads`], and those one deterministic
//! [`envelope`](crate::envelope), whose edges read a byte, an exact token or a whole JSON value.

mod calls;
mod determinize;
mod error;
mod routes;
mod text;
mod threads;
mod validate;

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::{Bound, RangeBounds};

pub use calls::{Call, CallFormat, CallStyle, Piece, Reasoning, Reply, ToolChoice};
pub use error::{ChoiceError, FormatError};

use crate::envelope::Envelope;
use crate::grammar::Grammar;
use crate::machine::{Machine, ValueId};
use crate::table::NONE;
use text::FreeText;

/// No format nests deeper.
const MAX_NESTING: u32 = 128;

/// The layout of a reply. Its [`grammar`](Self::grammar) is bound and matched like a schema's.
/// Cloning it is cheap.
///
/// ```
/// # use needle_runtime::{Format, NeedleTool, Vocab};
/// let format = Format::sequence([
///     Format::text_until("\nScores: "),
///     Format::repeat(Format::schema(u8::grammar()), Format::literal("; "), 1..=3),
/// ]);
/// let vocab = Vocab::new((0..=255).map(|byte| Some(vec![byte])).chain([None]), &[256])?;
/// let mut matcher = format.grammar()?.bind(&vocab)?.matcher();
/// matcher.advance_bytes(b"Both are good.\nScores: 9; 25")?;
/// assert!(matcher.is_complete() && !matcher.allows(b'6'.into()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Format {
    part: Arc<Part>,
    depth: u32,
}

#[derive(Debug)]
enum Part {
    Literal(String),
    Token(u32),
    /// With the index of the tool whose arguments it is, or [`NONE`].
    Schema(Grammar, u32),
    Sequence(Vec<Format>),
    Choice(Vec<Format>),
    Repeat {
        item: Format,
        separator: Format,
        min: u32,
        max: u32,
    },
    Text(FreeText),
    /// Building never fails, so a fault waits here for [`Format::grammar`].
    Refused(FormatError),
}

/// Text that a model may also have as one special token.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Marker {
    text: String,
    token: Option<u32>,
}

impl Marker {
    /// A marker that is `text`, over any plain tokens, or else the one `token`.
    pub fn new(text: impl Into<String>, token: Option<u32>) -> Self {
        Self { text: text.into(), token }
    }

    /// How it is spelled.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The token that stands for it.
    pub fn token(&self) -> Option<u32> {
        self.token
    }
}

impl From<&str> for Marker {
    fn from(text: &str) -> Self {
        Self::new(text, None)
    }
}

impl Format {
    fn new(part: Part) -> Self {
        let below = match &part {
            Part::Sequence(parts) | Part::Choice(parts) => parts.iter().map(|it| it.depth).max(),
            Part::Repeat { item, separator, .. } => Some(item.depth.max(separator.depth)),
            _ => None,
        };
        match below.unwrap_or(0) {
            MAX_NESTING.. => Self::new(Part::Refused(FormatError::TooDeep { limit: MAX_NESTING })),
            depth => Self { part: Arc::new(part), depth: depth + 1 },
        }
    }

    /// Exactly this text, over any plain tokens.
    pub fn literal(text: impl Into<String>) -> Self {
        Self::new(Part::Literal(text.into()))
    }

    /// Exactly this token, special or plain.
    pub fn token(id: u32) -> Self {
        Self::new(Part::Token(id))
    }

    /// A marker, in either of its forms.
    pub fn marker(marker: impl Into<Marker>) -> Self {
        let Marker { text, token } = marker.into();
        Self::choice(token.map(Self::token).into_iter().chain([Self::literal(text)]))
    }

    /// A document of `grammar`, under the policy of the format's own grammar.
    pub fn schema(grammar: Grammar) -> Self {
        match grammar.format() {
            Some(compiled) => compiled.source.clone(),
            None => Self::new(Part::Schema(grammar, NONE)),
        }
    }

    /// Each of `parts` in turn.
    pub fn sequence(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Part::Sequence(parts.into_iter().collect()))
    }

    /// Any one of `options`.
    pub fn choice(options: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Part::Choice(options.into_iter().collect()))
    }

    /// `part`, or nothing.
    pub fn optional(part: Self) -> Self {
        Self::choice([part, Self::literal("")])
    }

    /// `item` as many times as `count` allows, with `separator` between each two.
    pub fn repeat(item: Self, separator: Self, count: impl RangeBounds<u32>) -> Self {
        let min = match count.start_bound() {
            Bound::Included(&min) => min,
            Bound::Excluded(&below) => below.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let max = match count.end_bound() {
            Bound::Included(&max) => Some(max),
            Bound::Excluded(&above) => above.checked_sub(1),
            Bound::Unbounded => Some(NONE),
        };
        Self::new(match max.filter(|&max| min <= max) {
            Some(max) => Part::Repeat { item, separator, min, max },
            None => Part::Refused(FormatError::EmptyRange),
        })
    }

    /// Any UTF-8 text, or none.
    pub fn text() -> Self {
        Self::new(Part::Text(FreeText::default()))
    }

    /// Any UTF-8 text up to the first `terminator`, and the terminator.
    pub fn text_until(terminator: impl Into<Marker>) -> Self {
        Self::new(Part::Text(FreeText { until: Some(terminator.into()), ..FreeText::default() }))
    }

    /// As [`text_until`](Self::text_until), and held to the
    /// [reasoning budget](crate::Matcher::set_reasoning_budget).
    pub fn reasoning_until(terminator: impl Into<Marker>) -> Self {
        let until = Some(terminator.into());
        Self::new(Part::Text(FreeText { until, is_reasoning: true, ..FreeText::default() }))
    }

    /// The grammar of the whole reply. Its policy is that of the schemas if they all have the same,
    /// and otherwise the default.
    ///
    /// # Errors
    ///
    /// If the format is ambiguous about where a value starts or ends, or at a limit.
    pub fn grammar(&self) -> Result<Grammar, FormatError> {
        compile(core::slice::from_ref(self), 0)
    }
}

/// What the grammar of a format holds.
#[derive(Debug)]
pub(crate) struct Compiled {
    source: Format,
    /// Every schema, linked.
    pub machine: Machine,
    /// One schema's value, or `null` if there is none.
    pub root: ValueId,
    pub envelope: Envelope,
}

/// One grammar with a start for each of `formats`. They share the parts that they end with.
fn compile(formats: &[Format], tools: u32) -> Result<Grammar, FormatError> {
    let mut builder = threads::Builder::new();
    let starts = formats.iter().map(|format| builder.add(format, threads::END));
    let starts = starts.collect::<Result<Vec<_>, _>>()?;
    let (threads, machine, root, policy) = builder.finish()?;
    let envelope = determinize::determinize(&threads, &machine, &starts, tools)?;
    let compiled = Compiled { source: formats[0].clone(), machine, root, envelope };
    Ok(Grammar::from_format(compiled).with_policy(policy))
}
