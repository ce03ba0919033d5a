//! Finds the tokens of all a pattern's states in one walk of the vocabulary.
//!
//! A state of a pattern may allow most of the vocabulary, and a walk for each would be slow. But a
//! token's *effect*, which is where it takes each state, is shared by very many tokens. So the walk
//! carries an effect, steps it by a memoised table, and sorts the tokens into one bin for each.
//! A state's tokens are then the bins whose effect keeps that state alive. Where no character below a
//! node changes the effect, its tokens go into one bin unseen.

use alloc::rc::Rc;
use alloc::vec;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::exits::Closing;
use super::sets::{Bin, SetWriter};
use crate::machine::{ByteMask, Machine, StateId, join, plain};
use crate::masks::Entry;
use crate::table::NONE;
use crate::vocab::TokenTrie;

/// For each state that is still alive: its index among those walked, and where it has got to, in one
/// word, so that hashing an effect is quick.
type Effect = Rc<[u64]>;

fn pair(index: u32, state: StateId) -> u64 {
    join([index, state.0])
}

fn unpair(pair: &u64) -> (usize, StateId) {
    (*pair as u32 as usize, StateId((pair >> 32) as u32))
}

/// The effect that leaves no state alive.
const DEAD: u32 = 0;

/// How many tokens are found before they are put in their bins.
const BATCH: usize = 128;

pub(super) struct PatternWalk<'a> {
    machine: &'a Machine,
    trie: &'a TokenTrie,
    sets: &'a SetWriter<'a>,
    state_count: usize,
    effects: Vec<Effect>,
    by_effect: HashMap<Effect, u32>,
    /// For each effect and byte, the next effect, or [`NONE`] until it is needed.
    steps: Vec<u32>,
    /// For each effect, first bytes whose characters are known to leave it as it is.
    idle: Vec<ByteMask>,
    /// For each effect, its tokens.
    bins: Vec<Bin>,
    /// Each node whose byte is a quote, with the bytes and the effect before it.
    quotes: Vec<(u32, u32, u32)>,
}

/// What a walk found for one state.
#[derive(Clone)]
pub(super) struct Found {
    pub bounds: Entry,
    pub bins: Vec<u32>,
    /// Of their tokens.
    pub count: usize,
    pub closings: Vec<Closing>,
}

impl<'a> PatternWalk<'a> {
    /// Runs `states` along the tokens below `nodes`.
    pub fn run(
        machine: &'a Machine,
        trie: &'a TokenTrie,
        sets: &'a SetWriter<'a>,
        states: &[StateId],
        nodes: &[u32],
    ) -> Self {
        let mut walk = Self {
            machine,
            trie,
            sets,
            state_count: states.len(),
            effects: Vec::new(),
            by_effect: HashMap::new(),
            steps: Vec::new(),
            idle: Vec::new(),
            bins: Vec::new(),
            quotes: Vec::new(),
        };
        walk.intern(&[]);
        let unchanged = (0..).zip(states).map(|(index, &state)| pair(index, state));
        let unchanged = walk.intern(&unchanged.collect::<Vec<_>>());
        nodes.iter().for_each(|&node| walk.walk(node, unchanged));
        walk
    }

    /// No branch depends on whether a node has a token or children, which cannot be predicted.
    fn walk(&mut self, root: u32, effect: u32) {
        let (trie, tries) = (self.trie, self.trie.tries());
        let top = trie.depth(root);
        // By depth below the root, the effects on the way here.
        let mut path = vec![effect; trie.height() as usize + 1];
        let (mut found, mut count) = ([(root, effect); BATCH], 1);
        let (mut node, end) = (root + 1, tries.span(root).1);
        while node < end {
            let ((byte, after), depth) = (tries.span(node), trie.depth(node) - top);
            let before = path[depth as usize - 1];
            if byte == b'"' {
                self.quotes.push((node, depth - 1, before));
            }
            let effect = self.next(before, byte);
            if effect == DEAD || self.takes_subtree(node, depth, effect) {
                node = after;
                continue;
            }
            (path[depth as usize], found[count]) = (effect, (node, effect));
            count += usize::from(!tries.indices(node..node + 1).is_empty());
            if count == BATCH {
                self.sort(&found[..core::mem::take(&mut count)], top);
            }
            node += 1;
        }
        self.sort(&found[..count], top);
    }

