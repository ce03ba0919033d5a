//! The records of strings: their shapes, and the byte-level states that spell them.

use bytemuck::{Pod, Zeroable};

use super::StateId;
use crate::table::{NONE, Span};

/// What stands between a pair of quotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Text {
    /// [`Text::ANY`] in an unlinked machine stands for the plain string's states.
    pub start: StateId,
    /// Only for a text that can grow by one byte at a time; any other has it in its states.
    pub min_chars: u32,
    pub max_chars: u32,
    /// Which generated function runs its states, or [`NONE`] for the edge table. Set by linking.
    pub program: u32,
    /// 1 if it need not stand in the source: it is listed, or free, or inside something free.
    pub open: u32,
    /// A [`TextKind`].
    pub kind: u32,
}

impl Text {
    pub const ANY: StateId = StateId(NONE);

    pub const fn new(start: StateId, min_chars: u32, max_chars: u32) -> Self {
        Self { start, min_chars, max_chars, program: NONE, open: 0, kind: TextKind::Plain as u32 }
    }

    pub const fn kind(&self) -> TextKind {
        use TextKind::*;
        [Plain, Date, Time, DateTime, Email, Url, Uuid, Decimal, Duration, Identifier]
            [self.kind as usize]
    }
}

/// What a string holds, by its format or its pattern. It decides what is evidence for the string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum TextKind {
    #[default]
    Plain,
    Date,
    /// With or without seconds and an offset, as the text's states say.
    Time,
    /// Likewise.
    DateTime,
    Email,
    Url,
    Uuid,
    /// A number between quotes.
    Decimal,
    /// In ISO 8601 syntax.
    Duration,
    /// Set only by narrowing, where a pattern needs a grouped number without its separators.
    Identifier,
}

/// How many characters beyond the fewest [`State::completions`] looks.
pub const COMPLETION_SLACK: u32 = 4;

/// A place inside a string, as it is spelled in JSON.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct State {
    pub edges: Span,
    /// An index into the byte masks: the bytes that have an edge.
    pub bytes: u32,
    pub flags: u32,
    /// In a key trie, the members whose keys pass through here. If it accepts, the first ends here.
    pub members: Span,
    /// The shortest way to an accepting state.
    pub bytes_to_end: u32,
    pub chars_to_end: u32,
    /// At least this many different strings go on from here to an end within
    /// `chars_to_end + COMPLETION_SLACK` characters.
    pub completions: u32,
}

impl State {
    /// The closing quote may come next.
    pub const ACCEPTS: u32 = 1;
    /// The next byte starts a character. A key trie counts bytes, so there every state has it.
    pub const BOUNDARY: u32 = 2;

    #[inline]
    pub const fn accepts(&self) -> bool {
        self.flags & Self::ACCEPTS != 0
    }

    #[inline]
    pub const fn is_boundary(&self) -> bool {
        self.flags & Self::BOUNDARY != 0
    }
}

/// A range of bytes that leads to one state. A state's edges are sorted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Edge {
    bytes: u32,
    pub target: StateId,
}

impl Edge {
    pub const fn new(first: u8, last: u8, target: StateId) -> Self {
        Self { bytes: first as u32 | (last as u32) << 8, target }
    }

    #[inline]
    pub const fn first(self) -> u8 {
        self.bytes as u8
    }

    #[inline]
    pub const fn last(self) -> u8 {
        (self.bytes >> 8) as u8
    }
}

/// One bit for each byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct ByteMask([u32; 8]);

impl ByteMask {
    pub fn of(edges: &[Edge]) -> Self {
        let mut mask = Self::default();
        for edge in edges {
            let (first, last) = (usize::from(edge.first()), usize::from(edge.last()));
            for (word, bits) in (first / 32..).zip(&mut mask.0[first / 32..=last / 32]) {
                let from_first = u32::MAX << first.saturating_sub(word * 32);
                *bits |= from_first & u32::MAX >> (word * 32 + 31).saturating_sub(last);
            }
        }
        mask
    }

    pub fn insert(&mut self, byte: u8) {
        self.0[usize::from(byte / 32)] |= 1 << (byte % 32);
    }

    #[cfg(feature = "alloc")]
    #[inline]
    pub(crate) fn with(self, more: Self) -> Self {
        Self(core::array::from_fn(|index| self.0[index] | more.0[index]))
    }

    #[cfg(feature = "alloc")]
    #[inline]
    pub(crate) fn without(self, others: Self) -> Self {
        Self(core::array::from_fn(|index| self.0[index] & !others.0[index]))
    }

    /// Takes out the lowest byte.
    pub(crate) fn pop_first(&mut self) -> Option<u8> {
        let (first, word) = (0..=u8::MAX).step_by(32).zip(&mut self.0).find(|it| *it.1 != 0)?;
        let bit = word.trailing_zeros() as u8;
        *word &= *word - 1;
        Some(first + bit)
    }

    #[inline]
    pub const fn contains(&self, byte: u8) -> bool {
        self.0[byte as usize / 32] >> (byte % 32) & 1 != 0
    }
}
