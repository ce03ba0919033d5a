//! Which calls one reply may make.

use alloc::vec::Vec;

use crate::table::NONE;

/// The starts of a grammar of calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Mode {
    #[default]
    Auto,
    WithoutAnswer,
    Required,
}

impl Mode {
    pub const ALL: [Self; 3] = [Self::Auto, Self::WithoutAnswer, Self::Required];
}

/// Which calls one reply may make, for [`Constraint::matcher_for`](crate::Constraint::matcher_for).
/// A tool is its index among those given to [`CallFormat::grammar`](crate::CallFormat::grammar).
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct ToolChoice {
    pub(crate) mode: Mode,
    /// `None` for all of them.
    pub(crate) tools: Option<Vec<usize>>,
    pub(crate) max_calls: u32,
}

impl ToolChoice {
    /// Any calls or none, and a plain answer if the style has one.
    pub const fn auto() -> Self {
        Self { mode: Mode::Auto, tools: None, max_calls: NONE }
    }

    /// At least one call, and no plain answer.
    pub const fn required() -> Self {
        Self { mode: Mode::Required, tools: None, max_calls: NONE }
    }

    /// No call.
    pub fn none() -> Self {
        Self::auto().at_most(0)
    }

    /// Exactly one call, of this tool.
    pub fn only(tool: usize) -> Self {
        Self::required().among([tool]).at_most(1)
    }

    /// Makes every tool but these unreachable.
    pub fn among(self, tools: impl IntoIterator<Item = usize>) -> Self {
        Self { tools: Some(tools.into_iter().collect()), ..self }
    }

    /// Limits the calls in the reply.
    pub fn at_most(self, calls: usize) -> Self {
        Self { max_calls: calls.try_into().unwrap_or(NONE), ..self }
    }

    /// Allows no plain answer. A reply with no call is then an empty list if the style has one,
    /// and otherwise empty.
    pub fn without_answer(self) -> Self {
        Self { mode: if self.mode == Mode::Auto { Mode::WithoutAnswer } else { self.mode }, ..self }
    }
}

impl Default for ToolChoice {
    fn default() -> Self {
        Self::auto()
    }
}
