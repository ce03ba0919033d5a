//! Brings a deterministic automaton into the one form that a [`Language`] has.
//!
//! This is Hopcroft's refinement with ranges for letters: a splitter separates two states if
//! different characters lead from them into it. Each edge is looked at O(log states) times.

use std::ops::Range;

use super::{Edge, Language, State, push_edge};

/// The language that `states` accept from state 0.
pub(super) fn minimize(states: &[State]) -> Language {
    let language = trim(states, 0);
    let mut partition = Partition::new(&language.states);
    partition.refine(&language.states);
    if partition.blocks.len() == language.states.len() {
        return language;
    }
    let merged = partition.blocks.iter().map(|block| {
        let mut state = language.states[partition.members[block.start]].clone();
        for edge in &mut state.edges {
            edge.target = partition.block_of[edge.target as usize] as u32;
        }
        state
    });
    trim(&merged.collect::<Vec<_>>(), partition.block_of[0])
}

/// Keeps the states on a way from `start` to acceptance, numbered breadth first.
/// The result is minimal if no two of them accept the same strings.
pub(super) fn trim(states: &[State], start: usize) -> Language {
    let live = live_states(states);
    if live.get(start) != Some(&true) {
        return Language::nothing();
    }
    let mut numbers = vec![None; states.len()];
    numbers[start] = Some(0);
    let mut order = vec![start];
    let mut kept = Vec::new();
    while let Some(&old) = order.get(kept.len()) {
        let mut edges = Vec::with_capacity(states[old].edges.len());
        for edge in &states[old].edges {
            if live[edge.target as usize] {
                let target = *numbers[edge.target as usize].get_or_insert_with(|| {
                    order.push(edge.target as usize);
                    order.len() as u32 - 1
                });
                push_edge(&mut edges, Edge { target, ..*edge });
            }
        }
        kept.push(State { accepting: states[old].accepting, edges });
    }
    Language { states: kept }
}

fn live_states(states: &[State]) -> Vec<bool> {
    let incoming = reversed(states);
    let mut live: Vec<bool> = states.iter().map(|state| state.accepting).collect();
    let mut stack: Vec<usize> = (0..states.len()).filter(|&state| live[state]).collect();
    while let Some(state) = stack.pop() {
        for edge in &incoming[state] {
            if !live[edge.target as usize] {
                live[edge.target as usize] = true;
                stack.push(edge.target as usize);
            }
        }
    }
    live
}

/// The edges into each state, turned round so that `target` is where they come from.
fn reversed(states: &[State]) -> Vec<Vec<Edge>> {
    let mut incoming = vec![Vec::new(); states.len()];
    for (source, state) in states.iter().enumerate() {
        for edge in &state.edges {
            incoming[edge.target as usize].push(Edge { target: source as u32, ..*edge });
        }
    }
    incoming
}

/// Blocks of states that nothing has told apart yet. Each block is a run of `members`.
struct Partition {
    members: Vec<usize>,
    position: Vec<usize>,
    block_of: Vec<usize>,
    blocks: Vec<Range<usize>>,
}

impl Partition {
    fn new(states: &[State]) -> Self {
        let all = 0..states.len();
        let mut partition = Self {
            members: all.clone().collect(),
            position: all.clone().collect(),
            block_of: vec![0; states.len()],
            blocks: if states.is_empty() { Vec::new() } else { vec![all.clone()] },
        };
        if !states.is_empty() {
            partition.split(0, all.filter(|&state| states[state].accepting));
        }
        partition
    }

    /// Uses each block as a splitter once. A split gives the new number to the smaller part, so
    /// that part is always still to come, and the larger one is either to come or implied.
    fn refine(&mut self, states: &[State]) {
        let incoming = reversed(states);
        let (mut edges, mut joined) = (Vec::new(), Vec::new());
        let mut splitter = 0;
        while splitter < self.blocks.len() && self.blocks.len() < states.len() {
            edges.clear();
            for &state in &self.members[self.blocks[splitter].clone()] {
                for edge in &incoming[state] {
                    let block = &self.blocks[self.block_of[edge.target as usize]];
                    if block.end - block.start > 1 {
                        edges.push(*edge);
                    }
                }
            }
            splitter += 1;
            edges.sort_by_key(|edge| (edge.target as u64) << 32 | edge.first as u64);
            joined.clear();
            for &edge in &edges {
                push_edge(&mut joined, edge);
            }
            let mut sources: Vec<_> = joined
                .chunk_by(|a, b| a.target == b.target)
                .map(|edges| {
                    let source = edges[0].target as usize;
                    let ranges: Vec<_> = edges.iter().map(|edge| (edge.first, edge.last)).collect();
                    ((self.block_of[source], ranges), source)
                })
                .collect();
            sources.sort_by(|a, b| a.0.cmp(&b.0));
            for alike in sources.chunk_by(|a, b| a.0 == b.0) {
                self.split(self.block_of[alike[0].1], alike.iter().map(|source| source.1));
            }
        }
    }

    /// Separates `chosen` from the other states of `block`.
    fn split(&mut self, block: usize, chosen: impl Iterator<Item = usize>) {
        let Range { start, end } = self.blocks[block];
        let mut middle = start;
        for state in chosen {
            let other = self.members[middle];
            self.members.swap(middle, self.position[state]);
            self.position.swap(state, other);
            middle += 1;
        }
        let (mut smaller, mut larger) = (start..middle, middle..end);
        if smaller.len() > larger.len() {
            (smaller, larger) = (larger, smaller);
        }
        if !smaller.is_empty() {
            for &state in &self.members[smaller.clone()] {
                self.block_of[state] = self.blocks.len();
            }
            self.blocks[block] = larger;
            self.blocks.push(smaller);
        }
    }
}