    /// Puts the tokens of each node in the bin of its effect.
    fn sort(&mut self, found: &[(u32, u32)], top: u32) {
        let tries = self.trie.tries();
        for &(node, effect) in found {
            let bytes = self.trie.depth(node) - top;
            for &token in tries.at(node) {
                self.sets.gather_one(&mut self.bins[effect as usize], token, bytes);
            }
        }
    }

    /// Puts the tokens at `node` and below it in the bin of `effect`, if they are known to have it.
    #[inline]
    fn takes_subtree(&mut self, node: u32, depth: u32, effect: u32) -> bool {
        let Some(subtree) = self.trie.subtree(node) else { return false };
        let mut unknown = subtree.first_bytes.without(self.idle[effect as usize]);
        while let Some(byte) = unknown.pop_first() {
            if byte == b'\\' || !self.leads_to(effect, plain::BODY, byte, effect) {
                return false;
            }
            self.idle[effect as usize].insert(byte);
        }
        let tokens = self.trie.tries().from(node);
        self.sets.gather(&mut self.bins[effect as usize], tokens, depth + subtree.height);
        true
    }

    /// Whether `byte`, after `state` of a plain string, and every way to end its character, take the
    /// effect `from` to `goal`.
    fn leads_to(&mut self, from: u32, state: StateId, byte: u8, goal: u32) -> bool {
        let (effect, mut previous) = (self.next(from, byte), NONE);
        match self.machine.next(NONE, state, byte) {
            None => false,
            Some(plain::BODY) => effect == goal,
            Some(state) => {
                let edges = self.machine.edges_of(state).iter();
                edges.flat_map(|edge| edge.first()..=edge.last()).all(|byte| {
                    let next = self.next(effect, byte);
                    core::mem::replace(&mut previous, next) == next
                        || self.leads_to(effect, state, byte, goal)
                })
            }
        }
    }

    #[inline]
    fn next(&mut self, before: u32, byte: u8) -> u32 {
        match self.steps[before as usize * 256 + usize::from(byte)] {
            NONE => self.step(before, byte),
            known => known,
        }
    }

    /// Works out a step, and notes it for every byte that no live state can tell from this one.
    #[cold]
    fn step(&mut self, before: u32, byte: u8) -> u32 {
        let live = &self.effects[before as usize];
        let (states, edges) = (&self.machine.states[..], &self.machine.edges[..]);
        let (mut alive, mut first, mut last) = (Vec::with_capacity(live.len()), 0, u8::MAX);
        let (mut known, mut target) = (StateId(NONE), None);
        for (index, state) in live.iter().map(unpair) {
            if core::mem::replace(&mut known, state) != state {
                target = None;
                for edge in states[state.0 as usize].edges.of(edges) {
                    if byte < edge.first() {
                        last = last.min(edge.first() - 1);
                        break;
                    } else if byte <= edge.last() {
                        (first, last) = (first.max(edge.first()), last.min(edge.last()));
                        target = Some(edge.target);
                        break;
                    }
                    first = first.max(edge.last() + 1);
                }
            }
            if let Some(target) = target {
                alive.push(pair(index as u32, target));
            }
        }
        let effect = self.intern(&alive);
        self.steps[before as usize * 256..][first.into()..=last.into()].fill(effect);
        effect
    }

    fn intern(&mut self, effect: &[u64]) -> u32 {
        if let Some(&known) = self.by_effect.get(effect) {
            return known;
        }
        let (effect, id) = (Effect::from(effect), self.effects.len() as u32);
        self.effects.push(Rc::clone(&effect));
        self.by_effect.insert(effect, id);
        self.steps.resize(self.steps.len() + 256, NONE);
        self.idle.push(ByteMask::default());
        self.bins.push(Bin::default());
        id
    }

    /// What each state has, in the order that they were walked in, and the bins.
    pub fn finish(self) -> (Vec<Found>, Vec<Bin>) {
        let nothing =
            Found { bounds: Entry::EMPTY, bins: Vec::new(), count: 0, closings: Vec::new() };
        let mut found = vec![nothing; self.state_count];
        for (id, (effect, bin)) in (0..).zip(self.effects.iter().zip(&self.bins)) {
            for (index, state) in effect.iter().filter(|_| bin.count > 0).map(unpair) {
                found[index].bins.push(id);
                found[index].count += bin.count;
                found[index].bounds.admit(self.machine.state(state), bin.longest);
            }
        }
        for &(node, depth, effect) in &self.quotes {
            for (index, state) in self.effects[effect as usize].iter().map(unpair) {
                if self.machine.state(state).accepts() {
                    found[index].closings.push(Closing { state, node, depth });
                }
            }
        }
        (found, self.bins)
    }
}
