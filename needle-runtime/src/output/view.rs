//! A mask as a borrowed base and a short list, and picking a token from it.

use crate::masks::{has_bit, ones};
use crate::vectors;

/// The allowed tokens: those of a dense base, if there is one, and a short list of others. Get one
/// from [`Mask::view`](crate::Mask::view).
#[derive(Clone, Copy, Debug)]
pub struct MaskView<'a> {
    base: Option<&'a [u32]>,
    ids: &'a [u32],
}

impl<'a> MaskView<'a> {
    #[doc(hidden)]
    pub fn new(base: Option<&'a [u32]>, ids: &'a [u32]) -> Self {
        Self { base, ids }
    }

    /// In the layout of [`fill_mask`](crate::Matcher::fill_mask). With none, [`ids`](Self::ids) has
    /// every allowed token.
    pub fn base(&self) -> Option<&'a [u32]> {
        self.base
    }

    /// The allowed tokens that are not in the base, each once, in no order.
    pub fn ids(&self) -> &'a [u32] {
        self.ids
    }

    /// How many tokens are allowed. There is always at least one.
    #[expect(clippy::len_without_is_empty, reason = "a matcher has no dead ends")]
    pub fn len(&self) -> usize {
        let in_base = self.base.unwrap_or_default().iter().map(|word| word.count_ones() as usize);
        in_base.sum::<usize>() + self.ids.len()
    }

    /// Whether a token is allowed.
    pub fn contains(&self, token: u32) -> bool {
        self.base.is_some_and(|base| (token as usize) < base.len() * 32 && has_bit(base, token))
            || self.ids.contains(&token)
    }

    /// Every allowed token, each once, in no order.
    pub fn tokens(&self) -> impl Iterator<Item = u32> + use<'a> {
        ones(self.base.unwrap_or_default().iter().copied()).chain(self.ids.iter().copied())
    }

    /// The allowed token with the greatest logit, and of equal ones the lowest. NaN counts as minus
    /// infinity. `None` if `logits` is too short to have any.
    pub fn best(&self, logits: &[f32]) -> Option<u32> {
        let of_base = self.base.and_then(|base| vectors::best(base, logits));
        let scored =
            self.ids.iter().copied().chain(of_base).filter_map(|token| {
                Some((logits.get(token as usize)?.max(f32::NEG_INFINITY), token))
            });
        let is_better =
            |new: (f32, u32), old: (f32, u32)| new.0 > old.0 || new.0 == old.0 && new.1 < old.1;
        Some(scored.reduce(|best, next| if is_better(next, best) { next } else { best })?.1)
    }

    /// An allowed token, by the softmax of `logits / temperature` over the allowed ones. `draw` is a
    /// uniform random number from 0 up to 1. With a temperature of 0, or where the best logit is
    /// infinite, this is [`best`](Self::best).
    #[cfg(feature = "std")]
    pub fn sample(&self, logits: &[f32], temperature: f32, draw: f64) -> Option<u32> {
        let best = self.best(logits)?;
        let top = logits[best as usize];
        if !(temperature > 0.0 && top.is_finite()) {
            return Some(best);
        }
        // Below this, all the tokens together weigh less than an `f64` can tell from nothing.
        let least = top - 60.0 * temperature;
        let weights = || {
            self.tokens().filter_map(|token| {
                let logit = *logits.get(token as usize).filter(|&&logit| logit >= least)?;
                Some((token, f64::from(((logit - top) / temperature).exp())))
            })
        };
        let mut left = draw * weights().map(|(_, weight)| weight).sum::<f64>();
        let drawn = weights().find(|(_, weight)| {
            left -= weight;
            left < 0.0
        });
        // Rounding can leave a sliver past the last token.
        Some(drawn.map_or(best, |(token, _)| token))
    }
}
