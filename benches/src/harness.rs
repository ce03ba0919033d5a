//! Runs and times any engine in one way.
//!
//! The peers cannot share a lock file, so each is a program of its own that calls [`serve`]. This
//! file knows nothing of Needle, and is a crate for them, so that changing Needle rebuilds none.

use std::io::{self, BufRead, Write};
use std::time::Instant;

use serde::{Deserialize, Serialize};

/// A vocabulary.
#[derive(Clone, Serialize, Deserialize)]
pub struct Tokens {
    /// By id. A special token has none.
    pub bytes: Vec<Option<Vec<u8>>>,
    /// The end token.
    pub end: u32,
}

/// A schema, and its instances as tokens.
#[derive(Serialize, Deserialize)]
pub struct Job {
    /// JSON text.
    pub schema: String,
    /// Whether each is valid, and its tokens.
    pub instances: Vec<(bool, Vec<u32>)>,
}

/// What an engine made of a [`Job`].
#[derive(Default, Serialize, Deserialize)]
pub struct Outcome {
    /// Why it did not compile, if so.
    pub refusal: Option<String>,
    /// From the schema's text to a grammar that can give its first mask.
    pub compile_nanos: u64,
    /// For each instance, whether it was allowed to its end.
    pub allowed: Vec<bool>,
    /// For each token of the valid instances: writing the whole mask, then consuming the token.
    pub step_nanos: Vec<u64>,
}

impl Outcome {
    /// Whether it compiled, and allowed just the valid instances.
    pub fn passes(&self, job: &Job) -> bool {
        self.refusal.is_none() && self.allowed.iter().eq(job.instances.iter().map(|it| &it.0))
    }
}

/// An engine that has been set up for a vocabulary.
pub trait Engine {
    /// A schema that is ready to run.
    type Compiled;
    /// A place in one document.
    type State<'a>;

    /// Compiles a schema, or says why not.
    fn compile(&self, schema: &str) -> Result<Self::Compiled, String>;
    /// The start of a document.
    fn start(compiled: &Self::Compiled) -> Self::State<'_>;
    /// Writes the whole mask, then consumes the token, and says whether it was allowed.
    fn step(state: &mut Self::State<'_>, mask: &mut [u32], token: u32) -> bool;
    /// Whether the document may end.
    fn is_complete(state: &mut Self::State<'_>, mask: &mut [u32]) -> bool;
}

/// Whether a mask allows a token.
pub fn has(mask: &[u32], token: u32) -> bool {
    mask[token as usize / 32] >> (token % 32) & 1 == 1
}

/// What `work` gives, and the nanoseconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, u64) {
    let start = Instant::now();
    (work(), start.elapsed().as_nanos() as u64)
}

/// Compiles a job's schema afresh and runs its instances. `mask` has a bit for each token.
pub fn run<E: Engine>(engine: &E, job: &Job, mask: &mut [u32]) -> Outcome {
    let (compiled, compile_nanos) = timed(|| engine.compile(&job.schema));
    let compiled = match compiled {
        Ok(compiled) => compiled,
        Err(refusal) => return Outcome { refusal: Some(refusal), ..Outcome::default() },
    };
    let mut outcome = Outcome { compile_nanos, ..Outcome::default() };
    for (is_valid, tokens) in &job.instances {
        let mut state = E::start(&compiled);
        let is_allowed = tokens.iter().all(|&token| {
            let (is_allowed, nanos) = timed(|| E::step(&mut state, mask, token));
            outcome.step_nanos.extend(is_valid.then_some(nanos));
            is_allowed
        });
        outcome.allowed.push(is_allowed && E::is_complete(&mut state, mask));
    }
    outcome
}

/// Reads [`Tokens`] and answers with the nanoseconds of `set_up`; then reads a [`Job`] and answers
/// with its [`Outcome`] until the input ends. Each is one line of JSON.
pub fn serve<E: Engine>(set_up: impl FnOnce(&Tokens) -> E) -> io::Result<()> {
    let mut lines = io::stdin().lock().lines();
    let tokens: Tokens = serde_json::from_str(&lines.next().unwrap_or(Ok(String::new()))?)?;
    let (engine, nanos) = timed(|| set_up(&tokens));
    writeln!(io::stdout(), "{nanos}")?;
    let mut mask = vec![0; tokens.bytes.len().div_ceil(32)];
    for line in lines {
        let outcome = run(&engine, &serde_json::from_str(&line?)?, &mut mask);
        writeln!(io::stdout(), "{}", serde_json::to_string(&outcome)?)?;
    }
    Ok(())
}
