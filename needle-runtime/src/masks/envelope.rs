//! The tokens that can follow each state of a format's envelope.
//!
//! They are grouped into *passages* by where they lead, also those that go on into a value. So one
//! look at a distance decides a group, whichever tools are chosen and however near the budget's end.

use bytemuck::{Pod, Zeroable};

use super::MaskId;
use crate::table::{Span, tables};
use crate::vocab::trie::Node;

/// Where a token leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub struct Landing {
    /// The envelope's state, or the one after the value that it ends in.
    pub state: u32,
    /// The bytes that this value still needs.
    pub inside: u32,
    /// How many calls it begins, and the tool of the last.
    pub calls: u32,
    pub tool: u32,
    /// 1 if it ends in reasoning.
    pub is_reasoning: u32,
}

/// The tokens of one landing.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Passage {
    pub landing: Landing,
    pub tokens: TokenSet,
    /// How many of the next passages go through its state, and so are closed if it has no distance.
    pub beyond: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct TokenSet {
    pub base: MaskId,
    pub ids: Span,
}

/// The passages of a state.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Departures {
    /// Those that end in free text, and all their tokens as one set.
    pub texts: Span,
    pub all_texts: TokenSet,
    /// The others, in the order of the trie of tokens.
    pub others: Span,
    /// If the state follows a value, an index into the leavings; else [`NONE`](crate::table::NONE).
    pub leaving: u32,
}

/// The leavers into one state, from outside a string and from inside one.
pub type Leaving = [LeaverTrie; 2];

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct LeaverTrie {
    pub root: u32,
    /// The most containers that one of them can close.
    pub depth: u32,
}

tables! {
    pub struct EnvelopeMasks {
        /// By state.
        departures: Departures,
        passages: Passage,
        /// What the sets are made of.
        words: u32,
        ids: u32,
        leavings: Leaving,
        /// The tries of the leavings.
        leaver_nodes: Node,
        leaver_ids: u32,
    }
}
