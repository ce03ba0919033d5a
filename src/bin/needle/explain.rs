//! `needle explain`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use needle::Constraint;
use needle::internal::{NONE, PLAIN_STATES};

use crate::graph;
use crate::schema::{Schema, Spaces, byte_vocab};

/// Show a schema's states, table sizes and forced text
#[derive(Args)]
pub struct Explain {
    #[command(flatten)]
    schema: Schema,
    /// Print the automaton as a Graphviz graph instead
    #[arg(long)]
    dot: bool,
    /// Give the size of the masks for this tokenizer.json or GGUF, not for single bytes
    #[arg(long, value_name = "FILE")]
    tokenizer: Option<PathBuf>,
    /// Where spaces go
    #[arg(long, value_enum, default_value_t = Spaces::Spaced)]
    spacing: Spaces,
}

/// How much of the shortest document is shown.
const SHOWN_BYTES: usize = 2_000;

impl Explain {
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        let grammar = self.schema.compile(self.spacing.into())?.grammar;
        let on_bytes = grammar.bind(&byte_vocab()?)?;
        if self.dot {
            return Ok(graph::write(&on_bytes, out)?);
        }
        let constraint = match &self.tokenizer {
            Some(path) => grammar.bind(&needle::read_vocab(path)?)?,
            None => on_bytes.clone(),
        };

        let (machine, vocab) = (constraint.machine(), constraint.vocab());
        let (automaton, (shared, token_bytes)) = (machine.to_bytes().len(), vocab.to_bytes());
        let keys = machine.members.iter().filter(|it| it.switches_to == NONE);
        writeln!(out, "declared keys: {}", keys.count())?;
        let states = machine.states.len() - PLAIN_STATES as usize;
        writeln!(
            out,
            "states: {states} for keys, enums and patterns, {PLAIN_STATES} for plain strings"
        )?;
        writeln!(out, "automaton: {automaton} bytes")?;
        writeln!(
            out,
            "masks: {} bytes, for {} tokens",
            constraint.to_bytes().len() - automaton,
            vocab.len()
        )?;
        writeln!(out, "shared by all schemas: {} bytes", shared.len() + token_bytes.len())?;
        write_forced(&on_bytes, out)
    }
}

/// The shortest document, with each run of bytes that had a rival in «».
fn write_forced(constraint: &Constraint, out: &mut impl Write) -> Result<()> {
    let (mut free, mut shortest) = (constraint.matcher(), constraint.matcher());
    let length = shortest.min_budget();
    shortest.set_budget(length)?;
    let (mut text, mut forced) = (Vec::new(), Vec::new());
    let mut mask = vec![0_u32; constraint.vocab().mask_words()];
    while !shortest.is_complete() && text.len() < SHOWN_BYTES {
        let mut bytes = (b'a'..=u8::MAX).chain(0..b'a');
        let byte = bytes.find(|&byte| shortest.allows(byte.into())).context("an empty mask")?;
        free.fill_mask(&mut mask);
        forced.push(mask.iter().map(|word| word.count_ones()).sum::<u32>() == 1);
        text.push(byte);
        free.advance(byte.into())?;
        shortest.advance(byte.into())?;
    }

    let count = forced.iter().filter(|&&is_forced| is_forced).count();
    writeln!(out, "least budget: {length} tokens")?;
    writeln!(out, "forced: {count} of these {} bytes; the model chooses those in «»", text.len())?;
    let text = String::from_utf8_lossy(&text);
    let is_forced =
        |(at, it): &(usize, char)| forced.iter().skip(*at).take(it.len_utf8()).all(|&is| is);
    let characters: Vec<_> = text.char_indices().collect();
    for run in characters.chunk_by(|left, right| is_forced(left) == is_forced(right)) {
        let (open, close) = if is_forced(&run[0]) { ("", "") } else { ("«", "»") };
        write!(out, "{open}{}{close}", run.iter().map(|it| it.1).collect::<String>())?;
    }
    Ok(writeln!(out, "{}", if shortest.is_complete() { "" } else { " ..." })?)
}
