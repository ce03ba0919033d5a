//! Stores sets of tokens, each as a dense base and a list. Equal sets are stored once, and a set
//! that is close to a known mask is stored as the difference.

use alloc::vec;
use alloc::vec::Vec;

use core::hash::BuildHasher;

use hashbrown::HashMap;

use crate::machine::mix;
use crate::masks::{Group, IN_VOCAB, MaskId, MaskTables, ones_in, set_bits};
use crate::table::Span;
use crate::vectors::combine;
use crate::vocab::VocabTables;

/// How many of the latest masks are tried as the base of a new one.
const RECENT_BASES: usize = 4;

/// The tokens of a [`Group`], while they are gathered.
#[derive(Default)]
pub(super) struct Bin {
    /// All of them until they are too many, and then only the first.
    listed: Vec<u32>,
    /// Empty until then.
    words: Vec<u32>,
    pub count: usize,
    /// The most bytes in one of them.
    pub longest: u32,
}

pub(super) struct SetWriter<'a> {
    mask_words: usize,
    /// `None` while the vocabulary's own tables are being built.
    vocab: Option<&'a VocabTables>,
    /// A longer list is made dense. Setting a bit costs as much as copying several words.
    pub most_listed: usize,
    /// By a hash of their contents.
    masks: HashMap<u64, MaskId>,
    lists: HashMap<u64, Span>,
    recent: Vec<MaskId>,
}

impl<'a> SetWriter<'a> {
    pub fn new(token_count: usize, vocab: Option<&'a VocabTables>) -> Self {
        let mask_words = token_count.div_ceil(32);
        // A vocabulary's masks serve every grammar, so they can be dense sooner.
        let most_listed = 8 + mask_words / if vocab.is_some() { 8 } else { 32 };
        Self {
            mask_words,
            vocab,
            most_listed,
            masks: HashMap::new(),
            lists: HashMap::new(),
            recent: Vec::new(),
        }
    }

    pub fn list(
        &mut self,
        tables: &mut MaskTables,
        ids: impl Iterator<Item = u32> + Clone,
    ) -> (MaskId, Span) {
        if ids.clone().nth(self.most_listed).is_some() {
            let words = self.words_of(ids);
            return self.difference(tables, &words);
        }
        (MaskId::NONE, self.ids(tables, ids))
    }

    /// Adds a token of so many `bytes` to a bin.
    #[inline(always)]
    pub fn gather_one(&self, bin: &mut Bin, token: u32, bytes: u32) {
        match bin.words.get_mut(token as usize / 32) {
            Some(word) => *word |= 1 << (token % 32),
            None if bin.count < self.most_listed => bin.listed.push(token),
            None => return self.gather(bin, &[token], bytes),
        }
        (bin.count, bin.longest) = (bin.count + 1, bin.longest.max(bytes));
    }

    /// The same for tokens of at most so many.
    pub fn gather(&self, bin: &mut Bin, tokens: &[u32], bytes: u32) {
        (bin.count, bin.longest) = (bin.count + tokens.len(), bin.longest.max(bytes));
        if !bin.words.is_empty() {
            return set_bits(&mut bin.words, tokens.iter().copied());
        }
        bin.listed.extend(tokens.iter().take(self.most_listed + 1));
        if bin.count > self.most_listed {
            bin.words = self.words_of(bin.listed.iter().chain(tokens).copied());
            bin.listed.truncate(1);
        }
    }

    pub fn group(&mut self, tables: &mut MaskTables, bin: &Bin) -> Group {
        let (base, ids) = match bin.words.is_empty() {
            true => (MaskId::NONE, self.ids(tables, bin.listed.iter().copied())),
            false => (self.dense(tables, &bin.words), Span::EMPTY),
        };
        Group { base, ids, count: bin.count as u32, sample: bin.listed[0], longest: bin.longest }
    }

    pub fn union<'b>(
        &mut self,
        tables: &mut MaskTables,
        bins: impl Iterator<Item = &'b Bin> + Clone,
    ) -> (MaskId, Span) {
        if bins.clone().map(|bin| bin.count).sum::<usize>() <= self.most_listed {
            return (MaskId::NONE, self.ids(tables, bins.flat_map(|bin| &bin.listed).copied()));
        }
        let mut words = self.words_of([]);
        for Bin { listed, words: dense, .. } in bins {
            set_bits(&mut words, listed.iter().copied());
            if !dense.is_empty() {
                combine(&mut words, (dense, dense), |word, more, _| *word |= more);
            }
        }
        self.difference(tables, &words)
    }

    fn ids(&mut self, tables: &mut MaskTables, ids: impl Iterator<Item = u32> + Clone) -> Span {
        let hash = ids.clone().fold(0, |hash, id| mix(hash, id.into()));
        let is_same = |known: &&Span| known.of(&tables.ids).iter().copied().eq(ids.clone());
        if let Some(&known) = self.lists.get(&hash).filter(is_same) {
            return known;
        }
        *self.lists.entry(hash).insert(Span::append(&mut tables.ids, ids)).get()
    }

    pub fn difference(&mut self, tables: &mut MaskTables, words: &[u32]) -> (MaskId, Span) {
        let Some(vocab) = self.vocab else { return (self.dense(tables, words), Span::EMPTY) };
        let [all, leading] = vocab.common.digits[0].last_runs;
        let common = [vocab.masks.entries[0].base, all.mask, leading.mask].into_iter();
        let common = common
            .filter(|&id| id != MaskId::NONE)
            .map(|id| (MaskId(id.0 | IN_VOCAB), id, &vocab.masks));
        let own = self.recent.iter().rev().take(RECENT_BASES).map(|&id| (id, id, &*tables));
        let near = common.chain(own).find_map(|(id, MaskId(start), tables)| {
            let base = &tables.words[start as usize..][..self.mask_words];
            Some((id, missing_from(base, words, self.most_listed / 4)?))
        });
        match near {
            Some((base, missing)) => (base, self.ids(tables, missing.iter().copied())),
            None => (self.dense(tables, words), Span::EMPTY),
        }
    }

    pub fn words_of(&self, ids: impl IntoIterator<Item = u32>) -> Vec<u32> {
        let mut words = vec![0; self.mask_words];
        set_bits(&mut words, ids);
        words
    }

    pub fn dense(&mut self, tables: &mut MaskTables, words: &[u32]) -> MaskId {
        let hash = self.masks.hasher().hash_one(words);
        let is_same = |known: &&MaskId| tables.words[known.0 as usize..].starts_with(words);
        if let Some(&known) = self.masks.get(&hash).filter(is_same) {
            return known;
        }
        let id = MaskId(Span::append(&mut tables.words, words.iter().copied()).start);
        self.masks.insert(hash, id);
        self.recent.push(id);
        id
    }
}

/// The tokens that `base` lacks, if it is a subset of `words` and they are at most `most`.
fn missing_from(base: &[u32], words: &[u32], most: usize) -> Option<Vec<u32>> {
    let mut missing = Vec::new();
    for (index, (base, word)) in base.iter().zip(words).enumerate().filter(|(_, it)| it.0 != it.1) {
        missing.extend(ones_in(index, word & !base));
        if base & !word != 0 || missing.len() > most {
            return None;
        }
    }
    Some(missing)
}
