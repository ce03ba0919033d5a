//! `needle sample`.

use std::io::Write;

use anyhow::{Context, Result};
use clap::Args;
use fastrand::Rng;
use needle::Constraint;

use crate::schema::{END, Schema, Spaces, byte_vocab};

/// Print random documents that a matcher allows, one a line
#[derive(Args)]
pub struct Sample {
    #[command(flatten)]
    schema: Schema,
    /// How many documents
    #[arg(long, short = 'n', default_value_t = 5)]
    count: u64,
    /// The same seed gives the same documents [default: a random one]
    #[arg(long)]
    seed: Option<u64>,
    /// How many bytes a document may have beyond the shortest one
    #[arg(long, value_name = "BYTES", default_value_t = 500)]
    spare: usize,
    /// Where spaces go
    #[arg(long, value_enum, default_value_t = Spaces::Spaced)]
    spacing: Spaces,
}

impl Sample {
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        let constraint = self.schema.compile(self.spacing.into())?.grammar.bind(&byte_vocab()?)?;
        let mut rng = self.seed.map_or_else(Rng::new, Rng::with_seed);
        for _ in 0..self.count {
            out.write_all(&self.document(&constraint, &mut rng)?)?;
            writeln!(out)?;
        }
        Ok(())
    }

    fn document(&self, constraint: &Constraint, rng: &mut Rng) -> Result<Vec<u8>> {
        let mut matcher = constraint.matcher();
        matcher.set_budget(matcher.min_budget().saturating_add(self.spare))?;
        let mut text = Vec::new();
        loop {
            let mut logits = [0.0; END as usize + 1];
            matcher.mask_logits(&mut logits);
            let allowed = (0..=END).filter(|&token| logits[token as usize] == 0.0);
            let in_text = logits[usize::from(b'z')] == 0.0;
            // The least of these has each token's chance in proportion to its weight.
            let drawn = allowed.map(|token| (-rng.f64().ln() / weight(token, in_text), token));
            let (_, token) = drawn.min_by(|a, b| a.0.total_cmp(&b.0)).context("an empty mask")?;
            matcher.advance(token)?;
            let Ok(byte) = u8::try_from(token) else { return Ok(text) };
            text.push(byte);
        }
    }
}

/// Favours short words and numbers, so that a person can read the result.
fn weight(token: u32, in_text: bool) -> f64 {
    match u8::try_from(token) {
        Ok(b',' | b'[' | b']' | b'{' | b'}') if in_text => 0.001,
        Ok(b'"' | b']' | b'}') | Err(_) => 4.0,
        Ok(b',') => 8.0,
        Ok(b'e' | b'E') => 0.2,
        Ok(b'a'..=b'z' | b'0'..=b'9' | b'.' | b'[' | b'{') => 1.0,
        Ok(b'A'..=b'Z' | b' ' | b'-') => 0.2,
        Ok(_) => 0.001,
    }
}
