//! Times Needle beside its peers, and prints ratios.

mod hard;
mod maskbench;
mod paths;
mod plot;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use needle_benches::harness::timed;
use needle_benches::peer::Peer;
use needle_benches::tokenizer::Tokenizer;
use needle_benches::{corpus, times};
use needle_runtime::Vocab;

/// Times steps, compilation and the cheaper paths.
#[derive(Parser)]
struct Arguments {
    /// The peers to run, from benches/peers.
    #[arg(long, num_args = 0.., default_values = ["glrmask", "llguidance"])]
    peers: Vec<String>,
    /// What to time.
    #[arg(long, num_args = 1.., default_values = ["maskbench", "hard", "paths"])]
    parts: Vec<Part>,
    /// How many of MaskBench's schemas to take; all of them by default.
    #[arg(long, default_value_t = usize::MAX, hide_default_value = true)]
    schemas: usize,
    /// Which schemas to take.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// A tokenizer.json to take in place of o200k.
    #[arg(long)]
    tokenizer: Option<PathBuf>,
    /// Draw the steps on MaskBench into this SVG file.
    #[arg(long)]
    plot: Option<PathBuf>,
    /// List this many of the schemas whose steps cost Needle the most.
    #[arg(long, default_value_t = 0)]
    slowest: usize,
    /// The folder of the corpora.
    #[arg(long, default_value = corpus::DATA)]
    data: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// Steps and compilation on MaskBench.
    Maskbench,
    /// Steps on the kinds of schema that make them slow.
    Hard,
    /// Logits, picks, views, refills and batches.
    Paths,
}

/// What every part runs on.
struct Bench<'a> {
    tokenizer: &'a Tokenizer,
    vocab: Vocab,
    peers: Vec<(&'a str, Peer<'a>)>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let cases = corpus::read(&arguments.data.join(corpus::MASKBENCH))?;
    let cases = corpus::sample(cases, arguments.schemas, arguments.seed);
    let tokenizer =
        arguments.tokenizer.as_deref().map_or_else(Tokenizer::o200k, Tokenizer::read)?;
    let processor = times::processor().unwrap_or_else(|| std::env::consts::ARCH.into());
    println!("{processor}, {} tokens", tokenizer.tokens.bytes.len());

    let mut peers = Vec::new();
    for name in &arguments.peers {
        let peer = Peer::start(name, &tokenizer.tokens)?;
        println!("{name} sets up the vocabulary in {} ms", peer.set_up_nanos / 1_000_000);
        peers.push((name.as_str(), peer));
    }
    let (vocab, nanos) = timed(|| tokenizer.vocab());
    println!("Needle sets up the vocabulary in {} ms", nanos / 1_000_000);

    let mut bench = Bench { tokenizer: &tokenizer, vocab: vocab?, peers };
    for part in &arguments.parts {
        match part {
            Part::Maskbench => maskbench::run(&mut bench, &cases, &arguments)?,
            Part::Hard => hard::run(&mut bench)?,
            Part::Paths => paths::run(&bench, &cases),
        }
    }
    Ok(())
}
