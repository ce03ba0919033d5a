//! Gives each token of an enum the hashes of the values that it leads to, so that a matcher can tell
//! which tokens are still of use without searching the trie.

use alloc::vec::Vec;

use crate::machine::{Kind, Machine, StateId, Text, TextHash, ValueId};
use crate::masks::{ChoiceToken, Entry, MaskTables};
use crate::table::Span;

/// The texts of unique items and of undeclared keys.
pub(super) fn fresh_texts(machine: &Machine) -> impl Iterator<Item = &Text> {
    let extras = machine.extras.iter().filter(|extra| extra.value != ValueId::NEVER);
    let unique = machine.arrays.iter().filter(|array| array.unique == 1);
    let items = unique.flat_map(|array| machine.shapes_of(array.rest));
    let items = items.filter(|it| it.kind() == Kind::Text).map(|it| &machine.texts[it.index()]);
    extras.map(|extra| machine.text(extra.keys)).chain(items)
}

/// An enum whose values' hashes have been written.
pub(super) struct Choices {
    /// How its states' members and its hashes are numbered.
    first_member: u32,
    first_hash: u32,
    /// The bytes of its longest value.
    longest: u32,
}

impl Choices {
    pub fn write(machine: &Machine, start: StateId, tables: &mut MaskTables) -> Self {
        let first_member = machine.state(start).members.start;
        let mut choices =
            Self { first_member, first_hash: tables.value_hashes.len() as u32, longest: 0 };
        let mut pending = Vec::from([(start, TextHash::default(), 0)]);
        while let Some((state, hash, bytes)) = pending.pop() {
            if machine.state(state).accepts() {
                tables.value_hashes.to_mut().push(hash.stored());
                choices.longest = choices.longest.max(bytes);
            }
            pending.extend(machine.edges_of(state).iter().rev().map(|edge| {
                let mut hash = hash;
                hash.push(edge.first());
                (edge.target, hash, bytes + 1)
            }));
        }
        choices
    }

    /// `stays` are the entry's tokens, each with the state that it reaches.
    pub fn add_to(
        &self,
        entry: &mut Entry,
        machine: &Machine,
        stays: &[(u32, StateId)],
        tables: &mut MaskTables,
    ) {
        let tokens = stays.iter().map(|&(token, state)| {
            let members = machine.state(state).members;
            let start = members.start - self.first_member + self.first_hash;
            ChoiceToken { token, values: Span { start, ..members } }
        });
        entry.choices = Span::append(&mut tables.choice_tokens, tokens);
        // With the shorter values taken, it may have to be the longest.
        entry.most_bytes_to_end = self.longest;
    }
}
