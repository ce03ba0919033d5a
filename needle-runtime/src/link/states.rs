//! Writes states into a machine, sharing equal byte masks. The compiler and the linker both do.

use alloc::vec::Vec;

use hashbrown::HashMap;

use crate::machine::{
    ByteMask, Edge, MachineTables, Member, Object, Size, State, StateId, Text, TextHash, TextId,
    ValueId, spell,
};
use crate::table::{NONE, Span, push};

/// A state before it is written. Its edges' targets count from the first state of its text.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub edges: Vec<(u8, u8, u32)>,
    pub flags: u32,
    pub members: Span,
    pub bytes_to_end: u32,
    pub chars_to_end: u32,
    pub completions: u32,
}

/// A declared key of an object.
#[derive(Clone, Copy, Debug)]
pub struct Property<'a> {
    pub key: &'a str,
    pub value: ValueId,
    pub required: bool,
}

#[derive(Debug, Default)]
pub struct StateWriter {
    byte_masks: HashMap<ByteMask, u32>,
}

impl StateWriter {
    /// Writes the states of one text, and gives the first.
    pub fn write(&mut self, tables: &mut MachineTables, drafts: Vec<Draft>) -> StateId {
        let first_state = tables.states.len() as u32;
        for Draft { edges, flags, members, bytes_to_end, chars_to_end, completions } in drafts {
            let edge = |(first, last, to)| Edge::new(first, last, StateId(first_state + to));
            let edges = Span::append(&mut tables.edges, edges.into_iter().map(edge));
            let bytes = self.byte_mask(tables, edges);
            let state =
                State { edges, bytes, flags, members, bytes_to_end, chars_to_end, completions };
            push(&mut tables.states, state);
        }
        StateId(first_state)
    }

    /// The index of the mask of a state's `edges`.
    pub(super) fn byte_mask(&mut self, tables: &mut MachineTables, edges: Span) -> u32 {
        let mask = ByteMask::of(edges.of(&tables.edges));
        *self.byte_masks.entry(mask).or_insert_with(|| push(&mut tables.byte_masks, mask))
    }

    /// The text of some distinct strings, of which there is at least one.
    pub fn choices(&mut self, tables: &mut MachineTables, strings: &[&str]) -> Text {
        let mut spelled: Vec<Vec<u8>> = strings.iter().map(|it| spell(it).collect()).collect();
        spelled.sort_unstable();
        Text { open: 1, ..Text::new(self.trie(tables, &spelled, None), 0, NONE) }
    }

    /// An object of distinct `properties` in declared order, with no extras and no counts.
    pub fn object(&mut self, tables: &mut MachineTables, properties: &[Property<'_>]) -> Object {
        let mut object = Object::EMPTY;
        let mut members = Vec::with_capacity(properties.len());
        for (position, &Property { key, value, required }) in properties.iter().enumerate().rev() {
            let spelled: Vec<u8> = spell(key).collect();
            let hash = TextHash::of(key);
            let member = Member {
                value,
                position: position as u32,
                required: required.into(),
                next_required: object.first_required,
                key_bytes: spelled.len() as u32,
                key_hash: hash.stored(),
                size: Size::ENDLESS,
                ranked: 0,
                switches_to: NONE,
            };
            members.push((spelled, member));
            object.endings |= hash.ending();
            if required {
                object.first_required = position as u32;
            }
        }
        members.sort_unstable_by(|(left, _), (right, _)| left.cmp(right));
        let (keys, members): (Vec<_>, Vec<_>) = members.into_iter().unzip();
        let mut hashes: Vec<_> = members.iter().map(|member| member.key_hash).collect();
        hashes.sort_unstable();
        Span::append(&mut tables.key_hashes, hashes);
        object.members = Span::append(&mut tables.members, members);
        if !keys.is_empty() {
            let start = self.trie(tables, &keys, Some(object.members.start));
            object.keys = TextId(push(&mut tables.texts, Text::new(start, 0, NONE)));
        }
        object
    }
}
