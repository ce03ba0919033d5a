//! How far each state of an envelope is from an end, given the tools that may still be called.
//!
//! A state with no distance is never entered. That alone keeps a reply out of dead ends and away
//! from the tools that were not chosen.

use bytemuck::{Pod, Zeroable};

use super::Envelope;
use crate::masks::has_bit;
use crate::table::{NONE, Table, tables};

/// An edge, as seen from its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub struct Arrival {
    pub from: u32,
    /// The fewest that it reads. An exact token counts as one.
    pub bytes: u32,
    pub tool: u32,
}

tables! {
    pub struct Routes {
        /// By state, and one more: where its arrivals start.
        offsets: u32,
        arrivals: Arrival,
        /// The states at which a reply may end.
        ends: u32,
        /// By state, or [`NONE`]: the distance with every tool, and with none.
        open: u32,
        closed: u32,
    }
}

/// The calls that one reply may make.
#[derive(Debug)]
pub(crate) struct Selection {
    /// A bit for each tool, and the distances with those tools. `None` for all of them.
    pub tools: Option<(Table<u32>, Table<u32>)>,
    pub max_calls: u32,
}

/// An envelope, as one reply may follow it.
#[derive(Clone, Copy)]
pub(crate) struct Course<'a> {
    pub envelope: &'a Envelope,
    pub routes: &'a Routes,
    pub selection: &'a Selection,
}

impl<'a> Course<'a> {
    /// A plain JSON grammar has none.
    #[inline]
    pub fn new(
        envelope: &'a Envelope,
        routes: &'a Routes,
        selection: Option<&'a Selection>,
    ) -> Option<Self> {
        static ALL: Selection = Selection { tools: None, max_calls: NONE };
        (!envelope.is_empty()).then(|| Self {
            envelope,
            routes,
            selection: selection.unwrap_or(&ALL),
        })
    }

    /// By state, once `calls` have begun. No shortest way makes a second call, so they need not
    /// know how many more are allowed.
    #[inline]
    pub fn distances(self, calls: u32) -> &'a [u32] {
        match &self.selection.tools {
            _ if calls >= self.selection.max_calls => &self.routes.closed,
            Some((_, distances)) => distances,
            None => &self.routes.open,
        }
    }

    /// Whether `tool` may be called after `calls` others.
    #[inline]
    pub fn allows(self, tool: u32, calls: u32) -> bool {
        calls < self.selection.max_calls
            && self.selection.tools.as_ref().is_none_or(|(chosen, _)| has_bit(chosen, tool))
    }
}
