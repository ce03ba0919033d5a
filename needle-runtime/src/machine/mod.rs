//! The automaton of a schema or a Rust type, as tables and a generated transition function.
//!
//! A value is a union of shapes. Strings and keys are byte-level states; arrays, objects and
//! numbers are records that the matcher's stack and registers run. The compiler writes one machine
//! for each schema or item, and binding links those that a grammar needs into one.

mod hash;
pub(crate) mod plain;
mod records;
mod texts;

pub use hash::TextHash;
pub(crate) use hash::{Ending, join, mix};
pub use plain::PLAIN_STATES;
pub use records::*;
pub use texts::*;

use crate::table::{self, NONE, Table, tables};

/// No document nests deeper, in the matcher's masks.
pub const MAX_DEPTH: u32 = 64;

/// The most distinct items or undeclared keys that a container may require.
pub const MAX_REQUIRED_DISTINCT: u32 = 1_000;

/// A generated transition function: the next state, or [`NONE`].
pub type Step = fn(state: u32, byte: u8) -> u32;

/// A transition function, and where linking put its state 0.
#[derive(Clone, Copy, Debug)]
pub struct Program {
    pub first_state: u32,
    pub step: Step,
}

tables! {
    /// Everything in a machine but its code.
    pub struct MachineTables {
        values: Value,
        /// The shapes of the values.
        shapes: ShapeId,
        texts: Text,
        states: State,
        edges: Edge,
        byte_masks: ByteMask,
        numbers: Number,
        ranges: Range,
        divisors: StoredBound,
        arrays: Array,
        /// The prefixes and choices of the arrays.
        items: ValueId,
        lacking_bytes: u32,
        objects: Object,
        members: Member,
        key_hashes: [u32; 2],
        extras: Extra,
    }
}

/// An automaton.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "alloc", derive(Default))]
pub struct Machine {
    pub tables: MachineTables,
    /// Before linking, at most one, which runs every state.
    pub programs: Table<Program>,
}

impl core::ops::Deref for Machine {
    type Target = MachineTables;

    #[inline]
    fn deref(&self) -> &MachineTables {
        &self.tables
    }
}

impl Machine {
    /// Borrows what [`Machine::to_bytes`] stored.
    pub const fn from_static(words: &'static [u32], programs: &'static [Program]) -> Self {
        let tables = MachineTables::load(&mut table::skip_version(words));
        Self { tables, programs: table::borrowed(programs) }
    }

    #[cfg(feature = "alloc")]
    pub fn to_bytes(&self) -> alloc::vec::Vec<u8> {
        let mut bytes = table::FORMAT_VERSION.to_le_bytes().to_vec();
        self.tables.store(&mut bytes);
        bytes
    }

    #[inline]
    pub fn value(&self, id: ValueId) -> &Value {
        self.values.get(id.0 as usize).unwrap_or(&Value::NEVER)
    }

    #[inline]
    pub fn shapes_of(&self, id: ValueId) -> &[ShapeId] {
        self.value(id).shapes.of(&self.shapes)
    }

    #[inline]
    pub fn text(&self, id: TextId) -> &Text {
        &self.texts[id.0 as usize]
    }

    #[inline]
    pub fn state(&self, id: StateId) -> &State {
        &self.states[id.0 as usize]
    }

    #[inline]
    pub fn edges_of(&self, id: StateId) -> &[Edge] {
        self.state(id).edges.of(&self.edges)
    }

    /// Whether a measured object can have an undeclared key.
    pub(crate) fn takes_extras(&self, object: &Object) -> bool {
        object.extras.of(&self.extras).iter().any(|extra| extra.size != Size::ENDLESS)
    }

    /// The index of the member that is declared first, in an object that has one.
    pub(crate) fn first_member(&self, object: &Object) -> u32 {
        let mut members = object.members.of(&self.members).iter();
        object.members.start + members.position(|member| member.position == 0).unwrap_or(0) as u32
    }

    /// Every measured size.
    pub(crate) fn sizes(&self) -> impl Iterator<Item = Size> {
        (self.values.iter().map(|it| it.size))
            .chain(self.members.iter().map(|it| it.size))
            .chain(self.extras.iter().map(|it| it.size))
            .chain(self.arrays.iter().map(|it| it.size))
            .chain(self.objects.iter().map(|it| it.size))
    }

