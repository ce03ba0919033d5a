//! The static token masks.
//!
//! A mask is a shared dense base, a static list of ids, and the few tokens that leave the current
//! string or number. Those depend on the stack, by their [tails](tails) alone. What no schema
//! changes is built once for each vocabulary.

#[cfg(feature = "alloc")]
mod build;
mod envelope;
mod tails;

use bytemuck::{Pod, Zeroable};

#[cfg(feature = "alloc")]
pub(crate) use build::{build_common, build_envelope_masks, build_masks, check_coverage};
pub(crate) use envelope::{EnvelopeMasks, Landing, LeaverTrie, Passage, TokenSet};
pub(crate) use tails::{Junction, Root, TailTables};

use crate::machine::{State, StateId, mix};
use crate::table::{NONE, Span, tables};
use crate::vocab::trie::{Node, Tries};

/// In an index of a constraint's tables: it is into the vocabulary's tables instead.
pub(crate) const IN_VOCAB: u32 = 1 << 31;

/// Where a dense mask starts among the words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct MaskId(pub u32);

impl MaskId {
    pub const NONE: Self = Self(NONE);
}

#[inline]
pub(crate) fn set_bits(words: &mut [u32], tokens: impl IntoIterator<Item = u32>) {
    tokens.into_iter().for_each(|token| words[token as usize / 32] |= 1 << (token % 32));
}

#[inline]
pub(crate) fn has_bit(words: &[u32], token: u32) -> bool {
    words[token as usize / 32] >> (token % 32) & 1 != 0
}

/// The members of a set that are in its word `index`.
#[inline]
pub(crate) fn ones_in(index: usize, mut word: u32) -> impl Iterator<Item = u32> {
    core::iter::from_fn(move || {
        let one = (word != 0).then(|| index as u32 * 32 + word.trailing_zeros())?;
        word &= word - 1;
        Some(one)
    })
}

/// The tokens of a dense mask.
#[inline]
pub fn ones(words: impl Iterator<Item = u32>) -> impl Iterator<Item = u32> {
    words.enumerate().flat_map(|(index, word)| ones_in(index, word))
}

/// The tokens that can follow a string's state.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    /// The tokens that stay in the string are `base` and `ids`. In a key trie, `ids` is among the
    /// key tokens instead.
    pub base: MaskId,
    pub ids: Span,
    pub exits: Span,
    /// For a pattern, unless it has few tokens here. Many of its states share them.
    pub groups: Span,
    /// For an enum whose values must be unique: its tokens again, with the values that they lead to.
    pub choices: Span,
    /// Bounds over the tokens that stay, by which a counter or a budget can pass them all at once:
    /// on the characters that they add, and on the states that they reach.
    pub most_chars: u32,
    pub most_chars_to_end: u32,
    pub least_bytes_to_end: u32,
    pub most_bytes_to_end: u32,
    pub fewest_completions: u32,
}

impl Entry {
    pub const EMPTY: Self = Self {
        base: MaskId::NONE,
        ids: Span::EMPTY,
        exits: Span::EMPTY,
        groups: Span::EMPTY,
        choices: Span::EMPTY,
        most_chars: 0,
        most_chars_to_end: 0,
        least_bytes_to_end: NONE,
        most_bytes_to_end: 0,
        fewest_completions: NONE,
    };

    /// Widens the bounds for a token of `bytes` that reaches `state`.
    #[inline]
    fn admit(&mut self, state: &State, bytes: u32) {
        self.most_chars = self.most_chars.max(bytes);
        self.most_chars_to_end = self.most_chars_to_end.max(state.chars_to_end);
        self.least_bytes_to_end = self.least_bytes_to_end.min(state.bytes_to_end);
        self.most_bytes_to_end = self.most_bytes_to_end.max(state.bytes_to_end);
        self.fewest_completions = self.fewest_completions.min(state.completions);
    }
}

/// Tokens that go together: from each of some states, all lead to one state or none is allowed.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Group {
    pub base: MaskId,
    pub ids: Span,
    pub count: u32,
    /// One of them, which shows where they lead.
    pub sample: u32,
    /// The most bytes that one adds.
    pub longest: u32,
}

/// A token that stays in an enum's trie.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ChoiceToken {
    pub token: u32,
    /// Among the value hashes.
    pub values: Span,
}

/// A token that stays in a key trie.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct KeyToken {
    pub token: u32,
    pub state: StateId,
    /// The positions of the members that it can lead to, a bit for each [band](band_shift).
    pub bands: [u32; 2],
}

