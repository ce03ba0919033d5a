//! The sequences that a back end holds, and what a pass must compute for them.

use crate::{Feed, ModelError};

/// More would share the weights little better, and each has a cache of its own.
pub const SEQUENCES: usize = 4;

pub struct Sequences {
    tokens: [Vec<u32>; SEQUENCES],
    vocab_len: usize,
    context_len: usize,
}

/// One token of a pass.
#[derive(Clone, Copy)]
pub struct Slot {
    pub sequence: usize,
    pub position: usize,
    pub token: u32,
    /// Whether the logits after it are wanted.
    pub is_wanted: bool,
}

impl Sequences {
    pub fn new(vocab_len: usize, context_len: usize) -> Sequences {
        Sequences { tokens: Default::default(), vocab_len, context_len }
    }

    /// Brings the sequences up to date, unless some feed makes no sense.
    pub fn feed(&mut self, feeds: &[Feed<'_>]) -> Result<(), ModelError> {
        for (nth, feed) in feeds.iter().enumerate() {
            if feeds[..nth].iter().any(|earlier| earlier.sequence == feed.sequence) {
                return Err(format!("sequence {} is fed twice in one pass", feed.sequence).into());
            }
            self.check(feed)?;
        }
        for feed in feeds {
            self.tokens[feed.sequence].splice(feed.keep.., feed.tokens.iter().copied());
        }
        Ok(())
    }

    /// The tokens of a sequence that has just had `feed`, from a position on.
    pub fn slots(&self, feed: &Feed<'_>, from: usize) -> impl Iterator<Item = Slot> {
        let (sequence, tokens) = (feed.sequence, &self.tokens[feed.sequence]);
        let first_wanted = tokens.len() - feed.last;
        (from..tokens.len()).map(move |position| Slot {
            sequence,
            position,
            token: tokens[position],
            is_wanted: position >= first_wanted,
        })
    }

    /// The tokens of all the sequences together.
    #[cfg(feature = "llama-cpp")]
    pub fn total_len(&self) -> usize {
        self.tokens.iter().map(Vec::len).sum()
    }

    fn check(&self, &Feed { sequence, keep, tokens, last }: &Feed<'_>) -> Result<(), String> {
        let Sequences { vocab_len, context_len, .. } = *self;
        let Some(len) = self.tokens.get(sequence).map(Vec::len) else {
            return Err(format!("there is no sequence {sequence} among {SEQUENCES}"));
        };
        if !(1..=tokens.len()).contains(&last) {
            Err(format!("cannot give logits for the last {last} of {} tokens", tokens.len()))
        } else if keep > len {
            Err(format!("cannot keep {keep} tokens of a sequence of {len}"))
        } else if keep + tokens.len() > context_len {
            Err(format!("{} tokens overflow a context of {context_len}", keep + tokens.len()))
        } else if let Some(token) = tokens.iter().find(|&&token| token as usize >= vocab_len) {
            Err(format!("token {token} is beyond the model's {vocab_len} tokens"))
        } else {
            Ok(())
        }
    }
}
