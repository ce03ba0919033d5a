//! The options that name a schema and say how to compile it.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use needle::{Compiled, Compiler, Spacing, Vocab};

use crate::streams::{read, tell};

#[derive(Args)]
pub struct Schema {
    /// A JSON Schema, or a tool definition that holds one
    #[arg(long, value_name = "FILE")]
    schema: PathBuf,
    /// Let keys come in any order, not only as declared
    #[arg(long)]
    any_order: bool,
    /// Allow undeclared keys wherever the schema does not forbid them
    #[arg(long)]
    extra_keys: bool,
    /// Treat `format` as an annotation
    #[arg(long)]
    no_formats: bool,
    /// A schema that references may name by URI; repeat for more
    #[arg(long, num_args = 2, value_names = ["URI", "FILE"])]
    document: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Spaces {
    /// At most one space wherever JSON allows whitespace
    Flexible,
    /// One space after each comma and colon
    Spaced,
    /// No space
    Compact,
}

impl From<Spaces> for Spacing {
    fn from(spaces: Spaces) -> Self {
        match spaces {
            Spaces::Flexible => Self::Flexible,
            Spaces::Spaced => Self::Spaced,
            Spaces::Compact => Self::Compact,
        }
    }
}

impl Schema {
    pub fn compile(&self, spacing: Spacing) -> Result<Compiled> {
        let mut compiler = Compiler::new()
            .any_order(self.any_order)
            .extra_keys(self.extra_keys)
            .assert_formats(!self.no_formats)
            .spacing(spacing);
        for [uri, path] in self.document.as_chunks().0 {
            compiler = compiler.document(uri, &read(path)?);
        }
        let compiled = compiler.compile_file(&self.schema)?;
        for note in &compiled.notes {
            tell("note", note);
        }
        Ok(compiled)
    }
}

/// The id of the end token in [`byte_vocab`].
pub const END: u32 = 256;

/// A token for each byte, whose id is that byte.
pub fn byte_vocab() -> Result<Vocab> {
    Ok(Vocab::new((0..=u8::MAX).map(|byte| Some(vec![byte])).chain([None]), &[END])?)
}
