//! What tokens do outside strings: the *tail* after a closing quote, or all of a token of punctuation.
//!
//! A vocabulary has a few hundred tails. They stand in tries with one numbering, so that which of
//! them fit the stack is a small set of nodes. A tail starts with *structure* (spaces, separators
//! and closing brackets) and may go on into a *segment*, the start of a value or a key. Only the
//! structure depends on the stack.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::table::{NONE, tables};
use crate::vocab::trie::{Node, Tries};

/// In the order of [`Junction::next`].
pub(super) const STRUCTURE: [u8; 5] = *b" ,:]}";

/// The tries, by where their tails start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Root {
    /// After the quote that closes a string.
    Closed,
    /// The same, where the token has opened the string too.
    OpenedAndClosed,
    /// After a value, a key or an object's opening brace or comma.
    Between,
    BeforeValue,
    /// Tokens that go on with a number, but for those that are all digits.
    InNumber,
    InWord,
}

/// A node, as a place between the parts of a document.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Junction {
    /// Its child for each byte of structure, or [`NONE`].
    pub(super) next: [u32; 5],
    /// The segments that start here are the nodes after it, up to this one.
    pub(super) segments_end: u32,
    /// 1 if only structure leads here.
    pub(super) is_outer: u32,
}

impl Junction {
    #[inline]
    pub fn next(&self, byte: u8) -> Option<u32> {
        let index = STRUCTURE.iter().position(|&known| known == byte)?;
        Some(self.next[index]).filter(|&child| child != NONE)
    }

    #[inline]
    pub fn segments(&self, node: u32) -> Range<u32> {
        node + 1..self.segments_end
    }

    #[inline]
    pub fn is_outer(&self) -> bool {
        self.is_outer == 1
    }
}

/// The most that one token does, which bounds the room of a step.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Reach {
    /// The bytes of a tail.
    pub tail: u32,
    /// The keys and values that it can have a part in.
    pub values: u32,
}

tables! {
    pub struct TailTables {
        /// By [`Root`].
        roots: u32,
        nodes: Node,
        /// The tokens whose tail ends at each node.
        ids: u32,
        /// Beside the nodes.
        junctions: Junction,
        /// The set of nodes that no comma leads to.
        before_comma: u32,
        /// One record.
        reach: Reach,
    }
}

impl TailTables {
    #[inline]
    pub(crate) fn root(&self, root: Root) -> u32 {
        self.roots[root as usize]
    }

    #[inline]
    pub(crate) fn tries(&self) -> Tries<'_, u32> {
        Tries { nodes: &self.nodes, items: &self.ids }
    }

    /// How many words a set of nodes has.
    #[inline]
    pub(crate) fn set_words(&self) -> usize {
        self.nodes.len().div_ceil(32)
    }
}
