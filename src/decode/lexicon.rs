//! The vocab sorted by what its tokens mean, so that those which mean the same can be added up.

use std::collections::HashMap;

use super::row::Row;
use crate::Vocab;

pub struct Lexicon {
    vocab: Vocab,
    /// The tokens that have bytes, in the order of those.
    sorted: Vec<u32>,
    /// By their bytes in lower case, with no space before them.
    folded: HashMap<Vec<u8>, Vec<u32>>,
    /// Those that close a string after nothing but punctuation, and that punctuation.
    pub closers: Vec<(u32, Vec<u8>)>,
    /// Those that could stand for a line break.
    pub separators: Vec<u32>,
    /// Those that end a number.
    pub number_ends: Vec<u32>,
    /// The most bytes in a token.
    pub longest: usize,
}

impl Lexicon {
    pub fn new(vocab: &Vocab) -> Lexicon {
        let mut lexicon = Lexicon {
            vocab: vocab.clone(),
            sorted: Vec::new(),
            folded: HashMap::new(),
            closers: Vec::new(),
            separators: Vec::new(),
            number_ends: vocab.end_ids().to_vec(),
            longest: 1,
        };
        for (token, bytes) in (0..vocab.len() as u32).filter_map(|it| Some((it, vocab.token(it)?)))
        {
            lexicon.sorted.push(token);
            lexicon.longest = lexicon.longest.max(bytes.len());
            let folded = bytes.strip_prefix(b" ").unwrap_or(bytes).to_ascii_lowercase();
            lexicon.folded.entry(folded).or_default().push(token);
            let is_mark = |byte: &&u8| byte.is_ascii_punctuation() && !b"\"\\".contains(byte);
            let (marks, rest) = bytes.split_at(bytes.iter().take_while(is_mark).count());
            if rest.starts_with(b"\"") {
                lexicon.closers.push((token, marks.to_vec()));
            }
            let is_separator = bytes.iter().all(|byte| b",; \n".contains(byte));
            if is_separator || matches!(bytes, b"\\" | b"\\n" | b",\\") {
                lexicon.separators.push(token);
            }
            if b",}] \n".contains(&bytes[0]) {
                lexicon.number_ends.push(token);
            }
        }
        lexicon.sorted.sort_by_key(|&token| vocab.token(token));
        lexicon
    }

    /// The tokens that start with `start`, each with the rest of its bytes.
    pub fn extending(&self, start: &[u8]) -> impl Iterator<Item = (u32, &[u8])> {
        let bytes = |token| self.vocab.token(token).unwrap_or_default();
        let first = self.sorted.partition_point(|&token| bytes(token) < start);
        let later = self.sorted[first..].iter();
        later.map_while(move |&token| Some((token, bytes(token).strip_prefix(start)?)))
    }

    /// The probability of going on with `text`, give or take its case and a space before it. A token
    /// that is shorter than the text's `own` first one counts little: it mostly starts another word.
    pub fn mass(&self, row: &Row, text: &[u8], own: &[u8]) -> f64 {
        let (text, own) = (text.strip_prefix(b" ").unwrap_or(text), own.trim_ascii_start());
        let text = text[..text.len().min(24)].to_ascii_lowercase();
        let starts = (1..=text.len()).filter_map(|len| Some((len, self.folded.get(&text[..len])?)));
        let weight = |len| if len < own.len() { 0.1 } else { 1.0 };
        starts.map(|(len, tokens)| weight(len) * row.of_any(tokens.iter().copied())).sum()
    }

    /// Spells `bytes` with the longest token each time. A byte that no token has is left out.
    pub fn longest_first(&self, mut bytes: &[u8]) -> Vec<u32> {
        let mut tokens = Vec::new();
        while !bytes.is_empty() {
            let starts = (1..=bytes.len().min(self.longest)).map_while(|len| {
                self.extending(&bytes[..len]).next().map(|(token, rest)| (token, rest, len))
            });
            let longest = starts.filter(|(_, rest, _)| rest.is_empty()).last();
            tokens.extend(longest.map(|(token, ..)| token));
            bytes = &bytes[longest.map_or(1, |(.., len)| len)..];
        }
        tokens
    }
}
