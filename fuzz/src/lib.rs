//! What the fuzz targets share. An input is text, or two parts with a line `---` between them.

pub mod mutate;
pub mod walk;

use std::hash::{DefaultHasher, Hash, Hasher};

const DIVIDER: &str = "\n---\n";

/// The second part is empty if there is no divider.
pub fn parts(input: &[u8]) -> Option<(&str, &str)> {
    let text = str::from_utf8(input).ok()?;
    Some(text.split_once(DIVIDER).unwrap_or((text, "")))
}

/// Chance that depends only on the input, so that a finding can be run again.
pub fn rng_of(input: &[u8]) -> fastrand::Rng {
    let mut hasher = DefaultHasher::new();
    input.hash(&mut hasher);
    fastrand::Rng::with_seed(hasher.finish())
}
