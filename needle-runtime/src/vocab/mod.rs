//! A model's tokens, with the masks that every grammar shares.

#[cfg(feature = "alloc")]
mod build;
#[cfg(feature = "alloc")]
mod token_trie;
pub(crate) mod trie;

use core::fmt;

#[cfg(feature = "alloc")]
pub(crate) use token_trie::TokenTrie;

use crate::machine::join;
use crate::masks::{CommonTables, MaskTables, TailTables};
use crate::table::{self, Shared, Table, tables};

/// A special token has no bytes.
#[derive(Clone, Copy)]
pub(crate) struct Tokens<'a> {
    /// Where each token starts, and where the last one ends.
    pub offsets: &'a [u32],
    pub bytes: &'a [u8],
}

impl<'a> Tokens<'a> {
    #[inline]
    pub fn len(self) -> usize {
        self.offsets.len() - 1
    }

    #[inline]
    pub fn get(self, id: u32) -> &'a [u8] {
        &self.bytes[self.offsets[id as usize] as usize..self.offsets[id as usize + 1] as usize]
    }
}

tables! {
    struct TokenTables {
        /// Two words, low first.
        fingerprint: u32,
        offsets: u32,
        end_ids: u32,
    }
}

/// What a [`Vocab`] holds.
pub struct VocabTables {
    tokens: TokenTables,
    bytes: Table<u8>,
    pub(crate) common: CommonTables,
    pub(crate) masks: MaskTables,
    pub(crate) tails: TailTables,
    /// Left out when baked.
    #[cfg(feature = "alloc")]
    pub(crate) trie: Option<TokenTrie>,
}

impl VocabTables {
    /// Borrows the two parts that [`Vocab::to_bytes`] stored.
    pub const fn from_static(words: &'static [u32], bytes: &'static [u8]) -> Self {
        let words = &mut table::skip_version(words);
        Self {
            tokens: TokenTables::load(words),
            common: CommonTables::load(words),
            masks: MaskTables::load(words),
            tails: TailTables::load(words),
            bytes: table::borrowed(bytes),
            #[cfg(feature = "alloc")]
            trie: None,
        }
    }

    #[inline]
    pub(crate) fn tokens(&self) -> Tokens<'_> {
        Tokens { offsets: &self.tokens.offsets, bytes: &self.bytes }
    }

    #[inline]
    pub(crate) fn end_ids(&self) -> &[u32] {
        &self.tokens.end_ids
    }
}

/// The bytes of a model's tokens. Build one for each model: it holds the masks that all grammars
/// share, and cloning it is cheap.
#[derive(Clone)]
pub struct Vocab(pub(crate) Shared<VocabTables>);

impl Vocab {
    /// How many tokens there are, special ones included. There is always at least one.
    #[expect(clippy::len_without_is_empty, reason = "a vocabulary has an end token")]
    pub fn len(&self) -> usize {
        self.0.tokens().len()
    }

    /// How many words a mask has.
    pub fn mask_words(&self) -> usize {
        self.len().div_ceil(32)
    }

    /// A token's bytes. `None` for a special token, an end token or an unknown id.
    #[inline]
    pub fn token(&self, id: u32) -> Option<&[u8]> {
        let tokens = self.0.tokens();
        ((id as usize) < tokens.len()).then(|| tokens.get(id)).filter(|bytes| !bytes.is_empty())
    }

    /// The tokens that end an answer, in order.
    pub fn end_ids(&self) -> &[u32] {
        self.0.end_ids()
    }

    /// Whether a token ends an answer.
    #[inline]
    pub fn is_end(&self, id: u32) -> bool {
        self.end_ids().contains(&id)
    }

    /// A hash of the tokens and the end tokens, the same on every machine.
    pub fn fingerprint(&self) -> u64 {
        join([self.0.tokens.fingerprint[0], self.0.tokens.fingerprint[1]])
    }
}

impl fmt::Debug for Vocab {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Vocab({} tokens, {:016x})", self.len(), self.fingerprint())
    }
}
