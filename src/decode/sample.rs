//! Picks one of some scored options.

use fastrand::Rng;

use crate::{Error, MaskView, internal};

pub struct Sampler {
    temperature: f32,
    rng: Rng,
}

impl Sampler {
    pub fn new(temperature: f32, seed: Option<u64>) -> Result<Sampler, Error> {
        if !(0.0..f32::INFINITY).contains(&temperature) {
            return Err(Error::InvalidTemperature(temperature));
        }
        Ok(Sampler { temperature, rng: seed.map_or_else(Rng::new, Rng::with_seed) })
    }

    /// Whether it may pick other than the best.
    pub fn is_random(&self) -> bool {
        self.temperature > 0.0
    }

    /// The index of one of some log probabilities, of which there is at least one.
    pub fn pick_among(&mut self, scores: impl Iterator<Item = f64>) -> usize {
        let (indices, scores): (Vec<_>, Vec<_>) = (0..).zip(scores.map(|it| it as f32)).unzip();
        let picked =
            MaskView::new(None, &indices).sample(&scores, self.temperature, self.rng.f64());
        picked.expect("a matcher has no dead ends") as usize
    }
}

/// The tokens in a mask, in ascending order.
pub fn allowed(mask: &[u32]) -> impl Iterator<Item = u32> {
    internal::ones(mask.iter().copied())
}
