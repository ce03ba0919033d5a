//! Languages from lists of strings, and from one another.

use super::minimize::trim;
use super::{
    Edge, Language, LanguageError, Numbering, State, char_after, char_before, explore, push_edge,
};

/// How many states an operation may add to those of its operands.
pub(super) const MAX_NEW_STATES: usize = 100_000;

impl Language {
    /// Exactly these strings.
    pub fn from_strings<'a>(strings: impl IntoIterator<Item = &'a str>) -> Self {
        let mut strings: Vec<&str> = strings.into_iter().collect();
        strings.sort_unstable();
        // In sorted order, only the states along the latest string can still gain an edge.
        // The others are final, and equal ones are merged at once.
        let blank = State { accepting: false, edges: Vec::new() };
        let mut finished = Numbering::starting_with(blank.clone());
        let mut path = vec![('\0', blank.clone())];
        let mut shorten = |path: &mut Vec<(char, State)>, depth: usize| {
            while let Some((c, state)) = (path.len() > depth + 1).then(|| path.pop()).flatten() {
                let edge = Edge { first: c, last: c, target: finished.number(state) };
                let parent = path.len() - 1;
                push_edge(&mut path[parent].1.edges, edge);
            }
        };
        for string in strings {
            let shared = string.chars().zip(&path[1..]).take_while(|(c, on)| *c == on.0).count();
            shorten(&mut path, shared);
            path.extend(string.chars().skip(shared).map(|c| (c, blank.clone())));
            let end = path.len() - 1;
            path[end].1.accepting = true;
        }
        shorten(&mut path, 0);
        let start = finished.number(path.remove(0).1);
        trim(&finished.keys, start as usize)
    }

    pub fn complement(&self) -> Self {
        let outside = self.states.len() as u32;
        let flipped = (0..=outside).map(|state| {
            let (accepting, edges) = self.view(Some(state).filter(|&state| state != outside));
            let mut complete = Vec::new();
            overlay(edges, &[], |first, last, (target, _)| {
                complete.push(Edge { first, last, target: target.unwrap_or(outside) });
            });
            State { accepting: !accepting, edges: complete }
        });
        trim(&flipped.collect::<Vec<_>>(), 0)
    }

    pub fn intersection(&self, other: &Self) -> Result<Self, LanguageError> {
        let start = ((!self.is_empty()).then_some(0), (!other.is_empty()).then_some(0));
        let limit = MAX_NEW_STATES + self.states.len() + other.states.len();
        explore(start, limit, |(left, right), found| {
            let (left, right) = (self.view(left), other.view(right));
            let mut edges = Vec::new();
            overlay(left.1, right.1, |first, last, pair| {
                if pair.0.is_some() && pair.1.is_some() {
                    edges.push(Edge { first, last, target: found.number(pair) });
                }
            });
            Ok(State { accepting: left.0 && right.0, edges })
        })
    }

    /// Whether a state accepts, and its edges. `None` is where strings outside the language end up.
    fn view(&self, state: Option<u32>) -> (bool, &[Edge]) {
        let state = state.map(|state| &self.states[state as usize]);
        state.map_or((false, &[]), |state| (state.accepting, &state.edges))
    }
}

/// Cuts all characters into runs on which neither list changes its target, and visits them in order.
fn overlay(
    mut left: &[Edge],
    mut right: &[Edge],
    mut visit: impl FnMut(char, char, (Option<u32>, Option<u32>)),
) {
    fn run_from(edges: &mut &[Edge], c: char) -> (Option<u32>, char) {
        if !edges.is_empty() && edges[0].last < c {
            *edges = &edges[1..];
        }
        match edges.first() {
            Some(edge) if edge.first <= c => (Some(edge.target), edge.last),
            next => (None, char_before(next.map(|edge| edge.first))),
        }
    }
    let mut next = Some('\0');
    while let Some(first) = next {
        let (left, right) = (run_from(&mut left, first), run_from(&mut right, first));
        let last = left.1.min(right.1);
        visit(first, last, (left.0, right.0));
        next = char_after(last);
    }
}
