//! Regular sets of strings, as minimal automata over Unicode scalar values.
//!
//! A pattern flows through `syntax`, `nfa`, `determinize` and `minimize`; `formats` are patterns
//! too. `sets` and `lengths` combine and measure the results.

mod alphabet;
mod determinize;
pub(crate) mod formats;
mod lengths;
mod minimize;
mod nfa;
mod pattern;
mod sets;
mod syntax;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::hash::Hash;

#[cfg(feature = "derive")]
pub use formats::format_names;
pub use formats::{format_is_exact, format_max_length};
pub use pattern::pattern_with_lengths;

/// Room for large Unicode classes in thousands of states, in 48 MB.
const MAX_EDGES: usize = 4_000_000;

/// A minimal automaton in canonical numbering, so that equal sets compare equal. State 0 is the
/// start, and every state can reach an accepting one; the empty set has no state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Language {
    states: Vec<State>,
}

/// One state of a [`Language`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    pub accepting: bool,
    /// Sorted and disjoint.
    pub edges: Vec<Edge>,
}

/// The characters `first..=last` lead to the state `target`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub first: char,
    pub last: char,
    pub target: u32,
}

/// Why a [`Language`] could not be built. Offsets count characters from 0.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LanguageError {
    #[error("the pattern is not an ECMA-262 regular expression: {problem} at offset {offset}")]
    Syntax { problem: &'static str, offset: usize },
    #[error("{construct} at offset {offset} of the pattern is not supported")]
    Unsupported { construct: &'static str, offset: usize },
    #[error(
        "this set of strings needs more than {limit} {unit}; \
         use smaller repeat counts, or state lengths apart from the pattern"
    )]
    TooLarge { limit: usize, unit: &'static str },
}

impl Language {
    /// Every string.
    pub fn any() -> Self {
        let edges = vec![Edge { first: '\0', last: char::MAX, target: 0 }];
        Self { states: vec![State { accepting: true, edges }] }
    }

    /// No string.
    pub fn nothing() -> Self {
        Self { states: Vec::new() }
    }

    pub fn states(&self) -> &[State] {
        &self.states
    }

    pub fn is_empty(&self) -> bool {
        self.states.is_empty()
    }

    pub fn is_any(&self) -> bool {
        *self == Self::any()
    }

    pub fn contains(&self, text: &str) -> bool {
        !self.is_empty()
            && text
                .chars()
                .try_fold(&self.states[0], |state, c| Some(&self.states[state.next(c)? as usize]))
                .is_some_and(|state| state.accepting)
    }
}

impl State {
    /// The state that `c` leads to.
    pub fn next(&self, c: char) -> Option<u32> {
        let edge = self.edges.get(self.edges.partition_point(|edge| edge.last < c))?;
        (edge.first <= c).then_some(edge.target)
    }
}

/// Appends an edge that sorts after the others, joining it to the last one where it can.
fn push_edge(edges: &mut Vec<Edge>, edge: Edge) {
    match edges.last_mut() {
        Some(end) if end.target == edge.target && char_after(end.last) == Some(edge.first) => {
            end.last = edge.last;
        }
        _ => edges.push(edge),
    }
}

fn char_after(c: char) -> Option<char> {
    if c == '\u{D7FF}' { Some('\u{E000}') } else { char::from_u32(c as u32 + 1) }
}

/// The character before `c`, or the last of all where there is no `c`.
fn char_before(c: Option<char>) -> char {
    c.and_then(|c| ('\0'..c).next_back()).unwrap_or(char::MAX)
}

fn check_limit(used: usize, limit: usize, unit: &'static str) -> Result<(), LanguageError> {
    if used > limit { Err(LanguageError::TooLarge { limit, unit }) } else { Ok(()) }
}

/// Gives each distinct key a number, in order of first sight.
struct Numbering<K> {
    keys: Vec<K>,
    numbers: HashMap<K, u32>,
}

impl<K: Clone + Eq + Hash> Numbering<K> {
    fn starting_with(key: K) -> Self {
        Self { keys: vec![key.clone()], numbers: HashMap::from([(key, 0)]) }
    }

    fn number(&mut self, key: K) -> u32 {
        *self.numbers.entry(key).or_insert_with_key(|key| {
            self.keys.push(key.clone());
            self.keys.len() as u32 - 1
        })
    }
}

/// The language of the states that `expand` finds from `start`, numbering their keys as it goes.
fn explore<K: Clone + Eq + Hash>(
    start: K,
    max_states: usize,
    mut expand: impl FnMut(K, &mut Numbering<K>) -> Result<State, LanguageError>,
) -> Result<Language, LanguageError> {
    let mut found = Numbering::starting_with(start);
    let mut states = Vec::new();
    let mut edges = 0;
    while let Some(key) = found.keys.get(states.len()) {
        let state = expand(key.clone(), &mut found)?;
        edges += state.edges.len();
        check_limit(found.keys.len(), max_states, "states")?;
        check_limit(edges, MAX_EDGES, "character ranges")?;
        states.push(state);
    }
    Ok(minimize::minimize(&states))
}
