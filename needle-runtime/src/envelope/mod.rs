//! The automaton around a format's values. It knows no vocabulary and no policy.
//!
//! It is deterministic: from a state, a byte is one of its own edges or the first of a value, never
//! both, and the values that one byte can start all lead to one state.

mod course;

use bytemuck::{Pod, Zeroable};

#[cfg(feature = "alloc")]
pub(crate) use course::Arrival;
pub(crate) use course::{Course, Routes, Selection};

use crate::machine::{ByteMask, Edge, Kind, Machine, ValueId, WORDS};
use crate::table::{Span, tables};

/// The bytes that can go on with a number that is whole already.
pub(crate) const NUMBER_BYTES: &[u8] = b"0123456789.eE";

/// A state.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Station {
    pub edges: Span,
    pub tokens: Span,
    pub values: Span,
    pub flags: u32,
}

impl Station {
    /// The reply may end here.
    pub const ENDS: u32 = 1;
    /// It is in free text, so most tokens may follow.
    pub const TEXT: u32 = 2;
    pub const REASONING: u32 = 4;

    #[inline]
    pub const fn ends(&self) -> bool {
        self.flags & Self::ENDS != 0
    }

    #[inline]
    pub const fn is_text(&self) -> bool {
        self.flags & Self::TEXT != 0
    }

    #[inline]
    pub const fn is_reasoning(&self) -> bool {
        self.flags & Self::REASONING != 0
    }
}

/// An edge that reads one exact token.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct TokenEdge {
    pub token: u32,
    pub target: u32,
}

/// An edge that reads a JSON value.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ValueEdge {
    pub value: ValueId,
    pub target: u32,
    /// The tool that it calls, or [`NONE`](crate::table::NONE).
    pub tool: u32,
    /// No fewer than the bytes that can start it.
    pub firsts: ByteMask,
}

tables! {
    /// All are empty for a plain JSON grammar.
    pub struct Envelope {
        /// One, or in a grammar of calls one for each mode of choice.
        starts: u32,
        stations: Station,
        edges: Edge,
        tokens: TokenEdge,
        values: ValueEdge,
        /// One number: how many tools there are.
        tools: u32,
        /// One mask: the bytes of literals and terminators.
        spelled: ByteMask,
    }
}

impl Envelope {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.starts.is_empty()
    }

    #[inline]
    pub(crate) fn station(&self, state: u32) -> &Station {
        &self.stations[state as usize]
    }

    #[inline]
    pub(crate) fn edges_of(&self, state: u32) -> &[Edge] {
        self.station(state).edges.of(&self.edges)
    }

    #[inline]
    pub(crate) fn token_edges_of(&self, state: u32) -> &[TokenEdge] {
        self.station(state).tokens.of(&self.tokens)
    }

    #[inline]
    pub(crate) fn value_edges_of(&self, state: u32) -> &[ValueEdge] {
        self.station(state).values.of(&self.values)
    }

    /// The state after a byte of the envelope's own.
    #[inline]
    pub(crate) fn next(&self, state: u32, byte: u8) -> Option<u32> {
        let edge = self.edges_of(state).iter().find(|edge| byte <= edge.last())?;
        (edge.first() <= byte).then_some(edge.target.0)
    }

    #[inline]
    pub(crate) fn starts_value(&self, state: u32, byte: u8) -> bool {
        self.value_edges_of(state).iter().any(|edge| edge.firsts.contains(byte))
    }

    /// Follows bytes that are the envelope's own. Gives where they end, and those that are left.
    pub(crate) fn run<'a>(&self, mut state: u32, mut bytes: &'a [u8]) -> (u32, &'a [u8]) {
        while let [byte, rest @ ..] = bytes
            && let Some(next) = self.next(state, *byte)
        {
            (state, bytes) = (next, rest);
        }
        (state, bytes)
    }

    /// No less than whether `bytes` can follow `state`: a value is taken at its first byte.
    pub(crate) fn could_take(&self, state: u32, bytes: &[u8]) -> bool {
        let (state, rest) = self.run(state, bytes);
        rest.first().is_none_or(|&byte| self.starts_value(state, byte))
    }
}

impl ValueEdge {
    pub(crate) fn new(machine: &Machine, value: ValueId, tool: u32, target: u32) -> Self {
        let mut firsts = ByteMask::default();
        let bytes = machine.shapes_of(value).iter().flat_map(|shape| match shape.kind() {
            Kind::Word => &WORDS[shape.index()][..1],
            Kind::Number => b"-0123456789",
            Kind::Text => b"\"",
            Kind::Array => b"[",
            Kind::Object | Kind::Document => b"{",
        });
        bytes.for_each(|&byte| firsts.insert(byte));
        Self { value, target, tool, firsts }
    }

    pub(crate) fn may_be_number(&self) -> bool {
        self.firsts.contains(b'-')
    }
}
