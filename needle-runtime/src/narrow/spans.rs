//! The states of the source's spans that one text allows.
//!
//! The spans' automaton runs beside the text's own states and a count up to its least length, a
//! character at a time. What can still reach an end is kept, and only then spelled out in bytes.

use alloc::vec;
use alloc::vec::Vec;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::suffixes::Node;
use crate::error::BindError;
use crate::link::{Draft, measure_drafts};
use crate::machine::{Machine, State, Text, spell};
use crate::table::NONE;

const MAX_STATES: usize = 4_000_000;

/// A place between two characters.
struct Place {
    edges: Vec<(char, u32)>,
    accepts: bool,
}

/// `None` if the text allows no span. Its greatest length is left to the matcher's counter.
pub(super) fn drafts(
    suffixes: &[Node],
    machine: &Machine,
    text: Text,
) -> Result<Option<Vec<Draft>>, BindError> {
    let places = trimmed(product(suffixes, machine, text)?);
    if places.is_empty() {
        return Ok(None);
    }
    let flags = |place: &Place| State::BOUNDARY | (u32::from(place.accepts) * State::ACCEPTS);
    let mut drafts: Vec<_> =
        places.iter().map(|place| Draft { flags: flags(place), ..Draft::default() }).collect();
    for (from, place) in places.iter().enumerate() {
        place.edges.iter().for_each(|&(char, to)| spell_edge(&mut drafts, from, char, to));
    }
    drafts.iter_mut().for_each(|draft| draft.edges.sort_unstable());
    let steps = places.iter().map(|place| place.edges.iter().map(|edge| (1, edge.1)).collect());
    measure_drafts(&mut drafts, &steps.collect::<Vec<_>>(), true);
    Ok(Some(drafts))
}

/// One string may be marked in several ways, as `.5` is in "1.5" and "No.5", so a place has a set
/// of nodes.
fn product(suffixes: &[Node], machine: &Machine, text: Text) -> Result<Vec<Place>, BindError> {
    let mut found = vec![(SmallVec::<u32, 2>::from([0]), text.start, text.min_chars)];
    let (mut numbers, mut places) = (HashMap::new(), Vec::new());
    while let Some((nodes, state, lacking)) = found.get(places.len()).cloned() {
        let mut nodes = nodes.iter().map(|&node| &suffixes[node as usize]);
        let edges = nodes.clone().flat_map(|node| &node.edges);
        let mut edges: Vec<_> = edges.map(|&((char, _), next)| (char, next)).collect();
        edges.sort_unstable();
        edges.dedup();
        let edges = edges.chunk_by(|left, right| left.0 == right.0).filter_map(|edges| {
            let (char, next) = (edges[0].0, edges.iter().map(|edge| edge.1).collect());
            let step = |state, byte| machine.next(NONE, state, byte);
            let state = spell(char.encode_utf8(&mut [0; 4])).try_fold(state, step)?;
            let target = numbers.entry((next, state, lacking.saturating_sub(1)));
            let target = target.or_insert_with_key(|key| {
                found.push(key.clone());
                found.len() as u32 - 1
            });
            Some((char, *target))
        });
        let accepts =
            lacking == 0 && machine.state(state).accepts() && nodes.any(|node| node.accepts);
        places.push(Place { edges: edges.collect(), accepts });
        if found.len() > MAX_STATES {
            return Err(BindError::TooManySpans { limit: MAX_STATES });
        }
    }
    Ok(places)
}

/// The places that can reach an end. All are reached from the first, so it stays first.
fn trimmed(places: Vec<Place>) -> Vec<Place> {
    let mut sources = vec![Vec::new(); places.len()];
    for (from, place) in places.iter().enumerate() {
        place.edges.iter().for_each(|edge| sources[edge.1 as usize].push(from));
    }
    let mut numbers = vec![NONE; places.len()];
    let mut live: Vec<_> = (0..places.len()).filter(|&index| places[index].accepts).collect();
    while let Some(index) = live.pop() {
        numbers[index] = 0;
        live.append(&mut sources[index]);
    }
    numbers.iter_mut().filter(|number| **number != NONE).zip(0..).for_each(|(old, new)| *old = new);
    let kept = places.into_iter().zip(&numbers).filter(|(_, number)| **number != NONE);
    let renumbered = kept.map(|(mut place, _)| {
        place.edges.iter_mut().for_each(|edge| edge.1 = numbers[edge.1 as usize]);
        place.edges.retain(|edge| edge.1 != NONE);
        place
    });
    renumbered.collect()
}

/// Characters that start with the same bytes share the states inside them.
fn spell_edge(drafts: &mut Vec<Draft>, mut from: usize, char: char, to: u32) {
    let mut buffer = [0; 4];
    let mut bytes = spell(char.encode_utf8(&mut buffer)).peekable();
    while let Some(byte) = bytes.next() {
        if bytes.peek().is_none() {
            drafts[from].edges.push((byte, byte, to));
        } else if let Some(edge) = drafts[from].edges.iter().rfind(|edge| edge.0 == byte) {
            from = edge.2 as usize;
        } else {
            let inside = drafts.len();
            drafts[from].edges.push((byte, byte, inside as u32));
            drafts.push(Draft::default());
            from = inside;
        }
    }
}
