//! The shapes that are put together while linking, because no one item has all of their parts.

use alloc::vec::Vec;

use bytemuck::Zeroable;

use super::numerals::numerals;
use super::{Linker, Property};
use crate::machine::{Array, Extra, Kind, Object, ShapeId, Text, TextId, ValueId};
use crate::table::{NONE, Span, push};

/// The undeclared members of an object.
#[derive(Clone, Copy)]
pub(crate) struct Others {
    /// Strings, or integers to be written as strings.
    pub keys: ValueId,
    pub values: ValueId,
    /// Whether they are generated without `extra_keys`.
    pub asked_for: bool,
}

impl Linker {
    /// One of these distinct strings.
    pub(crate) fn choices(&mut self, strings: &[&str]) -> ValueId {
        let tables = &mut self.machine.tables;
        let text = self.writer.choices(tables, strings);
        let index = push(&mut tables.texts, text);
        self.union([ShapeId::new(Kind::Text, index)])
    }

    /// An array of these items, of which the first `required` must be there.
    pub(crate) fn tuple(&mut self, items: Vec<ValueId>, required: u32) -> ValueId {
        let tables = &mut self.machine.tables;
        let prefix = Span::append(&mut tables.items, items);
        let array = Array { prefix, ..Array::of(ValueId::NEVER, required, prefix.len) };
        let index = push(&mut tables.arrays, array);
        self.union([ShapeId::new(Kind::Array, index)])
    }

    /// An object with `min` to `max` members.
    pub(crate) fn object(
        &mut self,
        properties: &[Property<'_>],
        others: Option<Others>,
        (min, max): (u32, Option<u32>),
    ) -> ValueId {
        let mut extras = Vec::new();
        if let Some(Others { keys, values: value, asked_for }) = others {
            let extra =
                |keys| Extra { keys, value, asked_for: asked_for.into(), ..Extra::zeroed() };
            extras.extend(self.key_texts(keys).into_iter().map(extra));
        }
        let tables = &mut self.machine.tables;
        let object = Object {
            extras: Span::append(&mut tables.extras, extras),
            min_members: min,
            max_members: max.unwrap_or(NONE),
            ..self.writer.object(tables, properties)
        };
        let index = push(&mut tables.objects, object);
        self.union([ShapeId::new(Kind::Object, index)])
    }

    fn key_texts(&mut self, keys: ValueId) -> Vec<TextId> {
        let mut texts = Vec::new();
        for shape in self.settle(keys) {
            if shape.kind() == Kind::Text {
                texts.push(TextId(shape.index() as u32));
                continue;
            }
            let tables = &mut self.machine.tables;
            for range in tables.numbers[shape.index()].ranges.of(&tables.ranges).to_vec() {
                let Some(drafts) = numerals(range.min.value(), range.max.value()) else { continue };
                let start = self.writer.write(tables, drafts);
                texts.push(TextId(push(&mut tables.texts, Text::new(start, 0, NONE))));
            }
        }
        texts
    }
}
