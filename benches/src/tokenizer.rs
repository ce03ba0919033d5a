//! The vocabularies that figures are measured on.

use std::collections::HashMap;
use std::path::Path;

use crate::harness::{Job, Tokens};
use anyhow::Result;
use needle_runtime::Vocab;
use tiktoken_rs::CoreBPE;

use crate::corpus::Case;
use crate::o200k;

/// A vocabulary, and the way that a model would split a text into its tokens.
pub struct Tokenizer {
    /// Its tokens.
    pub tokens: Tokens,
    splitter: Splitter,
}

enum Splitter {
    Bpe(CoreBPE),
    /// Takes the longest token that fits, again and again.
    Greedy(HashMap<Vec<u8>, u32>),
}

impl Tokenizer {
    /// OpenAI's o200k.
    pub fn o200k() -> Result<Self> {
        let bpe = tiktoken_rs::o200k_base()?;
        Ok(Self {
            tokens: Tokens { bytes: o200k::tokens(&bpe), end: o200k::END },
            splitter: Splitter::Bpe(bpe),
        })
    }

    /// The tokens of a `tokenizer.json`, with its first end token. Texts are split greedily.
    pub fn read(path: &Path) -> Result<Self> {
        let needle_codegen::Tokens { mut bytes, end_ids } = needle_codegen::Tokens::read(path)?;
        end_ids.iter().for_each(|&id| bytes[id as usize] = None);
        let ids = (0..).zip(&bytes).filter_map(|(id, bytes)| Some((bytes.clone()?, id))).collect();
        Ok(Self { tokens: Tokens { bytes, end: end_ids[0] }, splitter: Splitter::Greedy(ids) })
    }

    /// The tokens, for Needle.
    pub fn vocab(&self) -> Result<Vocab> {
        Ok(Vocab::new(self.tokens.bytes.clone(), &[self.tokens.end])?)
    }

    /// A text's tokens.
    pub fn encode(&self, text: &str) -> Vec<u32> {
        let ids = match &self.splitter {
            Splitter::Bpe(bpe) => return bpe.encode_ordinary(text),
            Splitter::Greedy(ids) => ids,
        };
        let mut rest = text.as_bytes();
        let next = || {
            let mut starts = (1..=rest.len().min(32)).rev().map(|len| rest.split_at(len));
            let (&id, after) = starts.find_map(|(start, after)| Some((ids.get(start)?, after)))?;
            rest = after;
            Some(id)
        };
        std::iter::from_fn(next).collect()
    }

    /// A case with its instances as tokens.
    pub fn job(&self, case: &Case) -> Job {
        let instances = case.tests.iter().map(|test| (test.valid, self.encode(&test.text)));
        Job { schema: case.schema.clone(), instances: instances.collect() }
    }
}
