//! A syntax tree as a nondeterministic automaton, built from the end backwards.
//!
//! Every assertion about the text to come (`$`, `\b`, a lookahead) becomes one kind of step, which
//! names a part of the same automaton that the rest of the text must, or must not, match.

use std::collections::HashMap;

use super::syntax::{CharSet, Node, WORD};
use super::{LanguageError, Numbering, check_limit};

const MAX_STEPS: usize = 200_000;

/// The step that accepts here, and the one that accepts whatever follows.
pub(super) const FINISH: u32 = 0;
pub(super) const ANYTHING: u32 = 1;
const EVERY_CHAR: usize = 0;

pub(super) enum Step {
    Finish,
    Anything,
    Char {
        set: usize,
        next: u32,
    },
    Fork(Vec<u32>),
    Start {
        next: u32,
    },
    /// Goes to `word` after a word character, else to `other`.
    After {
        word: u32,
        other: u32,
    },
    Ahead {
        body: u32,
        negated: bool,
        next: u32,
    },
    /// `index` is into [`Nfa::lookbehinds`].
    Behind {
        index: usize,
        negated: bool,
        next: u32,
    },
}

pub(super) struct Nfa {
    pub steps: Vec<Step>,
    pub start: u32,
    pub sets: Numbering<CharSet>,
    /// The set of word characters, if the pattern asks about word boundaries.
    pub word: Option<usize>,
    /// Where the automata start that accept the text up to the end of a match of each lookbehind.
    pub lookbehinds: Vec<u32>,
    /// For each step, its places in counted repeats. The optional copies of an item have the same
    /// places, and the step with the higher number has more copies left: it accepts all that the
    /// other does.
    pub places: Vec<Vec<usize>>,
    place_count: usize,
    /// Set numbers by address in the tree, so that a repeat does not hash a large set for each copy.
    numbered: HashMap<*const CharSet, u32>,
}

impl Nfa {
    /// Accepts the strings that have a match of `node` somewhere.
    pub fn search(node: &Node) -> Result<Self, LanguageError> {
        let mut nfa = Self {
            steps: vec![Step::Finish, Step::Anything],
            start: FINISH,
            sets: Numbering::starting_with(vec![('\0', char::MAX)]),
            word: None,
            lookbehinds: Vec::new(),
            places: vec![Vec::new(); 2],
            place_count: 0,
            numbered: HashMap::new(),
        };
        nfa.start = nfa.anywhere(node, ANYTHING)?;
        Ok(nfa)
    }

    fn anywhere(&mut self, node: &Node, next: u32) -> Result<u32, LanguageError> {
        let here = self.build(node, next)?;
        if is_anchored(node) {
            return Ok(here);
        }
        let fork = self.steps.len() as u32 + 1;
        let later = self.push(Step::Char { set: EVERY_CHAR, next: fork })?;
        self.push(Step::Fork(vec![here, later]))
    }

    /// The step that matches `node` and goes on to `next`. Each call adds at least one step, so
    /// the limit on steps also bounds the time.
    fn build(&mut self, node: &Node, next: u32) -> Result<u32, LanguageError> {
        let step = match node {
            Node::Char(set) => {
                let set = self.numbered.entry(set).or_insert_with(|| self.sets.number(set.clone()));
                Step::Char { set: *set as usize, next }
            }
            Node::Sequence(items) if items.is_empty() => Step::Fork(vec![next]),
            Node::Sequence(items) => {
                return items.iter().rev().try_fold(next, |next, item| self.build(item, next));
            }
            Node::Choice(branches) => Step::Fork(
                branches.iter().map(|branch| self.build(branch, next)).collect::<Result<_, _>>()?,
            ),
            Node::Repeat { max: Some(0), .. } => Step::Fork(vec![next]),
            Node::Repeat { item, min, max } => return self.repeat(item, *min, *max, next),
            Node::Start => Step::Start { next },
            Node::End => Step::Ahead { body: FINISH, negated: false, next },
            &Node::WordBoundary { negated } => {
                let set = self.sets.number(WORD.to_vec()) as usize;
                self.word = Some(set);
                let body = self.push(Step::Char { set, next: ANYTHING })?;
                let word = self.push(Step::Ahead { body, negated: !negated, next })?;
                Step::After { word, other: self.push(Step::Ahead { body, negated, next })? }
            }
            &Node::Look { behind: false, negated, ref body } => {
                Step::Ahead { body: self.build(body, ANYTHING)?, negated, next }
            }
            &Node::Look { behind: true, negated, ref body } => {
                let start = self.anywhere(body, FINISH)?;
                self.lookbehinds.push(start);
                Step::Behind { index: self.lookbehinds.len() - 1, negated, next }
            }
        };
        self.push(step)
    }

    fn repeat(
        &mut self,
        item: &Node,
        min: u32,
        max: Option<u32>,
        next: u32,
    ) -> Result<u32, LanguageError> {
        let (mut start, mut required) = (next, min);
        if let Some(max) = max {
            let first = self.steps.len();
            for _ in min..max {
                let once_more = self.build(item, start)?;
                start = self.push(Step::Fork(vec![once_more, next]))?;
            }
            if max - min > 1 {
                let size = (self.steps.len() - first) / (max - min) as usize;
                for (offset, places) in self.places[first..].iter_mut().enumerate() {
                    places.push(self.place_count + offset % size);
                }
                self.place_count += size;
            }
        } else {
            let fork = self.push(Step::Fork(Vec::new()))?;
            let once_more = self.build(item, fork)?;
            self.steps[fork as usize] = Step::Fork(vec![once_more, next]);
            (start, required) = if min == 0 { (fork, 0) } else { (once_more, min - 1) };
        }
        (0..required).try_fold(start, |next, _| self.build(item, next))
    }

    fn push(&mut self, step: Step) -> Result<u32, LanguageError> {
        self.steps.push(step);
        self.places.push(Vec::new());
        check_limit(self.steps.len(), MAX_STEPS, "items once its repeats are written out")?;
        Ok(self.steps.len() as u32 - 1)
    }
}

/// Whether every match is sure to begin at the start of the text.
fn is_anchored(node: &Node) -> bool {
    match node {
        Node::Start => true,
        Node::Sequence(items) => items.iter().any(is_anchored),
        Node::Choice(branches) => branches.iter().all(is_anchored),
        _ => false,
    }
}
