//! The strings that several texts all allow, for rules that are stated in different items.
//!
//! The texts' states run side by side, with the plain string's to tell where characters end and a
//! count up to the least length. Only states that can still reach an end are kept.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::endings::{distances, measure_drafts};
use super::{Draft, Linker, Place};
use crate::error::BindError;
use crate::machine::{Kind, Machine, ShapeId, State, StateId, Text, ValueId, plain, spell};
use crate::table::{NONE, push};

/// The most states of one product.
const MAX_STATES: usize = 1_000_000;

impl Linker {
    /// The strings of `min` to `max` characters that are in each of `places`, which are one text each.
    pub(crate) fn common_strings(
        &mut self,
        places: impl Iterator<Item = Place>,
        (mut min, max): (u32, Option<u32>),
    ) -> Result<ValueId, BindError> {
        let (mut max, mut kind) = (max.unwrap_or(NONE), 0);
        let mut factors = Vec::from([(&self.machine, plain::BODY)]);
        for Place { machine, value } in places {
            let text = machine.texts[machine.shapes_of(value)[0].index()];
            (min, max) = (min.max(text.min_chars), max.min(text.max_chars));
            kind = kind.max(text.kind);
            factors.extend((text.start != Text::ANY).then_some((machine, text.start)));
        }
        if min > max {
            return Err(BindError::NoCommonString);
        }
        if factors.len() == 1 {
            return Ok(self.string(min, Some(max)));
        }
        let drafts =
            product(&factors, min).ok_or(BindError::TooManyStates { limit: MAX_STATES })?;
        let remaining = distances(&drafts, true);
        if remaining[0].0 == NONE || remaining[0].0 > max {
            return Err(BindError::NoCommonString);
        }
        let mut drafts = trimmed(drafts, &remaining);
        let boundaries = drafts.iter().take_while(|draft| is_boundary(draft));
        let steps: Vec<_> = boundaries.map(|draft| steps(&drafts, draft)).collect();
        measure_drafts(&mut drafts, &steps, max != NONE);

        let tables = &mut self.machine.tables;
        let text = Text::new(self.writer.write(tables, drafts), 0, max);
        let index = push(&mut tables.texts, Text { open: self.is_free.into(), kind, ..text });
        Ok(self.union([ShapeId::new(Kind::Text, index)]))
    }
}

fn is_boundary(draft: &Draft) -> bool {
    draft.flags & State::BOUNDARY != 0
}

/// `None` past the limit. The first factor is the plain string.
fn product(factors: &[(&Machine, StateId)], min: u32) -> Option<Vec<Draft>> {
    // Each factor's state, and how many characters are still lacking.
    let mut found = Vec::from([(Vec::from_iter(factors.iter().map(|factor| factor.1)), min)]);
    let mut numbers: HashMap<_, u32> = [(found[0].clone(), 0)].into_iter().collect();
    let mut drafts = Vec::new();
    while let Some((states, lacking)) = found.get(drafts.len()).cloned() {
        let mut runs = Vec::from([(0, u8::MAX, Vec::new())]);
        let mut accepts = lacking == 0;
        for ((machine, _), &state) in factors.iter().zip(&states) {
            accepts &= machine.state(state).accepts();
            let narrowed = runs.iter().flat_map(|(first, last, targets)| {
                machine.edges_of(state).iter().filter_map(move |edge| {
                    let (first, last) = (edge.first().max(*first), edge.last().min(*last));
                    (first <= last).then(|| (first, last, [targets, &[edge.target][..]].concat()))
                })
            });
            runs = narrowed.collect();
        }
        let is_boundary = states[0] == plain::BODY;
        let lacking = lacking.saturating_sub(is_boundary.into());
        let edges = runs.into_iter().map(|(first, last, targets)| {
            let target = numbers.entry((targets, lacking)).or_insert_with_key(|key| {
                found.push(key.clone());
                found.len() as u32 - 1
            });
            (first, last, *target)
        });
        let flags =
            (u32::from(accepts) * State::ACCEPTS) | (u32::from(is_boundary) * State::BOUNDARY);
        drafts.push(Draft { edges: edges.collect(), flags, ..Draft::default() });
        if found.len() > MAX_STATES {
            return None;
        }
    }
    Some(drafts)
}

/// The states that can reach an end, with those between characters first.
fn trimmed(mut drafts: Vec<Draft>, remaining: &[(u32, u32)]) -> Vec<Draft> {
    let mut kept: Vec<_> = (0..drafts.len()).filter(|&old| remaining[old].0 != NONE).collect();
    kept.sort_by_key(|&old| !is_boundary(&drafts[old]));
    let mut numbers = alloc::vec![NONE; drafts.len()];
    for (new, &old) in (0..).zip(&kept) {
        numbers[old] = new;
    }
    let moved = kept.into_iter().map(|old| {
        let mut draft = core::mem::take(&mut drafts[old]);
        draft.edges.retain_mut(|(_, _, target)| {
            *target = numbers[*target as usize];
            *target != NONE
        });
        draft
    });
    moved.collect()
}

/// How many characters lead from a state to which. Each is counted in its shortest spelling only.
fn steps(drafts: &[Draft], from: &Draft) -> Vec<(u32, u32)> {
    let mut steps = Vec::new();
    let mut raw = Vec::from([(1, from)]);
    while let Some((count, draft)) = raw.pop() {
        // The plain string's states give the backslash an edge of its own.
        for &(first, last, to) in draft.edges.iter().filter(|edge| edge.0 != b'\\') {
            let (count, target) = (count * (u32::from(last - first) + 1), &drafts[to as usize]);
            if is_boundary(target) { steps.push((count, to)) } else { raw.push((count, target)) }
        }
    }
    let next = |draft: &Draft, byte| {
        draft.edges.iter().find(|edge| (edge.0..=edge.1).contains(&byte)).map(|edge| edge.2)
    };
    let Some(escape) = next(from, b'\\') else { return steps };
    for escaped in ('\0'..' ').chain(['"', '\\']) {
        let mut buffer = [0; 4];
        let mut rest = spell(escaped.encode_utf8(&mut buffer)).skip(1);
        let end = rest.try_fold(escape, |state, byte| next(&drafts[state as usize], byte));
        steps.extend(end.map(|end| (1, end)));
    }
    steps
}
