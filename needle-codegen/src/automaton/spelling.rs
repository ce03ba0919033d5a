//! Turns an automaton over characters into one over the bytes that spell them in JSON.
//!
//! Each character may be written raw where JSON allows it, or by its short escape. `\u` escapes are
//! there for all but printable ASCII, which keeps the punctuation of a date or an id forced.

use std::collections::HashMap;

use needle_runtime::internal::{Draft, SHORT_ESCAPES, State, measure_drafts};

use crate::language::{Edge, Language};

/// The numbers `first..=last` lead to a state.
type Run = (u32, u32, u32);

/// How a character's number is cut into bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Digit {
    /// Six bits, in a UTF-8 continuation byte.
    Continuation,
    Hex,
}

/// UTF-8's longer forms: their characters, the bits of their first byte, and the bytes after it.
const UTF8_FORMS: [(u32, u32, u32, u32); 4] = [
    (0x80, 0x7ff, 0xc0, 1),
    (0x800, 0xd7ff, 0xe0, 2),
    (0xe000, 0xffff, 0xe0, 2),
    (0x1_0000, 0x10_ffff, 0xf0, 3),
];

pub(super) fn spell_out(language: &Language, is_counted: bool) -> Vec<Draft> {
    let mut speller = Speller::default();
    speller.drafts.resize(language.states().len(), Draft::default());
    for (index, state) in language.states().iter().enumerate() {
        let runs =
            state.edges.iter().map(|edge| (edge.first.into(), edge.last.into(), edge.target));
        let edges = speller.first_bytes(&runs.collect::<Vec<Run>>());
        let flags = State::BOUNDARY | if state.accepting { State::ACCEPTS } else { 0 };
        speller.drafts[index] = Draft { edges, flags, ..Draft::default() };
    }

    let step = |edge: &Edge| ((edge.first..=edge.last).size_hint().0 as u32, edge.target);
    let steps = language.states().iter().map(|state| state.edges.iter().map(step).collect());
    measure_drafts(&mut speller.drafts, &steps.collect::<Vec<_>>(), is_counted);
    speller.drafts
}

#[derive(Default)]
struct Speller {
    /// The language's states, then the states inside a character, each after its targets.
    drafts: Vec<Draft>,
    by_edges: HashMap<Vec<(u8, u8, u32)>, u32>,
    by_runs: HashMap<(Digit, u32, Vec<Run>), u32>,
}

impl Speller {
    fn first_bytes(&mut self, runs: &[Run]) -> Vec<(u8, u8, u32)> {
        let raw = [(0x20, 0x21), (0x23, 0x5b), (0x5d, 0x7f)];
        let mut edges: Vec<Run> = raw.iter().flat_map(|&(a, z)| clip(runs, a, z)).collect();
        for (first, last, lead, following) in UTF8_FORMS {
            for (a, z, rest) in split(&clip(runs, first, last), 6 * following) {
                edges.push((lead | a, lead | z, self.digits(Digit::Continuation, following, rest)));
            }
        }

        let mut escapes = Vec::new();
        for (raw, letter) in SHORT_ESCAPES.into_iter().chain([(b'/', b'/')]) {
            let found = clip(runs, raw.into(), raw.into());
            escapes.extend(found.iter().map(|run| (letter.into(), letter.into(), run.2)));
        }
        let units = self.code_units(runs);
        if !units.is_empty() {
            escapes.push((b'u'.into(), b'u'.into(), self.digits(Digit::Hex, 4, units)));
        }
        if !escapes.is_empty() {
            edges.push((b'\\'.into(), b'\\'.into(), self.state(escapes)));
        }
        joined(edges)
    }

    /// Where each UTF-16 unit of a `\u` escape leads. A high surrogate leads on to its low one.
    fn code_units(&mut self, runs: &[Run]) -> Vec<Run> {
        let mut units = [clip(runs, 0, 0x1f), clip(runs, 0x7f, 0xd7ff)].concat();
        for (first, last, low) in split(&clip(runs, 0x1_0000, 0x10_ffff), 10) {
            let low = low.iter().map(|&(a, z, to)| (0xdc00 + a, 0xdc00 + z, to)).collect();
            let mut next = self.digits(Digit::Hex, 4, low);
            for byte in *b"u\\" {
                next = self.state(vec![(byte.into(), byte.into(), next)]);
            }
            units.push((0xd7c0 + first, 0xd7c0 + last, next));
        }
        units.extend(clip(runs, 0xe000, 0xffff));
        units
    }

    /// The state that reads `count` digits of a number, and then goes where `runs` say.
    fn digits(&mut self, digit: Digit, count: u32, runs: Vec<Run>) -> u32 {
        if count == 0 {
            return runs[0].2;
        }
        let key = (digit, count, runs);
        if let Some(&state) = self.by_runs.get(&key) {
            return state;
        }
        let bits = if digit == Digit::Hex { 4 } else { 6 };
        let mut edges = Vec::new();
        for (first, last, rest) in split(&key.2, bits * (count - 1)) {
            let run = [(first, last, self.digits(digit, count - 1, rest))];
            let spellings: &[(u32, u32, u8)] = match digit {
                Digit::Continuation => &[(0, 63, 0x80)],
                Digit::Hex => &[(0, 9, b'0'), (10, 15, b'A'), (10, 15, b'a')],
            };
            for &(from, to, byte) in spellings {
                let shift = u32::from(byte) - from;
                edges.extend(
                    clip(&run, from, to).iter().map(|&(a, z, t)| (a + shift, z + shift, t)),
                );
            }
        }
        let state = self.state(edges);
        self.by_runs.insert(key, state);
        state
    }

    fn state(&mut self, edges: Vec<Run>) -> u32 {
        *self.by_edges.entry(joined(edges)).or_insert_with_key(|edges| {
            self.drafts.push(Draft { edges: edges.clone(), ..Draft::default() });
            self.drafts.len() as u32 - 1
        })
    }
}

fn clip(runs: &[Run], first: u32, last: u32) -> Vec<Run> {
    let inside = runs.iter().filter(|&&(a, z, _)| a <= last && first <= z);
    inside.map(|&(a, z, target)| (a.max(first), z.min(last), target)).collect()
}

/// Cuts sorted runs at bit `bits`: each range of high parts, with the runs of its low parts.
fn split(runs: &[Run], bits: u32) -> Vec<(u32, u32, Vec<Run>)> {
    let low = (1 << bits) - 1;
    let mut parts: Vec<(u32, u32, Vec<Run>)> = Vec::new();
    for &(mut first, last, target) in runs {
        while first <= last {
            let is_whole = first & low == 0 && first | low <= last;
            let end = if is_whole { ((last + 1) & !low) - 1 } else { last.min(first | low) };
            let rest = (first & low, end & low, target);
            match parts.last_mut() {
                Some((_, high, shared)) if *high == first >> bits => shared.push(rest),
                _ => parts.push((first >> bits, end >> bits, vec![rest])),
            }
            first = end + 1;
        }
    }
    parts
}

/// Sorts runs of bytes, and joins neighbours that share a target.
fn joined(mut runs: Vec<Run>) -> Vec<(u8, u8, u32)> {
    runs.sort_unstable();
    runs.dedup_by(|next, run| {
        let touches = run.1 + 1 == next.0 && run.2 == next.2;
        if touches {
            run.1 = next.1;
        }
        touches
    });
    runs.into_iter().map(|(first, last, target)| (first as u8, last as u8, target)).collect()
}
