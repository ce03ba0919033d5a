//! The types of arrays: a `Vec`, or a tuple struct where items have their places.

use super::{Place, Planner, kind};
use crate::form::{ArrayShape, Shape, ShapeId, ValueId};
use crate::types::model::{Rules, Slot, Tuple, Type};
use crate::types::names::singular;

/// What an item after the prefix may be.
fn rest(array: &ArrayShape) -> impl Iterator<Item = ValueId> {
    let has_room = array.max_items.is_none_or(|max| max as usize > array.prefix.len());
    let hit = array.contains.as_ref().map(|contains| contains.hit);
    [array.rest].into_iter().chain(hit).filter(move |_| has_room)
}

impl<'a> Planner<'a> {
    fn arrays(&self, shapes: &[ShapeId]) -> Vec<&'a ArrayShape> {
        let form = self.form;
        let arrays = shapes.iter().filter_map(|&id| match &form[id] {
            Shape::Array(array) => Some(array),
            _ => None,
        });
        arrays.collect()
    }

    /// Two alternatives are one type unless their prefixes differ in length, or their items in type.
    pub(super) fn are_alike_arrays(&self, left: &ArrayShape, right: &ArrayShape) -> bool {
        let kinds = |array| {
            let shapes = rest(array).flat_map(|value| &self.form[value].shapes);
            shapes.fold(0_u8, |kinds, &id| kinds | 1 << kind(&self.form[id]) as u8)
        };
        let (ours, theirs) = (kinds(left), kinds(right));
        left.prefix.len() == right.prefix.len() && (ours & theirs != 0 || ours.min(theirs) == 0)
    }

    fn rest_place(&self, arrays: &[&ArrayShape], name: String) -> Place {
        self.place(&arrays.iter().flat_map(|array| rest(array)).collect::<Vec<_>>(), name)
    }

    /// `None` for a tuple.
    pub(super) fn list(&mut self, place: &Place) -> Option<Slot> {
        let arrays = self.arrays(&place.shapes);
        if !arrays[0].prefix.is_empty() {
            return None;
        }
        let item = self.slot(&self.rest_place(&arrays, singular(&place.name)));
        let mut slot = self.plain(place, Type::Vec(Box::new(item.ty)));
        slot.rules = Rules { inner: item.rules.for_items(), ..Rules::default() };
        slot.exact = item.exact && arrays.len() == 1 && arrays[0].contains.is_none();
        if let [only] = arrays[..] {
            (slot.rules.length, slot.rules.unique) =
                ((only.min_items, only.max_items), only.unique);
        }
        Some(slot)
    }

    pub(super) fn tuple(&mut self, place: &Place) -> Tuple {
        let arrays = self.arrays(&place.shapes);
        let prefix = (0..arrays[0].prefix.len()).map(|index| {
            let values: Vec<_> = arrays.iter().map(|array| array.prefix[index]).collect();
            self.slot(&self.place(&values, self.nested(&place.name, &format!("Item{index}"))))
        });
        let prefix = prefix.collect();
        let rest = self.rest_place(&arrays, self.nested(&place.name, "Rest"));
        let exact_lengths = match arrays[..] {
            [only] if only.contains.is_none() && !only.unique => {
                let places = rest.shapes.is_empty().then_some(only.prefix.len() as u32);
                Some((only.min_items, only.max_items.into_iter().chain(places).min()))
            }
            _ => None,
        };
        Tuple {
            prefix,
            exact_lengths,
            required: arrays.iter().map(|array| array.min_items as usize).min().unwrap_or(0),
            rest: (!rest.shapes.is_empty()).then(|| self.slot(&rest)),
        }
    }
}
