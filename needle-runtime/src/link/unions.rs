//! Values that stand for other values.
//!
//! A recursive type is used before its shapes are known, so a union only notes its parts, and gets
//! its shapes once all of them have been linked.

use alloc::vec::Vec;
use core::any::TypeId;

use hashbrown::HashSet;

use super::Linker;
use crate::machine::{ShapeId, ValueId};
use crate::table::Span;

impl Linker {
    /// Any of `values`.
    pub(crate) fn either(&mut self, values: impl IntoIterator<Item = ValueId>) -> ValueId {
        let either = self.union([]);
        self.pending.insert(either.0, values.into_iter().collect());
        either
    }

    /// The value that `link` gives the type `id`, which it may itself use.
    pub(crate) fn once(&mut self, id: TypeId, link: &dyn Fn(&mut Self) -> ValueId) -> ValueId {
        let id = (id, self.is_free);
        if let Some(&known) = self.types.get(&id) {
            return known;
        }
        let value = self.union([]);
        self.types.insert(id, value);
        let linked = link(self);
        self.pending.insert(value.0, Vec::from([linked]));
        value
    }

    /// The shapes of a value that has been linked in full.
    pub(super) fn settle(&mut self, value: ValueId) -> Vec<ShapeId> {
        let Some(parts) = self.pending.remove(&value.0) else {
            return self.machine.shapes_of(value).to_vec();
        };
        let mut shapes: Vec<_> = parts.iter().flat_map(|&part| self.settle(part)).collect();
        let mut seen = HashSet::new();
        shapes.retain(|&shape| seen.insert(shape));
        let span = match parts[..] {
            [only] => self.machine.value(only).shapes,
            _ => Span::append(&mut self.machine.tables.shapes, shapes.iter().copied()),
        };
        self.machine.tables.values.to_mut()[value.0 as usize].shapes = span;
        shapes
    }
}
