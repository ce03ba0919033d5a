//! The format of each style.

use alloc::string::ToString;
use alloc::vec::Vec;

use hashbrown::HashSet;

use super::choice::Mode;
use super::{CallFormat, CallStyle, END_THINK, Reasoning, THINK};
use crate::format::text::FreeText;
use crate::format::{Format, FormatError, Part, compile};
use crate::grammar::Grammar;
use crate::policy::Spacing;
use crate::read::Quoted;

/// The characters in the id of a Mistral call.
const ID_CHARS: u32 = 9;

impl CallFormat {
    /// The grammar of a reply that may call `tools`, each a name and the grammar of its arguments.
    /// Bind it once: every [`ToolChoice`](crate::ToolChoice) uses the same masks.
    ///
    /// # Errors
    ///
    /// If two tools have one name, if a tool's grammar is itself a format's, or at a limit.
    pub fn grammar(
        &self,
        tools: impl IntoIterator<Item = (impl AsRef<str>, Grammar)>,
    ) -> Result<Grammar, FormatError> {
        let (mut names, mut named) = (HashSet::new(), Vec::new());
        let key = Format::sequence([self.separator(","), self.key(self.style.arguments_key())]);
        for (index, (name, grammar)) in (0..).zip(tools) {
            let name = name.as_ref();
            if !names.insert(name.to_string()) {
                return Err(FormatError::RepeatedTool(name.into()));
            }
            if grammar.format().is_some() {
                return Err(FormatError::NotJson(name.into()));
            }
            let name = Format::literal(Quoted(name).to_string());
            let arguments = Format::new(Part::Schema(grammar, index));
            named.push(Format::sequence([name, key.clone(), arguments]));
        }
        let (some, any) = self.after_opener(self.call(Format::choice(named)));
        let replies = Mode::ALL.map(|mode| {
            self.with_reasoning(self.body(mode, if mode == Mode::Required { &some } else { &any }))
        });
        Ok(compile(&replies, names.len() as u32)?.with_policy(self.policy))
    }

    fn separator(&self, text: &str) -> Format {
        let space = match self.policy.spacing {
            Spacing::Flexible => Format::optional(Format::literal(" ")),
            Spacing::Spaced => Format::literal(" "),
            Spacing::Compact => Format::literal(""),
        };
        Format::sequence([Format::literal(text), space])
    }

    fn key(&self, name: &str) -> Format {
        Format::sequence([Format::literal(Quoted(name).to_string()), self.separator(":")])
    }

    fn call(&self, name_and_arguments: Format) -> Format {
        let mut parts = Vec::from([Format::literal("{"), self.key("name"), name_and_arguments]);
        if self.style == CallStyle::Mistral {
            let chars = ('0'..='z').filter(char::is_ascii_alphanumeric).map(Format::literal);
            let id =
                Format::repeat(Format::choice(chars), Format::literal(""), ID_CHARS..=ID_CHARS);
            let quote = Format::literal("\"");
            let member = [self.separator(","), self.key("id"), quote.clone(), id, quote];
            parts.push(Format::optional(Format::sequence(member)));
        }
        parts.push(Format::literal("}"));
        Format::sequence(parts)
    }

    /// What follows the opening marker: with at least one call, and with any number that the style
    /// can write there. The two end in the same parts, so that the tools' states are built once.
    fn after_opener(&self, call: Format) -> (Format, Format) {
        let marker = |text: Option<_>| {
            text.map_or(Format::literal(""), |text| Format::marker(self.marker(text)))
        };
        let (closer, newline) = (marker(self.style.closer()), Format::literal("\n"));
        let calls = match self.style {
            CallStyle::Llama3 => call,
            CallStyle::Hermes => Format::repeat(
                Format::sequence([newline.clone(), call, newline.clone(), closer]),
                Format::sequence([newline, marker(self.style.opener())]),
                1..,
            ),
            style => {
                let items = Format::repeat(call, self.separator(","), 1..);
                // Mistral's older templates have a space here, and SmolLM2's prompt has line breaks.
                let optional = |of: CallStyle, text: &str| {
                    Format::optional(Format::literal(if style == of { text } else { "" }))
                };
                let line = optional(CallStyle::SmolLm2, "\n");
                let open =
                    Format::sequence([optional(CallStyle::Mistral, " "), Format::literal("[")]);
                let close = Format::sequence([Format::literal("]"), closer]);
                let some =
                    Format::sequence([open.clone(), line.clone(), items, line, close.clone()]);
                if style.has_empty_list() {
                    return (some.clone(), Format::choice([some, Format::sequence([open, close])]));
                }
                some
            }
        };
        (calls.clone(), calls)
    }

    /// A reply after its reasoning.
    fn body(&self, mode: Mode, after_opener: &Format) -> Format {
        let style = self.style;
        let Some(opener) = style.opener().map(|text| self.marker(text)) else {
            return after_opener.clone();
        };
        let is_llama = style == CallStyle::Llama3;
        let after = |before: Format| Format::sequence([before, after_opener.clone()]);
        let opening = Format::marker(opener.clone());
        let calls = after(if is_llama { Format::optional(opening) } else { opening });
        match mode {
            Mode::Auto if style.has_answer() => {
                // Also with reasoning off: a call after `<think>` would be a draft.
                let text = |until, banned: &[_]| {
                    let banned = [self.marker(THINK)].iter().chain(banned).cloned().collect();
                    let not_first = is_llama.then_some(b'{');
                    let text = FreeText { until, banned, not_first, is_reasoning: false };
                    Format::new(Part::Text(text))
                };
                let answer = text(None, core::slice::from_ref(&opener));
                Format::choice([
                    answer,
                    if is_llama { calls } else { after(text(Some(opener), &[])) },
                ])
            }
            Mode::WithoutAnswer if !style.has_empty_list() => Format::optional(calls),
            _ => calls,
        }
    }

    fn with_reasoning(&self, body: Format) -> Format {
        let gap = Format::repeat(Format::literal("\n"), Format::literal(""), 0..=2);
        let inside = Format::sequence([Format::reasoning_until(self.marker(END_THINK)), gap]);
        let whole = Format::sequence([Format::marker(self.marker(THINK)), inside.clone()]);
        match self.reasoning {
            Reasoning::Off => body,
            Reasoning::Optional => Format::sequence([Format::optional(whole), body]),
            Reasoning::Required => Format::sequence([whole, body]),
            Reasoning::Opened => Format::sequence([inside, body]),
        }
    }
}
