//! The states of an object's keys or an enum's values: a trie of their one spelling.

use alloc::vec::Vec;

use bytemuck::Zeroable;

use super::StateWriter;
use crate::machine::{Edge, MachineTables, State, StateId};
use crate::table::{Span, push};

/// A state that has its place, but is not yet written.
struct Branch {
    state: StateId,
    /// The strings that pass through it, and the bytes that they share.
    strings: Span,
    offset: usize,
    /// Where the character that it is in or before starts.
    char_start: usize,
}

impl StateWriter {
    /// `spelled` is sorted and distinct. If they are keys, string `i` is member `first_member + i`.
    pub(super) fn trie(
        &mut self,
        tables: &mut MachineTables,
        spelled: &[Vec<u8>],
        first_member: Option<u32>,
    ) -> StateId {
        let root = StateId(push(&mut tables.states, State::zeroed()));
        let strings = Span { start: 0, len: spelled.len() as u32 };
        let mut pending = Vec::from([Branch { state: root, strings, offset: 0, char_start: 0 }]);
        while let Some(Branch { state, strings, offset, char_start }) = pending.pop() {
            let own = strings.of(spelled);
            let bytes_to_end = own.iter().map(|it| (it.len() - offset) as u32).min().unwrap_or(0);
            // A string that ends here sorts first.
            let accepts = bytes_to_end == 0;
            let mut start = strings.start + u32::from(accepts);
            let runs = own[usize::from(accepts)..].chunk_by(|a, b| a[offset] == b[offset]);
            let edges = runs.map(|run| {
                let strings = Span { start, len: run.len() as u32 };
                start += strings.len;
                let (string, state) = (&run[0], StateId(push(&mut tables.states, State::zeroed())));
                let len =
                    if first_member.is_some() { 1 } else { char_bytes(&string[char_start..]) };
                let char_start =
                    if char_start + len == offset + 1 { offset + 1 } else { char_start };
                pending.push(Branch { state, strings, offset: offset + 1, char_start });
                Edge::new(string[offset], string[offset], state)
            });
            let edges = Span::append(&mut tables.edges, edges);
            tables.states.to_mut()[state.0 as usize] = State {
                edges,
                bytes: self.byte_mask(tables, edges),
                flags: (u32::from(accepts) * State::ACCEPTS)
                    | (u32::from(char_start == offset) * State::BOUNDARY),
                members: strings.moved(first_member.unwrap_or(0)),
                bytes_to_end,
                chars_to_end: bytes_to_end,
                completions: 1,
            };
        }
        root
    }
}

fn char_bytes(spelled: &[u8]) -> usize {
    match spelled {
        [b'\\', b'u', ..] => 6,
        [b'\\', ..] => 2,
        [lead @ 0x80..=0xff, ..] => lead.leading_ones() as usize,
        _ => 1,
    }
}