    /// The state after `byte`: by the generated function `program` if there is one, else by table.
    #[inline]
    pub fn next(&self, program: u32, state: StateId, byte: u8) -> Option<StateId> {
        if let Some(Program { first_state, step }) = self.programs.get(program as usize) {
            let next = step(state.0 - first_state, byte);
            return (next != NONE).then(|| StateId(next + first_state));
        }
        let edge = self.edges_of(state).iter().find(|edge| byte <= edge.last())?;
        (edge.first() <= byte).then_some(edge.target)
    }

    /// Follows a decoded string through an unlinked machine's states, from `start`.
    #[inline]
    pub fn run(&self, start: StateId, decoded: &str) -> Option<&State> {
        let mut state = start;
        // Up to the first escape, a string is its own spelling.
        let mut rest = decoded.as_bytes();
        if let Some(Program { first_state: 0, step }) = self.programs.first() {
            while let [byte, after @ ..] = rest
                && !needs_escape(*byte)
            {
                (state.0, rest) = (step(state.0, *byte), after);
                if state.0 == NONE {
                    return None;
                }
            }
        }
        if !rest.is_empty() {
            state = self.run_spelling(state, &decoded[decoded.len() - rest.len()..])?;
        }
        Some(self.state(state))
    }

    #[inline(never)]
    fn run_spelling(&self, start: StateId, decoded: &str) -> Option<StateId> {
        spell(decoded).try_fold(start, |state, byte| self.next(0, state, byte))
    }

    /// The index of a declared key among the object's members.
    pub fn member(&self, object: &Object, key: &str) -> Option<usize> {
        let trie = (object.members.len > 0).then(|| self.text(object.keys))?;
        let end = self.run(trie.start, key).filter(|state| state.accepts())?;
        Some((end.members.start - object.members.start) as usize)
    }

    /// The key of one of an object's members, as it is spelled in JSON without its quotes.
    #[cfg(feature = "alloc")]
    pub fn spelled_key(&self, object: &Object, member: u32) -> alloc::vec::Vec<u8> {
        let (mut state, mut key) = (self.text(object.keys).start, alloc::vec::Vec::new());
        let leads_on = |edge: &&Edge| self.state(edge.target).members.indices().contains(&member);
        while let Some(edge) = self.edges_of(state).iter().find(leads_on) {
            key.push(edge.first());
            state = edge.target;
        }
        key
    }

    /// Whether a text of an unlinked machine allows a decoded string.
    #[inline]
    pub fn text_allows(&self, id: TextId, decoded: &str) -> bool {
        let text = self.text(id);
        let is_counted = text.min_chars > 0 || text.max_chars != NONE;
        let lengths = text.min_chars as usize..=text.max_chars as usize;
        (!is_counted || lengths.contains(&decoded.chars().count()))
            && (text.start == Text::ANY
                || self.run(text.start, decoded).is_some_and(State::accepts))
    }
}

#[inline]
pub(crate) const fn needs_escape(byte: u8) -> bool {
    matches!(byte, b'"' | b'\\' | ..0x20)
}

/// The shortest JSON spelling of a string, without its quotes. Every text takes this one.
pub fn spell(decoded: &str) -> impl Iterator<Item = u8> + '_ {
    decoded.bytes().flat_map(|byte| {
        let hex = |digit: u8| b"0123456789abcdef"[usize::from(digit)];
        let (bytes, len) = match SHORT_ESCAPES.iter().find(|(raw, _)| *raw == byte) {
            Some(&(_, letter)) => ([b'\\', letter, 0, 0, 0, 0], 2),
            None if byte < 0x20 => ([b'\\', b'u', b'0', b'0', hex(byte / 16), hex(byte % 16)], 6),
            None => ([byte, 0, 0, 0, 0, 0], 1),
        };
        bytes.into_iter().take(len)
    })
}

/// The characters that need an escape and have a short one, each with its letter.
pub const SHORT_ESCAPES: [(u8, u8); 7] =
    [(b'"', b'"'), (b'\\', b'\\'), (8, b'b'), (12, b'f'), (10, b'n'), (13, b'r'), (9, b't')];