/// An object's positions fall into at most 64 bands, by this shift.
#[inline]
pub(crate) fn band_shift(members: u32) -> u32 {
    (u32::BITS - members.saturating_sub(1).leading_zeros()).saturating_sub(u64::BITS.ilog2())
}

/// The tokens that close a string at `state`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Exit {
    pub state: StateId,
    pub closers: Span,
    /// They are of three kinds, in this order: those that add to the string, those that start with
    /// its quote, and those that go on into a later key or item, which could repeat it.
    pub adding: u32,
    pub bare: u32,
    /// The union of the endings of those that add to it.
    pub endings: u32,
    /// Only a vocabulary's exits have these.
    pub merged: Span,
}

/// A token that closes a string.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Closer {
    pub token: u32,
    /// The node of what follows its quote.
    pub tail: u32,
    /// The characters that it adds before the quote, and how they end.
    pub chars: u32,
    pub ending: u32,
}

/// An entry's base with the first `closers` of its exit in it, which spares setting their bits.
/// Each adds the closers of one tail to the one before it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Merged {
    pub mask: MaskId,
    pub closers: u32,
    pub tail: u32,
}

/// What a token may have before a string's contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Opening {
    Quote,
    SpaceQuote,
    Either,
}

impl Opening {
    const ALL: [Self; 3] = [Self::Quote, Self::SpaceQuote, Self::Either];

    fn spellings(self) -> &'static [&'static [u8]] {
        match self {
            Self::Quote => &[b"\""],
            Self::SpaceQuote => &[b" \""],
            Self::Either => &[b"\"", b" \""],
        }
    }

    /// What is left of a token after its opening, if it has one.
    #[inline]
    pub fn strip(token: &[u8]) -> Option<&[u8]> {
        token.strip_prefix(b" ").unwrap_or(token).strip_prefix(b"\"")
    }
}

tables! {
    /// The masks of a machine's strings. The vocabulary has those of the plain string.
    pub struct MaskTables {
        /// By state. A constraint's start after the plain string's states.
        entries: Entry,
        /// By text and [`Opening`]: the tokens that open it.
        openings: [Entry; 3],
        words: u32,
        ids: u32,
        groups: Group,
        choice_tokens: ChoiceToken,
        value_hashes: [u32; 2],
        key_tokens: KeyToken,
        exits: Exit,
        closers: Closer,
        merged: Merged,
    }
}

/// The tokens that are all digits, or a space and then digits.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct DigitTokens {
    /// A trie of their digits.
    pub root: u32,
    pub longest: u32,
    /// Where they end among the digit ids.
    pub end: u32,
    /// All of them, and those that start with 1 to 9.
    pub last_runs: [LastRun; 2],
}

/// The digit tokens from `start` on, as a dense mask.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct LastRun {
    pub start: u32,
    pub mask: MaskId,
}

tables! {
    /// A vocabulary's tokens by their part in JSON. Masks are among the words of its [`MaskTables`].
    pub struct CommonTables {
        /// Without a space, and with one.
        digits: DigitTokens,
        digit_nodes: Node,
        digit_ids: u32,
        /// Rung `n` has the tokens that add at most `n` characters to a string, or open it so.
        ladder: MaskId,
        /// The tokens that are longer than the top rung, shortest first, after their characters.
        long_tokens: [u32; 2],
        /// Each token that has bytes, above a tag of one byte, in [buckets](bucket_of).
        hashed: u32,
        /// Where each bucket starts, and where the last one ends.
        buckets: u32,
        /// The bytes that are a token on their own, and those that are in any token.
        coverage: crate::machine::ByteMask,
    }
}

/// Which of `buckets` a token with this [`TextHash`](crate::machine::TextHash) is in, and a byte that
/// tells it from most others there.
#[inline]
fn bucket_of(hash: u64, buckets: usize) -> (usize, u8) {
    let hash = mix(hash, 0);
    ((((hash >> 32) * buckets as u64) >> 32) as usize, hash as u8)
}

impl CommonTables {
    /// The tokens that spell a string with this hash, and seldom another.
    #[inline]
    pub(crate) fn tokens_by_hash(&self, hash: u64) -> impl Iterator<Item = u32> {
        let (bucket, tag) = bucket_of(hash, self.buckets.len() - 1);
        let hashed = &self.hashed[self.buckets[bucket] as usize..self.buckets[bucket + 1] as usize];
        hashed.iter().filter(move |&&word| word as u8 == tag).map(|word| word >> 8)
    }

    #[inline]
    pub(crate) fn digit_tries(&self) -> Tries<'_, u32> {
        Tries { nodes: &self.digit_nodes, items: &self.digit_ids }
    }
}
