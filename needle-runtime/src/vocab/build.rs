//! Makes a vocabulary's tables from its tokens, and stores them.

use alloc::borrow::Cow;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::{TokenTables, TokenTrie, Tokens, Vocab, VocabTables, trie};
use crate::error::VocabError;
use crate::machine::mix;
use crate::masks::{TailTables, build_common};
use crate::table::{FORMAT_VERSION, Shared};

const MAX_TOKEN_BYTES: usize = 2048;

impl VocabTables {
    /// Built again if it was left out when baked.
    pub(crate) fn token_trie(&self) -> Cow<'_, TokenTrie> {
        self.trie.as_ref().map_or_else(|| Cow::Owned(TokenTrie::new(self.tokens())), Cow::Borrowed)
    }
}

impl Vocab {
    /// Takes each token's bytes in id order, with `None` for a special token, and the ids that end
    /// an answer. Special and empty tokens are allowed only where a format names them; end tokens
    /// are allowed at the end.
    ///
    /// # Errors
    ///
    /// If there is no end token or it is not among the tokens, if a token has more than 2,048
    /// bytes, or if the tokens and their bytes together number 16 million.
    pub fn new(
        tokens: impl IntoIterator<Item = Option<Vec<u8>>>,
        end_ids: &[u32],
    ) -> Result<Self, VocabError> {
        let mut end_ids = end_ids.to_vec();
        end_ids.sort_unstable();
        end_ids.dedup();
        let &last_end = end_ids.last().ok_or(VocabError::NoEndToken)?;

        let (mut offsets, mut bytes) = (Vec::from([0]), Vec::new());
        for (id, token) in (0..).zip(tokens) {
            let token = token.filter(|_| end_ids.binary_search(&id).is_err()).unwrap_or_default();
            if token.len() > MAX_TOKEN_BYTES {
                return Err(VocabError::TokenTooLong { id, limit: MAX_TOKEN_BYTES });
            }
            bytes.extend_from_slice(&token);
            offsets.push(bytes.len() as u32);
            if bytes.len() + offsets.len() >= trie::MAX_NODES {
                return Err(VocabError::TooLarge { limit: trie::MAX_NODES });
            }
        }
        let tokens = Tokens { offsets: &offsets, bytes: &bytes };
        if last_end as usize >= tokens.len() {
            return Err(VocabError::UnknownEndToken { id: last_end, len: tokens.len() });
        }

        let (trie, tails) = (TokenTrie::new(tokens), TailTables::new(tokens));
        let (common, masks) = build_common(tokens, &trie, &tails);
        let fingerprint = fingerprint(tokens, &end_ids);
        let tokens = TokenTables {
            fingerprint: Vec::from([fingerprint as u32, (fingerprint >> 32) as u32]).into(),
            offsets: offsets.into(),
            end_ids: end_ids.into(),
        };
        let tables =
            VocabTables { tokens, bytes: bytes.into(), common, masks, tails, trie: Some(trie) };
        Ok(Self(Shared::Heap(Arc::new(tables))))
    }

    /// The tables, and the tokens' bytes.
    #[doc(hidden)]
    pub fn to_bytes(&self) -> (Vec<u8>, &[u8]) {
        let mut tables = FORMAT_VERSION.to_le_bytes().to_vec();
        self.0.tokens.store(&mut tables);
        self.0.common.store(&mut tables);
        self.0.masks.store(&mut tables);
        self.0.tails.store(&mut tables);
        (tables, &self.0.bytes)
    }
}

fn fingerprint(tokens: Tokens<'_>, end_ids: &[u32]) -> u64 {
    let (words, last) = tokens.bytes.as_chunks();
    let hash = words.iter().fold(0, |hash, &word| mix(hash, u64::from_le_bytes(word)));
    let hash = last.iter().fold(hash, |hash, &byte| mix(hash, byte.into()));
    let hash =
        tokens.offsets.iter().chain(end_ids).fold(hash, |hash, &word| mix(hash, word.into()));
    mix(hash, end_ids.len() as u64)
}
