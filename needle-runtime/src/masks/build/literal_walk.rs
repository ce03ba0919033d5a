//! Finds the tokens of a state in a trie of keys or enum values, by following both tries together.

use alloc::vec::Vec;

use super::exits::Closing;
use crate::machine::{Machine, StateId};
use crate::masks::Entry;
use crate::vocab::TokenTrie;

pub(super) struct LiteralWalk<'a> {
    machine: &'a Machine,
    trie: &'a TokenTrie,
    /// From the latest run: each token that stays in the string, and the state that it reaches.
    pub stays: Vec<(u32, StateId)>,
    pub closings: Vec<Closing>,
}

impl<'a> LiteralWalk<'a> {
    pub fn new(machine: &'a Machine, trie: &'a TokenTrie) -> Self {
        Self { machine, trie, stays: Vec::new(), closings: Vec::new() }
    }

    /// Runs `state` along the tokens below `nodes`, and gives the entry's bounds.
    pub fn run(&mut self, state: StateId, nodes: &[u32]) -> Entry {
        self.stays.clear();
        self.closings.clear();
        let mut bounds = Entry::EMPTY;
        nodes.iter().for_each(|&node| self.walk(state, node, 0, &mut bounds));
        bounds
    }

    fn walk(&mut self, state: StateId, node: u32, depth: u32, bounds: &mut Entry) {
        let record = self.machine.state(state);
        for &token in self.trie.tries().at(node) {
            self.stays.push((token, state));
            bounds.admit(record, depth);
        }
        if record.accepts()
            && let Some(node) = self.trie.child(node, b'"')
        {
            self.closings.push(Closing { state, node, depth });
        }
        for edge in self.machine.edges_of(state) {
            if let Some(child) = self.trie.child(node, edge.first()) {
                self.walk(edge.target, child, depth + 1, bounds);
            }
        }
    }
}
