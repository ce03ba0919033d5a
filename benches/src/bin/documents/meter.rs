//! A model that counts its forward passes, and that can be denied a technique.

use std::cell::Cell;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use clap::ValueEnum;
use needle::{Feed, Message, Model, ModelError, Vocab};

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Technique {
    /// What a prompt shares with the one before is not fed again
    Prefix,
    /// Forced text is fed in one pass, and not token by token
    Forced,
    /// A draft is scored in one pass, and not token by token
    Drafts,
    /// The texts of a turn share their passes
    Batches,
}

#[derive(Default)]
pub struct Counts {
    pub passes: usize,
    pub tokens: usize,
    pub time: Duration,
}

pub struct Meter<M> {
    model: M,
    /// With any of them, there are no batches either.
    without: Vec<Technique>,
    counts: Arc<Mutex<Counts>>,
    held: Vec<u32>,
    prompt_len: Cell<usize>,
    is_prompt_new: Cell<bool>,
}

impl<M: Model> Meter<M> {
    pub fn new(model: M, without: Vec<Technique>, counts: Arc<Mutex<Counts>>) -> Self {
        let (held, prompt_len, is_prompt_new) = Default::default();
        Meter { model, without, counts, held, prompt_len, is_prompt_new }
    }

    fn pass(&mut self, feeds: &[Feed<'_>]) -> Result<Vec<Vec<f32>>, ModelError> {
        let clock = Instant::now();
        let rows = self.model.feed_batch(feeds);
        let mut counts = self.counts.lock().unwrap();
        counts.passes += 1;
        counts.tokens += feeds.iter().map(|feed| feed.tokens.len()).sum::<usize>();
        counts.time += clock.elapsed();
        rows
    }
}

impl<M: Model> Model for Meter<M> {
    fn vocab(&self) -> &Vocab {
        self.model.vocab()
    }

    fn context_len(&self) -> usize {
        self.model.context_len()
    }

    fn encode_chat(&self, messages: &[Message]) -> Result<Vec<u32>, ModelError> {
        let tokens = self.model.encode_chat(messages)?;
        self.prompt_len.set(tokens.len());
        self.is_prompt_new.set(true);
        Ok(tokens)
    }

    fn encode(&self, text: &str) -> Result<Option<Vec<u32>>, ModelError> {
        self.model.encode(text)
    }

    fn feed(&mut self, keep: usize, tokens: &[u32]) -> Result<Vec<f32>, ModelError> {
        Ok(self.feed_batch(&[Feed { sequence: 0, keep, tokens, last: 1 }])?.remove(0))
    }

    fn sequences(&self) -> usize {
        if self.without.is_empty() { self.model.sequences() } else { 1 }
    }

    fn feed_batch(&mut self, feeds: &[Feed<'_>]) -> Result<Vec<Vec<f32>>, ModelError> {
        if self.without.is_empty() {
            return self.pass(feeds);
        }
        let Feed { keep, tokens, last, .. } = feeds[0];
        self.held.splice(keep.., tokens.iter().copied());
        let (held, prompt) = (self.held.clone(), self.prompt_len.get());
        let [prefix, forced, drafts] = [Technique::Prefix, Technique::Forced, Technique::Drafts]
            .map(|it| !self.without.contains(&it));
        let mut start = if self.is_prompt_new.take() && !prefix { 0 } else { keep };
        let (first_row, mut rows) = (held.len() + 1 - last, Vec::new());
        let is_cut = |&end: &usize| match end < first_row {
            true => end >= prompt && !forced,
            false => end == held.len() || !drafts,
        };
        for end in (start + 1..=held.len()).filter(is_cut) {
            let wanted = (end + 1).saturating_sub(first_row.max(start + 1));
            let feed =
                Feed { sequence: 0, keep: start, tokens: &held[start..end], last: wanted.max(1) };
            rows.extend(self.pass(&[feed])?.into_iter().take(wanted));
            start = end;
        }
        Ok(rows)
    }
}
