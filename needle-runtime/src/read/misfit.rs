//! Says what a string should have been: one of a list, or what could have stood where it goes wrong.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::{Quoted, ReadError};
use crate::machine::{Machine, StateId, TextId, spell};

/// How much of the string's fitting start is quoted.
const QUOTED_CHARS: usize = 24;
/// A text with more strings than this is not listed.
const MOST_LISTED: usize = 99;

impl ReadError {
    /// The error for `decoded`, which the text does not allow.
    #[cold]
    pub(crate) fn misfit(offset: usize, machine: &Machine, text: TextId, decoded: &str) -> Self {
        let Some(mut strings) = machine.strings(text, MOST_LISTED) else {
            return Self::mismatch(offset, expected(machine, machine.text(text).start, decoded));
        };
        // Lengths are not in the states, and a string may have several spellings.
        strings.retain(|string| machine.text_allows(text, string));
        strings.sort_unstable();
        strings.dedup();
        Self::not_among(offset, strings.iter().map(|it| Quoted(it)))
    }
}

/// What was expected of `decoded`, which the states from `start` do not accept.
fn expected(machine: &Machine, start: StateId, decoded: &str) -> String {
    let (mut state, mut fitting) = (start, 0);
    for character in decoded.split_inclusive(|_| true) {
        let next = spell(character).try_fold(state, |state, byte| machine.next(0, state, byte));
        let Some(next) = next else { break };
        (state, fitting) = (next, fitting + character.len());
    }

    let mut ranges: Vec<(u8, u8)> = Vec::new();
    let mut has_others = false;
    for edge in machine.edges_of(state) {
        match ranges.last_mut() {
            _ if edge.first() == b'\\' || !edge.last().is_ascii() => has_others = true,
            Some((_, last)) if *last + 1 == edge.first() => *last = edge.last(),
            _ => ranges.push((edge.first(), edge.last())),
        }
    }
    let named =
        ranges.into_iter().map(|(first, last)| match (char::from(first), char::from(last)) {
            (first, last) if first == last => format!("{first:?}"),
            (first, last) => format!("{first:?} to {last:?}"),
        });
    let mut options: Vec<String> = named.collect();
    options.extend(has_others.then(|| "certain other characters".into()));
    options.extend(machine.state(state).accepts().then(|| "the end".into()));

    let place = match decoded[..fitting].char_indices().nth_back(QUOTED_CHARS - 1) {
        _ if fitting == 0 => "first".into(),
        Some((from @ 1.., _)) => format!("after ...{:?}", &decoded[from..fitting]),
        _ => format!("after {:?}", &decoded[..fitting]),
    };
    format!("a string of the enum, pattern or format, which {place} takes {}", options.join(" or "))
}
