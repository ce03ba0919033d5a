//! Schemas with labelled instances, one case a line.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result};
use flate2::read::GzDecoder;
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// Where the corpora are, unless a command is told otherwise.
pub const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/data");

/// MaskBench's file, under [`DATA`].
pub const MASKBENCH: &str = "maskbench.jsonl.gz";

/// A schema and its instances.
#[derive(Clone, Deserialize)]
pub struct Case {
    /// Unique in its file.
    pub name: String,
    /// JSON text.
    pub schema: String,
    /// May be empty.
    pub tests: Vec<Test>,
}

/// An instance.
#[derive(Clone, Deserialize)]
pub struct Test {
    /// Its label.
    pub valid: bool,
    /// JSON text.
    pub text: String,
}

/// Reads a file of JSON lines, which may be gzipped.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let lines = || -> Result<Vec<T>> {
        let file = File::open(path)?;
        let is_gzipped = path.extension().is_some_and(|extension| extension == "gz");
        let file: Box<dyn Read> =
            if is_gzipped { Box::new(GzDecoder::new(file)) } else { Box::new(file) };
        BufReader::new(file).lines().map(|line| Ok(serde_json::from_str(&line?)?)).collect()
    };
    lines().with_context(|| format!("cannot read {}", path.display()))
}

/// `count` cases chosen by `seed`.
pub fn sample(mut cases: Vec<Case>, count: usize, seed: u64) -> Vec<Case> {
    fastrand::Rng::with_seed(seed).shuffle(&mut cases);
    cases.truncate(count);
    cases
}
