//! Writes a reply as its family's chat template would, for a conversation's history.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::{Call, CallFormat, CallStyle, END_THINK, END_TOOL_CALL, Reasoning, Reply};
use super::{THINK, TOOL_CALL};
use crate::format::{FormatError, Marker};
use crate::policy::Spacing;
use crate::read::{Quoted, Reader};

/// A stretch of a written reply. They are apart so that users' text need never become a token of
/// control, whatever it spells.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    /// To be encoded as plain tokens.
    Text(String),
    /// To be its token, if it has one.
    Marker(Marker),
}

impl Piece {
    /// How it is spelled.
    pub fn as_str(&self) -> &str {
        match self {
            Self::Text(text) => text,
            Self::Marker(marker) => marker.text(),
        }
    }
}

impl CallFormat {
    /// A whole turn of the model's, without its end token. Reasoning is left out where it is
    /// [off](Reasoning::Off), and otherwise has both its tags.
    ///
    /// # Errors
    ///
    /// If some arguments are not JSON, or the style has no place for an answer or a second call.
    pub fn write(&self, reply: &Reply<'_>) -> Result<Vec<Piece>, FormatError> {
        let (style, mut out) = (self.style, Writer { format: self, pieces: Vec::new() });
        let calls = reply.calls.iter().map(|call| self.call_text(call));
        let calls = calls.collect::<Result<Vec<_>, _>>()?;
        let has_answer = !reply.answer.is_empty();
        if has_answer && !style.has_answer() {
            return Err(FormatError::Unwritable("a plain answer"));
        }
        if style == CallStyle::Llama3 && calls.len() + usize::from(has_answer) > 1 {
            return Err(FormatError::Unwritable("more than one call or answer in a turn"));
        }
        if let Some(reasoning) = reply.reasoning.filter(|_| self.reasoning != Reasoning::Off) {
            out.marker(THINK).text("\n").text(reasoning).text("\n").marker(END_THINK);
            out.text(if style == CallStyle::Needle2 { "\n" } else { "\n\n" });
        }
        out.text(reply.answer);
        match style {
            _ if calls.is_empty() && (has_answer || !style.has_empty_list()) => {}
            CallStyle::Llama3 => _ = out.text(&calls[0]),
            CallStyle::Hermes => {
                for (index, call) in calls.iter().enumerate() {
                    out.text(if index > 0 || has_answer { "\n" } else { "" });
                    out.marker(TOOL_CALL).text("\n").text(call).text("\n").marker(END_TOOL_CALL);
                }
            }
            _ => {
                style.opener().map(|opener| out.marker(opener));
                out.text("[").text(&calls.join(&format!(",{}", self.space()))).text("]");
                style.closer().map(|closer| out.marker(closer));
            }
        }
        Ok(out.pieces)
    }

    fn space(&self) -> &'static str {
        if self.policy.spacing == Spacing::Compact { "" } else { " " }
    }

    fn call_text(
        &self,
        Call { name, arguments, id, .. }: &Call<'_>,
    ) -> Result<String, FormatError> {
        let range = Reader::document(arguments, Reader::extent);
        let arguments = &arguments[range.map_err(|_| FormatError::NotJson(name.to_string()))?];
        let (space, name, key) = (self.space(), Quoted(name), self.style.arguments_key());
        let id = id.as_deref().filter(|_| self.style == CallStyle::Mistral);
        let id = id.map(|id| format!(r#",{space}"id":{space}{}"#, Quoted(id))).unwrap_or_default();
        Ok(format!(r#"{{"name":{space}{name},{space}"{key}":{space}{arguments}{id}}}"#))
    }
}

struct Writer<'a> {
    format: &'a CallFormat,
    pieces: Vec<Piece>,
}

impl Writer<'_> {
    fn text(&mut self, text: &str) -> &mut Self {
        match self.pieces.last_mut() {
            Some(Piece::Text(last)) => last.push_str(text),
            _ if text.is_empty() => {}
            _ => self.pieces.push(Piece::Text(text.into())),
        }
        self
    }

    fn marker(&mut self, text: &'static str) -> &mut Self {
        self.pieces.push(Piece::Marker(self.format.marker(text)));
        self
    }
}
