//! For the benchmarks that run a model on cases in two halves. Needle was set on the first.

use std::path::PathBuf;

use anyhow::Result;
use needle::{LocalModel, Needle};

/// Which model runs, and on which halves.
#[derive(clap::Parser)]
pub struct Halves {
    /// Leave out the second halves
    #[arg(long)]
    first_half: bool,
    #[arg(long, default_value = "HuggingFaceTB/SmolLM2-360M-Instruct")]
    model: PathBuf,
    #[arg(long, default_value_t = 1)]
    threads: usize,
}

impl Halves {
    /// Loads the model.
    pub fn needle(&self) -> Result<Needle> {
        Ok(Needle::new(LocalModel::load(&self.model)?.threads(self.threads)))
    }

    /// Each half that is wanted, with its number from 1.
    pub fn of<'a, T>(&self, cases: &'a [T]) -> impl Iterator<Item = (usize, &'a [T])> + use<'a, T> {
        (1..=2 - usize::from(self.first_half)).zip(cases.chunks(cases.len().div_ceil(2)))
    }
}
