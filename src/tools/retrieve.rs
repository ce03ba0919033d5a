//! Picks the few tools of a large catalogue that a query is offered.

use std::fmt;

use bm25::{Embedder, EmbedderBuilder, Scorer, Tokenizer};

use super::Tool;
use super::words::{parameter_text, words};
use crate::ModelError;

/// Finds the tools that may serve a query. Implement it to search by embeddings.
pub trait Retriever: Send {
    /// Takes a catalogue in place of any earlier one. It is called before the first search.
    ///
    /// # Errors
    ///
    /// Whatever goes wrong, which ends the turn.
    fn index(&mut self, tools: &[Tool]) -> Result<(), ModelError>;

    /// The indices of at most `limit` tools, the best first.
    ///
    /// # Errors
    ///
    /// Likewise.
    fn search(&mut self, query: &str, limit: usize) -> Result<Vec<usize>, ModelError>;
}

/// The default [`Retriever`]: BM25 over the words of each tool's name, description and parameters,
/// with English stems. It finds no tool that shares no word with the query.
#[derive(Default)]
pub struct Bm25(Option<(Embedder<u32, Stems>, Scorer<usize>)>);

#[derive(Default)]
struct Stems;

impl Tokenizer for Stems {
    fn tokenize(&self, text: &str) -> Vec<String> {
        words(text).map(|word| word.stem).collect()
    }
}

impl Retriever for Bm25 {
    fn index(&mut self, tools: &[Tool]) -> Result<(), ModelError> {
        // A name says most about a tool, so it counts twice.
        let text = |tool: &Tool| {
            [tool.name(), tool.name(), tool.description(), &parameter_text(tool)].join("\n")
        };
        let texts = Vec::from_iter(tools.iter().map(text));
        let texts = Vec::from_iter(texts.iter().map(String::as_str));
        let embedder = EmbedderBuilder::with_tokenizer_and_fit_to_corpus(Stems, &texts).build();
        let mut scorer = Scorer::new();
        texts.iter().enumerate().for_each(|(at, text)| scorer.upsert(&at, embedder.embed(text)));
        self.0 = Some((embedder, scorer));
        Ok(())
    }

    fn search(&mut self, query: &str, limit: usize) -> Result<Vec<usize>, ModelError> {
        let Some((embedder, scorer)) = &self.0 else { return Ok(Vec::new()) };
        // A word counts once, so that a long query is not all about what it repeats.
        let mut query = embedder.embed(query);
        query.sort_by_key(|term| term.index);
        query.dedup_by_key(|term| term.index);
        let mut found = scorer.matches(&query);
        // The scorer leaves ties in a random order.
        found
            .sort_by(|left, right| right.score.total_cmp(&left.score).then(left.id.cmp(&right.id)));
        Ok(found.into_iter().take(limit).map(|it| it.id).collect())
    }
}

impl fmt::Debug for Bm25 {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Bm25").finish_non_exhaustive()
    }
}
