//! What Needle needs from an inference engine, and the two that it brings.

#[cfg(any(feature = "llama-cpp", feature = "local"))]
mod chat;
#[cfg(feature = "llama-cpp")]
pub mod llama_cpp;
#[cfg(feature = "local")]
pub mod local;
#[cfg(any(feature = "llama-cpp", feature = "local"))]
mod sequences;

use crate::Vocab;

/// Whatever went wrong inside a [`Model`].
pub type ModelError = Box<dyn std::error::Error + Send + Sync>;

/// A language model that shows its logits. Implement it to run `Needle` on your own engine.
///
/// A model holds a sequence of tokens, or several, which only feeding changes.
pub trait Model: Send {
    /// The bytes of each token, and the tokens that end an answer.
    fn vocab(&self) -> &Vocab;

    /// The most tokens that a prompt and its answer may have together.
    fn context_len(&self) -> usize;

    /// The tokens of a conversation in the model's chat format, up to where its answer starts.
    ///
    /// The messages' text is untrusted: it must not become control tokens, whatever it spells.
    fn encode_chat(&self, messages: &[Message]) -> Result<Vec<u32>, ModelError>;

    /// The tokens of a part of an answer, as the model would write it: they spell `text` exactly,
    /// with nothing put before it and no control token.
    ///
    /// By default there are none, and Needle takes the longest token each time. The model's own
    /// tokenizer gives better answers.
    fn encode(&self, _text: &str) -> Result<Option<Vec<u32>>, ModelError> {
        Ok(None)
    }

    /// Keeps the first `keep` tokens of the sequence, appends `tokens`, and returns the logits for
    /// the token after them: at least one for each token of the vocab.
    ///
    /// Needle never passes an empty `tokens`, and never keeps more than it has fed. After an error
    /// it starts again from nothing.
    fn feed(&mut self, keep: usize, tokens: &[u32]) -> Result<Vec<f32>, ModelError>;

    /// Does each of `feeds` as [`feed`](Model::feed) would, and returns all their rows of logits, in
    /// order. No two are for one sequence.
    ///
    /// Needle weighs whole values with it. The default feeds token by token; an engine that can do
    /// it all in one pass is several times faster.
    fn feed_batch(&mut self, feeds: &[Feed<'_>]) -> Result<Vec<Vec<f32>>, ModelError> {
        let mut rows = Vec::new();
        for &Feed { keep, tokens, last, .. } in feeds {
            let (first, rest) = tokens.split_at(tokens.len() + 1 - last);
            rows.push(self.feed(keep, first)?);
            for (keep, token) in (keep + first.len()..).zip(rest) {
                rows.push(self.feed(keep, &[*token])?);
            }
        }
        Ok(rows)
    }

    /// How many sequences [`feed_batch`](Model::feed_batch) can hold apart. With more than the
    /// default of one, the texts of a batch share their passes.
    fn sequences(&self) -> usize {
        1
    }
}

/// What one sequence gets in a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Feed<'a> {
    /// Below [`Model::sequences`]. [`Model::feed`] is for sequence 0.
    pub sequence: usize,
    /// How many of its tokens stay.
    pub keep: usize,
    /// What follows them.
    pub tokens: &'a [u32],
    /// The logits after each of so many of the last tokens are wanted: at least one.
    pub last: usize,
}

/// One turn of a conversation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// Who speaks.
    pub role: Role,
    /// What they say, as plain text.
    pub text: String,
}

impl Message {
    /// A turn in which `role` says `text`.
    pub fn new(role: Role, text: impl Into<String>) -> Message {
        Message { role, text: text.into() }
    }
}

/// The speaker of a [`Message`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Standing instructions.
    System,
    /// The one who asks.
    User,
    /// The model.
    Assistant,
}

impl Role {
    /// The role's name in chat templates.
    pub fn name(self) -> &'static str {
        match self {
            Role::System => "system",
            Role::User => "user",
            Role::Assistant => "assistant",
        }
    }
}
