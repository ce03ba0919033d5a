//! Decoding: a prompt and a constraint in, an answer with scored values out.
//!
//! A [`Writer`] walks the machine. It writes what is forced without asking the model, and weighs
//! whole values where the source offers a choice: `listed` for numbers, dates and the like, `spans`
//! for other strings. What is open it has `judged`, or takes token by token in `open`,
//! perhaps as an `aside`. A [`Decoder`] runs the model.

mod answer;
mod aside;
mod containers;
mod draft;
mod judged;
mod lanes;
mod layout;
mod lexicon;
mod listed;
mod open;
mod reach;
mod row;
pub mod sample;
mod source;
mod spans;
mod writer;

use std::sync::Arc;

pub use judged::{Case, Verdict};
pub use source::{Source, calmed};
#[cfg(feature = "tools")]
pub use writer::Steering;
pub use writer::{Job, Writer};

use crate::{Error, Feed, Message, Model, Role};
use lexicon::Lexicon;
use row::Row;

/// The log odds against two values having one place in the source.
const REUSE: f64 = -4.0;
/// Those against a string taking what is likely to be another field's.
const SPOKEN_FOR: f64 = -3.0;

/// A model, and what it has computed already.
pub struct Decoder {
    pub model: Box<dyn Model>,
    lexicon: Arc<Lexicon>,
    /// The tokens that the model holds. The next sequence mostly starts with some of them.
    held: Vec<u32>,
    /// The rows that were last asked for, and how many of the held tokens the first comes after.
    rows: (usize, Vec<Arc<Row>>),
}

impl Decoder {
    pub fn new(model: Box<dyn Model>) -> Decoder {
        let lexicon = Arc::new(Lexicon::new(model.vocab()));
        Decoder { model, lexicon, held: Vec::new(), rows: (0, Vec::new()) }
    }

    /// Reading a huge text would take seconds and gigabytes, only to refuse it.
    pub fn check_len(&self, bytes: usize) -> Result<(), Error> {
        let (needed, context_len) = (bytes / self.lexicon.longest, self.model.context_len());
        if needed > context_len { Err(Error::TooLong { needed, context_len }) } else { Ok(()) }
    }

    /// Refuses a text by its tokens, before narrowing to it takes hundreds of times its size.
    pub fn check_tokens(&self, text: &str) -> Result<(), Error> {
        let context_len = self.model.context_len();
        if text.len() <= context_len {
            return Ok(());
        }
        let needed = self.prompt(&[Message::new(Role::User, text)])?.len();
        if needed > context_len { Err(Error::TooLong { needed, context_len }) } else { Ok(()) }
    }

    pub fn prompt(&self, messages: &[Message]) -> Result<Vec<u32>, Error> {
        match self.model.encode_chat(messages).map_err(Error::Model)? {
            tokens if tokens.is_empty() => {
                Err(Error::Model("it encoded the prompt as no tokens".into()))
            }
            tokens => Ok(tokens),
        }
    }

    /// The log probability that the answer to `messages` goes on with `text` after `lead`.
    /// `None` if that does not fit in the context.
    pub fn likelihood(
        &mut self,
        messages: &[Message],
        lead: &str,
        text: &str,
    ) -> Result<Option<f64>, Error> {
        let mut tokens = self.prompt(messages)?;
        tokens.extend(self.encode(lead.as_bytes())?);
        let from = tokens.len();
        tokens.extend(self.encode(text.as_bytes())?);
        if tokens.len() > self.model.context_len() {
            return Ok(None);
        }
        let rows = self.rows(&tokens, from)?;
        Ok(Some(rows.iter().zip(&tokens[from..]).map(|(row, &token)| row.log(token)).sum()))
    }

    /// One of `options` to follow `tokens`, and its log probability among them.
    #[cfg(feature = "tools")]
    pub fn pick(
        &mut self,
        tokens: &[u32],
        options: &[u32],
        sampler: &mut crate::decode::sample::Sampler,
    ) -> Result<(u32, f64), Error> {
        let row = self.rows(tokens, tokens.len())?.remove(0);
        let scores = options.iter().map(|&token| row.log(token));
        let token = options[sampler.pick_among(scores.clone())];
        Ok((token, row.log(token) - log_sum(scores)))
    }

    /// Tokens that spell exactly `bytes`: the model's own, unless its tokenizer changes the text or
    /// the bytes are not whole characters.
    pub fn encode(&self, bytes: &[u8]) -> Result<Vec<u32>, Error> {
        let own = str::from_utf8(bytes).ok().map(|text| self.model.encode(text));
        let is_exact = |tokens: &Vec<u32>| {
            tokens.iter().all(|&token| !self.bytes(token).is_empty())
                && tokens.iter().flat_map(|&token| self.bytes(token)).eq(bytes)
        };
        match own.transpose().map_err(Error::Model)?.flatten().filter(is_exact) {
            Some(tokens) => Ok(tokens),
            None => Ok(self.lexicon.longest_first(bytes)),
        }
    }

    fn bytes(&self, token: u32) -> &[u8] {
        self.model.vocab().token(token).unwrap_or_default()
    }

    /// What the model expects after the first `from` of `tokens`, and after each one more. Only
    /// what it has not just computed is fed, in one pass.
    fn rows(&mut self, tokens: &[u32], from: usize) -> Result<Vec<Arc<Row>>, Error> {
        // Taken, so that after an error nothing counts as held.
        let (mut held, (first, known)) =
            (std::mem::take(&mut self.held), std::mem::take(&mut self.rows));
        let shared = held.iter().zip(tokens).take_while(|(old, new)| old == new).count();
        let reusable = (from..=shared).map_while(|at| known.get(at.checked_sub(first)?).cloned());
        let mut rows: Vec<_> = reusable.collect();
        let lacking = tokens.len() + 1 - from - rows.len();
        if lacking == 0 {
            (self.held, self.rows) = (held, (first, known));
            return Ok(rows);
        }
        let keep = shared.min(tokens.len() - lacking);
        let feed = Feed { sequence: 0, keep, tokens: &tokens[keep..], last: lacking };
        let logits = self.model.feed_batch(&[feed]).map_err(Error::Model)?;
        if logits.len() != lacking {
            let reason = format!("it gave {} rows of logits for {lacking} tokens", logits.len());
            return Err(Error::Model(reason.into()));
        }
        for logits in logits {
            rows.push(Arc::new(Row::new(logits, self.model.vocab().len())?));
        }
        held.truncate(keep);
        held.extend_from_slice(&tokens[keep..]);
        (self.held, self.rows) = (held, (from, rows.clone()));
        Ok(rows)
    }
}

/// The logarithm of a sum, from the logarithms of its terms.
pub fn log_sum(terms: impl Iterator<Item = f64> + Clone) -> f64 {
    let most = terms.clone().fold(f64::MIN, f64::max);
    most + terms.map(|term| (term - most).exp()).sum::<f64>().ln()
}

/// A logarithm that stays finite, so that even what the model rules out has an order.
fn log(probability: f64) -> f64 {
    probability.max(f64::MIN_POSITIVE).ln()
}
