//! How long a language's strings are, in code points, and how many it has.

use super::sets::MAX_NEW_STATES;
use super::{Edge, Language, LanguageError, State, explore};

impl Language {
    /// The strings of `min..=max` characters, with the count unrolled into states.
    pub fn with_lengths(&self, min: u32, max: Option<u32>) -> Result<Self, LanguageError> {
        if !self.has_length_within(min, max) {
            return Ok(Self::nothing());
        }
        // A bound that every string meets needs no counting.
        let min = if self.shortest() >= Some(min) { 0 } else { min };
        let max = max.filter(|&max| self.longest().is_none_or(|longest| longest > max));
        explore((0, 0), MAX_NEW_STATES + self.states.len(), |(state, length), found| {
            let state = &self.states[state as usize];
            let longer = if max.is_some() { length + 1 } else { min.min(length + 1) };
            let edges = if Some(length) == max { &[][..] } else { &state.edges };
            let edges = edges
                .iter()
                .map(|edge| Edge { target: found.number((edge.target, longer)), ..*edge });
            Ok(State { accepting: state.accepting && length >= min, edges: edges.collect() })
        })
    }

    /// `None` if the language is empty.
    pub fn shortest(&self) -> Option<u32> {
        // States are numbered breadth first, so the first way to each is a shortest one.
        let mut depths = vec![0];
        for (index, state) in self.states.iter().enumerate() {
            if state.accepting {
                return Some(depths[index]);
            }
            for edge in &state.edges {
                if edge.target as usize == depths.len() {
                    depths.push(depths[index] + 1);
                }
            }
        }
        None
    }

    /// `None` if the language is empty or has strings of unbounded length.
    pub fn longest(&self) -> Option<u32> {
        self.fold(|state, rest: &[u32]| {
            state.edges.iter().map(|edge| rest[edge.target as usize] + 1).max().unwrap_or(0)
        })
    }

    /// Whether some string has `min..=max` characters.
    pub fn has_length_within(&self, min: u32, max: Option<u32>) -> bool {
        let Some(shortest) = self.shortest() else { return false };
        if max.is_some_and(|max| max < min.max(shortest)) {
            return false;
        }
        if shortest >= min {
            return true;
        }
        if self.longest().is_some_and(|longest| longest < min) {
            return false;
        }
        // Some string is long enough, and every state is within `states.len()` of accepting.
        let Some(slack) = max.map(|max| max - min) else { return true };
        if slack as usize >= self.states.len() {
            return true;
        }
        let targets = self.targets();
        let mut frontier = states_after(&targets, min);
        let mut seen = vec![false; targets.len()];
        for _ in 0..=slack {
            frontier.retain(|&state| !std::mem::replace(&mut seen[state], true));
            if frontier.iter().any(|&state| self.states[state].accepting) {
                return true;
            }
            frontier = step(&targets, &frontier);
        }
        false
    }

    /// The number of strings, or `limit` if there are more.
    pub fn count(&self, limit: u64) -> u64 {
        let count = self.fold(|state, rest: &[u64]| {
            state.edges.iter().fold(u64::from(state.accepting), |sum, edge| {
                let width = (edge.first..=edge.last).size_hint().0 as u64;
                sum.saturating_add(width.saturating_mul(rest[edge.target as usize]))
            })
        });
        if self.is_empty() { 0 } else { count.map_or(limit, |count| count.min(limit)) }
    }

    /// All strings in sorted order, if there are at most `limit`.
    pub fn strings(&self, limit: usize) -> Option<Vec<String>> {
        let too_many = (limit as u64).saturating_add(1);
        if self.count(too_many) == too_many {
            return None;
        }
        let mut strings = Vec::new();
        let mut text = String::new();
        let mut stack = if self.is_empty() { Vec::new() } else { vec![(0, None, 0)] };
        while let Some((prefix, c, state)) = stack.pop() {
            text.truncate(prefix);
            text.extend(c);
            let state = &self.states[state as usize];
            if state.accepting {
                strings.push(text.clone());
            }
            for edge in state.edges.iter().rev() {
                let characters = (edge.first..=edge.last).rev();
                stack.extend(characters.map(|c| (text.len(), Some(c), edge.target)));
            }
        }
        Some(strings)
    }

    /// Computes each state's value from those of its targets, and gives the start's.
    /// `None` if there is a cycle or no state.
    fn fold<T: Copy + Default>(&self, value: impl Fn(&State, &[T]) -> T) -> Option<T> {
        let mut waiting = vec![0u32; self.states.len()];
        for edge in self.states.iter().flat_map(|state| &state.edges) {
            waiting[edge.target as usize] += 1;
        }
        let mut order = if *waiting.first()? == 0 { vec![0] } else { Vec::new() };
        for done in 0..self.states.len() {
            let state: usize = *order.get(done)?;
            for edge in &self.states[state].edges {
                waiting[edge.target as usize] -= 1;
                if waiting[edge.target as usize] == 0 {
                    order.push(edge.target as usize);
                }
            }
        }
        let mut values = vec![T::default(); order.len()];
        for &state in order.iter().rev() {
            values[state] = value(&self.states[state], &values);
        }
        Some(values[0])
    }

    /// The distinct targets of each state.
    fn targets(&self) -> Vec<Vec<usize>> {
        let of = |state: &State| distinct(state.edges.iter().map(|edge| edge.target as usize));
        self.states.iter().map(of).collect()
    }
}

/// The states that strings of exactly `length` characters reach.
fn states_after(targets: &[Vec<usize>], mut length: u32) -> Vec<usize> {
    // The sets repeat sooner or later. Brent's method finds the period, and whole ones are skipped.
    let mut frontier = vec![0];
    let (mut mark, mut since_mark, mut patience) = (frontier.clone(), 0, 1u64);
    while length > 0 {
        frontier = step(targets, &frontier);
        length -= 1;
        since_mark += 1;
        if frontier == mark {
            length %= since_mark;
        } else if u64::from(since_mark) == patience {
            (mark, since_mark, patience) = (frontier.clone(), 0, patience * 2);
        }
    }
    frontier
}

fn step(targets: &[Vec<usize>], frontier: &[usize]) -> Vec<usize> {
    distinct(frontier.iter().flat_map(|&state| &targets[state]).copied())
}

fn distinct(states: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut states: Vec<usize> = states.collect();
    states.sort_unstable();
    states.dedup();
    states
}
