//! Finds where a schema allows anything. The form spells that out as a union that holds itself.

use super::kind;
use crate::form::{
    ArrayShape, Form, NumberShape, ObjectShape, Shape, ShapeId, StringShape, ValueId,
};

/// For each shape, whether it allows all of its JSON type, or is a boolean.
pub(super) struct Anything(Vec<bool>);

impl Anything {
    /// A greatest fixpoint: a container is whole until what it holds turns out not to be.
    pub fn of(form: &Form) -> Self {
        let held: Vec<_> = form.shapes.iter().map(held_freely).collect();
        let is_whole = |(shape, held): (&Shape, &Option<_>)| match shape {
            Shape::Null | Shape::Bool(_) => true,
            Shape::Number(number) => *number == NumberShape::default(),
            Shape::String(string) => *string == StringShape::default(),
            Shape::Array(_) | Shape::Object(_) => held.is_some(),
        };
        let mut anything = Self(form.shapes.iter().zip(&held).map(is_whole).collect());
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (index, held) in held.iter().enumerate().rev() {
                if anything.0[index] && held.is_some_and(|it| !anything.is_value(form, it)) {
                    (anything.0[index], changed) = (false, true);
                }
            }
        }
        anything
    }

    pub fn is_value(&self, form: &Form, value: ValueId) -> bool {
        self.is_among(form, &form[value].shapes)
    }

    /// Whether some of `shapes` together allow anything.
    pub fn is_among(&self, form: &Form, shapes: &[ShapeId]) -> bool {
        let bit = |&id: &ShapeId| match &form[id] {
            _ if !self.0[id.0 as usize] => 0,
            Shape::Bool(true) => 1 << 6,
            shape => 1 << kind(shape) as u8,
        };
        shapes.iter().map(bit).fold(0_u8, |bits, bit| bits | bit) == 0x7f
    }

    /// Whether none of `shapes` constrains its type.
    pub fn is_all(&self, shapes: &[ShapeId]) -> bool {
        shapes.iter().all(|id| self.0[id.0 as usize])
    }
}

/// The value that a container holds, if it asks nothing else.
fn held_freely(shape: &Shape) -> Option<ValueId> {
    match shape {
        Shape::Array(ArrayShape {
            prefix,
            rest,
            min_items: 0,
            max_items: None,
            contains: None,
            unique: false,
        }) if prefix.is_empty() => Some(*rest),
        Shape::Object(ObjectShape {
            properties,
            extras,
            min_properties: 0,
            max_properties: None,
        }) => {
            let [extra] = &extras[..] else { return None };
            let is_free = properties.is_empty() && !extra.required;
            (is_free && extra.keys == StringShape::default()).then_some(extra.value)
        }
        _ => None,
    }
}
