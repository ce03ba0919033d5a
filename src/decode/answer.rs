//! An answer in the making: the JSON that the matcher has taken, and the text that the model sees.
//!
//! Text is not fed as it is written. It waits until the model is next asked, and is then tokenised
//! as a whole, with its last token in doubt, since a longer one may span it.

use super::Writer;
use super::writer::Scalar;
use crate::internal::scalar_paths;
use crate::{Error, Matcher};

#[derive(Clone)]
pub struct Answer {
    pub matcher: Matcher,
    pub json: Vec<u8>,
    /// The prompt, and the answer up to `pending`.
    pub tokens: Vec<u32>,
    pub pending: Vec<u8>,
    pub scalars: Vec<Scalar>,
}

/// Why writing stops before the value's end.
pub enum Stop {
    /// What the model wants leaves no way to end within the budget.
    OverBudget,
    Failed(Error),
}

impl<E: Into<Error>> From<E> for Stop {
    fn from(error: E) -> Stop {
        Stop::Failed(error.into())
    }
}

pub type Step<T = ()> = Result<T, Stop>;

/// The matcher after `bytes`, if it takes them.
pub fn after(matcher: &Matcher, bytes: &[u8]) -> Option<Matcher> {
    let mut matcher = matcher.clone();
    matcher.advance_bytes(bytes).ok().map(|()| matcher)
}

/// One way in which the model may go on.
pub struct Sequel<'a> {
    pub token: u32,
    /// Whether the token takes the place of the last one, or follows it.
    pub replaces: bool,
    /// What it adds. An end token adds nothing.
    pub bytes: &'a [u8],
    pub probability: f64,
}

impl Writer<'_> {
    /// That of the value which comes next.
    pub(super) fn path(&self) -> String {
        let json = String::from_utf8_lossy(&self.answer.json);
        scalar_paths(&json)(json.len())
    }

    pub(super) fn takes(&self, bytes: &[u8]) -> bool {
        after(&self.answer.matcher, bytes).is_some()
    }

    pub(super) fn push(&mut self, bytes: &[u8]) -> Step {
        self.push_as(bytes, bytes)
    }

    /// Writes `json`, and shows the model `shown` in its place.
    pub(super) fn push_as(&mut self, json: &[u8], shown: &[u8]) -> Step {
        let pending = [&self.answer.pending, shown].concat();
        self.advance(json, self.answer.tokens.len() + self.decoder.encode(&pending)?.len())?;
        self.answer.pending = pending;
        Ok(())
    }

    /// Writes `json`, unless the answer could then not end after a sequence of `tokens`.
    pub(super) fn advance(&mut self, json: &[u8], tokens: usize) -> Step {
        let mut matcher = self.answer.matcher.clone();
        matcher.advance_bytes(json)?;
        if tokens + matcher.min_budget() > self.most_tokens {
            return Err(Stop::OverBudget);
        }
        self.answer.matcher = matcher;
        self.answer.json.extend(json);
        self.stream();
        Ok(())
    }

    /// Writes a comma or a colon, and its space. No token spans the two, so what is before is settled.
    pub(super) fn separator(&mut self, separator: u8, is_only_shown: bool) -> Step {
        let json = |byte| if is_only_shown { Vec::new() } else { vec![byte] };
        self.push_as(&json(separator), &[separator])?;
        self.settle()?;
        self.push_as(&json(b' '), b" ")
    }

    pub(super) fn settle(&mut self) -> Result<(), Error> {
        let pending = std::mem::take(&mut self.answer.pending);
        self.answer.tokens.extend(self.decoder.encode(&pending)?);
        Ok(())
    }

    /// The model's sequence, if `more` were written.
    pub(super) fn sequence(&self, more: &[u8]) -> Result<Vec<u32>, Error> {
        let pending = self.decoder.encode(&[&self.answer.pending, more].concat())?;
        Ok([&self.answer.tokens[..], &pending].concat())
    }

    /// Visits each way to go on, with its probability given all that is written.
    pub(super) fn sequels(&mut self, mut visit: impl FnMut(&Self, Sequel<'_>)) -> Step {
        let tokens = self.sequence(b"")?;
        let tail = tokens[self.answer.tokens.len()..].last().copied();
        let rows = self.decoder.rows(&tokens, tokens.len() - usize::from(tail.is_some()))?;
        let (mut as_it_is, decoder) = (1.0, &*self.decoder);
        if let Some(tail) = tail {
            let longer = || decoder.lexicon.extending(decoder.bytes(tail));
            let total = rows[0].of_any(longer().map(|(token, _)| token));
            as_it_is = rows[0].of(tail) / total;
            for (token, bytes) in longer().filter(|(_, bytes)| !bytes.is_empty()) {
                let probability = rows[0].of(token) / total;
                visit(self, Sequel { token, replaces: true, bytes, probability });
            }
        }
        let (row, vocab) = (&rows[rows.len() - 1], decoder.model.vocab());
        for token in 0..vocab.len() as u32 {
            if let Some(bytes) = vocab.token(token).or(vocab.is_end(token).then_some(&[])) {
                let probability = as_it_is * row.of(token);
                visit(self, Sequel { token, replaces: false, bytes, probability });
            }
        }
        Ok(())
    }

    /// How likely each byte is to come next, whether or not it may.
    pub(super) fn next_bytes(&mut self) -> Step<[f64; 256]> {
        let mut probabilities = [0.0; 256];
        self.sequels(|_, sequel| {
            if let Some(&byte) = sequel.bytes.first() {
                probabilities[usize::from(byte)] += sequel.probability;
            }
        })?;
        Ok(probabilities)
    }

    /// The index of the best of some log probabilities, or of a sample from them.
    pub(super) fn pick(&mut self, scores: impl Iterator<Item = f64>) -> usize {
        self.job.sampler.pick_among(scores)
    }

    /// Passes on the whole characters that can no longer be taken back.
    pub(super) fn stream(&mut self) {
        let fresh = self.answer.json[self.streamed..].utf8_chunks().next();
        let fresh = fresh.map_or("", |chunk| chunk.valid());
        if self.attempts == 0 && !fresh.is_empty() {
            (self.job.on_text)(fresh);
            self.streamed += fresh.len();
        }
    }
}
