//! What the benchmarks share: the corpora, a vocabulary, and Needle behind the harness.

pub mod cargo;
pub mod corpus;
pub mod engine;
#[cfg(feature = "model")]
pub mod halves;
pub mod harness;
pub mod json_lines;
pub mod memory;
mod o200k;
pub mod peer;
pub mod times;
pub mod tokenizer;

// Only `rust_and_c` links it, and `cargo test` does not build that program.
#[cfg(feature = "c")]
use needle_c as _;
