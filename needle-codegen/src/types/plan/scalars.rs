//! The types of booleans, numbers and strings.

use indexmap::IndexSet;
use needle_runtime::internal::Decimal;
use needle_runtime::internal::integer_range;

use super::{Place, Planner};
use crate::form::{NumberShape, Shape, ShapeId, StringShape, Text};
use crate::types::model::{Rules, Slot, TextRules, Type};

/// A longer list of strings is a checked `String`, to spare rustc.
const MAX_VARIANTS: usize = 2_000;

macro_rules! ranges {
    ($($type:ident)*) => {
        [$((
            stringify!($type),
            Decimal::from_i128($type::MIN as i128),
            Decimal::from_u128($type::MAX as u128),
        )),*]
    };
}

/// For a range that ends just where one of these does, as a format's does.
const NARROW: [(&str, Decimal, Decimal); 6] = ranges!(u8 i8 u16 i16 u32 i32);
const WIDE: [(&str, Decimal, Decimal); 4] = ranges!(i64 u64 i128 u128);

/// The type for every integer that the matcher generates.
fn integer_type(shapes: &[&NumberShape]) -> Option<&'static str> {
    let (mins, maxes): (Vec<_>, Vec<_>) =
        shapes.iter().map(|shape| integer_range(shape.min, shape.max)).unzip();
    let (min, max) = (mins.into_iter().min()?, maxes.into_iter().max()?);
    let narrow = NARROW.into_iter().filter(|&(_, least, most)| {
        constant(shapes[0]).is_none() && (max == most || min == least && least.is_negative())
    });
    let mut fitting = narrow.chain(WIDE).filter(|&(_, least, most)| least <= min && max <= most);
    fitting.next().map(|(name, ..)| name)
}

fn constant(shape: &NumberShape) -> Option<Decimal> {
    shape.min.filter(|_| shape.min == shape.max).map(|bound| bound.value)
}

impl<'a> Planner<'a> {
    pub(super) fn boolean(&mut self, place: &Place) -> Slot {
        let has = |truth| place.shapes.iter().any(|&id| self.form[id] == Shape::Bool(truth));
        Slot { exact: has(false) && has(true), ..self.plain(place, Type::Plain("bool")) }
    }

    pub(super) fn number(&mut self, place: &Place) -> Slot {
        let form = self.form;
        let shapes = place.shapes.iter().filter_map(|&id| match &form[id] {
            Shape::Number(number) => Some(number),
            _ => None,
        });
        let shapes: Vec<_> = shapes.collect::<IndexSet<_>>().into_iter().collect();
        let is_integer = shapes.iter().all(|shape| shape.integer);
        let Some(name) = (if is_integer { integer_type(&shapes) } else { Some("f64") }) else {
            self.untyped.fallbacks += 1;
            return Slot { exact: false, ..self.plain(place, Type::Plain("Json")) };
        };
        let slot = self.plain(place, Type::Plain(name));
        if let Some(numbers) = shapes.iter().map(|shape| constant(shape)).collect() {
            return Slot { rules: Rules { numbers, ..Rules::default() }, ..slot };
        }
        let [&NumberShape { min, max, multiple_of, ref not_multiple_of, .. }] = shapes[..] else {
            return Slot { exact: false, ..slot };
        };
        let rules = Rules { min, max, multiple_of, ..Rules::default() };
        Slot { rules, exact: not_multiple_of.is_empty(), ..slot }
    }

    fn strings(&self, shapes: &[ShapeId]) -> Vec<&'a StringShape> {
        let form = self.form;
        let strings = shapes.iter().filter_map(|&id| match &form[id] {
            Shape::String(string) => Some(string),
            _ => None,
        });
        strings.collect()
    }

    /// The strings that `shapes` allow, if they are to be the variants of an enum.
    pub(super) fn constants(&self, shapes: &[ShapeId]) -> Option<IndexSet<&'a str>> {
        let mut constants = IndexSet::new();
        for shape in self.strings(shapes) {
            let Text::OneOf(texts) = &shape.text else { return None };
            constants.extend(texts.iter().map(String::as_str));
        }
        (constants.len() <= MAX_VARIANTS).then_some(constants)
    }

    /// `None` for an enum.
    pub(super) fn string(&mut self, place: &Place) -> Option<Slot> {
        if self.constants(&place.shapes).is_some() {
            return None;
        }
        let mut slot = self.plain(place, Type::Plain("String"));
        let shapes = self.strings(&place.shapes);
        if shapes.contains(&&StringShape::default()) {
            return Some(slot);
        }
        if let [only] = shapes[..] {
            slot.rules.length = (only.min_length, only.max_length);
        }
        if !matches!(shapes[..], [StringShape { text: Text::Any, .. }]) {
            let (pattern, format) = (place.about.pattern.clone(), place.about.format.clone());
            slot.rules.text = Some(TextRules { value: slot.value, pattern, format });
        }
        Some(slot)
    }
}
