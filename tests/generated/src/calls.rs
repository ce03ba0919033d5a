use needle::{CallFormat, CallStyle, Grammar, NeedleTool, Reasoning};

use crate::derived::{Level, Ticket};

/// A grammar of tool calls that the build script bakes.
///
/// # Panics
///
/// If its two tools have no grammar.
#[must_use]
pub fn tool_calls() -> Grammar {
    let format = CallFormat::new(CallStyle::Hermes).reasoning(Reasoning::Optional);
    format.grammar([("file", Ticket::grammar()), ("filter", Level::grammar())]).unwrap()
}
