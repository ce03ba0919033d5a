//! Tool calls, as each family of models writes them.
//!
//! The envelope spells a call's name, and only its arguments are a JSON value. So a call is a path
//! in a trie of names, and costs the same however many tools there are.

mod choice;
mod grammar;
mod read;
mod write;

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

pub use choice::ToolChoice;
pub use write::Piece;

use super::Marker;
use crate::policy::{Policy, Spacing};
use crate::vocab::Vocab;

const THINK: &str = "<think>";
const END_THINK: &str = "</think>";
const TOOL_CALL: &str = "<tool_call>";
const END_TOOL_CALL: &str = "</tool_call>";
const PYTHON_TAG: &str = "<|python_tag|>";
const TOOL_CALLS: &str = "[TOOL_CALLS]";
const MARKERS: [&str; 6] = [THINK, END_THINK, TOOL_CALL, END_TOOL_CALL, PYTHON_TAG, TOOL_CALLS];

/// How a family of models writes calls. `CALL` is `{"name": …, "arguments": …}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CallStyle {
    /// `[CALL, CALL]`, and `[]` for no call.
    Json,
    /// Hermes and Qwen: an answer, then `<tool_call>\nCALL\n</tool_call>` for each call.
    Hermes,
    /// An answer, then `<tool_call>[CALL, CALL]</tool_call>`, whose list may be empty.
    SmolLm2,
    /// An answer or one `{"name": …, "parameters": …}`, which may follow `<|python_tag|>`.
    Llama3,
    /// An answer, then `[TOOL_CALLS][CALL, CALL]`. A call may end with an `"id"`.
    Mistral,
    /// Needle 2: reasoning, then a compact `<tool_call>[CALL,CALL]</tool_call>`, which may be empty.
    Needle2,
}

impl CallStyle {
    /// The marker before the calls.
    fn opener(self) -> Option<&'static str> {
        match self {
            Self::Json => None,
            Self::Hermes | Self::SmolLm2 | Self::Needle2 => Some(TOOL_CALL),
            Self::Llama3 => Some(PYTHON_TAG),
            Self::Mistral => Some(TOOL_CALLS),
        }
    }

    fn closer(self) -> Option<&'static str> {
        (self.opener() == Some(TOOL_CALL)).then_some(END_TOOL_CALL)
    }

    fn arguments_key(self) -> &'static str {
        if self == Self::Llama3 { "parameters" } else { "arguments" }
    }

    fn has_answer(self) -> bool {
        !matches!(self, Self::Json | Self::Needle2)
    }

    fn has_empty_list(self) -> bool {
        matches!(self, Self::Json | Self::SmolLm2 | Self::Needle2)
    }
}

/// Whether a reply starts with free text between `<think>` and `</think>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reasoning {
    /// It does not. The masks forbid `<think>`.
    Off,
    /// As the model likes.
    Optional,
    /// It does.
    Required,
    /// The prompt ends with `<think>`, so the reply starts inside it.
    Opened,
}

/// One model's way to write calls. It makes their grammar, reads them and writes them.
///
/// ```
/// # use needle_runtime::{CallFormat, CallStyle, NeedleTool, ToolChoice, Vocab};
/// let format = CallFormat::new(CallStyle::Json);
/// let grammar = format.grammar([("dim", u8::grammar()), ("lock", bool::grammar())])?;
/// let vocab = Vocab::new((0..=255).map(|byte| Some(vec![byte])).chain([None]), &[256])?;
/// let mut matcher = grammar.bind(&vocab)?.matcher_for(&ToolChoice::auto().among([1]))?;
/// assert!(matcher.advance_bytes(br#"[{"name": "d"#).is_err());
///
/// let reply = format.read(r#"[{"name": "lock", "arguments": true}]"#)?;
/// assert_eq!((&*reply.calls[0].name, reply.calls[0].arguments), ("lock", "true"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct CallFormat {
    style: CallStyle,
    reasoning: Reasoning,
    policy: Policy,
    /// Beside [`MARKERS`].
    tokens: [Option<u32>; MARKERS.len()],
}

impl CallFormat {
    /// A style with its family's spacing, and with every marker as plain text. Reasoning is
    /// optional for [`Needle2`](CallStyle::Needle2), and otherwise off.
    pub fn new(style: CallStyle) -> Self {
        let (reasoning, spacing) = match style {
            CallStyle::Needle2 => (Reasoning::Optional, Spacing::Compact),
            _ => (Reasoning::Off, Spacing::Spaced),
        };
        Self { style, reasoning, policy: Policy::new().spacing(spacing), tokens: [None; _] }
    }

    /// Sets whether a reply starts with reasoning.
    pub fn reasoning(self, reasoning: Reasoning) -> Self {
        Self { reasoning, ..self }
    }

    /// Sets the policy of the arguments, and the spacing around them.
    pub fn policy(self, policy: Policy) -> Self {
        Self { policy, ..self }
    }

    /// Asks `token_of` for the token of each marker, such as `<tool_call>`. A marker that has one
    /// may be written in either form.
    pub fn special_tokens(self, token_of: impl FnMut(&str) -> Option<u32>) -> Self {
        Self { tokens: MARKERS.map(token_of), ..self }
    }

    /// The text of a reply's tokens, with each marker spelled out, for [`read`](Self::read).
    /// Other special tokens are left out, and half a character becomes U+FFFD.
    pub fn decode(&self, vocab: &Vocab, tokens: &[u32]) -> String {
        let spelled = |token| {
            let index = self.tokens.iter().position(|&known| known == Some(token))?;
            Some(MARKERS[index].as_bytes())
        };
        let bytes = tokens.iter().filter_map(|&id| vocab.token(id).or_else(|| spelled(id)));
        String::from_utf8_lossy(&bytes.flatten().copied().collect::<Vec<_>>()).into_owned()
    }

    fn marker(&self, text: &'static str) -> Marker {
        let index = MARKERS.iter().position(|&known| known == text);
        Marker::new(text, index.and_then(|index| self.tokens[index]))
    }
}

/// What a model said in one turn.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply<'a> {
    /// What stood between the tags, without the whitespace around it.
    pub reasoning: Option<&'a str>,
    /// The plain text before the calls or in their place, likewise. It may be empty.
    pub answer: &'a str,
    /// In the order in which they were written.
    pub calls: Vec<Call<'a>>,
}

/// One call in a [`Reply`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call<'a> {
    /// The tool's name.
    pub name: Cow<'a, str>,
    /// A JSON value, for [`from_json`](crate::NeedleTool::from_json).
    pub arguments: &'a str,
    /// Where the arguments stand in the text that was read.
    pub range: Range<usize>,
    /// Mistral's calls have one, of nine letters and digits.
    pub id: Option<Cow<'a, str>>,
}

impl<'a> Call<'a> {
    /// A call to write.
    pub fn new(name: impl Into<Cow<'a, str>>, arguments: &'a str) -> Self {
        Self { name: name.into(), arguments, range: 0..0, id: None }
    }
}
