//! Writes documents under a matcher's masks, with samplers that try to derail it.

use fastrand::Rng;
use needle::{Constraint, Matcher, Vocab};

use super::pick;

/// The tokens in the mask, which is written over a dirty buffer.
pub fn allowed(matcher: &Matcher) -> Vec<u32> {
    let mut words = vec![0xdead_beef; matcher.constraint().vocab().mask_words()];
    matcher.fill_mask(&mut words);
    (0..words.len() as u32 * 32)
        .filter(|id| words[*id as usize / 32] >> (id % 32) & 1 == 1)
        .collect()
}

/// How the next token is chosen.
#[derive(Clone, Copy, Debug)]
pub enum Sampler {
    /// A token with the most of these bytes.
    Fond(&'static [u8]),
    Longest,
    /// Leans towards punctuation and a few letters, so that strings end and values meet again.
    Random,
}

pub const SAMPLERS: [Sampler; 8] = [
    Sampler::Fond(b" "),
    Sampler::Fond(b"0"),
    Sampler::Fond(b"[{"),
    Sampler::Fond(b",\""),
    Sampler::Fond(b"\\udD8"),
    Sampler::Fond(b"\"\xf0-.e"),
    Sampler::Longest,
    Sampler::Random,
];

impl Sampler {
    fn choose(self, rng: &mut Rng, vocab: &Vocab, allowed: &[u32]) -> u32 {
        let bytes = |id: u32| vocab.token(id).unwrap_or_default();
        let count = |id, wanted: &[u8]| bytes(id).iter().filter(|it| wanted.contains(it)).count();
        let lean =
            pick(rng, &[&b""[..], b"", b"\"", b"\",:", b"ab1", b"ab0", b",[{", b",]}", b"\\"]);
        let score = |id| match self {
            Self::Fond(wanted) => count(id, wanted),
            Self::Longest => bytes(id).len(),
            Self::Random => count(id, lean).min(1),
        };
        let best = allowed.iter().map(|&id| score(id)).max();
        pick(
            rng,
            &allowed.iter().copied().filter(|&id| Some(score(id)) == best).collect::<Vec<_>>(),
        )
    }
}

/// A document on its way.
pub struct Walk {
    pub matcher: Matcher,
    pub text: Vec<u8>,
    /// What is left of the budget.
    pub left: Option<usize>,
}

impl Walk {
    pub fn new(constraint: &Constraint) -> Self {
        Self { matcher: constraint.matcher(), text: Vec::new(), left: None }
    }

    pub fn place(&self) -> String {
        let policy = self.matcher.constraint().policy();
        format!("after `{}` with {:?} left, {policy:?}", self.text.escape_ascii(), self.left)
    }

    /// Takes up to `free` tokens, then ends within the least budget and `slack` more. `watch` sees
    /// every place on the way.
    pub fn finish(
        mut self,
        rng: &mut Rng,
        sampler: Sampler,
        (free, slack): (usize, usize),
        mut watch: impl FnMut(&Self),
    ) -> Vec<u8> {
        let vocab = self.matcher.constraint().vocab().clone();
        for step in 0.. {
            if step == free {
                let budget = self.matcher.min_budget() + slack;
                assert!(budget < 1 << 24, "no way to end {}", self.place());
                self.matcher.set_budget(budget).unwrap();
                self.left = Some(budget);
            }
            watch(&self);
            let allowed = allowed(&self.matcher);
            assert!(!allowed.is_empty(), "a dead end {}", self.place());
            let token = sampler.choose(rng, &vocab, &allowed);
            self.matcher.advance(token).unwrap_or_else(|error| panic!("{error} {}", self.place()));
            let Some(bytes) = vocab.token(token) else { break };
            assert_ne!(self.left, Some(0), "past the budget {}", self.place());
            self.left = self.left.map(|left| left - 1);
            self.text.extend(bytes);
        }
        assert!(self.matcher.has_ended());
        self.text
    }
}

pub fn random_document(rng: &mut Rng, constraint: &Constraint) -> Vec<u8> {
    let lengths = (rng.usize(..80), rng.usize(..20));
    Walk::new(constraint).finish(rng, Sampler::Random, lengths, |_| {})
}

/// Holds the mask against two oracles that use no mask table: each token's bytes fed to a matcher
/// that has no budget, and [`Matcher::allows`].
pub fn assert_exact(walk: &Walk) {
    let (matcher, vocab) = (&walk.matcher, walk.matcher.constraint().vocab());
    let free = super::after(matcher.constraint(), &walk.text).unwrap();
    let fed = |bytes: &[u8]| {
        let mut ahead = free.clone();
        ahead.advance_bytes(bytes).is_ok().then_some(ahead)
    };
    let may_start: Vec<bool> = (0..=255).map(|byte| fed(&[byte]).is_some()).collect();
    let mask = allowed(matcher);
    assert!(mask.last().is_none_or(|&id| (id as usize) < vocab.len()), "{}", walk.place());
    for id in 0..vocab.len() as u32 {
        let expected = match vocab.token(id) {
            None => vocab.is_end(id) && free.is_complete(),
            Some(bytes) => {
                let is_within = |it: Matcher| walk.left.is_none_or(|left| it.min_budget() < left);
                may_start[usize::from(bytes[0])] && fed(bytes).is_some_and(is_within)
            }
        };
        assert_eq!(
            (mask.binary_search(&id).is_ok(), matcher.allows(id)),
            (expected, expected),
            "the mask and `allows` on `{}` {}",
            vocab.token(id).unwrap_or_default().escape_ascii(),
            walk.place(),
        );
    }
}
