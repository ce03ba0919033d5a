//! Finds the distances of an envelope's states, for all tools or for a choice of them. The search
//! never visits the states of the tools that were not chosen.

use alloc::collections::BinaryHeap;
use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::{ChoiceError, ToolChoice};
use crate::envelope::{Arrival, Course, Envelope, NUMBER_BYTES, Routes, Selection};
use crate::error::BindError;
use crate::machine::{MAX_DEPTH, Machine, Size};
use crate::masks::{has_bit, set_bits};
use crate::table::{NONE, Table};
use crate::vocab::Vocab;

impl Routes {
    /// `machine` has been measured.
    pub(crate) fn new(envelope: &Envelope, machine: &Machine) -> Result<Self, BindError> {
        let (states, mut all) = (0..envelope.stations.len() as u32, Vec::new());
        for from in states.clone() {
            let by_byte = envelope.edges_of(from).iter().map(|edge| edge.target.0);
            let by_token = envelope.token_edges_of(from).iter().map(|edge| edge.target);
            all.extend(
                by_byte.chain(by_token).map(|to| (to, Arrival { from, bytes: 1, tool: NONE })),
            );
            for edge in envelope.value_edges_of(from) {
                let bytes = match machine.value(edge.value).size {
                    Size::ENDLESS => return Err(BindError::NoValue),
                    size if size.depth > MAX_DEPTH => return Err(BindError::TooDeep),
                    size => size.bytes,
                };
                all.push((edge.target, Arrival { from, bytes, tool: edge.tool }));
            }
        }
        all.sort_unstable();
        all.dedup();
        let mut routes = Self {
            offsets: (0..=states.end)
                .map(|state| all.partition_point(|it| it.0 < state) as u32)
                .collect(),
            arrivals: all.iter().map(|it| it.1).collect(),
            ends: states.filter(|&state| envelope.station(state).ends()).collect(),
            ..Self::default()
        };
        (routes.open, routes.closed) =
            (routes.search(|_| true).into(), routes.search(|_| false).into());
        if routes.open[envelope.starts[0] as usize] == NONE {
            return Err(BindError::NoValue);
        }
        if routes.open.iter().any(|distance| (Size::MAX_BYTES..NONE).contains(distance)) {
            return Err(BindError::TooLong);
        }
        Ok(routes)
    }

    /// Dijkstra's search, backwards from the ends.
    fn search(&self, is_chosen: impl Fn(u32) -> bool) -> Vec<u32> {
        let mut distances = vec![NONE; self.offsets.len() - 1];
        let mut pending: BinaryHeap<_> = self.ends.iter().map(|&end| Reverse((0, end))).collect();
        while let Some(Reverse((distance, state))) = pending.pop() {
            let state = state as usize;
            if distances[state] == NONE {
                distances[state] = distance;
                let arrivals =
                    &self.arrivals[self.offsets[state] as usize..self.offsets[state + 1] as usize];
                let open = arrivals.iter().filter(|it| it.tool == NONE || is_chosen(it.tool));
                pending.extend(
                    open.map(|it| Reverse(((distance + it.bytes).min(Size::MAX_BYTES), it.from))),
                );
            }
        }
        distances
    }
}

impl Course<'_> {
    pub fn select(self, choice: &ToolChoice) -> Result<Selection, ChoiceError> {
        let tools = choice.tools.as_deref();
        self.check(tools.unwrap_or_default())?;
        let tools = tools.map(|tools| self.among(tools.iter().map(|&tool| tool as u32)));
        Ok(Selection { tools, max_calls: choice.max_calls })
    }

    pub fn without(self, tool: usize) -> Result<Selection, ChoiceError> {
        self.check(&[tool])?;
        let others =
            (0..self.envelope.tools[0]).filter(|&it| it != tool as u32 && self.allows(it, 0));
        Ok(Selection { tools: Some(self.among(others)), max_calls: self.selection.max_calls })
    }

    fn check(self, tools: &[usize]) -> Result<(), ChoiceError> {
        let len = self.envelope.tools[0] as usize;
        match tools.iter().find(|&&tool| tool >= len) {
            _ if self.envelope.starts.len() == 1 => Err(ChoiceError::NotCalls),
            Some(&tool) => Err(ChoiceError::UnknownTool { tool, len }),
            None => Ok(()),
        }
    }

    fn among(self, tools: impl Iterator<Item = u32>) -> (Table<u32>, Table<u32>) {
        let mut chosen = vec![0; self.envelope.tools[0].div_ceil(32) as usize];
        set_bits(&mut chosen, tools);
        let distances = self.routes.search(|tool| has_bit(&chosen, tool));
        (chosen.into(), distances.into())
    }
}

impl Envelope {
    /// Checks that the vocabulary can follow every edge, each in one way.
    pub(crate) fn check_vocab(&self, vocab: &Vocab) -> Result<(), BindError> {
        let [singles, used] = [0, 1].map(|index| vocab.0.common.coverage[index]);
        // One of these two goes on with any half of a character.
        let has_halves = self.stations.iter().any(|station| station.is_text())
            && (0xc2..=0xf4).any(|byte| used.contains(byte));
        let is_needed = |&byte: &u8| {
            self.spelled[0].contains(byte) || has_halves && matches!(byte, 0x80 | 0xa0)
        };
        if let Some(byte) = (0..=u8::MAX).filter(is_needed).find(|&byte| !singles.contains(byte)) {
            return Err(BindError::MissingByte { byte });
        }
        for state in 0..self.stations.len() as u32 {
            for edge in self.token_edges_of(state) {
                let token = edge.token;
                if token as usize >= vocab.len() || vocab.is_end(token) {
                    return Err(BindError::UnusableToken { token });
                }
                let Some(bytes) = vocab.token(token) else { continue };
                let follows_number =
                    || self.values.iter().any(|it| it.target == state && it.may_be_number());
                if self.could_take(state, bytes) && self.run(state, bytes) != (edge.target, &[])
                    || NUMBER_BYTES.contains(&bytes[0]) && follows_number()
                {
                    return Err(BindError::AmbiguousToken { token });
                }
            }
        }
        Ok(())
    }
}
