//! Makes one state of each set of threads that can read the same text, and refuses what would
//! still be ambiguous.

use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::FormatError;
use super::threads::{MAX_STATES, Node, Threads};
use crate::envelope::{Envelope, NUMBER_BYTES, Station, TokenEdge, ValueEdge};
use crate::machine::{Edge, Machine, StateId, ValueId};
use crate::table::{NONE, Span, push};

/// Each state of free text has masks as long as the vocabulary.
const MAX_TEXT_STATES: usize = 1 << 12;
/// The most nodes that may be visited in all.
const MAX_WORK: usize = 8 * MAX_STATES;

pub(super) fn determinize(
    threads: &Threads,
    machine: &Machine,
    starts: &[u32],
    tools: u32,
) -> Result<Envelope, FormatError> {
    let mut sets = Sets {
        nodes: &threads.nodes,
        all: Vec::new(),
        known: HashMap::new(),
        met: vec![NONE; threads.nodes.len()],
        round: 0,
        work: 0,
    };
    let mut envelope = Envelope {
        starts: starts.iter().map(|&node| sets.state([node], (NONE, Via::Start))).collect(),
        tools: vec![tools].into(),
        spelled: vec![threads.spelled].into(),
        ..Envelope::default()
    };
    let mut texts = 0;
    while envelope.stations.len() < sets.all.len() {
        let station = sets.station(envelope.stations.len() as u32, machine, &mut envelope);
        push(&mut envelope.stations, station);
        texts += usize::from(station.is_text());
        if texts > MAX_TEXT_STATES {
            return Err(FormatError::TooLarge { limit: MAX_TEXT_STATES });
        }
        if sets.all.len() > MAX_STATES || sets.work > MAX_WORK {
            return Err(FormatError::TooLarge { limit: MAX_STATES });
        }
    }
    (0..sets.all.len() as u32).try_for_each(|state| sets.check(&envelope, state))?;
    Ok(envelope)
}

/// The edge by which a state was first reached.
#[derive(Clone, Copy)]
enum Via {
    Start,
    Byte(u8),
    Token(u32),
    Value,
}

/// The state from which another was first reached, and how.
type Origin = (u32, Via);

struct Sets<'a> {
    nodes: &'a [Node],
    /// By state: its threads, and where it was first reached from.
    all: Vec<(Rc<[u32]>, Origin)>,
    known: HashMap<Rc<[u32]>, u32>,
    /// By node: the latest round in which it was met.
    met: Vec<u32>,
    round: u32,
    work: usize,
}

impl Sets<'_> {
    /// The state of the threads that go on from `nodes`.
    fn state(&mut self, nodes: impl IntoIterator<Item = u32>, from: Origin) -> u32 {
        let (mut pending, mut threads) = (Vec::from_iter(nodes), Vec::new());
        self.round += 1;
        while let Some(node) = pending.pop() {
            self.work += 1;
            match &self.nodes[node as usize] {
                _ if core::mem::replace(&mut self.met[node as usize], self.round) == self.round => {
                }
                Node::Fork(ways) => pending.extend(ways),
                _ => threads.push(node),
            }
        }
        threads.sort_unstable();
        *self.known.entry(threads.into()).or_insert_with_key(|threads| {
            self.all.push((Rc::clone(threads), from));
            self.all.len() as u32 - 1
        })
    }

    fn station(&mut self, state: u32, machine: &Machine, envelope: &mut Envelope) -> Station {
        let (mut bytes, mut tokens, mut values, mut all_flags) = (vec![], vec![], vec![], 0);
        for &thread in self.all[state as usize].0.iter() {
            match self.nodes[thread as usize] {
                Node::Bytes { first, last, next, flags } => {
                    bytes.push((first, last, next));
                    all_flags |= flags;
                }
                Node::Token { token, next } => tokens.push((token, next)),
                Node::Value { value, tool, next } => values.push(((value.0, tool), next)),
                Node::End | Node::Fork(_) => all_flags |= Station::ENDS,
            }
        }

        let cuts = bytes.iter().flat_map(|it| [u16::from(it.0), u16::from(it.1) + 1]);
        let mut cuts = Vec::from_iter(cuts);
        cuts.sort_unstable();
        cuts.dedup();
        let edges = cuts.windows(2).filter_map(|run| {
            let (first, last) = (run[0] as u8, (run[1] - 1) as u8);
            let mut next = bytes.iter().filter(|it| (it.0..=it.1).contains(&first)).peekable();
            next.peek()?;
            let target = self.state(next.map(|it| it.2), (state, Via::Byte(first)));
            Some(Edge::new(first, last, StateId(target)))
        });
        let edges = Span::append(&mut envelope.edges, edges);

        tokens.sort_unstable();
        let tokens = tokens.chunk_by(|left, right| left.0 == right.0).map(|same| {
            let token = same[0].0;
            let target = self.state(same.iter().map(|it| it.1), (state, Via::Token(token)));
            TokenEdge { token, target }
        });
        let tokens = Span::append(&mut envelope.tokens, tokens);

        values.sort_unstable();
        let values = values.chunk_by(|left, right| left.0 == right.0).map(|same| {
            let (value, tool) = same[0].0;
            let target = self.state(same.iter().map(|it| it.1), (state, Via::Value));
            ValueEdge::new(machine, ValueId(value), tool, target)
        });
        Station {
            edges,
            tokens,
            values: Span::append(&mut envelope.values, values),
            flags: all_flags,
        }
    }

    /// Whether each byte has one meaning where the values of `state` start and end.
    fn check(&self, envelope: &Envelope, state: u32) -> Result<(), FormatError> {
        let values = envelope.value_edges_of(state);
        for byte in (0..0x80).take_while(|_| !values.is_empty()) {
            let starting = values.iter().filter(|edge| edge.firsts.contains(byte));
            let mut ways = starting.map(|edge| (edge.target, edge.tool));
            if let Some(way) = ways.next()
                && (ways.any(|other| other != way) || envelope.next(state, byte).is_some())
            {
                return Err(FormatError::AmbiguousStart {
                    after: self.way_to(state),
                    byte: byte.into(),
                });
            }
        }
        for &ValueEdge { target, .. } in values.iter().filter(|edge| edge.may_be_number()) {
            if let Some(&byte) = NUMBER_BYTES.iter().find(|&&it| envelope.could_take(target, &[it]))
            {
                let after = self.way_to(state) + "<value>";
                return Err(FormatError::AmbiguousNumber { after, byte: byte.into() });
            }
        }
        Ok(())
    }

    fn way_to(&self, state: u32) -> String {
        let from = |state: u32| self.all.get(state as usize).map(|it| it.1);
        let steps: Vec<_> = core::iter::successors(from(state), |it| from(it.0)).collect();
        let bytes = steps.iter().rev().flat_map(|step| match step.1 {
            Via::Start => vec![],
            Via::Byte(byte) => vec![byte],
            Via::Token(token) => format!("<token {token}>").into(),
            Via::Value => "<value>".into(),
        });
        String::from_utf8_lossy(&Vec::from_iter(bytes)).into_owned()
    }
}
